#include "ui/lesson/question_card.h"

#include "core/base/locale.h"
#include "core/base/localized_number.h"
#include "core/base/message.h"
#include "core/lesson/steps.h"
#include "ui/lesson/answer_form.h"
#include "ui/lesson/slide/text_blocks.h"
#include "ui/lesson/step_navigation.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QPushButton>

namespace rafter::ui {
namespace {

QString escapeHtml(const std::string& text) {
  return insertNoBreakSpaces(QString::fromStdString(text)).toHtmlEscaped();
}

QString colorizeHtml(const QString& html, const QColor& color) {
  return QString("<span style='color:%1'>%2</span>").arg(color.name(), html);
}

QString formatDerivationInline(const std::vector<DerivationLine>& derivation) {
  QStringList parts;
  for (const DerivationLine& line : derivation)
    parts << escapeHtml(
        line.value.empty()
            ? line.text
            : translateMessage("label.with-value", {{"label", line.text}, {"value", line.value}}));
  return "<div><small>" + parts.join(" · ") + "</small></div>";
}

QString formatDerivationTable(const std::vector<DerivationLine>& derivation, int fontSize) {
  constexpr std::size_t maxInlineValueLength = 20; // a longer value gets a row of its own
  // Each row is a table, so that a long value narrows only the text beside it.
  QString html;
  const auto addRow = [&](const QString& cells) {
    html += QString("<table width=100% cellspacing=0 style='font-size:") +
            QString::number(fontSize) + (html.isEmpty() ? "px; margin-top:8px" : "px") + "'><tr>" +
            cells + "</tr></table>";
  };
  for (const DerivationLine& line : derivation) {
    const QString text = "<td>" + escapeHtml(line.text) + "</td>";
    const QString value = escapeHtml(line.value) + "</td>";
    const bool isInline = !line.value.empty() && line.value.size() <= maxInlineValueLength;
    addRow(isInline ? text + "<td align=right style='padding-left:8px; white-space:nowrap'>" + value
                    : text);
    if (!isInline && !line.value.empty()) addRow("<td align=right>" + value);
  }
  return html;
}

} // namespace

QuestionCard::QuestionCard(Session& session, CardLayout cardLayout)
    : session_(session), cardLayout_(cardLayout), column_(new QVBoxLayout(this)),
      prompt_(makeLabel({})), hint_(makeLabel({})), buttons_(new QWidget),
      gradesLabel_(makeLabel({})) {
  prompt_->setStyleSheet("font-weight: bold");

  gradesLabel_->setTextFormat(Qt::RichText);

  auto* check = new QPushButton;
  auto* reveal = new QPushButton;
  check_ = check;
  reveal_ = reveal;
  check->setProperty("role", "primary");
  reveal->setProperty("role", "link");
  connect(check, &QPushButton::clicked, this, &QuestionCard::checkAnswers);
  connect(reveal, &QPushButton::clicked, this, [this] { showAnswer(session_); });
  auto* row = new QHBoxLayout(buttons_);
  row->setContentsMargins({});
  row->addWidget(check);
  row->addWidget(reveal);
  row->addStretch();

  column_->setContentsMargins({});
  for (QWidget* part : std::initializer_list<QWidget*>{prompt_, hint_, buttons_, gradesLabel_})
    column_->addWidget(part);
}

void QuestionCard::translateControls() {
  check_->setText(translateLabel("steps.check"));
  reveal_->setText(translateLabel("steps.show-answer"));
  for (QPushButton* button : {check_, reveal_}) button->setAccessibleName(button->text());
  step_.reset(); // so that the answer form is made anew
}

void QuestionCard::updateQuiz(const LessonStep& step, bool questionOpen) {
  const Document& document = session_.document();
  const bool isNewQuestion = step_ != document.currentStep || (questionOpen && !questionOpen_);
  step_ = document.currentStep;
  questionOpen_ = questionOpen;
  // In a presentation the focus would pass to the code editor, which would take the clicker's space
  // and arrow keys.
  if (cardLayout_ == CardLayout::Expanded && !questionOpen && isAncestorOf(window()->focusWidget()))
    window()->setFocus();
  // The grades keep referring to the kernel that was asked about, while the scene is modified.
  if (isNewQuestion || questionOpen || !isSceneModified(document))
    quiz_ = buildStepQuiz(step, document.scene, session_.allResults());

  if (form_ != nullptr && (isNewQuestion || !quiz_ || !form_->matchesFields(quiz_->fields))) {
    form_->hide();
    form_->setParent(nullptr);
    std::exchange(form_, nullptr)->deleteLater();
  }
  if (form_ == nullptr && quiz_) {
    form_ = new AnswerForm(quiz_->fields, cardLayout_ == CardLayout::Expanded ? 1 : 2);
    column_->insertWidget(1, form_);
    connect(form_, &AnswerForm::submitted, this, &QuestionCard::checkAnswers);
    QWidget* previous = check_;
    for (QWidget* stop : form_->findChildren<QWidget*>() + buttons_->findChildren<QWidget*>())
      if (stop->focusPolicy() != Qt::NoFocus) setTabOrder(std::exchange(previous, stop), stop);
    hint_->setText(
        step.questionType == QuestionType::Position ? translateLabel("steps.position-hint") : "");
  }
}

void QuestionCard::refresh() {
  const ScopedLocale scope(session_.document().locale);
  const Document& document = session_.document();
  const LessonStep* step = findCurrentStep(document);
  const bool questionOpen = isQuestionOpen(document);
  const bool hasQuestion = step != nullptr && step->questionType != QuestionType::None;
  setVisible(hasQuestion || questionOpen);
  if (std::exchange(localeId_, getLocaleId()) != getLocaleId()) translateControls();
  if (hasQuestion) {
    updateQuiz(*step, questionOpen);
  } else {
    step_.reset();
    quiz_.reset();
  }
  const std::optional<ChartNote>& guess = document.scene.view.guess;
  if (std::exchange(guess_, guess) != guess && guess && form_ != nullptr)
    form_->fillFromGuess(*guess);

  const QString unanswerable = session_.isIdle() ? translateLabel("steps.unanswerable") : "…";
  prompt_->setText(quiz_ ? insertNoBreakSpaces(QString::fromStdString(quiz_->prompt))
                         : unanswerable);
  prompt_->setVisible(questionOpen);
  if (form_ != nullptr) form_->setVisible(questionOpen && quiz_);
  hint_->setVisible(questionOpen && quiz_ && !hint_->text().isEmpty());
  buttons_->setVisible(questionOpen);
  check_->setVisible(quiz_ && quiz_->fields.front().choices.empty());
  gradesLabel_->setVisible(!questionOpen && quiz_);
  gradesLabel_->setText(!questionOpen && quiz_ ? formatGradesHtml() : QString());
}

void QuestionCard::setDerivationFormat(int fontSize, int maxRowCount) {
  const ScopedLocale scope(session_.document().locale);
  secondaryFontSize_ = fontSize;
  maxDerivationRowCount_ = maxRowCount;
  if (!gradesLabel_->isHidden() && quiz_) gradesLabel_->setText(formatGradesHtml());
}

int QuestionCard::derivationRowCount() const {
  return quiz_ && !questionOpen_ ? static_cast<int>(quiz_->derivation.size()) : 0;
}

void QuestionCard::checkAnswers() {
  const ScopedLocale scope(session_.document().locale);
  if (!quiz_ || form_ == nullptr) return;
  bool answered = false;
  for (std::size_t i = 0; i < quiz_->fields.size(); ++i) {
    const std::optional<Grade> grade = form_->gradeAnswer(i, quiz_->fields[i]);
    answered |= grade.has_value();
    if (!grade || grade->kind != Grade::Kind::Unparsable) continue;
    hint_->setText(translateLabel("label.with-value",
                                  {{"label", quiz_->fields[i].label}, {"value", grade->message}}));
    hint_->show();
    return;
  }
  if (!answered) {
    hint_->setText(translateLabel("steps.predict-first"));
    hint_->show();
    return;
  }
  showTypedGuess();
  showAnswer(session_);
}

void QuestionCard::showTypedGuess() {
  if (!session_.scene().view.acceptsGuess) return;
  const auto intensity = parseLocalizedNumber(form_->getAnswerText(0).toStdString());
  const auto gflops = parseLocalizedNumber(form_->getAnswerText(1).toStdString());
  if (!(intensity > 0.0 && gflops > 0.0)) return;
  guess_ = ChartNote{{}, *intensity, *gflops * quiz_->fields[1].unitSize};
  session_.navigate(translateLabel("undo.predict"),
                    [this](Document& document) { document.scene.view.guess = guess_; });
}

QString QuestionCard::formatGradesHtml() const {
  const Style style = makeStyle(session_.scene().view);
  const bool isExpanded = cardLayout_ == CardLayout::Expanded;
  QStringList lines;
  for (std::size_t i = 0; i < quiz_->fields.size(); ++i) {
    const AnswerField& field = quiz_->fields[i];
    QString line =
        escapeHtml(translateMessage("label.with-value", {{"label", field.label}, {"value", ""}})) +
        "<b>" + escapeHtml(formatAnswer(field)) + "</b>";
    const std::optional<Grade> grade =
        form_ != nullptr ? form_->gradeAnswer(i, field) : std::nullopt;
    if (grade && grade->kind == Grade::Kind::Correct)
      line += colorizeHtml(" " + escapeHtml(translateMessage("steps.correct")), style.accentColor);
    else if (grade && grade->kind != Grade::Kind::Unparsable)
      line += colorizeHtml(
          (isExpanded ? QString("<br><span style='font-size:%1px'>").arg(secondaryFontSize_)
                      : QString(" <span>")) +
              escapeHtml(translateMessage("steps.incorrect",
                                          {{"answer", form_->getAnswerText(i).toStdString()},
                                           {"feedback", grade->message}})) +
              "</span>",
          style.warningColor);
    lines << line;
  }
  const QString derivation =
      isExpanded
          ? formatDerivationTable(shortenDerivation(quiz_->derivation, maxDerivationRowCount_),
                                  secondaryFontSize_)
          : formatDerivationInline(quiz_->derivation);
  return "<div>" + lines.join("<br>") + "</div><div style='color:" + style.mutedColor.name() +
         "'>" + derivation + "</div>";
}

} // namespace rafter::ui
