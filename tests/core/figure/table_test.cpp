#include "core/figure/table.h"
#include "tests/core/figure/scenes.h"
#include "tests/support/test.h"

using namespace rafter;
using namespace rafter::figure;
using namespace rafter::test;

class TableTest : public QObject {
  Q_OBJECT

private slots:
  void escapesNamesInCsv() {
    const Scene scene =
        makeTextbookScene({makeKernelAtIntensity("=1+1", 0.5), makeKernelAtIntensity("a, \"b\"", 4),
                           makeKernelAtIntensity("<b>a & b</b>", 2)});
    QCOMPARE(exportPlottedCsv(scene, evaluateNumericKernels(scene)),
             "kind,name,level,intensity (flop/byte),GFLOP/s,GB/s,seconds,note\n"
             "roof,Peak,,,16,,,any precision\n"
             "roof,DRAM,DRAM,,,16,,\n"
             "bound,'=1+1,DRAM,0.5,8,,,\n"
             "bound,\"a, \"\"b\"\"\",DRAM,4,16,,,\n"
             "bound,<b>a & b</b>,DRAM,2,16,,,\n");
  }

  void exportIgnoresDisplayUnits() {
    Scene scene = makeTextbookScene({makeKernelAtIntensity("a", 0.25)});
    scene.machine = *preset("xeon-e5-2680");
    scene.overlays = {*preset("xeon-e5-2690v2")};
    const Json plain = exportPlottedJson(scene, evaluateNumericKernels(scene));
    QCOMPARE(plain["roofs"][0]["gflops"].get<double>(), 172.8);
    QCOMPARE(plain["points"][0]["gflops"].get<double>(), 43.77 / 4);
    scene.view.perCycle = scene.view.bytesPerFlop = true;
    QVERIFY(exportPlottedJson(scene, evaluateNumericKernels(scene)) == plain);
  }

  void exportsEveryScatterPoint() {
    Scene scene = makeTextbookScene();
    scene.pointSets = {RandomSceneGenerator(1).makePoints(500)};
    QCOMPARE(exportPlottedJson(scene, {})["points"].size(), 500U);
  }
};

RAFTER_TEST(TableTest)
#include "table_test.moc"
