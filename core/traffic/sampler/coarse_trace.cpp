#include "core/traffic/sampler/coarse_trace.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <span>

namespace rafter::traffic {
namespace {

constexpr std::size_t maxTestedClasses = 4;
constexpr double maxClassMissFraction = 0.25;
constexpr double maxConflictMissFraction = 0.03;

} // namespace

std::vector<LoopSegment> splitIteration(const LoopSegment& segment,
                                        const ThreadPartition& partition,
                                        InductionValues& inductionValues) {
  const PlanLoop& loop = *segment.loop;
  partition.currentIteration(loop, inductionValues) = segment.from;
  std::vector<LoopSegment> parts;
  for (const PlanStep& step : loop.body) {
    const auto* inner = std::get_if<PlanLoop>(&step);
    const int first =
        inner != nullptr ? inner->firstReference : std::get<MemoryReference>(step).index;
    if (first < segment.firstReference || first >= segment.endReference) continue;
    if (inner != nullptr) {
      const std::int64_t tripCount = partition.getMaxTripCount(*inner, inductionValues);
      if (tripCount > 0) parts.push_back({inner, 0, tripCount});
    } else if (!parts.empty() && parts.back().endReference == first) {
      ++parts.back().endReference;
    } else {
      parts.push_back({&loop, segment.from, segment.from + 1, first, first + 1});
    }
  }
  return parts;
}

CoarseTrace::CoarseTrace(SampledCaches& caches, double leafFraction)
    : caches_(caches),
      maxLeafLines_(leafFraction * std::max(caches.countedLineCount, caches.innerLineCount)),
      maxCollectionWork_(3e4 + 1500.0 * caches.partition.groupSize() +
                         200 * static_cast<double>(caches.plan.references.size())) {}

std::uint64_t CoarseTrace::computeShapeKey(const LoopSegment& segment,
                                           const InductionValues& inductionValues) {
  const PlanLoop& loop = *segment.loop;
  const ThreadPartition& partition = caches_.partition;
  std::uint64_t key = loop.index;
  scratchValues_ = inductionValues;
  if (const PlanLoop* parallel = partition.getEnclosingParallelLoop(loop);
      parallel != nullptr && parallel != &loop)
    partition.setIteration(*parallel, partition.currentIteration(*parallel, scratchValues_),
                           scratchValues_);
  for (const PlanLoop* current : std::span(caches_.plan.loops).subspan(loop.index)) {
    if (current != &loop && current->depth <= loop.depth) break;
    std::int64_t tripCount = current->evaluateTripCount(scratchValues_);
    key = key * 0x9e3779b97f4a7c15U + std::bit_width(static_cast<std::uint64_t>(tripCount)) + 1;
    if (current->parallel)
      tripCount = partition.getChunk(tripCount, partition.simulatedThreads().front()).count;
    key = 2 * key + (tripCount > 0 ? 1 : 0);
    partition.setIteration(*current,
                           current == &loop ? (segment.from + segment.to - 1) / 2
                                            : std::max<std::int64_t>(0, tripCount - 1) / 2,
                           scratchValues_);
    caches_.meter.addWork(6 + 4 * static_cast<double>(current->tripCount.calls.size()));
  }
  return 2 * key + (partition.simulatedThreads().front() == 0 &&
                            partition.getEnclosingParallelLoop(loop) == nullptr
                        ? 1
                        : 0);
}

const LeafShape& CoarseTrace::findLeafShape(const LoopSegment& segment,
                                            const InductionValues& inductionValues) {
  const std::uint64_t key = computeShapeKey(segment, inductionValues);
  if (const auto known = shapes_.find(key); known != shapes_.end()) return known->second;
  const SetSample currentSample = caches_.sample;
  const LeafShape shape = measureLeafShape(segment, inductionValues);
  caches_.sample = currentSample;
  return shapes_[key] = shape;
}

// Returns the classes whose lines a leaf of `loop` cannot reuse after other lines: in an innermost
// loop, those that share their array with no other class.
std::set<int> CoarseTrace::findSinglePassClasses(const PlanLoop& loop) const {
  std::map<int, std::set<int>> classesByArray;
  for (int i = loop.firstReference; i < loop.endReference && loop.isInnermost; ++i) {
    const ReferenceInfo& info = caches_.classes.references[i];
    classesByArray[info.reference->array].insert(info.referenceClass);
  }
  std::set<int> result;
  for (const auto& [array, referenceClasses] : classesByArray)
    if (referenceClasses.size() == 1) result.insert(*referenceClasses.begin());
  return result;
}

// Simulates the sampled lines of `boxes` twice, and tests whether the second pass misses. A class
// with few lines may access them very often, so each class is judged separately too.
bool CoarseTrace::hasSampledConflicts(const SegmentBoxes& boxes,
                                      const std::vector<CacheGeometry>& geometries,
                                      const std::set<int>& ignoredClasses) {
  const std::size_t bucketCount = caches_.getBucketCount();
  CacheHierarchy hierarchy = caches_.makeHierarchy(geometries);
  std::vector<double> totalLines(bucketCount);
  std::vector<double> sampledLines(bucketCount);
  const auto maxEvents = static_cast<std::size_t>(
      16 * (maxLeafLines_ + caches_.countSampledLines(boxes, true)) + 1000);
  if (!caches_.generateEvents(
          boxes,
          {.maxEvents = maxEvents, .totalLines = &totalLines, .sampledLines = &sampledLines}))
    return true;
  caches_.simulateEvents(hierarchy);
  for (CacheEvent& event : caches_.events) event += bucketCount << kindBits;
  caches_.simulateEvents(hierarchy);
  const ArrayTransfers transfers = hierarchy.finish().back();
  double missCount = 0;
  for (std::size_t bucket = 0; bucket < bucketCount; ++bucket) {
    if (ignoredClasses.contains(static_cast<int>(bucket))) continue;
    const double classMissCount =
        (transfers[bucket].read + transfers[bucket].writeAllocated) / geometries.back().lineBytes;
    if (classMissCount > std::max(2.0, maxClassMissFraction * sampledLines[bucket])) return true;
    missCount += classMissCount;
  }
  return missCount >
         maxConflictMissFraction * std::min(static_cast<double>(caches_.events.size()),
                                            std::max(1.0, caches_.countSampledLines(boxes, false)));
}

// Tests the sets of a random line, and those of each class that has a stride.
bool CoarseTrace::hasConflicts(const SegmentBoxes& boxes, bool halvesWays,
                               const std::set<int>& ignoredClasses) {
  std::vector<CacheGeometry> geometries = caches_.scaledCaches;
  if (geometries.back().sets == 1 || std::ranges::all_of(boxes.boxes, [&](const LineBox& box) {
        return ignoredClasses.contains(box.referenceClass);
      }))
    return false;
  for (CacheGeometry& geometry : geometries)
    if (halvesWays) geometry.ways = (geometry.ways + 1) / 2;
  caches_.selectSetSample(boxes, 0.5);
  if (hasSampledConflicts(boxes, geometries, ignoredClasses)) return true;
  SetSample& sample = caches_.sample;
  std::set<int> testedClasses;
  for (const LineBox& box : boxes.boxes) {
    if (sample.period() == 1 || testedClasses.size() == maxTestedClasses) break;
    if (box.axisCount == 0 || ignoredClasses.contains(box.referenceClass) ||
        !testedClasses.insert(box.referenceClass).second)
      continue;
    sample.residue = (box.start >> sample.lineShift) & (sample.period() - 1);
    if (hasSampledConflicts(boxes, geometries, ignoredClasses)) return true;
  }
  return false;
}

LeafShape CoarseTrace::measureLeafShape(const LoopSegment& segment,
                                        const InductionValues& inductionValues) {
  const PlanLoop& loop = *segment.loop;
  scratchValues_ = inductionValues;
  const std::int64_t tripCount =
      std::max<std::int64_t>(1, caches_.partition.getMaxTripCount(loop, scratchValues_));
  const auto collectLeaf = [&](std::int64_t length) {
    const std::int64_t from = std::clamp<std::int64_t>(
        (segment.from + segment.to - 1) / 2 - length / 2, 0, tripCount - length);
    return caches_.collector.collectBoxes({&loop, from, from + length}, inductionValues,
                                          loop.isInnermost && length == 1 ? HUGE_VAL
                                                                          : maxCollectionWork_);
  };
  const auto countLines = [&](std::int64_t length) {
    const SegmentBoxes* boxes = collectLeaf(length);
    return boxes == nullptr ? HUGE_VAL : caches_.countSampledLines(*boxes, false);
  };
  LeafShape shape{.length = 1, .iterationLines = countLines(1)};
  const std::int64_t minLength = loop.isInnermost ? 1 : 0;
  if (shape.iterationLines > maxLeafLines_) shape.length = minLength;
  for (std::int64_t tooLong = tripCount + 1;
       shape.iterationLines <= maxLeafLines_ && tooLong > shape.length + 1 + shape.length / 2;) {
    const std::int64_t length =
        tooLong > tripCount
            ? (shape.length > tripCount / 16 ? tripCount : 16 * shape.length)
            : std::max<std::int64_t>(shape.length + 1,
                                     std::llround(std::sqrt(static_cast<double>(shape.length) *
                                                            static_cast<double>(tooLong))));
    (countLines(length) <= maxLeafLines_ ? shape.length : tooLong) = length;
  }
  // Threads that share a cache take turns in time slices, which decide what they reuse of each
  // other.
  if (loop.isInnermost && caches_.partition.groupSize() > 1 &&
      caches_.partition.getEnclosingParallelLoop(loop) != nullptr) {
    const SegmentBoxes* boxes =
        shape.length > iterationsPerTimeSlice ? collectLeaf(shape.length) : nullptr;
    if (boxes == nullptr || hasConflicts(*boxes, false))
      shape.length = std::min(tripCount, iterationsPerTimeSlice);
  }
  // More streams in a set than it has ways evict each other between two elements of a line.
  if (const SegmentBoxes* boxes = loop.isInnermost && loop.endReference - loop.firstReference > 2
                                      ? collectLeaf(1)
                                      : nullptr;
      boxes != nullptr && !boxes->threads.empty()) {
    SegmentBoxes oneThread = *boxes;
    oneThread.threads.resize(1);
    oneThread.threads[0].threadCount = 1;
    if (hasConflicts(oneThread, false)) shape.length = 1;
  }
  while (shape.length > 0) {
    const double workBefore = caches_.meter.workDone();
    const SegmentBoxes* boxes = collectLeaf(shape.length);
    shape.work = caches_.meter.workDone() - workBefore;
    if (boxes != nullptr) {
      for (const ThreadBoxes& part : boxes->threads)
        shape.work +=
            part.threadCount * (8 + 10 * static_cast<double>(part.endBox - part.firstBox));
      shape.work += (caches_.workPerEvent + 1) * caches_.countSampledLines(*boxes, true);
    }
    if (shape.length == minLength ||
        (boxes != nullptr && !hasConflicts(*boxes, true, findSinglePassClasses(loop))))
      break;
    shape.length = shape.length == 1 ? 0 : std::max<std::int64_t>(1, shape.length / 4);
  }
  return shape;
}

void CoarseTrace::selectSetSample(LoopSegment segment, const InductionValues& inductionValues,
                                  std::optional<int> referenceClass) {
  if (caches_.sample.period() == 1) return;
  quantile_ = std::fmod(quantile_ + 0.6180339887, 1.0);
  const std::int64_t length = findLeafShape(segment, inductionValues).length;
  const std::int64_t step = std::clamp<std::int64_t>(length, 1, segment.to - segment.from);
  segment.from += static_cast<std::int64_t>(
      caches_.random() % static_cast<std::uint64_t>(segment.to - segment.from - step + 1));
  segment.to = segment.from + step;
  if (referenceClass) {
    const std::vector<ReferenceInfo>& references = caches_.classes.references;
    const auto member = std::ranges::find_if(references, [&](const ReferenceInfo& info) {
      return info.referenceClass == *referenceClass && !info.isCovered;
    });
    segment.firstReference = static_cast<int>(member - references.begin());
    segment.endReference = segment.firstReference + 1;
  }
  if (const SegmentBoxes* boxes =
          caches_.collector.collectBoxes(segment, inductionValues, maxCollectionWork_))
    return caches_.selectSetSample(*boxes, quantile_, referenceClass ? 0 : 0.6);
  caches_.selectSetSample({}, quantile_);
}

void CoarseTrace::traceSegment(const LoopSegment& segment, InductionValues& inductionValues,
                               CacheHierarchy& hierarchy,
                               const SampledCaches::EmitOptions& emitOptions) {
  const PlanLoop& loop = *segment.loop;
  const auto traceLeaf = [&](const LoopSegment& leaf, double maxWork) {
    const SegmentBoxes* boxes = caches_.collector.collectBoxes(leaf, inductionValues, maxWork);
    if (boxes == nullptr) return false;
    caches_.generateEvents(*boxes, emitOptions);
    caches_.simulateEvents(hierarchy);
    return true;
  };
  if (segment.isPartial()) {
    traceLeaf(segment, HUGE_VAL);
    return;
  }
  std::int64_t length = findLeafShape(segment, inductionValues).length;
  for (std::int64_t from = segment.from; from < segment.to;) {
    const std::int64_t to = from + std::clamp<std::int64_t>(length, 1, segment.to - from);
    const bool isIndivisible = loop.isInnermost && to - from == 1;
    if (length > 0 &&
        traceLeaf({&loop, from, to}, isIndivisible ? HUGE_VAL : 4 * maxCollectionWork_)) {
      from = to;
    } else if (to - from > 1) {
      length = (to - from) / 2;
    } else {
      const std::vector<LoopSegment> parts =
          splitIteration({&loop, from, to}, caches_.partition, inductionValues);
      caches_.meter.addWork(10 * static_cast<double>(parts.size()) +
                            caches_.partition.estimateTripCountWork(loop));
      for (const LoopSegment& part : parts)
        traceSegment(part, inductionValues, hierarchy, emitOptions);
      from = to;
    }
  }
}

} // namespace rafter::traffic
