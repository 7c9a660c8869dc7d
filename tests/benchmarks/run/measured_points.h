#pragma once

namespace rafter {

// One benchmark for each kernel and level, named dots/SET/KERNEL/LEVEL.
void registerPointBenchmarks();

// In Markdown, for those that ran.
void printPointTable();

} // namespace rafter
