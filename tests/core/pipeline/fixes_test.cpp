#include "tests/core/pipeline/report_helpers.h"

using namespace rafter;
using namespace rafter::test;

class FixesTest : public QObject {
  Q_OBJECT

  static std::vector<LoopFix::Kind> collectFixKinds(const std::string& body) {
    std::vector<LoopFix::Kind> kinds;
    for (const LoopEntry& loop : buildReport(wrapInKernel(body)).loops)
      for (const LoopFix& fix : loop.fixes) kinds.push_back(fix.kind);
    return kinds;
  }

private slots:
  void predictionsMatchRewrittenKernel_data() {
    QTest::addColumn<QString>("before");
    QTest::addColumn<QString>("after");
    QTest::addColumn<LoopFix::Kind>("kind");
    QTest::addColumn<int>("loopBefore");
    QTest::addColumn<int>("loopAfter");
    QTest::newRow("subtotal") << "running_total" << "running_total_subtotal"
                              << LoopFix::Kind::PrivateAccumulator << 0 << 0;
    QTest::newRow("local") << "mirror" << "mirror_local" << LoopFix::Kind::LocalCopy << 0 << 1;
    QTest::newRow("restrict") << "copy_aliased" << "copy_restrict" << LoopFix::Kind::Restrict << 0
                              << 0;
    QTest::newRow("shift") << "double_sum" << "double_sum_shift" << LoopFix::Kind::PartialResults
                           << 0 << 1;
    QTest::newRow("safelen") << "bins" << "bins_safelen" << LoopFix::Kind::Safelen << 1 << 1;
    QTest::newRow("ports") << "three_taps" << "three_taps_shift" << LoopFix::Kind::MemoryCopies << 0
                           << 0;
  }

  void predictionsMatchRewrittenKernel() {
    QFETCH(QString, before);
    QFETCH(QString, after);
    QFETCH(LoopFix::Kind, kind);
    QFETCH(int, loopBefore);
    QFETCH(int, loopAfter);
    const LoopEntry slow =
        buildReport(getGallerySource(before.toStdString()), 1000).loops.at(loopBefore);
    const LoopReport fast = buildReport(getGallerySource(after.toStdString()), 1000);
    const auto fix = std::ranges::find(slow.fixes, kind, &LoopFix::kind);
    QVERIFY(fix != slow.fixes.end());
    QCOMPARE(fast.loops.at(loopAfter).ii, fix->ii);
    QCOMPARE(fast.loops[loopAfter].regions.empty(), !fix->regionRemains);
    VERIFY_WITHIN(fix->cycles, *fast.cycles, 0.02);
  }

  void offersOnlyApplicableFixes() {
    using Kinds = std::vector<LoopFix::Kind>;
    const std::string loopHeader = "for (int i = 1; i < n; i++) ";
    QCOMPARE(collectFixKinds(loopHeader + "y[i] = x[i];"), Kinds{});
    QCOMPARE(collectFixKinds(loopHeader + "s += x[i];"), Kinds{LoopFix::Kind::PartialResults});
    QCOMPARE(collectFixKinds(loopHeader + "{ s += x[i]; y[i] = s; }"), Kinds{});
    QCOMPARE(collectFixKinds(loopHeader + "for (int j = 0; j < n; j++) key[0] += x[j] > 0;"),
             Kinds{LoopFix::Kind::PrivateAccumulator});
    QCOMPARE(collectFixKinds(loopHeader + "s = s * 2 + x[i];"), Kinds{});
    QCOMPARE(collectFixKinds(loopHeader + "s = x[i] - s;"), Kinds{});
    QCOMPARE(collectFixKinds(loopHeader + "x[i] += x[i - 1];"), Kinds{});
    QCOMPARE(collectFixKinds(loopHeader + "y[key[i]] += 1;"), Kinds{});
    QCOMPARE(collectFixKinds(loopHeader +
                             "for (int j = 0; j < n; j++) { s += x[j]; y[i * n + j] = s; }"),
             Kinds{});
  }

  void safelenIsMinimumDependenceDistance() {
    const LoopEntry loop = buildReport(readFixtureSource("mirror.cl")).loops.at(0);
    const auto fix = std::ranges::find(loop.fixes, LoopFix::Kind::Safelen, &LoopFix::kind);
    QVERIFY(fix != loop.fixes.end());
    VERIFY_CONTAINS(fix->change, "safelen(2)");
    QCOMPARE(fix->ii, 162);
  }
};

RAFTER_TEST(FixesTest)
#include "fixes_test.moc"
