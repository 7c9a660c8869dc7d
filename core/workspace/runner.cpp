#include "core/workspace/runner.h"

#include "core/analysis/estimate.h"
#include "core/analysis/sweep.h"
#include "core/base/message.h"
#include "core/document/run_settings.h"
#include "core/kernel/thread_teams.h"
#include "core/workspace/machines.h"
#include "core/workspace/roof_check.h"

#include <algorithm>
#include <cmath>

namespace rafter::inline workspace {
namespace {

constexpr double maxCallSeconds = 0.5;

// A timed call is warm, and its sums are reordered only if the flags say so.
KernelOptions makeRunOptions(const Kernel& kernel) {
  KernelOptions options = kernel.options;
  options.cold = false;
  options.reorderSums = allowsReassociation(kernel.run);
  return options;
}

int getMaxThreads(const Kernel& kernel, const LoopNest& nest, const RunConditions& conditions) {
  if (!runsInParallel(nest, kernel.run)) return 1;
  return conditions.threads.value_or(conditions.machine.cores);
}

Analysis analyzeWithModel(const Kernel& kernel, const LoopNest& nest, const NamedSizes& sizes,
                          const RunConditions& conditions) {
  KernelOptions options = makeRunOptions(kernel);
  options.method = TrafficMethod::Model;
  return analyze(nest, sizes, options, conditions.machine, getMaxThreads(kernel, nest, conditions));
}

double getEstimatedSeconds(const Analysis& analysis) {
  return analysis.estimate ? analysis.estimate->seconds.value_or(0) : 0;
}

std::uint64_t getIndexBand(IndirectPattern pattern) {
  if (pattern == IndirectPattern::Random) return UINT64_MAX;
  return pattern == IndirectPattern::Banded ? indirectBandElements : 1;
}

// About twenty of the predicted sweep's sizes, evenly spread on its axis.
std::vector<std::int64_t> subsampleSweep(const Sweep& sweep) {
  std::vector<std::int64_t> values;
  if (sweep.points.empty()) return values;
  const double span = static_cast<double>(sweep.points.back().size) /
                      static_cast<double>(std::max<std::int64_t>(1, sweep.points.front().size));
  const double step = std::pow(span, 1.0 / 24);
  for (const SweepPoint& point : sweep.points)
    if (values.empty() || point.size >= step * values.back()) values.push_back(point.size);
  return values;
}

// The cycles are this processor's, and say nothing about another machine.
bool hasCompiledCosts(const KernelTiming& timing, const RunConditions& conditions) {
  return timing.inspection && !timing.inspection->loopCosts.empty() &&
         conditions.fingerprint == conditions.machine.fingerprint;
}

Measurement makeMeasurement(const Kernel& kernel, const Analysis& analysis, KernelTiming timing,
                            const RunConditions& conditions) {
  Measurement measurement{.settings = kernel.run,
                          .sizes = analysis.sizes,
                          .codeHash = computeCodeHash(std::get<KernelSource>(kernel.definition)),
                          .headersHash = analysis.headersHash,
                          .machineFingerprint = conditions.fingerprint,
                          .threads = timing.threads,
                          .seconds = timing.seconds,
                          .spread = timing.spread,
                          .flops = timing.work.flops.value_or(0),
                          .iterations = timing.work.iterations.value_or(0),
                          .workOrigin = timing.workOrigin,
                          .precision = analysis.precision,
                          .unit = analysis.unit,
                          .vectorized = timing.vectorized,
                          .notes = std::move(timing.notes)};
  for (const MemoryLevel level : allLevels)
    if (const auto& traffic = analysis.traffic.levels[level])
      measurement.bytes[level] = traffic->bytes.total();
  if (timing.inspection) measurement.compiledCode = timing.inspection->code;
  if (!timing.eventCounts.empty())
    measurement.counterTraffic =
        computeCounterTraffic(timing.eventCounts, analysis.traffic, conditions.machine);
  const auto isNear = [](double executed, std::uint64_t analyzed) {
    return std::abs(executed - static_cast<double>(analyzed)) <= 0.05 * executed;
  };
  const bool didAnalyzedWork = isNear(measurement.flops, analysis.counts.flops) &&
                               isNear(measurement.iterations, analysis.counts.iterations);
  if (measurement.workOrigin == WorkOrigin::Instrumentation)
    measurement.notes.push_back(joinSentences(
        {makeMessage("run.counted-work",
                     {{"count", static_cast<std::uint64_t>(measurement.flops)}}),
         didAnalyzedWork ? Message{}
                         : makeMessage("run.analyzed-bytes", {{"count", analysis.counts.flops}})}));
  if (analysis.estimate && didAnalyzedWork) {
    measurement.expectedSeconds = analysis.estimate->seconds;
    measurement.expectedCeiling = analysis.estimate->ceiling;
    if (hasCompiledCosts(timing, conditions))
      measurement.expectedExplanation = analysis.estimate->explanation;
  }
  if (timing.wasPreempted) measurement.notes.push_back(makeMessage("run.preempted"));
  if (kernel.options.cold) measurement.notes.push_back(makeMessage("run.warm-call"));
  return measurement;
}

} // namespace

KernelRunResult runKernel(const Kernel& kernel, const LoopNest& nest,
                          const RunConditions& conditions, const TaskContext& context) {
  checkRunnable(nest, kernel.run);
  const int threads = getMaxThreads(kernel, nest, conditions);
  const NamedSizes givenSizes = addDefaultTeamSize(nest, kernel.sizes, threads);
  const ResolvedSizes sizes =
      resolveSizes(nest, givenSizes, computeDefaultFootprint(conditions.machine));
  checkMemory(nest, sizes.values, kernel.run);
  const Analysis modelAnalysis = analyzeWithModel(kernel, nest, kernel.sizes, conditions);
  if (modelAnalysis.counts.iterations == 0 && nest.loopCount > 0)
    throw InputError(translateMessage("run.no-iterations"));
  const bool roofsMatchHost = conditions.fingerprint == conditions.machine.fingerprint;
  if (const double minSeconds = modelAnalysis.bound.seconds.value_or(0);
      roofsMatchHost && !modelAnalysis.counts.minFlops && minSeconds > conditions.timeLimit)
    throw InputError(translateMessage("run.exceeds-time-limit",
                                      {{"seconds", minSeconds}, {"limit", conditions.timeLimit}}),
                     translateMessage("run.exceeds-time-limit-hint"));
  KernelTiming timing = timeKernel(nest,
                                   {.settings = kernel.run,
                                    .sizes = sizes.values,
                                    .threads = threads,
                                    .indexBand = getIndexBand(kernel.options.indirect),
                                    .timeoutSeconds = conditions.timeLimit,
                                    .expectedSeconds = getEstimatedSeconds(modelAnalysis)},
                                   context);
  context.reportProgress(0.9);
  // Only now, so that the simulation does not disturb the timing. A device always runs whole.
  const auto actualThreads =
      kernel.run.device.empty() ? std::optional(timing.threads) : std::nullopt;
  KernelRunResult result{.analysis =
                             analyze(nest, givenSizes, makeRunOptions(kernel), conditions.machine,
                                     actualThreads, {.stopToken = context.stopToken})};
  const std::vector<CompiledLoopCost> loopCosts = hasCompiledCosts(timing, conditions)
                                                      ? timing.inspection->loopCosts
                                                      : std::vector<CompiledLoopCost>{};
  const KernelOptions options = makeRunOptions(kernel);
  if (!loopCosts.empty())
    result.analysis.estimate =
        estimatePerformance(result.analysis, nest, options, conditions.machine, loopCosts);
  const bool isHostShared = isSharedHost(conditions.machine) || timing.wasPreempted;
  result.measurement = makeMeasurement(kernel, result.analysis, std::move(timing), conditions);
  const auto estimateSeconds = [&](const Machine& machine) -> std::optional<double> {
    if (!result.measurement.expectedSeconds) return std::nullopt;
    const Analysis scaled = recomputeBound(machine, result.analysis, nest, options);
    if (loopCosts.empty()) return scaled.estimate.value().seconds; // with Python's overhead
    return estimatePerformance(scaled, nest, options, machine, loopCosts).value().seconds;
  };
  if (roofsMatchHost && isHostShared && kernel.run.device.empty())
    result.measurement.roofCheck =
        checkBindingRoof(result.analysis, nest, conditions.machine, estimateSeconds,
                         {.stopToken = context.stopToken});
  return result;
}

RunSettings selectDefaultDevice(RunSettings settings, const LoopNest& nest,
                                const TaskContext& context) {
  if (!isDeviceLanguage(nest.language) || !settings.device.empty()) return settings;
  const std::vector<std::string> devices = listDevices(nest.language, context);
  if (devices.empty() && nest.language == Language::Cuda)
    throw InputError(translateMessage("run.no-nvidia-gpu"),
                     translateMessage("run.no-nvidia-gpu-hint"));
  settings.device =
      devices.empty() ? "gpu" : devices.front(); // with no device, the run reports the error
  return settings;
}

RunSettings selectApplicableSettings(RunSettings settings, const LoopNest& nest,
                                     const TaskContext& context) {
  if (!isDeviceLanguage(nest.language)) settings.device.clear();
  if (nest.language == Language::Python) settings.flags = RunSettings{}.flags;
  settings = selectDefaultDevice(std::move(settings), nest, context);
  checkRunnable(nest, settings);
  return settings;
}

RunConditions makeHostRunConditions(const std::string& device, const Machine& sceneMachine,
                                    std::optional<int> threads, const TaskContext& context) {
  const std::string fingerprint = queryFingerprint(device);
  if (sceneMachine.fingerprint == fingerprint && !sceneMachine.isEdited)
    return {sceneMachine, fingerprint, threads};
  return {getHostMachine(device, context), fingerprint};
}

NamedSizes selectRunSizes(const Kernel& kernel, const LoopNest& nest,
                          const RunConditions& conditions) {
  const auto isUnspecified = [&](const Size& size) {
    return !size.value && !kernel.sizes.contains(size.name) && size.origin != Size::Origin::Threads;
  };
  NamedSizes sizes = kernel.sizes;
  if (std::ranges::none_of(nest.sizes, isUnspecified)) return sizes;
  for (std::uint64_t footprint = computeDefaultFootprint(conditions.machine) / 2;
       footprint > 4096 &&
       getEstimatedSeconds(analyzeWithModel(kernel, nest, sizes, conditions)) > maxCallSeconds;
       footprint /= 2) {
    const SizeValues values = resolveSizes(nest, kernel.sizes, footprint).values;
    for (std::size_t i = 0; i < values.size(); ++i)
      if (isUnspecified(nest.sizes[i])) sizes[nest.sizes[i].name] = values[i];
  }
  return sizes;
}

SweepPlan planMeasuredSweep(Kernel kernel, const LoopNest& nest, const std::string& requestedSize,
                            const RunConditions& conditions, const TaskContext& context) {
  const std::string size = selectSweepSize(nest, requestedSize);
  if (size.empty())
    throw InputError(translateMessage("kernel.no-size", {{"function", nest.function}}));
  const Analysis current = analyzeWithModel(kernel, nest, kernel.sizes, conditions);
  const Sweep sweep = computeSweep(current, nest, makeRunOptions(kernel), conditions.machine, size,
                                   {.stopToken = context.stopToken});
  const double maxBytes =
      std::min(getRunMemoryLimit() / 2, 4.0 * computeDefaultFootprint(conditions.machine));
  SweepPlan plan{.size = size, .currentSizes = current.sizes};
  kernel.sizes = current.sizes;
  for (const std::int64_t value : subsampleSweep(sweep)) {
    context.throwIfCancelled();
    kernel.sizes[size] = value;
    const Analysis modelAnalysis = analyzeWithModel(kernel, nest, kernel.sizes, conditions);
    if (value < 1 || modelAnalysis.counts.iterations == 0) continue;
    if (!plan.values.empty() && (getEstimatedSeconds(modelAnalysis) > maxCallSeconds ||
                                 computeRequiredMemory(nest, modelAnalysis.sizeValues) > maxBytes))
      break;
    plan.values.push_back(value);
  }
  return plan;
}

void recordMeasurement(Kernel& kernel, Measurement measurement) {
  std::erase_if(kernel.measurements, [&](const Measurement& old) {
    return !old.isSweepPoint && old.settings == measurement.settings &&
           old.threads == measurement.threads &&
           old.machineFingerprint == measurement.machineFingerprint;
  });
  kernel.measurements.push_back(std::move(measurement));
}

} // namespace rafter::inline workspace
