#include "ui/lesson/present/presenter_view.h"

#include "core/base/message.h"
#include "core/lesson/steps.h"
#include "core/workspace/evaluate.h"
#include "ui/lesson/export/page_preview.h"
#include "ui/lesson/handouts.h"
#include "ui/lesson/present/ink_overlay.h"
#include "ui/lesson/present/slide_mirror.h"
#include "ui/lesson/step_navigation.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QGuiApplication>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTime>

#include <algorithm>
#include <array>
#include <format>
#include <utility>

namespace rafter::ui {
namespace {

QLabel* makeNamedLabel(const char* objectName, TextRole role = TextRole::Body) {
  QLabel* label = makeLabel({}, role);
  label->setObjectName(objectName);
  return label;
}

QScrollArea* makeScrollingText(QLabel* label) {
  label->setAlignment(Qt::AlignTop);
  label->setProperty("role", "page");
  auto* area = new QScrollArea;
  area->setWidget(label);
  area->setWidgetResizable(true);
  area->setFocusPolicy(Qt::NoFocus);
  return area;
}

// It takes no focus, so that Space still advances the slides.
QPushButton* makePresenterButton(const QString& text) {
  auto* button = new QPushButton(text);
  button->setAccessibleName(text);
  button->setFocusPolicy(Qt::NoFocus);
  return button;
}

} // namespace

QString formatElapsedTime(std::chrono::seconds elapsed) {
  const std::chrono::hh_mm_ss time(elapsed);
  const auto [hours, minutes, seconds] =
      std::array{time.hours().count(), time.minutes().count(), time.seconds().count()};
  return QString::fromStdString(hours > 0 ? std::format("{}:{:02}:{:02}", hours, minutes, seconds)
                                          : std::format("{}:{:02}", minutes, seconds));
}

PresenterView::PresenterView(Session& session, QWidget& slide, InkOverlay& ink,
                             QElapsedTimer& lectureTimer)
    : SessionWidget(session, &slide), slide_(slide), lectureTimer_(lectureTimer),
      mirror_(new SlideMirror(slide, ink)), nextPreview_(new PagePreview),
      stepLabel_(makeNamedLabel("step")), elapsedLabel_(makeNamedLabel("elapsed")),
      clockLabel_(makeNamedLabel("clock")), nextHeading_(makeNamedLabel("next", TextRole::Heading)),
      answerHeading_(makeNamedLabel("answerHeading", TextRole::Heading)),
      answerLabel_(makeNamedLabel("answer")), notesLabel_(makeNamedLabel("notes")) {
  setWindowFlag(Qt::Window);
  setWindowTitle(translateLabel("presenter.title"));
  setAccessibleName(translateLabel("presenter.title"));
  setFocusPolicy(Qt::StrongFocus);
  setFocus();
  notesArea_ = makeScrollingText(notesLabel_);

  auto* mainColumn = new QVBoxLayout;
  mainColumn->addWidget(makeLabel(translateLabel("presenter.projector"), TextRole::Heading));
  mainColumn->addWidget(mirror_, 5);
  mainColumn->addWidget(makeLabel(translateLabel("presenter.notes"), TextRole::Heading));
  mainColumn->addWidget(notesArea_, 2);
  auto* columns = new QHBoxLayout;
  columns->setSpacing(16);
  columns->addLayout(mainColumn, 3);
  columns->addLayout(makeSideColumn(), 2);
  auto* rows = new QVBoxLayout(this);
  rows->setSizeConstraint(QLayout::SetNoConstraint);
  rows->addLayout(makeHeader());
  rows->addLayout(columns, 1);
  rows->addLayout(makeButtons(ink));
  startTimer(500);
}

QLayout* PresenterView::makeHeader() {
  QPushButton* restart = makePresenterButton(translateLabel("presenter.restart-timer"));
  restart->setProperty("role", "link");
  connect(restart, &QPushButton::clicked, this, [this] {
    lectureTimer_.start();
    refreshClock();
  });
  elapsedLabel_->setWordWrap(false);
  clockLabel_->setWordWrap(false);
  auto* row = new QHBoxLayout;
  row->addWidget(stepLabel_, 1);
  row->addWidget(elapsedLabel_);
  row->addWidget(restart);
  row->addSpacing(24);
  row->addWidget(clockLabel_);
  return row;
}

QLayout* PresenterView::makeSideColumn() {
  nextPreview_->setAccessibleName(translateLabel("presenter.next-slide"));
  auto* column = new QVBoxLayout;
  column->addWidget(nextHeading_);
  column->addWidget(nextPreview_, 1);
  column->addWidget(answerHeading_);
  column->addWidget(makeScrollingText(answerLabel_), 1);
  return column;
}

QLayout* PresenterView::makeButtons(InkOverlay& ink) {
  auto* row = new QHBoxLayout;
  const auto addButton = [&](const QString& text, Qt::Key key) {
    QPushButton* button = makePresenterButton(text);
    connect(button, &QPushButton::clicked, this, [this, key] { emit keyRequested(key); });
    row->addWidget(button);
    return button;
  };
  const auto addToolButton = [&](const QString& text, Qt::Key key, InkTool tool) {
    QPushButton* button = addButton(text, key);
    button->setCheckable(true);
    const auto syncState = [button, tool, &ink] { button->setChecked(ink.tool() == tool); };
    connect(&ink, &InkOverlay::toolChanged, button, syncState);
    syncState();
  };
  addButton(translateLabel("label.back"), Qt::Key_Left);
  addButton(translateLabel("label.next"), Qt::Key_Right)->setProperty("role", "primary");
  row->addStretch();
  addToolButton(translateLabel("presenter.pen"), Qt::Key_D, InkTool::Pen);
  addToolButton(translateLabel("presenter.highlighter"), Qt::Key_H, InkTool::Highlighter);
  addButton(translateLabel("presenter.erase"), Qt::Key_E);
  addButton(translateLabel("presenter.blank"), Qt::Key_B);
  row->addStretch();
  if (QGuiApplication::screens().size() > 1) addButton(translateLabel("presenter.swap"), Qt::Key_X);
  addButton(translateLabel("presenter.hide"), Qt::Key_V);
  addButton(translateLabel("presenter.end"), Qt::Key_Escape);
  return row;
}

void PresenterView::timerEvent(QTimerEvent* /*event*/) {
  if (isVisible()) refreshClock();
}

void PresenterView::refreshClock() {
  elapsedLabel_->setText(formatElapsedTime(std::chrono::seconds(lectureTimer_.elapsed() / 1000)));
  clockLabel_->setText(QLocale().toString(QTime::currentTime(), "HH:mm"));
}

void PresenterView::refresh() {
  const int fontSize = std::max(16, height() / 44);
  setStyleSheetIfChanged(*this, QString("#notes, #answer { font-size: %1px; }"
                                        "#step, #elapsed, #clock { font-size: %2px; }"
                                        "#step, #elapsed { font-weight: bold; }")
                                    .arg(fontSize)
                                    .arg(fontSize * 3 / 2));
  refreshClock();
  mirror_->scheduleCapture();
  const Document& document = session_.document();
  const LessonStep* step = findCurrentStep(document);
  if (step == nullptr) return;
  stepLabel_->setText(QString("%1 / %2 · %3")
                          .arg(document.currentStep.value_or(0) + 1)
                          .arg(document.steps.size())
                          .arg(expandCurrentStepText(session_, &LessonStep::title)));
  notesLabel_->setEnabled(!step->notes.empty());
  notesLabel_->setText(step->notes.empty() ? translateLabel("presenter.no-notes")
                                           : expandCurrentStepText(session_, &LessonStep::notes));
  refreshAnswer(*step);
  refreshNextSlide();
}

void PresenterView::refreshAnswer(const LessonStep& step) {
  const bool questionOpen = isQuestionOpen(session_.document());
  QStringList lines;
  if (const std::optional<Quiz> quiz =
          buildStepQuiz(step, session_.scene(), session_.allResults())) {
    for (const AnswerField& field : quiz->fields)
      lines << translateLabel("label.with-value",
                              {{"label", field.label}, {"value", formatAnswer(field)}});
    if (questionOpen) lines << "" << expandCurrentStepText(session_, &LessonStep::caption);
  }
  answerLabel_->setText(lines.join('\n'));
  if (step.questionType == QuestionType::None)
    answerHeading_->clear();
  else
    answerHeading_->setText(questionOpen ? translateLabel("presenter.hidden-answer")
                                         : translateLabel("presenter.answer"));
}

// The next step is analyzed here in full, so that its preview has the numbers that its slide will
// have.
void PresenterView::refreshNextSlide() {
  const Document& document = session_.document();
  const auto currentIndex = static_cast<std::size_t>(document.currentStep.value_or(0));
  const NextSlide next =
      isQuestionOpen(document) ? NextSlide{currentIndex, false} : NextSlide{currentIndex + 1, true};
  if (std::exchange(nextSlide_, next) != next) {
    notesArea_->verticalScrollBar()->setValue(0);
    nextDrawing_ = {};
    nextSlideWorker_.cancel();
    if (next.stepIndex < document.steps.size())
      nextSlideWorker_.start([this, next, scene = document.steps[next.stepIndex].scene](
                                 const TaskContext& context) -> BackgroundWorker::ResultCallback {
        Parser parser;
        return [this, next, results = evaluateScene(scene, parser, context)] {
          nextDrawing_ =
              buildSlidePage(session_.document().steps, next.stepIndex, results, next.questionOpen);
          refreshNextSlide();
        };
      });
  }
  if (next.stepIndex == document.steps.size())
    nextHeading_->setText(translateLabel("presenter.last-slide"));
  else
    nextHeading_->setText(
        next.stepIndex == currentIndex
            ? translateLabel("presenter.next-answer")
            : translateLabel("presenter.next-step", {{"number", next.stepIndex + 1}}));
  nextPreview_->setPage(nextDrawing_, makePageForPixels(slide_.size(), document.scene.view));
}

} // namespace rafter::ui
