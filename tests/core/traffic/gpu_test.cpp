#include "core/analysis/advice.h"
#include "core/base/files.h"
#include "core/machine/machine_json.h"
#include "tests/core/traffic/kernels.h"

#include <format>
#include <random>
#include <set>

using namespace rafter;
using namespace rafter::test;

namespace {

Machine makeHopper() {
  return preset("h200-sxm").value();
}

std::filesystem::path getFixturePath(const std::string& name) {
  return getSourcePath("tests/core/traffic/fixtures/" + name);
}

// A kernel over arrays of `type` in which i is the thread's index in the grid.
LoopNest parseCudaKernel(const std::string& body, const std::string& launch,
                         const std::string& type = "float") {
  return parseNest(std::format(R"(
__global__ void kernel(int n, const {2} *a, {2} *b) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  {0}
}}
void launch(int n, const {2} *a, {2} *b) {{ kernel<<<{1}>>>(n, a, b); }})",
                               body, launch, type),
                   Language::Cuda);
}

Analysis analyzeOnHopper(const LoopNest& nest, std::int64_t n) {
  return analyze(nest, {{"n", n}}, {}, makeHopper(), {});
}

Advice findGpuAdvice(const LoopNest& nest, std::int64_t n, const std::string& id) {
  for (Advice& advice : computeAdvice(analyzeOnHopper(nest, n), nest, {}, makeHopper()))
    if (advice.change.id == id) return std::move(advice);
  return {};
}

} // namespace

class GpuModelTest : public QObject {
  Q_OBJECT

private slots:
  void sectorsMatchManualCount_data() {
    QTest::addColumn<QString>("body");
    QTest::addColumn<QString>("launch");
    QTest::addColumn<QString>("type");
    QTest::addColumn<int>("loadSectors");
    QTest::addColumn<int>("storeSectors");
    const auto addRow = [](const char* body, int loadSectors, int storeSectors,
                           const char* type = "float", const char* launch = "(n + 63) / 64, 64") {
      QTest::addRow("%s %s %s", body, type, launch)
          << body << launch << type << loadSectors << storeSectors;
    };
    // n is 128, which is 4 warps.
    addRow("if (i < n) b[i] = a[i];", 16, 16);
    addRow("if (i < n) b[i] = a[i];", 32, 32, "double");
    addRow("if (i < n) b[i] = a[i];", 4, 4, "char");
    addRow("if (i < n) b[i] = a[i];", 64, 64, "float4");
    addRow("if (i < n) b[i].x = a[i].y;", 64, 64, "float4");
    addRow("if (i < n) b[i] = a[i];", 144, 144, "float3"); // three fields, of 12 sectors each
    addRow("if (i < n) b[i] = a[i + 1];", 20, 16);
    addRow("if (i < n) b[i] = a[0];", 4, 16);
    addRow("if (i < n) b[i] = a[2 * i];", 32, 16);
    addRow("if (i < n) b[100 * i] = a[n - 1 - i];", 16, 128);
    addRow("if (i < n) b[i] = a[i] * a[i];", 16, 16);
    addRow("if (i < n && i % 2 == 0) b[i] = a[i];", 16, 16);
    addRow("if (i > 0 && i < n) b[i] = a[i - 1];", 19, 16);
    addRow("if (i < n - 25) b[i] = a[i];", 13, 13);
    addRow("if (i < n) b[i] = a[i];", 32, 32, "float", "(n + 3) / 4, 4");
    addRow("if (i < n) for (int k = 0; k < 3; k++) b[i] += a[k];", 12 + 16, 3 * 16);
    addRow("for (int j = i; j < n; j += gridDim.x * blockDim.x) b[j] = a[j + 1];", 20, 16, "float",
           "2, 32");
  }

  void sectorsMatchManualCount() {
    QFETCH(QString, body);
    QFETCH(QString, launch);
    QFETCH(QString, type);
    const GpuExecution execution =
        analyzeOnHopper(
            parseCudaKernel(body.toStdString(), launch.toStdString(), type.toStdString()), 128)
            .traffic.gpu.value();
    QTEST(static_cast<int>(std::lround(execution.sumGlobalLoads().sectors)), "loadSectors");
    QTEST(static_cast<int>(std::lround(execution.sumGlobalStores().sectors)), "storeSectors");
  }

  // The oracle enumerates every warp of a triangular kernel that the model can only sample.
  void sampledSectorsMatchEnumeration() {
    constexpr std::int64_t n = 1001;
    double expected = 0;
    for (std::int64_t first = 0; first < n; first += 32)
      for (std::int64_t k = 0; k < n; ++k) {
        std::set<std::int64_t> sectors;
        for (std::int64_t i = first; i < std::min(first + 32, n); ++i)
          if (k < i) sectors.insert((k * n + 3 * i) / 8);
        expected += static_cast<double>(sectors.size());
      }
    const LoopNest nest = parseCudaKernel(
        "if (i >= n) return; float s = 0; for (int k = 0; k < i; k++) s += a[k * n + 3 * i]; "
        "b[i] = s;",
        "(n + 127) / 128, 128");
    VERIFY_WITHIN(analyzeOnHopper(nest, n).traffic.gpu.value().sumGlobalLoads().sectors, expected,
                  0.005);
  }

  void requestCostMatchesByteEnumeration() {
    std::mt19937 random(1);
    for (int trial = 0; trial < 300; ++trial) {
      WarpRequest request{.bytesPerLane = 1 << (random() % 5)};
      std::set<std::int64_t> sectors, lines;
      std::array<std::set<std::int64_t>, 32> wordsByBank;
      for (std::optional<std::int64_t>& offset : request.offsets) {
        if (random() % 4 == 0) continue;
        offset = (static_cast<std::int64_t>(random() % 200) - 50) * request.bytesPerLane;
        for (std::int64_t byte = *offset; byte < *offset + request.bytesPerLane; ++byte) {
          sectors.insert(byte >> 5);
          lines.insert(byte >> 7);
          wordsByBank[static_cast<std::size_t>((byte >> 2) & 31)].insert(byte >> 2);
        }
      }
      const RequestCost cost = computeRequestCost(request);
      QCOMPARE(cost.sectors, static_cast<double>(sectors.size()));
      QCOMPARE(cost.lines, static_cast<double>(lines.size()));
      const auto getSize = [](const std::set<std::int64_t>& words) { return words.size(); };
      QCOMPARE(cost.bankCycles,
               static_cast<double>(std::ranges::max(wordsByBank, {}, getSize).size()));
    }
  }

  // A stride of s words gives gcd(s, 32) words in one bank, and a stride of 0 is a broadcast.
  void bankConflictsFollowStride() {
    for (const auto& [stride, expectedCycles] :
         {std::pair{0, 1}, {1, 1}, {2, 2}, {3, 1}, {8, 8}, {12, 4}, {32, 32}, {33, 1}}) {
      const LoopNest nest = parseCudaKernel(
          std::format("__shared__ float s[2048]; s[threadIdx.x + 1] = a[i]; __syncthreads(); "
                      "if (i < n) b[i] = s[{} * threadIdx.x];",
                      stride),
          "n / 32, 32");
      const GpuExecution execution = analyzeOnHopper(nest, 4096).traffic.gpu.value();
      const auto load = std::ranges::find_if(execution.accesses, [](const WarpAccess& access) {
        return access.isShared && !access.isStore;
      });
      QVERIFY(load != execution.accesses.end());
      QCOMPARE(load->total.bankCycles / load->total.requests, 1.0 * expectedCycles);
      QCOMPARE(load->hasBankConflicts(), expectedCycles > 1);
    }
  }

  // In blocks of 8 × 32, a warp covers 4 rows of 8 columns, and touches 8 sectors of the transpose.
  void blockShapeIsSize() {
    const LoopNest nest = parseGalleryKernel("cuda_transpose");
    const Analysis analysis = analyze(
        nest, {{"n", 1024}, {"local_size_x", 8}, {"local_size_y", 32}}, {}, makeHopper(), {});
    QCOMPARE(analysis.traffic.gpu.value().sumGlobalStores().sectors, 1024.0 * 1024 / 32 * 8);
    QVERIFY(analysis.traffic.gpu->launch.gridSize == (GridExtents{128, 32, 1}));
    QCOMPARE(captureErrorMessage(
                 [&] { analyze(nest, {{"n", 1024}, {"local_size_y", 64}}, {}, makeHopper(), {}); }),
             "a block has 32 × 64 × 1 threads, and this GPU allows at most 1024\n"
             "Choose a smaller block.");
  }

  // A thread waits at least 30 cycles for each element, which is under 1 GB/s.
  void singleWorkItemDoesNotReachBandwidth() {
    const Analysis analysis = analyzeOnHopper(
        parseNest("__kernel void scale(int n, __global float *a, __global float *b) {"
                  "  for (int i = 0; i < n; i++) b[i] = 2 * a[i]; }"),
        100'000'000);
    QCOMPARE(analysis.estimate.value().ceiling.id, "limit.gpu-few-threads");
    QVERIFY(8e8 / *analysis.estimate->seconds < 1e9);
  }

  void hostCodeAndMachinesWithoutProfileHaveNoWarps() {
    QVERIFY(!analyzeOnHopper(parseGalleryKernel("daxpy"), 1000).traffic.gpu);
    const Analysis analysis = analyze(parseGalleryKernel("cuda_transpose"), {{"n", 64}},
                                      {.method = TrafficMethod::Model}, makeSandyBridge(), 1);
    QVERIFY(!analysis.traffic.gpu);
  }

  // An H200 takes 275.9 ms for the naive product, and 22.7 ms with its indices swapped.
  void adviceNamesUncoalescedAccess() {
    const Advice advice =
        findGpuAdvice(parseGalleryKernel("cuda_matmul_naive"), 4096, "advice.gpu-swap-indices");
    VERIFY_CONTAINS(advice.change, "a[row*n + k] is uncoalesced");
    VERIFY_CONTAINS(advice.effect, "32 sectors where 4 would do");
    VERIFY_WITHIN(advice.gain, 275.9 / 22.7, 0.3);
    for (const char* id : {"advice.gpu-swap-indices", "advice.gpu-coalesce"})
      for (const char* kernel : {"cuda_matmul_coalesced", "cuda_five_point"})
        QVERIFY(findGpuAdvice(parseGalleryKernel(kernel), 4096, id).change.empty());
    VERIFY_CONTAINS(
        findGpuAdvice(parseGalleryKernel("cuda_transpose"), 16'384, "advice.gpu-coalesce").change,
        "b[col*n + row]");
  }

  void adviceNamesBankConflictAndSmallGrid() {
    KernelSource source = findGalleryKernel("cuda_transpose_tiled")->source;
    QVERIFY(findGpuAdvice(parseNest(source), 16'384, "advice.gpu-bank-conflicts").change.empty());
    source.defines["PAD"] = "0";
    const Advice advice = findGpuAdvice(parseNest(source), 16'384, "advice.gpu-bank-conflicts");
    VERIFY_CONTAINS(advice.change, "tile[x][j]");
    VERIFY_CONTAINS(advice.effect, "32-way");

    const LoopNest nest = parseCudaKernel(
        "for (int j = i; j < n; j += gridDim.x * blockDim.x) b[j] = 2 * a[j];", "8, 256");
    QCOMPARE(formatMessage(findGpuAdvice(nest, 1 << 26, "advice.gpu-more-blocks").change),
             "1056 blocks in place of 8");
  }

  void matchesMeasurements_data() {
    QTest::addColumn<QStringList>("fields");
    const QStringList lines =
        QString::fromStdString(readFile(getFixturePath("measurements.tsv"), maxSourceBytes))
            .split('\n', Qt::SkipEmptyParts);
    for (const QString& line : lines.mid(1))
      QTest::newRow(qPrintable(line.section('\t', 0, 1))) << line.split('\t');
  }

  // Against the card's counters and timer.
  void matchesMeasurements() {
    QFETCH(QStringList, fields);
    const LoopNest nest =
        parseNest(readFile(getFixturePath(fields[0].toStdString() + ".cu"), maxSourceBytes));
    const Analysis analysis = analyze(nest, {{"n", fields[2].toLongLong()}}, {},
                                      preset(fields[1].toStdString()).value(), {});
    const GpuExecution& execution = analysis.traffic.gpu.value();
    VERIFY_WITHIN(execution.sumGlobalLoads().sectors, fields[3].toDouble(), 0.02);
    VERIFY_WITHIN(execution.sumGlobalStores().sectors, fields[4].toDouble(), 0.02);
    VERIFY_WITHIN(getLevelBytes(analysis, MemoryLevel::Dram), fields[5].toDouble(), 0.25);
    const double seconds = fields[6].toDouble();
    const double ratio = analysis.estimate.value().seconds.value() / seconds;
    QVERIFY2(ratio > 1 / 1.5 && ratio < 1.5, qPrintable(QString::number(ratio)));
    QVERIFY(analysis.bound.seconds.value() <= seconds);
  }

  // Each element of a and b crosses to DRAM once, however the thread index is divided.
  void quotientsAndRemaindersMoveEachElementOnce() {
    constexpr std::int64_t n = 8192;
    for (const char* body : {"if (i < n * n) b[i] = a[i / n * n + (n - 1 - i % n)];",
                             "if (i < n * n) b[i] = a[i % n * n + i / n];",
                             "if (i < n * n) b[i] = a[(i & 8191) * n + (i >> 13)];",
                             "if (i < n * n) b[i] = a[(i / 64 % 128 * n + i / n) * 64 + i % 64];"})
      VERIFY_WITHIN(getLevelBytes(analyzeOnHopper(parseCudaKernel(body, "n * n / 256, 256"), n),
                                  MemoryLevel::Dram),
                    8.0 * n * n, 0.02);
  }

  // An H100 takes 7.37 ms for 2²² additions to one float, and 1.66 ms for 2²⁶ to one int.
  void volatileStoreIsNoAtomicOperation() {
    const LoopNest nest =
        parseCudaKernel("volatile float *v = b; if (i < n) v[i % 32] = a[i];", "n / 256, 256");
    QCOMPARE_NE(analyzeOnHopper(nest, 1 << 24).estimate.value().ceiling.id, "limit.gpu-atomics");
  }

  // Each thread reads 4 B and writes 4 B; a[i / m] adds nine elements.
  void partialQuotientMovesOnlyItsOwnBytes() {
    const LoopNest nest =
        parseCudaKernel("if (i < n) b[i] = a[i] + a[i / 10000000];", "(n + 255) / 256, 256");
    VERIFY_WITHIN(getLevelBytes(analyzeOnHopper(nest, 81'000'000), MemoryLevel::Dram), 648e6, 0.01);
  }

  // Each thread writes 4 B of b. The loop beside that store, whose last quotient is partial, reads
  // nine elements of a.
  void partialQuotientLeavesOtherArraysUnscaled() {
    const LoopNest nest = parseCudaKernel(
        "float s = 0; for (int k = 0; k < 81; k++) s += a[k / 10]; if (i < n) b[i] = s;",
        "n / 256, 256");
    VERIFY_WITHIN(getLevelBytes(analyzeOnHopper(nest, 1 << 27), MemoryLevel::Dram), 4.0 * (1 << 27),
                  0.01);
  }

  void registerTilesWithNoLaunchCoverASquareMatrix() {
    std::string source =
        readFile(test::getSourcePath("tests/core/traffic/fixtures/gemm_registers.cu"), 10'000);
    source.resize(source.find("void launch"));
    const Analysis analysis = analyzeOnHopper(parseNest(source, Language::Cuda), 1024);
    QCOMPARE(static_cast<double>(analysis.counts.flops), 2.0 * 1024 * 1024 * 1024);
    QVERIFY(!std::ranges::contains(analysis.assumptions, "sizes.may-overrun", &Message::id));
  }

  void atomicOperationsOnOneAddressAreSerialized() {
    for (const auto& [type, n, seconds] :
         {std::tuple{"float", 1 << 22, 7.37e-3}, {"int", 1 << 26, 1.66e-3}}) {
      const LoopNest nest = parseCudaKernel("if (i < n) atomicAdd(b, a[i]);", "n / 256, 256", type);
      const PerformanceEstimate estimate = analyzeOnHopper(nest, n).estimate.value();
      QCOMPARE(estimate.ceiling.id, "limit.gpu-atomics");
      VERIFY_WITHIN(estimate.seconds.value(), seconds, 0.5);
    }
  }

  // l1tex__t_bytes, dram__bytes and the elapsed cycles of a stencil and a triad on an H100.
  void matchesNsightProfile() {
    const LoopNest triad = parseNest(
        "__global__ void triad(double *a, const double *b, const double *c, double s, int n) {"
        "  int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) a[i] = b[i] + s * c[i]; }");
    const LoopNest stencil = parseGalleryKernel("cuda_five_point");
    for (const auto& [nest, n, l1Bytes, dramBytes, seconds] :
         {std::tuple{&stencil, 16'384, 6'977'421'440.0, 2'134'193'152.0, 1.0369e-3},
          {&triad, 1 << 27, 3'221'225'472.0, 3'207'816'960.0, 1.0382e-3}}) {
      const Analysis analysis = analyze(*nest, {{"n", n}}, {}, preset("h100-sxm").value(), {});
      VERIFY_WITHIN(getLevelBytes(analysis, MemoryLevel::L1), l1Bytes, 0.02);
      VERIFY_WITHIN(getLevelBytes(analysis, MemoryLevel::Dram), dramBytes, 0.25);
      VERIFY_WITHIN(analysis.estimate.value().seconds.value(), seconds, 1.0 / 3);
      QVERIFY(analysis.bound.seconds.value() <= seconds);
    }
  }

  // RRZE-HPC/gpu-benches, gpu-strides/h200.txt. Each SM runs 64 blocks of 8 warps.
  void stridedLoadsMatchPublishedCycles() {
    for (const auto& [stride, cycles] : {std::pair{3, 1.63}, {8, 8.0}, {9, 3.0}, {15, 4.6}}) {
      const LoopNest nest = parseCudaKernel(
          std::format("float s = 0; for (int k = 0; k < n; k++) s += a[{} * threadIdx.x + 4 * k]; "
                      "b[i] = s;",
                      stride),
          "132 * 64, 256");
      VERIFY_WITHIN(analyzeOnHopper(nest, 512).estimate.value().seconds.value(),
                    64 * 8 * 512 * cycles / 1.98e9, 0.1);
    }
  }

  // RRZE-HPC/gpu-benches: 26 GB/s in gpu-small-kernels/h200.txt, and 854 GB/s with two blocks on
  // each SM in gpu-stream/gh200.txt.
  void launchAndLatencyMatchPublishedBandwidths() {
    const LoopNest nest =
        parseCudaKernel("if (i < n) b[i] = 1.2 * a[i];", "(n + 127) / 128, 128", "double");
    VERIFY_WITHIN(analyzeOnHopper(nest, 4096).estimate.value().seconds.value(), 16 * 4096 / 26e9,
                  0.1);
    Machine machine = makeHopper();
    machine.gpu.value().maxBlocksPerSm = 2;
    const Analysis analysis = analyze(nest, {{"n", 1 << 28}}, {}, machine, {});
    VERIFY_WITHIN(analysis.estimate.value().seconds.value(), 16 * 0x1p28 / 854e9, 0.1);
  }

  void profileSurvivesJson() {
    Machine machine = makeHopper();
    machine.gpu = GpuProfile{7, 1.5, 1024, 16, 65'536, 32, 200, 500};
    QVERIFY(machineFromJson(machineToJson(machine), "") == machine);
  }
};

RAFTER_TEST(GpuModelTest)
#include "gpu_test.moc"
