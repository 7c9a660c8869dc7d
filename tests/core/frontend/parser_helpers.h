#pragma once

#include "core/kernel/counts.h"
#include "core/kernel/sizes.h"

#include <utility>

// For the tests that link one front end. `parseSource` is its entry point.
namespace rafter::test {

template <auto parseSource>
inline constexpr auto parseNestWith = [](const KernelSource& source) -> LoopNest {
  ParseResult result = parseSource(source);
  if (!result.nest) throw InputError(result.diagnostics.at(0));
  return std::move(*result.nest);
};

template <auto parseSource>
inline constexpr auto countWith = [](const KernelSource& source, const NamedSizes& sizes = {}) {
  const LoopNest nest = parseNestWith<parseSource>(source);
  return computeCounts(nest, resolveSizes(nest, sizes, 1'000'000).values);
};

} // namespace rafter::test
