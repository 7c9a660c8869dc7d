#include "core/base/files.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <QRawFont>
#include <QRegularExpression>

using namespace rafter;
using namespace rafter::test;

class LocaleOptionTest : public QObject {
  Q_OBJECT

  TestDirectory directory_;

  static ProcessResult analyzeStencil(std::vector<std::string> arguments,
                                      const std::vector<std::string>& environment = {}) {
    arguments.insert(arguments.begin(), {"analyze", getKernelFixturePath("lecture_stencil.c"), "-m",
                                         "opteron-x2-textbook", "-Drows=4002", "-Dcols=6002"});
    return runRafter(arguments, environment);
  }

  std::string plotToFile(const std::string& name, std::vector<std::string> arguments) const {
    const std::string path = directory_.getFilePath(name);
    arguments.insert(arguments.begin(), {"plot", "-o", path});
    const ProcessResult result = runRafter(arguments, {"LANGUAGE=de", "LC_ALL=de_DE.UTF-8"});
    return result.exitCode == 0 ? readFile(path, 10'000'000) : result.standardError;
  }

  std::string createDocument(const std::string& extraKeys) const {
    return directory_.createFile("talk.rafter", R"({"rafter": "document", )" + extraKeys +
                                                    R"(, "scene": {"machine":
        "opteron-x2", "kernels": [{"id": 1, "name": "Triad", "numbers": {"intensity": {"DRAM": 0.25}}}]}})");
  }

private slots:
  void textFollowsOptionAndNotSystem() {
    const std::string german = analyzeStencil({"--locale", "de"}).standardOutput;
    VERIFY_CONTAINS(german, "5 / 24 = 0,208");
    VERIFY_CONTAINS(german, "24\u00a0000\u00a0000 Iterationen");
    QVERIFY2(!QString::fromStdString(german).contains(QRegularExpression(R"(\d\.\d)")),
             german.c_str());
    QCOMPARE(analyzeStencil({}, {"LANGUAGE=de", "LC_ALL=de_DE.UTF-8"}).standardOutput,
             analyzeStencil({"--locale", "en"}).standardOutput);
    const ProcessResult unknown = analyzeStencil({"--locale", "fr"});
    QCOMPARE(unknown.exitCode, 2);
    VERIFY_CONTAINS(unknown.standardError, "fr not in {en,de,zh}");
  }

  void jsonAndCsvAreSameInEveryLocale() {
    QCOMPARE(analyzeStencil({"--json", "--locale", "de"}).standardOutput,
             analyzeStencil({"--json"}).standardOutput);
    const std::string english =
        plotToFile("a.csv", {"--gallery", "five_point", "-m", "opteron-x2", "--ceilings"});
    VERIFY_CONTAINS(english, "bound,Five-point stencil,DRAM,0.41");
    QCOMPARE(plotToFile("b.csv", {"--gallery", "five_point", "-m", "opteron-x2", "--ceilings",
                                  "--locale", "de"}),
             english);
    QCOMPARE(plotToFile("c.csv", {"--lesson", "counting", "--step", "5", "--locale", "de"}),
             plotToFile("d.csv", {"--lesson", "counting", "--step", "5"}));
    VERIFY_CONTAINS(runRafter({"plot", "--gallery", "five_point", "-m", "opteron-x2", "--json",
                               "--locale", "de"})
                        .standardOutput,
                    "Five-point stencil");
  }

  void parserReportsInLocale() {
    const std::string file = directory_.createFile("empty.c", "int x;\n");
    const auto captureError = [&](const char* localeId) {
      return QString::fromStdString(
          runRafter({"analyze", file, "-m", "opteron-x2", "--locale", localeId}).standardError);
    };
    static const QRegularExpression chinese(R"(\p{Han}{2})");
    QVERIFY2(captureError("zh").contains(chinese), qPrintable(captureError("zh")));
    QVERIFY(!captureError("en").contains(chinese));
  }

  void benchReportsInClientLocale() {
    const ProcessResult result = runRafter(
        {"machines", "--topology", directory_.getFilePath("missing.xml"), "--locale", "de"});
    QCOMPARE(result.exitCode, 1);
    VERIFY_CONTAINS(result.standardError, "kann nicht gelesen werden");
  }

  void figureFollowsDocumentUnlessOverridden() {
    VERIFY_CONTAINS(plotToFile("a.svg", {createDocument(R"("format": 3)")}), "17.6 GFLOP/s");
    const std::string document = createDocument(R"("format": 4, "locale": "de")");
    const std::string german = plotToFile("a.svg", {document});
    VERIFY_CONTAINS(german, "17,6 GFLOP/s");
    VERIFY_CONTAINS(german, "2,2 GHz, 4 Kerne");
    VERIFY_CONTAINS(german, ">Triad<");
    QVERIFY(!german.contains("@font-face"));
    VERIFY_CONTAINS(plotToFile("a.svg", {document, "--locale", "en"}), "17.6 GFLOP/s");
  }

  void chineseExportsEmbedFont() {
    const QString svg = QString::fromStdString(
        plotToFile("a.svg", {"--lesson", "counting", "--step", "3", "--locale", "zh"}));
    QVERIFY2(svg.contains("五点模板") && svg.size() < 100'000, qPrintable(svg.left(300)));
    const QRawFont font(QByteArray::fromBase64(
                            QRegularExpression("base64,([^)]*)").match(svg).captured(1).toLatin1()),
                        12);
    QVERIFY(font.isValid() && !font.supportsCharacter(u'龙'));
    for (const QRegularExpressionMatch& match : QRegularExpression(R"(\p{Han})").globalMatch(svg))
      QVERIFY(font.supportsCharacter(match.captured().front()));

    const std::string pdf = plotToFile("a.pdf", {"--lesson", "counting", "--locale", "zh"});
    VERIFY_CONTAINS(pdf, "WenQuanYiMicroHei");
    VERIFY_CONTAINS(pdf, "/FontFile2");
  }
};

RAFTER_TEST(LocaleOptionTest)
#include "locale_option_test.moc"
