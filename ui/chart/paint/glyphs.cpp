#include "ui/chart/marker.h"
#include "ui/chart/paint/style_mapping.h"

#include <array>
#include <numbers>

namespace rafter::ui {
namespace {

struct GlyphPolygon {
  int corners = 0;         // 0 is a circle
  double rotation = 0;     // of the first corner, in turns from the right
  double radiusFactor = 1; // so that all look the same size
};

GlyphPolygon getGlyphPolygon(const figure::MarkerGlyph& glyph) {
  using figure::MarkerShape;
  static constexpr std::array<GlyphPolygon, 5> kernelPolygons{
      {{}, {4, 0.125, 1.25}, {3, -0.25, 1.38}, {5, -0.25, 1.13}, {3, 0.25, 1.38}}};
  if (glyph.shape == MarkerShape::Diamond || glyph.shape == MarkerShape::HollowDiamond)
    return {4, 0, 1.2};
  if (glyph.shape == MarkerShape::Disc) return {};
  return kernelPolygons.at(static_cast<std::size_t>(std::max(0, glyph.color.series - 1)) %
                           kernelPolygons.size());
}

void drawOutline(QPainter& painter, const figure::MarkerGlyph& glyph, double radius) {
  if (glyph.shape == figure::MarkerShape::Pointer) {
    const figure::PixelPoint forward = glyph.pointerDirection * radius;
    const figure::PixelPoint sideways = figure::perpendicular(forward);
    const std::array corners{toQPoint(glyph.position + forward * 1.4),
                             toQPoint(glyph.position - forward + sideways * 1.1),
                             toQPoint(glyph.position - forward * 0.4),
                             toQPoint(glyph.position - forward - sideways * 1.1)};
    return painter.drawPolygon(corners.data(), static_cast<int>(corners.size()));
  }
  const GlyphPolygon polygon = getGlyphPolygon(glyph);
  if (polygon.corners == 0) return painter.drawEllipse(toQPoint(glyph.position), radius, radius);
  std::array<QPointF, 5> corners;
  for (int i = 0; i < polygon.corners; ++i) {
    const double angle = 2 * std::numbers::pi * (polygon.rotation + 1.0 * i / polygon.corners);
    corners.at(i) = toQPoint(glyph.position + figure::PixelPoint{std::cos(angle), std::sin(angle)} *
                                                  (radius * polygon.radiusFactor));
  }
  painter.drawConvexPolygon(corners.data(), polygon.corners);
}

void drawCross(QPainter& painter, const figure::MarkerGlyph& glyph, const QColor& color,
               double width) {
  painter.setPen(QPen(color, width, Qt::SolidLine, Qt::RoundCap));
  for (const double slopeSign : {-1.0, 1.0}) {
    const figure::PixelPoint arm = figure::PixelPoint{0.8, 0.8 * slopeSign} * glyph.radius;
    painter.drawLine(toQPoint(glyph.position - arm), toQPoint(glyph.position + arm));
  }
}

} // namespace

void paintHalo(QPainter& painter, const figure::MarkerGlyph& glyph, const Style& style) {
  painter.setPen(Qt::NoPen);
  painter.setBrush(resolveOpaqueTint(
      {glyph.color.colorRole, glyph.color.series, glyph.color.opacity * 0.22}, style));
  painter.drawEllipse(toQPoint(glyph.position), glyph.radius * 1.75, glyph.radius * 1.75);
}

void paintGlyph(QPainter& painter, const figure::MarkerGlyph& glyph, const Style& style) {
  using figure::MarkerShape;
  const QColor color = resolveColor(glyph.color, style);
  QColor baseColor = style.baseColor;
  baseColor.setAlphaF(color.alphaF());
  if (glyph.shape == MarkerShape::Cross) {
    drawCross(painter, glyph, baseColor, glyph.radius * 0.75);
    return drawCross(painter, glyph, color, glyph.radius * 0.4);
  }
  if (glyph.flagged) {
    painter.setPen(QPen(resolveColor({figure::ColorRole::Warning, 0, glyph.color.opacity}, style),
                        glyph.radius * 0.24));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(toQPoint(glyph.position), glyph.radius * 1.55, glyph.radius * 1.55);
  }
  const bool hollow =
      glyph.shape == MarkerShape::Hollow || glyph.shape == MarkerShape::HollowDiamond;
  painter.setPen(QPen(hollow ? color : baseColor, glyph.radius * (hollow ? 0.3 : 0.16),
                      Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.setBrush(hollow ? baseColor : color);
  drawOutline(painter, glyph, glyph.radius * (hollow ? 0.85 : 1));
}

void paintKernelMarker(QPainter& painter, QPointF center, double radius, int kernelId,
                       const Style& style) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  paintGlyph(painter,
             {.position = toPixelPoint(center),
              .radius = radius,
              .color = {figure::ColorRole::Series, kernelId}},
             style);
  painter.restore();
}

} // namespace rafter::ui
