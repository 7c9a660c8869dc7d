// How long each action blocks the window, on documents of the usual size and far larger ones.
#include "core/base/files.h"
#include "core/formats/document_file.h"
#include "core/lesson/library.h"
#include "core/platform/resources.h"
#include "tests/benchmarks/point_rows.h"
#include "tests/benchmarks/window/long_source.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/lesson/export/export_dialog.h"
#include "ui/lesson/present/present.h"
#include "ui/lesson/present/presentation_window.h"
#include "ui/lesson/step_navigation.h"

#include <QDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QTemporaryDir>
#include <QTimer>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <format>
#include <print>
#include <utility>

namespace rafter::test {
namespace {

constexpr int maxPresentedStepCount = 200; // the slides of more take minutes to export

// Returns the file to open.
using InputWriter = std::filesystem::path (*)(const std::filesystem::path& directory, int count);

std::filesystem::path writeInputDocument(const std::filesystem::path& directory,
                                         const Document& document) {
  saveDocument(document, directory / "input.rafter");
  return directory / "input.rafter";
}

// Repeats the steps of the lessons.
std::filesystem::path writeSteps(const std::filesystem::path& directory, int count) {
  Document document;
  while (std::ssize(document.steps) < count)
    for (const Lesson& lesson : getLessons()) document.steps.append_range(lesson.document.steps);
  document.steps.resize(count);
  for (LessonStep& step : document.steps) step.usesHostMachine = false;
  document.currentStep = 0;
  document.scene = document.steps[0].scene;
  return writeInputDocument(directory, document);
}

std::filesystem::path writeKernels(const std::filesystem::path& directory, int count) {
  Document document = makeMachineDocument("xeon-e5-2680");
  for (int i = 0; i < count; ++i) {
    std::string expression = "x[i]";
    for (int term = 0; term < i % 60; ++term)
      expression = std::format("({}) * x[i] + 1", expression);
    document.scene.addKernel(
        {.name = std::format("Kernel {}", i),
         .definition = KernelSource{.text = std::format(
                                        "void f(int n, double* y, double* x) {{\n  for (int i = "
                                        "0; i < n; i++) y[i] = {} + {};\n}}\n",
                                        expression, i)},
         .sizes = {{"n", 1000}}});
  }
  return writeInputDocument(directory, document);
}

std::filesystem::path writePoints(const std::filesystem::path& directory, int count) {
  writeFile(directory / "points.csv", makePointCsv(count));
  return directory / "points.csv";
}

std::filesystem::path writeLines(const std::filesystem::path& directory, int count) {
  writeFile(directory / "long.c", generateLongSource(count));
  return directory / "long.c";
}

// Prints the time until `isDone`, and the longest interval until then in which no timer could fire.
// The thread's CPU time in such an interval depends less on the computer's load.
void timeAction(benchmark::State& state, const char* name, const std::function<void()>& action,
                const std::function<bool()>& isDone) {
  QElapsedTimer total;
  total.start();
  double lastMs = 0, lastCpuMs = 1e3 * platform::getThreadCpuSeconds();
  double maxBlockedMs = 0, maxCpuMs = 0;
  const auto endInterval = [&] {
    const double nowMs = static_cast<double>(total.nsecsElapsed()) / 1e6;
    const double cpuMs = 1e3 * platform::getThreadCpuSeconds();
    maxBlockedMs = std::max(maxBlockedMs, nowMs - std::exchange(lastMs, nowMs));
    maxCpuMs = std::max(maxCpuMs, cpuMs - std::exchange(lastCpuMs, cpuMs));
  };
  QTimer heartbeat;
  QObject::connect(&heartbeat, &QTimer::timeout, endInterval);
  heartbeat.start(2);
  action();
  while (!isDone()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  QCoreApplication::processEvents(); // paints the result
  endInterval();
  std::println("  {:<16} done {:5} ms, blocked {:5.0f} ms, of CPU time {:5.0f} ms", name,
               total.elapsed(), maxBlockedMs, maxCpuMs);
  benchmark::Counter& longest = state.counters["longest_block_ms"];
  longest = std::max(longest.value, maxBlockedMs);
}

void timeExport(benchmark::State& state, MainWindowDriver& driver, ui::ExportContent content,
                const char* name, const std::filesystem::path& directory) {
  const auto findDialog = [] { return QApplication::activeModalWidget(); };
  const auto findSaveButton = [&] {
    const auto buttons = findEnabledWidgets<QPushButton>(*findDialog());
    const auto found = std::ranges::find(buttons, QString("Save"), &QWidget::accessibleName);
    return found == buttons.end() ? nullptr : *found;
  };
  timeAction(
      state, "export dialog",
      [&] { ui::showExportDialog(driver.session(), &driver.window(), content); },
      [&] { return findSaveButton() != nullptr; });
  driver.getWidget<QLineEdit>("File")->setText(QString::fromStdString(directory / name));
  timeAction(
      state, name, [&] { findSaveButton()->click(); }, [&] { return findDialog() == nullptr; });
}

void selectDarkTheme(Session& session) {
  session.editScene("theme", [](Scene& scene) { scene.view.theme = Theme::Dark; });
}

void showDetailView(Session& session, DetailViewKind detail) {
  session.editScene("detail", [detail](Scene& scene) { scene.view.detail = detail; });
}

void timeActions(benchmark::State& state, InputWriter writeInput) {
  const QTemporaryDir temporaryDirectory;
  const std::filesystem::path directory = temporaryDirectory.path().toStdString();
  const std::filesystem::path input = writeInput(directory, static_cast<int>(state.range()));
  MainWindowDriver driver(makeMachineDocument("xeon-e5-2680"), {1920, 1080});
  Session& session = driver.session();
  ui::DocumentFiles& files = driver.window().files();
  const auto time = [&](const char* name, const std::function<void()>& action) {
    timeAction(state, name, action, [&] { return !files.isReading() && session.isIdle(); });
  };
  const auto timeEdit = [&](const char* name, const std::function<void(Scene&)>& change) {
    time(name, [&] { session.editScene(name, change); });
  };
  while (state.KeepRunning()) {
    time("open", [&] { files.open({input}); });
    const bool hasSteps = !session.document().steps.empty();
    if (hasSteps) time("next step", [&] { ui::stepForward(session); });
    timeEdit("add kernel", [](Scene& scene) { scene.addKernel(makeGalleryKernel("dot").value()); });
    time("undo", [&] { session.undo(); });
    time("theme", [&] { selectDarkTheme(session); });
    timeEdit("machine", [](Scene& scene) { scene.setMachine(preset("opteron-x2").value()); });
    timeAction(
        state, "save", [&] { files.saveToFile(directory / "saved.rafter"); },
        [&] { return !session.isModified(); });
    time("reopen", [&] { files.open({directory / "saved.rafter"}); });
    for (const char* name : {"chart.svg", "chart.png"})
      timeExport(state, driver, ui::ExportContent::Chart, name, directory);
    if (!hasSteps || state.range() > maxPresentedStepCount) continue;
    ui::PresentationWindow* presentation = nullptr;
    timeAction(
        state, "present",
        [&] {
          presentation = static_cast<ui::PresentationWindow*>(
              ui::startPresentation(session, &driver.window()));
        },
        [&] { return presentation->isReady(); });
    presentation->close();
    timeExport(state, driver, ui::ExportContent::Slides, "slides.pdf", directory);
  }
}

// Four versions of a kernel, each at `state.range()` sizes.
void timeSeriesActions(benchmark::State& state) {
  const QTemporaryDir temporaryDirectory;
  const std::filesystem::path directory = temporaryDirectory.path().toStdString();
  MainWindowDriver driver(makeMachineDocument("xeon-e5-2680"), {1920, 1080});
  Session& session = driver.session();
  driver.window().files().open({writeKernels(directory, 4)});
  driver.waitUntilIdle();
  const auto time = [&](const char* name, const std::function<void()>& action) {
    timeAction(state, name, action, [&] { return session.isIdle(); });
  };
  const auto isMeasured = [&] {
    const std::optional<KernelSeries>& series = session.scene().kernels.back().series;
    return series && std::ssize(series->points) == state.range();
  };
  while (state.KeepRunning()) {
    time("series tab", [&] { showDetailView(session, DetailViewKind::Series); });
    driver.typeText("Values of the series", QString("1000:%1:+1000").arg(1000 * state.range()));
    auto* button = driver.getWidget<QPushButton>("Measure the series, or stop");
    timeAction(state, "measure", [&] { button->click(); }, isMeasured);
    time("undo", [&] { session.undo(); });
    time("redo", [&] { session.redo(); });
    time("theme", [&] { selectDarkTheme(session); });
    timeExport(state, driver, ui::ExportContent::DetailView, "series.pdf", directory);
  }
}

// A loop body of `state.range()` statements.
void timeAssemblyActions(benchmark::State& state) {
  const QTemporaryDir directory;
  std::string text = "void chain(int n, double* restrict a, const double* restrict b) {\n"
                     "  for (int i = 0; i < n; i++) {\n    double t = 0;\n";
  for (int k = 0; k < state.range(); ++k) text += std::format("    t = t * 0.5 + b[i + {}];\n", k);
  Document document = makeMachineDocument("xeon-e5-2680");
  document.scene.addKernel({.name = "chain",
                            .definition = KernelSource{.text = text + "    a[i] = t;\n  }\n}\n"},
                            .sizes = {{"n", 1000}}});
  MainWindowDriver driver(document, {1920, 1080});
  Session& session = driver.session();
  const auto time = [&](const char* name, const std::function<void()>& action) {
    timeAction(state, name, action, [&] { return session.isIdle(); });
  };
  while (state.KeepRunning()) {
    timeAction(
        state, "run", [&] { driver.window().findChild<QPushButton*>("run")->click(); },
        [&] { return !driver.kernel().measurements.empty() && session.isIdle(); });
    time("assembly tab", [&] { showDetailView(session, DetailViewKind::Assembly); });
    time("hover", [&] { emit session.sourceHovered(4, 5); });
    time("resize", [&] { driver.window().resize(1366, 768); });
    time("theme", [&] { selectDarkTheme(session); });
    timeExport(state, driver, ui::ExportContent::DetailView, "assembly.pdf",
               directory.path().toStdString());
  }
}

void configureOneRun(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(timeActions, steps, writeSteps)
    ->Arg(20)
    ->Arg(200)
    ->Arg(1000)
    ->Apply(configureOneRun);
BENCHMARK_CAPTURE(timeActions, kernels, writeKernels)->Arg(50)->Arg(500)->Apply(configureOneRun);
BENCHMARK_CAPTURE(timeActions, points, writePoints)
    ->Arg(10'000)
    ->Arg(100'000)
    ->Apply(configureOneRun);
BENCHMARK_CAPTURE(timeActions, lines, writeLines)->Arg(5000)->Arg(50'000)->Apply(configureOneRun);
BENCHMARK(timeSeriesActions)->Arg(5)->Arg(50)->Apply(configureOneRun);
BENCHMARK(timeAssemblyActions)->Arg(20)->Arg(200)->Apply(configureOneRun);

} // namespace
} // namespace rafter::test
