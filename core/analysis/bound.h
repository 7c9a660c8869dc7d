#pragma once

#include "core/analysis/analysis.h"

// Every limit is a time for one call: flops divided by the compute roof, a level's bytes by its
// bandwidth, an FPGA's cycles by its clock. The longest is the bound. For 5 flop and 12 B under
// roofs of 16 GFLOP/s and 16 GB/s these are 0.31 ns and 0.75 ns: the kernel is DRAM-bound, at 6.67
// GFLOP/s.
namespace rafter::inline analysis {

struct Workload {
  double flops = 0;
  PerLevel<double> bytes;
  std::optional<double> scheduleSeconds; // replaces the compute roof
  bool scheduleStalls = false;
  std::optional<LinkTraffic> link;
};

struct KernelRoofs {
  Roofs roofs;
  bool hasMixedRoof = false;
};

// Returns `threads`, or else all cores, within 1 to the machine's cores.
int clampThreadCount(const Machine& machine, std::optional<int> threads);

// The machine's roofs for `mode`, with the compute roof that a kernel with `counts` can reach: the
// scalar peak for long double, or, if `allowsMixedRoof`, the rate of its mix of formats where that
// is higher.
KernelRoofs selectKernelRoofs(const Machine& machine, ComputeMode mode, int threads,
                              const Counts& counts, bool allowsMixedRoof);

// Its rates and time are null where no roof applies.
Bound computeBound(const Workload& work, const Roofs& roofs);

} // namespace rafter::inline analysis
