#include "core/probe/benchmark_groups.h"

#include "core/base/built_in_text.h"

#include <algorithm>
#include <format>

namespace rafter::probe {
namespace {

// Most trials this short fit between two interrupts. Several cores need longer to synchronize.
double getTrialSeconds(const CoreGroup& coreGroup, MemoryLevel level = MemoryLevel::L1) {
  constexpr PerLevel<double> singleCoreSeconds{{0.3e-3, 0.5e-3, 0.6e-3, 3e-3}};
  constexpr PerLevel<double> multiCoreSeconds{{1.5e-3, 1.5e-3, 1.5e-3, 3e-3}};
  return coreGroup.cores.size() == 1 ? singleCoreSeconds[level] : multiCoreSeconds[level];
}

double getSpreadTolerance(const CoreGroup& coreGroup, MemoryLevel level = MemoryLevel::L1) {
  if (level >= MemoryLevel::L3) return 0.15;
  return coreGroup.cores.size() == 1 ? 0.05 : 0.1;
}

// One core takes long to fill a server's last-level cache, which it must do before each sample.
int getRoundInterval(const CoreGroup& coreGroup, MemoryLevel level) {
  if (coreGroup.cores.size() > 1 || level < MemoryLevel::L3) return 1;
  const int largeCacheFactor = coreGroup.sumCacheBytes() > std::uint64_t{96} << 20U ? 2 : 1;
  return largeCacheFactor * (level == MemoryLevel::Dram ? 4 : 1);
}

// A DRAM trial fills the caches first, so that write-backs are in steady state. Cores with more
// cache each than this are a small part of a server and leave its memory mostly idle, so
// write-backs do not slow them.
constexpr std::uint64_t maxWarmupBytes = std::uint64_t{100} << 20U;

// Two threads on a core can keep more loads in flight than one.
std::vector<CoreGroup> listThreadConfigurations(const CoreGroup& coreGroup) {
  if (coreGroup.cores.size() == 1 || !coreGroup.hasSmt()) return {coreGroup};
  return {coreGroup, {.cores = coreGroup.cores, .usesSmt = true}};
}

std::vector<InstructionSequence> listInstructionSequences(InstructionMix mix,
                                                          const SimdInfo& simd) {
  switch (mix) {
  case InstructionMix::Fma: return {InstructionSequence::Fma};
  case InstructionMix::AddMultiply: return {InstructionSequence::MultiplyAdd};
  case InstructionMix::Divide:
    return {InstructionSequence::Divide, InstructionSequence::FourDivides};
  case InstructionMix::Best:
    if (!simd.fma) return {InstructionSequence::MultiplyAdd};
    return {InstructionSequence::Fma, InstructionSequence::FmaAdd, InstructionSequence::TwoFmaAdd};
  default: return {InstructionSequence::Add};
  }
}

std::string formatCeilingName(InstructionMix mix, int lanes, int widest, int laneBytes) {
  const char* mixName = std::array{markTranslatable("peak"),   "FMA",
                                   markTranslatable("no FMA"), markTranslatable("adds only"),
                                   markTranslatable("divide"), markTranslatable("dependent chain")}
                            .at(static_cast<std::size_t>(mix));
  if (lanes == widest || mix == InstructionMix::DependentChain) return mixName;
  const std::string width =
      lanes == 1 ? markTranslatable("scalar") : std::format("{}-bit", 8 * laneBytes * lanes);
  return mix == InstructionMix::Best ? width : std::format("{}, {}", width, mixName);
}

void addComputeGroups(std::vector<BenchmarkGroup>& groups, const CoreGroup& coreGroup,
                      const SimdInfo& simd, Precision precision, BenchmarkCoverage coverage) {
  const int laneBytes = getElementBytes(precision);
  const int widest = simd.bytes > 8 ? simd.bytes / laneBytes : 1;
  const auto add = [&](InstructionMix mix, int lanes) {
    BenchmarkGroup group{.target =
                             ComputeRate{.name = formatCeilingName(mix, lanes, widest, laneBytes),
                                         .precision = precision,
                                         .mix = mix,
                                         .lanes = lanes,
                                         .threads = static_cast<int>(coreGroup.cores.size())},
                         .tolerance = getSpreadTolerance(coreGroup)};
    for (const CoreGroup& configuration :
         mix == InstructionMix::Best ? listThreadConfigurations(coreGroup) : std::vector{coreGroup})
      for (const InstructionSequence sequence : listInstructionSequences(mix, simd))
        group.trials.push_back(
            {ComputeWork{sequence, precision, lanes, mix == InstructionMix::DependentChain},
             configuration.listCpus(), getTrialSeconds(coreGroup)});
    groups.push_back(std::move(group));
  };
  if (coverage == BenchmarkCoverage::Roof) return add(InstructionMix::Best, widest);

  add(InstructionMix::DependentChain, 1);
  for (int lanes = 1; lanes <= widest; lanes = std::max(2 * lanes, 16 / laneBytes)) {
    if (lanes == 1 || lanes == widest)
      for (const InstructionMix mix : {InstructionMix::Divide, InstructionMix::AddOnly,
                                       InstructionMix::AddMultiply, InstructionMix::Fma})
        if (mix != InstructionMix::Fma || simd.fma) add(mix, lanes);
    add(InstructionMix::Best, lanes);
  }
}

std::vector<LoopVariant> listLoopVariants(MemoryPattern pattern, MemoryLevel level,
                                          const CoreGroup& coreGroup, const SimdInfo& simd) {
  const int streamCount = level == MemoryLevel::Dram || getPatternInfo(pattern).arrays == 1 ? 4 : 2;
  const bool isSingleCore = coreGroup.cores.size() == 1;
  if (coreGroup.usesSmt || pattern == MemoryPattern::StreamStore) return {LoopVariant{}};
  std::vector<LoopVariant> variants(1);
  if (level != MemoryLevel::L1) variants.push_back({.streams = streamCount});
  if (level != MemoryLevel::Dram) variants.push_back({.unrolled = false});
  if (isSingleCore && simd.bytes == 64) variants.push_back({.vectorBytes = 32});
  return variants;
}

std::vector<Trial> makeMemoryTrials(MemoryPattern pattern, MemoryLevel level,
                                    const CoreGroup& coreGroup, const SimdInfo& simd,
                                    std::uint64_t memoryBytes) {
  std::vector<Trial> trials;
  for (const CoreGroup& configuration :
       level == MemoryLevel::Dram ? listThreadConfigurations(coreGroup) : std::vector{coreGroup}) {
    const std::vector<unsigned> cpus = configuration.listCpus();
    MemoryWork work{.pattern = pattern, .level = level};
    if (level == MemoryLevel::Dram) {
      work.partitionSizes = configuration.partitionBytes(memoryBytes);
      for (const std::uint64_t partitionSize : work.partitionSizes)
        work.workingSetBytes.push_back(partitionSize - rowPaddingBytes);
      work.warmupBytes =
          std::min(configuration.sumCacheBytes(), maxWarmupBytes * coreGroup.cores.size()) /
          cpus.size();
    } else {
      work.partitionSizes = computeCachePartitionSizes(configuration);
      work.workingSetBytes = configuration.computeWorkingSets(level);
      if (work.workingSetBytes.empty()) continue;
      work.warmupBytes = 6 * work.workingSetBytes.front();
    }
    for (const LoopVariant variant : listLoopVariants(pattern, level, configuration, simd)) {
      work.variant = variant;
      trials.push_back({work, cpus, getTrialSeconds(coreGroup, level)});
    }
  }
  return trials;
}

} // namespace

std::vector<BenchmarkGroup> makeComputeGroups(const CoreGroup& coreGroup, const SimdInfo& simd,
                                              BenchmarkCoverage coverage) {
  std::vector<BenchmarkGroup> groups;
  for (const Precision precision : {Precision::Fp32, Precision::Fp64})
    addComputeGroups(groups, coreGroup, simd, precision, coverage);
  return groups;
}

std::vector<BenchmarkGroup> makeNarrowGroups(const CoreGroup& coreGroup,
                                             const std::vector<NarrowKernel>& kernels) {
  std::vector<BenchmarkGroup> groups;
  for (const NarrowKernel& kernel : kernels) {
    BenchmarkGroup group{.target = ComputeRate{.name = kernel.name,
                                               .precision = kernel.mode.precision,
                                               .threads = static_cast<int>(coreGroup.cores.size()),
                                               .unit = kernel.mode.unit},
                         .tolerance = getSpreadTolerance(coreGroup)};
    for (const CoreGroup& configuration : listThreadConfigurations(coreGroup))
      group.trials.push_back(
          {kernel, configuration.listCpus(), std::max(1e-3, getTrialSeconds(coreGroup))});
    groups.push_back(std::move(group));
  }
  return groups;
}

std::vector<std::uint64_t> computeCachePartitionSizes(const CoreGroup& coreGroup) {
  constexpr std::uint64_t page = 4096;
  std::vector<std::uint64_t> partitionSizes(coreGroup.listCpus().size());
  for (const MemoryLevel level : {MemoryLevel::L1, MemoryLevel::L2, MemoryLevel::L3})
    std::ranges::transform(partitionSizes, coreGroup.computeWorkingSets(level),
                           partitionSizes.begin(), std::ranges::max);
  for (std::uint64_t& partitionSize : partitionSizes)
    partitionSize = (partitionSize / page + 1) * page + rowPaddingBytes;
  return partitionSizes;
}

std::vector<BenchmarkGroup> makeBandwidthGroups(const CoreGroup& coreGroup, const SimdInfo& simd,
                                                MemoryLevel level, BenchmarkCoverage coverage,
                                                std::uint64_t memoryBytes) {
  std::vector<BenchmarkGroup> groups;
  for (const MemoryPattern pattern : allPatterns) {
    // Non-temporal stores bypass the caches, so they never set a cache's roof.
    const bool bypassesCache = pattern == MemoryPattern::StreamStore && level != MemoryLevel::Dram;
    if (bypassesCache && coreGroup.cores.size() > 1) continue;
    std::vector<Trial> trials = makeMemoryTrials(pattern, level, coreGroup, simd, memoryBytes);
    if (trials.empty()) continue;
    if (coverage == BenchmarkCoverage::Ceilings || groups.empty())
      groups.push_back(
          {.target =
               BandwidthRate{.level = level, .threads = static_cast<int>(coreGroup.cores.size())},
           .tolerance = getSpreadTolerance(coreGroup, bypassesCache ? MemoryLevel::Dram : level)});
    groups.back().roundInterval =
        getRoundInterval(coreGroup, bypassesCache ? MemoryLevel::Dram : level);
    std::ranges::move(trials, std::back_inserter(groups.back().trials));
  }
  return groups;
}

std::vector<BenchmarkGroup> makeLatencyGroups(const CoreGroup& oneCore, const SimdInfo& simd) {
  const double seconds = getTrialSeconds(oneCore);
  std::vector<BenchmarkGroup> groups{{ClockWork{}, {{ClockWork{}, oneCore.listCpus(), seconds}}}};
  for (const InstructionSequence sequence :
       {InstructionSequence::Add, InstructionSequence::Multiply, InstructionSequence::Fma,
        InstructionSequence::Divide})
    if (sequence != InstructionSequence::Fma || simd.fma)
      groups.push_back({LatencyTarget{sequence},
                        {{ComputeWork{.sequence = sequence, .isDependentChain = true},
                          oneCore.listCpus(), seconds}}});
  return groups;
}

} // namespace rafter::probe
