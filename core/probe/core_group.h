#pragma once

#include "core/probe/hardware.h"

#include <span>

namespace rafter::probe {

// The cores that work together in a trial, and the sizes that put their data in each level.
struct CoreGroup {
  std::span<const CpuCore> cores;
  bool usesSmt = false; // every hardware thread of each core, not only the first

  std::vector<unsigned> listCpus() const;
  bool hasSmt() const;

  // All the cache that these cores use. Levels add up, as they do where L3 is a victim cache.
  std::uint64_t sumCacheBytes() const;

  // Splits `bytes` into whole pages for each thread, in proportion to its share of the caches.
  std::vector<std::uint64_t> partitionBytes(std::uint64_t bytes) const;

  // For each thread, a size that overflows the level before and fits in this one beside the other
  // threads' data. Empty where there is no such size.
  std::vector<std::uint64_t> computeWorkingSets(MemoryLevel cache) const;
};

} // namespace rafter::probe
