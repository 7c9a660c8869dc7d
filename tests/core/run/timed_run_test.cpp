#include "core/base/files.h"
#include "core/device/device.h"
#include "core/run/temporary_directory.h"
#include "tests/core/run/run_helpers.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <QFileInfo>
#include <QThread>

#include <thread>

using namespace rafter;

class TimedRunTest : public QObject {
  Q_OBJECT

  const std::string scale = "void work(long n, double *a, double *b) {\n  for (long i = 0; i < n; "
                            "i++) b[i] = 2 * a[i];\n}\n";
  const RunRequest onTwoCores{.settings = {.flags = {"-O2", "-fopenmp"}}, .threads = 2};
  test::TestDirectory temporary;

  std::string captureErrorWithSetup(const std::string& body, const RunRequest& request = {}) const {
    const std::string text = "#include <stdio.h>\n#include <stdlib.h>\n" + scale +
                             "void setup(long n, double *a) {" + body + "}";
    return test::captureErrorMessage([&] { test::timeKernelSource(text, {{"n", 100}}, request); });
  }

private slots:
  void initTestCase() {
    std::filesystem::create_directory(temporary.getFilePath("with space; $(and) 'quotes'"));
    qputenv("TMPDIR", temporary.getFilePath("with space; $(and) 'quotes'").c_str());
  }
  void cleanupTestCase() { qunsetenv("TMPDIR"); }
  void cleanup() { QVERIFY(std::filesystem::is_empty(std::filesystem::temp_directory_path())); }

  void reportsWhetherHotLoopWasVectorized() {
    QCOMPARE(test::timeKernelSource(scale, {}).vectorized, true);
    QCOMPARE(test::timeKernelSource(scale, {}, {.settings = {.flags = {"-O0"}}}).vectorized, false);
    // The short loop is vectorised, but it is not where the work is.
    const std::string two = "void work(int n, double *restrict a, double *restrict b) {\n"
                            "for (int i = 0; i < n / 8; i++) b[i] = 2 * a[i];\n"
                            "for (int i = 1; i < n; i++) a[i] = 0.5 * a[i - 1] + 1;\n}";
    QCOMPARE(test::timeKernelSource(two, {}).vectorized, false);
  }

  void reportsVectorizationByClang() {
    QCOMPARE(test::timeKernelSource(scale, {}, {.settings = {.compiler = "clang-22"}}).vectorized,
             true);
    QCOMPARE(test::timeKernelSource(scale, {}, {.settings = {"clang-22", {"-O0"}}}).vectorized,
             false);
  }

  void runsALoopThatOpenMpRejectsOnOneCore() {
    const KernelTiming timing = test::timeKernelSource(
        "void work(long n, double *a) { for (long i = 0; i + 1 < n; i++) a[i] += 1; }", {},
        onTwoCores);
    QCOMPARE(timing.threads, 1);
    VERIFY_CONTAINS(formatMessage(timing.notes.at(0)), "in this form");
  }

  void keepsDecayingAndGrowingValuesNormal() {
    for (const char* body :
         {"a[i] *= 0.01f;", "a[i] *= 100;", "a[i] = s * (a[i - 1] + a[i + 1]);"}) {
      const std::string text = "void work(int n, float s, float *a) { for (int i = 1; i < n; i++) ";
      QVERIFY2(test::timeKernelSource(text + body + "}", {{"n", 500}}).notes.empty(), body);
    }
  }

  void reportsOverflow() {
    const KernelTiming timing = test::timeKernelSource(
        "void work(int n, float *a) { for (int i = 1; i < n; i++) a[i] = 10 * a[i - 1]; }",
        {{"n", 500}});
    VERIFY_CONTAINS(formatMessage(timing.notes.at(0)), "overflowed");
  }

  void countsActiveThreads() {
    QCOMPARE(test::timeKernelSource(scale, {}, {.threads = 2}).threads, 1);
    const std::string own = "void work(long n, double *a) {\n#pragma omp parallel for\n"
                            "for (long i = 0; i < n; i++) a[i] += 1;\n}";
    QCOMPARE(test::timeKernelSource(own, {{"n", 100'000}}, {.threads = 2}).threads, 2);
    QCOMPARE(test::timeKernelSource(own, {{"n", 100'000}}, {.threads = 1}).threads, 1);
  }

  void parallelizesLoopWithoutPragma() {
    const KernelTiming timing =
        test::timeKernelSource("double work(int n, double a[n][n]) {\nint i, j; double s = 0;\n"
                               "for (i = 0; i < n; i++)\n for (j = 0; j < n; j++) s += a[i][j];\n"
                               "return s;\n}",
                               {{"n", 300}}, onTwoCores);
    QCOMPARE(timing.threads, 2);
    VERIFY_CONTAINS(formatMessage(timing.notes.at(0)), "on line 3");
  }

  void keepsRacyLoopSerial() {
    for (const char* body : {"a[i] += a[i - 1];", "a[at[i]] += 1;"}) {
      const std::string text =
          "void work(int n, int *at, double a[n]) { for (int i = 1; i < n; i++) ";
      const KernelTiming timing =
          test::timeKernelSource(text + body + "}", {{"n", 1000}}, onTwoCores);
      QCOMPARE(timing.threads, 1);
      QVERIFY(!timing.notes.empty());
    }
  }

  void reportsEachFailureCause() {
    VERIFY_CONTAINS(captureErrorWithSetup("*(volatile int *)8 = 1;"),
                    "crashed: it accessed memory");
    VERIFY_CONTAINS(captureErrorWithSetup("fputs(\"why\", stderr); abort();"),
                    "aborted (SIGABRT)\n");
    VERIFY_CONTAINS(captureErrorWithSetup("exit(0);"), "exited the process");
    VERIFY_CONTAINS(
        captureErrorWithSetup("for (volatile int k = 1; k;) {}", {.timeoutSeconds = 0.3}),
        "took more than 0.3 s");
    VERIFY_CONTAINS(captureErrorWithSetup("void absent(void); absent();"), "cannot be linked");
    VERIFY_CONTAINS(captureErrorWithSetup("", {.settings = {.compiler = "no-such-compiler"}}),
                    "cannot start no-such-compiler");
    VERIFY_CONTAINS(captureErrorWithSetup("", {.settings = {.flags = {"-fno-such-flag"}}}),
                    "-fno-such-flag");
  }

  void reportsCompileErrorLine() {
    try {
      test::timeKernelSource(scale + "#ifdef WRONG\n#error no\n#endif\n", {},
                             {.settings = {.flags = {"-DWRONG"}}});
      QFAIL("it was not rejected");
    } catch (const InputError& inputError) {
      QCOMPARE(inputError.diagnostic().range.line, 5);
    }
  }

  void ignoresKernelOutput() {
    QCOMPARE(
        captureErrorWithSetup("puts(\"{\\\"timing\\\": 1}\"); fclose(fopen(\"litter\", \"w\"));"),
        "");
  }

  void passesFlagsWithoutShell() {
    const std::string markerFile = temporary.getFilePath("witness");
    QCOMPARE(
        captureErrorWithSetup("", {.settings = {.flags = {"-DX=$(touch " + markerFile + ")"}}}),
        "");
    QVERIFY(!std::filesystem::exists(markerFile));
  }

  void rejectsSizesBeyondMemory() {
    VERIFY_CONTAINS(test::captureErrorMessage(
                        [&] { test::timeKernelSource(scale, {{"n", 1'000'000'000'000}}); }),
                    "the arrays need 14.6 TiB");
  }

  void rejectsDataDependentBoundsWithoutSetup() {
    const std::string csr =
        "void work(int n, int *start, double *v, double *y) { for (int i = 0; i < n; i++)"
        " for (int k = start[i]; k < start[i + 1]; k++) y[i] += v[k]; }";
    VERIFY_CONTAINS(test::captureErrorMessage([&] { test::timeKernelSource(csr, {}); }),
                    "Add `void setup(...)`");
  }

  void cancellationKillsProcess() {
    const std::string file = temporary.getFilePath("process");
    const std::string text =
        "#include <stdio.h>\n#include <unistd.h>\n" + scale +
        "void setup(void) { FILE *f = fopen(\"" + file +
        "\", \"w\"); fprintf(f, \"%d\", getpid()); fclose(f); for (;;) pause(); }";
    const std::stop_source source;
    const std::jthread canceller([&](const std::stop_token& stopToken) {
      while (!stopToken.stop_requested() && QFileInfo(file.c_str()).size() == 0) QThread::msleep(5);
      source.request_stop();
    });
    QVERIFY_THROWS_EXCEPTION(CancelledError,
                             test::timeKernelSource(text, {}, {}, {source.get_token()}));
    QVERIFY(!std::filesystem::exists("/proc/" + readFile(file, 100)));
  }

  void rejectsPathsOutsideTemporaryDirectory() {
    const TemporaryDirectory directory;
    for (const std::string& name :
         {std::string("a/../../escaped.h"), temporary.getFilePath("escaped.h")})
      VERIFY_CONTAINS(test::captureErrorMessage([&] { directory.write(name, "text"); }),
                      "is outside the run's temporary directory");
  }

  void runsOpenClKernels() {
    if (listDeviceNames(DeviceApi::OpenCl).empty())
      QSKIP("no OpenCL driver, such as PoCL, is installed");
    const RunRequest onDevice{.settings = {.device = listDeviceNames(DeviceApi::OpenCl).back()}};
    const std::string text = "kernel void work(global float *a, global const float *b, float s) {\n"
                             "  size_t i = get_global_id(0);\n  a[i] = s * b[i];\n}\n";
    QVERIFY(test::timeKernelSource(text, {}, onDevice).notes.empty());
    // Only the kernel itself can have put this infinity into the result.
    const std::string poisoned = text + "kernel void setup(global float *b) { b[300] = INFINITY; }";
    VERIFY_CONTAINS(formatMessage(test::timeKernelSource(poisoned, {}, onDevice).notes.at(0)),
                    "overflowed");
    const std::string guarded =
        "kernel void work(global float *a, int n) {\n"
        "  int i = get_global_id(0);\n  if (i < n) a[i] = i > 900 ? INFINITY : 1;\n}";
    QVERIFY(test::timeKernelSource(guarded, {{"n", 900}}, onDevice).notes.empty());
    QVERIFY(!test::timeKernelSource(guarded, {{"n", 902}}, onDevice).notes.empty());
    const std::string branching = "kernel void work(global float *a) {\n"
                                  "  int i = get_global_id(0);\n  if (a[i] > 2) a[i] *= 2;\n}";
    QCOMPARE(test::timeKernelSource(branching, {}, onDevice).workOrigin, WorkOrigin::Unknown);
    VERIFY_CONTAINS(test::captureErrorMessage([&] { test::timeKernelSource(scale, {}, onDevice); }),
                    "runs only OpenCL or CUDA kernels");
  }
};

RAFTER_TEST(TimedRunTest)
#include "timed_run_test.moc"
