#include "core/base/files.h"
#include "tests/support/program.h"
#include "tests/support/test.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/chart/roofline_view.h"
#include "ui/details/details.h"

#include <QAccessible>
#include <QComboBox>
#include <QDialog>
#include <QDir>
#include <QLineEdit>
#include <QSlider>
#include <QStandardPaths>
#include <QTextEdit>

using namespace rafter;
using namespace rafter::test;

class FirstRooflineTest : public QObject {
  Q_OBJECT

  static QString getSettingsPath() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) +
           "/rafter/window.ini";
  }

  static void showDetail(MainWindowDriver& driver, DetailViewKind detail) {
    driver.session().editScene("Detail", [detail](Scene& scene) { scene.view.detail = detail; });
    QCoreApplication::processEvents();
  }

private slots:
  void closingDetailViewRestoresChartHeight() {
    MainWindowDriver driver;
    const QWidget* chart = driver.window().findChild<ui::RooflineView*>();
    const int fullHeight = chart->height();
    clickButton(driver.window(), "Caches");
    QTRY_VERIFY(chart->height() < fullHeight);
    clickButton(driver.window(), "Close the detail view");
    QTRY_COMPARE(chart->height(), fullHeight);
  }

  void init() { QFile::remove(getSettingsPath()); }

  void opensWithLectureStencil() {
    MainWindowDriver driver;
    QCOMPARE(driver.session().scene().machine.id, "opteron-x2-textbook");
    const Analysis& analysis = *driver.session().selectedResult()->analysis;
    QCOMPARE(analysis.counts.flops, 5 * analysis.counts.iterations);
    QCOMPARE(analysis.counts.ruleBytes, 20 * analysis.counts.iterations);
    QVERIFY(!driver.window().isWindowModified());
  }

  void exportsTypedKernel() {
    const TestDirectory temporaryDirectory;
    MainWindowDriver driver;
    driver.typeText("Kernel code", "for (int i = 0; i < 1000000; i++) y[i] = 3 * x[i] + y[i];");
    const Analysis& analysis = *driver.session().selectedResult()->analysis;
    QCOMPARE(analysis.counts.flops, 2'000'000U);
    QCOMPARE(analysis.counts.loadBytes, 16'000'000U);
    QVERIFY(driver.window().isWindowModified());

    const std::string figure = temporaryDirectory.getFilePath("figure.svg");
    onNextDialog<QDialog>([&](QDialog& dialog) {
      for (QLineEdit* field : findEnabledWidgets<QLineEdit>(dialog))
        if (field->accessibleName() == "File") field->setText(QString::fromStdString(figure));
      clickButton(dialog, "Save");
    });
    clickButton(driver.window(), "Export");
    QTRY_VERIFY(std::filesystem::exists(figure));
    VERIFY_CONTAINS(readFile(figure, 10'000'000), "16 GFLOP/s");
  }

  void undoRevertsTyping() {
    MainWindowDriver driver;
    const QString before = findEnabledWidgets<QTextEdit>(driver.window()).at(0)->toPlainText();
    driver.typeText("Kernel code", "oops");
    QVERIFY(driver.session().selectedResult()->stale);
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(findEnabledWidgets<QTextEdit>(driver.window()).at(0)->toPlainText(), before);
  }

  void fits1024x700() {
    MainWindowDriver driver(ui::preferences::makeInitialDocument(), {1024, 700});
    for (const ui::DetailViewDescriptor& view : ui::getDetailViews()) {
      showDetail(driver, view.detail);
      QCOMPARE(driver.window().minimumSizeHint().expandedTo({1024, 700}), QSize(1024, 700));
    }
  }

  void controlsAreAccessibleAndFocusable() {
    MainWindowDriver driver;
    QStringList violations;
    for (const ui::DetailViewDescriptor& view : ui::getDetailViews()) {
      showDetail(driver, view.detail);
      for (QWidget* widget : findEnabledWidgets<QWidget>(driver.window())) {
        if (!widget->inherits("QAbstractButton") && !widget->inherits("QComboBox") &&
            !widget->inherits("QSlider") && !widget->inherits("QTextEdit") &&
            (!widget->inherits("QLineEdit") || widget->focusProxy() != nullptr) &&
            !widget->inherits("QAbstractSpinBox"))
          continue;
        const QString name = QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
        const QString widgetDescription = QString("%1 '%2' in %3")
                                              .arg(widget->metaObject()->className(), name,
                                                   widget->parent()->metaObject()->className());
        if (name.isEmpty()) violations << "no name: " + widgetDescription;
        if ((widget->focusPolicy() & Qt::TabFocus) == 0)
          violations << "no focus: " + widgetDescription;
      }
    }
    violations.removeDuplicates();
    QVERIFY2(violations.isEmpty(), qPrintable(violations.join('\n')));
  }

  void corruptSettingsReadAsDefaults() {
    QDir().mkpath(QFileInfo(getSettingsPath()).path());
    writeFile(getSettingsPath().toStdString(),
              "[General\n\xff\xfe\n[General]\ngeometry=@ByteArray(junk)\ndark=@Size(1)\n"
              "onThisComputer=true\nrecentFiles=@Invalid()\n");
    MainWindowDriver driver;
    QCOMPARE(driver.session().scene().view.theme, Theme::Light);
    QVERIFY(driver.session().selectedResult()->analysis);
  }
};

RAFTER_TEST(FirstRooflineTest)
#include "first_roofline_test.moc"
