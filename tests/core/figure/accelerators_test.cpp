#include "core/analysis/sweep.h"
#include "core/document/sequences.h"
#include "core/kernel/gallery.h"
#include "core/wording/verdict.h"
#include "tests/core/figure/scenes.h"
#include "tests/support/parse.h"
#include "tests/support/test.h"

using namespace rafter;
using namespace rafter::figure;
using namespace rafter::test;

// On an H100: 989.4 TFLOP/s on the BF16 matrix units, 3.35 TB/s from DRAM and 64 GB/s over PCIe.
class AcceleratorsTest : public QObject {
  Q_OBJECT

  static Scene makeH100Scene(std::initializer_list<const char*> galleryIds) {
    Scene scene{.machine = *preset("h100-sxm")};
    for (const char* id : galleryIds) scene.addKernel(*makeGalleryKernel(id));
    return scene;
  }

  static Results analyzeFormulas(const Scene& scene) {
    Results results;
    for (const Kernel& kernel : scene.kernels)
      results[kernel.id].analysis = std::make_shared<const Analysis>(
          analyze(std::get<NumericKernel>(kernel.definition), scene.machine, {}, kernel.sizes));
    return results;
  }

  template <typename Item> static Item getByKey(const std::vector<Item>& items, const char* key) {
    return items.at(std::ranges::find(items, key, &Item::key) - items.begin());
  }

private slots:
  void galleryFormulasHaveTheirPublishedIntensities() {
    const std::map<std::string, double> expectedIntensities{
        {"linear_layer", 64 / (1 + 128.0 / 4096)},   {"attention_prefill", 1024},
        {"attention_decoding", 2048.0 / 2049},       {"softmax_fused", 5.0 / 8},
        {"softmax_unfused", 5 / (32 + 16.0 / 1024)}, {"layer_normalization", 2}};
    QCOMPARE(getFormulaGalleryKernels().size(), expectedIntensities.size());
    for (const GalleryKernel& entry : getFormulaGalleryKernels()) {
      const Analysis analysis = analyze(*entry.numbers, *preset("h100-sxm"), {}, entry.sizes);
      QCOMPARE(*analysis.intensity[MemoryLevel::Dram], expectedIntensities.at(entry.id));
      QVERIFY2(analysis.assumptions.empty() && analysis.sizes == entry.sizes, entry.id.c_str());
    }
  }

  void rejectsFormulaWithNoValue() {
    NumericKernel kernel{.formulas = {.flops = "n"}};
    for (const auto& [bytes, expected] :
         {std::pair{"8/(n-4)", "but is inf"}, {"1-n", "but is -3"}, {"n*", "it is incomplete"}}) {
      kernel.formulas.bytes[MemoryLevel::Dram] = bytes;
      VERIFY_CONTAINS(captureErrorMessage([&] { analyze(kernel, *preset("t4"), {}, {{"n", 4}}); }),
                      expected);
    }
  }

  // B / (1 + 2B / 4096) passes the ridge of 295.34 between B = 345 and 346.
  void sweepFindsCriticalBatchSize() {
    const Scene scene = makeH100Scene({"linear_layer"});
    const Sweep sweep =
        computeSweep(*analyzeFormulas(scene).at(1).analysis,
                     std::get<NumericKernel>(scene.kernels[0].definition), scene.machine, "B");
    QCOMPARE(sweep.breakpoints.size(), 1U);
    QCOMPARE(sweep.breakpoints[0].size, 345);
    QCOMPARE(*sweep.points.back().bound.gflops, 989400.0);
  }

  void drawsEveryPeakWithItsRidge() {
    Scene scene = makeH100Scene({"linear_layer"});
    scene.view.allPeaks = true;
    const Figure shown = buildFigure(scene, analyzeFormulas(scene));
    QCOMPARE(shown.findPeakLine()->key, "roof bf16 matrix");
    QCOMPARE(shown.findSlopeLine()->endValue, 1978900.0);
    QCOMPARE(getByKey(shown.lines, "roof fp64").label, "FP64 33.5 TFLOP/s, ridge 10");
    VERIFY_CONTAINS(getByKey(shown.lines, "roof fp8 matrix").label, "FP8 matrix, INT8 matrix");
    QCOMPARE(shown.findPeakLine()->shortLabel, "BF16 matrix");
  }

  // The TF32 roof lies at half of the main one.
  void ridgeLabelStaysOnItsSideOfOtherRoofs() {
    Scene scene = makeH100Scene({"linear_layer"});
    scene.view.allPeaks = true;
    const Figure shown = buildFigure(scene, analyzeFormulas(scene));
    const TextLayouter textLayouter([](const std::string& text, int size, bool) {
      return 0.6 * size * static_cast<double>(text.size());
    });
    int labelCount = 0;
    for (int width = 400; width <= 1600; width += 50)
      for (const double height : {500.0, 768.0}) {
        LabelPlacementCache placementCache;
        const DisplayList displayList = buildDisplayList(
            shown, {{0, 0, 1.0 * width, height}, 1.4, textLayouter}, placementCache);
        const auto label = std::ranges::find(displayList.labels, "ridge", &TextLabel::key);
        if (label == displayList.labels.end()) continue;
        ++labelCount;
        const PixelPoint lowerRidge = displayList.projection.toPixel({494'700 / 3350.0, 494'700});
        QVERIFY(label->box.center.y < lowerRidge.y || label->box.center.x < lowerRidge.x);
      }
    QVERIFY(labelCount > 0);
  }

  // x and y cross the link: 8 MB take 125 µs.
  void linkBoundsCodeWhoseArraysStartOnHost() {
    Scene scene = makeH100Scene({"saxpy"});
    const LoopNest nest = parseNest(findGalleryKernel("saxpy")->source);
    const auto analysis = std::make_shared<const Analysis>(
        analyze(nest, {{"n", 1'000'000}},
                {.cold = true, .method = TrafficMethod::Model, .link = "PCIe"}, scene.machine, {}));
    QCOMPARE(*analysis->bound.seconds, 125e-6);
    QCOMPARE(verdictOf(*analysis).headline, "Bound by PCIe bandwidth");
    const Figure shown = buildFigure(scene, {{1, {.analysis = analysis}}});
    QCOMPARE(getByKey(shown.lines, "link PCIe").value, 64.0);
    QVERIFY(getByKey(shown.markers, "kernel 1 link").position == (DataPoint{0.25, 16}));
  }

  void sequenceAddsTimesAndSharesSizes() {
    Scene scene = makeH100Scene({"attention_decoding", "linear_layer", "softmax_fused"});
    scene.kernels[0].sequence = scene.kernels[1].sequence = "Step";
    scene.kernels[0].sizes["B"] = 1024;
    shareSizeInSequence(scene, {}, scene.kernels[0], "B");
    const double seconds = 4.0 * 1024 * 4096 * 2049 / 3.35e12 + 2.0 * 1024 * 4096 * 4096 / 989.4e12;
    const Results results = analyzeFormulas(scene);
    QCOMPARE(computeSequenceTotals(scene, results).size(), 1U);
    QCOMPARE(*getByKey(buildFigure(scene, results).markers, "sequence Step").seconds, seconds);
    scene.view.concealedKernelId = 2; // the total would give its answer away
    QVERIFY(!computeSequenceTotals(scene, results).at(0).seconds);
  }

  void sequenceSharesSizeWithCodeThatUsesItsDefault() {
    Scene scene = makeH100Scene({"saxpy", "saxpy", "saxpy"});
    const auto nest = std::make_shared<const LoopNest>(LoopNest{.sizes = {{.name = "n"}}});
    for (Kernel& kernel : scene.kernels) {
      kernel.sequence = "Step";
      kernel.sizes.clear();
    }
    scene.kernels[0].sizes["n"] = 1000;
    shareSizeInSequence(scene,
                        {{2, {.nest = nest}}, {3, {.nest = std::make_shared<const LoopNest>()}}},
                        scene.kernels[0], "n");
    QCOMPARE(scene.kernels[1].sizes.at("n"), 1000);
    QVERIFY(scene.kernels[2].sizes.empty());
  }

  void advisesMatrixUnitOnlyForMultiplyAdds() {
    const Machine machine = *preset("h100-sxm");
    const auto findMatrixGain = [&](const char* body) {
      const LoopNest nest = parseNest(std::string("void f(int n, _Float16 *x) {"
                                                  "for (int i = 0; i < n; i++) { _Float16 v = x[i];"
                                                  "for (int k = 0; k < 4096; k++) v = ") +
                                      body + "; x[i] = v; } }");
      const KernelOptions options{.method = TrafficMethod::Model};
      for (const Advice& advice :
           computeAdvice(analyze(nest, {}, options, machine, {}), nest, options, machine))
        if (advice.change.id == "advice.matrix-unit") return advice.gain;
      return 0.0;
    };
    QCOMPARE(findMatrixGain("v * v + v"), 989.4 / 133.8);
    QCOMPARE(findMatrixGain("v + v"), 0.0);
  }
};

RAFTER_TEST(AcceleratorsTest)
#include "accelerators_test.moc"
