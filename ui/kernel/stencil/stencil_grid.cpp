#include "ui/kernel/stencil/stencil_grid.h"

#include "ui/theme/translate.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>

namespace rafter::ui {
namespace {

constexpr int stencilGridSide = 162;
constexpr int planeStripWidth = 36;

QString formatPlaneName(int plane) {
  return plane == 0 ? QString("k")
                    : QString("k%1%2").arg(plane < 0 ? "−" : "+").arg(std::abs(plane));
}

void paintCube(QPainter& painter, QPointF center, double side, const QColor& color,
               const QColor& edge) {
  const QRectF front(center.x() - side / 2, center.y() - side / 2, side, side);
  const QPointF back(0.36 * side, -0.3 * side);
  painter.setPen(QPen(edge, 0.7));
  painter.setBrush(color.lighter(130));
  painter.drawPolygon(QPolygonF(
      {front.topLeft(), front.topLeft() + back, front.topRight() + back, front.topRight()}));
  painter.setBrush(color.darker(125));
  painter.drawPolygon(QPolygonF({front.topRight(), front.topRight() + back,
                                 front.bottomRight() + back, front.bottomRight()}));
  painter.setBrush(color);
  painter.drawRect(front);
}

} // namespace

StencilGrid::StencilGrid(QWidget* parent) : QWidget(parent) {
  setFocusPolicy(Qt::StrongFocus);
  setAccessibleName(translateLabel("stencil.cells"));
  setToolTip(translateLabel("stencil.cells-help"));
}

void StencilGrid::setStencil(const Stencil& stencil, const Style& style, const QColor& color) {
  stencil_ = stencil;
  style_ = style;
  color_ = color;
  setFixedHeight(stencil.dimensions == 1 ? 44 : stencilGridSide);
  moveCursor(cursor_);
}

int StencilGrid::gridRadius() const {
  return std::max(4, getStencilRadius(stencil_));
}

double StencilGrid::cellSize() const {
  return (stencil_.dimensions == 1 ? std::min(width(), 288) : stencilGridSide) /
         (2.0 * gridRadius() + 1);
}

QRectF StencilGrid::cellRect(int row, int column) const {
  const double middle = stencil_.dimensions == 3 ? width() - stencilGridSide / 2.0 : width() / 2.0;
  return {middle + (column - 0.5) * cellSize(), height() / 2.0 + (row - 0.5) * cellSize(),
          cellSize(), cellSize()};
}

QRectF StencilGrid::planeRect(int plane) const {
  const QRectF beside = cellRect(-plane, -gridRadius());
  return {0, beside.top(), planeStripWidth, beside.height()};
}

void StencilGrid::moveCursor(StencilCell cell) {
  const int planes = stencil_.dimensions == 3 ? gridRadius() : 0;
  cursor_ = {std::clamp(cell[0], -planes, planes), std::clamp(cell[1], -rowRadius(), rowRadius()),
             std::clamp(cell[2], -gridRadius(), gridRadius())};
  setAccessibleDescription(
      translateLabel(stencil_.cells.contains(cursor_) ? "stencil.read-cell" : "stencil.unread-cell",
                     {{"plane", cursor_[0]}, {"row", cursor_[1]}, {"column", cursor_[2]}}));
  update();
}

void StencilGrid::mousePressEvent(QMouseEvent* event) {
  for (int plane = -gridRadius(); stencil_.dimensions == 3 && plane <= gridRadius(); ++plane)
    if (planeRect(plane).contains(event->position())) moveCursor({plane, cursor_[1], cursor_[2]});
  for (const StencilCell& cell : makeBoxCells(std::min(2, stencil_.dimensions), gridRadius()))
    if (cellRect(cell[1], cell[2]).contains(event->position())) {
      moveCursor({cursor_[0], cell[1], cell[2]});
      emit toggled(StencilCell(cursor_));
      return;
    }
}

void StencilGrid::keyPressEvent(QKeyEvent* event) {
  StencilCell cell = cursor_;
  switch (event->key()) {
  case Qt::Key_PageUp: ++cell[0]; break;
  case Qt::Key_PageDown: --cell[0]; break;
  case Qt::Key_Up: --cell[1]; break;
  case Qt::Key_Down: ++cell[1]; break;
  case Qt::Key_Left: --cell[2]; break;
  case Qt::Key_Right: ++cell[2]; break;
  case Qt::Key_Space: emit toggled(cell); break;
  default: event->ignore(); return;
  }
  moveCursor(cell);
}

void StencilGrid::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  paintCells(painter);
  if (stencil_.dimensions < 3) return;
  paintPlanes(painter);
  paintVolumeView(painter, QRectF(planeStripWidth, 0,
                                  width() - stencilGridSide - planeStripWidth - 4, height()));
}

void StencilGrid::paintCells(QPainter& painter) const {
  for (StencilCell cell : makeBoxCells(std::min(2, stencil_.dimensions), gridRadius())) {
    cell[0] = cursor_[0];
    const bool read = stencil_.cells.contains(cell);
    const QRectF box = cellRect(cell[1], cell[2]).adjusted(1, 1, -1, -1);
    painter.setPen(hasFocus() && cell == cursor_ ? QPen(style_.accentColor, 1.5) : QPen(Qt::NoPen));
    painter.setBrush(read ? color_ : style_.gridColor);
    painter.drawRoundedRect(box, 3, 3);
    if (cell != StencilCell{}) continue;
    painter.setPen(QPen(read ? style_.baseColor : style_.textColor, 1.6));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(box.center(), box.width() / 4, box.width() / 4);
  }
}

void StencilGrid::paintPlanes(QPainter& painter) const {
  for (int plane = -gridRadius(); plane <= gridRadius(); ++plane) {
    const bool used = std::ranges::any_of(stencil_.cells,
                                          [plane](const StencilCell& c) { return c[0] == plane; });
    painter.setPen(Qt::NoPen);
    painter.setBrush(blendColors(color_, style_.baseColor, 0.18));
    if (plane == cursor_[0]) painter.drawRoundedRect(planeRect(plane), 4, 4);
    painter.setFont(style_.font(std::min(11.0, cellSize()), plane == cursor_[0]));
    painter.setPen(used ? style_.textColor : style_.mutedColor);
    painter.drawText(planeRect(plane), Qt::AlignCenter, formatPlaneName(plane));
  }
}

// The planes lie one above the other, and the one being edited is in full colour.
void StencilGrid::paintVolumeView(QPainter& painter, const QRectF& area) const {
  const double radius = std::max(1, getStencilRadius(stencil_));
  const bool isStar = std::ranges::all_of(
      stencil_.cells, [](const StencilCell& c) { return std::ranges::count(c, 0) >= 2; });
  const double step =
      std::min(area.width(), area.height()) / (2 * radius + 1.3) / (isStar ? 1 : 1.45);
  std::vector<StencilCell> cells(stencil_.cells.begin(), stencil_.cells.end());
  std::ranges::sort(cells, {}, [](const StencilCell& c) { return std::tuple(c[1], c[0], c[2]); });
  for (const auto& [plane, row, column] : cells)
    paintCube(painter,
              area.center() + step * QPointF(column - 0.55 * row - 0.1, 0.42 * row - plane + 0.1),
              0.56 * step,
              plane == cursor_[0] ? color_ : blendColors(color_, style_.baseColor, 0.4),
              style_.baseColor);
}

} // namespace rafter::ui
