#pragma once

#include "core/traffic/simulator/lru_sets.h"
#include "core/traffic/transfers.h"

#include <memory>
#include <variant>

// Set-associative, LRU, write-back, non-inclusive caches. A batch of events goes through one level,
// and what that level fetches and writes back is the next level's batch.
//
// A write-back is attributed to the bucket that made the line dirty, whenever the line is evicted.
namespace rafter::traffic {

class CacheHierarchy : public EventSink {
public:
  // Without `writeAllocate`, a store miss allocates a line without fetching it.
  CacheHierarchy(const std::vector<CacheGeometry>& geometries, int threads, std::size_t arrays,
                 bool writeAllocate);

  // Each array has two buckets. Those from 0 on are not counted, and those from this one on are.
  std::size_t getFirstCountedBucket() const { return arrayCount_; }

  void consume(int thread, std::span<const CacheEvent> events) override;

  // Writes back every dirty line, and returns what each level has fetched and written back.
  std::vector<ArrayTransfers> finish();

  struct Snapshot {
    // By level and instance: the entries of each set, from the oldest to the newest.
    std::vector<std::vector<std::vector<CacheEvent>>> entries;
    std::vector<std::vector<std::uint64_t>> counts; // by level
  };
  Snapshot takeSnapshot() const;
  // If the contents are those of `before` with `shiftBytes` added to every address, applies the
  // change since then `count` more times, and returns true.
  bool tryRepeatPeriod(const Snapshot& before, std::int64_t shiftBytes, std::int64_t count);

private:
  using SetStorage = std::variant<PackedSets<2, MaskedIndex>, PackedSets<3, MaskedIndex>,
                                  PackedSets<4, MaskedIndex>, PackedSets<4, DividedIndex>,
                                  PackedSets<6, DividedIndex>, LinkedSets>;
  struct SimulatedLevel {
    CacheGeometry geometry;
    std::vector<std::unique_ptr<SetStorage>> instances; // created on first use
    std::vector<CacheEvent> outputEvents;
    std::vector<std::uint64_t> counts; // by bucket and kind
  };

  SetStorage makeSetStorage(const CacheGeometry& geometry) const;
  static std::vector<CacheEvent> listEntries(const SetStorage* sets, bool dirtyOnly = false);
  static void widenStorage(SetStorage& sets, const CacheGeometry& geometry,
                           std::span<const CacheEvent> events);
  static void insertEntries(SetStorage& sets, std::span<const CacheEvent> entries);
  void accessLevel(std::size_t level, int thread, std::span<const CacheEvent> events);
  void forwardToNextLevel(std::size_t level, int thread, std::span<const CacheEvent> events);

  std::vector<SimulatedLevel> levels_;
  std::size_t arrayCount_;
  bool writeAllocate_;
};

} // namespace rafter::traffic
