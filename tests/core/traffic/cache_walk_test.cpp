#include "core/traffic/walk/cache_walk.h"
#include "tests/core/traffic/kernels.h"

using namespace rafter;
using namespace rafter::test;

namespace {

CacheWalk buildStencilWalk(std::int64_t columns, std::optional<int> width = {}) {
  const LoopNest nest = parseFixtureKernel("lecture_stencil.c");
  return buildCacheWalk({nest, makeSandyBridge(), {}},
                        resolveSizes(nest, {{"rows", 4000}, {"cols", columns}}, 0).values, width);
}

// Where the line of the row above comes from, when the walk reaches it in the middle of the grid.
std::size_t findCacheServingRowAbove(const CacheWalk& walk) {
  const std::vector<WalkAccess>& step = walk.steps.at(4 * (walk.width - 2) + 7);
  return std::ranges::find(
             step, "now[4][8]",
             [&](const WalkAccess& access) { return walk.formatCellName(access.cell); })
      ->servedBy;
}

} // namespace

class CacheWalkTest : public QObject {
  Q_OBJECT

private slots:
  void preservesReuseOfFullSizeCaches() {
    QCOMPARE(findCacheServingRowAbove(buildStencilWalk(1000)), 0);
    QCOMPARE(findCacheServingRowAbove(buildStencilWalk(6000)), 1);
    QCOMPARE(findCacheServingRowAbove(buildStencilWalk(100'000)), 2);
    QCOMPARE(findCacheServingRowAbove(buildStencilWalk(3'000'000)), 3);
  }

  void widerGridOverflowsFixedCaches() {
    QCOMPARE(findCacheServingRowAbove(buildStencilWalk(6000, 64)), 3);
  }

  void cacheOccupancyEqualsCapacity() {
    const CacheWalk walk = buildStencilWalk(6000);
    QCOMPARE(std::ranges::count(walk.computeCellLevels(0), walk.caches.size()),
             std::ssize(walk.lineOfCell));
    QCOMPARE(std::ranges::count(walk.computeCellLevels(100), 0),
             walk.caches[0].lines * CacheWalk::lineCells);
  }

  void animatesEveryGalleryKernel() {
    for (const GalleryKernel& kernel : getGalleryKernels()) {
      if (kernel.group == "Pipelines") continue;
      const LoopNest nest = parseNest(kernel.source);
      const SizeValues sizes = resolveSizes(nest, kernel.sizes, 1U << 28U).values;
      const std::string errorText =
          captureErrorMessage([&] { buildCacheWalk({nest, makeSandyBridge(), {}}, sizes); });
      QVERIFY2(errorText.empty(), (kernel.id + ": " + errorText).c_str());
    }
  }

  void rejectsLargeFixedSizeArrays() {
    const LoopNest nest =
        parseNest("void f(float a[5000][5000]) { for (int i = 0; i < 5000; i++) for "
                  "(int j = 0; j < 5000; j++) a[i][j] += 1; }");
    VERIFY_CONTAINS(captureErrorMessage([&] { buildCacheWalk({nest, makeSandyBridge(), {}}, {}); }),
                    "animation limit of 20\u00a0000");
  }
};

RAFTER_TEST(CacheWalkTest)
#include "cache_walk_test.moc"
