#include "core/traffic/simulator/set_shard.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace rafter::traffic {

SetShard::SetShard(unsigned period, std::span<const unsigned> residues,
                   std::size_t bucketsPerResidue)
    : periodShift_(std::countr_zero(period)),
      eventShift_(static_cast<int>(labelBits) + std::countr_zero(residues.size())),
      mask_(period - 1), residueBits_(0), residueOffsets_(period) {
  for (std::size_t rank = 0; rank < residues.size(); ++rank) {
    residueBits_ |= std::uint64_t{1} << residues[rank];
    residueOffsets_[residues[rank]] = rank << labelBits | rank * bucketsPerResidue << kindBits;
  }
}

std::vector<CacheGeometry> SetShard::scaleCaches(std::vector<CacheGeometry> caches) const {
  for (CacheGeometry& cache : caches) cache.sets = cache.sets / period() * getResidueCount();
  return caches;
}

unsigned computeShardPeriod(std::span<const CacheGeometry> caches, unsigned maxPeriod) {
  std::int64_t period = std::bit_floor(std::clamp(maxPeriod, 1U, maxShardPeriod));
  for (const CacheGeometry& cache : caches)
    period = cache.lineBytes == caches.front().lineBytes ? std::gcd(period, cache.sets) : 1;
  return static_cast<unsigned>(period);
}

} // namespace rafter::traffic
