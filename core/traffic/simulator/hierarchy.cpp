#include "core/traffic/simulator/hierarchy.h"

#include <algorithm>

namespace rafter::traffic {
namespace {

// Counts the misses and evictions of `events`, writes them to `out`, and returns the end of the
// output. `fetchingKinds` has a bit for each odd kind of event that fetches its line if it misses.
template <typename SetStorage>
[[gnu::noinline]] CacheEvent* filterEvents(SetStorage& sets, std::span<const CacheEvent> events,
                                           CacheEvent* out, std::uint64_t* counts,
                                           unsigned fetchingKinds) {
  auto&& cursor = sets.cursor();
  for (const CacheEvent event : events) {
    const auto [hit, writeBack] = cursor.accessLine(event);
    if (hit) continue;
    if ((event & 1U) == 0) {
      *out++ = event;
      ++counts[event & labelMask];
    } else if ((fetchingKinds >> (event & kindMask) & 1U) != 0) {
      const CacheEvent fetch = event ^ kindMask; // an allocation for a store, or a modify's load
      *out++ = fetch;
      ++counts[fetch & labelMask];
    }
    if (writeBack == 0) continue;
    *out++ = writeBack;
    ++counts[writeBack & labelMask];
  }
  return out;
}

} // namespace

CacheHierarchy::CacheHierarchy(const std::vector<CacheGeometry>& geometries, int threads,
                               std::size_t arrays, bool writeAllocate)
    : arrayCount_(std::max<std::size_t>(arrays, 1)), writeAllocate_(writeAllocate) {
  for (const CacheGeometry& geometry : geometries) {
    SimulatedLevel& cacheLevel = levels_.emplace_back(SimulatedLevel{geometry});
    cacheLevel.instances.resize((threads - 1) / geometry.sharingThreads + 1);
    cacheLevel.outputEvents.resize(2 * eventBatchSize);
    cacheLevel.counts.resize(2 * arrayCount_ << kindBits);
  }
}

CacheHierarchy::SetStorage CacheHierarchy::makeSetStorage(const CacheGeometry& geometry) const {
  const unsigned usedLabelBits = std::bit_width(2 * arrayCount_ - 1) + kindBits;
  if (geometry.ways > 24) return LinkedSets(geometry);
  if (geometry.ways > 16) return PackedSets<6, DividedIndex>(geometry, usedLabelBits);
  if (!std::has_single_bit(static_cast<std::uint64_t>(geometry.sets)))
    return PackedSets<4, DividedIndex>(geometry, usedLabelBits);
  if (geometry.ways > 12) return PackedSets<4, MaskedIndex>(geometry, usedLabelBits);
  if (geometry.ways > 8) return PackedSets<3, MaskedIndex>(geometry, usedLabelBits);
  return PackedSets<2, MaskedIndex>(geometry, usedLabelBits);
}

void CacheHierarchy::insertEntries(SetStorage& sets, std::span<const CacheEvent> entries) {
  std::visit(
      [&](auto& chosen) {
        auto&& cursor = chosen.cursor();
        for (const CacheEvent entry : entries)
          if (entry != emptyEntry) cursor.accessLine(entry);
      },
      sets);
}

// Converts `sets` to LinkedSets if it cannot hold the line of one of `events`.
void CacheHierarchy::widenStorage(SetStorage& sets, const CacheGeometry& geometry,
                                  std::span<const CacheEvent> events) {
  CacheEvent allBits = 0;
#pragma GCC unroll 8
  for (const CacheEvent event : events) allBits |= event;
  if (std::visit([&](const auto& chosen) { return chosen.canHoldLine(allBits >> labelBits); },
                 sets))
    return;
  const std::vector<CacheEvent> entries = listEntries(&sets);
  sets = LinkedSets(geometry);
  insertEntries(sets, entries);
}

void CacheHierarchy::consume(int thread, std::span<const CacheEvent> events) {
  accessLevel(0, thread, events);
}

void CacheHierarchy::accessLevel(std::size_t level, int thread,
                                 std::span<const CacheEvent> events) {
  SimulatedLevel& cacheLevel = levels_[level];
  std::unique_ptr<SetStorage>& sets =
      cacheLevel.instances[thread / cacheLevel.geometry.sharingThreads];
  if (!sets) sets = std::make_unique<SetStorage>(makeSetStorage(cacheLevel.geometry));
  widenStorage(*sets, cacheLevel.geometry, events);
  const unsigned fetchingKinds =
      (writeAllocate_ ? 1U << StoreEvent : 0) | (level == 0 ? 1U << ModifyEvent : 0);
  while (!events.empty()) {
    const auto batch = events.first(std::min(events.size(), eventBatchSize));
    events = events.subspan(batch.size());
    const auto filter = [&](auto& chosen) {
      return filterEvents(chosen, batch, cacheLevel.outputEvents.data(), cacheLevel.counts.data(),
                          fetchingKinds);
    };
    forwardToNextLevel(level, thread, {cacheLevel.outputEvents.data(), std::visit(filter, *sets)});
  }
}

void CacheHierarchy::forwardToNextLevel(std::size_t level, int thread,
                                        std::span<const CacheEvent> events) {
  if (level + 1 == levels_.size() || events.empty()) return;
  const CacheEvent from = levels_[level].geometry.lineBytes;
  const CacheEvent to = levels_[level + 1].geometry.lineBytes;
  if (from == to) return accessLevel(level + 1, thread, events);

  std::vector<CacheEvent> resized;
  for (const CacheEvent event : events)
    for (CacheEvent part = 0; part < from; part += to)
      resized.push_back((((event >> labelBits) * from + part) / to) << labelBits |
                        (event & labelMask));
  accessLevel(level + 1, thread, resized);
}

std::vector<CacheEvent> CacheHierarchy::listEntries(const SetStorage* sets, bool dirtyOnly) {
  if (sets == nullptr) return {};
  return std::visit([&](const auto& chosen) { return chosen.listEntriesByAge(dirtyOnly); }, *sets);
}

CacheHierarchy::Snapshot CacheHierarchy::takeSnapshot() const {
  Snapshot snapshot;
  for (const SimulatedLevel& cacheLevel : levels_) {
    snapshot.counts.push_back(cacheLevel.counts);
    auto& entries = snapshot.entries.emplace_back();
    for (const auto& sets : cacheLevel.instances) entries.push_back(listEntries(sets.get()));
  }
  return snapshot;
}

bool CacheHierarchy::tryRepeatPeriod(const Snapshot& before, std::int64_t shiftBytes,
                                     std::int64_t count) {
  const auto shiftEntry = [](CacheEvent entry, std::int64_t lines) {
    return entry == emptyEntry ? entry : entry + (static_cast<CacheEvent>(lines) << labelBits);
  };
  // The label of a clean entry has no effect.
  const auto isSameEntry = [](CacheEvent lhs, CacheEvent other) {
    return lhs == other || ((lhs ^ other) >> labelBits == 0 && ((lhs | other) & 1U) == 0);
  };
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const CacheGeometry& geometry = levels_[level].geometry;
    const std::int64_t lines = shiftBytes / geometry.lineBytes;
    const auto rotation = static_cast<std::size_t>((lines % geometry.sets + geometry.sets) %
                                                   geometry.sets * geometry.ways);
    for (std::size_t i = 0; i < levels_[level].instances.size(); ++i) {
      std::vector<CacheEvent> entries = listEntries(levels_[level].instances[i].get());
      if (!entries.empty())
        std::ranges::rotate(entries, entries.begin() + static_cast<std::ptrdiff_t>(rotation));
      if (!std::ranges::equal(before.entries[level][i], entries, isSameEntry,
                              [&](CacheEvent entry) { return shiftEntry(entry, lines); }))
        return false;
    }
  }
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    SimulatedLevel& cacheLevel = levels_[level];
    for (std::size_t i = 0; i < cacheLevel.counts.size(); ++i)
      cacheLevel.counts[i] += count * (cacheLevel.counts[i] - before.counts[level][i]);
    for (std::unique_ptr<SetStorage>& sets : cacheLevel.instances) {
      if (!sets || shiftBytes == 0) continue;
      std::vector<CacheEvent> entries = listEntries(sets.get());
      std::erase(entries, emptyEntry);
      for (CacheEvent& entry : entries)
        entry = shiftEntry(entry, shiftBytes / cacheLevel.geometry.lineBytes * count);
      *sets = makeSetStorage(cacheLevel.geometry);
      widenStorage(*sets, cacheLevel.geometry, entries);
      insertEntries(*sets, entries);
    }
  }
  return true;
}

std::vector<ArrayTransfers> CacheHierarchy::finish() {
  std::vector<ArrayTransfers> levels;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    SimulatedLevel& cacheLevel = levels_[level];
    for (std::size_t i = 0; i < cacheLevel.instances.size(); ++i) {
      if (!cacheLevel.instances[i]) continue;
      const std::vector<CacheEvent> dirty = listEntries(cacheLevel.instances[i].get(), true);
      for (const CacheEvent entry : dirty) ++cacheLevel.counts[entry & labelMask];
      forwardToNextLevel(level, static_cast<int>(i) * cacheLevel.geometry.sharingThreads, dirty);
      cacheLevel.instances[i].reset();
    }
    ArrayTransfers& arrays = levels.emplace_back(arrayCount_);
    for (std::size_t array = 0; array < arrayCount_; ++array) {
      const auto count = [&](EventKind kind) {
        return static_cast<double>(cacheLevel.counts[(arrayCount_ + array) << kindBits | kind]);
      };
      arrays[array].add({count(LoadEvent), count(AllocateEvent), count(WriteBackEvent)},
                        cacheLevel.geometry.lineBytes);
    }
  }
  return levels;
}

} // namespace rafter::traffic
