#include "ui/lesson/present/dimming_overlay.h"

#include <QPainter>
#include <QPainterPath>

#include <utility>

namespace rafter::ui {

DimmingOverlay::DimmingOverlay(QWidget* presentation) : QWidget(presentation) {
  hide();
}

void DimmingOverlay::setBlank(bool blanked) {
  blank_ = blanked;
  refresh();
}

void DimmingOverlay::setSpotlight(bool spotlight) {
  spotlight_ = spotlight;
  refresh();
}

// Mouse events go to the widgets underneath, which need not track the pointer: so it is polled.
void DimmingOverlay::refresh() {
  if (timer_ != 0) killTimer(std::exchange(timer_, 0));
  if (spotlight_ && !blank_) timer_ = startTimer(16);
  pointer_ = mapFromGlobal(QCursor::pos());
  setAttribute(Qt::WA_TransparentForMouseEvents, !blank_);
  setCursor(blank_ ? Qt::BlankCursor : Qt::ArrowCursor);
  setVisible(blank_ || spotlight_);
  raise();
  update();
}

QRect DimmingOverlay::spotlightRect() const {
  const int radius = height() / 7;
  return {pointer_ - QPoint(radius, radius), QSize(2 * radius, 2 * radius)};
}

void DimmingOverlay::timerEvent(QTimerEvent* /*event*/) {
  const QRect before = spotlightRect();
  pointer_ = mapFromGlobal(QCursor::pos());
  if (spotlightRect() != before) update((before | spotlightRect()).adjusted(-2, -2, 2, 2));
}

void DimmingOverlay::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  if (blank_) return painter.fillRect(rect(), Qt::black);
  QPainterPath shade;
  shade.addRect(rect());
  shade.addEllipse(spotlightRect());
  painter.setRenderHint(QPainter::Antialiasing);
  painter.fillPath(shade, QColor(0, 0, 0, 130));
}

} // namespace rafter::ui
