#pragma once

#include "core/traffic/plan/access_plan.h"

namespace rafter::traffic {

// The work of simulating one call, and how its events are distributed over the sets.
struct CallProfile {
  double setupWork = 0;  // the same for any shard
  double eventCount = 0; // that the first cache receives
  // By line number modulo the period: about how often an innermost loop enters such a line.
  std::vector<double> residueLoads;
};

// Estimates it from a sample of the iterations, so that triangles and clipped tiles count at their
// size.
CallProfile profileCall(const AccessPlan& plan, int threads, int lineBytes, unsigned period);

} // namespace rafter::traffic
