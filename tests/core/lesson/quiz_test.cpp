#include "core/base/locale.h"
#include "core/lesson/quiz.h"
#include "core/lesson/steps.h"
#include "tests/core/lesson/lesson_fixtures.h"
#include "tests/support/test.h"

using namespace rafter;

class QuizTest : public QObject {
  Q_OBJECT

  static std::optional<Quiz> buildTestQuiz(const Kernel& kernel, QuestionType ask) {
    const Results results =
        test::evaluateTestScene(test::makeSceneOnMachine("opteron-x2", {kernel}));
    return buildQuiz(ask, kernel.name, *results.at(1).analysis);
  }

private slots:
  void gradesStencilAnswers_data() {
    QTest::addColumn<int>("ask");
    QTest::addColumn<int>("blank");
    QTest::addColumn<QString>("typed");
    QTest::addColumn<QString>("message");
    const auto row = [](QuestionType ask, int blank, const char* typed, const char* message) {
      QTest::addRow("%d %d %s", static_cast<int>(ask), blank, typed)
          << static_cast<int>(ask) << blank << typed << message;
    };
    row(QuestionType::Counts, 0, "5", "Right");
    row(QuestionType::Counts, 0, " 5 flop ", "Right");
    row(QuestionType::Counts, 0, "4", "left out the multiplication");
    row(QuestionType::Counts, 0, "9", "Too high");
    row(QuestionType::Counts, 0, "five", "Type a number");
    row(QuestionType::Counts, 1, "24", "Right");
    row(QuestionType::Counts, 1, "20", "forgot the store");
    row(QuestionType::Counts, 1, "6", "elements");
    row(QuestionType::Counts, 1, "48", "floats");
    row(QuestionType::Counts, 1, "23", "Too low");
    row(QuestionType::Counts, 1, "-24", "Too low");
    row(QuestionType::Counts, 2, "5/24", "Right");
    row(QuestionType::Counts, 2, "0,21", "Right");
    row(QuestionType::Counts, 2, "0,25", "forgot the store");
    row(QuestionType::Counts, 2, "1/4", "forgot the store");
    row(QuestionType::Counts, 2, "4.8", "inverted the ratio");
    row(QuestionType::Traffic, 0, "12", "Right");
    row(QuestionType::Traffic, 0, "8", "forgot write-allocate");
    row(QuestionType::Traffic, 0, "4", "forgot the store");
    row(QuestionType::Traffic, 0, "24", "as written");
    row(QuestionType::Traffic, 1, "0.625", "forgot write-allocate");
    row(QuestionType::Traffic, 1, "2.4", "inverted the ratio");
    row(QuestionType::Rate, 0, "6.25", "Right");
    row(QuestionType::Rate, 0, "6,250", "“6,250” could mean 6.25 or 6250");
    row(QuestionType::Rate, 0, "17.6", "That is the peak");
    row(QuestionType::Rate, 0, "9.4", "forgot write-allocate");
  }

  void gradesStencilAnswers() {
    QFETCH(int, ask);
    QFETCH(int, blank);
    QFETCH(QString, typed);
    QFETCH(QString, message);
    const Quiz quiz =
        buildTestQuiz(test::makeFloatStencil(), static_cast<QuestionType>(ask)).value();
    VERIFY_CONTAINS(gradeText(quiz.fields.at(blank), typed.toStdString()).message,
                    message.toStdString());
  }

  void gradingUsesCountRule() {
    Kernel kernel = test::makeFloatStencil();
    kernel.options.rule = CountRule::LoadsOnly;
    const Quiz quiz = buildTestQuiz(kernel, QuestionType::Counts).value();
    for (const char* typed : {"0.25", "0,25", "1/4"})
      QVERIFY(gradeText(quiz.fields[2], typed).kind == Grade::Kind::Correct);
    VERIFY_CONTAINS(gradeText(quiz.fields[1], "24").message, "includes the store");
  }

  void acceptsTranslatedAndEnglishIntensityUnit() {
    const ScopedLocale german("de");
    const Quiz quiz =
        buildTestQuiz(test::makeKernelAtIntensity(0.5), QuestionType::Position).value();
    for (const char* typed : {"0,5 Flop/Byte", "0,5 flop/B"})
      QVERIFY2(gradeText(quiz.fields[0], typed).kind == Grade::Kind::Correct, typed);
  }

  void acceptsMistakeThatEqualsAnswer() {
    const Quiz quiz = buildTestQuiz(test::makeKernelAtIntensity(1), QuestionType::Position).value();
    QVERIFY(gradeText(quiz.fields[0], "1").kind == Grade::Kind::Correct);
  }

  void detectsOmittedMinimum() {
    const Quiz quiz = buildTestQuiz(test::makeKernelAtIntensity(4), QuestionType::Rate).value();
    VERIFY_CONTAINS(quiz.prompt, "4 flop/B");
    VERIFY_CONTAINS(gradeText(quiz.fields[0], "60").message, "lower of the two");
  }

  void explainsLatencyDistractor() {
    const AnswerField choice =
        buildTestQuiz(test::makeKernelAtIntensity(0.5), QuestionType::Binding).value().fields.at(0);
    QCOMPARE(formatAnswer(choice), "DRAM bandwidth");
    QVERIFY(gradeValue(choice, choice.value, 0).kind == Grade::Kind::Correct);
    QVERIFY(gradeValue(choice, 0, 0).kind == Grade::Kind::KnownMistake);
    VERIFY_CONTAINS(gradeValue(choice, 2, 0).message, "the slope is a bandwidth");
  }

  void trafficDerivationListsComponents() {
    const Quiz quiz = buildTestQuiz(test::makeFloatStencil(), QuestionType::Traffic).value();
    std::string derivationText;
    for (const DerivationLine& line : quiz.derivation)
      derivationText += line.text + ": " + line.value + "; ";
    VERIFY_CONTAINS(derivationText, "Read: 4 B; Fetched before a store: 4 B; Written back: 4 B;");
  }

  // 2 flop/B × 1794 GB/s, under a peak of 9700 GFLOP/s.
  void rateFieldHasPrefixOfChartLabel() {
    const Results results = test::evaluateTestScene(
        test::makeSceneOnMachine("a100-80", {test::makeKernelAtIntensity(2)}));
    const AnswerField field =
        buildQuiz(QuestionType::Rate, "K", *results.at(1).analysis).value().fields.at(0);
    QCOMPARE(field.unit, "TFLOP/s");
    QCOMPARE(formatAnswer(field), "3.588 TFLOP/s");
    for (const char* typed : {"3.6", "3.588 TFLOP/s", "3588 GFLOP/s"})
      QVERIFY2(gradeText(field, typed).kind == Grade::Kind::Correct, typed);
    QVERIFY(gradeText(field, "9.7").kind == Grade::Kind::KnownMistake);
    QVERIFY(gradeText(field, "3.6 GFLOP/s").kind == Grade::Kind::Incorrect);
  }

  void omitsUnanswerableQuestion() {
    for (const QuestionType ask : {QuestionType::Counts, QuestionType::Traffic,
                                   QuestionType::InitiationInterval, QuestionType::None})
      QVERIFY(!buildTestQuiz(test::makeKernelAtIntensity(1), ask));
    QVERIFY(!buildTestQuiz(*makeGalleryKernel("copy"), QuestionType::Position));
  }

  void initiationIntervalQuestionNamesItsLoop() {
    const Scene scene =
        test::makeSceneOnMachine("fpga-opencl-2018", {*makeGalleryKernel("running_total")});
    const Results results = test::evaluateTestScene(scene);
    const Quiz quiz =
        buildStepQuiz({.questionType = QuestionType::InitiationInterval, .scene = scene}, scene,
                      results)
            .value();
    VERIFY_CONTAINS(quiz.prompt, "loop over col, line 7");
    const AnswerField& field = quiz.fields.at(0);
    QCOMPARE(formatMessage(field.label), "II of the loop over col, line 7");
    QVERIFY(gradeText(field, "1").kind == Grade::Kind::Correct);
    QCOMPARE(formatMessage(gradeText(field, "2").message),
             "That is the II of the loop over row, line 6.");
    VERIFY_CONTAINS(quiz.derivation.at(0).text, "line 7 can start an iteration in every cycle");
    VERIFY_CONTAINS(quiz.derivation.at(1).text, "line 6 starts an iteration only every 2 cycles");
    VERIFY_CONTAINS(quiz.derivation.at(2).text, "to drain");
  }

  void asksNoInitiationIntervalOfNdRangeKernel() {
    const Kernel kernel{.definition =
                            KernelSource{.text = "kernel void k(global float *x) { for (int "
                                                 "i = 0; i < 99; i++) "
                                                 "x[get_global_id(0)] += i; }"}};
    const Results results =
        test::evaluateTestScene(test::makeSceneOnMachine("fpga-opencl-2018", {kernel}));
    QVERIFY(results.at(1).analysis->pipeline);
    QVERIFY(!buildQuiz(QuestionType::InitiationInterval, "k", *results.at(1).analysis));
  }

  // 12 B an iteration at 15 GB/s.
  void positionQuestionUsesUnitsOfChart() {
    Scene scene = test::makeSceneOnMachine("opteron-x2", {test::makeFloatStencil()});
    scene.view.countIterations = true;
    const Quiz quiz = buildStepQuiz({.questionType = QuestionType::Position, .scene = scene}, scene,
                                    test::evaluateTestScene(scene))
                          .value();
    QVERIFY(gradeText(quiz.fields.at(0), "1/12").kind == Grade::Kind::Correct);
    QCOMPARE(formatAnswer(quiz.fields.at(1)), "1.25 billion iterations/s");
  }
};

RAFTER_TEST(QuizTest)
#include "quiz_test.moc"
