#pragma once

#include "core/traffic/cache_geometry.h"
#include "core/traffic/simulator/event.h"

#include <vector>

// Finds the accesses of an innermost loop that cannot affect the result.
//
// A *stream* is a reference with a constant stride. Streams with the same short stride that lie
// within a line of each other form a *chain*, as a[j - 1], a[j] and a[j + 1] do. A line is fetched
// when the head of a chain enters it, and all other loads of it are hits. They change only the
// line's LRU position, which matters only if another line of its set is accessed at the time: then
// the last access is kept too. If that can happen to more lines than the set has ways, every access
// of the chain is kept. So the five-point stencil on floats takes 4 events for 96 accesses, and the
// result is exact, provided that the first and the last iteration are simulated whole.
namespace rafter::traffic {

struct AccessStream {
  std::int64_t address = 0;
  std::int64_t stride = 0;
  CacheEvent label = 0;
};

// Finding the accesses to elide costs about as much as simulating 64.
constexpr bool isLongEnoughToElide(std::int64_t iterationCount, std::int64_t streamCount) {
  return iterationCount >= 16 && iterationCount > 64 / streamCount;
}

inline constexpr std::int64_t refreshInterval = 16;

// The accesses of one stream that become events.
struct ElisionRule {
  bool keepsAll = false;
  bool keepsLineEntry = false;
  bool keepsLineExit = false;
  bool keepsRefresh = false; // of an invariant address, once in `refreshInterval` iterations

  bool operator==(const ElisionRule&) const = default;
};

struct TrackedStream {
  std::size_t stream = 0;
  ElisionRule rule;
  CacheEvent label = 0; // a load that is merged with a later store has the kind ModifyEvent
};

class AccessElider {
public:
  explicit AccessElider(const CacheGeometry& cache) : cache_(cache) {}

  // Returns false if the previous result applies, as it does to the successive rows of a stencil.
  bool updateTrackedStreams(std::span<const AccessStream> streams);
  // In program order, without the streams that have no events.
  const std::vector<TrackedStream>& getTrackedStreams() const { return trackedStreams_; }

private:
  struct StreamInfo {
    AccessStream stream;
    std::size_t firstOfStride = 0;   // the index of the first stream with its stride
    std::int64_t returnDistance = 1; // the fewest iterations between two accesses to one set
  };
  struct SortedStream {
    std::int64_t stride = 0;
    std::int64_t lag = 0; // in bytes, against the direction of the stride
    std::size_t stream = 0;

    auto operator<=>(const SortedStream&) const = default;
  };
  struct StreamChain {
    std::size_t head = 0; // in `sorted_`
    std::size_t tail = 0;
  };

  bool isShortStride(std::int64_t stride) const;
  bool hasCachedOffsets(std::span<const AccessStream> streams) const;
  std::int64_t computeReturnDistance(std::int64_t stride) const;
  std::int64_t countCompetingLines(const StreamChain& chain) const;
  void trackChain(const StreamChain& chain);

  CacheGeometry cache_;
  std::vector<StreamInfo> streams_;
  std::vector<SortedStream> sorted_;
  std::vector<StreamChain> chains_;
  std::vector<TrackedStream> trackedStreams_;
};

} // namespace rafter::traffic
