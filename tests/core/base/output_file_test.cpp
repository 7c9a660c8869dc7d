#include "core/base/files.h"
#include "core/base/output_file.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <map>

using namespace rafter;

class OutputFileTest : public QObject {
  Q_OBJECT

private slots:
  void replacesOnlyItsOwnKind() {
    const std::map<OutputKind, std::string> samples{
        {OutputKind::Document, R"({"rafter": "document", "format": 1})"},
        {OutputKind::Machine, R"({"compute": [], "bandwidth": []})"},
        {OutputKind::Svg, "<?xml version=\"1.0\"?>\n<svg/>"},
        {OutputKind::Pdf, "%PDF-1.4"},
        {OutputKind::Png, "\x89PNG\r\n"},
        {OutputKind::ChartCsv, "kind,name,level,intensity (flop/byte)\n"}};
    const test::TestDirectory scratch;
    for (const auto& output : samples) {
      const auto replaces = [&](const std::string& content) {
        const std::string path = scratch.createFile("output", content);
        const std::string error =
            test::captureErrorMessage([&] { writeOutputFile(path, output.first, "new"); });
        const std::string result = readFile(path, 1000);
        if (result != (error.empty() ? "new" : content)) throw std::logic_error(result);
        return error.empty();
      };
      for (const auto& [kind, content] : samples) QCOMPARE(replaces(content), kind == output.first);
      QVERIFY(replaces(""));
      for (const char* content : {"puts(\"<svg>\"); // \"rafter\"", "Name,AI,GFLOP/s\na,1,2\n",
                                  R"({"name": "package"})", R"({"empirical": {}})", "[1]"})
        QVERIFY2(!replaces(content), content);
    }
  }

  void checksSymlinkTarget() {
    const test::TestDirectory scratch;
    std::filesystem::create_symlink(scratch.createFile("k.c", "// \"rafter\""),
                                    scratch.getFilePath("a.rafter"));
    VERIFY_CONTAINS(test::captureErrorMessage([&] {
                      checkOutputFile(scratch.getFilePath("a.rafter"), OutputKind::Document);
                    }),
                    "is not a Rafter document");
  }

  void acceptsDamagedDocument() {
    const test::TestDirectory scratch;
    const std::string path =
        scratch.createFile("a.rafter", "{\"rafter\": \"document\",\n<<<<<<< HEAD");
    QCOMPARE(test::captureErrorMessage([&] { checkOutputFile(path, OutputKind::Document); }), "");
  }
};

RAFTER_TEST(OutputFileTest)
#include "output_file_test.moc"
