#include "core/device/cuda_launch.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"

#include <algorithm>

namespace rafter::inline device {
namespace {

constexpr std::array<std::size_t, 3> maxGridBlocks{INT32_MAX, 65535, 65535};

std::size_t countBlockThreads(const cuda::LaunchShape& shape) {
  return shape.block[0] * shape.block[1] * shape.block[2];
}

std::size_t findLargestDivisor(std::size_t value, std::size_t limit) {
  while (value % limit != 0) --limit;
  return limit;
}

} // namespace

nvrtc::CompileJob makeCompileJob(const TimedCall& call, int architecture) {
  nvrtc::CompileJob job{call.source, call.cudaOptions, {call.launch.kernel}, architecture};
  if (!call.setup.kernel.empty()) job.names.push_back(call.setup.kernel);
  for (const DataBuffer& buffer : call.buffers)
    if (buffer.isInLibrary) job.names.push_back(buffer.name);
  return job;
}

cuda::LaunchShape selectLaunchShape(const DeviceLaunch& launch, std::size_t maxBlockThreads) {
  cuda::LaunchShape shape{.sharedBytes = launch.dynamicSharedBytes};
  const std::size_t axisCount = launch.globalSize.size();
  std::ranges::copy(launch.localSize, shape.block.begin());
  if (launch.isLocalSizeAdjustable) {
    // The x axis shrinks last, because it decides how accesses coalesce.
    for (std::size_t axis = axisCount; axis-- > 0;)
      while (shape.block[axis] > 1 && countBlockThreads(shape) > maxBlockThreads)
        shape.block[axis] /= 2;
    for (std::size_t axis = 0; axis < axisCount; ++axis)
      shape.block[axis] = findLargestDivisor(launch.globalSize[axis], shape.block[axis]);
  }
  if (countBlockThreads(shape) > maxBlockThreads)
    throw InputError(
        translateMessage("device.block-too-large", {{"threads", countBlockThreads(shape)},
                                                    {"kernel", launch.kernel},
                                                    {"limit", maxBlockThreads}}),
        translateMessage("device.block-too-large-hint"));
  for (std::size_t axis = 0; axis < axisCount; ++axis) {
    shape.grid[axis] = launch.globalSize[axis] / shape.block[axis];
    if (shape.grid[axis] > maxGridBlocks[axis])
      throw InputError(
          translateMessage("device.grid-too-large", {{"blocks", shape.grid[axis]},
                                                     {"axis", std::string(1, "xyz"[axis])},
                                                     {"limit", maxGridBlocks[axis]}}),
          translateMessage("device.grid-too-large-hint"));
  }
  return shape;
}

} // namespace rafter::inline device
