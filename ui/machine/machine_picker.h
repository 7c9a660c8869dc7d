#pragma once

#include "core/workspace/session.h"

#include <QComboBox>

namespace rafter::ui {

// This computer (if it was measured), the user's own machines, and the presets by kind.
std::vector<std::vector<Machine>> listMachineGroups();
QString formatPickerName(const Machine& machine);

class MachinePicker : public QComboBox {
  Q_OBJECT

public:
  explicit MachinePicker(Session& session, QWidget* parent = nullptr);
  void reload();
  void showPopup() override;

protected:
  void paintEvent(QPaintEvent* event) override;

signals:
  void measurementRequested();

private:
  void syncWithSession();
  void selectRow(int row);

  Session& session_;
  std::vector<Machine> listed_;
  bool hasUnlistedRow_ = false;
};

} // namespace rafter::ui
