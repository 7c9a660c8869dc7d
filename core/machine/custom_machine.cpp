#include "core/machine/custom_machine.h"

#include "core/base/built_in_text.h"
#include "core/base/locale.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/machine/machine_json.h"
#include "core/machine/roofs.h"

#include <algorithm>
#include <cmath>

namespace rafter::inline machine {
namespace {

double checkInRange(double value, double minValue, double maxValue,
                    const std::string& quantityName) {
  if (std::isnan(value) || value < minValue || value > maxValue)
    throw InputError(translateMessage(
        "hardware.out-of-range",
        {{"quantity", quantityName}, {"min", minValue}, {"max", maxValue}, {"value", value}}));
  return value;
}

template <typename RateEntry>
void updateThreadCounts(std::vector<RateEntry>& entries, int oldCoreCount, int cores) {
  std::erase_if(entries, [&](const RateEntry& entry) {
    return entry.threads != oldCoreCount && entry.threads >= cores;
  });
  for (RateEntry& entry : entries)
    if (entry.threads == oldCoreCount) entry.threads = cores;
}

void addComputeRatesFromSpec(Machine& machine, const ProcessorSpec& spec, Precision precision) {
  const int lanes = spec.lanes > 1 ? spec.lanes * 8 / getElementBytes(precision) : spec.lanes;
  const double peak = spec.computePeakGflops() / spec.lanes * lanes;
  const InstructionMix mix = spec.fma ? InstructionMix::Fma : InstructionMix::AddMultiply;
  const auto add = [&](const char* name, InstructionMix entryMix, int entryLanes, double gflops) {
    machine.compute.push_back(
        {name, precision, entryMix, entryLanes, spec.cores,
         checkInRange(gflops, minRate, maxRate, translateMessage("hardware.peak"))});
  };
  add("peak", mix, lanes, peak);
  if (spec.fma) add("no FMA", InstructionMix::AddMultiply, lanes, peak / 2);
  if (lanes > 1) add("scalar", mix, 1, peak / lanes);
}

} // namespace

Machine setPeakRate(Machine machine, double gflops) {
  checkInRange(gflops, minRate, maxRate, translateMessage("hardware.peak"));
  if (const auto roof = selectRoofs(machine, Precision::Any, machine.cores).compute)
    return scaleCompute(std::move(machine), Precision::Any, gflops / roof->gflops);
  machine.compute.push_back(
      {.name = "peak", .precision = Precision::Any, .threads = machine.cores, .gflops = gflops});
  return machine;
}

Machine setDramBandwidth(Machine machine, double gbs) {
  checkInRange(gbs, minRate, maxRate, translateMessage("hardware.bandwidth"));
  if (const auto roof =
          selectRoofs(machine, Precision::Any, machine.cores).bandwidth[MemoryLevel::Dram])
    return scaleBandwidth(std::move(machine), MemoryLevel::Dram, gbs / roof->gbs);
  machine.bandwidth.push_back({.pattern = "sustained", .threads = machine.cores, .gbs = gbs});
  return machine;
}

Machine setCoreCount(Machine machine, int cores) {
  checkInRange(cores, 1, maxCoreCount, translateMessage("hardware.core-count"));
  if (cores == machine.cores) return machine;
  updateThreadCounts(machine.compute, machine.cores, cores);
  updateThreadCounts(machine.bandwidth, machine.cores, cores);
  for (Cache& cache : machine.caches) {
    const bool sharedByAll = cache.sharedByCores > 1 && cache.sharedByCores == machine.cores;
    cache.sharedByCores = sharedByAll ? cores : std::min(cache.sharedByCores, cores);
  }
  machine.cores = cores;
  machine.topology.reset();
  return machine;
}

std::string ProcessorSpec::formatDerivation() const {
  return translateMessage(fma ? "spec.peak-with-fma" : "spec.peak",
                          {{"clock", formatNumber(clockGhz, 6)},
                           {"cores", makeMessage("machine.cores", {{"count", cores}})},
                           {"lanes", makeMessage("spec.lanes", {{"count", lanes}})},
                           {"pipes", makeMessage("spec.pipes", {{"count", pipes}})},
                           {"gflops", computePeakGflops()}}) +
         "\n" +
         translateMessage("spec.bandwidth", {{"count", channels},
                                             {"transfers", megaTransfers},
                                             {"bytes", channelBytes},
                                             {"gbs", computeBandwidthGbs()}});
}

Machine applyProcessorSpec(Machine machine, const ProcessorSpec& spec) {
  checkInRange(spec.lanes, 1, 4096, translateMessage("hardware.lane-count"));
  machine = setCoreCount(std::move(machine), spec.cores);
  machine.clockGhz = checkInRange(spec.clockGhz, 0.001, 1000, translateMessage("hardware.clock"));
  machine.compute.clear();
  for (const Precision precision : {Precision::Fp64, Precision::Fp32})
    addComputeRatesFromSpec(machine, spec, precision);
  machine.bandwidth = {{.pattern = "nominal",
                        .threads = spec.cores,
                        .gbs = checkInRange(spec.computeBandwidthGbs(), minRate, maxRate,
                                            translateMessage("hardware.bandwidth"))}};
  const ScopedLocale english(englishLocaleId); // a machine's text is saved
  machine.sizeCurve.clear();
  machine.conditions.clear();
  machine.fingerprint.clear();
  machine.measuredOn.clear();
  machine.instructionSet.clear();
  machine.isEdited = false;
  machine.id.clear();
  machine.source = spec.formatDerivation();
  machine.warning = markTranslatable("These rates are nominal: real code reaches less.");
  return machine;
}

} // namespace rafter::inline machine
