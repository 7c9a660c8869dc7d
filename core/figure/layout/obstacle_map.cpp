#include "core/figure/layout/obstacle_map.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace rafter::figure {
namespace {

// In font heights.
constexpr double coincidentMarkerDistance = 0.25;
constexpr double coincidentLineDistance = 0.1;
constexpr double markerMargin = 0.3;
constexpr double lineMargin = 0.35;

double getCrossingCost(LineStyle lineStyle) {
  switch (lineStyle) {
  case LineStyle::Arrow: return 12;
  case LineStyle::Ceiling:
  case LineStyle::Connector: return 4;
  case LineStyle::Trail: return 0;
  default: return 2.5;
  }
}

bool segmentsIntersect(const LineSegment& lhs, const LineSegment& other) {
  const auto straddles = [](const LineSegment& line, const LineSegment& ends) {
    const PixelPoint across = perpendicular(line.to - line.from);
    return dot(ends.from - line.from, across) * dot(ends.to - line.from, across) < 0;
  };
  return straddles(lhs, other) && straddles(other, lhs);
}

} // namespace

ObstacleMap::ObstacleMap(const DisplayList& displayList)
    : em_(displayList.fontHeight()),
      bounds_(displayList.projection.plot().expandedBy(-0.15 * em_)) {
  markers_.reserve(displayList.glyphs.size());
  for (const MarkerGlyph& glyph : displayList.glyphs) {
    const double side = 2 * glyph.radius * (glyph.flagged ? 1.5 : 0.9);
    markers_.push_back(
        {glyph.position, glyph.radius, OrientedBox{glyph.position, side, side}.bounds()});
  }
  for (const Stroke& stroke : displayList.strokes)
    for (std::size_t i = 1; i < stroke.path.size(); ++i) {
      const LineSegment segment{stroke.path[i - 1], stroke.path[i]};
      lines_.push_back({segment, segment.bounds(), stroke.lineStyle, stroke.target});
    }
}

void ObstacleMap::addLabel(const LabelCandidate& candidate) {
  OrientedBox padded = candidate.box.expandedBy(0.08 * em_);
  padded.width += 0.6 * em_;
  labels_.push_back({padded, padded.bounds()});
  if (candidate.leader)
    lines_.push_back({*candidate.leader, candidate.leader->bounds(), LineStyle::Leader, {}});
}

bool ObstacleMap::isFree(const OrientedBox& box, bool mayCoverMarkers) const {
  const Rect extent = box.bounds();
  const auto overlapsLabel = [&](const BoxObstacle& label) {
    return label.bounds.intersects(extent) && boxesOverlap(label.box, box);
  };
  const auto overlapsMarker = [&](const MarkerObstacle& marker) {
    return marker.bounds.intersects(extent) &&
           boxesOverlap({marker.position, marker.bounds.width(), marker.bounds.height()}, box);
  };
  return bounds_.contains(extent) && std::ranges::none_of(labels_, overlapsLabel) &&
         (mayCoverMarkers || std::ranges::none_of(markers_, overlapsMarker));
}

std::optional<double> ObstacleMap::computeCrossingCost(const LabelCandidate& candidate,
                                                       const HitTarget& target) const {
  OrientedBox padded = candidate.box.expandedBy(0.14 * em_);
  padded.width += 0.3 * em_;
  const Rect extent = padded.bounds();
  const bool isOnOwnLine = target.kind == HitTarget::Kind::RooflineLine && !candidate.leader;
  double cost = 0;
  for (const LineObstacle& line : lines_) {
    if (!line.bounds.intersects(extent) || !intersectSegment(line.segment, padded)) continue;
    if (!mayBeInterrupted(line.lineStyle)) return std::nullopt;
    if (!isOnOwnLine || line.target != target) cost += getCrossingCost(line.lineStyle);
  }
  return cost;
}

// A point that is not a marker, such as a ridge, may lie anywhere under one.
bool ObstacleMap::isAtAnchor(const MarkerObstacle& marker, const PointAnchor& anchor,
                             const HitTarget& target) const {
  const bool isMarker =
      target.kind == HitTarget::Kind::Marker || target.kind == HitTarget::Kind::Point;
  return length(marker.position - anchor.position) <
         (isMarker ? coincidentMarkerDistance * em_ : marker.radius);
}

std::optional<double> ObstacleMap::computeLeaderCost(const LineSegment& leader,
                                                     const LabelAnchor& anchor,
                                                     const HitTarget& target) const {
  const Rect extent = leader.bounds();
  for (const BoxObstacle& label : labels_)
    if (label.bounds.intersects(extent) && intersectSegment(leader, label.box)) return std::nullopt;
  const auto* pointAnchor = std::get_if<PointAnchor>(&anchor);
  for (const MarkerObstacle& marker : markers_)
    if (marker.bounds.intersects(extent) &&
        distanceToSegment(marker.position, leader) < 0.9 * marker.radius &&
        (pointAnchor == nullptr || !isAtAnchor(marker, *pointAnchor, target)))
      return std::nullopt;
  // Beyond another flat roof, the label of a ridge would read as that roof's.
  const bool isRidge = pointAnchor != nullptr && target.kind == HitTarget::Kind::None;
  double cost = 0;
  for (const LineObstacle& line : lines_) {
    if (!line.bounds.intersects(extent) || !segmentsIntersect(line.segment, leader)) continue;
    if (isRidge && line.lineStyle == LineStyle::SecondRoof && line.bounds.height() < 1)
      return std::nullopt;
    cost += line.lineStyle == LineStyle::Leader ? 6 : 0.6;
  }
  return cost;
}

bool ObstacleMap::isNearestToAnchor(const OrientedBox& box, const LabelAnchor& anchor,
                                    const HitTarget& target) const {
  if (target.kind == HitTarget::Kind::Note) return true;
  if (const auto* pointAnchor = std::get_if<PointAnchor>(&anchor))
    return isNearestToPoint(box, *pointAnchor, target);
  return target.kind == HitTarget::Kind::None ||
         isNearestToLine(box, std::get_if<LineAnchor>(&anchor), target);
}

bool ObstacleMap::isNearestToPoint(const OrientedBox& box, const PointAnchor& anchor,
                                   const HitTarget& target) const {
  const auto getDistance = [&](PixelPoint position) {
    return length(box.findNearestPoint(position) - position);
  };
  const double ownDistance = getDistance(anchor.position);
  const Rect reach = box.bounds().expandedBy(ownDistance + markerMargin * em_);
  return std::ranges::none_of(markers_, [&](const MarkerObstacle& marker) {
    if (!reach.contains(marker.position) || isAtAnchor(marker, anchor, target)) return false;
    const double margin =
        std::min(markerMargin * em_, length(marker.position - anchor.position) / 2);
    return getDistance(marker.position) < ownDistance + margin;
  });
}

// A label has the slope of its straight line, so it can denote only the parallel ones. A curve has
// no `anchor`, and its label can denote any curve.
bool ObstacleMap::isNearestToLine(const OrientedBox& box, const LineAnchor* anchor,
                                  const HitTarget& target) const {
  const Rect vicinity = box.bounds().expandedBy(1.7 * em_);
  double ownDistance = 1.3 * em_;
  double otherDistance = std::numeric_limits<double>::infinity();
  const PixelPoint normal = perpendicular(box.direction);
  for (const LineObstacle& line : lines_) {
    if (line.target.kind != target.kind || !line.bounds.intersects(vicinity)) continue;
    const bool isOwn = line.target == target;
    if (!isOwn && anchor != nullptr &&
        (std::abs(dot(normalize(line.segment.to - line.segment.from), normal)) > 0.01 ||
         std::abs(dot(line.segment.from - anchor->line.from, normal)) <
             coincidentLineDistance * em_))
      continue;
    double& distance = isOwn ? ownDistance : otherDistance;
    distance = std::min(distance, computeDistance(box, line.segment));
  }
  return ownDistance < 1.3 * em_ && ownDistance + lineMargin * em_ < otherDistance;
}

} // namespace rafter::figure
