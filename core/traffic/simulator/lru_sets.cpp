#include "core/traffic/simulator/lru_sets.h"

#include <utility>

namespace rafter::traffic {
namespace {

constexpr std::uint32_t noWay = ~std::uint32_t{0};

} // namespace

LinkedSets::LinkedSets(const CacheGeometry& geometry)
    : setIndexer_(geometry.sets), entries_(geometry.sets * geometry.ways, emptyEntry),
      buckets_(std::bit_ceil(entries_.size() * 3 / 2), noWay) {
  const auto ways = static_cast<std::uint32_t>(geometry.ways);
  links_.reserve(entries_.size());
  for (std::uint32_t first = 0; first < entries_.size(); first += ways) {
    newest_.push_back(first + ways - 1);
    for (std::uint32_t way = 0; way < ways; ++way)
      links_.push_back(
          {first + (way == 0 ? ways : way) - 1, first + (way + 1 == ways ? 0 : way + 1), noWay});
  }
}

std::vector<CacheEvent> LinkedSets::listEntriesByAge(bool dirtyOnly) const {
  std::vector<CacheEvent> result;
  result.reserve(entries_.size());
  for (std::uint32_t way : newest_)
    for (std::size_t i = 0; i < entries_.size() / newest_.size(); ++i) {
      way = links_[way].newer;
      if (!dirtyOnly || (entries_[way] & 1U) != 0) result.push_back(entries_[way]);
    }
  return result;
}

// Adjacent lines hash to adjacent buckets, which keeps streaming accesses fast.
std::uint32_t& LinkedSets::getBucket(std::uint64_t line) {
  return buckets_[(line + (((line >> 8U) * 0x9e3779b97f4a7c15U) >> 32U)) & (buckets_.size() - 1)];
}

LookupResult LinkedSets::accessLine(CacheEvent event) {
  const std::uint64_t line = event >> labelBits;
  std::uint32_t& newest = newest_[setIndexer_(line).set];
  std::uint32_t& bucket = getBucket(line);
  std::uint32_t way = bucket;
  while (way != noWay && entries_[way] >> labelBits != line) way = links_[way].nextInBucket;
  const std::uint32_t oldest = links_[newest].newer;

  if (way == noWay) {
    if (entries_[oldest] != emptyEntry) {
      std::uint32_t* link = &getBucket(entries_[oldest] >> labelBits);
      while (*link != oldest) link = &links_[*link].nextInBucket;
      *link = links_[oldest].nextInBucket;
    }
    links_[oldest].nextInBucket = bucket;
    bucket = newest = oldest;
    const CacheEvent victim = std::exchange(entries_[oldest], makeEntry(event));
    return {false, (victim & 1U) == 0 ? 0 : victim};
  }
  if (way != newest && way != oldest) {
    LruLinks& current = links_[way];
    links_[current.older].newer = current.newer;
    links_[current.newer].older = current.older;
    current.older = newest;
    current.newer = oldest;
    links_[newest].newer = links_[oldest].older = way;
  }
  newest = way;
  if ((entries_[way] & 1U) == 0) entries_[way] = makeEntry(event);
  return {true};
}

} // namespace rafter::traffic
