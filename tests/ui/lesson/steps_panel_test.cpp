#include "core/lesson/steps.h"
#include "core/machine/presets.h"
#include "tests/support/lessons.h"
#include "tests/support/test.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/chart/animation_setting.h"
#include "ui/chart/roofline_view.h"
#include "ui/lesson/lesson_menu.h"
#include "ui/lesson/step_navigation.h"
#include "ui/lesson/steps_panel.h"

#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

#include <algorithm>

using namespace rafter;
using namespace rafter::test;

class StepsPanelTest : public QObject {
  Q_OBJECT

private slots:
  void initTestCase() { ui::setAnimationEnabled(false); }

  void addsRenamesReordersUpdatesAndDeletesSteps() {
    MainWindowDriver driver({.scene = {.machine = *preset("opteron-x2")}});
    const std::vector<LessonStep>& steps = driver.session().document().steps;
    QVERIFY(!driver.window().findChild<ui::StepsPanel*>()->isVisible());
    for (const char* title : {"First", "<b>Second</b>"}) {
      driver.triggerAction("Add step");
      QTest::keyClicks(driver.window().focusWidget(), title);
    }
    QTest::keyClicks(driver.getWidget<QPlainTextEdit>("Step caption"), "<i>{peak}</i>");
    driver.clickWidget("Move step earlier");
    QCOMPARE(steps.at(0).title, "<b>Second</b>");
    QCOMPARE(steps.at(1).title, "First");

    driver.session().editScene("Machine", [](Scene& scene) { scene.setMachine(*preset("sx-9")); });
    driver.clickWidget("Update step");
    QCOMPARE(steps[0].scene.machine.id, "sx-9");
    driver.clickWidget("Edit the steps");
    const auto* caption = driver.window().findChild<QLabel*>("caption");
    QCOMPARE(caption->text(), "<i>102.4</i>");
    QCOMPARE(caption->textFormat(), Qt::PlainText);

    driver.clickWidget("Edit the steps");
    driver.clickWidget("Delete step");
    QCOMPARE(steps.size(), 1U);
    QCOMPARE(driver.session().scene().machine.id, "opteron-x2");
    driver.session().undo();
    QCOMPARE(steps.size(), 2U);
  }

  void editsNumericQuestionAndVariantRanges() {
    MainWindowDriver driver(test::loadLesson("reading"));
    ui::showStep(driver.session(), 1); // 0.25 flop/B, under roofs of 16 GFLOP/s and 16 GB/s
    driver.waitUntilIdle();
    driver.clickWidget("Edit the steps");
    QTest::keyClick(driver.getWidget<QComboBox>("Question"), Qt::Key_End);
    VERIFY_CONTAINS(driver.getLabelText(), "Type the answer as an expression");
    auto* expression = driver.getWidget<QLineEdit>("Answer expression");
    QTest::keyClicks(expression, "100 * {bound} /");
    VERIFY_CONTAINS(driver.getLabelText(), "it is incomplete");
    QTest::keyClicks(expression, " {peak}");
    QTest::keyClicks(driver.getWidget<QLineEdit>("Unit"), "%");
    VERIFY_CONTAINS(driver.getLabelText(), "Answer: 25 %");
    auto* tolerance = driver.getWidget<QLineEdit>("Tolerance in percent");
    tolerance->selectAll();
    QTest::keyClicks(tolerance, "10");
    const auto getStep = [&] { return driver.session().document().steps.at(1); };
    QVERIFY(getStep().numericAnswer == (NumericAnswer{"100 * {bound} / {peak}", "%", 0.1}));

    auto* ranges = driver.getWidget<QLineEdit>("Ranges of the worksheet variants");
    QTest::keyClicks(ranges, "threads = 1:4");
    VERIFY_CONTAINS(driver.getLabelText(), "draw from 4 combinations");
    QTest::keyClicks(ranges, "; n=2");
    VERIFY_CONTAINS(driver.getLabelText(), "the kernel has no parameter n");
    driver.session().undo();
    QVERIFY(!getStep().variantRanges && ranges->text().isEmpty());

    driver.clickWidget("Edit the steps");
    driver.waitUntilIdle();
    QTest::keyClicks(driver.getWidget<QLineEdit>("Answer"), "23\r");
    VERIFY_CONTAINS(driver.getLabelText(), "Right.");
  }

  void typedAnswerReportsCommonMistake() {
    MainWindowDriver driver(test::loadLesson("counting"));
    driver.clickWidget("Next step");
    QVERIFY(driver.session().selectedResult()->analysis == nullptr);
    QVERIFY(driver.getLabelText().find("0.25") == std::string::npos);
    driver.clickWidget("Check");
    VERIFY_CONTAINS(driver.getLabelText(), "Make a prediction first");

    QTest::keyClicks(driver.getWidget<QLineEdit>("Flops"), "5");
    QTest::keyClicks(driver.getWidget<QLineEdit>("Bytes read"), "24");
    auto* intensity = driver.getWidget<QLineEdit>("Intensity");
    QTest::keyClicks(intensity, "a quarter\r");
    VERIFY_CONTAINS(driver.getLabelText(), "Intensity: Type a number");
    intensity->selectAll();
    QTest::keyClicks(intensity, "0,25\r");

    const std::string shown = driver.getLabelText();
    QCOMPARE(QString::fromStdString(shown).count("Right."), 2);
    VERIFY_CONTAINS(shown, "That includes the store");
    VERIFY_CONTAINS(shown, "That is 5 flop for 20 B");
    QVERIFY(!driver.session().isModified());
  }

  void gradesClickedPrediction() {
    MainWindowDriver driver(test::loadLesson("reading"));
    ui::showStep(driver.session(), 2);
    driver.waitUntilIdle();
    auto* chart = driver.window().findChild<ui::RooflineView*>();
    const auto showsTheKernel = [&] {
      return std::ranges::count(chart->shownFigure().markers, 2, &figure::Marker::kernel) > 0;
    };
    QVERIFY(!showsTheKernel());
    QTest::mouseClick(chart, Qt::LeftButton, {}, chart->mapToWidget({0.54, 15.5}).toPoint());
    driver.clickWidget("Check");
    const std::string shown = driver.getLabelText();
    QCOMPARE(QString::fromStdString(shown).count("Right."), 1);
    VERIFY_CONTAINS(shown, "That is the peak");
    QVERIFY(showsTheKernel());
    QVERIFY(!driver.session().isModified());
  }

  void choiceSubmitsImmediately() {
    MainWindowDriver driver(test::loadLesson("ceilings"));
    ui::showStep(driver.session(), 3);
    driver.waitUntilIdle();
    driver.clickWidget("Memory latency");
    VERIFY_CONTAINS(driver.getLabelText(), "the slope is a bandwidth");
  }

  void menuListsEveryLesson() {
    MainWindowDriver driver(
        {.scene = {.machine = *preset("sx-9"), .view = {.theme = Theme::Dark}}});
    auto* menu = driver.window().findChild<ui::LessonMenu*>();
    std::optional<Document> chosen;
    connect(menu, &ui::LessonMenu::lessonChosen, [&](const Document& lesson) { chosen = lesson; });
    menu->popup({});
    menu->actions().at(7)->trigger();
    QCOMPARE(chosen.value().title, "Measure your own computer");
    QVERIFY(chosen->currentStep == 0 && chosen->scene.view.theme == Theme::Dark);
  }
};

RAFTER_TEST(StepsPanelTest)
#include "steps_panel_test.moc"
