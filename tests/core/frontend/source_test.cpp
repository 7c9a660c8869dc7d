#include "core/base/files.h"
#include "tests/core/frontend/count_helpers.h"
#include "tests/support/test.h"

#include <QTemporaryDir>
#include <sys/stat.h>

using namespace rafter;
namespace fs = std::filesystem;

// The text of a source, its headers, and the options that come with it.
class KernelSourceTest : public QObject {
  Q_OBJECT

  static std::string getParseError(const KernelSource& source) {
    return test::captureErrorMessage([&] { test::parseNest(source); });
  }
  static std::uint64_t countFlops(const KernelSource& source) {
    return test::countKernel(test::parseNest(source)).flops;
  }
  static std::string repeatText(const std::string& part, int times) {
    std::string text;
    for (int i = 0; i < times; ++i) text += part;
    return text;
  }
  KernelSource makeSourceWithDirective(const std::string& line) const {
    return {.text = line + "\n" + loop_, .file = (root_ / "Übung 作业" / "kernel.c").string()};
  }

  const std::string loop_ = "void f(double *a) { for (int i = 0; i < N; i++) a[i] += 1; }\n";
  QTemporaryDir directory_;
  fs::path root_ = directory_.path().toStdString();

private slots:
  void initTestCase() {
    fs::create_directories(root_ / "Übung 作业" / "parts");
    fs::create_directories(root_ / "common");
    writeFile(root_ / "Übung 作业" / "größe.h", "\uFEFF#include \"parts/a.h\"\r\n");
    writeFile(root_ / "Übung 作业" / "parts" / "a.h", "#include \"b.h\"\n");
    writeFile(root_ / "Übung 作业" / "parts" / "b.h", "#pragma once\n#define N 12\n");
    writeFile(root_ / "common" / "private.h", "#define N 5\nconfidential text\n");
    writeFile(root_ / "common" / "size.h", "#define N 7\n");
    fs::create_symlink(root_ / "common" / "private.h", root_ / "Übung 作业" / "link.h");
    QCOMPARE(mkfifo((root_ / "Übung 作业" / "pipe.h").c_str(), 0600), 0);
  }

  void acceptsAnyEncodingAndLineEnding() {
    for (const std::string start :
         {"\uFEFF#define N 3\r\n", "#define N 3\r", "#define N \\\r\n 3\r\n",
          "// Größe 大小 “−”\n#define N 3\n", "/* Gr\xF6\xDF */\n#define\u00A0N 3\n"})
      QCOMPARE(countFlops({.text = start + loop_}), 3U);
    QCOMPARE(countFlops({.text = "\uFEFFfor (i = 0; i < 3; i++)\r\n\u00A0\u00A0größe[i] += 1;"}),
             3U);
    VERIFY_CONTAINS(getParseError({.text = std::string("\xFF\xFEv\0o\0", 6)}), "zero byte");
  }

  void decodesLocalHeaders() {
    using namespace std::string_literals;
    writeFile(root_ / "Übung 作业" / "utf16.h",
              "\xFF\xFE#\0d\0e\0f\0i\0n\0e\0 \0N\0 \0"s + "9\0\n\0"s);
    QCOMPARE(countFlops(makeSourceWithDirective("#include \"utf16.h\"")), 9U);
  }

  void reportsTypographicCharacters() {
    VERIFY_CONTAINS(getParseError({.text = "for (i = 0; i < n; i++)\n a[i] = 1 – b[i];"}),
                    "line 2:11: – is an en dash");
    VERIFY_CONTAINS(getParseError({.text = "void f() { char c = ‘a’; }"}), "curly quote (U+2018)");
    VERIFY_CONTAINS(getParseError({.text = "for (i = 0; i ≤ n; i++) a[i] = 0;"}),
                    "Replace it with <=");
  }

  void readsAndEmbedsLocalHeaders() {
    KernelSource source = makeSourceWithDirective("#include \"größe.h\"");
    QCOMPARE(countFlops(source), 12U);
    source.headers = parse(source).headers;
    source.file.clear();
    QCOMPARE(countFlops(source), 12U);
    source.defines["N"] = "2^4";
    QCOMPARE(countFlops(source), 16U);
  }

  void detectsChangedHeader() {
    KernelSource source = makeSourceWithDirective("#include <math.h>\n#include \"n.h\"");
    for (const unsigned n : {1, 2, 3, 4}) {
      source.headers["n.h"] = "#define N " + std::to_string(n) + "\n";
      QCOMPARE(countFlops(source), n);
    }
  }

  void cachedPreambleGivesSameResult() {
    KernelSource source =
        makeSourceWithDirective("#include <math.h>\n#include \"k.h\"\n#define M 2\n"
                                "void kernel(double *a) { for (int i = 0; i < M; i++) sweep(a); }");
    source.headers["k.h"] =
        "#define N 3\nvoid sweep(double *a) { for (int i = 0; i < N;) a[i++] += 1; }";
    for (int edit = 0; edit < 4; ++edit, source.text += " ") {
      const LoopNest nest = test::parseNest(source);
      QCOMPARE(test::countKernel(nest, {{"M", 5}, {"N", 7}}).flops, 35U);
      QCOMPARE(nest.wrappedSource.at(nest.sizes.at(0).definition.value().begin), '2');
    }
  }

  void searchesIncludeDirectories() {
    for (const std::string line : {"#include <size.h>", "#include \"../common/size.h\""}) {
      KernelSource source = makeSourceWithDirective(line);
      QVERIFY(!getParseError(source).empty());
      source.includeDirectories = {(root_ / "common").string()};
      QCOMPARE(countFlops(source), 7U);
    }
  }

  void rejectsIncludesOutsideAllowedDirectories() {
    const std::string path = (root_ / "common" / "private.h").string();
    for (const std::string& line :
         {"#include \"" + path + "\"", "#include <../.." + path + ">", "%:include \"" + path + "\"",
          "#inc\\\nlude \"" + path + "\"", "#define H \"" + path + "\"\n#include H",
          "#embed \"" + path + "\"", "#if __has_include(\"" + path + "\")\n#endif",
          std::string("#include \"link.h\""), std::string("#include \"../common/private.h\"")}) {
      const std::string message = getParseError(makeSourceWithDirective(line));
      VERIFY_CONTAINS(message, "include");
      QVERIFY2(message.find("confidential") == std::string::npos, message.c_str());
    }
    VERIFY_CONTAINS(getParseError(makeSourceWithDirective("#include \"pipe.h\"")),
                    "a device or a pipe");
    VERIFY_CONTAINS(getParseError(makeSourceWithDirective("#include \"/dev/null\"")),
                    "resolves outside");
    VERIFY_CONTAINS(getParseError(makeSourceWithDirective("#include \"absent.h\"")),
                    "kernel.c:1:10: 'absent.h' file not found");
  }

  void rejectsInputsBeyondLimits() {
    VERIFY_CONTAINS(getParseError({.text = loop_ + std::string(maxSourceBytes, ' ')}), "1 MB");
    VERIFY_CONTAINS(
        getParseError({.text = "double f(double x) { return x" + repeatText(" + x", 3000) + "; }"}),
        "1500 levels");
    VERIFY_CONTAINS(getParseError({.text = "double f(double x) { return x" +
                                           repeatText("+x", 100'000) + "; }"}),
                    "nested too deeply (limit 20000 symbols)");
    QCOMPARE(
        countFlops({.text = "double f(double x) { return x" + repeatText(" + x", 1000) + "; }"}),
        1000U);
    VERIFY_CONTAINS(
        getParseError({.text = repeatText("for (int i = 0; i < 2; i++)\n", 40) + "a[0] += 1;"}),
        "24 deep");
    VERIFY_CONTAINS(
        getParseError({.text = "#define D(x) x; x\nvoid f(int k) { " + repeatText("D(", 30) +
                               "k++" + repeatText(")", 30) + "; }"}),
        "line 2:17: the macro D expands to more than");
    std::string doubling = "double g0(double x) { return x + x; }\n";
    for (int i = 1; i < 40; ++i)
      doubling +=
          QString("double g%1(double x) { return g%2(g%2(x)); }\n").arg(i).arg(i - 1).toStdString();
    VERIFY_CONTAINS(getParseError({.text = doubling, .function = "g39"}),
                    "100\u00a0000 operations");
  }

  void selectsKernelFunctionAndReportsIt() {
    KernelSource source{.text = "#define N 3\nvoid init(double *a) { for (int i = 0; i < N; i++) "
                                "a[i] = i * 0.5 + 1; }\n" +
                                loop_};
    const ParseResult result = parse(source);
    QCOMPARE(result.functions, (std::vector<std::string>{"init", "f"}));
    VERIFY_CONTAINS(result.nest->assumptions.at(0), "f is taken to be the kernel");
    source.function = "init";
    QCOMPARE(countFlops(source), 6U);
    source.function = "g";
    VERIFY_CONTAINS(getParseError(source), "Choose one of: init, f.");
    VERIFY_CONTAINS(getParseError({.text = "// nothing"}), "no function or loop");
  }

  void warnsOfUnusedDefine() {
    const ParseResult result = parse({.text = loop_, .defines = {{"N", "3"}, {"M", "4"}}});
    QVERIFY(result.nest);
    QCOMPARE(result.diagnostics.size(), 1U);
    QCOMPARE(result.diagnostics[0].severity, Severity::Warning);
    VERIFY_CONTAINS(result.diagnostics[0].message, "never uses M");
  }
};

RAFTER_TEST(KernelSourceTest)
#include "source_test.moc"
