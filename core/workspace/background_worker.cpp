#include "core/workspace/background_worker.h"
#include "core/base/locale.h"
#include "core/platform/resources.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace rafter::inline workspace {

struct BackgroundWorker::WorkerState {
  std::stop_source currentStopSource{std::nostopstate}; // touched by the owning thread only
  bool busy = false;
  Priority priority = Priority::Normal;

  std::mutex mutex;
  std::condition_variable_any taskAvailable;
  std::function<void()> pendingTask;
  std::jthread worker; // last, so that it is joined before the other members are destroyed

  void runLoop(const std::stop_token& shutdownToken) {
    if (priority == Priority::Low) platform::lowerThreadPriority();
    while (true) {
      std::unique_lock lock(mutex);
      if (!taskAvailable.wait(lock, shutdownToken, [this] { return bool(pendingTask); })) return;
      const std::function<void()> task = std::exchange(pendingTask, nullptr);
      lock.unlock();
      task();
    }
  }
};

BackgroundWorker::BackgroundWorker(Priority priority) : state_(std::make_unique<WorkerState>()) {
  state_->priority = priority;
}

BackgroundWorker::~BackgroundWorker() {
  state_->currentStopSource.request_stop();
  state_->worker = {};
}

void BackgroundWorker::start(TaskFunction taskFunction) {
  state_->currentStopSource.request_stop();
  state_->currentStopSource = std::stop_source();
  {
    const std::lock_guard lock(state_->mutex);
    state_->pendingTask = [this, taskFunction = std::move(taskFunction),
                           stop = state_->currentStopSource.get_token(), localeId = getLocaleId()] {
      const ScopedLocale scope(localeId);
      if (!stop.stop_requested()) runTask(taskFunction, stop);
    };
  }
  state_->taskAvailable.notify_one();
  if (!state_->worker.joinable())
    state_->worker = std::jthread([state = state_.get()](const std::stop_token& shutdownToken) {
      state->runLoop(shutdownToken);
    });
  setBusy(true);
}

void BackgroundWorker::runTask(const TaskFunction& taskFunction, const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  TaskContext context{.stopToken = stop};
  // A task may report progress thousands of times a second, and from several threads.
  std::atomic<Clock::time_point> nextReport = Clock::time_point();
  context.progressCallback = [this, &context, &nextReport](double fraction) {
    const Clock::time_point now = Clock::now();
    if (now < nextReport.load()) return;
    nextReport = now + std::chrono::milliseconds(30);
    postResult(context, [this, fraction] { emit progressChanged(fraction); });
  };

  ResultCallback callback;
  try {
    callback = taskFunction(context);
  } catch (const CancelledError&) {
    callback = nullptr;
  } catch (const InputError& inputError) {
    callback = [this, diagnostic = inputError.diagnostic()] { emit failed(diagnostic); };
  } catch (const std::exception& exception) {
    callback = [this, diagnostic = makeInternalErrorDiagnostic(exception)] {
      emit failed(diagnostic);
    };
  }
  postResult(context, [this, callback = std::move(callback)] {
    setBusy(false);
    if (callback) callback();
  });
}

void BackgroundWorker::cancel() {
  state_->currentStopSource.request_stop();
  setBusy(false);
}

bool BackgroundWorker::isBusy() const {
  return state_->busy;
}

void BackgroundWorker::setBusy(bool newBusy) {
  if (std::exchange(state_->busy, newBusy) != newBusy) emit busyChanged(newBusy);
}

void BackgroundWorker::postResult(const TaskContext& context, ResultCallback callback) {
  // Qt's own lock orders the hand-over too, but the thread sanitizer cannot see that one.
  static std::mutex handoffMutex;
  const std::lock_guard handoffLock(handoffMutex);
  QMetaObject::invokeMethod(
      this,
      [stop = context.stopToken, callback = std::move(callback), localeId = getLocaleId()] {
        std::unique_lock{handoffMutex}.unlock();
        const ScopedLocale scope(localeId);
        if (!stop.stop_requested()) callback();
      },
      Qt::QueuedConnection);
}

} // namespace rafter::inline workspace
