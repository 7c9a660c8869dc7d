#include "ui/lesson/question_settings_editor.h"

#include "core/base/localized_number.h"
#include "core/base/message.h"
#include "core/lesson/numeric_question.h"
#include "core/lesson/step_export.h"
#include "core/lesson/steps.h"
#include "core/lesson/worksheet/variant_space.h"
#include "core/machine/presets.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QApplication>
#include <QBoxLayout>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>

#include <algorithm>
#include <format>

namespace rafter::ui {
namespace {

QLineEdit* makeNamedLineEdit(const QString& name) {
  auto* box = new QLineEdit;
  box->setAccessibleName(name);
  box->setPlaceholderText(box->accessibleName());
  box->setToolTip(box->accessibleName());
  return box;
}

// Reads a percentage, and returns a fraction.
std::optional<double> parseTolerance(QString text) {
  const std::optional<double> percent =
      parseLocalizedNumber(text.remove('%').remove(u'±').toStdString());
  return percent >= 0.0 && percent <= 100.0 ? std::optional(*percent / 100) : std::nullopt;
}

} // namespace

QuestionSettingsEditor::QuestionSettingsEditor(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), answerRow_(new QWidget),
      expression_(makeNamedLineEdit(translateLabel("stepeditor.expression"))),
      unit_(makeNamedLineEdit(translateLabel("stepeditor.unit"))),
      tolerance_(makeNamedLineEdit(translateLabel("stepeditor.tolerance"))),
      answerStatus_(makeLabel({}, TextRole::Muted)),
      parameters_(makeNamedLineEdit(translateLabel("stepeditor.ranges"))),
      machinesButton_(makeToolButton({}, "link", translateLabel("stepeditor.machines-name"))),
      rangesStatus_(makeLabel({}, TextRole::Muted)) {
  unit_->setMaximumWidth(70);
  tolerance_->setMaximumWidth(70);
  auto* menu = new QMenu(machinesButton_);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] { populateMachineMenu(*menu); });
  attachMenu(*machinesButton_, menu);

  auto* answerLayout = new QHBoxLayout(answerRow_);
  answerLayout->setContentsMargins({});
  answerLayout->addWidget(expression_, 1);
  answerLayout->addWidget(unit_);
  answerLayout->addWidget(tolerance_);
  auto* rangesLayout = new QHBoxLayout;
  rangesLayout->addWidget(parameters_, 1);
  rangesLayout->addWidget(machinesButton_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(4);
  column->addWidget(answerRow_);
  column->addWidget(answerStatus_);
  column->addLayout(rangesLayout);
  column->addWidget(rangesStatus_);
  connectInputs();
}

void QuestionSettingsEditor::editAnswer(const std::function<void(NumericAnswer&)>& change,
                                        const QString& mergeKey) {
  const std::optional<int> index = session_.document().currentStep;
  if (!index) return;
  session_.editDocument(
      translateLabel("stepeditor.edit-answer"),
      [&](Document& document) {
        std::optional<NumericAnswer>& answer = document.steps.at(*index).numericAnswer;
        change(answer ? *answer : answer.emplace());
      },
      mergeKey);
}

void QuestionSettingsEditor::editRanges(const std::function<void(VariantRanges&)>& change,
                                        const QString& mergeKey) {
  const std::optional<int> index = session_.document().currentStep;
  if (!index) return;
  session_.editDocument(
      translateLabel("stepeditor.edit-ranges"),
      [&](Document& document) {
        std::optional<VariantRanges>& ranges = document.steps.at(*index).variantRanges;
        change(ranges ? *ranges : ranges.emplace());
        if (ranges == VariantRanges{}) ranges.reset();
      },
      mergeKey);
}

void QuestionSettingsEditor::connectInputs() {
  connect(expression_, &QLineEdit::textEdited, this, [this](const QString& text) {
    editAnswer([&](NumericAnswer& answer) { answer.expression = text.toStdString(); },
               "expression");
  });
  connect(unit_, &QLineEdit::textEdited, this, [this](const QString& text) {
    editAnswer([&](NumericAnswer& answer) { answer.unit = text.toStdString(); }, "unit");
  });
  connect(tolerance_, &QLineEdit::textEdited, this, [this](const QString& text) {
    if (const std::optional<double> tolerance = parseTolerance(text))
      editAnswer([&](NumericAnswer& answer) { answer.tolerance = *tolerance; }, "tolerance");
    refresh();
  });
  connect(parameters_, &QLineEdit::textEdited, this, [this](const QString& text) {
    editRanges(
        [&](VariantRanges& ranges) {
          ranges.parameters = parseParameterRanges(text.toStdString());
        },
        "ranges");
  });
  connect(qApp, &QApplication::focusChanged, this, [this](QWidget* /*previous*/, QWidget* current) {
    if (qobject_cast<QLineEdit*>(current) != nullptr ||
        qobject_cast<QPlainTextEdit*>(current) != nullptr)
      isExpressionActive_ = current == expression_;
  });
}

bool QuestionSettingsEditor::insertPlaceholder(const std::string& placeholder) {
  if (!isExpressionActive_ || !expression_->isVisible()) return false;
  expression_->insert(QString::fromStdString(placeholder));
  expression_->setFocus();
  return true;
}

void QuestionSettingsEditor::populateMachineMenu(QMenu& menu) {
  menu.clear();
  const LessonStep* step = findCurrentStep(session_.document());
  if (step == nullptr) return;
  const std::vector<std::string> selectedIds =
      step->variantRanges.value_or(VariantRanges{}).machines;
  std::vector<std::string> listedIds;
  const auto addMachineAction = [&](const std::string& id, const std::string& name) {
    if (std::ranges::contains(listedIds, id)) return;
    listedIds.push_back(id);
    QAction* action = menu.addAction(formatMenuText(translateText(name)), this, [this, id] {
      editRanges(
          [&](VariantRanges& ranges) {
            if (std::erase(ranges.machines, id) == 0) ranges.machines.push_back(id);
          },
          {});
    });
    action->setCheckable(true);
    action->setChecked(std::ranges::contains(selectedIds, id));
  };
  addMachineAction(step->scene.machine.id, step->scene.machine.name);
  for (const Machine& overlay : step->scene.overlays) addMachineAction(overlay.id, overlay.name);
  menu.addSeparator();
  for (const Machine& machine : getPresets()) addMachineAction(machine.id, machine.name);
  for (const std::string& id : selectedIds) addMachineAction(id, id); // unknown, to be unchecked
}

void QuestionSettingsEditor::refreshAnswer(const LessonStep& step) {
  const NumericAnswer answer = step.numericAnswer.value_or(NumericAnswer{});
  // Setting the same text again would move the cursor.
  for (const auto& [box, text] : {std::pair{expression_, answer.expression}, {unit_, answer.unit}})
    if (box->text().toStdString() != text) box->setText(QString::fromStdString(text));
  const std::optional<double> typedTolerance = parseTolerance(tolerance_->text());
  const bool isTypingInvalidTolerance = !typedTolerance && tolerance_->hasFocus();
  if (!isTypingInvalidTolerance && typedTolerance != answer.tolerance)
    tolerance_->setText(
        translateLabel("stepeditor.tolerance-value", {{"percent", 100 * answer.tolerance}}));
  const auto quiz = buildNumericQuiz(step, session_.scene(), session_.allResults());
  const Message status = isTypingInvalidTolerance ? makeMessage("stepeditor.invalid-tolerance")
                         : quiz                   ? describeAnswer(quiz->fields.front())
                                                  : quiz.error();
  answerStatus_->setText(QString::fromStdString(formatMessage(status)));
}

void QuestionSettingsEditor::refreshRanges(const LessonStep& step) {
  const VariantRanges ranges = step.variantRanges.value_or(VariantRanges{});
  if (parseParameterRanges(parameters_->text().toStdString()) != ranges.parameters)
    parameters_->setText(QString::fromStdString(formatParameterRanges(ranges.parameters)));
  machinesButton_->setText(
      translateLabel("stepeditor.machines", {{"count", ranges.machines.size()}}));
  const std::vector<std::string> names = listVariableParameters(step.scene, session_.allResults());
  rangesStatus_->setVisible(step.variantRanges.has_value());
  if (names.empty() || !session_.isIdle()) return;
  const std::string example =
      std::format("{}={}", names.front(), names.size() > 1 ? "1000:8000:+1000" : "1:4");
  parameters_->setPlaceholderText(
      translateLabel("stepeditor.ranges-example", {{"example", example}}));
  std::string status;
  try {
    const VariantSpace space(step.scene, session_.allResults(), ranges);
    status = translateMessage("stepeditor.combinations", {{"count", space.size()}});
  } catch (const InputError& error) {
    status = formatDiagnostic(error.diagnostic());
  }
  rangesStatus_->setText(QString::fromStdString(status));
}

void QuestionSettingsEditor::refresh() {
  const LessonStep* step = findCurrentStep(session_.document());
  const bool hasQuestion = step != nullptr && step->questionType != QuestionType::None;
  setVisible(hasQuestion);
  if (!hasQuestion) return;
  const bool isNumeric = step->questionType == QuestionType::Numeric;
  answerRow_->setVisible(isNumeric);
  answerStatus_->setVisible(isNumeric);
  if (isNumeric) refreshAnswer(*step);
  refreshRanges(*step);
}

} // namespace rafter::ui
