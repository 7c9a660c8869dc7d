#include "core/base/message.h"
#include "core/kernel/domain_cache.h"
#include "core/kernel/domain_polytopes.h"
#include "core/kernel/execution_counts.h"
#include "core/symbolic/evaluate.h"
#include "core/symbolic/intervals.h"
#include "core/symbolic/point_count.h"

#include <algorithm>
#include <numeric>

namespace rafter::inline kernel {
namespace {

constexpr std::int64_t maxClosedFormSteps = 50'000;
constexpr std::int64_t maxEnumeratedPoints = 4'000'000;

[[noreturn]] void throwCountOverflow() {
  throw InputError(translateMessage("kernel.counter-overflow"),
                   translateMessage("hint.smaller-sizes"));
}

// The fallback for conditions such as i * i + j * j < n that have no closed form. Enumerates the
// outer induction variables, and bisects the last one's range until the conditions are constant on
// it.
class PointEnumerator {
public:
  PointEnumerator(const IterationDomain& domain, const SizeValues& sizes)
      : domain_(domain), intervals_{sizes, {}, {}} {
    for (std::size_t depth = 0; depth < domain.loops.size(); ++depth) {
      const int id = domain.loops[depth]->id;
      inductionValues_.resize(std::max(inductionValues_.size(), static_cast<std::size_t>(id) + 1));
      const bool isUsedInTripCount = std::ranges::any_of(
          domain.loops, [id](const Loop* l) { return usesInductionVariable(l->tripCount, id); });
      isReferenced_.push_back(isUsedInTripCount ||
                              std::ranges::any_of(domain.conditions, [id](const Expr& c) {
                                return usesInductionVariable(c, id);
                              }));
      if (isReferenced_.back())
        bisectedDepth_ = isUsedInTripCount ? std::nullopt : std::optional(depth);
    }
  }

  std::uint64_t countPointsFromDepth(std::size_t depth) {
    if (depth == domain_.loops.size())
      return std::ranges::all_of(domain_.conditions,
                                 [this](const Expr& c) { return evaluateAtCurrentPoint(c) != 0; })
                 ? 1
                 : 0;
    const std::int64_t tripCount = evaluateAtCurrentPoint(domain_.loops[depth]->tripCount);
    if (tripCount <= 0) return 0;
    if (isReferenced_[depth] && depth != bisectedDepth_) budget_.checkAvailable(tripCount);
    return countPointsInRange(depth, {0, tripCount - 1});
  }

private:
  std::int64_t evaluateAtCurrentPoint(const Expr& expr) const {
    return evaluateExpr(expr, intervals_.sizes, inductionValues_);
  }

  std::uint64_t countPointsInRange(std::size_t depth, const symbolic::ValueRange& range) {
    budget_.consume();
    const int id = domain_.loops[depth]->id;
    intervals_.inductionRanges[id] = range;
    inductionValues_[static_cast<std::size_t>(id)] = range.low;
    if (range.low == range.high || !isReferenced_[depth] ||
        (depth == bisectedDepth_ && areConditionsConstant()))
      return multiplyCounts(static_cast<std::uint64_t>(countValues(range)),
                            countPointsFromDepth(depth + 1));
    const std::int64_t middle = std::midpoint(range.low, range.high);
    const std::uint64_t lowerHalf = countPointsInRange(depth, {range.low, middle});
    return addCounts(lowerHalf, countPointsInRange(depth, {middle + 1, range.high}));
  }

  bool areConditionsConstant() const {
    for (const Expr& condition : domain_.conditions)
      if (const std::optional<bool> truth = intervals_.evaluateCondition(condition); truth != true)
        return truth.has_value();
    return true;
  }

  const IterationDomain& domain_;
  symbolic::IntervalEvaluator intervals_;
  std::vector<std::int64_t> inductionValues_;
  std::vector<bool> isReferenced_; // by depth: whether anything uses that induction variable
  std::optional<std::size_t> bisectedDepth_;
  symbolic::WorkBudget budget_{maxEnumeratedPoints};
};

std::uint64_t countPointsByEnumeration(const IterationDomain& domain, const SizeValues& sizes) {
  try {
    return PointEnumerator(domain, sizes).countPointsFromDepth(0);
  } catch (const symbolic::ComplexityLimitError&) {
    throw InputError(translateMessage("kernel.no-closed-form"),
                     translateMessage("kernel.no-closed-form-hint"));
  }
}

std::uint64_t countPointsUncached(const IterationDomain& domain, const SizeValues& sizes) {
  try {
    symbolic::WorkBudget budget(maxClosedFormSteps);
    symbolic::PolytopeDecomposer decomposer(sizes, budget);
    const auto points = countIntegerPoints(decomposeDomain(domain, decomposer), budget);
    if (!points) throwCountOverflow();
    return *points;
  } catch (const symbolic::ComplexityLimitError&) {
    return countPointsByEnumeration(domain, sizes);
  }
}

} // namespace

std::uint64_t addCounts(std::uint64_t a, std::uint64_t b) {
  std::uint64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throwCountOverflow();
  return sum;
}

std::uint64_t multiplyCounts(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throwCountOverflow();
  return product;
}

std::uint64_t countDomainPoints(const IterationDomain& domain, const SizeValues& sizes) {
  thread_local DomainCache<std::uint64_t> cache;
  return cache.getOrCompute(domain, sizes, {}, [&] { return countPointsUncached(domain, sizes); });
}

} // namespace rafter::inline kernel
