#pragma once

#include "core/kernel/loop_nest.h"

#include <functional>

namespace rafter::frontend {

void transformExprs(Block& block, const std::function<void(Expr&)>& edit);

void transformShapeExprs(LoopNest& nest,
                         const std::function<void(Expr&)>& edit); // extents and the launch

// Whether `block` contains a flop, a load or a store.
bool hasFlopsOrAccesses(const Block& block);

// Removes what the translation left unused, and renumbers the rest from 0 in source order.
void eliminateDeadCode(LoopNest& nest);

} // namespace rafter::frontend
