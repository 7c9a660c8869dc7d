#pragma once

#include "core/kernel/compiler_options.h"
#include "core/kernel/loop_nest.h"

namespace rafter {

// Bad input comes back as messages. Hostile input can still crash Clang, so the product calls this
// only inside rafter-parse.
ParseResult parse(const KernelSource& source, const CompilerOptions& options = {});

} // namespace rafter
