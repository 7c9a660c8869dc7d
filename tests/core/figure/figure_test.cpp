#include "core/figure/edits.h"
#include "core/figure/hit_test.h"
#include "core/figure/interpolation.h"
#include "tests/core/figure/scenes.h"
#include "tests/support/test.h"

using namespace rafter;
using namespace rafter::figure;
using namespace rafter::test;

class FigureTest : public QObject {
  Q_OBJECT

  static Figure buildTestFigure(const Scene& scene) {
    return buildFigure(scene, evaluateNumericKernels(scene));
  }

  static RooflineLine findLine(const Figure& figure, const std::string& name) {
    const auto found = std::ranges::find(figure.lines, name, &RooflineLine::name);
    return found == figure.lines.end() ? RooflineLine{.value = 0} : *found;
  }

private slots:
  void positionsKernelsOnRoofline() {
    const Figure figure = buildTestFigure(
        makeTextbookScene({makeKernelAtIntensity("low", 0.5), makeKernelAtIntensity("high", 4)}));
    QCOMPARE(figure.findPrimaryMarker(1)->position.x, 0.5);
    QCOMPARE(figure.findPrimaryMarker(1)->position.y, 8.0);
    QCOMPARE(figure.findPrimaryMarker(2)->position, (DataPoint{4, 16}));
    QCOMPARE(figure.findPeakLine()->label, "Peak 16 GFLOP/s");
    QCOMPARE(describeIntensity(figure, 0.5).at(0), "min(16, 0.5 × 16) = 8 GFLOP/s");
  }

  void fp32KernelAlwaysGetsFp32Roof() {
    Scene scene = makeTextbookScene({makeKernelAtIntensity("float", 100, Precision::Fp32)});
    scene.machine = *preset("gtx-280");
    scene.view.precision = Precision::Fp64;
    const Figure figure = buildTestFigure(scene);
    QCOMPARE(figure.findPeakLine()->value, 78.0);
    QCOMPARE(figure.findPrimaryMarker(1)->position.y, 624.0);
    QCOMPARE(findLine(figure, "FP32 peak").value, 624.0);
    QCOMPARE(figure.findSlopeLine()->endValue, 624.0);
    QCOMPARE(figure.yTitle, "Performance (GFLOP/s)");
  }

  void showsCeilingsOnRequestAndHidesThemById() {
    Scene scene{.machine = *preset("opteron-x2")};
    QCOMPARE(buildTestFigure(scene).lines.size(), 2U);
    scene.view.ceilings = true;
    QCOMPARE(buildTestFigure(scene).lines.size(), 7U);
    for (const RooflineLine& line : listHideableLines(scene, {}))
      scene.view.hiddenLines.insert(line.key);
    QCOMPARE(buildTestFigure(scene).lines.size(), 2U);
  }

  void unitsChangeLabelsButNotPositions() {
    Scene scene = makeTextbookScene({makeKernelAtIntensity("a", 0.25)});
    scene.machine = *preset("xeon-e5-2680");
    const DataPoint before = buildTestFigure(scene).findPrimaryMarker(1)->position;
    scene.view.perCycle = scene.view.bytesPerFlop = true;
    const Figure figure = buildTestFigure(scene);
    QCOMPARE(figure.findPrimaryMarker(1)->position, before);
    QCOMPARE(figure.findPeakLine()->label, "FP64 peak 64 flop/cycle");
    QCOMPARE(describeIntensity(figure, 0.25).at(0), "min(64, 16.2 ÷ 4) = 4.05 flop/cycle");
  }

  void overlayHasSeparateBound() {
    Scene scene = makeTextbookScene({makeKernelAtIntensity("a", 0.25)});
    scene.machine = *preset("core-i7-920");
    scene.overlays = {*preset("sx-9")};
    const Figure figure = buildTestFigure(scene);
    QCOMPARE(figure.findPrimaryMarker(1)->position.y, 4.1);
    QCOMPARE(std::ranges::find(figure.markers, Marker::Kind::OnOverlay, &Marker::kind)->position.y,
             40.5);
  }

  void movedRoofKeepsRestorableBaseline() {
    Scene scene = makeTextbookScene({makeKernelAtIntensity("a", 0.25)});
    const Scene before = scene;
    const Figure first = buildTestFigure(scene);
    moveRoof(scene, first, *first.findSlopeLine(), 32.2);
    const Figure figure = buildTestFigure(scene);
    QCOMPARE(figure.findPrimaryMarker(1)->position.y, 8.0);
    QCOMPARE(findLine(figure, "DRAM before editing").label, "was 16 GB/s");
    QVERIFY(figure.machine.ends_with("edited"));
    restoreRoofs(scene);
    QVERIFY(scene == before);
  }

  void flagsPointAboveRoofWithCause() {
    Scene scene = makeTextbookScene();
    scene.pointSets = {makeSurveyPointSet({{"fine", MemoryLevel::Dram, 0.5, 8},
                                           {"cached", MemoryLevel::Dram, 0.5, 12},
                                           {"float", MemoryLevel::Dram, 8, 30}})};
    const Figure figure = buildTestFigure(scene);
    QVERIFY(!figure.markers.at(0).aboveRoof);
    QVERIFY(figure.markers.at(1).aboveRoof && figure.markers.at(2).aboveRoof);
    VERIFY_CONTAINS(figure.markers[1].note, "cache");
    VERIFY_CONTAINS(figure.markers[2].note, "precision");
  }

  void countsUnplottablePoints() {
    Scene scene = makeTextbookScene();
    scene.pointSets = {makeSurveyPointSet({{"a", MemoryLevel::Dram, 0, 1},
                                           {"b", MemoryLevel::Dram, 1, -1},
                                           {"c", MemoryLevel::Dram, std::nan(""), 1},
                                           {"d", MemoryLevel::Dram, 1, infiniteValue}})};
    const Figure figure = buildTestFigure(scene);
    QVERIFY(figure.markers.empty());
    VERIFY_CONTAINS(figure.legend.at(0).text, "4 points");
    QCOMPARE(figure.axes, buildTestFigure(makeTextbookScene()).axes);
  }

  void arrowShowsTimesWhenFlopsDiffer() {
    const auto makeKernel = [](double flops, double bytes) {
      NumericKernel numbers{.flops = flops};
      numbers.bytes[MemoryLevel::Dram] = bytes;
      return Kernel{.definition = numbers};
    };
    Scene scene =
        makeTextbookScene({makeKernel(4e9, 16e9), makeKernel(4e9, 8e9), makeKernel(8e9, 16e9)});
    scene.view.arrows = {{1, 2}, {1, 3}};
    const Figure figure = buildTestFigure(scene);
    const auto getArrowLabel = [&](KernelArrow arrow) {
      return std::ranges::find(figure.links, makeArrowKey(arrow), &Connector::key)->label;
    };
    QCOMPARE(getArrowLabel({1, 2}), (std::vector<std::string>{"2×"}));
    QCOMPARE(getArrowLabel({1, 3}), (std::vector<std::string>{"2× the GFLOP/s", "1 s → 1 s"}));
  }

  void concealedKernelAffectsOnlyAxes() {
    Scene scene = makeTextbookScene({makeKernelAtIntensity("far", 500)});
    const AxisRanges axes = buildTestFigure(scene).axes;
    scene.view.concealedKernelId = 1;
    const Figure figure = buildTestFigure(scene);
    QVERIFY(figure.markers.empty() && figure.links.empty());
    QCOMPARE(figure.axes, axes);
  }

  void interpolatesOnLogScale() {
    const Figure from = buildTestFigure(makeTextbookScene({makeKernelAtIntensity("a", 1.0 / 16)}));
    const Figure to = buildTestFigure(makeTextbookScene({makeKernelAtIntensity("a", 1)}));
    QCOMPARE(interpolateFigure(from, to, 0.5).findPrimaryMarker(1)->position.x, 0.25);
    QCOMPARE(interpolateFigure(from, to, 0.5).findPrimaryMarker(1)->position.y, 4.0);
    QVERIFY(interpolateFigure(from, to, 1) == to);
    QVERIFY(needsAnimation(from, to) && !needsAnimation(to, to));
  }

  void animatesNewRoofFromBelow() {
    Scene scene = makeTextbookScene();
    const Figure complete = buildTestFigure(scene);
    scene.machine.compute.clear();
    const Figure early = interpolateFigure(buildTestFigure(scene), complete, 0.3);
    QVERIFY(early.findPeakLine()->value < 8);
    QCOMPARE(early.findSlopeLine()->value, 16.0);
  }

  void renamedAxisShowsUnitOfData_data() {
    QTest::addColumn<QString>("title");
    QTest::addColumn<QString>("expected");
    const auto addRow = [](const char* title, const char* expected) {
      QTest::newRow(title) << title << expected;
    };
    addRow("Leistung", "Leistung (#)");
    addRow("Leistung (GFLOP/s)", "Leistung (#)");
    addRow("Größe [GFlops/sec]", "Größe [#]");
    addRow("Attainable TFLOPS", "Attainable #");
    addRow("Rate in flops per cycle, one socket", "Rate in #, one socket");
    addRow("Rate (million iterations/s)", "Rate (#)");
    addRow("Rate (10^9 flop/s)", "Rate (#)");
    addRow("Performance (GFLOP/s, FP32)", "Performance (#)");
    addRow("Speed (FLOPS)", "Speed (#)");
    addRow("Flops of loops/stencils (measured)", "Flops of loops/stencils (measured) (#)");
    addRow("Intensity (FLOPs/Byte)", "Intensity (#)");
    addRow("flop:DRAM byte ratio", "# ratio");
    addRow("Balance [B/flop]", "Balance [#]");
  }

  void renamedAxisShowsUnitOfData() {
    QFETCH(QString, title);
    QFETCH(QString, expected);
    const auto insertUnit = [&](const char* unit) {
      return QString(expected).replace('#', unit).toStdString();
    };
    Scene scene = makeTextbookScene();
    scene.view.xTitle = scene.view.yTitle = title.toStdString();
    QCOMPARE(buildTestFigure(scene).xTitle, insertUnit("flop/byte"));
    QCOMPARE(buildTestFigure(scene).yTitle, insertUnit("GFLOP/s"));
    scene.view.countIterations = scene.view.bytesPerFlop = true;
    QCOMPARE(buildTestFigure(scene).xTitle, insertUnit("byte/iteration"));
    QCOMPARE(buildTestFigure(scene).yTitle, insertUnit("billion iterations/s"));
  }
};

RAFTER_TEST(FigureTest)
#include "figure_test.moc"
