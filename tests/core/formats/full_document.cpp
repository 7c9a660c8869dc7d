#include "tests/core/formats/full_document.h"
#include "core/document/stored_message.h"

namespace rafter::test {
namespace {

ViewSettings makeFullView() {
  ViewSettings view;
  view.title = "Überblick <b>&</b> 屋顶线";
  view.xTitle = "Intensität";
  view.yTitle = "Leistung";
  view.axes = AxisRanges{0.01, 100, 0.1, 1000.0 / 3};
  view.precision = Precision::Fp32;
  view.unit = ComputeUnit::Matrix;
  view.allPeaks = true;
  view.markers = MarkerMode::CacheAware;
  view.seriesMode = SeriesMode::WithMarkers;
  view.arithmeticMarkers = view.regions = false;
  view.showsEstimates = view.cacheRoofs = view.ceilings = view.perCycle = true;
  view.bytesPerFlop = view.countIterations = view.decadeTicks = view.acceptsGuess = true;
  view.hiddenLines = {"roof L2", "ceiling no FMA"};
  view.theme = Theme::Print;
  view.scale = 1.5;
  view.notes = {{"a \"note\"\nof two lines", 0.3, 7}};
  view.arrows = {{3, 8}};
  view.labelOffsets = {{"kernel 3", {1.5, -2}}};
  view.detail = DetailViewKind::Plateaus;
  view.sweepSize = "n";
  view.pipelineLoop = 2;
  view.warpAccess = 1;
  view.webSliders = {{"n", "64:1024:x2"}};
  view.concealedKernelId = 3;
  view.guess = ChartNote{"your guess", 2, 3};
  return view;
}

KernelSeries makeFullSeries() {
  SeriesPoint point{.value = 64,
                    .threads = 2,
                    .flops = 128,
                    .iterations = 64,
                    .markerLevel = MemoryLevel::L2,
                    .boundSeconds = 1e-8,
                    .seconds = 3e-8,
                    .spread = 0.02,
                    .notes = {makeVerbatimMessage("A note."), makeMessage("run.preempted")},
                    .error = "an error"};
  point.bytes[MemoryLevel::L2] = 1536;
  return {.parameter = "m",
          .valuesText = "64,128",
          .isMeasured = true,
          .fixedSizes = {{"n", 1000}},
          .codeHash = "0123",
          .headersHash = "4567",
          .settingsHash = "89ab",
          .machineKey = "cpu",
          .precision = Precision::Fp32,
          .unit = ComputeUnit::Matrix,
          .points = {point, {.value = 128}},
          .boundaries = {{MemoryLevel::L2, 100}}};
}

Kernel makeFullCodeKernel() {
  Measurement measurement{
      .sizes = {{"n", 1000}}, .codeHash = "0123", .machineFingerprint = "cpu", .threads = 2};
  measurement.seconds = 0.125;
  measurement.flops = 2000;
  measurement.bytes[MemoryLevel::Dram] = 24000;
  return {.id = 3,
          .name = "=1+1",
          .definition = KernelSource{.text = "#include \"a.h\"\r\n\n\tfor (;;) {}\n",
                                     .language = Language::Cuda,
                                     .file = "k.cu",
                                     .function = "k",
                                     .includeDirectories = {"include"},
                                     .headers = {{"a.h", "#define A 1\n"}},
                                     .defines = {{"B", "2"}},
                                     .types = {{"*", "float"}}},
          .sizes = {{"n", 9'007'199'254'740'993}},
          .options = {.rule = CountRule::EveryReference,
                      .cold = true,
                      .streamingStores = true,
                      .reorderSums = true,
                      .indirect = IndirectPattern::Random,
                      .method = TrafficMethod::Full,
                      .link = "PCIe"},
          .run = {.compiler = "clang", .flags = {}, .device = "gpu"},
          .measurements = {measurement},
          .visible = false,
          .sequence = "Step",
          .series = makeFullSeries()};
}

Kernel makeFullNumericKernel() {
  NumericKernel numbers{
      .flops = 1e9, .precision = Precision::Fp32, .isScalarCode = true, .seconds = 0.5};
  numbers.bytes[MemoryLevel::L2] = 3e9;
  numbers.mix = OperationMix{.adds = 2, .fmas = 1};
  return {.id = 8, .name = "Numbers", .definition = numbers};
}

Machine makeSmallMachine(double gbs) {
  return {.id = "small",
          .name = "Small",
          .cores = 4,
          .caches = {{.level = MemoryLevel::L1, .bytes = 32768, .ways = 8}},
          .compute = {{.name = "peak", .threads = 4, .gflops = 64}},
          .bandwidth = {{.pattern = "copy", .threads = 4, .gbs = gbs}}};
}

} // namespace

Document makeFullDocument() {
  const std::vector<ImportedPoint> points{{"p", MemoryLevel::L3, 0.1, 2.5, 0.75, 64}};
  const Scene scene{
      .machine = makeSmallMachine(20),
      .baseline = makeSmallMachine(10),
      .overlays = {makeSmallMachine(30)},
      .threads = 2,
      .kernels = {makeFullCodeKernel(), makeFullNumericKernel()},
      .pointSets = {{"set", std::make_shared<const std::vector<ImportedPoint>>(points), "n"}},
      .selectedKernelId = 8,
      .view = makeFullView()};
  const LessonStep step{.title = "Title {bound}",
                        .caption = "Caption",
                        .questionType = QuestionType::InitiationInterval,
                        .prompt = "Prompt?",
                        .notes = "Notes",
                        .showsCode = true,
                        .showsDerivation = true,
                        .showsDetailOnly = true,
                        .hasOwnAxes = true,
                        .usesHostMachine = true,
                        .numericAnswer = NumericAnswer{"{bound} * 2", "GFLOP/s", 0.1},
                        .variantRanges = VariantRanges{{{"n", "100,200"}}, {"sx-9"}},
                        .scene = scene};
  return {.scene = scene,
          .title = "Lesson",
          .steps = {step, {.scene = {.machine = makeSmallMachine(10)}}},
          .currentStep = 1,
          .locale = "de"};
}

Document sharePointSets(Document read, const Document& written) {
  const PointSet& original = written.scene.pointSets.front();
  const auto share = [&](Scene& scene) {
    for (PointSet& set : scene.pointSets)
      if (*set.points == *original.points) set.points = original.points;
  };
  share(read.scene);
  for (LessonStep& step : read.steps) share(step.scene);
  return read;
}

} // namespace rafter::test
