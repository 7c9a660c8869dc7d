#include "core/traffic/model/reuse_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rafter::traffic {
namespace {

class ReuseModel {
public:
  ReuseModel(const AccessPlan& plan, const CacheGeometry& cache, int threads, int transferBytes)
      : footprints_(plan, cache.lineBytes, threads, cache.sharingThreads),
        transferFootprints_(plan, transferBytes, threads, cache.sharingThreads),
        capacity_(static_cast<double>(cache.bytes())),
        inductionValues_(plan.inductionVariableCount), sum_(plan.arrays.size()) {}

  ArrayTransfers run(bool cold) {
    const PlanLoop& root = *footprints_.plan().root;
    if (cold || !fitsInCache({&root})) addLoop(root, 1, 12);
    for (Transfers& array : sum_)
      array = {std::max(0.0, array.read), std::max(0.0, array.writeAllocated),
               std::max(0.0, array.written)};
    return sum_;
  }

private:
  bool fitsInCache(const IterationRange& iterationRange) const {
    return footprints_.computeWorkingSet(iterationRange, inductionValues_) <= capacity_;
  }

  void addRange(const IterationRange& iterationRange, double multiplier) {
    addTransfers(sum_, transferFootprints_.computeTransfers(iterationRange, inductionValues_),
                 multiplier);
  }

  // A loop whose iterations differ is evaluated at `sampleCount` iterations.
  void addLoop(const PlanLoop& loop, double multiplier, std::int64_t samples) {
    const IterationRange fullRange = footprints_.getFullRange(loop, inductionValues_);
    if (fullRange.count <= 0) return;
    if (fitsInCache(fullRange)) return addRange(fullRange, multiplier);

    const IterationRange range = footprints_.getMiddleThreadRange(loop, inductionValues_);
    if (loop.hasVaryingBody && range.count > 1 && isOnlyLastIterationDifferent(range))
      return addTileLoop(fullRange, range, multiplier, samples);

    const std::int64_t sampleCount =
        loop.hasVaryingBody ? std::clamp<std::int64_t>(range.count, 1, samples) : 1;
    const double weight = multiplier / static_cast<double>(sampleCount);
    const auto tripCount = static_cast<double>(fullRange.count);
    for (std::int64_t i = 0; i < sampleCount; ++i) {
      inductionValues_[loop.id] =
          range.from + static_cast<std::int64_t>((static_cast<double>(i) + 0.5) *
                                                 static_cast<double>(range.count) /
                                                 static_cast<double>(sampleCount));
      if (const std::int64_t cachedIterations = countCachedIterations(range, fullRange.count - 1);
          cachedIterations > 0)
        addSlidingWindow(range, cachedIterations, tripCount, weight);
      else
        addIteration(loop, weight * tripCount,
                     sampleCount > 2 ? std::max<std::int64_t>(1, samples / 3) : samples);
    }
  }

  // All iterations of `range` are alike but the last, a clipped tile. Whether tiles reuse each
  // other's lines depends on the full ones.
  void addTileLoop(const IterationRange& fullRange, const IterationRange& range, double multiplier,
                   std::int64_t sampleCount) {
    const PlanLoop& loop = *range.loop;
    const std::int64_t fullTile = range.from + (range.count - 1) / 2;
    const std::int64_t lastTile = range.from + range.count - 1;
    const auto tripCount = static_cast<double>(fullRange.count);
    const double lastTileCount = tripCount / static_cast<double>(range.count); // for each cache
    inductionValues_[loop.id] = fullTile;
    const std::int64_t cachedIterations = countCachedIterations(range, fullRange.count - 1);
    if (cachedIterations == 0) {
      addIteration(loop, multiplier * (tripCount - lastTileCount), sampleCount);
      inductionValues_[loop.id] = lastTile;
      return addIteration(loop, multiplier * lastTileCount, sampleCount);
    }
    if (cachedIterations == fullRange.count - 1) return addRange(fullRange, multiplier);

    const double fullAccesses = estimateAccessCount(footprints_.plan(), loop, inductionValues_);
    inductionValues_[loop.id] = lastTile;
    const double lastAccesses = estimateAccessCount(footprints_.plan(), loop, inductionValues_);
    const double clippedFraction = fullAccesses > 0 ? 1 - lastAccesses / fullAccesses : 0;
    inductionValues_[loop.id] = fullTile;
    addSlidingWindow(range, cachedIterations, tripCount - lastTileCount * clippedFraction,
                     multiplier);
  }

  // The first `held` iterations fill the cache, and each later one fetches what it adds to them.
  void addSlidingWindow(const IterationRange& range, std::int64_t cachedIterations,
                        double tripCount, double multiplier) {
    const double laterCount = tripCount - static_cast<double>(cachedIterations);
    addRange(makeCenteredRange(range, inductionValues_, cachedIterations),
             multiplier * (1 - laterCount));
    addRange(makeCenteredRange(range, inductionValues_, cachedIterations + 1),
             multiplier * laterCount);
  }

  bool isOnlyLastIterationDifferent(const IterationRange& range) {
    const auto bytesAt = [&](std::int64_t iteration) {
      inductionValues_[range.loop->id] = range.from + iteration;
      return footprints_.computeWorkingSet(makeCenteredRange(range, inductionValues_, 1),
                                           inductionValues_);
    };
    const double first = bytesAt(0);
    const auto matchesFirst = [&](std::int64_t iteration) {
      return std::abs(bytesAt(iteration) - first) <= 0.02 * first;
    };
    return matchesFirst((range.count - 1) / 2) && matchesFirst(range.count - 2);
  }

  // The result is accurate to 1/16.
  std::int64_t countCachedIterations(const IterationRange& range, std::int64_t maxCount) const {
    const auto canCache = [&](std::int64_t count) {
      return count <= maxCount && fitsInCache(makeCenteredRange(range, inductionValues_, count));
    };
    if (!canCache(1)) return 0;
    std::int64_t low = 1;
    std::int64_t high = 8;
    while (high < maxCount / 8 && canCache(high)) low = std::exchange(high, high * 8);
    if (canCache(high)) low = std::exchange(high, maxCount + 1);
    while (high - low > std::max<std::int64_t>(1, low / 16)) {
      const std::int64_t middle = low + (high - low) / 2;
      (canCache(middle) ? low : high) = middle;
    }
    return low;
  }

  // Consecutive steps that fit in the cache together share their lines.
  void addIteration(const PlanLoop& loop, double multiplier, std::int64_t sampleCount) {
    IterationRange group{&loop, inductionValues_[loop.id], 1,
                         true,  loop.firstReference,       loop.firstReference};
    for (const PlanStep& step : loop.body) {
      const auto* inner = std::get_if<PlanLoop>(&step);
      IterationRange extended = group;
      extended.endReference = inner != nullptr ? inner->endReference : group.endReference + 1;
      if (!fitsInCache(extended)) {
        addRange(group, multiplier);
        extended.firstReference = group.endReference;
        if (inner != nullptr && !fitsInCache(extended)) {
          addLoop(*inner, multiplier, sampleCount);
          extended.firstReference = extended.endReference;
        }
      }
      group = extended;
    }
    addRange(group, multiplier);
  }

  FootprintCalculator footprints_; // in whole lines, which decides what fits
  FootprintCalculator transferFootprints_;
  double capacity_;
  InductionValues inductionValues_;
  ArrayTransfers sum_;
};

ArrayTransfers removePadding(const AccessPlan& plan, const ArrayTransfers& padded) {
  ArrayTransfers executed(padded.size());
  for (std::size_t array = 0; array < padded.size(); ++array)
    executed[array].add(padded[array], plan.arrays[array].executedFraction);
  return executed;
}

} // namespace

IterationRange makeCenteredRange(const IterationRange& range,
                                 const InductionValues& inductionValues, std::int64_t count) {
  const std::int64_t latest = std::max(range.from, range.from + range.count - count);
  return {range.loop, std::clamp(inductionValues[range.loop->id] - count / 2, range.from, latest),
          count, true};
}

ArrayTransfers computeModelTransfers(const AccessPlan& plan, const CacheGeometry& cache,
                                     int threads, bool cold) {
  return ReuseModel(plan, cache, threads, cache.lineBytes).run(cold);
}

ArrayTransfers computeSectoredTransfers(const AccessPlan& plan, const CacheGeometry& cache,
                                        int sectorBytes, bool cold) {
  return removePadding(plan, ReuseModel(plan, cache, 1, sectorBytes).run(cold));
}

ArrayTransfers computeIdealTransfers(const AccessPlan& plan, int lineBytes) {
  return removePadding(
      plan, FootprintCalculator(plan, lineBytes, 1, 1)
                .computeTransfers({plan.root.get()}, InductionValues(plan.inductionVariableCount)));
}

} // namespace rafter::traffic
