#pragma once

#include "core/traffic/cache_geometry.h"
#include "core/traffic/simulator/event.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <type_traits>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Two representations of an LRU cache. An *entry* is the event that would write the line back if it
// is dirty, and the one that fetched it if it is clean. accessLine() makes the line of an event the
// most recently used of its set. listEntriesByAge() returns the entries of each set in turn, from
// the oldest to the newest.
namespace rafter::traffic {

inline constexpr CacheEvent emptyEntry = ~labelMask;

struct LookupResult {
  bool hit = false;
  CacheEvent writeBack = 0; // of the victim, if that is dirty
};

// An odd kind becomes WriteBackEvent.
constexpr CacheEvent makeEntry(CacheEvent event) {
  return event | (event & 1U) << 1U;
}

struct SetAndTag {
  std::uint64_t set;
  std::uint64_t tag;
};

// For a number of sets that is a power of two.
class MaskedIndex {
public:
  explicit MaskedIndex(std::uint64_t sets) : mask_(sets - 1), shift_(std::countr_zero(sets)) {}
  [[gnu::always_inline]] SetAndTag operator()(std::uint64_t line) const {
    return {line & mask_, line >> shift_};
  }

private:
  std::uint64_t mask_;
  int shift_;
};

// For any number. It divides by multiplying, which can give a quotient that is one too small.
class DividedIndex {
public:
  explicit DividedIndex(std::uint64_t sets) : sets_(sets), inverse_(~std::uint64_t{0} / sets) {}

  [[gnu::always_inline]] SetAndTag operator()(std::uint64_t line) const {
    const auto tag = static_cast<std::uint64_t>((__uint128_t{line + 1} * inverse_) >> 64U);
    const std::uint64_t remainder = line - tag * sets_;
    if (remainder >= sets_) [[unlikely]]
      return {remainder - sets_, tag + 1};
    return {remainder, tag};
  }

private:
  std::uint64_t sets_;
  std::uint64_t inverse_;
};

// The entries of four ways.
using Quad [[gnu::vector_size(16)]] = std::uint32_t;

// Returns a bit for each lane of `mask`, whose lanes are all ones or zero.
[[gnu::always_inline]] inline unsigned getLaneBits(Quad mask) {
#ifdef __SSE2__
  return _mm_movemask_ps(std::bit_cast<__m128>(mask));
#else
  const Quad bits = mask & Quad{1, 2, 4, 8};
  return bits[0] + bits[1] + bits[2] + bits[3];
#endif
}

// Up to 4 * Quads ways. A set is its entries from the newest to the oldest, each packed in 32 bits,
// so that a few vector instructions compare and shift all of them.
template <std::size_t Quads, typename SetIndex> class PackedSets {
  struct alignas(Quads % 2 == 0 ? 32 : 16) PackedSet {
    std::array<std::uint32_t, 4 * Quads> entries;
  };

public:
  // The labels of the events must fit in `usedLabelBits`.
  PackedSets(const CacheGeometry& geometry, unsigned usedLabelBits)
      : setIndexer_(geometry.sets), tagShift_(usedLabelBits),
        ways_(static_cast<unsigned>(geometry.ways)) {
    PackedSet emptySet{};
    emptySet.entries.fill(~0U << tagShift_);
    sets_.assign(geometry.sets, emptySet);
  }

  bool canHoldLine(std::uint64_t line) const {
    return line < std::uint64_t{~0U >> tagShift_} * sets_.size();
  }

  // Copied into the hot loop, so that it lives in registers.
  struct SetCursor {
    PackedSet* sets;
    std::uint64_t setCount;
    SetIndex setIndexer;
    std::uint32_t tagUnit;
    unsigned ways;

    CacheEvent unpackEntry(std::uint32_t packed, std::uint64_t set) const {
      return ((packed >> std::countr_zero(tagUnit)) * setCount + set) << labelBits |
             (packed & (tagUnit - 1));
    }

    [[gnu::always_inline]] LookupResult accessLine(CacheEvent event) const {
      const auto [index, tag] = setIndexer(event >> labelBits);
      std::uint32_t* const entries = sets[index].entries.data();
      const std::uint32_t packedTag = static_cast<std::uint32_t>(tag) * tagUnit;
      const auto packed = static_cast<std::uint32_t>(packedTag | (makeEntry(event) & labelMask));
      std::array<Quad, Quads> quads;
      unsigned matches = 0;
#pragma GCC unroll 6
      for (std::size_t i = 0; i < Quads; ++i) {
        std::memcpy(&quads[i], entries + 4 * i, sizeof(Quad));
        matches |= getLaneBits(std::bit_cast<Quad>((quads[i] & -tagUnit) == packedTag)) << 4 * i;
      }
      // Moves the entries up to `lastWay` by one way, and puts `newest` before them.
      const auto insertEntry = [&] [[gnu::always_inline]] (std::uint32_t newest, auto lastWay) {
#pragma GCC unroll 6
        for (std::size_t i = 0; i < Quads; ++i) {
          Quad moved =
              __builtin_shufflevector(Quad{}, quads[i], 3, 4, 5, 6) |
              (i == 0 ? Quad{newest} : __builtin_shufflevector(quads[i - 1], Quad{}, 3, 4, 5, 6));
          if constexpr (std::is_integral_v<decltype(lastWay)>) {
            Quad isMoved;
            std::memcpy(&isMoved, &movedWayMasks[maxWays - 1 - lastWay + 4 * i], sizeof(Quad));
            moved = quads[i] ^ ((quads[i] ^ moved) & isMoved);
          }
          std::memcpy(entries + 4 * i, &moved, sizeof(Quad));
        }
      };
      // The entries after the last way have been evicted.
      if (const unsigned way = std::countr_zero(matches | 1U << maxWays); way < ways) {
        const std::uint32_t old = entries[way];
        insertEntry((old & 1U) != 0 ? old : packed, way);
        return {true};
      }
      const std::uint32_t victim = entries[ways - 1];
      insertEntry(packed, nullptr);
      return {false, (victim & 1U) == 0 ? 0 : unpackEntry(victim, index)};
    }
  };

  SetCursor cursor() { return {sets_.data(), sets_.size(), setIndexer_, 1U << tagShift_, ways_}; }

  std::vector<CacheEvent> listEntriesByAge(bool dirtyOnly) const {
    const SetCursor unpacker{nullptr, sets_.size(), setIndexer_, 1U << tagShift_, ways_};
    std::vector<CacheEvent> result;
    result.reserve(dirtyOnly ? sets_.size() : sets_.size() * ways_);
    for (std::size_t set = 0; set < sets_.size(); ++set)
      for (unsigned way = ways_; way-- > 0;)
        if (const std::uint32_t packed = sets_[set].entries[way]; !dirtyOnly || (packed & 1U) != 0)
          result.push_back(packed == ~0U << tagShift_ ? emptyEntry
                                                      : unpacker.unpackEntry(packed, set));
    return result;
  }

private:
  static constexpr std::size_t maxWays = 4 * Quads;
  static constexpr auto movedWayMasks = [] {
    std::array<std::uint32_t, 2 * maxWays> masks{};
    std::fill_n(masks.begin(), maxWays, ~0U);
    return masks;
  }();

  SetIndex setIndexer_;
  unsigned tagShift_;
  unsigned ways_;
  std::vector<PackedSet> sets_;
};

// Any number of ways, and any line: a hash table finds the line, and each set is a ring from newest
// to oldest.
class LinkedSets {
public:
  explicit LinkedSets(const CacheGeometry& geometry);

  static bool canHoldLine(std::uint64_t /*line*/) { return true; }
  LookupResult accessLine(CacheEvent event);
  LinkedSets& cursor() { return *this; }
  std::vector<CacheEvent> listEntriesByAge(bool dirtyOnly) const;

private:
  struct LruLinks {
    std::uint32_t older;
    std::uint32_t newer;
    std::uint32_t nextInBucket;
  };
  std::uint32_t& getBucket(std::uint64_t line);

  DividedIndex setIndexer_;
  std::vector<CacheEvent> entries_;
  std::vector<LruLinks> links_;
  std::vector<std::uint32_t> newest_; // by set
  std::vector<std::uint32_t> buckets_;
};

} // namespace rafter::traffic
