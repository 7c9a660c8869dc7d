#include "core/figure/figure.h"

#include "core/base/message.h"
#include "core/figure/axis_title.h"
#include "core/figure/roofline/figure_builder.h"

#include <algorithm>
#include <format>

namespace rafter::figure {
namespace {

ComputeMode findKernelComputeMode(const FigureBuilder& builder) {
  for (const VisibleKernel& shown : builder.kernels)
    if (shown.kernel.id == builder.scene.selectedKernelId) return shown.analysis.computeMode();
  if (!builder.kernels.empty()) return builder.kernels.front().analysis.computeMode();
  return resolveComputeMode(builder.scene.machine, Precision::Any);
}

std::string formatMachineCaption(const FigureBuilder& builder) {
  const Machine& machine = builder.scene.machine;
  std::string caption = translateText(machine.name);
  if (builder.threads < machine.cores)
    caption = translateMessage("chart.caption-on-cores",
                               {{"machine", caption}, {"count", builder.threads}});
  return machine.isEdited ? translateMessage("figure.edited-machine", {{"machine", caption}})
                          : caption;
}

std::string formatIntensityTitle(const FigureBuilder& builder) {
  const Figure& figure = builder.figure;
  const std::string unit = figure.units.intensityUnit();
  const auto formatTitleAtLevel = [&](MemoryLevel level) {
    return translateMessage(figure.units.inverted ? "axis.balance-at-level"
                                                  : "axis.intensity-at-level",
                            {{"level", getLevelName(level)}, {"unit", unit}});
  };
  if (builder.scene.view.markers == MarkerMode::CacheAware)
    return formatTitleAtLevel(MemoryLevel::L1);
  if (builder.scene.view.markers == MarkerMode::Arithmetic && !figure.units.inverted &&
      !figure.units.iterations)
    return translateMessage("axis.arithmetic", {{"unit", unit}});
  std::set<MemoryLevel> levels;
  for (const Marker& marker : figure.markers) levels.insert(marker.level);
  for (const ScatterSeries& scatter : figure.scatterSeries)
    for (const ImportedPoint& point : *scatter.set.points) levels.insert(point.level);
  if (levels.size() != 1 || !builder.requiredRoofs.links.empty() ||
      builder.scene.view.concealedKernelId != 0)
    return translateMessage(figure.units.inverted ? "axis.balance" : "axis.intensity",
                            {{"unit", unit}});
  return formatTitleAtLevel(*levels.begin());
}

// ", FP64" if all compute roofs have that precision, else empty.
std::string formatPrecisionSuffix(const Figure& figure) {
  std::set<Precision> precisions;
  for (const RooflineLine& line : figure.lines)
    if (line.precision && line.lineStyle != LineStyle::Reference)
      precisions.insert(*line.precision);
  precisions.erase(Precision::Any);
  return precisions.size() == 1 ? std::format(", {}", getPrecisionName(*precisions.begin())) : "";
}

// The unit depends on the axes.
void addRateTitle(Figure& figure, const ViewSettings& view) {
  figure.ratePrefix = figure.units.selectAxisPrefix(figure.axes.bottom, figure.axes.top);
  const std::string rateUnit = figure.units.isFlopsPerSecond() ? figure.ratePrefix.formatFlopUnit()
                                                               : figure.units.rateUnit();
  const std::string precision = formatPrecisionSuffix(figure);
  figure.yTitle = view.yTitle.empty()
                      ? translateMessage("axis.performance", {{"unit", rateUnit + precision}})
                      : applyAxisUnit(view.yTitle, rateUnit, precision);
}

void addMixedRulesLegend(FigureBuilder& builder) {
  Figure& figure = builder.figure;
  if (builder.scene.hasMixedCountRules() &&
      std::ranges::count(figure.markers, Marker::Kind::Arithmetic, &Marker::kind) > 0)
    figure.legend.push_back({translateMessage("legend.mixed-rules")});
}

// Unlabeled marker kinds get one legend entry each.
void addLegendForUnlabeledMarkers(Figure& figure) {
  const auto hasUnlabeledMarker = [&](Marker::Kind kind) {
    return std::ranges::any_of(figure.markers, [kind](const Marker& marker) {
      return marker.kind == kind && marker.details.empty() && marker.size == 1;
    });
  };
  std::vector<LegendEntry> rows;
  if (hasUnlabeledMarker(Marker::Kind::Arithmetic))
    rows.push_back({translateMessage("legend.arithmetic"), MarkerShape::Hollow});
  if (hasUnlabeledMarker(Marker::Kind::Expected))
    rows.push_back({translateMessage("legend.expected"), MarkerShape::HollowDiamond});
  if (hasUnlabeledMarker(Marker::Kind::Measured))
    rows.push_back({translateMessage("legend.measured"), MarkerShape::Diamond});
  if (!rows.empty())
    rows.insert(rows.begin(), {translateMessage("label.bound"), MarkerShape::Filled});
  if (figure.markers.size() > 6 && std::ranges::any_of(figure.markers, [](const Marker& marker) {
        return marker.position.x == 0;
      }))
    rows.push_back({translateMessage("verdict.no-flops"), MarkerShape::Pointer});
  figure.legend.insert(figure.legend.begin(), rows.begin(), rows.end());
}

FigureBuilder makeFigureBuilder(const Scene& scene, const Results& results) {
  const int cores = std::max(1, scene.machine.cores);
  FigureBuilder builder{.scene = scene,
                        .threads = std::clamp(scene.threads.value_or(cores), 1, cores)};
  for (const Kernel& kernel : scene.kernels)
    if (const Analysis* analysis = findVisibleAnalysis(kernel, results))
      builder.kernels.push_back({kernel, *analysis, results.at(kernel.id).stale});
  builder.mode = scene.view.selectComputeMode(findKernelComputeMode(builder));
  builder.roofs = selectRoofs(scene.machine, builder.mode, builder.threads);
  return builder;
}

Figure buildUnfittedFigure(const Scene& scene, const Results& results, int concealed) {
  const ViewSettings& view = scene.view;
  FigureBuilder builder = makeFigureBuilder(scene, results);
  Figure& figure = builder.figure;
  figure = {.title = view.title,
            .machine = formatMachineCaption(builder),
            .units = selectUnits(scene, results),
            .regions = view.regions,
            .selectedKernelId = scene.selectedKernelId,
            .notes = view.notes,
            .labelOffsets = view.labelOffsets};
  const SceneSeries sceneSeries = selectRooflineSeries(builder, results, concealed);
  for (const VisibleKernel& shown : builder.kernels)
    if (shown.kernel.id != concealed && !isReplacedBySeries(builder, sceneSeries, shown.kernel))
      addKernel(builder, shown);
  addSequences(builder, results);
  addSeriesLines(builder, sceneSeries);
  addImportedPoints(builder, sceneSeries);
  addArrows(builder);
  addGuess(builder);
  addRoofs(builder);
  addLinkRoofs(builder);
  addLegendForUnlabeledMarkers(figure);
  addMixedRulesLegend(builder);
  figure.xTitle = view.xTitle.empty() ? formatIntensityTitle(builder)
                                      : applyAxisUnit(view.xTitle, figure.units.intensityUnit());
  return std::move(figure);
}

Figure& removeHiddenLines(Figure& figure, const ViewSettings& view) {
  std::erase_if(figure.lines, [&](const RooflineLine& line) {
    return line.lineStyle != LineStyle::Roof && view.hiddenLines.contains(line.key);
  });
  return figure;
}

const RooflineLine* findMainRoof(const std::vector<RooflineLine>& lines, bool sloped) {
  const auto found = std::ranges::find_if(lines, [sloped](const RooflineLine& line) {
    return line.lineStyle == LineStyle::Roof && line.level.has_value() == sloped;
  });
  return found == lines.end() ? nullptr : &*found;
}

} // namespace

const RooflineLine* Figure::findPeakLine() const {
  return findMainRoof(lines, false);
}

const RooflineLine* Figure::findSlopeLine() const {
  return findMainRoof(lines, true);
}

const Marker* Figure::findPrimaryMarker(int kernel) const {
  const auto found = std::ranges::find_if(markers, [kernel](const Marker& marker) {
    return kernel != 0 && marker.kernel == kernel && !marker.heading.empty();
  });
  return found == markers.end() ? nullptr : &*found;
}

Figure buildFigure(const Scene& scene, const Results& results) {
  const ViewSettings& view = scene.view;
  Figure figure = buildUnfittedFigure(scene, results, view.concealedKernelId);
  removeHiddenLines(figure, view);
  if (view.axes)
    figure.axes = clampAxisRanges(*view.axes);
  else
    figure.axes = view.concealedKernelId == 0 ? fitAxes(figure) : computeFittedAxes(scene, results);
  addRateTitle(figure, view);
  return figure;
}

AxisRanges computeFittedAxes(const Scene& scene, const Results& results) {
  Figure figure = buildUnfittedFigure(scene, results, 0);
  return fitAxes(removeHiddenLines(figure, scene.view));
}

bool canShowCeilings(const Scene& scene, const Results& results) {
  const FigureBuilder builder = makeFigureBuilder(scene, results);
  const auto hasPipeline = [](const VisibleKernel& shown) {
    return shown.analysis.pipeline.has_value();
  };
  return !builder.roofs.bandwidthCeilings.empty() ||
         (!builder.roofs.computeCeilings.empty() && !selectUnits(scene, results).iterations) ||
         (scene.machine.kind != MachineKind::Fpga && scene.machine.clockGhz &&
          std::ranges::any_of(builder.kernels, hasPipeline));
}

bool canShowCacheRoofs(const Machine& machine) {
  return std::ranges::any_of(machine.bandwidth, isCacheLevel, &BandwidthRate::level);
}

std::vector<RooflineLine> listHideableLines(const Scene& scene, const Results& results) {
  std::vector<RooflineLine> lines;
  for (const RooflineLine& line :
       buildUnfittedFigure(scene, results, scene.view.concealedKernelId).lines)
    if (line.lineStyle != LineStyle::Roof &&
        !std::ranges::contains(lines, line.key, &RooflineLine::key))
      lines.push_back(line);
  return lines;
}

} // namespace rafter::figure
