#include "core/lesson/steps.h"
#include "core/machine/presets.h"
#include "tests/support/lessons.h"
#include "tests/support/test.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/caches/cache_walk_view.h"
#include "ui/chart/animation_setting.h"
#include "ui/chart/roofline_view.h"
#include "ui/lesson/present/displays.h"
#include "ui/lesson/present/present.h"
#include "ui/lesson/present/presentation_window.h"

#include <QLabel>
#include <QPointer>
#include <QScreen>
#include <QSettings>
#include <QSlider>
#include <QTextEdit>

using namespace rafter;
using namespace rafter::test;

class PresentationWindowTest : public QObject {
  Q_OBJECT

  static void waitForPresentation(ui::PresentationWindow& presentation) {
    QVERIFY(QTest::qWaitFor(
        [&] { return presentation.isReady() && presentation.session().isIdle(); }, 60'000));
    QCoreApplication::processEvents();
  }

  static ui::PresentationWindow* openPresentation(MainWindowDriver& driver, int step = 0) {
    auto* presentation = static_cast<ui::PresentationWindow*>(
        ui::startPresentation(driver.session(), &driver.window(), step));
    waitForPresentation(*presentation);
    return presentation;
  }

  static void pressKey(ui::PresentationWindow* presentation, Qt::Key key) {
    QTest::keyClick(presentation->focusWidget(), key);
    waitForPresentation(*presentation);
  }

private slots:
  void initTestCase() { ui::setAnimationEnabled(false); }

  void storesDisplayChoiceInRafterDirectory() {
    ui::setPresentationScreen("HDMI-1");
    const QSettings stored(qEnvironmentVariable("XDG_CONFIG_HOME") + "/rafter/rafter.conf",
                           QSettings::IniFormat);
    QCOMPARE(stored.value("presenting/display").toString(), QString("HDMI-1"));
  }

  void respondsToClickerKeys() {
    MainWindowDriver driver(test::loadLesson("reading"));
    const QPointer<ui::PresentationWindow> presentation = openPresentation(driver);
    const Document& shown = presentation->session().document();
    QVERIFY(presentation->isFullScreen());
    pressKey(presentation, Qt::Key_PageDown);
    pressKey(presentation, Qt::Key_Space);
    QVERIFY(shown.currentStep == 2 && isQuestionOpen(shown));
    pressKey(presentation, Qt::Key_Right);
    QVERIFY(shown.currentStep == 2 && !isQuestionOpen(shown));
    pressKey(presentation, Qt::Key_PageUp);
    QCOMPARE(shown.currentStep, 1);

    pressKey(presentation, Qt::Key_B);
    QCOMPARE(presentation->grab().toImage().pixelColor(presentation->rect().center()),
             QColor(Qt::black));
    pressKey(presentation, Qt::Key_PageDown); // only ends the blank
    QCOMPARE(shown.currentStep, 1);
    const int undimmedLightness =
        presentation->grab().toImage().pixelColor(presentation->width() - 2, 300).lightness();
    pressKey(presentation, Qt::Key_S);
    QVERIFY(presentation->grab().toImage().pixelColor(presentation->width() - 2, 300).lightness() <
            undimmedLightness - 50);

    QTest::keyClick(presentation, Qt::Key_Escape);
    QTRY_VERIFY(presentation.isNull());
    QVERIFY(driver.session().document() == test::loadLesson("reading"));
  }

  void navigationDiscardsLiveEdits() {
    MainWindowDriver driver(test::loadLesson("counting"));
    ui::PresentationWindow* presentation = openPresentation(driver, 4);
    const Scene script = presentation->session().scene();
    auto* code = presentation->findChild<QTextEdit*>();
    // On a narrow screen, a click on the wrapped listing opens the editor.
    for (QWidget* widget : findEnabledWidgets<QWidget>(*presentation))
      if (widget->accessibleName() == "Code listing") QTest::mouseClick(widget, Qt::LeftButton);
    QVERIFY(code->isVisible());
    code->setFocus();
    QVERIFY(code->find("0.2 *"));
    QTest::keyClicks(code, "2 * 0.1 * now[i][j] + 2 *"); // spaces must not turn the page
    waitForPresentation(*presentation);
    VERIFY_CONTAINS(getLabelText(*presentation), "flops stay at 7");
    auto* slider = presentation->findChild<QSlider*>();
    slider->setFocus();
    pressKey(presentation, Qt::Key_Up);
    QVERIFY(presentation->session().selectedKernel()->sizes !=
            script.findKernel(script.selectedKernelId)->sizes);

    pressKey(presentation, Qt::Key_PageDown);
    pressKey(presentation, Qt::Key_PageUp);
    QVERIFY(presentation->session().scene() == script);
  }

  void acceptsKeyboardAnswerAndTracksTheme() {
    Document document = test::loadLesson("counting");
    document.scene.view.theme = Theme::Dark;
    MainWindowDriver driver(document);
    ui::PresentationWindow* presentation = openPresentation(driver, 1);
    QVERIFY(presentation->screen()
                ->grabWindow(presentation->winId())
                .toImage()
                .pixelColor(presentation->width() - 2, 2)
                .lightness() < 60);
    pressKey(presentation, Qt::Key_Tab);
    pressKey(presentation, Qt::Key_5);
    pressKey(presentation, Qt::Key_Return);
    VERIFY_CONTAINS(getLabelText(*presentation), "Right");
    pressKey(presentation, Qt::Key_Space);
    QCOMPARE(presentation->session().document().currentStep, 2);
    driver.session().editScene("Theme", [](Scene& scene) { scene.view.theme = Theme::Light; });
    QCOMPARE(presentation->session().scene().view.theme, Theme::Light);
  }

  void playsDetailViewAnimation() {
    Document document = test::loadLesson("counting");
    document.steps.front().scene.view.detail = DetailViewKind::CacheWalk;
    MainWindowDriver driver(document);
    ui::PresentationWindow* presentation = openPresentation(driver);
    const auto* positionSlider =
        presentation->findChild<ui::CacheWalkView*>()->findChild<QSlider*>();
    QTRY_VERIFY(positionSlider->value() > 0);
    const int first = positionSlider->value();
    pressKey(presentation, Qt::Key_P);
    QTRY_VERIFY(positionSlider->value() != first);
  }

  void autoFitStepsShareAxes() {
    Document document;
    for (const char* machine : {"opteron-x2", "v100"}) {
      document.scene.setMachine(*preset(machine));
      addStep(document);
    }
    MainWindowDriver driver(document);
    ui::PresentationWindow* presentation = openPresentation(driver);
    const auto* chart = presentation->findChild<ui::RooflineView*>();
    const AxisRanges first = chart->shownFigure().axes;
    pressKey(presentation, Qt::Key_PageDown);
    QCOMPARE(presentation->session().scene().machine.id, "v100");
    QVERIFY(chart->shownFigure().axes == first && first.top > 7068 && first.bottom < 17);
  }

  void presentsDocumentWithoutSteps() {
    MainWindowDriver driver({.scene = {.machine = *preset("sx-9")}});
    ui::PresentationWindow* presentation = openPresentation(driver);
    pressKey(presentation, Qt::Key_PageDown);
    QCOMPARE(presentation->findChild<ui::RooflineView*>()->size(), presentation->size());
  }
};

RAFTER_TEST(PresentationWindowTest)
#include "presentation_window_test.moc"
