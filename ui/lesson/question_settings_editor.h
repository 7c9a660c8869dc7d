#pragma once

#include "core/workspace/session.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QMenu;
class QToolButton;

namespace rafter::ui {

// Edits the current step's numeric answer, and the ranges of its worksheet variants.
class QuestionSettingsEditor : public QWidget {
public:
  explicit QuestionSettingsEditor(Session& session, QWidget* parent = nullptr);
  void refresh();
  // Returns false unless the answer's expression was the last text box to have the focus.
  bool insertPlaceholder(const std::string& placeholder);

private:
  void editAnswer(const std::function<void(NumericAnswer&)>& change, const QString& mergeKey);
  void editRanges(const std::function<void(VariantRanges&)>& change, const QString& mergeKey);
  void connectInputs();
  void populateMachineMenu(QMenu& menu);
  void refreshAnswer(const LessonStep& step);
  void refreshRanges(const LessonStep& step);

  Session& session_;
  QWidget* answerRow_;
  QLineEdit* expression_;
  QLineEdit* unit_;
  QLineEdit* tolerance_;
  QLabel* answerStatus_;
  QLineEdit* parameters_;
  QToolButton* machinesButton_;
  QLabel* rangesStatus_;
  bool isExpressionActive_ = false;
};

} // namespace rafter::ui
