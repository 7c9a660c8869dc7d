#include "core/traffic/sampler/line_box.h"

#include <algorithm>
#include <cstdlib>

namespace rafter::traffic {
namespace {

// Returns the least i with low <= i * step % modulus <= high, or -1. Requires 0 < low <= high <
// modulus and step < modulus. It recurses like Euclid's algorithm.
std::int64_t findFirstMultiple(std::int64_t step, std::int64_t modulus, std::int64_t low,
                               std::int64_t high) {
  if (step == 0) return -1;
  if (const std::int64_t first = (low + step - 1) / step; first * step <= high) return first;
  const std::int64_t wrapCount =
      findFirstMultiple(modulus % step, step, step - high % step, step - low % step);
  return wrapCount < 0 ? -1 : (low + modulus * wrapCount + step - 1) / step;
}

struct LineEnumerator {
  const LineBox& box;
  std::vector<CacheEvent>& events;
  std::size_t maxEvents;
  CacheEvent label;
  std::int64_t lineBytes;
  int blockShift; // log2 of the bytes in one period
  int longestAxis;
  double work = 1;

  // Addresses are relative to the first sampled line.
  void appendRun(std::int64_t start) {
    const std::int64_t last = (start + box.runBytes) >> blockShift;
    for (std::int64_t block = ((start - lineBytes) >> blockShift) + 1;
         block <= last && events.size() <= maxEvents; ++block)
      events.push_back(static_cast<CacheEvent>(block) << labelBits | label);
  }

  void appendRuns(std::int64_t start) {
    const auto [stride, count] = box.axes[longestAxis];
    const std::int64_t blockBytes = std::int64_t{1} << blockShift;
    const std::int64_t width = box.runBytes + lineBytes;
    const bool isSparse = count > 48 && width < blockBytes / 48;
    work += isSparse ? 0 : 1 + static_cast<double>(count) / 4;
    for (std::int64_t index = 0; index < count && events.size() <= maxEvents; ++index) {
      const std::int64_t phase = (start + index * stride + box.runBytes) & (blockBytes - 1);
      if (phase >= width) {
        if (!isSparse) continue;
        work += 12;
        const std::int64_t skipCount =
            findFirstMultiple(stride & (blockBytes - 1), blockBytes, blockBytes - phase,
                              blockBytes - phase + width - 1);
        index += skipCount;
        if (skipCount < 0 || index >= count) return;
      }
      appendRun(start + index * stride);
    }
  }

  void appendAxes(std::int64_t start, int axis) {
    if (axis < 0) return appendRuns(start);
    if (axis == longestAxis) return appendAxes(start, axis - 1);
    for (std::int64_t index = 0; index < box.axes[axis].count && events.size() <= maxEvents;
         ++index)
      appendAxes(start + index * box.axes[axis].stride, axis - 1);
  }
};

} // namespace

bool LineBox::setAxes(std::span<BoxAxis> loopAxes, int lineBytes) {
  for (BoxAxis& axis : loopAxes) {
    if (axis.stride < 0) start += axis.stride * (axis.count - 1);
    axis.stride = std::abs(axis.stride);
  }
  std::ranges::sort(loopAxes, {}, &BoxAxis::stride);
  for (const auto [stride, count] : loopAxes) {
    if (stride <= runBytes + lineBytes) {
      runBytes += stride * (count - 1);
      continue;
    }
    BoxAxis* inner = axisCount > 0 ? &axes[axisCount - 1] : nullptr;
    if (inner != nullptr && stride % inner->stride == 0 && stride / inner->stride <= inner->count)
      inner->count += stride / inner->stride * (count - 1);
    else if (axisCount < maxAxes)
      axes[axisCount++] = {stride, count};
    else
      return false;
  }
  return true;
}

bool LineBox::tryMerge(const LineBox& other, int lineBytes) {
  if (referenceClass != other.referenceClass || threadStride != other.threadStride ||
      axisCount != other.axisCount)
    return false;
  int differingAxis = -1;
  for (int i = 0; i < axisCount; ++i) {
    if (axes[i].stride != other.axes[i].stride) return false;
    if (axes[i].count == other.axes[i].count) continue;
    if (differingAxis >= 0) return false;
    differingAxis = i;
  }
  const std::int64_t distance = other.start - start;
  if (differingAxis < 0 && distance <= runBytes + lineBytes &&
      -distance <= other.runBytes + lineBytes) {
    const std::int64_t end = std::max(start + runBytes, other.start + other.runBytes);
    start = std::min(start, other.start);
    runBytes = end - start;
    return true;
  }
  for (int i = 0; i < axisCount && runBytes == other.runBytes; ++i) {
    BoxAxis& axis = axes[i];
    if ((differingAxis >= 0 && i != differingAxis) || distance % axis.stride != 0) continue;
    const std::int64_t steps = distance / axis.stride;
    if (steps > axis.count || -steps > other.axes[i].count) continue;
    axis.count =
        std::max(axis.count, steps + other.axes[i].count) - std::min<std::int64_t>(steps, 0);
    start = std::min(start, other.start);
    return true;
  }
  return false;
}

// Runs start at every multiple of `alignment` within a line equally often.
double LineBox::countLines(std::int64_t offset, int lineShift) const {
  const std::int64_t lineBytes = std::int64_t{1} << lineShift;
  double runCount = 1;
  std::int64_t strideBits = lineBytes;
  for (const BoxAxis& axis : std::span(axes).first(axisCount)) {
    runCount *= static_cast<double>(axis.count);
    strideBits |= axis.stride;
  }
  const std::int64_t alignment = strideBits & -strideBits;
  const std::int64_t span = (((start + offset) & (alignment - 1)) + runBytes) & -alignment;
  return runCount * static_cast<double>(span + lineBytes) / static_cast<double>(lineBytes);
}

double LineBox::estimateSetSpread(const SetSample& sample) const {
  if (axisCount == 0) return 1;
  std::int64_t strideBits = sample.period() << sample.lineShift;
  for (const BoxAxis& axis : std::span(axes).first(axisCount)) strideBits |= axis.stride;
  return std::min(1.0, static_cast<double>(runBytes + (std::int64_t{1} << sample.lineShift)) /
                           static_cast<double>(strideBits & -strideBits));
}

std::int64_t LineBox::selectAddress(std::uint64_t randomBits) const {
  const auto drawBelow = [&](std::int64_t limit) {
    const __uint128_t product = __uint128_t{randomBits} * static_cast<std::uint64_t>(limit);
    randomBits = static_cast<std::uint64_t>(product);
    return static_cast<std::int64_t>(product >> 64U);
  };
  std::int64_t address = start + drawBelow(runBytes + 1);
  for (const BoxAxis& axis : std::span(axes).first(axisCount))
    address += axis.stride * drawBelow(axis.count);
  return address;
}

double LineBox::appendSampledLines(std::int64_t offset, const SetSample& sample, CacheEvent label,
                                   std::vector<CacheEvent>& events, std::size_t maxEvents) const {
  const auto usedAxes = std::span(axes).first(axisCount);
  LineEnumerator enumerator{
      *this,
      events,
      maxEvents,
      label,
      std::int64_t{1} << sample.lineShift,
      sample.lineShift + sample.periodShift,
      static_cast<int>(std::ranges::max_element(usedAxes, {}, &BoxAxis::count) - usedAxes.begin())};
  const std::size_t oldSize = events.size();
  const std::int64_t relativeStart = start + offset - (sample.residue << sample.lineShift);
  axisCount == 0 ? enumerator.appendRun(relativeStart)
                 : enumerator.appendAxes(relativeStart, axisCount - 1);
  return enumerator.work + static_cast<double>(events.size() - oldSize) / 3;
}

} // namespace rafter::traffic
