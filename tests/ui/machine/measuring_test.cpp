#include "core/workspace/machines.h"
#include "tests/support/test.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/machine/machine_panel.h"
#include "ui/machine/probe_controller.h"

#include <QDir>
#include <QLabel>
#include <QPushButton>

#include <csignal>

using namespace rafter;
using namespace rafter::test;
using namespace rafter::ui;

class MeasuringTest : public QObject {
  Q_OBJECT

  static constexpr int timeoutMs = 120'000;

  static std::vector<int> findBenchSubprocesses() {
    std::vector<int> processIds;
    for (const QString& process : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs)) {
      QFile status("/proc/" + process + "/status");
      const QByteArray text = status.open(QFile::ReadOnly) ? status.readAll() : QByteArray();
      if (text.startsWith("Name:\trafter-bench") &&
          text.contains("PPid:\t" + QByteArray::number(QCoreApplication::applicationPid()) + "\n"))
        processIds.push_back(process.toInt());
    }
    return processIds;
  }

private slots:
  void firstLaunchMeasuresAndNextUsesCache() {
    const EmptyDataDirectory dataDirectory;
    MainWindowDriver driver(makeMachineDocument());
    driver.window().findChild<MachinePanel*>()->measureInBackground();
    QTRY_VERIFY_WITH_TIMEOUT(driver.findVisibleWidget("Outcome of the measurement"), timeoutMs);
    VERIFY_CONTAINS(driver.getWidget<QLabel>("Outcome of the measurement")->text().toStdString(),
                    "This computer reaches");
    QCOMPARE(driver.machine().id, "opteron-x2-textbook");
    QVERIFY(!driver.session().isModified());
    driver.getWidget<QPushButton>("Show its roofs")->click();
    QVERIFY(driver.machine() == loadCachedMachine());
    driver.window().findChild<MachinePanel*>()->measureInBackground();
    QVERIFY(!ProbeController::forSession(driver.session()).isBusy());
  }

  void changedHardwarePromptsForMeasurement() {
    const EmptyDataDirectory dataDirectory;
    MainWindowDriver driver(makeMachineDocument());
    QDir(dataDirectory.path()).mkpath("rafter/measured");
    driver.window().findChild<MachinePanel*>()->measureInBackground();
    QVERIFY(!ProbeController::forSession(driver.session()).isBusy());
    QVERIFY(driver.findVisibleWidget<QPushButton>("Measure again"));
  }

  void partialResultsMergeIntoOneUndoStep() {
    const EmptyDataDirectory dataDirectory;
    MainWindowDriver driver(makeMachineDocument());
    std::vector<Machine> shown;
    connect(&driver.session(), &Session::documentChanged, this,
            [&] { shown.push_back(driver.machine()); });
    driver.getWidget<QPushButton>("Measure this computer")->click();
    QTRY_VERIFY_WITH_TIMEOUT(!ProbeController::forSession(driver.session()).isBusy(), timeoutMs);
    QVERIFY(shown.size() > 2);
    QVERIFY(shown.front().compute.size() < shown.back().compute.size());
    QVERIFY(driver.machine().clockGhz);
    driver.session().undo();
    QCOMPARE(driver.machine().id, "opteron-x2-textbook");
    QVERIFY(driver.session().undoText().isEmpty());
  }

  void cancelRestoresPreviousMachine() {
    const EmptyDataDirectory dataDirectory;
    MainWindowDriver driver(makeMachineDocument());
    driver.getWidget<QPushButton>("Measure this computer")->click();
    QTRY_COMPARE_WITH_TIMEOUT(driver.machine().id, hostMachineId, timeoutMs);
    driver.getWidget<QPushButton>("Cancel the measurement")->click();
    QCOMPARE(driver.machine().id, "opteron-x2-textbook");
    QTRY_VERIFY(findBenchSubprocesses().empty());
    QVERIFY(!loadCachedMachine());
  }

  void killedProbeKeepsCachedMachine() {
    const EmptyDataDirectory dataDirectory;
    MainWindowDriver driver(makeMachineDocument());
    const Machine good = *preset("sx-9");
    cacheMachine(good);
    driver.getWidget<QPushButton>("Measure this computer")->click();
    QTRY_COMPARE_WITH_TIMEOUT(driver.machine().id, hostMachineId, timeoutMs);
    std::ignore = kill(findBenchSubprocesses().at(0), SIGKILL);
    QTRY_VERIFY(driver.findVisibleWidget("Outcome of the measurement"));
    VERIFY_CONTAINS(driver.getWidget<QLabel>("Outcome of the measurement")->text().toStdString(),
                    "stopped before it finished");
    QCOMPARE(driver.machine().id, "opteron-x2-textbook");
    QVERIFY(loadCachedMachine() == good);
  }

  void keepsMachineSelectedDuringProbe() {
    const EmptyDataDirectory dataDirectory;
    MainWindowDriver driver(makeMachineDocument());
    driver.getWidget<QPushButton>("Measure this computer")->click();
    QTRY_COMPARE_WITH_TIMEOUT(driver.machine().id, hostMachineId, timeoutMs);
    driver.session().editScene("Choose", [](Scene& scene) { scene.setMachine(*preset("sx-9")); });
    QTRY_VERIFY_WITH_TIMEOUT(!ProbeController::forSession(driver.session()).isBusy(), timeoutMs);
    QCOMPARE(driver.machine().id, "sx-9");
    QVERIFY(driver.findVisibleWidget<QPushButton>("Show its roofs"));
  }
};

RAFTER_TEST(MeasuringTest)
#include "measuring_test.moc"
