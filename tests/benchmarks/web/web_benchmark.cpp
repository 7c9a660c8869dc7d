// The time and size of each built-in lesson as a web page. slider_frames.js times its sliders.
#include "core/base/files.h"
#include "core/base/subprocess.h"
#include "core/lesson/library.h"

#include <QTemporaryDir>

#include <benchmark/benchmark.h>

using namespace rafter;

int main(int argc, char** argv) {
  const QTemporaryDir temporaryDirectory;
  const std::filesystem::path directory = temporaryDirectory.path().toStdString();
  const std::filesystem::path page = directory / "lesson.html";
  for (const Lesson& builtIn : getLessons()) {
    const platform::Command command{.arguments = {getProgramPath("rafter").string(), "plot",
                                                  "--lesson", builtIn.id, "-o", page.string()},
                                    .environment = {"XDG_DATA_HOME=" + directory.string()}};
    benchmark::RegisterBenchmark(
        builtIn.id.c_str(),
        [command, &page](benchmark::State& state) {
          while (state.KeepRunning()) {
            const platform::ExitStatus exitStatus = Subprocess(command).waitForExit(
                std::chrono::steady_clock::now() + std::chrono::minutes(5));
            if (exitStatus.exitCode != 0 || exitStatus.signal != 0)
              return state.SkipWithError(exitStatus.standardError.c_str());
          }
          state.counters["bytes"] = static_cast<double>(std::filesystem::file_size(page));
        })
        ->UseRealTime()
        ->Iterations(3)
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
