#pragma once

namespace rafter::test {

// Times `rafter analyze --traffic full` and cachegrind as whole processes, on the same kernels.
void registerCachegrindBenchmarks();

} // namespace rafter::test
