#pragma once

#include <string>

namespace rafter::figure {

// Returns the user's `title` with the unit of the data. A unit of rate or intensity that the title
// contains, such as "GFlops/s" or "FLOP/Byte", is replaced by `unit`; otherwise `unit` is appended.
// A precision that follows it, as in "GFLOP/s, FP64", is replaced by `precisionSuffix`.
std::string applyAxisUnit(const std::string& title, const std::string& unit,
                          const std::string& precisionSuffix = {});

} // namespace rafter::figure
