#include "core/traffic/capacity.h"

#include "core/kernel/traversal.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rafter::traffic {
namespace {

double computeRequiredBytes(const TrafficQuery& query, const SizeValues& sizes, std::size_t cache,
                            const DataReuse& reuse) {
  try {
    return computeReuseWorkingSet(reuse, query.buildPlan(sizes, cache), query.caches()[cache],
                                  query.threads());
  } catch (const InputError&) {
    return HUGE_VAL; // address range overflow
  }
}

} // namespace

bool isBlockSize(const LoopNest& nest, SizeValues sizes, std::size_t size) {
  int loops = 0;
  forEachNode(nest.body, [&](const Node& node, const IterationDomain&) {
    if (const auto* loop = std::get_if<Loop>(&node);
        loop != nullptr &&
        containsSymbol(loop->tripCount, {Expr::Kind::Size, static_cast<std::int64_t>(size)}))
      ++loops;
  });
  if (loops < 2) return false;
  const auto iterations = static_cast<double>(computeCounts(nest, sizes).iterations);
  sizes[size] = sizes[size] > 1 ? sizes[size] / 2 : 2;
  return std::abs(static_cast<double>(computeCounts(nest, sizes).iterations) - iterations) <
         0.1 * iterations;
}

std::optional<std::int64_t> findLargestFittingSize(const TrafficQuery& query, SizeValues sizes,
                                                   std::size_t size, std::size_t cache,
                                                   const DataReuse& reuse, std::int64_t maxValue) {
  const auto capacity = static_cast<double>(query.caches()[cache].bytes());
  struct SizeTrial {
    std::int64_t value = 0;
    double bytes = 0;
  };
  const auto evaluateTrial = [&](std::int64_t value) {
    sizes[size] = value;
    return SizeTrial{value, computeRequiredBytes(query, sizes, cache, reuse)};
  };
  SizeTrial low;
  SizeTrial high = evaluateTrial(std::clamp<std::int64_t>(sizes[size], 1, maxValue));
  while (high.bytes <= capacity) {
    if (high.value == maxValue || (high.bytes == low.bytes && high.value > 4096))
      return std::nullopt;
    low =
        std::exchange(high, evaluateTrial(high.value > maxValue / 16 ? maxValue : high.value * 16));
  }
  // The working set usually follows a power law in the size. Every third trial bisects, in case it
  // does not.
  for (int round = 1; high.value - low.value > 1; ++round) {
    double next = low.value == 0 ? high.value / 16.0 : (low.value / 2.0 + high.value / 2.0);
    if (round % 3 != 0 && low.bytes > 0 && std::isfinite(high.bytes))
      next = 1e-6 + low.value *
                        std::pow(static_cast<double>(high.value) / low.value,
                                 std::log(capacity / low.bytes) / std::log(high.bytes / low.bytes));
    const SizeTrial trial = evaluateTrial(
        std::clamp(static_cast<std::int64_t>(std::min(next, 9e18)), low.value + 1, high.value - 1));
    (trial.bytes <= capacity ? low : high) = trial;
  }
  if (low.bytes < capacity / 4) return std::nullopt;
  return low.value;
}

std::optional<std::size_t> findDominantSize(const TrafficQuery& query, const SizeValues& sizes,
                                            std::size_t cache, const DataReuse& reuse) {
  std::optional<std::size_t> dominant;
  double maxBytes = 1.25 * reuse.bytes;
  for (std::size_t size = 0; size < sizes.size(); ++size) {
    if (sizes[size] > unbounded / 2) continue;
    SizeValues doubled = sizes;
    doubled[size] *= 2;
    const double bytes = computeRequiredBytes(query, doubled, cache, reuse);
    if (bytes <= maxBytes || std::isinf(bytes)) continue;
    maxBytes = bytes;
    dominant = size;
  }
  return dominant;
}

} // namespace rafter::traffic
