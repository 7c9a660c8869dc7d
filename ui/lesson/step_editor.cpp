#include "ui/lesson/step_editor.h"

#include "core/lesson/placeholders.h"
#include "core/lesson/steps.h"
#include "ui/lesson/question_settings_editor.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QInputDialog>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QStandardItemModel>
#include <QToolButton>

namespace rafter::ui {
namespace {

QToolButton* makeMenuButton(const QString& text, const QString& name,
                            const std::function<void(QMenu&)>& fill) {
  QToolButton* button = makeToolButton(text + " ▾", "link", name);
  auto* menu = new QMenu(button);

  QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, fill] {
    menu->clear();
    qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    fill(*menu);
  });
  attachMenu(*button, menu);
  return button;
}

// Setting the same text again would move the cursor.
void showText(QLineEdit& box, const std::string& text) {
  if (box.text().toStdString() != text) box.setText(QString::fromStdString(text));
}

void showText(QPlainTextEdit& box, const std::string& text) {
  const QSignalBlocker blocker(box);
  if (box.toPlainText().toStdString() != text) box.setPlainText(QString::fromStdString(text));
}

} // namespace

StepEditor::StepEditor(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), title_(new QLineEdit), caption_(new QPlainTextEdit),
      notes_(new QPlainTextEdit), questionTypeBox_(new QComboBox), prompt_(new QLineEdit),
      questionSettings_(new QuestionSettingsEditor(session)) {
  title_->setAccessibleName(translateLabel("stepeditor.title-name"));
  title_->setPlaceholderText(translateLabel("stepeditor.title"));
  caption_->setAccessibleName(translateLabel("stepeditor.caption-name"));
  caption_->setPlaceholderText(translateLabel("stepeditor.caption"));
  notes_->setAccessibleName(translateLabel("stepeditor.notes-name"));
  notes_->setPlaceholderText(translateLabel("stepeditor.notes"));
  for (QPlainTextEdit* box : {caption_, notes_}) box->setTabChangesFocus(true);
  caption_->setFixedHeight(62);
  notes_->setFixedHeight(44);
  prompt_->setAccessibleName(translateLabel("stepeditor.prompt-name"));
  questionTypeBox_->setAccessibleName(translateLabel("stepeditor.question-name"));
  questionTypeBox_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  questionTypeBox_->setMinimumContentsLength(8);
  for (const char* name : enumDisplayNames<QuestionType>)
    questionTypeBox_->addItem(translateBuiltIn(name));

  auto* tools = new QHBoxLayout;
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(4);
  column->addWidget(title_);
  column->addWidget(caption_);
  column->addLayout(tools);
  tools->addWidget(makeMenuButton(translateLabel("stepeditor.insert"),
                                  translateLabel("stepeditor.insert-name"),
                                  [this](QMenu& menu) { populatePlaceholderMenu(menu); }));
  tools->addWidget(makeMenuButton(translateLabel("stepeditor.layout"),
                                  translateLabel("stepeditor.layout-name"),
                                  [this](QMenu& menu) { populateLayoutMenu(menu); }));
  tools->addStretch();
  column->addWidget(questionTypeBox_);
  column->addWidget(prompt_);
  column->addWidget(questionSettings_);
  column->addWidget(notes_);
  connectInputs();
}

void StepEditor::editStep(const QString& text, const std::function<void(LessonStep&)>& change,
                          const QString& mergeKey) {
  const std::optional<int> index = session_.document().currentStep;
  if (!index) return;
  session_.editDocument(
      text, [&](Document& document) { change(document.steps.at(*index)); }, mergeKey);
}

void StepEditor::connectInputs() {
  const auto setTextField = [this](const QString& name, std::string LessonStep::* field,
                                   const QString& text) {
    editStep(name, [&](LessonStep& step) { step.*field = text.toStdString(); }, name);
  };
  connect(title_, &QLineEdit::textEdited, this, [setTextField](const QString& text) {
    setTextField(translateLabel("stepeditor.rename"), &LessonStep::title, text);
  });
  connect(prompt_, &QLineEdit::textEdited, this, [setTextField](const QString& text) {
    setTextField(translateLabel("stepeditor.edit-question"), &LessonStep::prompt, text);
  });
  connect(caption_, &QPlainTextEdit::textChanged, this, [this, setTextField] {
    setTextField(translateLabel("stepeditor.edit-caption"), &LessonStep::caption,
                 caption_->toPlainText());
  });
  connect(notes_, &QPlainTextEdit::textChanged, this, [this, setTextField] {
    setTextField(translateLabel("stepeditor.edit-notes"), &LessonStep::notes,
                 notes_->toPlainText());
  });
  connect(questionTypeBox_, &QComboBox::activated, this, [this](int index) {
    session_.editDocument(
        translateLabel("stepeditor.change-question"), [index](Document& document) {
          if (!document.currentStep) return;
          document.steps.at(*document.currentStep).questionType = static_cast<QuestionType>(index);
          revealAnswer(document.scene.view);
        });
  });
}

void StepEditor::populatePlaceholderMenu(QMenu& menu) {
  const Scene& scene = session_.scene();
  const LessonStep* step = findCurrentStep(session_.document());
  QMenu* machineMenu = menu.addMenu(translateLabel("stepeditor.of-machine"));
  std::map<std::string, QMenu*> groups;
  for (PlaceholderSuggestion suggestion : listAvailablePlaceholders(scene, session_.allResults())) {
    const std::string currentValue =
        expandPlaceholders(suggestion.placeholder, scene, session_.allResults()).text;
    if (step != nullptr && step->scene.selectedKernelId != scene.selectedKernelId)
      suggestion.placeholder.insert(suggestion.placeholder.size() - 1,
                                    "#" + std::to_string(scene.selectedKernelId));
    QMenu* parentMenu = suggestion.requiresKernel ? &menu : machineMenu;
    if (!suggestion.argument.empty()) {
      QMenu*& group = groups[suggestion.meaning];
      if (group == nullptr) group = parentMenu->addMenu(QString::fromStdString(suggestion.meaning));
      parentMenu = group;
    }
    const QString valueText =
        menu.fontMetrics().elidedText(QString::fromStdString(currentValue), Qt::ElideRight, 160);
    const QString label = QString::fromStdString(suggestion.argument.empty() ? suggestion.meaning
                                                                             : suggestion.argument);
    parentMenu->addAction(escapeMnemonics(label + "\t" + valueText),
                          [this, text = suggestion.placeholder] {
                            if (questionSettings_->insertPlaceholder(text)) return;
                            caption_->insertPlainText(QString::fromStdString(text));
                            caption_->setFocus();
                          });
  }
}

void StepEditor::populateLayoutMenu(QMenu& menu) {
  const LessonStep* step = findCurrentStep(session_.document());
  if (step == nullptr) return;
  const auto addToggle = [&](const QString& text, bool LessonStep::* field) {
    QAction* action = menu.addAction(text, [this, field](bool on) {
      editStep(translateLabel("stepeditor.change-layout"),
               [&](LessonStep& edited) { edited.*field = on; });
    });
    action->setCheckable(true);
    action->setChecked(step->*field);
  };
  addToggle(translateLabel("stepeditor.show-code"), &LessonStep::showsCode);
  addToggle(translateLabel("stepeditor.show-derivation"), &LessonStep::showsDerivation);
  addToggle(translateLabel("stepeditor.show-detail"), &LessonStep::showsDetailOnly);
  addToggle(translateLabel("stepeditor.own-axes"), &LessonStep::hasOwnAxes);
  addToggle(translateLabel("stepeditor.use-host"), &LessonStep::usesHostMachine);
  menu.addSeparator();
  menu.addAction(translateLabel("stepeditor.footer-action"), [this] {
    bool accepted = false;
    const QString title = QInputDialog::getText(
        this, translateLabel("stepeditor.footer"), translateLabel("stepeditor.footer-label"),
        QLineEdit::Normal, QString::fromStdString(session_.document().title), &accepted);
    if (accepted)
      session_.editDocument(translateLabel("stepeditor.change-footer"),
                            [&](Document& document) { document.title = title.toStdString(); });
  });
}

void StepEditor::refresh() {
  const LessonStep* step = findCurrentStep(session_.document());
  setEnabled(step != nullptr);
  if (step == nullptr) return;
  showText(*title_, step->title);
  showText(*prompt_, step->prompt);
  showText(*caption_, step->caption);
  showText(*notes_, step->notes);

  LessonStep trial{.scene = {.selectedKernelId = step->scene.selectedKernelId}};
  auto* items = qobject_cast<QStandardItemModel*>(questionTypeBox_->model());
  for (int i = 1; i < questionTypeBox_->count(); ++i) {
    trial.questionType = static_cast<QuestionType>(i);
    const std::optional<Quiz> quiz = buildStepQuiz(trial, session_.scene(), session_.allResults());
    // The expression of a Numeric question is typed after it is chosen.
    items->item(i)->setEnabled(quiz.has_value() || (trial.questionType == QuestionType::Numeric &&
                                                    step->scene.selectedKernelId != 0));
    if (quiz && trial.questionType == step->questionType)
      prompt_->setPlaceholderText(QString::fromStdString(quiz->prompt));
  }
  if (step->questionType == QuestionType::Numeric)
    prompt_->setPlaceholderText(prompt_->accessibleName());
  questionSettings_->refresh();
  questionTypeBox_->setCurrentIndex(static_cast<int>(step->questionType));
  prompt_->setVisible(step->questionType != QuestionType::None);
}

void StepEditor::focusTitle() {
  title_->setFocus();
  title_->selectAll();
}

} // namespace rafter::ui
