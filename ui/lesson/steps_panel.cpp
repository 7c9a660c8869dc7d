#include "ui/lesson/steps_panel.h"

#include "core/lesson/steps.h"
#include "ui/lesson/measure_host_button.h"
#include "ui/lesson/question_card.h"
#include "ui/lesson/step_editor.h"
#include "ui/lesson/step_list.h"
#include "ui/lesson/step_navigation.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

namespace rafter::ui {

StepsPanel::StepsPanel(Session& session, QWidget* parent)
    : QFrame(parent), session_(session), lastStepCount_(session.document().steps.size()) {
  setProperty("role", "card");
  setAccessibleName(translateLabel("steps.panel"));
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(10, 6, 10, 8);
  column->setSpacing(4);
  column->addLayout(makeHeader());
  column->addWidget(readingPage_ = makeReadingPage());
  column->addWidget(editingPage_ = makeEditingPage());
  // Otherwise the panel's first minimum width covers the controls of both modes.
  update_->hide();
  editingPage_->hide();

  connect(&session, &Session::documentChanged, this, &StepsPanel::handleDocumentChange);
  connect(&session, &Session::resultsChanged, this, &StepsPanel::refresh);
  refresh();
}

QLayout* StepsPanel::makeHeader() {
  back_ = makeToolButton(translateLabel("label.back"), "link", translateLabel("steps.previous"));
  forward_ = makeToolButton(translateLabel("label.next"), "link", translateLabel("steps.next"));
  edit_ = makeToolButton(translateLabel("steps.edit"), "", translateLabel("steps.edit-name"));
  revert_ = makeToolButton("↺", "link", translateLabel("steps.revert"));
  update_ = makeToolButton(translateLabel("steps.update"), "link");
  edit_->setCheckable(true);
  connect(update_, &QToolButton::clicked, this, [this] { updateStepFromScene(session_); });
  connect(revert_, &QToolButton::clicked, this,
          [this] { showAnsweredStep(session_, session_.document().currentStep.value_or(0)); });
  titles_ = new QComboBox;
  titles_->setAccessibleName(translateLabel("steps.current"));
  titles_->setPlaceholderText(translateLabel("steps.choose"));
  titles_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  titles_->setMinimumContentsLength(8);
  titles_->setStyleSheet("QComboBox { font-weight: bold; }");
  connect(back_, &QToolButton::clicked, this, [this] { stepBack(session_); });
  connect(forward_, &QToolButton::clicked, this, [this] { stepForward(session_); });
  connect(titles_, &QComboBox::activated, this, [this](int index) {
    (edit_->isChecked() ? showAnsweredStep : showStep)(session_, index);
  });
  connect(edit_, &QToolButton::toggled, this, &StepsPanel::refresh);
  // The author sees the answer, and on leaving the tools sees the step as a student will.
  connect(edit_, &QToolButton::clicked, this, [this](bool editing) {
    const Document& document = session_.document();
    if (editing)
      showAnswer(session_);
    else if (document.currentStep && !isSceneModified(document))
      showStep(session_, *document.currentStep);
  });

  auto* row = new QHBoxLayout;
  row->setSpacing(2);
  row->addWidget(back_);
  row->addWidget(titles_, 1);
  row->addWidget(forward_);
  row->addWidget(update_);
  row->addWidget(revert_);
  row->addWidget(edit_);
  return row;
}

QWidget* StepsPanel::makeReadingPage() {
  auto* reading = new QWidget;
  reading->setStyleSheet("QLabel { font-size: 14px; }");
  auto* column = new QVBoxLayout(reading);
  column->setContentsMargins(4, 2, 4, 0);
  column->addWidget(question_ = new QuestionCard(session_, QuestionCard::CardLayout::Compact));
  column->addWidget(caption_ = makeLabel({}));
  column->addWidget(measure_ = new MeasureHostButton(session_), 0, Qt::AlignLeft);
  caption_->setObjectName("caption");
  return reading;
}

QWidget* StepsPanel::makeEditingPage() {
  auto* editing = new QWidget;
  auto* row = new QHBoxLayout(editing);
  row->setContentsMargins({});
  row->addWidget(list_ = new StepList(session_), 1);
  row->addWidget(editor_ = new StepEditor(session_), 2);
  return editing;
}

// A newly added step opens the editor; a newly loaded document closes it.
void StepsPanel::handleDocumentChange() {
  const std::size_t steps = session_.document().steps.size();
  const bool grew = std::exchange(lastStepCount_, steps) + 1 == steps;
  const bool added = grew && !session_.undoText().isEmpty() && session_.redoText().isEmpty();
  if (added) edit_->setChecked(true);
  if (session_.undoText().isEmpty() && session_.redoText().isEmpty()) edit_->setChecked(false);
  refresh();
  if (added) editor_->focusTitle();
}

void StepsPanel::refresh() {
  const Document& document = session_.document();
  const auto count = static_cast<int>(document.steps.size());
  // Not setVisible(true) before it has a parent: that would make it a window.
  if (count == 0 || parentWidget() != nullptr) setVisible(count > 0);
  if (count == 0) return;

  while (titles_->count() > count) titles_->removeItem(count);
  while (titles_->count() < count) titles_->addItem(QString());
  for (int i = 0; i < count; ++i) titles_->setItemText(i, formatNumberedStepTitle(session_, i));
  titles_->setCurrentIndex(document.currentStep.value_or(-1));
  back_->setEnabled(canStepBack(document));
  forward_->setEnabled(canStepForward(document));
  // These occupy no layout space: the chart must not shrink at the start of a drag.
  revert_->setEnabled(isSceneModified(document));
  update_->setEnabled(revert_->isEnabled());

  const bool editing = edit_->isChecked();
  editingPage_->setVisible(editing);
  update_->setVisible(editing);
  back_->setVisible(!editing);
  forward_->setVisible(!editing);
  readingPage_->setVisible(!editing);
  if (editing) {
    list_->refresh();
    editor_->refresh();
    return;
  }
  caption_->setText(
      isQuestionOpen(document) ? QString() : expandCurrentStepText(session_, &LessonStep::caption));
  caption_->setVisible(!caption_->text().isEmpty());
  question_->refresh();
  measure_->refresh();
}

} // namespace rafter::ui
