#include "core/base/files.h"
#include "core/kernel/toolchain.h"
#include "core/kernel/traversal.h"
#include "tests/core/frontend/count_helpers.h"
#include "tests/support/test.h"

#include <QScopeGuard>
#include <QTemporaryDir>

#include <algorithm>
#include <format>

using namespace rafter;

// The parser reads a source with the headers, standard and macros of the compiler that runs it.
class ToolchainTest : public QObject {
  Q_OBJECT

  static std::uint64_t countFlops(const KernelSource& source, const CompilerOptions& options = {}) {
    const ParseResult result = parse(source, options);
    if (!result.nest) qWarning("%s", formatDiagnostic(result.diagnostics.at(0)).c_str());
    return result.nest ? test::countKernel(*result.nest).flops : 0;
  }

  static KernelSource makeConditionalSource(const std::string& condition,
                                            const std::string& file = "k.c") {
    return {.text = std::format("#include <math.h>\nvoid f(double *a) {{\n#if {}\na[0] += 1;\n"
                                "#else\na[0] += a[1] * a[2];\n#endif\n}}\n",
                                condition),
            .file = file};
  }

  static bool isTrue(const std::string& condition, const CompilerOptions& options,
                     const std::string& file = "k.c") {
    return countFlops(makeConditionalSource(condition, file), options) == 1;
  }

  std::string writeScript(const std::string& name, const std::string& body) const {
    const std::string path = directory_.filePath(name.c_str()).toStdString();
    writeFile(path, "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  QTemporaryDir directory_;

private slots:
  void initTestCase() { qputenv("XDG_CACHE_HOME", directory_.path().toUtf8()); }
  void cleanupTestCase() { qunsetenv("XDG_CACHE_HOME"); }

  void usesMacrosOfCompiler() {
    for (const std::string file : {"k.c", "k.cpp"}) {
      QVERIFY(isTrue("__GNUC__ == 16 && !defined __clang__", {.compiler = "g++"}, file));
      QVERIFY(isTrue("__GNUC__ == 12 && !defined(__llvm__)", {.compiler = "g++-12"}, file));
      QVERIFY(isTrue("__clang_major__ == 22", {.compiler = "clang-22"}, file));
    }
  }

  void usesMacrosOfFlags() {
    QVERIFY(isTrue("defined __OPTIMIZE__ && !defined __FAST_MATH__ && !defined _OPENMP", {}));
    QVERIFY(isTrue("!defined __OPTIMIZE__", {.flags = {"-O0"}}));
    QVERIFY(isTrue("defined __FAST_MATH__ && _OPENMP", {.flags = {"-Ofast", "-fopenmp"}}));
    QVERIFY(isTrue("A == 3 && B && !defined C", {.flags = {"-DA=3", "-D", "B", "-DC", "-UC"}}));
    QVERIFY(isTrue("__STDC_VERSION__ == 202311", {}));
    QVERIFY(isTrue("__STDC_VERSION__ == 199901", {.flags = {"-std=c99"}}));
    QVERIFY(isTrue("__cplusplus == 201703", {.flags = {"-std=c++17"}}, "k.cpp"));
#ifdef __x86_64__
    QVERIFY(isTrue("defined __AVX2__", {.flags = {"-mavx2"}}));
    QVERIFY(isTrue("!defined __AVX2__", {.flags = {"-O2"}}));
#endif
  }

  void usesHeadersOfCompiler() {
    KernelSource source = makeConditionalSource("_GLIBCXX_RELEASE == 12", "k.cpp");
    QCOMPARE(countFlops(source, {.compiler = "g++-12"}), 1U);
    QCOMPARE(countFlops(source, {.compiler = "g++"}), 2U);
    source.text.insert(0, "#include <mdspan>\n");
    const auto lacksHeader = [&](const std::string& compiler) {
      return std::ranges::contains(parse(source, {.compiler = compiler}).nest.value().assumptions,
                                   "source.missing-headers", &Message::id);
    };
    QVERIFY(lacksHeader("g++-12"));
    QVERIFY(!lacksHeader("g++"));
  }

  void definesOpenMpForSourceWithDirective() {
    const LoopNest nest =
        test::parseNest("void f(double *a) {\n#ifdef _OPENMP\n#pragma omp parallel for\n"
                        "for (int i = 0; i < 5; i++) a[i] += 1;\n#endif\n}");
    QCOMPARE(test::countKernel(nest).flops, 5U);
    QVERIFY(std::ranges::contains(nest.languageFlags, "-fopenmp"));
  }

  void readsWholeOpenMpHeader() {
    for (const std::string compiler : {"g++", "g++-12", "clang-22"})
      for (const std::string file : {"k.c", "k.cpp"})
        QCOMPARE(
            countFlops({.text = "#include <omp.h>\nvoid f(double *a) { omp_lock_t lock;\n"
                                "omp_sched_t kind; int chunk; omp_get_schedule(&kind, &chunk);\n"
                                "omp_init_lock(&lock); omp_set_schedule(omp_sched_guided, 4);\n"
                                "double *b = (double *)omp_alloc(64, omp_default_mem_alloc);\n"
                                "for (int i = 0; i < 8; i++) { omp_set_lock(&lock);\n"
                                "b[i] = 2 * a[i]; omp_unset_lock(&lock); }\n"
                                "omp_destroy_lock(&lock); omp_free(b, omp_default_mem_alloc); }",
                        .file = file},
                       {.compiler = compiler}),
            8U);
  }

  void readsC23AndOldC() {
    QCOMPARE(countFlops({.text = "constexpr int count = 1'000;\n"
                                 "[[nodiscard]] bool f(double *new, double class) {\n"
                                 "  if (new == nullptr) return false;\n"
                                 "  typeof(class) factors[2] = {};\n"
                                 "  for (auto i = 0; i < count; i++) new[i] *= class;\n"
                                 "  return true; }",
                         .file = "k.c"}),
             1000U);
    const LoopNest nest = test::parseNest("typedef int bool;\nvoid f(double *a) { a[0] += 1; }");
    QCOMPARE(nest.languageFlags, std::vector<std::string>{"-std=gnu17"});
    const ParseResult result = parse({.text = "constexpr int n = 1;\nint m = ;", .file = "k.c"});
    QCOMPARE(result.diagnostics.at(0).range.line, 2);
  }

  void appliesMdspanLayouts_data() {
    QTest::addColumn<QString>("mapping");
    QTest::addColumn<int>("expectedOffset"); // of element [1, 2] of a 3 by 5 matrix
    QTest::newRow("right") << "std::layout_right::mapping(extents)" << 1 * 5 + 2;
    QTest::newRow("left") << "std::layout_left::mapping(extents)" << 1 + 2 * 3;
    QTest::newRow("stride") << "std::layout_stride::mapping(extents, std::array{40, 2})" << 44;
  }

  void appliesMdspanLayouts() {
    QFETCH(QString, mapping);
    QFETCH(int, expectedOffset);
    const LoopNest nest = test::parseNest(
        std::format("#include <mdspan>\nvoid f(double *p) {{ std::extents extents(3, 5);"
                    "std::mdspan a(p, {}); a[1, 2] = 0; }}",
                    mapping.toStdString()));
    std::vector<std::int64_t> offsets;
    forEachOperation(nest.body, [&](const Operation& operation, const IterationDomain&) {
      if (operation.access) offsets.push_back(operation.access->subscripts.at(0).value);
    });
    QCOMPARE(offsets, std::vector<std::int64_t>{expectedOffset});
  }

  void analyzesCWithoutCompilerOrSystemHeaders() {
    const KernelSource source{
        .text = "#include <assert.h>\n#include <complex.h>\n#include <inttypes.h>\n"
                "#include <limits.h>\n#include <math.h>\n#include <omp.h>\n#include <stdio.h>\n"
                "#include <stdlib.h>\n#include <string.h>\n#include <sys/time.h>\n"
                "void f(double complex *z) { double *a = malloc(80); memset(a, 0, 80);\n"
                "assert(a); for (int32_t i = 0; i < 10; i++) a[i] = M_PI * sqrt(creal(z[i]));\n"
                "printf(\"%f\", a[0]); free(a); }"};
    QCOMPARE(countFlops(source), 20U);
    QCOMPARE(countFlops(source, {.flags = {"-nostdinc"}}), 20U);
    const QByteArray path = qgetenv("PATH");
    const auto restorePath = qScopeGuard([&] { qputenv("PATH", path); });
    qputenv("PATH", directory_.path().toUtf8());
    QVERIFY(!findCompilerProgram({}, Language::C));
    QCOMPARE(countFlops(source), 20U);
  }

  void cachesQueryUntilCompilerChanges() {
    const std::string log = directory_.filePath("log").toStdString();
    const auto writeCompiler = [&](int value) {
      return writeScript(
          "wrapper", std::format("printf x >> '{}'; exec cc -DVALUE={}$SUFFIX \"$@\"", log, value));
    };
    const CompilerOptions options{.compiler = writeCompiler(1)};
    QVERIFY(isTrue("VALUE == 1", options));
    QVERIFY(isTrue("VALUE != 2", options));
    QCOMPARE(readFile(log, 100), "x");
    writeCompiler(22);
    QVERIFY(isTrue("VALUE == 22", options));
    qputenv("SUFFIX", "3");
    QVERIFY(isTrue("VALUE == 223", options));
    qunsetenv("SUFFIX");
    QCOMPARE(readFile(log, 100), "xxx");
  }

  void queriesDriverAgainOnlyForVariablesThatItReads() {
    const QByteArray cacheHome = qgetenv("XDG_CACHE_HOME");
    const auto restoreEnvironment = qScopeGuard([&] {
      qputenv("XDG_CACHE_HOME", cacheHome);
      qunsetenv("RAFTER_UNRELATED");
      qunsetenv("C_INCLUDE_PATH");
    });
    const std::filesystem::path root = directory_.path().toStdString();
    qputenv("XDG_CACHE_HOME", (root / "cache").c_str());
    for (const char* name : {"g++-12", "clang-22"}) {
      const auto program = findCompilerProgram(name, Language::C);
      if (!program) QSKIP("needs g++-12 and clang-22");
      const auto query = [&] {
        return queryToolchain(*program, Language::C, {"-DCACHE_TEST"}).value().includeDirectories;
      };
      qunsetenv("C_INCLUDE_PATH");
      createDirectories(root / "extra");
      QVERIFY(!std::ranges::contains(query(), (root / "extra").string()));
      std::filesystem::remove_all(root / "cache" / "rafter"); // a new query writes it again
      qputenv("RAFTER_UNRELATED", name);
      query();
      QVERIFY(!std::filesystem::exists(root / "cache" / "rafter"));
      qputenv("C_INCLUDE_PATH", (root / "extra").c_str());
      QVERIFY(std::ranges::contains(query(), (root / "extra").string()));
    }
  }

  void warnsIfMacroValueIsUnknown() {
    const KernelSource source = makeConditionalSource("defined __FAST_MATH__");
    QVERIFY(parse(source).diagnostics.empty());
    VERIFY_CONTAINS(parse(source, {.isApproved = false}).diagnostics.at(0).message,
                    "not confirmed");
    VERIFY_CONTAINS(parse(source, {.flags = {"-fno-such-flag"}}).diagnostics.at(0).message,
                    "could not be queried");
  }
};

RAFTER_TEST(ToolchainTest)
#include "toolchain_test.moc"
