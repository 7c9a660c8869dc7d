#include "core/lesson/placeholders.h"
#include "tests/core/lesson/lesson_fixtures.h"
#include "tests/support/test.h"

using namespace rafter;

// Course exercises about roofs and numeric kernels, with their published answers. Those about cache
// traffic are in tests/core/traffic.
class RoofExercisesTest : public QObject {
  Q_OBJECT

  static Analysis analyzeOnMachine(const Machine& machine, const Kernel& kernel) {
    Scene scene{.machine = machine};
    scene.addKernel(kernel);
    return *test::evaluateTestScene(scene).at(1).analysis;
  }

  static Kernel makeKernelWithMix(double intensity, OperationMix mix, bool scalar) {
    Kernel kernel = test::makeKernelAtIntensity(intensity);
    std::get<NumericKernel>(kernel.definition).mix = mix;
    std::get<NumericKernel>(kernel.definition).isScalarCode = scalar;
    return kernel;
  }

  static std::string expandText(const char* text, const Scene& scene) {
    return expandPlaceholders(text, scene, test::evaluateTestScene(scene)).text;
  }

private slots:
  void matchesTextbookOpteronBounds() {
    const Scene scene = test::makeSceneOnMachine(
        "opteron-x2-textbook", {test::makeKernelAtIntensity(0.5), test::makeKernelAtIntensity(4)});
    QCOMPARE(expandText("{bound#1} {binds#1}, {bound#2} {binds#2}, {ridge}", scene),
             "8 DRAM bandwidth, 16 compute, 1");
  }

  void comparesVectorMachineWithCoreI7() {
    const auto bound = [](const char* machine, double intensity) {
      return *analyzeOnMachine(*preset(machine), test::makeKernelAtIntensity(intensity))
                  .bound.gflops;
    };
    QCOMPARE(bound("sx-9", 0.25), 40.5);
    QCOMPARE(bound("core-i7-920", 0.25), 4.1);
    QCOMPARE(bound("sx-9", 4), 102.4);
    QCOMPARE(bound("core-i7-920", 4), 42.66);
  }

  void matchesOpteronBandwidthCeilings() {
    QCOMPARE(
        expandText("{bound} {intensity * ceiling:no prefetch} {intensity * ceiling:no affinity} "
                   "{intensity * ceiling:unit stride only}",
                   test::makeSceneOnMachine("opteron-x2", {test::makeKernelAtIntensity(0.5)})),
        "7.5 5.5 2.4 1.35");
  }

  void matchesAddOnlyCeilings() {
    const Machine machine = *preset("opteron-x4");
    QCOMPARE(*analyzeOnMachine(machine, makeKernelWithMix(64, {.adds = 1}, false))
                  .estimate.value()
                  .gflops,
             36.8);
    QCOMPARE(*analyzeOnMachine(machine, makeKernelWithMix(64, {.adds = 1}, true))
                  .estimate.value()
                  .gflops,
             18.4);
  }

  void matchesInstructionMixFlopsPerCycle() {
    const Machine machine{
        .name = "2 GHz",
        .clockGhz = 2,
        .compute = {{.name = "vector", .mix = InstructionMix::Fma, .gflops = 32},
                    {.name = "scalar", .mix = InstructionMix::Fma, .lanes = 1, .gflops = 8}},
        .bandwidth = {{.pattern = "best", .gbs = 50}}};
    const auto perCycle = [&](OperationMix mix, bool scalar) {
      const Analysis analysis = analyzeOnMachine(machine, makeKernelWithMix(3.0 / 16, mix, scalar));
      return (analysis.estimate ? *analysis.estimate->gflops : *analysis.bound.gflops) / 2;
    };
    QCOMPARE(expandText("{ceiling:scalar / bandwidth} {ridge}", {.machine = machine}), "0.16 0.64");
    QCOMPARE(perCycle({.fmas = 1}, true), 4.0);
    QCOMPARE(perCycle({.adds = 1, .fmas = 1}, true), 3.0);
    QCOMPARE(perCycle({.adds = 3}, true), 2.0);
    VERIFY_WITHIN(perCycle({.adds = 1, .fmas = 1}, false), 4.69, 1e-3);
  }

  void matchesV100HierarchicalRoofline() {
    NumericKernel numbers{.measuredGflops = 2085.76};
    numbers.intensity = {{0.865, 2.250, std::nullopt, 2.585}};
    QCOMPARE(expandText("{binds} {bound} {measured % bound}",
                        test::makeSceneOnMachine("v100", {{.definition = numbers}})),
             "DRAM bandwidth 2142 97.4%");
  }
};

RAFTER_TEST(RoofExercisesTest)
#include "exercises_test.moc"
