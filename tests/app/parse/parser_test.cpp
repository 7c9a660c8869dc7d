#include "core/base/files.h"
#include "core/workspace/parser.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

#include <thread>

using namespace rafter;
using namespace std::chrono_literals;

class ParserProcessTest : public QObject {
  Q_OBJECT

  // A script that runs `script` in the temporary directory, and then execs the real parser.
  std::filesystem::path createWrapperScript(const std::string& script) {
    const std::filesystem::path directory = directory_.path().toStdString();
    std::filesystem::remove(directory / "starts");
    writeFile(directory / "helper", "#!/bin/sh\ncd \"$(dirname \"$0\")\"\nprintf x >> starts\n" +
                                        script + "\nexec '" +
                                        getProgramPath("rafter-parse").string() + "'\n");
    std::filesystem::permissions(directory / "helper", std::filesystem::perms::owner_all);
    return directory / "helper";
  }
  std::size_t countProcessStarts() const {
    return readFile(directory_.filePath("starts").toStdString(), 100).size();
  }

  static std::string getParseError(Parser& parser, const std::string& text) {
    const ParseResult result = parser.parse({.text = text, .file = "k.c"});
    return result.nest ? "" : formatDiagnostic(result.diagnostics.at(0));
  }

  const std::string daxpy_ =
      "void daxpy(int n, double *y) { for (int i = 0; i < n; i++) y[i] *= 2; }";
  QTemporaryDir directory_;

private slots:
  void returnsNestsAndDiagnostics() {
    Parser parser(createWrapperScript(""), 60s);
    QCOMPARE(parser.parse({.text = daxpy_}).nest.value().function, "daxpy");
    VERIFY_CONTAINS(getParseError(parser, "void f( {"), "k.c:1:");
    QCOMPARE(getParseError(parser, "// Gr\xF6\xDF\n" + daxpy_), "");
    QCOMPARE(countProcessStarts(), 1U);
  }

  void restartsAfterCrash() {
    Parser parser(createWrapperScript("[ \"$(cat starts)\" = x ] && read -r _ && kill -SEGV $$"),
                  60s);
    VERIFY_CONTAINS(getParseError(parser, daxpy_), "k.c: the parser crashed");
    QCOMPARE(getParseError(parser, daxpy_), "");
  }

  void stopsExponentialMacroExpansion() {
    Parser parser;
    std::string macros = "#define M0 x++;\n";
    for (int i = 1; i < 40; ++i)
      macros += QString("#define M%1 M%2 M%2\n").arg(i).arg(i - 1).toStdString();
    // Pasting hides it from the check before parsing, so the helper's own limits must hold.
    VERIFY_CONTAINS(getParseError(parser, macros + "#define GO(n) M##n\nvoid f(int x) { GO(39) }"),
                    "macro");
    QCOMPARE(getParseError(parser, daxpy_), "");
  }

  void restartsAfterTimeout() {
    Parser parser(createWrapperScript("[ \"$(cat starts)\" = x ] && exec sleep 60"), 200ms);
    VERIFY_CONTAINS(getParseError(parser, daxpy_), "timed out after 0.2 s");
    getParseError(parser, daxpy_);
    QCOMPARE(countProcessStarts(), 2U);
  }

  void cancellationKeepsProcessAndDiscardsResponse() {
    Parser parser(createWrapperScript("sleep 0.3"), 60s);
    std::stop_source stop;
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(50ms);
      stop.request_stop();
    });
    QVERIFY_THROWS_EXCEPTION(CancelledError, parser.parse({.text = "void old(void) {}"},
                                                          {.stopToken = stop.get_token()}));
    QCOMPARE(parser.parse({.text = daxpy_}).nest.value().function, "daxpy");
    QCOMPARE(countProcessStarts(), 1U);
  }

  void reportsMissingExecutable() {
    Parser parser(directory_.filePath("absent").toStdString(), 1s);
    VERIFY_CONTAINS(getParseError(parser, daxpy_), "cannot start");
  }
};

RAFTER_TEST(ParserProcessTest)
#include "parser_test.moc"
