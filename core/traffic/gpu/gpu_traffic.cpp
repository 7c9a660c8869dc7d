#include "core/traffic/gpu/gpu_traffic.h"

#include "core/kernel/traversal.h"
#include "core/traffic/gpu/gpu_launch.h"
#include "core/traffic/gpu/warp_accesses.h"
#include "core/traffic/model/reuse_model.h"

#include <algorithm>

namespace rafter::traffic {
namespace {

constexpr int dramReadBytes = 64; // a load that misses in L2 fetches two sectors
constexpr std::int64_t minRowsForPairing = 8;

CacheGeometry makeGpuCache(double bytes) {
  return {.lineBytes = gpuLineBytes,
          .ways = std::max<std::int64_t>(1, static_cast<std::int64_t>(bytes) / gpuLineBytes)};
}

// The L2 of an A100, H100 or B200 has two partitions, and an SM's partition keeps a copy of what it
// reads from the other. So the hit rate falls between half of its size and all of it.
std::vector<double> listL2Capacities(const Cache& l2, const GpuProfile& profile) {
  constexpr std::uint64_t minPartitionedBytes = std::uint64_t{32} << 20U;
  const auto bytes = static_cast<double>(l2.bytes);
  if (l2.bytes < minPartitionedBytes || profile.maxThreadsPerSm < 2048) return {bytes};
  return {0.55 * bytes, 0.7 * bytes, 0.85 * bytes, bytes};
}

// `computeTransfers` takes the size of one transfer. A partly written sector is read alone.
ArrayTransfers combineDramTransfers(const auto& computeTransfers) {
  ArrayTransfers arrays = computeTransfers(gpuSectorBytes);
  const ArrayTransfers reads = computeTransfers(dramReadBytes);
  for (std::size_t index = 0; index < arrays.size(); ++index)
    arrays[index].read = reads[index].read;
  return arrays;
}

class GpuTrafficCalculator {
public:
  GpuTrafficCalculator(const LoopNest& nest, const SizeValues& sizes, const Machine& machine,
                       const TrafficOptions& options, const GpuExecution& execution)
      : nest_(nest), sizes_(sizes), machine_(machine), profile_(*machine.gpu), options_(options),
        execution_(execution), launch_(execution.launch) {}

  Traffic compute() {
    Traffic traffic{.isFinal = true, .gpu = execution_};
    const AccessPlan devicePlan = buildPlan(selectConcurrentBlocks(), false);
    traffic.levels[MemoryLevel::L1] = computeL1Traffic();
    const ArrayTransfers compulsory = combineDramTransfers(
        [&](int transferBytes) { return computeIdealTransfers(devicePlan, transferBytes); });
    traffic.levels[MemoryLevel::L2] = computeL2Traffic(
        *traffic.levels[MemoryLevel::L1], computeIdealTransfers(devicePlan, gpuSectorBytes));
    traffic.levels[MemoryLevel::Dram] =
        computeDramTraffic(devicePlan, compulsory, *traffic.levels[MemoryLevel::L2]);
    traffic.gpu->dramLineCounts =
        countDramLines(devicePlan, compulsory, *traffic.levels[MemoryLevel::Dram]);
    traffic.assumptions = {makeMessage("gpu.launch", {{"grid", trimExtents(launch_.gridSize)},
                                                      {"block", trimExtents(launch_.blockSize)},
                                                      {"sms", profile_.smCount},
                                                      {"resident", launch_.residentBlocksPerSm}}),
                           makeMessage("gpu.alignment")};
    if (findL2() == nullptr) traffic.assumptions.push_back(makeMessage("traffic.ideal-cache"));
    traffic.assumptions.append_range(devicePlan.assumptions);
    return traffic;
  }

private:
  std::vector<std::int64_t> trimExtents(const GridExtents& extents) const {
    return {extents.begin(), extents.begin() + std::ssize(nest_.gridAxes)};
  }

  const Cache* findL2() const {
    return machine_.caches.empty() || machine_.caches.back().level == MemoryLevel::L1
               ? nullptr
               : &machine_.caches.back();
  }

  // A block starts when an earlier one ends, so blocks that are far apart in the launch order are
  // at different points of the kernel even while both are resident, and the older half is further
  // on. Among many resident rows, one that follows another hits in L2, which reduces its lag.
  GridExtents selectConcurrentBlocks() const {
    const std::int64_t residentBlocks =
        std::int64_t{profile_.smCount} * launch_.residentBlocksPerSm;
    if (launch_.countBlocks() <= static_cast<double>(residentBlocks)) return launch_.gridSize;
    return {std::min(launch_.gridSize[0], (residentBlocks + 1) / 2),
            residentBlocks / launch_.gridSize[0] >= minRowsForPairing ? 2 : 1, 1};
  }

  AccessPlan buildPlan(const GridExtents& concurrentBlocks, bool isOneStep) const {
    LockstepShape lockstep{.isOneStep = isOneStep};
    forEachNode(nest_.body, [&](const Node& node, const IterationDomain&) {
      const auto* loop = std::get_if<Loop>(&node);
      if (loop == nullptr || !loop->gridIndex) return;
      const auto axis = static_cast<std::size_t>(loop->gridIndex->axis);
      const GridIndex::Role role = loop->gridIndex->role;
      lockstep.itemsByLoop[loop->id] =
          (role == GridIndex::Role::Local ? 1 : concurrentBlocks[axis]) *
          (role == GridIndex::Role::Group ? 1 : launch_.blockSize[axis]);
    });
    return planAccesses(nest_, sizes_,
                        {.lineBytes = gpuLineBytes,
                         .indirect = options_.indirect,
                         .globalOnly = true,
                         .lockstep = std::move(lockstep)});
  }

  static LevelTraffic makeLevel(ArrayTransfers arrays, Message reason) {
    return {sumTransfers(arrays), std::move(arrays), std::move(reason)};
  }

  LevelTraffic computeL1Traffic() const {
    ArrayTransfers arrays(nest_.arrays.size());
    for (const WarpAccess& access : execution_.accesses) {
      Transfers& array = arrays[static_cast<std::size_t>(access.array)];
      (access.isStore ? array.written : array.read) +=
          access.isShared ? access.total.distinctBytes : access.total.sectors * gpuSectorBytes;
    }
    RequestCost global = execution_.sumGlobalLoads();
    global.add(execution_.sumGlobalStores());
    const double sharedBytes = execution_.sumSharedAccesses().distinctBytes;
    return makeLevel(std::move(arrays),
                     makeMessage(sharedBytes > 0 ? "reason.gpu-l1-shared" : "reason.gpu-l1",
                                 {{"sectors", global.sectors / std::max(1.0, global.requests)},
                                  {"bytes", sharedBytes}}));
  }

  LevelTraffic computeL2Traffic(const LevelTraffic& l1, const ArrayTransfers& compulsory) const {
    const double activeSms = std::min<double>(profile_.smCount, launch_.countBlocks());
    const double blocksPerSm =
        std::min<double>(launch_.residentBlocksPerSm, launch_.countBlocks() / activeSms);
    const std::int64_t l1Share = std::max<std::int64_t>(
        gpuLineBytes,
        static_cast<std::int64_t>(static_cast<double>(profile_.l1Bytes) / blocksPerSm) -
            launch_.sharedBytesPerBlock);
    const AccessPlan blockPlan = buildPlan({1, 1, 1}, true);
    const ArrayTransfers misses = computeSectoredTransfers(
        blockPlan, makeGpuCache(static_cast<double>(l1Share)), gpuSectorBytes, true);
    ArrayTransfers arrays(nest_.arrays.size());
    for (std::size_t index = 0; index < arrays.size(); ++index) {
      if (nest_.arrays[index].space != AddressSpace::Global) continue;
      double readBytes = misses[index].read * blockPlan.stepCount;
      // A small array stays in L1 from one block to the next.
      if (const std::int64_t bytes = blockPlan.arrays[index].bytes; bytes <= l1Share)
        readBytes = std::min(readBytes, activeSms * static_cast<double>(bytes + gpuSectorBytes));
      arrays[index] = {
          .read = std::min(std::max(readBytes, compulsory[index].read), l1.byArray[index].read),
          .written = l1.byArray[index].written};
    }
    return makeLevel(std::move(arrays), makeMessage("reason.gpu-l2", {{"bytes", l1Share}}));
  }

  ArrayTransfers computeL2Misses(const AccessPlan& plan, const Cache& l2) const {
    const std::vector<double> capacities = listL2Capacities(l2, profile_);
    ArrayTransfers mean;
    for (const double capacity : capacities)
      addTransfers(mean, combineDramTransfers([&](int transferBytes) {
                     return computeSectoredTransfers(plan, makeGpuCache(capacity), transferBytes,
                                                     options_.cold);
                   }),
                   1.0 / static_cast<double>(capacities.size()));
    return mean;
  }

  LevelTraffic computeDramTraffic(const AccessPlan& plan, const ArrayTransfers& compulsory,
                                  const LevelTraffic& requests) const {
    const Cache* l2 = findL2();
    ArrayTransfers arrays = l2 == nullptr ? compulsory : computeL2Misses(plan, *l2);
    // L2 misses only on the SMs' requests.
    for (std::size_t index = 0; index < arrays.size(); ++index) {
      const Transfers& requested = requests.byArray[index];
      Transfers& array = arrays[index];
      array = {std::min(array.read, requested.read * dramReadBytes / gpuSectorBytes),
               std::min(array.writeAllocated, requested.written),
               std::min(array.written, requested.written)};
    }
    const double repeatFactor =
        sumTransfers(arrays).total() / std::max(1.0, sumTransfers(compulsory).total());

    // L2 fetches a stored sector only if some of its bytes are never written.
    std::vector<double> storedBytes(arrays.size());
    for (const WarpAccess& access : execution_.accesses)
      if (access.isStore)
        storedBytes[static_cast<std::size_t>(access.array)] += access.total.distinctBytes;
    for (std::size_t index = 0; index < arrays.size(); ++index)
      if (storedBytes[index] > 0.75 * arrays[index].written) arrays[index].writeAllocated = 0;

    if (l2 == nullptr) return makeLevel(std::move(arrays), makeMessage("reason.ideal-cache"));
    if (repeatFactor > 0 && repeatFactor < 0.8 && !options_.cold)
      return makeLevel(std::move(arrays),
                       makeMessage("reason.gpu-partly-resident",
                                   {{"bytes", l2->bytes}, {"fraction", 1 - repeatFactor}}));
    return makeLevel(std::move(arrays),
                     makeMessage(repeatFactor == 0    ? "reason.gpu-resident"
                                 : repeatFactor < 1.1 ? "reason.gpu-once"
                                                      : "reason.gpu-repeated",
                                 {{"bytes", l2->bytes}, {"factor", repeatFactor}}));
  }

  // The traffic of an array fills its lines as densely as its first accesses do.
  static ArrayTransfers countDramLines(const AccessPlan& plan, const ArrayTransfers& compulsory,
                                       const LevelTraffic& dram) {
    ArrayTransfers lines = computeIdealTransfers(plan, gpuLineBytes);
    for (std::size_t index = 0; index < lines.size(); ++index)
      for (const auto direction :
           {&Transfers::read, &Transfers::writeAllocated, &Transfers::written})
        lines[index].*direction *= dram.byArray[index].*direction /
                                   std::max(1.0, compulsory[index].*direction) / gpuLineBytes;
    return lines;
  }

  const LoopNest& nest_;
  const SizeValues& sizes_;
  const Machine& machine_;
  const GpuProfile& profile_;
  const TrafficOptions& options_;
  const GpuExecution& execution_;
  const GpuLaunch& launch_;
};

} // namespace

std::optional<Traffic> computeGpuTraffic(const LoopNest& nest, const SizeValues& sizes,
                                         const Machine& machine, const TrafficOptions& options,
                                         const TaskContext& context) {
  if (machine.kind != MachineKind::Gpu || !machine.gpu) return std::nullopt;
  const std::optional<GpuLaunch> launch = resolveGpuLaunch(nest, sizes, *machine.gpu);
  if (!launch) return std::nullopt;
  const GpuExecution execution{
      .launch = *launch,
      .accesses = analyzeWarpAccesses(nest, sizes, *launch, options.indirect, context)};
  return GpuTrafficCalculator(nest, sizes, machine, options, execution).compute();
}

} // namespace rafter::traffic
