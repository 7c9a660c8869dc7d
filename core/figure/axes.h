#pragma once

#include "core/document/view.h"
#include "core/figure/geometry.h"

// Logarithmic axes. A DataPoint is in axis units; a PixelPoint is in pixels.
namespace rafter::figure {

struct DataPoint {
  double x = 1;
  double y = 1;
  bool operator==(const DataPoint&) const = default;
};

// Whether a logarithmic axis can show it.
bool isPlottable(double value);
bool isPlottable(DataPoint dataPoint);

// Finite, positive, in order, and at least a factor of 4 wide, whatever comes in.
AxisRanges clampAxisRanges(AxisRanges axes);

AxisRanges uniteAxisRanges(const AxisRanges& lhs, const AxisRanges& other);
AxisRanges zoomAxes(const AxisRanges& axes, DataPoint fixedPoint,
                    double factor); // a factor above 1 zooms in
AxisRanges panAxes(const AxisRanges& axes, double widths, double heights);

// Interpolates between `from` and `to` by `fraction` on a logarithmic scale.
double interpolateLog(double from, double to, double fraction);

class Projection {
public:
  Projection() : Projection({}, {0, 0, 1, 1}) {}
  Projection(const AxisRanges& axes, const Rect& plot);

  const AxisRanges& axes() const { return axes_; }
  const Rect& plot() const { return plot_; }
  PixelPoint toPixel(DataPoint dataPoint) const;
  DataPoint toData(PixelPoint position) const;

private:
  AxisRanges axes_;
  Rect plot_;
  PixelPoint pixelsPerLog_;
};

// Grid lines are at the powers of `base`, and with `minor` also at 2 to 9 times those.
struct AxisTicks {
  double base = 2;
  bool minor = false;
  std::vector<double> values; // those to label
  bool operator==(const AxisTicks&) const = default;
};

// Returns at most `maxSteps` steps from `low` to `high`.
AxisTicks computeTicks(double low, double high, bool useDecades, double maxSteps);

// 1/8, 4, 1024, 2³⁰; or 0.01, 100, 10⁶.
std::string formatTick(double value, bool useDecades);

} // namespace rafter::figure
