#include "core/traffic/simulator/simulation.h"
#include "tests/core/traffic/kernels.h"
#include "tests/core/traffic/reference_simulator.h"

#include <cmath>
#include <format>
#include <random>

using namespace rafter;
using namespace rafter::test;

namespace {

// Generates nests in which every reference depends on the inner loop, so that none stays in a
// register.
class RandomCaseGenerator {
public:
  explicit RandomCaseGenerator(unsigned seed) : random_(seed) {}

  int nextIntUpTo(int maxValue) { return static_cast<int>(random_() % (maxValue + 1)); }
  int pickRandomChoice(std::initializer_list<int> choices) {
    return choices.begin()[nextIntUpTo(static_cast<int>(choices.size()) - 1)];
  }

  Machine makeMachine(int threads) {
    Machine result{.cores = threads};
    const bool sameLines = nextIntUpTo(3) > 0;
    int sets = pickRandomChoice({1, 2, 3, 8, 16, 64});
    for (const MemoryLevel level : {MemoryLevel::L1, MemoryLevel::L2, MemoryLevel::L3}) {
      const int line = sameLines ? 64 : pickRandomChoice({32, 64, 128});
      const int ways = pickRandomChoice({1, 2, 4, 8, 8, 11, 16, 20, 24, 32});
      result.caches.push_back({level, static_cast<std::uint64_t>(sets * ways * line), ways, line,
                               level == MemoryLevel::L3 ? pickRandomChoice({2, threads}) : 1});
      sets *= pickRandomChoice({2, 4, 5});
    }
    return result;
  }

  std::string makeKernelSource(bool rectangular) {
    row_ = pickRandomChoice({64, 100, 128, 131, 256, 512});
    stride_ = nextIntUpTo(3) == 0 ? 0 : pickRandomChoice({1, 1, 1, -1, 2, 3});
    const bool triangular = !rectangular && nextIntUpTo(3) == 0;
    std::string text = std::format("void kernel({0} *a, {0} *b, {1} *c) {{\n",
                                   nextIntUpTo(1) == 0 ? "float" : "double",
                                   nextIntUpTo(1) == 0 ? "float" : "double");
    text += std::format("for (int k = 0; k < {}; k++) for (int j = 0; j < {}; j++)\n",
                        1 + nextIntUpTo(6), 2 + nextIntUpTo(10));
    text += std::format("for (int i = {}; i < {}; i++) {{\n", triangular ? "3 * j" : "1",
                        12 + nextIntUpTo(150));
    for (int statement = nextIntUpTo(1); statement >= 0; --statement) {
      if (nextIntUpTo(5) == 0)
        text += std::array{"if (i % 3 == 1) ", "if (i > 2 * j + 5) ",
                           "if (i < 40 || j == 1) "}[nextIntUpTo(2)];
      text += makeArrayReference() + (nextIntUpTo(2) == 0 ? " += 1" : " = 1");
      for (int loads = 1 + nextIntUpTo(5); loads > 0; --loads) text += " + " + makeArrayReference();
      text += ";\n";
    }
    return text + "}}\n";
  }

private:
  std::string makeArrayReference() {
    const int stride = stride_ != 0 ? stride_ : pickRandomChoice({1, -1, 2, row_});
    const std::string inner = nextIntUpTo(15) == 0 ? std::array{"(i + 7) % 50", "i / 2",
                                                                "(i < 30 ? i : 30)"}[nextIntUpTo(2)]
                                                   : "i";
    const int offset =
        1024 + pickRandomChoice({0, 0, 1, -1, 4, 17}) + row_ * pickRandomChoice({0, 0, 1, -1, 2});
    return std::format("{}[{} * k + {} * j + {} * ({}) + {}]", "aabc"[nextIntUpTo(3)],
                       pickRandomChoice({0, 12 * row_}), pickRandomChoice({row_, row_, 1, 0}),
                       stride, inner, offset);
  }

  std::mt19937 random_;
  int row_ = 64;
  int stride_ = 1; // 0: each reference has its own
};

} // namespace

class SimulatorTest : public QObject {
  Q_OBJECT

private slots:
  void matchesReferenceSimulator() {
    for (unsigned seed = 1; seed <= 120; ++seed) {
      RandomCaseGenerator cases(seed);
      const int threads = cases.pickRandomChoice({1, 1, 1, 2, 3, 4});
      const Machine machine = cases.makeMachine(threads);
      const std::string text = cases.makeKernelSource(threads > 1);
      const LoopNest nest = parseNest(text);
      const TrafficOptions options{.method = TrafficMethod::Full,
                                   .threads = threads,
                                   .parallelLoops = {0},
                                   .cold = cases.nextIntUpTo(1) == 0,
                                   .writeAllocate = cases.nextIntUpTo(3) > 0,
                                   .explain = false};
      const Traffic actualTraffic =
          computeTraffic(nest, {}, computeCounts(nest, {}), machine, options);
      const std::vector<Transfers> expected = runReferenceSimulator(nest, machine, options);

      // The order of the last write-backs is unspecified, and a warm call's are counted when the
      // lines become dirty.
      double inFlight = 0;
      for (std::size_t cache = 0; cache < expected.size(); ++cache) {
        const Transfers& actual = actualTraffic.levels[allLevels[cache + 1]]->bytes;
        const double capacityBytes = static_cast<double>(machine.caches[cache].bytes) * threads;
        const std::string failureMessage =
            std::format("seed {}, L{}: {} {} {}, not {} {} {}\n{}", seed, cache + 1, actual.read,
                        actual.writeAllocated, actual.written, expected[cache].read,
                        expected[cache].writeAllocated, expected[cache].written, text);
        QVERIFY2(actual.read == expected[cache].read &&
                     actual.writeAllocated == expected[cache].writeAllocated,
                 failureMessage.c_str());
        QVERIFY2(std::abs(actual.written - expected[cache].written) <=
                     inFlight + (options.cold || cache == 0 ? 0 : capacityBytes),
                 failureMessage.c_str());
        inFlight += 4 * capacityBytes;
      }
    }
  }

  // The rows, the time steps and the long row each reach a steady state, which is not simulated.
  void skipsSteadyStatesExactly() {
    const Machine machine{.cores = 3,
                          .caches = {{MemoryLevel::L1, 512, 2},
                                     {MemoryLevel::L2, 1536, 4},
                                     {MemoryLevel::L3, 5120, 20, 64, 3}}};
    for (const auto& [outer, middle, inner, outerStride, middleStride] :
         {std::array{9, 12, 60, 0, 70},
          {2, 130, 40, 0, -43},
          {60, 3, 50, 192, 64},
          {1, 1, 9000, 0, 0}})
      for (const int threads : {1, inner < 1024 ? 3 : 1}) {
        const std::string text =
            std::format("void kernel(double *a, double *b) {{ for (int k = 0; k < {0}; k++) "
                        "for (int j = 0; j < {1}; j++) for (int i = 0; i < {2}; i++) "
                        "b[{3} * k + {4} * j + i + 9000] = a[{3} * k + {4} * j + i + 9000] + "
                        "a[{3} * k + {4} * j + i + 9070]; }}",
                        outer, middle, inner, outerStride, middleStride);
        const LoopNest nest = parseNest(text);
        const TrafficOptions options{.method = TrafficMethod::Full,
                                     .threads = threads,
                                     .parallelLoops = {0},
                                     .cold = true,
                                     .explain = false};
        const Traffic actual = computeTraffic(nest, {}, {}, machine, options);
        const std::vector<Transfers> expected = runReferenceSimulator(nest, machine, options);
        for (std::size_t cache = 0; cache < expected.size(); ++cache) {
          const Transfers& bytes = actual.levels[allLevels[cache + 1]]->bytes;
          QCOMPARE(bytes.read, expected[cache].read);
          QCOMPARE(bytes.writeAllocated, expected[cache].writeAllocated);
        }
        QCOMPARE(actual.levels[MemoryLevel::L2]->bytes.written, expected[0].written);
      }
  }

  // The plan has one nest for each stride, and the reference simulator runs the loops as written.
  void unrollsStagesExactly() {
    const Machine machine{.caches = {{MemoryLevel::L1, 1024, 2}, {MemoryLevel::L2, 6144, 3}}};
    const LoopNest nest =
        parseNest("void kernel(double *a, double *w) { for (int m = 2; m <= 2048; m *= 2) "
                  "for (int k = 0; k < 2048; k += m) for (int j = 0; j < m / 2; j++) "
                  "a[k + j] += w[j * (2048 / m)] * a[k + j + m / 2]; }");
    const TrafficOptions options{.method = TrafficMethod::Full, .cold = true, .explain = false};
    QCOMPARE(traffic::planAccesses(nest, {}, {}).root->body.size(), 11);
    const Traffic actual = computeTraffic(nest, {}, {}, machine, options);
    const std::vector<Transfers> expected = runReferenceSimulator(nest, machine, options);
    QCOMPARE(actual.levels[MemoryLevel::L2]->bytes.total(), expected[0].total());
    QCOMPARE(actual.levels[MemoryLevel::Dram]->bytes.read, expected[1].read);
  }

  void shardsSumToTheFullSimulation() {
    constexpr unsigned period = 16;
    const std::vector<traffic::CacheGeometry> caches{
        {.sets = period, .ways = 4}, {.level = MemoryLevel::L2, .sets = 48, .ways = 8}};
    std::vector<unsigned> residues(period);
    for (unsigned i = 0; i < period; ++i) residues[i] = 7 * i % period;
    for (unsigned seed = 1; seed <= 20; ++seed) {
      const traffic::AccessPlan plan = traffic::planAccesses(
          parseNest(RandomCaseGenerator(seed).makeKernelSource(false)), {}, {});
      const traffic::Simulation simulation(plan, caches, {});
      std::array<double, 2> bytes{};
      for (const auto& levels : simulation.simulateResidues(period, residues, 4, {}, {}))
        for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] += sumTransfers(levels[i]).total();
      const traffic::LevelTransfers expected = simulation.simulateAllSets(1, HUGE_VAL, {});
      QCOMPARE(bytes[0], sumTransfers(expected[0]).total());
      QCOMPARE(bytes[1], sumTransfers(expected[1]).total());
    }
  }

  // The tags of the second step do not fit in the packed entries of the caches. The 100 lines of
  // the first step stay cached: they are fetched and written once, and 100 others are fetched.
  void keepsLinesWhenTagsOutgrowTheEntries() {
    const LoopNest nest =
        parseNest("void f(double *a) { for (long t = 0; t < 2; t++) "
                  "for (long i = 0; i < 800; i++) a[i] += a[t * 4398046511104L + i]; }");
    QCOMPARE(
        getLevelBytes(analyze(nest, {}, {.cold = true}, makeSandyBridge(), 1), MemoryLevel::L2),
        3 * 6400);
  }

  // Each step reads one array, and fetches and writes the other: 24 B a point.
  void simulatesAMillionTimeStepsInFull() {
    const LoopNest nest = parseNest("void f(double u[2][1024][1024]) { "
                                    "for (int t = 0; t < 1000000; t++) "
                                    "for (int i = 0; i < 1024; i++) for (int j = 0; j < 1024; j++) "
                                    "u[(t + 1) % 2][i][j] = 2 * u[t % 2][i][j]; }");
    const Analysis analysis =
        analyze(nest, {}, {.method = TrafficMethod::Full}, makeSandyBridge(), 1);
    QCOMPARE(getBytesPerIteration(analysis, MemoryLevel::L3), 24);
  }

  // The band takes 4.6 MB of a 72 MB matrix, so it stays in the 20 MiB of L3.
  void keepsABandFromThePreviousCall() {
    const LoopNest nest = parseNest(
        "void f(int n, double a[n][n]) { for (int k = 0; k < n; k++) "
        "for (int i = k + 1; i < min(k + 90, n); i++) for (int j = k + 1; j < min(k + 90, n); j++) "
        "a[i][j] -= a[i][k] * a[k][j]; }");
    QCOMPARE(getLevelBytes(analyze(nest, {{"n", 3000}}, {.method = TrafficMethod::Full},
                                   makeSandyBridge(), 1),
                           MemoryLevel::Dram),
             0);
  }

  // The serial loop evicts the first thread's half of `a`, and the second thread keeps its half.
  void warmsThreadsThatAreIdleAtTheEnd() {
    const LoopNest nest = parseNest("double f(double *a, double *b) { double s = 0; "
                                    "for (int i = 0; i < 2048; i++) s += a[i]; "
                                    "for (int j = 0; j < 16777216; j++) s += b[j]; return s; }");
    const Traffic actual = computeTraffic(
        nest, {}, {}, {.cores = 2, .caches = {{MemoryLevel::L1, 32'768, 8}}},
        {.method = TrafficMethod::Full, .threads = 2, .parallelLoops = {0}, .explain = false});
    QCOMPARE(actual.levels[MemoryLevel::Dram]->bytes.total(), 8.0 * (1024 + 16'777'216));
  }

  void reportsProgressAndCanBeCancelled() {
    std::stop_source stop;
    std::vector<double> reports;
    const TaskContext context{stop.get_token(), [&](double fraction) {
                                reports.push_back(fraction);
                                if (reports.size() == 5) stop.request_stop();
                              }};
    QVERIFY_THROWS_EXCEPTION(
        CancelledError, analyze(parseFixtureKernel("matmul.c"), {{"n", 20'000}},
                                {.method = TrafficMethod::Full}, makeSandyBridge(), 1, context));
    QCOMPARE(reports.size(), 5);
    QVERIFY(std::ranges::is_sorted(reports) && reports.back() > 0 && reports.back() < 0.01);
  }

  void samplesTerabyteGrid() {
    const Analysis analysis =
        analyze(parseFixtureKernel("lecture_stencil.c"), {{"rows", 500'000}, {"cols", 500'000}}, {},
                makeSandyBridge(), 1);
    QCOMPARE(analysis.traffic.method, TrafficMethod::Sampled);
    VERIFY_WITHIN(getBytesPerIteration(analysis, MemoryLevel::L3), 20, 0.01);
    VERIFY_WITHIN(getBytesPerIteration(analysis, MemoryLevel::Dram), 12, 0.01);
  }

  void doesNotAliasDistantAddresses() {
    const LoopNest nest =
        parseNest("double f(double *a) { double s = 0; for (long i = 0; i < 1000; "
                  "i++) s += a[i * 4294967296L]; return s; }");
    QCOMPARE(
        getLevelBytes(analyze(nest, {}, {.cold = true}, makeSandyBridge(), 1), MemoryLevel::Dram),
        64'000);
  }
};

RAFTER_TEST(SimulatorTest)
#include "simulator_test.moc"
