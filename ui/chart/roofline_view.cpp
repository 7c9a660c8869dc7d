#include "ui/chart/roofline_view.h"

#include "core/base/locale.h"
#include "ui/chart/paint/display_list_painter.h"
#include "ui/chart/paint/style_mapping.h"
#include "ui/chart/view/commands.h"
#include "ui/chart/view/input_handler.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QHBoxLayout>

#include <utility>

namespace rafter::ui {

RooflineView::RooflineView(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), animator_(std::make_unique<FigureAnimator>(session)),
      painter_(std::make_unique<DisplayListPainter>()),
      inputHandler_(std::make_unique<ChartInputHandler>(session, *animator_, *this)) {
  setAccessibleName(translateLabel("canvas.name"));
  setAttribute(Qt::WA_OpaquePaintEvent);
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  setAcceptDrops(true);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  buttons_ = makeButtons();
  connect(animator_.get(), &FigureAnimator::figureChanged, this, qOverload<>(&QWidget::update));
  connect(animator_.get(), &FigureAnimator::figureInvalidated, this, &RooflineView::updateIfChanged,
          Qt::QueuedConnection);
  setPresenting(false);
}

RooflineView::~RooflineView() = default;

QWidget* RooflineView::makeButtons() {
  auto* row = new QWidget(this);
  row->setCursor(Qt::ArrowCursor);
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  const auto addButton = [&](const QString& text, const QString& name,
                             const std::function<void()>& run) {
    QToolButton* button = makeToolButton(text, "link", name);
    connect(button, &QToolButton::clicked, this, run);
    layout->addWidget(button);
    return button;
  };
  addButton("−", translateLabel("canvas.zoom-out"), [this] { zoomChart(session_, 1 / zoomStep); });
  addButton("+", translateLabel("canvas.zoom-in"), [this] { zoomChart(session_, zoomStep); });
  QToolButton* lock = addButton(translateLabel("canvas.lock"), "",
                                [this] { lockAxes(session_, !session_.scene().view.axes); });
  lock->ensurePolished();
  const int lockWidth = lock->sizeHint().width();
  lock->setText(translateLabel("canvas.fit"));
  lock->setMinimumWidth(std::max(lockWidth, lock->sizeHint().width()));
  const auto updateLockButton = [this, lock] {
    const bool locked = session_.scene().view.axes.has_value();
    lock->setText(locked ? translateLabel("canvas.fit") : translateLabel("canvas.lock"));
    lock->setAccessibleName(locked ? translateLabel("canvas.fit-name")
                                   : translateLabel("canvas.lock-name"));
    lock->setToolTip(lock->accessibleName());
  };
  updateLockButton();
  connect(&session_, &Session::documentChanged, lock, updateLockButton);
  addButton(translateLabel("canvas.more"), translateLabel("canvas.options"),
            [this, row] { inputHandler_->showMenu(row->geometry().bottomLeft()); });
  return row;
}

void RooflineView::setPresenting(bool presenting) {
  presenting_ = presenting;
  buttons_->setVisible(!presenting);
  inputHandler_->setPresenting(presenting);
  animator_->setAnimation(presenting ? 650 : 260,
                          presenting ? QEasingCurve::InOutCubic : QEasingCurve::OutCubic);
  updateLayoutContext();
}

void RooflineView::setMinSizeScale(double scale) {
  if (std::exchange(minSizeScale_, scale) != scale) updateLayoutContext();
}

void RooflineView::setReadoutShown(bool visible) {
  inputHandler_->setReadoutShown(visible);
  update();
}

// Fonts grow with the chart: proportionally in a presentation, and more slowly in the main window.
void RooflineView::updateLayoutContext() {
  const double fitScale = std::min(width() / 800.0, height() / 540.0);
  const double sizeScale =
      presenting_ ? std::max(1.0, 1.15 * fitScale) : std::max(0.9, std::sqrt(fitScale));
  buttons_->adjustSize();
  buttons_->move(width() - buttons_->width() - 6, 6);
  animator_->setLayoutArea(rect(), std::max(sizeScale, minSizeScale_),
                           presenting_ ? 0 : buttons_->width());
}

// A keystroke changes the document before its result, and most leave the figure as it is. What is
// painted beside the pointer reads the session itself.
void RooflineView::updateIfChanged() {
  if (!isVisible()) return;
  const int revision = animator_->getRevision();
  if (std::exchange(figureRevision_, revision) != revision || inputHandler_->hasPointerOverlay())
    update();
}

const figure::Figure& RooflineView::shownFigure() const {
  return animator_->figure();
}

const figure::DisplayList& RooflineView::shownDisplayList() const {
  return animator_->displayList();
}

QPointF RooflineView::mapToWidget(figure::DataPoint dataPoint) const {
  return toQPoint(shownDisplayList().projection.toPixel(dataPoint));
}

bool RooflineView::event(QEvent* event) {
  return (inputHandler_ && inputHandler_->handleEvent(*event)) || QWidget::event(event);
}

void RooflineView::paintEvent(QPaintEvent* /*event*/) {
  const ScopedLocale scope(session_.document().locale);
  const Style style = makeStyle(session_.scene().view);
  QPainter painter(this);
  paintBackground(painter, rect(), animator_->displayList(), style);
  painter_->paint(painter, animator_->displayList(), style);
  inputHandler_->paint(painter, style);
  const QString summary =
      QString::fromStdString(figure::buildAccessibleSummary(animator_->figure()));
  if (summary != accessibleDescription()) setAccessibleDescription(summary);
}

void RooflineView::resizeEvent(QResizeEvent* /*event*/) {
  updateLayoutContext();
}

void RooflineView::showEvent(QShowEvent* /*event*/) {
  animator_->skipNextAnimation();
  updateLayoutContext();
}

} // namespace rafter::ui
