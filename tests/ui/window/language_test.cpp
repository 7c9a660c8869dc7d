#include "core/base/locale.h"
#include "core/lesson/library.h"
#include "core/lesson/steps.h"
#include "core/lesson/translated_document.h"
#include "core/translation/languages.h"
#include "tests/support/lessons.h"
#include "tests/support/test.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/chart/roofline_view.h"
#include "ui/lesson/question_card.h"
#include "ui/lesson/step_navigation.h"
#include "ui/theme/translate.h"
#include "ui/window/language.h"

#include <QDialogButtonBox>
#include <QLineEdit>
#include <QMenuBar>
#include <QPushButton>
#include <QRegularExpression>
#include <QTableWidget>

using namespace rafter;
using namespace rafter::test;

class LanguageTest : public QObject {
  Q_OBJECT

  static void chooseLanguage(MainWindowDriver& driver, const QString& menuTitle,
                             const std::string& localeId) {
    for (QMenu* menu : driver.window().findChildren<QMenu*>()) {
      if (menu->title() != menuTitle) continue;
      emit menu->aboutToShow();
      driver.triggerAction(QString::fromStdString(getNativeLanguageName(localeId)), menu);
      break;
    }
    QTest::qWait(1);
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    driver.waitUntilIdle();
  }

  static void chooseWindowLanguage(MainWindowDriver& driver, const std::string& localeId) {
    chooseLanguage(driver, ui::translateLabel("menu.window-language"), localeId);
  }

  static void chooseDocumentLanguage(MainWindowDriver& driver, const std::string& localeId) {
    chooseLanguage(driver, ui::translateLabel("menu.document-language"), localeId);
  }

  static std::string getChartText(MainWindowDriver& driver) {
    std::string text;
    for (const figure::RooflineLine& line :
         driver.window().findChild<ui::RooflineView*>()->shownFigure().lines)
      text += line.label + "|";
    return text;
  }

  static QString getFirstMenuTitle(MainWindowDriver& driver) {
    return driver.window().menuBar()->actions().front()->text();
  }

private slots:
  void cleanup() {
    ui::preferences::saveLanguage("");
    ui::applyWindowLanguage("en");
  }

  void windowChangesLanguageAndKeepsHistory() {
    MainWindowDriver driver(makeKernelDocument("five_point", "opteron-x2"));
    driver.session().editSelectedKernel("Resize",
                                        [](Kernel& kernel) { kernel.sizes["rows"] = 7777; });
    chooseWindowLanguage(driver, "de");
    QCOMPARE(getFirstMenuTitle(driver), "&Datei");
    QCOMPARE(ui::preferences::loadLanguage(), "de");
    QCOMPARE(QDialogButtonBox(QDialogButtonBox::Cancel).buttons().front()->text(), "Abbrechen");
    QCOMPARE(driver.kernel().name, "Fünf-Punkt-Stencil");
    VERIFY_CONTAINS(getChartText(driver), "17,6 GFLOP/s");
    VERIFY_CONTAINS(driver.getLabelText(), "min(17,6; ");
    QVERIFY(driver.session().isModified());

    chooseWindowLanguage(driver, "en");
    QCOMPARE(getFirstMenuTitle(driver), "&File");
    QCOMPARE(QDialogButtonBox(QDialogButtonBox::Cancel).buttons().front()->text(), "Cancel");
    QCOMPARE(driver.kernel().sizes.at("rows"), 7777);
    for (int step = 0; step < 3; ++step) driver.triggerAction("Undo");
    QVERIFY(driver.session().document() == makeKernelDocument("five_point", "opteron-x2"));
  }

  void errorsFollowWindowLanguage() {
    Document document = makeMachineDocument();
    document.scene.addKernel({.definition = KernelSource{.text = "int x;\n"}});
    MainWindowDriver driver(document);
    chooseWindowLanguage(driver, "zh");
    QVERIFY(QString::fromStdString(driver.session().selectedResult()->diagnostics.at(0).message)
                .contains(QRegularExpression(R"(\p{Han})")));
  }

  void savedDocumentKeepsItsLanguage() {
    const QTemporaryDir directory;
    MainWindowDriver driver(makeKernelDocument("five_point", "opteron-x2"));
    QVERIFY(driver.window().files().saveToFile(directory.filePath("a.rafter").toStdString()));
    chooseWindowLanguage(driver, "de");
    VERIFY_CONTAINS(getChartText(driver), "17.6 GFLOP/s");
    QVERIFY(!driver.session().isModified());
  }

  void documentLanguageIsUndoableAndLeavesPanels() {
    Document document = makeKernelDocument("five_point", "opteron-x2");
    document.scene.view.detail = DetailViewKind::Caches;
    MainWindowDriver driver(document);
    chooseDocumentLanguage(driver, "de");
    VERIFY_CONTAINS(getChartText(driver), "17,6 GFLOP/s");
    VERIFY_CONTAINS(driver.getAccessibleText(), "Iteration");
    VERIFY_CONTAINS(driver.getLabelText(), "min(17.6, ");
    QCOMPARE(getFirstMenuTitle(driver), "&File");
    driver.triggerAction("Undo");
    VERIFY_CONTAINS(getChartText(driver), "17.6 GFLOP/s");
    QVERIFY(driver.session().document() == document);
  }

  void translatesOnlyTextThatRafterSupplied() {
    Document document = test::loadLesson("counting");
    document.title = "Week 3";
    document.steps[0].caption = "Dark"; // a theme's name has a translation
    document.scene.addKernel({.name = "Transpose", .definition = NumericKernel{}});
    const Document english = document;
    setDocumentLocale(document, "de");
    QCOMPARE(document.scene.kernels[0].name, "Fünf-Punkt-Stencil");
    QCOMPARE(document.scene.kernels[1].name, "Transpose");
    QCOMPARE(document.steps[0].caption, "Dark");
    QVERIFY(document.steps[1].caption != english.steps[1].caption);
    setDocumentLocale(document, "zh");
    setDocumentLocale(document, "en");
    QVERIFY(document == english);
  }

  void everyBuiltInDocumentTranslatesBack() {
    for (const auto* library : {&getLessons(), &getTextbookFigures()})
      for (const Lesson& lesson : *library)
        for (const char* localeId : {"de", "zh"}) {
          const ScopedLocale scope(localeId);
          Document document = translateBuiltInDocument(lesson.document);
          QVERIFY(document.title != lesson.document.title);
          setDocumentLocale(document, "en");
          QVERIFY2(document == lesson.document, lesson.id.c_str());
        }
  }

  void answersAreReadInDocumentLanguage() {
    Document document = test::loadLesson("counting");
    setDocumentLocale(document, "de");
    MainWindowDriver driver(document);
    ui::showStep(driver.session(), 1);
    driver.waitUntilIdle();
    const auto* card = driver.window().findChild<ui::QuestionCard*>();
    const auto submitFlops = [&](const QString& text) {
      QLineEdit* field = findEnabledWidgets<QLineEdit>(*card).front();
      field->clear();
      QTest::keyClicks(field, text);
      QTest::keyClick(field, Qt::Key_Return);
      return getLabelText(*card);
    };
    VERIFY_CONTAINS(submitFlops("5.000"), "„5.000“ kann 5 oder 5000 bedeuten");
    VERIFY_CONTAINS(submitFlops("5,000"), "✓");
  }

  void renamingLineLeavesMachineUnedited() {
    const EmptyDataDirectory dataDirectory;
    MainWindowDriver driver(makeMachineDocument("opteron-x2"));
    driver.triggerAction("Edit this machine");
    driver.selectTab("How to describe the machine", 2);
    const auto* table = driver.getWidget<QTableWidget>("Compute");
    table->item(1, 0)->setText("nur Addition");
    QCOMPARE(driver.machine().compute.at(1).name, "nur Addition");
    table->item(1, 6)->setText("9,000");
    VERIFY_CONTAINS(driver.getLabelText(), "could mean 9 or 9000");
    QVERIFY(!driver.machine().isEdited);
    table->item(1, 6)->setText("9");
    QVERIFY(driver.machine().isEdited);
  }

  void fieldsAreReadInWindowLanguage() {
    ui::applyWindowLanguage("de");
    Document document = makeMachineDocument();
    NumericKernel numbers;
    numbers.intensity[MemoryLevel::Dram] = 0.25;
    document.scene.addKernel({.definition = numbers});
    MainWindowDriver driver(document);
    const QList<QLineEdit*> fields = findEnabledWidgets<QLineEdit>(driver.window());
    const auto field = std::ranges::find(fields, "0,25", &QLineEdit::text);
    QVERIFY(field != fields.end());
    driver.typeText((*field)->accessibleName(), "1,125");
    QCOMPARE(driver.analysis().intensity[MemoryLevel::Dram], 1.125);
    driver.typeText((*field)->accessibleName(), "2.125");
    VERIFY_CONTAINS(driver.getLabelText(), "„2.125“ kann 2,125 oder 2125 bedeuten");
  }
};

RAFTER_TEST(LanguageTest)
#include "language_test.moc"
