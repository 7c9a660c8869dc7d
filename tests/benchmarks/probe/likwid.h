#pragma once

#include "core/probe/kernels/memory.h"

namespace rafter::probe {

// Returns the standard output. Throws InputError if the program fails.
std::string captureOutput(const std::vector<std::string>& command);

struct LikwidResult {
  std::string kernel;
  double elementsPerSecond = 0;
  double gflops = 0;
};

// The fastest of likwid-bench's kernels called `family`, `family`_sse, `family`_avx and so on that
// this processor can run. It makes `iterationCount` sweeps over `bytes` in total, shared between
// `threads`.
LikwidResult runFastestLikwidKernel(const std::string& family, int arrays, std::uint64_t bytes,
                                    int threads, std::uint64_t iterationCount);

std::string getLikwidFamily(MemoryPattern pattern);

} // namespace rafter::probe
