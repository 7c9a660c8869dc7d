#include "core/analysis/sweep.h"
#include "tests/core/traffic/kernels.h"
#include "tests/core/traffic/tiled_nests.h"

using namespace rafter;
using namespace rafter::test;

namespace {

constexpr std::array levelsBeyondL1{MemoryLevel::L2, MemoryLevel::L3, MemoryLevel::Dram};

double getTotalBytes(const Traffic& traffic, MemoryLevel level) {
  return traffic.levels[level].value().bytes.total();
}

std::string describeTiledCase(const TiledCase& tiledCase, MemoryLevel level) {
  return std::format("n = {}, B = {}, {} threads, at {}", tiledCase.size, tiledCase.blockSize,
                     tiledCase.threadCount, getLevelName(level));
}

void addTiledNestRows() {
  QTest::addColumn<std::size_t>("index");
  for (std::size_t index = 0; index < tiledNests.size(); ++index)
    QTest::newRow(tiledNests[index].name) << index;
}

} // namespace

class TiledModelTest : public QObject {
  Q_OBJECT

private slots:
  // Near a cache's capacity the two may fall on different sides of a step, so the model is compared
  // with the range of the simulator's results for smaller and larger caches.
  void modelStaysNearSimulator_data() { addTiledNestRows(); }
  void modelStaysNearSimulator() {
    QFETCH(const std::size_t, index);
    constexpr double tolerance = 1.25;
    const TiledNest& tiled = tiledNests[index];
    const LoopNest nest = parseNest(tiled.source());
    std::mt19937 random(index);
    for (int i = 0; i < 4; ++i) {
      const TiledCase tiledCase = generateTiledCase(tiled, random);
      const Traffic model = computeTiledTraffic(tiled, nest, tiledCase, TrafficMethod::Model);
      const Traffic smaller =
          computeTiledTraffic(tiled, nest, tiledCase, TrafficMethod::Full, 0.625);
      const Traffic larger = computeTiledTraffic(tiled, nest, tiledCase, TrafficMethod::Full, 1.6);
      for (const MemoryLevel level : levelsBeyondL1) {
        const double bytes = getTotalBytes(model, level);
        const auto [minBytes, maxBytes] =
            std::minmax({getTotalBytes(smaller, level), getTotalBytes(larger, level)});
        QVERIFY2(bytes >= minBytes / tolerance && bytes <= maxBytes * tolerance,
                 std::format("{}: model {}, simulator {} to {}",
                             describeTiledCase(tiledCase, level), bytes, minBytes, maxBytes)
                     .c_str());
      }
    }
  }

  // A cache fetches only what the cache inside it misses, and writes back only what that one wrote.
  void noLevelMovesMoreThanInnerLevel_data() { addTiledNestRows(); }
  void noLevelMovesMoreThanInnerLevel() {
    QFETCH(const std::size_t, index);
    constexpr double tolerance = 1.15;
    TiledNest tiled = tiledNests[index];
    tiled.maxSize *= 8;
    const LoopNest nest = parseNest(tiled.source());
    std::mt19937 random(index);
    for (int i = 0; i < 30; ++i) {
      const TiledCase tiledCase = generateTiledCase(tiled, random);
      const Traffic model =
          computeTiledTraffic(tiled, nest, tiledCase, TrafficMethod::Model, i % 2 == 0 ? 1 : 8);
      for (const auto& [inner, outer] :
           {std::pair{MemoryLevel::L2, MemoryLevel::L3}, {MemoryLevel::L3, MemoryLevel::Dram}})
        QVERIFY2(getTotalBytes(model, outer) <= tolerance * getTotalBytes(model, inner),
                 describeTiledCase(tiledCase, outer).c_str());
    }
  }

  // A point costs 16 B for b and 8 B for a, whose two halo rows a tile of B rows may read again.
  // The grid's boundary adds under 2%.
  void blockSizeSweepStaysWithinHaloBounds() {
    const LoopNest nest = parseNest(tiledNests[0].source());
    for (const int threadCount : {1, 2, 3, 8}) {
      const Analysis analysis =
          analyze(nest, {{"n", 300}, {"B", 4}}, {.method = TrafficMethod::Model}, makeSandyBridge(),
                  threadCount);
      QCOMPARE(analysis.threads, threadCount);
      const Sweep sweep = computeSweep(analysis, nest, {}, makeSandyBridge(), "B");
      QVERIFY(sweep.points.size() > 30);
      for (const SweepPoint& point : sweep.points) {
        const double bytes = point.bytesPerIteration[MemoryLevel::Dram];
        QVERIFY2(bytes >= 24 && bytes <= 1.02 * (24 + 16 / static_cast<double>(point.size)),
                 std::format("B = {}, {} threads: {} B", point.size, threadCount, bytes).c_str());
      }
    }
  }

  void guardedTilesMatchClippedTiles() {
    const auto computeBytes = [](const char* loops) {
      const TiledNest tiled{"", 0, 0, 0, twoMatrices, loops};
      return getTotalBytes(computeTiledTraffic(tiled, parseNest(tiled.source()), {300, 290, 1},
                                               TrafficMethod::Model),
                           MemoryLevel::L2);
    };
    const std::string outer = "for (int jj = 0; jj < n; jj += B) for (int i = 0; i < n; i++) ";
    const double expected =
        computeBytes((outer + "for (int j = jj; j < END(jj, n); j++) b[j][i] = a[i][j];").c_str());
    for (const char* inner : {"for (int j = jj; j < jj + B; j++) if (j < n) b[j][i] = a[i][j];",
                              "for (int j = 0; j < B; j++) { if (jj + j >= n) continue; b[jj + "
                              "j][i] = a[i][jj + j]; }"})
      VERIFY_WITHIN(computeBytes((outer + inner).c_str()), expected, 0.03);
  }
};

RAFTER_TEST(TiledModelTest)
#include "tiled_model_test.moc"
