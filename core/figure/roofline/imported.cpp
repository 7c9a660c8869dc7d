#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/roofline/figure_builder.h"

#include <algorithm>
#include <format>

namespace rafter::figure {
namespace {

constexpr std::size_t maxImportedMarkers = 60;
constexpr std::size_t maxLabelsByTime = 8;
constexpr double roofTolerance = 1.02;

enum class RoofViolation : std::uint8_t { None, Bandwidth, Compute };

RoofViolation findRoofViolation(DataPoint dataPoint, MemoryLevel level, const Roofs& roofs) {
  if (dataPoint.y > getPeakRate(roofs) * roofTolerance) return RoofViolation::Compute;
  const auto& bandwidth = roofs.bandwidth[level];
  return bandwidth && dataPoint.y > dataPoint.x * bandwidth->gbs * roofTolerance
             ? RoofViolation::Bandwidth
             : RoofViolation::None;
}

DataPoint toDataPoint(const ImportedPoint& point) {
  return {point.intensity, point.gflops};
}

double findMaxSeconds(const std::vector<ImportedPoint>& points) {
  double longest = 0;
  for (const ImportedPoint& point : points) longest = std::max(longest, point.seconds.value_or(0));
  return longest;
}

// Rows of one name that follow each other, at different levels, are one kernel.
bool isSameKernel(const ImportedPoint& lhs, const ImportedPoint& next) {
  return lhs.name == next.name && lhs.level != next.level && lhs.gflops == next.gflops;
}

// Of many timed points, only those that matter most are named.
bool shouldLabel(const ImportedPoint& point, const std::vector<ImportedPoint>& points) {
  const auto longer = [&](const ImportedPoint& other) { return other.seconds > point.seconds; };
  return points.size() <= 2 * maxLabelsByTime ||
         std::cmp_less(std::ranges::count_if(points, longer), maxLabelsByTime);
}

bool usesSingleColor(const Scene& scene, const std::vector<ImportedPoint>& points) {
  return scene.pointSets.size() > 1 || points.size() > 2 * maxLabelsByTime;
}

void addAsMarkers(FigureBuilder& builder, const std::vector<ImportedPoint>& points,
                  std::size_t setIndex, int& series) {
  const double longest = findMaxSeconds(points);
  const bool colorBySet = usesSingleColor(builder.scene, points);
  const bool mixed = std::ranges::adjacent_find(points, std::not_equal_to{},
                                                &ImportedPoint::level) != points.end() ||
                     (!builder.kernels.empty() && points[0].level != MemoryLevel::Dram);
  for (std::size_t first = 0, end = 0; first < points.size(); first = end) {
    end = first + 1;
    while (end < points.size() && isSameKernel(points[end - 1], points[end])) ++end;
    const ImportedPoint& outermost =
        *std::ranges::max_element(&points[first], points.data() + end, {}, &ImportedPoint::level);
    for (std::size_t index = first; index < end; ++index) {
      const ImportedPoint& point = points[index];
      if (!isPlottable(toDataPoint(point))) continue;
      Marker marker{.key = std::format("set {} point {}", setIndex, index),
                    .kind = Marker::Kind::Imported,
                    .position = toDataPoint(point),
                    .color = {ColorRole::Series, series},
                    .level = point.level,
                    .name = point.name,
                    .note = explainAboveRoof(toDataPoint(point), point.level, builder.roofs),
                    .seconds = point.seconds,
                    .size = computeMarkerSize(point.seconds, longest) *
                            (&point == &outermost ? 1 : 0.7)};
      marker.aboveRoof = !marker.note.empty();
      const bool isLabeled = shouldLabel(point, points);
      if (&point == &outermost && isLabeled) marker.heading = point.name;
      if (&point != &outermost && isPlottable(toDataPoint(outermost)))
        builder.figure.links.push_back({marker.key, LineStyle::Connector, marker.color,
                                        marker.position, toDataPoint(outermost)});
      if (mixed && isLabeled) marker.details = {getLevelName(point.level)};
      builder.requiredRoofs.levels.insert(point.level);
      builder.figure.markers.push_back(std::move(marker));
    }
    if (!colorBySet) ++series;
  }
}

void addAsScatterSeries(FigureBuilder& builder, const PointSet& set, int series) {
  const std::vector<ImportedPoint>& points = *set.points;
  ScatterSeries scatter{.set = set, .series = series, .longestSeconds = findMaxSeconds(points)};
  scatter.aboveRoof.resize(points.size());
  PerLevel<bool> used;
  std::size_t above = 0;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const ImportedPoint& point = points[index];
    if (!isPlottable(toDataPoint(point))) continue;
    used[point.level] = true;
    if (point.seconds) scatter.labeledIndices.push_back(index);
    if (findRoofViolation(toDataPoint(point), point.level, builder.roofs) == RoofViolation::None)
      continue;
    scatter.aboveRoof[index] = true;
    ++above;
  }
  const auto kept =
      static_cast<std::ptrdiff_t>(std::min(scatter.labeledIndices.size(), maxLabelsByTime));
  std::ranges::partial_sort(scatter.labeledIndices, scatter.labeledIndices.begin() + kept,
                            std::greater{},
                            [&](std::size_t index) { return *points[index].seconds; });
  scatter.labeledIndices.resize(static_cast<std::size_t>(kept));
  for (const MemoryLevel level : allLevels)
    if (used[level]) builder.requiredRoofs.levels.insert(level);
  if (above > 0)
    builder.figure.legend.push_back(
        {translateMessage("chart.points-above-roof", {{"count", above}}),
         MarkerShape::Disc,
         {ColorRole::Warning}});
  builder.figure.scatterSeries.push_back(std::move(scatter));
}

} // namespace

std::string explainAboveRoof(DataPoint dataPoint, MemoryLevel level, const Roofs& roofs) {
  switch (findRoofViolation(dataPoint, level, roofs)) {
  case RoofViolation::Compute: return translateMessage("chart.above-peak");
  case RoofViolation::Bandwidth: return translateMessage("chart.above-roof");
  case RoofViolation::None: break;
  }
  return {};
}

double computeMarkerSize(std::optional<double> seconds, double longestSeconds) {
  if (!(seconds > 0) || !(longestSeconds > 0)) return longestSeconds > 0 ? 0.5 : 0.85;
  return std::max(0.5, 1.5 * std::sqrt(std::min(1.0, *seconds / longestSeconds)));
}

void addImportedPoints(FigureBuilder& builder, const SceneSeries& sceneSeries) {
  const Scene& scene = builder.scene;
  int series = sceneSeries.nextColorIndex;
  for (std::size_t index = 0; index < scene.pointSets.size(); ++index, ++series) {
    const PointSet& set = sceneSeries.remainingSets[index];
    if (!set.points || set.points->empty()) continue;
    if (builder.figure.units.iterations) {
      builder.figure.legend.push_back(
          {translateMessage("chart.set-without-iterations", {{"name", set.name}})});
      continue;
    }
    const bool isScatter = set.points->size() > maxImportedMarkers;
    if (usesSingleColor(scene, *set.points))
      builder.figure.legend.push_back(
          {findMaxSeconds(*set.points) > 0
               ? translateMessage("chart.sized-by-time", {{"name", set.name}})
               : set.name,
           MarkerShape::Disc,
           {ColorRole::Series, series}});
    if (isScatter)
      addAsScatterSeries(builder, set, series);
    else
      addAsMarkers(builder, *set.points, index, series);
    const auto unplottableCount = std::ranges::count_if(
        *set.points, [](const ImportedPoint& point) { return !isPlottable(toDataPoint(point)); });
    if (unplottableCount > 0)
      builder.figure.legend.push_back(
          {translateMessage("chart.zero-points", {{"count", unplottableCount}})});
  }
}

} // namespace rafter::figure
