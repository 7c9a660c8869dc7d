#include "core/analysis/analysis.h"
#include "core/machine/presets.h"
#include "tests/support/test.h"

#include <random>

using namespace rafter;
using namespace rafter::test;

class BoundTest : public QObject {
  Q_OBJECT

  static Machine makeTwoLevelMachine() {
    return {.name = "two levels",
            .compute = {{.name = "peak", .precision = Precision::Fp64, .gflops = 100}},
            .bandwidth = {{.level = MemoryLevel::L2, .pattern = "load", .gbs = 50},
                          {.level = MemoryLevel::Dram, .pattern = "load", .gbs = 10}}};
  }

  static NumericKernel makeKernelWithTraffic(double flops, double l2Bytes, double dramBytes) {
    NumericKernel kernel{.flops = flops};
    kernel.bytes[MemoryLevel::L2] = l2Bytes;
    kernel.bytes[MemoryLevel::Dram] = dramBytes;
    return kernel;
  }

  static Bound computeTextbookBound(double intensity) {
    NumericKernel kernel;
    kernel.intensity[MemoryLevel::Dram] = intensity;
    return analyze(kernel, *preset("opteron-x2-textbook"), {}).bound;
  }

private slots:
  void becomesComputeBoundAtRidge() {
    QCOMPARE(computeTextbookBound(0.5).kind, Bound::Kind::Bandwidth);
    QCOMPARE(*computeTextbookBound(0.5).gflops, 8.0);
    QCOMPARE(computeTextbookBound(1).kind, Bound::Kind::Compute);
    QCOMPARE(*computeTextbookBound(4).gflops, 16.0);
    QVERIFY(!computeTextbookBound(4).seconds);
  }

  void cacheBandwidthCanSetBound() {
    // 1 Gflop: 10 ms of compute, 40 ms in L2 and 20 ms in DRAM.
    const Bound bound =
        analyze(makeKernelWithTraffic(1e9, 2e9, 2e8), makeTwoLevelMachine(), {}).bound;
    QCOMPARE(bound.level, MemoryLevel::L2);
    QCOMPARE(*bound.seconds, 0.04);
    QCOMPARE(*bound.gflops, 25.0);
  }

  void equalsMinimumOfRoofs() {
    std::mt19937 random(11);
    std::uniform_real_distribution<double> exponent(3, 12);
    for (int trial = 0; trial < 500; ++trial) {
      const double flops = std::pow(10, exponent(random));
      const double l2 = std::pow(10, exponent(random));
      const double dram = std::pow(10, exponent(random));
      VERIFY_WITHIN(
          *analyze(makeKernelWithTraffic(flops, l2, dram), makeTwoLevelMachine(), {}).bound.gflops,
          std::min({100.0, flops / l2 * 50, flops / dram * 10}), 1e-12);
    }
  }

  void fp32KernelIgnoresFp64Roof() {
    NumericKernel kernel = makeKernelWithTraffic(1e9, 1e6, 1e6);
    kernel.precision = Precision::Fp32;
    const Analysis analysis = analyze(kernel, makeTwoLevelMachine(), {});
    QVERIFY(!analysis.roofs.compute);
    QCOMPARE(*analysis.bound.gflops, 10'000.0);
  }

  void rejectsInvalidNumericKernel() {
    const auto getErrorText = [](const NumericKernel& kernel) {
      return captureErrorMessage([&] { analyze(kernel, makeTwoLevelMachine(), {}); });
    };
    VERIFY_CONTAINS(getErrorText(makeKernelWithTraffic(1, 0, 0)), "no bytes");
    VERIFY_CONTAINS(getErrorText(makeKernelWithTraffic(-1, 1, 1)), "flops");
    VERIFY_CONTAINS(getErrorText(makeKernelWithTraffic(1, 1, std::nan(""))), "finite");
    VERIFY_CONTAINS(captureErrorMessage([] { computeTextbookBound(0); }), "above 0");
  }
};

RAFTER_TEST(BoundTest)
#include "bound_test.moc"
