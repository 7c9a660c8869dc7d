#include "core/lesson/steps.h"
#include "tests/support/lessons.h"
#include "tests/support/test.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/kernel/code_editor.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QSlider>
#include <QToolButton>

using namespace rafter;
using namespace rafter::test;

namespace {

QStringList getHighlightedTexts(const QTextEdit& editor) {
  QStringList texts;
  for (const QTextEdit::ExtraSelection& selection : editor.extraSelections())
    texts << selection.cursor.selectedText();
  return texts;
}

} // namespace

class KernelPanelTest : public QObject {
  Q_OBJECT

private slots:
  void derivationUsesCountRule() {
    MainWindowDriver driver(makeKernelDocument());
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by DRAM bandwidth");
    VERIFY_CONTAINS(driver.getLabelText(),
                    "4 additions + 1 multiplication|5 flop|5 floats read|20 B|1 float written|4 B");
    VERIFY_CONTAINS(driver.getLabelText(), "5 / 24 = 0.208");
    driver.selectMenuItem("Counting rule", "Count loads only");
    VERIFY_CONTAINS(driver.getLabelText(), "5 / 20 = 0.25");
  }

  void typedLoopIsCountedInOneUndoStep() {
    MainWindowDriver driver(makeKernelDocument());
    const std::string before = driver.code();
    driver.typeText("Kernel code", "for (i = 0; i < n; i++)\nz[i] = x[i] * y[i];");
    QCOMPARE(driver.code(), "for (i = 0; i < n; i++)\n  z[i] = x[i] * y[i];");
    QCOMPARE(driver.kernel().name, "My kernel");
    VERIFY_CONTAINS(driver.getLabelText(), "2 doubles read");
    driver.session().undo();
    QCOMPARE(driver.code(), before);
    QCOMPARE(driver.getWidget<QTextEdit>("Kernel code")->toPlainText().toStdString(), before);
    driver.session().redo();
    driver.waitUntilIdle();

    driver.selectMenuItem("Type of x", "float");
    VERIFY_CONTAINS(driver.getLabelText(), "1 double + 1 float read");
    driver.selectMenuItem("Type of all undeclared names", "All float");
    VERIFY_CONTAINS(driver.getLabelText(), "2 floats read");
  }

  void longTextIsLoadedInChunks() {
    MainWindowDriver driver(makeKernelDocument());
    auto* editor = static_cast<ui::CodeEditor*>(driver.getWidget<QTextEdit>("Kernel code"));
    const std::string text = std::string(20'000, '\n') + "void f(double *a) { a[0] += b; }\n";
    const auto addLongKernel = [&] {
      driver.session().editScene("Add", [&](Scene& scene) {
        scene.addKernel({.name = "long", .definition = KernelSource{.text = text}});
      });
      QVERIFY(editor->isLoading());
    };
    addLongKernel();
    QTRY_VERIFY_WITH_TIMEOUT(!editor->shownMessages().isEmpty(), 60'000);
    QCOMPARE(editor->toPlainText().toStdString(), text);
    QCOMPARE(getHighlightedTexts(*editor), QStringList{"b"});

    driver.session().undo();
    addLongKernel();
    driver.session().undo(); // before the last chunk
    QVERIFY(!editor->isLoading());
    QCOMPARE(editor->toPlainText().toStdString(), driver.code());

    addLongKernel();
    editor->insertPlainText("/"); // as a drop does
    QCOMPARE(driver.code(), "/" + text);
    QTest::keyClick(editor, '/');
    QCOMPARE(driver.code(), "//" + text);
    QCOMPARE(editor->toPlainText().toStdString(), driver.code());
  }

  void errorIsShownInlineAndKeepsStaleResult() {
    MainWindowDriver driver(makeKernelDocument());
    auto* editor = static_cast<ui::CodeEditor*>(driver.getWidget<QTextEdit>("Kernel code"));
    editor->find("now[i-1][j]");
    QTest::keyClicks(editor, "<b>");
    QTRY_VERIFY(!editor->shownMessages().isEmpty());
    VERIFY_CONTAINS(driver.getLabelText(), "Not counted: see line 7");
    VERIFY_CONTAINS(driver.getLabelText(), "5 floats read");
    QVERIFY(!driver.getWidget("5 floats read")->isEnabled());
    driver.session().undo();
    QTRY_VERIFY(editor->shownMessages().isEmpty());
  }

  void hoveringRowHighlightsSource() {
    MainWindowDriver driver(makeKernelDocument());
    auto* editor = driver.getWidget<QTextEdit>("Kernel code");
    editor->find("0.25f");
    editor->insertPlainText("/* größe 温度 */ 0.25f");
    driver.waitUntilIdle();
    QEvent enter(QEvent::Enter);
    QCoreApplication::sendEvent(driver.getWidget("5 floats read"), &enter);
    QCOMPARE(getHighlightedTexts(*editor), (QStringList{"now[i][j]", "now[i-1][j]", "now[i+1][j]",
                                                        "now[i][j-1]", "now[i][j+1]"}));
    QEvent leave(QEvent::Leave);
    QCoreApplication::sendEvent(driver.getWidget("5 floats read"), &leave);
    QVERIFY(getHighlightedTexts(*editor).isEmpty());
  }

  void displayingSourcePreservesBytes() {
    MainWindowDriver driver(makeKernelDocument());
    const std::string saved = "\xEF\xBB\xBF// caf\xE9\r\nfor (i = 0; i < n; i++)\r\n  a[i] = ;\r\n";
    driver.session().editSelectedKernel(
        "Open", [&](Kernel& kernel) { kernel.definition = KernelSource{.text = saved}; });
    driver.waitUntilIdle();
    driver.window().resize(700, 800);
    driver.session().editScene("Theme", [](Scene& scene) { scene.view.theme = Theme::Dark; });
    driver.waitUntilIdle();
    QCOMPARE(driver.code(), saved);
  }

  void selectsFunctionFromMenu() {
    MainWindowDriver driver(makeKernelDocument());
    driver.getWidget<QTextEdit>("Kernel code")
        ->setPlainText(
            "void one(int n, double *a) { for (int i = 0; i < n; i++) a[i] /= 3; }\n"
            "void two(int n, double *a) { for (int i = 0; i < n; i++) a[i] += a[i] * 3; }");
    driver.waitUntilIdle();
    driver.selectMenuItem("Function to count", "one");
    VERIFY_CONTAINS(driver.getLabelText(), "1 division");
    driver.selectMenuItem("Function to count", "two");
    VERIFY_CONTAINS(driver.getLabelText(), "1 addition + 1 multiplication");
  }

  void fieldAndSliderChangeOnlyOneSize() {
    MainWindowDriver driver(makeKernelDocument("nine_point"));
    const std::int64_t rows = driver.analysis().sizes.at("rows");
    driver.typeText("cols", "2^10\n");
    QVERIFY(driver.analysis().sizes == (NamedSizes{{"rows", rows}, {"cols", 1024}}));
    QTest::keyClick(driver.getWidget("cols slider"), Qt::Key_Right);
    QCOMPARE(driver.getWidget<QLineEdit>("cols")->text(), "1100");
    driver.typeText("cols", "1\n");
    QTest::keyClick(driver.getWidget("cols slider"), Qt::Key_Right);
    QCOMPARE(driver.kernel().sizes.at("cols"), 2);

    driver.typeText("cols", "many\n");
    VERIFY_CONTAINS(driver.getLabelText(), "“many” is not applied");
    QCOMPARE(driver.kernel().sizes.at("cols"), 2);
    driver.typeText("cols", "1e10\n");
    VERIFY_CONTAINS(driver.getLabelText(), "does not fit its type");
    driver.typeText("cols", "\n");
    QCOMPARE(driver.analysis().sizes.at("cols"), rows);
  }

  void writeAllocateChangesStoreTraffic() {
    MainWindowDriver driver(makeKernelDocument("saxpy", "xeon-e5-2680"));
    VERIFY_WITHIN(*driver.analysis().intensity[MemoryLevel::Dram], 1.0 / 8, 0.01);
    QTRY_VERIFY_WITH_TIMEOUT(driver.getLabelText().find("Streaming stores") != std::string::npos,
                             60'000);
    driver.clickWidget("Write-allocate");
    VERIFY_WITHIN(*driver.analysis().intensity[MemoryLevel::Dram], 1.0 / 6, 0.01);
    driver.clickWidget("Cold caches");
    driver.clickWidget("Reorder sums");
    QVERIFY(driver.kernel().options ==
            (KernelOptions{.cold = true, .streamingStores = true, .reorderSums = true}));
    QVERIFY(!driver.findVisibleWidget("Indirect pattern"));
  }

  void indirectKernelShowsPatternOption() {
    MainWindowDriver driver(makeKernelDocument("spmv_csr"));
    driver.selectMenuItem("Indirect pattern", "Random");
    QCOMPARE(driver.kernel().options.indirect, IndirectPattern::Random);
  }

  void concealedKernelHidesResult() {
    MainWindowDriver driver(makeKernelDocument());
    driver.session().editScene(
        "Ask", [](Scene& scene) { scene.view.concealedKernelId = scene.selectedKernelId; });
    VERIFY_CONTAINS(driver.getLabelText(), "Predict first");
    QVERIFY(driver.getLabelText().find("flop") == std::string::npos);
    QCOMPARE(driver.getWidget<QLineEdit>("cols")->text(), "6000");
  }

  void tabOrderIsTopToBottom() {
    MainWindowDriver driver(makeKernelDocument());
    driver.getWidget("Kernel input mode")->setFocus();
    QStringList stops;
    for (int i = 0; i < 8; ++i) {
      QTest::keyClick(driver.window().focusWidget(), Qt::Key_Tab);
      stops << driver.window().focusWidget()->accessibleName();
    }
    QCOMPARE(stops, (QStringList{"Language", "Kernel code", "rows slider", "rows", "cols slider",
                                 "cols", "Counting rule", "4 additions + 1 multiplication"}));
  }

  void rejectedSizeRestoresPreviousValue() {
    MainWindowDriver driver(makeKernelDocument());
    const NamedSizes original = driver.kernel().sizes;
    for (const char* suffix : {"*512*", ",024", ".5"}) {
      driver.typeText("cols", "2");
      QTRY_COMPARE(driver.kernel().sizes.at("cols"), 2); // applied in a pause
      QTest::keyClicks(driver.getWidget("cols"), suffix);
      QTRY_VERIFY(driver.kernel().sizes == original);
      VERIFY_CONTAINS(driver.getLabelText(), std::string("cols: “2") + suffix + "” is not applied");
      QVERIFY(!driver.session().isModified() && driver.session().undoText().isEmpty());
    }
    driver.typeText("cols", "2*512*4096\n");
    QCOMPARE(driver.kernel().sizes.at("cols"), 4'194'304);
  }

  void newKernelsInheritCountRuleOfChart() {
    MainWindowDriver driver(makeKernelDocument());
    driver.selectMenuItem("Counting rule", "Count loads only");
    driver.clickWidget("Add a kernel");
    driver.clickWidget("Enter numbers");
    driver.clickWidget("Add a kernel");
    driver.typeText("Search the gallery", "five_point\n");
    VERIFY_CONTAINS(driver.getLabelText(), "5 / 20 = 0.25");

    driver.session().editSelectedKernel("Mix rules",
                                        [](Kernel& kernel) { kernel.options.rule = {}; });
    driver.waitUntilIdle();
    VERIFY_CONTAINS(driver.getWidget<QToolButton>("Counting rule")->text().toStdString(),
                    "(mixed)");
    driver.selectMenuItem("Counting rule", "Count every reference");
    QCOMPARE(driver.session().scene().kernels.front().options.rule, CountRule::EveryReference);
    QCOMPARE(driver.kernel().options.rule, CountRule::EveryReference);
  }

  void countingLessonShowsOnlyValuesOfCurrentStep() {
    MainWindowDriver driver(makeKernelDocument());
    driver.session().reset(test::loadLesson("counting"));
    driver.waitUntilIdle();
    VERIFY_CONTAINS(driver.getLabelText(), "Predict first");
    QVERIFY(!driver.getLabelText().contains("flop") && !driver.getLabelText().contains("GFLOP"));

    driver.session().navigate("Step", [](Document& document) { goToStep(document, 2); });
    driver.waitUntilIdle();
    VERIFY_CONTAINS(driver.getLabelText(), "came from memory|min(16, 0.25 × 16) = 4 GFLOP/s");
    QVERIFY(!driver.getLabelText().contains("6.6") && !driver.getLabelText().contains("12 B"));

    driver.session().navigate("Step", [](Document& document) { goToStep(document, 6); });
    driver.waitUntilIdle();
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by DRAM bandwidth");
  }
};

RAFTER_TEST(KernelPanelTest)
#include "kernel_panel_test.moc"
