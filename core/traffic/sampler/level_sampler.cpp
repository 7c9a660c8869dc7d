#include "core/traffic/sampler/level_sampler.h"

#include "core/traffic/model/reuse_model.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

namespace rafter::traffic {
namespace {

constexpr std::int64_t maxExactLines = 40'000;
constexpr std::int64_t targetSampledLines = 2048;
constexpr double pilotTolerance = 0.005;
constexpr double modelTolerance = 0.02;
constexpr double coarseModelTolerance = 0.3;
constexpr double coarseErrorCapacities = 0.6;
constexpr double maxCoarseError = 1.5; // relative to the traffic
constexpr double singleSampleError = 0.3;
constexpr double sampleTolerance = 0.007;
constexpr double maxConvergedError = 0.05;
constexpr double standardErrorFactor = 2;

double computeRelativeDifference(double value, double reference) {
  return value == reference ? 0 : std::abs(value - reference) / std::max(value, reference);
}

// True for one rectangular nest whose references all have the same strides, as in a stream or a
// stencil. Any window then represents the others.
bool isUniformSweep(const AccessPlan& plan) {
  const MemoryReference& first = *plan.references.front();
  return std::ranges::none_of(plan.loops, &PlanLoop::hasVaryingBody) &&
         std::ranges::all_of(plan.references, [&](const MemoryReference* reference) {
           return reference->loops == first.loops && reference->address.calls.empty() &&
                  reference->address.terms == first.address.terms;
         });
}

// The innermost cache needs the exact order of the accesses. For another small one it is used if
// the whole call is short, or if it costs little more than the coarse trace.
std::unique_ptr<WindowSimulator> makeSimulator(const AccessPlan& plan,
                                               const ReferenceClasses& classes,
                                               std::span<const CacheGeometry> caches,
                                               const SimulationOptions& options,
                                               bool isNearCapacity, WorkMeter& meter) {
  const auto makeWithOrder = [&](bool isExact) {
    return std::make_unique<WindowSimulator>(
        plan, classes, caches, options,
        WindowFidelity{isExact, isNearCapacity ? 1.0 / 32 : 1.0 / 12, targetSampledLines}, meter);
  };
  const std::int64_t lineCount = caches.back().sets * caches.back().ways;
  if (lineCount > maxExactLines) return makeWithOrder(false);
  auto exact = makeWithOrder(true);
  if (caches.size() == 1) return exact;
  auto coarse = makeWithOrder(false);
  const double exactWork = exact->estimateCallWork();
  return exactWork < std::max(meter.getRemainingWork() / 16, 2 * coarse->estimateCallWork())
             ? std::move(exact)
             : std::move(coarse);
}

} // namespace

bool ModeledTrafficRange::isConsistentWith(const Transfers& observed, double tolerance) const {
  const double bytes = observed.read + observed.written;
  return computeRelativeDifference(minBytes, bytes) <= tolerance &&
         computeRelativeDifference(maxBytes, bytes) <= tolerance;
}

ModeledTrafficRange computeModeledRange(const AccessPlan& plan, const CacheGeometry& cache,
                                        const SimulationOptions& options) {
  const auto computeBytes = [&](double sizeFactor) {
    CacheGeometry resized = cache;
    resized.ways = static_cast<std::int64_t>(
        sizeFactor * static_cast<double>(cache.ways * std::exchange(resized.sets, 1)));
    const Transfers modeled =
        sumTransfers(computeModelTransfers(plan, resized, options.threads, options.cold));
    return modeled.read + modeled.written;
  };
  return {computeBytes(1.25), computeBytes(0.7)};
}

LevelSampler::LevelSampler(const AccessPlan& plan, const ReferenceClasses& classes,
                           std::span<const CacheGeometry> caches,
                           const ModeledTrafficRange& modeled, const SimulationOptions& options,
                           double budget, const TaskContext& context)
    : plan_(plan), classes_(classes), caches_(caches), modeled_(modeled), options_(options),
      budget_(budget), meter_(context, budget) {}

// Averages `estimate` into the result, and returns true if they agree. The weight of the earlier
// samples is limited both by their work and by their variance.
bool LevelSampler::addSample(const SampleEstimate& estimate, double minError) {
  if (!result_) {
    result_ = {estimate.arrays, singleSampleError};
    resultVariance_ = estimate.variance;
    return false;
  }
  const double difference = computeRelativeDifference(sumTransfers(estimate.arrays).total(),
                                                      sumTransfers(result_->arrays).total());
  const double oldWeight =
      std::min(resultWork_ / (resultWork_ + 2 * estimate.work),
               (estimate.variance + 1) / (estimate.variance + resultVariance_ + 2));
  ArrayTransfers combined;
  addTransfers(combined, result_->arrays, oldWeight);
  addTransfers(combined, estimate.arrays, 1 - oldWeight);
  resultVariance_ =
      std::pow(oldWeight, 2) * resultVariance_ + std::pow(1 - oldWeight, 2) * estimate.variance;
  const double standardError =
      std::sqrt(resultVariance_) / std::max(1.0, sumTransfers(combined).total());
  result_ = {std::move(combined),
             std::max({minError, standardErrorFactor * standardError,
                       2 * difference * std::sqrt(oldWeight * (1 - oldWeight))})};
  return difference <= sampleTolerance && result_->relativeError <= maxConvergedError;
}

// The error that more windows would not reduce. Warming and the coarse trace put lines in a
// slightly wrong order. That matters if the data just fill the cache, which they may do wherever
// the model is far off, and if the traffic is only a few times the capacity.
double LevelSampler::computeMinError(const SampleEstimate& estimate) const {
  const Transfers total = sumTransfers(estimate.arrays);
  const double bytes = std::max(total.total(), 1.0);
  double errorBytes = estimate.coldBytes / 2;
  if (modeled_.isNearCapacity() || !modeled_.isConsistentWith(total, coarseModelTolerance)) {
    const double coarseErrorBytes =
        simulator_->isExact() ? 0
                              : coarseErrorCapacities * static_cast<double>(caches_.back().bytes());
    errorBytes = std::max({errorBytes, estimate.warmingErrorBytes,
                           std::min(coarseErrorBytes, maxCoarseError * total.total())});
  }
  return errorBytes / bytes;
}

// Returns true if another sample is needed.
bool LevelSampler::takeSample(double targetWork) {
  const double sampleBudget = std::min(std::max(targetWork, 4 * simulator_->getMinWindowWork()),
                                       0.75 * meter_.getRemainingWork());
  if (sampleBudget < resultWork_ / 2) return false;
  SampleEstimate estimate = simulator_->estimateTraffic(sampleBudget, budget_ / 12);
  const Transfers total = sumTransfers(estimate.arrays);
  const bool matchesModel = modeled_.isConsistentWith(total, modelTolerance);
  const double coldFraction = estimate.coldBytes / std::max(total.total(), 1.0);
  const double minError = computeMinError(estimate);
  if (coldFraction > 0.5 && !matchesModel) return false;
  if (estimate.coversWholeCall || (matchesModel && !result_)) {
    isConfirmed_ = matchesModel;
    result_ = {estimate.arrays, matchesModel ? 0 : minError};
    if (!matchesModel && !simulator_->isExact()) wholeCallEstimate_ = std::move(estimate);
    return false;
  }
  const bool hasConverged = addSample(estimate, minError);
  resultWork_ += estimate.work;
  return !hasConverged;
}

// The remaining error is that of the leaves and the set sample, so both are refined.
void LevelSampler::refineWholeCall(const SampleEstimate& estimate) {
  if (8 * estimate.work > meter_.getRemainingWork()) return;
  const std::int64_t factor = 40 * estimate.work < meter_.getRemainingWork() ? 16 : 4;
  SampleEstimate refined =
      WindowSimulator(plan_, classes_, caches_, options_,
                      {false, 1.0 / 16 / static_cast<double>(factor), factor * targetSampledLines},
                      meter_)
          .estimateTraffic(2 * budget_, budget_);
  if (!refined.coversWholeCall || refined.coldBytes > 0) return;
  const double difference = computeRelativeDifference(sumTransfers(refined.arrays).total(),
                                                      sumTransfers(estimate.arrays).total());
  const double error = std::max(difference, computeMinError(refined));
  result_ = {std::move(refined.arrays), error};
}

void LevelSampler::takeFirstSample() {
  try {
    simulator_ =
        makeSimulator(plan_, classes_, caches_, options_, modeled_.isNearCapacity(), meter_);
    // One window measures the cost of the others.
    SampleEstimate pilot = simulator_->estimateTraffic(0, budget_ / 12);
    isConfirmed_ = isUniformSweep(plan_) &&
                   modeled_.isConsistentWith(sumTransfers(pilot.arrays), pilotTolerance);
    if (isConfirmed_) result_ = {std::move(pilot.arrays)};
    isFinished_ = isConfirmed_ || !takeSample(budget_ / 40);
  } catch (const WorkLimitError&) {
    isFinished_ = true;
  }
}

void LevelSampler::takeRemainingSamples(double budget) {
  meter_.setLimit(std::max(budget, meter_.workDone()));
  try {
    // A sample with fewer windows than the call has loops would leave some of them out.
    const auto loopCount =
        static_cast<double>(std::ranges::count_if(plan_.loops, &PlanLoop::isInnermost));
    if (!isFinished_ &&
        (loopCount * simulator_->getMinWindowWork() > budget_ / 3 || takeSample(budget_ / 7)))
      takeSample(budget);
    if (wholeCallEstimate_) refineWholeCall(*wholeCallEstimate_);
  } catch (const WorkLimitError&) {
    return; // the result is that of the samples that were completed
  }
}

} // namespace rafter::traffic
