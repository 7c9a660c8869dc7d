#include "core/analysis/analysis.h"
#include "core/kernel/gallery.h"
#include "core/machine/presets.h"
#include "tests/benchmarks/traffic/cachegrind_benchmark.h"
#include "tests/support/parse.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <format>

using namespace rafter;

namespace {

void timeAnalysis(benchmark::State& state, const GalleryKernel* kernel, TrafficMethod method,
                  int threads) {
  const LoopNest nest = test::parseNest(kernel->source);
  const Machine machine = preset("xeon-e5-2680").value();
  for ([[maybe_unused]] const auto iteration : state)
    benchmark::DoNotOptimize(analyze(nest, kernel->sizes, {.method = method}, machine, threads));
}

void timeGpuAnalysis(benchmark::State& state, const GalleryKernel* kernel) {
  const LoopNest nest = test::parseNest(kernel->source);
  const Machine machine = preset("h200-sxm").value();
  for ([[maybe_unused]] const auto iteration : state)
    benchmark::DoNotOptimize(analyze(nest, kernel->sizes, {}, machine, {}));
}

// The largest relative error at any level, at a size small enough for a full simulation.
void compareWithFull(benchmark::State& state, const GalleryKernel* kernel, int threads) {
  const LoopNest nest = test::parseNest(kernel->source);
  const Machine machine = preset("xeon-e5-2680").value();
  const KernelOptions modelOptions{.method = TrafficMethod::Model};
  Analysis sampled = analyze(nest, kernel->sizes, modelOptions, machine, threads);
  while (sampled.counts.iterations > 40'000'000) {
    NamedSizes sizes = sampled.sizes;
    std::int64_t& largest =
        std::ranges::max_element(sizes, {}, &NamedSizes::value_type::second)->second;
    largest = largest * 5 / 6;
    sampled = analyze(nest, sizes, modelOptions, machine, threads);
  }
  sampled = analyze(nest, sampled.sizes, {}, machine, threads);
  double maxError = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const Analysis full =
        analyze(nest, sampled.sizes, {.method = TrafficMethod::Full}, machine, threads);
    for (const MemoryLevel level : allLevels) {
      const double exact = full.traffic.levels[level]->bytes.total();
      maxError = std::max(maxError, std::abs(sampled.traffic.levels[level]->bytes.total() - exact) /
                                        std::max(exact, 1.0));
    }
  }
  state.counters["error_percent"] = 100 * maxError;
}

} // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  test::registerCachegrindBenchmarks();
  for (const GalleryKernel& kernel : getGalleryKernels())
    if (kernel.group == "CUDA")
      benchmark::RegisterBenchmark(("gpu/" + kernel.id).c_str(), timeGpuAnalysis, &kernel)
          ->UseRealTime()
          ->Iterations(3);
  for (const GalleryKernel& kernel : getGalleryKernels())
    for (const int threads : {1, 8}) {
      if (kernel.group == "Pipelines" || kernel.group == "CUDA") continue;
      const auto name = [&](const char* kind) {
        return std::format("{}/{}/threads:{}", kind, kernel.id, threads);
      };
      benchmark::RegisterBenchmark(name("model").c_str(), timeAnalysis, &kernel,
                                   TrafficMethod::Model, threads)
          ->UseRealTime()
          ->Iterations(3);
      benchmark::RegisterBenchmark(name("sampled").c_str(), timeAnalysis, &kernel,
                                   TrafficMethod::Sampled, threads)
          ->UseRealTime()
          ->Iterations(3);
      benchmark::RegisterBenchmark(name("agreement").c_str(), compareWithFull, &kernel, threads)
          ->Iterations(1);
    }
  benchmark::RunSpecifiedBenchmarks();
}
