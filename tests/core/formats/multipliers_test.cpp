#include "core/formats/import.h"
#include "tests/support/test.h"

#include <format>

using namespace rafter;

namespace {

// `pattern` is a table with {} for one heading.
ImportedPoint importScaledPoint(std::string_view pattern, std::string_view heading) {
  const std::string text = std::vformat(pattern, std::make_format_args(heading));
  return importBytes(text, "points.tsv").pointSets.at(0).points->at(0);
}

constexpr const char* scaledRateTable = "Name\tAI\t{}\nA\t1\t2\n";
constexpr const char* scaledFlopsTable = "Name\t{}\tBytes\tSeconds\nA\t2\t1\t1\n";
constexpr const char* scaledTimeTable = "Name\tFlops\tBytes\t{}\nA\t2\t1\t1\n";
constexpr const char* scaledIntensityTable = "Name\t{}\tGFLOP/s\nA\t2\t1\n";

} // namespace

class MultipliersTest : public QObject {
  Q_OBJECT

private slots:
  // Each table gives 2 flop/s at 2 flop/B if its heading has a factor of 1.
  void scalesColumn_data() {
    QTest::addColumn<QByteArray>("table");
    QTest::addColumn<double>("factor");
    const auto addRows = [](const char* table, double factor,
                            std::initializer_list<const char*> headings) {
      for (const char* heading : headings) QTest::newRow(heading) << QByteArray(table) << factor;
    };
    addRows(scaledRateTable, 1e6,
            {"Performance (10^6 flop/s)",
             "Performance [10**6 FLOP/s]",
             "Perf (10⁶ flop/s)",
             "Perf (1e6 flop/s)",
             "Perf (1.0E+06 flop/s)",
             "Perf (10^{6} flop/s)",
             "10^6 flop/s",
             "Perf (10^6flop/s)",
             "Perf (10^6·flop/s)",
             "flop/s (×10^6)",
             "flop/s x 1e6",
             "Perf (millions of flop/s)",
             "Million flops per second",
             "flop/s (in millions)",
             "Perf (1,000,000 flop/s)",
             "Perf (1000 kflop/s)",
             "Perf (Mio. flop/s)",
             "Perf (M flop/s)",
             "Perf (mega-flops)",
             "Performance / 10^6 flop/s",
             "flop/s / 1e6",
             "Perf (10^-3 GFLOP/s)",
             "Perf (0.001 GFLOP/s)",
             "kflop/s (x1000)",
             "kflop/s*1000",
             "kflop/s ('000)",
             "kflop/s (1000s)",
             "flop_per_s_x1e6",
             "flop/s (M)",
             "Perf\uff0810^6 flop/s\uff09"});
    addRows(scaledRateTable, 1e9,
            {"GFLOP/s (n=1000)", "GFLOP/s (N = 10^6)", "GFLOP/s (10^6 elements)", "FP64 GFLOP/s",
             "GFLOP/s (1000x1000)", "GFLOP/s (512 x 1000)", "GFLOP/s 2026", "Run 2 GFLOP/s",
             "GFLOP/s (8 cores)", "Perf (GFLOP/s, 4 MB)", "GFLOP/s (x86)", "GFLOP/s (64-bit)"});
    addRows(scaledFlopsTable, 1e9,
            {"Flops (1e9)", "FLOPs (G)", "FLOPs (B)", "Flops/1e9", "Billion flops"});
    addRows(scaledFlopsTable, 0x1p20, {"Flops (2^20)"});
    addRows(scaledTimeTable, 1e3,
            {"Time (10^-3 s)", "Time (10⁻³ s)", "Time / 1e-3 s", "Time (milli seconds)"});
    addRows(scaledTimeTable, 1, {"Time (t)", "Time (s, 1000 iterations)"});
  }

  void scalesColumn() {
    QFETCH(const QByteArray, table);
    QFETCH(const double, factor);
    QCOMPARE(importScaledPoint(table.data(), QTest::currentDataTag()).gflops * 1e9, 2 * factor);
  }

  void scalesIntensityAndDenominator() {
    QCOMPARE(importScaledPoint(scaledIntensityTable, "AI (10^-3 flop/B)").intensity, 0.002);
    QCOMPARE(importScaledPoint(scaledIntensityTable, "AI (flop per 1000 bytes)").intensity, 0.002);
    QCOMPARE(importScaledPoint(scaledIntensityTable, "AI (flop/64 B)").intensity, 2.0 / 64);
    QCOMPARE(importScaledPoint(scaledIntensityTable, "Balance (10^3 B/flop)").intensity, 0.0005);
    QCOMPARE(importScaledPoint("Name\tFlops\t{}\tSeconds\nA\t2\t4\t1\n", "Bytes (B)").intensity,
             0.5);
  }

  void scalesCell() {
    for (const char* cell : {"2.1 × 10^9", "2.1x10^9 flop/s", "2.1 billion", "2100 Million flop/s"})
      QCOMPARE(importScaledPoint("Name\tAI\tflop/s\nA\t1\t{}\n", cell).gflops, 2.1);
  }

  void rejectsAmbiguousMultiplier() {
    for (const char* heading : {"Performance (x1000)", "GFLOP/s (1000)", "DGEMM 1000 GFLOP/s",
                                "Perf (million DP flop/s)", "GFLOP/s (M)", "GFLOP/s n 1e6"})
      VERIFY_CONTAINS(
          test::captureErrorMessage([&] { importScaledPoint(scaledRateTable, heading); }),
          std::format("\"{}\", it is ambiguous", heading));
  }
};

RAFTER_TEST(MultipliersTest)
#include "multipliers_test.moc"
