#pragma once

#include "core/symbolic/expr.h"

#include <map>

namespace rafter::symbolic {

// constant + the sum of coefficient * variable. Arithmetic throws InputError on 64-bit overflow.
struct AffineExpr {
  std::int64_t constant = 0;
  std::map<int, std::int64_t> coefficients; // by variable, usually a loop id; none is zero

  bool isConstant() const { return coefficients.empty(); }
  std::int64_t coefficient(int variable) const;
  AffineExpr addScaled(const AffineExpr& other, std::int64_t factor = 1) const;
  AffineExpr scale(std::int64_t factor) const { return AffineExpr{}.addScaled(*this, factor); }
  bool operator==(const AffineExpr&) const = default;
};

AffineExpr makeVariableForm(int variable);
AffineExpr addOffset(AffineExpr form, std::int64_t offset);
AffineExpr substituteVariable(const AffineExpr& form, int variable, const AffineExpr& value);

// Applies any operator to two constants; otherwise only +, -, and * or << by a constant.
std::optional<AffineExpr> applyLinearOperator(Expr::Kind kind, const AffineExpr& a,
                                              const AffineExpr& b);

// Null if `expr` contains Data or is not affine in the induction variables, such as i % 2.
std::optional<AffineExpr> toAffineExpr(const Expr& expr, const SizeValues& sizes);

} // namespace rafter::symbolic
