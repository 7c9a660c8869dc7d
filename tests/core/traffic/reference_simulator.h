#pragma once

#include "core/kernel/loop_nest.h"
#include "core/traffic/traffic.h"

namespace rafter::test {

// Returns what each cache fetches and writes back, by a naive simulation: every access of `nest` in
// order, through lists of lines. Threads split the outermost loop and interleave at the innermost.
std::vector<Transfers> runReferenceSimulator(const LoopNest& nest, const Machine& machine,
                                             const TrafficOptions& options);

} // namespace rafter::test
