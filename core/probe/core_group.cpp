#include "core/probe/core_group.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace rafter::probe {
namespace {

// Each core's equal part of its cache; 0 for a core that has none at this level.
std::vector<std::uint64_t> computeCacheShares(std::span<const CpuCore> cores, MemoryLevel level) {
  std::map<int, std::uint64_t> sharers;
  for (const CpuCore& core : cores)
    if (const auto& assignment = core.caches[level]) ++sharers[assignment->instance];
  std::vector<std::uint64_t> shares;
  for (const CpuCore& core : cores) {
    const auto& assignment = core.caches[level];
    shares.push_back(assignment ? assignment->cache.bytes / sharers[assignment->instance] : 0);
  }
  return shares;
}

std::vector<std::uint64_t> sumCacheShares(std::span<const CpuCore> cores) {
  std::vector<std::uint64_t> sums(cores.size());
  for (const MemoryLevel level : allLevels)
    std::ranges::transform(sums, computeCacheShares(cores, level), sums.begin(), std::plus{});
  return sums;
}

// Two thirds of L1, where the end of each sweep costs most. In outer levels, half the share, but at
// most six times the inner level: larger sets gain nothing, and suffer more from other processes. A
// share that is barely larger than the inner level belongs to a victim cache, whose capacity adds
// to that level's.
std::uint64_t selectWorkingSetSize(std::uint64_t share, std::uint64_t inner) {
  if (inner == 0) return share * 2 / 3;
  if (share < inner / 2) return 0;
  return std::min({6 * inner, std::max(share / 2, 2 * inner), inner + share * 3 / 4});
}

} // namespace

std::vector<unsigned> CoreGroup::listCpus() const {
  std::vector<unsigned> all;
  for (const CpuCore& core : cores)
    all.insert(all.end(), core.cpus.begin(), usesSmt ? core.cpus.end() : core.cpus.begin() + 1);
  return all;
}

bool CoreGroup::hasSmt() const {
  return std::ranges::any_of(cores, [](const CpuCore& core) { return core.cpus.size() > 1; });
}

std::uint64_t CoreGroup::sumCacheBytes() const {
  const std::vector<std::uint64_t> shares = sumCacheShares(cores);
  return std::accumulate(shares.begin(), shares.end(), std::uint64_t{0});
}

std::vector<std::uint64_t> CoreGroup::partitionBytes(std::uint64_t bytes) const {
  constexpr std::uint64_t page = 4096;
  const std::vector<std::uint64_t> shares = sumCacheShares(cores);
  const auto total = static_cast<double>(sumCacheBytes());
  std::vector<std::uint64_t> partitionSizes;
  for (std::size_t i = 0; i < cores.size(); ++i) {
    const std::size_t threads = usesSmt ? cores[i].cpus.size() : 1;
    const double share = total > 0 ? shares[i] / total : 1.0 / cores.size();
    const auto partitionSize = static_cast<std::uint64_t>(share * bytes / threads);
    partitionSizes.insert(partitionSizes.end(), threads, partitionSize / page * page);
  }
  return partitionSizes;
}

std::vector<std::uint64_t> CoreGroup::computeWorkingSets(MemoryLevel cache) const {
  const std::vector<std::uint64_t> shares = computeCacheShares(cores, cache);
  std::vector<std::uint64_t> inner(cores.size());
  for (const MemoryLevel level : allLevels)
    if (level < cache)
      std::ranges::transform(inner, computeCacheShares(cores, level), inner.begin(),
                             std::ranges::max);

  std::vector<std::uint64_t> sets;
  for (std::size_t i = 0; i < cores.size(); ++i) {
    const std::uint64_t size = selectWorkingSetSize(shares[i], inner[i]);
    if (size == 0) return {};
    const std::size_t threads = usesSmt ? cores[i].cpus.size() : 1;
    sets.insert(sets.end(), threads, size / threads);
  }
  return sets;
}

} // namespace rafter::probe
