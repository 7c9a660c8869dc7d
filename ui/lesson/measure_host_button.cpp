#include "ui/lesson/measure_host_button.h"

#include "core/base/number_format.h"
#include "core/lesson/steps.h"
#include "core/workspace/machines.h"
#include "ui/theme/translate.h"

namespace rafter::ui {

MeasureHostButton::MeasureHostButton(Session& session, QWidget* parent)
    : QPushButton(parent), session_(session) {
  setAccessibleName(translateLabel("steps.measure-host"));
  setProperty("role", "primary");
  connect(this, &QPushButton::clicked, this, &MeasureHostButton::startMeasurement);
  connect(&probeWorker_, &BackgroundWorker::busyChanged, this, &MeasureHostButton::refresh);
  connect(&probeWorker_, &BackgroundWorker::progressChanged, this, [this](double fraction) {
    setText(translateLabel("steps.measuring", {{"fraction", fraction}}));
  });
  connect(&probeWorker_, &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
    emit session_.noticePosted(QString::fromStdString(formatDiagnostic(diagnostic)));
  });
}

void MeasureHostButton::refresh() {
  const LessonStep* step = findCurrentStep(session_.document());
  setVisible(step != nullptr && step->usesHostMachine && step->scene.machine.fingerprint.empty());
  setEnabled(!probeWorker_.isBusy());
  if (!probeWorker_.isBusy()) setText(translateLabel("machines.measure"));
}

void MeasureHostButton::startMeasurement() {
  probeWorker_.start([this](const TaskContext& context) -> BackgroundWorker::ResultCallback {
    return [this, machine = getHostMachine({}, context)] {
      session_.navigate(translateLabel("undo.use-host"),
                        [&](Document& document) { applyHostMachine(document, machine); });
    };
  });
}

} // namespace rafter::ui
