#include "core/base/files.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

using namespace rafter;

class MachinesCommandTest : public QObject {
  Q_OBJECT

  static std::string getTwoSocketXmlPath() {
    return test::getSourcePath("tests/core/probe/fixtures/two_sockets.xml").string();
  }

private slots:
  void listsPresetsWithSourceAndWarning() {
    const test::ProcessResult result = test::runRafter({"machines"});
    QCOMPARE(result.exitCode, 0);
    for (const char* part : {"opteron-x2-textbook", "CACM 52(4)", "Caution: 17.6 / 15", "OpenCL"})
      VERIFY_CONTAINS(result.standardOutput, part);
  }

  void savesMachineWithoutOverwriting() {
    const test::TestDirectory directory;
    const std::vector<std::string> home{"XDG_DATA_HOME=" + directory.getFilePath("data")};
    for (const char* gbs : {"15", "30"})
      test::runRafter({"machines", "--name", "../Lab PC", "--gflops", "48", "--gbs", gbs, "--keep"},
                      home);
    const auto computeBoundGflops = [&](const char* id) {
      return test::runRafter({"analyze", "--intensity", "1", "-m", id, "--json"}, home)
          .parseJsonOutput()["bound"]["gflops"]
          .get<double>();
    };
    QCOMPARE(computeBoundGflops("lab-pc"), 15.0);
    QCOMPARE(computeBoundGflops("lab-pc-2"), 30.0);

    directory.createFile("data/rafter/machines/cut.json", "{\"compute\": [");
    const test::ProcessResult listed = test::runRafter({"machines", "--json"}, home);
    QCOMPARE(listed.parseJsonOutput()["saved"].size(), 2U);
    VERIFY_CONTAINS(listed.standardError, "cut.json");
  }

  void buildsMachineFromTopologyFile() {
    const test::TestDirectory directory;
    const std::string file = directory.getFilePath("node.json");
    test::runRafter({"machines", "--topology", getTwoSocketXmlPath(), "--gflops", "600", "--gbs",
                     "100", "-o", file});
    const Json machine = test::runRafter({"machines", file, "--json"}).parseJsonOutput();
    QVERIFY(machine["cores"] == 12 && machine["caches"][2]["bytes"] == 16 << 20);
    const auto onThree =
        test::runRafter({"analyze", "--intensity", "99", "-m", file, "--threads", "3", "--json"});
    QCOMPARE(onThree.parseJsonOutput()["bound"]["gflops"].get<double>(), 150.0);
  }

  void rejectsInvalidMachineInputs() {
    const test::TestDirectory directory;
    const std::string truncatedFile =
        directory.createFile("cut.xml", readFile(getTwoSocketXmlPath(), 100'000).substr(0, 3000));
    const auto captureStandardError = [](const std::vector<std::string>& arguments) {
      const test::ProcessResult result = test::runRafter(arguments);
      return result.exitCode == 1 && result.standardOutput.empty() ? result.standardError : "";
    };
    VERIFY_CONTAINS(captureStandardError({"machines", "--topology", truncatedFile}), "cut.xml");

    // hwloc 2.9 crashes on a cache that lacks this attribute.
    std::string text = readFile(getTwoSocketXmlPath(), 100'000);
    text.replace(text.find("complete_cpuset", text.find("L3Cache")), 8, "unwanted");
    const test::ProcessResult damaged =
        test::runRafter({"machines", "--topology", directory.createFile("damaged.xml", text)});
    QCOMPARE(damaged.exitCode, 1);
    VERIFY_CONTAINS(damaged.standardError, "damaged.xml");
    VERIFY_CONTAINS(captureStandardError({"machines", getTwoSocketXmlPath()}), "--topology");
    VERIFY_CONTAINS(captureStandardError({"machines", "pentium"}),
                    "no machine or file called \"pentium\"");
    VERIFY_CONTAINS(captureStandardError({"machines", "--gflops", "nan", "--gbs", "1"}),
                    "the peak must be");
    QCOMPARE(test::runRafter({"machines", "--gflops", "4"}).exitCode, 2);
  }
};

RAFTER_TEST(MachinesCommandTest)
#include "machines_command_test.moc"
