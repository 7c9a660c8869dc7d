#include "core/probe/fastest_window.h"
#include "core/probe/measured_rates.h"
#include "core/probe/plateaus.h"
#include "tests/support/test.h"

#include <bit>
#include <random>

using namespace rafter;
using namespace rafter::probe;

class RoundsTest : public QObject {
  Q_OBJECT

  // A timer that reads its rates from a script, and repeats the last.
  static BenchmarkResult runWithScriptedRates(const std::vector<double>& rates,
                                              std::size_t& calls) {
    const CoreCountPlan coreCountPlan{.roundCount = 5, .groups = {{.trials = {Trial{}}}}};
    calls = 0;
    return runRounds(coreCountPlan,
                     [&](const Trial&) { return rates[std::min(calls++, rates.size() - 1)]; })[0];
  }

  static std::vector<SizeSample> makeSizeCurve(const std::vector<SizeSample>& plateaus,
                                               double noise) {
    std::mt19937 random(5);
    std::vector<SizeSample> curve;
    for (std::uint64_t bytes = 4096; bytes <= 1U << 29U; bytes += std::bit_floor(bytes) / 2) {
      const auto plateau = std::ranges::lower_bound(plateaus, bytes, {}, &SizeSample::bytes);
      curve.push_back(
          {bytes, plateau->gbs * std::uniform_real_distribution(1 - noise, 1.0)(random)});
    }
    return curve;
  }

private slots:
  void rateIsBestSample() {
    std::size_t calls = 0;
    const BenchmarkResult result = runWithScriptedRates({97, 40, 100, 99, 96}, calls);
    QCOMPARE(result.rate, 100.0);
    VERIFY_WITHIN(result.spread, 0.03, 1e-9);
    QVERIFY(!result.unstable);
    QCOMPARE(calls, 5U);
  }

  void windowSpansWholeSweepsAndMinimumTime() {
    const auto computeBestRate = [](std::uint64_t chunksPerSweep,
                                    const std::vector<int>& microseconds) {
      FastestWindowTracker::TimePoint now;
      FastestWindowTracker windows(1, chunksPerSweep, now);
      for (const int chunkMicroseconds : microseconds)
        windows.recordChunkEnd(now += std::chrono::microseconds(chunkMicroseconds));
      return windows.bestRate();
    };
    QCOMPARE(computeBestRate(2, {50, 50, 30, 50, 90, 90}), 2 / 80e-6);
    QCOMPARE(computeBestRate(1, {10, 20, 30, 100}), 3 / 60e-6);
    QCOMPARE(computeBestRate(4, {60, 60, 60}), 0.0);
  }

  void remeasuresAfterTransientDisturbance() {
    std::size_t calls = 0;
    const BenchmarkResult result = runWithScriptedRates({100, 50, 60, 55, 70, 101}, calls);
    QVERIFY(calls > 5);
    QCOMPARE(result.rate, 101.0);
    QVERIFY(!result.unstable);
  }

  void marksPersistentDisturbanceUnstable() {
    std::size_t calls = 0;
    const BenchmarkResult result = runWithScriptedRates({100, 50, 60, 55, 70}, calls);
    QVERIFY(result.unstable);
    VERIFY_WITHIN(result.spread, 0.3, 1e-9);
  }

  void fastestTrialSetsRateAndPattern() {
    CoreCountPlan coreCountPlan{.roundCount = 6,
                                .groups = {{.target = BandwidthRate{.threads = 4}}}};
    for (const MemoryPattern pattern :
         {MemoryPattern::Load, MemoryPattern::Update, MemoryPattern::Copy})
      coreCountPlan.groups[0].trials.push_back({MemoryWork{pattern}});
    int slowTrials = 0;
    const auto results = runRounds(coreCountPlan, [&](const Trial& trial) {
      const bool fast = std::get<MemoryWork>(trial.work).pattern == MemoryPattern::Update;
      slowTrials += fast ? 0 : 1;
      return fast ? 50e9 : 30e9;
    });
    Machine machine;
    addMeasuredRates(machine, coreCountPlan, results);
    QVERIFY(machine.bandwidth ==
            (std::vector<BandwidthRate>{{MemoryLevel::Dram, "update", 4, 50, 0.0}}));
    QCOMPARE(slowTrials, 2);
  }

  void alternateCpuAvoidsBusyCore() {
    const CoreCountPlan coreCountPlan{
        .roundCount = 4, .alternateCpu = 7, .groups = {{.trials = {{.cpus = {0}}}}}};
    const auto timer = [](const Trial& trial) { return trial.cpus.at(0) == 7 ? 10.0 : 5.0; };
    QCOMPARE(runRounds(coreCountPlan, timer)[0].rate, 10.0);
  }

  void latenciesAreInCyclesOfTheMeasuredClock() {
    CoreCountPlan coreCountPlan{.groups = {{ClockWork{}}}};
    for (const InstructionSequence sequence :
         {InstructionSequence::Add, InstructionSequence::Multiply, InstructionSequence::Fma,
          InstructionSequence::Divide})
      coreCountPlan.groups.push_back({LatencyTarget{sequence}});
    Machine machine;
    addMeasuredRates(machine, coreCountPlan,
                     {{0, 4e9}, {0, 2e9}, {0, 1.3e9}, {0, 2e9}, {0, 0.31e9}});
    QCOMPARE(machine.clockGhz, 4.0);
    QVERIFY(machine.latencies == (Latencies{2, 3, 4, 13}));
  }

  void detectsCacheSizesFromPlateaus() {
    const std::uint64_t all = UINT64_MAX;
    QCOMPARE(detectCacheSizes(
                 makeSizeCurve({{49152, 490}, {1 << 20, 220}, {1 << 25, 120}, {all, 33}}, 0.1)),
             (std::vector<std::uint64_t>{49152, 1 << 20, 1 << 25}));
    QCOMPARE(detectCacheSizes(makeSizeCurve({{65536, 100}, {1 << 23, 60}, {all, 30}}, 0.1)),
             (std::vector<std::uint64_t>{65536, 1 << 23}));
    QVERIFY(detectCacheSizes(makeSizeCurve({{all, 2}}, 0.1)).empty());
  }
};

RAFTER_TEST(RoundsTest)
#include "rounds_test.moc"
