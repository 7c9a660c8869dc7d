#include "core/traffic/cache_geometry.h"

#include <algorithm>
#include <bit>

namespace rafter::traffic {

std::vector<CacheGeometry> getCacheGeometries(const Machine& machine, int threads) {
  std::vector<CacheGeometry> geometries;
  for (const Cache& cache : machine.caches) {
    if (cache.bytes == 0 || cache.level == MemoryLevel::Dram) continue;
    const auto lineBytes = std::bit_floor(static_cast<unsigned>(std::max(cache.lineBytes, 1)));
    const auto lines =
        static_cast<std::int64_t>(std::max<std::uint64_t>(1, cache.bytes / lineBytes));
    const std::int64_t ways = cache.ways ? std::clamp<std::int64_t>(*cache.ways, 1, lines) : lines;
    geometries.push_back({cache.level, static_cast<int>(lineBytes), lines / ways, ways,
                          std::clamp(cache.sharedByCores, 1, threads)});
  }
  return geometries;
}

} // namespace rafter::traffic
