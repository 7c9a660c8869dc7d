#include "core/traffic/sampler/whole_call_sampler.h"

#include "core/traffic/sampler/call_profile.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

namespace rafter::traffic {
namespace {

constexpr unsigned hostThreadCount = 2;
constexpr unsigned minResidueCount = 2;
constexpr unsigned sufficientResidueCount =
    8;                                       // more are taken only if they need half of the budget
constexpr double maxLoadToMedianRatio = 1.8; // times the median
constexpr double maxLoadError = 0.04;        // the standard error of the sampled load

struct ResidueSample {
  std::vector<unsigned> residues;
  std::size_t certainCount = 0; // the first ones represent only themselves
};

// A power-of-two stride can put much of the traffic in a few sets, so these are always selected.
// The others are evenly spaced, with different remainders modulo their count.
ResidueSample selectResidues(const std::vector<double>& loads, unsigned count) {
  const auto period = static_cast<unsigned>(loads.size());
  std::vector<unsigned> byLoad(period);
  std::iota(byLoad.begin(), byLoad.end(), 0U);
  std::ranges::stable_sort(byLoad, std::greater(), [&](unsigned i) { return loads[i]; });
  ResidueSample sample;
  for (const unsigned residue : std::span(byLoad).first(count / 2))
    if (loads[residue] > maxLoadToMedianRatio * loads[byLoad[period / 2]])
      sample.residues.push_back(residue);
  sample.certainCount = sample.residues.size();
  const auto randomCount = static_cast<unsigned>(count - sample.certainCount);
  for (unsigned i = 0; i < randomCount; ++i) {
    unsigned residue = (2 * i + 1) * period / (2 * randomCount);
    const unsigned modulus = std::min(std::bit_ceil(randomCount), 8U);
    residue = (residue / modulus * modulus + (3 * i + 1) % modulus) % period;
    while (std::ranges::contains(sample.residues, residue)) residue = (residue + 1) % period;
    sample.residues.push_back(residue);
  }
  return sample;
}

// False if the residues that the random ones stand for are too unequal, as in a prefix sum by
// levels.
bool isRepresentative(const ResidueSample& sample, const std::vector<double>& loads) {
  const auto certainResidues = std::span(sample.residues).first(sample.certainCount);
  double sum = 0;
  double squareSum = 0;
  for (unsigned residue = 0; residue < loads.size(); ++residue) {
    const double load = std::ranges::contains(certainResidues, residue) ? 0 : loads[residue];
    sum += load;
    squareSum += load * load;
  }
  const auto sampleSize = static_cast<double>(sample.residues.size() - sample.certainCount);
  return sampleSize >= minResidueCount &&
         squareSum * static_cast<double>(loads.size() - sample.certainCount) <=
             (1 + sampleSize * maxLoadError * maxLoadError) * sum * sum;
}

// The range is two standard errors of a simple random sample, and more if the sample is small.
SimulatedTraffic extrapolateLevel(const std::vector<LevelTransfers>& transfers, std::size_t level,
                                  std::size_t certainCount, unsigned period) {
  const auto sampleSize = static_cast<double>(transfers.size() - certainCount);
  const auto populationSize = static_cast<double>(period - certainCount);
  SimulatedTraffic result;
  double sum = 0;
  double squareSum = 0;
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    addTransfers(result.arrays, transfers[i][level],
                 i < certainCount ? 1 : populationSize / sampleSize);
    const double bytes = i < certainCount ? 0 : sumTransfers(transfers[i][level]).total();
    sum += bytes;
    squareSum += bytes * bytes;
  }
  const double variance = std::max(0.0, squareSum - sum * sum / sampleSize) / (sampleSize - 1);
  result.relativeError =
      (2 + 4 / sampleSize) *
      std::sqrt(variance * populationSize * (populationSize - sampleSize) / sampleSize) /
      std::max(1.0, sumTransfers(result.arrays).total());
  return result;
}

} // namespace

std::vector<SimulatedTraffic> sampleWholeCall(const AccessPlan& plan,
                                              const std::vector<CacheGeometry>& caches,
                                              const SimulationOptions& options,
                                              double outerEventCount, double budget,
                                              const TaskContext& context) {
  const unsigned period = computeShardPeriod(caches, maxShardPeriod);
  const CallProfile profile = profileCall(plan, options.threads, caches.front().lineBytes, period);
  if (profile.setupWork > budget) return {};
  const Simulation simulation(plan, caches, options);
  const double replayFactor = simulation.estimateReplayFactor();
  const double setupWork = replayFactor * profile.setupWork;
  const double eventWork = replayFactor * (profile.eventCount + outerEventCount) +
                           2 * countCacheLines(caches, options.threads);
  const double workLimit = 1.25 * budget;
  std::vector<SimulatedTraffic> levels;
  try {
    if (setupWork + eventWork / std::min(period, hostThreadCount) <= budget) {
      for (ArrayTransfers& arrays : simulation.simulateAllSets(hostThreadCount, workLimit, context))
        levels.push_back({std::move(arrays)});
      return levels;
    }
    // Selecting an event of a sample takes about twice as long as simulating it.
    const double sampledEventWork = eventWork + 2 * replayFactor * profile.eventCount;
    unsigned count = period / 2;
    while (count >= minResidueCount &&
           setupWork + sampledEventWork * count / period / hostThreadCount >
               (count > sufficientResidueCount ? budget / 2 : budget))
      count /= 2;
    if (count < minResidueCount) return {};
    const ResidueSample sample = selectResidues(profile.residueLoads, count);
    if (!isRepresentative(sample, profile.residueLoads)) return {};
    const std::vector<LevelTransfers> transfers = simulation.simulateResidues(
        period, sample.residues, hostThreadCount,
        {budget, workLimit, 1 + outerEventCount / std::max(profile.eventCount, 1.0)}, context);
    for (std::size_t level = 0; level < caches.size(); ++level)
      levels.push_back(extrapolateLevel(transfers, level, sample.certainCount, period));
  } catch (const WorkLimitError&) {
    return {};
  }
  return levels;
}

} // namespace rafter::traffic
