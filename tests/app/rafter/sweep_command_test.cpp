#include "core/base/files.h"
#include "core/formats/document_file.h"
#include "core/formats/import.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

using namespace rafter;
using test::getKernelFixturePath;
using test::runRafter;

class SweepCommandTest : public QObject {
  Q_OBJECT

  static test::ProcessResult sweepOnPreset(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"sweep", "-m", "xeon-e5-2680", "--traffic", "model"});
    return runRafter(arguments);
  }

private slots:
  void pointsEqualAnalyzeOutput() {
    const std::string daxpy = getKernelFixturePath("daxpy.c");
    const auto result =
        sweepOnPreset({daxpy, getKernelFixturePath("matmul.c"), "--vary", "n=64:256:x2", "--json"});
    QVERIFY2(result.exitCode == 0, result.standardError.c_str());
    const Json points = result.parseJsonOutput()["points"];
    QCOMPARE(points.size(), 6U);
    QCOMPARE(points[5]["series"], "matmul");
    QCOMPARE(points[5]["flops"], 2 * 256 * 256 * 256);
    const Json expected = runRafter({"analyze", daxpy, "-m", "xeon-e5-2680", "--traffic", "model",
                                     "-D", "n=128", "--json"})
                              .parseJsonOutput();
    QVERIFY(expected.size() > 10);
    for (const auto& entry : expected.items()) QCOMPARE(points[1].at(entry.key()), entry.value());
  }

  // Two arrays of doubles fill 32 KiB, 256 KiB and 20 MiB.
  void findsCacheBoundaries() {
    const Json boundaries = sweepOnPreset({getKernelFixturePath("daxpy.c"), "--threads", "1",
                                           "--vary", "n=100,1e7", "--json"})
                                .parseJsonOutput()["cache_boundaries"];
    QCOMPARE(boundaries.size(), 3U);
    QCOMPARE(boundaries[0]["value"], 32768 / 16);
    QCOMPARE(boundaries[1]["value"], 262144 / 16);
    QCOMPARE(boundaries[2]["value"], 20 * 1048576 / 16);
  }

  void variesThreads() {
    const Json points =
        sweepOnPreset({getKernelFixturePath("daxpy.c"), "--vary", "threads=1:8:x2", "--json"})
            .parseJsonOutput()["points"];
    QCOMPARE(points.size(), 4U);
    QCOMPARE(points[2]["threads"], 4);
    QCOMPARE(points[0]["parameters"], points[3]["parameters"]);
  }

  void variesMacroAndHoldsOtherSizes() {
    const test::TestDirectory directory;
    const std::string file = directory.createFile(
        "two.c", "#define N 8\n"
                 "void add(long m, double a[][N]) { for (long i = 0; i < m; i++)\n"
                 "  for (int j = 0; j < N; j++) a[i][j] += 1; }\n"
                 "void scale(long m, float a[][N]) { for (long i = 0; i < m; i++)\n"
                 "  for (int j = 0; j < N; j++) a[i][j] = 2 * a[i][j] + 1; }\n");
    const Json points =
        sweepOnPreset({file + ":add", file + ":scale", "--vary", "N=10,1000", "--json"})
            .parseJsonOutput()["points"];
    const std::int64_t rowCount = points[0]["parameters"]["m"];
    QCOMPARE(points[0]["flops"], rowCount * 10);
    QCOMPARE(points[1]["flops"], rowCount * 1000);
    QCOMPARE(points[3]["series"], "scale");
    QCOMPARE(points[3]["flops"], rowCount * 2000);
  }

  void failedPointKeepsOthers() {
    const test::TestDirectory directory;
    const std::string kernel = directory.createFile(
        "k.c", "void setup(long n) { if (n == 2000) __builtin_trap(); }\n"
               "void f(long n, double *a) { for (long i = 0; i < n; i++) a[i] += 1; }\n");
    const std::string table = directory.getFilePath("k.csv");
    const auto result = runRafter(
        {"sweep", kernel, "--vary", "n=1000:3000:+1000", "--measure", "--json", "-o", table});
    QCOMPARE(result.exitCode, 1);
    VERIFY_CONTAINS(result.standardError, "k at n = 2000 failed");
    const Json json = result.parseJsonOutput();
    QCOMPARE(json["failures"].at(0)["value"], 2000);
    QCOMPARE(json["points"].size(), 2U);
    const Json& measured = json["points"][1]["measured"];
    QCOMPARE(measured["on_this_machine"], true);
    VERIFY_WITHIN(measured["gflops"], 3000 / measured["seconds"].get<double>() / 1e9, 1e-9);
    QVERIFY(measured["share_of_bound"] > 0);

    const PointSet imported = importFile(table).pointSets.at(0);
    QCOMPARE(imported.parameter, "n");
    QCOMPARE(imported.points->at(1).value, 3000);
    VERIFY_WITHIN(imported.points->at(1).gflops, measured["gflops"], 1e-9);
  }

  void writesBothFiguresAndDocument() {
    const test::TestDirectory directory;
    const std::string saved = directory.getFilePath("a.rafter");
    const auto result =
        sweepOnPreset({getKernelFixturePath("daxpy.c"), "--vary", "n=1e3:1e7:x10", "--per-cycle",
                       "-o", directory.getFilePath("a.svg"), "-o", saved});
    QVERIFY2(result.exitCode == 0, result.standardError.c_str());
    VERIFY_CONTAINS(result.standardOutput, "rates in flop/cycle");
    VERIFY_CONTAINS(readFile(directory.getFilePath("a.svg"), 1 << 20), "n = 10\u00a0000\u00a0000");
    const std::string plot = readFile(directory.getFilePath("a-series.svg"), 1 << 20);
    for (const char* text : {"flop/cycle", "daxpy (bound)", "fits in L3"})
      VERIFY_CONTAINS(plot, text);

    QCOMPARE(loadDocument(saved).scene.kernels.at(0).series->points.size(), 5U);
    QCOMPARE(runRafter({"plot", saved, "--view", "series", "-o", directory.getFilePath("b.svg")})
                 .exitCode,
             0);
    QCOMPARE(readFile(directory.getFilePath("b.svg"), 1 << 20), plot);
  }

  void rejectsInvalidRequests() {
    const test::TestDirectory directory;
    const std::string daxpy = getKernelFixturePath("daxpy.c");
    const auto verifyRejected = [&](std::vector<std::string> arguments, int exitCode,
                                    const char* text) {
      arguments.insert(arguments.begin(), daxpy);
      const auto result = sweepOnPreset(arguments);
      VERIFY_CONTAINS(result.standardError, text);
      QCOMPARE(result.exitCode, exitCode);
      QCOMPARE(result.standardOutput, "");
    };
    verifyRejected({"--vary", "64"}, 2, "expected NAME=VALUES");
    verifyRejected({"--vary", "n=1:1e9"}, 2, "more than 1000 values");
    verifyRejected({daxpy, "--vary", "n=1:600"}, 1, "1200 points (limit 1000)");
    verifyRejected({"--vary", "m=1,2"}, 1, "Vary one of: n, threads.");
    verifyRejected({"--vary", "threads=1,9"}, 1, "has only 8 cores");
    verifyRejected({"--vary", "n=1,2", "-o", directory.createFile("a.csv", "grades")}, 1,
                   "is not a chart's CSV export");
    verifyRejected({"--vary", "n=1,2", "-o", directory.getFilePath("none/a.svg")}, 1,
                   "directory does not exist");
  }
};

RAFTER_TEST(SweepCommandTest)
#include "sweep_command_test.moc"
