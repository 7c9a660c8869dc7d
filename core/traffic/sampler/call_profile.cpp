#include "core/traffic/sampler/call_profile.h"

#include "core/traffic/sampler/proportional_sample.h"
#include "core/traffic/simulator/work_estimator.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rafter::traffic {
namespace {

class CallProfiler {
public:
  CallProfiler(const AccessPlan& plan, int threads, int lineBytes, unsigned period)
      : plan_(plan), threads_(threads), lineBytes_(lineBytes),
        inductionValues_(plan.inductionVariableCount + 1) {
    profile.residueLoads.resize(period);
  }

  // Adds one iteration of `loop`, which runs `weight` times.
  void sampleLoop(const PlanLoop& loop, double weight, bool isParallel) {
    const std::int64_t tripCount = loop.evaluateTripCount(inductionValues_);
    profile.setupWork += weight * (2 + 4 * static_cast<double>(loop.tripCount.calls.size())) *
                         (isParallel && !loop.tripCount.isConstant() ? 2 : 1);
    if (tripCount == 0) return;
    isParallel |= loop.parallel && threads_ > 1;
    inductionValues_[loop.id] =
        std::min(tripCount - 1, static_cast<std::int64_t>(computePhase(loop.depth, sampleIndex) *
                                                          static_cast<double>(tripCount)));
    const double iterationWeight = weight * static_cast<double>(tripCount);
    if (loop.isInnermost) sampleInnermostLoop(loop, tripCount, weight, isParallel);
    for (const PlanStep& step : loop.body) {
      if (const auto* inner = std::get_if<PlanLoop>(&step)) {
        sampleLoop(*inner, iterationWeight, isParallel);
        continue;
      }
      const auto& reference = std::get<MemoryReference>(step);
      if (!loop.isInnermost) {
        profile.setupWork += iterationWeight *
                             (1 + estimateEvaluationWork(reference.address) + (isParallel ? 3 : 0));
        profile.eventCount += iterationWeight;
      }
      if (reference.guard.evaluate(inductionValues_) != 0)
        addResidueLoad(reference.address.getSegment(loop.id, inductionValues_), tripCount, weight);
    }
  }

  CallProfile profile;
  std::size_t sampleIndex = 0;

private:
  void sampleInnermostLoop(const PlanLoop& loop, std::int64_t tripCount, double weight,
                           bool isParallel) {
    std::int64_t runCount = loop.parallel ? std::min<std::int64_t>(threads_, tripCount) : 1;
    if (isParallel) runCount *= (tripCount / runCount - 1) / iterationsPerTimeSlice + 1;
    const std::int64_t iteration = std::exchange(inductionValues_[loop.id], tripCount / 2);
    const InnermostLoopWork work =
        estimateInnermostLoopWork(plan_, loop, tripCount / runCount, inductionValues_, lineBytes_);
    inductionValues_[loop.id] = iteration;
    weight *= static_cast<double>(runCount);
    profile.setupWork += weight * (work.setupWork + (isParallel ? 12 : 0));
    profile.eventCount += weight * work.eventCount;
  }

  // A stride of 2^k lines spreads its accesses evenly over every 2^k-th residue.
  void addResidueLoad(const AffineSegment& address, std::int64_t tripCount, double weight) {
    const std::int64_t period = std::ssize(profile.residueLoads);
    const double lineCount =
        std::max(1.0, static_cast<double>(tripCount) *
                          std::min(1.0, std::abs(static_cast<double>(address.slope)) / lineBytes_));
    const std::int64_t strideBits = address.slope | period * lineBytes_;
    const std::int64_t spacing =
        address.length == 1 ? 1
                            : std::max<std::int64_t>(1, (strideBits & -strideBits) / lineBytes_);
    for (std::int64_t residue = address.value / lineBytes_ & (spacing - 1); residue < period;
         residue += spacing)
      profile.residueLoads[residue] +=
          weight * lineCount * static_cast<double>(spacing) / static_cast<double>(period);
  }

  const AccessPlan& plan_;
  int threads_;
  int lineBytes_;
  InductionValues inductionValues_;
};

} // namespace

CallProfile profileCall(const AccessPlan& plan, int threads, int lineBytes, unsigned period) {
  const auto sampleCount = std::clamp<std::size_t>(20'000 / plan.references.size(), 16, 4096);
  CallProfiler profiler(plan, threads, lineBytes, period);
  for (; profiler.sampleIndex < sampleCount; ++profiler.sampleIndex)
    profiler.sampleLoop(*plan.root, 1 / static_cast<double>(sampleCount), false);
  return std::move(profiler.profile);
}

} // namespace rafter::traffic
