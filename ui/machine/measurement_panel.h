#pragma once

#include "ui/machine/probe_controller.h"

#include <QWidget>

class QFrame;
class QLabel;
class QProgressBar;
class QPushButton;

namespace rafter::ui {

// The button that measures this computer, then its progress, then its result or why there is none.
class MeasurementPanel : public QWidget {
  Q_OBJECT

public:
  explicit MeasurementPanel(Session& session, QWidget* parent = nullptr);

  // For a launch: measures unasked only if this user never has. If the hardware has changed since,
  // it offers to.
  void measureInBackground();

private:
  QWidget* makeProgress();
  QFrame* makePromptFrame();
  void showPrompt(const QString& text, const QString& acceptText, std::function<void()> accept);
  void promptWithResult(const Machine& machine);
  void showBusy(bool busy);

  Session& session_;
  ProbeController& probeController_;
  QPushButton* measure_;
  QProgressBar* bar_ = nullptr;
  QWidget* progress_;
  QLabel* promptLabel_ = nullptr;
  QPushButton* accept_ = nullptr;
  QFrame* prompt_;
  std::function<void()> onAccept_;
  std::optional<Machine> promptedMachine_;
};

} // namespace rafter::ui
