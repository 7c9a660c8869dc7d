#pragma once

#include "core/traffic/walk/cache_walk.h"

namespace rafter::traffic {

struct ScaledKernel {
  SizeValues sizes;
  std::optional<std::size_t> widthSize;
  int lineBytes = 32;
  std::vector<WalkCache> caches;
};

ScaledKernel scaleDownKernel(const TrafficQuery& query, const SizeValues& sizes);
AccessPlan planScaledKernel(const TrafficQuery& query, const ScaledKernel& scaledKernel);

// False if the kernel has no step, more than `maxSteps`, or too many cells.
bool canAnimate(const LoopNest& nest, const SizeValues& sizes, std::uint64_t maxSteps);

} // namespace rafter::traffic
