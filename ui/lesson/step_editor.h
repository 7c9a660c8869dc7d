#pragma once

#include "core/workspace/session.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QMenu;
class QPlainTextEdit;

namespace rafter::ui {

class QuestionSettingsEditor;

// Edits the text, the notes, the question and the layout of the current step.
class StepEditor : public QWidget {
  Q_OBJECT

public:
  explicit StepEditor(Session& session, QWidget* parent = nullptr);
  void refresh();
  void focusTitle();

private:
  void editStep(const QString& text, const std::function<void(LessonStep&)>& change,
                const QString& mergeKey = {});
  void connectInputs();
  void populatePlaceholderMenu(QMenu& menu);
  void populateLayoutMenu(QMenu& menu);

  Session& session_;
  QLineEdit* title_;
  QPlainTextEdit* caption_;
  QPlainTextEdit* notes_;
  QComboBox* questionTypeBox_;
  QLineEdit* prompt_;
  QuestionSettingsEditor* questionSettings_;
};

} // namespace rafter::ui
