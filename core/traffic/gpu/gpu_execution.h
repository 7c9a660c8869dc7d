#pragma once

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/traffic/transfers.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// How a device kernel runs on a GPU: its blocks, and what a warp touches at each access.
namespace rafter {

inline constexpr int warpLaneCount = 32;
inline constexpr int gpuSectorBytes = 32;
inline constexpr int gpuLineBytes = 128;
inline constexpr int sharedBankCount = 32;
inline constexpr int sharedBankBytes = 4;

using GridExtents = std::array<std::int64_t, 3>; // x, y, z

struct GpuLaunch {
  GridExtents blockSize{1, 1, 1};
  GridExtents gridSize{1, 1, 1}; // in blocks
  std::int64_t sharedBytesPerBlock = 0;
  int residentBlocksPerSm = 1; // the most that one SM runs at a time

  std::int64_t countThreadsPerBlock() const { return blockSize[0] * blockSize[1] * blockSize[2]; }
  std::int64_t countWarpsPerBlock() const {
    return (countThreadsPerBlock() + warpLaneCount - 1) / warpLaneCount;
  }
  double countBlocks() const {
    return static_cast<double>(gridSize[0]) * static_cast<double>(gridSize[1]) *
           static_cast<double>(gridSize[2]);
  }
};

// One load or store instruction of one warp.
struct WarpRequest {
  // In bytes from element 0 of the array. Null for an inactive lane.
  std::array<std::optional<std::int64_t>, warpLaneCount> offsets;
  int bytesPerLane = 4;
  GridExtents blockIndex{};
  int warpIndex = 0; // in its block
};

// Of one request, or the sum over many. Sectors and lines apply to global memory, and bank cycles
// to shared memory.
struct RequestCost {
  double requests = 0;
  double activeLanes = 0;
  double distinctBytes = 0;
  double sectors = 0;
  double contiguousSectors = 0; // if the lanes accessed consecutive elements
  double partialSectors = 0;    // those with a byte that no lane accesses
  double lines = 0;
  double bankCycles = 0; // the most distinct words in one bank
  double conflictFreeCycles = 0;

  void add(const RequestCost& other, double multiplier = 1);
};

RequestCost computeRequestCost(const WarpRequest& request);

// One reference in the source, over one call.
struct WarpAccess {
  std::string text; // as written
  SourceRange range;
  int array = 0;
  bool isStore = false;
  bool isShared = false;
  bool isIndirect = false;      // its address depends on a loaded value
  int loopId = -1;              // of the innermost loop that a thread runs around it
  int overlappedIterations = 1; // of that loop, whose loads a thread has in flight together
  int activeWarpsPerBlock = 1;
  bool isMergedLoad = false; // from shared memory: four iterations load their words at once
  double atomicCycles = 0;   // of an atomic operation: for which it occupies one cache line of L2
  RequestCost total;
  WarpRequest example; // one with the most active lanes

  // An access that is merely misaligned touches one more sector per row, and counts as coalesced.
  bool isUncoalesced() const {
    return !isShared && total.sectors > total.contiguousSectors + 1.01 * total.requests &&
           total.sectors > 1.51 * total.contiguousSectors;
  }
  bool hasBankConflicts() const {
    return isShared && total.bankCycles > 1.01 * total.conflictFreeCycles;
  }
  // For ranking accesses: one cycle for each cache line, or for each word of the busiest bank.
  double countL1Cycles() const { return isShared ? total.bankCycles : total.lines; }
};

// Its mean cost per request, and its number of requests.
Message describeWarpAccess(const WarpAccess& access);

struct GpuExecution {
  GpuLaunch launch;
  std::vector<WarpAccess> accesses; // in program order
  ArrayTransfers dramLineCounts;    // the cache lines that the DRAM traffic is spread over

  RequestCost sumGlobalLoads() const { return sumCosts(false, false); }
  RequestCost sumGlobalStores() const { return sumCosts(false, true); }
  RequestCost sumSharedAccesses() const;

private:
  RequestCost sumCosts(bool isShared, bool isStore) const;
};

} // namespace rafter
