#pragma once

#include "core/traffic/cache_geometry.h"
#include "core/traffic/simulator/event.h"

#include <vector>

// Cache sets are independent. If a *period* divides the set count of every cache, the lines with
// some *residues* modulo the period can be simulated alone, and exactly, in smaller caches. Several
// host cores share a full simulation that way, and a few residues are a sample of it.
namespace rafter::traffic {

class SetShard {
public:
  SetShard() = default; // every line
  // `period` and the number of `residues` are powers of two. Each residue has its own
  // `bucketsPerResidue` buckets.
  SetShard(unsigned period, std::span<const unsigned> residues, std::size_t bucketsPerResidue);

  std::int64_t period() const { return std::int64_t{1} << periodShift_; }
  std::int64_t getResidueCount() const { return std::int64_t{1} << (eventShift_ - labelBits); }
  std::vector<CacheGeometry> scaleCaches(std::vector<CacheGeometry> caches) const;

  bool containsLine(std::int64_t line) const { return (residueBits_ >> (line & mask_) & 1U) != 0; }
  // The shard's lines are renumbered consecutively.
  CacheEvent makeEvent(std::int64_t line, CacheEvent label) const {
    return makeEventOffset(line) + residueOffsets_[line & mask_] + label;
  }
  // What an event increases by if its line does by `lineCount`, a multiple of the period.
  CacheEvent makeEventOffset(std::int64_t lineCount) const {
    return static_cast<CacheEvent>(lineCount >> periodShift_) << eventShift_;
  }

private:
  int periodShift_ = 0;
  int eventShift_ = labelBits;
  std::int64_t mask_ = 0;
  std::uint64_t residueBits_ = 1;
  std::vector<CacheEvent> residueOffsets_{0};
};

inline constexpr unsigned maxShardPeriod = 64;

// Returns a power of two, at most `maxPeriod`, that divides the set count of every cache.
unsigned computeShardPeriod(std::span<const CacheGeometry> caches, unsigned maxPeriod);

} // namespace rafter::traffic
