#pragma once

#include "core/base/enum_names.h"

#include <cstdint>

namespace rafter {

// The assumed contents of an index array, which the source code does not give.
enum class IndirectPattern : std::uint8_t { Sequential, Banded, Random };

constexpr EnumName getEnumName(IndirectPattern pattern) {
  switch (pattern) {
  case IndirectPattern::Sequential: return {"sequential"};
  case IndirectPattern::Banded: return {"banded"};
  case IndirectPattern::Random: return {"random"};
  }
  return {};
}

inline constexpr std::int64_t indirectBandElements = 1024; // elements

// Returns entry `position` of an index array of `entryCount` entries that points into `extent`
// elements. Sequential entries increase uniformly from the first element to the last. Banded
// entries scatter within `indirectBandElements` of that, and random entries over the whole array.
std::int64_t computeIndirectIndex(IndirectPattern pattern, std::int64_t position,
                                  std::int64_t entryCount, std::int64_t extent);

} // namespace rafter
