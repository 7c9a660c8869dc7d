#include "core/machine/presets.h"
#include "core/wording/measured.h"
#include "core/workspace/machines.h"
#include "tests/support/program.h"
#include "tests/support/test.h"
#include "ui/run/run_panel.h"

#include <QAction>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

using namespace rafter;

class RunPanelTest : public QObject {
  Q_OBJECT
  static constexpr int timeoutMs = 120'000;

  std::unique_ptr<Session> session;
  std::unique_ptr<ui::RunPanel> panel;

  void openPanel(const RunSettings& settings = {}, const std::string& extraSource = {}) {
    Document document{.scene = {.machine = preset("opteron-x2").value()}};
    const std::string text =
        "void f(long n, double *a) { for (long i = 0; i < n; i++) a[i] += 1; }\n";
    document.scene.addKernel({.name = "f",
                              .definition = KernelSource{.text = text + extraSource},
                              .sizes = {{"n", 1000}},
                              .run = settings});
    panel.reset();
    session = std::make_unique<Session>(document);
    panel = std::make_unique<ui::RunPanel>(*session);
    panel->setFixedSize(360, 400);
    panel->show();
    QTRY_VERIFY_WITH_TIMEOUT(session->isIdle(), timeoutMs);
  }

  QPushButton* findButton(const char* name) const { return panel->findChild<QPushButton*>(name); }
  std::string getLabelText(const char* name) const {
    return panel->findChild<QLabel*>(name)->text().toStdString();
  }
  bool isRunning() const { return findButton("run")->text() == "Stop"; }
  const Kernel& kernel() const { return *session->selectedKernel(); }

  void clickButton(const char* name) { QTest::mouseClick(findButton(name), Qt::LeftButton); }
  void triggerAction(const QString& text) {
    for (QAction* action : panel->findChildren<QAction*>())
      if (action->text() == text) action->trigger();
  }
  void waitForRun() { QTRY_VERIFY_WITH_TIMEOUT(!isRunning() && session->isIdle(), timeoutMs); }
  std::vector<MeasuredPoint> getMeasuredPoints() const {
    return evaluateMeasurements(kernel(), session->selectedResult()->analysis.get(),
                                session->scene().machine);
  }

private slots:
  void initTestCase() { getHostMachine(); }
  void cleanup() {
    panel.reset();
    session.reset();
  }

  void runAddsMeasurementOnHostMachine() {
    openPanel();
    const Document before = session->document();
    clickButton("run");
    waitForRun();
    QCOMPARE(session->scene().machine.fingerprint, queryFingerprint());
    QCOMPARE(getMeasuredPoints().at(0).validity, MeasuredPoint::Validity::Current);
    VERIFY_CONTAINS(getLabelText("runResult"), "one core · vectorised");

    session->editSelectedKernel("Resize", [](Kernel& edited) { edited.sizes["n"] = 2000; });
    VERIFY_CONTAINS(getLabelText("runExplanation"), "before the sizes changed");
    session->undo();
    session->undo();
    QVERIFY(session->document() == before);
  }

  void keepsOneMeasurementPerBuild() {
    openPanel();
    for (int i = 0; i < 2; ++i) {
      clickButton("run");
      waitForRun();
    }
    QCOMPARE(getMeasuredPoints().size(), 1U);
    triggerAction("Compiler and flags");
    QLineEdit* flags = panel->findChildren<QLineEdit*>().at(1);
    flags->selectAll();
    QTest::keyClicks(flags, "-O1 -g");
    QTest::keyClick(flags, Qt::Key_Return);
    waitForRun();
    QCOMPARE(getMeasuredPoints().at(1).build, "-O1 -g");
  }

  void untrustedCompilerRequiresConfirmation() {
    const test::TestDirectory temporaryDirectory;
    const std::string markerFile = temporaryDirectory.getFilePath("ran");
    const std::string compiler =
        temporaryDirectory.createFile("cc", "#!/bin/sh\ntouch '" + markerFile + "'\n");
    std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
    openPanel({.compiler = compiler, .flags = {"-<b>O2"}});
    clickButton("run");
    clickButton("run");
    triggerAction("Run every build");
    QVERIFY(!isRunning());
    VERIFY_CONTAINS(getLabelText("runWarning"), "cc -<b>O2");
    QVERIFY(!std::filesystem::exists(markerFile));
    clickButton("confirmRun");
    waitForRun();
    QVERIFY(std::filesystem::exists(markerFile));
  }

  void countsBranchOfEnteredFlags() {
    openPanel({},
              "void kernel(double *a) { for (int i = 0; i < 8; i++) {\n#if __FINITE_MATH_ONLY__\n"
              "a[i] += 1;\n#else\na[i] += 2 * a[i];\n#endif\n} }");
    const auto getFlops = [this] { return session->selectedResult()->analysis->counts.flops; };
    QCOMPARE(getFlops(), 16U);
    triggerAction("Compiler and flags");
    QLineEdit* flags = panel->findChildren<QLineEdit*>().at(1);
    QTest::keyClicks(flags, " -ffinite-math-only");
    waitForRun();
    QCOMPARE(getFlops(), 16U); // text that is still being typed is not executed
    emit flags->editingFinished();
    waitForRun();
    QCOMPARE(getFlops(), 8U);
  }

  void fitsNarrowColumn() {
    openPanel();
    triggerAction("Compiler and flags");
    QVERIFY(panel->minimumSizeHint().width() <= 290);
  }

  void failedRunShowsErrorWithoutEditing() {
    openPanel({}, "void setup(void) { __builtin_trap(); }");
    clickButton("run");
    waitForRun();
    VERIFY_CONTAINS(getLabelText("runWarning"), "crashed");
    QVERIFY(!session->isModified());
  }

  void stopCancelsNonterminatingRun() {
    openPanel({}, "void setup(void) { for (volatile int k = 1; k;) {} }");
    clickButton("run");
    QVERIFY(isRunning());
    QTest::qWait(500);
    clickButton("run");
    waitForRun();
    QCOMPARE(getLabelText("runWarning"), "");
    QVERIFY(!session->isModified());
  }

  void allBuildsMergeIntoOneUndoStep() {
    openPanel();
    triggerAction("Run every build");
    waitForRun();
    QVERIFY(getMeasuredPoints().size() >= 4);
    QCOMPARE(kernel().measurements.at(0).vectorized, false);
    QCOMPARE(kernel().measurements.at(2).vectorized, true);
    session->undo();
    QVERIFY(kernel().measurements.empty());
  }

  void measuresSizeSweep() {
    openPanel();
    triggerAction("Measure the size sweep");
    QTRY_VERIFY_WITH_TIMEOUT(kernel().series && kernel().series->points.size() >= 3, timeoutMs);
    clickButton("run");
    waitForRun();
    QVERIFY(getMeasuredPoints().empty());
    QVERIFY(collectMeasuredSweep(kernel(), *session->selectedResult()->analysis,
                                 session->scene().machine, "n")
                .size() >= 3);
    QCOMPARE(session->scene().view.seriesMode, SeriesMode::Hidden);
    session->undo();
    QVERIFY(!kernel().series);
  }
};

RAFTER_TEST(RunPanelTest)
#include "run_panel_test.moc"
