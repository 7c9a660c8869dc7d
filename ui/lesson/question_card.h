#pragma once

#include "core/lesson/quiz.h"
#include "core/workspace/session.h"

#include <QWidget>

class QBoxLayout;
class QLabel;

class QPushButton;

namespace rafter::ui {

class AnswerForm;

// The current step's question: first the answer fields, and once the answer is shown, the grades
// and the derivation. It hides itself for a step with no question.
class QuestionCard : public QWidget {
  Q_OBJECT

public:
  // Above the chart the derivation is inline; in a presentation there is space for a table.
  enum class CardLayout : std::uint8_t { Compact, Expanded };
  QuestionCard(Session& session, CardLayout cardLayout);

  void refresh(); // its owner calls this, so that the two are laid out together

  // For the Expanded layout: the font size of remarks and of the derivation, in pixels.
  void setDerivationFormat(int fontSize, int maxRowCount);
  int derivationRowCount() const; // before it is shortened; 0 while it is hidden

private:
  void translateControls();
  void updateQuiz(const LessonStep& step, bool questionOpen);
  void checkAnswers();
  void showTypedGuess();
  QString formatGradesHtml() const;

  Session& session_;
  CardLayout cardLayout_;
  std::optional<Quiz> quiz_;
  std::optional<int> step_;
  bool questionOpen_ = false;
  std::optional<ChartNote> guess_;
  int secondaryFontSize_ = 13;
  int maxDerivationRowCount_ = 0;
  QBoxLayout* column_;
  QLabel* prompt_;
  AnswerForm* form_ = nullptr;
  QLabel* hint_;
  QWidget* buttons_;
  QPushButton* check_ = nullptr;
  QPushButton* reveal_ = nullptr;
  std::string localeId_; // of the controls
  QLabel* gradesLabel_;
};

} // namespace rafter::ui
