#include "ui/lesson/web/figure_encoder.h"

#include "core/base/number_format.h"
#include "core/figure/hit_test.h"
#include "core/figure/layout/roofline_layout.h"
#include "ui/caches/cache_walk_view.h"
#include "ui/chart/export.h"
#include "ui/chart/paint/style_mapping.h"
#include "ui/chart/plot.h"
#include "ui/details/details.h"
#include "ui/lesson/web/shape_recorder.h"
#include "ui/pipeline/report_request.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace rafter::ui {
namespace {

// In CSS pixels. resources/web/page.css shows each layout at about this width, or wider.
constexpr std::array<double, 2> webLayoutWidths{680, 340};

std::array<double, 2> selectDetailHeights(const Scene& scene, const Results& results,
                                          bool hasChartAbove, const std::array<Style, 2>& styles) {
  const DetailViewKind detail = scene.view.detail;
  if (detail == DetailViewKind::Sweep || detail == DetailViewKind::Assembly) return {560, 620};
  std::array<double, 2> heights{hasChartAbove ? 270.0 : 460.0, 440};
  if (detail != DetailViewKind::Loops) return heights;
  if (const auto report = computeReport(makeReportRequest(scene, results)).report)
    for (std::size_t layout = 0; layout < heights.size(); ++layout) {
      const Style& style = styles.at(layout);
      const QRectF area(0, 0, webLayoutWidths.at(layout), 0);
      heights.at(layout) = std::ceil(figure::measureReportHeight(
          *report, makeLayoutContext(area, style.scale, style.fontFamily)));
    }
  return heights;
}

Json encodeCoordinates(std::initializer_list<double> values) {
  Json row = Json::array();
  for (const double value : values) row.push_back(roundCoordinate(value));
  return row;
}

Json encodeRect(const figure::Rect& rect) {
  return encodeCoordinates({rect.left, rect.top, rect.right, rect.bottom});
}

// Values of two significant digits from `low` to `high`, at most `maxCount` + 1 of them.
std::set<double> listRoundValues(double low, double high, int maxCount) {
  std::set<double> values;
  for (int index = 0; index <= maxCount; ++index) {
    const double value = figure::interpolateLog(low, high, static_cast<double>(index) / maxCount);
    const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
    const double rounded = std::round(value / unit) * unit;
    if (rounded >= low && rounded <= high) values.insert(rounded);
  }
  return values;
}

} // namespace

FigureEncoder::FigureEncoder(PageTables& tables, const Style& style, std::function<void()> onFrame)
    : tables_(tables), styles_{style, style}, onFrame_(std::move(onFrame)) {
  styles_[0].scale /= slideFontScale;
  styles_[1].scale = 1;
}

std::size_t FigureEncoder::internReadout(std::vector<std::string> lines) {
  std::erase(lines, "");
  return tables_.internRow(PageTable::Readouts, lines);
}

Json FigureEncoder::encodeDrawing(const Drawing& drawing, QSizeF size, const Style& style) {
  const RecordedDrawing recorded = recordDrawing(drawing, size, style, tables_);
  Json json{{"width", size.width()}, {"height", size.height()}, {"shapes", recorded.shapeRuns}};
  for (const figure::Hotspot& hotspot : recorded.hotspots) {
    if (hotspot.text.empty()) continue;
    std::set<int> sourceLines;
    for (const SourceRange& range : hotspot.ranges) sourceLines.insert(range.line);
    json["boxes"].push_back({encodeRect(hotspot.area), internReadout({hotspot.text}), sourceLines});
  }
  return json;
}

void FigureEncoder::addChartReadouts(Json& drawing, const figure::DisplayList& displayList,
                                     const figure::Figure& chart, const Scene& scene,
                                     const Results& results) {
  const auto addTarget = [&](const char* key, Json coordinates, const figure::HitTarget& target) {
    std::vector<std::string> lines = figure::describeTarget(target, chart, scene, results, false);
    if (!lines.empty())
      drawing[key].push_back({std::move(coordinates), internReadout(std::move(lines))});
  };
  for (const auto* glyphs : {&displayList.scatterGlyphs, &displayList.glyphs})
    for (const figure::MarkerGlyph& glyph : *glyphs)
      addTarget("points", encodeCoordinates({glyph.position.x, glyph.position.y, glyph.radius}),
                glyph.target);
  for (const figure::TextLabel& label : displayList.labels)
    if (label.target.kind == figure::HitTarget::Kind::Marker)
      addTarget("boxes", encodeRect(label.box.bounds()), label.target);
  for (const figure::Stroke& stroke : displayList.strokes) {
    const figure::PixelPoint from = stroke.path.front();
    const figure::PixelPoint to = stroke.path.back();
    if (stroke.target.kind == figure::HitTarget::Kind::RooflineLine &&
        stroke.lineStyle != figure::LineStyle::Leader)
      addTarget("segments", encodeCoordinates({from.x, from.y, to.x, to.y}), stroke.target);
  }
}

std::size_t FigureEncoder::internCursor(const figure::Projection& projection,
                                        const figure::Figure& chart) {
  constexpr int positionCount = 80;
  Json positions = Json::array();
  for (const double intensity :
       listRoundValues(projection.axes().left, projection.axes().right, positionCount))
    if (const std::optional<double> rate = figure::evaluateRoofline(chart, intensity)) {
      const figure::PixelPoint position = projection.toPixel({intensity, *rate});
      positions.push_back({encodeCoordinates({position.x, position.y}),
                           internReadout(figure::describeIntensity(chart, intensity))});
    }
  return tables_.internRow(PageTable::Cursors, positions);
}

Json FigureEncoder::encodeGuessScales(const figure::Projection& projection,
                                      const AnswerField& rateField) {
  constexpr int positionCount = 300;
  const AxisRanges& axes = projection.axes();
  const double unit = rateField.unitSize;
  Json columns = Json::array();
  for (const double value : listRoundValues(axes.left, axes.right, positionCount))
    columns.push_back({roundCoordinate(projection.toPixel({value, 1}).x), formatNumber(value, 2)});
  Json rows = Json::array();
  for (const double value : listRoundValues(axes.bottom / unit, axes.top / unit, positionCount))
    rows.push_back(
        {roundCoordinate(projection.toPixel({1, value * unit}).y), formatNumber(value, 2)});
  return {tables_.internRow(PageTable::Scales, columns),
          tables_.internRow(PageTable::Scales, rows)};
}

std::size_t FigureEncoder::encodeChart(const Scene& scene, const Results& results,
                                       bool hasDetailBelow, const AnswerField* rateField) {
  onFrame_();
  const figure::Figure chart = figure::buildFigure(scene, results);
  const std::array<double, 2> heights{hasDetailBelow ? 340.0 : 500.0, 400};
  Json layouts = Json::array();
  for (std::size_t layout = 0; layout < heights.size(); ++layout) {
    const Style& style = styles_.at(layout);
    const QSizeF size(webLayoutWidths.at(layout), heights.at(layout));
    figure::LabelPlacementCache placementCache;
    figure::DisplayList displayList = figure::buildDisplayList(
        chart, makeLayoutContext(QRectF({}, size), style.scale, style.fontFamily), placementCache);
    for (figure::MarkerGlyph& glyph : displayList.glyphs) glyph.halo = false;
    Json drawing = encodeDrawing(
        [&](QPainter& painter, const QRectF& /*area*/, const Style& /*style*/) {
          chartPainter_.paint(painter, displayList, style);
        },
        size, style);
    addChartReadouts(drawing, displayList, chart, scene, results);
    drawing["plot"] = encodeRect(displayList.projection.plot());
    // The rate under the pointer would answer an open question.
    if (scene.view.concealedKernelId == 0)
      drawing["cursor"] = internCursor(displayList.projection, chart);
    if (rateField != nullptr)
      drawing["scales"] = encodeGuessScales(displayList.projection, *rateField);
    layouts.push_back(tables_.internRow(PageTable::Drawings, drawing));
  }
  return tables_.internRow(PageTable::Figures,
                           {{"name", translateMessage("web.chart")},
                            {"description", figure::buildAccessibleSummary(chart)},
                            {"frames", Json::array({{{"layouts", layouts}}})},
                            {"initialFrame", 0}});
}

// A long walk is cut to the steps around the one that a slide shows.
FigureEncoder::Animation FigureEncoder::buildCacheAnimation(const Scene& scene,
                                                            const Results& results) {
  constexpr double frameMilliseconds = 100;
  std::optional<figure::CacheFrame> frame;
  try {
    frame = makeRepresentativeCacheFrame(scene, results);
  } catch (const InputError&) {
    return {}; // the still drawing shows the error
  }
  if (!frame) return {};
  const std::size_t stepCount = frame->walk->steps.size();
  const std::size_t count = std::min(stepCount, maxAnimationFrameCount);
  const std::size_t first =
      std::min(frame->stepIndex - std::min(frame->stepIndex, count / 2), stepCount - count);
  Animation animation{.initialIndex = frame->stepIndex - first};
  for (frame->stepIndex = first; frame->stepIndex < first + count; ++frame->stepIndex)
    animation.frames.push_back({makeDrawing(std::bind_front(figure::layOutCacheFrame, *frame)),
                                figure::formatCacheFrameCaption(*frame), frameMilliseconds});
  return animation;
}

// One frame for each cycle in which an iteration starts or ends, and the whole timeline at the end.
FigureEncoder::Animation FigureEncoder::buildTimelineAnimation(const Scene& scene,
                                                               const Results& results) {
  constexpr double totalMilliseconds = 8000;
  const ReportResult result = computeReport(makeReportRequest(scene, results));
  const int loopId = scene.view.pipelineLoop;
  const LoopEntry* loop = result.report ? result.report->findLoopWithDiagram(loopId) : nullptr;
  if (loop == nullptr || loop->timeline.end() <= 0) return {};
  const std::vector<double> cycles = loop->timeline.listEventCycles();
  const std::size_t count = std::min(cycles.size(), maxAnimationFrameCount);
  const auto getCycle = [&](std::size_t index) {
    return cycles[std::min(index, count - 1) * (cycles.size() - 1) / (count - 1)];
  };
  Animation animation{.initialIndex = count - 1};
  for (std::size_t index = 0; index < count; ++index) {
    const double cycle = getCycle(index);
    const auto shownCycle = index + 1 < count ? std::optional(cycle + 1e-6) : std::nullopt;
    animation.frames.push_back(
        {makeDrawing(
             makeLoopLayout(result, loopId, std::bind_front(figure::layOutTimeline, shownCycle))),
         translateMessage("web.cycle", {{"cycle", cycle}}),
         (getCycle(index + 1) - cycle) / loop->timeline.end() * totalMilliseconds});
  }
  return animation;
}

std::size_t FigureEncoder::encodeDetailView(const Scene& scene, const Results& results,
                                            bool hasChartAbove) {
  const DetailViewKind detail = scene.view.detail;
  Animation animation;
  if (detail == DetailViewKind::CacheWalk) animation = buildCacheAnimation(scene, results);
  if (detail == DetailViewKind::Timeline) animation = buildTimelineAnimation(scene, results);
  if (animation.frames.empty())
    animation.frames.push_back({findDetailView(detail)->makeDrawing(scene, results)});
  frameCount_ += animation.frames.size();
  if (frameCount_ > maxPageFrameCount)
    throw InputError(translateMessage("slider.frame-limit", {{"limit", maxPageFrameCount}}),
                     translateMessage("slider.limit-hint"));

  const std::array<double, 2> heights = selectDetailHeights(scene, results, hasChartAbove, styles_);
  Json frames = Json::array();
  for (const Frame& frame : animation.frames) {
    onFrame_();
    Json layouts = Json::array();
    for (std::size_t layout = 0; layout < heights.size(); ++layout)
      layouts.push_back(tables_.internRow(
          PageTable::Drawings,
          encodeDrawing(frame.drawing, {webLayoutWidths.at(layout), heights.at(layout)},
                        styles_.at(layout))));
    frames.push_back({{"layouts", layouts},
                      {"label", frame.label},
                      {"milliseconds", std::lround(frame.milliseconds)}});
  }
  return tables_.internRow(PageTable::Figures,
                           {{"name", translateText(getEnumName(detail).displayName)},
                            {"frames", frames},
                            {"initialFrame", animation.initialIndex}});
}

} // namespace rafter::ui
