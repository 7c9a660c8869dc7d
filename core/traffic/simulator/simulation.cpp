#include "core/traffic/simulator/simulation.h"

#include "core/traffic/simulator/set_shard.h"
#include "core/traffic/simulator/steady_state.h"

#include <algorithm>
#include <future>
#include <iterator>
#include <numeric>

namespace rafter::traffic {

double countCacheLines(const std::vector<CacheGeometry>& caches, int threads) {
  double lines = 0;
  for (const CacheGeometry& cache : caches)
    lines += static_cast<double>(cache.sets * std::max<std::int64_t>(cache.ways, 8)) * threads /
             cache.sharingThreads;
  return lines;
}

Simulation::Simulation(const AccessPlan& plan, const std::vector<CacheGeometry>& caches,
                       const SimulationOptions& options)
    : plan_(plan), caches_(caches), options_(options),
      partition_(plan, options.threads,
                 std::ranges::max(caches, {}, &CacheGeometry::sharingThreads).sharingThreads),
      work_(plan, partition_, caches.front().lineBytes) {
  if (!options.cold) previousCall_ = findWarmingSuffix(plan, partition_, work_, caches);
}

double Simulation::estimateCallWork() const {
  return work_.estimateRunWork({plan_.root.get()}, partition_.makeInductionValues());
}

double Simulation::estimateWork() const {
  double work = estimateCallWork();
  for (const auto& [segment, inductionValues] : previousCall_)
    work += work_.estimateRunWork(segment, inductionValues);
  return work;
}

double Simulation::estimateReplayFactor() const {
  return std::clamp(estimateWork() / std::max(estimateCallWork(), 1.0), 1.0, 2.0);
}

std::vector<LevelTransfers> Simulation::simulateShard(const SetShard& shard,
                                                      const WorkLimits& limits,
                                                      const TaskContext& context) const {
  const std::vector<CacheGeometry> shardCaches = shard.scaleCaches(caches_);
  const std::ptrdiff_t arrayCount = std::ssize(plan_.arrays);
  CacheHierarchy hierarchy(shardCaches, options_.threads, arrayCount * shard.getResidueCount(),
                           options_.writeAllocate);
  LineEventEmitter events(hierarchy, caches_.front(), context, limits, shard);
  TraceGenerator generator(plan_, partition_, events);
  SteadyStateRunner steadyState(plan_, partition_, shardCaches, shard, hierarchy, events,
                                generator);
  generator.loopRunner = [&](const LoopSegment& segment) { return steadyState.tryRun(segment); };
  for (const auto& [segment, inductionValues] : previousCall_) {
    generator.inductionValues = inductionValues;
    generator.runSegment(segment);
  }
  generator.firstBucket = hierarchy.getFirstCountedBucket();
  generator.runSegment({plan_.root.get()});
  events.flush();
  std::vector<LevelTransfers> residues(shard.getResidueCount());
  for (const ArrayTransfers& buckets : hierarchy.finish())
    for (std::ptrdiff_t rank = 0; rank < std::ssize(residues); ++rank)
      residues[rank].emplace_back(buckets.begin() + rank * arrayCount,
                                  buckets.begin() + (rank + 1) * arrayCount);
  return residues;
}

std::vector<LevelTransfers> Simulation::simulateResidues(unsigned period,
                                                         std::span<const unsigned> residues,
                                                         unsigned shardCount,
                                                         const WorkLimits& limits,
                                                         const TaskContext& context) const {
  const std::size_t shardSize = residues.size() / shardCount;
  const auto runShard = [&](std::size_t index, const TaskContext& shardContext) {
    return simulateShard(
        {period, residues.subspan(index * shardSize, shardSize), plan_.arrays.size()}, limits,
        shardContext);
  };
  std::vector<std::future<std::vector<LevelTransfers>>> others;
  for (std::size_t index = 1; index < shardCount; ++index)
    others.push_back(std::async(std::launch::async | std::launch::deferred, runShard, index,
                                TaskContext{context.stopToken}));
  std::vector<LevelTransfers> result = runShard(0, context);
  for (auto& other : others) std::ranges::move(other.get(), std::back_inserter(result));
  return result;
}

LevelTransfers Simulation::simulateAllSets(unsigned maxShardCount, double workLimit,
                                           const TaskContext& context) const {
  const unsigned period = computeShardPeriod(caches_, maxShardCount);
  std::vector<unsigned> residues(period);
  std::iota(residues.begin(), residues.end(), 0U);
  LevelTransfers sum(caches_.size());
  for (const LevelTransfers& levels :
       simulateResidues(period, residues, period, {estimateWork() / period, workLimit}, context))
    for (std::size_t i = 0; i < sum.size(); ++i) addTransfers(sum[i], levels[i]);
  return sum;
}

} // namespace rafter::traffic
