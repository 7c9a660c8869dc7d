#include "core/traffic/sampler/window_simulator.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

namespace rafter::traffic {
namespace {

// Warming orders the lines by leaves, so about this much of a cache may have the wrong contents.
constexpr double misorderedFraction = 0.07;
constexpr double maxWarmingError = 0.4; // of a window's traffic

// The bytes that each randomly selected item contributes, by selection and item.
using UnitBytes = std::map<int, std::map<int, double>>;

// Each stratum has one item, so its variance is estimated from its neighbours. An item that is
// alone in its selection is assumed to be within `singleItemError`.
double estimateVariance(const UnitBytes& unitBytes) {
  constexpr double singleItemError = 0.1;
  double variance = 0;
  for (const auto& [selection, items] : unitBytes) {
    if (selection == 0) continue;
    const auto itemCount = static_cast<double>(items.size());
    double previous = items.begin()->second;
    if (items.size() == 1) variance += std::pow(singleItemError * previous, 2);
    for (const auto& [item, bytes] : items)
      variance += std::pow(bytes - std::exchange(previous, bytes), 2) * itemCount /
                  (2 * std::max(1.0, itemCount - 1));
  }
  return variance;
}

} // namespace

WindowSimulator::WindowSimulator(const AccessPlan& plan, const ReferenceClasses& classes,
                                 std::span<const CacheGeometry> caches,
                                 const SimulationOptions& options, const WindowFidelity& fidelity,
                                 WorkMeter& meter)
    : isExact_(fidelity.isExact), caches_(plan, classes, caches, options,
                                          isExact_ ? unbounded : fidelity.minSampledLines, meter),
      coarseTrace_(caches_, fidelity.leafFraction), warmer_(caches_, coarseTrace_),
      estimator_(caches_, coarseTrace_, isExact_),
      planner_(caches_, coarseTrace_, estimator_, isExact_),
      costs_{20 * (caches_.countedLineCount + caches_.innerLineCount) + 5000} {}

double WindowSimulator::estimateCallWork() {
  caches_.partition.selectGroup(0);
  return estimator_.estimateWork({caches_.plan.root.get()},
                                 caches_.partition.makeInductionValues());
}

void WindowSimulator::traceExactly(const SampleWindow& window, CacheHierarchy& hierarchy) {
  WorkMeter& meter = caches_.meter;
  LineEventEmitter events(hierarchy, caches_.scaledCaches.front(), meter.context(),
                          {.limit = meter.getRemainingWork(), .perEvent = caches_.workPerEvent});
  TraceGenerator generator(caches_.plan, caches_.partition, events);
  generator.inductionValues = window.inductionValues;
  generator.firstBucket = caches_.getBucketCount();
  generator.runSegment(window.segment);
  events.flush();
  meter.addWork(events.workDone() + 500);
}

WindowSimulator::WindowCounts WindowSimulator::simulateSetSample(const SampleWindow& window,
                                                                 std::optional<int> referenceClass,
                                                                 double maxWarmingWork) {
  const std::size_t bucketCount = caches_.getBucketCount();
  WindowCounts counts{{},
                      std::vector<double>(bucketCount, isExact_ ? 1 : 0),
                      std::vector<double>(bucketCount, isExact_ ? 1 : 0)};
  coarseTrace_.selectSetSample(window.segment, window.inductionValues, referenceClass);
  CacheHierarchy hierarchy = caches_.makeHierarchy(caches_.scaledCaches);
  counts.isWarm =
      warmer_.warmCaches(window.segment, window.inductionValues, hierarchy, maxWarmingWork);
  const double startWork = caches_.meter.workDone();
  if (isExact_) {
    traceExactly(window, hierarchy);
  } else {
    InductionValues inductionValues = window.inductionValues;
    coarseTrace_.traceSegment(window.segment, inductionValues, hierarchy,
                              {.firstBucket = bucketCount,
                               .totalLines = &counts.totalLines,
                               .sampledLines = &counts.sampledLines});
  }
  counts.transfers = std::move(hierarchy.finish().back());
  counts.tracingWork = caches_.meter.workDone() - startWork;
  return counts;
}

// A class with a power-of-two stride maps to a few sets. If the set sample has none of its lines,
// it is counted in another sample.
WindowSimulator::WindowCounts WindowSimulator::simulateWindow(const SampleWindow& window,
                                                              double maxWarmingWork) {
  constexpr int maxExtraSamples = 3;
  constexpr double minLineFraction = 0.03;
  caches_.partition.selectGroup(window.group);
  WindowCounts counts = simulateSetSample(window, std::nullopt, maxWarmingWork);
  const auto isUndersampled = [&](std::size_t bucket) {
    return 4 * counts.sampledLines[bucket] * static_cast<double>(caches_.sample.period()) <
           counts.totalLines[bucket];
  };
  const double lineCount = std::ranges::fold_left(counts.totalLines, 0.0, std::plus());
  for (int i = 0; i < maxExtraSamples; ++i) {
    int largestClass = 0;
    double largestLineCount = 0;
    double undersampledLineCount = 0;
    for (std::size_t bucket = 0; bucket < counts.totalLines.size(); ++bucket) {
      if (!isUndersampled(bucket)) continue;
      undersampledLineCount += counts.totalLines[bucket];
      if (counts.totalLines[bucket] <= largestLineCount) continue;
      largestClass = static_cast<int>(bucket);
      largestLineCount = counts.totalLines[bucket];
    }
    if (undersampledLineCount <= minLineFraction * lineCount) break;
    const WindowCounts extra = simulateSetSample(window, largestClass, maxWarmingWork);
    counts.tracingWork += extra.tracingWork;
    for (std::size_t bucket = 0; bucket < counts.totalLines.size(); ++bucket)
      if (isUndersampled(bucket)) {
        counts.transfers[bucket].add(extra.transfers[bucket]);
        counts.sampledLines[bucket] += extra.sampledLines[bucket];
      }
  }
  return counts;
}

// In each window, a class of references is scaled by the fraction of its lines that the set sample
// contained. Where it contained none, the class's bytes per line are those of the other windows.
SampleEstimate WindowSimulator::estimateTraffic(double budget, double maxWarmingWork) {
  WorkMeter& meter = caches_.meter;
  const double startWork = meter.workDone();
  const std::vector<SampleWindow> windows = planner_.planWindows(budget, costs_);
  SampleEstimate estimate{.arrays = ArrayTransfers(caches_.plan.arrays.size()),
                          .coversWholeCall = true};
  const std::size_t bucketCount = caches_.getBucketCount();
  ArrayTransfers transfers(bucketCount);
  std::vector<double> observedLines(bucketCount);
  std::vector<double> totalLines(bucketCount);
  double tracingWork = 0;
  double estimatedWork = 0;
  UnitBytes unitBytes;
  const double misorderedBytes =
      misorderedFraction *
      static_cast<double>(caches_.scaledCaches.back().bytes() * caches_.sample.period());
  for (const SampleWindow& window : windows) {
    estimate.coversWholeCall &= window.weight == 1;
    const WindowCounts counts = simulateWindow(window, maxWarmingWork);
    tracingWork += counts.tracingWork;
    estimatedWork += window.estimatedWork;
    double windowBytes = 0;
    for (std::size_t bucket = 0; bucket < bucketCount; ++bucket) {
      const double lineCount = window.weight * counts.totalLines[bucket];
      totalLines[bucket] += lineCount;
      if (counts.sampledLines[bucket] == 0) continue;
      observedLines[bucket] += lineCount;
      transfers[bucket].add(counts.transfers[bucket], lineCount / counts.sampledLines[bucket]);
      windowBytes += counts.transfers[bucket].total() * lineCount / counts.sampledLines[bucket];
    }
    unitBytes[window.unit.selection][window.unit.item] += windowBytes;
    if (!counts.isWarm) estimate.coldBytes += windowBytes;
    estimate.warmingErrorBytes +=
        std::min(maxWarmingError * windowBytes, window.weight * misorderedBytes);
  }
  for (std::size_t bucket = 0; bucket < bucketCount; ++bucket)
    if (observedLines[bucket] > 0 && transfers[bucket].total() > 0)
      estimate.arrays[isExact_ ? bucket : caches_.classes.leaders[bucket]->array].add(
          transfers[bucket], totalLines[bucket] / observedLines[bucket]);

  estimate.variance = estimateVariance(unitBytes);
  estimate.work = meter.workDone() - startWork;
  if (!windows.empty())
    costs_ = {(estimate.work - tracingWork) / static_cast<double>(windows.size()),
              std::max(0.25, tracingWork / std::max(estimatedWork, 1.0))};
  return estimate;
}

} // namespace rafter::traffic
