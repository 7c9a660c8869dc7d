#include "core/traffic/simulator/work_estimator.h"

#include <algorithm>
#include <cmath>

namespace rafter::traffic {

SimulationWorkEstimator::SimulationWorkEstimator(const AccessPlan& plan,
                                                 const ThreadPartition& partition, int lineBytes)
    : plan_(plan), partition_(partition), lineBytes_(lineBytes) {}

double SimulationWorkEstimator::countActiveThreads(const PlanLoop& loop) const {
  return partition_.getEnclosingParallelLoop(loop) != nullptr
             ? static_cast<double>(partition_.simulatedThreads().size())
             : 1;
}

InnermostLoopWork estimateInnermostLoopWork(const AccessPlan& plan, const PlanLoop& innermostLoop,
                                            std::int64_t iterationCount,
                                            const InductionValues& inductionValues,
                                            double lineBytes) {
  std::int64_t segmentLength = iterationCount;
  std::int64_t streamCount = 0;
  double unelidedCount = 0;     // of the streams with a long stride
  double linesPerIteration = 0; // of the others
  bool hasMixedStrides = false;
  std::optional<std::int64_t> stride;
  for (int i = innermostLoop.firstReference; i < innermostLoop.endReference; ++i) {
    const MemoryReference& reference = *plan.references[i];
    const AffineSegment guard = reference.guard.getSegment(innermostLoop.id, inductionValues);
    const AffineSegment address = reference.address.getSegment(innermostLoop.id, inductionValues);
    segmentLength = std::min({segmentLength, guard.length, address.length});
    if (guard.value == 0) continue;
    ++streamCount;
    const double strideLines = std::abs(static_cast<double>(address.slope)) / lineBytes;
    if (strideLines > 0.5)
      unelidedCount += 1;
    else
      linesPerIteration += strideLines == 0 ? 0.5 / refreshInterval : strideLines;
    hasMixedStrides |= stride.value_or(address.slope) != address.slope;
    stride = address.slope;
  }
  const auto iterations = static_cast<double>(iterationCount);
  const auto streams = static_cast<double>(streamCount);
  const double segmentCount =
      4 * segmentLength < iterationCount ? iterations / static_cast<double>(segmentLength) : 1;
  const double setupWork = segmentCount * estimateSetupWork(plan, innermostLoop);
  if (!isLongEnoughToElide(segmentCount > 1 ? segmentLength : iterationCount,
                           std::max<std::int64_t>(1, streamCount)))
    return {setupWork + workPerFilteredAccess * streams * iterations, streams * iterations};
  return {setupWork + 6 * streams * segmentCount,
          2 * streams * segmentCount +
              iterations * (unelidedCount + (hasMixedStrides ? 2 : 1) * linesPerIteration)};
}

double SimulationWorkEstimator::estimateRunWork(const LoopSegment& segment,
                                                InductionValues inductionValues) const {
  const PlanLoop& loop = *segment.loop;
  const std::int64_t count = segment.to - segment.from;
  if (count <= 0) return 0;
  partition_.setIteration(loop, segment.from + count / 2, inductionValues);
  if (loop.isInnermost) {
    const InnermostLoopWork work =
        estimateInnermostLoopWork(plan_, loop, count, inductionValues, lineBytes_);
    return countActiveThreads(loop) * (work.setupWork + work.eventCount);
  }
  double iterationWork = 0;
  for (const PlanStep& step : loop.body) {
    const auto* inner = std::get_if<PlanLoop>(&step);
    if (inner == nullptr) {
      iterationWork += 4 * countActiveThreads(loop);
    } else if (inner->endReference > segment.firstReference) {
      const std::int64_t tripCount = inner->parallel
                                         ? partition_.getMaxTripCount(*inner, inductionValues)
                                         : inner->evaluateTripCount(inductionValues);
      iterationWork += 1 + estimateRunWork({inner, 0, tripCount}, inductionValues);
    }
  }
  return iterationWork * static_cast<double>(count);
}

} // namespace rafter::traffic
