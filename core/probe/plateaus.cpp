#include "core/probe/plateaus.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

namespace rafter::probe {
namespace {

constexpr std::size_t minPlateauSamples = 4; // a cache is at least four times the one before
constexpr double minBandwidthDrop = 1.15;

using LogBandwidths = std::span<const double>;

double getMiddleSample(LogBandwidths run) {
  return run[run.size() / 2];
}

struct Segmentation {
  double fitError = std::numeric_limits<double>::infinity();
  std::vector<std::size_t> ends;
};

double computeFitError(LogBandwidths run) {
  return std::accumulate(run.begin(), run.end(), 0.0, [&](double sum, double logBandwidth) {
    return sum + std::abs(logBandwidth - getMiddleSample(run));
  });
}

// Exhaustive search: a curve has about 35 samples.
Segmentation findBestSegmentation(LogBandwidths logBandwidths, std::size_t from, int plateauCount) {
  if (plateauCount == 1)
    return {computeFitError(logBandwidths.subspan(from)), {logBandwidths.size()}};
  Segmentation best;
  for (std::size_t end = from + minPlateauSamples; end + 2 <= logBandwidths.size(); ++end) {
    Segmentation segmentation = findBestSegmentation(logBandwidths, end, plateauCount - 1);
    segmentation.fitError += computeFitError(logBandwidths.subspan(from, end - from));
    segmentation.ends.insert(segmentation.ends.begin(), end);
    if (segmentation.fitError < best.fitError) best = std::move(segmentation);
  }
  return best;
}

bool isEachSegmentSlower(LogBandwidths logBandwidths, const std::vector<std::size_t>& ends) {
  double previousMiddle = std::numeric_limits<double>::infinity();
  std::size_t from = 0;
  for (const std::size_t end : ends) {
    const double logBandwidth = getMiddleSample(logBandwidths.subspan(from, end - from));
    if (previousMiddle - logBandwidth < std::log(minBandwidthDrop)) return false;
    previousMiddle = logBandwidth;
    from = end;
  }
  return !ends.empty();
}

} // namespace

std::vector<std::uint64_t> detectCacheSizes(const std::vector<SizeSample>& curve) {
  // A smaller set is never truly slower than a larger one, so a dip is noise.
  std::vector<double> logBandwidths(curve.size());
  double highest = 0;
  for (std::size_t i = curve.size(); i-- > 0;) {
    highest = std::max(highest, curve[i].gbs);
    logBandwidths[i] = std::log(highest);
  }
  for (int plateauCount = 4; plateauCount > 1; --plateauCount) {
    const Segmentation segmentation = findBestSegmentation(logBandwidths, 0, plateauCount);
    if (!isEachSegmentSlower(logBandwidths, segmentation.ends)) continue;
    std::vector<std::uint64_t> sizes;
    for (const std::size_t end : std::span(segmentation.ends).first(segmentation.ends.size() - 1))
      sizes.push_back(curve[end - 1].bytes);
    return sizes;
  }
  return {};
}

} // namespace rafter::probe
