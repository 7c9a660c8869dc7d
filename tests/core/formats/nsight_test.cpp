#include "core/base/files.h"
#include "core/formats/import.h"
#include "tests/support/test.h"

#include <format>

using namespace rafter;

// Each generated profile has one launch of 1 ms at 1 GHz, so a count per cycle is a count of
// millions.
class NsightCountersTest : public QObject {
  Q_OBJECT

  struct MetricRow {
    std::string name;
    std::string value;
    std::string unit{};
    std::string item{};
  };

  static ImportResult importRows(const std::vector<MetricRow>& rows) {
    std::string text = R"("ID","Kernel Name","Body Item Label","Metric Name","Metric Unit",)"
                       "\"Metric Value\"\n";
    for (const MetricRow& row : rows)
      text += std::format("\"0\",\"work\",\"{}\",\"{}\",\"{}\",\"{}\"\n", row.item, row.name,
                          row.unit, row.value);
    return importBytes(text, "profile.csv");
  }

  static ImportResult importLaunch(std::vector<MetricRow> rows) {
    rows.insert(rows.end(), {{"Duration", "1.00", "ms"},
                             {"SM Frequency", "1.00", "Ghz"},
                             {"DRAM Bandwidth", "2.00", "Gbyte/s"}});
    return importRows(rows);
  }

  static NumericKernel getKernel(const ImportResult& imported, std::size_t index = 0) {
    return std::get<NumericKernel>(imported.kernels.at(index).definition);
  }

  // Excerpts of `ncu --set roofline`, version 2025.3.
  static ImportResult importRecordedProfile(const std::string& name) {
    return importBytes(
        readFile(test::getSourcePath("tests/core/formats/fixtures/" + name), maxSourceBytes), name);
  }

  static MetricRow makeInstructionRow(const std::string& opcode, const std::string& value) {
    return {"smsp__sass_thread_inst_executed_op_" + opcode + "_pred_on.sum.per_cycle_elapsed",
            value, "inst/cycle"};
  }

  static MetricRow makeMatrixRow(const std::string& path, const std::string& value) {
    return {"sm__ops_path_tensor_" + path + ".sum", value};
  }

private slots:
  void weightsPackedInstructions() {
    const NumericKernel half =
        getKernel(importLaunch({makeInstructionRow("hadd", "1"), makeInstructionRow("hmul", "10"),
                                makeInstructionRow("hfma", "100")}));
    QCOMPARE(*half.flops, 422e6);
    QCOMPARE(half.precision, Precision::Fp16);
    const NumericKernel single = getKernel(
        importLaunch({makeInstructionRow("fadd", "1"), makeInstructionRow("fmul", "0"),
                      makeInstructionRow("ffma", "2"), makeInstructionRow("fadd2", "10"),
                      makeInstructionRow("fmul2", "20"), makeInstructionRow("ffma2", "100")}));
    QCOMPARE(*single.flops, 465e6);
  }

  void countsEachMatrixOperationOnce() {
    const ImportResult imported =
        importLaunch({makeMatrixRow("op_hgmma_src_bf16_dst_fp32_sparsity_off", "700"),
                      makeMatrixRow("op_hmma_src_bf16_dst_fp32_sparsity_off", "300"),
                      makeMatrixRow("src_bf16_dst_fp32_sparsity_off", "1000"),
                      makeMatrixRow("src_bf16_dst_fp32", "1000"), makeMatrixRow("src_fp16", "0")});
    QCOMPARE(*getKernel(imported).flops, 1000.0);
    QCOMPARE(getKernel(imported).precision, Precision::Bf16);
    QCOMPARE(getKernel(imported).unit, ComputeUnit::Matrix);
    QVERIFY(imported.warnings.empty());
  }

  void selectsTheRoofOfEachMatrixFormat() {
    for (const auto& [path, precision] : {std::pair{"src_fp64", Precision::Fp64},
                                          {"src_tf32_dst_fp32", Precision::Tf32},
                                          {"op_hgmma_src_fp16_sparsity_off", Precision::Fp16},
                                          {"src_fp16_bf16_tf32_dst_fp32", Precision::Fp16},
                                          {"src_fp4_fp6_fp8_dst_fp32", Precision::Fp8},
                                          {"op_igmma_src_int8_sparsity_off", Precision::Int8}})
      QCOMPARE(getKernel(importLaunch({makeMatrixRow(path, "8")})).precision, precision);
    VERIFY_CONTAINS(
        test::captureErrorMessage([] { importLaunch({makeMatrixRow("src_int4", "8")}); }),
        "fewer than 8 bits");
    VERIFY_CONTAINS(
        importLaunch({makeMatrixRow("src_int8_sparsity_on", "8")}).warnings.at(0).message,
        "sparse");
  }

  void rejectsMatrixWorkThatHasNoCount() {
    VERIFY_CONTAINS(test::captureErrorMessage([] {
                      importLaunch({{"sm__inst_executed_pipe_tensor.sum", "5", "inst"},
                                    makeInstructionRow("fadd", "1"),
                                    makeInstructionRow("fmul", "0"),
                                    makeInstructionRow("ffma", "0")});
                    }),
                    "it uses tensor cores");
  }

  void ignoresCountersThatAreNotNeeded() {
    const auto importWithHalf = [](const std::string& hfma) {
      return importLaunch({makeInstructionRow("fadd", "100"), makeInstructionRow("fmul", "100"),
                           makeInstructionRow("ffma", "400"),
                           makeInstructionRow("ffma2", "no data"), makeInstructionRow("hfma", hfma),
                           makeMatrixRow("src_fp8", "n/a")});
    };
    QCOMPARE(*getKernel(importWithHalf("0")).flops, 1e9);
    VERIFY_CONTAINS(test::captureErrorMessage([&] { importWithHalf("50"); }),
                    "only some of its FP16 add, mul and fma counts");
  }

  void readsTheLabelsOfTheDetailsPage() {
    const std::string perCycle = " Thread Instructions Executed Per Cycle";
    const NumericKernel half = getKernel(
        importLaunch({{"Predicated-On HADD" + perCycle, "3", "inst/cycle"},
                      {"Predicated-On HADD" + perCycle, "6", "inst", "DRAM Achieved Value"},
                      {"Predicated-On HMUL" + perCycle, "20", "inst", "DRAM Achieved Value"},
                      {"Predicated-On HFMA Operations Per Cycle", "400", "inst"},
                      {"Theoretical Predicated-On HFMA Operations", "9000", "inst"},
                      {"L2 Cache Bandwidth", "3.00", "Gbyte"},
                      {"L1 Cache Bandwidth (Global/Local)", "0.50", "Tbyte"}}));
    QCOMPARE(*half.flops, 426e6);
    QCOMPARE(*half.bytes[MemoryLevel::Dram], 2e6);
    QCOMPARE(*half.bytes[MemoryLevel::L2], 3e6);
    QCOMPARE(*half.bytes[MemoryLevel::L1], 5e8);

    const std::string path = " Achieved Value (Op:hgmma Src:bf16 Dst:fp32 Sparsity:off)";
    const NumericKernel product =
        getKernel(importLaunch({{"Tensor Operations Per Cycle", "500", "", "DRAM" + path},
                                {"Tensor Operations Per Cycle", "500", "", "L2 Cache" + path}}));
    QCOMPARE(*product.flops, 500e6);
    QCOMPARE(product.precision, Precision::Bf16);
  }

  void skipsAnEmbeddedTable() {
    const ImportResult imported =
        importBytes("\"ID\",Kernel Name,Metric Name,Metric Unit,Metric Value\n"
                    "0,work,gpu__time_duration.sum,ms,1\n"
                    "GPU ID,GPU Name\n"
                    "0,work,dram__bytes.sum,byte,100\n"
                    "0,work,sm__ops_path_tensor_src_fp16.sum,,200\n",
                    "profile.csv");
    QCOMPARE(*getKernel(imported).flops, 200.0);
    QVERIFY(imported.warnings.empty());
  }

  // cuBLAS on an H100: products of 4096 × 4096 matrices, of 2 × 4096³ flops each.
  void readsRecordedMatrixProducts() {
    using enum Precision;
    const ImportResult imported = importRecordedProfile("h100_products_raw.csv");
    const std::array precisions{Fp64, Fp32, Tf32, Fp16, Bf16, Fp8, Int8};
    QCOMPARE(imported.kernels.size(), precisions.size());
    QVERIFY(imported.warnings.empty());
    for (std::size_t index = 0; index < precisions.size(); ++index) {
      const NumericKernel kernel = getKernel(imported, index);
      QCOMPARE(kernel.precision, precisions.at(index));
      QCOMPARE(kernel.unit, kernel.precision == Fp32 ? ComputeUnit::Vector : ComputeUnit::Matrix);
      VERIFY_WITHIN(kernel.flops.value(), 0x1p37, 0.001);
      QVERIFY(!kernel.bytes[MemoryLevel::L1]); // the tiles are copied asynchronously
    }
  }

  // 2²⁶ threads load one element, do 16 FMAs on it and store it. The last kernel does 8 products of
  // 16 × 16 × 16 in each of 2¹⁸ warps.
  void readsRecordedVectorKernels() {
    const ImportResult imported = importRecordedProfile("h100_vectors_raw.csv");
    for (const auto& [index, precision, flopsPerThread, elementBytes] :
         {std::tuple{0U, Precision::Fp64, 32, 8},
          {1U, Precision::Fp32, 32, 4},
          {2U, Precision::Fp16, 64, 4}}) {
      const NumericKernel kernel = getKernel(imported, index);
      QCOMPARE(kernel.precision, precision);
      VERIFY_WITHIN(kernel.flops.value(), 0x1p26 * flopsPerThread, 0.001);
      VERIFY_WITHIN(kernel.bytes[MemoryLevel::Dram].value(), 0x1p27 * elementBytes, 0.05);
      VERIFY_WITHIN(kernel.bytes[MemoryLevel::L2].value(), 0x1p26 * elementBytes, 0.01);
      QVERIFY(kernel.bytes[MemoryLevel::L1] >= 0x1p26 * elementBytes);
    }
    const NumericKernel product = getKernel(imported, imported.kernels.size() - 1);
    QCOMPARE(product.unit, ComputeUnit::Matrix);
    VERIFY_WITHIN(product.flops.value(), 0x1p18 * 8 * 2 * 4096, 0.001);
  }

  // The BF16 product and the __half2 kernel again. This page rounds the clock to three digits.
  void readsRecordedDetailsPage() {
    const ImportResult imported = importRecordedProfile("h100_details_all.csv");
    QCOMPARE(getKernel(imported).precision, Precision::Bf16);
    VERIFY_WITHIN(getKernel(imported).flops.value(), 0x1p37, 0.005);
    QCOMPARE(getKernel(imported, 1).precision, Precision::Fp16);
    VERIFY_WITHIN(getKernel(imported, 1).flops.value(), 0x1p32, 0.005);
    VERIFY_CONTAINS(
        test::captureErrorMessage([] { importRecordedProfile("h100_details_default.csv"); }),
        "--print-details all");
  }

  void explainsAPageWithNoCounts() {
    VERIFY_CONTAINS(test::captureErrorMessage([] { importLaunch({}); }), "no instruction counts");
  }
};

RAFTER_TEST(NsightCountersTest)
#include "nsight_test.moc"
