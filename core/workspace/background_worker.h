#pragma once

#include "core/base/diagnostic.h"
#include "core/base/task_context.h"

#include <QObject>

#include <memory>

namespace rafter::inline workspace {

// Runs one task at a time on a worker thread. A new task cancels the previous one, and no result of
// a cancelled task is delivered. A task and its callbacks run in the locale of the call to start().
class BackgroundWorker : public QObject {
  Q_OBJECT

public:
  // A task returns a callback that handles its result on this object's thread.
  using ResultCallback = std::function<void()>;
  using TaskFunction = std::function<ResultCallback(const TaskContext&)>;

  // Low is for long tasks that time nothing: they yield to the UI thread.
  enum class Priority : std::uint8_t { Normal, Low };
  explicit BackgroundWorker(Priority priority = Priority::Normal);
  ~BackgroundWorker() override; // cancels the task, and waits for it to stop

  void start(TaskFunction taskFunction);
  void cancel();
  bool isBusy() const;

  // Lets a task deliver a partial result.
  void postResult(const TaskContext& context, ResultCallback callback);

signals:
  void progressChanged(double fraction);
  void failed(const rafter::Diagnostic& diagnostic);
  void busyChanged(bool busy);

private:
  void runTask(const TaskFunction& taskFunction, const std::stop_token& stop);
  void setBusy(bool newBusy);

  struct WorkerState;
  std::unique_ptr<WorkerState> state_;
};

} // namespace rafter::inline workspace
