#pragma once

#include "core/traffic/simulator/trace_generator.h"

namespace rafter::traffic {

// The work of one run of an innermost loop by one thread.
struct InnermostLoopWork {
  double setupWork = 0; // the same for any shard
  double eventCount = 0;
};

InnermostLoopWork estimateInnermostLoopWork(const AccessPlan& plan, const PlanLoop& innermostLoop,
                                            std::int64_t iterationCount,
                                            const InductionValues& inductionValues,
                                            double lineBytes);

// Estimates the work, in events, of parts of a plan, from the middle iteration of each loop.
class SimulationWorkEstimator {
public:
  SimulationWorkEstimator(const AccessPlan& plan, const ThreadPartition& partition, int lineBytes);

  double estimateRunWork(const LoopSegment& segment, InductionValues inductionValues) const;

private:
  double countActiveThreads(const PlanLoop& loop) const;

  const AccessPlan& plan_;
  const ThreadPartition& partition_;
  double lineBytes_;
};

} // namespace rafter::traffic
