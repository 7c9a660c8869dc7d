#include "core/symbolic/evaluate.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace rafter::symbolic {
namespace {

[[noreturn]] void throwIndexOverflow(std::int64_t a, const char* operatorName, std::int64_t b) {
  throw InputError(
      translateMessage("index.overflow", {{"left", a}, {"operator", operatorName}, {"right", b}}),
      translateMessage("hint.smaller-sizes"));
}

std::int64_t divideOrThrow(std::int64_t a, std::int64_t b) {
  if (b == 0)
    throw InputError(translateMessage("index.zero-divisor"),
                     translateMessage("index.zero-divisor-hint"));
  return b == -1 ? multiplyOrThrow(a, -1) : a / b;
}

std::int64_t shiftLeftOrThrow(std::int64_t a, std::int64_t shiftCount) {
  if (shiftCount < 0 || shiftCount > 62) throwIndexOverflow(a, "<<", shiftCount);
  return multiplyOrThrow(a, std::int64_t{1} << shiftCount);
}

std::int64_t floorSquareRoot(std::int64_t a) {
  if (a <= 0) return a == 0 ? 0 : -1;
  auto root = static_cast<std::int64_t>(std::sqrt(static_cast<double>(a))) + 1;
  while (root > a / root) --root;
  return root;
}

bool isLiteral(const Expr& expr) {
  return expr.kind == Expr::Kind::Constant;
}

// And or Or with one constant operand.
std::optional<Expr> foldLogicalOperator(Expr::Kind kind, std::vector<Expr>& operands) {
  for (std::size_t i = 0; i < 2; ++i) {
    if (!isLiteral(operands[i])) continue;
    const bool truth = operands[i].value != 0;
    if (truth == (kind == Expr::Kind::Or)) return makeConstant(truth ? 1 : 0);
    if (isBooleanOperator(operands[1 - i].kind)) return std::move(operands[1 - i]);
  }
  return std::nullopt;
}

// The operand that a constant condition excludes is not visited: it may divide by zero.
Expr transformLeaves(const Expr& expr, const auto& transform) {
  if (expr.operands.empty()) return transform(expr);
  std::vector<Expr> operands;
  operands.reserve(expr.operands.size());
  operands.push_back(transformLeaves(expr.operands[0], transform));
  if (isLiteral(operands[0])) {
    const bool truth = operands[0].value != 0;
    if (expr.kind == Expr::Kind::Select)
      return transformLeaves(expr.operands[truth ? 1 : 2], transform);
    if (expr.kind == (truth ? Expr::Kind::Or : Expr::Kind::And)) return makeConstant(truth ? 1 : 0);
  }
  for (std::size_t i = 1; i < expr.operands.size(); ++i)
    operands.push_back(transformLeaves(expr.operands[i], transform));
  return makeFoldedExpr(expr.kind, std::move(operands));
}

} // namespace

std::int64_t addOrThrow(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throwIndexOverflow(a, "+", b);
  return sum;
}

std::int64_t multiplyOrThrow(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throwIndexOverflow(a, "*", b);
  return product;
}

std::int64_t floorDivide(std::int64_t a, std::int64_t b) {
  const std::int64_t quotient = divideOrThrow(a, b);
  return quotient * b != a && (a < 0) != (b < 0) ? quotient - 1 : quotient;
}

std::int64_t applyOperator(Expr::Kind kind, std::int64_t a, std::int64_t b) {
  using enum Expr::Kind;
  switch (kind) {
  case Add: return addOrThrow(a, b);
  case Subtract: return addOrThrow(a, multiplyOrThrow(b, -1));
  case Multiply: return multiplyOrThrow(a, b);
  case Divide: return divideOrThrow(a, b);
  case Remainder: return a - divideOrThrow(a, b) * b;
  case FloorDivide: return floorDivide(a, b);
  case Min: return std::min(a, b);
  case Max: return std::max(a, b);
  case ShiftLeft: return shiftLeftOrThrow(a, b);
  case ShiftRight: return a >> std::clamp<std::int64_t>(b, 0, 63);
  case BitAnd: return a & b;
  case BitOr: return a | b;
  case BitXor: return a ^ b;
  case Log2: return a <= 0 ? -1 : 63 - std::countl_zero(static_cast<std::uint64_t>(a));
  case SquareRoot: return floorSquareRoot(a);
  case Less: return a < b ? 1 : 0;
  case LessEqual: return a <= b ? 1 : 0;
  case Equal: return a == b ? 1 : 0;
  case And: return a != 0 && b != 0 ? 1 : 0;
  case Or: return a != 0 || b != 0 ? 1 : 0;
  case Not: return a == 0 ? 1 : 0;
  default: throw std::logic_error("applyOperator: `kind` is not an operator from Add to Not");
  }
}

std::int64_t evaluateExpr(const Expr& expr, const SizeValues& sizes,
                          std::span<const std::int64_t> inductionValues) {
  using enum Expr::Kind;
  const auto operand = [&](std::size_t i) {
    return evaluateExpr(expr.operands[i], sizes, inductionValues);
  };
  const auto index = static_cast<std::size_t>(expr.value);
  switch (expr.kind) {
  case Constant: return expr.value;
  case Size: return sizes.at(index);
  case InductionVariable:
    if (index >= inductionValues.size())
      throw std::logic_error("evaluateExpr: loop id outside `inductionValues`");
    return inductionValues[index];
  case Data: throw std::logic_error("evaluateExpr: `expr` contains Data");
  case Select: return operand(operand(0) != 0 ? 1 : 2);
  case And: return operand(0) != 0 && operand(1) != 0 ? 1 : 0;
  case Or: return operand(0) != 0 || operand(1) != 0 ? 1 : 0;
  default: return applyOperator(expr.kind, operand(0), expr.operands.size() > 1 ? operand(1) : 0);
  }
}

Expr makeFoldedExpr(Expr::Kind kind, std::vector<Expr> operands) {
  using enum Expr::Kind;
  if (kind == Select) {
    if (isLiteral(operands[0])) return std::move(operands[operands[0].value != 0 ? 1 : 2]);
  } else if (std::ranges::all_of(operands, isLiteral)) {
    return makeConstant(applyOperator(kind, operands.front().value, operands.back().value));
  } else if (kind == And || kind == Or) {
    if (std::optional<Expr> folded = foldLogicalOperator(kind, operands)) return std::move(*folded);
  }
  return {kind, 0, std::move(operands)};
}

Expr substituteSizes(const Expr& expr, const SizeValues& sizes) {
  return transformLeaves(expr, [&](const Expr& leaf) {
    return leaf.kind == Expr::Kind::Size ? makeConstant(evaluateExpr(leaf, sizes)) : leaf;
  });
}

Expr substituteInductionValue(const Expr& expr, int loopId, std::int64_t value) {
  return transformLeaves(expr, [&](const Expr& leaf) {
    return usesInductionVariable(leaf, loopId) ? makeConstant(value) : leaf;
  });
}

} // namespace rafter::symbolic
