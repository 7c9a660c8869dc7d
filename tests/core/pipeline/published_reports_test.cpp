#include "core/pipeline/ceiling.h"
#include "tests/core/pipeline/report_helpers.h"

#include <QRegularExpression>

using namespace rafter;
using namespace rafter::test;

// The results of published loop reports: docs/pipelines.md lists their sources.
class PublishedReportsTest : public QObject {
  Q_OBJECT

private slots:
  void runningTotalHasSerialRegion() {
    const LoopReport report = buildReport(readFixtureSource("running_total.cl"));
    QCOMPARE(report.loops.size(), 2U);
    const LoopEntry& outer = report.loops[0];
    QCOMPARE(outer.ii, 2);
    QCOMPARE(outer.cause, IiLimiter::Subloop);
    QCOMPARE(outer.regions.size(), 1U);
    QCOMPARE(outer.regions[0].variable, "total");
    QCOMPARE(outer.regions[0].loops.at(0).line, 6);
    QCOMPARE(report.loops[1].ii, 1);
    QCOMPARE(report.loops[1].cause, IiLimiter::None);
  }

  void serialRegionCostsMostOnShortRows() {
    for (const auto& [n, factor] : {std::pair(128, 2.25), std::pair(1024, 1.16)}) {
      const LoopReport report = buildReport(readFixtureSource("running_total.cl"), n);
      VERIFY_WITHIN(*report.cycles / *report.idealCycles, factor, 0.01);
    }
    // Without the store at the end, which weighs on so small a nest.
    const LoopReport small = buildReport(readFixtureSource("running_total.cl"), 16);
    VERIFY_WITHIN((*small.cycles - 160) / (*small.idealCycles - 160), 6.8, 0.01);
  }

  void privateAccumulatorRemovesSerialRegion() {
    const LoopReport report = buildReport(getGallerySource("running_total_subtotal"));
    QVERIFY(report.loops.at(0).regions.empty());
    QCOMPARE(report.loops.at(1).ii, 1);
  }

  void doubleAccumulatorHasIi12WithoutRegion() {
    const LoopReport report = buildReport(wrapInKernel(R"(double total = 0;
      for (int i = 0; i < n; i++) {
        double row = 0;
        for (int j = 0; j < n; j++) row += x[i * n + j];
        total += row;
      }
      s = total;)"));
    QCOMPARE(report.loops.at(1).ii, 12);
    QVERIFY(report.loops.at(0).regions.empty());
  }

  void mirrorHasAssumedMemoryDependence() {
    const LoopReport report = buildReport(readFixtureSource("mirror.cl"));
    const LoopEntry& loop = report.loops.at(0);
    QCOMPARE(loop.ii, 324);
    QCOMPARE(loop.cause, IiLimiter::Memory);
    QVERIFY(loop.isAssumed);
    QCOMPARE(loop.trueDistances, (DistanceList{2, 4, 126}));
    QCOMPARE(loop.criticalPath.size(), 2U);
    QCOMPARE(loop.criticalPath[0].operation, "load");
    QCOMPARE(loop.criticalPath[1].operation, "store");
    for (const PathStep& step : loop.criticalPath) {
      QCOMPARE(std::lround(100 * step.share), 49);
      QCOMPARE(step.range.line, 5);
    }
    QCOMPARE(report.cycles, 127 * 324 + 321);
  }

  void iiFollowsProfileLatencies() {
    Machine machine = getFpga2018Preset();
    machine.fpga->values["global_load"].value = 36;
    machine.fpga->values["subloop_ii"].value = 3;
    machine.fpga->values["integer_add"].value = 5;
    const LoopEntry mirrored =
        buildReport(readFixtureSource("mirror.cl"), 128, machine).loops.at(0);
    QCOMPARE(mirrored.ii, 200);
    QCOMPARE(mirrored.criticalPath.at(0).share, 0.18);
    const LoopReport total = buildReport(readFixtureSource("running_total.cl"), 128, machine);
    QCOMPARE(total.loops.at(0).ii, 3);
    QCOMPARE(total.loops.at(1).ii, 5);
  }

  void aliasedCopyStallsUnlessRestrict() {
    const Machine arria = preset("arria-10").value();
    const LoopEntry aliased = buildReport(getGallerySource("copy_aliased"), 128, arria).loops.at(0);
    QCOMPARE(aliased.ii, 187);
    QVERIFY(aliased.isAssumed);
    QCOMPARE(buildReport(getGallerySource("copy_restrict"), 128, arria).loops.at(0).ii, 1);
  }

  void floatProductIsLimitedByMultiply() {
    const LoopEntry loop =
        buildReport(wrapInKernel("for (int i = 0; i < 128; i++) s *= x[i];")).loops.at(0);
    QCOMPARE(loop.ii, 6);
    QCOMPARE(loop.cause, IiLimiter::Data);
    QCOMPARE(loop.variable, "s");
    QCOMPARE(loop.criticalPath.size(), 1U);
    QCOMPARE(loop.criticalPath[0].operation, "multiply");
    QCOMPARE(loop.criticalPath[0].share, 1);
  }

  void shiftRegisterHidesDoubleAddLatency() {
    QCOMPARE(buildReport(getGallerySource("double_sum")).loops.at(0).ii, 12);
    QString source = QString::fromStdString(getGallerySource("double_sum_shift"));
    QCOMPARE(buildReport(source.toStdString()).loops.at(1).ii, 1);
    QCOMPARE(buildReport(source.replace("STAGES 12", "STAGES 5").toStdString()).loops.at(1).ii, 3);
  }

  void rowDotProductsHaveNoSerialRegion() {
    const LoopReport report = buildReport(wrapInKernel(R"(for (int i = 0; i < n; i++) {
        s = 0;
        for (int j = 0; j < n; j++) s += x[i * n + j] * y[j];
        z[i] = s;
      })"));
    QCOMPARE(report.loops.at(1).ii, 6);
    QVERIFY(report.loops.at(0).regions.empty());
  }

  void integerPrefixSumHasIi1() {
    const LoopReport report = buildReport(R"(
      kernel void k(global const int *restrict in, global int *restrict out, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) { sum += in[i]; out[i] = sum; }
      })");
    QCOMPARE(report.loops.at(0).ii, 1);
  }

  void threeReadsExceedTwoPorts() {
    const LoopEntry loop = buildReport(getGallerySource("three_taps")).loops.at(0);
    QCOMPARE(loop.ii, 2);
    QCOMPARE(loop.cause, IiLimiter::Ports);
    QCOMPARE(buildReport(getGallerySource("three_taps_shift")).loops.at(0).ii, 1);
  }

  void safelenRemovesLocalArrayStall() {
    const LoopEntry loop = buildReport(getGallerySource("bins"), 1000).loops.at(1);
    QCOMPARE(loop.cause, IiLimiter::Memory);
    QCOMPARE(loop.trueDistances, (DistanceList{128, 256, 896}));
    const LoopReport after = buildReport(getGallerySource("bins_safelen"), 1000);
    QCOMPARE(after.loops.at(1).ii, 1);
    QVERIFY(after.warnings.empty());
  }

  void ceilingLabelNamesStallCause() {
    const auto computeCeiling = [](std::string_view id) {
      const LoopNest nest = parseNest(getGallerySource(id));
      return computePipelineCeiling(nest, resolveTestSizes(nest, 128), getFpga2018Preset(), false)
          .value();
    };
    QCOMPARE(formatMessage(computeCeiling("running_total").label), "serial region on total");
    QCOMPARE(formatMessage(computeCeiling("double_sum").label), "II 12 on total");
    QCOMPARE(formatMessage(computeCeiling("three_taps").label), "II 2 on the ports of cell");
    QVERIFY(computeCeiling("mirror").stalls);
    QVERIFY(!computeCeiling("running_total_subtotal").stalls);
    QCOMPARE(computeCeiling("copy_restrict").cycles, 127 + 321);
  }

  void derivesTotalFromLoops() {
    const LoopReport report = buildReport(readFixtureSource("running_total.cl"));
    QCOMPARE(formatMessage(report.loops.at(1).findings.back().text),
             "128 iterations, 162 cycles deep: (128 − 1) × 1 + 162 = 289 cycles per invocation.");
    QCOMPARE(formatMessage(report.loops.at(0).findings.back().text),
             "128 iterations, 290 cycles apart and 291 deep (289 in inner loops + 2 outside them): "
             "(128 − 1) × 290 + 291 = 37\u00a0121 cycles.");
    QCOMPARE(formatMessage(report.derivation),
             "Total: 37\u00a0121 for the loop on line 5 + 160 for the code outside "
             "loops = 37\u00a0281 cycles.");
    VERIFY_CONTAINS(formatLoopReport(report), formatMessage(report.derivation));
  }

  // The terms of the total add up, and each is the result of a loop's own derivation.
  void totalEqualsSumOfItsTerms() {
    std::vector<std::string> sources{
        wrapInKernel("for (int i = 0; i < n; i++)\nfor (int j = 0; j < i; j++) s += x[j];\n"
                     "for (int k = 0; k < n; k++) y[k] = s;")};
    for (const GalleryKernel& entry : getGalleryKernels())
      if (entry.group == "Pipelines") sources.push_back(entry.source.text);
    QVERIFY(sources.size() > 10);
    const QRegularExpression termPattern(R"(([\d\xa0]+) for the (?:loop on line (\d+)|code|work))");
    for (const std::string& source : sources) {
      const LoopReport report = buildReport(source);
      double sum = 0;
      for (const auto& term :
           termPattern.globalMatch(QString::fromStdString(formatMessage(report.derivation)))) {
        sum += term.captured(1).remove(QChar::Nbsp).toDouble();
        for (const LoopEntry& loop : report.loops)
          if (loop.range.line == term.captured(2).toInt())
            VERIFY_CONTAINS(loop.findings.back().text, term.captured(1).toStdString() + " cycles.");
      }
      QCOMPARE(sum, report.cycles.value());
    }
  }

  void derivesCpuTotalFromRecurrences() {
    const Machine cpu{.latencies = Latencies{.add = 2, .multiply = 3, .fma = 4, .divide = 13}};
    const std::string source = "double f(int n, double *a) { double s = 1;\n"
                               "for (int i = 0; i < n; i++) s += a[i];\n"
                               "for (int i = 0; i < n; i++) s = a[i] / s;\nreturn s; }";
    QCOMPARE(formatMessage(buildReport(source, 100, cpu).derivation),
             "Total: 100 iterations × 2 for the loop on line 2 + 100 iterations × 13 for the loop "
             "on line 3 = 1500 cycles.");
  }
};

RAFTER_TEST(PublishedReportsTest)
#include "published_reports_test.moc"
