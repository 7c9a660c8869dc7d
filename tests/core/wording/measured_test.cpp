#include "core/document/stored_message.h"
#include "core/wording/measured.h"
#include "tests/support/test.h"

using namespace rafter;

class MeasuredTest : public QObject {
  Q_OBJECT
  using Validity = MeasuredPoint::Validity;

  Machine machine;
  Kernel kernel;
  Analysis analysis;

  Measurement& measurement() { return kernel.measurements.front(); }
  MeasuredPoint evaluateFirstPoint() const {
    return evaluateMeasurements(kernel, &analysis, machine).at(0);
  }

private slots:
  // 1 GFLOP and 8 GB in a second, on one core of four: its bound is 10 / 8 = 1.25 GFLOP/s.
  void init() {
    machine = {.name = "Laptop", .fingerprint = "laptop", .cores = 4};
    machine.compute = {{.name = "peak", .threads = 4, .gflops = 100}};
    machine.bandwidth = {{MemoryLevel::Dram, "load", 1, 10, 0.05},
                         {MemoryLevel::Dram, "load", 4, 20, 0.05}};
    const KernelSource source{.text = "code"};
    kernel = {.definition = source};
    kernel.measurements = {{.sizes = {{"n", 5}},
                            .codeHash = computeCodeHash(source),
                            .machineFingerprint = "laptop",
                            .seconds = 1,
                            .flops = 1e9,
                            .bytes = {{8e9, 0, 0, 8e9}}}};
    analysis = {.sizes = {{"n", 5}}, .threads = 4};
  }

  void comparesSerialCodeWithOneCore() {
    QCOMPARE(evaluateFirstPoint().validity, Validity::Current);
    QVERIFY(evaluateFirstPoint().hasOwnRoofs);
    QCOMPARE(evaluateFirstPoint().intensity[MemoryLevel::Dram], 0.125);
    QCOMPARE(evaluateFirstPoint().label, "measured 1 (80% of one core's bound)");
    measurement().threads = 4;
    QVERIFY(!evaluateFirstPoint().hasOwnRoofs);
    QCOMPARE(evaluateFirstPoint().label, "measured 1 (40% of the bound)");
  }

  void codeHashKeepsOperatorsAndColumnsOutsideCFamily() {
    const auto hash = [](const char* text, const char* file) {
      return computeCodeHash({.text = text, .file = file});
    };
    QVERIFY(hash("m = n // 2", "a.py") != hash("m = n // 4", "a.py"));
    QVERIFY(hash("c = 1", "a.f") != hash("      c = 1", "a.f"));
    QCOMPARE(hash("m = n; // 2", "a.c"), hash("m = n; // 4", "a.c"));
  }

  void becomesStaleWhenInputChanges() {
    const auto isStaleAfter = [this](const std::function<void()>& change) {
      init();
      change();
      return evaluateFirstPoint().validity == Validity::Stale &&
             !evaluateFirstPoint().boundFraction;
    };
    QVERIFY(isStaleAfter([this] { kernel.definition = KernelSource{.text = "other code"}; }));
    QVERIFY(isStaleAfter([this] { measurement().headersHash = "other headers"; }));
    QVERIFY(!isStaleAfter([this] { measurement().headersHash = analysis.headersHash = "same"; }));
    QVERIFY(isStaleAfter([this] { analysis.sizes["n"] = 6; }));
    QVERIFY(isStaleAfter([this] { kernel.sizes["n"] = 6; }));
    QVERIFY(isStaleAfter([this] { machine.isEdited = true; }));
    QVERIFY(!isStaleAfter([this] { kernel.name = "renamed"; }));
  }

  void showsNoRateForUncountedFlops() {
    analysis.counts.minFlops = 0;
    QVERIFY(!evaluateFirstPoint().gflops && !evaluateFirstPoint().boundFraction);
    VERIFY_CONTAINS(evaluateFirstPoint().explanation, "only the time is known");
    measurement().workOrigin = WorkOrigin::Instrumentation;
    QCOMPARE(evaluateFirstPoint().gflops, 1);
  }

  void hasNoBoundOnAnotherMachine() {
    for (const char* fingerprint : {"desktop", ""}) {
      machine.fingerprint = fingerprint;
      QCOMPARE(evaluateFirstPoint().validity, Validity::OtherMachine);
      QVERIFY(!evaluateFirstPoint().bound.seconds && !evaluateFirstPoint().boundFraction);
      VERIFY_CONTAINS(evaluateFirstPoint().label, "another machine");
    }
  }

  void flagsPointAboveBoundBeyondSpread() {
    measurement().seconds = 0.8 / 1.04;
    QVERIFY(!evaluateFirstPoint().aboveBound);
    measurement().seconds = 0.8 / 1.2;
    QVERIFY(evaluateFirstPoint().aboveBound);
    VERIFY_CONTAINS(evaluateFirstPoint().explanation, "a real cache did better than LRU");
    measurement().seconds = 1e-6;
    VERIFY_CONTAINS(evaluateFirstPoint().explanation, "the compiler removed dead code");
    analysis.counts.assumptions = {{.id = "counts.data-branch-equal"}};
    VERIFY_CONTAINS(evaluateFirstPoint().explanation, "skip");
  }

  void attributesExcessToBusyProbe() {
    measurement().seconds = 0.8 / 1.2;
    machine.conditions = {{.kind = ConditionKind::Busy}};
    analysis.roofs = selectRoofs(machine, Precision::Fp64, 4);
    VERIFY_CONTAINS(evaluateFirstPoint().explanation,
                    "the roofs were measured while the computer was busy");
  }

  void attributesGapToLoadOnlyIfRoofWasDegraded() {
    measurement().seconds = 2;
    measurement().expectedSeconds = 1;
    measurement().expectedCeiling = makeVerbatimMessage("DRAM bandwidth");
    measurement().roofCheck = {.level = MemoryLevel::Dram, .roofRate = 10, .measuredRate = 9.8};
    VERIFY_CONTAINS(evaluateFirstPoint().explanation, "what the model leaves out");
    VERIFY_CONTAINS(evaluateFirstPoint().explanation,
                    "DRAM bandwidth measured 9.8 GB/s, 98% of the probe's 10 GB/s.");
    measurement().roofCheck = {MemoryLevel::Dram, 10, 5, true, 1.9};
    VERIFY_CONTAINS(evaluateFirstPoint().explanation, "other load on the host accounts for");
    VERIFY_CONTAINS(evaluateFirstPoint().explanation, "the estimate is 1.9 s per call");
    measurement().seconds = 8; // far more than the load explains
    VERIFY_CONTAINS(evaluateFirstPoint().explanation, "what the model leaves out");
  }

  void explainsGapToBound() {
    measurement().seconds = 4;
    measurement().expectedSeconds = 3.9;
    measurement().expectedCeiling = makeVerbatimMessage("the recurrence");
    QCOMPARE(evaluateFirstPoint().explanation,
             "It reached 20% of the bound for one core: about what is expected "
             "from the recurrence.");
    measurement().settings.flags = {"-O0"};
    QCOMPARE(evaluateFirstPoint().build, "-O0");
    VERIFY_CONTAINS(evaluateFirstPoint().explanation, "unoptimised");
  }

  void collectsOnlyValidSweepPoints() {
    Measurement point = measurement();
    point.isSweepPoint = true;
    analysis.sizes["m"] = 3;
    for (const auto& [n, m] : {std::pair{20, 3}, {10, 3}, {30, 4}}) {
      point.sizes = {{"n", n}, {"m", m}};
      kernel.measurements.push_back(point);
    }
    const auto points = collectMeasuredSweep(kernel, analysis, machine, "n");
    QCOMPARE(points.size(), 2U);
    QCOMPARE(points[0].size, 10);
    QCOMPARE(evaluateMeasurements(kernel, &analysis, machine).size(), 1U);
    machine.fingerprint = "desktop";
    QVERIFY(collectMeasuredSweep(kernel, analysis, machine, "n").empty());
  }
};

RAFTER_TEST(MeasuredTest)
#include "measured_test.moc"
