#include "tests/core/traffic/kernels.h"

using namespace rafter;
using namespace rafter::test;

namespace {

constexpr KernelOptions modelOptions{.method = TrafficMethod::Model};

constexpr const char* gpuStencil = R"(
__kernel void step(__global const float* now, __global float* next, int n) {
  int j = get_global_id(0), i = get_global_id(1);
  if (i < 1 || j < 1 || i >= n - 1 || j >= n - 1) return;
  next[i * n + j] = 0.25f * (now[i * n + j] + now[(i - 1) * n + j] + now[(i + 1) * n + j] +
                             now[i * n + j - 1] + now[i * n + j + 1]);
})";

constexpr const char* gpuProduct = R"(
__global__ void product(const float* a, const float* b, float* c, int n) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < n && j < n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
  }
})";

} // namespace

class TrafficTest : public QObject {
  Q_OBJECT

private slots:
  void modelAppliesLayerConditions() {
    const LoopNest nest = parseFixtureKernel("lecture_stencil.c");
    const Analysis analysis =
        analyze(nest, {{"rows", 4000}, {"cols", 6000}}, modelOptions, makeSandyBridge(), 1);
    VERIFY_WITHIN(getBytesPerIteration(analysis, MemoryLevel::L2), 20, 0.01);
    VERIFY_WITHIN(getBytesPerIteration(analysis, MemoryLevel::L3), 12, 0.01);
    QCOMPARE(getLevelReason(analysis, MemoryLevel::L2),
             "3 rows of now and a row of next need 93.8 KiB: too big for L1 beyond cols = 2048");
    QCOMPARE(getLevelReason(analysis, MemoryLevel::L3),
             "3 rows of now and a row of next (93.8 KiB) fit in L2, up to cols = 16\u00a0384");
    const Transfers next = analysis.traffic.levels[MemoryLevel::Dram]->byArray.at(1);
    QCOMPARE(next.read, 0);
    VERIFY_WITHIN(next.writeAllocated, 4.0 * 4000 * 6000, 0.01);
    VERIFY_WITHIN(next.written, 4.0 * 4000 * 6000, 0.01);
  }

  void modelHandlesStridesTransposesAndProducts() {
    const auto model = [](const char* id, const NamedSizes& sizes) {
      return analyze(parseGalleryKernel(id), sizes, modelOptions, makeSandyBridge(), 1);
    };
    for (const auto& [stride, bytes] : {std::pair{1, 8}, {3, 24}, {8, 64}, {100, 64}})
      VERIFY_WITHIN(
          getBytesPerIteration(model("strided_sum", {{"n", 10'000'000}, {"stride", stride}}),
                               MemoryLevel::Dram),
          bytes, 0.001);
    VERIFY_CONTAINS(
        getLevelReason(model("strided_sum", {{"n", 10'000'000}, {"stride", 8}}), MemoryLevel::Dram),
        "a stride of 64 B");

    const Analysis transpose = model("transpose", {{"n", 3000}});
    VERIFY_WITHIN(getBytesPerIteration(transpose, MemoryLevel::Dram), 24, 0.01);
    VERIFY_CONTAINS(getLevelReason(transpose, MemoryLevel::L2), "a column of");

    const Analysis product = model("matmul_naive", {{"n", 700}});
    VERIFY_WITHIN(getBytesPerIteration(product, MemoryLevel::L2), 64 + 8, 0.02);
    VERIFY_WITHIN(getBytesPerIteration(product, MemoryLevel::L3), 8, 0.02);
    QCOMPARE(getLevelBytes(product, MemoryLevel::Dram), 0);
    VERIFY_WITHIN(getBytesPerIteration(model("matmul_blocked", {{"n", 4000}, {"block", 40}}),
                                       MemoryLevel::L3),
                  16.0 / 40, 0.03);
  }

  void simulatorDetectsConflictMisses() {
    const LoopNest nest = parseFixtureKernel("matmul.c");
    const Analysis simulated = analyze(nest, {{"n", 256}}, {}, makeSandyBridge(), 1);
    VERIFY_WITHIN(
        getBytesPerIteration(analyze(nest, {{"n", 256}}, modelOptions, makeSandyBridge(), 1),
                             MemoryLevel::L2),
        8.3, 0.02);
    VERIFY_WITHIN(getBytesPerIteration(simulated, MemoryLevel::L2), 64, 0.03);
    QCOMPARE(getLevelReason(simulated, MemoryLevel::L2),
             "conflicts: a stride of 2048 B through b uses only 2 of the 64 sets of L1");
  }

  void distinguishesWarmAndColdCaches() {
    for (const TrafficMethod method : {TrafficMethod::Model, TrafficMethod::Sampled}) {
      const auto run = [&](bool cold) {
        return analyze(parseFixtureKernel("daxpy.c"), {{"n", 8000}},
                       {.cold = cold, .method = method}, makeSandyBridge(), 1);
      };
      QCOMPARE(getLevelBytes(run(false), MemoryLevel::L3), 0);
      QCOMPARE(run(false).residentLevel, MemoryLevel::L2);
      VERIFY_WITHIN(getLevelBytes(run(true), MemoryLevel::Dram), 24 * 8000, 0.002);
    }
  }

  // Eight cores need eight sets of rows in the one L3, and read one copy of b between them.
  void threadsShareLastLevelCache() {
    for (const TrafficMethod method : {TrafficMethod::Model, TrafficMethod::Sampled}) {
      const auto atDram = [&](const char* file, const NamedSizes& sizes, int threads) {
        return getBytesPerIteration(analyze(parseFixtureKernel(file), sizes, {.method = method},
                                            makeSandyBridge(), threads),
                                    MemoryLevel::Dram);
      };
      const NamedSizes grid{{"rows", 8002}, {"cols", 400'000}};
      VERIFY_WITHIN(atDram("lecture_stencil.c", grid, 1), 12, 0.01);
      VERIFY_WITHIN(atDram("lecture_stencil.c", grid, 8), 20, 0.01);
      VERIFY_WITHIN(atDram("matmul.c", {{"n", 3000}}, 1), 8, 0.03);
      VERIFY_WITHIN(atDram("matmul.c", {{"n", 3000}}, 8), 1, 0.03);
    }
  }

  void idealCacheTransfersEachLineOnce() {
    const Machine machine = preset("opteron-x2-textbook").value();
    const Analysis product = analyze(parseFixtureKernel("matmul.c"), {{"n", 1000}}, {}, machine, 1);
    QCOMPARE(getLevelBytes(product, MemoryLevel::Dram), 32e6);
    QVERIFY(!product.traffic.levels[MemoryLevel::L2]);
    VERIFY_CONTAINS(product.traffic.assumptions.at(0), "ideal cache");

    // Row i of the triangle covers i / 8 + 1 lines, and x covers 100.
    const LoopNest triangle =
        parseNest("double f(double a[800][800], double x[800]) { double s = 0; for (int i = 0; i < "
                  "800; i++) for (int j = 0; j <= i; j++) s += a[i][j] * x[j]; return s; }");
    QCOMPARE(getLevelBytes(analyze(triangle, {}, {}, machine, 1), MemoryLevel::Dram),
             64.0 * (8 * 5050 + 100));
  }

  void appliesIndirectPattern() {
    const LoopNest nest =
        parseNest("double f(long n, const double x[n], const int at[n]) { double s "
                  "= 0; for (long i = 0; i < n; i++) s += x[at[i]]; return s; }");
    for (const TrafficMethod method : {TrafficMethod::Model, TrafficMethod::Sampled})
      for (const auto& [pattern, bytes, word] :
           {std::tuple{IndirectPattern::Sequential, 12.0, "sequential"},
            {IndirectPattern::Banded, 12.0, "banded"},
            {IndirectPattern::Random, 68.0, "random"}}) {
        const Analysis analysis =
            analyze(nest, {{"n", 500'000'000}}, {.indirect = pattern, .method = method},
                    makeSandyBridge(), 1);
        VERIFY_WITHIN(getBytesPerIteration(analysis, MemoryLevel::Dram), bytes, 0.02);
        VERIFY_CONTAINS(analysis.traffic.assumptions.back(), word);
      }
  }

  // The card's counters read 1,341,849,620 flops over 2,134,193,152 bytes.
  void predictsStencilTrafficOnH100() {
    const Machine gpu = preset("h100-sxm").value();
    for (const TrafficMethod method : {TrafficMethod::Model, TrafficMethod::Sampled})
      for (const Analysis& analysis :
           {analyze(parseFixtureKernel("lecture_stencil.c"), {{"rows", 16'384}, {"cols", 16'384}},
                    {.method = method}, gpu, {}),
            analyze(parseNest(gpuStencil), {{"n", 16'384}}, {.method = method}, gpu, {})}) {
        QCOMPARE(analysis.counts.flops, 1'341'849'620U);
        VERIFY_WITHIN(getLevelBytes(analysis, MemoryLevel::Dram), 2'134'193'152, 0.02);
      }
  }

  // 262,144 work-items are 32 rows of c, which share each row of b. A group of 32 x 32 shares both.
  void workItemsRunInLockstep() {
    Machine gpu = preset("h100-sxm").value();
    gpu.gpu.reset();
    gpu.caches.insert(gpu.caches.begin(), {MemoryLevel::L1, 131'072, 4, 64});
    const Analysis analysis = analyze(parseNest(gpuProduct), {{"n", 8192}}, modelOptions, gpu, {});
    VERIFY_WITHIN(getBytesPerIteration(analysis, MemoryLevel::Dram), 4.0 / 32, 0.03);
    VERIFY_WITHIN(getBytesPerIteration(analysis, MemoryLevel::L2), 8.0 / 32, 0.03);
    VERIFY_WITHIN(getBytesPerIteration(analyze(parseNest(gpuProduct), {{"n", 8192}}, {}, gpu, {}),
                                       MemoryLevel::Dram),
                  4.0 / 32, 0.03);
  }

  void kernelWithoutArraysHasNoTraffic() {
    const LoopNest nest = parseNest(
        "double f(int n) { double s = 1; for (int i = 0; i < n; i++) s *= 1.5; return s; }");
    for (const Machine& machine :
         {makeSandyBridge(), preset("sx-9").value(), preset("h100-sxm").value()})
      QCOMPARE(getLevelBytes(analyze(nest, {{"n", 100}}, {}, machine, 1), MemoryLevel::Dram), 0);
  }
};

RAFTER_TEST(TrafficTest)
#include "traffic_test.moc"
