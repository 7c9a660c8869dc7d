#include "core/traffic/simulator/simulate.h"

#include "core/traffic/sampler/level_sampler.h"
#include "core/traffic/sampler/whole_call_sampler.h"
#include "core/traffic/simulator/simulation.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <future>
#include <thread>
#include <utility>

namespace rafter::traffic {
namespace {

// In events, of which about 200 million take a second.
constexpr double wholeCallBudget = 2.5e6;
constexpr double levelBudget = 7e7;
constexpr double threadBudget = 1e8; // for each of two host threads
constexpr unsigned maxFullSimulationThreads = 8;

using SimulatedLevels = std::vector<std::optional<SimulatedTraffic>>;

// The levels sample different iterations, but no cache can fetch more than is requested from it. If
// `outer` transfers far less, an array that matters there may have been too small for the inner run
// to sample.
void reconcileLevels(ArrayTransfers& inner, ArrayTransfers& outer) {
  const bool trustOuter = sumTransfers(outer).total() < sumTransfers(inner).total() / 2;
  for (std::size_t i = 0; i < outer.size(); ++i) {
    const Transfers& trusted = trustOuter ? outer[i] : inner[i];
    Transfers& corrected = trustOuter ? inner[i] : outer[i];
    if (outer[i].written > inner[i].written) corrected.written = trusted.written;
    if (outer[i].read + outer[i].writeAllocated > inner[i].read + inner[i].writeAllocated)
      corrected = {trusted.read, trusted.writeAllocated, corrected.written};
  }
}

// Calls `function` for each sampler, each on its own thread.
template <typename Function>
void runSamplers(std::deque<LevelSampler>& samplers, const Function& function) {
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < samplers.size(); ++i)
    others.push_back(std::async(std::launch::async | std::launch::deferred,
                                [&, i] { function(samplers[i], i); }));
  function(samplers.front(), 0);
  for (std::future<void>& other : others) other.get();
}

// Each level has its own windows. If the first ones do not confirm the model, the whole call is
// simulated in as many sets as the budget allows, and only if that is too few do more windows
// follow.
SimulatedLevels simulateSampled(const AccessPlan& plan, const std::vector<CacheGeometry>& caches,
                                std::span<const ModeledTrafficRange> modeled,
                                const SimulationOptions& options, const TaskContext& context) {
  const ReferenceClasses classes(plan);
  if (classes.leaders.size() > maxBuckets / 2) return {};
  const TaskContext samplerContext{context.stopToken};
  std::deque<LevelSampler> samplers;
  for (std::size_t i = 0; i < caches.size(); ++i)
    samplers.emplace_back(plan, classes, std::span(caches).first(i + 1), modeled[i], options,
                          options.budgetFraction * levelBudget, samplerContext);
  runSamplers(samplers, [](LevelSampler& sampler, std::size_t) { sampler.takeFirstSample(); });

  std::size_t unconfirmedEnd = 0;
  double firstSampleWork = 0;
  double longestSampleWork = 0;
  for (std::size_t i = 0; i < caches.size(); ++i) {
    if (!samplers[i].isConfirmed()) unconfirmedEnd = i + 1;
    firstSampleWork += samplers[i].workDone();
    longestSampleWork = std::max(longestSampleWork, samplers[i].workDone());
  }
  double outerEventCount = 0;
  for (std::size_t i = 0; i + 1 < unconfirmedEnd; ++i) {
    const std::optional<SimulatedTraffic>& result = samplers[i].getResult();
    outerEventCount +=
        (result ? sumTransfers(result->arrays).total() : modeled[i].maxBytes) / caches[i].lineBytes;
  }
  std::vector<SimulatedTraffic> wholeCall;
  if (unconfirmedEnd > 0)
    wholeCall = sampleWholeCall(
        plan, {caches.begin(), caches.begin() + static_cast<std::ptrdiff_t>(unconfirmedEnd)},
        options, outerEventCount,
        options.budgetFraction * threadBudget - std::max(firstSampleWork / 2, longestSampleWork),
        samplerContext);
  // The first cache is quick to warm, so its windows are many even with half a share.
  const auto getShare = [&](std::size_t i) {
    return samplers[i].isConfirmed() ? 0 : i == 0 ? 0.5 : 1;
  };
  double totalShare = 0;
  for (std::size_t i = 0; i < caches.size(); ++i) totalShare += getShare(i);
  if (wholeCall.empty() && unconfirmedEnd > 0)
    runSamplers(samplers, [&](LevelSampler& sampler, std::size_t i) {
      sampler.takeRemainingSamples(options.budgetFraction * getShare(i) * threadBudget *
                                   std::min(1.0, 2 / totalShare));
    });

  SimulatedLevels levels;
  for (std::size_t i = 0; i < caches.size(); ++i) {
    const bool usesWholeCall =
        i < wholeCall.size() && (!samplers[i].isConfirmed() || wholeCall[i].relativeError < 0.01);
    levels.push_back(usesWholeCall ? wholeCall[i] : samplers[i].getResult());
    if (i > 0 && levels[i - 1] && levels[i] && caches[i].lineBytes == caches[i - 1].lineBytes)
      reconcileLevels(levels[i - 1]->arrays, levels[i]->arrays);
  }
  return levels;
}

SimulatedLevels makeExactLevels(LevelTransfers levels) {
  SimulatedLevels result;
  result.reserve(levels.size());
  for (ArrayTransfers& arrays : levels) result.emplace_back(SimulatedTraffic{std::move(arrays)});
  return result;
}

SimulatedLevels simulateTransfers(const AccessPlan& plan, const std::vector<CacheGeometry>& caches,
                                  std::span<const ModeledTrafficRange> modeled,
                                  const SimulationOptions& options, const TaskContext& context) {
  constexpr double maxLines = 64e6;
  const double lineCount = countCacheLines(caches, options.threads);
  if (lineCount > maxLines || plan.arrays.size() > maxBuckets / 256 ||
      plan.bytes / caches.front().lineBytes >= std::int64_t{1} << (63 - labelBits))
    return {};
  const Simulation exact(plan, caches, options);
  if (options.full)
    return makeExactLevels(exact.simulateAllSets(
        std::min(std::thread::hardware_concurrency(), maxFullSimulationThreads), HUGE_VAL,
        context));
  if (exact.estimateWork() > wholeCallBudget || lineCount > 4 * wholeCallBudget)
    return simulateSampled(plan, caches, modeled, options, context);
  try {
    return makeExactLevels(exact.simulateAllSets(1, 2 * wholeCallBudget, context));
  } catch (const WorkLimitError&) {
    return simulateSampled(plan, caches, modeled, options, context);
  }
}

} // namespace

SimulationResult simulateCaches(const AccessPlan& plan, std::vector<CacheGeometry> caches,
                                const SimulationOptions& options, const TaskContext& context) {
  SimulationResult result;
  std::vector<ModeledTrafficRange> modeled;
  for (const CacheGeometry& cache : caches)
    if (modeled.emplace_back(computeModeledRange(plan, cache, options)).isNearCapacity())
      result.nearCapacityLevels.push_back(cache.level);
  // A warm cache that holds every array misses nothing.
  const auto missesNothing = [&](const CacheGeometry& cache) {
    return plan.references.empty() || (!options.cold && plan.bytes <= cache.bytes());
  };
  caches.erase(std::ranges::find_if(caches, missesNothing), caches.end());
  if (!caches.empty()) result.levels = simulateTransfers(plan, caches, modeled, options, context);
  result.levels.resize(caches.size());
  result.levels.resize(modeled.size(), SimulatedTraffic{ArrayTransfers(plan.arrays.size())});
  return result;
}

} // namespace rafter::traffic
