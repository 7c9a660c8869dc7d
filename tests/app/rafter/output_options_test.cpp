#include "core/base/files.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

using namespace rafter;

class OutputOptionsTest : public QObject {
  Q_OBJECT

  using Arguments = std::vector<std::string>;

  static test::ProcessResult runWithOutput(Arguments arguments, const std::string& path) {
    arguments.insert(arguments.end(), {"-o", path});
    return test::runRafter(arguments);
  }

  const Arguments machines_{"machines", "sx-9"};
  const Arguments plot_{"plot", "-m", "sx-9"};
  const std::string table_ = "Name,AI,GFLOP/s\na,1,2\n";

private slots:
  void keepsFileOfAnotherKind() {
    const test::TestDirectory directory;
    const std::vector<std::pair<Arguments, std::string>> cases{
        {machines_, "k.c"}, {machines_, "a.json"}, {{"probe"}, "a.rafter"}, {plot_, "a.csv"},
        {plot_, "a.svg"},   {plot_, "a.pdf"},      {plot_, "a.png"}};
    for (const auto& [arguments, name] : cases) {
      const test::ProcessResult result =
          runWithOutput(arguments, directory.createFile(name, table_));
      QCOMPARE(result.exitCode, 1);
      VERIFY_CONTAINS(result.standardError, name + ": the output file exists and is not");
      QCOMPARE(readFile(directory.getFilePath(name), 1000), table_);
    }
    const std::string path = directory.getFilePath("k.c");
    QCOMPARE(
        test::runProgram({getProgramPath("rafter-bench").string(), "probe", "-o", path}).exitCode,
        1);
    QCOMPARE(readFile(path, 1000), table_);
  }

  void replacesItsOwnOutput() {
    const test::TestDirectory directory;
    for (int run = 0; run < 2; ++run) {
      QCOMPARE(runWithOutput(machines_, directory.getFilePath("a.json")).exitCode, 0);
      for (const char* name : {"a.csv", "a.svg", "a.pdf", "a.png"})
        QCOMPARE(runWithOutput(plot_, directory.getFilePath(name)).exitCode, 0);
    }
  }

  void checksAllNumberedFilesFirst() {
    const test::TestDirectory directory;
    const std::string document =
        directory.createFile("a.rafter", R"({"rafter": "document", "format": 1,
      "scene": {"machine": "sx-9"}, "steps": [{}, {}]})");
    const std::string second = directory.createFile("step-02.svg", table_);
    QCOMPARE(
        runWithOutput({"plot", document, "--steps"}, directory.getFilePath("step.svg")).exitCode,
        1);
    QCOMPARE(readFile(second, 1000), table_);
    QVERIFY(!std::filesystem::exists(directory.getFilePath("step-01.svg")));
  }
};

RAFTER_TEST(OutputOptionsTest)
#include "output_options_test.moc"
