#include "core/figure/layout/plot_layout.h"

#include "core/base/message.h"
#include "core/figure/layout/label_requests.h"

#include <algorithm>
#include <cmath>

namespace rafter::figure {
namespace {

std::pair<double, double> computePlotRange(const Plot& plot, double DataPoint::* value,
                                           double margin) {
  double low = 0;
  double high = 0;
  const auto includePoint = [&](DataPoint dataPoint) {
    if (!isPlottable(dataPoint)) return;
    low = high == 0 ? dataPoint.*value : std::min(low, dataPoint.*value);
    high = std::max(high, dataPoint.*value);
  };
  for (const PlotCurve& curve : plot.curves) std::ranges::for_each(curve.dataPoints, includePoint);
  for (const PlotCallout& callout : plot.callouts) includePoint(callout.position);
  const double marginFactor = high > 0 ? std::pow(std::max(high / low, 4.0), margin) : 1;
  return {low / marginFactor, high * marginFactor * marginFactor};
}

ColorSpec getSeriesColor(int series) {
  return {series == 0 ? ColorRole::Text : ColorRole::Series, series};
}

ColorSpec getCurveColor(const PlotCurve& curve) {
  return curve.isStale ? ColorSpec{ColorRole::Stale, curve.series} : getSeriesColor(curve.series);
}

class PlotLayout {
public:
  // `headroom` extends the vertical axis upwards, by that fraction of its length.
  PlotLayout(const Plot& plot, const LayoutContext& canvas, double headroom)
      : rowFactory_(displayList_, canvas.textLayouter) {
    const auto [left, right] = plot.x.range.value_or(computePlotRange(plot, &DataPoint::x, 0));
    const auto [bottom, top] = plot.y.range.value_or(computePlotRange(plot, &DataPoint::y, 0.12));
    FrameSpec frame{.title = plot.title,
                    .caption = plot.caption,
                    .x = {.title = plot.x.title,
                          .useDecades = plot.x.useDecades,
                          .tickLabel = plot.x.tickLabel},
                    .y = {.title = plot.y.title,
                          .useDecades = plot.y.useDecades,
                          .tickLabel = plot.y.tickLabel},
                    .axes = {left, right, bottom, top * std::pow(top / bottom, headroom)},
                    .minWidth = 240,
                    .minHeight = 180};
    displayList_ = layOutFrame(frame, canvas);
    if (std::ranges::any_of(plot.curves, &PlotCurve::isPrimary)) {
      widenForNames(frame.axes, plot);
      displayList_ = layOutFrame(frame, canvas);
    }
    for (const PlotCallout& callout : plot.callouts) addCallout(callout);
    for (std::size_t index = 0; index < plot.curves.size(); ++index)
      addCurve(plot.curves[index], {HitTarget::Kind::Curve, index});
    for (const PlotBreakpoint& breakpoint : plot.breakpoints) addBreakpoint(breakpoint);
    addNotes(plot.notes);
    for (const PlotCurve& curve : plot.curves) addReadouts(curve, plot);
  }

  DisplayList finish() {
    std::ranges::reverse(displayList_.glyphs); // the callouts' go on top
    LabelPlacementCache placementCache;
    placeLabels(requests_, displayList_, placementCache);
    return std::move(displayList_);
  }

  std::size_t countRequests() const { return requests_.size(); }

private:
  std::vector<TextRow> makeNameRows(const PlotCurve& curve) const {
    constexpr double maxWidthFraction = 0.3;
    const double maxWidth = maxWidthFraction * displayList_.projection.plot().width();
    const TextRow boldRow = rowFactory_.makeRow(curve.name, 15, getCurveColor(curve), true);
    if (boldRow.width <= maxWidth) return {boldRow};
    return rowFactory_.wrapRow(rowFactory_.makeRow(curve.name, minChartFontSize, boldRow.color),
                               maxWidth);
  }

  // Extends the horizontal axis, so that the first markers and the names of the primary curves fit.
  void widenForNames(AxisRanges& axes, const Plot& plot) const {
    double nameWidth = 0;
    for (const PlotCurve& curve : plot.curves)
      if (curve.isPrimary)
        nameWidth = std::max(nameWidth, computeTextBox(makeNameRows(curve)).width);
    const double em = displayList_.fontHeight();
    const double width = displayList_.projection.plot().width();
    const double rightMargin = nameWidth + 2.6 * em;
    const double dataWidth = std::max(0.4 * width, width - rightMargin - em);
    const double ratio = std::max(2.0, axes.right / axes.left);
    axes.right = axes.left * std::pow(ratio, 1 + rightMargin / dataWidth);
    axes.left /= std::pow(ratio, em / dataWidth);
    axes.right = std::max(axes.right, 4 * axes.left); // the shortest axis there can be
  }

  void addNotes(const std::vector<std::string>& notes) {
    if (notes.empty()) return;
    std::vector<LegendEntry> legend;
    legend.reserve(notes.size());
    for (const std::string& note : notes) legend.push_back({note});
    requests_.push_back(makeLegendRequest(legend, displayList_, rowFactory_,
                                          0.6 * displayList_.projection.plot().width()));
  }

  // A dense curve has markers only where they do not touch, and at its ends.
  void addPrimaryMarkers(const PlotCurve& curve, const std::vector<PixelPoint>& positions) {
    if (positions.empty()) return;
    const double radius = 6 * displayList_.scale;
    const MarkerShape shape = curve.dashed ? MarkerShape::Hollow : MarkerShape::Filled;
    std::optional<PixelPoint> previous;
    for (const PixelPoint& position : positions) {
      if (previous && &position != &positions.back() &&
          std::min(position.x - previous->x, positions.back().x - position.x) < 2.5 * radius)
        continue;
      displayList_.glyphs.push_back({position, radius, shape, getCurveColor(curve)});
      previous = position;
    }
    requests_.push_back({.key = std::to_string(requests_.size()),
                         .rows = makeNameRows(curve),
                         .anchor = PointAnchor{positions.back(), radius},
                         .isEssential = true});
  }

  void requestLabel(const std::string& text, ColorSpec color, bool bold, LabelAnchor anchor,
                    const HitTarget& target = {}) {
    if (text.empty()) return;
    const TextRow row = rowFactory_.makeRow(text, minChartFontSize, color, bold);
    const double plotWidth = displayList_.projection.plot().width();
    LabelRequest request{.key = std::to_string(requests_.size()),
                         .rows = rowFactory_.wrapRow(row, 0.9 * plotWidth),
                         .anchor = std::move(anchor),
                         .target = target};
    if (const double narrowWidth = std::max(0.62 * row.width, 7 * displayList_.fontHeight());
        narrowWidth < std::min(row.width, 0.9 * plotWidth))
      request.variants.push_back({rowFactory_.wrapRow(row, narrowWidth), 6});
    requests_.push_back(std::move(request));
  }

  std::optional<PixelPoint> projectIfVisible(DataPoint dataPoint) const {
    if (!isPlottable(dataPoint)) return std::nullopt;
    const PixelPoint position = displayList_.projection.toPixel(dataPoint);
    return displayList_.projection.plot().expandedBy(0.5).contains(position)
               ? std::optional(position)
               : std::nullopt;
  }

  // A dense curve has a readout only where it does not overlap the previous one.
  void addReadouts(const PlotCurve& curve, const Plot& plot) {
    const double radius = 8 * displayList_.scale;
    std::optional<PixelPoint> previous;
    for (const DataPoint dataPoint : curve.dataPoints) {
      const std::optional<PixelPoint> position = projectIfVisible(dataPoint);
      if (!position || (previous && std::hypot(position->x - previous->x,
                                               position->y - previous->y) < 2 * radius))
        continue;
      previous = position;
      displayList_.hotspots.push_back(
          {{position->x - radius, position->y - radius, position->x + radius, position->y + radius},
           translateMessage("chart.plot-readout", {{"name", curve.name},
                                                   {"xTitle", plot.x.title},
                                                   {"x", dataPoint.x},
                                                   {"yTitle", plot.y.title},
                                                   {"y", dataPoint.y}})});
    }
  }

  void addCallout(const PlotCallout& callout) {
    const std::optional<PixelPoint> position = projectIfVisible(callout.position);
    if (!position) return;
    const ColorSpec color = getSeriesColor(callout.series);
    const double radius = (callout.marker ? 7 : 2) * displayList_.scale;
    if (callout.marker)
      displayList_.glyphs.push_back({.position = *position, .radius = radius, .color = color});
    requestLabel(callout.text, color, true, PointAnchor{*position, radius, {0, -1}});
  }

  void addBreakpoint(const PlotBreakpoint& breakpoint) {
    const std::optional<PixelPoint> top =
        projectIfVisible({breakpoint.x, displayList_.projection.axes().top});
    if (!top) return;
    const Rect& plot = displayList_.projection.plot();
    displayList_.strokes.push_back(
        {{*top, {top->x, plot.bottom}}, LineStyle::DropLine, {ColorRole::Muted}});
    const double em = displayList_.fontHeight();
    std::vector<CornerAnchor> corners;
    const int rowCount = std::min(40, static_cast<int>(plot.height() / (1.3 * em)));
    for (int row = 0; row < rowCount; ++row)
      for (const double right : {1.0, -1.0}) {
        const double y = plot.top + em * (0.2 + 1.3 * row);
        corners.push_back({.position = {top->x + right * 0.6 * em, y},
                           .side = {right, 1},
                           .leaderEnd = PixelPoint{top->x, y + 0.6 * em},
                           .justify = (1 - right) / 2});
      }
    if (!corners.empty())
      requestLabel(breakpoint.text, {ColorRole::Muted}, false, std::move(corners));
  }

  void addCurve(const PlotCurve& curve, const HitTarget& target) {
    const ColorSpec color = getCurveColor(curve);
    Stroke stroke{.lineStyle = curve.dashed ? LineStyle::DashedCurve : LineStyle::Curve,
                  .color = color,
                  .target = curve.joined ? target : HitTarget{}};
    std::vector<PixelPoint> visiblePoints;
    for (const DataPoint dataPoint : curve.dataPoints) {
      if (const auto position = projectIfVisible(dataPoint)) visiblePoints.push_back(*position);
      if (!curve.joined) continue;
      if (isPlottable(dataPoint)) {
        stroke.path.push_back(displayList_.projection.toPixel(dataPoint));
      } else { // the curve has a gap here
        displayList_.addClippedStroke(stroke);
        stroke.path.clear();
      }
    }
    displayList_.addClippedStroke(stroke);
    if (curve.isPrimary) return addPrimaryMarkers(curve, visiblePoints);
    const double radius = (curve.markers ? 4.5 : 2) * displayList_.scale;
    if (curve.markers)
      for (const PixelPoint position : visiblePoints)
        displayList_.glyphs.push_back(
            {position, radius, curve.joined ? MarkerShape::Filled : MarkerShape::Diamond, color});
    if (curve.joined) { // its name belongs beside the line, not beside an isolated point
      visiblePoints.clear();
      for (const Stroke& piece : displayList_.strokes)
        if (piece.target == target) visiblePoints.append_range(piece.path);
    }
    if (visiblePoints.empty()) return;
    std::vector<CornerAnchor> corners;
    const double em = displayList_.fontHeight();
    for (const double leaderLength : {0.0, 0.9 * em, 2.2 * em})
      for (const double fraction : {1.0, 0.0, 0.9, 0.1, 0.75, 0.25, 0.6, 0.4, 0.5})
        for (const double down : {-1.0, 1.0}) {
          const double right = fraction > 0.5 ? -1 : 1;
          const double gap = radius + 0.2 * em;
          const PixelPoint position =
              visiblePoints[std::lround(fraction * static_cast<double>(visiblePoints.size() - 1))];
          corners.push_back(
              {.position = position + PixelPoint{right * gap, down * (gap + leaderLength)},
               .side = {right, down},
               .leaderEnd = leaderLength > 0 ? std::optional(position) : std::nullopt});
        }
    requestLabel(curve.name, color, false, std::move(corners), stroke.target);
  }

  DisplayList displayList_;
  LabelRowFactory rowFactory_;
  std::vector<LabelRequest> requests_;
};

} // namespace

DisplayList buildDisplayList(const Plot& plot, const LayoutContext& canvas) {
  // Labels never cross a curve, so if some have no position, the axis extends above the curves.
  // Primary curves are compared by height, so they keep most of it.
  const bool hasPrimaryCurve = std::ranges::any_of(plot.curves, &PlotCurve::isPrimary);
  DisplayList best;
  for (const double headroom : {0.0, hasPrimaryCurve ? 0.15 : 0.35, hasPrimaryCurve ? 0.3 : 0.9}) {
    PlotLayout layout(plot, canvas, headroom);
    DisplayList displayList = layout.finish();
    if (headroom == 0 || displayList.labels.size() > best.labels.size())
      best = std::move(displayList);
    if (plot.y.range || best.labels.size() == layout.countRequests()) break;
  }
  return best;
}

} // namespace rafter::figure
