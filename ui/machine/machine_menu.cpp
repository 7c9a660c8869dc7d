#include "ui/machine/machine_menu.h"

#include "core/base/output_file.h"
#include "core/machine/custom_machine.h"
#include "core/machine/machine_json.h"
#include "core/workspace/any_file.h"
#include "ui/machine/machine_editor.h"
#include "ui/machine/machine_picker.h"
#include "ui/machine/probe_controller.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QFileDialog>

#include <algorithm>

namespace rafter::ui {

MachineMenu::MachineMenu(Session& session, QWidget* parent) : QMenu(parent), session_(session) {
  addAction(translateLabel("machines.edit"), this, &MachineMenu::openEditor);
  addAction(translateLabel("machines.new"), this, &MachineMenu::createCustomMachine);
  QMenu* comparisons = addMenu(translateLabel("machines.compare"));
  connect(comparisons, &QMenu::aboutToShow, this,
          [=, this] { populateComparisonMenu(*comparisons); });
  addSeparator();
  addAction(translateLabel("machines.open"), this, [this] { promptForFile(false); });
  QAction* toFile = addAction(translateLabel("machines.save"), this, &MachineMenu::saveAsFile);
  QAction* toList =
      addAction(translateLabel("machines.add-to-list"), this, &MachineMenu::saveToMachineList);
  addSeparator();
  addAction(translateLabel("machines.measure-thoroughly"), this,
            [this] { ProbeController::forSession(session_).start({.thorough = true}, true); });
  QMenu* devices = addMenu(translateLabel("machines.measure-device"));
  connect(devices, &QMenu::aboutToShow, this, [=, this] { populateDeviceMenu(*devices); });
  connect(&deviceQueryWorker_, &BackgroundWorker::failed, this,
          [=, this](const Diagnostic& diagnostic) {
            devices->clear();
            emit session_.noticePosted(QString::fromStdString(formatDiagnostic(diagnostic)));
          });
  connect(this, &QMenu::aboutToShow, this, [=, this] {
    for (QAction* action : {toFile, toList}) action->setEnabled(hasRates(session_.scene().machine));
  });
}

void MachineMenu::runReportingErrors(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& inputError) {
    emit session_.noticePosted(QString::fromUtf8(inputError.what()));
  }
}

void MachineMenu::openEditor() {
  if (!editor_) editor_ = new MachineEditor(session_, parentWidget());
  editor_->show();
  editor_->raise();
  editor_->activateWindow();
}

void MachineMenu::createCustomMachine() {
  const Machine custom =
      setDramBandwidth(setPeakRate({.name = translateMessage("machines.custom-name")}, 100), 25);
  session_.editScene(translateLabel("undo.new-machine"),
                     [&](Scene& scene) { scene.setMachine(custom); });
  openEditor();
}

void MachineMenu::saveToMachineList() {
  runReportingErrors([this] {
    const Machine saved = saveMachine(session_.scene().machine);
    emit machinesChanged();
    session_.editScene(translateLabel("undo.add-machine"),
                       [&](Scene& scene) { scene.machine = saved; });
    emit session_.noticePosted(
        translateLabel("machines.saved", {{"directory", getSavedMachinesDirectory().string()},
                                          {"file", saved.id + "machines.json"}}));
  });
}

void MachineMenu::compareWith(const Machine& machine) {
  session_.editScene(translateLabel("undo.compare-machines"), [&](Scene& scene) {
    if (std::erase(scene.overlays, machine) == 0) scene.overlays.push_back(machine);
  });
}

void MachineMenu::openFile(const QString& path, bool asOverlay) {
  runReportingErrors([&] {
    const ImportResult imported = importAnyFile(path.toStdString());
    if (imported.machines.empty() || (asOverlay && !hasRates(imported.machines.front())))
      throw InputError(Diagnostic{.message = translateMessage("machines.no-roofs-in-file"),
                                  .file = path.toStdString()});
    for (const Diagnostic& warning : imported.warnings)
      emit session_.noticePosted(QString::fromStdString(formatDiagnostic(warning)));
    if (asOverlay) return compareWith(imported.machines.front());
    session_.editScene(translateLabel("machines.open-title"),
                       [&](Scene& scene) { scene.setMachine(imported.machines.front()); });
    if (!hasRates(imported.machines.front())) openEditor();
  });
}

void MachineMenu::promptForFile(bool asOverlay) {
  const QString path = QFileDialog::getOpenFileName(
      parentWidget(), translateLabel("machines.open-title"), {},
      translateLabel("filter.machine-sources") + ";;" + translateLabel("filter.all"));
  if (!path.isEmpty()) openFile(path, asOverlay);
}

void MachineMenu::saveAsFile() {
  const Machine machine = session_.scene().machine;
  const QString path =
      QFileDialog::getSaveFileName(parentWidget(), translateLabel("machines.save-title"),
                                   "machine.json", translateLabel("filter.machines"));
  if (!path.isEmpty())
    runReportingErrors([&] {
      writeOutputFile(path.toStdString(), OutputKind::Machine, serializeMachine(machine));
    });
}

void MachineMenu::populateComparisonMenu(QMenu& menu) {
  menu.clear();
  const std::vector<Machine>& overlays = session_.scene().overlays;
  for (const std::vector<Machine>& group : listMachineGroups()) {
    for (const Machine& machine : group) {
      QAction* action = menu.addAction(escapeMnemonics(formatPickerName(machine)), this,
                                       [this, machine] { compareWith(machine); });
      action->setCheckable(true);
      action->setChecked(std::ranges::find(overlays, machine) != overlays.end());
    }
    menu.addSeparator();
  }
  menu.addAction(translateLabel("machines.compare-with-file"), this,
                 [this] { promptForFile(true); });
}

void MachineMenu::populateDeviceMenu(QMenu& menu) {
  if (!menu.isEmpty()) return;
  menu.addAction(translateLabel("machines.searching"))->setEnabled(false);
  deviceQueryWorker_.start(
      [this, &menu](const TaskContext& context) -> BackgroundWorker::ResultCallback {
        return [this, &menu, names = listDevices(Language::Detect, context)] {
          menu.clear();
          if (names.empty())
            menu.addAction(translateLabel("machines.no-devices"))->setEnabled(false);
          for (const std::string& name : names)
            menu.addAction(escapeMnemonics(QString::fromStdString(name)), this, [this, name] {
              ProbeController::forSession(session_).start({.device = name}, true);
            });
        };
      });
}

} // namespace rafter::ui
