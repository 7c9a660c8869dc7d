#include "core/workspace/background_worker.h"
#include "tests/support/test.h"

#include <QSemaphore>

using namespace rafter;

class BackgroundWorkerTest : public QObject {
  Q_OBJECT

private slots:
  void discardsResultOfCancelledTask() {
    QSemaphore started;
    QSemaphore mayFinish;
    QStringList delivered;
    BackgroundWorker worker;
    worker.start([&](const TaskContext&) {
      started.release();
      mayFinish.acquire();
      return [&] { delivered << "old"; };
    });
    started.acquire();
    worker.start([&](const TaskContext&) { return [&] { delivered << "new"; }; });
    mayFinish.release();
    QTRY_VERIFY(!worker.isBusy());
    QCOMPARE(delivered, QStringList{"new"});
  }

  void convertsExceptionToDiagnostic() {
    BackgroundWorker worker;
    std::string errorMessage;
    connect(&worker, &BackgroundWorker::failed,
            [&](const Diagnostic& diagnostic) { errorMessage = diagnostic.message; });
    worker.start([](const TaskContext&) -> BackgroundWorker::ResultCallback {
      throw InputError("too big");
    });
    QTRY_COMPARE(errorMessage, "too big");
  }
};

RAFTER_TEST(BackgroundWorkerTest)
#include "background_worker_test.moc"
