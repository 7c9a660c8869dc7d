#include "core/machine/presets.h"
#include "tests/support/lessons.h"
#include "tests/support/test.h"
#include "tests/ui/window/random_action_driver.h"

#include <QProgressBar>

using namespace rafter;
using namespace rafter::test;

// RAFTER_SEED selects other actions. The window benchmark plays 10,000 of them, and times them.
class RandomActionsTest : public QObject {
  Q_OBJECT

private slots:
  void randomActionsLeaveNoStaleResult() {
    MainWindowDriver driver;
    RandomActionDriver user(driver, qEnvironmentVariableIntValue("RAFTER_SEED"));
    for (int action = 1; action <= 400; ++action) {
      user.performAction();
      if (action % 50 == 0) QCOMPARE(user.findStaleKernel(), "");
    }
  }

  void randomExportsOfLessonWriteFiles() {
    MainWindowDriver driver(loadLesson("reading"));
    RandomActionDriver user(driver, qEnvironmentVariableIntValue("RAFTER_SEED"));
    for (int action = 1; action <= 100; ++action)
      action % 20 == 1 ? user.exportWithRandomSettings() : user.performAction();
    QCOMPARE(user.findStaleKernel(), "");
    const QFileInfoList files = user.getOutputDirectory().entryInfoList(QDir::Files);
    QVERIFY(!files.isEmpty());
    for (const QFileInfo& file : files) QCOMPARE_GT(file.size(), 0);
  }

  void keepsEditsMadeDuringProbe() {
    MainWindowDriver driver;
    clickButton(driver.window(), "Measure");
    driver.typeText("Kernel code", "for (int i = 0; i < 50; i++) a[i] *= 2;");
    QCOMPARE(driver.session().selectedResult()->analysis->counts.flops, 50U);
  }

  void cancelsFullSimulation() {
    MainWindowDriver driver;
    driver.session().editScene("Simulate for minutes", [](Scene& scene) {
      scene.setMachine(*preset("xeon-e5-2680"));
      Kernel kernel = *makeGalleryKernel("matmul_naive");
      kernel.options.method = TrafficMethod::Full;
      scene.addKernel(kernel);
    });
    QTRY_VERIFY(!findEnabledWidgets<QProgressBar>(driver.window()).isEmpty());
    QVERIFY(!driver.session().isIdle());
    clickButton(driver.window(), "Cancel");
    driver.waitUntilIdle();
    QCOMPARE(driver.session().selectedResult()->analysis->counts.flops, 2 * 2000ULL * 2000 * 2000);
  }

  void closeDuringRunLeavesNoProcess() {
    const auto countChildProcesses = [] {
      QByteArray all;
      for (const QString& thread :
           QDir("/proc/self/task").entryList(QDir::Dirs | QDir::NoDotAndDotDot))
        if (QFile list("/proc/self/task/" + thread + "/children"); list.open(QFile::ReadOnly))
          all += list.readAll();
      return all.count(' ');
    };
    const qsizetype before = countChildProcesses();
    auto driver = std::make_unique<MainWindowDriver>();
    const qsizetype idle = countChildProcesses();
    clickButton(driver->window(), "Run");
    QTRY_VERIFY(countChildProcesses() > idle);
    driver.reset();
    QCOMPARE(countChildProcesses(), before);
  }
};

RAFTER_TEST(RandomActionsTest)
#include "random_actions_test.moc"
