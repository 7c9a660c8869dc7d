#include "core/base/files.h"
#include "core/formats/import.h"
#include "core/machine/roofs.h"
#include "tests/support/test.h"

#include <algorithm>

using namespace rafter;

#define SAMPLE_OR_SKIP(variable, name)                                                             \
  const auto variable = test::findSamplePath("samples/" name);                                     \
  if (!(variable)) QSKIP("RAFTER_SAMPLES is not set")

namespace {

std::filesystem::path getToolFixturePath(const std::string& name) {
  return test::getSourcePath("tests/core/formats/fixtures/" + name);
}

const NumericKernel& getNumericKernel(const ImportResult& imported, std::size_t index) {
  return std::get<NumericKernel>(imported.kernels.at(index).definition);
}

double computeProfiledGflops(const NumericKernel& kernel) {
  return *kernel.flops / *kernel.seconds / 1e9;
}

double computeProfiledIntensity(const NumericKernel& kernel, MemoryLevel level) {
  return *kernel.flops / *kernel.bytes[level];
}

} // namespace

class OtherToolsTest : public QObject {
  Q_OBJECT

private slots:
  void readsNsightLongLayoutWithScaledUnits() {
    const ImportResult imported = importFile(getToolFixturePath("nsight_long.csv"));
    const NumericKernel& axpy = getNumericKernel(imported, 0);
    QCOMPARE(imported.kernels[0].name, "axpy");
    QCOMPARE(*axpy.flops, 240e6);
    QCOMPARE(*axpy.seconds, 0.002);
    QCOMPARE(*axpy.bytes[MemoryLevel::Dram], 2.4e9);
    QCOMPARE(*axpy.bytes[MemoryLevel::L2], 3.2e9);
    QCOMPARE(*axpy.bytes[MemoryLevel::L1], 4e9);
    QVERIFY(axpy.precision == Precision::Fp64 && imported.warnings.empty());

    Scene scene;
    addToScene(scene, imported);
    QVERIFY(scene.view.markers == MarkerMode::PerLevel);
  }

  void sumsLaunchesInNsightWideLayout() {
    const ImportResult imported = importFile(getToolFixturePath("nsight_wide.csv"));
    QCOMPARE(imported.kernels.size(), 1U);
    const NumericKernel& blur = getNumericKernel(imported, 0);
    QCOMPARE(imported.kernels[0].name, "blur<float> (2 launches)");
    QCOMPARE(*blur.seconds, 0.002);
    QCOMPARE(computeProfiledGflops(blur), 400.0); // 200 flop a cycle at 2 GHz
    QCOMPARE(*blur.bytes[MemoryLevel::Dram], 4e9);
    QVERIFY(blur.precision == Precision::Fp32);
    VERIFY_CONTAINS(formatDiagnostic(imported.warnings.at(0)), "fill gives no point: no flops");
  }

  void rejectsTruncatedProfile() {
    const std::string text = readFile(getToolFixturePath("nsight_long.csv"), maxImportBytes);
    for (std::size_t length = 1; length + 1 < text.size(); ++length)
      QVERIFY2(!test::captureErrorMessage([&] {
                  importBytes(text.substr(0, length), "cut.csv");
                }).empty(),
               text.substr(0, length).c_str());
  }

  void readsNsightSamples() {
    SAMPLE_OR_SKIP(gpp, "ncu/gpp_output1.csv");
    const NumericKernel sigma = getNumericKernel(importFile(*gpp), 0);
    VERIFY_WITHIN(computeProfiledGflops(sigma), 85.160, 1e-5);
    VERIFY_WITHIN(computeProfiledIntensity(sigma, MemoryLevel::Dram), 5.0293, 2e-5);
    VERIFY_WITHIN(computeProfiledIntensity(sigma, MemoryLevel::L2), 4.0518, 2e-5);
    VERIFY_WITHIN(computeProfiledIntensity(sigma, MemoryLevel::L1), 2.0152, 3e-5);

    const ImportResult h100 =
        importFile(*test::findSamplePath("samples/ncu/h100-stencil-triad.csv"));
    QCOMPARE(*getNumericKernel(h100, 0).flops, 1'341'849'620.0);
    QVERIFY(getNumericKernel(h100, 0).precision == Precision::Fp32);
    VERIFY_WITHIN(computeProfiledIntensity(getNumericKernel(h100, 0), MemoryLevel::Dram), 0.6287,
                  1e-4);
    VERIFY_WITHIN(computeProfiledGflops(getNumericKernel(h100, 0)), 1294, 5e-4);
    VERIFY_WITHIN(computeProfiledIntensity(getNumericKernel(h100, 1), MemoryLevel::Dram), 0.0837,
                  1e-3);
    VERIFY_WITHIN(computeProfiledGflops(getNumericKernel(h100, 1)), 258.5, 3e-4);

    VERIFY_CONTAINS(test::captureErrorMessage(
                        [] { importFile(*test::findSamplePath("samples/ncu/gpp_output8.csv")); }),
                    "gives no point: the launch failed");
  }

  void readsEmpiricalRoofline() {
    const ImportResult imported = importFile(getToolFixturePath("ert.json"));
    const Machine& machine = imported.machines.at(0);
    const Roofs roofs = selectRoofs(machine, Precision::Fp64, 1);
    QCOMPARE(machine.name, "node1");
    QCOMPARE(roofs.compute->gflops, 200.5);
    QCOMPARE(roofs.bandwidth[MemoryLevel::Dram]->gbs, 50.25);
    QCOMPARE(selectRoofs(machine, Precision::Fp32, 1).compute->gflops, 401.0);
    VERIFY_CONTAINS(imported.warnings.at(0).message, "L4");
    VERIFY_CONTAINS(test::captureErrorMessage([] { importBytes(R"({"empirical": 3})", "a.json"); }),
                    "lacks");
  }

  void rejectsOutOfRangeMachineRates() {
    const char* text = R"({"empirical": {"gflops": {"data": [["GFLOPs", 1e300]]},
                                         "gbytes": {"data": [["DRAM", 1]]}}})";
    VERIFY_CONTAINS(test::captureErrorMessage([&] { importBytes(text, "a.json"); }), "gflops");
  }

  void readsEmpiricalRooflineSamples() {
    SAMPLE_OR_SKIP(edison, "ert/edison.json");
    const Roofs roofs = selectRoofs(importFile(*edison).machines.at(0), Precision::Fp64, 1);
    QCOMPARE(roofs.compute->gflops, 355.79);
    const PerLevel<double> gbs{{1723.23, 1075.56, 669.08, 83.0}};
    for (const MemoryLevel level : allLevels) QCOMPARE(roofs.bandwidth[level]->gbs, gbs[level]);
    QVERIFY(roofs.computeCeilings.at(0).isReference);
    QCOMPARE(roofs.computeCeilings.at(0).gflops, 460.4);
    QCOMPARE(std::ranges::count(roofs.bandwidthCeilings, 102.4, &BandwidthRate::gbs), 1);

    const Machine titan =
        importFile(*test::findSamplePath("samples/ert/titan_gpu.json")).machines.at(0);
    const Roofs gpu = selectRoofs(titan, Precision::Fp64, 1);
    QCOMPARE(gpu.compute->gflops, 1225.48);
    QVERIFY(!gpu.bandwidth[MemoryLevel::L1]);
    QCOMPARE(gpu.bandwidth[MemoryLevel::L2].value().gbs, 559.14);
    QCOMPARE(gpu.bandwidth[MemoryLevel::Dram]->gbs, 160.66);
    QVERIFY(gpu.computeCeilings.empty() && gpu.bandwidthCeilings.empty() && !titan.writeAllocate);
  }

  void splitsAdvisorRoofsByThreadCount() {
    const ImportResult imported = importFile(getToolFixturePath("advisor_roofs.csv"));
    const Roofs all = selectRoofs(imported.machines.at(0), Precision::Fp64, 1);
    const Roofs one = selectRoofs(imported.machines.at(1), Precision::Fp64, 1);
    QCOMPARE(all.compute->gflops, 640.0);
    QCOMPARE(all.bandwidth[MemoryLevel::Dram]->gbs, 80.0);
    QCOMPARE(one.compute->gflops, 40.0);
    QCOMPARE(one.computeCeilings.at(0).gflops, 5.0);
    QCOMPARE(one.bandwidth[MemoryLevel::L1]->gbs, 300.0);
    QCOMPARE(imported.warnings.size(), 2U);
  }

  void readsAdvisorSurveyWithTimes() {
    const ImportResult imported = importFile(getToolFixturePath("advisor_survey.csv"));
    const std::vector<ImportedPoint> expected{
        {"loop in smooth at heat.c:12", MemoryLevel::L1, 0.208, 6.25, 2.5},
        {"loop in norm at heat.c:30", MemoryLevel::L1, 0.25, 1.1}};
    QVERIFY(*imported.pointSets.at(0).points == expected);
    QCOMPARE(imported.warnings.at(0).range.line, 9);
    QCOMPARE(imported.warnings.at(1).range.line, 11);
  }

  void readsSurveyWithDecimalCommas() {
    const ImportResult imported = importBytes(
        "Function Call Sites and Loops;Self Time;Self GFLOPS;Self AI\nf;2.500s;6,25;0,2\n",
        "s.csv");
    QVERIFY(imported.pointSets.at(0).points->at(0) ==
            ImportedPoint({"f", MemoryLevel::L1, 0.2, 6.25, 2.5}));
  }

  void readsAdvisorSamples() {
    SAMPLE_OR_SKIP(file, "advisor/example_roofs.csv");
    const ImportResult imported = importFile(*file);
    QCOMPARE(imported.machines.size(), 1U);
    const Roofs roofs = selectRoofs(imported.machines[0], Precision::Fp64, 1);
    const PerLevel<double> gbs{{454.740, 213.238, 26.830, 14.099}};
    for (const MemoryLevel level : allLevels)
      VERIFY_WITHIN(roofs.bandwidth[level]->gbs, gbs[level], 1e-4);
    VERIFY_WITHIN(roofs.compute->gflops, 98.605, 1e-5);

    const ImportResult survey =
        importFile(*test::findSamplePath("samples/advisor/example_survey.csv"));
    const std::vector<ImportedPoint>& points = *survey.pointSets.at(0).points;
    QVERIFY(points.at(0) == ImportedPoint({"loop in findlayer at DLMUSN.f90:7505", MemoryLevel::L1,
                                           0.625, 16.499, 28.97}));
    std::size_t rows = points.size();
    for (const Diagnostic& warning : survey.warnings) rows += std::stoul(warning.message);
    QCOMPARE(rows, 531U);
    QCOMPARE(std::ranges::count_if(survey.warnings,
                                   [](const Diagnostic& warning) {
                                     return warning.message.starts_with(
                                         "406 rows"); // all but the 125 that have both figures
                                   }),
             1);
  }

  void importsSourceVerbatim() {
    const ImportResult imported = importBytes("\xEF\xBB\xBFint a;\r\n", "Heat.CU");
    QCOMPARE(imported.kernels.at(0).name, "Heat");
    QCOMPARE(std::get<KernelSource>(imported.kernels[0].definition).text, "int a;\r\n");
    VERIFY_CONTAINS(test::captureErrorMessage([] { importKernelFile("absent.c"); }), "absent.c");
  }
};

RAFTER_TEST(OtherToolsTest)
#include "tools_test.moc"
