#pragma once

#include "core/workspace/background_worker.h"
#include "core/workspace/series_runner.h"
#include "core/workspace/session.h"

namespace rafter::ui {

// Runs the selected kernel in the background, and puts what it measures into the document.
class RunController : public QObject {
  Q_OBJECT

public:
  enum class RunMode : std::uint8_t { Once, EveryBuild, Sweep };

  explicit RunController(Session& session, QObject* parent = nullptr);

  void start(RunMode mode, double timeLimit);
  void cancel() { worker_.cancel(); }
  bool isBusy() const { return worker_.isBusy(); }

signals:
  void busyChanged();
  void progressChanged(double fraction);
  void failed(const rafter::Diagnostic& diagnostic);

private:
  struct RunParameters {
    RunMode mode = RunMode::Once;
    Kernel kernel;
    Machine sceneMachine;
    std::optional<int> threads;
    std::string sweepSize;
    double timeLimit = defaultTimeoutSeconds;
  };

  using KernelEdit = std::function<void(Kernel&)>;

  void executeRun(const RunParameters& parameters, const TaskContext& context);
  void measureSweep(const Kernel& kernel, const SweepPlan& plan, const RunConditions& conditions,
                    const TaskContext& context);
  void prepareScene(const RunParameters& parameters, const Machine& machine,
                    const NamedSizes& sizes);
  void postKernelEdit(const TaskContext& context, const KernelEdit& edit);
  void applyKernelEdit(const KernelEdit& edit);
  bool kernelStillExists() const;

  Session& session_;
  int kernelId_ = 0;
  std::string kernelName_;
  int runCount_ = 0;
  std::function<void(Scene&)> pendingSceneEdit_; // goes into the same undo step as the first result
  BackgroundWorker worker_;
};

} // namespace rafter::ui
