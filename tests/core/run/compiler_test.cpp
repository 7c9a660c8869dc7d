#include "core/run/approved_settings.h"
#include "tests/core/run/run_helpers.h"
#include "tests/support/test.h"

#include <array>

using namespace rafter;

class CompilerTest : public QObject {
  Q_OBJECT

  static constexpr std::array compilers{"g++", "g++-12", "clang-22"};

  // Parses and runs the function `work` under `settings`.
  static KernelTiming runSource(const KernelSource& source, const RunSettings& settings) {
    const ParseResult parsed =
        parse(source, {.compiler = settings.compiler, .flags = settings.flags});
    if (!parsed.nest) throw InputError(parsed.diagnostics.at(0));
    RunRequest request{.settings = settings, .sizes = resolveSizes(*parsed.nest, {}, 4096).values};
    request.samplingSeconds = 0.005;
    return timeKernel(*parsed.nest, request);
  }

private slots:
  void reportsVectorization_data() {
    QTest::addColumn<QString>("compiler");
    QTest::addColumn<QString>("text");
    QTest::addColumn<bool>("expected");
    const auto addRows = [](const char* name, bool expected, const QString& text) {
      for (const char* compiler : compilers)
        QTest::addRow("%s, %s", name, compiler) << compiler << text << expected;
    };
    const auto onVectors = [](const QString& body) {
      return "#include <algorithm>\n#include <numeric>\n#include <vector>\n"
             "double work(std::vector<double>& x, std::vector<double>& y) {\n" +
             body + "\nreturn 0; }";
    };
    const QString transform =
        "std::transform(x.begin(), x.end(), y.begin(), [](double v) { return 2 * v; });";
    addRows("recurrence", false,
            onVectors("for (std::size_t i = 1; i < x.size(); i++) x[i] += x[i - 1];"));
    addRows("range for", true, onVectors("for (double& v : x) v *= 0.5;"));
    addRows("transform", true, onVectors(transform));
    addRows("for_each with a recurrence after transform", false,
            onVectors(transform + "\ndouble s = 0;\nstd::for_each(x.begin(), x.end(), "
                                  "[&](double& v) { v = s = 0.25 * s * s + 0.5 * v; });"));
    addRows("omp simd", true,
            "void work(int n, double *y, double *x) {\n#pragma omp simd \\\n  safelen(8)\n"
            "for (int i = 0; i < n; i++)\n y[i] = 2 * x[i];\n}");
    addRows("recurrence after omp simd", false,
            "void work(int n, double *y) {\n#pragma omp simd\nfor (int i = 0; i < n / 4; i++)\n"
            " y[i] *= 0.5;\nfor (int i = 1; i < n; i++) y[i] = 0.5 * y[i - 1] + 1;\n}");
    addRows("loop in a local header", true,
            "#include \"scale.h\"\nvoid work(int n, double *y) {\n scale(n, y);\n}");
    addRows("recurrence after a local header", false,
            "#include \"scale.h\"\nvoid work(int n, double *y) {\n scale(n / 4, y);\n"
            "for (int i = 1; i < n; i++) y[i] = 0.5 * y[i - 1] + 1;\n}");
#ifdef __x86_64__
    addRows("intrinsics", true,
            "#include <immintrin.h>\nvoid work(int n, double *y) {\n"
            "for (int i = 0; i + 4 <= n; i += 4) {\n#ifdef __AVX2__\n"
            "_mm256_storeu_pd(y + i, _mm256_sqrt_pd(_mm256_loadu_pd(y + i)));\n#else\n"
            "_mm_storeu_pd(y + i, _mm_sqrt_pd(_mm_loadu_pd(y + i)));\n#endif\n}}");
#endif
  }

  void reportsVectorization() {
    QFETCH(QString, compiler);
    QFETCH(QString, text);
    QFETCH(bool, expected);
    const KernelSource source{
        .text = text.toStdString(),
        .function = "work",
        .headers = {{"scale.h", "static void scale(int n, double *y) {\n"
                                "for (int i = 0; i < n; i++) y[i] *= 0.5;\n}\n"}}};
    QCOMPARE(runSource(source, {.compiler = compiler.toStdString()}).vectorized, expected);
    if (text.contains("omp simd") && expected)
      QCOMPARE(runSource(source, {compiler.toStdString(), {"-O0"}}).vectorized, false);
  }

  void runsCodeThatNewCompilersReject() {
    const std::string oldC = "typedef int bool;\nlong address;\nstatic int get_one() { return; }\n"
                             "void work(int n, double *y) { float *alias = y; address = y;\n"
                             "for (int i = 0; i < n; i++) y[i] *= 0.5; }";
    const std::string narrowing = "#include <cstddef>\nvoid work(std::size_t n, double *y) {\n"
                                  "for (register int i{n}; i > 0; i--) y[i - 1] *= 0.5; }";
    for (const char* compiler : compilers)
      for (const std::string& text : {oldC, narrowing})
        QVERIFY(runSource({.text = text, .function = "work"}, {.compiler = compiler}).seconds > 0);
  }

  // The kernel traps unless the harness passes the extents that were counted.
  void bindsMdspanParameters() {
    const std::string text =
        "#include <mdspan>\n#include <cassert>\n"
        "void work(std::mdspan<double, std::dextents<int, 2>, std::layout_left> a,\n"
        "          std::mdspan<const float, std::extents<int, 3, 5>> b) {\n"
        "assert(a.extent(0) == 3 && a.extent(1) == 5 && (b[2, 4]) >= 0.5);\n"
        "for (int j = 0; j < a.extent(1); j++)\n"
        "  for (int i = 0; i < a.extent(0); i++) a[i, j] = 2 * b[i, j]; }";
    QVERIFY(test::timeKernelSource(text, {{"a_rows", 3}, {"a_columns", 5}}).seconds > 0);
  }

  void withholdsUnapprovedSettingsFromParser() {
    const RunSettings settings{.compiler = "/opt/other-cc", .flags = {"-O3", "-B/opt", "-DN=4"}};
    const CompilerOptions withheld{
        .flags = {"-O3"}, .unapprovedFlags = {"-B/opt", "-DN=4"}, .isApproved = false};
    QVERIFY(getCompilerOptions(settings) == withheld);
    QVERIFY(approveForParsing(settings));
    const CompilerOptions approved{.compiler = settings.compiler, .flags = settings.flags};
    QVERIFY(getCompilerOptions(settings) == approved);
    QVERIFY(getCompilerOptions(RunSettings{}) == CompilerOptions{});
  }
};

RAFTER_TEST(CompilerTest)
#include "compiler_test.moc"
