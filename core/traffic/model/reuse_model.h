#pragma once

#include "core/traffic/cache_geometry.h"
#include "core/traffic/model/footprint.h"

// A cache that holds the footprint of the last m iterations of a loop misses, in the next
// iteration, only on what that iteration adds. If not even one iteration fits, the model recurses
// into the inner loops.
//
// One iteration of the row loop of a five-point stencil accesses four rows, and the next adds two.
// So a cache that holds four rows fetches two rows per iteration, and a smaller one fetches all
// four. The model ignores sets: it describes a fully associative cache.
namespace rafter::traffic {

// Returns what `cache` fetches from the next level, and writes back, in one call.
ArrayTransfers computeModelTransfers(const AccessPlan& plan, const CacheGeometry& cache,
                                     int threads, bool cold);

// The same for one thread and a cache that allocates whole lines, and transfers only the parts of
// `sectorBytes` that are accessed.
ArrayTransfers computeSectoredTransfers(const AccessPlan& plan, const CacheGeometry& cache,
                                        int sectorBytes, bool cold);

// The same for an infinite cache that starts empty.
ArrayTransfers computeIdealTransfers(const AccessPlan& plan, int lineBytes);

// Returns `count` iterations of `range`, centered on the loop's current induction value.
IterationRange makeCenteredRange(const IterationRange& range,
                                 const InductionValues& inductionValues, std::int64_t count);

} // namespace rafter::traffic
