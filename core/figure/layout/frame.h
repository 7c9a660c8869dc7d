#pragma once

#include "core/figure/layout/text_layouter.h"

namespace rafter::figure {

// No text of a chart is smaller than this, in pixels at scale 1. Slides choose their scale by it.
inline constexpr int minChartFontSize = 13;

// The area, scale and text metrics with which a figure is laid out.
struct LayoutContext {
  Rect area;
  double scale = 1; // of fonts and lines; reduced if the area is too small
  TextLayouter textLayouter;
  double cornerWidth = 0; // kept free at the top right, for buttons
};

// A figure with its data bound, which can be laid out at any size.
using LayoutFunction = std::function<DisplayList(const LayoutContext&)>;

struct FrameAxis {
  std::string title;
  bool useDecades = false;
  double unit = 1;       // values are shown divided by this
  bool inverted = false; // or as their reciprocals
  std::function<std::string(double)> tickLabel;

  double toDisplayValue(double value) const { return inverted ? 1 / value : value / unit; }
  double fromDisplayValue(double tick) const { return inverted ? 1 / tick : tick * unit; }
};

struct FrameSpec {
  std::string title;
  std::string caption;
  FrameAxis x;
  FrameAxis y;
  AxisRanges axes;
  double minWidth = 320;  // of an area that fits text at scale 1
  double minHeight = 290; // likewise
};

// Returns a display list with titles, ticks and grid, and an empty plot.
DisplayList layOutFrame(const FrameSpec& frame, const LayoutContext& canvas);

} // namespace rafter::figure
