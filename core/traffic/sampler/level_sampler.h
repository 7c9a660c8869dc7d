#pragma once

#include "core/traffic/sampler/window_simulator.h"

#include <memory>
#include <span>

// A level is sampled once if the sample matches the model. Otherwise each sample takes several
// times the work of the previous one, until two agree or the budget is spent. Their difference
// gives the range of the result.
namespace rafter::traffic {

// The modeled traffic for a somewhat larger cache and for a somewhat smaller one.
struct ModeledTrafficRange {
  double minBytes = 0;
  double maxBytes = 0;

  // True if the working set is close to the cache capacity: some sets overflow from 70% occupancy.
  bool isNearCapacity() const { return maxBytes > 1.2 * minBytes; }
  bool isConsistentWith(const Transfers& observed, double tolerance) const;
};

ModeledTrafficRange computeModeledRange(const AccessPlan& plan, const CacheGeometry& cache,
                                        const SimulationOptions& options);

// Estimates the traffic of the last of `caches` within `budget` events.
class LevelSampler {
public:
  LevelSampler(const AccessPlan& plan, const ReferenceClasses& classes,
               std::span<const CacheGeometry> caches, const ModeledTrafficRange& modeled,
               const SimulationOptions& options, double budget, const TaskContext& context);

  void takeFirstSample();
  // `budget` replaces that of the constructor, and includes the first sample.
  void takeRemainingSamples(double budget);

  // True if the first sample matches the model.
  bool isConfirmed() const { return isConfirmed_; }
  double workDone() const { return meter_.workDone(); }
  // Null if not even a few windows fit in the budget.
  const std::optional<SimulatedTraffic>& getResult() const { return result_; }

private:
  bool takeSample(double targetWork);
  bool addSample(const SampleEstimate& estimate, double minError);
  double computeMinError(const SampleEstimate& estimate) const;
  void refineWholeCall(const SampleEstimate& estimate);

  const AccessPlan& plan_;
  const ReferenceClasses& classes_;
  std::span<const CacheGeometry> caches_;
  ModeledTrafficRange modeled_;
  SimulationOptions options_;
  double budget_;
  WorkMeter meter_;
  std::unique_ptr<WindowSimulator> simulator_;
  std::optional<SimulatedTraffic> result_;
  std::optional<SampleEstimate> wholeCallEstimate_; // of the coarse trace, and not yet refined
  double resultWork_ = 0;
  double resultVariance_ = 0;
  bool isConfirmed_ = false;
  bool isFinished_ = false;
};

} // namespace rafter::traffic
