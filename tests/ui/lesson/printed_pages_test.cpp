// Measures the text on portrait pages: worksheets, their keys, slides and figures.
#include "core/base/locale.h"
#include "core/lesson/library.h"
#include "tests/support/lessons.h"
#include "tests/support/test.h"
#include "tests/ui/lesson/text_recorder.h"
#include "ui/lesson/handouts.h"
#include "ui/lesson/worksheet/printed_worksheet.h"

#include <format>

using namespace rafter;
using namespace rafter::test;

class PrintedPagesTest : public QObject {
  Q_OBJECT

  // Returns the text of each page. Fails if text overlaps other text, or leaves the page.
  static QStringList checkPages(const std::vector<ui::Drawing>& drawings,
                                const ui::ExportPage& page) {
    QStringList pageTexts;
    QStringList faults;
    for (const ui::Drawing& drawing : drawings) {
      TextRecorder recorder(page.size.toSize());
      QPainter painter(&recorder);
      drawing(painter, page.getDrawingArea(), page.style);
      const std::vector<PaintedText>& texts = recorder.texts();
      QString& pageText = pageTexts.emplace_back();
      for (auto text = texts.begin(); text != texts.end(); ++text) {
        pageText += text->text + " ";
        if (!page.getDrawingArea().adjusted(-7, -7, 7, 7).contains(text->bounds))
          faults << "in the margin: " + text->text;
        // The bounds of a label along a slope are much larger than its text.
        const auto isSloped = [](const PaintedText& item) {
          return std::min(item.bounds.width(), item.bounds.height()) > item.pixelSize;
        };
        for (auto other = texts.begin(); other != text; ++other)
          if (!isSloped(*text) && !isSloped(*other) &&
              other->bounds.adjusted(1, 1, -1, -1).intersects(text->bounds))
            faults << text->text + " overprints " + other->text;
      }
    }
    [&] { QVERIFY2(faults.empty(), qPrintable(faults.join('\n'))); }();
    return pageTexts;
  }

  static ui::PreparedSteps prepareLesson(const std::string& id) {
    return ui::prepareSteps(test::loadLesson(id), ui::AnalysisEffort::ModelOnly);
  }

private slots:
  void lessonsDoNotOverprint_data() {
    QTest::addColumn<QString>("id");
    for (const Lesson& lesson : getLessons()) QTest::newRow(lesson.id.c_str()) << lesson.id.c_str();
  }

  void lessonsDoNotOverprint() {
    QFETCH(QString, id);
    const ui::PreparedSteps prepared = prepareLesson(id.toStdString());
    for (const auto& [format, locale] : {std::pair{ui::PageFormat::A4, "en"},
                                         {ui::PageFormat::Letter, "de"},
                                         {ui::PageFormat::A4, "zh"}}) {
      const ScopedLocale scope(locale);
      const ui::PrintedWorksheet worksheet =
          ui::layOutWorksheet(prepared, {}, ui::makePage(format, {}));
      checkPages(worksheet.sheetPages, worksheet.page);
      checkPages(worksheet.keyPages, worksheet.page);
    }
  }

  void portraitSlidesAndFiguresDoNotOverprint() {
    const ui::PreparedSteps prepared = prepareLesson("operational");
    const auto slides = ui::buildHandoutPages(prepared, ui::HandoutKind::Steps, {3, 5});
    for (const ui::ExportPage& page :
         {ui::makePage(ui::PageFormat::A4, {}), ui::makePageForPixels({1080, 1920}, {})}) {
      const QString text = checkPages(slides, page).join(' ');
      QVERIFY(text.contains("next[i][j] = 0.2f * (now[i][j]") && !text.contains("Lines "));
      checkPages(ui::buildHandoutPages(prepared, ui::HandoutKind::Figures, {3, 5}), page);
    }
  }

  void numbersEveryPageOfVariants() {
    const ui::PrintedWorksheet worksheet = ui::layOutWorksheet(
        prepareLesson("operational"), {.variantCount = 3}, ui::makePage(ui::PageFormat::A4, {}));
    const QStringList pages = checkPages(worksheet.sheetPages, worksheet.page);
    QCOMPARE(pages.size(), 6);
    for (int index = 0; index < pages.size(); ++index)
      QVERIFY(pages[index].contains(QString("Variant %1").arg(index / 2 + 1)) &&
              pages[index].contains("Name:"));
    QVERIFY(pages[0].contains("Question 1") && pages[0].contains("Question 2"));
    for (const QString& keyPage : checkPages(worksheet.keyPages, worksheet.page))
      QVERIFY(keyPage.contains("Variant ") && keyPage.contains("seed 1"));
  }

  void wrapsChineseCommentsByTheirWidth() {
    Document document = test::loadLesson("operational");
    LessonStep step = document.steps[4];
    std::string& code =
        std::get<KernelSource>(step.scene.findKernel(step.scene.selectedKernelId)->definition).text;
    for (const int length : {36, 100}) {
      code += "\n// " + QString(length, u'温').toStdString();
      document.steps = {step};
      const ui::PrintedWorksheet worksheet =
          ui::layOutWorksheet(ui::prepareSteps(document, ui::AnalysisEffort::ModelOnly), {},
                              ui::makePage(ui::PageFormat::A4, {}));
      QCOMPARE(checkPages(worksheet.sheetPages, worksheet.page).join(' ').count(u'温'),
               QString::fromStdString(code).count(u'温'));
    }
  }

  void paginatesLongCodeAndPrompt() {
    Document document = test::loadLesson("operational");
    LessonStep step = document.steps[4];
    for (int index = 0; index < 1500; ++index) step.prompt += std::format(" word{}.", index);
    step.prompt += std::string(300, 'x');
    std::string& code =
        std::get<KernelSource>(step.scene.findKernel(step.scene.selectedKernelId)->definition).text;
    for (int index = 0; index < 150; ++index)
      code += std::format("\n// {} comment{}.", std::string(index, '-'), index);
    document.steps = {step};
    document.title = std::string(400, 'W');
    const ui::PreparedSteps prepared = ui::prepareSteps(document, ui::AnalysisEffort::ModelOnly);
    for (const double scale : {1.0, 2.5}) {
      const ui::PrintedWorksheet worksheet =
          ui::layOutWorksheet(prepared, {}, ui::makePage(ui::PageFormat::Letter, {.scale = scale}));
      const QString text = checkPages(worksheet.sheetPages, worksheet.page).join(' ');
      QCOMPARE(text.count(" word"), 1500);
      QCOMPARE(text.count("comment"), 150);
      checkPages(worksheet.keyPages, worksheet.page);
    }
  }
};

RAFTER_TEST(PrintedPagesTest)
#include "printed_pages_test.moc"
