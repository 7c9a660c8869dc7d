#include "core/symbolic/simplify.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/symbolic/evaluate.h"

#include <algorithm>
#include <bit>

namespace rafter::symbolic {
namespace {

using Op = Expr::Kind;

constexpr int maxExprNodes = 2000;
constexpr int maxExprDepth = 100;

bool isCondition(const Expr& expr) {
  return isBooleanOperator(expr.kind) || expr == makeConstant(0) || expr == makeConstant(1);
}

void checkExprSize(const Expr& expr, int depth, int& nodeCount) {
  if (++nodeCount > maxExprNodes || depth > maxExprDepth)
    throw InputError(translateMessage("index.too-many-nodes", {{"nodes", nodeCount},
                                                               {"maxNodes", maxExprNodes},
                                                               {"depth", depth},
                                                               {"maxDepth", maxExprDepth}}),
                     translateMessage("index.simplify-hint"));
  for (const Expr& operand : expr.operands) checkExprSize(operand, depth + 1, nodeCount);
}

std::optional<Expr> simplifyQuotient(Op kind, const Expr& a, const Expr& b) {
  const auto divisor = getConstantValue(b);
  if (a == makeConstant(0)) return a;
  if (!divisor) return std::nullopt;
  if (*divisor == 0)
    throw InputError(translateMessage("index.division-by-zero"),
                     translateMessage("index.division-by-zero-hint"));
  if (const auto quotient = divideExactly(a, *divisor))
    return kind == Op::Remainder ? makeConstant(0) : quotient;
  if (a.kind != Op::Constant) return std::nullopt;
  return makeConstant(applyOperator(kind, a.value, *divisor));
}

std::optional<Expr> simplifyBitwise(Op kind, const Expr& a, const Expr& b) {
  const auto right = getConstantValue(b);
  if (!right) return std::nullopt;
  if (kind == Op::ShiftLeft || kind == Op::ShiftRight) {
    if (*right < 0 || *right > 62) return std::nullopt;
    const Expr power = makeConstant(std::int64_t{1} << *right);
    return kind == Op::ShiftLeft ? a * power : makeExpr(Op::FloorDivide, {a, power});
  }
  if (a.kind == Op::Constant) return makeConstant(applyOperator(kind, a.value, *right));
  const bool isMask = *right > 0 && *right < INT64_MAX &&
                      std::has_single_bit(static_cast<std::uint64_t>(*right) + 1);
  if (kind == Op::BitAnd && isMask && isProvablyNonNegative(a))
    return makeExpr(Op::Remainder, {a, makeConstant(*right + 1)});
  return std::nullopt;
}

std::optional<Expr> simplifyComparison(Op kind, const Expr& a, const Expr& b) {
  const Expr difference = a - b;
  if (kind == Op::Min || kind == Op::Max) {
    if (isProvablyNonNegative(difference)) return kind == Op::Min ? b : a;
    if (isProvablyNonNegative(b - a)) return kind == Op::Min ? a : b;
    return std::nullopt;
  }
  if (difference.kind != Op::Constant) return std::nullopt;
  return makeConstant(applyOperator(kind, difference.value, 0));
}

Expr simplifyLogical(Op kind, const Expr& a, const Expr& b) {
  Expr shortCircuitValue = makeConstant(kind == Op::Or ? 1 : 0);
  if (a == shortCircuitValue || b == shortCircuitValue) return shortCircuitValue;
  if (a.kind == Op::Constant || a == b) return b;
  return b.kind == Op::Constant ? a : Expr{kind, 0, {a, b}};
}

std::optional<Expr> simplifySelect(const Expr& test, const Expr& a, const Expr& b) {
  if (test.kind == Op::Constant) return test.value != 0 ? a : b;
  if (a == b) return a;
  if (test.kind == Op::Less || test.kind == Op::LessEqual) {
    const Expr difference = test.operands[0] - test.operands[1];
    if (difference == a - b) return makeExpr(Op::Min, {a, b});
    if (difference == b - a) return makeExpr(Op::Max, {a, b});
  }
  if (!isCondition(a) || !isCondition(b)) return std::nullopt;
  if (a == makeConstant(1)) return makeExpr(Op::Or, {test, b});
  if (b == makeConstant(1)) return makeExpr(Op::Or, {negateCondition(test), a});
  return makeExpr(Op::Or,
                  {makeExpr(Op::And, {test, a}), makeExpr(Op::And, {negateCondition(test), b})});
}

std::optional<Expr> simplifyOperator(Op kind, const std::vector<Expr>& x) {
  switch (kind) {
  case Op::Add: return x[0] + x[1];
  case Op::Subtract: return x[0] - x[1];
  case Op::Multiply: return x[0] * x[1];
  case Op::Divide:
  case Op::Remainder:
  case Op::FloorDivide: return simplifyQuotient(kind, x[0], x[1]);
  case Op::Min:
  case Op::Max:
  case Op::Less:
  case Op::LessEqual:
  case Op::Equal: return simplifyComparison(kind, x[0], x[1]);
  case Op::Log2:
  case Op::SquareRoot:
    if (x[0].kind != Op::Constant || x[0].value < 1) return std::nullopt;
    return makeConstant(applyOperator(kind, x[0].value, 0));
  case Op::And:
  case Op::Or: return simplifyLogical(kind, toBooleanExpr(x[0]), toBooleanExpr(x[1]));
  case Op::Not: return negateCondition(x[0]);
  case Op::Select: return simplifySelect(toBooleanExpr(x[0]), x[1], x[2]);
  default: return simplifyBitwise(kind, x[0], x[1]);
  }
}

} // namespace

Expr makeExpr(Op kind, std::vector<Expr> operands) {
  std::optional<Expr> result = simplifyOperator(kind, operands);
  if (!result) result = Expr{kind, 0, std::move(operands)};
  int nodeCount = 0;
  checkExprSize(*result, 0, nodeCount);
  return std::move(*result);
}

Expr toBooleanExpr(const Expr& expr) {
  return isCondition(expr) ? expr : negateCondition(negateCondition(expr));
}

Expr negateCondition(const Expr& expr) {
  const std::vector<Expr>& x = expr.operands;
  switch (expr.kind) {
  case Op::Constant: return makeConstant(expr.value == 0);
  case Op::Less: return {Op::LessEqual, 0, {x[1], x[0]}};
  case Op::LessEqual: return {Op::Less, 0, {x[1], x[0]}};
  case Op::Equal: return {Op::Not, 0, {expr}};
  case Op::Not: return x[0];
  case Op::And: return {Op::Or, 0, {negateCondition(x[0]), negateCondition(x[1])}};
  case Op::Or: return {Op::And, 0, {negateCondition(x[0]), negateCondition(x[1])}};
  default: return {Op::Equal, 0, {expr, makeConstant(0)}};
  }
}

Expr makeCeilingDivide(const Expr& dividend, const Expr& divisor) {
  if (divisor.kind == Op::Constant)
    if (const auto exact = divideExactly(dividend, divisor.value)) return *exact;
  return makeExpr(Op::FloorDivide, {dividend + divisor - makeConstant(1), divisor});
}

std::vector<Expr> splitConjuncts(const Expr& condition) {
  if (condition == makeConstant(1)) return {};
  if (condition.kind != Op::And) return {condition};
  std::vector<Expr> conjuncts = splitConjuncts(condition.operands[0]);
  for (Expr& conjunct : splitConjuncts(condition.operands[1]))
    conjuncts.push_back(std::move(conjunct));
  return conjuncts;
}

Expr substitute(const Expr& expr, const SymbolReplacer& replacer) {
  if (expr.kind == Op::Constant) return expr;
  if (expr.operands.empty()) return replacer(expr).value_or(expr);
  std::vector<Expr> operands;
  operands.reserve(expr.operands.size());
  for (const Expr& operand : expr.operands) operands.push_back(substitute(operand, replacer));
  return operands == expr.operands ? expr : makeExpr(expr.kind, std::move(operands));
}

Expr substitute(const Expr& expr, const Expr& from, const Expr& to) {
  return substitute(
      expr, [&](const Expr& leaf) { return leaf == from ? std::optional(to) : std::nullopt; });
}

bool isProvablyNonNegative(const Expr& expr) {
  const std::vector<Expr>& x = expr.operands;
  switch (expr.kind) {
  case Op::Constant:
  case Op::InductionVariable: return expr.value >= 0;
  case Op::Data:
  case Op::Subtract: return false;
  case Op::Max:
  case Op::BitAnd: return isProvablyNonNegative(x[0]) || isProvablyNonNegative(x[1]);
  case Op::Remainder:
  case Op::ShiftLeft:
  case Op::ShiftRight: return isProvablyNonNegative(x[0]);
  case Op::Select: return isProvablyNonNegative(x[1]) && isProvablyNonNegative(x[2]);
  default: return isCondition(expr) || std::ranges::all_of(x, isProvablyNonNegative);
  }
}

} // namespace rafter::symbolic
