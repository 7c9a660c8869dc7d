#pragma once

#include "core/figure/layout/frame.h"
#include "ui/theme/drawing.h"

#include <QWidget>

namespace rafter::ui {

// Shows a display list. The pointer or the arrow keys highlight one hotspot at a time.
class DrawingCanvas : public QWidget {
  Q_OBJECT

public:
  explicit DrawingCanvas(const QString& name, QWidget* parent = nullptr);
  void setLayoutFunction(figure::LayoutFunction layOut, const Style& style);
  const std::vector<figure::Hotspot>& hotspots() const { return hotspots_; } // as last painted

signals:
  void rangesHovered(const std::vector<rafter::SourceRange>& ranges);
  void hotspotFocused(QRectF area); // by keyboard
  void loopActivated(int loop);

protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

private:
  void highlightHotspot(int index);
  void activateHotspot();

  figure::LayoutFunction layOut_;
  std::string localeId_; // in which `layOut_` was set
  Style style_;
  std::vector<figure::Hotspot> hotspots_;
  int highlightedIndex_ = -1;
};

} // namespace rafter::ui
