#include "core/figure/units.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/axes.h"
#include "core/wording/arithmetic.h"

#include <algorithm>

namespace rafter::figure {

std::string DisplayUnits::intensityUnit() const {
  if (iterations)
    return translateMessage(inverted ? "unit.byte-per-iteration" : "unit.iterations-per-byte");
  return translateMessage(inverted ? "unit.byte-per-flop" : "unit.flop-per-byte");
}

std::string DisplayUnits::rateUnit() const {
  if (iterations && clockGhz) return translateMessage("unit.iterations-per-cycle");
  if (iterations)
    return translateMessage(millions ? "unit.million-iterations" : "unit.billion-iterations");
  return clockGhz ? translateMessage("unit.flop-per-cycle") : "GFLOP/s";
}

RatePrefix DisplayUnits::selectAxisPrefix(double bottom, double top) const {
  if (!isFlopsPerSecond()) return {};
  return selectRatePrefix(std::max(std::min(top / 2.1, bottom * 128), top / 66));
}

std::string DisplayUnits::formatIntensityValue(double intensity) const {
  return formatNumber(toDisplayIntensity(intensity));
}

std::string DisplayUnits::formatRateValue(double rate) const {
  return formatRoofValue(toDisplayRate(rate));
}

std::string DisplayUnits::formatRate(double rate) const {
  if (isFlopsPerSecond()) return formatFlopRate(rate);
  if (iterations && !clockGhz)
    return translateMessage(rate < 1 ? "rate.million-iterations" : "rate.billion-iterations",
                            {{"rate", rate < 1 ? rate * 1e3 : rate}});
  return formatRateValue(rate) + " " + rateUnit();
}

std::string DisplayUnits::formatBandwidth(double gbs) const {
  return clockGhz ? translateMessage("unit.bytes-per-cycle",
                                     {{"rate", formatRoofValue(gbs / *clockGhz)}})
                  : formatByteRate(gbs);
}

bool areClocksKnown(const Scene& scene) {
  const auto hasClock = [](const Machine& machine) {
    return isPlottable(machine.clockGhz.value_or(0));
  };
  return hasClock(scene.machine) && std::ranges::all_of(scene.overlays, hasClock);
}

const Analysis* findVisibleAnalysis(const Kernel& kernel, const Results& results) {
  const auto found = results.find(kernel.id);
  return kernel.visible && found != results.end() ? found->second.analysis.get() : nullptr;
}

bool mustCountIterations(const Scene& scene, const Results& results) {
  return scene.machine.kind == MachineKind::Fpga &&
         std::ranges::any_of(scene.kernels, [&](const Kernel& kernel) {
           const Analysis* analysis = findVisibleAnalysis(kernel, results);
           return analysis != nullptr && analysis->fromCode && analysis->counts.flops == 0;
         });
}

DisplayUnits selectUnits(const Scene& scene, const Results& results) {
  const ViewSettings& view = scene.view;
  const bool iterations = view.countIterations || mustCountIterations(scene, results);
  return {.iterations = iterations,
          .millions = iterations && scene.machine.kind == MachineKind::Fpga,
          .inverted = view.bytesPerFlop,
          .useDecades = view.decadeTicks,
          .clockGhz =
              view.perCycle && areClocksKnown(scene) ? scene.machine.clockGhz : std::nullopt};
}

} // namespace rafter::figure
