#pragma once

#include "core/workspace/session.h"

#include <QDialog>

class QLabel;
class QSpinBox;

namespace rafter::ui {

// The FPGA's latencies, each with its origin. It stays open beside the window, and a change takes
// effect on Enter, on leaving its field, or with each step of an arrow.
class ProfileEditor : public QDialog {
  Q_OBJECT

public:
  explicit ProfileEditor(Session& session, QWidget* parent = nullptr);

private:
  struct LatencyRow {
    std::string name;
    QSpinBox* value = nullptr;
    QLabel* origin = nullptr;
  };

  void setLatency(const std::string& name, int value);
  void syncWithSession();

  Session& session_;
  std::vector<LatencyRow> rows_;
};

} // namespace rafter::ui
