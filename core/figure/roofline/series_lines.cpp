#include "core/base/message.h"
#include "core/figure/roofline/figure_builder.h"

#include <algorithm>
#include <format>
#include <set>

namespace rafter::figure {
namespace {

constexpr std::size_t maxSeriesMarkerCount = 120; // in a figure, besides the ends
constexpr double innerMarkerSize = 0.7;

// Lists a series' points that have a position, each with what the pointer shows of it.
std::vector<Marker> makeSeriesMarkers(const FigureBuilder& builder, const PlottedSeries& series) {
  std::vector<Marker> markers;
  for (std::size_t index = 0; index < series.points.size(); ++index) {
    const PlottedPoint& point = series.points[index];
    const DataPoint position{point.intensity, point.rate};
    if (!isPlottable(position)) continue;
    Marker marker{.key = std::format("{} {}", series.key, index),
                  .kind =
                      series.isBound() ? Marker::Kind::SeriesBound : Marker::Kind::SeriesMeasured,
                  .position = position,
                  .color = series.color,
                  .kernel = series.kernel != nullptr ? series.kernel->id : 0,
                  .level = point.level,
                  .name = series.name,
                  .seconds = point.seconds,
                  .size = innerMarkerSize};
    if (point.value) marker.seriesValue = formatParameterValue(series.parameter, *point.value);
    if (series.kernel == nullptr) {
      marker.note = explainAboveRoof(position, point.level, builder.roofs);
      marker.aboveRoof = !marker.note.empty();
    } else {
      marker.note = describeValidity(series.validity);
    }
    markers.push_back(std::move(marker));
  }
  return markers;
}

// Both ends give their value, and the last one the name. If the figure's intensities are at
// different memory levels, the ends and each point where the level changes give theirs.
void labelSeriesMarkers(std::vector<Marker>& markers, const PlottedSeries& series,
                        bool hasMixedLevels) {
  const auto formatEndLabel = [&](const Marker& marker) {
    const char* level = getLevelName(marker.level);
    if (!hasMixedLevels) return marker.seriesValue;
    return marker.seriesValue.empty()
               ? std::string(level)
               : translateMessage("series.name-at-level",
                                  {{"name", marker.seriesValue}, {"level", level}});
  };
  for (std::size_t index = 1; index + 1 < markers.size(); ++index)
    if (markers[index].level != markers[index - 1].level)
      markers[index].details = {getLevelName(markers[index].level)};
  for (Marker* end : {&markers.front(), &markers.back()}) {
    end->size = 1;
    if (const std::string label = formatEndLabel(*end); !label.empty()) end->details = {label};
  }
  markers.back().heading = formatSeriesLabel(series);
  if (markers.size() > 1 && markers.front().seriesValue.empty())
    markers.front().details.insert(markers.front().details.begin(),
                                   translateMessage("series.first-row"));
}

void requireSeriesRoofs(FigureBuilder& builder, const PlottedSeries& series) {
  if (series.validity != SeriesValidity::Current) return;
  std::set<int> threadCounts;
  for (const PlottedPoint& point : series.points) {
    if (!isPlottable(DataPoint{point.intensity, point.rate})) continue;
    builder.requiredRoofs.levels.insert(point.level);
    if (point.source != nullptr)
      threadCounts.insert(std::min(point.source->threads, builder.scene.machine.cores));
  }
  if (threadCounts.empty()) return;
  const ComputeMode mode{series.kernel->series->precision, series.kernel->series->unit};
  for (const int threads : {*threadCounts.begin(), *threadCounts.rbegin()})
    builder.requiredRoofs.variants.insert({threads, mode});
}

bool hasPlottablePoint(const PlottedSeries& series) {
  return std::ranges::any_of(series.points, [](const PlottedPoint& point) {
    return isPlottable(DataPoint{point.intensity, point.rate});
  });
}

} // namespace

SceneSeries selectRooflineSeries(const FigureBuilder& builder, const Results& results,
                                 int concealedKernelId) {
  const Scene& scene = builder.scene;
  if (scene.view.seriesMode == SeriesMode::Hidden)
    return {.remainingSets = scene.pointSets, .nextColorIndex = getFirstImportedColorIndex(scene)};
  SceneSeries sceneSeries = collectSeries(scene, results, builder.figure.units, concealedKernelId);
  if (scene.view.markers == MarkerMode::Arithmetic) // which omits every measurement of a kernel
    std::erase_if(sceneSeries.series,
                  [](const PlottedSeries& series) { return series.kernel != nullptr; });
  return sceneSeries;
}

bool isReplacedBySeries(const FigureBuilder& builder, const SceneSeries& sceneSeries,
                        const Kernel& kernel) {
  const ViewSettings& view = builder.scene.view;
  const auto series = std::ranges::find(sceneSeries.series, &kernel, &PlottedSeries::kernel);
  return view.seriesMode == SeriesMode::Alone && !view.guess &&
         series != sceneSeries.series.end() && series->validity == SeriesValidity::Current &&
         hasPlottablePoint(*series);
}

void addSeriesLines(FigureBuilder& builder, const SceneSeries& sceneSeries) {
  Figure& figure = builder.figure;
  std::set<MemoryLevel> levels;
  for (const Marker& marker : figure.markers) levels.insert(marker.level);
  for (const PlottedSeries& series : sceneSeries.series)
    for (const PlottedPoint& point : series.points)
      if (isPlottable(point.intensity)) levels.insert(point.level);
  for (const PlottedSeries& series : sceneSeries.series) {
    for (std::string& note : describeOmittedPoints(series, figure.units))
      figure.legend.push_back({std::move(note)});
    if (!canShowInUnits(series, figure.units) || !hasPlottablePoint(series)) continue;
    std::vector<Marker> markers = makeSeriesMarkers(builder, series);
    labelSeriesMarkers(markers, series, levels.size() > 1);
    requireSeriesRoofs(builder, series);
    const std::size_t stride = 1 + markers.size() *
                                       std::max<std::size_t>(4, sceneSeries.series.size()) /
                                       maxSeriesMarkerCount;
    for (std::size_t index = 0; index < markers.size(); ++index)
      if (index % stride == 0 || index + 1 == markers.size())
        figure.markers.push_back(markers[index]);
    figure.seriesLines.push_back(
        {series.isBound() ? LineStyle::DashedCurve : LineStyle::Curve, std::move(markers)});
  }
}

} // namespace rafter::figure
