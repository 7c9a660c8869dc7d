#pragma once

#include "core/base/join.h"
#include "core/kernel/counts.h"
#include "core/kernel/sizes.h"
#include "tests/support/parse.h"

#include <QString>

namespace rafter::test {

inline constexpr std::uint64_t testFootprint = 128U << 20U;

inline Counts countKernel(const std::string& code, const NamedSizes& sizes, CountRule rule = {}) {
  const LoopNest nest = parseNest(code);
  return computeCounts(nest, resolveSizes(nest, sizes, testFootprint).values, rule);
}

// Flops, bytes loaded and bytes stored, in a form that a failed comparison prints.
inline QString formatTotals(std::uint64_t flops, std::uint64_t loaded, std::uint64_t stored) {
  return QString("%1 flop, %2 B loaded, %3 B stored").arg(flops).arg(loaded).arg(stored);
}

inline QString formatTotals(const Counts& counts) {
  return formatTotals(counts.flops, counts.loadBytes, counts.storeBytes);
}

inline std::string joinWithSpaces(const std::vector<std::string>& sentences) {
  return join(sentences, " ");
}

} // namespace rafter::test
