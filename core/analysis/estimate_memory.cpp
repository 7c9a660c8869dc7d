#include "core/analysis/estimate_memory.h"

#include "core/base/built_in_text.h"
#include "core/base/message.h"

#include <algorithm>
#include <cmath>

namespace rafter::inline analysis {
namespace {

// Fractions of a measured bandwidth, fitted to the gallery. A simple loop gets less from DRAM than
// the probe's best arrangement of streams, and far less if its stride is too large for the
// prefetcher.
constexpr double simpleLoopDramEfficiency = 0.85;
constexpr double serialDramEfficiency = 0.9; // where the inner levels' times are added
constexpr double largeStrideCacheEfficiency = 0.8;
constexpr double largeStrideDramEfficiency = 0.25;
constexpr double maxPrefetchedStride = 512;

// The probe's patterns, in elements. In L1 no store allocates.
const std::map<std::string, Transfers> patternTransfers{
    {"load", {1, 0, 0}},
    {"triad", {2, 1, 1}},
    {"copy", {1, 1, 1}},
    {"daxpy", {2, 0, 1}},
    {"store", {0, 1, 1}},
    {markTranslatable("update"), {1, 0, 1}},
    {markTranslatable("stream-store"), {0, 0, 1}}};

struct MixPoint {
  double writtenFraction = 0;
  double allocatedFraction = 0;
  double secondsPerByte = 0;
};

MixPoint makeMixPoint(Transfers bytes, MemoryLevel level, double gbs) {
  if (level == MemoryLevel::L1) bytes.writeAllocated = 0;
  return {bytes.written / bytes.total(), bytes.writeAllocated / bytes.total(), 1 / (gbs * 1e9)};
}

std::vector<MixPoint> collectMixPoints(const Roofs& roofs, MemoryLevel level) {
  std::vector<MixPoint> points;
  const auto addRate = [&](const BandwidthRate& bandwidthRate) {
    const auto pattern = patternTransfers.find(bandwidthRate.pattern);
    if (bandwidthRate.level != level || bandwidthRate.isReference ||
        pattern == patternTransfers.end())
      return;
    if (level == MemoryLevel::Dram ||
        bandwidthRate.pattern != markTranslatable("stream-store")) // those bypass the caches
      points.push_back(makeMixPoint(pattern->second, level, bandwidthRate.gbs));
  };
  addRate(*roofs.bandwidth[level]);
  std::ranges::for_each(roofs.bandwidthCeilings, addRate);
  return points;
}

// Returns the fraction of a level's bytes that belongs to large-stride accesses.
double computeLargeStrideFraction(const LevelTraffic& traffic,
                                  const std::vector<LoopProfile>& loops) {
  std::map<int, std::pair<double, double>>
      counts; // by array: large-stride accesses, and all accesses
  for (const LoopProfile& loop : loops)
    for (const MemoryAccessProfile& accessProfile : loop.accesses) {
      if (accessProfile.stride > maxPrefetchedStride)
        counts[accessProfile.array].first += accessProfile.count;
      counts[accessProfile.array].second += accessProfile.count;
    }
  double bytes = 0;
  for (const auto& [array, count] : counts)
    if (array < std::ssize(traffic.byArray))
      bytes += traffic.byArray[array].total() * count.first / count.second;
  return bytes / traffic.bytes.total();
}

// The time for `bytes` of the traffic of `level`, at `efficiency` times the bandwidth of its mix.
TimeTerm makeTransferTerm(const Analysis& analysis, MemoryLevel level, double bytes,
                          double efficiency) {
  const Transfers& mix = analysis.traffic.levels[level]->bytes;
  const double roofGbs = analysis.roofs.bandwidth[level]->gbs;
  const double mixGbs = interpolateBandwidth(analysis.roofs, level, mix) / 1e9;
  const double gbs = mixGbs * efficiency;
  return {bytes / (gbs * 1e9),
          makeMessage(mixGbs >= 0.95 * roofGbs ? "limit.bandwidth"
                      : mix.written > 0        ? "limit.bandwidth-mixed"
                                               : "limit.bandwidth-reads",
                      {{"level", getLevelName(level)}}),
          makeMessage("estimate.transfer-derivation",
                      {{"bytes", bytes}, {"gbs", gbs}, {"fraction", gbs / roofGbs}})};
}

} // namespace

double interpolateBandwidth(const Roofs& roofs, MemoryLevel level, const Transfers& bytes) {
  const MixPoint requested = makeMixPoint(bytes, level, roofs.bandwidth[level]->gbs);
  const auto distance = [&](const MixPoint& point) {
    return std::pair(std::abs(point.writtenFraction - requested.writtenFraction),
                     std::abs(point.allocatedFraction - requested.allocatedFraction));
  };
  std::optional<MixPoint> below, above;
  for (const MixPoint& point : collectMixPoints(roofs, level)) {
    std::optional<MixPoint>& side =
        point.writtenFraction <= requested.writtenFraction + 1e-3 ? below : above;
    if (!side || distance(point) < distance(*side)) side = point;
  }
  if (!below || !above) return 1 / below.value_or(above.value_or(requested)).secondsPerByte;
  const double interpolationFactor = (requested.writtenFraction - below->writtenFraction) /
                                     (above->writtenFraction - below->writtenFraction);
  return 1 / std::lerp(below->secondsPerByte, above->secondsPerByte,
                       std::max(0.0, interpolationFactor));
}

TimeTerm computeTransferTime(const Analysis& analysis, const std::vector<LoopProfile>& loops) {
  TimeTerm longest;
  for (const MemoryLevel level : {MemoryLevel::L2, MemoryLevel::L3, MemoryLevel::Dram}) {
    const std::optional<LevelTraffic>& traffic = analysis.traffic.levels[level];
    if (!traffic || traffic->bytes.total() <= 0 || !analysis.roofs.bandwidth[level]) continue;
    const double largeStrideFraction = computeLargeStrideFraction(*traffic, loops);
    const bool dram = level == MemoryLevel::Dram && !loops.empty();
    const double slowdown = std::lerp(
        dram ? 1 / simpleLoopDramEfficiency : 1,
        1 / (dram ? largeStrideDramEfficiency : largeStrideCacheEfficiency), largeStrideFraction);
    TimeTerm time = makeTransferTerm(analysis, level, traffic->bytes.total(), 1 / slowdown);
    if (largeStrideFraction > 0.5)
      time.name = makeMessage("limit.bandwidth-strided", {{"level", getLevelName(level)}});
    longest = selectLongestTerm({longest, time});
  }
  return longest;
}

LoopTimes computeSerialTransferTime(const Analysis& analysis, std::size_t loopCount,
                                    const std::vector<AccessStream>& streams) {
  LoopTimes times{.loopSeconds = std::vector<double>(loopCount)};
  std::vector<Message> parts;
  double seconds = 0;
  double outerBytes = 0;
  std::optional<MemoryLevel> outerLevel;
  for (const MemoryLevel level : {MemoryLevel::Dram, MemoryLevel::L3, MemoryLevel::L2}) {
    const std::optional<LevelTraffic>& traffic = analysis.traffic.levels[level];
    if (!traffic || !analysis.roofs.bandwidth[level]) continue;
    const double bytes = traffic->bytes.total() - outerBytes;
    if (bytes <= traffic->bytes.total() / 100) continue;
    const TimeTerm time = makeTransferTerm(analysis, level, bytes,
                                           level == MemoryLevel::Dram ? serialDramEfficiency : 1);
    times.total = selectLongestTerm({times.total, time});
    seconds += time.seconds;
    parts.push_back(makeMessage(
        "estimate.level-transfer",
        {{"bytes", bytes}, {"level", getLevelName(level)}, {"gbs", bytes / time.seconds / 1e9}}));
    for (const AccessStream& stream : streams)
      times.loopSeconds[stream.loopIndex] +=
          std::max(0.0, stream.bytes[level] - (outerLevel ? stream.bytes[*outerLevel] : 0)) /
          bytes * time.seconds;
    outerBytes = traffic->bytes.total();
    outerLevel = level;
  }
  times.total.seconds = seconds;
  if (parts.size() > 1) times.total.derivation = makeMessage("estimate.sum", {{"terms", parts}});
  return times;
}

} // namespace rafter::inline analysis
