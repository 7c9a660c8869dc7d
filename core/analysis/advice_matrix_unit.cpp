#include "core/analysis/advice_matrix_unit.h"

#include "core/analysis/bound.h"
#include "core/base/message.h"
#include "core/machine/display_names.h"

namespace rafter::inline analysis {

std::optional<Advice> computeMatrixUnitAdvice(const Analysis& analysis, const Machine& machine) {
  const Counts& counts = analysis.counts;
  const bool hasFewMultiplyAdds =
      analysis.fromCode && counts.mix.fmas + counts.mix.fusablePairs <= counts.flops / 4;
  if (analysis.roofs.mode.unit == ComputeUnit::Matrix || !analysis.roofs.compute ||
      !analysis.bound.gflops || hasFewMultiplyAdds)
    return std::nullopt;
  Roofs roofs = selectRoofs(machine, {analysis.precision, ComputeUnit::Matrix}, analysis.threads);
  if (roofs.mode.unit != ComputeUnit::Matrix && analysis.precision == Precision::Fp32)
    roofs = selectRoofs(machine, {Precision::Tf32, ComputeUnit::Matrix}, analysis.threads);
  if (roofs.mode.unit != ComputeUnit::Matrix || !roofs.compute) return std::nullopt;

  Workload work{.flops = analysis.flops.value_or(1), .link = analysis.link};
  for (const MemoryLevel level : allLevels)
    if (const std::optional<double> intensity = analysis.intensity[level])
      work.bytes[level] = work.flops / *intensity;
  const Bound bound = computeBound(work, roofs);
  const double gain = bound.gflops.value_or(0) / *analysis.bound.gflops;
  Message change = makeMessage("advice.matrix-unit", {{"roof", describeComputeMode(roofs.mode)},
                                                      {"tflops", roofs.compute->gflops / 1000}});
  if (gain < minReportedGain) return Advice{std::move(change), describeBottleneck(bound)};
  return Advice{std::move(change), makeMessage("effect.gain", {{"gain", gain}}), gain};
}

} // namespace rafter::inline analysis
