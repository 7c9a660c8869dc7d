// Each command as a whole process, on kernels that are in neither the gallery nor the tests.
#include "core/base/files.h"
#include "core/base/join.h"
#include "core/base/subprocess.h"
#include "tests/benchmarks/point_rows.h"

#include <QTemporaryDir>

#include <benchmark/benchmark.h>

#include <format>

using namespace rafter;

namespace {

using CommandArguments = std::vector<std::string>;

constexpr const char* triadSource = R"(
void triad(int n, double* a, const double* b, const double* c, double s) {
  for (int i = 0; i < n; i++) a[i] = b[i] + s * c[i];
})";

constexpr const char* waveSource = R"(
void wave(int n, const float u[n][n][n], float v[n][n][n], const float c[n][n][n]) {
  for (int z = 2; z < n - 2; z++)
    for (int y = 2; y < n - 2; y++)
      for (int x = 2; x < n - 2; x++)
        v[z][y][x] = 2 * u[z][y][x] - v[z][y][x] + c[z][y][x] * (u[z - 2][y][x] + u[z + 2][y][x]
          + u[z][y - 2][x] + u[z][y + 2][x] + u[z][y][x - 2] + u[z][y][x + 2]);
})";

constexpr const char* gramSource = R"(#include <math.h>
void gram(int n, const double a[n][n], double g[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[k][i] * a[k][j];
      g[i][j] = sqrt(sum);
    }
})";

constexpr const char* blendSource = R"(#include <vector>
void blend(int n, std::vector<float>& a, const std::vector<float>& b) {
  for (int i = 0; i < n; ++i) a[i] = 0.9f * a[i] + 0.1f * b[i];
})";

std::string generateLongLoopBody(int statements) {
  std::string code = "void chain(int n, double* restrict a, const double* restrict b) {\n"
                     "for (int i = 0; i < n; i++) {\ndouble t = 0;\n";
  for (int k = 0; k < statements; ++k) code += std::format("t = t * 0.5 + b[i + {}];\n", k);
  return code + "a[i] = t;\n}}\n";
}

void registerCommandBenchmark(const std::filesystem::path& directory, CommandArguments arguments,
                              const CommandArguments& extraArguments = {}) {
  const std::string name = join(arguments, " ");
  arguments.insert(arguments.begin(), getProgramPath("rafter").string());
  arguments.insert(arguments.end(), extraArguments.begin(), extraArguments.end());
  const platform::Command command{.arguments = arguments,
                                  .workingDirectory = directory,
                                  .environment = {"XDG_DATA_HOME=" + directory.string(),
                                                  "XDG_CONFIG_HOME=" + directory.string()}};
  benchmark::RegisterBenchmark(
      name.c_str(),
      [command](benchmark::State& state) {
        while (state.KeepRunning()) {
          const platform::ExitStatus exitStatus = Subprocess(command).waitForExit(
              std::chrono::steady_clock::now() + std::chrono::minutes(5));
          if (exitStatus.exitCode != 0 || exitStatus.signal != 0)
            return state.SkipWithError(exitStatus.standardError.c_str());
        }
      })
      ->UseRealTime()
      ->MinTime(0.3)
      ->Unit(benchmark::kMillisecond);
}

} // namespace

int main(int argc, char** argv) {
  const QTemporaryDir temporaryDirectory;
  const std::filesystem::path directory = temporaryDirectory.path().toStdString();
  writeFile(directory / "triad.c", triadSource);
  writeFile(directory / "wave.c", waveSource);
  writeFile(directory / "gram.c", gramSource);
  writeFile(directory / "blend.cpp", blendSource);
  const CommandArguments xeon{"-m", "xeon-e5-2680"};

  registerCommandBenchmark(directory, {"--version"});
  registerCommandBenchmark(directory, {"probe"});
  registerCommandBenchmark(directory, {"machines"});
  registerCommandBenchmark(directory, {"analyze", "triad.c"}, xeon);
  for (const char* method : {"model", "sampled"})
    for (const char* size : {"-Dn=50", "-Dn=500", "-Dn=5000"})
      for (const char* kernel : {"wave.c", "gram.c"})
        registerCommandBenchmark(directory, {"analyze", kernel, size, "--traffic", method}, xeon);
  registerCommandBenchmark(directory, {"analyze", "wave.c", "-Dn=300", "--traffic", "full"}, xeon);
  registerCommandBenchmark(directory, {"analyze", "wave.c", "--advice"}, xeon);
  registerCommandBenchmark(directory, {"analyze", "blend.cpp"}, xeon);
  for (const int statements : {10, 100, 1000}) {
    const std::string file = std::format("statements{}.c", statements);
    writeFile(directory / file, generateLongLoopBody(statements));
    registerCommandBenchmark(directory, {"analyze", file}, xeon);
    registerCommandBenchmark(directory, {"loops", file}, {"-m", "arria-10"});
  }
  registerCommandBenchmark(directory, {"run", "wave.c", "-Dn=30"});
  registerCommandBenchmark(directory, {"run", "wave.c", "-Dn=300"});
  for (const char* values : {"n=20:100:+20", "n=20:118:+2"}) {
    registerCommandBenchmark(directory, {"sweep", "wave.c", "gram.c", "--vary", values}, xeon);
    registerCommandBenchmark(directory, {"sweep", "wave.c", "--vary", values, "--measure"});
  }
  for (const char* figure : {"wave.svg", "wave.pdf", "wave.png"})
    registerCommandBenchmark(directory, {"plot", "wave.c", "-o", figure}, xeon);
  for (const char* lesson : {"operational", "learning"})
    registerCommandBenchmark(directory,
                             {"plot", "--lesson", lesson, "--questions", "--variants", "300"});
  for (const int points : {100, 10'000, 100'000}) {
    const std::string file = std::format("points{}.csv", points);
    writeFile(directory / file, rafter::test::makePointCsv(points));
    registerCommandBenchmark(directory, {"plot", file, "-o", "points.png"}, xeon);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
