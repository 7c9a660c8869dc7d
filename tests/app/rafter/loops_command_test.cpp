#include "tests/support/program.h"
#include "tests/support/test.h"

using namespace rafter;
using namespace rafter::test;

class LoopsCommandTest : public QObject {
  Q_OBJECT

  static ProcessResult runLoopsCommand(const std::string& file,
                                       std::vector<std::string> extraArguments = {"--json"}) {
    extraArguments.insert(extraArguments.begin(), {"loops", file, "-m", "fpga-opencl-2018"});
    return runRafter(extraArguments);
  }

private slots:
  void reportsASerialRegion() {
    const Json json =
        runLoopsCommand(getKernelFixturePath("running_total.cl"), {"--json", "-D", "n=16"})
            .parseJsonOutput();
    const Json& outer = json["loops"][0];
    QCOMPARE(outer["line"], 5);
    QCOMPARE(outer["ii"].dump(), "2");
    QCOMPARE(outer["cause"], "subloop");
    QCOMPARE(outer["serial_region"]["variable"], "total");
    QCOMPARE(outer["serial_region"]["loop_lines"], Json::array({6}));
    QVERIFY(json["loops"][1]["serial_region"].is_null());
    QCOMPARE(json["cycles"], 1 + 16 * (15 + 162 + 1) + 160);
  }

  void describesMemoryDependence() {
    const ProcessResult result = runLoopsCommand(getKernelFixturePath("mirror.cl"), {});
    QCOMPARE(result.exitCode, 0);
    for (const char* part : {"II 324, memory dependency on cells, assumed", "49%  line 5: load",
                             "49%  line 5: store", "2, 4 … 126", "Fix: Work on a local copy"})
      VERIFY_CONTAINS(result.standardOutput, part);
  }

  void fpgaScheduleSetsRooflineBound() {
    const Json json = runRafter({"analyze", getKernelFixturePath("mirror.cl"), "-m",
                                 "fpga-opencl-2018", "--json"})
                          .parseJsonOutput();
    QCOMPARE(json["bound"]["kind"], "dependency");
    VERIFY_WITHIN(json["bound"]["seconds"].get<double>(), (127 * 324 + 321) / 240e6, 1e-9);
  }

  void acceptsCustomFpgaProfile() {
    const TestDirectory directory;
    const std::string board =
        directory.createFile("board.json", R"({"format": 1, "name": "My board",
      "kind": "fpga", "clock_ghz": 0.3, "bandwidth": [{"level": "DRAM", "gbs": 12.8}],
      "fpga": {"global_load": 80, "global_store": 20}})");
    const ProcessResult result =
        runRafter({"loops", getKernelFixturePath("mirror.cl"), "-m", board, "--json"});
    QCOMPARE(result.standardError, "");
    QCOMPARE(result.parseJsonOutput()["loops"][0]["ii"], 104);
  }

  void rejectsExcessiveUnrollFactor() {
    const TestDirectory directory;
    const ProcessResult result =
        runLoopsCommand(directory.createFile("huge.cl", "kernel void k(global int *a, int n) {\n"
                                                        "#pragma unroll 1000000000\n"
                                                        "for (int i = 0; i < n; i++) a[i] = 0; }"));
    QCOMPARE(result.exitCode, 1);
    QCOMPARE(result.standardOutput, "");
    VERIFY_CONTAINS(result.standardError,
                    "huge.cl:3:1: unrolling this loop 1\u00a0000\u00a0000\u00a0000 times");
  }

  void warnsOnStandardError() {
    const TestDirectory directory;
    const ProcessResult result = runLoopsCommand(
        directory.createFile("lie.cl", "kernel void k(global int *a, int n) {\n"
                                       "#pragma ivdep\n"
                                       "for (int i = 1; i < n; i++) a[i] = a[i - 1]; }"));
    QCOMPARE(result.parseJsonOutput()["loops"][0]["ii"], 1);
    VERIFY_CONTAINS(result.standardError, "ivdep is contradicted");
  }
};

RAFTER_TEST(LoopsCommandTest)
#include "loops_command_test.moc"
