#include "tests/core/pipeline/report_helpers.h"

#include <deque>
#include <format>
#include <random>

using namespace rafter;
using namespace rafter::test;

namespace {

// Sums rows of `first + growth * i` elements, into one total or through a subtotal.
struct RowSumKernel {
  int rows = 1;
  int first = 1;
  int growth = 0;
  bool serial = false;
  int load = 160;
  int add = 6;
  int subloopIi = 2;

  std::string generateSource() const {
    return std::format(
        "kernel void k(global const float *restrict x, float c) {{ float total = 0;\n"
        "for (int i = 0; i < {}; i++) {{ float row = 0;\n"
        "  for (int j = 0; j < {} + {} * i; j++) {} += x[j];\n"
        "  total += {}; }} }}",
        rows, first, growth, serial ? "total" : "row", serial ? "c" : "row");
  }

  Machine makeMachine() const {
    Machine fpgaMachine = getFpga2018Preset();
    fpgaMachine.fpga->values["global_load"].value = load;
    fpgaMachine.fpga->values["float_add"].value = add;
    fpgaMachine.fpga->values["subloop_ii"].value = subloopIi;
    return fpgaMachine;
  }

  // Ticks a clock. Iterations enter the inner pipeline one by one and leave it in order; the last
  // of a row then passes through the outer loop's adder.
  std::int64_t simulate() const {
    std::deque<std::int64_t> rowEnds;
    int entered = 0;
    int finished = 0;
    int waiting = 0;
    std::int64_t outerFree = 1;
    std::int64_t innerFree = 0;
    for (std::int64_t cycle = 0;; ++cycle) {
      if (!rowEnds.empty() && rowEnds.front() == cycle) {
        rowEnds.pop_front();
        if (++finished == rows) return cycle;
      }
      if (waiting == 0 && entered < rows && cycle >= outerFree && cycle >= innerFree &&
          (!serial || finished == entered)) {
        waiting = first + growth * entered++;
        outerFree = cycle + subloopIi;
      }
      if (waiting == 0 || cycle < innerFree) continue;
      innerFree = cycle + add;
      if (--waiting == 0) rowEnds.push_back(cycle + (1 + load + add) + add);
    }
  }
};

} // namespace

class NestSimulationTest : public QObject {
  Q_OBJECT

private slots:
  void cyclesMatchCycleAccurateSimulation() {
    std::mt19937 random(5);
    const auto nextUpTo = [&](unsigned maxValue) {
      return 1 + static_cast<int>(random() % maxValue);
    };
    for (int trial = 0; trial < 150; ++trial) {
      const RowSumKernel sums{1 + nextUpTo(20), 1 + nextUpTo(12), nextUpTo(3) - 1, nextUpTo(2) == 1,
                              nextUpTo(200),    nextUpTo(8),      nextUpTo(9)};
      const LoopReport report = buildReport(sums.generateSource(), 0, sums.makeMachine());
      QVERIFY2(report.cycles == sums.simulate(), std::format("{} against {}\n{}", *report.cycles,
                                                             sums.simulate(), sums.generateSource())
                                                     .c_str());
    }
  }

  void samplingIsAccurateForLargeTriangularNests() {
    const std::int64_t n = 1'000'000;
    const LoopReport report = buildReport(wrapInKernel(R"(for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
          for (int k = 0; k <= j; k++) { int t = key[k]; })"),
                                          n);
    VERIFY_WITHIN(*report.cycles, 1.0 * n * (n + 1) * (n + 2) / 6, 1e-4);
    VERIFY_CONTAINS(report.summary, "About");
  }

  void timelineShowsPipelineDrain() {
    const LoopReport report = buildReport(readFixtureSource("running_total.cl"), 16);
    const Timeline& timeline = report.findLoopWithDiagram(-1)->timeline;
    QCOMPARE(timeline.scheduled.batches.at(1).start - timeline.scheduled.batches[0].start,
             15 + 162 + 1);
    QCOMPARE(timeline.ideal.batches.at(1).start - timeline.ideal.batches[0].start, 16);
    QCOMPARE(timeline.scheduled.stalls.at(0).to - timeline.scheduled.stalls[0].from, 162);
    QVERIFY(timeline.ideal.stalls.empty());
    QCOMPARE(timeline.scheduled.countStartedBy(100), 16);
    QCOMPARE(timeline.ideal.countStartedBy(100), 64);
  }
};

RAFTER_TEST(NestSimulationTest)
#include "nest_simulation_test.moc"
