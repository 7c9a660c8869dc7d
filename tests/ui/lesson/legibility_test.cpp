// Measures the text that each step of each lesson paints, presented and exported.
#include "core/base/locale.h"
#include "core/lesson/library.h"
#include "core/lesson/steps.h"
#include "core/lesson/translated_document.h"
#include "tests/support/lessons.h"
#include "tests/support/test.h"
#include "tests/ui/lesson/text_recorder.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/chart/animation_setting.h"
#include "ui/lesson/handouts.h"
#include "ui/lesson/present/presentation_window.h"
#include "ui/lesson/present/slide_text_panel.h"
#include "ui/lesson/step_navigation.h"
#include "ui/pipeline/pipeline_panel.h"
#include "ui/theme/widgets.h"

#include <QAbstractSpinBox>
#include <QComboBox>
#include <QLayout>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextEdit>

#include <algorithm>

using namespace rafter;
using namespace rafter::test;

class LegibilityTest : public QObject {
  Q_OBJECT

  using PaintedTexts = std::vector<PaintedText>;

  static PaintedTexts recordWidget(QWidget& widget) {
    TextRecorder recorder(widget.size());
    QPainter painter(&recorder);
    widget.render(&painter);
    return recorder.texts();
  }

  static PaintedTexts recordPage(const ui::Drawing& drawing, const ui::ExportPage& page) {
    TextRecorder recorder(page.size.toSize());
    QPainter painter(&recorder);
    drawing(painter, QRectF({}, page.size), page.style);
    return recorder.texts();
  }

  static PaintedTexts removeFooter(PaintedTexts texts, QSizeF slideSize) {
    const QRectF footer = ui::computeSlideLayout(QRectF({}, slideSize), true, {}, {}).footer;
    std::erase_if(texts,
                  [&](const PaintedText& text) { return footer.contains(text.bounds.center()); });
    return texts;
  }

  static QString joinTexts(const PaintedTexts& texts) {
    QStringList parts;
    for (const PaintedText& text : texts) parts << text.text;
    return parts.join(' ').simplified();
  }

  static QStringList listTextFaults(const PaintedTexts& allTexts, QSizeF slideSize) {
    const PaintedTexts texts = removeFooter(allTexts, slideSize);
    QStringList faults;
    // "2, 4 … 126" is not cut off. Chinese punctuation is painted apart, in another font.
    static const QRegularExpression sequence(R"(\d(, | [，、] )\d+ … \d)");
    const bool hasElidedText = joinTexts(texts).remove(sequence).contains("…");
    if (texts.size() < 5) faults << "almost no text";
    for (auto text = texts.begin(); text != texts.end(); ++text) {
      if (text->pixelSize < slideSize.height() / 40 - 1e-6)
        faults << QString("%1 px: %2").arg(text->pixelSize).arg(text->text);
      if (hasElidedText && text->text.contains("…")) faults << "ellipsis: " + text->text;
      if (!QRectF({}, slideSize).contains(text->bounds)) faults << "off the slide: " + text->text;
    }
    static const QRegularExpression citation(R"(\b(?:[Ll]ine|Zeile) (\d+)\b)");
    for (const QRegularExpressionMatch& match : citation.globalMatch(joinTexts(texts)))
      if (std::ranges::none_of(texts, [&](const PaintedText& text) {
            return text.isMonospace && text.text == match.captured(1);
          }))
        faults << "cited but not numbered: " + match.captured();
    return faults;
  }

  static QStringList listEditingControls(const QWidget& presentation) {
    QStringList names;
    for (const QWidget* widget : presentation.findChildren<QWidget*>()) {
      const auto* button = qobject_cast<const QAbstractButton*>(widget);
      const auto* toolButton = qobject_cast<const QToolButton*>(widget);
      if (widget->isVisible() && widget->window() == &presentation &&
          (qobject_cast<const QComboBox*>(widget) != nullptr ||
           qobject_cast<const QAbstractSpinBox*>(widget) != nullptr ||
           (button != nullptr && button->text().endsWith("…")) ||
           (toolButton != nullptr && toolButton->menu() != nullptr)))
        names << "editing control: " + widget->accessibleName();
    }
    return names;
  }

  // A detail view computes in the background, and until then paints at most a message or buttons.
  static bool waitForSlide(ui::PresentationWindow& presentation) {
    const bool isComplete = QTest::qWaitFor(
        [&] {
          if (!presentation.isReady() || !presentation.session().isIdle()) return false;
          return std::ranges::all_of(
              presentation.findChildren<QWidget*>(Qt::FindDirectChildrenOnly), [](QWidget* child) {
                if (dynamic_cast<ui::DetailPage*>(child) == nullptr || !child->isVisible())
                  return true;
                const auto* panel = qobject_cast<ui::PipelinePanel*>(child);
                return (panel == nullptr || !panel->isBusy()) && recordWidget(*child).size() > 3;
              });
        },
        120'000);
    for (int pass = 0; pass < 3; ++pass) QCoreApplication::processEvents(); // nested layouts
    return isComplete;
  }

  static QStringList listSlideFaults(ui::PresentationWindow& presentation) {
    if (!waitForSlide(presentation)) return {"timeout"};
    QStringList faults = listTextFaults(recordWidget(presentation), presentation.size()) +
                         listEditingControls(presentation);
    const auto* panel = presentation.findChild<ui::SlideTextPanel*>();
    if (panel->isVisible() &&
        panel->layout()->totalHeightForWidth(panel->width()) > panel->height())
      faults << "the text panel overflows";
    for (const QAbstractButton* button : findEnabledWidgets<QAbstractButton>(*panel))
      if (button->width() < button->sizeHint().width()) faults << "clipped: " + button->text();
    for (const QTextEdit* editor : findEnabledWidgets<QTextEdit>(*panel))
      if (editor->horizontalScrollBar()->maximum() > 0 ||
          editor->verticalScrollBar()->maximum() > 0)
        faults << "the code is clipped";
    return faults;
  }

  static void showPresentation(ui::PresentationWindow& presentation, QSize size) {
    ui::applyTheme(presentation, presentation.session().scene().view.theme);
    presentation.resize(size);
    presentation.show();
  }

  static bool savesImages() { return qEnvironmentVariableIsSet("RAFTER_SLIDE_IMAGES"); }

  static void saveImage(const QImage& image, const QString& name) {
    QVERIFY(image.save(
        QString("%1/%2 %3.png")
            .arg(qEnvironmentVariable("RAFTER_SLIDE_IMAGES"), QTest::currentDataTag(), name),
        nullptr, 80));
  }

  // English at both sizes, and each translation at one.
  static void addLessonRows(QSize translatedSize) {
    QTest::addColumn<QString>("id");
    QTest::addColumn<QSize>("size");
    QTest::addColumn<QString>("locale");
    for (const std::string& locale : getLocaleIds())
      for (const QSize size : {QSize(1024, 768), QSize(1920, 1080)})
        for (const Lesson& lesson : getLessons())
          if (locale == englishLocaleId || size == translatedSize)
            QTest::addRow("%s %d %s", lesson.id.c_str(), size.width(), locale.c_str())
                << lesson.id.c_str() << size << locale.c_str();
  }

  // One step for each detail view, with a kernel whose code is far longer than a slide.
  static Document makeLongCodeDocument(const char* galleryId, const char* presetId) {
    Document document = makeKernelDocument(galleryId, presetId);
    Kernel& kernel = document.scene.kernels.front();
    kernel.options.method = TrafficMethod::Model;
    std::string& text = std::get<KernelSource>(kernel.definition).text;
    for (int index = 0; index < 30; ++index)
      text.insert(0, "// a comment that is wider than the text panel of a slide\n");
    for (const bool isAlone : {false, true})
      for (const DetailViewKind detail :
           {DetailViewKind::Caches, DetailViewKind::CacheWalk, DetailViewKind::Loops,
            DetailViewKind::Graph, DetailViewKind::Timeline, DetailViewKind::Topology}) {
        document.scene.view.detail = detail;
        addStep(document);
        document.steps.back().caption = "The bound is {bound} GFLOP/s.";
        document.steps.back().showsDerivation = document.steps.back().showsDetailOnly = isAlone;
      }
    return document;
  }

  static QStringList listPresentedFaults(const Document& document, QSize size) {
    ui::PresentationWindow presentation(document, 0, nullptr);
    showPresentation(presentation, size);
    QStringList faults;
    for (bool hasNextSlide = true; hasNextSlide; QTest::keyClick(&presentation, Qt::Key_PageDown)) {
      const QStringList slideFaults = listSlideFaults(presentation);
      const Document& shown = presentation.session().document();
      const QString name = QString("%1%2")
                               .arg(shown.currentStep.value_or(0) + 1, 2, 10, QChar('0'))
                               .arg(isQuestionOpen(shown) ? "a" : "b");
      for (const QString& fault : slideFaults) faults << name + ": " + fault;
      if (savesImages()) saveImage(presentation.grab().toImage(), name);
      hasNextSlide = ui::canStepForward(shown);
    }
    return faults;
  }

  static QStringList listExportedFaults(const Document& document, QSize size) {
    const ScopedLocale scope(document.locale);
    const ui::PreparedSteps prepared = ui::prepareSteps(document, ui::AnalysisEffort::ModelOnly);
    const ui::ExportPage page = ui::makePageForPixels(size, document.scene.view);
    const bool hasQuestions = std::ranges::any_of(document.steps, [](const LessonStep& step) {
      return step.questionType != QuestionType::None;
    });
    static const QRegularExpression instruction(R"(\b(Drag|Press|Click|Run it|sliders?)\b)");
    QStringList faults;
    for (const auto& [kind, kindName] : {std::pair{ui::HandoutKind::Steps, "steps"},
                                         {ui::HandoutKind::Questions, "questions"},
                                         {ui::HandoutKind::Answers, "answers"}}) {
      if (kind != ui::HandoutKind::Steps && !hasQuestions) continue;
      int pageNumber = 0;
      for (const ui::Drawing& drawing : ui::buildHandoutPages(prepared, kind)) {
        const QString name = QString("%1 %2").arg(kindName).arg(++pageNumber, 2, 10, QChar('0'));
        const PaintedTexts texts = recordPage(drawing, page);
        for (const QString& fault : listTextFaults(texts, page.size)) faults << name + ": " + fault;
        if (const QRegularExpressionMatch match = instruction.match(joinTexts(texts));
            match.hasMatch())
          faults << name + ": instruction on paper: " + match.captured();
        if (savesImages()) saveImage(ui::renderImage(drawing, page), name);
      }
    }
    return faults;
  }

  static Document fetchLesson() {
    QFETCH(QString, id);
    Document document = test::loadLesson(id.toStdString());
    QFETCH(QString, locale);
    setDocumentLocale(document, locale.toStdString());
    if (qEnvironmentVariable("RAFTER_SLIDE_THEME") == "dark")
      document.scene.view.theme = Theme::Dark;
    return document;
  }

  static double findMinPixelSize(const PaintedTexts& texts, QSizeF slideSize) {
    return std::ranges::min(removeFooter(texts, slideSize), {}, &PaintedText::pixelSize).pixelSize;
  }

private slots:
  void initTestCase() { ui::setAnimationEnabled(false); }

  void recorderFindsEachKindOfFault() {
    const ui::Drawing drawing = [](QPainter& painter, const QRectF& /*area*/,
                                   const ui::Style& style) {
      painter.setFont(style.font(20));
      for (const char* text : {"one", "two", "see line 7", "cut…"}) painter.drawText(10, 50, text);
      painter.drawText(950, 50, "outside");
      painter.scale(0.5, 0.5);
      painter.drawText(10, 200, "small");
    };
    QCOMPARE(listTextFaults(recordPage(drawing, {}), {960, 540}),
             QStringList({"ellipsis: cut…", "off the slide: outside", "10 px: small",
                          "cited but not numbered: line 7"}));
  }

  void presentedLessonIsLegible_data() { addLessonRows({1024, 768}); }
  void presentedLessonIsLegible() {
    QFETCH(QSize, size);
    const QStringList faults = listPresentedFaults(fetchLesson(), size);
    QVERIFY2(faults.empty(), qPrintable(faults.join('\n')));
  }

  void exportedLessonIsLegible_data() { addLessonRows({1920, 1080}); }
  void exportedLessonIsLegible() {
    QFETCH(QSize, size);
    const QStringList faults = listExportedFaults(fetchLesson(), size);
    QVERIFY2(faults.empty(), qPrintable(faults.join('\n')));
  }

  void everyDetailViewIsLegibleBesideLongCode_data() {
    QTest::addColumn<QString>("kernel");
    QTest::addColumn<QString>("machine");
    QTest::newRow("stencil") << "five_point" << "xeon-e5-2680";
    QTest::newRow("serial region") << "running_total" << defaultFpgaId;
  }
  void everyDetailViewIsLegibleBesideLongCode() {
    QFETCH(QString, kernel);
    QFETCH(QString, machine);
    const Document document = makeLongCodeDocument(qPrintable(kernel), qPrintable(machine));
    const QStringList faults =
        listPresentedFaults(document, {1024, 768}) + listExportedFaults(document, {1920, 1080});
    QVERIFY2(faults.empty(), qPrintable(faults.join('\n')));
  }

  void clickOnCodeExcerptOpensEditor() {
    ui::PresentationWindow presentation(makeLongCodeDocument("five_point", "xeon-e5-2680"), 0,
                                        nullptr);
    showPresentation(presentation, {1024, 768});
    QVERIFY(waitForSlide(presentation));
    VERIFY_CONTAINS(joinTexts(recordWidget(presentation)).toStdString(), "i++)");
    auto* editor = presentation.findChild<QTextEdit*>();
    QVERIFY(!editor->isVisible());
    for (QWidget* widget : presentation.findChildren<QWidget*>())
      if (widget->accessibleName() == "Code listing") QTest::mouseClick(widget, Qt::LeftButton);
    QTest::keyClicks(presentation.focusWidget(), "/**/");
    QVERIFY(waitForSlide(presentation) && editor->isVisible());
    if (savesImages()) saveImage(presentation.grab().toImage(), "editor");
    VERIFY_CONTAINS(editor->toPlainText().toStdString(), "/**/    for (int j");
    QTest::keyClick(editor, Qt::Key_PageDown);
    QVERIFY(waitForSlide(presentation) && !editor->isVisible());
  }

  void fontSizeKeysResizeAllTextWhilePresenting_data() {
    QTest::addColumn<int>("stepIndex");
    QTest::newRow("chart") << 0;
    QTest::newRow("cache animation") << 1;
    QTest::newRow("traffic") << 2;
  }
  void fontSizeKeysResizeAllTextWhilePresenting() {
    QFETCH(int, stepIndex);
    ui::PresentationWindow presentation(test::loadLesson("operational"), stepIndex, nullptr);
    showPresentation(presentation, {1920, 1080});
    const auto measureAfterKey = [&](Qt::Key key, Qt::KeyboardModifiers modifiers) {
      QTest::keyClick(&presentation, key, modifiers);
      return waitForSlide(presentation)
                 ? findMinPixelSize(recordWidget(presentation), presentation.size())
                 : 0;
    };
    QVERIFY(waitForSlide(presentation));
    const double normalSize = findMinPixelSize(recordWidget(presentation), presentation.size());
    const double largerSize = measureAfterKey(Qt::Key_Period, Qt::ControlModifier);
    QVERIFY(largerSize > normalSize && largerSize >= 1080.0 / 40 * 1.125);
    if (savesImages()) saveImage(presentation.grab().toImage(), "larger");
    QCOMPARE(measureAfterKey(Qt::Key_Minus, Qt::NoModifier), normalSize);
    QVERIFY(measureAfterKey(Qt::Key_Comma, Qt::ControlModifier) >= 1080.0 / 40);
  }

  void exportFollowsFontSize() {
    Document document = test::loadLesson("operational");
    document.steps.resize(3);
    document.scene.view.scale = 1.125;
    const ui::ExportPage page = ui::makePage(ui::PageFormat::Wide, document.scene.view);
    const auto pages = ui::buildHandoutPages(
        ui::prepareSteps(document, ui::AnalysisEffort::ModelOnly), ui::HandoutKind::Steps);
    for (const ui::Drawing& drawing : pages)
      QVERIFY(findMinPixelSize(recordPage(drawing, page), page.size) >= 540.0 / 40 * 1.125);
  }

  void textIsReducedInOrder() {
    const ui::SlideFonts fonts{.legibleSize = 20, .minSize = 24, .bodySize = 30};
    // A step with 10 rows of required text, 6 of derivation, 20 of code and 2 of sizes.
    const auto fitHeight = [&](int height) {
      const ui::TextFit fit = ui::fitSlideText(fonts, 6, 20, [height](const ui::TextFit& trial) {
        return trial.fontSize * (10 + trial.derivationRowCount + trial.codeLineCount +
                                 (trial.showsSizes ? 2 : 0)) <=
               height;
      });
      return QList{fit.fontSize, fit.derivationRowCount, fit.codeLineCount};
    };
    QCOMPARE(fitHeight(38 * 27), QList({27, 6, 20}));
    QCOMPARE(fitHeight(30 * 24), QList({24, 6, 12}));
    QCOMPARE(fitHeight(19 * 24), QList({24, 2, 5}));
    QCOMPARE(fitHeight(15 * 22), QList({22, 0, 5}));
    QCOMPARE(fitHeight(10 * 20), QList({20, 0, 0}));
    QCOMPARE(fitHeight(10 * 15), QList({15, 0, 0}));
  }
};

RAFTER_TEST(LegibilityTest)
#include "legibility_test.moc"
