#include "ui/run/run_controller.h"

#include "core/base/join.h"
#include "core/base/message.h"
#include "core/document/run_settings.h"
#include "core/run/approved_settings.h"
#include "core/wording/measured.h"
#include "core/workspace/nest_cache.h"
#include "ui/theme/translate.h"

#include <algorithm>

namespace rafter::ui {
namespace {

// Lists each distinct build: with one core, the OpenMP build would duplicate the previous one.
std::vector<RunSettings> listPresetBuilds(const RunSettings& settings, Language language,
                                          const RunConditions& conditions) {
  std::vector<RunSettings> builds;
  for (const FlagPreset& preset : getFlagPresets(language)) {
    const RunSettings build{settings.compiler, preset.flags, settings.device};
    if (!hasOpenMpFlag(build) || conditions.threads.value_or(conditions.machine.cores) > 1)
      builds.push_back(build);
  }
  return builds;
}

} // namespace

RunController::RunController(Session& session, QObject* parent)
    : QObject(parent), session_(session) {
  connect(&worker_, &BackgroundWorker::busyChanged, this, &RunController::busyChanged);
  connect(&worker_, &BackgroundWorker::progressChanged, this, &RunController::progressChanged);
  connect(&worker_, &BackgroundWorker::failed, this, &RunController::failed);
  connect(&session, &Session::documentChanged, this, [this] {
    if (isBusy() && !kernelStillExists()) cancel();
  });
}

bool RunController::kernelStillExists() const {
  const Kernel* kernel = session_.scene().findKernel(kernelId_);
  return kernel != nullptr && kernel->name == kernelName_;
}

void RunController::start(RunMode mode, double timeLimit) {
  session_.recheckHeaders();
  const Scene& scene = session_.scene();
  const Kernel* kernel = session_.selectedKernel();
  if (kernel == nullptr || !std::holds_alternative<KernelSource>(kernel->definition)) return;
  kernelId_ = kernel->id;
  kernelName_ = kernel->name;
  ++runCount_;
  const RunParameters parameters{
      mode, *kernel, scene.machine, scene.threads, scene.view.sweepSize, timeLimit};
  worker_.start([this, parameters](const TaskContext& context) {
    executeRun(parameters, context);
    return [] {};
  });
}

void RunController::executeRun(const RunParameters& parameters, const TaskContext& context) {
  Parser parser;
  Kernel kernel = parameters.kernel;
  NestCache nests(parser);
  const auto parseKernel = [&] {
    const auto parsed = nests.getOrParse(kernel, context);
    if (!parsed->nest) throw InputError(parsed->diagnostics.at(0));
    return *parsed->nest;
  };
  const LoopNest nest = parseKernel();
  kernel.run = selectApplicableSettings(kernel.run, nest, context);
  RunConditions conditions = makeHostRunConditions(kernel.run.device, parameters.sceneMachine,
                                                   parameters.threads, context);
  conditions.timeLimit = parameters.timeLimit;
  kernel.sizes = selectRunSizes(kernel, nest, conditions);
  worker_.postResult(context, [this, parameters, machine = conditions.machine,
                               sizes = kernel.sizes] { prepareScene(parameters, machine, sizes); });

  const auto postMeasurement = [&](const Measurement& measurement) {
    postKernelEdit(context,
                   [measurement](Kernel& edited) { recordMeasurement(edited, measurement); });
  };
  if (parameters.mode == RunMode::Once)
    return postMeasurement(runKernel(kernel, nest, conditions, context).measurement);
  if (parameters.mode == RunMode::Sweep) {
    const SweepPlan plan =
        planMeasuredSweep(kernel, nest, parameters.sweepSize, conditions, context);
    kernel.run = parameters.kernel.run; // a series records the settings of the document
    return measureSweep(kernel, plan, conditions, context);
  }
  const std::vector<RunSettings> builds = listPresetBuilds(kernel.run, nest.language, conditions);
  for (std::size_t i = 0; i < builds.size(); ++i) {
    context.reportProgress(static_cast<double>(i) / static_cast<double>(builds.size()));
    kernel.run = builds[i];
    approveForParsing(kernel.run); // the compiler was approved for this run
    postMeasurement(
        runKernel(kernel, parseKernel(), conditions, {.stopToken = context.stopToken}).measurement);
  }
}

void RunController::measureSweep(const Kernel& kernel, const SweepPlan& plan,
                                 const RunConditions& conditions, const TaskContext& context) {
  std::vector<std::string> values;
  values.reserve(plan.values.size());
  for (const std::int64_t value : plan.values) values.push_back(std::to_string(value));
  SeriesRunner runner(
      {.kernels = {kernel},
       .parameter = plan.size,
       .valuesText = join(values, ","),
       .isMeasured = true,
       .defaultSizes = plan.currentSizes},
      [&](const std::string&) { return conditions; }, context);
  const std::vector<SeriesPointId> points = runner.listPoints();
  for (std::size_t i = 0; i < points.size(); ++i) {
    context.reportProgress(static_cast<double>(i) / static_cast<double>(points.size()));
    if (const auto error = runner.evaluatePoint(points[i], {.stopToken = context.stopToken}).error)
      throw InputError(*error);
    postKernelEdit(
        context, [series = runner.kernels()[0].series](Kernel& edited) { edited.series = series; });
  }
}

// What the user has changed since the click is left as it is.
void RunController::prepareScene(const RunParameters& parameters, const Machine& machine,
                                 const NamedSizes& sizes) {
  pendingSceneEdit_ = [=, this](Scene& scene) {
    Kernel& kernel = *scene.findKernel(kernelId_);
    QStringList noticeLines;
    if (scene.machine == parameters.sceneMachine && machine != parameters.sceneMachine) {
      scene.setMachine(machine);
      noticeLines << translateLabel("timing.machine-notice", {{"machine", machine.name}});
    }
    if (kernel.sizes == parameters.kernel.sizes && kernel.sizes != sizes) {
      noticeLines << QString::fromStdString(
          formatMessage(describeReducedSizes(kernel.sizes, sizes)));
      kernel.sizes = sizes;
    }
    if (parameters.mode == RunMode::Sweep) {
      if (kernel.series)
        noticeLines << translateLabel("timing.series-replaced", {{"kernel", kernel.name}});
      std::erase_if(kernel.measurements, [](const Measurement& old) { return old.isSweepPoint; });
      scene.view.detail = DetailViewKind::Sweep;
      // The sweep belongs in that view. As a first series, it would add roofs to the chart.
      const auto hasSeries = [](const Kernel& other) { return other.series.has_value(); };
      if (scene.pointSets.empty() && std::ranges::none_of(scene.kernels, hasSeries))
        scene.view.seriesMode = SeriesMode::Hidden;
    }
    if ((kernel.series || parameters.mode == RunMode::Sweep) &&
        scene.view.seriesMode == SeriesMode::Alone)
      scene.view.seriesMode = SeriesMode::WithMarkers; // or the kernel's points would not be drawn
    if (!noticeLines.isEmpty()) emit session_.noticePosted(noticeLines.join(' '));
  };
}

void RunController::postKernelEdit(const TaskContext& context, const KernelEdit& edit) {
  worker_.postResult(context, [this, edit] { applyKernelEdit(edit); });
}

void RunController::applyKernelEdit(const KernelEdit& edit) {
  if (!kernelStillExists()) return;
  const auto change = [&](Scene& scene) {
    if (pendingSceneEdit_) std::exchange(pendingSceneEdit_, {})(scene);
    edit(*scene.findKernel(kernelId_));
  };
  session_.editScene(translateLabel("timing.run"), change, QString("run %1").arg(runCount_));
}

} // namespace rafter::ui
