#pragma once

#include "core/base/diagnostic.h"
#include "core/figure/geometry.h"
#include "core/figure/style_roles.h"

#include <optional>
#include <string>
#include <vector>

// The general-purpose items of a display list. Their colors are opaque: an opacity below 1 blends
// the color with the background color, not with the items beneath.
namespace rafter::figure {

struct StrokeStyle {
  ColorSpec color;
  double width = 1;
  std::vector<double> dashPattern; // in multiples of `width`; empty for a solid line
};

struct RectPrimitive {
  Rect bounds;
  std::optional<ColorSpec> fill;
  double cornerRadius = 0; // half the side of a square gives a circle
  std::optional<StrokeStyle> outline;
};

// A polygon if it has a fill, and otherwise an open path.
struct PathPrimitive {
  std::vector<PixelPoint> points;
  std::optional<ColorSpec> fill;
  std::optional<StrokeStyle> outline;
  bool isBezier = false; // `points` is the start, then two control points and an end per segment
};

// An area that corresponds to source ranges, for hover, click and keyboard focus.
struct Hotspot {
  Rect area;
  std::string text;
  std::vector<SourceRange> ranges;
  int loopId = -1; // the loop that a click selects, or -1
};

} // namespace rafter::figure
