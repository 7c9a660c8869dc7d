#include "core/traffic/walk/scaled_kernel.h"

#include "core/base/message.h"
#include "core/kernel/sizes.h"
#include "core/traffic/capacity.h"
#include "core/traffic/model/reuse_model.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace rafter::traffic {
namespace {

constexpr int maxAnimatedAccessCount = 20'000;

// Among the sizes that lengthen the innermost loop or the rows, returns the one with the largest
// value in `realSizes`.
std::optional<std::size_t> findWidthSize(const TrafficQuery& query, const SizeValues& sizes,
                                         const SizeValues& realSizes,
                                         const std::vector<bool>& isBlock) {
  const auto computeRowLength = [&](const SizeValues& values) {
    const AccessPlan plan = planAccesses(query.nest(), values, {.unoptimized = true});
    const PlanLoop& loop = findHottestLoop(plan);
    std::int64_t elements = loop.tripCount.constant;
    for (int i = loop.firstReference; i < loop.endReference; ++i) {
      const std::vector<std::int64_t>& extents = plan.arrays[plan.references[i]->array].extents;
      if (extents.size() > 1) elements += extents.back();
    }
    return elements;
  };
  std::optional<std::size_t> found;
  for (std::size_t size = sizes.size(); size-- > 0;) {
    if (found && realSizes[size] <= realSizes[*found]) continue;
    SizeValues wider = sizes;
    wider[size] += 4;
    if (!isBlock[size] && !query.nest().sizes[size].requiresReparse &&
        computeRowLength(wider) > computeRowLength(sizes))
      found = size;
  }
  return found;
}

// Returns the lines that one iteration of each loop of the hottest nest accesses, innermost first.
std::vector<std::pair<int, double>> countLinesPerIteration(const AccessPlan& plan, int lineBytes) {
  const FootprintCalculator footprints(plan, lineBytes, 1, 1);
  InductionValues inductionValues(plan.inductionVariableCount);
  std::vector<std::pair<int, double>> linesPerLoop;
  for (const PlanLoop* loop : plan.references[findHottestLoop(plan).firstReference]->loops) {
    const IterationRange range = footprints.getMiddleThreadRange(*loop, inductionValues);
    inductionValues[loop->id] = range.count / 2;
    const IterationRange singleIteration = makeCenteredRange(range, inductionValues, 1);
    const double bytes = std::max(footprints.computeWorkingSet(singleIteration, inductionValues),
                                  footprints.computeBytes(singleIteration, inductionValues));
    linesPerLoop.emplace(linesPerLoop.begin(), loop->id, bytes / lineBytes);
  }
  return linesPerLoop;
}

// Caches that capture the same reuse get capacities between its working set and that of the next
// reuse.
std::vector<WalkCache> scaleCaches(const TrafficQuery& query, const SizeValues& sizes,
                                   const AccessPlan& small, int lineBytes) {
  const std::vector<std::pair<int, double>> linesPerLoop = countLinesPerIteration(small, lineBytes);
  const auto addMargin = [](double lines) { return 1.1 * lines + 2; };
  if (query.caches().empty())
    return {{MemoryLevel::L1, static_cast<int>(addMargin(linesPerLoop.back().second))}};
  std::vector<std::size_t> reuseLevels;
  for (std::size_t cache = 0; cache < query.caches().size(); ++cache) {
    const CacheGeometry& shape = query.caches()[cache];
    std::size_t& outermost = reuseLevels.emplace_back(reuseLevels.empty() ? 0 : reuseLevels.back());
    for (const DataReuse& reuse :
         findReuses(query.buildPlan(sizes, cache), shape, query.threads())) {
      const auto loopEntry =
          std::ranges::find(linesPerLoop, reuse.loop, &std::pair<int, double>::first);
      if (loopEntry != linesPerLoop.end() && reuse.bytes <= static_cast<double>(shape.bytes()))
        outermost = std::max<std::size_t>(outermost, loopEntry - linesPerLoop.begin());
    }
  }
  std::vector<WalkCache> caches;
  for (std::size_t cache = 0; cache < reuseLevels.size(); ++cache) {
    const auto sameLevelCaches = std::ranges::equal_range(reuseLevels, reuseLevels[cache]);
    const double lowerLimit = addMargin(linesPerLoop[reuseLevels[cache]].second);
    const double upperLimit =
        reuseLevels[cache] + 1 < linesPerLoop.size()
            ? std::max(lowerLimit, 0.9 * linesPerLoop[reuseLevels[cache] + 1].second)
            : 2 * lowerLimit;
    const double fraction =
        static_cast<double>(reuseLevels.begin() + cache - sameLevelCaches.begin()) /
        static_cast<double>(sameLevelCaches.size());
    const int lines = static_cast<int>(lowerLimit * std::pow(upperLimit / lowerLimit, fraction));
    caches.push_back({query.caches()[cache].level,
                      std::max(lines, caches.empty() ? 1 : caches.back().lines + 1)});
  }
  return caches;
}

} // namespace

bool canAnimate(const LoopNest& nest, const SizeValues& sizes, std::uint64_t maxSteps) {
  constexpr double maxCells = 8000;
  const std::vector<ArrayShape> shapes = computeArrayShapes(nest, sizes);
  double cells = 0;
  for (std::size_t i = 0; i < shapes.size(); ++i)
    cells += static_cast<double>(shapes[i].bytes) / std::max(1, nest.arrays[i].elementBytes);
  const std::uint64_t steps = computeCounts(nest, sizes).iterations;
  return steps > 0 && steps <= maxSteps && cells > 0 && cells <= maxCells;
}

AccessPlan planScaledKernel(const TrafficQuery& query, const ScaledKernel& scaledKernel) {
  return planAccesses(query.nest(), scaledKernel.sizes,
                      {.lineBytes = scaledKernel.lineBytes,
                       .indirect = query.options().indirect,
                       .unoptimized = true});
}

ScaledKernel scaleDownKernel(const TrafficQuery& query, const SizeValues& sizes) {
  const LoopNest& nest = query.nest();
  std::vector<bool> isBlock;
  isBlock.reserve(sizes.size());
  for (std::size_t size = 0; size < sizes.size(); ++size)
    isBlock.push_back(isBlockSize(nest, sizes, size));
  const auto clampSizes = [&](std::int64_t side) {
    SizeValues small = sizes;
    for (std::size_t size = 0; size < sizes.size(); ++size)
      if (!nest.sizes[size].requiresReparse)
        small[size] = std::min(sizes[size], isBlock[size] ? 4 : side);
    return small;
  };

  ScaledKernel scaledKernel{.widthSize = findWidthSize(query, clampSizes(12), sizes, isBlock)};
  struct GridCandidate {
    int width;
    int side;
    std::uint64_t maxSteps;
  };
  constexpr std::array shapes{GridCandidate{24, 10, 400},
                              GridCandidate{16, 10, 400},
                              GridCandidate{12, 6, 500},
                              GridCandidate{12, 10, 2000},
                              GridCandidate{8, 6, maxAnimatedAccessCount},
                              GridCandidate{8, 3, maxAnimatedAccessCount}};
  const auto tryCandidate = [&](const GridCandidate& shape) {
    scaledKernel.sizes = clampSizes(shape.side);
    if (scaledKernel.widthSize) scaledKernel.sizes[*scaledKernel.widthSize] = shape.width;
    return canAnimate(nest, scaledKernel.sizes, shape.maxSteps);
  };
  if (std::ranges::none_of(shapes, tryCandidate))
    throw InputError(
        translateMessage("animation.too-many-accesses", {{"limit", maxAnimatedAccessCount}}),
        translateMessage("animation.too-many-accesses-hint"));
  AccessPlan plan = planScaledKernel(query, scaledKernel);
  if (plan.references.empty()) throw InputError(translateMessage("animation.no-array"));
  const MemoryReference& hottestReference =
      *plan.references[findHottestLoop(plan).endReference - 1];
  scaledKernel.lineBytes =
      CacheWalk::lineCells *
      static_cast<int>(std::bit_ceil<unsigned>(plan.arrays[hottestReference.array].elementBytes));
  plan = planScaledKernel(query, scaledKernel);
  scaledKernel.caches = scaleCaches(query, sizes, plan, scaledKernel.lineBytes);
  return scaledKernel;
}

} // namespace rafter::traffic
