#include "core/base/locale.h"
#include "core/lesson/numeric_question.h"
#include "core/lesson/step_export.h"
#include "core/lesson/steps.h"
#include "tests/core/lesson/lesson_fixtures.h"
#include "tests/support/test.h"

using namespace rafter;

class NumericQuestionTest : public QObject {
  Q_OBJECT

  // 1/3 flop/B, under roofs of 16 GFLOP/s and 16 GB/s.
  static LessonStep makeNumericStep(const std::string& expression, double tolerance = 0.05) {
    return {.title = "How much of {peak}?",
            .questionType = QuestionType::Numeric,
            .numericAnswer = NumericAnswer{expression, "%", tolerance},
            .scene = test::makeSceneOnMachine("opteron-x2-textbook",
                                              {test::makeKernelAtIntensity(1.0 / 3)})};
  }

  static Quiz buildNumericTestQuiz(const LessonStep& step) {
    return buildStepQuiz(step, step.scene, test::evaluateTestScene(step.scene)).value();
  }

private slots:
  void evaluatesUnroundedPlaceholders() {
    for (const auto& [expression, expected] :
         {std::pair{"100 * {bound} / {peak}", 100.0 / 3},
          {"{bound % peak}", 100.0 / 3},
          {"3*{intensity}", 1.0},
          {"min({peak}, 2 * {intensity * bandwidth}) - {bound#1}", 16.0 / 3},
          {"-{ridge}^2", -1.0}})
      VERIFY_WITHIN(buildNumericTestQuiz(makeNumericStep(expression)).fields.at(0).value, expected,
                    1e-14);
  }

  void hasPromptAndDerivation() {
    LessonStep step = makeNumericStep("100 * {bound} / {peak}");
    const Quiz quiz = buildNumericTestQuiz(step);
    QCOMPARE(quiz.prompt, "How much of 16?");
    QCOMPARE(quiz.derivation.size(), 3U);
    QCOMPARE(quiz.derivation.back().text, "100 * 5.333 / 16");
    QCOMPARE(quiz.derivation.back().value, "33.3 %");
    step.prompt = "On {cores} core?";
    QCOMPARE(buildNumericTestQuiz(step).prompt, "On 1 core?");
  }

  void refersToStepKernelWhileAnotherIsSelected() {
    const LessonStep step = makeNumericStep("{bound}");
    Scene scene = step.scene;
    scene.addKernel(test::makeKernelAtIntensity(8));
    VERIFY_WITHIN(buildStepQuiz(step, scene, test::evaluateTestScene(scene))->fields[0].value,
                  16.0 / 3, 1e-14);
  }

  void rateUnitIgnoresChartUnits() {
    LessonStep step = makeNumericStep("{bound}");
    step.scene = test::makeSceneOnMachine("opteron-x2-textbook", {test::makeFloatStencil()});
    step.scene.view.countIterations = true;
    VERIFY_WITHIN(buildNumericTestQuiz(step).fields[0].value, 16 * 5.0 / 12, 0.002);
  }

  void ratioIgnoresChartUnits() {
    // 12 B for each iteration, with 5 flops in kernel 1 and 1 flop in kernel 2.
    Kernel sum = test::makeFloatStencil();
    sum.sizes.clear();
    std::get<KernelSource>(sum.definition).text =
        "void f(float *x, float *y) { for (long i = 0; i < 100000000; i++) y[i] = 2 * x[i]; }";
    for (const char* expression : {"{bound#1 / bound#2}", "{bound#1} / {bound#2}"}) {
      LessonStep step = makeNumericStep(expression);
      step.scene = test::makeSceneOnMachine("opteron-x2-textbook", {test::makeFloatStencil(), sum});
      step.scene.view.countIterations = true;
      VERIFY_WITHIN(buildNumericTestQuiz(step).fields[0].value, 5, 0.005);
    }
  }

  void localizesLiteralsAndArgumentSeparators() {
    const LessonStep step = makeNumericStep("min({peak}, 1.250 * {bound})");
    QCOMPARE(buildNumericTestQuiz(step).derivation.back().text, "min(16, 1.250 * 5.333)");
    const ScopedLocale scope("de");
    const Quiz quiz = buildNumericTestQuiz(step);
    QCOMPARE(quiz.derivation.back().text, "min(16; 1,250 * 5,333)");
    VERIFY_WITHIN(quiz.fields[0].value, 20.0 / 3, 1e-14);
  }

  void gradesWithinTolerance() {
    const auto isCorrect = [](const char* expression, double tolerance, const char* text) {
      const Quiz quiz = buildNumericTestQuiz(makeNumericStep(expression, tolerance));
      const AnswerField& field = quiz.fields[0];
      return gradeText(field, *text == '\0' ? formatAnswer(field) : text).kind ==
             Grade::Kind::Correct;
    };
    QVERIFY(isCorrect("{bound % peak}", 0.05, "32 %"));
    QVERIFY(!isCorrect("{bound % peak}", 0.01, "32"));
    QVERIFY(isCorrect("-{bound}", 0.05, "-5.3"));
    QVERIFY(!isCorrect("-{bound}", 0.05, "5.3"));
    QVERIFY(isCorrect("{peak} - 16", 0.05, "0"));
    QVERIFY(isCorrect("0.1 + 0.2", 0, "0.3"));
    QVERIFY(isCorrect("{bound}", 1e-5, "")); // the answer as it is shown
  }

  void rejectsInvalidExpressions() {
    for (const auto& [expression, expected] : {std::pair{"", "Type the answer"},
                                               {"2 * {speed}", "{speed} is not a placeholder"},
                                               {"2 * {peak", "{peak is not a placeholder"},
                                               {"{binds}", "{binds} is text"},
                                               {"{cache:L3}", "{cache:L3} has no value"},
                                               {"{peak} * n", "{size:n}"},
                                               {"{peak} *", "it is incomplete"},
                                               {"2{peak}", "an operator such as * is missing"},
                                               {"1 / ({peak} - 16)", "1 / (16 - 16)"}}) {
      const LessonStep step = makeNumericStep(expression);
      const Results results = test::evaluateTestScene(step.scene);
      QVERIFY2(!buildStepQuiz(step, step.scene, results), expression);
      VERIFY_CONTAINS(buildNumericQuiz(step, step.scene, results).error(), expected);
      VERIFY_CONTAINS(test::captureErrorMessage([&] { validateStep(step, results, 4); }),
                      "step 4 has no answer");
    }
  }
};

RAFTER_TEST(NumericQuestionTest)
#include "numeric_question_test.moc"
