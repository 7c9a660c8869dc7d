#include "core/base/locale.h"
#include "core/lesson/library.h"
#include "core/lesson/worksheet/number_literals.h"
#include "core/lesson/worksheet/worksheet.h"
#include "tests/core/lesson/lesson_fixtures.h"
#include "tests/support/lessons.h"
#include "tests/support/test.h"

#include <QRegularExpression>

#include <random>
#include <set>

using namespace rafter;

class WorksheetTest : public QObject {
  Q_OBJECT

  static Worksheet buildTestWorksheet(const std::vector<LessonStep>& steps,
                                      const WorksheetOptions& options = {}) {
    static Parser parser;
    static NestCache nests(parser);
    const SceneEvaluator evaluate = [](const Scene& scene) { return evaluateScene(scene, nests); };
    std::vector<Results> results;
    results.reserve(steps.size());
    for (const LessonStep& step : steps)
      results.push_back(step.questionType == QuestionType::None ? Results{} : evaluate(step.scene));
    return buildWorksheet(steps, results, options, evaluate);
  }

  static std::vector<LessonStep> getLessonSteps(const char* id) {
    return test::loadLesson(id).steps;
  }

  // All that a student reads, apart from the code.
  static std::string formatSheetText(const SheetQuestion& question) {
    std::vector<GivenGroup> groups = question.givens.kernels;
    groups.push_back(question.givens.machine);
    std::string text = question.quiz.prompt + "\n";
    for (const GivenGroup& group : groups)
      for (const std::string& fact : formatMessages(group.facts)) text.append(fact).append("\n");
    return QString::fromStdString(text + formatMessage(joinSentences(question.givens.rules)))
        .remove(QChar::Nbsp)
        .toStdString();
  }

  static double readNumber(const SheetQuestion& question, const QString& pattern) {
    return QRegularExpression(pattern)
        .match(QString::fromStdString(formatSheetText(question)))
        .captured(1)
        .toDouble();
  }

  static LessonStep makeStencilStep(QuestionType type, const VariantRanges& ranges) {
    return {.questionType = type,
            .variantRanges = ranges,
            .scene = test::makeSceneOnMachine("opteron-x4", {test::makeFloatStencil()})};
  }

private slots:
  void statesFactsAndOmitsAnswers_data() {
    QTest::addColumn<QString>("id");
    QTest::addColumn<std::size_t>("number");
    QTest::addColumn<QStringList>("facts");
    QTest::addColumn<QString>("answer");
    const auto row = [](const char* id, std::size_t number, const QStringList& facts,
                        const char* answer) {
      QTest::addRow("%s %zu", id, number) << id << number << facts << answer;
    };
    row("reading", 3, {"0.5 flop/B", "Peak: 16 GFLOP/s", "DRAM = 16 GB/s"}, "8 GFLOP");
    row("reading", 7, {"call: 4000000000", "call: 1000000000", "DRAM: 4000000000"}, "flop/B");
    row("counting", 2, {"loads only", "one flop", "registers"}, "20");
    row("counting", 4, {"loads and the stores"}, "24");
    row("operational", 4, {"cols = 12000", "20 MiB, lines of 64 B", "Write-allocate:"}, "12 B");
    row("operational", 5, {"no write-allocate", "1 of 8 cores", "FP32: 43.2", "DRAM = 17.4"},
        "0.625");
    row("blocking", 6, {"n = 2000", "2 MiB", "Peak: 9.2", "start empty"}, "0.25");
    row("machines", 7, {"FP64: 9700", "DRAM = 1794", "1.64 flop/B"}, "2942");
    row("pipelines", 2, {"float (+ −) 6", "global load 160"}, "II");
    row("pipelines", 5, {"global store 160", "depends on it: 4", "240 MHz", "19.2 GB/s"}, "324");
    row("measuring", 4, {"n = ", "Write-allocate:", "1 of 8 cores"}, "0.0625");
    row("coalescing", 1, {"Intensity at DRAM", "DRAM = 4800", "FP32: 66900"}, "Compute");
    row("learning", 2, {"2*B*D*F", "B = 64", "F = 16384", "DRAM = 3350"}, "63.5");
    row("fusion", 2, {"temporary array", "Write-allocate:", "1 of 8 cores"}, "flop/B");
  }

  void statesFactsAndOmitsAnswers() {
    QFETCH(QString, id);
    QFETCH(std::size_t, number);
    QFETCH(QStringList, facts);
    QFETCH(QString, answer);
    const Worksheet worksheet =
        buildTestWorksheet(getLessonSteps(qPrintable(id)), {.range = {number, number}});
    const std::string text = formatSheetText(*worksheet.variants.at(0).at(0));
    for (const QString& fact : facts) VERIFY_CONTAINS(text, fact.toStdString());
    QVERIFY2(!text.contains(answer.toStdString()), text.c_str());
  }

  void statesWhatTheCodeDoesNotShow() {
    const auto formatSheet = [](QuestionType type, const char* machine,
                                const KernelSource& source) {
      const Kernel kernel{.name = "K", .definition = source, .sizes = {{"n", 1'000'000}}};
      return formatSheetText(
          *buildTestWorksheet(
               {{.questionType = type, .scene = test::makeSceneOnMachine(machine, {kernel})}})
               .variants[0][0]);
    };
    const std::string scale = "void f(int n, REAL *x) { for (int i = 0; i < n; i++) x[i] *= 2; }";
    VERIFY_CONTAINS(
        formatSheet(QuestionType::Counts, "sx-9", {.text = scale, .defines = {{"REAL", "float"}}}),
        "REAL = float");
    VERIFY_CONTAINS(formatSheet(QuestionType::Counts, "sx-9",
                                {.text = "#include \"real.h\"\n" + scale,
                                 .headers = {{"real.h", "typedef float REAL;"}}}),
                    "Bytes of an element: x: 4");
    VERIFY_CONTAINS(formatSheet(QuestionType::Counts, "sx-9",
                                {.text = "for (int i = 0; i < n; i++) a[i] += 1;\nfor (int i = 0; "
                                         "i < n; i++) b[i] = a[i] * a[i] + 1;"}),
                    "all innermost loops");
    const std::string gpuSheet =
        formatSheet(QuestionType::Position, "a100-80",
                    {.text = "__global__ void f(int n, float *x) { int i = blockIdx.x * blockDim.x "
                             "+ threadIdx.x; if (i < n) x[i] *= 2; }"});
    VERIFY_CONTAINS(gpuSheet, "what the previous call left");
    VERIFY_CONTAINS(gpuSheet, "no stated bandwidth");
  }

  // An independent solution, from the printed numbers alone.
  void keyMatchesSolutionFromSheet() {
    const Worksheet layers = buildTestWorksheet(getLessonSteps("learning"), {.variantCount = 20});
    for (const SheetVariant& variant : layers.variants) {
      const SheetQuestion& question = *variant[0];
      const double b = readNumber(question, R"(Sizes: B = (\d+))");
      const double d = readNumber(question, R"(D = (\d+))");
      const double f = readNumber(question, R"(F = (\d+))");
      const double intensity = b * d * f / (b * d + d * f + b * f);
      VERIFY_WITHIN(question.quiz.fields.at(0).value, intensity, 1e-9);
      VERIFY_WITHIN(question.quiz.fields.at(1).value,
                    std::min(readNumber(question, R"(([\d.]+) GFLOP/s)"),
                             intensity * readNumber(question, R"(DRAM = ([\d.]+) GB/s)")),
                    0.001);
    }
    // Three rows of doubles and one of output must fit, or else two more rows are read.
    const Worksheet stencils =
        buildTestWorksheet(getLessonSteps("blocking"), {.range = {3, 3}, .variantCount = 20});
    std::set<bool> outcomes;
    for (const SheetVariant& variant : stencils.variants) {
      const bool fits = 4 * 8 * readNumber(*variant[0], R"(cols = (\d+))") <
                        readNumber(*variant[0], R"(L3.*: ([\d.]+) MiB)") * 1024 * 1024;
      VERIFY_WITHIN(variant[0]->quiz.fields.at(0).value, fits ? 24 : 40, 0.01);
      outcomes.insert(fits);
    }
    QCOMPARE(outcomes.size(), 2U);
  }

  void drawsFollowStandardEngine() {
    const LessonStep step =
        makeStencilStep(QuestionType::Counts, {.parameters = {{"rows", "101:200"}}});
    std::seed_seq sequence{7, 1};
    std::mt19937_64 engine(sequence);
    const Worksheet worksheet = buildTestWorksheet({step}, {.variantCount = 5, .seed = 7});
    QCOMPARE(worksheet.variants[0][0]->sizes.at("rows"), 101 + std::int64_t(engine() % 100));
    const std::string csv = exportAnswerKeyCsv(worksheet);
    QVERIFY(exportAnswerKeyCsv(buildTestWorksheet({step}, {.variantCount = 9, .seed = 7}))
                .starts_with(csv));
    QVERIFY(exportAnswerKeyCsv(buildTestWorksheet({step}, {.variantCount = 5, .seed = 8})) != csv);
  }

  void repeatsVariantsOnlyWhenExhausted() {
    const LessonStep step =
        makeStencilStep(QuestionType::Counts, {.parameters = {{"rows", "10,20,30"}}});
    const Worksheet worksheet = buildTestWorksheet({step, step}, {.variantCount = 10});
    std::set<std::pair<std::int64_t, std::int64_t>> draws;
    for (std::size_t index = 0; index < 9; ++index)
      draws.emplace(worksheet.variants[index][0]->sizes.at("rows"),
                    worksheet.variants[index][1]->sizes.at("rows"));
    QCOMPARE(draws.size(), 9U);
    VERIFY_CONTAINS(worksheet.notes, "only 9 different variants");
  }

  void skipsDrawsWithNoAnswer() {
    // The EPYC has no FP32 peak, and the SX-9 has one core.
    LessonStep step =
        makeStencilStep(QuestionType::Rate, {.parameters = {{"threads", "2"}},
                                             .machines = {"epyc-7452", "sx-9", "opteron-x2"}});
    const Worksheet worksheet = buildTestWorksheet({step}, {.variantCount = 3});
    for (const SheetVariant& variant : worksheet.variants)
      QCOMPARE(variant[0]->machineId, "opteron-x2");
    VERIFY_CONTAINS(worksheet.notes, "skipped 2 of 3 draws");

    // Four rows of 131,072 floats are exactly the 2 MiB of L3.
    step = makeStencilStep(QuestionType::Traffic, {.parameters = {{"cols", "131072"}}});
    step.scene.threads = 1;
    VERIFY_CONTAINS(
        test::captureErrorMessage([&] { buildTestWorksheet({step}, {.variantCount = 1}); }),
        "step 1 give no usable question");
  }

  void replacesWordingThatVariantsFalsify() {
    const auto getPrompt = [](const char* prompt, const VariantRanges& ranges) {
      LessonStep step = makeStencilStep(QuestionType::Traffic, ranges);
      step.prompt = prompt;
      step.caption = "So it is 12 B.";
      const auto question = buildTestWorksheet({step}, {.variantCount = 1}).variants[0][0];
      return question->quiz.prompt + question->caption;
    };
    const std::string standard = "How many bytes does one iteration move to and from DRAM?";
    const VariantRanges shortRows{.parameters = {{"cols", "5000"}}};
    const VariantRanges otherMachine{.machines = {"xeon-e5-2680"}};
    QCOMPARE(getPrompt("Rows of {size:cols} on an Opteron?", shortRows),
             "Rows of 5000 on an Opteron?");
    QCOMPARE(getPrompt("Rows of 6,000?", shortRows), standard);
    QCOMPARE(getPrompt("On an Opteron?", otherMachine), standard);
    QCOMPARE(getPrompt("With {cache:L3}?", otherMachine), "With 20 MiB?");
    QCOMPARE(getPrompt("With {cache:L3}?", {.machines = {"opteron-x2"}}), standard);
    QCOMPARE(getPrompt("On all cores?", {.parameters = {{"threads", "2"}}}), standard);
    QCOMPARE(getPrompt("The rows fit.", {.parameters = {{"cols", "1e6"}}}), standard);
    QCOMPARE(getPrompt("6000?", {.parameters = {{"cols", "6000"}}}), "6000?So it is 12 B.");

    LessonStep step = makeStencilStep(QuestionType::Numeric, shortRows);
    step.numericAnswer = NumericAnswer{"{time}", "s"};
    step.prompt = "How long do 6000 columns take?";
    VERIFY_CONTAINS(
        test::captureErrorMessage([&] { buildTestWorksheet({step}, {.variantCount = 1}); }),
        "contains “6000”");
  }

  void promptOmitsAnswerToOtherQuestion() {
    LessonStep rate = makeStencilStep(QuestionType::Rate, {});
    rate.prompt = "It moves {moved} B. How fast?";
    QCOMPARE(buildTestWorksheet({rate}).variants[0][0]->quiz.prompt, "It moves 12 B. How fast?");
    const Worksheet both = buildTestWorksheet({makeStencilStep(QuestionType::Traffic, {}), rate});
    QVERIFY(!formatSheetText(*both.variants[0][1]).contains("12 B"));
  }

  void parsesNumberLiterals() {
    const std::pair<const char*, std::vector<double>> cases[] = {
        {"n = 100 000 000?", {1e8}},
        {"100\u00a0000\u202f000", {1e8}},
        {"6,000 or 6.000.", {6000, 6000}},
        {"1e8, 1,5E+8 and 1.250e3", {1e8, 1.5e8, 1250}},
        {"2^20, 2**10, 10⁸", {1048576, 1024, 1e8}},
        {"2 × 10^8", {2, 1e8, 2e8}},
        {"60x70", {60, 70, 4200}},
        {"6000², 6000,8000, 2 6000, 6000 100", {6000, 6000, 8000, 2, 6000, 6000, 100}},
        {"0.5 or 7", {0.5, 7}},
        {"100 million points", {1e8, 100}},
        {"1,5 Mio. Punkte", {1.5e6, 1.5}},
        {"2亿个点", {2e8, 2}},
        {"64K or 4 MiB", {64'000, 65'536, 4}},
        {"FP32 in 2D", {}}};
    for (const auto& [text, expected] : cases)
      QVERIFY2(std::ranges::equal(listNumberLiterals(text), expected, {}, &NumberLiteral::value),
               text);
  }

  void detectsReplacedSizeInEveryNotation() {
    LessonStep step = makeStencilStep(QuestionType::Numeric, {.parameters = {{"cols", "5000"}}});
    step.numericAnswer = NumericAnswer{"{time}", "s"};
    for (const char* literal : {"6 000", "6\u00a0000", "6\u202f000", "6e3", "6 * 10^3"}) {
      step.prompt = std::string("For cols = ").append(literal).append("?");
      VERIFY_CONTAINS(
          test::captureErrorMessage([&] { buildTestWorksheet({step}, {.variantCount = 1}); }),
          std::string("“").append(literal).append("”"));
    }
    step.prompt = "For 6 000 000 calls?";
    QCOMPARE(buildTestWorksheet({step}, {.variantCount = 1}).variants[0][0]->quiz.prompt,
             step.prompt);
  }

  void numericQuestionsOmitOtherAnswers() {
    const auto getPrompt = [](const LessonStep& step, const LessonStep& other) {
      return buildTestWorksheet({step, other}).variants[0][0]->quiz.prompt;
    };
    LessonStep numeric = makeStencilStep(QuestionType::Numeric, {});
    numeric.numericAnswer = NumericAnswer{"1000 * {time} / {size:cols}", "ms"};
    numeric.title = "With {moved} B and {flops} flops?";
    const LessonStep traffic = makeStencilStep(QuestionType::Traffic, {});
    QCOMPARE(getPrompt(numeric, traffic), "With … B and 5 flops?");
    numeric.prompt = "With {moved|that many} B?";
    QCOMPARE(getPrompt(numeric, traffic), "With that many B?");

    LessonStep step = traffic;
    step.prompt = "For {size:cols} columns?";
    numeric.prompt = "How long?";
    QCOMPARE(getPrompt(step, numeric), "For 6000 columns?");
    step.prompt = "In {time}?";
    QCOMPARE(getPrompt(step, numeric), "How many bytes does one iteration move to and from DRAM?");
    numeric.scene.threads = 1;
    QVERIFY(getPrompt(step, numeric).starts_with("In "));
  }

  void omitsIntensityFieldIfPromptStatesIt() {
    LessonStep step = makeStencilStep(QuestionType::Position, {});
    step.scene.addKernel(test::makeKernelAtIntensity(8));
    step.scene.selectedKernelId = 1;
    for (const auto& [prompt, fieldCount] : {std::pair{"{intensity}", 1U},
                                             {"{intensity:DRAM}", 1U},
                                             {"{intensity#1}", 1U},
                                             {"{intensity:L1}", 2U},
                                             {"{intensity#2}", 2U}}) {
      step.prompt = prompt;
      QCOMPARE(buildTestWorksheet({step}).variants[0][0]->quiz.fields.size(), fieldCount);
    }
  }

  void statesOperandsOfNumericAnswer() {
    LessonStep step = makeStencilStep(QuestionType::Numeric, {});
    step.scene.overlays = {preset("sx-9").value()};
    step.numericAnswer = NumericAnswer{"{bound} / {ceiling:adds only} + {peak@sx-9}"};
    const std::string text = formatSheetText(*buildTestWorksheet({step}).variants[0][0]);
    for (const char* fact : {"(adds only): 36.8", ": 102.4", "DRAM = 16.6", "Write-allocate:"})
      VERIFY_CONTAINS(text, fact);
  }

  void axesDoNotDependOnAnswer() {
    const auto getAxes = [](double intensity) {
      const LessonStep step{.questionType = QuestionType::Position,
                            .scene = test::makeSceneOnMachine(
                                "opteron-x4", {test::makeKernelAtIntensity(intensity)})};
      return buildTestWorksheet({step}).variants[0][0]->graphPaper.value().axes;
    };
    const AxisRanges axes{0.01, 100, 0.1, 100};
    for (const double intensity : {0.02, 1.0, 90.0}) QVERIFY(getAxes(intensity) == axes);
    VERIFY_WITHIN(getAxes(500).right, 1000, 1e-9);
    VERIFY_WITHIN(getAxes(500).left, 0.001, 1e-9);
  }

  void csvKeepsTextAndIgnoresLocale() {
    LessonStep step = makeStencilStep(QuestionType::Numeric, {});
    step.numericAnswer = NumericAnswer{"{flops} / 2", "=A1,\"x\"", 0.01};
    const std::vector<LessonStep> steps{step, makeStencilStep(QuestionType::Binding, {})};
    const std::string expected =
        "variant,question,step,field,answer,unit,tolerance,machine,threads,sizes\n"
        "1,1,1,number,2.5,\"'=A1,\"\"x\"\"\",0.01,opteron-x4,8,cols=6000 rows=20000\n"
        "1,2,2,bottleneck,DRAM bandwidth,,,opteron-x4,8,cols=6000 rows=20000\n";
    for (const char* locale : {"en", "de", "zh"}) {
      const ScopedLocale scope(locale);
      QCOMPARE(exportAnswerKeyCsv(buildTestWorksheet(steps)), expected);
    }
  }

  void rejectsInvalidRanges() {
    const auto getError = [](const VariantRanges& own, const VariantRanges& overrides = {}) {
      return test::captureErrorMessage([&] {
        buildTestWorksheet({makeStencilStep(QuestionType::Rate, own)},
                           {.variantCount = 2, .ranges = overrides});
      });
    };
    VERIFY_CONTAINS(getError({}), "no question has ranges");
    VERIFY_CONTAINS(getError({.machines = {"z80"}}), "step 1, the machine z80 is not a preset");
    VERIFY_CONTAINS(getError({.parameters = {{"n", "1"}}}), "has no parameter n");
    VERIFY_CONTAINS(getError({}, {.parameters = {{"n", "1"}}}), "has the parameter n");
    VERIFY_CONTAINS(getError({.parameters = {{"rows", "9:1"}}}), "values of rows are invalid");
    VERIFY_CONTAINS(getError({.parameters = {{"rows", "8"}, {"rows", "9"}}}), "two ranges");
    VERIFY_CONTAINS(getError({.parameters = {{"rows", "1,2"}}}), "no usable question");
  }

  void builtInRangesGiveDistinctVariants() {
    int lessonCount = 0;
    for (const Lesson& lesson : getLessons()) {
      const std::vector<LessonStep>& steps = lesson.document.steps;
      if (std::ranges::none_of(steps,
                               [](const auto& step) { return step.variantRanges.has_value(); }))
        continue;
      ++lessonCount;
      for (const Message& note : buildTestWorksheet(steps, {.variantCount = 30}).notes)
        QVERIFY2(note.id == "variants.skipped", formatMessage(note).c_str());
    }
    QCOMPARE(lessonCount, 4);
  }
};

RAFTER_TEST(WorksheetTest)
#include "worksheet_test.moc"
