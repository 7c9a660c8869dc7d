#pragma once

#include "core/symbolic/affine_expr.h"
#include "core/symbolic/polynomial.h"

#include <gmpxx.h>

namespace rafter::symbolic {

struct RationalRing {
  using Factor = int; // a variable, as in AffineExpr
  using Coefficient = mpq_class;
  static std::strong_ordering compare(int a, int b) { return a <=> b; }
  static void multiplyAdd(mpq_class& sum, const mpq_class& a, const mpq_class& b) { sum += a * b; }
  static void checkSize(std::size_t, std::size_t) {} // the caller's WorkBudget is the limit
};
using RationalPolynomial = Polynomial<RationalRing>;

RationalPolynomial toRationalPolynomial(const AffineExpr& form);
RationalPolynomial substituteVariable(const RationalPolynomial& polynomial, int variable,
                                      const AffineExpr& value);

// The sum over variable = first ... last. The sum of j over 0 ... i is i^2 / 2 + i / 2.
RationalPolynomial sumOverRange(const RationalPolynomial& polynomial, int variable,
                                const AffineExpr& first, const AffineExpr& last);

} // namespace rafter::symbolic
