#include "core/traffic/plan/divided_loops.h"

#include "core/traffic/plan/rewrite.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace rafter::traffic {
namespace {

// Among this many quotients, a last, partial one has about the reuse of the others.
constexpr std::int64_t minInexactQuotientCount = 8;

// Returns 0 if `call` is no quotient or remainder by a positive constant.
std::int64_t getConstantDivisor(const QuasiAffineExpr::NonlinearTerm& call) {
  using enum Expr::Kind;
  const std::int64_t right = call.operands.back().constant;
  if (!call.operands.back().isConstant() || right <= 0) return 0;
  if (call.kind == Divide || call.kind == FloorDivide || call.kind == Remainder) return right;
  if (call.kind == ShiftRight && right < 62) return std::int64_t{1} << right;
  const bool isLowMask = std::has_single_bit(static_cast<std::uint64_t>(right) + 1);
  return call.kind == BitAnd && isLowMask && right < unbounded ? right + 1 : 0;
}

// Returns the fewest iterations of `loop`, above 1, that advance a quotient in `address` by one.
std::int64_t findQuotientPeriod(const QuasiAffineExpr& address, int loop, int variableCount) {
  std::int64_t period = unbounded;
  for (const QuasiAffineExpr::NonlinearTerm& call : address.calls) {
    for (const QuasiAffineExpr& operand : call.operands)
      period = std::min(period, findQuotientPeriod(operand, loop, variableCount));
    const QuasiAffineExpr& dividend = call.operands.front();
    const std::int64_t divisor = getConstantDivisor(call);
    if (divisor == 0 || !dividend.dependsOn(loop)) continue;
    InductionValues values(static_cast<std::size_t>(variableCount));
    const std::int64_t first = dividend.evaluate(values);
    values[static_cast<std::size_t>(loop)] = 1;
    const std::int64_t slope = dividend.evaluate(values) - first;
    if (slope > 0 && slope < divisor && divisor % slope == 0)
      period = std::min(period, divisor / slope);
  }
  return period;
}

std::int64_t findQuotientPeriod(const std::vector<PlanStep>& steps, int loop, int variableCount) {
  std::int64_t period = unbounded;
  for (const PlanStep& step : steps)
    if (const auto* inner = std::get_if<PlanLoop>(&step))
      period = std::min(period, findQuotientPeriod(inner->body, loop, variableCount));
    else if (const auto& reference = std::get<MemoryReference>(step); !reference.indirectModel)
      period = std::min(period, findQuotientPeriod(reference.address, loop, variableCount));
  return period;
}

// Returns the original iterations as a fraction of the new ones, or null if `loop` stays as it is.
std::optional<double> splitAtPeriod(PlanLoop& loop, LockstepShape& lockstep, int& variableCount) {
  if (!loop.tripCount.isConstant()) return std::nullopt;
  const std::int64_t tripCount = loop.tripCount.constant;
  const std::int64_t period = findQuotientPeriod(loop.body, loop.id, variableCount);
  if (period >= tripCount ||
      (tripCount % period != 0 && tripCount / period < minInexactQuotientCount))
    return std::nullopt;
  const int remainderId = variableCount++;
  stripMineLoop(loop, period, remainderId);
  if (const auto items = lockstep.itemsByLoop.find(loop.id); items != lockstep.itemsByLoop.end()) {
    lockstep.itemsByLoop[remainderId] = std::min(items->second, period);
    items->second = std::max<std::int64_t>(1, items->second / period);
  }
  const std::int64_t paddingCount = (period - tripCount % period) % period;
  return static_cast<double>(tripCount) / static_cast<double>(tripCount + paddingCount);
}

struct AccessCount {
  double executed = 0;
  double padded = 0;
};

// `bodyCount` is how often the body of `parent` runs. A loop whose trip count varies counts once.
void splitInnerLoops(PlanLoop& parent, AccessCount bodyCount, LockstepShape& lockstep,
                     int& variableCount, std::vector<AccessCount>& countsByArray) {
  for (PlanStep& step : parent.body) {
    if (const auto* reference = std::get_if<MemoryReference>(&step)) {
      AccessCount& count = countsByArray[static_cast<std::size_t>(reference->array)];
      count.executed += bodyCount.executed;
      count.padded += bodyCount.padded;
      continue;
    }
    auto& loop = std::get<PlanLoop>(step);
    double executedFraction = 1;
    while (const auto fraction = splitAtPeriod(loop, lockstep, variableCount))
      executedFraction *= *fraction;
    const double tripCount =
        loop.tripCount.isConstant() ? static_cast<double>(loop.tripCount.constant) : 1;
    splitInnerLoops(
        loop, {bodyCount.executed * tripCount * executedFraction, bodyCount.padded * tripCount},
        lockstep, variableCount, countsByArray);
  }
}

} // namespace

void splitDividedLoops(AccessPlan& plan, LockstepShape& lockstep) {
  std::vector<AccessCount> countsByArray(plan.arrays.size());
  splitInnerLoops(*plan.root, {1, 1}, lockstep, plan.inductionVariableCount, countsByArray);
  for (std::size_t array = 0; array < plan.arrays.size(); ++array)
    if (const AccessCount& count = countsByArray[array]; count.padded > 0)
      plan.arrays[array].executedFraction = count.executed / count.padded;
}

} // namespace rafter::traffic
