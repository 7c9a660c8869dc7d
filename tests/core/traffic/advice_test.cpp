#include "core/analysis/advice.h"
#include "core/analysis/sweep.h"
#include "tests/core/traffic/kernels.h"

using namespace rafter;
using namespace rafter::test;

namespace {

std::vector<Advice> computeTestAdvice(const LoopNest& nest, const NamedSizes& sizes,
                                      int threads = 1) {
  return computeAdvice(analyze(nest, sizes, {}, makeSandyBridge(), threads), nest, {},
                       makeSandyBridge());
}

Advice findAdvice(const std::vector<Advice>& adviceList, std::string_view start) {
  const auto found = std::ranges::find_if(adviceList, [&](const Advice& advice) {
    return formatMessage(advice.change).starts_with(start);
  });
  return found == adviceList.end() ? Advice{.gain = 0} : *found;
}

Sweep computeTestSweep(const LoopNest& nest, const NamedSizes& sizes, const std::string& size) {
  return computeSweep(analyze(nest, sizes, {.method = TrafficMethod::Model}, makeSandyBridge(), 1),
                      nest, {}, makeSandyBridge(), size);
}

std::int64_t findBreakpointSize(const Sweep& sweep, const std::string& text) {
  const auto found =
      std::ranges::find(sweep.breakpoints, text, [](const SweepBreakpoint& breakpoint) {
        return formatMessage(breakpoint.text);
      });
  return found == sweep.breakpoints.end() ? 0 : found->size;
}

} // namespace

class AdviceAndSweepTest : public QObject {
  Q_OBJECT

private slots:
  // At 2.7 GHz, additions of 3 cycles allow 0.9 billion iterations a second.
  void ranksRecurrenceAboveTrafficAdvice() {
    Machine machine = makeSandyBridge();
    machine.latencies = Latencies{.add = 3, .multiply = 5, .divide = 22};
    const auto adviseStatement = [&](const std::string& statement) {
      const LoopNest nest = parseNest("double f(long n, double x, double *a) { double s = 0; "
                                      "for (long i = 0; i < n; i++) " +
                                      statement + " return s; }");
      return computeAdvice(analyze(nest, {{"n", 100'000'000}}, {}, machine, 1), nest, {}, machine);
    };
    const auto sum = adviseStatement("s += a[i];");
    VERIFY_WITHIN(findAdvice(sum, "Reordering the sum").gain, 17.4 / 8 / 0.9, 0.01);
    QCOMPARE(findAdvice(sum, "Single precision").gain, 0);
    VERIFY_CONTAINS(findAdvice(sum, "Wider vectors").effect, "the recurrence is the bottleneck");
    VERIFY_WITHIN(findAdvice(adviseStatement("s = s * x + a[i];"), "An algorithm without").gain,
                  17.4 / 8 / (2.7 / 8), 0.01);
  }

  void estimatesGainOfEachStencilOptimization() {
    const auto adviceList = computeTestAdvice(parseGalleryKernel("five_point_double"),
                                              {{"rows", 4000}, {"cols", 6000}});
    VERIFY_WITHIN(findAdvice(adviceList, "Streaming stores").gain, 24.0 / 16, 0.01);
    VERIFY_CONTAINS(findAdvice(adviceList, "Streaming stores").effect, "16 B");
    VERIFY_WITHIN(findAdvice(adviceList, "Single precision").gain, 2, 0.01);
    VERIFY_WITHIN(findAdvice(adviceList, "All 8 cores").gain, 43.77 / 17.4, 0.01);
    QCOMPARE(formatMessage(findAdvice(adviceList, "Wider vectors").effect),
             "nothing, memory is the bottleneck");
    QCOMPARE(findAdvice(adviceList, "Running").gain, 0);
    QVERIFY(std::ranges::is_sorted(adviceList, std::greater{}, &Advice::gain));
  }

  // 32 bytes a column in 20 MiB.
  void findsBlockSizeThatRestoresReuse() {
    const NamedSizes sizes{{"rows", 1000}, {"cols", 3'000'000}};
    const Advice blockingAdvice = findAdvice(
        computeTestAdvice(parseGalleryKernel("five_point_double"), sizes), "Blocking j by ");
    VERIFY_WITHIN(blockingAdvice.gain, 40.0 / 24, 0.05);
    VERIFY_CONTAINS(blockingAdvice.change, "655\u00a0");

    NamedSizes tooLarge = sizes;
    tooLarge["block"] = 1'500'000;
    VERIFY_WITHIN(findAdvice(computeTestAdvice(parseGalleryKernel("five_point_blocked"), tooLarge),
                             "block = 655\u00a0")
                      .gain,
                  40.0 / 24, 0.05);
  }

  void doesNotBlockInPlaceUpdate() {
    QCOMPARE(findAdvice(computeTestAdvice(parseGalleryKernel("gauss_seidel"),
                                          {{"rows", 1000}, {"cols", 3'000'000}}),
                        "Running")
                 .gain,
             0);
  }

  void suggestsPaddingAgainstConflicts() {
    QVERIFY(findAdvice(computeTestAdvice(parseFixtureKernel("matmul.c"), {{"n", 128}}),
                       "Padding to n = 136")
                .gain > 4);
  }

  void reportsNoBandwidthGainWhenComputeBound() {
    const auto adviceList = computeTestAdvice(parseGalleryKernel("nbody"), {{"n", 500}});
    QCOMPARE(formatMessage(findAdvice(adviceList, "Faster memory").effect),
             "nothing, compute is the bottleneck");
  }

  void labelsSweepBreakpoints() {
    const Sweep sweep = computeTestSweep(parseFixtureKernel("lecture_stencil.c"),
                                         {{"rows", 4000}, {"cols", 6000}}, "cols");
    QCOMPARE(findBreakpointSize(sweep, "rows overflow L1"), 32 * 1024 / 16);
    QCOMPARE(findBreakpointSize(sweep, "rows overflow L2"), 256 * 1024 / 16);
    QCOMPARE(findBreakpointSize(sweep, "rows overflow L3"), 20 * 1024 * 1024 / 16);
    VERIFY_WITHIN(findBreakpointSize(sweep, "data overflow L3"), 20 * 1024 * 1024 / 8.0 / 4000,
                  0.01);
    QVERIFY(std::ranges::is_sorted(sweep.points, {}, &SweepPoint::size));
    VERIFY_WITHIN(*sweep.points.back().intensity[MemoryLevel::Dram], 0.25, 0.01);
    VERIFY_WITHIN(*sweep.points.back().bound.gflops, 0.25 * 17.4, 0.01);
  }

  void sweepsBlockSize() {
    const Sweep sweep = computeTestSweep(parseGalleryKernel("matmul_blocked"),
                                         {{"n", 4000}, {"block", 40}}, "block");
    QCOMPARE(sweep.points.back().size, 4000);
    const auto best = std::ranges::max(sweep.points, {}, [](const SweepPoint& point) {
      return point.intensity[MemoryLevel::Dram];
    });
    QVERIFY(best.size > 500 && best.size < 1700); // one block of doubles fills L3 at 1619
    QVERIFY(std::ranges::any_of(sweep.breakpoints, [](const SweepBreakpoint& breakpoint) {
      return formatMessage(breakpoint.text) == "blocks overflow L2";
    }));
  }

  void rejectsUnknownSweepSize() {
    VERIFY_CONTAINS(captureErrorMessage(
                        [] { computeTestSweep(parseFixtureKernel("daxpy.c"), {{"n", 100}}, "m"); }),
                    "m is not a sweepable size");
  }
};

RAFTER_TEST(AdviceAndSweepTest)
#include "advice_test.moc"
