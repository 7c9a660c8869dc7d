#include "core/pipeline/ceiling.h"
#include "tests/core/pipeline/report_helpers.h"

using namespace rafter;
using namespace rafter::test;

class CpuRecurrenceTest : public QObject {
  Q_OBJECT

private slots:
  // With Zen 5's latencies. 0 stands for no ceiling.
  void computesRecurrenceCyclesPerIteration_data() {
    QTest::addColumn<QString>("statement");
    QTest::addColumn<double>("strict");
    QTest::addColumn<double>("reordered");
    QTest::newRow("sum") << "s += a[i];" << 2.0 << 0.0;
    QTest::newRow("dot product") << "s += a[i] * b[i];" << 2.0 << 0.0;
    QTest::newRow("sum in memory") << "b[0] += a[i];" << 2.0 << 0.0;
    QTest::newRow("prefix sum") << "a[i] = a[i - 1] + b[i];" << 2.0 << 2.0;
    QTest::newRow("fused") << "a[i] = c * a[i - 1] + b[i];" << 4.0 << 4.0;
    QTest::newRow("at distance 4") << "a[i] = c * a[i - 4] + b[i];" << 1.0 << 1.0;
    QTest::newRow("not rounded") << "a[i] = a[i - 4] + b[i];" << 0.5 << 0.5;
    QTest::newRow("Gauss-Seidel") << "a[i] = 0.25 * (b[i] + a[i - 1] + a[i + 1] + b[i + 1]);" << 9.0
                                  << 9.0;
    QTest::newRow("divide") << "s = b[i] / s;" << 13.0 << 13.0;
    QTest::newRow("pointers that may alias") << "a[i] = b[i] + 1;" << 0.0 << 0.0;
    QTest::newRow("not proven") << "a[key[i]] += 1;" << 0.0 << 0.0;
    QTest::newRow("integer sum") << "m += key[i];" << 0.0 << 0.0;
  }

  void computesRecurrenceCyclesPerIteration() {
    QFETCH(QString, statement);
    const Machine zen{.latencies = Latencies{.add = 2, .multiply = 3, .fma = 4, .divide = 13}};
    const LoopNest nest = parseNest("double f(double *a, double *b, int *key, double c) {\n"
                                    "double s = 1; int m = 0;\nfor (int i = 4; i < 1004; i++) " +
                                    statement.toStdString() + "\nreturn s + m; }");
    for (const bool reorder : {false, true}) {
      const auto ceiling = computePipelineCeiling(nest, {}, zen, reorder);
      QTEST(ceiling ? ceiling->cycles / 1000 : 0.0, reorder ? "reordered" : "strict");
    }
  }

  void machineWithoutLatenciesHasNoCeiling() {
    const std::string source = getGallerySource("double_sum");
    const Machine textbook{.name = "Textbook"};
    QVERIFY(!computePipelineCeiling(parseNest(source), {100}, textbook, false));
    const LoopReport report = buildReport(source, 100, textbook);
    QCOMPARE(report.loops.at(0).ii, 12);
    VERIFY_CONTAINS(report.assumptions.at(0), "Textbook has no latencies");
  }
};

RAFTER_TEST(CpuRecurrenceTest)
#include "cpu_test.moc"
