#include "core/machine/machine_json.h"
#include "tests/core/pipeline/report_helpers.h"

using namespace rafter;
using namespace rafter::test;

class SchedulingRulesTest : public QObject {
  Q_OBJECT

private slots:
  void swappedPointersListEachLoopOnce() {
    for (const char* swap : {"a = b; b = p;", "a = b; b = c; c = p;"}) {
      const LoopReport report = buildReport(
          std::string(
              "void f(int n, float *a, float *b, float *c) { for (int t = 0; t < 7; t++) {\n"
              "for (int i = 0; i < n; i++) b[i] = 2 * a[i + 1];\nfloat *p = a; ") +
              swap + " } }",
          100);
      QCOMPARE(report.loops.size(), 2U);
      QCOMPARE(report.loops[1].iterations, 700);
      QCOMPARE(report.worstLoop, report.loops[1].id);
      VERIFY_CONTAINS(formatLoopReport(report), "over the loop on line 2, due");
    }
  }

  // Counted by hand from the profile: load 160, store 160, overhead 4; on chip 4 and 2; add 6.
  void computesIiAndCause_data() {
    QTest::addColumn<QString>("pragma");
    QTest::addColumn<QString>("body");
    QTest::addColumn<int>("ii");
    QTest::addColumn<IiLimiter>("cause");
    const auto addRow = [](const char* name, const char* pragma, const char* body, int ii,
                           IiLimiter cause) {
      QTest::newRow(name) << pragma << body << ii << cause;
    };
    addRow("update in place", "", "x[i] = x[i] * 2;", 1, IiLimiter::None);
    addRow("read ahead", "", "x[i] = x[i + 1];", 1, IiLimiter::None);
    addRow("forwarded", "", "x[i] = x[i - 1] + y[i];", 6, IiLimiter::Data);
    addRow("forwarded over 4", "", "x[i] = x[i - 4] * s + y[i];", 3, IiLimiter::Data);
    addRow("further than the loop runs", "", "x[i + 500] = x[i] / 3;", 1, IiLimiter::None);
    addRow("odd and even", "", "x[2 * i] = x[2 * i - 1] + 1;", 1, IiLimiter::None);
    addRow("fixed element", "", "y[0] += x[i];", 6, IiLimiter::Data);
    addRow("element fixed by data", "", "y[key[0]] += x[i];", 6, IiLimiter::Data);
    addRow("store on a condition", "", "if (y[i] > 0) x[i] = x[i - 2] + 1;", 165,
           IiLimiter::Memory);
    addRow("stores in both arms", "", "if (y[i] > 0) x[i] = x[i - 1] + 1; else x[i] = 0;", 7,
           IiLimiter::Data);
    addRow("sum on a condition", "", "if (x[i] > 0) s += x[i];", 7, IiLimiter::Data);
    addRow("largest", "", "if (x[i] > s) s = x[i];", 2, IiLimiter::Data);
    addRow("fma onto the sum", "", "s = fma(x[i], y[i], s);", 6, IiLimiter::Data);
    addRow("fma of the sum", "", "s = fma(s, x[i], y[i]);", 12, IiLimiter::Data);
    addRow("swap", "", "float t = s; s = u; u = t; x[i] = s;", 1, IiLimiter::None);
    addRow("every second turn", "", "float t = s / 3; s = u; u = t;", 7, IiLimiter::Data);
    addRow("pointer chase", "", "m = key[m];", 160, IiLimiter::Data);
    addRow("arithmetic on an index", "", "m = key[m * 5 + 1];", 164, IiLimiter::Data);
    addRow("largest integer", "", "if (key[i] > m) m = key[i];", 2, IiLimiter::Data);
    addRow("histogram", "", "y[key[i]] += 1;", 330, IiLimiter::Memory);
    addRow("histogram on chip", "", "near[key[i]] += 1;", 16, IiLimiter::Memory);
    addRow("ivdep", "#pragma ivdep", "y[key[i]] += 1;", 1, IiLimiter::None);
    addRow("ivdep on another array", "#pragma ivdep array(z)", "y[key[i]] += 1;", 330,
           IiLimiter::Memory);
    addRow("ivdep and a scalar", "#pragma ivdep", "s += x[i];", 6, IiLimiter::Data);
    addRow("safelen", "#pragma ivdep safelen(10)", "y[key[i]] += 1;", 33, IiLimiter::Memory);
    addRow("unrolled sum", "#pragma unroll 4", "s += x[i];", 24, IiLimiter::Data);
    addRow("unrolled copy", "#pragma unroll 4", "y[i] = x[i];", 1, IiLimiter::None);
    addRow("unrolled recurrence", "#pragma unroll 4", "x[i] = x[i - 2] + 1;", 12, IiLimiter::Data);
    addRow("unrolled histogram", "#pragma unroll 2", "y[key[i]] += 1;", 660, IiLimiter::Memory);
    addRow("unrolled with ivdep", "#pragma ivdep\n#pragma unroll 2", "y[key[i]] += 1;", 1,
           IiLimiter::None);
    addRow("unrolled with safelen", "#pragma ivdep safelen(3)\n#pragma unroll 2", "y[key[i]] += 1;",
           220, IiLimiter::Memory);
    addRow("unrolled induction", "#pragma unroll 4", "m += 3; y[i] = m;", 1, IiLimiter::None);
    addRow("accumulators in turn", "#pragma unroll 8", "part[i % 8] += x[i];", 6, IiLimiter::Data);
    addRow("unrolled onto two ports", "#pragma unroll 8", "y[i] = near[i];", 4, IiLimiter::Ports);
    addRow("one cell read twice", "", "y[i] = near[i] * near[i] + near[i + 1];", 1,
           IiLimiter::None);
    addRow("fixed cells need no port", "", "y[i] = near[0] + near[1] + near[i];", 1,
           IiLimiter::None);
    addRow("a fully unrolled loop is no subloop", "",
           "\n#pragma unroll\nfor (int j = 0; j < 3; j++) s += x[i + j];", 18, IiLimiter::Data);
    addRow("data wins a tie with the subloop", "",
           "m = (m ^ key[i]) + 1; for (int j = 0; j < n; j++) y[i * n + j] = 0;", 2,
           IiLimiter::Data);
  }

  void computesIiAndCause() {
    QFETCH(QString, pragma);
    QFETCH(QString, body);
    const QString source = "local float near[512]; float part[8]; float u = 1; int m = 0;\n" +
                           pragma + "\nfor (int i = 0; i < n; i++) {" + body + "}\ns += u + m;";
    const LoopEntry loop = buildReport(wrapInKernel(source.toStdString())).loops.at(0);
    QTEST(static_cast<int>(loop.ii.value()), "ii");
    QTEST(loop.cause, "cause");
  }

  void detectsSerialRegions_data() {
    QTest::addColumn<QString>("body");
    QTest::addColumn<QString>("variable");
    const auto addRow = [](const char* name, const char* body, const char* variable) {
      QTest::newRow(name) << body << variable;
    };
    addRow("only enters", "s += z[i]; INNER y[i * n + j] = s;", "");
    addRow("only leaves", "float t = 0; INNER t += x[j]; s += t;", "");
    addRow("one enters, another leaves",
           "float t = 0; INNER { y[i * n + j] = s; t += x[j]; } s = t;", "");
    addRow("enters and leaves", "float t = 0; INNER t += s * x[j]; s = t;", "s");
    addRow("the row before", "INNER x[(i + 1) * n + j] = x[i * n + j] + 1;", "x");
    addRow("rows of their own", "INNER x[i * n + j] += 1;", "");
    addRow("scratch", "float t[128]; INNER t[j] = x[j]; INNER y[i * n + j] = t[n - 1 - j];", "");
  }

  void detectsSerialRegions() {
    QFETCH(QString, body);
    const QString source = "for (int i = 0; i < n; i++) {" +
                           body.replace("INNER", "for (int j = 0; j < n; j++)") + "}";
    const LoopEntry loop = buildReport(wrapInKernel(source.toStdString())).loops.at(0);
    QTEST(QString::fromStdString(loop.regions.empty() ? "" : loop.regions[0].variable), "variable");
  }

  void triangularSolveHasProvenRegion() {
    const LoopReport report = buildReport(wrapInKernel(R"(for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) x[i] -= y[i * n + j] * x[j];
        x[i] /= z[i];
      })"));
    QVERIFY(!report.loops.at(0).regions.at(0).isAssumed);
    QCOMPARE(report.loops.at(1).ii, 6);
  }

  void serialRegionCanSpanTwoLoops() {
    const LoopReport report = buildReport(wrapInKernel(R"(for (int t = 0; t < 10; t++) {
        for (int i = 0; i < n; i++) y[i] = x[i];
        for (int i = 0; i < n; i++) x[i] = y[i];
      })"));
    QCOMPARE(report.loops.at(0).regions.at(0).loops.size(), 2U);
    // Two runs of 127 + 321 cycles, each followed by the wait from a store to a load.
    QCOMPARE(report.loops[0].cycles, 10 * 2 * (448 + 4));
  }

  void warnsOfPragmaViolation() {
    const auto collectWarnings = [](const std::string& pragma) {
      return buildReport(
                 wrapInKernel(pragma + "\nfor (int i = 4; i < n; i++) x[i] = x[i - 4] / 3;"))
          .warnings;
    };
    VERIFY_CONTAINS(collectWarnings("#pragma ivdep").at(0).message, "4 iterations apart");
    VERIFY_CONTAINS(collectWarnings("#pragma ivdep safelen(5)").at(0).hint, "safelen(4)");
    QVERIFY(collectWarnings("#pragma ivdep safelen(4)").empty());
  }

  void runTimeBoundPreventsFullUnroll() {
    const LoopReport report =
        buildReport(wrapInKernel("#pragma unroll\nfor (int i = 0; i < n; i++) s += x[i];"));
    QCOMPARE(report.loops.at(0).ii, 6);
    VERIFY_CONTAINS(report.warnings.at(0).message, "is not unrolled");
  }

  void rejectsExcessiveUnrolling() {
    for (const char* loops : {"#pragma unroll 1000000000\nfor (int i = 0; i < n; i++)",
                              "#pragma unroll\nfor (int i = 0; i < 100000000; i++)",
                              "#pragma unroll 1000\nfor (int j = 0; j < n; j++)\n"
                              "#pragma unroll 1000\nfor (int i = 0; i < n; i++)"})
      VERIFY_CONTAINS(captureErrorMessage(
                          [&] { buildReport(wrapInKernel(std::string(loops) + " s += x[i];")); }),
                      "unrolling this loop");
  }

  void handlesLargeShiftRegister() {
    const LoopReport report = buildReport(wrapInKernel(R"(float line[3843];
      for (int i = 0; i < n; i++) {
        #pragma unroll
        for (int j = 3842; j > 0; j--) line[j] = line[j - 1];
        line[0] = x[i];
        y[i] = line[0] + line[1920] + line[3840];
      })"));
    QCOMPARE(report.loops.at(0).ii, 1);
    QVERIFY(!report.loops.at(1).ii);
  }

  void loopsInAnNdRangeHaveNoIi() {
    const LoopReport report = buildReport(
        wrapInKernel("int i = get_global_id(0); for (int j = 0; j < n; j++) s += x[i * n + j];"));
    QCOMPARE(report.loops.size(), 1U);
    QVERIFY(!report.loops[0].ii);
    VERIFY_CONTAINS(report.loops[0].headline, "NDRange");
  }

  void validatesFpgaProfile() {
    Json json = machineToJson(getFpga2018Preset());
    json["fpga"] = {{"float_add", 3}};
    const Machine own = machineFromJson(json, "own.json");
    QCOMPARE(
        buildReport(wrapInKernel("for (int i = 0; i < n; i++) s += x[i];"), 9, own).loops.at(0).ii,
        3);
    QCOMPARE(own.fpga->values.at("global_load").origin, "assumed");
    for (const Json& bad : {Json{{"float_ad", 3}}, Json{{"local_ports", 0}},
                            Json{{"float_add", 2.5}}, Json{{"float_add", "six"}}}) {
      json["fpga"] = bad;
      VERIFY_CONTAINS(captureErrorMessage([&] { machineFromJson(json, "own.json"); }),
                      bad.begin().key());
    }
  }
};

RAFTER_TEST(SchedulingRulesTest)
#include "rules_test.moc"
