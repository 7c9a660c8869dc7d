// The probe beside likwid-bench, which must be installed. Run it on a quiet computer: it takes
// about two minutes. A "ratio" is Rafter's rate over likwid-bench's, per element where a pattern
// stores, since likwid-bench leaves write-allocate out of its bytes.

#include "core/base/files.h"
#include "core/base/subprocess.h"
#include "core/machine/machine_json.h"
#include "core/machine/roofs.h"
#include "core/probe/core_group.h"
#include "tests/benchmarks/probe/likwid.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <format>
#include <print>
#include <thread>

namespace rafter::probe {
namespace {

using Clock = std::chrono::steady_clock;

Machine runProbe() {
  const std::string text = captureOutput({getProgramPath("rafter-bench").string(), "probe"});
  return machineFromJson(Json::parse(text), "probe");
}

// Computers drift, so no comparison uses a probe that is more than a few seconds old.
const Machine& getRecentProbe() {
  static Machine machine;
  static Clock::time_point expiry;
  if (Clock::now() > expiry) {
    machine = runProbe();
    expiry = Clock::now() + std::chrono::seconds(10);
  }
  return machine;
}

double measureSeconds(const std::function<void()>& work) {
  const auto start = Clock::now();
  work();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void compareProbeTimeWithLikwid(benchmark::State& state) {
  while (state.KeepRunning()) {
    const double ours = measureSeconds(runProbe);
    const double theirs =
        measureSeconds([] { captureOutput({"likwid-bench", "-t", "load_avx", "-W", "N:16kB:1"}); });
    state.counters = {{"rafter_s", ours}, {"likwid_s", theirs}, {"share", ours / theirs}};
  }
}

void comparePeakWithLikwid(benchmark::State& state, Precision precision) {
  while (state.KeepRunning()) {
    const Machine& machine = getRecentProbe();
    const ComputeRate roof = *selectRoofs(machine, precision, 1).compute;
    const LikwidResult peer = runFastestLikwidKernel(
        precision == Precision::Fp32 ? "peakflops_sp" : "peakflops", 1, 16'000, 1, 40'000);
    state.SetLabel(peer.kernel);
    state.counters = {{"gflops", roof.gflops},
                      {"flop_per_lane_cycle", roof.gflops / *roof.lanes / *machine.clockGhz},
                      {"ratio", roof.gflops / peer.gflops}};
  }
}

void compareBandwidthWithLikwid(benchmark::State& state, MemoryLevel level, MemoryPattern pattern,
                                const CoreGroup& coreGroup) {
  const MemoryPatternInfo patternInfo = getPatternInfo(pattern);
  const int threads = static_cast<int>(coreGroup.cores.size());
  const std::uint64_t bytes = level == MemoryLevel::Dram
                                  ? 8 * coreGroup.sumCacheBytes()
                                  : coreGroup.computeWorkingSets(level).front();
  while (state.KeepRunning()) {
    const auto& entries = getRecentProbe().bandwidth;
    const BandwidthRate ours = *std::ranges::find_if(entries, [&](const BandwidthRate& entry) {
      return entry.level == level && entry.pattern == patternInfo.name && entry.threads == threads;
    });
    const auto sweepsPer100Ms = static_cast<std::uint64_t>(ours.gbs * 1e8) / bytes;
    const LikwidResult peer =
        runFastestLikwidKernel(getLikwidFamily(pattern), patternInfo.arrays, bytes, threads,
                               std::max<std::uint64_t>(2, sweepsPer100Ms));
    const int bytesEach =
        level == MemoryLevel::L1 ? patternInfo.sourceBytes : patternInfo.bytesMoved;
    state.SetLabel(peer.kernel);
    state.counters = {{"gbs", ours.gbs},
                      {"ratio", ours.gbs * 1e9 / bytesEach / peer.elementsPerSecond}};
  }
}

// The widest gap, in percent, between the highest and lowest of five probes for any single-core
// rate.
void measureRepeatability(benchmark::State& state) {
  std::map<std::pair<std::string, std::string>, std::vector<double>> rates;
  while (state.KeepRunning())
    for (int run = 0; run < 5; ++run) {
      const Machine machine = runProbe();
      for (const ComputeRate& entry : machine.compute)
        if (entry.threads == 1)
          rates[{"compute", entry.name + getPrecisionName(entry.precision)}].push_back(
              entry.gflops);
      for (const BandwidthRate& entry : machine.bandwidth)
        if (entry.threads == 1) {
          const MemoryLevel level =
              entry.pattern == "stream-store" ? MemoryLevel::Dram : entry.level;
          rates[{getLevelName(level), entry.pattern + getLevelName(entry.level)}].push_back(
              entry.gbs);
        }
    }
  for (const auto& [entry, samples] : rates) {
    const auto [low, high] = std::ranges::minmax(samples);
    double& gap = state.counters[entry.first].value;
    gap = std::max(gap, 100 * (1 - low / high));
  }
}

// From the request to stop until the helper is gone, at the worst of ten moments.
void measureCancellationLatency(benchmark::State& state) {
  double worst = 0;
  while (state.KeepRunning())
    for (int tenth = 1; tenth <= 10; ++tenth) {
      const auto cancelTime = Clock::now() + tenth * std::chrono::milliseconds(100);
      std::stop_source source;
      const std::jthread cancelThread([&] {
        std::this_thread::sleep_until(cancelTime);
        source.request_stop();
      });
      try {
        Subprocess process({.arguments = {getProgramPath("rafter-bench").string(), "probe"}});
        process.waitForExit(cancelTime + std::chrono::seconds(10),
                            {.stopToken = source.get_token()});
      } catch (const CancelledError&) {
        worst = std::max(worst, std::chrono::duration<double>(Clock::now() - cancelTime).count());
      }
    }
  state.counters["worst_ms"] = 1000 * worst;
}

template <typename... Arguments>
void registerBenchmark(const std::string& name, Arguments... arguments) {
  benchmark::RegisterBenchmark(name.c_str(), arguments...)->Iterations(1)->Unit(benchmark::kSecond);
}

void registerAllBenchmarks(const std::vector<CpuCore>& cores) {
  registerBenchmark("time", compareProbeTimeWithLikwid);
  registerBenchmark("repeat", measureRepeatability);
  registerBenchmark("cancel", measureCancellationLatency);
  registerBenchmark("peak/fp64", comparePeakWithLikwid, Precision::Fp64);
  registerBenchmark("peak/fp32", comparePeakWithLikwid, Precision::Fp32);
  const CoreGroup singleCore{std::span(cores).first(1)};
  for (const MemoryLevel level : allLevels)
    for (const MemoryPattern pattern : allPatterns)
      if (level == MemoryLevel::Dram || !singleCore.computeWorkingSets(level).empty())
        registerBenchmark(std::format("{}/{}", getLevelName(level), getPatternInfo(pattern).name),
                          compareBandwidthWithLikwid, level, pattern, singleCore);
  for (const MemoryPattern pattern : allPatterns)
    registerBenchmark(std::format("all-cores/{}", getPatternInfo(pattern).name),
                      compareBandwidthWithLikwid, MemoryLevel::Dram, pattern, CoreGroup{cores});
}

} // namespace
} // namespace rafter::probe

int main(int argc, char** argv) {
  const rafter::probe::HardwareInfo hardware = rafter::probe::detectHostHardware();
  rafter::probe::registerAllBenchmarks(hardware.cores);
  benchmark::Initialize(&argc, argv);
  try {
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& failure) {
    std::println(stderr, "{}", failure.what());
    return 1;
  }
}
