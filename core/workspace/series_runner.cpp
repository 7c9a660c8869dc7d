#include "core/workspace/series_runner.h"

#include "core/analysis/cache_boundaries.h"
#include "core/base/join.h"
#include "core/base/message.h"
#include "core/document/series_validity.h"
#include "core/document/series_values.h"
#include "core/kernel/thread_teams.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

namespace rafter::inline workspace {
namespace {

void checkSeriesPointCount(std::size_t kernelCount, std::size_t valueCount) {
  if (kernelCount == 0) throw InputError(translateMessage("values.no-kernel"));
  if (kernelCount * valueCount <= maxSeriesPointCount) return;
  throw InputError(translateMessage("values.too-many-points", {{"kernels", kernelCount},
                                                               {"values", valueCount},
                                                               {"points", kernelCount * valueCount},
                                                               {"limit", maxSeriesPointCount}}),
                   translateMessage("values.too-many-points-hint"));
}

void checkSeriesParameter(const std::string& parameter, const std::vector<std::string>& names) {
  if (std::ranges::contains(names, parameter)) return;
  throw InputError(
      translateMessage("values.unknown-size", {{"name", std::format("{:.60}", parameter)}}),
      translateMessage("values.unknown-size-hint", {{"names", join(names, ", ")}}));
}

void checkSeriesThreadCount(std::int64_t threadCount, const Machine& machine) {
  if (threadCount <= machine.cores) return;
  throw InputError(translateMessage("values.too-many-threads", {{"threads", threadCount},
                                                                {"machine", machine.name},
                                                                {"count", machine.cores}}),
                   translateMessage("values.too-many-threads-hint"));
}

// Runs `work`, and names `kernel` in any InputError from it that names no file.
void attachKernelToErrors(const Kernel& kernel, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& inputError) {
    Diagnostic diagnostic = inputError.diagnostic();
    if (diagnostic.file.empty()) diagnostic.file = kernel.name;
    throw InputError(diagnostic);
  }
}

// A size that is named `threads` follows the thread count.
SeriesRunner::PreparedKernel applySeriesValue(const SeriesRunner::PreparedKernel& prepared,
                                              std::int64_t value) {
  SeriesRunner::PreparedKernel point{.kernel = prepared.kernel, .conditions = prepared.conditions};
  point.kernel.sizes[prepared.series.parameter] = value;
  if (prepared.series.parameter == threadsParameter)
    point.conditions.threads = static_cast<int>(value);
  return point;
}

SeriesPoint makeSeriesPoint(std::int64_t value, const SeriesPointResult& result,
                            const RunConditions& conditions) {
  if (result.error) return {.value = value, .error = std::format("{:.400}", result.error->message)};
  const Analysis& analysis = result.analysis;
  SeriesPoint point{.value = value,
                    .threads = analysis.threads,
                    .flops = analysis.flops.value_or(0),
                    .iterations = static_cast<double>(analysis.counts.iterations),
                    .markerLevel = analysis.markerLevel};
  for (const MemoryLevel level : allLevels)
    if (const auto& traffic = analysis.traffic.levels[level])
      point.bytes[level] = traffic->bytes.total();
  if (analysis.bound.seconds > 0) point.boundSeconds = analysis.bound.seconds;
  if (!result.measurement) return point;
  const Measurement& measurement = *result.measurement;
  // The bound is that of the analyzed work on the analyzed machine.
  if (measurement.flops != point.flops || conditions.fingerprint != conditions.machine.fingerprint)
    point.boundSeconds.reset();
  point.flops = measurement.flops;
  point.iterations = measurement.iterations;
  point.seconds = measurement.seconds;
  point.spread = measurement.spread;
  point.notes = measurement.notes;
  return point;
}

// A size that differs between two points is not fixed.
void recordSharedProperties(KernelSeries& series, const Analysis& analysis) {
  if (std::ranges::none_of(series.points, &std::string::empty, &SeriesPoint::error)) {
    series.fixedSizes = analysis.sizes;
    series.precision = analysis.precision;
    series.unit = analysis.unit;
  }
  std::erase_if(series.fixedSizes, [&](const auto& fixed) {
    const auto current = analysis.sizes.find(fixed.first);
    return fixed.first == series.parameter || current == analysis.sizes.end() ||
           current->second != fixed.second;
  });
}

} // namespace

SeriesRunner::SeriesRunner(const SeriesRequest& request, const ConditionsFactory& makeConditions,
                           const TaskContext& context)
    : parameter_(request.parameter), values_(parseSeriesValues(request.valuesText)) {
  checkSeriesPointCount(request.kernels.size(), values_.size());
  kernels_.reserve(request.kernels.size());
  for (const Kernel& kernel : request.kernels)
    attachKernelToErrors(kernel,
                         [&] { kernels_.push_back(parseKernel(kernel, request, context)); });

  std::map<std::string, RunConditions> conditionsByDevice;
  NamedSizes sharedDefaults = request.defaultSizes;
  for (PreparedKernel& prepared : kernels_) {
    KernelSeries& series = prepared.series;
    const std::string device = series.isMeasured ? prepared.kernel.run.device : "";
    if (!conditionsByDevice.contains(device)) conditionsByDevice[device] = makeConditions(device);
    prepared.conditions = conditionsByDevice[device];
    series.machineKey = series.isMeasured ? prepared.conditions.fingerprint
                                          : computeMachineKey(prepared.conditions.machine);
    if (parameter_ == threadsParameter)
      checkSeriesThreadCount(values_.back(), prepared.conditions.machine);
    if (!prepared.parseResult) continue;
    fixOtherSizes(prepared, sharedDefaults, context);
    if (parameter_ != threadsParameter) addCacheBoundaries(prepared, context);
  }
}

std::shared_ptr<const ParseResult> SeriesRunner::parseOrThrow(const Kernel& kernel,
                                                              const TaskContext& context) {
  auto parsed = nests_.getOrParse(kernel, context);
  if (parsed->nest) return parsed;
  const auto error = std::ranges::find(parsed->diagnostics, Severity::Error, &Diagnostic::severity);
  throw InputError(error == parsed->diagnostics.end() ? parsed->diagnostics.at(0) : *error);
}

SeriesRunner::PreparedKernel SeriesRunner::parseKernel(const Kernel& kernel,
                                                       const SeriesRequest& request,
                                                       const TaskContext& context) {
  const auto* numbers = std::get_if<NumericKernel>(&kernel.definition);
  PreparedKernel prepared{.kernel = kernel,
                          .series = {.parameter = parameter_,
                                     .valuesText = request.valuesText,
                                     .isMeasured = request.isMeasured && numbers == nullptr}};
  prepared.kernel.series.reset();
  recordSeriesInputs(prepared.series, kernel);
  if (numbers != nullptr && !numbers->hasFlopCount())
    throw InputError(translateMessage("values.no-flop-count"),
                     translateMessage("values.no-flop-count-hint"));
  if (numbers == nullptr) prepared.parseResult = parseOrThrow(kernel, context);
  const LoopNest* nest = prepared.parseResult ? &*prepared.parseResult->nest : nullptr;
  checkSeriesParameter(parameter_, listSeriesParameters(kernel, nest));
  if (nest == nullptr) return prepared;

  prepared.series.headersHash = nest->headersHash;
  if (prepared.series.isMeasured)
    prepared.kernel.run = selectApplicableSettings(prepared.kernel.run, *nest, context);
  return prepared;
}

// A default size depends on the other sizes, so it would change from point to point. It is chosen
// once instead, at the most demanding value that is valid, and is shared between the kernels.
void SeriesRunner::fixOtherSizes(PreparedKernel& prepared, NamedSizes& sharedDefaults,
                                 const TaskContext& context) {
  const LoopNest& nest = *prepared.parseResult->nest;
  std::vector<std::size_t> defaultIndices;
  for (std::size_t index = 0; index < nest.sizes.size(); ++index) {
    const Size& size = nest.sizes[index];
    if (size.value || size.name == parameter_ || size.origin == Size::Origin::Launch ||
        size.origin == Size::Origin::Assumed || size.origin == Size::Origin::Threads)
      continue;
    if (sharedDefaults.contains(size.name))
      prepared.kernel.sizes.try_emplace(size.name, sharedDefaults[size.name]);
    if (!prepared.kernel.sizes.contains(size.name)) defaultIndices.push_back(index);
  }
  if (defaultIndices.empty()) return;

  std::vector<std::int64_t> candidates = values_;
  if (parameter_ != threadsParameter) std::ranges::reverse(candidates);
  for (const std::int64_t value : candidates) {
    context.throwIfCancelled();
    try {
      const PreparedKernel point = applySeriesValue(prepared, value);
      const NamedSizes sizes = prepared.series.isMeasured
                                   ? selectRunSizes(point.kernel, nest, point.conditions)
                                   : point.kernel.sizes;
      const Machine& machine = point.conditions.machine;
      const SizeValues resolved =
          resolveSizes(
              nest,
              addDefaultTeamSize(nest, sizes, point.conditions.threads.value_or(machine.cores)),
              computeDefaultFootprint(machine))
              .values;
      for (const std::size_t index : defaultIndices)
        prepared.kernel.sizes[nest.sizes[index].name] = sharedDefaults[nest.sizes[index].name] =
            resolved[index];
      return;
    } catch (const InputError&) {
      continue; // the point at this value reports the error
    }
  }
}

void SeriesRunner::addCacheBoundaries(PreparedKernel& prepared, const TaskContext& context) {
  const RunConditions& conditions = prepared.conditions;
  Kernel kernel = prepared.kernel;
  kernel.options.method = TrafficMethod::Model;
  kernel.options.cold = false;
  const bool isSerialRun = prepared.series.isMeasured && kernel.run.device.empty() &&
                           !runsInParallel(*prepared.parseResult->nest, kernel.run);
  const auto computeModelTraffic = [&](std::int64_t value) {
    kernel.sizes[parameter_] = value;
    return analyze(*parseOrThrow(kernel, context)->nest, kernel.sizes, kernel.options,
                   conditions.machine, isSerialRun ? 1 : conditions.threads,
                   {.stopToken = context.stopToken})
        .traffic;
  };
  for (const auto& [cache, value] :
       findCacheBoundaries(conditions.machine, values_, computeModelTraffic))
    prepared.series.boundaries.push_back({cache, value});
}

std::vector<SeriesPointId> SeriesRunner::listPoints() const {
  std::vector<SeriesPointId> points;
  points.reserve(values_.size() * kernels_.size());
  for (const std::int64_t value : values_)
    for (std::size_t index = 0; index < kernels_.size(); ++index) points.push_back({index, value});
  return points;
}

SeriesPointResult SeriesRunner::computePoint(const PreparedKernel& prepared, std::int64_t value,
                                             const TaskContext& context) {
  const PreparedKernel point = applySeriesValue(prepared, value);
  const Kernel& kernel = point.kernel;
  const RunConditions& conditions = point.conditions;
  if (const auto* numbers = std::get_if<NumericKernel>(&kernel.definition))
    return {.analysis = analyze(*numbers, conditions.machine, conditions.threads, kernel.sizes)};
  const auto parsed = parseOrThrow(kernel, context);
  if (parsed->nest->headersHash != prepared.series.headersHash)
    throw InputError(translateMessage("values.header-changed"),
                     translateMessage("values.header-changed-hint"));
  if (!prepared.series.isMeasured)
    return {.analysis = analyze(*parsed->nest, kernel.sizes, kernel.options, conditions.machine,
                                conditions.threads, context)};
  KernelRunResult result = runKernel(kernel, *parsed->nest, conditions, context);
  return {.analysis = std::move(result.analysis), .measurement = std::move(result.measurement)};
}

SeriesPointResult SeriesRunner::evaluatePoint(SeriesPointId point, const TaskContext& context) {
  context.throwIfCancelled();
  PreparedKernel& prepared = kernels_.at(point.kernelIndex);
  SeriesPointResult result;
  try {
    result = computePoint(prepared, point.value, context);
    recordSharedProperties(prepared.series, result.analysis);
  } catch (const CancelledError&) {
    throw;
  } catch (const InputError& inputError) {
    context.throwIfCancelled(); // Ctrl+C also ends the compiler, which is no fault of the point
    result.error = inputError.diagnostic();
  } catch (const std::exception& exception) {
    result.error = makeInternalErrorDiagnostic(exception);
  }
  prepared.series.points.push_back(makeSeriesPoint(point.value, result, prepared.conditions));
  return result;
}

} // namespace rafter::inline workspace
