#include "core/base/subprocess.h"
#include "tests/support/test.h"

#include <QFile>

using namespace rafter;
using namespace std::chrono_literals;

class SubprocessTest : public QObject {
  Q_OBJECT

  static auto makeDeadline(std::chrono::milliseconds time) {
    return std::chrono::steady_clock::now() + time;
  }
  static bool isRunning(const std::string& process) {
    QFile status(QString::fromStdString("/proc/" + process + "/status"));
    return status.open(QFile::ReadOnly) && !status.readAll().contains("zombie");
  }

private slots:
  void transfersMoreThanPipeCapacity() {
    Subprocess child({.arguments = {"cat"}});
    const std::string line(3'000'000, 'x');
    child.write(line + "\n", makeDeadline(20s));
    QVERIFY(child.readLine(makeDeadline(20s)) == line);
    QCOMPARE(child.waitForExit(makeDeadline(20s)).exitCode, 0);
  }

  void reportsSignalAndStandardError() {
    Subprocess child({.arguments = {"sh", "-c", "echo why >&2; kill -SEGV $$"}});
    const platform::ExitStatus ending = child.waitForExit(makeDeadline(20s));
    QCOMPARE(ending.signal, 11);
    QCOMPARE(ending.standardError, "why\n");
  }

  void killsDescendantsOnDestruction() {
    std::string grandchild;
    {
      Subprocess child({.arguments = {"sh", "-c", "sleep 60 & echo $!; wait"}});
      grandchild = *child.readLine(makeDeadline(20s));
      QVERIFY(isRunning(grandchild));
      QVERIFY_THROWS_EXCEPTION(Subprocess::TimeoutError, child.readLine(makeDeadline(10ms)));
    }
    QTRY_VERIFY(!isRunning(grandchild));
  }

  void reportsMissingProgram() {
    VERIFY_CONTAINS(
        test::captureErrorMessage([] { Subprocess({.arguments = {"no-such-program"}}); }),
        "cannot start no-such-program");
  }
};

RAFTER_TEST(SubprocessTest)
#include "subprocess_test.moc"
