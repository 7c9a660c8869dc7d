#include "core/symbolic/affine_expr.h"

#include "core/symbolic/evaluate.h"

namespace rafter::symbolic {

std::int64_t AffineExpr::coefficient(int variable) const {
  const auto found = coefficients.find(variable);
  return found == coefficients.end() ? 0 : found->second;
}

AffineExpr AffineExpr::addScaled(const AffineExpr& other, std::int64_t factor) const {
  AffineExpr sum = *this;
  sum.constant = addOrThrow(constant, multiplyOrThrow(other.constant, factor));
  for (const auto& [variable, otherCoefficient] : other.coefficients) {
    std::int64_t& sumCoefficient = sum.coefficients[variable];
    sumCoefficient = addOrThrow(sumCoefficient, multiplyOrThrow(otherCoefficient, factor));
    if (sumCoefficient == 0) sum.coefficients.erase(variable);
  }
  return sum;
}

AffineExpr makeVariableForm(int variable) {
  return {0, {{variable, 1}}};
}

AffineExpr addOffset(AffineExpr form, std::int64_t offset) {
  form.constant = addOrThrow(form.constant, offset);
  return form;
}

AffineExpr substituteVariable(const AffineExpr& form, int variable, const AffineExpr& value) {
  AffineExpr rest = form;
  rest.coefficients.erase(variable);
  return rest.addScaled(value, form.coefficient(variable));
}

std::optional<AffineExpr> applyLinearOperator(Expr::Kind kind, const AffineExpr& a,
                                              const AffineExpr& b) {
  using enum Expr::Kind;
  if (a.isConstant() && b.isConstant())
    return AffineExpr{applyOperator(kind, a.constant, b.constant), {}};
  if (kind == Add || kind == Subtract) return a.addScaled(b, kind == Add ? 1 : -1);
  if (kind == Multiply && a.isConstant()) return b.scale(a.constant);
  if ((kind == Multiply || kind == ShiftLeft) && b.isConstant())
    return a.scale(applyOperator(kind, 1, b.constant));
  return std::nullopt;
}

std::optional<AffineExpr> toAffineExpr(const Expr& expr, const SizeValues& sizes) {
  using enum Expr::Kind;
  if (expr.kind == Data) return std::nullopt;
  if (expr.kind == InductionVariable) return makeVariableForm(static_cast<int>(expr.value));
  if (expr.operands.empty()) return AffineExpr{evaluateExpr(expr, sizes), {}};

  std::optional<AffineExpr> a = toAffineExpr(expr.operands[0], sizes);
  if (!a || (expr.kind == Select && !a->isConstant())) return std::nullopt;
  if (expr.kind == Select) return toAffineExpr(expr.operands[a->constant != 0 ? 1 : 2], sizes);
  if (a->isConstant() && expr.kind == (a->constant != 0 ? Or : And))
    return AffineExpr{expr.kind == Or, {}};
  const auto b = expr.operands.size() > 1 ? toAffineExpr(expr.operands[1], sizes) : AffineExpr{};
  if (!b) return std::nullopt;
  if ((expr.kind == Divide || expr.kind == FloorDivide) && *b == AffineExpr{1, {}}) return a;
  return applyLinearOperator(expr.kind, *a, *b);
}

} // namespace rafter::symbolic
