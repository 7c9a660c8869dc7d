#include "core/traffic/simulator/distinct_lines.h"

#include "core/traffic/sampler/sampled_caches.h"
#include "core/traffic/simulator/work_estimator.h"

#include <bit>
#include <cmath>

namespace rafter::traffic {
namespace {

class LineBitmap : public EventSink {
public:
  LineBitmap(const AccessPlan& plan, std::int64_t lineBytes, std::size_t bucketCount)
      : arrays(bucketCount), lineBytes_(static_cast<double>(lineBytes)),
        first_(plan.arrays.front().start / lineBytes), touched_(plan.bytes / lineBytes + 2),
        written_(touched_.size()) {}

  void consume(int /*thread*/, std::span<const CacheEvent> events) override {
    for (const CacheEvent event : events) {
      const CacheEvent line = (event >> labelBits) - first_;
      if (line >= touched_.size()) continue;
      Transfers& array = arrays[(event & labelMask) >> kindBits];
      if (!touched_[line])
        ((event & kindMask) == StoreEvent ? array.writeAllocated : array.read) += lineBytes_;
      touched_[line] = true;
      if ((event & 1U) == 0 || written_[line]) continue;
      array.written += lineBytes_;
      written_[line] = true;
    }
  }

  ArrayTransfers arrays;

private:
  double lineBytes_;
  CacheEvent first_;
  std::vector<bool> touched_;
  std::vector<bool> written_;
};

// Marks the lines of the whole call's boxes, in a sample of at most `maxMarkedLines`.
ArrayTransfers countSampledBoxLines(const AccessPlan& plan, int lineBytes, double maxWork,
                                    const TaskContext& context) {
  constexpr std::int64_t maxMarkedLines = 1 << 18;
  const ReferenceClasses classes(plan);
  const CacheGeometry cache{.lineBytes = lineBytes};
  WorkMeter meter(context, maxWork);
  SampledCaches caches(plan, classes, {&cache, 1}, {}, unbounded, meter);
  caches.sample.periodShift =
      std::bit_width(static_cast<std::uint64_t>(plan.bytes / lineBytes / maxMarkedLines));
  const SegmentBoxes* boxes = caches.collector.collectBoxes(
      {plan.root.get()}, caches.partition.makeInductionValues(), maxWork);
  std::vector<double> totalLines(classes.leaders.size());
  std::vector<double> sampledLines(classes.leaders.size());
  if (boxes == nullptr || classes.leaders.size() > maxBuckets ||
      !caches.generateEvents(*boxes, {.maxEvents = 16 * maxMarkedLines,
                                      .totalLines = &totalLines,
                                      .sampledLines = &sampledLines}))
    throw WorkLimitError{};
  LineBitmap bitmap(plan, lineBytes * caches.sample.period(), classes.leaders.size());
  bitmap.consume(0, caches.events);
  ArrayTransfers arrays(plan.arrays.size());
  for (std::size_t i = 0; i < classes.leaders.size(); ++i)
    if (sampledLines[i] > 0)
      arrays[classes.leaders[i]->array].add(bitmap.arrays[i],
                                            totalLines[i] / sampledLines[i] /
                                                static_cast<double>(caches.sample.period()));
  return arrays;
}

} // namespace

std::optional<ArrayTransfers> countDistinctLines(const AccessPlan& plan, int lineBytes, bool full,
                                                 const TaskContext& context) {
  constexpr std::int64_t maxBitmapLines = std::int64_t{1} << 28U;
  constexpr double maxWork = 6e7;
  if (plan.references.empty() || plan.bytes / lineBytes > maxBitmapLines ||
      plan.arrays.size() > maxBuckets)
    return std::nullopt;
  const ThreadPartition partition(plan, 1, 1);
  const LoopSegment call{plan.root.get()};
  const double work = SimulationWorkEstimator(plan, partition, lineBytes)
                          .estimateRunWork(call, partition.makeInductionValues());
  try {
    if (!full && work > maxWork / 4) return countSampledBoxLines(plan, lineBytes, maxWork, context);
    LineBitmap bitmap(plan, lineBytes, plan.arrays.size());
    LineEventEmitter events(bitmap, {.lineBytes = lineBytes, .sets = 1 << 20, .ways = 1 << 20},
                            context, {work, full ? HUGE_VAL : maxWork});
    TraceGenerator(plan, partition, events).runSegment(call);
    events.flush();
    return std::move(bitmap.arrays);
  } catch (const WorkLimitError&) {
    return std::nullopt;
  }
}

} // namespace rafter::traffic
