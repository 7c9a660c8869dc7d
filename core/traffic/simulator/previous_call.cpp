#include "core/traffic/simulator/previous_call.h"

#include "core/traffic/model/footprint.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rafter::traffic {
namespace {

// True if a clipped block moves along a diagonal, as in a banded factorization. Footprints
// overestimate such a band many times.
bool isBandedReference(const MemoryReference* reference) {
  const auto getStride = [&](const PlanLoop* loop) {
    return reference->address.getCoefficient(loop->id);
  };
  for (const PlanLoop* outer : reference->loops)
    for (const PlanLoop* row : reference->loops)
      for (const PlanLoop* column : reference->loops)
        if (row->depth < column->depth && row->tripCount.isNonlinearIn(outer->id) &&
            getStride(row) != 0 && getStride(column) != 0 &&
            getStride(outer) == getStride(row) + getStride(column))
          return true;
  return false;
}

// True if `segment` has a parallel loop that is not known to leave threads idle.
bool usesAllThreads(const AccessPlan& plan, const ThreadPartition& partition,
                    const LoopSegment& segment) {
  for (int i = std::max(segment.firstReference, segment.loop->firstReference);
       i < segment.loop->endReference; ++i) {
    const PlanLoop* parallel =
        partition.getEnclosingParallelLoop(*plan.references[i]->loops.back());
    if (parallel != nullptr &&
        (!parallel->tripCount.isConstant() || parallel->tripCount.constant >= partition.threads()))
      return true;
  }
  return false;
}

class SuffixFinder {
public:
  SuffixFinder(const AccessPlan& plan, const ThreadPartition& partition,
               const SimulationWorkEstimator& work, const std::vector<CacheGeometry>& caches)
      : partition_(partition), work_(work),
        footprints_(plan, caches.back().lineBytes, partition.threads(), partition.groupSize()) {
    for (const CacheGeometry& cache : caches)
      warmingBytes_ +=
          3 * static_cast<double>(cache.bytes()) * partition.groupSize() / cache.sharingThreads;
  }

  void collectWarmingSuffix(ReplayedSegment replayed,
                            std::vector<ReplayedSegment>& latestFirst) const;

private:
  double computeFootprintBytes(const LoopSegment& segment, InductionValues inductionValues) const;
  bool isSufficientForWarming(const LoopSegment& segment,
                              const InductionValues& inductionValues) const;

  const ThreadPartition& partition_;
  const SimulationWorkEstimator& work_;
  FootprintCalculator footprints_;
  double warmingBytes_ = 0;
};

double SuffixFinder::computeFootprintBytes(const LoopSegment& segment,
                                           InductionValues inductionValues) const {
  const PlanLoop& loop = *segment.loop;
  IterationRange iterationRange{&loop, segment.from, segment.to - segment.from, false,
                                segment.firstReference};
  if (const PlanLoop* parallel = partition_.getEnclosingParallelLoop(loop)) {
    const std::int64_t first = footprints_.getFullRange(*parallel, inductionValues).from;
    inductionValues[parallel->id] = first + partition_.currentIteration(*parallel, inductionValues);
    if (loop.parallel) iterationRange.from += first;
  }
  // The footprint of a loop with a varying body is overestimated, unless its iterations are assumed
  // uniform.
  if (!loop.hasVaryingBody) return footprints_.computeBytes(iterationRange, inductionValues);
  iterationRange.assumeUniform = true;
  inductionValues[loop.id] = iterationRange.from + iterationRange.count / 2;
  return footprints_.computeBytes(iterationRange, inductionValues) / 1.25;
}

bool SuffixFinder::isSufficientForWarming(const LoopSegment& segment,
                                          const InductionValues& inductionValues) const {
  const double work = work_.estimateRunWork(segment, inductionValues);
  // A short segment is cheap enough to replay in full.
  return work >= std::max(1e6, warmingBytes_ / 256) &&
         computeFootprintBytes(segment, inductionValues) >= warmingBytes_;
}

void SuffixFinder::collectWarmingSuffix(ReplayedSegment replayed,
                                        std::vector<ReplayedSegment>& latestFirst) const {
  LoopSegment& segment = replayed.segment;
  InductionValues& inductionValues = replayed.inductionValues;
  const PlanLoop& loop = *segment.loop;
  if (!isSufficientForWarming(segment, inductionValues))
    return latestFirst.push_back(std::move(replayed));
  std::int64_t insufficientCount = 0;
  std::int64_t sufficientCount = segment.to - segment.from;
  while (sufficientCount - insufficientCount > std::max<std::int64_t>(1, insufficientCount / 8)) {
    const auto middle = std::clamp(static_cast<std::int64_t>(std::sqrt(
                                       static_cast<double>(insufficientCount) * sufficientCount)),
                                   insufficientCount + 1, sufficientCount - 1);
    (isSufficientForWarming({&loop, segment.to - middle, segment.to}, inductionValues)
         ? sufficientCount
         : insufficientCount) = middle;
  }
  segment.from = segment.to - sufficientCount;
  if (sufficientCount > 1 || loop.isInnermost) return latestFirst.push_back(std::move(replayed));

  // Less than one iteration suffices: take its steps from the last one backwards.
  partition_.currentIteration(loop, inductionValues) = segment.from;
  for (auto step = loop.body.rbegin(); step != loop.body.rend(); ++step) {
    const auto* inner = std::get_if<PlanLoop>(&*step);
    if (inner == nullptr ||
        !isSufficientForWarming({&loop, segment.from, segment.to, inner->firstReference},
                                inductionValues))
      continue;
    const LoopSegment innerSegment{inner, 0, partition_.getMaxTripCount(*inner, inductionValues)};
    segment.firstReference = inner->endReference;
    if (segment.firstReference < loop.endReference) latestFirst.push_back(replayed);
    return collectWarmingSuffix({innerSegment, std::move(inductionValues)}, latestFirst);
  }
  latestFirst.push_back(std::move(replayed));
}

} // namespace

std::vector<ReplayedSegment> findWarmingSuffix(const AccessPlan& plan,
                                               const ThreadPartition& partition,
                                               const SimulationWorkEstimator& work,
                                               const std::vector<CacheGeometry>& caches) {
  const ReplayedSegment wholeCall{{plan.root.get()}, partition.makeInductionValues()};
  if (std::ranges::any_of(plan.references, isBandedReference)) return {wholeCall};
  std::vector<ReplayedSegment> segments;
  SuffixFinder(plan, partition, work, caches).collectWarmingSuffix(wholeCall, segments);
  // A suffix that leaves threads idle, as the last stages of an FFT do, does not warm their caches.
  const auto warmsAllThreads = [&](const ReplayedSegment& replayed) {
    return usesAllThreads(plan, partition, replayed.segment);
  };
  if (partition.threads() > 1 && warmsAllThreads(wholeCall) &&
      std::ranges::none_of(segments, warmsAllThreads))
    return {wholeCall};
  std::ranges::reverse(segments);
  return segments;
}

} // namespace rafter::traffic
