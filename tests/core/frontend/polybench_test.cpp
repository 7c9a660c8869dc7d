#include "core/base/files.h"
#include "tests/core/frontend/count_helpers.h"
#include "tests/support/test.h"

#include <algorithm>
#include <sstream>

using namespace rafter;

// RAFTER_POLYBENCH names an unpacked PolyBenchTest/C 4.2.1. The flops were counted by running it.
class PolyBenchTest : public QObject {
  Q_OBJECT

  static KernelSource loadPolyBenchSource(const std::string& name) {
    const std::filesystem::path root = qEnvironmentVariable("RAFTER_POLYBENCH").toStdString();
    return {.text = readFile(root / name, maxSourceBytes),
            .file = (root / name).string(),
            .includeDirectories = {(root / "utilities").string()},
            .defines = {{"MINI_DATASET", "1"}}};
  }

private slots:
  // A skip in initTestCase would silently skip the classes that follow, too.
  void countsEveryKernel_data() {
    if (!qEnvironmentVariableIsSet("RAFTER_POLYBENCH") ||
        !test::findSamplePath("data/polybench-flops.tsv"))
      QSKIP("needs RAFTER_POLYBENCH and RAFTER_SAMPLES");
    QTest::addColumn<quint64>("flops");
    std::istringstream table(
        readFile(*test::findSamplePath("data/polybench-flops.tsv"), maxSourceBytes));
    std::string name;
    std::getline(table, name);
    int rows = 0;
    for (quint64 flops = 0; table >> name >> flops; ++rows) QTest::newRow(name.c_str()) << flops;
    QCOMPARE(rows, 30);
  }

  void countsEveryKernel() {
    QFETCH(quint64, flops);
    const std::string name = QTest::currentDataTag();
    std::string function = "kernel_" + std::filesystem::path(name).stem().string();
    std::ranges::replace(function, '-', '_');
    const ParseResult result = parse(loadPolyBenchSource(name));
    QVERIFY2(result.nest, result.nest ? "" : formatDiagnostic(result.diagnostics[0]).c_str());
    QCOMPARE(result.nest->function, function);
    QCOMPARE(test::countKernel(*result.nest).flops, flops);
  }

  void oneSizeCanBeOverridden() {
    if (!qEnvironmentVariableIsSet("RAFTER_POLYBENCH")) QSKIP("needs RAFTER_POLYBENCH");
    KernelSource source = loadPolyBenchSource("linear-algebra/blas/gemm/gemm.c");
    source.defines["NI"] = "2";
    QCOMPARE(test::countKernel(test::parseNest(source)).flops, 2U * 25 * (1 + 3 * 30));
  }
};

RAFTER_TEST(PolyBenchTest)
#include "polybench_test.moc"
