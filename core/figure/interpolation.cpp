#include "core/figure/interpolation.h"

#include <algorithm>

namespace rafter::figure {
namespace {

template <typename Item>
const Item* findByKey(const std::vector<Item>& items, const Item& keyedItem) {
  const auto found = std::ranges::find(items, keyedItem.key, &Item::key);
  return found == items.end() ? nullptr : &*found;
}

void interpolateValue(double from, double& to, double fraction) {
  if (isPlottable(from) && isPlottable(to)) to = interpolateLog(from, to, fraction);
}

void interpolateValue(DataPoint from, DataPoint& to, double fraction) {
  interpolateValue(from.x, to.x, fraction);
  interpolateValue(from.y, to.y, fraction);
}

void interpolateOpacity(const ColorSpec* from, ColorSpec& to, double fraction) {
  to.opacity = std::lerp(from == nullptr ? 0 : from->opacity, 1.0, fraction);
}

void interpolateLine(const Figure& from, RooflineLine& line, double fraction) {
  const RooflineLine* previous = findByKey(from.lines, line);
  if (previous == nullptr && line.lineStyle == LineStyle::Roof)
    previous = line.level ? from.findSlopeLine() : from.findPeakLine();
  interpolateOpacity(previous == nullptr ? nullptr : &previous->color, line.color, fraction);
  if (previous != nullptr) {
    interpolateValue(previous->value, line.value, fraction);
    interpolateValue(previous->endValue, line.endValue, fraction);
  } else if (line.isOwnRoof) {
    interpolateValue(line.value / 8, line.value, fraction);
  }
}

} // namespace

Figure interpolateFigure(const Figure& from, const Figure& to, double fraction) {
  Figure interpolated = to;
  if (fraction >= 1) return interpolated;
  interpolateValue(from.axes.left, interpolated.axes.left, fraction);
  interpolateValue(from.axes.right, interpolated.axes.right, fraction);
  interpolateValue(from.axes.bottom, interpolated.axes.bottom, fraction);
  interpolateValue(from.axes.top, interpolated.axes.top, fraction);
  for (RooflineLine& line : interpolated.lines) interpolateLine(from, line, fraction);
  for (Marker& marker : interpolated.markers) {
    const Marker* previous = findByKey(from.markers, marker);
    interpolateOpacity(previous == nullptr ? nullptr : &previous->color, marker.color, fraction);
    if (previous == nullptr)
      previous = from.findPrimaryMarker(marker.kernel); // it starts at its kernel's marker
    if (previous != nullptr) interpolateValue(previous->position, marker.position, fraction);
  }
  for (Connector& link : interpolated.links) {
    const Connector* previous = findByKey(from.links, link);
    interpolateOpacity(previous == nullptr ? nullptr : &previous->color, link.color, fraction);
    if (previous == nullptr) continue;
    interpolateValue(previous->from, link.from, fraction);
    interpolateValue(previous->to, link.to, fraction);
  }
  return interpolated;
}

bool needsAnimation(const Figure& from, const Figure& to) {
  return from.units.iterations == to.units.iterations && interpolateFigure(from, to, 0) != to;
}

} // namespace rafter::figure
