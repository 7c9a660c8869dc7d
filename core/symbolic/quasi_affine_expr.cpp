#include "core/symbolic/quasi_affine_expr.h"

#include "core/symbolic/evaluate.h"

#include <algorithm>

namespace rafter::symbolic {

bool QuasiAffineExpr::isConstant() const {
  return terms.empty() && calls.empty();
}

bool QuasiAffineExpr::dependsOn(int loop) const {
  return getCoefficient(loop) != 0 || isNonlinearIn(loop);
}

bool QuasiAffineExpr::isNonlinearIn(int loop) const {
  for (const NonlinearTerm& call : calls)
    for (const QuasiAffineExpr& operand : call.operands)
      if (operand.dependsOn(loop)) return true;
  return false;
}

std::int64_t QuasiAffineExpr::getCoefficient(int loop) const {
  const auto term = std::ranges::find(terms, loop, &AffineTerm::loop);
  return term == terms.end() ? 0 : term->coefficient;
}

QuasiAffineExpr QuasiAffineExpr::substitute(int loop, const QuasiAffineExpr& replacement) const {
  if (!dependsOn(loop)) return *this;
  QuasiAffineExpr result{constant, terms};
  std::erase_if(result.terms, [loop](const AffineTerm& term) { return term.loop == loop; });
  result = std::move(result) + replacement * getCoefficient(loop);
  for (const NonlinearTerm& call : calls) {
    std::vector<QuasiAffineExpr> operands;
    operands.reserve(call.operands.size());
    for (const QuasiAffineExpr& operand : call.operands)
      operands.push_back(operand.substitute(loop, replacement));
    result = std::move(result) +
             makeCallExpr(call.kind, std::move(operands), call.function) * call.coefficient;
  }
  return result;
}

QuasiAffineExpr makeVariableExpr(int loop) {
  return {.terms = {{loop, 1}}};
}

QuasiAffineExpr operator+(QuasiAffineExpr sum, const QuasiAffineExpr& other) {
  sum.constant = addOrThrow(sum.constant, other.constant);
  for (const QuasiAffineExpr::AffineTerm& term : other.terms) {
    const auto position =
        std::ranges::lower_bound(sum.terms, term.loop, {}, &QuasiAffineExpr::AffineTerm::loop);
    if (position == sum.terms.end() || position->loop != term.loop)
      sum.terms.insert(position, term);
    else
      position->coefficient = addOrThrow(position->coefficient, term.coefficient);
  }
  std::erase_if(sum.terms,
                [](const QuasiAffineExpr::AffineTerm& term) { return term.coefficient == 0; });
  sum.calls.insert(sum.calls.end(), other.calls.begin(), other.calls.end());
  return sum;
}

QuasiAffineExpr operator*(QuasiAffineExpr product, std::int64_t factor) {
  if (factor == 0) return {};
  product.constant = multiplyOrThrow(product.constant, factor);
  for (QuasiAffineExpr::AffineTerm& term : product.terms)
    term.coefficient = multiplyOrThrow(term.coefficient, factor);
  for (QuasiAffineExpr::NonlinearTerm& call : product.calls)
    call.coefficient = multiplyOrThrow(call.coefficient, factor);
  return product;
}

QuasiAffineExpr makeCallExpr(Expr::Kind kind, std::vector<QuasiAffineExpr> operands,
                             DataFunction function) {
  using enum Expr::Kind;
  QuasiAffineExpr& a = operands.front();
  QuasiAffineExpr& b = operands.back();
  if (kind == Add) return std::move(a) + b;
  if (kind == Subtract) return std::move(a) + std::move(b) * -1;
  if (kind == Multiply && a.isConstant()) return std::move(b) * a.constant;
  if (kind == Select && a.isConstant()) return std::move(operands[a.constant != 0 ? 1 : 2]);
  if (b.isConstant()) {
    if (kind == Multiply) return std::move(a) * b.constant;
    if (kind == ShiftLeft) return std::move(a) * applyOperator(ShiftLeft, 1, b.constant);
    if ((kind == Divide || kind == FloorDivide) && b.constant == 1) return std::move(a);
  }
  const bool allConstant = std::ranges::all_of(operands, &QuasiAffineExpr::isConstant);
  QuasiAffineExpr result;
  result.calls.push_back({kind, 1, std::move(operands), function});
  return allConstant ? QuasiAffineExpr{result.evaluate({})} : result;
}

QuasiAffineExpr toQuasiAffine(const Expr& expr, const SizeValues& sizes) {
  const auto id = static_cast<int>(expr.value);
  if (expr.kind == Expr::Kind::InductionVariable) return makeVariableExpr(id);
  if (expr.kind == Expr::Kind::Data) return makeVariableExpr(getDataVariableId(id));
  if (expr.operands.empty()) return {evaluateExpr(expr, sizes)};
  std::vector<QuasiAffineExpr> operands;
  operands.reserve(expr.operands.size());
  for (const Expr& operand : expr.operands) operands.push_back(toQuasiAffine(operand, sizes));
  return makeCallExpr(expr.kind, std::move(operands));
}

} // namespace rafter::symbolic
