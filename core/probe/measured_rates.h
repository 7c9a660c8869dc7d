#pragma once

#include "core/probe/rounds.h"

namespace rafter::probe {

// Adds to `machine` the rate of each benchmark group that has a result.
void addMeasuredRates(Machine& machine, const CoreCountPlan& coreCountPlan,
                      const std::vector<BenchmarkResult>& results);

} // namespace rafter::probe
