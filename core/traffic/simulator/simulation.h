#pragma once

#include "core/traffic/simulator/previous_call.h"
#include "core/traffic/simulator/simulate.h"

#include <span>

namespace rafter::traffic {

using LevelTransfers = std::vector<ArrayTransfers>; // by cache

// The entries that a simulation of all instances of `caches` keeps.
double countCacheLines(const std::vector<CacheGeometry>& caches, int threads);

// Every access of every thread in one call, after the end of the previous call unless it is cold.
class Simulation {
public:
  Simulation(const AccessPlan& plan, const std::vector<CacheGeometry>& caches,
             const SimulationOptions& options);

  double estimateWork() const;
  // The work with the end of the previous call, over that without it.
  double estimateReplayFactor() const;

  // Returns the traffic of the lines with each of `residues` modulo `period`. They are divided
  // among `shardCount` host threads. Throws WorkLimitError if one exceeds `limits`.
  std::vector<LevelTransfers> simulateResidues(unsigned period, std::span<const unsigned> residues,
                                               unsigned shardCount, const WorkLimits& limits,
                                               const TaskContext& context) const;
  // Returns the traffic of all lines, from at most `maxShardCount` host threads.
  LevelTransfers simulateAllSets(unsigned maxShardCount, double workLimit,
                                 const TaskContext& context) const;

private:
  double estimateCallWork() const;
  std::vector<LevelTransfers> simulateShard(const SetShard& shard, const WorkLimits& limits,
                                            const TaskContext& context) const;

  const AccessPlan& plan_;
  std::vector<CacheGeometry> caches_;
  SimulationOptions options_;
  ThreadPartition partition_;
  SimulationWorkEstimator work_;
  std::vector<ReplayedSegment> previousCall_;
};

} // namespace rafter::traffic
