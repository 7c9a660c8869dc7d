#include "tests/benchmarks/traffic/cachegrind_benchmark.h"

#include "core/base/diagnostic.h"
#include "core/base/files.h"
#include "core/base/subprocess.h"

#include <QTemporaryDir>

#include <benchmark/benchmark.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <format>
#include <string>
#include <utility>
#include <vector>

namespace rafter::test {
namespace {

struct PeerKernel {
  const char* name;
  int size;
  const char* body; // on the n x n arrays a, b and c
};

constexpr const char* stencilBody = R"(for (int t = 0; t < 10; t++) {
  for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
    b[i][j] = 0.2 * (a[i][j] + a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
  for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
    a[i][j] = 0.2 * (b[i][j] + b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]);
})";

constexpr std::array peerKernels{
    PeerKernel{"stencil", 2000, stencilBody},
    PeerKernel{"product_ikj", 600,
               "for (int i = 0; i < n; i++) for (int k = 0; k < n; k++) "
               "for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];"},
    PeerKernel{"product_ijk", 500,
               "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) "
               "for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];"},
    PeerKernel{"transpose", 4000,
               "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) b[j][i] = a[i][j];"}};

constexpr const char* driverSource = R"(#include <stdlib.h>
void kernel(int n, void* a, void* b, void* c);
int main(int argc, char** argv) {
  const int n = atoi(argv[argc - 1]);
  const size_t count = (size_t)n * n;
  kernel(n, calloc(count, 8), calloc(count, 8), calloc(count, 8));
})";

// Returns the wall time in seconds. Throws InputError if the process fails.
double timeProcess(const std::filesystem::path& directory, std::vector<std::string> arguments) {
  const auto start = std::chrono::steady_clock::now();
  const platform::ExitStatus exitStatus =
      Subprocess({.arguments = std::move(arguments), .workingDirectory = directory})
          .waitForExit(start + std::chrono::minutes(5));
  if (exitStatus.exitCode != 0 || exitStatus.signal != 0)
    throw InputError(exitStatus.standardError);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Cachegrind simulates two levels on one host core, and Rafter three on up to eight.
void compareWithCachegrind(benchmark::State& state, const PeerKernel& kernel) {
  const QTemporaryDir temporaryDirectory;
  const std::filesystem::path directory = temporaryDirectory.path().toStdString();
  const std::string size = std::to_string(kernel.size);
  writeFile(directory / "driver.c", driverSource);
  writeFile(directory / "kernel.c",
            std::format("void kernel(int n, double a[restrict n][n], double b[restrict n][n], "
                        "double c[restrict n][n]) {{\n{}\n}}\n",
                        kernel.body));
  try {
    timeProcess(directory, {"cc", "-O2", "kernel.c", "driver.c", "-o", "kernel"});
    const double cachegrindSeconds =
        timeProcess(directory, {"valgrind", "--tool=cachegrind", "--cache-sim=yes",
                                "--cachegrind-out-file=/dev/null", "--D1=32768,8,64",
                                "--LL=16777216,16,64", "./kernel", size});
    double rafterSeconds = 0;
    while (state.KeepRunning())
      rafterSeconds += timeProcess(directory, {getProgramPath("rafter").string(), "analyze",
                                               "kernel.c", "-D", "n=" + size, "--traffic", "full",
                                               "--machine", "xeon-e5-2680", "--threads", "1"});
    state.counters["cachegrind_seconds"] = cachegrindSeconds;
    state.counters["ratio"] =
        cachegrindSeconds * static_cast<double>(state.iterations()) / rafterSeconds;
  } catch (const InputError& error) {
    state.SkipWithError(error.what());
  }
}

} // namespace

void registerCachegrindBenchmarks() {
  for (const PeerKernel& kernel : peerKernels)
    benchmark::RegisterBenchmark(std::format("cachegrind/{}", kernel.name).c_str(),
                                 compareWithCachegrind, kernel)
        ->UseRealTime()
        ->Iterations(3);
}

} // namespace rafter::test
