#include "core/analysis/estimate_gpu.h"

#include "core/analysis/estimate_memory.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace rafter::inline analysis {
namespace {

// Typical of an H100. docs/gpus.md gives the measurements that they come from.
constexpr double l1LatencyCycles = 30;
constexpr double arithmeticLatencyCycles = 4;
constexpr double maxL2BytesPerSmCycle = 64;
constexpr double partialStoreSectors = 1.5; // more, for each line with a partly written sector
constexpr double minDramBytesPerLine = 85;  // a line takes the time of at least this many
constexpr double kernelLaunchSeconds = 2.4e-6;
constexpr double blockLaunchCycles = 1.2;
constexpr double blockOverheadCycles = 400; // for which even an empty block is resident
constexpr double tagLookupsPerCycle = 4;

// L1 looks up the cache lines of a global request, and reads its words from the same banks as
// shared memory. A request's last cycle of lookups is, on average, not full.
double estimateL1Cycles(const WarpAccess& access) {
  const RequestCost& cost = access.total;
  if (access.isShared) return access.isMergedLoad ? cost.bankCycles / 2 : cost.bankCycles;
  return std::max(cost.bankCycles,
                  cost.requests + (cost.lines - cost.requests) / tagLookupsPerCycle);
}

class GpuTimeCalculator {
public:
  GpuTimeCalculator(const Analysis& analysis, const GpuProfile& profile)
      : analysis_(analysis), profile_(profile), execution_(*analysis.traffic.gpu),
        cyclesPerSecond_(profile.clockGhz * 1e9), blockCount_(execution_.launch.countBlocks()),
        blocksPerSm_(std::ceil(blockCount_ / profile.smCount)),
        threadsPerBlock_(static_cast<double>(execution_.launch.countThreadsPerBlock())) {}

  std::vector<TimeTerm> compute() const {
    return {computeSmArithmeticTime(), computeL1Time(),     computeL2Time(),    computeDramTime(),
            computeLatencyTime(),      computeLaunchTime(), computeAtomicTime()};
  }

private:
  double getSmShare() const { return blocksPerSm_ / blockCount_; }
  const Transfers& getBytes(MemoryLevel level) const {
    return analysis_.traffic.levels[level]->bytes;
  }

  // Idle SMs and the unused lanes of a partial warp lower the rate.
  TimeTerm computeSmArithmeticTime() const {
    TimeTerm time =
        computeArithmeticTime(toOperationCounts(analysis_.counts.mix), analysis_.roofs, false);
    const double slowdown = getSmShare() * profile_.smCount * warpLaneCount *
                            static_cast<double>(execution_.launch.countWarpsPerBlock()) /
                            threadsPerBlock_;
    time.seconds *= slowdown;
    if (slowdown >= 2) time.name = makeMessage("limit.gpu-idle-lanes");
    return time;
  }

  TimeTerm computeL1Time() const {
    double cycles = 0;
    double uncoalescedCycles = 0;
    double conflictCycles = 0;
    for (const WarpAccess& access : execution_.accesses) {
      const double accessCycles = estimateL1Cycles(access);
      cycles += accessCycles;
      if (access.isUncoalesced()) uncoalescedCycles += accessCycles;
      if (access.hasBankConflicts()) conflictCycles += accessCycles;
    }
    return {
        cycles * getSmShare() / cyclesPerSecond_,
        makeMessage(uncoalescedCycles > cycles / 2 ? "limit.gpu-uncoalesced"
                    : conflictCycles > cycles / 2  ? "limit.gpu-bank-conflicts"
                                                   : "limit.accesses"),
        makeMessage("estimate.gpu-l1",
                    {{"cycles", cycles}, {"sms", 1 / getSmShare()}, {"ghz", profile_.clockGhz}})};
  }

  TimeTerm computeL2Time() const {
    const double bytes = getBytes(MemoryLevel::L2).total();
    double partialBytes = 0;
    for (const WarpAccess& access : execution_.accesses)
      if (access.isStore && !access.isShared)
        partialBytes += partialStoreSectors * gpuSectorBytes *
                        std::min(access.total.partialSectors, access.total.lines);
    const double bytesPerCycle =
        std::min(profile_.l2BytesPerCycle * profile_.smCount, maxL2BytesPerSmCycle / getSmShare());
    const double seconds = (bytes + partialBytes) / bytesPerCycle / cyclesPerSecond_;
    if (seconds <= 0) return {};
    return {
        seconds,
        partialBytes > bytes / 2 ? makeMessage("limit.gpu-partial-stores")
                                 : makeMessage("limit.bandwidth", {{"level", "L2"}}),
        makeMessage("estimate.gpu-transfer", {{"bytes", bytes}, {"gbs", bytes / seconds / 1e9}})};
  }

  TimeTerm computeDramTime() const {
    const Transfers& bytes = getBytes(MemoryLevel::Dram);
    if (!analysis_.roofs.bandwidth[MemoryLevel::Dram] || bytes.total() <= 0) return {};
    const ArrayTransfers& arrays = analysis_.traffic.levels[MemoryLevel::Dram]->byArray;
    double sparseBytes = 0;
    for (std::size_t index = 0; index < arrays.size(); ++index)
      for (const auto direction :
           {&Transfers::read, &Transfers::writeAllocated, &Transfers::written})
        sparseBytes +=
            std::max(0.0, minDramBytesPerLine * (execution_.dramLineCounts[index].*direction) -
                              arrays[index].*direction);
    const double seconds = (bytes.total() + sparseBytes) /
                           interpolateBandwidth(analysis_.roofs, MemoryLevel::Dram, bytes);
    return {seconds, makeMessage("limit.bandwidth", {{"level", "DRAM"}}),
            makeMessage("estimate.gpu-transfer",
                        {{"bytes", bytes.total()}, {"gbs", bytes.total() / seconds / 1e9}})};
  }

  TimeTerm computeAtomicTime() const {
    double cycles = 0;
    for (const WarpAccess& access : execution_.accesses)
      cycles = std::max(cycles, access.atomicCycles);
    if (cycles <= 0) return {};
    return {cycles / cyclesPerSecond_, makeMessage("limit.gpu-atomics"),
            makeMessage("estimate.gpu-atomics", {{"cycles", cycles}, {"ghz", profile_.clockGhz}})};
  }

  // The loads of one loop body are in flight together, so a thread waits once for all of them.
  double computeThreadCycles() const {
    std::map<std::pair<int, bool>, double> waitCycles; // by loop, and by whether they are shared
    double globalLoadCount = 0;
    const auto countPerWarp = [this](const WarpAccess& access) {
      return access.total.requests / blockCount_ / access.activeWarpsPerBlock;
    };
    for (const WarpAccess& access : execution_.accesses)
      if (!access.isStore && !access.isShared) globalLoadCount += countPerWarp(access);
    // The chance that a wait includes a miss, for some warp of the block.
    const auto computeMissChance = [&](MemoryLevel level, int overlappedIterations) {
      const double sectorsPerBlock = getBytes(level).read / gpuSectorBytes / blockCount_;
      return std::min(1.0, overlappedIterations * sectorsPerBlock / globalLoadCount);
    };
    for (const WarpAccess& access : execution_.accesses) {
      if (access.isStore) continue;
      const int overlap = access.overlappedIterations;
      double latency = l1LatencyCycles;
      if (!access.isShared)
        latency += computeMissChance(MemoryLevel::L2, overlap) *
                       (profile_.l2LatencyCycles - l1LatencyCycles) +
                   computeMissChance(MemoryLevel::Dram, overlap) *
                       (profile_.dramLatencyCycles - profile_.l2LatencyCycles);
      const double waitCount =
          std::max(countPerWarp(access) / overlap, std::min(1.0, countPerWarp(access)));
      double& cycles = waitCycles[{access.loopId, access.isShared}];
      cycles = std::max(cycles, waitCount * latency * (access.isIndirect ? 2 : 1));
    }
    double cycles = 0;
    if (analysis_.unit == ComputeUnit::Vector) {
      const OperationCounts operations = toOperationCounts(analysis_.counts.mix);
      cycles = (operations.flops() - operations.fmas - operations.fusablePairs) / blockCount_ /
               threadsPerBlock_ * arithmeticLatencyCycles;
    }
    for (const auto& [group, groupCycles] : waitCycles) cycles += groupCycles;
    return cycles;
  }

  TimeTerm computeLatencyTime() const {
    const double waveCount = std::ceil(blocksPerSm_ / execution_.launch.residentBlocksPerSm);
    const double blockSeconds = (blockOverheadCycles + computeThreadCycles()) / cyclesPerSecond_;
    const double residentThreads =
        threadsPerBlock_ * std::min(blockCount_, static_cast<double>(profile_.smCount) *
                                                     execution_.launch.residentBlocksPerSm);
    const bool hasFewThreads =
        2 * residentThreads <= 1.0 * profile_.smCount * profile_.maxThreadsPerSm;
    return {waveCount * blockSeconds,
            hasFewThreads ? makeMessage("limit.gpu-few-threads",
                                        {{"count", static_cast<std::int64_t>(residentThreads)}})
                          : makeMessage("limit.gpu-latency"),
            makeMessage("estimate.gpu-latency",
                        {{"count", static_cast<std::int64_t>(std::min(waveCount, 1e18))},
                         {"time", blockSeconds}})};
  }

  TimeTerm computeLaunchTime() const {
    return {kernelLaunchSeconds + blockCount_ * blockLaunchCycles / cyclesPerSecond_,
            makeMessage("limit.gpu-launch")};
  }

  const Analysis& analysis_;
  const GpuProfile& profile_;
  const GpuExecution& execution_;
  double cyclesPerSecond_;
  double blockCount_;
  double blocksPerSm_;
  double threadsPerBlock_;
};

} // namespace

std::vector<TimeTerm> computeGpuTimes(const Analysis& analysis, const GpuProfile& profile) {
  return GpuTimeCalculator(analysis, profile).compute();
}

} // namespace rafter::inline analysis
