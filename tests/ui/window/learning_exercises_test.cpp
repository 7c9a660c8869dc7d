#include "tests/support/test.h"
#include "tests/ui/support/main_window_driver.h"

#include <QDialog>
#include <QTabBar>

using namespace rafter;
using namespace rafter::test;

// Published exercises from machine learning, each worked in the whole window. The sources are
// "How To Scale Your Model" (Austin et al.), Stanford's CS336, NVIDIA's GPU Performance Background
// guide, and Triton's softmax tutorial.
class LearningExercisesTest : public QObject {
  Q_OBJECT

  static constexpr auto timePattern = "at least #";

  static double readIntensity(MainWindowDriver& driver) {
    return driver.readNumber(R"(Operational intensity\|[^|]*= #)");
  }

  static void removeKernel(MainWindowDriver& driver) {
    QTest::keyClick(driver.getWidget("Roofline chart"), Qt::Key_Delete);
  }

  static void useGalleryKernel(MainWindowDriver& driver, const QString& query) {
    removeKernel(driver);
    driver.clickWidget("Add a kernel");
    driver.typeText("Search the gallery", query + '\n');
  }

  static void enterFormulas(MainWindowDriver& driver, const QString& flops, const QString& bytes) {
    driver.typeText("Flops", flops + '\n');
    driver.typeText("Bytes at DRAM", bytes + '\n');
  }

  static void addFormulaKernel(MainWindowDriver& driver, const QString& flops, const QString& bytes,
                               const QString& precision = "BF16", const QString& unit = "Matrix") {
    driver.clickWidget("Add a kernel");
    driver.clickWidget("Enter numbers");
    driver.clickWidget("Flops and bytes");
    driver.selectMenuItem("Precision", precision);
    driver.selectMenuItem("Compute unit", unit);
    enterFormulas(driver, flops, bytes);
  }

  static void enterSizes(MainWindowDriver& driver,
                         std::initializer_list<std::pair<const char*, const char*>> sizes) {
    for (const auto& [name, value] : sizes) driver.typeText(name, QString(value) + '\n');
  }

  static void selectTabByText(MainWindowDriver& driver, const QString& text) {
    for (QTabBar* bar : findEnabledWidgets<QTabBar>(driver.window()))
      for (int index = 0; index < bar->count(); ++index)
        if (bar->tabText(index) == text)
          return QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
    QFAIL(qPrintable("no tab is called " + text));
  }

  static void enterMachine(MainWindowDriver& driver, const QString& gflops, const QString& gbs,
                           bool hasLink = false) {
    driver.triggerAction("New machine");
    driver.typeText("Peak, GFLOP/s", gflops + '\n');
    driver.typeText("DRAM bandwidth, GB/s", gbs + '\n');
    if (hasLink) { // a new link is PCIe at 16 GB/s
      selectTabByText(driver, "All values");
      selectTabByText(driver, "Links");
      driver.clickWidget("Add a row in Links");
    }
    clickButton(*findEnabledWidgets<QDialog>(driver.window()).at(0), "Close");
    driver.waitUntilIdle();
  }

  // The sweep is computed in the background.
  static bool waitForText(MainWindowDriver& driver, const std::string& expected) {
    return QTest::qWaitFor([&] { return driver.getAccessibleText().contains(expected); }, 30'000);
  }

private slots:
  void findsCriticalBatchSize() {
    MainWindowDriver driver;
    useGalleryKernel(driver, "linear_layer");
    enterSizes(driver, {{"D", "2^30"}, {"F", "2^30"}});
    driver.clickButton("Size sweep");
    driver.selectMachine("TPU v5e");
    QVERIFY(waitForText(driver, "Beyond B = 240: compute binds"));
    driver.selectMachine("H100");
    QVERIFY(waitForText(driver, "Beyond B = 295: compute binds"));
    enterMachine(driver, "2250000", "8000");
    QVERIFY(waitForText(driver, "Beyond B = 281: compute binds"));
  }

  void findsCriticalBatchSizeInInt8() {
    MainWindowDriver driver;
    removeKernel(driver);
    driver.selectMachine("TPU v5e");
    addFormulaKernel(driver, "2*B*D*F", "B*D+D*F+B*F", "INT8");
    enterSizes(driver, {{"D", "4096"}, {"F", "16384"}});
    QCOMPARE(driver.readNumber(R"(Ridge, INT8 matrix\|[^|]*= #)"), 480);
    driver.clickButton("Size sweep");
    QVERIFY(waitForText(driver, "Beyond B = 259: compute binds"));
    enterMachine(driver, "394000", "18040");
    QVERIFY(waitForText(driver, "Beyond B = 10: compute binds"));
  }

  void findsCriticalBatchSizeWithInt8Weights() {
    MainWindowDriver driver;
    useGalleryKernel(driver, "linear_layer");
    driver.selectMachine("TPU v5e");
    enterSizes(driver, {{"weight_bytes", "1"}});
    driver.clickButton("Size sweep");
    for (const auto& [width, expected] :
         {std::pair{"4096", "B = 136:"}, {"1024", "B = 226:"}, {"2^30", "B = 120:"}}) {
      enterSizes(driver, {{"D", width}, {"F", width}});
      QVERIFY2(waitForText(driver, expected), expected);
    }
  }

  void timesProductsOnB200() {
    MainWindowDriver driver;
    useGalleryKernel(driver, "linear_layer");
    enterMachine(driver, "2300000", "8000");
    enterSizes(driver, {{"F", "8192"}});
    QCOMPARE(driver.readNumber(timePattern), 8.59);
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by DRAM bandwidth");
    enterSizes(driver, {{"B", "512"}});
    QCOMPARE(driver.readNumber(timePattern), 14.9);
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by compute");
  }

  void ranksFiveOperationsOnH100() {
    MainWindowDriver driver;
    removeKernel(driver);
    driver.selectMachine("H100");
    addFormulaKernel(driver, "n", "4*n", "BF16", "Vector");
    enterSizes(driver, {{"n", "2^20"}});
    QCOMPARE(readIntensity(driver), 0.25);
    QCOMPARE(driver.readNumber(timePattern), 1.25);
    driver.typeText("Flops", "20*n\n");
    QCOMPARE(readIntensity(driver), 5);
    QCOMPARE(driver.readNumber(timePattern), 1.25);
    enterFormulas(driver, "2*n-1", "4*n+2");
    QCOMPARE(readIntensity(driver), 0.5);
    enterSizes(driver, {{"n", "1024"}});
    enterFormulas(driver, "n*(2*n-1)", "2*n*n+4*n");
    QCOMPARE(readIntensity(driver), 0.998);
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by DRAM bandwidth");
    enterFormulas(driver, "n*n*(2*n-1)", "6*n*n");
    QCOMPARE(readIntensity(driver), 341);
    VERIFY_CONTAINS(driver.getLabelText(), "BF16 matrix roof of 989.4 TFLOP/s: up to 7.4×");
    driver.selectMenuItem("Compute unit", "Matrix");
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by compute");
  }

  void classifiesLayersOnV100() {
    MainWindowDriver driver;
    useGalleryKernel(driver, "linear_layer");
    enterMachine(driver, "125000", "900");
    enterSizes(driver, {{"D", "1024"}, {"B", "512"}});
    QCOMPARE(driver.readNumber(R"(Ridge, [^|]*\|[^|]*= #)"), 139);
    QCOMPARE(readIntensity(driver), 315);
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by compute");
    enterSizes(driver, {{"B", "1"}});
    QCOMPARE(readIntensity(driver), 0.999);
    useGalleryKernel(driver, "layer_normalization");
    QCOMPARE(readIntensity(driver), 2);
    for (const auto& [flops, expected] : {std::pair{"9*M*N\n", 2.25}, {"M*N\n", 0.25}}) {
      driver.typeText("Flops", flops);
      QCOMPARE(readIntensity(driver), expected);
      VERIFY_CONTAINS(driver.getLabelText(), "Bound by DRAM bandwidth");
    }
  }

  void findsGainOfFusedSoftmax() {
    MainWindowDriver driver;
    driver.selectMachine("H100");
    useGalleryKernel(driver, "softmax_unfused");
    const double unfusedTime = driver.readNumber(timePattern);
    useGalleryKernel(driver, "softmax_fused");
    VERIFY_WITHIN(unfusedTime / driver.readNumber(timePattern), 4.002, 0.005);
  }

  void timesVectorAdditionOnH100() {
    MainWindowDriver driver;
    removeKernel(driver);
    driver.selectMachine("H100");
    addFormulaKernel(driver, "N", "12*N", "FP32", "Vector");
    enterSizes(driver, {{"N", "65536"}});
    QCOMPARE(readIntensity(driver), 0.0833);
    VERIFY_WITHIN(*driver.analysis().bound.seconds, 0.235e-6, 0.002);
    enterSizes(driver, {{"N", "2^30"}});
    VERIFY_CONTAINS(driver.getLabelText(), "at least 3.85 ms");
  }

  void comparesPrefillAndDecoding() {
    MainWindowDriver driver;
    driver.selectMachine("TPU v5e");
    useGalleryKernel(driver, "attention_prefill");
    QCOMPARE(readIntensity(driver), 1024);
    driver.clickButton("Size sweep");
    QVERIFY(waitForText(driver, "Beyond S = 480: compute binds"));
    useGalleryKernel(driver, "attention_decoding");
    enterSizes(driver, {{"S", "8192"}, {"B", "256"}});
    VERIFY_WITHIN(*driver.analysis().intensity[MemoryLevel::Dram], 0.99988, 1e-5);
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by DRAM bandwidth");
  }

  void addsTimesOfDecodingStep() {
    MainWindowDriver driver;
    removeKernel(driver);
    enterMachine(driver, "3152000", "13120"); // 16 TPU v5e
    addFormulaKernel(driver, "0", "B*8192*1e5");
    addFormulaKernel(driver, "2*B*30e9", "30e9");
    driver.typeText("Sequence", "Step\n");
    QTest::keyClick(driver.getWidget("Kernels"), Qt::Key_Up);
    driver.typeText("Sequence", "Step\n");
    enterSizes(driver, {{"B", "4"}});
    VERIFY_CONTAINS(driver.getLabelText(), "In all, at least 2.54 ms.");
    enterSizes(driver, {{"B", "256"}});
    for (const char* expected : {"16 ms (77%)", "4.87 ms (23%)", "In all, at least 20.9 ms."})
      VERIFY_CONTAINS(driver.getLabelText(), expected);
  }

  void findsRidgeOfNetworkRoof() {
    MainWindowDriver driver;
    removeKernel(driver);
    driver.selectMachine("TPU v5e");
    addFormulaKernel(driver, "D*B*F", "0");
    driver.clickWidget("More numbers");
    driver.typeText("Bytes over link", "2*B*F\n");
    driver.selectMenuItem("Link", "chip-to-chip");
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by chip-to-chip bandwidth");
    QCOMPARE(driver.readNumber(R"(Ridge at chip-to-chip\|[^|]*= #)"), 4378);
    driver.clickButton("Size sweep");
    QVERIFY(waitForText(driver, "Beyond D = 8755: compute binds"));
  }

  void findsCriticalBatchSizeOverPcie() {
    MainWindowDriver driver;
    removeKernel(driver);
    enterMachine(driver, "920000", "1600", true);
    addFormulaKernel(driver, "8*B*D*D", "0");
    driver.clickWidget("More numbers");
    driver.typeText("Bytes over link", "10*B*D+8*D*D\n");
    enterSizes(driver, {{"D", "2^39"}});
    driver.clickButton("Size sweep");
    QVERIFY(waitForText(driver, "Beyond B = 57\u00a0500: compute binds"));
    enterSizes(driver, {{"D", "65536"}, {"B", "1e9"}}); // no batch suffices below D = 71,875
    VERIFY_CONTAINS(driver.getLabelText(), "Bound by PCIe bandwidth");
  }
};

RAFTER_TEST(LearningExercisesTest)
#include "learning_exercises_test.moc"
