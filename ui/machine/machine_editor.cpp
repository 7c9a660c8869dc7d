#include "ui/machine/machine_editor.h"

#include "core/base/localized_number.h"
#include "core/base/number_format.h"
#include "core/machine/display_names.h"
#include "core/machine/machine_json.h"
#include "core/machine/roofs.h"
#include "ui/machine/machine_list_table.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QTabWidget>

#include <algorithm>
#include <cmath>

namespace rafter::ui {
namespace {

// Whether `machine` already has the rates that `spec` gives.
bool matchesProcessorSpec(const Machine& machine, const ProcessorSpec& spec) try {
  const Machine applied = applyProcessorSpec(machine, spec);
  return !machine.isEdited && applied.compute == machine.compute &&
         applied.bandwidth == machine.bandwidth;
} catch (const InputError&) {
  return false;
}

int requireValidCount(double value) {
  if (value != std::floor(value) || value < 1 || value > maxCoreCount)
    throw InputError(
        translateMessage("editor.invalid-count", {{"limit", maxCoreCount}, {"value", value}}));
  return static_cast<int>(value);
}

bool isEqualExceptLineNames(Machine lhs, Machine other) {
  for (Machine* machine : {&lhs, &other}) {
    for (ComputeRate& rate : machine->compute) rate.name.clear();
    for (BandwidthRate& rate : machine->bandwidth) rate.pattern.clear();
    for (LinkRate& rate : machine->links) rate.name.clear();
  }
  return lhs == other;
}

// Goes through the JSON reader, so that typed values get the same validation as a file.
Machine setJsonMember(const Machine& machine, const char* key, const Json& value) {
  Json json = machineToJson(machine);
  json[key] = value;
  Machine changed = machineFromJson(json, {});
  if (changed.caches != machine.caches) changed.topology.reset();
  changed.isEdited |= !isEqualExceptLineNames(changed, machine);
  return changed;
}

// The table passes on a cell that it cannot read as text.
void rejectAmbiguousCells(const MachineListSpec& list, const Json& entries) {
  for (const Json& entry : entries)
    for (const MachineListColumn& column : list.columns) {
      const Json cell = entry.value(column.key, Json());
      if (column.kind != MachineListColumn::Kind::Number || !cell.is_string()) continue;
      const Message ambiguity = describeAmbiguousNumber(cell.get<std::string>());
      if (!ambiguity.empty()) throw InputError(formatMessage(ambiguity));
    }
}

QFormLayout* makeEditorPage(QWidget* page) {
  auto* form = new QFormLayout(page);
  form->setContentsMargins(0, 10, 0, 0);
  return form;
}

} // namespace

MachineEditor::MachineEditor(Session& session, QWidget* parent)
    : QDialog(parent), session_(session), errorLabel_(makeLabel({}, TextRole::Warning)) {
  setWindowTitle(translateLabel("label.machine"));
  errorLabel_->setAccessibleName(translateLabel("editor.problem"));
  auto* name = new QLineEdit;
  name->setAccessibleName(translateLabel("label.name"));
  connect(name, &QLineEdit::textEdited, this, [this](const QString& text) {
    session_.editScene(
        translateLabel("undo.rename-machine"),
        [&](Scene& scene) {
          scene.machine.name = text.toStdString();
          scene.machine.id.clear();
        },
        "machine name");
  });
  updateCallbacks_.emplace_back([name](const Machine& machine) {
    if (const auto text = QString::fromStdString(machine.name); name->text() != text)
      name->setText(text);
  });

  auto* tabs = new QTabWidget;
  tabs->setAccessibleName(translateLabel("editor.tabs"));
  tabs->addTab(makeRoofsPage(), translateLabel("editor.peak-tab"));
  tabs->addTab(makePartsPage(), translateLabel("editor.parameters-tab"));
  tabs->addTab(makeDetailPage(), translateLabel("editor.all-tab"));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

  auto* nameRow = new QFormLayout;
  nameRow->addRow(translateLabel("label.name"), name);
  auto* column = new QVBoxLayout(this);
  column->addLayout(nameRow);
  column->addWidget(tabs, 1);
  column->addWidget(errorLabel_);
  column->addWidget(buttons);
  for (QPushButton* button : findChildren<QPushButton*>()) button->setAutoDefault(false);
  connect(tabs, &QTabWidget::currentChanged, this, [this, tabs](int tab) {
    if (tab == tabs->count() - 1) moveToWindowEdge(std::max(width(), 620));
  });
  moveToWindowEdge(400);
  connect(&session, &Session::documentChanged, this, &MachineEditor::syncWithSession);
}

// At the window's right edge, where it leaves the chart in view.
void MachineEditor::moveToWindowEdge(int newWidth) {
  resize(std::max(newWidth, minimumSizeHint().width()), std::max(height(), 470));
  if (const QWidget* panel = parentWidget()) {
    const QRect window = panel->window()->geometry();
    move(std::max(window.left(), window.right() - width() - 8), window.top() + 40);
  }
}

void MachineEditor::showEvent(QShowEvent* event) {
  QDialog::showEvent(event);
  syncWithSession();
}

void MachineEditor::syncWithSession() {
  if (!isVisible()) return;
  const Machine& machine = session_.scene().machine;
  if (machine.cores > 1 || machine.topology) parts_.cores = machine.cores;
  parts_.clockGhz = machine.clockGhz.value_or(parts_.clockGhz);
  errorLabel_->clear();
  for (const auto& updateCallback : updateCallbacks_) updateCallback(machine);
}

void MachineEditor::applyChange(const MachineTransform& change, const QString& mergeKey) {
  errorLabel_->clear();
  const auto edit = [&](Scene& scene) {
    scene.machine = change(scene.machine);
    if (scene.machine.source.empty())
      scene.machine.isEdited = false; // it has no source to differ from
  };
  try {
    session_.editScene(translateLabel("undo.edit-machine"), edit, mergeKey);
  } catch (const InputError& inputError) {
    if (!mergeKey.isEmpty()) parts_ = partsAtFirstKey_;
    session_.cancelGesture(mergeKey); // a valid prefix of the text may have been applied
    errorLabel_->setText(translateLabel("editor.not-changed", {{"reason", inputError.what()}}));
  }
}

// While a number is typed, each prefix is applied to the machine as it was at the first keystroke,
// so "1" on the way to "16" cores drops no rate.
QLineEdit* MachineEditor::addNumberField(QFormLayout& form, const QString& label, ValueGetter read,
                                         ValueSetter write) {
  auto* field = new QLineEdit;
  field->setAccessibleName(label);
  form.addRow(label, field);
  auto machineBeforeTyping = std::make_shared<std::optional<Machine>>();
  connect(field, &QLineEdit::textEdited, this,
          [=, this, write = std::move(write)](const QString& text) {
            const QScopedValueRollback<QObject*> typingGuard(activeField_, field);
            if (!*machineBeforeTyping) {
              *machineBeforeTyping = session_.scene().machine;
              partsAtFirstKey_ = parts_;
            }
            const auto number = parseLocalizedNumber(text.toStdString());
            const auto change = [&](const Machine&) {
              if (!number)
                throw InputError(translateMessage("editor.not-a-number",
                                                  {{"text", text.left(40).toStdString()}}),
                                 formatMessage(describeAmbiguousNumber(text.toStdString())));
              return write(**machineBeforeTyping, *number);
            };
            applyChange(change, label);
          });
  connect(field, &QLineEdit::editingFinished, this, [=, this] {
    machineBeforeTyping->reset();
    session_.endMerge();
  });
  updateCallbacks_.emplace_back([=, this, read = std::move(read)](const Machine& machine) {
    if (activeField_ == field) return;
    machineBeforeTyping->reset();
    const auto value = read(machine);
    field->setText(value ? QString::fromStdString(formatEditableNumber(*value, 8)) : QString());
  });
  return field;
}

QWidget* MachineEditor::makeRoofsPage() {
  auto* page = new QWidget;
  QFormLayout* form = makeEditorPage(page);
  const auto selectFullRoofs = [](const Machine& machine) {
    return selectRoofs(machine, Precision::Any, machine.cores);
  };
  const auto peak = [=](const Machine& machine) {
    const auto roof = selectFullRoofs(machine).compute;
    return roof ? std::optional(roof->gflops) : std::nullopt;
  };
  const auto bandwidth = [=](const Machine& machine) {
    const auto roof = selectFullRoofs(machine).bandwidth[MemoryLevel::Dram];
    return roof ? std::optional(roof->gbs) : std::nullopt;
  };
  QLineEdit* gflops = addNumberField(*form, translateLabel("editor.peak"), peak, setPeakRate);
  addNumberField(*form, translateLabel("editor.bandwidth"), bandwidth, setDramBandwidth);
  QLabel* note = makeLabel({}, TextRole::Muted);
  form->addRow(note);
  updateCallbacks_.emplace_back([=](const Machine& machine) {
    gflops->setEnabled(machine.kind != MachineKind::Fpga);
    const auto roof = selectFullRoofs(machine).compute;
    note->setText(translateLabel(
        "editor.peak-help", {{"mode", describeComputeMode(roof ? roof->mode() : Precision::Any)}}));
  });
  return page;
}

QWidget* MachineEditor::makePartsPage() {
  auto* page = new QWidget;
  QFormLayout* form = makeEditorPage(page);
  const auto add = [&]<typename T>(const QString& label, T ProcessorSpec::* member) {
    const auto write = [this, member](Machine machine, double value) {
      ProcessorSpec parts = parts_;
      parts.*member = std::is_integral_v<T> ? requireValidCount(value) : value;
      machine = applyProcessorSpec(std::move(machine), parts);
      parts_ = parts;
      return machine;
    };
    addNumberField(*form, label, [this, member](const Machine&) { return parts_.*member; }, write);
  };
  const auto useParts = [this] {
    applyChange([this](Machine machine) { return applyProcessorSpec(std::move(machine), parts_); });
  };
  add(translateLabel("editor.clock"), &ProcessorSpec::clockGhz);
  add(translateLabel("label.cores"), &ProcessorSpec::cores);
  add(translateLabel("editor.lanes"), &ProcessorSpec::lanes);
  add(translateLabel("editor.pipes"), &ProcessorSpec::pipes);
  auto* fma = new QCheckBox(translateLabel("editor.fma"));
  fma->setAccessibleName(fma->text());
  fma->setChecked(parts_.fma);
  connect(fma, &QCheckBox::clicked, this, [=, this](bool on) {
    parts_.fma = on;
    useParts();
  });
  form->addRow(QString(), fma);
  add(translateLabel("editor.channels"), &ProcessorSpec::channels);
  add(translateLabel("editor.transfer-rate"), &ProcessorSpec::megaTransfers);
  add(translateLabel("editor.transfer-bytes"), &ProcessorSpec::channelBytes);

  auto* use = new QPushButton(translateLabel("editor.compute-roofs"));
  use->setAccessibleName(use->text());
  connect(use, &QPushButton::clicked, this, useParts);
  QLabel* derivationLabel = makeLabel({}, TextRole::Muted);
  form->addRow(derivationLabel);
  form->addRow(QString(), use);
  updateCallbacks_.emplace_back([=, this](const Machine& machine) {
    page->setEnabled(machine.kind != MachineKind::Fpga);
    derivationLabel->setText(QString::fromStdString(parts_.formatDerivation()));
    use->setEnabled(!matchesProcessorSpec(machine, parts_));
  });
  return page;
}

QWidget* MachineEditor::makeDetailPage() {
  auto* page = new QWidget;
  QFormLayout* form = makeEditorPage(page);
  addNumberField(
      *form, translateLabel("editor.total-cores"),
      [](const Machine& machine) { return machine.cores; },
      [](const Machine& machine, double cores) {
        Machine changed = setCoreCount(machine, requireValidCount(cores));
        changed.isEdited |= changed != machine;
        return changed;
      });
  addNumberField(*form, translateLabel("editor.clock-in-ghz"), &Machine::clockGhz,
                 [](const Machine& machine, double clock) {
                   return setJsonMember(machine, "clock_ghz", clock);
                 });
  auto* allocate = new QCheckBox(translateLabel("editor.write-allocate"));
  allocate->setAccessibleName(translateLabel("options.write-allocate"));
  connect(allocate, &QCheckBox::clicked, this, [this](bool on) {
    applyChange(
        [&](const Machine& machine) { return setJsonMember(machine, "write_allocate", on); });
  });
  form->addRow(QString(), allocate);
  updateCallbacks_.emplace_back(
      [=](const Machine& currentMachine) { allocate->setChecked(currentMachine.writeAllocate); });

  auto* lists = new QTabWidget;
  lists->setAccessibleName(translateLabel("editor.tables"));
  for (const MachineListSpec& list : getMachineListSpecs()) {
    auto* table = new MachineListTable(list, [this, &list](const Json& entries) {
      applyChange([&](const Machine& machine) {
        rejectAmbiguousCells(list, entries);
        return setJsonMember(machine, list.key, entries);
      });
    });
    lists->addTab(table, QString::fromStdString(formatMessage(list.title)));
    updateCallbacks_.emplace_back([table](const Machine& machine) { table->showMachine(machine); });
  }
  form->addRow(lists);
  return page;
}

} // namespace rafter::ui
