#include "core/analysis/analysis.h"

#include "core/analysis/bound.h"
#include "core/analysis/estimate.h"
#include "core/analysis/estimate_tlb.h"
#include "core/analysis/python_runtime.h"
#include "core/base/message.h"
#include "core/dependence/parallel.h"
#include "core/kernel/product_block.h"
#include "core/kernel/thread_teams.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace rafter::inline analysis {
namespace {

void addAssumptions(Analysis& analysis, const std::vector<Message>& newAssumptions) {
  for (const Message& assumption : newAssumptions)
    if (!std::ranges::contains(analysis.assumptions, assumption))
      analysis.assumptions.push_back(assumption);
}

void applyRoofs(Analysis& analysis, const Workload& work, const Machine& machine) {
  KernelRoofs selected = selectKernelRoofs(machine, analysis.computeMode(), analysis.threads,
                                           analysis.counts, !work.scheduleSeconds);
  analysis.roofs = std::move(selected.roofs);
  analysis.hasMixedRoof = selected.hasMixedRoof;
  analysis.link = work.link;
  analysis.bound = computeBound(work, analysis.roofs);
  addAssumptions(analysis, analysis.roofs.assumptions);

  std::optional<MemoryLevel> outermost;
  for (const MemoryLevel level : allLevels) {
    analysis.intensity[level].reset();
    if (work.bytes[level] <= 0) continue;
    outermost = level;
    if (work.flops > 0) analysis.intensity[level] = work.flops / work.bytes[level];
  }
  analysis.markerLevel = outermost.value_or(MemoryLevel::Dram);
  analysis.residentLevel.reset();
  if (analysis.markerLevel == MemoryLevel::Dram) return;
  if (analysis.fromCode) analysis.residentLevel = outermost;
  if (!analysis.roofs.bandwidth[*outermost])
    addAssumptions(analysis,
                   {makeMessage("roofs.no-bandwidth", {{"level", getLevelName(*outermost)}})});
  analysis.markerLevel = analysis.bound.level.value_or(*outermost);
}

void addLinkTraffic(Workload& work, Analysis& analysis, const Machine& machine,
                    const std::string& linkName, double bytes) {
  if (bytes <= 0) return;
  if (const LinkRate* rate = findLink(machine, linkName))
    work.link = LinkTraffic{*rate, bytes};
  else
    addAssumptions(analysis,
                   {linkName.empty() ? makeMessage("link.none")
                                     : makeMessage("link.missing", {{"link", linkName}})});
}

// Each array that is read is copied in whole, and each that is written is copied back. Returns the
// larger of the two totals.
double computeLinkBytes(const LoopNest& nest, const SizeValues& sizes) {
  std::set<int> loadedArrays;
  std::set<int> storedArrays;
  forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain&) {
    if (!operation.access) return;
    const Array& array = nest.arrays[static_cast<std::size_t>(operation.access->array)];
    if (array.space == AddressSpace::Global &&
        array.storageKind != Array::StorageKind::KernelAllocated)
      (operation.kind == Operation::Kind::Store ? storedArrays : loadedArrays)
          .insert(operation.access->array);
  });
  const std::vector<ArrayShape> shapes = computeArrayShapes(nest, sizes);
  const auto sumBytes = [&](const std::set<int>& arrays) {
    double bytes = 0;
    for (const int array : arrays)
      bytes += static_cast<double>(shapes[static_cast<std::size_t>(array)].bytes);
    return bytes;
  };
  return std::max(sumBytes(loadedArrays), sumBytes(storedArrays));
}

Workload computeCodeWorkload(const Analysis& analysis, const Machine& machine) {
  Workload work{.flops = static_cast<double>(analysis.counts.flops)};
  for (const MemoryLevel level : allLevels)
    if (const auto& traffic = analysis.traffic.levels[level])
      work.bytes[level] = traffic->bytes.total();
  if (machine.kind == MachineKind::Fpga && analysis.pipeline && machine.clockGhz) {
    work.scheduleSeconds = analysis.pipeline->computeSeconds(*machine.clockGhz);
    work.scheduleStalls = analysis.pipeline->stalls;
  }
  return work;
}

double requireNonNegative(double value, std::string_view name) {
  if (!std::isfinite(value) || value < 0)
    throw InputError(
        translateMessage("kernel.negative-amount", {{"quantity", name}, {"value", value}}));
  return value;
}

// An intensity without a flop count denotes one flop and the corresponding bytes.
Workload computeNumericWorkload(const NumericKernel& kernel) {
  Workload work{
      .flops = requireNonNegative(kernel.flops.value_or(1), translateMessage("kernel.flop-count"))};
  for (const MemoryLevel level : allLevels) {
    if (kernel.flops && kernel.bytes[level]) {
      work.bytes[level] =
          requireNonNegative(*kernel.bytes[level], translateMessage("kernel.byte-count"));
    } else if (const std::optional<double> intensity = kernel.intensity[level]) {
      if (!std::isnormal(*intensity) || *intensity < 0)
        throw InputError(translateMessage("kernel.invalid-intensity", {{"value", *intensity}}));
      work.bytes[level] = work.flops / *intensity;
    }
  }
  const double linkBytes = requireNonNegative(kernel.flops ? kernel.linkBytes.value_or(0) : 0,
                                              translateMessage("kernel.link-byte-count"));
  if (std::ranges::max(work.bytes.values) <= 0 && linkBytes <= 0)
    throw InputError(translateMessage("kernel.no-bytes"), translateMessage("kernel.no-bytes-hint"));
  return work;
}

} // namespace

std::uint64_t computeDefaultFootprint(const Machine& machine) {
  std::uint64_t cacheBytes = 0;
  for (const Cache& cache : machine.caches) {
    const int sharingCores = std::max(1, cache.sharedByCores);
    const int instances = (machine.cores + sharingCores - 1) / sharingCores;
    cacheBytes = std::max(cacheBytes, cache.bytes * static_cast<std::uint64_t>(instances));
  }
  return std::max(8 * cacheBytes, std::uint64_t{128} << 20U);
}

Analysis analyze(const LoopNest& nest, const NamedSizes& sizes, const KernelOptions& options,
                 const Machine& machine, std::optional<int> threads, const TaskContext& context) {
  Analysis analysis{.fromCode = true, .headersHash = nest.headersHash};
  analysis.threads = clampThreadCount(machine, threads);
  ResolvedSizes chosen = resolveSizes(
      nest,
      addDefaultProductBlock(nest, addDefaultTeamSize(nest, sizes, analysis.threads), machine),
      computeDefaultFootprint(machine));
  analysis.sizeValues = std::move(chosen.values);
  analysis.sizeAssumptions = std::move(chosen.assumptions);
  for (std::size_t i = 0; i < nest.sizes.size(); ++i)
    analysis.sizes[nest.sizes[i].name] = analysis.sizeValues[i];
  analysis.counts = computeCounts(nest, analysis.sizeValues, options.rule);
  context.throwIfCancelled();

  Parallelism parallelism;
  if (analysis.threads > 1)
    parallelism.serialReason = findRuntimeSerialReason(nest, analysis.sizeValues, machine);
  if (analysis.threads > 1 && parallelism.serialReason.empty())
    parallelism = findParallelism(nest, analysis.sizeValues, context);
  if (!parallelism.serialReason.empty()) {
    analysis.threads = 1;
    analysis.serialReason = std::move(parallelism.serialReason);
  }
  if (const auto team = findLargestTeam(nest, analysis.sizeValues, parallelism.loops))
    analysis.threads = static_cast<int>(std::min<std::int64_t>(analysis.threads, *team));
  analysis.pipeline =
      computePipelineCeiling(nest, analysis.sizeValues, machine, options.reorderSums, context);
  context.throwIfCancelled();

  const TrafficOptions trafficOptions{.method = options.method,
                                      .threads = analysis.threads,
                                      .parallelLoops = std::move(parallelism.loops),
                                      .cold = options.cold,
                                      .writeAllocate =
                                          machine.writeAllocate && !options.streamingStores,
                                      .indirect = options.indirect};
  analysis.traffic =
      computeTraffic(nest, analysis.sizeValues, analysis.counts, machine, trafficOptions, context);
  analysis.tlbMisses = countTlbMisses(nest, analysis, machine, trafficOptions, context);
  return recomputeBound(machine, std::move(analysis), nest, options);
}

Analysis recomputeBound(const Machine& machine, Analysis analysis, const LoopNest& nest,
                        const KernelOptions& options) {
  Counts& counts = analysis.counts;
  if (counts.rule != options.rule) counts = computeCounts(nest, analysis.sizeValues, options.rule);
  analysis.precision = counts.precision;
  analysis.unit = counts.unit;
  Workload work = computeCodeWorkload(analysis, machine);
  analysis.flops = work.flops;
  analysis.arithmeticIntensity.reset();
  if (counts.flops > 0 && counts.ruleBytes > 0)
    analysis.arithmeticIntensity = work.flops / static_cast<double>(counts.ruleBytes);

  analysis.assumptions.clear();
  addAssumptions(analysis, nest.assumptions);
  addAssumptions(analysis, analysis.sizeAssumptions);
  addAssumptions(analysis, counts.assumptions);
  if (!analysis.serialReason.empty()) addAssumptions(analysis, {analysis.serialReason});
  addAssumptions(analysis, analysis.traffic.assumptions);
  if (!options.link.empty())
    addLinkTraffic(work, analysis, machine, options.link,
                   computeLinkBytes(nest, analysis.sizeValues));
  if (work.link)
    addAssumptions(analysis, {makeMessage("link.whole-arrays", {{"link", options.link}})});
  applyRoofs(analysis, work, machine);
  if (analysis.bound.seconds && counts.iterations > 0)
    analysis.bound.iterationsPerSecond =
        static_cast<double>(counts.iterations) / *analysis.bound.seconds;
  analysis.estimate = estimatePerformance(analysis, nest, options, machine);
  addRuntimeOverhead(analysis, nest, machine);
  return analysis;
}

Analysis analyze(const NumericKernel& kernel, const Machine& machine, std::optional<int> threads,
                 const NamedSizes& sizes) {
  Analysis analysis{.formulas = kernel.formulas,
                    .precision = kernel.precision,
                    .unit = kernel.unit,
                    .threads = clampThreadCount(machine, threads)};
  for (const std::string& name : listSizeNames(kernel)) {
    const auto given = sizes.find(name);
    if (given == sizes.end())
      addAssumptions(analysis, {makeMessage("sizes.formula-default",
                                            {{"name", name}, {"value", defaultFormulaSize}})});
    else if (given->second < 0)
      throw InputError(
          translateMessage("kernel.negative-size", {{"name", name}, {"value", given->second}}));
    analysis.sizes[name] = given == sizes.end() ? defaultFormulaSize : given->second;
  }
  const NumericKernel numbers = evaluateFormulas(kernel, analysis.sizes);
  Workload work = computeNumericWorkload(numbers);
  if (numbers.flops)
    addLinkTraffic(work, analysis, machine, numbers.link, numbers.linkBytes.value_or(0));
  analysis.flops = numbers.flops;
  analysis.traffic.isFinal = true;
  applyRoofs(analysis, work, machine);
  if (numbers.flops) {
    for (const MemoryLevel level : allLevels)
      if (work.bytes[level] > 0)
        analysis.traffic.levels[level] = LevelTraffic{.bytes = {.read = work.bytes[level]}};
  } else {
    analysis.bound.seconds.reset();
  }
  analysis.estimate = estimatePerformance(analysis, numbers);
  return analysis;
}

bool isEqualExceptRoofs(const Machine& lhs, const Machine& other) {
  return lhs.kind == other.kind && lhs.cores == other.cores && lhs.caches == other.caches &&
         lhs.writeAllocate == other.writeAllocate && lhs.latencies == other.latencies &&
         lhs.accessCosts == other.accessCosts && lhs.fpga == other.fpga && lhs.gpu == other.gpu &&
         lhs.clockGhz == other.clockGhz;
}

} // namespace rafter::inline analysis
