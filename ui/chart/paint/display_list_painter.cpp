#include "ui/chart/paint/display_list_painter.h"

#include "ui/chart/paint/style_mapping.h"

#include <QPaintEngine>
#include <QPainterPath>

#include <algorithm>
#include <array>
#include <map>

namespace rafter::ui {
namespace {

QPolygonF toPolygon(const std::vector<figure::PixelPoint>& path) {
  QPolygonF polygon;
  polygon.reserve(static_cast<qsizetype>(path.size()));
  for (const figure::PixelPoint position : path) polygon.append(toQPoint(position));
  return polygon;
}

void paintRegions(QPainter& painter, const figure::DisplayList& displayList, const Style& style) {
  painter.setPen(Qt::NoPen);
  for (const figure::ShadedRegion& region : displayList.regions) {
    painter.setBrush(region.colorRole == figure::ColorRole::Bandwidth ? style.bandwidthRegionColor
                                                                      : style.computeRegionColor);
    painter.drawPolygon(toPolygon(region.outline));
  }
}

// An SVG or PDF file repeats the whole state of the painter after each change.
void paintScatterPoint(QPainter& painter, const figure::MarkerGlyph& glyph, QPointF position,
                       const Style& style) {
  const QColor color = resolveColor({glyph.color.colorRole, glyph.color.series, 0.55}, style);
  const QPen pen =
      glyph.flagged ? QPen(resolveColor(glyph.color, style), glyph.radius * 0.4) : QPen(Qt::NoPen);
  const QBrush brush = glyph.flagged ? QBrush() : QBrush(color);
  if (pen != painter.pen()) painter.setPen(pen);
  if (brush != painter.brush()) painter.setBrush(brush);
  const double radius = glyph.radius * (glyph.flagged ? 0.8 : 1);
  painter.drawEllipse(position, radius, radius);
}

// Blitting a prerendered image is much faster than filling a circle.
void blitScatterPoints(QPainter& painter, const figure::DisplayList& displayList,
                       const Style& style) {
  const QTransform toDevice = painter.deviceTransform();
  const double zoom = toDevice.m11();
  std::map<std::tuple<double, int, bool>, QImage> sprites;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.setWorldTransform(toDevice.inverted(), true);
  for (const figure::MarkerGlyph& glyph : displayList.scatterGlyphs) {
    QImage& sprite = sprites[{glyph.radius, glyph.color.series, glyph.flagged}];
    if (sprite.isNull()) {
      const int side = 2 * static_cast<int>(std::ceil(glyph.radius * zoom));
      sprite = QImage(side, side, QImage::Format_ARGB32_Premultiplied);
      sprite.fill(Qt::transparent);
      QPainter spritePainter(&sprite);
      spritePainter.setRenderHint(QPainter::Antialiasing);
      spritePainter.scale(zoom, zoom);
      paintScatterPoint(spritePainter, glyph, QPointF(side, side) / (2 * zoom), style);
    }
    const int half = sprite.width() / 2;
    painter.drawImage(toDevice.map(toQPoint(glyph.position)).toPoint() - QPoint(half, half),
                      sprite);
  }
  painter.restore();
}

void paintScatterPoints(QPainter& painter, const figure::DisplayList& displayList,
                        const Style& style) {
  if (painter.paintEngine()->type() == QPaintEngine::Raster)
    return blitScatterPoints(painter, displayList, style);
  for (const bool isFlagged : {false, true})
    for (const figure::MarkerGlyph& glyph : displayList.scatterGlyphs)
      if (glyph.flagged == isFlagged)
        paintScatterPoint(painter, glyph, toQPoint(glyph.position), style);
}

void paintStroke(QPainter& painter, const figure::Stroke& stroke, const Style& style,
                 double scale) {
  const QPen pen = makePen(stroke.lineStyle, stroke.color, style, scale);
  painter.setPen(pen);
  painter.setBrush(Qt::NoBrush);
  if (stroke.path.size() == 2)
    painter.drawLine(toQPoint(stroke.path[0]), toQPoint(stroke.path[1]));
  else
    painter.drawPolyline(toPolygon(stroke.path));
  painter.setPen(Qt::NoPen);
  painter.setBrush(pen.color());
  if (stroke.lineStyle == figure::LineStyle::Roof) // closes the corner at the ridge
    painter.drawEllipse(toQPoint(stroke.path.back()), pen.widthF() / 2, pen.widthF() / 2);
  if (!stroke.arrowhead) return;
  const figure::PixelPoint end = stroke.path.back();
  const figure::PixelPoint forward =
      figure::normalize(end - stroke.path[stroke.path.size() - 2]) * scale;
  const figure::PixelPoint sideways = figure::perpendicular(forward) * 5;
  painter.drawPolygon(
      toPolygon({end + forward * 3, end - forward * 9 + sideways, end - forward * 9 - sideways}));
}

// Lines are already split around labels; scatter points have to be covered.
void paintLabelBackgrounds(QPainter& painter, const figure::DisplayList& displayList,
                           const Style& style) {
  QColor backgroundColor = style.baseColor;
  backgroundColor.setAlphaF(0.82F);
  painter.setPen(Qt::NoPen);
  painter.setBrush(backgroundColor);
  for (const figure::TextLabel& label : displayList.labels) {
    const figure::OrientedBox box = label.box.expandedBy(displayList.scale);
    const figure::Rect boundingRect = box.bounds();
    if (std::ranges::none_of(displayList.scatterGlyphs, [&](const figure::MarkerGlyph& glyph) {
          return boundingRect.contains(glyph.position) && box.contains(glyph.position);
        }))
      continue;
    const figure::PixelPoint along = box.direction * (box.width / 2 + displayList.scale);
    const figure::PixelPoint up = figure::perpendicular(box.direction) * (box.height / 2);
    painter.drawPolygon(toPolygon({box.center - along - up, box.center + along - up,
                                   box.center + along + up, box.center - along + up}));
  }
}

void setPenAndBrush(QPainter& painter, const std::optional<figure::StrokeStyle>& outline,
                    const std::optional<figure::ColorSpec>& fill, Qt::PenJoinStyle join,
                    const Style& style) {
  painter.setBrush(fill ? QBrush(resolveOpaqueTint(*fill, style)) : QBrush());
  if (!outline) return painter.setPen(Qt::NoPen);
  QPen outlinePen(resolveOpaqueTint(outline->color, style), outline->width, Qt::SolidLine,
                  Qt::FlatCap, join);
  if (!outline->dashPattern.empty())
    outlinePen.setDashPattern(
        QList<qreal>(outline->dashPattern.begin(), outline->dashPattern.end()));
  painter.setPen(outlinePen);
}

void paintPrimitive(QPainter& painter, const figure::RectPrimitive& rect, const Style& style) {
  if (rect.fill && !rect.outline && rect.cornerRadius <= 0)
    return painter.fillRect(toQRect(rect.bounds), resolveOpaqueTint(*rect.fill, style));
  setPenAndBrush(painter, rect.outline, rect.fill, Qt::MiterJoin, style);
  painter.drawRoundedRect(toQRect(rect.bounds), rect.cornerRadius, rect.cornerRadius);
}

void paintPrimitive(QPainter& painter, const figure::PathPrimitive& path, const Style& style) {
  setPenAndBrush(painter, path.outline, path.fill, Qt::RoundJoin, style);
  const QPolygonF points = toPolygon(path.points);
  if (!path.isBezier) return path.fill ? painter.drawPolygon(points) : painter.drawPolyline(points);
  QPainterPath curve(points.front());
  for (qsizetype i = 3; i < points.size(); i += 3)
    curve.cubicTo(points[i - 2], points[i - 1], points[i]);
  painter.drawPath(curve);
}

void paintPrimitive(QPainter& painter, const figure::TextLabel& label, const Style& style) {
  paintLabel(painter, label, style);
}

} // namespace

void paintLabel(QPainter& painter, const figure::TextLabel& label, const Style& style) {
  const figure::OrientedBox& box = label.box;
  const bool rotated = box.direction.y != 0;
  const QTransform originalTransform = painter.worldTransform();
  if (rotated)
    painter.setWorldTransform(QTransform(box.direction.x, box.direction.y, -box.direction.y,
                                         box.direction.x, box.center.x, box.center.y),
                              true);
  figure::PixelPoint corner = (rotated ? figure::PixelPoint{} : box.center) -
                              figure::PixelPoint{box.width, box.height} * 0.5;
  for (const figure::TextRow& row : label.rows) {
    const double left = corner.x + (box.width - row.width) * label.justify;
    if (row.icon)
      paintGlyph(painter,
                 {{left + row.size * 0.5, corner.y + row.height() / 2},
                  row.size * 0.42,
                  *row.icon,
                  row.iconColor},
                 style);
    painter.setFont(getChartFont(row.size, row.bold, style.fontFamily));
    painter.setPen(resolveColor(row.color, style));
    painter.drawText(QPointF(left + row.indent(), corner.y + row.size * 0.97),
                     QString::fromStdString(row.text));
    corner.y += row.height();
  }
  if (rotated) painter.setWorldTransform(originalTransform);
}

// At 4K, filling pixels takes 40% of a frame. A region's edge is filled too, to leave no seam.
void paintBackground(QPainter& painter, const QRect& area, const figure::DisplayList& displayList,
                     const Style& style) {
  constexpr int bandHeight = 16;
  QRegion uncovered(area);
  for (const figure::ShadedRegion& region : displayList.regions) {
    const QRegion covered(toPolygon(region.outline).toPolygon());
    const QRect bounds = covered.boundingRect();
    for (int top = bounds.top() + 2; top + bandHeight + 2 < bounds.bottom(); top += bandHeight) {
      // The outline is convex, so it contains the band if it contains the band's corners.
      const auto getRow = [&](int y) {
        return (covered & QRect(bounds.left(), y, bounds.width(), 1)).boundingRect();
      };
      const QRect upper = getRow(top - 2), lower = getRow(top + bandHeight + 2);
      const int left = std::max(upper.left(), lower.left()) + 2;
      const int right = std::min(upper.right(), lower.right()) - 2;
      if (left < right) uncovered -= QRect(left, top, right - left, bandHeight);
    }
  }
  for (const QRect& rect : uncovered) painter.fillRect(rect, style.baseColor);
}

void DisplayListPainter::paint(QPainter& painter, const figure::DisplayList& displayList,
                               const Style& style) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing, false);
  paintRegions(painter, displayList, style);
  if (displayList.hasGrid) (grid_ ? *grid_ : grid_.emplace()).paint(painter, displayList, style);
  painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
  std::multimap<double, const figure::Stroke*> strokesByOpacity;
  for (const figure::Stroke& stroke : displayList.strokes)
    strokesByOpacity.emplace(getStrokeOpacity(stroke), &stroke);
  for (const figure::MarkerGlyph& glyph : displayList.glyphs)
    if (glyph.halo) paintHalo(painter, glyph, style);
  paintScatterPoints(painter, displayList, style);
  paintLabelBackgrounds(painter, displayList, style);
  for (const auto& [opacity, stroke] : strokesByOpacity)
    paintStroke(painter, *stroke, style, displayList.scale);
  for (const figure::MarkerGlyph& glyph : displayList.glyphs) paintGlyph(painter, glyph, style);
  for (const figure::TextLabel& label : displayList.labels) paintLabel(painter, label, style);
  for (const figure::TextLabel& label : displayList.frameLabels) paintLabel(painter, label, style);
  for (const figure::Primitive& primitive : displayList.primitives)
    std::visit([&](const auto& item) { paintPrimitive(painter, item, style); }, primitive);
  painter.restore();
}

} // namespace rafter::ui
