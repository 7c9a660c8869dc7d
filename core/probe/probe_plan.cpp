#include "core/probe/probe_plan.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/probe/benchmark_groups.h"

#include <algorithm>
#include <bit>
#include <set>

namespace rafter::probe {
namespace {

// A cache retains part of a larger working set. At 4 times its size the effect is still measurable.
constexpr std::uint64_t dramToCacheRatio = 8;
constexpr std::uint64_t minDramToCacheRatio = 4;
constexpr std::uint64_t minDramBytes = std::uint64_t{32} << 20U;

std::uint64_t computeDramWorkingSet(const CoreGroup& coreGroup) {
  return std::max(dramToCacheRatio * coreGroup.sumCacheBytes(), minDramBytes);
}

void appendGroups(CoreCountPlan& coreCountPlan, std::vector<BenchmarkGroup> groups) {
  std::ranges::move(groups, std::back_inserter(coreCountPlan.groups));
}

CoreCountPlan makeEmptyPlan(const CoreGroup& coreGroup, const ProbeResources& resources) {
  const std::uint64_t bytes = std::min(computeDramWorkingSet(coreGroup), resources.memoryBytes);
  return {.coreCount = static_cast<int>(coreGroup.cores.size()),
          .memoryBytes = bytes,
          .firstTouchCpus = coreGroup.listCpus(),
          .dramPartitionSizes = coreGroup.partitionBytes(bytes),
          .cachePartitionSizes = computeCachePartitionSizes(coreGroup)};
}

// Another core that would give the same rates, in case another process runs on the first.
std::optional<unsigned> findEquivalentCpu(const std::vector<CpuCore>& cores) {
  const CpuCore& first = cores.front();
  const auto haveEqualSize = [](const auto& one, const auto& other) {
    return (one ? one->cache.bytes : 0) == (other ? other->cache.bytes : 0);
  };
  for (const CpuCore& core : std::span(cores).subspan(1))
    if (core.performanceClass == first.performanceClass && core.numaNode == first.numaNode &&
        std::ranges::equal(core.caches.values, first.caches.values, haveEqualSize))
      return core.cpus.front();
  return std::nullopt;
}

CoreCountPlan planSingleCore(const std::vector<CpuCore>& cores, const ProbeResources& resources) {
  const CoreGroup coreGroup{std::span(cores).first(1)};
  CoreCountPlan coreCountPlan = makeEmptyPlan(coreGroup, resources);
  coreCountPlan.roundCount = resources.thorough ? 24 : 20;
  coreCountPlan.allTrialRounds = 2;
  coreCountPlan.alternateCpu = findEquivalentCpu(cores);
  const auto addLevel = [&](MemoryLevel level) {
    appendGroups(coreCountPlan,
                 makeBandwidthGroups(coreGroup, resources.simd, level, BenchmarkCoverage::Ceilings,
                                     coreCountPlan.memoryBytes));
  };
  // These may lower the clock frequency for a while, so the DRAM trials follow them.
  appendGroups(coreCountPlan, makeNarrowGroups(coreGroup, resources.narrowKernels));
  addLevel(MemoryLevel::Dram);
  // The clock frequency can vary, so it is measured beside each best mix: no rate then appears to
  // exceed it.
  const std::vector<BenchmarkGroup> cycles = makeLatencyGroups(coreGroup, resources.simd);
  for (BenchmarkGroup& group :
       makeComputeGroups(coreGroup, resources.simd, BenchmarkCoverage::Ceilings)) {
    if (std::get<ComputeRate>(group.target).mix == InstructionMix::Best)
      coreCountPlan.groups.push_back(cycles.front());
    coreCountPlan.groups.push_back(std::move(group));
  }
  appendGroups(coreCountPlan, cycles);
  for (const MemoryLevel level : {MemoryLevel::L3, MemoryLevel::L2, MemoryLevel::L1})
    addLevel(level);
  return coreCountPlan;
}

CoreCountPlan planAllCores(const std::vector<CpuCore>& cores, const ProbeResources& resources) {
  const CoreGroup coreGroup{cores};
  const BenchmarkCoverage coverage =
      resources.thorough ? BenchmarkCoverage::Ceilings : BenchmarkCoverage::Roof;
  CoreCountPlan coreCountPlan = makeEmptyPlan(coreGroup, resources);
  coreCountPlan.roundCount = 5;
  appendGroups(coreCountPlan, makeComputeGroups(coreGroup, resources.simd, coverage));
  appendGroups(coreCountPlan, makeNarrowGroups(coreGroup, resources.narrowKernels));
  for (const MemoryLevel level : allLevels)
    appendGroups(
        coreCountPlan,
        makeBandwidthGroups(coreGroup, resources.simd, level,
                            level == MemoryLevel::Dram ? BenchmarkCoverage::Ceilings : coverage,
                            coreCountPlan.memoryBytes));
  return coreCountPlan;
}

// The core counts at which the next core is of a slower performance class.
std::set<std::size_t> findPerformanceClassBoundaries(const std::vector<CpuCore>& cores) {
  std::set<std::size_t> ends;
  for (std::size_t count = 2; count < cores.size(); ++count)
    if (cores[count].performanceClass != cores[count - 1].performanceClass) ends.insert(count);
  // Some processors rank each core by its maximum clock, which gives as many classes as cores.
  return ends.size() <= 3 ? ends : std::set<std::size_t>{};
}

std::set<std::size_t> listIntermediateCoreCounts(std::size_t cores, bool thorough) {
  std::set<std::size_t> counts{cores / 8, cores / 4, cores / 2};
  if (thorough) counts.insert({2, cores * 3 / 8, cores * 3 / 4});
  std::erase_if(counts, [&](std::size_t count) { return count < 2 || count >= cores; });
  return counts;
}

CoreCountPlan planCoreSubset(const CoreGroup& coreGroup, const ProbeResources& resources,
                             bool measuresAllRoofs) {
  CoreCountPlan coreCountPlan = makeEmptyPlan(coreGroup, resources);
  coreCountPlan.roundCount = 3;
  if (measuresAllRoofs) {
    appendGroups(coreCountPlan,
                 makeComputeGroups(coreGroup, resources.simd, BenchmarkCoverage::Roof));
    appendGroups(coreCountPlan, makeNarrowGroups(coreGroup, resources.narrowKernels));
  }
  for (const MemoryLevel level : allLevels)
    if (measuresAllRoofs || level == MemoryLevel::Dram)
      appendGroups(coreCountPlan,
                   makeBandwidthGroups(coreGroup, resources.simd, level, BenchmarkCoverage::Roof,
                                       coreCountPlan.memoryBytes));
  return coreCountPlan;
}

} // namespace

WarmupMode selectWarmupMode(const Trial& previous, const Trial& trial) {
  const auto* previousWork = std::get_if<MemoryWork>(&previous.work);
  const auto* currentWork = std::get_if<MemoryWork>(&trial.work);
  if (!previousWork || !currentWork || previous.cpus != trial.cpus ||
      previousWork->level != currentWork->level ||
      previousWork->workingSetBytes != currentWork->workingSetBytes)
    return WarmupMode::Full;
  // The data are in their cache already, unless non-temporal stores bypassed it.
  if (currentWork->level != MemoryLevel::Dram)
    return previousWork->pattern == MemoryPattern::StreamStore ? WarmupMode::Full
                                                               : WarmupMode::OneSweep;
  // The caches hold the right share of dirty lines already.
  const bool allDirty = previousWork->pattern == MemoryPattern::Update &&
                        currentWork->pattern == MemoryPattern::Store;
  return previousWork->pattern == currentWork->pattern || allDirty ? WarmupMode::None
                                                                   : WarmupMode::Full;
}

bool limitCoresToQuota(std::vector<CpuCore>& cores, std::size_t quota) {
  if (quota == 0 || quota >= CoreGroup{cores, true}.listCpus().size()) return false;
  cores.resize(std::min(quota, cores.size()));
  for (CpuCore& core : cores) core.cpus.resize(1);
  return true;
}

ProbePlan buildProbePlan(const std::vector<CpuCore>& cores, const ProbeResources& resources) {
  const std::uint64_t requestedBytes = computeDramWorkingSet({cores});
  if (const std::uint64_t minBytes = requestedBytes / dramToCacheRatio * minDramToCacheRatio;
      resources.memoryBytes < minBytes)
    throw InputError(translateMessage("probe.working-set-memory",
                                      {{"bytes", minBytes}, {"available", resources.memoryBytes}}),
                     translateMessage("probe.memory-hint"));

  ProbePlan plan{.coreCountPlans = {planSingleCore(cores, resources)},
                 .isMemoryLimited = resources.memoryBytes < requestedBytes};
  if (cores.size() > 1) plan.coreCountPlans.push_back(planAllCores(cores, resources));
  const std::set<std::size_t> classBoundaries = findPerformanceClassBoundaries(cores);
  std::set<std::size_t> counts = listIntermediateCoreCounts(cores.size(), resources.thorough);
  counts.insert(classBoundaries.begin(), classBoundaries.end());
  for (const std::size_t count : counts)
    plan.coreCountPlans.push_back(
        planCoreSubset({std::span(cores).first(count)}, resources,
                       resources.thorough || classBoundaries.contains(count)));
  return plan;
}

CoreCountPlan planSizeSweep(const std::vector<CpuCore>& cores, std::uint64_t maxBytes) {
  const CoreGroup coreGroup{std::span(cores).first(1)};
  const std::uint64_t cached =
      coreGroup.sumCacheBytes() > 0 ? coreGroup.sumCacheBytes() : maxBytes / 4;
  CoreCountPlan coreCountPlan{.roundCount = 3,
                              .alternateCpu = findEquivalentCpu(cores),
                              .memoryBytes = maxBytes + rowPaddingBytes,
                              .firstTouchCpus = coreGroup.listCpus(),
                              .dramPartitionSizes = {maxBytes + rowPaddingBytes}};
  for (std::uint64_t bytes = 4096; bytes <= maxBytes; bytes += std::bit_floor(bytes) / 2) {
    const MemoryWork work{.workingSetBytes = {bytes},
                          .partitionSizes = coreCountPlan.dramPartitionSizes,
                          .warmupBytes =
                              bytes > 2 * cached ? cached : std::min(3 * bytes, 2 * cached)};
    coreCountPlan.groups.push_back({.target = SizeSample{bytes},
                                    .trials = {{work, coreGroup.listCpus(), 1e-3}},
                                    .tolerance = 1});
  }
  return coreCountPlan;
}

double estimatePlanSeconds(const CoreCountPlan& coreCountPlan) {
  double seconds = 0;
  for (const BenchmarkGroup& group : coreCountPlan.groups) {
    const int sampleCount =
        (coreCountPlan.roundCount + group.roundInterval - 1) / group.roundInterval;
    const auto others = static_cast<int>(group.trials.size()) - 1;
    seconds += group.trials.front().seconds * (sampleCount + coreCountPlan.allTrialRounds * others);
  }
  return seconds;
}

} // namespace rafter::probe
