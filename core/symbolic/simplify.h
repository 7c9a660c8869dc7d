#pragma once

#include "core/symbolic/expr.h"

#include <functional>

// Exprs in one canonical form, so that equal sums are equal trees: a polynomial whose factors are
// symbols or operations that are not polynomial. (i + 1) * n - n is i * n. Sizes stay symbolic, so
// such products are outside AffineExpr and isl. Throws InputError if a result exceeds a size limit.
namespace rafter::symbolic {

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);

// Any operation, simplified.
Expr makeExpr(Expr::Kind kind, std::vector<Expr> operands);
Expr toBooleanExpr(const Expr& expr); // 0 or 1
Expr negateCondition(const Expr& expr);
Expr makeCeilingDivide(const Expr& dividend, const Expr& divisor);
std::vector<Expr> splitConjuncts(const Expr& condition);

using SymbolReplacer = std::function<std::optional<Expr>(const Expr& symbol)>;
Expr substitute(const Expr& expr, const SymbolReplacer& replacer);
Expr substitute(const Expr& expr, const Expr& from, const Expr& to);

struct LinearForm {
  Expr base, slope; // neither contains the variable
};
std::optional<LinearForm> toLinearForm(const Expr& expr, const Expr& variable);

std::int64_t getConstantTerm(const Expr& expr);
std::optional<Expr> divideExactly(const Expr& expr, std::int64_t divisor);

// Proves it from the signs alone: sizes and induction variables are never negative.
bool isProvablyNonNegative(const Expr& expr);

} // namespace rafter::symbolic
