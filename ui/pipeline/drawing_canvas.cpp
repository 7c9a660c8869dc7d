#include "ui/pipeline/drawing_canvas.h"

#include "core/base/locale.h"
#include "ui/chart/paint/display_list_painter.h"
#include "ui/chart/paint/style_mapping.h"
#include "ui/theme/widgets.h"

#include <QKeyEvent>
#include <QMouseEvent>

#include <algorithm>

namespace rafter::ui {

DrawingCanvas::DrawingCanvas(const QString& name, QWidget* parent)
    : QWidget(parent), style_(makeStyle(Theme::Light)) {
  setAccessibleName(name);
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  setAttribute(Qt::WA_OpaquePaintEvent);
}

void DrawingCanvas::setLayoutFunction(figure::LayoutFunction layOut, const Style& style) {
  layOut_ = std::move(layOut);
  localeId_ = getLocaleId();
  style_ = style;
  update();
}

void DrawingCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), style_.baseColor);
  painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
  if (!layOut_) return;
  const ScopedLocale scope(localeId_);
  figure::DisplayList displayList = layOut_(makeLayoutContext(rect(), style_.scale));
  DisplayListPainter().paint(painter, displayList, style_);
  hotspots_ = std::move(displayList.hotspots);
  if (highlightedIndex_ < 0 || highlightedIndex_ >= std::ssize(hotspots_)) return;
  painter.setPen(QPen(style_.accentColor, 1.5));
  painter.setBrush(Qt::NoBrush);
  painter.drawRoundedRect(toQRect(hotspots_[highlightedIndex_].area.inset(-2, -1)), 4, 4);
}

void DrawingCanvas::highlightHotspot(int index) {
  if (index == highlightedIndex_) return;
  highlightedIndex_ = index;
  const figure::Hotspot hotspot = index >= 0 ? hotspots_[index] : figure::Hotspot{};
  setAccessibleDescription(QString::fromStdString(hotspot.text));
  setToolTip(hotspot.loopId < 0 ? makePlainToolTip(QString::fromStdString(hotspot.text))
                                : QString());
  emit rangesHovered(hotspot.ranges);
  update();
}

void DrawingCanvas::activateHotspot() {
  if (highlightedIndex_ >= 0 && highlightedIndex_ < std::ssize(hotspots_) &&
      hotspots_[highlightedIndex_].loopId >= 0)
    emit loopActivated(hotspots_[highlightedIndex_].loopId);
}

void DrawingCanvas::mouseMoveEvent(QMouseEvent* event) {
  const auto hovered = std::ranges::find_if(hotspots_, [&](const figure::Hotspot& hotspot) {
    return hotspot.area.contains(toPixelPoint(event->position()));
  });
  highlightHotspot(hovered == hotspots_.end() ? -1 : static_cast<int>(hovered - hotspots_.begin()));
}

void DrawingCanvas::mousePressEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
  activateHotspot();
}

void DrawingCanvas::leaveEvent(QEvent* /*event*/) {
  highlightHotspot(-1);
}

void DrawingCanvas::hideEvent(QHideEvent* /*event*/) {
  highlightHotspot(-1);
}

void DrawingCanvas::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const bool forward = key == Qt::Key_Down || key == Qt::Key_Right;
  if (key == Qt::Key_Return) return activateHotspot();
  if (hotspots_.empty() || (!forward && key != Qt::Key_Up && key != Qt::Key_Left))
    return QWidget::keyPressEvent(event);
  highlightHotspot(std::clamp(highlightedIndex_ + (forward ? 1 : -1), 0,
                              static_cast<int>(hotspots_.size()) - 1));
  emit hotspotFocused(toQRect(hotspots_[highlightedIndex_].area));
}

} // namespace rafter::ui
