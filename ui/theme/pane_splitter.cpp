#include "ui/theme/pane_splitter.h"

#include "ui/theme/translate.h"

#include <QEvent>

#include <algorithm>

namespace rafter::ui {

PaneSplitter::PaneSplitter(QWidget* top, QWidget* topContent, double maxTopFraction,
                           QWidget* bottom)
    : QSplitter(Qt::Vertical), topContent_(topContent), maxTopFraction_(maxTopFraction) {
  setHandleWidth(8);
  setChildrenCollapsible(false);
  addWidget(top);
  addWidget(bottom);
  setStretchFactor(1, 1);
  handle(1)->setToolTip(translateLabel("widget.splitter-help"));
  handle(1)->installEventFilter(this);
  topContent->installEventFilter(this);
  connect(this, &QSplitter::splitterMoved, this, [this] { isSetByUser_ = true; });
}

bool PaneSplitter::event(QEvent* event) {
  const bool handled = QSplitter::event(event);
  if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest) fitTopPane();
  return handled;
}

bool PaneSplitter::eventFilter(QObject* watched, QEvent* event) {
  const bool isReset = watched != topContent_ && event->type() == QEvent::MouseButtonDblClick;
  if (isReset) isSetByUser_ = false;
  if (isReset || event->type() == QEvent::LayoutRequest) fitTopPane();
  return isReset;
}

void PaneSplitter::fitTopPane() {
  if (isSetByUser_ || count() < 2 || widget(0)->isHidden()) return;
  const int preferredHeight = topContent_->hasHeightForWidth()
                                  ? topContent_->heightForWidth(width())
                                  : topContent_->sizeHint().height();
  const int topHeight = std::min(preferredHeight, static_cast<int>(maxTopFraction_ * height()));
  if (topHeight != sizes().front()) setSizes({topHeight, height() - handleWidth() - topHeight});
}

} // namespace rafter::ui
