#include "core/device/sampling.h"
#include "tests/support/test.h"

using namespace rafter;

namespace {

// Takes 1 µs per call up to the safe call count, and a hundred times that afterwards.
class DecayingTarget : public BenchmarkTarget {
public:
  explicit DecayingTarget(std::function<std::uint64_t(const InitPattern&)> getSafeCallCount)
      : getSafeCallCount_(std::move(getSafeCallCount)) {}

  void initializeData(const InitPattern& pattern, bool /*again*/) override {
    lastPattern = pattern;
    callsSinceInit_ = 0;
  }
  double timeCalls(std::uint64_t calls) override {
    callsSinceInit_ += calls;
    return static_cast<double>(calls) * (areValuesNormal() ? 1e-6 : 1e-4);
  }
  bool areValuesNormal() override { return callsSinceInit_ <= getSafeCallCount_(lastPattern); }

  InitPattern lastPattern;

private:
  std::function<std::uint64_t(const InitPattern&)> getSafeCallCount_;
  std::uint64_t callsSinceInit_ = 0;
};

// After a first call, its samples take 10, 20 ... 70 ms by a clock of its own.
class SlowingTarget : public BenchmarkTarget {
public:
  void initializeData(const InitPattern& /*filling*/, bool /*again*/) override {}
  double timeCalls(std::uint64_t /*calls*/) override { return 0.01 * std::max(1, calls_++); }
  bool areValuesNormal() override { return true; }

private:
  int calls_ = 0;
};

} // namespace

class SamplingTest : public QObject {
  Q_OBJECT

private slots:
  void reportsMedianAndInterquartileSpread() {
    SlowingTarget target;
    const CallTiming timing = sampleCalls(target, 0);
    QCOMPARE(timing.samples, 7);
    VERIFY_WITHIN(timing.seconds, 0.04, 1e-9);
    VERIFY_WITHIN(timing.spread, (5.5 - 2.5) / 4, 1e-9);
  }

  void refillsBeforeEachCallOnRequest() {
    struct CallCounter : BenchmarkTarget {
      void initializeData(const InitPattern& /*filling*/, bool /*again*/) override {
        callsSinceFill = 0;
      }
      double timeCalls(std::uint64_t calls) override {
        maxCallsSinceFill = std::max(maxCallsSinceFill, callsSinceFill += calls);
        return 1e-4 * static_cast<double>(calls);
      }
      bool areValuesNormal() override { return true; }
      std::uint64_t callsSinceFill = 0, maxCallsSinceFill = 0;
    } target;
    sampleCalls(target, 0, true);
    QCOMPARE(target.maxCallsSinceFill, 1U);
  }

  void neverTimesBeyondSafeCallCount_data() {
    QTest::addColumn<int>("life");
    for (const int life : {1, 2, 126, 3000, 20'000}) QTest::addRow("%d", life) << life;
  }
  void neverTimesBeyondSafeCallCount() {
    QFETCH(int, life);
    DecayingTarget target([life](const InitPattern&) { return life; });
    const CallTiming timing = sampleCalls(target, 0.01);
    QVERIFY(timing.stayedNormal);
    VERIFY_WITHIN(timing.seconds, 1e-6, 1e-6);
    QVERIFY(timing.spread < 1e-6);
  }

  void selectsInitPatternThatAvoidsSubnormals() {
    DecayingTarget target(
        [](const InitPattern& pattern) { return pattern.dominantDiagonal ? 1 << 30 : 3; });
    sampleCalls(target, 0.001);
    QVERIFY(target.lastPattern.dominantDiagonal);
  }

  void reportsWhenNoInitPatternStaysNormal() {
    DecayingTarget target([](const InitPattern&) { return 0; });
    QVERIFY(!sampleCalls(target, 0.001).stayedNormal);
  }
};

RAFTER_TEST(SamplingTest)
#include "sampling_test.moc"
