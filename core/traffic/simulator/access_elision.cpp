#include "core/traffic/simulator/access_elision.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace rafter::traffic {
namespace {

std::int64_t floorDivideByUnit(std::int64_t value, std::int64_t unit) {
  if ((unit & (unit - 1)) == 0) return value >> std::countr_zero(static_cast<std::uint64_t>(unit));
  return value / unit - (value % unit < 0 ? 1 : 0);
}

std::int64_t countMultiplesInRange(std::int64_t low, std::int64_t high, std::int64_t unit) {
  return floorDivideByUnit(high, unit) - floorDivideByUnit(low - 1, unit);
}

} // namespace

bool AccessElider::isShortStride(std::int64_t stride) const {
  return std::abs(stride) <= cache_.lineBytes / 2;
}

// Only the offsets between streams with the same short stride matter.
bool AccessElider::hasCachedOffsets(std::span<const AccessStream> streams) const {
  if (streams.size() != streams_.size()) return false;
  for (std::size_t i = 0; i < streams.size(); ++i) {
    const AccessStream& cached = streams_[i].stream;
    const std::size_t first = streams_[i].firstOfStride;
    if (streams[i].stride != cached.stride || streams[i].label != cached.label ||
        (isShortStride(cached.stride) && streams[i].address - streams[first].address !=
                                             cached.address - streams_[first].stream.address))
      return false;
  }
  return true;
}

std::int64_t AccessElider::computeReturnDistance(std::int64_t stride) const {
  constexpr std::int64_t maxDistance = 32;
  const std::int64_t line = cache_.lineBytes;
  const std::int64_t wayBytes = cache_.sets * line;
  const std::int64_t step = std::abs(stride) % wayBytes;
  std::int64_t distance = 1;
  for (std::int64_t offset = step;
       distance < maxDistance && offset >= line && wayBytes - offset >= line; ++distance)
    offset += step - (offset + step >= wayBytes ? wayBytes : 0);
  return distance;
}

// Returns an upper bound on the lines of one set that are accessed between two events of a line of
// `chain`, including that line.
std::int64_t AccessElider::countCompetingLines(const StreamChain& chain) const {
  const std::int64_t line = cache_.lineBytes;
  const std::int64_t wayBytes = cache_.sets * line;
  const SortedStream& head = sorted_[chain.head];
  const SortedStream& tail = sorted_[chain.tail];
  const std::int64_t step = std::abs(head.stride);
  const std::int64_t iterationCount =
      step == 0 ? refreshInterval + 1 : floorDivideByUnit(tail.lag - head.lag + line, step) + 2;
  std::int64_t lineCount = 0;
  for (const StreamChain& other : chains_) {
    const SortedStream& otherHead = sorted_[other.head];
    const std::int64_t otherTailLag = sorted_[other.tail].lag;
    if (otherHead.stride == head.stride) {
      lineCount += countMultiplesInRange(head.lag - otherTailLag - line - step,
                                         tail.lag - otherHead.lag + line + step, wayBytes);
    } else if (isShortStride(otherHead.stride)) {
      const std::int64_t bytes =
          otherTailLag - otherHead.lag + iterationCount * std::abs(otherHead.stride);
      lineCount += floorDivideByUnit(bytes + line, wayBytes) + 1;
    } else {
      lineCount += (iterationCount - 1) / streams_[otherHead.stream].returnDistance + 1;
    }
  }
  return lineCount;
}

void AccessElider::trackChain(const StreamChain& chain) {
  const SortedStream& head = sorted_[chain.head];
  const std::int64_t step = std::abs(head.stride);
  const std::int64_t competingLines =
      isShortStride(step) ? countCompetingLines(chain) : cache_.ways + 1;
  std::size_t leaderRank = chain.head; // of the streams with the same address
  for (std::size_t rank = chain.head; rank <= chain.tail; ++rank) {
    const std::int64_t lag = sorted_[rank].lag;
    TrackedStream& tracked = trackedStreams_[sorted_[rank].stream];
    if (competingLines > cache_.ways || step == 0) {
      (competingLines > cache_.ways ? tracked.rule.keepsAll : tracked.rule.keepsRefresh) = true;
      continue;
    }
    if (lag != sorted_[leaderRank].lag) leaderRank = rank;
    TrackedStream& leader = trackedStreams_[sorted_[leaderRank].stream];
    const bool isStore = (tracked.label & 1U) != 0;
    if (rank == leaderRank || !leader.rule.keepsLineEntry)
      tracked.rule.keepsLineEntry = isStore || (rank == leaderRank && lag - head.lag < step);
    else if (isStore && (leader.label & 1U) == 0)
      leader.label |= ModifyEvent;
    tracked.rule.keepsLineExit = competingLines > 1 && sorted_[chain.tail].lag - lag < step &&
                                 (rank == chain.tail || sorted_[rank + 1].lag != lag);
  }
}

bool AccessElider::updateTrackedStreams(std::span<const AccessStream> streams) {
  if (hasCachedOffsets(streams)) return false;
  streams_.resize(streams.size());
  sorted_.resize(streams.size());
  trackedStreams_.resize(streams.size());
  for (std::size_t i = 0; i < streams.size(); ++i) {
    const auto [address, stride, label] = streams[i];
    StreamInfo& info = streams_[i];
    if (stride != info.stream.stride && !isShortStride(stride))
      info.returnDistance = computeReturnDistance(stride);
    info.stream = streams[i];
    info.firstOfStride =
        std::ranges::find(streams, stride, &AccessStream::stride) - streams.begin();
    sorted_[i] = {stride, stride > 0 ? -address : address, i};
    trackedStreams_[i] = {i, {}, label};
  }
  std::ranges::sort(sorted_);
  chains_.clear();
  for (std::size_t rank = 0; rank < sorted_.size(); ++rank) {
    const SortedStream& stream = sorted_[rank];
    if (rank == 0 || stream.stride != sorted_[rank - 1].stride || !isShortStride(stream.stride) ||
        stream.lag - sorted_[rank - 1].lag > cache_.lineBytes)
      chains_.push_back({rank});
    chains_.back().tail = rank;
  }
  for (const StreamChain& chain : chains_) trackChain(chain);
  std::erase_if(trackedStreams_,
                [](const TrackedStream& tracked) { return tracked.rule == ElisionRule{}; });
  return true;
}

} // namespace rafter::traffic
