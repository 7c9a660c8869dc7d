#include "core/dependence/parallel.h"
#include "core/kernel/gallery.h"
#include "core/machine/presets.h"
#include "core/pipeline/report/report.h"
#include "tests/support/parse.h"

#include <benchmark/benchmark.h>

#include <format>

using namespace rafter;

namespace {

enum class BodyShape : std::uint8_t { Restricted, Aliased, InPlace, Indirect, Nested };

// 200 loads, stores and arithmetic operations: 24 statements of 8, then a sum of 8.
std::string generateWideKernel(BodyShape shape, int unroll) {
  std::string body;
  for (int k = 0; k < 24; ++k) {
    const char* target = shape == BodyShape::Restricted || shape == BodyShape::Aliased ? "y" : "x";
    const std::string index = shape == BodyShape::Indirect ? "(i * i)" : "i";
    const std::string row = shape == BodyShape::Nested ? "r * n + " : "";
    body += std::format(
        "{0}[{3}{1} + {2}] = (x[{3}i + {2} + 1] * z[i + {2}] + x[{3}i + 2 * {2}]) * c - c;\n",
        target, index, k, row);
  }
  body += "s += z[i] * z[i + 1] + z[i + 2] * c + c;\n";
  return std::format(
      "kernel void wide(global float *{0} x, global float *{0} y, global float *{0} z,\n"
      "float c, int n) {{ float s = 0;\n{1}\n#pragma unroll {2}\n"
      "for (int i = 0; i < n; i++) {{\n{3}}}\ny[0] = s; }}",
      shape == BodyShape::Aliased ? "" : "restrict",
      shape == BodyShape::Nested ? "for (int r = 0; r < n; r++)" : "", unroll, body);
}

void timeReport(benchmark::State& state, const LoopNest& nest) {
  const Machine machine = preset(defaultFpgaId).value();
  const SizeValues sizes = resolveSizes(nest, {{"n", 4096}}, 1 << 27).values;
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(buildLoopReport(nest, sizes, machine));
}

void benchmarkWideBody(benchmark::State& state, BodyShape shape) {
  timeReport(state, test::parseNest(generateWideKernel(shape, static_cast<int>(state.range(0)))));
}

void benchmarkGalleryReport(benchmark::State& state, const char* id) {
  timeReport(state, test::parseNest(findGalleryKernel(id)->source));
}

void benchmarkFindParallelism(benchmark::State& state, const char* id) {
  const LoopNest nest = test::parseNest(findGalleryKernel(id)->source);
  const SizeValues sizes = resolveSizes(nest, findGalleryKernel(id)->sizes, 1 << 27).values;
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(findParallelism(nest, sizes));
}

} // namespace

BENCHMARK_CAPTURE(benchmarkWideBody, restricted, BodyShape::Restricted)->Arg(16)->Arg(256);
BENCHMARK_CAPTURE(benchmarkWideBody, aliased, BodyShape::Aliased)->Arg(16)->Arg(256);
BENCHMARK_CAPTURE(benchmarkWideBody, in_place, BodyShape::InPlace)->Arg(16);
BENCHMARK_CAPTURE(benchmarkWideBody, not_affine, BodyShape::Indirect)->Arg(16);
BENCHMARK_CAPTURE(benchmarkWideBody, nested, BodyShape::Nested)->Arg(16);
BENCHMARK_CAPTURE(benchmarkGalleryReport, running_total, "running_total");
BENCHMARK_CAPTURE(benchmarkGalleryReport, mirrorHasAssumedMemoryDependence, "mirror");
BENCHMARK_CAPTURE(benchmarkGalleryReport, matmul_blocked, "matmul_blocked");
BENCHMARK_CAPTURE(benchmarkFindParallelism, five_point, "five_point");
BENCHMARK_CAPTURE(benchmarkFindParallelism, gauss_seidel, "gauss_seidel");
BENCHMARK_CAPTURE(benchmarkFindParallelism, matmul_blocked, "matmul_blocked");
BENCHMARK_CAPTURE(benchmarkFindParallelism, lattice_boltzmann, "lattice_boltzmann");

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::RunSpecifiedBenchmarks();
}
