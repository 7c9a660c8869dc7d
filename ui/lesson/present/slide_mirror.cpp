#include "ui/lesson/present/slide_mirror.h"

#include "ui/lesson/present/ink_overlay.h"
#include "ui/theme/translate.h"

#include <QEvent>
#include <QPainter>

namespace rafter::ui {

SlideMirror::SlideMirror(QWidget& slide, InkOverlay& ink) : slide_(slide), ink_(ink) {
  constexpr int captureIntervalMs = 80;
  setAccessibleName(translateLabel("presenter.current-slide"));
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  captureTimer_.setSingleShot(true);
  captureTimer_.setInterval(captureIntervalMs);
  connect(&captureTimer_, &QTimer::timeout, this, &SlideMirror::captureSlide);
  connect(&ink, &InkOverlay::toolChanged, this,
          [this] { setCursor(ink_.tool() ? Qt::CrossCursor : Qt::ArrowCursor); });
  slide.installEventFilter(this);
}

QRectF SlideMirror::getSlideRect() const {
  return {QPointF(), QSizeF(slide_.size().scaled(size(), Qt::KeepAspectRatio))};
}

void SlideMirror::scheduleCapture() {
  if (!captureTimer_.isActive()) captureTimer_.start();
}

// A window receives UpdateRequest whenever any of its widgets needs painting.
bool SlideMirror::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::UpdateRequest && isVisible()) scheduleCapture();
  return false;
}

void SlideMirror::captureSlide() {
  const QSizeF targetSize = getSlideRect().size();
  if (!isVisible() || targetSize.isEmpty()) return;
  capturedSlide_ = QPixmap((targetSize * devicePixelRatioF()).toSize());
  capturedSlide_.fill(Qt::black);
  QPainter painter(&capturedSlide_);
  const double zoom = static_cast<double>(capturedSlide_.width()) / slide_.width();
  painter.scale(zoom, zoom);
  slide_.render(&painter);
  update();
}

void SlideMirror::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.drawPixmap(getSlideRect(), capturedSlide_, capturedSlide_.rect());
  painter.setPen(palette().color(QPalette::Mid));
  painter.drawRect(getSlideRect().adjusted(0, 0, -1, -1));
}

void SlideMirror::mousePressEvent(QMouseEvent* event) {
  ink_.handleMouseEvent(*event, getSlideRect());
  scheduleCapture();
}

void SlideMirror::mouseMoveEvent(QMouseEvent* event) {
  mousePressEvent(event);
}

} // namespace rafter::ui
