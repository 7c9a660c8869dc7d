#include "core/lesson/placeholder_values.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/units.h"
#include "core/wording/measured.h"
#include "core/wording/run_estimate.h"
#include "core/wording/verdict.h"

#include <algorithm>
#include <set>

namespace rafter::inline lesson::facts {
namespace {

using OptionalValue = std::optional<PlaceholderValue>;

OptionalValue makeNumberValue(std::optional<double> value) {
  return value ? OptionalValue({formatNumber(*value), value}) : std::nullopt;
}

// With the digits that the chart gives it.
OptionalValue makeRateValue(std::optional<double> value) {
  return value ? OptionalValue({figure::DisplayUnits{}.formatRateValue(*value), value})
               : std::nullopt;
}

OptionalValue makeTextValue(std::string text) {
  return text.empty() ? std::nullopt : OptionalValue(PlaceholderValue{std::move(text)});
}

OptionalValue makeDurationValue(std::optional<double> seconds) {
  return seconds ? OptionalValue({formatSeconds(*seconds), seconds}) : std::nullopt;
}

OptionalValue makePerIterationValue(const PlaceholderContext& context, double total) {
  return makeNumberValue(divideByIterations(*context.analysis, total));
}

OptionalValue getCountPerIteration(const PlaceholderContext& context,
                                   std::uint64_t Counts::* total) {
  if (!context.analysis->fromCode) return std::nullopt;
  return makePerIterationValue(context, static_cast<double>(context.analysis->counts.*total));
}

std::optional<MemoryLevel> parseLevelArgument(const PlaceholderContext& context) {
  if (context.argument.empty()) return MemoryLevel::Dram;
  const auto found = std::ranges::find(allLevels, context.argument, getLevelName);
  return found == allLevels.end() ? std::nullopt : std::optional(*found);
}

OptionalValue getPeak(const PlaceholderContext& context) {
  return context.roofs.compute ? makeRateValue(context.roofs.compute->gflops) : std::nullopt;
}

OptionalValue getBandwidth(const PlaceholderContext& context) {
  const auto level = parseLevelArgument(context);
  if (!level || !context.roofs.bandwidth[*level]) return std::nullopt;
  return makeRateValue(context.roofs.bandwidth[*level]->gbs);
}

OptionalValue getRidge(const PlaceholderContext& context) {
  const OptionalValue top = getPeak(context);
  const OptionalValue slope = getBandwidth(context);
  return top && slope ? makeNumberValue(*top->number / *slope->number) : std::nullopt;
}

OptionalValue getCeiling(const PlaceholderContext& context) {
  for (const ComputeRate& roofRate : context.roofs.computeCeilings)
    if (roofRate.name == context.argument) return makeRateValue(roofRate.gflops);
  for (const BandwidthRate& roofRate : context.roofs.bandwidthCeilings)
    if (roofRate.level == MemoryLevel::Dram && roofRate.pattern == context.argument)
      return makeRateValue(roofRate.gbs);
  return std::nullopt;
}

OptionalValue getCacheSize(const PlaceholderContext& context) {
  for (const Cache& machineCache : context.machine.caches)
    if (machineCache.level == parseLevelArgument(context))
      return PlaceholderValue{formatCapacity(static_cast<double>(machineCache.bytes)),
                              machineCache.bytes};
  return std::nullopt;
}

OptionalValue getLatency(const PlaceholderContext& context) {
  if (const std::optional<FpgaProfile>& profile = context.machine.fpga) {
    const auto found = profile->values.find(std::string(context.argument));
    return found == profile->values.end() ? std::nullopt : makeNumberValue(found->second.value);
  }
  const std::optional<Latencies>& cycles = context.machine.latencies;
  if (!cycles) return std::nullopt;
  if (context.argument == "add") return makeNumberValue(cycles->add);
  if (context.argument == "multiply") return makeNumberValue(cycles->multiply);
  if (context.argument == "divide") return makeNumberValue(cycles->divide);
  return context.argument == "fma" ? makeNumberValue(cycles->fma) : std::nullopt;
}

const LevelTraffic* findLevelTraffic(const PlaceholderContext& context) {
  const auto level = parseLevelArgument(context);
  if (!level || !context.analysis->traffic.levels[*level]) return nullptr;
  return &*context.analysis->traffic.levels[*level];
}

OptionalValue getTraffic(const PlaceholderContext& context) {
  const LevelTraffic* traffic = findLevelTraffic(context);
  return traffic != nullptr ? makePerIterationValue(context, traffic->bytes.total()) : std::nullopt;
}

OptionalValue getTrafficComponent(const PlaceholderContext& context, double Transfers::* part) {
  const LevelTraffic* traffic = findLevelTraffic(context);
  return traffic != nullptr ? makePerIterationValue(context, traffic->bytes.*part) : std::nullopt;
}

OptionalValue getTrafficReason(const PlaceholderContext& context) {
  const LevelTraffic* traffic = findLevelTraffic(context);
  return traffic != nullptr ? makeTextValue(formatMessage(traffic->reason)) : std::nullopt;
}

OptionalValue getIntensity(const PlaceholderContext& context) {
  const auto level = parseLevelArgument(context);
  return level ? makeNumberValue(context.analysis->intensity[*level]) : std::nullopt;
}

OptionalValue getFlops(const PlaceholderContext& context) {
  return context.analysis->flops ? makePerIterationValue(context, *context.analysis->flops)
                                 : std::nullopt;
}

OptionalValue getSize(const PlaceholderContext& context) {
  const auto found = context.analysis->sizes.find(std::string(context.argument));
  if (found == context.analysis->sizes.end()) return std::nullopt;
  return makeNumberValue(static_cast<double>(found->second));
}

OptionalValue getBottleneck(const PlaceholderContext& context) {
  const Bound& bound = context.analysis->bound;
  if (!bound.gflops && !bound.seconds) return std::nullopt;
  if (bound.kind == Bound::Kind::Link)
    return makeTextValue(
        translateMessage("binds.bandwidth", {{"name", context.analysis->link->rate.name}}));
  if (bound.level)
    return makeTextValue(
        translateMessage("binds.bandwidth", {{"name", getLevelName(*bound.level)}}));
  return makeTextValue(translateMessage(bound.kind == Bound::Kind::Dependency ? "binds.dependence"
                                                                              : "binds.compute"));
}

OptionalValue formatIterationRate(double billionsPerSecond) {
  if (billionsPerSecond <= 0) return std::nullopt; // the iterations of a run may be unknown
  return PlaceholderValue{figure::DisplayUnits{.iterations = true}.formatRate(billionsPerSecond),
                          billionsPerSecond, true};
}

OptionalValue computeIterationRate(const PlaceholderContext& context,
                                   std::optional<double> seconds) {
  if (!(seconds > 0)) return std::nullopt;
  return formatIterationRate(static_cast<double>(context.analysis->counts.iterations) / *seconds /
                             1e9);
}

OptionalValue getBoundRate(const PlaceholderContext& context) {
  const Bound& bound = context.analysis->bound;
  return context.rateUnit == RateUnit::Iterations ? computeIterationRate(context, bound.seconds)
                                                  : makeRateValue(bound.gflops);
}

// After a run, the estimate for the cores that the latest run used.
OptionalValue getExpectedRate(const PlaceholderContext& context) {
  const auto estimates = collectRunEstimates(*context.kernel, *context.analysis, context.machine);
  const std::optional<PerformanceEstimate> estimate =
      estimates.empty() ? context.analysis->estimate : estimates.back().expected;
  if (!estimate) return std::nullopt;
  return context.rateUnit == RateUnit::Iterations ? computeIterationRate(context, estimate->seconds)
                                                  : makeRateValue(estimate->gflops);
}

OptionalValue getMeasuredRate(const PlaceholderContext& context) {
  if (const auto* numbers = std::get_if<NumericKernel>(&context.kernel->definition)) {
    if (context.analysis->flops && numbers->seconds)
      return makeNumberValue(*context.analysis->flops / *numbers->seconds / 1e9);
    return makeNumberValue(numbers->measuredGflops);
  }
  OptionalValue latest;
  for (const MeasuredPoint& measuredPoint :
       evaluateMeasurements(*context.kernel, context.analysis, context.machine)) {
    if (measuredPoint.validity != MeasuredPoint::Validity::Current) continue;
    const double billions = measuredPoint.iterationsPerSecond / 1e9;
    latest = context.rateUnit == RateUnit::Iterations ? formatIterationRate(billions)
                                                      : makeNumberValue(measuredPoint.gflops);
  }
  return latest;
}

// The argument selects a loop by its counter or its line. Without one, the text names the busiest
// loop if the kernel has several.
OptionalValue getInitiationInterval(const PlaceholderContext& context) {
  const std::optional<PipelineCeiling>& pipeline = context.analysis->pipeline;
  if (!pipeline || !pipeline->busiestLoop) return std::nullopt;
  if (context.argument.empty()) {
    const LoopInterval& busiest = *pipeline->busiestLoop;
    PlaceholderValue fact{formatNumber(busiest.ii), busiest.ii};
    if (pipeline->intervals.size() > 1)
      fact.text = translateMessage("placeholder.ii-of-loop",
                                   {{"ii", busiest.ii}, {"loop", busiest.getName()}});
    return fact;
  }
  std::set<double> matches;
  for (const LoopInterval& loop : pipeline->intervals)
    if (context.argument == loop.counter || context.argument == std::to_string(loop.line))
      matches.insert(loop.ii);
  return matches.size() == 1 ? makeNumberValue(*matches.begin()) : std::nullopt;
}

OptionalValue getPipelineCycles(const PlaceholderContext& context) {
  const std::optional<PipelineCeiling>& pipeline = context.analysis->pipeline;
  return pipeline ? makeNumberValue(pipeline->cycles) : std::nullopt;
}

// The highest mean per request, among the kernel's accesses to shared or to global memory.
OptionalValue getCostPerWarpRequest(const PlaceholderContext& context, bool isShared) {
  if (!context.analysis->traffic.gpu) return std::nullopt;
  std::optional<double> highest;
  for (const WarpAccess& access : context.analysis->traffic.gpu->accesses)
    if (access.isShared == isShared)
      highest = std::max(highest.value_or(0),
                         (isShared ? access.total.bankCycles : access.total.sectors) /
                             access.total.requests);
  return makeNumberValue(highest);
}

using ContextRef = const PlaceholderContext&;

const auto placeholderDefinitions = std::to_array<PlaceholderDefinition>({
    {"machine", makeMessage("placeholder.machine"), PlaceholderArgument::None, false,
     [](ContextRef s) { return makeTextValue(translateText(s.machine.name)); }},
    {"cores", makeMessage("placeholder.cores"), PlaceholderArgument::None, false,
     [](ContextRef s) { return makeNumberValue(s.threads); }},
    {"peak", makeMessage("placeholder.peak"), PlaceholderArgument::None, false, getPeak},
    {"bandwidth", makeMessage("placeholder.bandwidth"), PlaceholderArgument::Level, false,
     getBandwidth},
    {"ridge", makeMessage("placeholder.ridge"), PlaceholderArgument::None, false, getRidge},
    {"ceiling", makeMessage("placeholder.ceiling"), PlaceholderArgument::Ceiling, false,
     getCeiling},
    {"cache", makeMessage("placeholder.cache"), PlaceholderArgument::Level, false, getCacheSize},
    {"latency", makeMessage("placeholder.latency"), PlaceholderArgument::Operation, false,
     getLatency},
    {"kernel", makeMessage("placeholder.kernel"), PlaceholderArgument::None, true,
     [](ContextRef s) { return makeTextValue(s.kernel->name); }},
    {"size", makeMessage("placeholder.size"), PlaceholderArgument::Size, true, getSize},
    {"flops", makeMessage("placeholder.flops"), PlaceholderArgument::None, true, getFlops},
    {"bytes", makeMessage("placeholder.bytes"), PlaceholderArgument::None, true,
     [](ContextRef s) { return getCountPerIteration(s, &Counts::ruleBytes); }},
    {"loads", makeMessage("placeholder.loads"), PlaceholderArgument::None, true,
     [](ContextRef s) { return getCountPerIteration(s, &Counts::loadBytes); }},
    {"stores", makeMessage("placeholder.stores"), PlaceholderArgument::None, true,
     [](ContextRef s) { return getCountPerIteration(s, &Counts::storeBytes); }},
    {"arithmetic", makeMessage("placeholder.arithmetic"), PlaceholderArgument::None, true,
     [](ContextRef s) { return makeNumberValue(s.analysis->arithmeticIntensity); }},
    {"moved", makeMessage("placeholder.moved"), PlaceholderArgument::Level, true, getTraffic},
    {"read", makeMessage("placeholder.read"), PlaceholderArgument::None, true,
     [](ContextRef s) { return getTrafficComponent(s, &Transfers::read); }},
    {"allocated", makeMessage("placeholder.allocated"), PlaceholderArgument::None, true,
     [](ContextRef s) { return getTrafficComponent(s, &Transfers::writeAllocated); }},
    {"written", makeMessage("placeholder.written"), PlaceholderArgument::None, true,
     [](ContextRef s) { return getTrafficComponent(s, &Transfers::written); }},
    {"reason", makeMessage("placeholder.reason"), PlaceholderArgument::Level, true,
     getTrafficReason},
    {"sectors", makeMessage("placeholder.sectors"), PlaceholderArgument::None, true,
     [](ContextRef s) { return getCostPerWarpRequest(s, false); }},
    {"banks", makeMessage("placeholder.banks"), PlaceholderArgument::None, true,
     [](ContextRef s) { return getCostPerWarpRequest(s, true); }},
    {"intensity", makeMessage("placeholder.intensity"), PlaceholderArgument::Level, true,
     getIntensity},
    {"bound", makeMessage("placeholder.bound"), PlaceholderArgument::None, true, getBoundRate},
    {"binds", makeMessage("placeholder.binds"), PlaceholderArgument::None, true, getBottleneck},
    {"formula", makeMessage("placeholder.formula"), PlaceholderArgument::None, true,
     [](ContextRef s) { return makeTextValue(verdictOf(*s.analysis).formula); }},
    {"time", makeMessage("placeholder.time"), PlaceholderArgument::None, true,
     [](ContextRef s) { return makeDurationValue(s.analysis->bound.seconds); }},
    {"sequence", makeMessage("placeholder.sequence"), PlaceholderArgument::None, true,
     [](ContextRef s) { return makeDurationValue(s.sequenceSeconds); }},
    {"expected", makeMessage("placeholder.expected"), PlaceholderArgument::None, true,
     getExpectedRate},
    {"measured", makeMessage("placeholder.measured"), PlaceholderArgument::None, true,
     getMeasuredRate},
    {"ii", makeMessage("placeholder.ii"), PlaceholderArgument::Loop, true, getInitiationInterval},
    {"cycles", makeMessage("placeholder.cycles"), PlaceholderArgument::None, true,
     getPipelineCycles},
});

} // namespace

std::span<const PlaceholderDefinition> getPlaceholderDefinitions() {
  return placeholderDefinitions;
}

double divideByIterations(const Analysis& analysis, double total) {
  return total / static_cast<double>(std::max<std::uint64_t>(1, analysis.counts.iterations));
}

} // namespace rafter::inline lesson::facts
