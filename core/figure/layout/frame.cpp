#include "core/figure/layout/frame.h"

namespace rafter::figure {
namespace {

class FrameLayout {
public:
  FrameLayout(const FrameSpec& frame, const LayoutContext& canvas)
      : frame_(frame), canvas_(canvas), axes_(clampAxisRanges(frame.axes)) {
    displayList_.area = canvas.area;
    displayList_.scale = std::max(0.3, std::min({canvas.scale, canvas.area.width() / frame.minWidth,
                                                 canvas.area.height() / frame.minHeight}));
    gap_ = 8 * displayList_.scale;
    inner_ = canvas.area.expandedBy(-1.25 * gap_);
    tickHeight_ = makeTickRow(frame.x, 1).height();
  }

  DisplayList finish() {
    displayList_.hasGrid = true;
    PlotGrid& grid = displayList_.grid;
    grid.displayRanges = {frame_.x.toDisplayValue(axes_.left), frame_.x.toDisplayValue(axes_.right),
                          frame_.y.toDisplayValue(axes_.bottom),
                          frame_.y.toDisplayValue(axes_.top)};
    const double headerBottom = addHeader();
    // Under a header the vertical title stays below it; without one it may use the whole height.
    const double titleTop = headerBottom > inner_.top ? headerBottom : canvas_.area.top + 1;
    std::vector<TextRow> yTitle = fitTitle(makeAxisTitleRow(frame_.y), inner_.bottom - titleTop);
    const double titleLeft = inner_.left + getTitleExtent(yTitle);
    std::vector<TextRow> xTitle = fitTitle(makeAxisTitleRow(frame_.x), inner_.right - titleLeft);
    Rect plot{.top = headerBottom + tickHeight_ / 2,
              .bottom = inner_.bottom - tickHeight_ - 1.1 * gap_ - getTitleExtent(xTitle)};
    plot.bottom = std::max(plot.bottom, plot.top + 1);
    grid.y = computeTicks(grid.displayRanges.bottom, grid.displayRanges.top, frame_.y.useDecades,
                          plot.height() / (1.55 * tickHeight_));
    // Room for "1024" at least, so that the plot stays still while the axes move.
    const double digits =
        canvas_.textLayouter.layOutLine({.text = "1024", .size = displayList_.scaleFontSize(14)})
            .width;
    plot.left = titleLeft + std::max(digits, computeMaxTickWidth(frame_.y, grid.y)) + gap_;
    plot.right = std::max(inner_.right - digits / 2, plot.left + 1);
    grid.x = computeHorizontalTicks(plot.width());
    displayList_.projection = Projection(axes_, plot);
    addTicks(plot);
    const double titleX =
        std::min(plot.center().x, inner_.right - computeTextBox(xTitle).width / 2);
    const double titleY = std::max(plot.center().y, titleTop + computeTextBox(yTitle).width / 2);
    addFrameLabel(std::move(xTitle), {titleX, inner_.bottom}, {0, -1}, HitTarget::Kind::XTitle);
    addFrameLabel(std::move(yTitle), {inner_.left, titleY}, {1, 0}, HitTarget::Kind::YTitle,
                  {0, -1});
    return std::move(displayList_);
  }

private:
  double getTitleExtent(const std::vector<TextRow>& rows) const {
    return rows.empty() ? 0 : computeTextBox(rows).height + 0.6 * gap_;
  }

  TextRow makeAxisTitleRow(const FrameAxis& axis) const {
    return {.text = axis.title, .size = displayList_.scaleFontSize(15)};
  }

  // Wraps to as many rows as fit in `maxHeight`, and to three in any case.
  std::vector<TextRow> fitTitle(const TextRow& row, double maxWidth, double maxHeight = 0) const {
    const TextRow smallest{
        .size = std::max(row.size * 3 / 4, displayList_.scaleFontSize(minChartFontSize))};
    const auto maxRowCount = static_cast<std::size_t>(std::max(3.0, maxHeight / smallest.height()));
    return canvas_.textLayouter.shrinkOrWrap(row, smallest.size, maxWidth, maxRowCount);
  }

  TextRow makeTickRow(const FrameAxis& axis, double value) const {
    return canvas_.textLayouter.layOutLine(
        {.text = axis.tickLabel ? axis.tickLabel(value) : formatTick(value, axis.useDecades),
         .size = displayList_.scaleFontSize(14),
         .color = {ColorRole::Muted}});
  }

  double computeMaxTickWidth(const FrameAxis& axis, const AxisTicks& ticks) const {
    double width = 0;
    for (const double value : ticks.values) width = std::max(width, makeTickRow(axis, value).width);
    return width;
  }

  AxisTicks computeHorizontalTicks(double width) const {
    const auto [low, high] =
        std::minmax(displayList_.grid.displayRanges.left, displayList_.grid.displayRanges.right);
    const AxisTicks densest =
        computeTicks(low, high, frame_.x.useDecades, width / (2 * tickHeight_));
    return computeTicks(low, high, frame_.x.useDecades,
                        width / (computeMaxTickWidth(frame_.x, densest) + gap_));
  }

  // `side` says where the label lies from `at`: {1, 0} is to the right of it.
  void addFrameLabel(std::vector<TextRow> rows, PixelPoint position, PixelPoint side,
                     HitTarget::Kind kind = {}, PixelPoint direction = {1, 0}) {
    if (rows.empty()) return;
    OrientedBox box = computeTextBox(rows);
    box.direction = direction;
    const Rect extent = box.bounds();
    box.center = position + PixelPoint{side.x * extent.right, side.y * extent.bottom};
    const auto overlapsBox = [&](const TextLabel& other) { return boxesOverlap(other.box, box); };
    if (canvas_.area.contains(box.bounds()) &&
        std::ranges::none_of(displayList_.frameLabels, overlapsBox))
      displayList_.frameLabels.push_back({.rows = std::move(rows),
                                          .box = box,
                                          .justify = kind == HitTarget::Kind::Title ? 0 : 0.5,
                                          .target = {kind}});
  }

  // Returns where it ends.
  double addHeader() {
    double top = inner_.top;
    const double width = inner_.width() - canvas_.cornerWidth;
    const auto addRow = [&](const TextRow& row) {
      if (row.text.empty()) return;
      std::vector<TextRow> rows = fitTitle(row, width, inner_.top + 0.4 * inner_.height() - top);
      const double height = std::max(row.height(), computeTextBox(rows).height);
      addFrameLabel(std::move(rows), {inner_.left, top}, {1, 1}, HitTarget::Kind::Title);
      top += height + gap_ / 4;
    };
    const bool hasTitle = !frame_.title.empty();
    addRow({.text = frame_.title,
            .size = displayList_.scaleFontSize(frame_.caption.empty() ? 15 : 20),
            .bold = true});
    addRow({.text = frame_.caption,
            .size = displayList_.scaleFontSize(hasTitle ? minChartFontSize : 15),
            .bold = !hasTitle,
            .color = {hasTitle ? ColorRole::Muted : ColorRole::Text}});
    return top + (top > inner_.top ? gap_ / 2 : 0);
  }

  void addTicks(const Rect& plot) {
    const Projection& projection = displayList_.projection;
    for (const double value : displayList_.grid.y.values)
      addFrameLabel(
          {makeTickRow(frame_.y, value)},
          {plot.left - gap_, projection.toPixel({axes_.left, frame_.y.fromDisplayValue(value)}).y},
          {-1, 0});
    for (const double value : displayList_.grid.x.values) {
      TextRow row = makeTickRow(frame_.x, value);
      const double x =
          std::min(projection.toPixel({frame_.x.fromDisplayValue(value), axes_.bottom}).x,
                   canvas_.area.right - row.width / 2 - 1);
      addFrameLabel({std::move(row)},
                    {x, plot.bottom + std::max(1.1 * gap_, tickHeight_ / 2 + 0.01)}, {0, 1});
    }
  }

  const FrameSpec& frame_;
  const LayoutContext& canvas_;
  AxisRanges axes_;
  DisplayList displayList_;
  Rect inner_;
  double gap_ = 0;
  double tickHeight_ = 0;
};

} // namespace

DisplayList layOutFrame(const FrameSpec& frame, const LayoutContext& canvas) {
  return FrameLayout(frame, canvas).finish();
}

} // namespace rafter::figure
