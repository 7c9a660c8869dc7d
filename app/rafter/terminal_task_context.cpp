#include "app/rafter/command.h"
#include "core/platform/terminal.h"

#include <chrono>
#include <mutex>
#include <print>

namespace rafter::cli {
namespace {

// Appears only for long-running work, and erases itself when destroyed.
class ProgressLine {
public:
  explicit ProgressLine(std::string activity) : activity_(std::move(activity)) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }

  void show(double fraction) {
    const std::lock_guard lock(mutex_);
    if (Clock::now() < nextUpdateTime_) return;
    nextUpdateTime_ = Clock::now() + std::chrono::milliseconds(100);
    shown_ = true;
    std::print(stderr, "\033[K{}: {:.0f}%\r", activity_, 100 * fraction);
  }

private:
  using Clock = std::chrono::steady_clock;
  std::string activity_;
  std::mutex mutex_;
  Clock::time_point nextUpdateTime_ = Clock::now() + std::chrono::milliseconds(300);
  bool shown_ = false;
};

} // namespace

TaskContext makeTerminalTaskContext(std::string activity) {
  TaskContext context{.stopToken = platform::installInterruptHandler()};
  if (platform::isStderrTerminal())
    context.progressCallback = [line = std::make_shared<ProgressLine>(std::move(activity))](
                                   double fraction) { line->show(fraction); };
  return context;
}

} // namespace rafter::cli
