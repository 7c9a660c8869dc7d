#include "ui/machine/probe_controller.h"

#include "ui/theme/translate.h"

namespace rafter::ui {
namespace {

constexpr const char* measurementMergeKey = "measure machine";

} // namespace

ProbeController& ProbeController::forSession(Session& session) {
  auto* existing = session.findChild<ProbeController*>({}, Qt::FindDirectChildrenOnly);
  return existing ? *existing : *new ProbeController(session);
}

ProbeController::ProbeController(Session& session) : QObject(&session), session_(session) {
  connect(&worker_, &BackgroundWorker::busyChanged, this, &ProbeController::busyChanged);
  connect(&worker_, &BackgroundWorker::progressChanged, this, &ProbeController::progressChanged);
  connect(&worker_, &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
    restorePreviousMachine();
    emit failed(
        translateLabel("machines.not-measured", {{"reason", formatDiagnostic(diagnostic)}}));
  });
}

void ProbeController::start(const ProbeRequest& request, bool live) {
  cancel();
  sceneBefore_ = session_.scene();
  if (live) liveMachine_ = sceneBefore_.machine;
  worker_.start([this, request,
                 live](const TaskContext& context) -> BackgroundWorker::ResultCallback {
    const auto postPartialResult = [&](const Machine& partialMachine) {
      if (live)
        worker_.postResult(context, [this, partialMachine] { showPartialResult(partialMachine); });
    };
    const Machine machine = measureMachine(request, context, postPartialResult);
    try {
      cacheMachine(machine, request.device);
    } catch (const InputError& inputError) {
      worker_.postResult(context, [this, errorText = std::string(inputError.what())] {
        emit failed(translateLabel("machines.not-saved", {{"reason", errorText}}));
      });
    }
    return [this, machine] { finish(machine); };
  });
}

void ProbeController::cancel() {
  worker_.cancel();
  restorePreviousMachine();
}

void ProbeController::showPartialResult(const Machine& machine) {
  if (!isShowingLiveResult()) return liveMachine_.reset();
  liveMachine_ = machine;
  session_.editScene(
      translateLabel("undo.measure-machine"), [&](Scene& scene) { scene.setMachine(machine); },
      measurementMergeKey);
}

void ProbeController::finish(const Machine& machine) {
  showPartialResult(machine);
  if (!liveMachine_) return emit resultAvailable(machine);
  liveMachine_.reset();
  session_.endMerge();
}

void ProbeController::restorePreviousMachine() {
  if (isShowingLiveResult()) {
    const auto restoreScene = [&](Scene& scene) {
      scene.machine = sceneBefore_.machine;
      scene.baseline = sceneBefore_.baseline;
      scene.threads = sceneBefore_.threads;
    };
    session_.editScene(translateLabel("undo.measure-machine"), restoreScene, measurementMergeKey);
    session_.endMerge();
  }
  liveMachine_.reset();
}

} // namespace rafter::ui
