#include "core/machine/roofs.h"
#include "core/workspace/machines.h"
#include "tests/support/test.h"

using namespace rafter;

class MachineFilesTest : public QObject {
  Q_OBJECT

  static double resolvePeak(const std::string& fixture, std::optional<int> threadCount = {}) {
    const auto path = test::getSourcePath("tests/core/formats/fixtures/" + fixture);
    return selectRoofs(resolveMachine(path.string(), {}, threadCount), Precision::Fp64, 1)
        .compute.value()
        .gflops;
  }

private slots:
  void resolvesEmpiricalRooflineFile() { QCOMPARE(resolvePeak("ert.json"), 200.5); }

  void selectsAdvisorRoofsByThreadCount() {
    QCOMPARE(resolvePeak("advisor_roofs.csv"), 640.0);
    QCOMPARE(resolvePeak("advisor_roofs.csv", 1), 40.0);
  }

  void rejectsFileWithoutRoofs() {
    VERIFY_CONTAINS(test::captureErrorMessage([] { resolvePeak("points.csv"); }), "has no roof");
  }
};

RAFTER_TEST(MachineFilesTest)
#include "machine_files_test.moc"
