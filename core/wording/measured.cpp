#include "core/wording/measured.h"

#include "core/analysis/bound.h"
#include "core/base/join.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/document/run_settings.h"
#include "core/document/series_validity.h"
#include "core/kernel/language_detection.h"
#include "core/wording/bound_gap.h"
#include "core/wording/rates.h"

#include <algorithm>

namespace rafter::inline wording {
namespace {

bool wasMeasuredOn(const Measurement& measurement, const Machine& machine) {
  return !machine.fingerprint.empty() && machine.fingerprint == measurement.machineFingerprint;
}

bool matchesCode(const Measurement& measurement, const Kernel& kernel, const Analysis& analysis) {
  const auto* source = std::get_if<KernelSource>(&kernel.definition);
  return source != nullptr && matchesCodeHash(*source, measurement.codeHash) &&
         (measurement.headersHash.empty() || measurement.headersHash == analysis.headersHash);
}

// The kernel's own sizes count too, since the analysis may lag behind a slider.
bool matchesSizes(const Measurement& measurement, const Kernel& kernel, const Analysis& analysis) {
  const auto agrees = [&](const auto& given) {
    const auto found = measurement.sizes.find(given.first);
    return found == measurement.sizes.end() || found->second == given.second;
  };
  return measurement.sizes == analysis.sizes && std::ranges::all_of(kernel.sizes, agrees);
}

struct StaleReason {
  Message note; // in the label
  Message explanation;
};

std::optional<StaleReason> findStaleReason(const Measurement& measurement, const Kernel& kernel,
                                           const Analysis* analysis, const Machine& machine) {
  if (analysis == nullptr || !matchesCode(measurement, kernel, *analysis))
    return StaleReason{makeMessage("measured.old-code-note"), makeMessage("measured.old-code")};
  if (!matchesSizes(measurement, kernel, *analysis))
    return StaleReason{makeMessage("measured.old-sizes-note"), makeMessage("measured.old-sizes")};
  if (!machine.isEdited) return std::nullopt;
  return StaleReason{makeMessage("measured.old-roofs-note"), makeMessage("measured.old-roofs")};
}

// Returns a preset's tag, or else the flags that differ from the defaults.
std::string formatBuildName(const RunSettings& settings, const Kernel& kernel) {
  std::string program = settings.compiler.substr(settings.compiler.find_last_of('/') + 1);
  if (const auto* source = std::get_if<KernelSource>(&kernel.definition);
      source != nullptr && detectLanguageFamily(*source) == Language::Python)
    return program;
  const std::vector<FlagPreset> presets = listFlagPresets(!settings.device.empty());
  const auto preset = std::ranges::find(presets, settings.flags, &FlagPreset::flags);
  std::vector<std::string> words = settings.flags;
  const RunSettings defaultSettings;
  std::erase_if(words, [&](const std::string& flag) {
    return std::ranges::count(defaultSettings.flags, flag) > 0;
  });
  if (words.empty()) words = settings.flags;
  if (words.empty()) words = {translateMessage("measured.no-flags")};
  if (preset != presets.end()) words = {translateText(preset->tag)};
  if (!program.empty()) words.insert(words.begin(), program);
  return join(words, " ");
}

std::string formatCoreCount(int threads) {
  return translateMessage("measured.cores", {{"count", threads}});
}

void positionPoint(MeasuredPoint& measuredPoint, const Measurement& measurement,
                   const Machine& machine) {
  for (const MemoryLevel level : allLevels) {
    if (measurement.bytes[level] <= 0) continue;
    measuredPoint.markerLevel = level;
    if (measurement.flops > 0)
      measuredPoint.intensity[level] = measurement.flops / measurement.bytes[level];
  }
  if (!wasMeasuredOn(measurement, machine)) return;
  measuredPoint.roofs = selectRoofs(machine, {measurement.precision, measurement.unit},
                                    clampThreadCount(machine, measurement.threads));
  measuredPoint.bound =
      computeBound({.flops = measurement.flops, .bytes = measurement.bytes}, measuredPoint.roofs);
  if (measuredPoint.markerLevel != MemoryLevel::Dram)
    measuredPoint.markerLevel = measuredPoint.bound.level.value_or(measuredPoint.markerLevel);
}

void compareWithBound(MeasuredPoint& measuredPoint, const Measurement& measurement,
                      const Analysis& analysis, const Machine& machine) {
  measuredPoint.hasOwnRoofs = measurement.threads != analysis.threads;
  measuredPoint.roofs =
      selectKernelRoofs(machine, {measurement.precision, measurement.unit}, measurement.threads,
                        analysis.counts, analysis.hasMixedRoof)
          .roofs;
  measuredPoint.bound =
      computeBound({.flops = measurement.flops, .bytes = measurement.bytes}, measuredPoint.roofs);
  if (measurement.workOrigin == WorkOrigin::Unknown) {
    measuredPoint.explanation = translateMessage("measured.uncounted");
    return;
  }
  if (!measuredPoint.bound.seconds) return;
  measuredPoint.boundFraction = *measuredPoint.bound.seconds / measurement.seconds;
  const std::optional<double> roofSpread =
      measuredPoint.bound.level ? measuredPoint.roofs.bandwidth[*measuredPoint.bound.level]->spread
                                : measuredPoint.roofs.compute->spread;
  measuredPoint.aboveBound =
      *measuredPoint.boundFraction > 1 + roofSpread.value_or(0) + measurement.spread;
  measuredPoint.explanation = explainBoundGap(measuredPoint, measurement, analysis);
}

std::string formatPointLabel(const MeasuredPoint& measuredPoint, const std::string& suffix) {
  const std::string value = measuredPoint.gflops ? formatBriefFlopRate(*measuredPoint.gflops)
                                                 : formatSeconds(measuredPoint.seconds);
  const std::string label =
      measuredPoint.build.empty()
          ? translateMessage("marker.measured", {{"rate", value}})
          : translateMessage("marker.measured-build",
                             {{"build", measuredPoint.build}, {"rate", value}});
  return suffix.empty()
             ? label
             : translateMessage("measured.label-with-note", {{"label", label}, {"note", suffix}});
}

// With several points, the label has space for little more than the core count.
std::string formatBoundFraction(const MeasuredPoint& measuredPoint, bool isOnlyPoint) {
  if (!measuredPoint.boundFraction) return {};
  if (!isOnlyPoint && !measuredPoint.aboveBound)
    return measuredPoint.hasOwnRoofs
               ? translateMessage("machine.cores", {{"count", measuredPoint.threads}})
               : "";
  const double fraction = *measuredPoint.boundFraction;
  return measuredPoint.hasOwnRoofs
             ? translateMessage("measured.fraction-of-own-bound",
                                {{"fraction", fraction}, {"count", measuredPoint.threads}})
             : translateMessage("measured.fraction-of-bound", {{"fraction", fraction}});
}

// An older document holds the upper end of a range as if those flops had executed.
Measurement removeUncountedFlops(Measurement measurement, const Kernel& kernel,
                                 const Analysis* analysis) {
  if (measurement.workOrigin == WorkOrigin::Analysis && analysis != nullptr &&
      analysis->counts.minFlops && matchesCode(measurement, kernel, *analysis)) {
    measurement.workOrigin = WorkOrigin::Unknown;
    measurement.flops = measurement.iterations = 0;
  }
  return measurement;
}

MeasuredPoint evaluateMeasurement(const Measurement& measurement, const Kernel& kernel,
                                  const Analysis* analysis, const Machine& machine) {
  const bool isOnlyPoint =
      std::ranges::count(kernel.measurements, false, &Measurement::isSweepPoint) == 1;
  const RunSettings defaultSettings{.device = measurement.settings.device};
  MeasuredPoint measuredPoint{.seconds = measurement.seconds,
                              .iterationsPerSecond = measurement.iterations / measurement.seconds,
                              .threads = measurement.threads,
                              .roofsName = formatCoreCount(measurement.threads),
                              .build = isOnlyPoint && measurement.settings == defaultSettings
                                           ? ""
                                           : formatBuildName(measurement.settings, kernel)};
  if (measurement.flops > 0) measuredPoint.gflops = measurement.flops / measurement.seconds / 1e9;
  positionPoint(measuredPoint, measurement, machine);

  if (!wasMeasuredOn(measurement, machine)) {
    measuredPoint.validity = MeasuredPoint::Validity::OtherMachine;
    measuredPoint.label =
        formatPointLabel(measuredPoint, translateMessage("measured.other-machine-note"));
    measuredPoint.explanation =
        translateMessage("measured.other-machine", {{"machine", translateText(machine.name)}});
  } else if (const auto stale = findStaleReason(measurement, kernel, analysis, machine)) {
    measuredPoint.validity = MeasuredPoint::Validity::Stale;
    measuredPoint.label = formatPointLabel(measuredPoint, formatMessage(stale->note));
    measuredPoint.explanation = formatMessage(stale->explanation);
  } else {
    compareWithBound(measuredPoint, measurement, *analysis, machine);
    measuredPoint.label =
        formatPointLabel(measuredPoint, formatBoundFraction(measuredPoint, isOnlyPoint));
  }
  return measuredPoint;
}

std::vector<MeasuredSweepPoint> collectSeriesPoints(const Kernel& kernel, const Analysis& analysis,
                                                    const Machine& machine,
                                                    const std::string& size) {
  const std::optional<KernelSeries>& series = kernel.series;
  std::vector<MeasuredSweepPoint> points;
  if (!series || series->parameter != size || series->headersHash != analysis.headersHash ||
      checkSeriesValidity(kernel, {}, machine) != SeriesValidity::Current)
    return points;
  NamedSizes otherSizes = analysis.sizes;
  otherSizes.erase(size);
  for (const SeriesPoint& point : series->points)
    if (point.seconds && otherSizes == series->fixedSizes)
      points.push_back({point.value, *point.seconds, point.flops / *point.seconds / 1e9,
                        point.iterations / *point.seconds, point.threads});
  return points;
}

// Documents of formats 1 to 3 store a measured sweep among the measurements.
std::vector<MeasuredSweepPoint> collectSavedSweepPoints(const Kernel& kernel,
                                                        const Analysis& analysis,
                                                        const Machine& machine,
                                                        const std::string& size) {
  std::vector<MeasuredSweepPoint> points;
  for (const Measurement& measurement : kernel.measurements) {
    if (!measurement.isSweepPoint || !measurement.sizes.contains(size)) continue;
    NamedSizes expectedSizes = analysis.sizes;
    expectedSizes[size] = measurement.sizes.at(size);
    if (expectedSizes != measurement.sizes || !wasMeasuredOn(measurement, machine) ||
        machine.isEdited || !matchesCode(measurement, kernel, analysis) ||
        removeUncountedFlops(measurement, kernel, &analysis).workOrigin == WorkOrigin::Unknown)
      continue;
    points.push_back({.size = expectedSizes[size],
                      .seconds = measurement.seconds,
                      .gflops = measurement.flops / measurement.seconds / 1e9,
                      .iterationsPerSecond = measurement.iterations / measurement.seconds,
                      .threads = measurement.threads});
  }
  return points;
}

} // namespace

std::vector<MeasuredPoint> evaluateMeasurements(const Kernel& kernel, const Analysis* analysis,
                                                const Machine& machine) {
  std::vector<MeasuredPoint> measuredPoints;
  for (std::size_t i = 0; i < kernel.measurements.size(); ++i) {
    if (kernel.measurements[i].isSweepPoint) continue;
    measuredPoints.push_back(evaluateMeasurement(
        removeUncountedFlops(kernel.measurements[i], kernel, analysis), kernel, analysis, machine));
    measuredPoints.back().index = i;
  }
  return measuredPoints;
}

std::vector<MeasuredSweepPoint> collectMeasuredSweep(const Kernel& kernel, const Analysis& analysis,
                                                     const Machine& machine,
                                                     const std::string& size) {
  std::vector<MeasuredSweepPoint> points = collectSeriesPoints(kernel, analysis, machine, size);
  if (points.empty()) points = collectSavedSweepPoints(kernel, analysis, machine, size);
  std::ranges::sort(points, {}, &MeasuredSweepPoint::size);
  return points;
}

Message describeReducedSizes(const NamedSizes& given, const NamedSizes& chosen) {
  std::vector<Message> values;
  for (const auto& [name, value] : chosen)
    if (!given.contains(name))
      values.push_back(makeMessage("sizes.plain-assignment", {{"name", name}, {"value", value}}));
  return makeMessage("sizes.reduced-for-run", {{"values", values}});
}

std::string formatMeasurement(const Measurement& measurement) {
  std::vector<std::string> parts;
  if (measurement.flops > 0)
    parts.push_back(formatFlopRate(measurement.flops / measurement.seconds / 1e9));
  parts.push_back(translateMessage(
      "measured.time", {{"time", measurement.seconds}, {"spread", measurement.spread}}));
  if (measurement.settings.device.empty()) parts.push_back(formatCoreCount(measurement.threads));
  if (measurement.vectorized)
    parts.push_back(*measurement.vectorized ? translateMessage("measured.vectorized")
                                            : translateMessage("measured.not-vectorized"));
  return join(parts, " · ");
}

} // namespace rafter::inline wording
