#include "core/analysis/estimate.h"
#include "tests/support/parse.h"
#include "tests/support/test.h"

using namespace rafter;

class LatencyEstimateTest : public QObject {
  Q_OBJECT

  // Cores at 2 GHz with a 32 KiB L1, and DRAM at 100 ns.
  static Machine makeLatencyMachine() {
    Machine machine{.cores = 4,
                    .clockGhz = 2,
                    .caches = {{.level = MemoryLevel::L1, .bytes = 32768, .ways = 8}},
                    .latencies = Latencies{.add = 4, .multiply = 4, .fma = 4, .divide = 16}};
    for (const int lanes : {1, 4})
      machine.compute.push_back(
          {"FMA", Precision::Fp64, InstructionMix::Fma, lanes, 1, 8.0 * lanes});
    machine.bandwidth = {{MemoryLevel::L1, "load", 1, 128}, {MemoryLevel::Dram, "load", 1, 100}};
    machine.accessCosts = AccessCosts{.levels = {{.level = MemoryLevel::Dram,
                                                  .nanoseconds = 100,
                                                  .randomMisses = PerAccessKind{10, 20, 8},
                                                  .stridedMisses = PerAccessKind{16, 25, 12.5}}}};
    return machine;
  }

  static Analysis analyzeBody(const std::string& body, std::int64_t n,
                              const Machine& machine = makeLatencyMachine(), int threads = 1) {
    const LoopNest nest = test::parseNest(
        "double f(long n, double *restrict a, double *restrict b, const int *index,"
        "double table[100000000], int next[100000000]) { double s = 0; long p = 0;" +
        body + " return s + p; }");
    return analyze(nest, {{"n", n}},
                   {.indirect = IndirectPattern::Random, .method = TrafficMethod::Model}, machine,
                   threads);
  }

  static double getLatencySeconds(const Analysis& analysis) {
    return analysis.estimate.value().latencyCeiling.value().seconds;
  }

private slots:
  void missesTakeLatencyOverConcurrency_data() {
    QTest::addColumn<QString>("statement");
    QTest::addColumn<double>("nanoseconds");
    QTest::newRow("gather") << "s += table[index[i]];" << 100.0 / 10;
    QTest::newRow("scatter") << "table[index[i]] = 1;" << 100.0 / 20;
    QTest::newRow("histogram") << "table[index[i]] += 1;" << 100.0 / 8;
    QTest::newRow("strided load") << "s += a[24 * i];" << 100.0 / 16;
    QTest::newRow("strided store") << "a[24 * i] = 1;" << 100.0 / 25;
    QTest::newRow("strided update") << "a[24 * i] += 1;" << 100.0 / 12.5;
    QTest::newRow("pointer chase") << "p = next[p];" << 100.0;
    QTest::newRow("index in a variable") << "{ p = index[i]; s += table[p]; }" << 100.0 / 10;
  }
  void missesTakeLatencyOverConcurrency() {
    QFETCH(QString, statement);
    QFETCH(double, nanoseconds);
    const Analysis analysis =
        analyzeBody("for (long i = 0; i < n; i++) " + statement.toStdString(), 1'000'000);
    VERIFY_WITHIN(getLatencySeconds(analysis), nanoseconds * 1e-3, 0.01);
    QVERIFY(*analysis.estimate->seconds >= getLatencySeconds(analysis));
    QCOMPARE(formatMessage(analysis.estimate->ceiling), "DRAM latency");
  }

  void explanationDerivesLatencyTime() {
    VERIFY_CONTAINS(
        analyzeBody("for (long i = 0; i < n; i++) s += a[24 * i];", 1'000'000)
            .estimate->explanation,
        "Latency time: 6.25 ms for DRAM latency (1\u00a0000\u00a0000 lines from DRAM × 100 ns ÷ "
        "16 outstanding).");
  }

  void eachCoreHasItsOwnOutstandingMisses() {
    VERIFY_WITHIN(getLatencySeconds(analyzeBody("for (long i = 0; i < n; i++) a[24 * i] = 1;",
                                                1'000'000, makeLatencyMachine(), 4)),
                  1e6 * 100e-9 / 25 / 4, 0.01);
  }

  void contiguousAccessesHaveNoLatencyCeiling() {
    for (const std::string statement :
         {"b[i] = a[i];", "b[i] = a[(i + 1) % n];", "b[i] = a[n - 1 - i];", "b[i] = a[i / 2];",
          "b[i] = a[i] * table[index[0]];"})
      QVERIFY2(!analyzeBody("for (long i = 0; i < n; i++) " + statement, 1'000'000)
                    .estimate->latencyCeiling,
               statement.c_str());
  }

  // Each element of a column is in its own page, and 512 entries hold 300 pages but not 3,000.
  void columnWalkBeyondTlbReachMissesEachTime() {
    Machine machine = makeLatencyMachine();
    machine.accessCosts->hugePageTlb =
        Tlb{.entryCount = 512, .walkNanoseconds = 60, .concurrentWalks = {2, 3, 4}};
    const std::string body =
        "for (long j = 0; j < 1000; j++) for (long i = 0; i < n; i++) s += a[1000 * i + j];";
    const Analysis beyond = analyzeBody(body, 3000, machine);
    VERIFY_WITHIN(getLatencySeconds(beyond), 3e6 * (60e-9 / 2 + 100e-9 / 16), 0.01);
    QCOMPARE(formatMessage(beyond.estimate->ceiling), "TLB misses");
    VERIFY_CONTAINS(beyond.estimate->explanation, "of 512 pages of 4 KiB × 60 ns ÷ 2 concurrent");
    QVERIFY(analyzeBody(body, 300, machine).tlbMisses.at(0) < 3e5 / 100);

    // These arrays ask for huge pages, which this TLB is not for.
    std::swap(machine.accessCosts->tlb, machine.accessCosts->hugePageTlb);
    QVERIFY(analyzeBody(body, 3000, machine).tlbMisses.empty());
  }

  // A way has 4 KiB, so a stride of 2 KiB alternates between two sets.
  void powerOfTwoStrideIsLimitedByItsSets() {
    Machine machine = makeLatencyMachine();
    machine.accessCosts->setConflictNanoseconds = PerAccessKind{40, 50, 60};
    const auto getSeconds = [&](const std::string& stride) {
      return getLatencySeconds(analyzeBody(
          "for (long i = 0; i < n; i++) s += a[" + stride + " * i];", 100'000, machine));
    };
    VERIFY_WITHIN(getSeconds("512"), 1e5 * (40e-9 + 100e-9 / 16), 0.01);
    VERIFY_WITHIN(getSeconds("256"), 1e5 * (40e-9 / 2 + 100e-9 / 16), 0.01);
    VERIFY_WITHIN(getSeconds("520"), 1e5 * 100e-9 / 16, 0.01);
  }

  // A sum waits 2 ns for each addition, and hides its own 8 B. The 16 B of the second loop, at 90%
  // of 10 GB/s, then take 1.78 ns, in which the core is nearly idle.
  void loopsDoNotOverlapEachOther() {
    Machine machine = makeLatencyMachine();
    machine.bandwidth.back().gbs = 10;
    const Analysis analysis = analyzeBody(
        "for (long i = 0; i < n; i++) s += a[i]; for (long i = 0; i < n; i++) b[i] = s;",
        10'000'000, machine);
    VERIFY_WITHIN(*analysis.estimate->seconds, 1e7 * (2e-9 + 1.78e-9), 0.02);
    VERIFY_CONTAINS(analysis.estimate->explanation, "applied to each loop");
  }

  // A row of a matrix comes from DRAM, and the 80 kB vector from L2: 89 ms + 40 ms.
  void transfersFromDifferentLevelsAdd() {
    Machine machine = makeLatencyMachine();
    machine.caches.push_back({.level = MemoryLevel::L2, .bytes = 1 << 20});
    machine.bandwidth.back().gbs = 10;
    machine.bandwidth.push_back({MemoryLevel::L2, "load", 1, 20});
    const Analysis analysis = analyzeBody(
        "for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) s += a[i * n + j] * b[j];",
        10'000, machine);
    VERIFY_CONTAINS(analysis.estimate->explanation, "(800 MB from DRAM ÷ 9 GB/s + ");
    VERIFY_CONTAINS(analysis.estimate->explanation, " MB from L2 ÷ 20 GB/s)");
    VERIFY_CONTAINS(analysis.estimate->explanation, "Transfer time: 0.129 s");
  }

  // 250 vectors of 32 B at 128 GB/s take 62.5 ns for each slot: two aligned, or 9 + 1 unaligned.
  void unalignedVectorsTakeMeasuredTime() {
    Machine machine = makeLatencyMachine();
    machine.accessCosts->unaligned = UnalignedCost{.vectorBytes = 32, .load = 9, .store = 1};
    const auto getSeconds = [&](const std::string& offset) {
      return *analyzeBody("for (long i = 0; i < n; i++) b[i] = a[i + " + offset + "];", 1000,
                          machine)
                  .estimate->seconds;
    };
    const double entrySeconds = 10 / 2e9;
    VERIFY_WITHIN(getSeconds("1"), (9 + 1) * 62.5e-9 + entrySeconds, 0.001);
    VERIFY_WITHIN(getSeconds("4"), 2 * 62.5e-9 + entrySeconds, 0.001);
  }

  // The compiled loop takes 250 cycles, or 125 ns, and the unaligned slots 625 ns.
  void unalignedVectorsSlowCompiledLoopUnlessHidden() {
    Machine machine = makeLatencyMachine();
    machine.accessCosts->unaligned = UnalignedCost{.vectorBytes = 32, .load = 9, .store = 1};
    const LoopNest nest = test::parseNest("void f(long n, double *restrict a, double *restrict b) {"
                                          "for (long i = 0; i < n; i++) b[i] = a[i + 1]; }");
    const Analysis analysis = analyze(nest, {{"n", 1000}}, {}, machine, 1);
    const auto getSeconds = [&](double cycles, int vectorBytes) {
      const CompiledLoopCost cost{.loopId = 0, .cycles = cycles, .vectorBytes = vectorBytes};
      return *estimatePerformance(analysis, nest, {}, machine, {&cost, 1}).value().seconds;
    };
    VERIFY_WITHIN(getSeconds(250, 32), 625e-9, 0.001);
    VERIFY_WITHIN(getSeconds(2000, 32), 1000e-9, 0.001);
    VERIFY_WITHIN(getSeconds(1000, 0), 500e-9, 0.001);
  }

  void machineWithoutAccessCostsSaysSo() {
    Machine machine = makeLatencyMachine();
    machine.accessCosts.reset();
    for (int variant = 0; variant < 2; ++variant) {
      const auto explain = [&](const std::string& statement) {
        return formatMessage(
            analyzeBody("for (long i = 0; i < n; i++) " + statement, 1'000'000, machine)
                .estimate->explanation);
      };
      VERIFY_CONTAINS(explain("s += table[index[i]];"), "lists no memory latency");
      QVERIFY(!explain("s += a[i];").contains("latency"));
      machine.latencies.reset(); // as in a preset
    }
  }
};

RAFTER_TEST(LatencyEstimateTest)
#include "latency_estimate_test.moc"
