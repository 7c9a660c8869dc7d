#include "core/base/files.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <algorithm>

using namespace rafter;
using namespace rafter::test;

class WorksheetCommandTest : public QObject {
  Q_OBJECT

  static ProcessResult plotLesson(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"plot", "--lesson", "learning"});
    return runRafter(arguments);
  }

private slots:
  void writesSheetsAndKeys() {
    const TestDirectory directory;
    const auto readOutput = [&](const char* name) {
      return readFile(directory.getFilePath(name), 10'000'000);
    };
    QCOMPARE(plotLesson({"--questions", "--variants", "3", "--seed", "7", "-o",
                         directory.getFilePath("a.pdf")})
                 .exitCode,
             0);
    VERIFY_CONTAINS(readOutput("a.pdf"), "/MediaBox [0 0 595");
    QVERIFY(readOutput("a-key.pdf").starts_with("%PDF"));
    QCOMPARE(std::ranges::count(readOutput("a-key.csv"), '\n'), 1 + 3 * 5);
    plotLesson({"--answers", "--variants", "3", "--seed", "7", "--size", "letter", "-o",
                directory.getFilePath("b.csv")});
    QCOMPARE(readOutput("b.csv"), readOutput("a-key.csv"));
    plotLesson({"--answers", "--size", "letter", "-o", directory.getFilePath("c.pdf")});
    VERIFY_CONTAINS(readOutput("c.pdf"), "/MediaBox [0 0 612");
  }

  void optionsReplaceRanges() {
    const TestDirectory directory;
    plotLesson({"--answers", "--variants", "1", "--range", "2", "--vary", "B=2", "--vary",
                "D=2; F=2", "--vary-machines", "b200,b200", "-o", directory.getFilePath("a.csv")});
    // 16 flops for 24 B, at 7700 GB/s.
    VERIFY_CONTAINS(readFile(directory.getFilePath("a.csv"), 10'000),
                    "1,1,2,bound,5133.33333333333,GFLOP/s,0.05,b200,1,B=2 D=2 F=2");
  }

  void keepsForeignKeyFile() {
    const TestDirectory directory;
    const std::string grades = directory.createFile("a-key.csv", "name,grade\n");
    QCOMPARE(plotLesson({"--questions", "--variants", "2", "-o", directory.getFilePath("a.pdf")})
                 .exitCode,
             1);
    QCOMPARE(readFile(grades, 100), "name,grade\n");
    QVERIFY(!std::filesystem::exists(directory.getFilePath("a.pdf")));
  }

  void rejectsWrongUsage() {
    for (const std::vector<std::string>& arguments :
         {std::vector<std::string>{"--variants", "3"},
          {"--questions", "--variants", "1001"},
          {"--questions", "--variants", "3", "--size", "16:9"},
          {"--questions", "--variants", "3", "--vary", "B"},
          {"--questions", "--seed", "3"}})
      QCOMPARE(plotLesson(arguments).exitCode, 2);
  }
};

RAFTER_TEST(WorksheetCommandTest)
#include "worksheet_command_test.moc"
