#pragma once

#include "core/probe/probe_plan.h"

#include <functional>

namespace rafter::probe {

// A disturbance only slows a loop, so the rate is the best sample. Its spread is how far the median
// is below the best: 100, 99, 97, 96 and 40 give 100, with a spread of 3%.
struct BenchmarkResult {
  std::size_t bestTrial = 0; // an index into the group's trials
  double rate = 0;           // 0 until there is a sample
  double spread = 0;
  bool unstable = false; // the spread stayed over the tolerance when it was measured again
};

using TrialTimer = std::function<double(const Trial&)>;
// Called after each round of a group. `results` is parallel to the plan's groups.
using SampleCallback =
    std::function<void(const std::vector<BenchmarkResult>& results, int round, double progress)>;

std::vector<BenchmarkResult> runRounds(const CoreCountPlan& coreCountPlan, const TrialTimer& timer,
                                       const SampleCallback& onSample = {});

} // namespace rafter::probe
