#pragma once

#include "core/workspace/background_worker.h"
#include "core/workspace/session.h"

#include <QMenu>
#include <QPointer>

namespace rafter::ui {

class MachineEditor;

// What can be done with machines beyond choosing one: edit, compare, open, save, measure.
class MachineMenu : public QMenu {
  Q_OBJECT

public:
  MachineMenu(Session& session, QWidget* parent);

  void openEditor();
  void compareWith(const Machine& machine);
  // A machine file, another tool's roofs, or hwloc XML.
  void openFile(const QString& path, bool asOverlay = false);

signals:
  void machinesChanged();

private:
  void createCustomMachine();
  void saveToMachineList();
  void promptForFile(bool asOverlay);
  void saveAsFile();
  void populateComparisonMenu(QMenu& menu);
  void populateDeviceMenu(QMenu& menu);
  void runReportingErrors(const std::function<void()>& action);

  Session& session_;
  QPointer<MachineEditor> editor_;
  BackgroundWorker deviceQueryWorker_;
};

} // namespace rafter::ui
