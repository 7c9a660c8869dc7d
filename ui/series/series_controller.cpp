#include "ui/series/series_controller.h"

#include "core/base/message.h"
#include "core/run/approved_settings.h"
#include "ui/theme/translate.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace rafter::ui {

SeriesController::SeriesController(Session& session, QObject* parent)
    : QObject(parent), session_(session) {
  connect(&worker_, &BackgroundWorker::busyChanged, this, &SeriesController::busyChanged);
  connect(&worker_, &BackgroundWorker::failed, this, &SeriesController::failed);
  connect(&session, &Session::resultsChanged, this, [this] { isSessionIdle_ = session_.isIdle(); });
  connect(&session, &Session::documentChanged, this, [this] {
    isSessionIdle_ = session_.isIdle();
    if (!isBusy() || isRequestStillValid()) return;
    cancel();
    emit session_.noticePosted(translateLabel("series.interrupted"));
  });
  connect(&session, &Session::documentReplaced, this, &SeriesController::cancel);
}

// False after a change of step, an undo, or the removal of a kernel.
bool SeriesController::isRequestStillValid() const {
  return session_.document().currentStep == startStep_ &&
         (startMachine_ || session_.redoText().isEmpty()) &&
         std::ranges::all_of(kernelIds_,
                             [this](int id) { return session_.scene().findKernel(id) != nullptr; });
}

void SeriesController::start(const SeriesRequest& request, double timeLimit) {
  kernelIds_.clear();
  for (const Kernel& kernel : request.kernels) {
    kernelIds_.insert(kernel.id);
    if (!request.isMeasured || getCompilerOptions(kernel.run).isApproved) continue;
    emit failed({.message = translateMessage("timing.untrusted-series"),
                 .hint = translateMessage("timing.untrusted-series-hint"),
                 .file = kernel.name});
    return;
  }
  session_.recheckHeaders();
  startStep_ = session_.document().currentStep;
  startMachine_ = session_.scene().machine;
  isSessionIdle_ = session_.isIdle();
  ++requestCount_;
  worker_.start([this, request, timeLimit, machine = session_.scene().machine,
                 threads = session_.scene().threads](const TaskContext& context) {
    const auto makeConditions = [&](const std::string& device) {
      RunConditions conditions = request.isMeasured
                                     ? makeHostRunConditions(device, machine, threads, context)
                                     : RunConditions{.machine = machine, .threads = threads};
      conditions.timeLimit = timeLimit;
      return conditions;
    };
    SeriesRunner runner(request, makeConditions, context);
    evaluatePoints(runner, context);
    return BackgroundWorker::ResultCallback();
  });
}

void SeriesController::evaluatePoints(SeriesRunner& runner, const TaskContext& context) {
  double remainingWaitSeconds = 20;
  const std::vector<SeriesPointId> points = runner.listPoints();
  for (std::size_t index = 0; index < points.size(); ++index) {
    const SeriesRunner::PreparedKernel& prepared = runner.kernels()[points[index].kernelIndex];
    const std::string description =
        translateMessage("series.progress", {{"kernel", prepared.kernel.name},
                                             {"name", prepared.series.parameter},
                                             {"value", points[index].value},
                                             {"number", index + 1},
                                             {"total", points.size()}});
    worker_.postResult(context, [this, index, pointCount = points.size(), description] {
      emit pointStarted(static_cast<int>(index), static_cast<int>(pointCount),
                        QString::fromStdString(description));
    });
    if (prepared.series.isMeasured) waitUntilSessionIdle(remainingWaitSeconds, context);
    runner.evaluatePoint(points[index], {.stopToken = context.stopToken});
    isSessionIdle_ = false; // until the window has stored the point, which may start an analysis
    worker_.postResult(context, [this, id = prepared.kernel.id, series = prepared.series,
                                 machine = prepared.conditions.machine] {
      storeSeries(id, series, machine);
      isSessionIdle_ = session_.isIdle();
    });
  }
}

// The window's own simulations would slow a timed run. A long one is not waited for to its end.
void SeriesController::waitUntilSessionIdle(double& remainingSeconds,
                                            const TaskContext& context) const {
  constexpr double pollSeconds = 0.005;
  while (!isSessionIdle_ && remainingSeconds > 0) {
    context.throwIfCancelled();
    std::this_thread::sleep_for(std::chrono::duration<double>(pollSeconds));
    remainingSeconds -= pollSeconds;
  }
}

// The first point also switches the chart to the machine that ran it, unless the user has chosen
// another since.
void SeriesController::storeSeries(int kernelId, const KernelSeries& series,
                                   const Machine& machine) {
  const bool isFirstPoint = startMachine_.has_value();
  const bool switchesMachine =
      startMachine_ == session_.scene().machine && startMachine_ != machine;
  const auto change = [&](Scene& scene) {
    if (switchesMachine) scene.setMachine(machine);
    if (isFirstPoint) {
      scene.view.seriesMode = SeriesMode::Alone;
      const Kernel* selected = scene.findKernel(scene.selectedKernelId);
      // The selected kernel's series decides the parameter of the plot.
      if (selected == nullptr || !kernelIds_.contains(selected->id))
        scene.selectedKernelId = kernelId;
    }
    scene.findKernel(kernelId)->series = series;
  };
  session_.editScene(translateLabel("series.undo-add"), change,
                     QString("series %1").arg(requestCount_));
  startMachine_.reset();
  if (switchesMachine)
    emit session_.noticePosted(
        translateLabel("series.machine-notice", {{"machine", machine.name}}));
}

} // namespace rafter::ui
