#pragma once

#include "core/kernel/stencil.h"
#include "ui/theme/style.h"

#include <QWidget>

namespace rafter::ui {

// One plane of a stencil as cells to click, beside a picture of the whole where it has three
// dimensions. Arrow keys move, Space toggles, and Page Up and Down change the plane.
class StencilGrid : public QWidget {
  Q_OBJECT

public:
  explicit StencilGrid(QWidget* parent = nullptr);
  void setStencil(const Stencil& stencil, const Style& style, const QColor& color);
  QRectF cellRect(int row, int column) const;
  QRectF planeRect(int plane) const;

signals:
  void toggled(const rafter::StencilCell& cell);

protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

private:
  int gridRadius() const;
  int rowRadius() const { return stencil_.dimensions > 1 ? gridRadius() : 0; }
  double cellSize() const;
  void moveCursor(StencilCell cell);
  void paintCells(QPainter& painter) const;
  void paintPlanes(QPainter& painter) const;
  void paintVolumeView(QPainter& painter, const QRectF& area) const;

  Stencil stencil_;
  Style style_;
  QColor color_;
  StencilCell cursor_{};
};

} // namespace rafter::ui
