#pragma once

#include "core/traffic/sampler/box_collector.h"
#include "core/traffic/simulator/hierarchy.h"
#include "core/traffic/simulator/simulate.h"

#include <random>

namespace rafter::traffic {

// The caches that one level's estimate simulates, and the conversion of boxes to their events.
class SampledCaches {
public:
  // The last of `caches` is counted. The others only filter its accesses. The set sample keeps at
  // least `minSampledLines`, which may be `unbounded`.
  SampledCaches(const AccessPlan& accessPlan, const ReferenceClasses& referenceClasses,
                std::span<const CacheGeometry> caches, const SimulationOptions& simulationOptions,
                std::int64_t minSampledLines, WorkMeter& workMeter);

  // The first half of its buckets is not counted, and the second half is.
  CacheHierarchy makeHierarchy(const std::vector<CacheGeometry>& caches) const;
  std::size_t getBucketCount() const;

  // Returns the lines of `boxes` divided by the sample's period. Lines that all threads share count
  // once, unless `countsEachThread`.
  double countSampledLines(const SegmentBoxes& boxes, bool countsEachThread) const;
  // Selects the set sample that contains a random line of `boxes`, without those whose spread
  // over the sets is less than `minRelativeSpread` times the largest.
  void selectSetSample(const SegmentBoxes& boxes, double quantile, double minRelativeSpread = 0);

  struct EmitOptions {
    std::size_t firstBucket = 0;
    bool repeatsSharedLines = true; // for each thread
    std::size_t maxEvents = std::numeric_limits<std::size_t>::max();
    std::vector<double>* totalLines = nullptr; // by class: all lines, sampled or not, are added
    std::vector<double>* sampledLines = nullptr;
  };
  // Replaces `events` and `threadEnds`. Returns false if there are more than `maxEvents`.
  bool generateEvents(const SegmentBoxes& boxes, const EmitOptions& emitOptions);
  void simulateEvents(CacheHierarchy& hierarchy);

  const AccessPlan& plan;
  const ReferenceClasses& classes;
  SimulationOptions options;
  WorkMeter& meter;
  SetSample sample;
  std::vector<CacheGeometry> scaledCaches;
  ThreadPartition partition;
  BoxCollector collector;
  double countedLineCount = 0; // the capacity of the scaled, counted cache
  double innerLineCount = 0;   // the same of all the caches inside it
  double workPerEvent = 1;
  std::mt19937_64 random;

  struct ThreadEnd {
    int thread = 0;
    std::size_t endEvent = 0;
  };
  std::vector<CacheEvent> events;
  std::vector<ThreadEnd> threadEnds;
};

} // namespace rafter::traffic
