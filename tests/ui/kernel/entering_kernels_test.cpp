#include "tests/support/test.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/kernel/stencil/stencil_grid.h"

#include <QApplication>
#include <QLineEdit>
#include <QListWidget>
#include <QToolButton>

using namespace rafter;
using namespace rafter::test;

class EnteringKernelsTest : public QObject {
  Q_OBJECT

private slots:
  void cellClickRewritesCode() {
    MainWindowDriver driver(makeKernelDocument());
    const std::string typed = driver.code();
    driver.selectTab("Kernel input mode", 1);
    auto* grid = driver.getWidget<ui::StencilGrid>("Stencil cells");
    QVERIFY(driver.getWidget<QToolButton>("Star")->isChecked());
    QTest::mouseClick(grid, Qt::LeftButton, {}, grid->cellRect(-2, 1).center().toPoint());
    driver.waitUntilIdle();
    VERIFY_CONTAINS(driver.code(), "now[i-2][j+1]");
    VERIFY_CONTAINS(driver.getLabelText(), "6 floats read");
    QCOMPARE(driver.kernel().name, "2D stencil, 6 points");
    QTest::keyClick(grid, Qt::Key_Right);
    QTest::keyClick(grid, Qt::Key_Space);
    VERIFY_CONTAINS(driver.code(), "now[i-2][j+2]");
    driver.session().undo();
    driver.session().undo();
    driver.waitUntilIdle();
    QCOMPARE(driver.code(), typed);
    QVERIFY(driver.getWidget<QToolButton>("Star")->isChecked());
  }

  void designerGeneratesEachStencilKind() {
    MainWindowDriver driver(makeKernelDocument());
    driver.selectTab("Kernel input mode", 1);
    driver.clickWidget("3D");
    VERIFY_CONTAINS(driver.getLabelText(), "7 floats read");
    driver.selectMenuItem("Radius", "Radius 4");
    driver.selectMenuItem("Element type", "double");
    VERIFY_CONTAINS(driver.getLabelText(), "25 doubles read");
    driver.selectMenuItem("Radius", "Radius 1");
    driver.clickWidget("Box");
    driver.selectMenuItem("Coefficients", "Varying");
    driver.selectMenuItem("Sweep", "In place");
    VERIFY_CONTAINS(driver.getLabelText(),
                    "26 additions + 27 multiplications|53 flop|54 doubles read");
    QCOMPARE(driver.session().selectedResult()->nest->arrays.size(), 2U);
  }

  void switchingTabsPreservesCode() {
    MainWindowDriver driver(makeKernelDocument("triad"));
    const Kernel triad = driver.kernel();
    const double bound = *driver.analysis().bound.gflops;
    driver.selectTab("Kernel input mode", 1);
    VERIFY_CONTAINS(driver.getLabelText(), "not a stencil");
    driver.selectTab("Kernel input mode", 2);
    driver.clickWidget("Add a copy as numbers");
    QVERIFY(driver.session().scene().kernels.front() == triad);
    VERIFY_WITHIN(*driver.analysis().bound.gflops, bound, 1e-9);
    driver.clickWidget("Intensity");
    QCOMPARE(driver.getWidget<QLineEdit>("Flop/byte at DRAM")->text(), "0.0625");
  }

  void acceptsDecimalAndFractionIntensity() {
    MainWindowDriver driver(makeKernelDocument());
    driver.clickWidget("Add a kernel");
    driver.clickWidget("Enter numbers");
    for (const char* half : {"0.5", "0,5", "1/2"}) {
      driver.typeText("Flop/byte at DRAM", half);
      VERIFY_CONTAINS(driver.getLabelText(), "= 8 GFLOP/s");
      QCOMPARE(driver.getWidget<QLineEdit>("Flop/byte at DRAM")->text(), half);
    }
    driver.typeText("Flop/byte at DRAM", "4");
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by compute");
    driver.typeText("Flop/byte at DRAM", "half");
    VERIFY_CONTAINS(driver.getLabelText(), "“half” is invalid");
  }

  void acceptsLevelsMeasurementAndMix() {
    MainWindowDriver driver(makeKernelDocument("triad", "v100"));
    driver.clickWidget("Add a kernel");
    driver.clickWidget("Enter numbers");
    driver.clickWidget("More numbers");
    driver.typeText("Flop/byte at L1", "0.865");
    driver.typeText("Flop/byte at L2", "2.25");
    driver.typeText("Flop/byte at DRAM", "2.585");
    driver.typeText("Measured GFLOP/s", "2085.76");
    driver.typeText("Mix: additions", "3");
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by DRAM bandwidth");
    VERIFY_WITHIN(*driver.analysis().bound.gflops, 2142, 0.001);
    const auto& numbers = std::get<NumericKernel>(driver.kernel().definition);
    QCOMPARE(numbers.measuredGflops, 2085.76);
    QVERIFY(numbers.mix == OperationMix{.adds = 3});
  }

  void gallerySupportsKeyboardSearch() {
    MainWindowDriver driver(makeKernelDocument());
    driver.clickWidget("Add a kernel");
    driver.typeText("Search the gallery", "horner");
    VERIFY_CONTAINS(driver.getLabelText(), "The degree sets the flops");
    QTest::keyClick(driver.getWidget("Search the gallery"), Qt::Key_Return);
    QCOMPARE(driver.kernel().name, "Horner polynomial");

    driver.clickWidget("Add a kernel");
    driver.typeText("Search the gallery", "Pair: Blocked transpose\n");
    QCOMPARE(driver.session().scene().kernels.size(), 4U);
    QVERIFY(driver.session().scene().view.arrows == (std::vector<KernelArrow>{{3, 4}}));
  }

  void listSelectsRenamesHidesAndRemoves() {
    MainWindowDriver driver(makeKernelDocument());
    auto* list = driver.getWidget<QListWidget>("Kernels");
    const auto triggerAction = [&](int index) { list->actions()[index]->trigger(); };
    triggerAction(1);
    QCOMPARE(driver.kernel().name, "Five-point stencil (copy)");
    triggerAction(0);
    driver.typeText("Name", "<i>mine\n");
    QTRY_COMPARE(driver.kernel().name, "<i>mine");
    triggerAction(2);
    QVERIFY(!driver.kernel().visible);
    QTest::keyClick(list, Qt::Key_Up);
    QCOMPARE(driver.kernel().id, 1);
    triggerAction(3);
    triggerAction(3);
    QCOMPARE(list->count(), 0);
    driver.clickWidget("Add a kernel as code");
    VERIFY_CONTAINS(driver.getLabelText(), "2 doubles read");
  }

  void rejectedNumberRestoresPreviousValue() {
    MainWindowDriver driver(makeKernelDocument());
    driver.clickWidget("Add a kernel");
    driver.clickWidget("Enter numbers");
    driver.clickWidget("More numbers");
    driver.typeText("Flop/byte at DRAM", "0.5\n");
    const Kernel original = driver.kernel();
    const std::vector<std::pair<QString, QString>> inputs{{"Flop/byte at DRAM", "1,024"},
                                                          {"Flop/byte at DRAM", "2*512*4096"},
                                                          {"Measured GFLOP/s", "3 GF"},
                                                          {"Mix: additions", "2.5"}};
    for (const auto& [field, text] : inputs) {
      driver.typeText(field, text + '\n');
      QVERIFY2(driver.kernel() == original, qPrintable(text));
      QCOMPARE(driver.getWidget<QLineEdit>(field)->text(), text);
      VERIFY_CONTAINS(driver.getLabelText(),
                      text == "1,024" ? "could mean 1.024 or 1024" : "is invalid");
    }
  }
};

RAFTER_TEST(EnteringKernelsTest)
#include "entering_kernels_test.moc"
