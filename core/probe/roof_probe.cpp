#include "core/probe/roof_probe.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/platform/resources.h"
#include "core/probe/benchmark_groups.h"
#include "core/probe/rounds.h"
#include "core/probe/trial_runner.h"

#include <algorithm>

namespace rafter::probe {
namespace {

// Half of the probe's, because the allocation takes most of the time. The rate is a little higher.
constexpr std::uint64_t checkDramToCacheRatio = 4;
constexpr std::uint64_t minCheckDramBytes = std::uint64_t{32} << 20U;

// Other programs take a part of a shared cache, which only a working set of the kernel's size
// shows. Above half of the cache, an idle machine slows down too.
void enlargeWorkingSets(CoreCountPlan& plan, const CoreGroup& coreGroup, std::uint64_t totalBytes) {
  const std::vector<std::uint64_t> shares =
      coreGroup.partitionBytes(std::min(totalBytes, coreGroup.sumCacheBytes() / 2));
  std::ranges::transform(plan.cachePartitionSizes, shares, plan.cachePartitionSizes.begin(),
                         [](std::uint64_t size, std::uint64_t share) {
                           return std::max(size, share + rowPaddingBytes);
                         });
  for (Trial& trial : plan.groups.front().trials) {
    auto& work = std::get<MemoryWork>(trial.work);
    std::ranges::transform(work.workingSetBytes, shares, work.workingSetBytes.begin(),
                           std::ranges::max);
    work.partitionSizes = plan.cachePartitionSizes;
    work.warmupBytes = 6 * work.workingSetBytes.front();
  }
}

void addBandwidthGroup(CoreCountPlan& plan, const CoreGroup& coreGroup, const RoofRequest& request,
                       const SimdInfo& simd) {
  const MemoryLevel level = *request.level;
  if (level == MemoryLevel::Dram) {
    plan.memoryBytes =
        std::max(checkDramToCacheRatio * coreGroup.sumCacheBytes(), minCheckDramBytes);
    plan.dramPartitionSizes = coreGroup.partitionBytes(plan.memoryBytes);
  } else {
    plan.cachePartitionSizes = computeCachePartitionSizes(coreGroup);
  }
  plan.groups =
      makeBandwidthGroups(coreGroup, simd, level, BenchmarkCoverage::Ceilings, plan.memoryBytes);
  std::erase_if(plan.groups, [&](const BenchmarkGroup& group) {
    const MemoryPattern pattern = std::get<MemoryWork>(group.trials.front().work).pattern;
    return getPatternInfo(pattern).name != request.pattern;
  });
  if (plan.groups.empty())
    throw InputError(translateMessage(
        "probe.unknown-pattern", {{"pattern", request.pattern}, {"level", getLevelName(level)}}));
  if (level == MemoryLevel::L3) enlargeWorkingSets(plan, coreGroup, request.workingSetBytes);
}

} // namespace

CoreCountPlan planRoofCheck(const std::vector<CpuCore>& cores, const SimdInfo& simd,
                            const RoofRequest& request) {
  if (request.threadCount < 1 || request.threadCount > std::ssize(cores))
    throw InputError(translateMessage("probe.thread-count",
                                      {{"threads", request.threadCount}, {"limit", cores.size()}}));
  const CoreGroup coreGroup{std::span(cores).first(static_cast<std::size_t>(request.threadCount))};
  CoreCountPlan plan{
      .coreCount = request.threadCount, .roundCount = 5, .firstTouchCpus = coreGroup.listCpus()};
  if (request.level) {
    addBandwidthGroup(plan, coreGroup, request, simd);
  } else {
    plan.groups = makeComputeGroups(coreGroup, simd, BenchmarkCoverage::Roof);
    std::erase_if(plan.groups, [&](const BenchmarkGroup& group) {
      return std::get<ComputeRate>(group.target).precision !=
             (request.isFp32 ? Precision::Fp32 : Precision::Fp64);
    });
  }
  plan.groups.front().roundInterval = 1;
  plan.groups.front().tolerance = 1; // a disturbance is the subject, so nothing is measured again
  return plan;
}

double measureRoofRate(const RoofRequest& request) {
  const HardwareInfo hardware = detectHostHardware();
  const CoreCountPlan plan = planRoofCheck(hardware.cores, detectWidestSimd(), request);
  if (const std::uint64_t maxBytes = platform::getAvailableMemory() / 5 * 4;
      plan.memoryBytes > maxBytes)
    throw InputError(translateMessage("probe.insufficient-memory",
                                      {{"bytes", plan.memoryBytes}, {"available", maxBytes}}));
  TrialRunner runner;
  runner.allocateMemory({&plan, 1});
  const BenchmarkResult result =
      runRounds(plan, [&](const Trial& trial) { return runner.measureRate(trial); }).front();
  return result.rate * (1 - result.spread) / 1e9;
}

} // namespace rafter::probe
