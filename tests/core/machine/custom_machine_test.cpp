#include "core/machine/custom_machine.h"
#include "core/machine/levels.h"
#include "core/machine/machine_json.h"
#include "core/machine/presets.h"
#include "core/machine/roofs.h"
#include "core/machine/topology_layout.h"
#include "core/wording/machine_summary.h"
#include "tests/support/test.h"

using namespace rafter;

class CustomMachineTest : public QObject {
  Q_OBJECT

private slots:
  void peakAndBandwidthApplyToAnyPrecision() {
    const Machine machine = setDramBandwidth(setPeakRate({}, 48), 15);
    QCOMPARE(selectRoofs(machine, Precision::Fp32, 1).compute->gflops, 48.0);
    QCOMPARE(formatRoofs(machine), "48 GFLOP/s, 15 GB/s");
    VERIFY_CONTAINS(test::captureErrorMessage([] { setPeakRate({}, 0); }), "the peak must be");
  }

  void settingPeakScalesCeilings() {
    const Machine machine = setPeakRate(*preset("opteron-x4"), 147.2);
    QCOMPARE(selectRoofs(machine, Precision::Fp64, 8).computeCeilings.at(0).gflops, 73.6);
    VERIFY_CONTAINS(formatMachineSource(machine), "Edited");
  }

  void processorSpecGivesDataSheetPeak() {
    const ProcessorSpec spec{
        .clockGhz = 2.4, .cores = 20, .lanes = 8, .channels = 6, .megaTransfers = 2666};
    const Machine machine = applyProcessorSpec({}, spec);
    QCOMPARE(selectRoofs(machine, Precision::Fp64, 20).compute->gflops, 1536.0);
    QCOMPARE(selectRoofs(machine, Precision::Fp32, 20).compute->gflops, 3072.0);
    QCOMPARE(selectRoofs(machine, Precision::Fp64, 20).computeCeilings.at(1).gflops, 192.0);
    QCOMPARE(machine.bandwidth.at(0).gbs, 127.968);
    VERIFY_CONTAINS(machine.source, "2.4 GHz × 20 cores × 8 lanes × 2 pipes × 2 for FMA = 1536");
  }

  void machineRoundTripsAtAnyCoreCount() {
    for (const Machine& original : getPresets())
      for (const int cores : {1, 3, 64}) {
        const Machine machine = setCoreCount(original, cores);
        QVERIFY(machineFromJson(machineToJson(machine), "m") == machine);
        QCOMPARE(selectRoofs(machine, Precision::Fp64, cores).bandwidth[MemoryLevel::Dram]->gbs,
                 selectRoofs(original, Precision::Fp64, original.cores)
                     .bandwidth[MemoryLevel::Dram]
                     ->gbs);
      }
  }

  void computesTopologyLayoutForPreset() {
    const TopologyLayout layout = computeTopologyLayout(*preset("opteron-x4"));
    QCOMPARE(layout.columnCount, 8);
    QCOMPARE(formatTopologyRow(layout.rows.at(1)), "2 × 2 MiB");
    QCOMPARE(layout.rows.at(1).boxes.at(1).firstColumn, 4);
    QCOMPARE(formatTopologyRow(layout.rows.back()), "8 cores");
  }

  void plateausUseSingleCoreRates() {
    const std::vector<Plateau> plateaus = computePlateaus(*preset("xeon-e5-2680"));
    QCOMPARE(plateaus.size(), 4U);
    QCOMPARE(plateaus[1].minBytes, 32768.0);
    QCOMPARE(plateaus[1].maxBytes, 262144.0);
    QCOMPARE(plateaus[1].gbs, 55.11);
    QVERIFY(computePlateaus(*preset("opteron-x4")).empty());
  }

  void plateauPrefersSizeCurveOverRoof() {
    Machine machine{.caches = {{.level = MemoryLevel::L1, .bytes = 32768}}};
    machine.bandwidth = {{MemoryLevel::L1, "load", 1, 200}, {MemoryLevel::L1, "triad", 1, 280}};
    QCOMPARE(computePlateaus(machine).at(0).gbs, 280.0);
    machine.sizeCurve = {{16384, 195}};
    QCOMPARE(computePlateaus(machine).at(0).gbs, 195.0);
  }

  void reportMarksUnstableRates() {
    Machine machine = loadMachine(test::getSourcePath("tests/core/machine/fixtures/format_1.json"));
    machine.bandwidth[1].isUnstable = true;
    const std::string report = formatMachineReport(machine);
    for (const char* part :
         {"13 ±20%?", "78 ±1%", "on battery", "Unstable: DRAM", "pins (reference)"})
      VERIFY_CONTAINS(report, part);
  }
};

RAFTER_TEST(CustomMachineTest)
#include "custom_machine_test.moc"
