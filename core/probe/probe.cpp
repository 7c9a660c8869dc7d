#include "core/probe/probe.h"

#include "core/base/built_in_text.h"
#include "core/base/message.h"
#include "core/platform/host_info.h"
#include "core/platform/resources.h"
#include "core/probe/access_probe.h"
#include "core/probe/core_group.h"
#include "core/probe/measured_rates.h"
#include "core/probe/plateaus.h"
#include "core/probe/system_load_monitor.h"
#include "core/probe/trial_runner.h"

#include <algorithm>

namespace rafter::probe {
namespace {

class Prober {
public:
  Prober(bool thorough, const TaskContext& context, const PartialResultCallback& onPartialResult)
      : context_(context), onPartialResult_(onPartialResult), hardware_(detectHostHardware()),
        resources_{detectWidestSimd(), platform::getAvailableMemory() / 5 * 4, thorough,
                   detectNarrowKernels()} {}

  Machine measure() {
    std::vector<CpuCore>& cores = hardware_.cores;
    if (limitCoresToQuota(cores, platform::getCpuQuota()))
      machine_.conditions.push_back(
          {.kind = ConditionKind::CpuQuota, .threadCount = static_cast<int>(cores.size())});
    const SystemLoadMonitor loadMonitor(CoreGroup{cores, true}.listCpus());
    if (CoreGroup{cores}.sumCacheBytes() == 0) detectCachesBySweep();
    fillMachineDescription();

    ProbePlan plan = buildProbePlan(cores, resources_);
    if (resources_.thorough && machine_.sizeCurve.empty())
      plan.coreCountPlans.push_back(planSizeSweep(cores, plan.coreCountPlans.front().memoryBytes));
    runPlans(plan.coreCountPlans, 1);

    if (plan.isMemoryLimited) markDramRatesUnstable();
    if (!trialRunner_.areThreadsPinned())
      machine_.conditions.push_back({.kind = ConditionKind::Unpinned});
    std::ranges::move(loadMonitor.collectConditions(), std::back_inserter(machine_.conditions));
    return machine_;
  }

private:
  void fillMachineDescription() {
    const Machine outline = makeMachineOutline(hardware_);
    machine_.id = hostMachineId;
    machine_.name = outline.name.empty() ? markTranslatable("This computer") : outline.name;
    machine_.source = markTranslatable("Measured by Rafter");
    machine_.fingerprint = fingerprint_;
    machine_.measuredOn = platform::getLocalDate();
    machine_.instructionSet = resources_.simd.name;
    machine_.cores = outline.cores;
    machine_.caches = outline.caches;
    machine_.topology = outline.topology;
  }

  void detectCachesBySweep() {
    constexpr std::uint64_t maxBytes = std::uint64_t{512} << 20U;
    constexpr std::uint64_t minBytes = maxBytes / 2;
    if (resources_.memoryBytes < minBytes)
      throw InputError(translateMessage("probe.cache-detection-memory", {{"bytes", minBytes}}),
                       translateMessage("probe.memory-hint"));
    runPlans({planSizeSweep(hardware_.cores, std::min(maxBytes, resources_.memoryBytes))}, 0.25);
    assignCaches(hardware_, detectCacheSizes(machine_.sizeCurve));
    machine_.warning = markTranslatable(
        "The system reports no caches, so their sizes come from a sweep and are approximate.");
  }

  void markDramRatesUnstable() {
    machine_.conditions.push_back({.kind = ConditionKind::LowMemory});
    for (BandwidthRate& entry : machine_.bandwidth)
      if (entry.level == MemoryLevel::Dram) entry.isUnstable = true;
  }

  // With one NUMA node first-touch placement is irrelevant, so the memory is allocated only once.
  void runPlans(const std::vector<CoreCountPlan>& coreCountPlans, double finalProgress) {
    const std::vector<CpuCore>& cores = hardware_.cores;
    const bool isSingleNumaNode = std::ranges::all_of(
        cores, [&](const CpuCore& core) { return core.numaNode == cores.front().numaNode; });
    if (isSingleNumaNode) trialRunner_.allocateMemory(coreCountPlans);
    double seconds = 0;
    for (const CoreCountPlan& coreCountPlan : coreCountPlans)
      seconds += estimatePlanSeconds(coreCountPlan);
    const double sharePerSecond = (finalProgress - progress_) / seconds;
    for (const CoreCountPlan& coreCountPlan : coreCountPlans) {
      if (!isSingleNumaNode) trialRunner_.allocateMemory({&coreCountPlan, 1});
      runPlan(coreCountPlan, sharePerSecond * estimatePlanSeconds(coreCountPlan));
      // After the single-core plan, which measures the clock, and while its memory is allocated.
      if (machine_.clockGhz && !machine_.accessCosts)
        machine_.accessCosts = measureAccessCosts({cores}, trialRunner_.getDramArena(),
                                                  *machine_.clockGhz, resources_.simd.bytes);
    }
  }

  void runPlan(const CoreCountPlan& coreCountPlan, double share) {
    const auto onSample = [&](const std::vector<BenchmarkResult>& results, int round,
                              double fraction) {
      context_.reportProgress(std::min(1.0, progress_ + share * fraction));
      // Drawing partial results takes CPU time, so they stop before the last rounds, and long
      // before all the cores are needed.
      if (onPartialResult_ && machine_.compute.empty() && round <= coreCountPlan.roundCount / 3)
        reportSingleCoreResults(coreCountPlan, results);
    };
    trialRunner_.resetRetryBudget();
    const auto timer = [&](const Trial& trial) { return trialRunner_.measureRate(trial); };
    addMeasuredRates(machine_, coreCountPlan, runRounds(coreCountPlan, timer, onSample));
    progress_ += share;
  }

  void reportSingleCoreResults(const CoreCountPlan& coreCountPlan,
                               const std::vector<BenchmarkResult>& results) {
    const auto now = std::chrono::steady_clock::now();
    if (now < nextReportTime_) return;
    Machine partialMachine{.id = machine_.id, .name = machine_.name, .caches = machine_.caches};
    addMeasuredRates(partialMachine, coreCountPlan, results);
    if (partialMachine.bandwidth.empty()) return;
    for (Cache& cache : partialMachine.caches) cache.sharedByCores = 1;
    partialMachine.clockGhz.reset(); // each change in these would restart the kernels' analysis
    partialMachine.latencies.reset();
    onPartialResult_(partialMachine);
    nextReportTime_ = now + std::chrono::milliseconds(40);
  }

  const TaskContext& context_;
  const PartialResultCallback& onPartialResult_;
  std::string fingerprint_ = platform::getHostFingerprint(); // before this thread is pinned
  HardwareInfo hardware_;
  ProbeResources resources_;
  Machine machine_;
  TrialRunner trialRunner_;
  double progress_ = 0;
  std::chrono::steady_clock::time_point nextReportTime_;
};

} // namespace
} // namespace rafter::probe

namespace rafter {

Machine probeHost(bool thorough, const TaskContext& context,
                  const PartialResultCallback& onPartialResult) {
  return probe::Prober(thorough, context, onPartialResult).measure();
}

Machine loadMachineFromTopologyFile(const std::filesystem::path& hwlocXml) {
  const probe::HardwareInfo hardware = probe::loadHardwareFromXml(hwlocXml);
  Machine machine = probe::makeMachineOutline(hardware);
  machine.source = "Topology from " + hwlocXml.filename().string();
  if (hardware.cores.front().performanceClass != hardware.cores.back().performanceClass)
    machine.warning =
        markTranslatable("Its cores are of several kinds. The model uses the caches of the fastest "
                         "kind for all cores.");
  return machine;
}

} // namespace rafter
