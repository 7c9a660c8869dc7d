#include "core/dependence/parallel.h"
#include "core/kernel/sizes.h"
#include "core/traffic/sampler/level_sampler.h"
#include "core/traffic/traffic_query.h"
#include "tests/core/traffic/kernels.h"

using namespace rafter;
using namespace rafter::test;

namespace {

// Small caches, so that calls which a test can run whole are still long enough to be sampled.
Machine makeSmallCacheMachine() {
  return {.cores = 4,
          .caches = {{MemoryLevel::L1, 4096, 4},
                     {MemoryLevel::L2, 32'768, 8},
                     {MemoryLevel::L3, 524'288, 8, 64, 4}}};
}

constexpr const char* timeLoop = R"(
void heat(int steps, int n, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) b[i][j] = a[i][j] + a[i - 1][j] + a[i + 1][j];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i][j] = b[i][j - 1] + b[i][j + 1];
  }
})";

constexpr const char* elimination = R"(
void eliminate(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
})";

constexpr const char* twoBuffers = R"(
void swap(int steps, int n, float u[2][n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        u[(t + 1) % 2][i][j] = u[t % 2][(i + 1) % n][j] + u[t % 2][i][(j + 1) % n];
})";

constexpr const char* factorization = R"(
void factorise(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < i; k++)
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
})";

constexpr const char* byColumns = R"(
void multiply(int m, int n, const double a[restrict m][m], double b[restrict m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = i + 1; k < m; k++) b[i][j] += a[k][i] * b[k][j];
})";

constexpr const char* recurrence = R"(
void recur(int steps, int n, const double a[n][n], double p[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++) p[i][j] = p[i][j - 1] * a[i][j];
})";

constexpr const char* tenPlanes = R"(
#define PAIR(q) a[q][i] * a[q + 1][i]
void gather(int n, const double a[10][n], double b[n]) {
  for (int i = 0; i < n; i++) b[i] = PAIR(0) + PAIR(2) + PAIR(4) + PAIR(6) + PAIR(8);
})";

constexpr const char* butterflies = R"(
void transform(int n, double _Complex *a, const double _Complex *w) {
  for (int m = 2; m <= n; m *= 2)
    for (int k = 0; k < n; k += m)
      for (int j = 0; j < m / 2; j++) {
        double _Complex t = w[j * (n / m)] * a[k + j + m / 2], u = a[k + j];
        a[k + j] = u + t;
        a[k + j + m / 2] = u - t;
      }
})";

constexpr const char* chainOrder = R"(
void order(int n, int m[n][n]) {
  for (int d = 1; d < n; d++)
    for (int i = 0; i < n - d; i++)
      for (int k = i; k < i + d; k++) m[i][i + d] += m[i][k] * m[k + 1][i + d];
})";

constexpr const char* blockedBodies = R"(
void attract(int n, double *restrict x, double *restrict y, double *restrict m, double *restrict a) {
  for (int J = 0; J < n; J += 1500)
    for (int i = 0; i < n; i++)
      for (int j = J; j < min(J + 1500, n); j++) a[i] += m[j] / (x[i] - x[j] + y[i] - y[j]);
})";

constexpr const char* triangularProduct = R"(
void multiply(int n, float a[restrict n][n], float c[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j <= i; j++) c[i][j] += a[i][k] * a[k][j];
})";

constexpr const char* prefixSum = R"(
void scan(int n, double *a) {
  for (int d = 1; d < n; d *= 2)
    for (int i = 2 * d - 1; i < n; i += 2 * d) a[i] += a[i - d];
  for (int d = n / 4; d > 0; d /= 2)
    for (int i = 3 * d - 1; i < n; i += 2 * d) a[i] += a[i - d];
})";

Machine makeMachine(int coreCount, std::uint64_t l2Bytes, int l2Ways, std::uint64_t l3Bytes,
                    int l3CoreCount) {
  return {.cores = coreCount,
          .caches = {{MemoryLevel::L1, 32'768, 8},
                     {MemoryLevel::L2, l2Bytes, l2Ways},
                     {MemoryLevel::L3, l3Bytes, 16, 64, l3CoreCount}}};
}

// Returns the traffic of cache `cacheIndex` from windows alone, which a short call does not need.
traffic::SimulatedTraffic sampleWindows(const LoopNest& nest, const NamedSizes& sizes,
                                        const Machine& machine, int threads,
                                        std::size_t cacheIndex) {
  constexpr double budget = 7e7;
  const SizeValues values = resolveSizes(nest, sizes, 1).values;
  const traffic::TrafficQuery query(
      nest, machine,
      {.threads = threads,
       .parallelLoops = threads > 1 ? findParallelism(nest, values).loops : std::vector<int>()});
  const traffic::AccessPlan plan = query.buildPlan(values, 0);
  const traffic::ReferenceClasses classes(plan);
  const traffic::SimulationOptions options{.threads = threads};
  const TaskContext context;
  traffic::LevelSampler sampler(plan, classes, std::span(query.caches()).first(cacheIndex + 1),
                                computeModeledRange(plan, query.caches()[cacheIndex], options),
                                options, budget, context);
  sampler.takeFirstSample();
  if (!sampler.isConfirmed()) sampler.takeRemainingSamples(budget);
  return sampler.getResult().value();
}

} // namespace

class TrafficSamplingTest : public QObject {
  Q_OBJECT

private slots:
  void matchesFullSimulation_data() {
    QTest::addColumn<QString>("kernel");
    QTest::addColumn<NamedSizes>("sizes");
    QTest::addColumn<int>("threads");
    const auto row = [](const char* name, const char* kernel, const NamedSizes& sizes,
                        int threads) { QTest::newRow(name) << kernel << sizes << threads; };
    row("time loop", timeLoop, {{"steps", 24}, {"n", 400}}, 1);
    row("a time loop that just fills a cache", timeLoop, {{"steps", 100}, {"n", 184}}, 4);
    row("triangular", elimination, {{"n", 330}}, 4);
    row("a triangle that stays cached", factorization, {{"n", 330}}, 1);
    row("narrow strips of columns", byColumns, {{"m", 320}, {"n", 76}}, 4);
    row("remainders", twoBuffers, {{"steps", 21}, {"n", 800}}, 4);
    row("stores ahead of loads", recurrence, {{"steps", 40}, {"n", 450}}, 4);
    row("columns", "matmul_naive", {{"n", 170}}, 1);
    row("a shared cache just filled", "matmul_reordered", {{"n", 244}}, 4);
    row("one core's cache just filled", "matmul_reordered", {{"n", 256}}, 1);
    row("tiles that just fill a cache", "matmul_blocked", {{"n", 150}, {"block", 36}}, 4);
    row("clipped blocks", "matmul_blocked", {{"n", 150}, {"block", 28}}, 1);
    row("conflicts", "matmul_naive", {{"n", 160}}, 4);
    row("more streams in a set than ways", tenPlanes, {{"n", 1 << 19}}, 1);
    row("transpose", "transpose", {{"n", 2000}}, 4);
    row("planes", "twenty_seven_point", {{"m", 70}, {"n", 130}}, 4);
    row("twiddle factors in a few sets", butterflies, {{"n", 1 << 17}}, 4);
    row("indirect", "spmv_csr", {{"n", 60'000}}, 1);
  }

  void matchesFullSimulation() {
    QFETCH(const QString, kernel);
    QFETCH(const NamedSizes, sizes);
    QFETCH(const int, threads);
    const LoopNest nest = kernel.contains('{') ? parseNest(kernel.toStdString())
                                               : parseGalleryKernel(kernel.toStdString());
    const Analysis sampled = analyze(nest, sizes, {}, makeSmallCacheMachine(), threads);
    const Analysis full =
        analyze(nest, sizes, {.method = TrafficMethod::Full}, makeSmallCacheMachine(), threads);
    for (const MemoryLevel level : {MemoryLevel::L2, MemoryLevel::L3, MemoryLevel::Dram}) {
      VERIFY_WITHIN(getLevelBytes(sampled, level), getLevelBytes(full, level), 0.05);
      const auto allocated = [level](const Analysis& analysis) {
        return analysis.traffic.levels[level]->bytes.writeAllocated;
      };
      QVERIFY(std::abs(allocated(sampled) - allocated(full)) <= 0.05 * getLevelBytes(full, level));
    }
    for (std::size_t cache = 0; cache < 3; ++cache) {
      const traffic::SimulatedTraffic windows =
          sampleWindows(nest, sizes, makeSmallCacheMachine(), threads, cache);
      const double bytes = sumTransfers(windows.arrays).total();
      const double expected = getLevelBytes(full, allLevels[cache + 1]);
      QCOMPARE_LE(windows.relativeError, 1.5); // that of a coarse sample, which is the widest
      if (windows.relativeError <= 0.05)
        VERIFY_WITHIN(bytes, expected, 0.05);
      else // the stated range holds the value
        QCOMPARE_LE(std::max(bytes, expected),
                    (1 + windows.relativeError) * std::min(bytes, expected));
    }
  }

  void matchesFullSimulationOnLargeCaches_data() {
    QTest::addColumn<QString>("kernel");
    QTest::addColumn<int>("size");
    QTest::addColumn<int>("threads");
    const auto row = [](const char* name, const char* kernel, int size, int threads) {
      QTest::newRow(name) << kernel << size << threads;
    };
    row("a diagonal that just fills L2", chainOrder, 460, 1);
    row("blocks that move little through L2", blockedBodies, 9000, 4);
    row("a triangle that overflows the last cores' L2", triangularProduct, 500, 128);
    row("an FFT on 128 cores", butterflies, 1 << 20, 128);
    row("strides of every power of two", prefixSum, 1 << 24, 128);
  }

  void matchesFullSimulationOnLargeCaches() {
    QFETCH(const QString, kernel);
    QFETCH(const int, size);
    QFETCH(const int, threads);
    const LoopNest nest = parseNest(kernel.toStdString());
    const Machine machine = threads > 4 ? makeMachine(128, 1U << 20U, 8, 32U << 20U, 8)
                                        : makeMachine(4, 256U << 10U, 4, 8U << 20U, 4);
    const Analysis sampled = analyze(nest, {{"n", size}}, {}, machine, threads);
    const Analysis full =
        analyze(nest, {{"n", size}}, {.method = TrafficMethod::Full}, machine, threads);
    for (const MemoryLevel level : {MemoryLevel::L2, MemoryLevel::L3})
      VERIFY_WITHIN(getLevelBytes(sampled, level), getLevelBytes(full, level), 0.05);
    const double expected = getLevelBytes(full, MemoryLevel::Dram);
    if (const std::optional<ByteRange>& range = sampled.traffic.levels[MemoryLevel::Dram]->range)
      QVERIFY(range->low <= expected && expected <= range->high && range->high <= 4 * range->low);
    else
      VERIFY_WITHIN(getLevelBytes(sampled, MemoryLevel::Dram), expected, 0.05);
  }

  // 77 MB in 64 MiB of L3 and 32 MiB of private caches, which keep a part of them between calls.
  void keepsPrivateCachesInARefinedSample() {
    const LoopNest nest =
        parseNest("void transpose(int n, double a[restrict n][n], double b[restrict n][n]) { "
                  "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) b[j][i] = a[i][j]; }");
    const Machine machine = makeMachine(32, 1U << 20U, 16, 64U << 20U, 32);
    const NamedSizes sizes{{"n", 2200}};
    const Analysis full = analyze(nest, sizes, {.method = TrafficMethod::Full}, machine, 32);
    VERIFY_WITHIN(sumTransfers(sampleWindows(nest, sizes, machine, 32, 2).arrays).total(),
                  getLevelBytes(full, MemoryLevel::Dram), 0.05);
  }

  // 240 x 240 tiles, of which one takes 450 KiB: L2 fetches one of a and one of b for each step of
  // K2, and fetches and writes one of c for all of them.
  void samplesNineLoopsOn128Cores() {
    const LoopNest nest = parseNest(R"(
void multiply(int n, double a[restrict n][n], double b[restrict n][n], double c[restrict n][n]) {
#pragma omp parallel for
  for (int I2 = 0; I2 < n; I2 += 240) for (int J2 = 0; J2 < n; J2 += 240)
  for (int K2 = 0; K2 < n; K2 += 240)
    for (int I = I2; I < I2 + 240; I += 24) for (int J = J2; J < J2 + 240; J += 24)
    for (int K = K2; K < K2 + 240; K += 24)
      for (int i = I; i < I + 24; i++) for (int k = K; k < K + 24; k++)
      for (int j = J; j < J + 24; j++) c[i][j] += a[i][k] * b[k][j];
})");
    const Machine machine{.cores = 128,
                          .caches = {{MemoryLevel::L1, 49'152, 12},
                                     {MemoryLevel::L2, 4U << 20U, 16},
                                     {MemoryLevel::L3, 480U << 20U, 16, 64, 128}}};
    constexpr double tileCount = 129;
    const auto analyzeProduct = [&] { return analyze(nest, {{"n", 129 * 240}}, {}, machine, 128); };
    const Analysis analysis = analyzeProduct();
    QCOMPARE(analysis.traffic.method, TrafficMethod::Sampled);
    VERIFY_WITHIN(getLevelBytes(analysis, MemoryLevel::L3),
                  tileCount * tileCount * (2 * tileCount + 2) * 240 * 240 * 8, 0.05);
    QCOMPARE(getLevelBytes(analyzeProduct(), MemoryLevel::Dram),
             getLevelBytes(analysis, MemoryLevel::Dram));
  }

  void statesARangeIfTheBudgetIsTooSmall() {
    const Traffic traffic = computeTraffic(parseNest(elimination), {3000}, {}, makeSandyBridge(),
                                           {.budgetFraction = 0.003});
    QVERIFY(std::ranges::contains(traffic.assumptions, "traffic.modeled-range", &Message::id) ||
            std::ranges::contains(traffic.assumptions, "traffic.sampled-range", &Message::id));
    const LevelTraffic& level = *traffic.levels[MemoryLevel::Dram];
    QVERIFY(level.range);
    QVERIFY(level.range->low <= level.bytes.total() && level.bytes.total() <= level.range->high);
  }
};

RAFTER_TEST(TrafficSamplingTest)
#include "sampling_test.moc"
