#pragma once

#include "core/traffic/model/reuse.h"
#include "core/traffic/traffic_query.h"

namespace rafter::traffic {

// Returns the largest value of size parameter `size` at which the working set of `reuse` fits in
// `cache`, with the other sizes fixed. Null if it fits at no value, or at every value up to
// `maxValue`.
std::optional<std::int64_t> findLargestFittingSize(const TrafficQuery& query, SizeValues sizes,
                                                   std::size_t size, std::size_t cache,
                                                   const DataReuse& reuse, std::int64_t maxValue);

// Returns the size parameter with which the working set of `reuse` grows fastest. Null if it grows
// with none.
std::optional<std::size_t> findDominantSize(const TrafficQuery& query, const SizeValues& sizes,
                                            std::size_t cache, const DataReuse& reuse);

// True if `size` sets a trip count but not the total iteration count.
bool isBlockSize(const LoopNest& nest, SizeValues sizes, std::size_t size);

} // namespace rafter::traffic
