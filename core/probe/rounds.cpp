#include "core/probe/rounds.h"

#include <algorithm>

namespace rafter::probe {
namespace {

constexpr double runnerUpThreshold = 0.93;

double computeGapToMedian(std::vector<double> rates, double best) {
  std::ranges::sort(rates, std::greater{});
  return 1 - rates[rates.size() / 2] / best;
}

class GroupSampler {
public:
  GroupSampler(const CoreCountPlan& coreCountPlan, const BenchmarkGroup& group)
      : plan_(&coreCountPlan), group_(&group), best_(group.trials.size()),
        rates_(group.trials.size()) {}

  void runRound(const TrialTimer& timer) {
    for (const std::size_t index : selectTrials()) measureTrial(index, timer);
    ++completedRounds_;
  }

  // Only the new samples decide whether the rate is stable, since the disturbance may have ended.
  void remeasureBestTrial(const TrialTimer& timer) {
    if (retryRates_.empty()) retriedTrial_ = findBestTrial();
    retryRates_.push_back(measureTrial(retriedTrial_, timer));
  }

  BenchmarkResult computeResult() const {
    BenchmarkResult result{.bestTrial = findBestTrial(), .rate = best_[findBestTrial()]};
    if (result.rate <= 0) return result;
    result.spread = computeGapToMedian(rates_[result.bestTrial], result.rate);
    if (!retryRates_.empty())
      result.spread = std::min(result.spread, computeGapToMedian(retryRates_, result.rate));
    result.unstable = result.spread > group_->tolerance;
    return result;
  }

private:
  std::size_t findBestTrial() const { return std::ranges::max_element(best_) - best_.begin(); }

  // All trials at first; then the fastest, and a close runner-up in every other round.
  std::vector<std::size_t> selectTrials() const {
    std::vector<std::size_t> order(best_.size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
    if (completedRounds_ < plan_->allTrialRounds || order.size() == 1) return order;
    std::ranges::sort(order, std::greater{}, [&](std::size_t i) { return best_[i]; });
    const bool isRunnerUpClose = best_[order[1]] >= runnerUpThreshold * best_[order[0]];
    order.resize(isRunnerUpClose && (completedRounds_ - plan_->allTrialRounds) % 2 == 0 ? 2 : 1);
    return order;
  }

  double measureTrial(std::size_t index, const TrialTimer& timer) {
    Trial trial = group_->trials[index];
    if (plan_->alternateCpu && (completedRounds_ + retryRates_.size()) % 2 == 1)
      trial.cpus = {*plan_->alternateCpu};
    const double rate = timer(trial);
    rates_[index].push_back(rate);
    best_[index] = std::max(best_[index], rate);
    return rate;
  }

  const CoreCountPlan* plan_;
  const BenchmarkGroup* group_;
  std::vector<double> best_;
  std::vector<std::vector<double>> rates_;
  std::vector<double> retryRates_;
  std::size_t retriedTrial_ = 0;
  int completedRounds_ = 0;
};

} // namespace

std::vector<BenchmarkResult> runRounds(const CoreCountPlan& coreCountPlan, const TrialTimer& timer,
                                       const SampleCallback& onSample) {
  constexpr int extraRounds = 3;
  const std::size_t count = coreCountPlan.groups.size();
  std::vector<GroupSampler> samplers;
  samplers.reserve(count);
  for (const BenchmarkGroup& group : coreCountPlan.groups)
    samplers.emplace_back(coreCountPlan, group);
  std::vector<BenchmarkResult> results(count);
  std::vector<bool> needsRetry(count);

  for (int round = 0; round < coreCountPlan.roundCount + extraRounds; ++round)
    for (std::size_t i = 0; i < count; ++i) {
      if (round == coreCountPlan.roundCount) needsRetry[i] = results[i].unstable;
      if (round < coreCountPlan.roundCount ? round % coreCountPlan.groups[i].roundInterval != 0
                                           : !needsRetry[i])
        continue;
      round < coreCountPlan.roundCount ? samplers[i].runRound(timer)
                                       : samplers[i].remeasureBestTrial(timer);
      results[i] = samplers[i].computeResult();
      const double roundsDone = round + static_cast<double>(i + 1) / static_cast<double>(count);
      if (onSample) onSample(results, round, std::min(1.0, roundsDone / coreCountPlan.roundCount));
    }
  return results;
}

} // namespace rafter::probe
