#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace rafter::symbolic {

struct ValueRange {
  std::int64_t low = 0; // both bounds are inclusive
  std::int64_t high = 0;
  bool operator==(const ValueRange&) const = default;
};

inline ValueRange computeHull(const std::optional<ValueRange>& a, const ValueRange& b) {
  return a ? ValueRange{std::min(a->low, b.low), std::max(a->high, b.high)} : b;
}

// Saturates at INT64_MAX.
inline std::int64_t countValues(const ValueRange& range) {
  std::int64_t width = 0;
  if (__builtin_sub_overflow(range.high, range.low, &width) || width == INT64_MAX) return INT64_MAX;
  return width + 1;
}

} // namespace rafter::symbolic
