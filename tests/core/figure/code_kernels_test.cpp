#include "core/document/measurement.h"
#include "tests/core/figure/scenes.h"
#include "tests/support/parse.h"
#include "tests/support/test.h"

using namespace rafter;
using namespace rafter::figure;
using namespace rafter::test;

class CodeKernelsTest : public QObject {
  Q_OBJECT

  static constexpr const char* stencil = R"(
    void sweep(int n, float a[n][n], float b[n][n]) {
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          b[i][j] = 0.2f * (a[i][j] + a[i-1][j] + a[i+1][j] + a[i][j-1] + a[i][j+1]);
    })";
  static constexpr const char* update =
      "void f(long n, double *a) { for (long i = 0; i < n; i++) a[i] += 1; }";

  struct KernelFixture {
    Scene scene;
    Results results;

    KernelFixture(const char* machine, const char* code, std::int64_t n)
        : scene{.machine = preset(machine).value()} {
      scene.addKernel({.name = "k", .definition = KernelSource{.text = code}, .sizes = {{"n", n}}});
      results[1].analysis = std::make_shared<const Analysis>(
          analyze(parseNest(code), scene.kernels[0].sizes, {.method = TrafficMethod::Model},
                  scene.machine, {}));
    }

    Figure buildFixtureFigure() const { return buildFigure(scene, results); }
    Marker findMarker(Marker::Kind kind) const {
      const Figure shown = buildFixtureFigure();
      const auto found = std::ranges::find(shown.markers, kind, &Marker::kind);
      return found == shown.markers.end() ? Marker{.position = {-1, -1}} : *found;
    }
    double findLineValue(const std::string& name) const {
      const Figure shown = buildFixtureFigure();
      const auto found = std::ranges::find(shown.lines, name, &RooflineLine::name);
      return found == shown.lines.end() ? 0 : found->value;
    }
  };

private slots:
  // One flop for each miss: 8 cores × 10 outstanding ÷ 500 ns.
  void drawsLatencyCeilingForStridedAccess() {
    const char* strided =
        "void f(long n, double *a) { for (long i = 0; i < n; i++) a[24 * i] += 1; }";
    KernelFixture fixture("xeon-e5-2680", strided, 10'000'000);
    QCOMPARE(fixture.findLineValue("k: latency"), 0.0);
    Machine& machine = fixture.scene.machine;
    machine.accessCosts = {.levels = {{.nanoseconds = 500, .randomMisses = {{10, 10, 10}}}}};
    const auto findCeiling = [&](const char* code) {
      fixture.results[1].analysis = std::make_shared<const Analysis>(analyze(
          parseNest(code), {{"n", 10'000'000}}, {.method = TrafficMethod::Model}, machine, 8));
      return fixture.findLineValue("k: latency");
    };
    VERIFY_WITHIN(findCeiling(strided), 0.16, 0.01);
    QCOMPARE(findCeiling(update), 0.0);
  }

  void drawsScalarRoofForLongDouble() {
    KernelFixture longDouble("xeon-e5-2680", update, 100);
    QVERIFY(!std::ranges::contains(longDouble.buildFixtureFigure().lines, "long-double",
                                   &RooflineLine::key));
    Machine& machine = longDouble.scene.machine;
    machine.compute = {{.name = "SIMD", .threads = machine.cores, .gflops = 160},
                       {.name = "scalar", .lanes = 1, .threads = machine.cores, .gflops = 40}};
    const char* code = "void f(long n, long double *a) { for (long i = 0; i < n; i++) a[i] += 1; }";
    longDouble.results[1].analysis = std::make_shared<const Analysis>(
        analyze(parseNest(code), {{"n", 100}}, {.method = TrafficMethod::Model}, machine, {}));
    QCOMPARE(longDouble.findLineValue("long double (scalar)"), 40.0);
  }

  void drawsTheRoofOfMixedFormatsWhereItBinds() {
    KernelFixture mixed("xeon-e5-2680", update, 100);
    Machine& machine = mixed.scene.machine;
    machine.compute = {{.threads = machine.cores, .gflops = 1},
                       {.precision = Precision::Fp32, .threads = machine.cores, .gflops = 2}};
    const char* code = "void f(int n, double *a, float *b) { for (int i = 0; i < n; i++) {\n"
                       "a[i] = (a[i] + 1) * a[i] + 2; b[i] = b[i] * b[i] + 1; } }";
    mixed.results[1].analysis = std::make_shared<const Analysis>(
        analyze(parseNest(code), {{"n", 100}}, {.method = TrafficMethod::Model}, machine, {}));
    mixed.scene.kernels.at(0).name = "update";
    QCOMPARE(mixed.findLineValue("mixed formats (update)"), 5 / (3 + 2 / 2.0));
    QCOMPARE(mixed.buildFixtureFigure().findSlopeLine()->endValue, 5 / (3 + 2 / 2.0));
  }

  void connectsArithmeticAndBoundMarkers() {
    const KernelFixture sweep("opteron-x2-textbook", stencil, 8000);
    QCOMPARE(sweep.findMarker(Marker::Kind::Arithmetic).position.x, 5.0 / 24);
    QCOMPARE(sweep.findMarker(Marker::Kind::Arithmetic).position.y, 16 * 5.0 / 24);
    VERIFY_WITHIN(sweep.findMarker(Marker::Kind::Bound).position.x, 5.0 / 12, 0.002);
    QCOMPARE(sweep.buildFixtureFigure().links.at(0).to,
             sweep.findMarker(Marker::Kind::Bound).position);
  }

  void supportsEveryMarkerMode() {
    KernelFixture sweep("xeon-e5-2680", stencil, 16000);
    sweep.scene.view.markers = MarkerMode::PerLevel;
    QCOMPARE(sweep.buildFixtureFigure().markers.size(), 4U);
    QCOMPARE(sweep.findLineValue("L2"), 423.6);
    sweep.scene.view.markers = MarkerMode::CacheAware;
    QCOMPARE(sweep.buildFixtureFigure().markers.size(), 1U);
    QCOMPARE(sweep.findMarker(Marker::Kind::Bound).position.x, 5.0 / 24);
    VERIFY_WITHIN(sweep.findMarker(Marker::Kind::Bound).position.y, 43.77 * 5 / 12, 0.01);
    sweep.scene.view.markers = MarkerMode::Arithmetic;
    QCOMPARE(sweep.buildFixtureFigure().findPrimaryMarker(1)->kind, Marker::Kind::Arithmetic);
  }

  void cacheResidentKernelUsesCacheRoof() {
    const KernelFixture small("xeon-e5-2680", update, 100'000);
    QCOMPARE(small.findMarker(Marker::Kind::Bound).details.at(0), "fits in L2");
    VERIFY_WITHIN(small.findMarker(Marker::Kind::Bound).position.y, small.findLineValue("L2") / 16,
                  0.001);
  }

  void staleKernelUsesStaleColor() {
    KernelFixture sweep("opteron-x2-textbook", stencil, 8000);
    sweep.results[1].stale = true;
    for (const Marker& marker : sweep.buildFixtureFigure().markers)
      QCOMPARE(marker.color.colorRole, ColorRole::Stale);
  }

  void drawsZeroFlopKernel() {
    KernelFixture copy(
        "opteron-x2-textbook",
        "void f(long n, double *a, double *b) { for (long i = 0; i < n; i++) a[i] = b[i]; }",
        100'000'000);
    QCOMPARE(copy.findMarker(Marker::Kind::Bound).details,
             (std::vector<std::string>{"no flops · 16 GB/s at DRAM", "667 million iterations/s"}));
    copy.scene.view.countIterations = true;
    QCOMPARE(copy.findMarker(Marker::Kind::Bound).position.x, 1.0 / 24);
    QCOMPARE(copy.findMarker(Marker::Kind::Bound).position.y, 16.0 / 24);
  }

  void dataDependentBranchDrawsRange() {
    const KernelFixture branchy(
        "opteron-x2-textbook",
        "void f(long n, double *a) { for (long i = 0; i < n; i++) { double x = a[i] "
        "* 2; if (x > 1) x = x * x * x + 1; a[i] = x; } }",
        100'000'000);
    const Figure figure = branchy.buildFixtureFigure();
    const auto range = std::ranges::find(figure.links, LineStyle::Range, &Connector::lineStyle);
    QVERIFY(range != figure.links.end());
    QCOMPARE(range->from.x, 1.0 / 16);
    QCOMPARE(range->to.x, 4.0 / 16);
  }

  void serialKernelAddsSingleCoreRoofs() {
    const KernelFixture prefix(
        "xeon-e5-2680",
        "void f(long n, double *a) { for (long i = 1; i < n; i++) a[i] += a[i-1]; }", 100'000'000);
    QCOMPARE(prefix.findLineValue("DRAM on 1 core"), 17.4);
    VERIFY_WITHIN(prefix.findMarker(Marker::Kind::Bound).position.y, 17.4 / 16, 0.001);
  }

  void fpgaUsesIterationUnitsAndPipelineCeiling() {
    const KernelFixture mirror(
        "arria-10", "void f(int n, int *a) { for (int i = 0; i < n; i++) a[n - i] = a[i]; }",
        1'000'000);
    QVERIFY(mirror.buildFixtureFigure().units.iterations);
    QCOMPARE(mirror.findLineValue("k: pipeline"),
             mirror.findMarker(Marker::Kind::Bound).position.y);
    VERIFY_WITHIN(mirror.findLineValue("k: pipeline"),
                  *mirror.scene.machine.clockGhz /
                      mirror.results.at(1).analysis->pipeline->busiestLoop->ii,
                  0.01);
  }

  void measurementIsTiedToMachineAndCoreCount() {
    KernelFixture run("xeon-e5-2680", update, 100'000'000);
    Kernel& kernel = run.scene.kernels[0];
    run.scene.machine.fingerprint = "this one";
    Measurement measured{.sizes = kernel.sizes,
                         .codeHash = computeCodeHash(std::get<KernelSource>(kernel.definition)),
                         .machineFingerprint = "this one",
                         .seconds = 0.1,
                         .flops = 1e8,
                         .iterations = 1e8};
    measured.bytes[MemoryLevel::L1] = measured.bytes[MemoryLevel::Dram] = 16e8;
    kernel.measurements = {measured};
    QCOMPARE(run.findMarker(Marker::Kind::Measured).position, (DataPoint{1.0 / 16, 1}));
    QCOMPARE(run.findLineValue("DRAM on 1 core"), 17.4);
    run.scene.machine.fingerprint = "another";
    QCOMPARE(run.findMarker(Marker::Kind::Measured).color.colorRole, ColorRole::Stale);
    VERIFY_CONTAINS(run.findMarker(Marker::Kind::Measured).details.at(0), "another machine");
  }

  void drawsEstimateForCoresOfMeasurement() {
    KernelFixture run("xeon-e5-2680", update, 100'000'000);
    run.scene.view.showsEstimates = true;
    run.scene.machine.fingerprint = "this one";
    VERIFY_CONTAINS(run.findMarker(Marker::Kind::Expected).details.at(0), "on 8 cores");
    Kernel& kernel = run.scene.kernels[0];
    kernel.measurements = {{.sizes = kernel.sizes,
                            .codeHash = computeCodeHash(std::get<KernelSource>(kernel.definition)),
                            .machineFingerprint = "this one",
                            .seconds = 0.1,
                            .flops = 1e8,
                            .iterations = 1e8,
                            .bytes = {{16e8, 0, 0, 16e8}},
                            .expectedSeconds = 0.125}};
    const auto countEstimates = [&] {
      return std::ranges::count(run.buildFixtureFigure().markers, Marker::Kind::Expected,
                                &Marker::kind);
    };
    QCOMPARE(countEstimates(), 1);
    QCOMPARE(run.findMarker(Marker::Kind::Expected).details.at(0),
             "expect about 0.8 GFLOP/s on 1 core");
    VERIFY_CONTAINS(run.findMarker(Marker::Kind::Measured).note, "for one core is 0.8 GFLOP/s");
    kernel.measurements.push_back(kernel.measurements.front());
    kernel.measurements.back().threads = 8;
    QCOMPARE(countEstimates(), 2);
    run.scene.machine.fingerprint = "another";
    QCOMPARE(countEstimates(), 1);
    VERIFY_CONTAINS(run.findMarker(Marker::Kind::Expected).details.at(0), "on 8 cores");
  }

  void namesEveryRuleWhenRulesAreMixed() {
    KernelFixture sweep("opteron-x2-textbook", stencil, 8000);
    for (int id = 2; id <= 5; ++id) {
      sweep.scene.addKernel(sweep.scene.kernels[0]);
      sweep.results[id] = sweep.results[1];
    }
    QVERIFY(!sweep.scene.hasMixedCountRules());
    Kernel& loadsOnly = sweep.scene.kernels[0];
    loadsOnly.options.rule = CountRule::LoadsOnly;
    sweep.results[1].analysis = std::make_shared<const Analysis>(recomputeBound(
        sweep.scene.machine, *sweep.results[1].analysis, parseNest(stencil), loadsOnly.options));
    const Figure figure = sweep.buildFixtureFigure();
    std::vector<std::string> labels;
    for (const Marker& marker : figure.markers)
      if (marker.kind == Marker::Kind::Arithmetic) labels.push_back(marker.details.at(0));
    QCOMPARE(labels,
             (std::vector<std::string>{"loads only", "loads and stores", "loads and stores",
                                       "loads and stores", "arithmetic 0.208 (loads and stores)"}));
    QCOMPARE(figure.legend.back().text, "Kernels count bytes by different rules");
  }
};

RAFTER_TEST(CodeKernelsTest)
#include "code_kernels_test.moc"
