#include "core/machine/roofs.h"
#include "core/probe/measured_rates.h"
#include "core/probe/workload.h"
#include "tests/support/test.h"

#include <hwy/targets.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

using namespace rafter;
using namespace rafter::probe;

// Each loop's result depends on all the work that it is credited with, so none was optimised away.
class ProbeKernelsTest : public QObject {
  Q_OBJECT

  static double applyReferenceStep(InstructionSequence sequence, double x, double c) {
    switch (sequence) {
    case InstructionSequence::Fma: return x * c + c;
    case InstructionSequence::MultiplyAdd: return x + c * c;
    case InstructionSequence::FmaAdd: return x * c + (c + c);
    case InstructionSequence::TwoFmaAdd: return (x * c + c) * c + (c + c);
    case InstructionSequence::Add: return x + c;
    case InstructionSequence::Multiply: return x * c;
    case InstructionSequence::Divide:
    case InstructionSequence::FourDivides: break;
    }
    return c / x;
  }

  static void checkSum(const ComputeKernel& kernel, InstructionSequence sequence) {
    constexpr double operand = 1.03125;
    constexpr int steps = 21;
    double sum = 0;
    for (int i = 0; i < kernel.accumulators; ++i) {
      double x = 1 + i / 64.0;
      for (int step = 0; step < steps; ++step) x = applyReferenceStep(sequence, x, operand);
      sum += x * kernel.lanes;
    }
    VERIFY_WITHIN(kernel.run(steps, operand), sum, 1e-5);
  }

  static double computeExpectedElement(MemoryPattern pattern, double a, double b, double c,
                                       double s, int sweepCount) {
    switch (pattern) {
    case MemoryPattern::Load: return a;
    case MemoryPattern::Update: return a + sweepCount * s;
    case MemoryPattern::Copy: return b;
    case MemoryPattern::Daxpy: return a + sweepCount * s * b;
    case MemoryPattern::Triad: return b + s * c;
    default: return s;
    }
  }

  struct MappedBuffer {
    static constexpr std::size_t count = 1 << 22;
    double* data =
        static_cast<double*>(mmap(nullptr, count * sizeof(double), PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    ~MappedBuffer() { munmap(data, count * sizeof(double)); }
  };

private slots:
  void narrowKernelsDoTheirCreditedWork() {
    for (const NarrowKernel& kernel : detectNarrowKernels()) {
      QCOMPARE(kernel.run(21, 1), 21.0 * kernel.multiplyAddsPerStep);
      QCOMPARE(kernel.run(5, 1), 5.0 * kernel.multiplyAddsPerStep);
    }
  }

  void widensAFormatWhoseInstructionsAreSlowerThanFp32() {
    const CoreCountPlan plan{
        .groups = {{ComputeRate{.precision = Precision::Fp32}},
                   {ComputeRate{.precision = Precision::Bf16}},
                   {ComputeRate{.precision = Precision::Bf16, .unit = ComputeUnit::Matrix}},
                   {ComputeRate{.precision = Precision::Fp16}},
                   {ComputeRate{.name = "scalar",
                                .precision = Precision::Fp32,
                                .mix = InstructionMix::Fma,
                                .lanes = 1}}}};
    Machine machine;
    addMeasuredRates(
        machine, plan,
        {{.rate = 100e9}, {.rate = 60e9}, {.rate = 2000e9}, {.rate = 200e9}, {.rate = 8e9}});
    const std::vector<ComputeRate> singleCoreRates = machine.compute;
    Machine multicoreMachine = machine;
    addMeasuredRates(multicoreMachine, {.coreCount = 2}, {});
    QVERIFY(multicoreMachine.compute == singleCoreRates);
    QCOMPARE(selectRoofs(machine, Precision::Bf16, 1).compute->gflops, 100.0);
    QCOMPARE(selectRoofs(machine, Precision::Fp16, 1).compute->gflops, 200.0);
    const std::vector<ComputeRate> ceilings =
        selectRoofs(machine, Precision::Fp16, 1).computeCeilings;
    QCOMPARE(ceilings.size(), 2U); // the matrix roof, and the scalar FP32 rate
    QCOMPARE(ceilings[1].gflops, 8.0);
    QCOMPARE(selectRoofs(machine, {Precision::Bf16, ComputeUnit::Matrix}, 1).compute->gflops,
             2000.0);
  }

  void initTestCase_data() {
    QTest::addColumn<qlonglong>("target");
    for (const auto target : hwy::SupportedAndGeneratedTargets())
      QTest::newRow(hwy::TargetName(target)) << qlonglong{target};
  }
  void init() {
    QFETCH_GLOBAL(qlonglong, target);
    hwy::SetSupportedTargetsForTest(target);
  }
  void cleanup() { hwy::SetSupportedTargetsForTest(0); }

  void computeKernelsExecuteEveryOperation() {
    for (const InstructionSequence sequence :
         {InstructionSequence::Fma, InstructionSequence::FmaAdd, InstructionSequence::TwoFmaAdd,
          InstructionSequence::MultiplyAdd, InstructionSequence::Add, InstructionSequence::Multiply,
          InstructionSequence::Divide, InstructionSequence::FourDivides})
      for (const auto& [precision, bytes] : {std::pair{Precision::Fp32, 4}, {Precision::Fp64, 8}}) {
        checkSum(selectLatencyKernel(sequence, precision), sequence);
        for (int lanes = 1; lanes == 1 || (detectWidestSimd().bytes > 8 &&
                                           lanes * bytes <= detectWidestSimd().bytes);
             lanes *= 2) {
          const ComputeKernel kernel = selectThroughputKernel(sequence, precision, lanes);
          QCOMPARE(kernel.lanes, lanes);
          checkSum(kernel, sequence);
        }
      }
    QCOMPARE(runClockChain(100, 3), 300.0 * cyclesPerClockStep);
  }

  void memoryKernelsWriteExactlyTheirElements() {
    constexpr std::size_t stride = 200;
    constexpr std::size_t length = 2 * rowQuantum;
    const MappedBuffer memory;
    for (const MemoryPattern pattern : allPatterns)
      for (const LoopVariant variant :
           {LoopVariant{1}, {2}, {4}, {1, 32}, {4, 32}, {1, 64, false}}) {
        for (std::size_t i = 0; i < 13 * stride; ++i) memory.data[i] = i;
        selectMemoryKernel(pattern, variant)({memory.data, stride, length}, 3, 0.5);
        const std::size_t array = variant.streams * stride;
        for (std::size_t i = 0; i < 13 * stride; ++i)
          QCOMPARE(memory.data[i],
                   i < array && i % stride < length
                       ? computeExpectedElement(pattern, i, i + array, i + 2 * array, 0.5, 3)
                       : i);
      }
  }

  // A load leaves no result, but it faults its page in.
  void loadKernelTouchesEveryPage() {
    const auto pageBytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const MappedBuffer memory;
    std::vector<unsigned char> present(MappedBuffer::count * sizeof(double) / pageBytes);
    const auto countResidentPages = [&] {
      mincore(memory.data, MappedBuffer::count * sizeof(double), present.data());
      return static_cast<std::size_t>(
          std::ranges::count_if(present, [](unsigned char flags) { return (flags & 1U) != 0; }));
    };
    QCOMPARE(countResidentPages(), 0U);
    selectMemoryKernel(MemoryPattern::Load,
                       {4})({memory.data, MappedBuffer::count / 4, MappedBuffer::count / 4}, 1, 0);
    QCOMPARE(countResidentPages(), present.size());
  }

  // Each update adds the same amount, so the sum in memory tells how many there were.
  void chunkUnitsMatchWorkDone() {
    for (const auto& [level, bytes] :
         {std::pair{MemoryLevel::L1, 16'384U}, {MemoryLevel::Dram, 20'000'000U}}) {
      const MappedBuffer memory;
      const MemoryWork work{MemoryPattern::Update, level, {4}, {bytes}, {bytes + rowPaddingBytes}};
      ThreadWorkload workload({work}, 0, {memory.data, MappedBuffer::count});
      for (int chunk = 0; chunk < 50; ++chunk) workload.runChunk();
      const double updates =
          std::accumulate(memory.data, memory.data + MappedBuffer::count, 0.0) * (1 << 20);
      QCOMPARE(50 * workload.unitsPerChunk(), 16 * updates);
      const auto touched =
          MappedBuffer::count - std::count(memory.data, memory.data + MappedBuffer::count, 0.0);
      VERIFY_WITHIN(8.0 * touched, bytes, 0.02);
    }
  }

  void workloadResumesAtNextBlock() {
    constexpr std::uint64_t bytes = 25'000'000;
    const MappedBuffer memory;
    std::uint64_t next = 0;
    for (const int streams : {1, 4, 2}) {
      const MemoryWork work{
          MemoryPattern::Update, MemoryLevel::Dram, {streams}, {bytes}, {bytes + rowPaddingBytes}};
      ThreadWorkload workload({work}, 0, {memory.data, MappedBuffer::count});
      workload.skipBlocks(next);
      for (int chunk = 0; chunk < 3; ++chunk) workload.runChunk();
      next = workload.nextBlock();
      const double maxUpdateCount =
          *std::max_element(memory.data, memory.data + MappedBuffer::count) * (1 << 20);
      QCOMPARE(maxUpdateCount,
               next <= 2 ? 1.0 : 2.0); // the third trial wraps to the first of two blocks
    }
  }

  void writeAllocateCountsBeyondL1() {
    const MappedBuffer memory;
    const auto getCreditedBytes = [&](MemoryPattern pattern, MemoryLevel level) {
      const MemoryWork work{pattern, level, {}, {6U << 12U}, {1U << 20U}};
      return ThreadWorkload({work}, 0, {memory.data, MappedBuffer::count}).unitsPerChunk();
    };
    QCOMPARE(getCreditedBytes(MemoryPattern::Copy, MemoryLevel::L2) /
                 getCreditedBytes(MemoryPattern::Copy, MemoryLevel::L1),
             24.0 / 16);
    QCOMPARE(getCreditedBytes(MemoryPattern::Triad, MemoryLevel::L2) /
                 getCreditedBytes(MemoryPattern::Triad, MemoryLevel::L1),
             32.0 / 24);
    QCOMPARE(getCreditedBytes(MemoryPattern::Daxpy, MemoryLevel::L2),
             getCreditedBytes(MemoryPattern::Daxpy, MemoryLevel::L1));
  }
};

RAFTER_TEST(ProbeKernelsTest)
#include "kernels_test.moc"
