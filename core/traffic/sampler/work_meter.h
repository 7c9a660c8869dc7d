#pragma once

#include "core/base/task_context.h"
#include "core/traffic/simulator/line_events.h"

namespace rafter::traffic {

// Counts work in simulated events, so that a budget gives the same result on every host.
class WorkMeter {
public:
  WorkMeter(const TaskContext& context, double limit) : context_(context), limit_(limit) {}

  // Throws WorkLimitError past the limit, and CancelledError.
  void addWork(double work) {
    workDone_ += work;
    if (workDone_ < nextCheck_) return;
    nextCheck_ = workDone_ + 1e5;
    context_.throwIfCancelled();
    if (workDone_ > limit_) throw WorkLimitError{};
  }
  void setLimit(double limit) { limit_ = limit; }
  const TaskContext& context() const { return context_; }
  double workDone() const { return workDone_; }
  double getRemainingWork() const { return limit_ - workDone_; }

private:
  const TaskContext& context_;
  double limit_;
  double workDone_ = 0;
  double nextCheck_ = 0;
};

} // namespace rafter::traffic
