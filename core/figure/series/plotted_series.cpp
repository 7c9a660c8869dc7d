#include "core/figure/series/plotted_series.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/axes.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

namespace rafter::figure {
namespace {

PlottedSeries makeKernelSeries(const Kernel& kernel, const Scene& scene, const Results& results,
                               const DisplayUnits& units) {
  PlottedSeries series{.key = std::format("kernel {} series", kernel.id),
                       .name =
                           kernel.name.empty() ? translateMessage("marker.unnamed") : kernel.name,
                       .parameter = kernel.series->parameter,
                       .color = {ColorRole::Series, kernel.id},
                       .kernel = &kernel,
                       .validity = checkSeriesValidity(kernel, results, scene.machine)};
  if (series.validity != SeriesValidity::Current) {
    series.color.colorRole = ColorRole::Stale;
    series.hasSceneClock = matchesMachine(*kernel.series, scene.machine);
  }
  series.points.reserve(kernel.series->points.size());
  for (const SeriesPoint& point : kernel.series->points) {
    const double work = units.iterations ? point.iterations : point.flops;
    const std::optional<double> seconds = series.isBound() ? point.boundSeconds : point.seconds;
    const bool isAtL1 =
        scene.view.markers == MarkerMode::CacheAware && point.bytes[MemoryLevel::L1] > 0;
    const MemoryLevel level = isAtL1 ? MemoryLevel::L1 : point.markerLevel;
    series.points.push_back({.value = static_cast<double>(point.value),
                             .intensity = point.bytes[level] > 0 ? work / point.bytes[level] : 0,
                             .rate = seconds ? work / *seconds / 1e9 : 0,
                             .level = level,
                             .seconds = seconds,
                             .source = &point});
  }
  return series;
}

struct ImportedGroup {
  std::string name;
  std::vector<std::size_t> rowIndices;
};

// One run that is given at several memory levels has the same rate and value in each of its rows.
bool hasRunAtSeveralLevels(const std::vector<ImportedPoint>& rows, const ImportedGroup& group) {
  std::map<std::pair<double, std::optional<double>>, MemoryLevel> levelByRun;
  return std::ranges::any_of(group.rowIndices, [&](std::size_t index) {
    const ImportedPoint& row = rows[index];
    return levelByRun.try_emplace({row.gflops, row.value}, row.level).first->second != row.level;
  });
}

// The rows of each name, in order of first appearance. Runs at several levels give one group for
// each level.
std::vector<ImportedGroup> groupImportedRows(const std::vector<ImportedPoint>& rows) {
  std::vector<ImportedGroup> namedGroups;
  std::map<std::string_view, std::size_t> groupIndexByName;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const ImportedPoint& row = rows[index];
    if (row.name.empty() || !isPlottable(DataPoint{row.intensity, row.gflops})) continue;
    const auto [entry, isNew] = groupIndexByName.try_emplace(row.name, namedGroups.size());
    if (isNew) namedGroups.push_back({row.name});
    namedGroups[entry->second].rowIndices.push_back(index);
  }
  std::vector<ImportedGroup> groups;
  for (ImportedGroup& group : namedGroups) {
    if (!hasRunAtSeveralLevels(rows, group)) {
      groups.push_back(std::move(group));
      continue;
    }
    for (const MemoryLevel level : allLevels) {
      ImportedGroup& levelGroup = groups.emplace_back(group);
      levelGroup.name = translateMessage("series.name-at-level",
                                         {{"name", group.name}, {"level", getLevelName(level)}});
      std::erase_if(levelGroup.rowIndices,
                    [&](std::size_t index) { return rows[index].level != level; });
    }
  }
  std::erase_if(groups, [](const ImportedGroup& group) { return group.rowIndices.size() < 2; });
  return groups;
}

void addImportedSeries(SceneSeries& sceneSeries, std::size_t setIndex) {
  PointSet& set = sceneSeries.remainingSets[setIndex];
  if (!set.points || set.points->size() > maxSeriesPointCount) return;
  const std::vector<ImportedPoint>& rows = *set.points;
  std::set<std::size_t> usedIndices;
  for (const ImportedGroup& group : groupImportedRows(rows)) {
    PlottedSeries series{.key = std::format("set {} series {}", setIndex, group.rowIndices.front()),
                         .name = group.name,
                         .parameter = set.parameter,
                         .color = {ColorRole::Series, sceneSeries.nextColorIndex++}};
    series.points.reserve(group.rowIndices.size());
    for (const std::size_t index : group.rowIndices) {
      const ImportedPoint& row = rows[index];
      series.points.push_back({row.value, row.intensity, row.gflops, row.level, row.seconds});
    }
    if (std::ranges::all_of(series.points,
                            [](const PlottedPoint& point) { return point.value.has_value(); }))
      std::ranges::stable_sort(series.points, {}, &PlottedPoint::value);
    usedIndices.insert(group.rowIndices.begin(), group.rowIndices.end());
    sceneSeries.series.push_back(std::move(series));
  }
  if (usedIndices.empty()) return;
  std::vector<ImportedPoint> remainingRows;
  for (std::size_t index = 0; index < rows.size(); ++index)
    if (!usedIndices.contains(index)) remainingRows.push_back(rows[index]);
  set.points = std::make_shared<const std::vector<ImportedPoint>>(std::move(remainingRows));
}

// The most threads that a point used, if some point used fewer than its value asks for.
std::optional<int> findThreadShortfall(const PlottedSeries& series) {
  if (series.kernel == nullptr || series.parameter != threadsParameter) return std::nullopt;
  int maxThreads = 0;
  bool hasShortfall = false;
  for (const SeriesPoint& point : series.kernel->series->points) {
    if (!point.error.empty()) continue;
    maxThreads = std::max(maxThreads, point.threads);
    hasShortfall |= point.threads < point.value;
  }
  return hasShortfall ? std::optional(maxThreads) : std::nullopt;
}

} // namespace

int getFirstImportedColorIndex(const Scene& scene) {
  return scene.kernels.empty() ? 2
                               : std::ranges::max_element(scene.kernels, {}, &Kernel::id)->id + 1;
}

SceneSeries collectSeries(const Scene& scene, const Results& results, const DisplayUnits& units,
                          int concealedKernelId) {
  SceneSeries sceneSeries{.remainingSets = scene.pointSets,
                          .nextColorIndex = getFirstImportedColorIndex(scene)};
  for (const Kernel& kernel : scene.kernels)
    if (kernel.series && kernel.visible && kernel.id != concealedKernelId)
      sceneSeries.series.push_back(makeKernelSeries(kernel, scene, results, units));
  if (units.iterations) return sceneSeries; // imported rows have none
  for (std::size_t index = 0; index < scene.pointSets.size(); ++index)
    addImportedSeries(sceneSeries, index);
  return sceneSeries;
}

std::string describeValidity(SeriesValidity validity) {
  switch (validity) {
  case SeriesValidity::Current: break;
  case SeriesValidity::OtherMachine: return translateMessage("measured.other-machine-note");
  case SeriesValidity::CodeChanged: return translateMessage("measured.old-code-note");
  case SeriesValidity::SizesChanged: return translateMessage("measured.old-sizes-note");
  case SeriesValidity::SettingsChanged: return translateMessage("measured.old-settings-note");
  case SeriesValidity::RoofsChanged: return translateMessage("measured.old-roofs-note");
  }
  return {};
}

std::string formatSeriesLabel(const PlottedSeries& series) {
  std::vector<std::string> notes;
  if (series.isBound()) notes.push_back(translateMessage("series.bound-note"));
  if (const std::optional<int> threads = findThreadShortfall(series))
    notes.push_back(translateMessage("series.thread-limit-note", {{"count", *threads}}));
  if (series.validity != SeriesValidity::Current)
    notes.push_back(describeValidity(series.validity));
  return notes.empty() ? series.name
                       : translateMessage("series.name-with-notes",
                                          {{"name", series.name}, {"notes", notes}});
}

bool canShowInUnits(const PlottedSeries& series, const DisplayUnits& units) {
  return !units.clockGhz || series.hasSceneClock;
}

std::vector<std::string> describeOmittedPoints(const PlottedSeries& series,
                                               const DisplayUnits& units) {
  if (!canShowInUnits(series, units))
    return {translateMessage("series.other-clock", {{"name", series.name}})};
  int failedCount = 0;
  int zeroRateCount = 0;
  for (const PlottedPoint& point : series.points) {
    if (point.source != nullptr && !point.source->error.empty())
      ++failedCount;
    else if (!isPlottable(point.rate))
      ++zeroRateCount;
  }
  std::vector<std::string> notes;
  if (failedCount > 0)
    notes.push_back(
        translateMessage("series.failed-points", {{"name", series.name}, {"count", failedCount}}));
  if (zeroRateCount > 0)
    notes.push_back(translateMessage("series.points-without-rate",
                                     {{"name", series.name}, {"count", zeroRateCount}}));
  return notes;
}

std::string formatParameterValue(const std::string& parameter, double value) {
  constexpr int significantDigits = 6;
  return translateMessage("series.value",
                          {{"name", parameter}, {"value", formatNumber(value, significantDigits)}});
}

} // namespace rafter::figure
