#include "ui/lesson/answer_form.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "ui/theme/widgets.h"

#include <QButtonGroup>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

#include <algorithm>

namespace rafter::ui {

AnswerForm::AnswerForm(const std::vector<AnswerField>& fields, int choiceColumnCount,
                       QWidget* parent)
    : QWidget(parent), fields_(fields) {
  if (fields.front().choices.empty())
    addLineEdits();
  else
    addChoices(fields.front(), choiceColumnCount);
  layout()->setContentsMargins({});
}

void AnswerForm::addChoices(const AnswerField& field, int columnCount) {
  auto* grid = new QGridLayout(this);
  choices_ = new QButtonGroup(this);
  for (const Message& choice : field.choices) {
    const auto index = static_cast<int>(choices_->buttons().size());
    auto* button = new QPushButton(QString::fromStdString(formatMessage(choice)));
    button->setAccessibleName(button->text());
    button->setCheckable(true);
    choices_->addButton(button, index);
    grid->addWidget(button, index / columnCount, index % columnCount);
  }
  // An exclusive group is one Tab stop, and its arrow keys would answer by themselves.
  choices_->setExclusive(false);
  connect(choices_, &QButtonGroup::idClicked, this, &AnswerForm::submitted);
}

void AnswerForm::addLineEdits() {
  auto* grid = new QGridLayout(this);
  grid->setVerticalSpacing(2);
  for (const AnswerField& field : fields_) {
    const auto column = static_cast<int>(lineEdits_.size());
    auto* box = lineEdits_.emplace_back(new QLineEdit);
    QLabel* label = makeLabel(QString::fromStdString(formatMessage(field.label)));
    label->setBuddy(box);
    box->setAccessibleName(label->text());
    box->setPlaceholderText(QString::fromStdString(field.unit));
    box->setMaxLength(40);
    box->setMinimumWidth(60);
    connect(box, &QLineEdit::returnPressed, this, &AnswerForm::submitted);
    grid->addWidget(label, 0, column);
    grid->addWidget(box, 1, column);
    grid->setColumnStretch(column, 1);
  }
}

bool AnswerForm::matchesFields(const std::vector<AnswerField>& fields) const {
  return std::ranges::equal(fields, fields_, [](const AnswerField& lhs, const AnswerField& other) {
    return lhs.label == other.label && lhs.unit == other.unit && lhs.choices == other.choices;
  });
}

void AnswerForm::fillFromGuess(const ChartNote& guess) {
  if (lineEdits_.size() != 2) return;
  lineEdits_[0]->setText(QString::fromStdString(formatNumber(guess.intensity, 2)));
  lineEdits_[1]->setText(
      QString::fromStdString(formatNumber(guess.gflops / fields_[1].unitSize, 2)));
}

QString AnswerForm::getAnswerText(std::size_t fieldIndex) const {
  if (choices_ == nullptr) return lineEdits_.at(fieldIndex)->text().trimmed();
  for (const QAbstractButton* button : choices_->buttons())
    if (button->isChecked()) return button->text();
  return {};
}

std::optional<Grade> AnswerForm::gradeAnswer(std::size_t index, const AnswerField& field) const {
  const std::string text = getAnswerText(index).toStdString();
  if (text.empty()) return std::nullopt;
  if (choices_ != nullptr) {
    const QList<QAbstractButton*> buttons = choices_->buttons();
    return gradeValue(field,
                      choices_->id(*std::ranges::find_if(buttons, &QAbstractButton::isChecked)), 0);
  }
  AnswerField adjustedField = field;
  if (!lineEdits_[index]->isModified()) adjustedField.tolerance = clickTolerance; // nobody typed it
  return gradeText(adjustedField, text);
}

} // namespace rafter::ui
