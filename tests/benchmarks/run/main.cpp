// Measured points against their bounds and estimates, and Rafter's timing against other tools'. The
// kernels in fixtures/ are those that the performance estimate was not tuned to.
#include "tests/benchmarks/run/measured_points.h"

#include <benchmark/benchmark.h>

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  rafter::registerPointBenchmarks();
  benchmark::RunSpecifiedBenchmarks();
  rafter::printPointTable();
}
