#include "core/base/files.h"
#include "tests/support/lessons.h"
#include "tests/support/test.h"
#include "tests/ui/support/fixtures.h"
#include "ui/lesson/handouts.h"

#include <QTemporaryDir>
#include <QXmlStreamReader>

#include <algorithm>

using namespace rafter;
using ui::HandoutKind;

class HandoutsTest : public QObject {
  Q_OBJECT

  // The words of each page, as an SVG reader finds them.
  static std::vector<std::string> extractPageTexts(const Document& document, HandoutKind handout) {
    const QTemporaryDir directory;
    std::vector<std::string> pages;
    for (const auto& file :
         ui::writeHandout(document, handout, directory.filePath("p.svg").toStdString())) {
      QXmlStreamReader svg(QByteArray::fromStdString(readFile(file, 10'000'000)));
      QString text;
      while (!svg.atEnd())
        if (svg.readNext() == QXmlStreamReader::Characters) text += " " + svg.text().toString();
      pages.push_back(svg.hasError() ? "not XML" : text.simplified().toStdString());
    }
    return pages;
  }

private slots:
  void writesPagePerStepAndQuestion() {
    Document document = test::loadLesson("counting");
    document.steps[0].title = "<b>a & b</b>";
    const std::vector<std::string> pages = extractPageTexts(document, HandoutKind::Steps);
    const auto questionCount = std::ranges::count_if(document.steps, [](const LessonStep& step) {
      return step.questionType != QuestionType::None;
    });
    QCOMPARE(std::ssize(pages), std::ssize(document.steps) + questionCount);
    VERIFY_CONTAINS(pages[0], "<b>a & b</b>");
    VERIFY_CONTAINS(pages[0], "+ now[i][j-1] + now[i][j+1]);");
    QVERIFY(!pages[1].contains("20 B"));
    VERIFY_CONTAINS(pages[2], "That is 5 flop for 20 B");

    const QTemporaryDir directory;
    const auto files =
        ui::writeHandout(document, HandoutKind::Steps, directory.filePath("a.pdf").toStdString());
    QCOMPARE(files.size(), 1U);
    const QByteArray pdf = QByteArray::fromStdString(readFile(files[0], 10'000'000));
    QCOMPARE(pdf.count("/Type /Page\n"), std::ssize(pages));
  }

  void bareFiguresShareFrameAndOmitText() {
    Scene scene = test::makeKernelDocument().scene;
    scene.view.title = "Chart title";
    Document document{
        .scene = scene,
        .title = "Footer",
        .steps = {{.title = "First", .caption = "Caption", .scene = {.machine = scene.machine}},
                  {.title = "Second", .questionType = QuestionType::Rate, .scene = scene}}};
    document.steps[1].scene.view.detail = DetailViewKind::Caches;
    const std::vector<std::string> pages = extractPageTexts(document, HandoutKind::Figures);
    QCOMPARE(pages.size(), 4U); // the roofs, the question, the answer, the detail view
    for (const std::string& page : pages)
      for (const char* text : {"Chart title", "Footer", "First", "Second", "Caption"})
        QVERIFY2(!page.contains(text), text);
    QVERIFY(!pages[1].contains(scene.kernels[0].name));
    VERIFY_CONTAINS(pages[2], scene.kernels[0].name);

    // The strip that holds the vertical axis is identical on every chart.
    const std::vector<ui::Drawing> drawings = ui::buildHandoutPages(
        ui::prepareSteps(document, ui::AnalysisEffort::Final), HandoutKind::Figures);
    const auto renderAxis = [&](std::size_t index) {
      return ui::renderImage(drawings[index], {.pixelRatio = 1}).copy(36, 40, 36, 440);
    };
    QCOMPARE(renderAxis(1), renderAxis(0));
    QCOMPARE(renderAxis(2), renderAxis(0));
  }

  void questionSheetOmitsAnswers() {
    const Document document = test::loadLesson("operational");
    const std::vector<std::string> sheet = extractPageTexts(document, HandoutKind::Questions);
    const std::vector<std::string> key = extractPageTexts(document, HandoutKind::Answers);
    QCOMPARE(sheet.size(), 3U);
    QCOMPARE(key.size(), 3U);
    VERIFY_CONTAINS(sheet[0], "How many bytes");
    for (const char* answer : {"12 B", "7.25", "0.41", "write-allocate"}) {
      VERIFY_CONTAINS(key[0], answer);
      QVERIFY2((sheet[0] + sheet[1]).find(answer) == std::string::npos, answer);
    }
  }

  void rejectsInvalidSteps() {
    Document document = test::loadLesson("counting");
    document.steps.resize(3);
    const auto getErrorText = [&](HandoutKind handout) {
      return test::captureErrorMessage([&] { extractPageTexts(document, handout); });
    };
    std::get<KernelSource>(document.steps[2].scene.kernels[0].definition).text = "for (";
    VERIFY_CONTAINS(getErrorText(HandoutKind::Steps),
                    "in step 3, line 1 of Five-point stencil cannot be analysed");
    document.steps[1].questionType = QuestionType::InitiationInterval;
    VERIFY_CONTAINS(getErrorText(HandoutKind::Answers), "question of step 2");
    document.steps[1].questionType = QuestionType::None;
    VERIFY_CONTAINS(getErrorText(HandoutKind::Questions), "none of steps 1 to 3 has a question");
    document.steps.clear();
    VERIFY_CONTAINS(getErrorText(HandoutKind::Steps), "no steps");
  }
};

RAFTER_TEST(HandoutsTest)
#include "handouts_test.moc"
