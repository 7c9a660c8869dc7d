#include "core/base/files.h"
#include "core/machine/presets.h"
#include "core/wording/verdict.h"
#include "tests/support/parse.h"
#include "tests/support/test.h"

using namespace rafter;
using namespace rafter::test;

class VerdictTest : public QObject {
  Q_OBJECT

  static Analysis analyzeOnTextbookMachine(const std::string& code, const NamedSizes& sizes,
                                           const KernelOptions& options = {}) {
    return analyze(parseNest(code), sizes, options, *preset("opteron-x2-textbook"), {});
  }

  static Analysis analyzeLectureStencil(CountRule rule, std::int64_t side = 100'000) {
    return analyzeOnTextbookMachine(
        readFile(getSourcePath("tests/fixtures/kernels/lecture_stencil.c"), maxSourceBytes),
        {{"rows", side}, {"cols", side}}, {.rule = rule});
  }

  static std::string findDerivationValue(const Analysis& analysis, std::string_view text) {
    for (const DerivationLine& line : buildDerivation(analysis))
      if (line.text.find(text) != std::string::npos) return line.value;
    return "no such line";
  }

  static std::string formatDerivationRows(const std::string& code, std::int64_t n = 1000) {
    std::string text;
    for (const DerivationLine& line : buildDerivation(analyzeOnTextbookMachine(code, {{"n", n}}))) {
      text += line.text + "|" + line.value + "\n";
      if (line.isArithmeticIntensity) break;
    }
    return text;
  }

private slots:
  void reportsLimitingRoofAndFormula() {
    const Verdict verdict = verdictOf(analyzeLectureStencil(CountRule::LoadsOnly));
    QCOMPARE(verdict.headline, "Bound by DRAM bandwidth");
    QCOMPARE(verdict.formula, "min(16, 0.417 × 16) = 6.67 GFLOP/s");
    VERIFY_CONTAINS(verdict.detail, "42% of peak");
  }

  void derivationUsesCountRule() {
    const Analysis loadsOnly = analyzeLectureStencil(CountRule::LoadsOnly);
    QCOMPARE(findDerivationValue(loadsOnly, "addition"), "5 flop");
    QCOMPARE(findDerivationValue(loadsOnly, "Arithmetic"), "5 / 20 = 0.25");
    QCOMPARE(findDerivationValue(loadsOnly, "Operational"), "5 / 12 = 0.417");
    QCOMPARE(findDerivationValue(analyzeLectureStencil(CountRule::LoadsAndStores), "Arithmetic"),
             "5 / 24 = 0.208");
  }

  void printedProductIsConsistent() {
    const auto getFormula = [](const char* machine, double intensity) {
      NumericKernel numbers;
      numbers.intensity[MemoryLevel::Dram] = intensity;
      return verdictOf(analyze(numbers, *preset(machine), {})).formula;
    };
    QCOMPARE(getFormula("v100", 2.585), "min(7.069 TFLOP/s, 2.585 × 828.8 GB/s) = 2.142 TFLOP/s");
    QCOMPARE(getFormula("sx-9", 4), "min(102.4, 4 × 162) = 102.4 GFLOP/s");
  }

  void printedRatioIsConsistent() {
    // 1024² floats are read, and 1022 rows of 1024 are allocated and written, for 1022² points.
    QCOMPARE(findDerivationValue(analyzeLectureStencil(CountRule::LoadsOnly, 1024), "Operational"),
             "5 / 12.03 = 0.416");
  }

  void derivesEachLoopInIntegers() {
    QCOMPARE(formatDerivationRows(R"(void f(int n, double* a, double* b) {
      for (int i = 0; i < n; i++) b[i] = a[i] * 2 + 1;
      for (int j = 0; j < n; j++) a[j] = b[j];
      for (int k = 0; k < 10; k++) a[k] *= 3;
    })"),
             "Loop over i, line 2: 1000 iterations|\n"
             "1 addition + 1 multiplication|2 flop\n1 double read|8 B\n1 double written|8 B\n"
             "Loop over j, line 3: 1000 iterations|\n1 double read|8 B\n1 double written|8 B\n"
             "Loop over k, line 4: 10 iterations|\n"
             "1 multiplication|1 flop\n1 double read|8 B\n1 double written|8 B\n"
             "The whole call|\nFlops: 2 × 1000 + 1 × 10|2010 flop\n"
             "Bytes: (16 + 16) × 1000 + 16 × 10|32\u00a0160 B\n"
             "Arithmetic intensity|2010 / 32\u00a0160 = 0.0625\n");
  }

  void assignsHoistedAccessToOuterLoop() {
    QCOMPARE(formatDerivationRows(R"(void f(int n, float* a, float* x, float* y, float* out) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
      *out = 1;
    })"),
             "Loop over j, line 3: 1\u00a0000\u00a0000 iterations|\n"
             "1 addition + 1 multiplication|2 flop\n2 floats read|8 B\n"
             "Loop over i, line 2: 1000 iterations|\n1 float read|4 B\n1 float written|4 B\n"
             "Outside the loops, once|\n1 float written|4 B\n"
             "All of these, per innermost iteration|\nArithmetic intensity|2 / 8.01 = 0.25\n");
  }

  void countsConditionalAndUnrolledTermsInIntegers() {
    VERIFY_CONTAINS(formatDerivationRows(
                        "void f(int n, double* a) { for (int i = 0; i < n; i++) if (i % 3 == 0) "
                        "a[i] += 1; }"),
                    "1 addition, in 334 of the 1000 iterations|1 flop\n"
                    "1 double read, in 334 of the 1000 iterations|8 B\n"
                    "1 double written, in 334 of the 1000 iterations|8 B\n"
                    "The whole call|\nFlops: 1 × 334|334 flop\nBytes: 16 × 334|5344 B\n");
    VERIFY_CONTAINS(formatDerivationRows(R"(double f(int n, double* a, double* b) {
      double c[4] = {0};
      for (int k = 0; k < n; k++)
        for (int r = 0; r < 4; r++) c[r] += a[r * n + k] * b[k];
      return c[0] + c[1] + c[2] + c[3];
    })"),
                    "Loop over k, line 3: 1000 iterations|\n"
                    "4 additions + 4 multiplications|8 flop\n5 doubles read|40 B\n"
                    "Outside the loops, once|\n3 additions|3 flop\n");
  }

  void namesAccessedElements() {
    VERIFY_CONTAINS(formatDerivationRows(R"(#include <math.h>
      void f(int n, long double* a, char* c, short* s, int* k) {
        for (int i = 0; i < n; i++) a[i] = c[i] + s[i] + k[i] + expl(a[i]);
      })"),
                    "1 call of expl|1 flop\n1 long double + 1 byte + 1 16-bit integer + 1 integer "
                    "read|23 B\n1 long double written|16 B\n");
  }

  void headlineNamesRecurrenceFarBelowBound() {
    Machine machine = *preset("opteron-x2-textbook");
    machine.clockGhz = 2;
    machine.latencies.emplace().add = 20;
    const auto getVerdict = [&](const std::string& statement, const KernelOptions& options = {}) {
      return verdictOf(analyze(parseNest("double f(int n, double* a) { double s = 0; "
                                         "for (int i = 1; i < n; i++) " +
                                         statement + " return s; }"),
                               {{"n", 1'000'000}}, options, machine, 1));
    };
    machine.cores = 1;
    // 20 cycles at 2 GHz give 0.1 GFLOP/s, and 8 B for each flop at 16 GB/s would give 2.
    const Verdict sum = getVerdict("s += a[i];");
    QCOMPARE(sum.headline, "Limited by a recurrence to 5% of the DRAM bound: 20 cycles on s");
    QCOMPARE(sum.summary, "recurrence · 0.1 GFLOP/s");
    VERIFY_CONTAINS(sum.formula, "= 2 GFLOP/s");
    QCOMPARE(getVerdict("s += a[i];", {.reorderSums = true}).headline, "Bound by DRAM bandwidth");
    QCOMPARE(getVerdict("a[i] += 1;").headline, "Bound by DRAM bandwidth");
  }

  void boundsZeroFlopKernelInIterations() {
    const Verdict verdict = verdictOf(analyzeOnTextbookMachine(
        "void f(int n, double* a, double* b) { for (int i = 0; i < n; i++) a[i] = b[i]; }",
        {{"n", 1'000'000}}));
    QCOMPARE(verdict.formula, "16 GB/s ÷ 24 B = 667 million iterations/s");
  }

  void emptyLoopHasNoBound() {
    const Verdict verdict = verdictOf(analyzeOnTextbookMachine(
        "void f(int n, double* a) { for (int i = 5; i < n; i++) a[i] += 1; }", {{"n", 3}}));
    QCOMPARE(verdict.headline, "Nothing to bound");
  }
};

RAFTER_TEST(VerdictTest)
#include "verdict_test.moc"
