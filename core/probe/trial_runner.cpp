#include "core/probe/trial_runner.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/platform/resources.h"
#include "core/probe/fastest_window.h"
#include "core/probe/workload.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <utility>

namespace rafter::probe {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// The library's rates for several threads differ between its versions, so they are not used.
class SilentReporter : public benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

// Flags override the BENCHMARK_* variables, which would repeat, skip or record the runs.
void ignoreBenchmarkVariables() {
  std::vector<std::string> flags{"rafter-bench",
                                 "--benchmark_list_tests=false",
                                 "--benchmark_repetitions=1",
                                 "--benchmark_min_warmup_time=0",
                                 "--benchmark_out=",
                                 "--benchmark_perf_counters=",
                                 "--v=0"};
  std::vector<char*> arguments(flags.size());
  std::ranges::transform(flags, arguments.begin(), [](std::string& flag) { return flag.data(); });
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
}

struct alignas(128) ThreadTiming {
  Clock::time_point start;
  Clock::time_point end;
  double units = 0;
  Clock::duration longestStall{}; // the slowest chunk's time minus the fastest's
  std::uint64_t nextBlock = 0;
  double bestWindowRate = 0;
};

// All threads work continuously from before timing starts until it stops, so each is timed with the
// others at full speed, and a slow core does less work instead of delaying the rest.
class SynchronizedRun {
public:
  SynchronizedRun(std::size_t threads, double seconds, WarmupMode warmup)
      : warmingThreadCount_(threads), duration_(seconds), warmup_(warmup) {}

  ThreadTiming run(ThreadWorkload workload, bool isLeadThread) {
    ThreadTiming timing{.end = Clock::now()};
    Clock::duration minChunkTime = Clock::duration::max();
    const auto timeChunk = [&] {
      workload.runChunk();
      const Clock::time_point before = std::exchange(timing.end, Clock::now());
      minChunkTime = std::min(minChunkTime, timing.end - before);
      return timing.end - before;
    };
    const std::uint64_t warmupChunks = workload.countWarmupChunks(warmup_);
    const auto warmupEnd = timing.end + std::min(duration_ / 4, Seconds(0.4e-3));
    for (std::uint64_t n = 0; n < warmupChunks || timing.end < warmupEnd; ++n) timeChunk();
    --warmingThreadCount_;
    while (warmingThreadCount_ > 0) timeChunk();

    timing.start = timing.end;
    FastestWindowTracker windows(workload.unitsPerChunk(), workload.chunksPerSweep(), timing.start);
    do {
      const Clock::duration chunkTime = timeChunk();
      timing.units += workload.unitsPerChunk();
      windows.recordChunkEnd(timing.end);
      timing.longestStall = std::max(timing.longestStall, chunkTime - minChunkTime);
      if (isLeadThread && timing.end - timing.start >= duration_) isFinished_ = true;
    } while (!isFinished_);
    timing.bestWindowRate = windows.bestRate();
    timing.nextBlock = workload.nextBlock();
    return timing;
  }

private:
  std::atomic<std::size_t> warmingThreadCount_;
  std::atomic<bool> isFinished_ = false;
  Seconds duration_;
  WarmupMode warmup_;
};

std::uint64_t sumPartitionSizes(const std::vector<std::uint64_t>& partitionSizes) {
  return std::reduce(partitionSizes.begin(), partitionSizes.end());
}

bool isDramTrial(const Trial& trial) {
  const auto* memoryWork = std::get_if<MemoryWork>(&trial.work);
  return memoryWork && memoryWork->level == MemoryLevel::Dram;
}

} // namespace

TrialRunner::TrialRunner() {
  ignoreBenchmarkVariables();
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a failed allocation can throw
TrialRunner::~TrialRunner() {
  unpinCurrentThread();
}

void TrialRunner::runOnCpus(const std::vector<unsigned>& cpus,
                            const std::function<void(std::size_t)>& work) {
  if (cpus.size() > 1) unpinCurrentThread(); // or the new threads would queue up on this one's CPU
  benchmark::RegisterBenchmark("trial",
                               [&](benchmark::State& state) {
                                 const auto thread = static_cast<std::size_t>(state.thread_index());
                                 if (!pinCurrentThread(cpus[thread])) areThreadsPinned_ = false;
                                 while (state.KeepRunning()) work(thread);
                               })
      ->Iterations(1)
      ->Threads(static_cast<int>(cpus.size()));
  SilentReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "all");
  benchmark::ClearRegisteredBenchmarks();
}

void TrialRunner::allocateMemory(std::span<const CoreCountPlan> coreCountPlans) {
  previous_ = {};
  const CoreCountPlan& largestDramPlan =
      *std::ranges::max_element(coreCountPlans, {}, &CoreCountPlan::memoryBytes);
  allocateArena(dramArena_, largestDramPlan.memoryBytes, largestDramPlan.firstTouchCpus,
                largestDramPlan.dramPartitionSizes);
  const CoreCountPlan& largestCachePlan =
      *std::ranges::max_element(coreCountPlans, {}, [](const CoreCountPlan& coreCountPlan) {
        return sumPartitionSizes(coreCountPlan.cachePartitionSizes);
      });
  allocateArena(cacheArena_, sumPartitionSizes(largestCachePlan.cachePartitionSizes),
                largestCachePlan.firstTouchCpus, largestCachePlan.cachePartitionSizes);
}

void TrialRunner::allocateArena(MemoryArena& arena, std::uint64_t requestedBytes,
                                const std::vector<unsigned>& firstTouchCpus,
                                const std::vector<std::uint64_t>& partitionSizes) {
  arena = {};
  if (partitionSizes.empty()) return;
  constexpr std::size_t hugePage = std::size_t{2} << 20U;
  const std::size_t bytes = (requestedBytes + hugePage - 1) / hugePage * hugePage;
  arena.start.reset(static_cast<double*>(std::aligned_alloc(hugePage, bytes)));
  if (!arena.start)
    throw InputError(translateMessage("probe.allocation-failed", {{"bytes", bytes}}),
                     translateMessage("probe.memory-hint"));
  arena.elements = bytes / sizeof(double);
  platform::adviseHugePages(arena.start.get(), bytes);
  std::vector<double*> starts{arena.start.get()};
  for (const std::uint64_t partitionSize : partitionSizes)
    starts.push_back(starts.back() + partitionSize / sizeof(double));
  starts.back() = arena.start.get() + arena.elements;
  runOnCpus(firstTouchCpus, [&](std::size_t i) { std::fill(starts[i], starts[i + 1], 1.0); });
}

TrialRunner::TrialSample TrialRunner::timeOnce(const Trial& trial) {
  const std::size_t threads = trial.cpus.size();
  const MemoryArena& arena = isDramTrial(trial) ? dramArena_ : cacheArena_;
  std::vector<ThreadWorkload> workloads;
  workloads.reserve(threads);
  for (std::size_t i = 0; i < threads; ++i)
    workloads.emplace_back(trial, i, std::span(arena.start.get(), arena.elements));
  for (ThreadWorkload& workload : workloads) workload.skipBlocks(nextBlock_);
  std::vector<ThreadTiming> timings(threads);
  SynchronizedRun synchronizedRun(threads, trial.seconds,
                                  selectWarmupMode(std::exchange(previous_, trial), trial));
  runOnCpus(trial.cpus,
            [&](std::size_t i) { timings[i] = synchronizedRun.run(workloads[i], i == 0); });
  if (isDramTrial(trial))
    nextBlock_ = std::ranges::max(timings, {}, &ThreadTiming::nextBlock).nextBlock;

  ThreadTiming combined = timings.front();
  for (const ThreadTiming& timing : std::span(timings).subspan(1))
    combined = {std::min(combined.start, timing.start), std::max(combined.end, timing.end),
                combined.units + timing.units};
  const Clock::duration span = combined.end - combined.start;
  const auto hasStalled = [&](const ThreadTiming& timing) {
    return std::max(timing.longestStall, timing.start - combined.start) > span / 3;
  };
  double rate = combined.units / Seconds(span).count();
  if (threads == 1 && !isDramTrial(trial)) rate = std::max(rate, combined.bestWindowRate);
  return {rate, std::ranges::any_of(timings, hasStalled)};
}

double TrialRunner::measureRate(const Trial& trial) {
  constexpr int maxRetries = 3;
  TrialSample sample = timeOnce(trial);
  double best = sample.rate;
  for (int retry = 0; retry < maxRetries && sample.interrupted && retryBudget_.count() > 0;
       ++retry) {
    const auto start = Clock::now();
    sample = timeOnce(trial);
    best = std::max(best, sample.rate);
    retryBudget_ -= Clock::now() - start;
  }
  return best;
}

} // namespace rafter::probe
