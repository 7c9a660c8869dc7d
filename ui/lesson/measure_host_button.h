#pragma once

#include "core/workspace/background_worker.h"
#include "core/workspace/session.h"

#include <QPushButton>

namespace rafter::ui {

// Appears in a step that uses the host machine while it still shows a placeholder machine.
class MeasureHostButton : public QPushButton {
  Q_OBJECT

public:
  explicit MeasureHostButton(Session& session, QWidget* parent = nullptr);
  void refresh();

private:
  void startMeasurement();

  Session& session_;
  BackgroundWorker probeWorker_;
};

} // namespace rafter::ui
