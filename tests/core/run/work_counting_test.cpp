#include "core/base/join.h"
#include "core/document/measurement_json.h"
#include "tests/core/run/run_helpers.h"
#include "tests/support/test.h"

using namespace rafter;

class WorkCountingTest : public QObject {
  Q_OBJECT

  // Runs `body` for 1000 elements, of which every fourth x is positive.
  static KernelTiming runLoop(const std::string& prefix, const std::string& body,
                              const RunRequest& request = {}, const std::string& pragma = "") {
    return test::timeKernelSource(prefix + "\nvoid work(int n, double *x, double *y) {\n" + pragma +
                                      "\nfor (int i = 0; i < n; i++) " + body +
                                      "\n}\nvoid setup(int n, double *x) {"
                                      "for (int i = 0; i < n; i++) x[i] = i % 4 == 0 ? 1 : -1; }",
                                  {{"n", 1000}}, request);
  }

private slots:
  void countsExecutedFlops_data() {
    QTest::addColumn<QString>("prefix");
    QTest::addColumn<QString>("body");
    QTest::addColumn<double>("expectedFlops");
    QTest::newRow("if, with folded literals")
        << "" << "{ y[i] = x[i] + 1; if (x[i] > 0) y[i] += (2.0 * 3.0) * x[i]; }"
        << 1000 + 250 * 2.;
    QTest::newRow("continue") << "" << "{ if (x[i] > 0) continue; y[i] = fma(x[i], 2, 1); }"
                              << 750 * 2.;
    QTest::newRow("conditional and &&")
        << "" << "y[i] = x[i] > 0 && x[i] * 2 > 1 ? x[i] / 3 + 1 : -x[i];" << 250 * 3.;
    QTest::newRow("switch") << ""
                            << "switch ((int)x[i]) { case 1: y[i] = x[i] * 2; default: y[i] += 1; }"
                            << 250 + 1000.;
    QTest::newRow("function called twice")
        << "static double square(double v) { return v * v; }"
        << "{ y[i] = square(x[i]); if (x[i] > 0) y[i] = square(y[i]); }" << 1000 + 250.;
    QTest::newRow("macro argument") << "#define MAX(a, b) ((a) > (b) ? (a) : (b))"
                                    << "y[i] = MAX(x[i] * 2, 0) + 1;" << 2 * 1000 + 250.;
    QTest::newRow("macro body") << "#define CUBE(v) ((v) * (v) * (v))"
                                << "if (x[i] > 0) y[i] = CUBE(x[i]);" << 250 * 2.;
    QTest::newRow("std::complex")
        << "#include <complex>"
        << "if (x[i] > 0) { std::complex<double> z(x[i] * 2, x[i]); y[i] = (z * z).real(); }"
        << 250 * 7.;
    // Without fresh data, every later call would skip the branch.
    QTest::newRow("call changes its condition") << "" << "if (x[i] > 0) x[i] -= 2;" << 250.;
  }
  void countsExecutedFlops() {
    QFETCH(QString, prefix);
    QFETCH(QString, body);
    QFETCH(double, expectedFlops);
    const KernelTiming timing = runLoop(prefix.toStdString(), body.toStdString());
    QVERIFY2(timing.workOrigin == WorkOrigin::Instrumentation,
             join(formatMessages(timing.notes), " ").c_str());
    QCOMPARE(timing.work.flops, expectedFlops);
    QCOMPARE(timing.work.iterations, 1000);
    QCOMPARE(join(formatMessages(timing.notes), " ").contains("filled again"),
             body.contains("x[i] -="));
  }

  // 1 takes four doublings to pass 10, and is tested five times. -1 runs all 20 iterations.
  void countsLoopThatExitsOnDataOverAllThreads() {
    const std::string body = "{ double v = x[i]; for (int k = 0; k < 20 && v + 1 < 11; k++) v *= 2;"
                             " y[i] = v; }";
    for (const int threads : {1, 2}) {
      const KernelTiming timing =
          runLoop("", body, {.threads = threads}, "#pragma omp parallel for");
      QCOMPARE(timing.work.flops, 250 * (5 + 4) + 750 * (20 + 20));
      QCOMPARE(timing.work.iterations, 250 * 4 + 750 * 20);
    }
  }

  void countsRowsThatDifferFromAssumedLength() {
    const KernelTiming timing = test::timeKernelSource(
        "void work(int n, int *start, double *v, double *y) { for (int i = 0; i < n; i++)\n"
        "for (int k = start[i]; k < start[i + 1]; k++) y[i] += v[k]; }\n"
        "void setup(int n, int *start) { for (int i = 0; i <= n; i++) start[i] = 3 * i; }",
        {{"n", 100}});
    QCOMPARE(timing.work.flops, 300);
    QCOMPARE(timing.work.iterations, 300);
  }

  void keepsAnalyzedCountWhereArmsAreEqual() {
    const KernelTiming timing = runLoop("", "y[i] = x[i] > 0 ? x[i] + 1 : x[i] * 2;");
    QCOMPARE(timing.workOrigin, WorkOrigin::Analysis);
    QCOMPARE(timing.work.flops, 1000);
  }

  void givesNoCountWhereNoneIsReliable() {
    for (const KernelTiming& timing :
         {runLoop("#define STEP if (x[i] > 0) y[i] += 1", "{ STEP; }"),
          runLoop("double limit = 0;", "{ if (x[i] > limit) y[i] += 1; limit = 2; }")}) {
      QCOMPARE(timing.workOrigin, WorkOrigin::Unknown);
      QVERIFY(!timing.work.flops);
      VERIFY_CONTAINS(join(formatMessages(timing.notes), " "), "No rate is given");
    }
  }

  void savesOriginAsOptionalKey() {
    for (const WorkOrigin origin :
         {WorkOrigin::Analysis, WorkOrigin::Instrumentation, WorkOrigin::Unknown}) {
      const Measurement measurement{.seconds = 1, .workOrigin = origin};
      const Json json = measurement;
      QCOMPARE(json.contains("flops_counted"), origin != WorkOrigin::Analysis);
      QVERIFY(json.get<Measurement>() == measurement);
    }
  }
};

RAFTER_TEST(WorkCountingTest)
#include "work_counting_test.moc"
