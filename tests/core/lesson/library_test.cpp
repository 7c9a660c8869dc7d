#include "core/figure/figure.h"
#include "core/lesson/library.h"
#include "core/lesson/placeholders.h"
#include "core/lesson/steps.h"
#include "tests/core/lesson/lesson_fixtures.h"
#include "tests/support/lessons.h"
#include "tests/support/test.h"

#include <QRegularExpression>

#include <algorithm>

using namespace rafter;

class LessonLibraryTest : public QObject {
  Q_OBJECT

  static void addEveryStep() {
    QTest::addColumn<QString>("id");
    QTest::addColumn<int>("index");
    for (const Lesson& lesson : getLessons())
      for (std::size_t i = 0; i < lesson.document.steps.size(); ++i)
        QTest::addRow("%s %zu", lesson.id.c_str(), i + 1)
            << lesson.id.c_str() << static_cast<int>(i);
  }

  static LessonStep fetchStep() {
    QFETCH(QString, id);
    QFETCH(int, index);
    return test::loadLesson(id.toStdString()).steps.at(index);
  }

private slots:
  void hasOrderedLessonsOfFiveToTenSteps() {
    QCOMPARE(getLessons().size(), 11U);
    QCOMPARE(getLessons().back().id, "fusion"); // 11 sorts after 2
    for (const Lesson& lesson : getLessons()) {
      const std::vector<LessonStep>& steps = lesson.document.steps;
      QVERIFY2(steps.size() >= 5 && steps.size() <= 10, lesson.id.c_str());
      QVERIFY2(std::ranges::any_of(
                   steps,
                   [](const LessonStep& step) { return step.questionType != QuestionType::None; }),
               lesson.id.c_str());
    }
  }

  void textHasNoLiteralNumbers_data() { addEveryStep(); }
  void textHasNoLiteralNumbers() {
    const LessonStep step = fetchStep();
    QString words = QString::fromStdString(step.title + " " + step.prompt + " " + step.caption);
    for (const Kernel& kernel : step.scene.kernels)
      words += " " + QString::fromStdString(kernel.name);
    words.remove(QRegularExpression(R"(\{[^}]*\}|\b(L[123]|i7|SX-9|GTX 280|3D|BF16|FP8|INT8)\b)"));
    QVERIFY2(!words.contains(QRegularExpression("[0-9]")), qPrintable(words));
  }

  void placeholdersResolveAndMarkersAreVisible_data() { addEveryStep(); }
  void placeholdersResolveAndMarkersAreVisible() {
    const LessonStep step = fetchStep();
    const Results results = test::evaluateTestScene(step.scene);
    for (const auto& [id, result] : results)
      for (const Diagnostic& message : result.diagnostics) QFAIL(formatDiagnostic(message).c_str());
    const ExpandedText text =
        expandPlaceholders(step.title + step.prompt + step.caption, step.scene, results);
    QVERIFY2(text.missing.empty() && text.text.find('{') == std::string::npos, text.text.c_str());
    QCOMPARE(buildStepQuiz(step, step.scene, results).has_value(),
             step.questionType != QuestionType::None);

    if (step.showsDetailOnly && step.questionType == QuestionType::None) return;
    const figure::Figure shown = figure::buildFigure(step.scene, results);
    for (const figure::Marker& marker : shown.markers)
      QVERIFY2(marker.position.x > shown.axes.left && marker.position.x < shown.axes.right &&
                   marker.position.y > shown.axes.bottom && marker.position.y < shown.axes.top,
               qPrintable(QString("%1 at %2, %3")
                              .arg(marker.key.c_str())
                              .arg(marker.position.x)
                              .arg(marker.position.y)));
  }

  // What each step's sentences rely on, counted by hand.
  void valuesMatchHandCalculation_data() {
    QTest::addColumn<QString>("id");
    QTest::addColumn<int>("index");
    QTest::addColumn<QString>("figures");
    QTest::addColumn<QString>("expected");
    const auto row = [](const char* id, int step, const char* figures, const char* expected) {
      QTest::addRow("%s %d", id, step) << id << step - 1 << figures << expected;
    };
    row("reading", 2, "{bound} {bound % peak}", "4 25%");
    row("reading", 3, "{bound} {binds}", "8 DRAM bandwidth");
    row("reading", 4, "{bound} {binds}", "16 compute");
    row("reading", 6, "{bound#1@original} {bound#1} {bound#3}", "4 8 16");
    row("reading", 7, "{bound#1} {bound#4} {time#1} {time#4}", "4 16 0.25 s 0.25 s");
    row("reading", 8, "{bound} {time}", "16 62.5 ms");
    row("counting", 2, "{flops} {bytes} {arithmetic}", "5 20 0.25");
    row("counting", 4, "{flops} {bytes} {arithmetic}", "5 24 0.208");
    row("counting", 5, "{flops} {bytes}", "5 48");
    row("counting", 6, "{flops} {bytes}", "2 24");
    row("counting", 7, "{moved}", "12");
    row("operational", 3, "{read} {allocated} {written} {moved} {bytes}", "8 8 8 24 16");
    row("operational", 4, "{read} {allocated} {written} {bound}", "4 4 4 7.25");
    row("operational", 5, "{moved} {intensity} {bound#2 / bound#1}", "8 0.625 1.5");
    row("operational", 6, "{moved:L1} {moved:L2} {moved:L3} {moved}", "24 20 12 12");
    row("operational", 7, "{bytes} {moved}", "8 72");
    row("operational", 8, "{moved} {binds}", "0 L3 bandwidth");
    row("blocking", 1, "{moved:L2} {moved:L3} {moved}", "24 24 24");
    row("blocking", 2, "{moved:L2} {moved:L3} {moved}", "40 24 24");
    row("blocking", 3, "{moved:L2} {moved:L3} {moved}", "40 40 40");
    row("blocking", 5, "{moved#1} {moved}", "40 24");
    row("blocking", 6, "{intensity} {binds}", "0.25 DRAM bandwidth");
    row("blocking", 7, "{binds}", "compute");
    row("blocking", 8, "{intensity}", "125");
    row("ceilings", 2, "{bound} {expected}", "1536 768");
    row("ceilings", 3, "{bound} {expected}", "1536 96");
    row("ceilings", 4, "{bound} {binds}", "14.7 DRAM bandwidth");
    row("ceilings", 5, "{bound} {binds} {bandwidth}", "3.11 DRAM bandwidth 24.85");
    row("ceilings", 6, "{bound} {expected}", "6.21 1.2");
    row("machines", 1, "{binds#1}, {binds#2}", "DRAM bandwidth, compute");
    row("machines", 2, "{bound#1} {binds#2}", "4.15 DRAM bandwidth");
    row("machines", 3, "{binds#2} {bound#1}", "compute 11.75");
    row("machines", 4, "{bound#1@sx-9} {bound#1}", "40.5 4.1");
    row("machines", 6, "{peak} {peak@core-i7-960}", "624 102.4");
    row("machines", 7, "{binds@gtx-280}, {binds} {bound}", "compute, DRAM bandwidth 2942");
    row("pipelines", 1, "{ii}", "1");
    row("pipelines", 2, "{ii} {binds}", "6 a dependency");
    row("pipelines", 4, "{ii#2} {ii}", "6 1");
    row("pipelines", 5, "{ii} {binds}", "324 a dependency");
    row("pipelines", 7, "{ii:c#5} {ii:r#5} {binds#5}, {binds#6}", "1 2 a dependency, compute");
    row("coalescing", 2, "{sectors} {binds}", "32 compute");
    row("coalescing", 3, "{sectors} {bound / bound#1}", "4 1");
    row("coalescing", 5, "{sectors} {banks}", "4 1");
    row("coalescing", 6, "{sectors}", "32");
    row("coalescing", 7, "{sectors} {banks}", "4 32");
    row("coalescing", 8, "{sectors} {banks}", "4 1");
    row("learning", 1, "{intensity} {binds}", "1 DRAM bandwidth");
    row("learning", 2, "{intensity} {binds}", "63.5 DRAM bandwidth");
    row("learning", 3, "{ridge} {binds}", "295 compute");
    row("learning", 4, "{time#2 / time#1}", "7.39");
    row("learning", 5, "{intensity} {binds} {time#1 / time#2}", "126 DRAM bandwidth 1.98");
    row("learning", 6, "{ridge} {time#1 / time#2}", "591 2");
    row("learning", 7, "{intensity} {binds}", "1024 compute");
    row("learning", 8, "{intensity} {binds}", "1 DRAM bandwidth");
    row("learning", 9, "{time#4} {time#5} {sequence} {binds#5}", "20.5 ms 3.33 ms 23.9 ms compute");
    // Bytes a point at DRAM: 32 + 24 + 24 in NumPy, 32 + 24 in place, and 40 fused.
    row("fusion", 3, "{time#1 / time#2}", "1.43");
    row("fusion", 4, "{time#1 / time#3}", "2");
    row("measuring", 1, "{bandwidth % ceiling:pins}", "51%");
    row("measuring", 4, "{flops} {moved} {binds}", "2 32 DRAM bandwidth");
    row("measuring", 6, "{moved:L2} {binds}", "0 L1 bandwidth");
    row("measuring", 7, "{bound} {expected}", "14.61 0.9");
    row("measuring", 8, "{bound} {binds}", "14.61 L1 bandwidth");
  }

  void valuesMatchHandCalculation() {
    QFETCH(QString, figures);
    QFETCH(QString, expected);
    const LessonStep step = fetchStep();
    QCOMPARE(
        expandPlaceholders(figures.toStdString(), step.scene, test::evaluateTestScene(step.scene))
            .text.c_str(),
        expected);
  }
};

RAFTER_TEST(LessonLibraryTest)
#include "library_test.moc"
