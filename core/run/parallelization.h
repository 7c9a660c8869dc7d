#pragma once

#include "core/base/message.h"
#include "core/run/source_edits.h"

namespace rafter::inline run {

bool hasOpenMpLoop(const LoopNest& nest);

struct ParallelizationResult {
  std::vector<SourceEdit> pragmas; // empty if the loops cannot be parallelized safely
  Message note;                    // what was done, or why nothing was
};

// An `omp parallel for` on each loop that the analysis splits among the cores, for code that has
// no pragma of its own.
ParallelizationResult parallelizeLoops(const LoopNest& nest, const SizeValues& sizes);

} // namespace rafter::inline run
