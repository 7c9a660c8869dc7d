#include "ui/machine/measurement_panel.h"

#include "core/wording/machine_summary.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <QProgressBar>
#include <QPushButton>

namespace rafter::ui {
namespace {

QPushButton* makeMeasureLink(const QString& text, const QString& name) {
  auto* button = new QPushButton(text);
  button->setProperty("role", "link");
  button->setAccessibleName(name);
  return button;
}

} // namespace

MeasurementPanel::MeasurementPanel(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), probeController_(ProbeController::forSession(session)),
      measure_(new QPushButton(translateLabel("machines.measure"))), progress_(makeProgress()),
      prompt_(makePromptFrame()) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  for (QWidget* part : std::initializer_list<QWidget*>{measure_, progress_, prompt_})
    column->addWidget(part);
  measure_->setAccessibleName(translateLabel("machines.measure"));
  connect(measure_, &QPushButton::clicked, this, [this] { probeController_.start({}, true); });
  connect(&probeController_, &ProbeController::busyChanged, this, &MeasurementPanel::showBusy);
  connect(&probeController_, &ProbeController::progressChanged, this,
          [this](double fraction) { bar_->setValue(qRound(100 * fraction)); });
  connect(&probeController_, &ProbeController::resultAvailable, this,
          &MeasurementPanel::promptWithResult);
  connect(&probeController_, &ProbeController::failed, this,
          [this](const QString& message) { showPrompt(message, {}, {}); });
  connect(&session, &Session::documentChanged, this, [this] {
    if (promptedMachine_ == session_.scene().machine) prompt_->hide();
  });
  prompt_->hide();
  showBusy(probeController_.isBusy());
}

QWidget* MeasurementPanel::makeProgress() {
  auto* box = new QWidget;
  bar_ = new QProgressBar;
  bar_->setAccessibleName(translateLabel("machines.progress"));
  QPushButton* cancel =
      makeMeasureLink(translateLabel("label.cancel"), translateLabel("machines.cancel-name"));
  connect(cancel, &QPushButton::clicked, &probeController_, &ProbeController::cancel);
  auto* grid = new QGridLayout(box);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setVerticalSpacing(0);
  grid->addWidget(makeLabel(translateLabel("machines.measuring"), TextRole::Muted), 0, 0);
  grid->addWidget(cancel, 0, 1);
  grid->addWidget(bar_, 1, 0, 1, 2);
  grid->setColumnStretch(0, 1);
  box->setFocusProxy(cancel);
  return box;
}

QFrame* MeasurementPanel::makePromptFrame() {
  auto* frame = new QFrame;
  frame->setProperty("role", "notice");
  promptLabel_ = makeLabel({});
  promptLabel_->setAccessibleName(translateLabel("machines.outcome"));
  accept_ = makeMeasureLink({}, {});
  QPushButton* dismiss =
      makeMeasureLink(translateLabel("machines.dismiss"), translateLabel("machines.dismiss-name"));
  connect(dismiss, &QPushButton::clicked, frame, &QWidget::hide);
  connect(accept_, &QPushButton::clicked, this, [this] {
    prompt_->hide();
    onAccept_();
  });
  // Side by side, translated buttons are wider than the column of a 1024-pixel window.
  auto* column = new QVBoxLayout(frame);
  column->setContentsMargins(8, 6, 8, 4);
  column->setSpacing(2);
  column->addWidget(promptLabel_);
  column->addWidget(accept_, 0, Qt::AlignLeft);
  column->addWidget(dismiss, 0, Qt::AlignLeft);
  return frame;
}

void MeasurementPanel::showPrompt(const QString& text, const QString& acceptText,
                                  std::function<void()> accept) {
  promptedMachine_.reset();
  promptLabel_->setText(text);
  accept_->setText(acceptText);
  accept_->setAccessibleName(acceptText);
  accept_->setVisible(!acceptText.isEmpty());
  onAccept_ = std::move(accept);
  prompt_->show();
}

void MeasurementPanel::promptWithResult(const Machine& machine) {
  const std::string name =
      machine.id == hostMachineId ? translateMessage("machines.this-computer") : machine.name;
  QString text =
      translateLabel(hasCondition(machine, ConditionKind::Busy) ? "machines.reaches-while-busy"
                                                                : "machines.reaches",
                     {{"name", name}, {"roofs", formatRoofs(machine)}});
  showPrompt(text.replace("/s", "/\u2060s"),
             translateLabel("machines.show-roofs"), // no line breaks inside a unit
             [this, machine] {
               session_.editScene(translateLabel("undo.choose-machine"),
                                  [&](Scene& scene) { scene.setMachine(machine); });
             });
  promptedMachine_ = machine;
}

void MeasurementPanel::showBusy(bool busy) {
  QWidget* shownWidget = busy ? progress_ : measure_;
  QWidget* hiddenWidget = busy ? measure_ : progress_;
  shownWidget->show();
  if (hiddenWidget->hasFocus()) shownWidget->setFocus();
  hiddenWidget->hide();
  bar_->setValue(0);
  if (busy) prompt_->hide();
}

void MeasurementPanel::measureInBackground() {
  const std::optional<Machine> cached = loadCachedMachine();
  if (probeController_.isBusy() || (cached && !shouldRemeasure(*cached))) return;
  if (cached || !hasAnyMeasurement()) return probeController_.start({}, false);
  showPrompt(translateLabel("machines.hardware-changed"), translateLabel("machines.measure-again"),
             [this] { probeController_.start({}, true); });
}

} // namespace rafter::ui
