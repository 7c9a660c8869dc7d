#pragma once

#include "core/traffic/sampler/cache_warmer.h"
#include "core/traffic/sampler/window_planner.h"

namespace rafter::traffic {

struct SampleEstimate {
  ArrayTransfers arrays;
  double work = 0;
  double variance = 0; // of the total bytes
  bool coversWholeCall = false;
  double warmingErrorBytes = 0; // if the data just fill the cache
  double coldBytes = 0;         // the traffic of the windows whose warming was incomplete
};

struct WindowFidelity {
  bool isExact = false; // every access and every set, instead of the coarse trace on a set sample
  double leafFraction = 1;
  std::int64_t minSampledLines = 1;
};

// Estimates the traffic of one cache from windows.
class WindowSimulator {
public:
  // The last of `caches` is counted.
  WindowSimulator(const AccessPlan& plan, const ReferenceClasses& classes,
                  std::span<const CacheGeometry> caches, const SimulationOptions& options,
                  const WindowFidelity& fidelity, WorkMeter& meter);

  double estimateCallWork(); // for one group of threads
  bool isExact() const { return isExact_; }
  double getMinWindowWork() const { return 2.5 * costs_.warmingWork; }

  // Throws WorkLimitError. Each call uses different windows, and refines the estimate of their
  // cost.
  SampleEstimate estimateTraffic(double budget, double maxWarmingWork);

private:
  struct WindowCounts { // by bucket
    ArrayTransfers transfers;
    std::vector<double> totalLines;
    std::vector<double> sampledLines;
    bool isWarm = true;
    double tracingWork = 0;
  };

  WindowCounts simulateWindow(const SampleWindow& window, double maxWarmingWork);
  WindowCounts simulateSetSample(const SampleWindow& window, std::optional<int> referenceClass,
                                 double maxWarmingWork);
  void traceExactly(const SampleWindow& window, CacheHierarchy& hierarchy);

  bool isExact_;
  SampledCaches caches_;
  CoarseTrace coarseTrace_;
  CacheWarmer warmer_;
  SegmentEstimator estimator_;
  WindowPlanner planner_;
  WindowCosts costs_;
};

} // namespace rafter::traffic
