#include "core/base/files.h"
#include "core/workspace/parser.h"
#include "tests/support/program.h"
#include "tests/support/test.h"

#include <format>

using namespace rafter;

// After each rejection, the same parser must still read a valid kernel.
class LanguageLimitsTest : public QObject {
  Q_OBJECT

  static std::string repeatText(const std::string& text, int count) {
    return QString::fromStdString(text).repeated(count).toStdString();
  }
  static KernelSource makePythonSource(const std::string& body) {
    return {.text = "x = np.ones(100)\n" + body, .language = Language::Python};
  }
  static KernelSource makeFortranSource(const std::string& body) {
    return {.text = "real x(100)\n" + body + "\nend\n",
            .file = "absent/kernel.F90",
            .function = "main"};
  }
  static std::string getErrorMessage(Parser& parser, const KernelSource& source) {
    const ParseResult result = parser.parse(source);
    return result.nest ? "" : result.diagnostics.at(0).message + " " + result.diagnostics[0].hint;
  }

  // A parser whose only `python3` is the shell script `pythonScript`, or none if that is empty.
  static std::filesystem::path createParserScript(const test::TestDirectory& directory,
                                                  const std::string& pythonScript) {
    const auto createScript = [&](const char* name, const std::string& text) {
      std::filesystem::path path = directory.createFile(name, "#!/bin/sh\n" + text + "\n");
      std::filesystem::permissions(path, std::filesystem::perms::owner_all);
      return path;
    };
    if (!pythonScript.empty()) createScript("python3", pythonScript);
    return createScript("parser", std::format("PATH='{}' exec '{}'", directory.getFilePath(""),
                                              getProgramPath("rafter-parse").string()));
  }

  static constexpr std::chrono::seconds longTimeout{120}; // so that another limit is reached first
  const KernelSource validPython_ = makePythonSource("x *= 2");
  const KernelSource validFortran_ = makeFortranSource("x = 2 * x");

private slots:
  void limitsPython() {
    std::string loops;
    for (int i = 0; i < 40; ++i) loops += repeatText(" ", i) + "for i in range(2):\n";
    const std::vector<std::pair<std::string, std::string>> cases{
        {repeatText("#", 1'000'000), "limit of 1 MB"},
        {"x = " + repeatText("(", 5000) + "x" + repeatText(")", 5000), "nested"},
        {"x = x" + repeatText(" + x", 50'000), "nested"},
        {loops + repeatText(" ", 40) + "x *= 2", "more than 32 deep"},
        {"t = (1, 1)\n" + repeatText("t = t + t\n", 60) + "x *= 2", "more than 10\u00a0000 items"},
        {"for i in range(9):\n" + repeatText(" if x[i] > 1:\n  if x[0] > 1: continue\n", 40),
         "more than 100\u00a0000 operations"}};
    Parser parser(getProgramPath("rafter-parse"), longTimeout);
    for (const auto& [body, expected] : cases) {
      VERIFY_CONTAINS(getErrorMessage(parser, makePythonSource(body)), expected);
      QCOMPARE(getErrorMessage(parser, validPython_), "");
    }
  }

  void limitsFortran() {
    const std::vector<std::pair<std::string, std::string>> cases{
        {repeatText("!", 1'000'000), "limit of 1 MB"},
        {"x = " + repeatText("(&\n", 5000) + "x" + repeatText(")&\n", 5000) + "+1", "100 deep"},
        {"x = x&\n" + repeatText("+x&\n", 20'000) + "+1", "20\u00a0000 characters"},
        {"do i = 1, 9\n" + repeatText("if (x(i) > 1) then\n", 400) + "x = 2 * x\n" +
             repeatText("end if\n", 400) + "end do",
         "more than 300 deep"},
        {"do i = 1, 9\n" + repeatText("if (x(i) > 1) then\nif (x(1) > 1) cycle\nend if\n", 40) +
             "x = 2 * x\nend do",
         "more than 100\u00a0000 operations"}};
    Parser parser(getProgramPath("rafter-parse"), longTimeout);
    for (const auto& [body, expected] : cases) {
      VERIFY_CONTAINS(getErrorMessage(parser, makeFortranSource(body)), expected);
      QCOMPARE(getErrorMessage(parser, validFortran_), "");
    }
  }

  // Either the memory limit or the timeout ends it.
  void stopsExponentialFortranMacro() {
    std::string macros = "#define M0 x\n";
    for (int i = 1; i < 40; ++i) macros += std::format("#define M{0} M{1}+M{1}\n", i, i - 1);
    Parser parser;
    VERIFY_CONTAINS(getErrorMessage(parser, makeFortranSource(macros + "x = M39")), "macro");
    QCOMPARE(getErrorMessage(parser, validFortran_), "");
  }

  void stopsPythonParserThatHangs() {
    const test::TestDirectory directory;
    Parser parser(createParserScript(directory, "while read -r _; do :; done"), longTimeout);
    VERIFY_CONTAINS(getErrorMessage(parser, validPython_), "within 5 s");
    QCOMPARE(getErrorMessage(parser, validFortran_), "");
  }

  void limitsMemoryOfPythonParser() {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
    QSKIP("a sanitized build sets no memory limit");
#endif
    const test::TestDirectory directory;
    Parser parser(createParserScript(directory, std::format("echo $(ulimit -v) $(ulimit -d) > '{}'",
                                                            directory.getFilePath("limits"))),
                  longTimeout);
    VERIFY_CONTAINS(getErrorMessage(parser, validPython_), "more than 1 GB");
    VERIFY_CONTAINS(readFile(directory.getFilePath("limits"), 100), "976562"); // KiB
  }

  void namesThePackageOfAMissingPython() {
    const test::TestDirectory directory;
    Parser parser(createParserScript(directory, ""), longTimeout);
    VERIFY_CONTAINS(getErrorMessage(parser, validPython_), "Install the package python3");
    QCOMPARE(getErrorMessage(parser, validFortran_), "");
    QCOMPARE(getErrorMessage(parser, {.text = "for (i = 0; i < n; i++) x[i] *= 2;"}), "");
  }
};

RAFTER_TEST(LanguageLimitsTest)
#include "language_limits_test.moc"
