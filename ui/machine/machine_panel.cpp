#include "ui/machine/machine_panel.h"

#include "core/wording/machine_summary.h"
#include "ui/chart/view_actions.h"
#include "ui/machine/machine_menu.h"
#include "ui/machine/machine_picker.h"
#include "ui/machine/measurement_panel.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <QRegularExpression>
#include <QSlider>

#include <algorithm>

namespace rafter::ui {
namespace {

// A file may hold any amount of text, and the column must stay usable. The tool tip has more.
void showMachineNote(QLabel& label, const std::vector<std::string>& lines) {
  constexpr qsizetype maxShownLength = 240;
  QStringList parts;
  for (const std::string& line : lines)
    if (!line.empty()) parts << QString::fromStdString(line);
  const QString text = parts.join('\n');
  static const QRegularExpression viaClausePattern(R"( \([^()]*\bvia [^()]*\))");
  QString shown = text.size() > maxShownLength ? text.left(maxShownLength) + "…" : text;
  label.setText(shown.remove(viaClausePattern));
  label.setToolTip(shown != text ? makePlainToolTip(text.left(10 * maxShownLength)) : QString());
  label.setVisible(!text.isEmpty());
}

QLabel* makeMachineNote(const QString& name) {
  QLabel* label = makeLabel({}, TextRole::Muted);
  label->setAccessibleName(name);
  label->setMinimumWidth(60); // or one long word would widen the column
  return label;
}

} // namespace

MachinePanel::MachinePanel(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), menu_(new MachineMenu(session, this)),
      measurementPanel_(new MeasurementPanel(session)),
      source_(makeMachineNote(translateLabel("machines.source"))),
      warningLabel_(makeMachineNote(translateLabel("machines.caution-name"))),
      enterRoofsButton_(new QPushButton(translateLabel("machines.enter-roofs"))),
      coresRow_(makeCoresRow()),
      cacheRoofs_(
          makeViewCheckBox(translateLabel("machines.cache-roofs"), &ViewSettings::cacheRoofs)),
      ceilings_(makeViewCheckBox(translateLabel("machines.ceilings"), &ViewSettings::ceilings)),
      disabledReasons_(makeMachineNote(translateLabel("machines.disabled-reason"))),
      peakNote_(makeMachineNote(translateLabel("machines.peak-note"))),
      overlayRows_(new QVBoxLayout) {
  auto* picker = new MachinePicker(session);
  ProbeController& probeController = ProbeController::forSession(session);
  connect(picker, &MachinePicker::measurementRequested, this,
          [&probeController] { probeController.start({}, true); });
  connect(&probeController, &ProbeController::busyChanged, picker, &MachinePicker::reload);
  connect(menu_, &MachineMenu::machinesChanged, picker, &MachinePicker::reload);
  enterRoofsButton_->setProperty("role", "primary");
  enterRoofsButton_->setAccessibleName(translateLabel("machines.enter-roofs-name"));
  connect(enterRoofsButton_, &QPushButton::clicked, menu_, &MachineMenu::openEditor);

  auto* switches = new QHBoxLayout;
  switches->addWidget(cacheRoofs_);
  switches->addWidget(ceilings_);
  switches->addStretch();
  overlayRows_->setSpacing(0);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(6);
  column->addLayout(makeHeader());
  for (QWidget* part : std::initializer_list<QWidget*>{picker, source_, peakNote_, warningLabel_,
                                                       enterRoofsButton_, coresRow_})
    column->addWidget(part);
  column->addLayout(switches);
  column->addWidget(disabledReasons_);
  column->addLayout(overlayRows_);
  column->addWidget(measurementPanel_);

  connect(&session, &Session::documentChanged, this, &MachinePanel::syncWithSession);
  connect(&session, &Session::resultsChanged, this, &MachinePanel::updateSwitches);
  syncWithSession();
}

void MachinePanel::measureInBackground() {
  measurementPanel_->measureInBackground();
}

QBoxLayout* MachinePanel::makeHeader() {
  QToolButton* more =
      makeToolButton(translateLabel("machines.more"), "link", translateLabel("machines.more-name"));
  attachMenu(*more, menu_);
  auto* header = new QHBoxLayout;
  header->addWidget(makeLabel(translateLabel("label.machine"), TextRole::Heading), 1);
  header->addWidget(more);
  return header;
}

QWidget* MachinePanel::makeCoresRow() {
  cores_ = new QSlider(Qt::Horizontal);
  cores_->setAccessibleName(translateLabel("label.cores"));
  coreCount_ = new QLabel;
  coreCount_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  connect(cores_, &QSlider::valueChanged, this, [this](int cores) {
    const auto change = [&](Scene& scene) {
      scene.threads = cores < scene.machine.cores ? std::optional(cores) : std::nullopt;
    };
    session_.editScene(translateLabel("undo.change-cores"), change, "cores");
  });
  connect(cores_, &QSlider::sliderReleased, &session_, &Session::endMerge);
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(new QLabel(translateLabel("label.cores")));
  layout->addWidget(cores_, 1);
  layout->addWidget(coreCount_);
  return row;
}

QCheckBox* MachinePanel::makeViewCheckBox(const QString& text, bool ViewSettings::* flag) {
  auto* box = new QCheckBox(text);
  box->setAccessibleName(text);
  connect(box, &QCheckBox::clicked, this, [this, text, flag](bool on) {
    session_.editScene(translateLabel("undo.toggle-option", {{"option", text.toStdString()}}),
                       [&](Scene& scene) { scene.view.*flag = on; });
  });
  return box;
}

void MachinePanel::syncWithSession() {
  const Scene& scene = session_.scene();
  const Machine& machine = scene.machine;
  showMachineNote(*source_, {formatMachineOutline(machine), formatMachineSource(machine)});
  showMachineNote(*peakNote_,
                  {explainPeakAboveFmaRate(selectRoofs(machine, Precision::Any,
                                                       scene.threads.value_or(machine.cores)))});
  const std::vector<std::string> warnings = collectMachineWarnings(machine);
  showMachineNote(
      *warningLabel_,
      {warnings.empty() ? "" : translateMessage("machines.caution", {{"warnings", warnings}})});
  enterRoofsButton_->setVisible(!hasRates(machine));

  const QSignalBlocker blocker(cores_);
  coresRow_->setVisible(machine.cores > 1);
  cores_->setRange(1, machine.cores);
  cores_->setPageStep(std::max(1, machine.cores / 8));
  cores_->setValue(scene.threads.value_or(machine.cores));
  coreCount_->setNum(cores_->value());
  coreCount_->setMinimumWidth(fontMetrics().horizontalAdvance(QString::number(machine.cores)) + 2);

  updateSwitches();
  updateOverlayRows();
}

void MachinePanel::updateSwitches() {
  const auto updateBox = [](QCheckBox& box, bool checked, const QString& disabledReason) {
    box.setChecked(checked);
    box.setEnabled(disabledReason.isEmpty());
    box.setToolTip(disabledReason);
    return !disabledReason.isEmpty();
  };
  const ViewSettings& view = session_.scene().view;
  const bool lacksCacheRoofs =
      updateBox(*cacheRoofs_, view.cacheRoofs, explainDisabledCacheRoofs(session_));
  const bool lacksCeilings =
      updateBox(*ceilings_, view.ceilings, explainDisabledCeilings(session_));
  const QString reason = lacksCacheRoofs && lacksCeilings
                             ? translateLabel("machines.no-cache-roofs-or-ceilings")
                             : cacheRoofs_->toolTip() + ceilings_->toolTip();
  showMachineNote(*disabledReasons_, {reason.toStdString()});
}

void MachinePanel::updateOverlayRows() {
  QStringList names;
  for (const Machine& overlay : session_.scene().overlays) names << translateBuiltIn(overlay.name);
  if (std::exchange(overlayNames_, names) == names) return;
  while (const std::unique_ptr<QLayoutItem> item{overlayRows_->takeAt(0)}) {
    item->widget()->hide();
    item->widget()->deleteLater();
  }
  for (qsizetype index = 0; index < names.size(); ++index) {
    auto* row = new QWidget;
    QLabel* label = makeMachineNote(translateLabel("machines.overlay"));
    label->setText(
        translateLabel("machines.against", {{"name", names[index].left(80).toStdString()}}));
    QToolButton* remove = makeToolButton(
        "×", "link",
        translateLabel("machines.stop-comparing", {{"name", names[index].toStdString()}}));
    connect(remove, &QToolButton::clicked, this, [this, index] {
      session_.editScene(translateLabel("undo.stop-comparing"), [&](Scene& scene) {
        scene.overlays.erase(scene.overlays.begin() + index);
      });
    });
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(label, 1);
    layout->addWidget(remove);
    overlayRows_->addWidget(row);
  }
}

} // namespace rafter::ui
