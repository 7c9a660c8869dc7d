#include "core/figure/series/series_plot.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/machine/roofs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace rafter::figure {
namespace {

bool hasAnySeriesRate(const SharedSeries& shared) {
  return std::ranges::any_of(shared.series, [](const PlottedSeries& series) {
    return std::ranges::any_of(series.points,
                               [](const PlottedPoint& point) { return point.rate > 0; });
  });
}

// The thread count of every point. Null if they differ, or if some are imported.
std::optional<int> findCommonThreadCount(const SharedSeries& shared) {
  std::set<int> threadCounts;
  for (const PlottedSeries& series : shared.series) {
    if (series.kernel == nullptr) return std::nullopt;
    for (const SeriesPoint& point : series.kernel->series->points)
      if (point.error.empty()) threadCounts.insert(point.threads);
  }
  return threadCounts.size() == 1 ? std::optional(*threadCounts.begin()) : std::nullopt;
}

// The machine, the cores, and each fixed size on which the kernels agree.
std::string formatSeriesCaption(const SharedSeries& shared, const Machine& machine) {
  constexpr std::size_t maxSizeCount = 4;
  std::vector<std::string> parts{translateText(machine.name)};
  if (const std::optional<int> threads = findCommonThreadCount(shared);
      threads && *threads < machine.cores && shared.parameter != threadsParameter)
    parts[0] = translateMessage("chart.caption-on-cores",
                                {{"machine", translateText(machine.name)}, {"count", *threads}});
  std::map<std::string, std::set<std::int64_t>> valuesBySize;
  for (const PlottedSeries& series : shared.series)
    if (series.kernel != nullptr)
      for (const auto& [name, value] : series.kernel->series->fixedSizes)
        valuesBySize[name].insert(value);
  for (const auto& [name, values] : valuesBySize)
    if (values.size() == 1 && parts.size() <= maxSizeCount)
      parts.push_back(formatParameterValue(name, static_cast<double>(*values.begin())));
  return translateMessage("series.caption", {{"parts", parts}});
}

// Boundaries of one cache that nearly coincide share the line of the smallest. A line names its
// kernels unless it holds for all.
void addCacheBoundaryLines(Plot& plot, const SharedSeries& shared) {
  constexpr double maxSharedRatio = 1.05;
  std::map<std::pair<MemoryLevel, std::int64_t>, std::vector<std::string>> namesByBoundary;
  for (const PlottedSeries& series : shared.series)
    if (series.kernel != nullptr && series.validity == SeriesValidity::Current)
      for (const CacheBoundary& boundary : series.kernel->series->boundaries)
        namesByBoundary[{boundary.cache, boundary.value}].push_back(series.name);
  for (auto entry = namesByBoundary.begin(); entry != namesByBoundary.end();) {
    const auto [cache, value] = entry->first;
    const auto position = static_cast<double>(value);
    std::vector<std::string> names;
    for (; entry != namesByBoundary.end() && entry->first.first == cache &&
           static_cast<double>(entry->first.second) <= maxSharedRatio * position;
         ++entry)
      names.append_range(entry->second);
    plot.breakpoints.push_back(
        {position,
         translateMessage(names.size() == shared.series.size() ? "series.boundary"
                                                               : "series.boundary-of-kernels",
                          {{"level", getLevelName(cache)}, {"value", value}, {"names", names}})});
  }
}

// The compute roof that every series has. Null if they differ in it, or none comes near it.
std::optional<double> findCommonPeak(const SharedSeries& shared, const Machine& machine,
                                     double maxRate) {
  constexpr double maxPeakRatio = 8;
  const std::optional<int> threads = findCommonThreadCount(shared);
  std::set<ComputeMode> modes;
  for (const PlottedSeries& series : shared.series)
    if (series.kernel != nullptr && series.validity == SeriesValidity::Current && !series.isBound())
      modes.insert({series.kernel->series->precision, series.kernel->series->unit});
  if (!threads || *threads > machine.cores || modes.size() != 1) return std::nullopt;
  const Roofs roofs = selectRoofs(machine, *modes.begin(), *threads);
  if (!roofs.compute || roofs.compute->gflops > maxPeakRatio * maxRate) return std::nullopt;
  return roofs.compute->gflops;
}

void addSeriesCurves(Plot& plot, const SharedSeries& shared, const DisplayUnits& units) {
  for (const PlottedSeries& series : shared.series) {
    plot.notes.append_range(describeOmittedPoints(series, units));
    if (!canShowInUnits(series, units)) continue;
    PlotCurve curve{.name = formatSeriesLabel(series),
                    .series = series.color.series,
                    .dashed = series.isBound(),
                    .markers = true,
                    .isPrimary = true,
                    .isStale = series.validity != SeriesValidity::Current};
    for (const PlottedPoint& point : series.points)
      if (point.value) curve.dataPoints.push_back({*point.value, point.rate});
    plot.curves.push_back(std::move(curve));
  }
  for (const PlottedSeries& series : shared.otherSeries)
    plot.notes.push_back(translateMessage(
        "series.other-parameter", {{"name", series.name}, {"parameter", series.parameter}}));
}

} // namespace

SharedSeries selectSharedSeries(const Scene& scene, const Results& results,
                                const DisplayUnits& units) {
  SharedSeries shared;
  std::vector<PlottedSeries> candidates =
      collectSeries(scene, results, units, scene.view.concealedKernelId).series;
  std::erase_if(candidates, [](const PlottedSeries& series) { return series.parameter.empty(); });
  for (const PlottedSeries& series : candidates)
    if (shared.parameter.empty() ||
        (series.kernel != nullptr && series.kernel->id == scene.selectedKernelId))
      shared.parameter = series.parameter;
  for (PlottedSeries& series : candidates)
    (series.parameter == shared.parameter ? shared.series : shared.otherSeries)
        .push_back(std::move(series));
  return shared;
}

std::optional<Plot> buildSeriesPlot(const Scene& scene, const Results& results) {
  DisplayUnits units = selectUnits(scene, results);
  SharedSeries shared = selectSharedSeries(scene, results, units);
  if (!units.iterations && !hasAnySeriesRate(shared)) { // such as copies, which have no flops
    DisplayUnits iterationUnits = units;
    iterationUnits.iterations = true;
    if (SharedSeries counted = selectSharedSeries(scene, results, iterationUnits);
        hasAnySeriesRate(counted)) {
      shared = std::move(counted);
      units = iterationUnits;
    }
  }
  if (shared.series.empty()) return std::nullopt;

  Plot plot{.title = scene.view.title, .caption = formatSeriesCaption(shared, scene.machine)};
  addSeriesCurves(plot, shared, units);
  addCacheBoundaryLines(plot, shared);
  std::set<double> values;
  double maxRate = 0;
  for (const PlotCurve& curve : plot.curves)
    for (const DataPoint point : curve.dataPoints) {
      values.insert(point.x);
      maxRate = std::max(maxRate, point.y);
    }
  if (const std::optional<double> peak = findCommonPeak(shared, scene.machine, maxRate);
      peak && !units.iterations && values.size() > 1)
    plot.curves.push_back(
        {.name = translateMessage("series.peak", {{"rate", units.formatRate(*peak)}}),
         .dataPoints = {{*values.begin(), *peak}, {*values.rbegin(), *peak}},
         .series = 0,
         .dashed = true});

  const RatePrefix prefix = units.isFlopsPerSecond() ? selectRatePrefix(maxRate / 4) : RatePrefix{};
  for (PlotCurve& curve : plot.curves)
    for (DataPoint& point : curve.dataPoints) point.y = units.toDisplayRate(point.y) / prefix.size;
  plot.x = {shared.parameter, units.useDecades, formatSizeTick};
  plot.y = {translateMessage(
                "axis.performance",
                {{"unit", units.isFlopsPerSecond() ? prefix.formatFlopUnit() : units.rateUnit()}}),
            units.useDecades};
  return plot;
}

std::string formatSizeTick(double size) {
  if (size < 1e4) return formatNumber(size, 4);
  const int thousands = std::min(4, static_cast<int>(std::log10(size) / 3));
  return formatNumber(size / std::pow(1000, thousands)) + " kMGT"[thousands];
}

} // namespace rafter::figure
