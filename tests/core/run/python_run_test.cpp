#include "tests/core/run/run_helpers.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <thread>

using namespace rafter;

// A kernel here shows what it was given by dividing by zero: `1 // (x - 77)` raises if x is 77.
class PythonRunTest : public QObject {
  Q_OBJECT

  std::string interpreter;

  static std::string findInterpreterWith(const QString& module) {
    for (const char* candidate : {"python3", "/usr/bin/python3"})
      if (test::runProgram(
              {"env", candidate, "-c",
               "import importlib.util as u; exit(not u.find_spec('" + module.toStdString() + "'))"})
              .exitCode == 0)
        return candidate;
    return {};
  }

  std::string captureRunError(const KernelSource& source, const NamedSizes& sizes,
                              RunRequest request = {}) const {
    if (request.settings.compiler.empty()) request.settings.compiler = interpreter;
    return test::captureErrorMessage([&] { test::timeKernelSource(source, sizes, request); });
  }

  static KernelSource makeSource(const std::string& text) {
    return {.text = text, .language = Language::Python};
  }

private slots:
  void initTestCase() {
    interpreter = findInterpreterWith("numpy");
    if (interpreter.empty()) QSKIP("these tests need python3-numpy");
  }

  void timesExpressionWithItsCountedWork() {
    const KernelTiming timing =
        test::timeKernelSource(makeSource("y = alpha * x + y"), {{"n", 1000}},
                               {.settings = {.compiler = interpreter}, .threads = 2});
    QVERIFY(timing.seconds > 0);
    QCOMPARE(timing.work.flops, 2000);
    QCOMPARE(timing.threads, 1);
    QVERIFY(!timing.vectorized);
    QVERIFY(timing.notes.empty());
  }

  void passesChosenSize_data() {
    QTest::addColumn<QString>("text");
    QTest::newRow("guessed") << "y = x * (1 // (len(x) - 77))";
    QTest::newRow("named") << "n = 100\nx = np.ones(n)\ny = x * (1 // (n - 77))";
    QTest::newRow("extent") << "x = np.ones(100)\ny = x * (1 // (x.size - 77))";
    QTest::newRow("command line") << "import sys\nn = int(sys.argv[1])\nx = np.ones(n)\n"
                                     "y = x * (1 // (n - 77))";
    QTest::newRow("argument") << "def f(n, x):\n  for i in range(n):\n    x[i] *= 1 // (n - 77)\n"
                                 "f(100, np.ones(100))";
    QTest::newRow("default") << "def f(x, *, n=100):\n  for i in range(n):\n"
                                "    x[i] *= 1 // (n - 77)";
    QTest::newRow("global") << "n = 100\ndef f(x):\n  for i in range(n):\n"
                               "    x[i] *= 1 // (n - 77)";
    QTest::newRow("in the kernel") << "def f():\n  x = np.ones((100, 3))\n"
                                      "  return x * (1 // (x.shape[0] - 77))";
    QTest::newRow("from a helper") << "def init(n):\n  return np.ones(n), n\nx, m = init(100)\n"
                                      "y = x * (1 // (len(x) + m - 154))";
    QTest::newRow("view") << "def f(v):\n  v *= 1 // (v.shape[1] - 75)\nn = 100\n"
                             "f(np.ones((n, 4))[1:-1, ::-1].T)";
    QTest::newRow("indented") << "  n = 100\n  x = np.ones(n)\n  y = x * (1 // (n - 77))";
  }

  void passesChosenSize() {
    QFETCH(QString, text);
    const KernelSource source = makeSource(text.toStdString());
    VERIFY_CONTAINS(captureRunError(source, {{"n", 77}}), "ZeroDivisionError");
    QCOMPARE(captureRunError(source, {{"n", 78}}), "");
  }

  // None of these lines is counted, and each would fail if it ran.
  void leavesOutUncountedCode() {
    QCOMPARE(captureRunError(makeSource("import numpy as np, no_such_module\n"
                                        "import matplotlib.no_such_module as plt, time\n"
                                        "a = np.zeros(50)\n"
                                        "assert a.sum() == 7\n"
                                        "start = time.no_such_clock()\n"
                                        "with open('/no/such/file') as log:\n"
                                        "  b = 1 / a + a\n"
                                        "print(b[99], 1 / (time.time() - start))\n"
                                        "figure, axes = plt.subplots()\n"
                                        "axes.plot(b)\n"),
                             {}),
             "");
  }

  void givesValidIndicesAndTypes() {
    KernelSource source = makeSource("def f(n, x, index, y):\n  for i in range(n):\n"
                                     "    y[i] = x[index[i]] + (index[i] >> 1)");
    source.types = {{"x", "complex64"}, {"y", "complex64"}, {"index", "int32"}};
    QCOMPARE(captureRunError(source, {{"n", 500}}, {.indexBand = UINT64_MAX}), "");
  }

  void givesNoRateIfDataDecideTheFlops() {
    const KernelTiming timing = test::timeKernelSource(
        makeSource("for i in range(n):\n  if x[i] > 0.7:\n    y[i] = x[i] * x[i]"), {{"n", 100}},
        {.settings = {.compiler = interpreter}});
    QCOMPARE(timing.workOrigin, WorkOrigin::Unknown);
    VERIFY_CONTAINS(formatMessage(timing.notes.at(0)), "Python kernels are not instrumented");
  }

  void rejectsWhatItWouldNotRunAsCounted() {
    KernelSource fused = makeSource("d = a * b + c");
    fused.fuse = true;
    VERIFY_CONTAINS(captureRunError(fused, {}), "Fuse counts loops");
    VERIFY_CONTAINS(captureRunError(makeSource("while np.sum(x) > 1:\n  x *= 0.5"), {}),
                    "a trip count depends on the data");
    VERIFY_CONTAINS(
        captureRunError(makeSource("def f():\n  return np.arange(0, 200, 2) * 0.5"), {{"n", 77}}),
        "a run cannot change it");
    VERIFY_CONTAINS(captureRunError(makeSource("d = a * b"), {}, {.settings = {.flags = {"-O0"}}}),
                    "takes no compiler flags");
  }

  void namesMissingProgramAndModule() {
    VERIFY_CONTAINS(
        captureRunError(makeSource("d = a * b"), {}, {.settings = {.compiler = "no-such-python"}}),
        "cannot start no-such-python");
    VERIFY_CONTAINS(captureRunError(makeSource("from no_such_module import njit\n@njit\n"
                                               "def f(a):\n  a *= 2"),
                                    {}),
                    "has no module no_such_module");
  }

  void stopsAtTimeoutAndOnCancellation() {
    const KernelSource source = makeSource("for t in range(n):\n  x[0] = x[0] * 1.0");
    const NamedSizes sizes{{"n", 1'000'000'000'000}};
    VERIFY_CONTAINS(captureRunError(source, sizes, {.timeoutSeconds = 0.5}), "timed out");
    const std::stop_source stopSource;
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      stopSource.request_stop();
    });
    QVERIFY_THROWS_EXCEPTION(CancelledError,
                             test::timeKernelSource(source, sizes,
                                                    {.settings = {.compiler = interpreter}},
                                                    {stopSource.get_token()}));
  }
};

RAFTER_TEST(PythonRunTest)
#include "python_run_test.moc"
