#include "tests/support/program.h"
#include "tests/support/test.h"

using namespace rafter;
using namespace rafter::test;

class AnalyzeCommandTest : public QObject {
  Q_OBJECT

  static ProcessResult analyzeStencil(std::vector<std::string> extraArguments,
                                      const std::vector<std::string>& env = {}) {
    extraArguments.insert(extraArguments.begin(),
                          {"analyze", getKernelFixturePath("lecture_stencil.c"), "-m",
                           "opteron-x2-textbook", "-D", "rows=4002", "-Dcols=6002"});
    return runRafter(extraArguments, env);
  }

private slots:
  void countsTheLectureStencil() {
    const ProcessResult result = analyzeStencil({"--json"});
    QCOMPARE(result.standardError, "");
    Json json = result.parseJsonOutput();
    constexpr std::uint64_t points = 4000ULL * 6000;
    QCOMPARE(json["kernel"], "temperature_step");
    QCOMPARE(json["precision"], "fp32");
    QCOMPARE(json["parameters"]["cols"], 6002);
    QCOMPARE(json["iterations"], points);
    QCOMPARE(json["flops"], 5 * points);
    QCOMPARE(json["load_bytes"], 20 * points);
    QCOMPARE(json["store_bytes"], 4 * points);
    QVERIFY(json["flops_range"].is_null());
    QVERIFY(json["traffic"]["L2"].is_null());
    VERIFY_WITHIN(json["arithmetic_intensity"], 5.0 / 24, 1e-12);
    VERIFY_WITHIN(json["traffic"]["DRAM"], 12.0 * points, 0.002);
    QCOMPARE(json["bound"]["kind"], "bandwidth");
    QCOMPARE(json["bound"]["roof"], "DRAM");
    VERIFY_WITHIN(json["bound"]["gflops"], 16 * 5.0 / 12, 0.002);
  }

  void countRuleChangesOnlyArithmeticIntensity() {
    Json defaultRule = analyzeStencil({"--json"}).parseJsonOutput();
    Json loadsOnly = analyzeStencil({"--json", "--count", "loads-only"}).parseJsonOutput();
    QCOMPARE(loadsOnly["arithmetic_intensity"], 0.25);
    for (const char* key : {"flops", "load_bytes", "store_bytes", "traffic", "bound"})
      QCOMPARE(loadsOnly[key], defaultRule[key]);
  }

  void printsSameDerivationInAnyLocale() {
    const ProcessResult result = analyzeStencil({});
    VERIFY_CONTAINS(result.standardOutput, "Bound by DRAM bandwidth");
    VERIFY_CONTAINS(result.standardOutput, "5 / 24 = 0.208");
    QCOMPARE(analyzeStencil({}, {"LC_ALL=de_DE.UTF-8"}).standardOutput, result.standardOutput);
  }

  void acceptsIntensityInsteadOfFile() {
    Json json = runRafter({"analyze", "--intensity", "1/2", "-m", "opteron-x2-textbook", "--json"})
                    .parseJsonOutput();
    QCOMPARE(json["bound"]["gflops"], 8.0);
    QVERIFY(json["bound"]["seconds"].is_null());
  }

  void reportsSyntaxErrorLocation() {
    const TestDirectory directory;
    const std::string file = directory.createFile(
        "broken.c", "void f(int n, double* a) {\n  for (int i = 0; i < n; i++)\n    a[i] = ;\n}\n");
    const ProcessResult result = runRafter({"analyze", file, "-m", "opteron-x2-textbook"});
    QCOMPARE(result.exitCode, 1);
    QCOMPARE(result.standardOutput, "");
    VERIFY_CONTAINS(result.standardError, file + ":3:12: ");
  }

  void warnsOfUnusedDefine() {
    const ProcessResult result = analyzeStencil({"-D", "colums=10"});
    QCOMPARE(result.exitCode, 0);
    VERIFY_CONTAINS(result.standardError, "colums");
  }

  void distinguishesUsageAndInputErrorExitCodes() {
    QCOMPARE(runRafter({"analyze"}).exitCode, 2);
    QCOMPARE(runRafter({"analyse", "x.c"}).exitCode, 2);
    QCOMPARE(analyzeStencil({"--count", "everything"}).exitCode, 2);
    QCOMPARE(analyzeStencil({"--threads", "0"}).exitCode, 2);
    QCOMPARE(analyzeStencil({"second.c"}).exitCode, 2);
    QCOMPARE(analyzeStencil({"--threads", "500"}).exitCode, 1);
    QCOMPARE(runRafter({"analyze", "missing.c", "-m", "v100"}).exitCode, 1);
    QCOMPARE(runRafter({"--help"}).exitCode, 0);
  }

  void reportsMissingDisplay() {
    const ProcessResult result = runRafter({});
    QCOMPARE(result.exitCode, 1);
    VERIFY_CONTAINS(result.standardError, "no display");
  }
};

RAFTER_TEST(AnalyzeCommandTest)
#include "analyze_command_test.moc"
