#pragma once

#include "core/workspace/session.h"

#include <QFrame>

class QComboBox;
class QLabel;
class QToolButton;

namespace rafter::ui {

class MeasureHostButton;
class QuestionCard;
class StepEditor;
class StepList;

// The panel above the chart: the current step's text and question, or the step editor. It hides
// itself while the document has no steps.
class StepsPanel : public QFrame {
  Q_OBJECT

public:
  explicit StepsPanel(Session& session, QWidget* parent = nullptr);

private:
  QLayout* makeHeader();

  QWidget* makeReadingPage();
  QWidget* makeEditingPage();
  void handleDocumentChange();
  void refresh();

  Session& session_;
  std::size_t lastStepCount_ = 0;
  QToolButton* back_ = nullptr;
  QToolButton* forward_ = nullptr;
  QComboBox* titles_ = nullptr;
  QToolButton* edit_ = nullptr;
  QToolButton* update_ = nullptr;
  QToolButton* revert_ = nullptr;
  QWidget* readingPage_ = nullptr;
  QLabel* caption_ = nullptr;
  QuestionCard* question_ = nullptr;
  MeasureHostButton* measure_ = nullptr;
  QWidget* editingPage_ = nullptr;
  StepList* list_ = nullptr;
  StepEditor* editor_ = nullptr;
};

} // namespace rafter::ui
