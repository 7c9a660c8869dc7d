#pragma once

#include "core/traffic/simulator/simulation.h"

// Simulates every iteration of a call, in its exact order, but only in some of the sets. Unlike
// windows, this misses no rare phase and needs no warming, which matters most where the data just
// fill a cache. Its work grows with the trip counts, so it is limited to calls of moderate length.
namespace rafter::traffic {

// Uses all sets if `budget`, which is for each of two host threads, allows it. Returns no levels if
// it allows too few. `outerEventCount` is about how many events the caches after the first receive.
std::vector<SimulatedTraffic> sampleWholeCall(const AccessPlan& plan,
                                              const std::vector<CacheGeometry>& caches,
                                              const SimulationOptions& options,
                                              double outerEventCount, double budget,
                                              const TaskContext& context);

} // namespace rafter::traffic
