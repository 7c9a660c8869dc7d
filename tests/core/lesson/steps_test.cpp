#include "core/lesson/steps.h"
#include "tests/core/lesson/lesson_fixtures.h"
#include "tests/support/test.h"

using namespace rafter;

class StepsTest : public QObject {
  Q_OBJECT

  // Steps A, B, C and D, of intensities 1/64, 1/4, 4 and 64.
  static Document makeFourStepDocument() {
    Document document;
    for (int i = 0; i < 4; ++i) {
      document.scene =
          test::makeSceneOnMachine("sx-9", {test::makeKernelAtIntensity(std::pow(16, i) / 64)});
      addStep(document);
      document.steps.back().title = std::string(1, static_cast<char>('A' + i));
    }
    return document;
  }

private slots:
  void moveKeepsCurrentStep() {
    for (int current = 0; current < 4; ++current)
      for (int from = 0; from < 4; ++from)
        for (int to = 0; to < 4; ++to) {
          Document document = makeFourStepDocument();
          goToStep(document, current);
          moveStep(document, from, to);
          QCOMPARE(document.steps[to].title[0], 'A' + from);
          QCOMPARE(findCurrentStep(document)->title[0], 'A' + current);
        }
  }

  void insertsStepAfterCurrent() {
    Document document = makeFourStepDocument();
    goToStep(document, 1);
    document.scene.view.ceilings = true;
    QVERIFY(isSceneModified(document));
    addStep(document);
    QCOMPARE(document.currentStep, 2);
    QVERIFY(document.steps[2].scene.view.ceilings && !document.steps[1].scene.view.ceilings);
    QVERIFY(!isSceneModified(document));
  }

  void removeShowsNextStepUnlessSceneModified() {
    Document document = makeFourStepDocument();
    goToStep(document, 1);
    removeStep(document, 1);
    QCOMPARE(findCurrentStep(document)->title, "C");
    document.scene.view.ceilings = true;
    removeStep(document, 1);
    QVERIFY(document.scene.view.ceilings && !document.currentStep);
  }

  void captureExcludesQuestionState() {
    Document document = makeFourStepDocument();
    document.steps[0].questionType = QuestionType::Position;
    document.scene.view.theme = Theme::Dark;
    goToStep(document, 0);
    QVERIFY(isQuestionOpen(document) && document.scene.view.acceptsGuess);
    QVERIFY(document.scene.view.theme == Theme::Dark);
    document.scene.view.guess = ChartNote{};
    QVERIFY(!isSceneModified(document));
    updateStep(document);
    QVERIFY(document.steps[0].scene.view.concealedKernelId == 0 &&
            !document.steps[0].scene.view.guess);
  }

  void unifiedAxesCoverEveryStep() {
    Document document = makeFourStepDocument();
    document.steps[1].hasOwnAxes = true;
    document.steps[2].scene.view.axes = AxisRanges{1, 4, 0.01, 1};
    std::vector<Results> results;
    results.reserve(document.steps.size());
    for (const LessonStep& step : document.steps)
      results.push_back(test::evaluateTestScene(step.scene));
    unifyAxes(document.steps, results);
    const AxisRanges axes = document.steps[0].scene.view.axes.value();
    QVERIFY(axes.left < 1.0 / 64 && axes.right > 64 && axes.bottom <= 0.01 && axes.top > 102.4);
    QVERIFY(document.steps[2].scene.view.axes == axes && document.steps[3].scene.view.axes == axes);
    QVERIFY(!document.steps[1].scene.view.axes);
  }

  void hostMachineReplacesOnlyPlaceholder() {
    Document document = makeFourStepDocument();
    document.steps[3].usesHostMachine = true;
    applyHostMachine(document, *preset("v100"));
    QCOMPARE(document.steps[0].scene.machine.id, "sx-9");
    QCOMPARE(document.scene.machine.id, "v100");
    QVERIFY(!isSceneModified(document));
  }
};

RAFTER_TEST(StepsTest)
#include "steps_test.moc"
