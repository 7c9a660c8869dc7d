#include "core/traffic/sampler/sampled_caches.h"

#include <algorithm>
#include <bit>

namespace rafter::traffic {
namespace {

constexpr std::int64_t maxSampledLines = 32'768; // beyond that, the inner cache is left out
constexpr std::int64_t minSampledSets = 16;

// A sample of a fully associative cache has fewer ways. A set count that the period does not divide
// is rounded, if that changes it little.
bool canScaleDown(const CacheGeometry& cache, std::int64_t period) {
  if (cache.sets == 1) return cache.ways >= 8 * period;
  return cache.sets % period == 0 || cache.sets >= 64 * period;
}

std::int64_t countGroupLines(std::span<const CacheGeometry> caches) {
  std::int64_t lineCount = 0;
  for (const CacheGeometry& cache : caches)
    lineCount +=
        cache.sets * cache.ways * std::max(1, caches.back().sharingThreads / cache.sharingThreads);
  return lineCount;
}

std::int64_t selectSamplePeriod(std::span<const CacheGeometry> caches,
                                std::int64_t minSampledLines) {
  const CacheGeometry& counted = caches.back();
  std::int64_t period = 1;
  const auto canDouble = [&](const CacheGeometry& cache) {
    return cache.lineBytes == counted.lineBytes && canScaleDown(cache, 2 * period);
  };
  while (countGroupLines(caches) >= 2 * period * minSampledLines &&
         (counted.sets == 1 ? counted.ways / 16 : counted.sets) >= 2 * period * minSampledSets &&
         std::ranges::all_of(caches, canDouble))
    period *= 2;
  return period;
}

} // namespace

SampledCaches::SampledCaches(const AccessPlan& accessPlan, const ReferenceClasses& referenceClasses,
                             std::span<const CacheGeometry> caches,
                             const SimulationOptions& simulationOptions,
                             std::int64_t minSampledLines, WorkMeter& workMeter)
    : plan(accessPlan), classes(referenceClasses), options(simulationOptions), meter(workMeter),
      partition(plan, options.threads, caches.back().sharingThreads),
      collector(classes, partition, sample, meter) {
  std::int64_t period = 1;
  if (minSampledLines != unbounded) {
    const auto isTooRestrictive = [&] {
      const std::int64_t sampledLines =
          countGroupLines(caches) / selectSamplePeriod(caches, minSampledLines);
      const std::int64_t withoutInnermost = countGroupLines(caches.subspan(1)) /
                                            selectSamplePeriod(caches.subspan(1), minSampledLines);
      return sampledLines > (caches.size() > 2 ? 2 * withoutInnermost
                                               : std::max(maxSampledLines, 4 * minSampledLines)) ||
             caches.front().lineBytes != caches.back().lineBytes;
    };
    while (caches.size() > 1 && isTooRestrictive()) caches = caches.subspan(1);
    period = selectSamplePeriod(caches, minSampledLines);
  }
  sample = {std::countr_zero(static_cast<unsigned>(caches.front().lineBytes)),
            std::countr_zero(static_cast<std::uint64_t>(period))};
  scaledCaches.assign(caches.begin(), caches.end());
  workPerEvent = 0;
  for (CacheGeometry& cache : scaledCaches) {
    std::int64_t& dimension = cache.sets > 1 ? cache.sets : cache.ways;
    dimension = (dimension + period / 2) / period;
    workPerEvent += cache.ways > 24 ? 1.8 : cache.ways > 16 ? 1.3 : 1;
  }
  countedLineCount = static_cast<double>(scaledCaches.back().sets * scaledCaches.back().ways);
  innerLineCount = static_cast<double>(countGroupLines(scaledCaches)) - countedLineCount;
}

std::size_t SampledCaches::getBucketCount() const {
  return std::max(classes.leaders.size(), plan.arrays.size());
}

CacheHierarchy SampledCaches::makeHierarchy(const std::vector<CacheGeometry>& caches) const {
  CacheHierarchy hierarchy(caches, options.threads, getBucketCount(), options.writeAllocate);
  meter.addWork(500 + (countedLineCount + innerLineCount) / 2 + 40.0 * partition.groupSize() +
                4 * static_cast<double>(getBucketCount()));
  return hierarchy;
}

double SampledCaches::countSampledLines(const SegmentBoxes& boxes, bool countsEachThread) const {
  double lineCount = 0;
  const ThreadBoxes* previous = nullptr;
  for (const ThreadBoxes& part : boxes.threads) {
    for (std::size_t i = part.firstBox; i < part.endBox; ++i) {
      const LineBox& box = boxes.boxes[i];
      const std::size_t counterpart =
          previous == nullptr ? 0 : previous->firstBox + (i - part.firstBox);
      const bool isRepeated = previous != nullptr && counterpart < previous->endBox &&
                              boxes.boxes[counterpart].start == box.start;
      lineCount += box.countLines(0, sample.lineShift) *
                   (countsEachThread || (box.threadStride != 0 && !isRepeated) ? part.threadCount
                    : isRepeated                                               ? 0
                                                                               : 1);
    }
    previous = &part;
  }
  meter.addWork(2 * static_cast<double>(boxes.boxes.size()));
  return lineCount / static_cast<double>(sample.period()) +
         static_cast<double>(boxes.points.size());
}

void SampledCaches::selectSetSample(const SegmentBoxes& boxes, double quantile,
                                    double minRelativeSpread) {
  const auto forEachBox = [&](const auto& function) {
    for (const ThreadBoxes& part : boxes.threads)
      for (std::size_t i = part.firstBox; i < part.endBox; ++i)
        function(boxes.boxes[i], part.threadCount);
  };
  double maxSpread = 0;
  forEachBox([&](const LineBox& box, int) {
    maxSpread = std::max(maxSpread, box.estimateSetSpread(sample));
  });
  const auto countEligibleLines = [&](const LineBox& box, int threadCount) {
    return box.estimateSetSpread(sample) < minRelativeSpread * maxSpread
               ? 0
               : box.countLines(0, sample.lineShift) * threadCount;
  };
  double remainingLines = 0;
  forEachBox([&](const LineBox& box, int threadCount) {
    remainingLines += quantile * countEligibleLines(box, threadCount);
  });
  meter.addWork(8 * static_cast<double>(boxes.boxes.size()));
  auto line = static_cast<std::int64_t>(random() >> 1U);
  forEachBox([&](const LineBox& box, int threadCount) {
    if (remainingLines < 0) return;
    remainingLines -= countEligibleLines(box, threadCount);
    if (remainingLines >= 0) return;
    const auto threadIndex = static_cast<std::int64_t>(random() % threadCount);
    line = (box.selectAddress(random()) + threadIndex * box.threadStride) >> sample.lineShift;
  });
  sample.residue = line & (sample.period() - 1);
}

bool SampledCaches::generateEvents(const SegmentBoxes& boxes, const EmitOptions& emitOptions) {
  events.clear();
  threadEnds.clear();
  const auto makeLabel = [&](int referenceClass) -> CacheEvent {
    return (emitOptions.firstBucket + referenceClass) << kindBits |
           (classes.leaders[referenceClass]->isStore ? StoreEvent : LoadEvent);
  };
  const auto addLineCounts = [&](int referenceClass, double total, std::size_t sampled) {
    (*emitOptions.totalLines)[referenceClass] += total;
    (*emitOptions.sampledLines)[referenceClass] += static_cast<double>(sampled);
  };
  for (const ThreadBoxes& part : boxes.threads) {
    for (int index = 0;
         index < part.threadCount && part.firstBox + part.firstPoint < part.endBox + part.endPoint;
         ++index) {
      double work = 2;
      for (std::size_t i = part.firstBox; i < part.endBox; ++i) {
        const LineBox& box = boxes.boxes[i];
        if (index > 0 && box.threadStride == 0 && !emitOptions.repeatsSharedLines) continue;
        const std::size_t oldSize = events.size();
        const std::int64_t offset = index * box.threadStride;
        work += 3 + box.appendSampledLines(offset, sample, makeLabel(box.referenceClass), events,
                                           emitOptions.maxEvents);
        if (emitOptions.totalLines != nullptr)
          addLineCounts(box.referenceClass, box.countLines(offset, sample.lineShift),
                        events.size() - oldSize);
      }
      for (std::size_t i = part.firstPoint; i < part.endPoint; ++i) {
        const auto [address, referenceClass] = boxes.points[i];
        const std::int64_t block =
            ((address >> sample.lineShift) - sample.residue + sample.period() / 2) >>
            sample.periodShift;
        events.push_back(static_cast<CacheEvent>(block) << labelBits | makeLabel(referenceClass));
        if (emitOptions.totalLines != nullptr)
          addLineCounts(referenceClass, static_cast<double>(sample.period()), 1);
      }
      meter.addWork(work);
      if (events.size() > emitOptions.maxEvents) return false;
      if (events.size() > (threadEnds.empty() ? 0 : threadEnds.back().endEvent))
        threadEnds.push_back({part.firstThread + index, events.size()});
    }
  }
  return true;
}

void SampledCaches::simulateEvents(CacheHierarchy& hierarchy) {
  std::size_t first = 0;
  for (const auto [thread, endEvent] : threadEnds) {
    hierarchy.consume(thread, std::span(events).subspan(first, endEvent - first));
    first = endEvent;
  }
  meter.addWork(workPerEvent * static_cast<double>(events.size() + 4 * threadEnds.size()));
}

} // namespace rafter::traffic
