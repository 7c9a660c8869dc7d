#include "core/traffic/indirect.h"

#include <algorithm>

namespace rafter {
namespace {

// The SplitMix64 finaliser, scaled to [0, limit).
std::int64_t hashToRange(std::int64_t position, std::int64_t limit) {
  std::uint64_t bits = (static_cast<std::uint64_t>(position) + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return static_cast<std::int64_t>(
      (static_cast<__uint128_t>(bits ^ (bits >> 31U)) * static_cast<std::uint64_t>(limit)) >> 64U);
}

} // namespace

std::int64_t computeIndirectIndex(IndirectPattern pattern, std::int64_t position,
                                  std::int64_t entryCount, std::int64_t extent) {
  if (pattern == IndirectPattern::Random) return hashToRange(position, extent);
  const std::int64_t band =
      pattern == IndirectPattern::Banded ? std::min(indirectBandElements, extent) : 1;
  const double fraction = (static_cast<double>(position) + 0.5) / static_cast<double>(entryCount);
  const auto uniformIndex =
      static_cast<std::int64_t>(std::clamp(fraction, 0.0, 1.0) * static_cast<double>(extent));
  return std::clamp<std::int64_t>(uniformIndex - band / 2, 0, extent - band) +
         hashToRange(position, band);
}

} // namespace rafter
