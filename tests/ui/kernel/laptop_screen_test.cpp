#include "core/document/stored_message.h"
#include "tests/support/test.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/kernel/code_editor.h"

#include <QAbstractTextDocumentLayout>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QSplitter>
#include <QTextLayout>

using namespace rafter;
using namespace rafter::test;

// MainWindowDriver's window is 1366 x 768.
class LaptopScreenTest : public QObject {
  Q_OBJECT

  static ui::CodeEditor& getEditor(MainWindowDriver& driver) {
    return *static_cast<ui::CodeEditor*>(driver.getWidget<QTextEdit>("Kernel code"));
  }

  static void setCode(MainWindowDriver& driver, const std::string& code) {
    driver.session().editSelectedKernel(
        "Open", [&](Kernel& kernel) { kernel.definition = KernelSource{.text = code}; });
    driver.waitUntilIdle();
  }

  static bool isLabelInView(MainWindowDriver& driver, const QString& text) {
    return std::ranges::any_of(driver.window().findChildren<QLabel*>(), [&](const QLabel* label) {
      return label->text().startsWith(text) && label->visibleRegion() == QRegion(label->rect());
    });
  }

  static int countLinesWithMargin(const QTextEdit& editor) {
    int count = 0;
    const QAbstractTextDocumentLayout& layout = *editor.document()->documentLayout();
    for (QTextBlock block = editor.document()->begin(); block.next().isValid();
         block = block.next())
      count +=
          layout.blockBoundingRect(block).bottom() < layout.blockBoundingRect(block.next()).top()
              ? 1
              : 0;
    return count;
  }

private slots:
  void showsSixtyColumnsAndScrollsLongerLines() {
    MainWindowDriver driver(makeKernelDocument());
    const std::string loop = "for (int i = 0; i < n; i++) a[i] += 1; // ";
    setCode(driver, loop + std::string(60 - loop.size(), 'x'));
    QCOMPARE(getEditor(driver).horizontalScrollBar()->maximum(), 0);
    setCode(driver, loop + std::string(100, 'x'));
    QCOMPARE(getEditor(driver).document()->begin().layout()->lineCount(), 1);
    QTRY_VERIFY(getEditor(driver).horizontalScrollBar()->isVisible());
  }

  void editorKeepsDraggedHeightUntilDoubleClick() {
    MainWindowDriver driver(makeKernelDocument());
    const ui::CodeEditor& editor = getEditor(driver);
    QSplitterHandle* handle =
        qobject_cast<QSplitter*>(editor.parentWidget()->parentWidget())->handle(1);
    const int fittedHeight = editor.height();
    const QPoint start = handle->rect().center();
    QTest::mousePress(handle, Qt::LeftButton, {}, start);
    QTest::mouseMove(handle, start + QPoint(0, 200));
    QTest::mouseRelease(handle, Qt::LeftButton, {}, start);
    QTRY_COMPARE(editor.height(), fittedHeight + 200);
    QTest::keyClick(&getEditor(driver), Qt::Key_Return);
    driver.waitUntilIdle();
    QCOMPARE(editor.height(), fittedHeight + 200);
    driver.session().undo();
    QTest::mouseDClick(handle, Qt::LeftButton);
    QTRY_COMPARE(editor.height(), fittedHeight);
  }

  void newKernelFocusesItsInput() {
    MainWindowDriver driver(makeKernelDocument());
    driver.clickWidget("Add a kernel");
    driver.typeText("Search the gallery", "daxpy\n");
    QCOMPARE(driver.window().focusWidget(), &getEditor(driver));
    driver.clickWidget("Add a kernel");
    driver.clickWidget("Enter numbers");
    QVERIFY(qobject_cast<QLineEdit*>(driver.window().focusWidget()));
  }

  void measurementLeavesDerivationInViewAndSurvivesComment() {
    Document document = makeKernelDocument();
    document.scene.machine.fingerprint = "cpu";
    MainWindowDriver driver(document);
    const Measurement measurement{
        .sizes = driver.analysis().sizes,
        .codeHash = computeCodeHash(std::get<KernelSource>(driver.kernel().definition)),
        .machineFingerprint = "cpu",
        .seconds = 0.1,
        .flops = *driver.analysis().flops,
        .bytes = {{0, 0, 0, 4e8}},
        .notes = {makeVerbatimMessage(
            "A long note about the conditions of the run, which takes several lines.")}};
    driver.session().editSelectedKernel(
        "Run", [&](Kernel& kernel) { kernel.measurements = {measurement}; });
    driver.waitUntilIdle();
    QTRY_VERIFY(isLabelInView(driver, "Measured: "));
    QVERIFY(isLabelInView(driver, "Operational intensity"));
    driver.clickWidget("Explain the measurement");
    VERIFY_CONTAINS(driver.getLabelText(), "A long note");

    const auto* result = driver.window().findChild<QLabel*>("runResult");
    getEditor(driver).insertPlainText("// a comment\n");
    driver.waitUntilIdle();
    QVERIFY(result->isEnabled());
    getEditor(driver).find("0.25f");
    getEditor(driver).insertPlainText("0.5f");
    driver.waitUntilIdle();
    QVERIFY(!result->isEnabled());
  }

  void colorsLongFileAsItScrolls() {
    MainWindowDriver driver(makeKernelDocument());
    std::string code;
    for (int i = 0; i < 1000; ++i) code += "int v" + std::to_string(i) + ";\n";
    setCode(driver, code + "void f(int n, double* a) { for (int i = 0; i < n; i++) a[i] += 1; }");
    ui::CodeEditor& editor = getEditor(driver);
    const auto countLastLineFormats = [&] {
      return editor.document()->lastBlock().layout()->formats().size();
    };
    editor.moveCursor(QTextCursor::Start);
    editor.insertPlainText("/*");
    QCOMPARE(countLastLineFormats(), 0);
    editor.moveCursor(QTextCursor::End);
    QTRY_COMPARE(countLastLineFormats(), 1); // all of it is in the comment
  }

  void mapsPointsAndKeysToTextBelowMessage() {
    MainWindowDriver driver(makeKernelDocument());
    setCode(driver, "for (int i = 0; i < n; i++)\n  a[i] = ;\n\t// größe 日本\n\nint k;");
    ui::CodeEditor& editor = getEditor(driver);
    QTRY_COMPARE(countLinesWithMargin(editor), 1);
    QTextCursor cursor(editor.document());
    do {
      QCOMPARE(editor.cursorForPosition(editor.cursorRect(cursor).center()).position(),
               cursor.position());
    } while (cursor.movePosition(QTextCursor::NextCharacter));
    editor.moveCursor(QTextCursor::Start);
    for (int line = 1; line < 5; ++line) {
      QTest::keyClick(&editor, Qt::Key_Down);
      QCOMPARE(editor.textCursor().blockNumber(), line);
    }
  }

  void scrollRangeFollowsWidestLine() {
    MainWindowDriver driver(makeKernelDocument());
    setCode(driver, "for (int i = 0; i < n; i++) a[i] += 1;\n//" + std::string(100, '\t'));
    ui::CodeEditor& editor = getEditor(driver);
    editor.moveCursor(QTextCursor::End);
    QVERIFY(editor.horizontalScrollBar()->value() > 0);
    QVERIFY(editor.viewport()->rect().contains(editor.cursorRect().center()));
    for (int i = 0; i < 90; ++i) QTest::keyClick(&editor, Qt::Key_Backspace);
    QTRY_COMPARE(editor.horizontalScrollBar()->maximum(), 0);
  }

  void splitLineKeepsOneMessageMargin() {
    MainWindowDriver driver(makeKernelDocument());
    setCode(driver, "for (int i = 0; i < n; i++)\n  a[i] = ; // end\nint k;\n");
    ui::CodeEditor& editor = getEditor(driver);
    QTRY_COMPARE(countLinesWithMargin(editor), 1);
    editor.moveCursor(QTextCursor::Start);
    editor.find("// end");
    editor.insertPlainText("\n\n\n");
    QCOMPARE(countLinesWithMargin(editor), 1);
    editor.moveCursor(QTextCursor::Start);
    editor.find("] = ");
    editor.insertPlainText("] = 1");
    QTRY_COMPARE(countLinesWithMargin(editor), 0);
  }
};

RAFTER_TEST(LaptopScreenTest)
#include "laptop_screen_test.moc"
