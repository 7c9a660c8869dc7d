#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/diagram/diagram_builder.h"
#include "core/figure/diagram/pipeline.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace rafter::figure {
namespace {

// Returns the smallest of 1, 2, 5, 10, 20, ... that divides `span` into at most `maxTicks` steps.
double computeTickStep(double span, double maxTicks) {
  const double minStep = std::max(1.0, span / maxTicks);
  const double decade = std::pow(10, std::floor(std::log10(minStep)));
  for (const double factor : {1, 2, 5})
    if (factor * decade >= minStep) return factor * decade;
  return 10 * decade;
}

// Returns the part of the convex `polygon` with x <= `maxX` (Sutherland-Hodgman).
std::vector<PixelPoint> clipPolygon(const std::vector<PixelPoint>& polygon, double maxX) {
  std::vector<PixelPoint> result;
  for (PixelPoint previous = polygon.back(); const PixelPoint point : polygon) {
    if ((previous.x <= maxX) != (point.x <= maxX))
      result.push_back(
          LineSegment{previous, point}.pointAt((maxX - previous.x) / (point.x - previous.x)));
    if (point.x <= maxX) result.push_back(point);
    previous = point;
  }
  return result;
}

std::vector<PixelPoint> listCorners(const Rect& rect) {
  return {{rect.left, rect.top},
          {rect.right, rect.top},
          {rect.right, rect.bottom},
          {rect.left, rect.bottom}};
}

class TimelineLayout : DiagramBuilder {
public:
  TimelineLayout(const Timeline& timeline, std::optional<double> cycle,
                 const LayoutContext& context)
      : DiagramBuilder(context, computeFitScale(context, {420, 190})), timeline_(timeline),
        cycle_(cycle), area_(context.area.inset(scaleLength(4), 0)),
        plot_(area_.adjusted(scaleLength(timeline.firstIteration == 0 ? 24 : 40), 0,
                             -scaleLength(6), -scaleLength(baseRowHeight))) {}

  DisplayList build(const std::string& loopName) {
    const double rowHeight = scaleLength(baseRowHeight);
    const TextStyle noteStyle{baseFontSize, colors::muted};
    const std::string note = selectFittingText(
        {loopName + " · " + formatMessage(timeline_.caption), loopName}, noteStyle, area_.width());
    // Progress has a row of its own if the longest heading needs it, in every frame of an
    // animation.
    hasProgressRow_ =
        measureText(formatMessage(timeline_.scheduled.title), {baseFontSize, colors::text, true}) +
                scaleLength(cycle_ ? 300 : 110) >
            area_.width() &&
        plot_.height() > scaleLength(250);
    const bool differsFromIdeal =
        !timeline_.scheduled.stalls.empty() || timeline_.scheduled.end != timeline_.ideal.end;
    const bool showsIdeal = differsFromIdeal && plot_.height() >= scaleLength(100);
    if (plot_.height() >= scaleLength(showsIdeal ? 130 : 70)) {
      addText(makeRect(area_.left, plot_.top, area_.width(), rowHeight), note, noteStyle);
      plot_.top += rowHeight;
    }
    const double trackHeight = plot_.height() / (showsIdeal ? 2 : 1);
    addTickLabels();
    addTrack(timeline_.scheduled, {plot_.left, plot_.top, plot_.right, plot_.top + trackHeight});
    if (showsIdeal) addTrack(timeline_.ideal, plot_.adjusted(0, trackHeight, 0, 0));
    return takeDisplayList();
  }

private:
  double projectCycle(double cycle) const {
    return plot_.left + plot_.width() * cycle / timeline_.end();
  }
  double getCurrentCycle() const { return cycle_.value_or(timeline_.end()); }
  double getTickStep() const {
    return computeTickStep(timeline_.end(), plot_.width() / scaleLength(70));
  }

  void addTickLabels() {
    const TextStyle style{baseFontSize, colors::muted};
    for (int index = 0; index * getTickStep() <= timeline_.end(); ++index) {
      const std::string text = index == 0 ? translateMessage("timeline.first-cycle")
                                          : formatNumber(index * getTickStep(), 4);
      const double width = measureText(text, style) + 2;
      const Rect rect = makeRect(projectCycle(index * getTickStep()) - width / 2, plot_.bottom,
                                 width, scaleLength(baseRowHeight));
      if (rect.right <= area_.right) addText(rect, text, style, Alignment::Center);
    }
  }

  // Returns the heading's bottom edge.
  double addHeading(const Timeline::TimelineTrack& track, double top) {
    const double cycle = getCurrentCycle();
    const std::string cycleText = formatNumber(std::floor(cycle), 4);
    const std::string startedCount = formatNumber(track.countStartedBy(cycle));
    std::vector<std::string> progress{translateMessage("timeline.end", {{"cycle", track.end}})};
    if (cycle_)
      progress = {translateMessage("timeline.progress",
                                   {{"cycle", cycleText},
                                    {"started", startedCount},
                                    {"completed", formatNumber(track.countFinishedBy(cycle))}}),
                  translateMessage("timeline.started-by-cycle",
                                   {{"cycle", cycleText}, {"started", startedCount}}),
                  translateMessage("timeline.started", {{"started", startedCount}})};
    const TextStyle titleStyle{baseFontSize, track.stalls.empty() ? colors::text : colors::critical,
                               true};
    std::vector<TextRow> title = wrapText(formatMessage(track.title), titleStyle, area_.width());
    Rect rect = makeRect(area_.left, top, area_.width(), measureTextHeight(title) + scaleLength(3));
    addTextRows(rect, std::move(title));
    if (hasProgressRow_)
      rect = makeRect(rect.left, rect.bottom, rect.width(), scaleLength(baseRowHeight));
    else
      rect.left += measureText(formatMessage(track.title), titleStyle) + scaleLength(10);
    addText(rect, selectFittingText(progress, {}, rect.width()), {});
    return rect.bottom;
  }

  void addTrack(const Timeline::TimelineTrack& track, const Rect& area) {
    const double bodyTop = addHeading(track, area.top);
    const Rect body{area.left, bodyTop, area.right,
                    std::max(bodyTop + 1, area.bottom - scaleLength(2))};
    const auto addVerticalLine = [&](double cycle, const StrokeStyle& outline) {
      addLine({projectCycle(cycle), body.top}, {projectCycle(cycle), body.bottom}, outline);
    };
    for (int index = 0; index * getTickStep() <= timeline_.end(); ++index)
      addVerticalLine(index * getTickStep(), {colors::gridLine});

    const double pitch = body.height() / std::max(timeline_.rows, 3);
    const auto getRowRect = [&](int row) {
      return makeRect(body.left, body.top + row * pitch, body.width(),
                      pitch - std::min(pitch * 0.15, 3.0));
    };
    const int rowLabelStep = static_cast<int>(std::ceil(scaleLength(17) / pitch));
    for (int row = 0; row < timeline_.rows; row += rowLabelStep) {
      Rect rect = getRowRect(row);
      if (row == 0)
        rect.bottom = std::max(rect.bottom, rect.top + scaleLength(9)); // below the heading
      addRowLabel(row, rect);
    }
    for (const Timeline::IterationBatch& batch : track.batches)
      addBatch(batch, getRowRect(batch.row),
               track.stalls.empty() ? colors::accent : colors::critical);
    for (const Timeline::StallInterval& stall : track.stalls)
      addStall(stall, getRowRect(stall.row));
    if (!track.stalls.empty())
      addStallLabel(track.stalls.back(), getRowRect(track.stalls.back().row));
    if (cycle_) addVerticalLine(*cycle_, {colors::text, scaleLength(1.5)});
  }

  void addRowLabel(int row, const Rect& rowRect) {
    const std::string text = timeline_.firstIteration == 0 ? std::to_string(row)
                             : row == 0                    ? "i"
                                                           : std::format("i+{}", row);
    addText({area_.left, rowRect.top, rowRect.left - scaleLength(4), rowRect.bottom}, text,
            {baseFontSize, colors::muted}, Alignment::Right);
  }

  // Adds `polygon` in `color` up to the current cycle, and faded after it. The geometry itself is
  // clipped, because not every export format supports clipping.
  void addPolygon(std::vector<PixelPoint> polygon, ColorSpec color,
                  std::optional<StrokeStyle> outline = {}) {
    if (cycle_) {
      addPath({polygon, makeTint(color, 0.16)});
      polygon = clipPolygon(polygon, projectCycle(*cycle_));
    }
    if (!polygon.empty()) addPath({std::move(polygon), color, std::move(outline)});
  }

  Rect getSpanRect(double startCycle, double cycleCount, const Rect& rowRect) const {
    const double left = projectCycle(startCycle);
    return {left, rowRect.top, std::max(projectCycle(startCycle + cycleCount), left + 1),
            rowRect.bottom};
  }

  void addBatch(const Timeline::IterationBatch& batch, const Rect& rowRect,
                ColorSpec criticalColor) {
    const ColorSpec busyColor = makeTint(colors::accent, 0.55);
    const double pitch = rowRect.height() / batch.count;
    if (pitch < 2.5) {
      const PixelPoint depth{std::max(projectCycle(batch.depth) - plot_.left, scaleLength(2)), 0};
      const PixelPoint first{projectCycle(batch.start), rowRect.top};
      const PixelPoint last{projectCycle(batch.lastStart()), rowRect.bottom};
      // The outline keeps a long run of a shallow pipeline visible.
      return addPolygon({first, first + depth, last + depth, last}, busyColor,
                        StrokeStyle{busyColor, scaleLength(2)});
    }
    for (int index = 0; index < batch.count; ++index) {
      const double start = batch.start + index * batch.ii;
      const Rect bar = getSpanRect(
          start, batch.depth,
          makeRect(0, rowRect.top + index * pitch, 0, pitch * (batch.count > 1 ? 0.8 : 1)));
      addPolygon(listCorners(bar), busyColor);
      for (const Timeline::PipelineStage& stage : timeline_.stages)
        addStage(stage, start + stage.start, bar, criticalColor);
    }
  }

  void addStage(const Timeline::PipelineStage& stage, double startCycle, const Rect& bar,
                ColorSpec criticalColor) {
    const Rect span = getSpanRect(startCycle, stage.cycles, bar);
    if (stage.critical) addPolygon(listCorners(span), criticalColor);
    if (span.width() > 6 && stage.start > 1)
      addRect({makeRect(span.left - 0.5, span.top, 1, span.height()), colors::background});
    const TextStyle style{baseFontSize, stage.critical ? colors::background : colors::text};
    if (span.height() >= scaleLength(baseFontSize) &&
        measureText(translateText(stage.name), style) + 2 < span.width() &&
        startCycle + stage.cycles / 2 <= getCurrentCycle())
      addText(span, translateText(stage.name), style, Alignment::Center);
  }

  void addStall(const Timeline::StallInterval& stall, const Rect& rowRect) {
    if (getCurrentCycle() <= stall.from) return;
    const PixelPoint from{projectCycle(stall.from), rowRect.center().y};
    const PixelPoint to{projectCycle(std::min(stall.to, getCurrentCycle())), from.y};
    addLine(from, to, {colors::critical, scaleLength(1.3), {1, 2}});
    if (to.x - from.x > scaleLength(12)) addArrowhead(to, from, scaleLength(6), colors::critical);
  }

  // The label is left of `stall`, where no earlier row has a bar, and is shortened to fit there.
  void addStallLabel(const Timeline::StallInterval& stall, const Rect& rowRect) {
    const std::string idleText =
        translateMessage("timeline.idle-cycles", {{"cycles", stall.to - stall.from}});
    const TextStyle style{baseFontSize, colors::critical};
    Rect rect = rowRect;
    rect.top = std::min(rect.top, rect.bottom - scaleLength(14));
    const double coveredRowCount = std::ceil(rect.height() / rowRect.height()) - 1;
    rect.right =
        projectCycle(stall.from * (1 - coveredRowCount / std::max(stall.row, 1))) - scaleLength(6);
    addText(rect,
            selectFittingText({formatMessage(timeline_.stallLabel) + ": " + idleText,
                               formatMessage(timeline_.stallLabel), idleText},
                              style, rect.width()),
            style, Alignment::Right);
  }

  const Timeline& timeline_;
  std::optional<double> cycle_;
  Rect area_;
  Rect plot_;
  bool hasProgressRow_ = false;
};

} // namespace

DisplayList layOutTimeline(std::optional<double> cycle, const LoopEntry& loop,
                           const LayoutContext& context) {
  if (loop.timeline.end() <= 0)
    return layOutMessage(translateMessage("timeline.no-iterations"), context);
  return TimelineLayout(loop.timeline, cycle, context).build(formatMessage(loop.getName()));
}

} // namespace rafter::figure
