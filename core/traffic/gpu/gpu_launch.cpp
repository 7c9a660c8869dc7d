#include "core/traffic/gpu/gpu_launch.h"

#include "core/base/message.h"
#include "core/kernel/ranges.h"
#include "core/kernel/sizes.h"
#include "core/symbolic/evaluate.h"

#include <algorithm>

namespace rafter::traffic {
namespace {

std::int64_t countCoveringBlocks(std::int64_t threadCount, std::int64_t blockSize) {
  return (std::max<std::int64_t>(threadCount, 1) - 1) / blockSize + 1;
}

// Returns false if a work-item loop has no index in the grid.
bool resolveGridSize(GpuLaunch& launch, const LoopNest& nest, const SizeValues& sizes) {
  GridExtents launchedBlocks{};
  GridExtents coveringBlocks{1, 1, 1}; // one thread for each iteration of a grid-stride loop
  bool isMapped = true;
  forEachNode(nest.body, [&](const Node& node, const IterationDomain& domain) {
    const auto* loop = std::get_if<Loop>(&node);
    if (loop == nullptr || !loop->isWorkItemLoop) return;
    isMapped &= loop->gridIndex.has_value();
    if (!loop->gridIndex || loop->gridIndex->role == GridIndex::Role::Local) return;
    const auto axis = static_cast<std::size_t>(loop->gridIndex->axis);
    const std::int64_t tripCount =
        computeValueRange(loop->tripCount, {domain.loops}, sizes).value_or(ValueRange{}).high;
    if (loop->gridIndex->role == GridIndex::Role::Group)
      launchedBlocks[axis] = tripCount;
    else if (loop->gridIndex->role == GridIndex::Role::Stride)
      coveringBlocks[axis] = countCoveringBlocks(tripCount, launch.blockSize[axis]);
    else
      launchedBlocks[axis] = countCoveringBlocks(
          symbolic::addOrThrow(tripCount, evaluateExpr(nest.gridAxes[axis].firstThread, sizes)),
          launch.blockSize[axis]);
  });
  for (std::size_t axis = 0; axis < nest.gridAxes.size(); ++axis) {
    if (const std::optional<Expr>& threadCount = nest.gridAxes[axis].threadCount)
      launchedBlocks[axis] =
          countCoveringBlocks(evaluateExpr(*threadCount, sizes), launch.blockSize[axis]);
    launch.gridSize[axis] = launchedBlocks[axis] > 0 ? launchedBlocks[axis] : coveringBlocks[axis];
  }
  return isMapped;
}

std::int64_t computeSharedBytes(const LoopNest& nest, const SizeValues& sizes) {
  if (!std::ranges::contains(nest.arrays, AddressSpace::Local, &Array::space)) return 0;
  constexpr std::uint64_t maxCountedBytes = std::uint64_t{1} << 40U;
  const std::vector<ArrayShape> shapes = computeArrayShapes(nest, sizes);
  std::uint64_t bytes = 0;
  for (std::size_t array = 0; array < shapes.size(); ++array)
    if (nest.arrays[array].space == AddressSpace::Local)
      bytes += std::min(shapes[array].bytes, maxCountedBytes);
  return static_cast<std::int64_t>(bytes);
}

} // namespace

std::optional<GpuLaunch> resolveGpuLaunch(const LoopNest& nest, const SizeValues& sizes,
                                          const GpuProfile& profile) {
  if (nest.gridAxes.empty()) return std::nullopt;
  GpuLaunch launch;
  for (std::size_t axis = 0; axis < nest.gridAxes.size(); ++axis)
    launch.blockSize[axis] =
        std::max<std::int64_t>(1, evaluateExpr(nest.gridAxes[axis].blockSize, sizes));
  if (std::ranges::max(launch.blockSize) > maxThreadsPerBlock ||
      launch.countThreadsPerBlock() > maxThreadsPerBlock)
    throw InputError(translateMessage("device.block-exceeds-gpu", {{"x", launch.blockSize[0]},
                                                                   {"y", launch.blockSize[1]},
                                                                   {"z", launch.blockSize[2]},
                                                                   {"limit", maxThreadsPerBlock}}),
                     translateMessage("device.block-exceeds-gpu-hint"));
  if (!resolveGridSize(launch, nest, sizes)) return std::nullopt;
  launch.sharedBytesPerBlock = computeSharedBytes(nest, sizes);
  launch.residentBlocksPerSm = static_cast<int>(std::clamp<std::int64_t>(
      std::min(profile.maxThreadsPerSm / (launch.countWarpsPerBlock() * warpLaneCount),
               static_cast<std::int64_t>(profile.l1Bytes) /
                   std::max<std::int64_t>(1, launch.sharedBytesPerBlock)),
      1, profile.maxBlocksPerSm));
  return launch;
}

} // namespace rafter::traffic
