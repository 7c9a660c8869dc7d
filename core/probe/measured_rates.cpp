#include "core/probe/measured_rates.h"

#include "core/base/built_in_text.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace rafter::probe {
namespace {

// Digits beyond the noise only make a file hard to read.
double roundToGiga(double rate) {
  const double scale = std::pow(10, 4 - std::floor(std::log10(rate / 1e9)));
  return std::round(rate / 1e9 * scale) / scale;
}

template <typename RateEntry>
RateEntry applySpread(RateEntry entry, const BenchmarkResult& result) {
  entry.spread = std::round(result.spread * 1e4) / 1e4;
  entry.isUnstable = result.unstable;
  return entry;
}

// The best mix includes every other, so it is at least as fast as they were seen to be. Entries of
// other thread counts are final, and include the rates of addWidenedRates.
void raiseBestMixes(std::vector<ComputeRate>& entries, int threads) {
  for (ComputeRate& best : entries)
    for (const ComputeRate& other : entries)
      if (best.mix == InstructionMix::Best && other.mode() == best.mode() &&
          best.threads == threads && other.threads == threads && other.lanes <= best.lanes)
        best.gflops = std::max(best.gflops, other.gflops);
}

// Code in a 16-bit format can also convert its operands and compute in FP32, which is faster than
// the format's own instructions on some processors. Its roof is then the FP32 roof. Scalar code has
// FP32's ceilings either way.
void addWidenedRates(std::vector<ComputeRate>& entries, int threads) {
  const auto findBest = [&](ComputeMode mode) {
    std::optional<ComputeRate> best;
    for (const ComputeRate& entry : entries)
      if (entry.mode() == mode && entry.threads == threads &&
          (!best || entry.gflops > best->gflops))
        best = entry;
    return best;
  };
  for (const Precision precision : {Precision::Fp16, Precision::Bf16}) {
    const std::optional<ComputeRate> native = findBest(precision);
    std::optional<ComputeRate> widened = findBest(Precision::Fp32);
    if (!native || !widened) continue;
    for (ComputeRate ceiling : std::vector(entries)) {
      if (ceiling.precision != Precision::Fp32 || ceiling.threads != threads || ceiling.lanes != 1)
        continue;
      ceiling.name += ", in FP32";
      ceiling.precision = precision;
      entries.push_back(std::move(ceiling));
    }
    if (native->gflops >= widened->gflops) continue;
    widened->name = markTranslatable("widened to FP32");
    widened->precision = precision;
    widened->mix = InstructionMix::Best;
    widened->lanes.reset();
    entries.push_back(*widened);
  }
}

void addLatencies(Machine& machine, double hertz,
                  const std::map<InstructionSequence, double>& chainsPerSecond) {
  if (hertz <= 0) return;
  if (!chainsPerSecond.contains(InstructionSequence::Divide)) return;
  const auto computeLatencyCycles = [&](InstructionSequence sequence) {
    return std::max(1.0, std::round(hertz / chainsPerSecond.at(sequence)));
  };
  machine.latencies = {.add = computeLatencyCycles(InstructionSequence::Add),
                       .multiply = computeLatencyCycles(InstructionSequence::Multiply),
                       .divide = computeLatencyCycles(InstructionSequence::Divide)};
  if (chainsPerSecond.contains(InstructionSequence::Fma))
    machine.latencies->fma = computeLatencyCycles(InstructionSequence::Fma);
}

} // namespace

void addMeasuredRates(Machine& machine, const CoreCountPlan& coreCountPlan,
                      const std::vector<BenchmarkResult>& results) {
  double hertz = 0;
  std::map<InstructionSequence, double> chainsPerSecond;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const BenchmarkGroup& group = coreCountPlan.groups[i];
    const BenchmarkResult& result = results[i];
    if (result.rate <= 0) continue;
    if (const auto* compute = std::get_if<ComputeRate>(&group.target)) {
      machine.compute.push_back(applySpread(*compute, result));
      machine.compute.back().gflops = roundToGiga(result.rate);
    } else if (const auto* bandwidth = std::get_if<BandwidthRate>(&group.target)) {
      const MemoryPattern pattern =
          std::get<MemoryWork>(group.trials[result.bestTrial].work).pattern;
      machine.bandwidth.push_back(applySpread(*bandwidth, result));
      machine.bandwidth.back().pattern = getPatternInfo(pattern).name;
      machine.bandwidth.back().gbs = roundToGiga(result.rate);
    } else if (const auto* sample = std::get_if<SizeSample>(&group.target)) {
      machine.sizeCurve.push_back({sample->bytes, roundToGiga(result.rate)});
    } else if (const auto* latency = std::get_if<LatencyTarget>(&group.target)) {
      chainsPerSecond[latency->sequence] = result.rate / getSequenceFlops(latency->sequence);
    } else {
      hertz = result.rate; // the last reading, which is the one beside the latencies
      machine.clockGhz = std::max(machine.clockGhz.value_or(0), roundToGiga(hertz));
    }
  }
  raiseBestMixes(machine.compute, coreCountPlan.coreCount);
  addWidenedRates(machine.compute, coreCountPlan.coreCount);
  addLatencies(machine, hertz, chainsPerSecond);
}

} // namespace rafter::probe
