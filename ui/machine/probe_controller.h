#pragma once

#include "core/workspace/background_worker.h"
#include "core/workspace/machines.h"
#include "core/workspace/session.h"

namespace rafter::ui {

// Runs the probe for one session, whichever panel asked for it.
class ProbeController : public QObject {
  Q_OBJECT

public:
  static ProbeController& forSession(Session& session);

  // With `live`, the chart shows partial results, and the previous machine is restored if the probe
  // does not finish. Otherwise, and once the user has chosen another machine, the result is only
  // reported by resultAvailable.
  void start(const ProbeRequest& request, bool live);
  void cancel();
  bool isBusy() const { return worker_.isBusy(); }

signals:
  void busyChanged(bool busy);
  void progressChanged(double fraction);
  void resultAvailable(const rafter::Machine& machine);
  void failed(const QString& message);

private:
  explicit ProbeController(Session& session);
  bool isShowingLiveResult() const {
    return liveMachine_ && *liveMachine_ == session_.scene().machine;
  }
  void showPartialResult(const Machine& machine);
  void finish(const Machine& machine);
  void restorePreviousMachine();

  Session& session_;
  Scene sceneBefore_;
  std::optional<Machine> liveMachine_;
  BackgroundWorker worker_; // last: its work uses the members above
};

} // namespace rafter::ui
