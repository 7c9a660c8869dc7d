// Each feature through the whole window: from the user's action to the frame that shows its result.
#include "core/machine/presets.h"
#include "tests/benchmarks/window/long_source.h"
#include "tests/support/lessons.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/window/random_action_driver.h"
#include "ui/details/details.h"
#include "ui/lesson/present/present.h"
#include "ui/lesson/present/presentation_window.h"
#include "ui/lesson/step_navigation.h"
#include "ui/window/launch.h"

#include <QProcess>
#include <QTemporaryDir>

#include <benchmark/benchmark.h>

#include <malloc.h>

#include <format>
#include <print>

using namespace rafter;
using namespace rafter::test;

namespace {

template <typename Condition> void waitUntil(Condition done) {
  while (!done()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  QCoreApplication::processEvents(); // paints the answer
}

constexpr QSize fullHd(1920, 1080);

void changeAndWaitForResult(MainWindowDriver& driver, const std::function<void()>& change) {
  const auto analysis = [&] { return driver.session().selectedResult()->analysis; };
  const auto before = analysis();
  change();
  waitUntil([&] { return analysis() != before || driver.session().selectedResult()->stale; });
}

void startToFirstPaint(benchmark::State& state) {
  while (state.KeepRunning()) {
    QProcess window;
    window.start(QCoreApplication::applicationFilePath(), {"--first-paint"});
    window.waitForReadyRead();
    state.PauseTiming();
    window.kill();
    window.waitForFinished();
    state.ResumeTiming();
  }
}

Document makeFortranDocument() {
  Document document = makeMachineDocument("xeon-e5-2680");
  document.scene.addKernel(
      {.name = "jacobi", .definition = KernelSource{.text = R"(subroutine jacobi(n, a, b)
  implicit none
  integer :: n, i, j
  real(8) :: a(n, n), b(n, n)
  do j = 2, n - 1
    do i = 2, n - 1
      b(i, j) = 0.25d0 * (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1))
    end do
  end do
end subroutine)"}});
  return document;
}

// Types in a comment that starts with `commentStart`.
void keystroke(benchmark::State& state, const Document& document, const QString& commentStart) {
  MainWindowDriver driver(document, fullHd);
  QTextEdit* editor = findEnabledWidgets<QTextEdit>(driver.window()).at(0);
  editor->moveCursor(QTextCursor::End);
  editor->insertPlainText("\n" + commentStart);
  driver.waitUntilIdle();
  while (state.KeepRunning()) changeAndWaitForResult(driver, [&] { QTest::keyClick(editor, 'x'); });
}

// Types on line 1 of 5,000, where the most text follows the edit.
void keystrokeInLongFile(benchmark::State& state) {
  Document document = makeMachineDocument("xeon-e5-2680");
  document.scene.addKernel(
      {.name = "long", .definition = KernelSource{.text = generateLongSource(5000)}});
  MainWindowDriver driver(document, fullHd);
  QTextEdit* editor = findEnabledWidgets<QTextEdit>(driver.window()).at(0);
  editor->moveCursor(QTextCursor::Start);
  editor->moveCursor(QTextCursor::EndOfLine);
  while (state.KeepRunning()) changeAndWaitForResult(driver, [&] { QTest::keyClick(editor, 'x'); });
}

void sizeStep(benchmark::State& state, const char* kernel, const char* machine,
              DetailViewKind detail) {
  MainWindowDriver driver(makeKernelDocument(kernel, machine), fullHd);
  driver.session().editScene("Detail", [detail](Scene& scene) { scene.view.detail = detail; });
  auto size = *driver.session().selectedResult()->analysis->sizes.rbegin();
  while (state.KeepRunning())
    changeAndWaitForResult(driver, [&] {
      driver.session().editSelectedKernel(
          "Size", [&](Kernel& edited) { edited.sizes[size.first] = ++size.second; }, "size");
    });
}

void sizeToFinalAnswer(benchmark::State& state, const char* kernel) {
  MainWindowDriver driver(makeKernelDocument(kernel, "xeon-e5-2680"), fullHd);
  auto size = *driver.session().selectedResult()->analysis->sizes.rbegin();
  while (state.KeepRunning()) {
    driver.session().editSelectedKernel(
        "Size", [&](Kernel& edited) { edited.sizes[size.first] = ++size.second; });
    waitUntil([&] { return driver.session().isIdle(); });
  }
}

void switchTheme(benchmark::State& state) {
  MainWindowDriver driver(makeKernelDocument("five_point", "xeon-e5-2680"), fullHd);
  for (bool dark = true; state.KeepRunning(); dark = !dark) {
    driver.session().editScene(
        "Theme", [dark](Scene& scene) { scene.view.theme = dark ? Theme::Dark : Theme::Light; });
    QCoreApplication::processEvents();
  }
}

// To the first whole slide, and then to the first frame of each next one, after a moment to talk.
void presentLesson(benchmark::State& state, const char* lesson) {
  MainWindowDriver driver(ui::preferences::makeInitialDocument(), fullHd);
  driver.session().reset(test::loadLesson(lesson));
  driver.waitUntilIdle();
  QElapsedTimer clock;
  while (state.KeepRunning()) {
    clock.start();
    auto& presentation = *static_cast<ui::PresentationWindow*>(
        ui::startPresentation(driver.session(), &driver.window()));
    waitUntil([&] { return presentation.isReady() && presentation.session().isIdle(); });
    state.counters["open_ms"] = clock.nsecsElapsed() / 1e6;
    double maxStepMs = 0;
    while (ui::canStepForward(presentation.session().document())) {
      QTest::qWait(1500);
      clock.start();
      QTest::keyClick(&presentation, Qt::Key_PageDown);
      waitUntil([&] { return presentation.session().isIdle(); });
      maxStepMs = std::max(maxStepMs, clock.nsecsElapsed() / 1e6);
    }
    state.counters["slowest_step_ms"] = maxStepMs;
    presentation.close();
  }
}

// Memory is read with the history cleared, since a thousand undo steps are meant to take some.
void randomActions(benchmark::State& state) {
  MainWindowDriver driver;
  RandomActionDriver user(driver, qEnvironmentVariableIntValue("RAFTER_SEED"));
  const auto megabytesInUse = [&] {
    driver.session().reset(ui::preferences::makeInitialDocument());
    driver.waitUntilIdle();
    return (mallinfo2().uordblks + mallinfo2().hblkhd) / 1e6;
  };
  double maxActionMs = 0;
  for (int action = 1; state.KeepRunning(); ++action) {
    QElapsedTimer clock;
    clock.start();
    const QString done = user.performAction();
    const double milliseconds = clock.nsecsElapsed() / 1e6;
    maxActionMs = std::max(maxActionMs, milliseconds);
    state.counters["over_100_ms"] += milliseconds > 100 ? 1 : 0;
    if (milliseconds > 100)
      std::println("{}: {:.0f} ms, {}", action, milliseconds, qPrintable(done));
    if (action % 250 == 0)
      if (const std::string stale = user.findStaleKernel(); !stale.empty())
        return state.SkipWithError(std::format("after action {}: {}", action, stale).c_str());
    if (action % 2500 == 0) state.counters[std::format("MB_at_{:05}", action)] = megabytesInUse();
  }
  state.counters["longest_ms"] = maxActionMs;
}

void configureRealTime(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kMillisecond);
}

constexpr const char* xeon = "xeon-e5-2680";

} // namespace

BENCHMARK(startToFirstPaint)->Apply(configureRealTime);
BENCHMARK(keystrokeInLongFile)->Apply(configureRealTime);
BENCHMARK_CAPTURE(keystroke, five_point, makeKernelDocument("five_point", xeon), "// ")
    ->Apply(configureRealTime);
BENCHMARK_CAPTURE(keystroke, lattice_boltzmann, makeKernelDocument("lattice_boltzmann", xeon),
                  "// ")
    ->Apply(configureRealTime);
BENCHMARK_CAPTURE(keystroke, numpy_five_point, makeKernelDocument("numpy_five_point", xeon), "# ")
    ->Apply(configureRealTime);
BENCHMARK_CAPTURE(keystroke, torch_attention, makeKernelDocument("torch_attention", xeon), "# ")
    ->Apply(configureRealTime);
BENCHMARK_CAPTURE(keystroke, fortran, makeFortranDocument(), "! ")->Apply(configureRealTime);
BENCHMARK_CAPTURE(sizeStep, chart, "five_point", xeon, DetailViewKind::None)
    ->Apply(configureRealTime);
BENCHMARK_CAPTURE(sizeStep, caches, "seven_point", xeon, DetailViewKind::Caches)
    ->Apply(configureRealTime);
BENCHMARK_CAPTURE(sizeStep, sweep, "matmul_blocked", xeon, DetailViewKind::Sweep)
    ->Apply(configureRealTime);
BENCHMARK_CAPTURE(sizeStep, loops, "matvec", "arria-10", DetailViewKind::Loops)
    ->Apply(configureRealTime);
BENCHMARK_CAPTURE(sizeStep, timeline, "dot", "arria-10", DetailViewKind::Timeline)
    ->Apply(configureRealTime);
BENCHMARK_CAPTURE(sizeToFinalAnswer, five_point, "five_point")->Apply(configureRealTime);
BENCHMARK_CAPTURE(sizeToFinalAnswer, transpose, "transpose")->Apply(configureRealTime);
BENCHMARK_CAPTURE(sizeToFinalAnswer, matmul_naive, "matmul_naive")->Apply(configureRealTime);
BENCHMARK(switchTheme)->Apply(configureRealTime);
BENCHMARK_CAPTURE(presentLesson, intensityPattern, "operational")
    ->Iterations(1)
    ->Apply(configureRealTime);
BENCHMARK_CAPTURE(presentLesson, pipelines, "pipelines")->Iterations(1)->Apply(configureRealTime);
BENCHMARK(randomActions)->Iterations(10'000)->Apply(configureRealTime);

int main(int argc, char** argv) {
  const bool firstPaintOnly = argc > 1 && std::string_view(argv[1]) == "--first-paint";
  std::optional<QTemporaryDir> home;
  if (!firstPaintOnly) {
    home.emplace();
    for (const char* name :
         {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"})
      qputenv(name, home->path().toUtf8());
  }
  if (!qEnvironmentVariableIsSet("RAFTER_TEST_ON_SCREEN")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  QApplication::setApplicationName("rafter");
  if (firstPaintOnly) {
    const auto window = ui::launchWindow({});
    waitUntil([&] { return window->windowHandle()->isExposed(); });
    std::println("painted");
    return std::fflush(stdout);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
