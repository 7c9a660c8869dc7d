#include "core/traffic/model/boxes.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

namespace rafter::traffic {
namespace {

// The extent of a box in one dimension, relative to boxes with the same strides: bytes in dimension
// 0, steps of an axis in the others.
struct AxisInterval {
  std::int64_t from = 0;
  std::int64_t to = 0;
  auto operator<=>(const AxisInterval&) const = default;
};
using Cuboid = std::vector<AxisInterval>;

// Saturates, so that estimates beyond the address range do not wrap around.
std::int64_t saturatingMultiplyAdd(std::int64_t base, std::int64_t stride, std::int64_t steps) {
  constexpr __int128_t cap = std::int64_t{1} << 60U;
  return static_cast<std::int64_t>(std::clamp(base + __int128_t{stride} * steps, -cap, cap));
}

std::int64_t divideRounded(std::int64_t value, std::int64_t unit) {
  return (value + (value < 0 ? -unit : unit) / 2) / unit;
}

// A diagonal step that stays within what the box covers widens it, in place of a new axis. The
// bounding box of the sheared copies and the sum of their sizes both bound their union from above,
// so the step is absorbed only if the bounding box is the smaller.
bool tryMergeAxis(AddressBox& box, const BoxAxis& axis, int lineBytes) {
  if (box.axes.empty()) {
    if (axis.stride > box.runBytes + lineBytes) return false;
    box.runBytes = saturatingMultiplyAdd(box.runBytes, axis.stride, axis.count - 1);
    return true;
  }
  BoxAxis& inner = box.axes.back();
  const std::int64_t steps = divideRounded(axis.stride, inner.stride);
  const std::int64_t residualStride = axis.stride - steps * inner.stride;
  if (steps > inner.count || std::abs(residualStride) > box.runBytes) return false;
  const std::int64_t count = saturatingMultiplyAdd(inner.count, steps, axis.count - 1);
  const std::int64_t run =
      saturatingMultiplyAdd(box.runBytes, std::abs(residualStride), axis.count - 1);
  const auto computeArea = [&](std::int64_t runBytes, std::int64_t runCount) {
    return static_cast<double>(std::min(runBytes + lineBytes, box.axes.front().stride)) *
           static_cast<double>(runCount);
  };
  if (residualStride != 0 && computeArea(run, count) > computeArea(box.runBytes, inner.count) *
                                                           static_cast<double>(axis.count))
    return false;
  inner.count = count;
  box.runBytes = run;
  if (residualStride < 0)
    box.start = saturatingMultiplyAdd(box.start, residualStride, axis.count - 1);
  return true;
}

double computeUnionVolume(std::vector<const Cuboid*>& cuboids, std::size_t dimension,
                          double longestRun) {
  double size = 0;
  if (dimension == 0) {
    std::int64_t coveredEnd = cuboids.front()->front().from;
    for (const Cuboid* cuboid : cuboids) {
      const auto [from, to] = cuboid->front();
      if (to > coveredEnd) size += static_cast<double>(to - std::max(from, coveredEnd));
      coveredEnd = std::max(coveredEnd, to);
    }
    return std::min(size, longestRun);
  }
  std::vector<std::int64_t> boundaries;
  for (const Cuboid* cuboid : cuboids)
    boundaries.insert(boundaries.end(), {(*cuboid)[dimension].from, (*cuboid)[dimension].to});
  std::ranges::sort(boundaries);
  std::vector<const Cuboid*> slab;
  for (std::size_t i = 1; i < boundaries.size(); ++i) {
    if (boundaries[i] == boundaries[i - 1]) continue;
    slab.clear();
    for (const Cuboid* cuboid : cuboids)
      if ((*cuboid)[dimension].from < boundaries[i] && (*cuboid)[dimension].to >= boundaries[i])
        slab.push_back(cuboid);
    if (!slab.empty())
      size += static_cast<double>(boundaries[i] - boundaries[i - 1]) *
              computeUnionVolume(slab, dimension - 1, longestRun);
  }
  return size;
}

double computeSameStrideBytes(std::span<const AddressBox* const> boxes, int lineBytes,
                              int unpaddedElementBytes) {
  const AddressBox& first = *boxes.front();
  std::vector<Cuboid> cuboids;
  for (const AddressBox* box : boxes) {
    Cuboid cuboid(first.axes.size() + 1);
    std::int64_t start = box->start;
    for (std::size_t d = first.axes.size(); d > 0; --d) {
      const BoxAxis& axis = box->axes[d - 1];
      const std::int64_t steps = divideRounded(start - first.start, axis.stride);
      start -= steps * axis.stride;
      cuboid[d] = {steps, steps + axis.count};
    }
    if (unpaddedElementBytes > 0 && box->runBytes >= 2 * std::int64_t{lineBytes})
      cuboid[0] = {start, start + box->runBytes + unpaddedElementBytes};
    else
      cuboid[0] = {start & -box->alignment,
                   ((start + box->runBytes) & -box->alignment) + lineBytes};
    cuboids.push_back(std::move(cuboid));
  }
  std::ranges::sort(cuboids);
  std::vector<const Cuboid*> cuboidPointers;
  cuboidPointers.reserve(cuboids.size());
  for (const Cuboid& cuboid : cuboids) cuboidPointers.push_back(&cuboid);
  return computeUnionVolume(cuboidPointers, first.axes.size(),
                            first.axes.empty() ? HUGE_VAL
                                               : static_cast<double>(first.axes[0].stride));
}

} // namespace

std::int64_t AddressBox::lastAddress() const {
  std::int64_t address = start + runBytes;
  for (const BoxAxis& axis : axes)
    address = saturatingMultiplyAdd(address, axis.stride, axis.count - 1);
  return address;
}

AddressBox makeAddressBox(std::int64_t start, std::vector<BoxAxis> axes, std::int64_t alignment,
                          int lineBytes) {
  AddressBox box{.start = start, .alignment = alignment};
  std::erase_if(axes, [](const BoxAxis& axis) { return axis.stride == 0 || axis.count <= 1; });
  for (BoxAxis& axis : axes) {
    if (axis.stride < 0) box.start = saturatingMultiplyAdd(box.start, axis.stride, axis.count - 1);
    axis.stride = std::abs(axis.stride);
  }
  std::ranges::sort(axes, {}, &BoxAxis::stride);
  for (const BoxAxis& axis : axes) {
    if (tryMergeAxis(box, axis, lineBytes)) continue;
    box.axes.push_back(axis);
    box.alignment = std::gcd(box.alignment, axis.stride);
  }
  return box;
}

double computeCoveredBytes(std::span<const AddressBox* const> boxes, int lineBytes,
                           int unpaddedElementBytes) {
  std::vector<const AddressBox*> remaining(boxes.begin(), boxes.end());
  double bytes = 0;
  while (!remaining.empty()) {
    const AddressBox& representative = *remaining.front();
    const auto sameStrideBegin =
        std::partition(remaining.begin(), remaining.end(), [&](const AddressBox* box) {
          return !std::ranges::equal(box->axes, representative.axes, {}, &BoxAxis::stride,
                                     &BoxAxis::stride);
        });
    bytes +=
        computeSameStrideBytes({sameStrideBegin, remaining.end()}, lineBytes, unpaddedElementBytes);
    remaining.erase(sameStrideBegin, remaining.end());
  }
  return bytes;
}

} // namespace rafter::traffic
