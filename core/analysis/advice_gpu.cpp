#include "core/analysis/advice_gpu.h"

#include "core/analysis/sweep_variants.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rafter::inline analysis {
namespace {

constexpr double minGpuGain = 1.1;

// Returns `nest` with the uses of the x and y indices of a thread exchanged, in blocks of the same
// shape. Null if it has no such pair of indices.
std::optional<LoopNest> swapThreadIndices(LoopNest nest, const GpuLaunch& launch) {
  std::array<Loop*, 2> loops{};
  transformNodes(nest.body, [&](Node& node) {
    auto* loop = std::get_if<Loop>(&node);
    if (loop == nullptr || !loop->gridIndex || loop->gridIndex->axis > 1) return;
    const GridIndex::Role role = loop->gridIndex->role;
    if (role == GridIndex::Role::Item ||
        (role == GridIndex::Role::Local && launch.blockSize[0] == launch.blockSize[1]))
      loops[static_cast<std::size_t>(loop->gridIndex->axis)] = loop;
  });
  const auto [inner, outer] = loops;
  if (inner == nullptr || outer == nullptr || outer->body.size() != 1 ||
      std::get_if<Loop>(outer->body.data()) != inner)
    return std::nullopt;
  std::swap(inner->id, outer->id);
  std::swap(inner->tripCount, outer->tripCount);
  std::swap(nest.gridAxes[0].firstThread, nest.gridAxes[1].firstThread);
  return nest;
}

// Changes the cost of `access` to that of consecutive addresses, and its array's traffic with it.
void coalesceAccess(WarpAccess& access, Traffic& traffic) {
  RequestCost& cost = access.total;
  const double savedBytes = (cost.sectors - cost.contiguousSectors) * gpuSectorBytes;
  cost.sectors = cost.contiguousSectors;
  cost.partialSectors = 0;
  cost.lines = std::max(cost.requests, cost.sectors * gpuSectorBytes / gpuLineBytes);
  cost.bankCycles = cost.conflictFreeCycles;

  const auto array = static_cast<std::size_t>(access.array);
  traffic.gpu->dramLineCounts[array] = {};
  const auto direction = access.isStore ? &Transfers::written : &Transfers::read;
  const double limit = traffic.levels[MemoryLevel::L1]->byArray[array].*direction - savedBytes;
  for (std::optional<LevelTraffic>& level : traffic.levels.values) {
    if (!level) continue;
    Transfers& transfers = level->byArray[array];
    transfers.*direction = std::min(transfers.*direction, limit);
    if (access.isStore) transfers.writeAllocated = 0;
    level->bytes = sumTransfers(level->byArray);
  }
}

class GpuAdviceGenerator {
public:
  GpuAdviceGenerator(const Analysis& analysis, const LoopNest& nest, const KernelOptions& options,
                     const Machine& machine, const TaskContext& context)
      : baseline_(analysis), execution_(*analysis.traffic.gpu), nest_(nest), options_(options),
        machine_(machine), context_(context) {}

  std::vector<Advice> run() {
    tryCoalescing();
    tryRemovingBankConflicts();
    tryMoreThreads();
    return std::move(advice_);
  }

private:
  double computeEstimateGain(const Analysis& changed) const {
    return *baseline_.estimate->seconds / *changed.estimate->seconds;
  }

  // Returns the access that satisfies `predicate` and takes the most L1 cycles, or null.
  const WarpAccess* findCostliestAccess(bool (WarpAccess::*predicate)() const) const {
    const WarpAccess* costliest = nullptr;
    for (const WarpAccess& access : execution_.accesses)
      if ((access.*predicate)() &&
          (costliest == nullptr || access.countL1Cycles() > costliest->countL1Cycles()))
        costliest = &access;
    return costliest;
  }

  // Applies `edit` to each access to the array of `named`.
  double computeEditGain(const WarpAccess& named, const auto& edit) const {
    Analysis changed = baseline_;
    for (WarpAccess& access : changed.traffic.gpu->accesses)
      if (access.array == named.array) edit(access, changed.traffic);
    return computeEstimateGain(recomputeBound(machine_, std::move(changed), nest_, options_));
  }

  double computeSwapGain() const {
    const std::optional<LoopNest> swapped = swapThreadIndices(nest_, execution_.launch);
    if (!swapped) return 1;
    const VariantAnalyzer variantAnalyzer(baseline_, nest_, options_, machine_, context_);
    VariantAnalyzer::Configuration change = variantAnalyzer.getBaseline();
    change.nest = &*swapped;
    return computeEstimateGain(variantAnalyzer.analyzeVariant(change));
  }

  void tryCoalescing() {
    const WarpAccess* costliest = findCostliestAccess(&WarpAccess::isUncoalesced);
    if (costliest == nullptr) return;
    const auto addAdvice = [&](Message change, double gain) {
      const RequestCost& cost = costliest->total;
      advice_.push_back({std::move(change),
                         makeMessage("effect.gpu-coalesced",
                                     {{"sectors", cost.sectors / cost.requests},
                                      {"contiguous", cost.contiguousSectors / cost.requests},
                                      {"gain", gain}}),
                         gain});
    };
    const double swapGain = computeSwapGain();
    if (swapGain >= minGpuGain)
      addAdvice(makeMessage("advice.gpu-swap-indices", {{"access", costliest->text}}), swapGain);
    const double gain = computeEditGain(*costliest, [](WarpAccess& access, Traffic& traffic) {
      if (access.isUncoalesced()) coalesceAccess(access, traffic);
    });
    if (gain >= minGpuGain * std::max(1.0, swapGain))
      addAdvice(makeMessage("advice.gpu-coalesce", {{"access", costliest->text}}), gain);
  }

  void tryRemovingBankConflicts() {
    const WarpAccess* costliest = findCostliestAccess(&WarpAccess::hasBankConflicts);
    if (costliest == nullptr) return;
    const double gain = computeEditGain(*costliest, [](WarpAccess& access, Traffic&) {
      access.total.bankCycles = access.total.conflictFreeCycles;
    });
    if (gain < minGpuGain) return;
    const RequestCost& cost = costliest->total;
    advice_.push_back(
        {makeMessage("advice.gpu-bank-conflicts", {{"access", costliest->text}}),
         makeMessage("effect.gpu-bank-conflicts",
                     {{"ways", cost.bankCycles / cost.conflictFreeCycles}, {"gain", gain}}),
         gain});
  }

  // Divides the same warp requests among enough blocks to fill the GPU.
  void tryMoreThreads() {
    const GpuLaunch& launch = execution_.launch;
    const double factor =
        std::floor(1.0 * machine_.gpu->smCount * launch.residentBlocksPerSm / launch.countBlocks());
    if (factor < 2) return;
    Analysis changed = baseline_;
    changed.traffic.gpu->launch.gridSize[0] *= static_cast<std::int64_t>(factor);
    const double gain =
        computeEstimateGain(recomputeBound(machine_, std::move(changed), nest_, options_));
    const double threadsPerBlock = static_cast<double>(launch.countThreadsPerBlock());
    const auto threadCount = static_cast<std::int64_t>(launch.countBlocks() * threadsPerBlock);
    if (gain < minGpuGain || std::cmp_less(baseline_.counts.iterations, 2 * threadCount)) return;
    advice_.push_back(
        {makeMessage("advice.gpu-more-blocks",
                     {{"count", static_cast<std::int64_t>(launch.countBlocks())},
                      {"blocks", static_cast<std::int64_t>(launch.countBlocks() * factor)}}),
         makeMessage("effect.gain", {{"gain", gain}}), gain});
  }

  const Analysis& baseline_;
  const GpuExecution& execution_;
  const LoopNest& nest_;
  const KernelOptions& options_;
  const Machine& machine_;
  const TaskContext& context_;
  std::vector<Advice> advice_;
};

} // namespace

std::vector<Advice> computeGpuAdvice(const Analysis& analysis, const LoopNest& nest,
                                     const KernelOptions& options, const Machine& machine,
                                     const TaskContext& context) {
  if (!analysis.traffic.gpu || !analysis.estimate) return {};
  return GpuAdviceGenerator(analysis, nest, options, machine, context).run();
}

} // namespace rafter::inline analysis
