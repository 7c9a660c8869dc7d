#include "ui/lesson/present/slide_text_panel.h"

#include "core/lesson/steps.h"
#include "ui/kernel/code_editor.h"
#include "ui/kernel/size_sliders.h"
#include "ui/lesson/measure_host_button.h"
#include "ui/lesson/question_card.h"
#include "ui/lesson/step_navigation.h"
#include "ui/run/run_panel.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QEvent>

#include <algorithm>
#include <cmath>
#include <utility>

namespace rafter::ui {
namespace {

QString getFirstErrorMessage(const KernelResult* result) {
  if (result == nullptr) return {};
  const auto error = std::ranges::find(result->diagnostics, Severity::Error, &Diagnostic::severity);
  return error == result->diagnostics.end() ? QString() : QString::fromStdString(error->message);
}

} // namespace

SlideTextPanel::SlideTextPanel(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), title_(makeLabel({})),
      question_(new QuestionCard(session, QuestionCard::CardLayout::Expanded)),
      caption_(makeLabel({})), measure_(new MeasureHostButton(session)),
      code_(new CodeEditor(session)), listingWidget_(new DrawingWidget),
      sizes_(new SizeSliders(session)), run_(new RunPanel(session)),
      errorLabel_(makeLabel({}, TextRole::Warning)), derivationWidget_(new DrawingWidget) {
  run_->setCompact();
  code_->setLineWrapMode(QTextEdit::NoWrap);
  code_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  listingWidget_->setAccessibleName(translateLabel("presenter.listing"));
  listingWidget_->setCursor(Qt::IBeamCursor);
  listingWidget_->installEventFilter(this);
  title_->setObjectName("title");
  caption_->setObjectName("caption");
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSizeConstraint(QLayout::SetNoConstraint);
  for (QWidget* part :
       std::initializer_list<QWidget*>{title_, question_, caption_, measure_, code_, listingWidget_,
                                       sizes_, run_, errorLabel_, derivationWidget_})
    column->addWidget(part);
  column->addStretch(1);
}

void SlideTextPanel::refresh(const LessonStep& step, const SlideFonts& fonts) {
  const bool questionOpen = isQuestionOpen(session_.document());
  const KernelSource* source = getSelectedSource(session_);
  const KernelResult* result = session_.selectedResult();
  const auto show = [](QLabel* label, const QString& text) {
    label->setText(text);
    label->setVisible(!text.isEmpty());
  };
  show(title_, expandCurrentStepText(session_, &LessonStep::title));
  show(caption_, questionOpen ? QString() : expandCurrentStepText(session_, &LessonStep::caption));
  show(errorLabel_, getFirstErrorMessage(result));
  question_->refresh();
  measure_->refresh();
  run_->setVisible(step.usesHostMachine && source != nullptr && !questionOpen);
  fonts_ = fonts;
  listing_ = source != nullptr && (step.showsCode || questionOpen)
                 ? makeCodeListing(source->text, getUnredactedResult(session_))
                 : CodeListing();
  derivation_.clear();
  if (step.showsDerivation && result != nullptr && result->analysis)
    derivation_ = buildVisibleDerivation(*result->analysis, session_.scene().view);
  isEditingCode_ = window()->focusWidget() == code_;
  fitContents();
}

// A click on the listing opens the editor at the key line.
bool SlideTextPanel::eventFilter(QObject* watched, QEvent* event) {
  if (watched != listingWidget_ || event->type() != QEvent::MouseButtonPress) return false;
  isEditingCode_ = true;
  fitContents();
  layout()->activate();
  code_->setFocus();
  code_->setTextCursor(QTextCursor(code_->document()->findBlockByNumber(
      std::clamp(listing_.keyLine, 1, listing_.lineCount()) - 1)));
  return true;
}

void SlideTextPanel::fitContents() {
  const int rowCount =
      std::max(static_cast<int>(derivation_.size()), question_->derivationRowCount());

  // A font size that changed with every digit of a live caption would be unreadable, so the fit is
  // kept while the text still fits.
  QString layoutKey;
  for (const int value :
       {session_.document().currentStep.value_or(0),
        static_cast<int>(isQuestionOpen(session_.document())), fonts_.bodySize, fonts_.minSize,
        width(), height(), listing_.lineCount(), listing_.keyLine, rowCount,
        session_.scene().selectedKernelId, static_cast<int>(errorLabel_->isHidden())})
    layoutKey += QString::number(value) + ' ';
  const auto fits = [this](const TextFit& trial) {
    applyFit(trial);
    return layout()->totalHeightForWidth(width()) <= height();
  };
  if (std::exchange(fittedLayoutKey_, layoutKey) == layoutKey && fits(TextFit(fit_))) return;
  applyFit(fitSlideText(fonts_, rowCount, listing_.lineCount(), fits));
}

void SlideTextPanel::applyFit(const TextFit& fit) {
  fit_ = fit;
  applyFontSize(fit.fontSize);
  question_->setDerivationFormat(computeSecondaryFontSize(fit.fontSize, fonts_),
                                 fit.derivationRowCount);
  fitCode(fit);
  derivationWidget_->setVisible(!derivation_.empty() && fit.derivationRowCount > 0);
  showBlock(*derivationWidget_, {.kind = TextBlock::Kind::Derivation, .derivation = derivation_},
            fit);
  for (QLayout* inner : findChildren<QLayout*>()) inner->invalidate();
  for (QWidget* part : findChildren<QWidget*>()) part->updateGeometry();
}

void SlideTextPanel::applyFontSize(int size) {
  const int secondarySize = computeSecondaryFontSize(size, fonts_);
  const QString fontSheet = "* { font-size: %1px; }";
  setStyleSheetIfChanged(*title_,
                         QString("font-size: %1px; font-weight: bold").arg(size * 13 / 10));
  for (QWidget* part : std::initializer_list<QWidget*>{question_, caption_, measure_, errorLabel_})
    setStyleSheetIfChanged(*part, fontSheet.arg(size));
  setStyleSheetIfChanged(*run_, fontSheet.arg(secondarySize));
  // A size looks like plain text until it has the focus.
  setStyleSheetIfChanged(*sizes_,
                         fontSheet.arg(secondarySize) +
                             QString("QLineEdit { padding: 0; min-width: %1px; max-width: %1px; }"
                                     "QLineEdit:!focus { border-color: transparent; }")
                                 .arg(7 * secondarySize));
  layout()->setSpacing(size / 2);
}

void SlideTextPanel::fitCode(const TextFit& fit) {
  const int lineCount = std::min(fit.codeLineCount, listing_.lineCount());
  const int fontSize = listing_.computeFontSize(width(), fit.fontSize, fonts_);
  const bool isComplete = lineCount == listing_.lineCount() &&
                          computeCodeWidth(listing_.columnCount(), fontSize) <= width();
  // No trial hides the editor while it has the focus.
  code_->setVisible(listing_.lineCount() > 0 && (isComplete || isEditingCode_));
  listingWidget_->setVisible(lineCount > 0 && code_->isHidden());
  sizes_->setVisible(lineCount > 0 && fit.showsSizes);
  showBlock(*listingWidget_, {.kind = TextBlock::Kind::Code, .code = listing_}, fit);
  if (code_->isHidden()) return;
  code_->setHorizontalScrollBarPolicy(isComplete ? Qt::ScrollBarAlwaysOff : Qt::ScrollBarAsNeeded);
  setStyleSheetIfChanged(*code_, QString("font-size: %1px").arg(fontSize + 1));
  const double lineHeight =
      std::ceil(QFontMetricsF(makeStyle(Theme::Light).codeFont(fontSize)).height());
  constexpr int padding = 8;
  constexpr int scrollBarHeight = 12;
  code_->setFixedHeight(static_cast<int>(std::max(lineCount, 1) * lineHeight) + padding +
                        (isComplete ? 0 : scrollBarHeight));
}

void SlideTextPanel::showBlock(DrawingWidget& widget, TextBlock block, const TextFit& fit) {
  if (widget.isHidden()) return;
  const Style style = makeStyle(session_.scene().view.theme);
  const std::vector<TextBlock> blocks{std::move(block)};
  widget.setFixedHeight(static_cast<int>(measureTextBlocks(blocks, width(), fit, fonts_, style)) +
                        2);
  widget.setDrawing(
      [blocks, fit, fonts = fonts_](QPainter& painter, const QRectF& area, const Style& shown) {
        paintTextBlocks(painter, area, blocks, fonts, shown, fit);
      },
      style);
}

} // namespace rafter::ui
