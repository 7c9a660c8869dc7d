#pragma once

#include "core/frontend/clang/program_info.h"
#include "core/frontend/nest/flop_attribution.h"
#include "core/kernel/loop_nest.h"

namespace rafter::frontend {

// Fills LoopNest::instrumentationSites if the control flow of `nest` is data-dependent. On entry
// the `instrumentationSite` of an operation is an expression index of `attribution`.
void assignInstrumentationSites(const TranslationUnit& unit, const FlopAttribution& attribution,
                                LoopNest& nest);

} // namespace rafter::frontend
