#include "core/symbolic/evaluate.h"
#include "core/symbolic/quasi_affine_expr.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace rafter::symbolic {
namespace {

// Wraps on overflow: expressions are also evaluated where their guard is false.
std::int64_t multiplyAdd(std::int64_t a, std::int64_t b, std::int64_t sum = 0) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b) +
                                   static_cast<std::uint64_t>(sum));
}

std::int64_t applyNonTrappingOperator(Expr::Kind kind, std::int64_t a, std::int64_t b) {
  using enum Expr::Kind;
  if (kind == Min) return std::min(a, b); // the common ones first, for speed
  if (kind == Max) return std::max(a, b);
  if (kind == Less) return a < b ? 1 : 0;
  if (kind == Multiply) return multiplyAdd(a, b);
  if (kind == ShiftLeft)
    return multiplyAdd(a, std::int64_t{1} << std::clamp<std::int64_t>(b, 0, 62));
  if (b == 0 && (kind == Divide || kind == Remainder || kind == FloorDivide)) return 0;
  return applyOperator(kind, a, b);
}

std::int64_t countSameSignIterations(std::int64_t value, std::int64_t slope) {
  if (slope == 0) return INT64_MAX;
  if (value == 0) return 1;
  if ((value > 0) == (slope > 0)) return INT64_MAX;
  return (std::abs(value) - 1) / std::abs(slope) + 1;
}

AffineSegment divideSegment(std::int64_t value, const AffineSegment& a, std::int64_t divisor,
                            bool isRemainder) {
  if (a.value < 0 || divisor <= 0) return {value, 0, 1};
  if (a.slope % divisor == 0)
    return {value, isRemainder ? 0 : a.slope / divisor,
            countSameSignIterations(a.value + 1, a.slope)};
  const std::int64_t residue = a.value % divisor;
  return {value, isRemainder ? a.slope : 0,
          countSameSignIterations(a.slope > 0 ? residue - divisor : residue + 1, a.slope)};
}

// The segment's length ignores those of the operands.
AffineSegment applyOperatorToSegments(Expr::Kind kind, const AffineSegment& a,
                                      const AffineSegment& b) {
  using enum Expr::Kind;
  const std::int64_t value = applyNonTrappingOperator(kind, a.value, b.value);
  if (a.slope == 0 && b.slope == 0) return {value};
  const auto countUntilEqual = [&] {
    return countSameSignIterations(a.value - b.value, a.slope - b.slope);
  };
  switch (kind) {
  case Less:
  case LessEqual:
  case Equal: return {value, 0, countUntilEqual()};
  case Min:
  case Max: return {value, value == a.value ? a.slope : b.slope, countUntilEqual()};
  case And:
  case Or:
  case Not:
    return {value, 0,
            std::min(countSameSignIterations(a.value, a.slope),
                     countSameSignIterations(b.value, b.slope))};
  default: break;
  }
  if (kind == Multiply && a.slope == 0) return {value, multiplyAdd(a.value, b.slope)};
  if (b.slope != 0) return {value, 0, 1};
  switch (kind) {
  case Multiply:
  case ShiftLeft: return {value, applyNonTrappingOperator(kind, a.slope, b.value)};
  case Divide:
  case FloorDivide: return divideSegment(value, a, b.value, false);
  case Remainder: return divideSegment(value, a, b.value, true);
  case ShiftRight:
    return divideSegment(value, a, applyNonTrappingOperator(ShiftLeft, 1, b.value), false);
  case BitAnd:
    if (b.value < INT64_MAX && std::has_single_bit(static_cast<std::uint64_t>(b.value + 1)))
      return divideSegment(value, a, b.value + 1, true);
    return {value, 0, 1};
  default: return {value, 0, 1};
  }
}

AffineSegment computeCallSegment(const QuasiAffineExpr::NonlinearTerm& call, int loop,
                                 const std::vector<std::int64_t>& inductionValues) {
  const std::vector<QuasiAffineExpr>& operands = call.operands;
  const AffineSegment a = operands[0].getSegment(loop, inductionValues);
  if (call.kind == Expr::Kind::Data)
    return {call.function(a.value, operands), 0, a.slope == 0 ? a.length : 1};
  if (call.kind == Expr::Kind::Select) {
    AffineSegment selected = operands[a.value != 0 ? 1 : 2].getSegment(loop, inductionValues);
    selected.length =
        std::min({selected.length, a.length, countSameSignIterations(a.value, a.slope)});
    return selected;
  }
  const AffineSegment b =
      operands.size() > 1 ? operands[1].getSegment(loop, inductionValues) : AffineSegment{};
  AffineSegment result = applyOperatorToSegments(call.kind, a, b);
  result.length = std::min({result.length, a.length, b.length});
  return result;
}

} // namespace

AffineSegment QuasiAffineExpr::getSegment(int loop,
                                          const std::vector<std::int64_t>& inductionValues) const {
  AffineSegment segment{constant};
  for (const AffineTerm& term : terms) {
    segment.value = multiplyAdd(term.coefficient, inductionValues[term.loop], segment.value);
    if (term.loop == loop) segment.slope = term.coefficient;
  }
  for (const NonlinearTerm& call : calls) {
    const AffineSegment part = computeCallSegment(call, loop, inductionValues);
    segment = {multiplyAdd(call.coefficient, part.value, segment.value),
               multiplyAdd(call.coefficient, part.slope, segment.slope),
               std::min(segment.length, part.length)};
  }
  return segment;
}

std::int64_t QuasiAffineExpr::evaluate(const std::vector<std::int64_t>& inductionValues) const {
  std::int64_t value = constant;
  for (const AffineTerm& term : terms)
    value = multiplyAdd(term.coefficient, inductionValues[term.loop], value);
  for (const NonlinearTerm& call : calls) {
    const bool binary = call.operands.size() == 2;
    const std::int64_t part =
        binary ? applyNonTrappingOperator(call.kind, call.operands[0].evaluate(inductionValues),
                                          call.operands[1].evaluate(inductionValues))
               : computeCallSegment(call, -1, inductionValues).value;
    value = multiplyAdd(call.coefficient, part, value);
  }
  return value;
}

} // namespace rafter::symbolic
