#pragma once

#include "core/traffic/simulator/hierarchy.h"
#include "core/traffic/simulator/trace_generator.h"

// If every address of a loop advances by the same number of lines in each *period* of iterations,
// as in a stencil's rows (one row) or its time steps (none), the caches reach a *steady state*:
// their contents after a period are those before it, shifted by these lines. A shift only rotates
// the sets, so every later period then has the same counts, and need not be simulated. The contents
// are compared entry by entry, so the result is exact.
namespace rafter::traffic {

class SteadyStateRunner {
public:
  // `hierarchy` has `caches`, and receives the lines of `shard`.
  SteadyStateRunner(const AccessPlan& plan, const ThreadPartition& partition,
                    const std::vector<CacheGeometry>& caches, const SetShard& shard,
                    CacheHierarchy& hierarchy, LineEventEmitter& events, TraceGenerator& generator);

  // Returns false, and does nothing, if `segment` has no period or is short.
  bool tryRun(const LoopSegment& segment);

private:
  struct LoopShift {
    std::int64_t period = 0; // in iterations; 0 if there is none
    std::int64_t bytes = 0;  // in a period, in the renumbered lines of the shard
  };

  const ThreadPartition& partition_;
  CacheHierarchy& hierarchy_;
  LineEventEmitter& events_;
  TraceGenerator& generator_;
  double comparisonWork_ = 0;
  std::vector<LoopShift> shifts_; // by loop
};

} // namespace rafter::traffic
