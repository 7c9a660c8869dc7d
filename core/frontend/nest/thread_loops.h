#pragma once

#include "core/frontend/nest/ir_builder.h"

namespace rafter::frontend {

// The body of an OpenMP region as it was translated, once, for a symbolic thread.
struct ParallelRegion {
  Expr threadIndex; // a Counter
  Expr teamSize;
  // Ids of the Loops that only mark what the team executes once, together: a worksharing loop,
  // `single`, `master` or `sections`. That of a barrier is empty.
  std::set<int> markers;
  SourceRange range;
};

// Removes the markers from `body`, and puts a loop over the threads around each run of statements
// between them that does work. Returns whether there is such a loop.
bool addThreadLoops(IrBuilder& builder, const ParallelRegion& region, Block& body);

} // namespace rafter::frontend
