#pragma once

#include "core/workspace/session.h"
#include "ui/lesson/prepared_steps.h"

#include <QWidget>

#include <map>
#include <optional>

class QCheckBox;
class QFormLayout;
class QLabel;
class QToolButton;

namespace rafter::ui {

// The part of the export dialog for a web page: its answers, and the sliders of one step. Editing a
// slider edits the document.
class WebPageForm : public QWidget {
  Q_OBJECT

public:
  explicit WebPageForm(Session& session, QWidget* parent = nullptr);

  void showStep(const PreparedSteps& prepared, std::size_t stepIndex);
  bool includesAnswers() const;
  QString describeError() const; // of a slider as typed; empty if all are valid

signals:
  void errorChanged();

private:
  const ViewSettings& getStepView() const;
  void editSlider(const ParameterValues& slider);
  void copySlidersToAllSteps();

  Session& session_;
  std::optional<std::size_t> stepIndex_;
  std::map<std::string, QString> errors_; // by parameter
  QCheckBox* answersBox_;
  QLabel* heading_;
  QFormLayout* sliderRows_;
  QToolButton* copyButton_;
};

} // namespace rafter::ui
