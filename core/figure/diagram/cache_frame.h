#pragma once

#include "core/figure/layout/frame.h"
#include "core/traffic/walk/cache_walk.h"

#include <memory>
#include <string>

namespace rafter::figure {

// One frame of the cache animation: the state after step `stepIndex` has run.
struct CacheFrame {
  std::shared_ptr<const CacheWalk> walk;
  std::size_t stepIndex = 0;
  bool isIdealCache = false;
};

// "Step 3 of 176: fetches now[4][7] from DRAM, now[2][7] from L2"
std::string formatCacheFrameCaption(const CacheFrame& frame);

// The arrays as grids, colored by the cache that contains each cell, with the step's accesses.
DisplayList layOutCacheFrame(const CacheFrame& frame, const LayoutContext& context);

} // namespace rafter::figure
