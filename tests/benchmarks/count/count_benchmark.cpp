// Counting takes the same time at every size.
#include "core/frontend/frontend.h"
#include "core/kernel/counts.h"
#include "core/kernel/sizes.h"

#include <benchmark/benchmark.h>

namespace {

rafter::LoopNest parseLoops(const std::string& loops) {
  return rafter::parse({.text = "#define MIN(a, b) ((a) < (b) ? (a) : (b))\n"
                                "void f(long n, double *a, double *b, double *c) {\n" +
                                loops + "\n}"})
      .nest.value();
}

void countAtSize(benchmark::State& state, const std::string& loops) {
  const rafter::LoopNest nest = parseLoops(loops);
  const rafter::SizeValues sizes{state.range(0)};
  while (state.KeepRunning()) benchmark::DoNotOptimize(rafter::computeCounts(nest, sizes).flops);
  state.counters["flops"] = static_cast<double>(rafter::computeCounts(nest, sizes).flops);
}

void chooseDefaultSizes(benchmark::State& state, const std::string& loops) {
  const rafter::LoopNest nest = parseLoops(loops);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(rafter::resolveSizes(nest, {}, 1U << 30U).values[0]);
}

constexpr const char* streamLoop = "for (long i = 0; i < n; i++) a[i] = b[i] + 3 * c[i];";
constexpr const char* triangleLoops =
    "for (long i = 0; i < n; i++) for (long j = 0; j <= i; j++) c[i] += a[i * n + j] * b[j];";
constexpr const char* redBlackLoops =
    "for (long i = 1; i < n; i++) for (long j = 1 + i % 2; j < n; j += 2) "
    "if (i != j) a[i * n + j] += a[i * n + j - 1];";
constexpr const char* blockedLoops =
    "for (long x = 0; x < n; x += 32) for (long y = 0; y < n; y += 32) for (long z = 0; z < n; z "
    "+= 32) "
    "for (long i = x; i < MIN(x + 32, n); i++) for (long j = y; j < MIN(y + 32, n); j++) "
    "for (long k = z; k < MIN(z + 32, n); k++) c[i * n + j] += a[i * n + k] * b[k * n + j];";

} // namespace

BENCHMARK_CAPTURE(countAtSize, stream, streamLoop)->Arg(100)->Arg(1'000'000'000);
BENCHMARK_CAPTURE(countAtSize, triangle, triangleLoops)->Arg(100)->Arg(1'000'000);
BENCHMARK_CAPTURE(countAtSize, redBlack, redBlackLoops)->Arg(100)->Arg(1'000'000'000);
BENCHMARK_CAPTURE(countAtSize, blocked, blockedLoops)->Arg(100)->Arg(1'000'001);
BENCHMARK_CAPTURE(chooseDefaultSizes, stream, streamLoop);
BENCHMARK_CAPTURE(chooseDefaultSizes, blocked, blockedLoops);

BENCHMARK_MAIN();
