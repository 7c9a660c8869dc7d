#include "tests/support/test.h"
#include "tests/ui/support/main_window_driver.h"

#include <QComboBox>
#include <QTextEdit>

using namespace rafter;
using namespace rafter::test;

// Exercises on CUDA kernels, each worked in the whole window.
class GpuExercisesTest : public QObject {
  Q_OBJECT

  static void useGalleryKernel(MainWindowDriver& driver, const QString& query) {
    QTest::keyClick(driver.getWidget("Roofline chart"), Qt::Key_Delete);
    driver.clickWidget("Add a kernel");
    driver.typeText("Search the gallery", query + '\n');
  }

  static void openWarpView(MainWindowDriver& driver) {
    driver.clickButton("Caches");
    driver.clickButton("GPU warp");
  }

  static void hoverOverCode(MainWindowDriver& driver, const QString& text) {
    auto* editor = driver.getWidget<QTextEdit>("Kernel code");
    QTextCursor cursor(editor->document());
    cursor.setPosition(static_cast<int>(editor->toPlainText().indexOf(text)) + 2);
    editor->setTextCursor(cursor);
    const QPointF position = editor->cursorRect().center();
    QMouseEvent move(QEvent::MouseMove, position, editor->viewport()->mapToGlobal(position),
                     Qt::NoButton, Qt::NoButton, Qt::NoModifier);
    QApplication::sendEvent(editor->viewport(), &move);
  }

private slots:
  // An H200 takes 275.9 ms, which is 498 GFLOP/s.
  void findsUncoalescedAccessOfMatrixProduct() {
    MainWindowDriver driver;
    driver.selectMachine("H200");
    useGalleryKernel(driver, "naive CUDA");
    VERIFY_WITHIN(driver.readNumber("Expect about #"), 498, 0.1);
    openWarpView(driver);
    const std::string uncoalesced = "a[row*n + k]: 32 sectors in 32 cache lines";
    VERIFY_CONTAINS(driver.getAccessibleText(), uncoalesced);
    VERIFY_CONTAINS(driver.getAccessibleText(), "16\u00a0384 B apart");

    hoverOverCode(driver, "b[k*n + col]");
    VERIFY_CONTAINS(driver.getAccessibleText(), "b[k*n + col]: 1 sector in 1 cache line");
    hoverOverCode(driver, "float sum");
    VERIFY_CONTAINS(driver.getAccessibleText(), uncoalesced);

    QTest::keyClick(driver.getWidget<QComboBox>("Access shown"), Qt::Key_End);
    driver.waitUntilIdle();
    VERIFY_CONTAINS(driver.getAccessibleText(), "Store c[row*n + col], requested 524\u00a0288×");
    driver.session().undo();
    driver.waitUntilIdle();
    VERIFY_CONTAINS(driver.getAccessibleText(), uncoalesced);
  }

  void removesBankConflictByPadding() {
    MainWindowDriver driver;
    driver.selectMachine("H100");
    useGalleryKernel(driver, "tiled CUDA transpose");
    openWarpView(driver);
    hoverOverCode(driver, "tile[x][j]");
    VERIFY_CONTAINS(driver.getAccessibleText(), "tile[x][j]: no bank conflict");
    driver.typeText("PAD", "0\n");
    VERIFY_CONTAINS(driver.getAccessibleText(), "tile[x][j]: a bank conflict, with 32 words");
  }

  // Austin et al., How To Scale Your Model, GPU question 7: the bounds are 0.23 us and 3.84 ms, and
  // they measure about 1.5 us and 4.1 ms.
  void addsTwoVectors() {
    MainWindowDriver driver;
    driver.selectMachine("H100");
    driver.typeText("Kernel code", "__global__ void add(int n, float *a, float *b, float *c) {"
                                   " int i = blockIdx.x * blockDim.x + threadIdx.x;"
                                   " if (i < n) c[i] = a[i] + b[i]; }");
    driver.typeText("n", "1073741824\n");
    VERIFY_WITHIN(driver.analysis().intensity[MemoryLevel::Dram].value(), 1.0 / 12, 0.001);
    VERIFY_WITHIN(driver.analysis().bound.seconds.value(), 3.846e-3, 0.001);
    VERIFY_WITHIN(driver.analysis().estimate.value().seconds.value(), 4.1e-3, 0.15);
    driver.typeText("n", "65536\n");
    // The launch dominates. Published launch times lie between 1.5 and 2.5 us.
    VERIFY_WITHIN(driver.analysis().estimate.value().seconds.value(), 2e-6, 0.3);
  }
};

RAFTER_TEST(GpuExercisesTest)
#include "gpu_exercises_test.moc"
