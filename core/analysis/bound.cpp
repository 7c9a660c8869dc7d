#include "core/analysis/bound.h"

#include "core/base/message.h"
#include "core/machine/display_names.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace rafter::inline analysis {
namespace {

// The compute roof becomes the scalar peak, without FMA if there is such a figure.
void removeSimdRoofs(Roofs& roofs) {
  std::vector<ComputeRate>& figures = roofs.computeCeilings;
  if (roofs.compute) figures.insert(figures.begin(), *roofs.compute);
  std::erase_if(figures,
                [](const ComputeRate& figure) { return figure.lanes != 1 || figure.isReference; });
  const auto isUnfused = [](const ComputeRate& figure) {
    return figure.mix == InstructionMix::AddMultiply;
  };
  // Divisions alone or a dependency chain are no upper bound for other code.
  const auto isPeak = [](const ComputeRate& figure) {
    return figure.mix == InstructionMix::Best || figure.mix == InstructionMix::Fma;
  };
  auto roof = std::ranges::find_if(figures, isUnfused);
  if (roof == figures.end()) roof = std::ranges::find_if(figures, isPeak);
  roofs.compute.reset();
  if (roof != figures.end()) roofs.compute = *roof;
  figures.erase(figures.begin(), roofs.compute ? std::next(roof) : roof);
  roofs.assumptions.emplace_back(roofs.compute ? makeMessage("roofs.long-double")
                                               : makeMessage("roofs.long-double-no-scalar-rate"));
}

// The roof of the format with the most flops is no upper bound if the other flops have a faster
// roof, or run on other units. In that case, raises it to the rate of the mix and returns true.
bool raiseRoofForMixedFormats(Roofs& roofs, const Counts& counts, const Machine& machine,
                              int threads) {
  constexpr double minRateRatio = 1.01; // a few scalar operations do not rename the roof
  if (!roofs.compute || counts.flopsByMode.size() < 2) return false;
  // A CPU's vector formats share their ports, so their times add. A GPU has a pipe for each roof.
  std::map<ComputeMode, double> nanosecondsByPipe;
  for (const auto& [mode, flops] : counts.flopsByMode) {
    const std::optional<ComputeRate> rate = selectRoofs(machine, mode, threads).compute;
    if (!rate) continue;
    ComputeMode pipe = rate->mode();
    if (machine.kind != MachineKind::Gpu || pipe.unit == ComputeUnit::Matrix)
      pipe.precision = Precision::Any;
    nanosecondsByPipe[pipe] += static_cast<double>(flops) / rate->gflops;
  }
  const double gflops =
      static_cast<double>(counts.flops) / std::ranges::max(std::views::values(nanosecondsByPipe));
  if (gflops < minRateRatio * roofs.compute->gflops) return false;
  roofs.assumptions.push_back(
      makeMessage(machine.kind == MachineKind::Gpu ? "roofs.mixed-concurrent" : "roofs.mixed",
                  {{"mode", describeComputeMode(roofs.compute->mode())},
                   {"ratio", gflops / roofs.compute->gflops}}));
  roofs.compute->name = "mixed formats";
  roofs.compute->gflops = gflops;
  return true;
}

} // namespace

int clampThreadCount(const Machine& machine, std::optional<int> threads) {
  return std::clamp(threads.value_or(machine.cores), 1, std::max(1, machine.cores));
}

KernelRoofs selectKernelRoofs(const Machine& machine, ComputeMode mode, int threads,
                              const Counts& counts, bool allowsMixedRoof) {
  threads = clampThreadCount(machine, threads);
  KernelRoofs selected{.roofs = selectRoofs(machine, mode, threads)};
  if (counts.isLongDouble)
    removeSimdRoofs(selected.roofs);
  else if (allowsMixedRoof)
    selected.hasMixedRoof = raiseRoofForMixedFormats(selected.roofs, counts, machine, threads);
  return selected;
}

Bound computeBound(const Workload& work, const Roofs& roofs) {
  constexpr double giga = 1e9;
  Bound bound{.kind = Bound::Kind::Compute};

  double transferSeconds = 0;
  for (const MemoryLevel level : allLevels) {
    if (!roofs.bandwidth[level] || work.bytes[level] <= 0) continue;
    const double seconds = work.bytes[level] / (roofs.bandwidth[level]->gbs * giga);
    if (seconds < transferSeconds) continue;
    transferSeconds = seconds;
    bound.tightestLevel = level;
  }

  double computeSeconds = 0;
  if (work.scheduleSeconds) {
    computeSeconds = *work.scheduleSeconds;
    if (work.scheduleStalls) bound.kind = Bound::Kind::Dependency;
  } else if (roofs.compute) {
    computeSeconds = work.flops / (roofs.compute->gflops * giga);
  }

  if (work.link) {
    const double linkSeconds = work.link->bytes / (work.link->rate.gbs * giga);
    if (linkSeconds > std::max(transferSeconds, computeSeconds * (1 + 1e-12))) {
      bound.kind = Bound::Kind::Link;
      bound.seconds = linkSeconds;
      if (work.flops > 0) bound.gflops = work.flops / work.link->bytes * work.link->rate.gbs;
      return bound;
    }
  }

  // At the ridge itself the peak is reached, whichever way the two divisions were rounded.
  const bool isTransferBound = transferSeconds > computeSeconds * (1 + 1e-12);
  if (isTransferBound) {
    bound.kind = Bound::Kind::Bandwidth;
    bound.level = bound.tightestLevel;
  }
  const double seconds = isTransferBound ? transferSeconds : computeSeconds;
  if (seconds <= 0) return bound;
  bound.seconds = seconds;
  if (work.flops <= 0) return bound;
  // Computed from the roof itself, to avoid rounding error in round values.
  if (bound.level)
    bound.gflops = work.flops / work.bytes[*bound.level] * roofs.bandwidth[*bound.level]->gbs;
  else
    bound.gflops = work.scheduleSeconds ? work.flops / seconds / giga : roofs.compute->gflops;
  return bound;
}

} // namespace rafter::inline analysis
