#include "ui/lesson/present/presentation_window.h"

#include "core/base/locale.h"
#include "core/lesson/steps.h"
#include "ui/chart/animation_setting.h"
#include "ui/chart/roofline_view.h"
#include "ui/chart/view/commands.h"
#include "ui/details/details.h"
#include "ui/lesson/prepared_steps.h"
#include "ui/lesson/present/dimming_overlay.h"
#include "ui/lesson/present/displays.h"
#include "ui/lesson/present/ink_overlay.h"
#include "ui/lesson/present/presenter_view.h"
#include "ui/lesson/present/slide_text_panel.h"
#include "ui/lesson/slide/layout.h"
#include "ui/lesson/step_navigation.h"
#include "ui/theme/translate.h"
#include "ui/theme/widget_locale.h"
#include "ui/theme/widgets.h"

#include <QAbstractButton>
#include <QAbstractSlider>
#include <QApplication>
#include <QKeyEvent>
#include <QScreen>
#include <QTimer>

#include <algorithm>

namespace rafter::ui {
namespace {

// A control that is being typed into, or worked by its own keys, keeps them.
bool doesControlConsumeKey(const QWidget* focused, int key) {
  if (focused == nullptr) return false;
  if (focused->testAttribute(Qt::WA_InputMethodEnabled)) return true;
  if (qobject_cast<const QAbstractButton*>(focused) != nullptr) return key == Qt::Key_Space;
  return qobject_cast<const QAbstractSlider*>(focused) != nullptr &&
         (key == Qt::Key_Up || key == Qt::Key_Down);
}

// Returns 1 or -1 for the main window's font size shortcuts, and for + and - outside a text box.
int getFontSizeStep(const QKeyEvent& event, bool isConsumedByControl) {
  const int key = event.key();
  if (event.modifiers() == Qt::ControlModifier)
    return key == Qt::Key_Period ? 1 : key == Qt::Key_Comma ? -1 : 0;
  if (isConsumedByControl || event.modifiers().testFlag(Qt::ControlModifier)) return 0;
  return key == Qt::Key_Plus || key == Qt::Key_Equal ? 1 : key == Qt::Key_Minus ? -1 : 0;
}

// Analysis of the first step starts while the shared axes are being computed.
Document makeOpeningDocument(Document document, int firstStep) {
  if (!document.steps.empty()) goToStep(document, firstStep);
  return {.scene = std::move(document.scene), .locale = document.locale};
}

} // namespace

PresentationWindow::PresentationWindow(const Document& document, int firstStep, QWidget* window)
    : QWidget(window, Qt::Window), session_(makeOpeningDocument(document, firstStep)),
      textPanel_(new SlideTextPanel(session_, this)), footer_(new QLabel(this)),
      ink_(new InkOverlay(this)), overlay_(new DimmingOverlay(this)) {
  setWindowTitle(translateLabel("presenter.window-title"));
  setAccessibleName(translateLabel("presenter.window-name"));
  useDocumentLocale(*this);
  setFocusPolicy(Qt::StrongFocus);
  setFocus();
  footer_->setTextFormat(Qt::PlainText);
  textPanel_->hide();
  lectureTimer_.start();
  qApp->installEventFilter(this);
  // The window system would move the notes and the answer to the display that remains.
  connect(qApp, &QGuiApplication::screenRemoved, this, [this] { setPresenterViewShown(false); });
  connect(&session_, &Session::documentChanged, this, [this] {
    const std::optional<int> step = session_.document().currentStep;
    if (std::exchange(inkedStep_, step) != step) ink_->clearStrokes();
  });
  connect(&session_, &Session::documentChanged, this, &PresentationWindow::updateLayout);
  connect(&session_, &Session::resultsChanged, this, &PresentationWindow::updateLayout);
  connect(&session_, &Session::noticePosted, this, &PresentationWindow::showFooter);
  QTimer::singleShot(500, this, [this] {
    awaitingFinalResults_ = false;
    updateLayout();
  });
  // With no common axes the steps are still worth showing.
  connect(&preparationWorker_, &BackgroundWorker::failed, this,
          [this, document, firstStep] { beginPresentation(document, firstStep); });
  preparationWorker_.start([this, document, firstStep](
                               const TaskContext& context) -> BackgroundWorker::ResultCallback {
    Document preparedDocument = document;
    preparedDocument.steps = prepareSteps(document, AnalysisEffort::ModelOnly, context).steps;
    return [this, preparedDocument, firstStep] { beginPresentation(preparedDocument, firstStep); };
  });
}

// The widgets observe the session, so they are destroyed before it.
PresentationWindow::~PresentationWindow() {
  qApp->removeEventFilter(this);
  session_.disconnect(this);
  qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void PresentationWindow::beginPresentation(Document document, int firstStep) {
  const ScopedLocale scope(document.locale);
  if (document.steps.empty()) document.steps.push_back({.scene = document.scene});
  if (!needsTextPanel(document.steps))
    for (LessonStep& step : document.steps)
      if (step.scene.view.title.empty())
        step.scene.view.title = expandStepText(step.title, step, step.scene, {});
  document.scene.view.theme = session_.scene().view.theme;
  document.scene.view.scale = session_.scene().view.scale;
  goToStep(document, firstStep);
  session_.reset(std::move(document));
  chart_ = new RooflineView(session_, this);
  chart_->setPresenting(true);
  chart_->lower();
  updateLayout();
}

bool PresentationWindow::isPresenterViewShown() const {
  return presenterView_ != nullptr && presenterView_->isVisible();
}

void PresentationWindow::setPresenterViewShown(bool shown) {
  const ScopedLocale scope(session_.document().locale);
  if (!shown) {
    if (presenterView_ != nullptr) presenterView_->hide();
    return activateWindow();
  }
  if (presenterView_ == nullptr) {
    presenterView_ = new PresenterView(session_, *this, *ink_, lectureTimer_);
    connect(presenterView_, &PresenterView::keyRequested, this,
            &PresentationWindow::handleUnmodifiedKey);
  }
  QScreen* otherScreen = findPresenterScreen(screen());
  showFullScreenOn(*presenterView_, otherScreen != nullptr ? *otherScreen : *screen());
}

void PresentationWindow::swapDisplays() {
  QScreen* otherScreen = findPresenterScreen(screen());
  if (otherScreen == nullptr) return;
  const bool wasShown = isPresenterViewShown();
  setPresentationScreen(otherScreen->name());
  showFullScreenOn(*this, *otherScreen);
  setPresenterViewShown(wasShown);
}

void PresentationWindow::updateLayout() {
  const ScopedLocale scope(session_.document().locale);
  ink_->setGeometry(rect());
  overlay_->setGeometry(rect());
  // The first step appears whole, and not its roofs first and then its numbers.
  if (!isReady() || (!firstStepShown_ && awaitingFinalResults_ && !session_.isIdle())) return;
  firstStepShown_ = true;
  const Document& document = session_.document();
  const ViewSettings& view = document.scene.view;
  LessonStep step = *findCurrentStep(document);
  step.showsCode = needsCode(step) != codeToggled_;
  const bool withTextPanel = needsTextPanel(document.steps) || step.showsCode;
  const SlideLayout layout = computeSlideLayout(rect(), withTextPanel, step, view);
  const auto positionWidget = [](QWidget* part, const QRectF& area) {
    if (!area.isEmpty()) part->setGeometry(area.toRect());
    part->setVisible(!area.isEmpty());
  };
  const SlideFonts fonts = computeSlideFonts(size(), view.scale);
  chart_->setMinSizeScale(fonts.figureScale / view.scale);
  positionWidget(chart_, layout.chart);
  positionWidget(textPanel_, layout.textPanel);
  positionWidget(footer_, layout.footer);
  showDetail(getVisibleDetailView(view), layout.detail);
  if (withTextPanel) textPanel_->refresh(step, fonts);
  showFooter(showKeyHints_ ? translateLabel("presenter.key-hints")
                           : QString::fromStdString(document.title));
}

void PresentationWindow::showDetail(DetailViewKind detail, const QRectF& area) {
  if (std::exchange(detail_, detail) != detail) {
    if (page_ != nullptr) {
      page_->hide();
      std::exchange(page_, nullptr)->deleteLater();
    }
    if (const DetailViewDescriptor* view = findDetailView(detail)) {
      page_ = view->makeWidget(session_);
      page_->setParent(this);
      page_->lower();
    }
  }
  if (page_ == nullptr) return;
  const SlideFonts fonts = computeSlideFonts(size(), session_.scene().view.scale);
  page_->setSlideFontScale(fonts.figureScale);
  setStyleSheetIfChanged(*page_, QString("* { font-size: %1px; }").arg(fonts.minSize));
  page_->setGeometry(area.toRect());
  page_->show();
}

void PresentationWindow::showFooter(const QString& text) {
  const Document& document = session_.document();
  const Style style = makeStyle(document.scene.view.theme);
  setStyleSheetIfChanged(*footer_, QString("color: %1; font-size: %2px")
                                       .arg(style.mutedColor.name())
                                       .arg(computeSlideFonts(size(), 1).footerSize));
  footer_->setText(
      QString("%1 / %2").arg(document.currentStep.value_or(0) + 1).arg(document.steps.size()) +
      (text.isEmpty() ? "" : " · ") + text);
}

void PresentationWindow::navigateWith(const std::function<void()>& step) {
  setFocus();
  if (overlay_->isBlank()) return overlay_->setBlank(false);
  if (!isReady()) return;
  codeToggled_ = showKeyHints_ = false;
  step();
  updateLayout();
}

bool PresentationWindow::handleUnmodifiedKey(int key) {
  const ScopedLocale scope(session_.document().locale);
  switch (key) {
  case Qt::Key_Right:
  case Qt::Key_Down:
  case Qt::Key_Space: navigateWith([this] { stepForward(session_); }); return true;
  case Qt::Key_Left:
  case Qt::Key_Up:
  case Qt::Key_Backspace: navigateWith([this] { stepBack(session_); }); return true;
  case Qt::Key_Home: navigateWith([this] { showStep(session_, 0); }); return true;
  case Qt::Key_End:
    navigateWith(
        [this] { showStep(session_, static_cast<int>(session_.document().steps.size()) - 1); });
    return true;
  case Qt::Key_R:
    ink_->clearStrokes();
    navigateWith([this] { showStep(session_, *session_.document().currentStep); });
    return true;
  case Qt::Key_D: ink_->toggleTool(InkTool::Pen); return true;
  case Qt::Key_H: ink_->toggleTool(InkTool::Highlighter); return true;
  case Qt::Key_E: ink_->clearStrokes(); return true;
  case Qt::Key_V: setPresenterViewShown(!isPresenterViewShown()); return true;
  case Qt::Key_X: swapDisplays(); return true;
  case Qt::Key_Escape: close(); return true;
  case Qt::Key_B:
  case Qt::Key_Period: overlay_->setBlank(!overlay_->isBlank()); return true;
  case Qt::Key_S:
    overlay_->setSpotlight(!overlay_->hasSpotlight());
    if (isReady())
      chart_->setReadoutShown(!overlay_->hasSpotlight()); // it would cover the spotlight
    return true;
  case Qt::Key_C:
    codeToggled_ = !codeToggled_;
    updateLayout();
    return true;
  case Qt::Key_P:
    if (page_ != nullptr) page_->togglePlaying();
    return true;
  case Qt::Key_M:
    setAnimationEnabled(!isAnimationEnabled());
    showFooter(isAnimationEnabled() ? translateLabel("presenter.animation-on")
                                    : translateLabel("presenter.animation-off"));
    return true;
  default: return false;
  }
}

bool PresentationWindow::handleKey(const QKeyEvent& event, const QWidget* focused) {
  const int key = event.key();
  const bool consumedByControl = doesControlConsumeKey(focused, key) && !overlay_->isBlank();
  if (event.matches(QKeySequence::Undo) && ink_->tool())
    ink_->removeLastStroke();
  else if (event.matches(QKeySequence::Undo))
    session_.undo();
  else if (event.matches(QKeySequence::Redo))
    session_.redo();
  else if (const int stepCount = getFontSizeStep(event, consumedByControl); stepCount != 0)
    changeFontScale(session_, stepCount);
  else if ((event.modifiers() & ~Qt::KeypadModifier) != Qt::NoModifier)
    return false;
  else if (key == Qt::Key_PageDown)
    navigateWith([this] { stepForward(session_); });
  else if (key == Qt::Key_PageUp)
    navigateWith([this] { stepBack(session_); });
  else if (key == Qt::Key_Escape && consumedByControl)
    setFocus();
  else if (key == Qt::Key_Escape && ink_->tool())
    ink_->toggleTool(*ink_->tool());
  else
    return !consumedByControl && handleUnmodifiedKey(key);
  return true;
}

// The clicker's keys work wherever the focus is, and the main window's shortcuts do not.
bool PresentationWindow::eventFilter(QObject* watched, QEvent* event) {
  const QEvent::Type type = event->type();
  if (type != QEvent::KeyPress && type != QEvent::ShortcutOverride) return false;
  const auto* widget = qobject_cast<QWidget*>(watched);
  if (widget == nullptr || (widget->window() != this && widget->window() != presenterView_))
    return false;
  if (type == QEvent::KeyPress)
    return handleKey(*static_cast<QKeyEvent*>(event), widget->window()->focusWidget());
  event->accept();
  return true;
}

void PresentationWindow::resizeEvent(QResizeEvent* /*event*/) {
  updateLayout();
}

void PresentationWindow::paintEvent(QPaintEvent* /*event*/) {
  QPainter(this).fillRect(rect(), makeStyle(session_.scene().view).baseColor);
}

} // namespace rafter::ui
