#pragma once

#include "core/kernel/counts.h"
#include "core/kernel/sizes.h"
#include "tests/support/parse.h"

namespace rafter::test {

inline Counts countKernel(const LoopNest& nest, const NamedSizes& sizes = {}) {
  return computeCounts(nest, resolveSizes(nest, sizes, 1'000'000).values);
}

inline Counts countKernel(const std::string& text, const NamedSizes& sizes = {}) {
  return countKernel(parseNest(text), sizes);
}

} // namespace rafter::test
