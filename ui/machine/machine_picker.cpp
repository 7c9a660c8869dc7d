#include "ui/machine/machine_picker.h"

#include "core/machine/presets.h"
#include "core/wording/machine_summary.h"
#include "core/workspace/machines.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QAbstractItemView>
#include <QStylePainter>

#include <algorithm>

namespace rafter::ui {
namespace {

// A row's data is its index in `listed_`, or one of these.
constexpr int unmeasuredRow = -1;
constexpr int unlistedRow = -2;

} // namespace

std::vector<std::vector<Machine>> listMachineGroups() {
  std::vector<std::vector<Machine>> groups{loadSavedMachines()};
  if (const auto measured = loadCachedMachine()) groups[0].insert(groups[0].begin(), *measured);
  std::optional<MachineKind> kind;
  for (const Machine& machine : getPresets()) {
    if (std::exchange(kind, machine.kind) != machine.kind) groups.emplace_back();
    groups.back().push_back(machine);
  }
  return groups;
}

QString formatPickerName(const Machine& machine) {
  // A measurement that came in a document may be of somebody else's computer.
  const bool isHost = machine.id == hostMachineId &&
                      (machine.measuredOn.empty() || machine.fingerprint == queryFingerprint());
  const std::string name =
      isHost ? translateMessage("machines.this-computer") : translateText(machine.name);
  return machine.isEdited ? translateLabel("machines.edited-name", {{"name", name}})
                          : QString::fromStdString(name);
}

MachinePicker::MachinePicker(Session& session, QWidget* parent)
    : QComboBox(parent), session_(session) {
  setAccessibleName(translateLabel("label.machine"));
  setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
  setMinimumContentsLength(8);
  setMaxVisibleItems(30);
  connect(this, &QComboBox::activated, this, &MachinePicker::selectRow);
  connect(&session, &Session::documentChanged, this, &MachinePicker::syncWithSession);
  reload();
}

void MachinePicker::reload() {
  clear();
  listed_.clear();
  hasUnlistedRow_ = false;
  const auto groups = listMachineGroups();
  if (groups[0].empty() || groups[0][0].id != hostMachineId)
    addItem(translateLabel("machines.unmeasured"), unmeasuredRow);
  for (const std::vector<Machine>& group : groups) {
    if (&group != &groups.front()) insertSeparator(count());
    for (const Machine& machine : group) {
      addItem(formatPickerName(machine), static_cast<int>(listed_.size()));
      setItemData(count() - 1, makePlainToolTip(QString::fromStdString(formatRoofs(machine))),
                  Qt::ToolTipRole);
      listed_.push_back(machine);
    }
  }
  syncWithSession();
}

void MachinePicker::showPopup() {
  reload();
  view()->setMinimumWidth(std::min(480, view()->sizeHintForColumn(0) + 32));
  QComboBox::showPopup();
}

// QComboBox would cut a long name off in the middle of a letter.
void MachinePicker::paintEvent(QPaintEvent* /*event*/) {
  QStyleOptionComboBox option;
  initStyleOption(&option);
  const QRect field =
      style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
  option.currentText =
      fontMetrics().elidedText(option.currentText, Qt::ElideRight, field.width() - 2);
  QStylePainter painter(this);
  painter.setPen(palette().color(QPalette::Text));
  painter.drawComplexControl(QStyle::CC_ComboBox, option);
  painter.drawControl(QStyle::CE_ComboBoxLabel, option);
}

void MachinePicker::syncWithSession() {
  const Machine& current = session_.scene().machine;
  if (std::exchange(hasUnlistedRow_, false)) removeItem(0);
  const auto found = std::ranges::find(listed_, current);
  hasUnlistedRow_ = found == listed_.end();
  if (hasUnlistedRow_) insertItem(0, formatPickerName(current), unlistedRow);
  setCurrentIndex(hasUnlistedRow_ ? 0 : findData(static_cast<int>(found - listed_.begin())));
  setToolTip(makePlainToolTip(translateBuiltIn(current.name)));
}

void MachinePicker::selectRow(int row) {
  const int machineIndex = itemData(row).toInt();
  if (machineIndex == unmeasuredRow) emit measurementRequested();
  if (machineIndex >= 0)
    session_.editScene(translateLabel("undo.choose-machine"),
                       [&](Scene& scene) { scene.setMachine(listed_.at(machineIndex)); });
  syncWithSession();
}

} // namespace rafter::ui
