#include "core/base/locale.h"
#include "core/kernel/gallery.h"
#include "core/lesson/library.h"
#include "core/lesson/steps.h"
#include "core/machine/presets.h"
#include "core/translation/po_file.h"
#include "tests/support/program.h"
#include "tests/support/test.h"
#include "tests/ui/lesson/text_recorder.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/chart/roofline_view.h"
#include "ui/chart/view/commands.h"
#include "ui/details/details.h"
#include "ui/lesson/present/present.h"
#include "ui/lesson/step_editor.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"
#include "ui/window/preferences.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QContextMenuEvent>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QRegularExpression>
#include <QSet>
#include <QTabBar>
#include <QTemporaryDir>
#include <QToolButton>

#include <algorithm>

using namespace rafter;
using namespace rafter::test;

namespace {

constexpr const char* pseudoLocaleId = "pseudo";

// Replaces each Latin letter outside a placeholder with a Cyrillic one.
std::string makePseudoTranslation(const std::string& english) {
  QString text = QString::fromStdString(english);
  static const QRegularExpression letter(R"(\{[^|}]*(*SKIP)(*FAIL)|[A-Za-z])");
  for (const QRegularExpressionMatch& match : letter.globalMatch(QString(text)))
    text[match.capturedStart()] = QChar(u'а' + (match.captured()[0].toLower().unicode() - u'a'));
  return text.toStdString();
}

// Every entry of the template, so that Latin text in the window has bypassed the catalog.
Translations makePseudoTranslations(const std::filesystem::path& templatePath) {
  Translations translations;
  for (const PoEntry& entry : readPoFile(templatePath))
    translations
        .forms[entry.messageId.empty() ? entry.english
                                       : makeTranslationKey(entry.messageId, entry.english)] = {
        makePseudoTranslation(entry.english)};
  return translations;
}

void appendItemTexts(const QAbstractItemModel& model, QStringList& texts) {
  for (int column = 0; column < model.columnCount(); ++column)
    texts << model.headerData(column, Qt::Horizontal).toString();
  if (model.columnCount() > 1) return; // a table of a machine file's values
  for (int row = 0; row < model.rowCount(); ++row)
    for (const int role : {Qt::DisplayRole, Qt::ToolTipRole})
      texts << model.index(row, 0).data(role).toString();
}

// The text of the widgets and actions under `window`, visible or not, and what its figures paint.
QStringList collectTexts(QWidget& window) {
  QStringList texts;
  for (QWidget* widget : window.findChildren<QWidget*>() << &window) {
    // Qt translates its standard buttons and the arrows of a tab bar.
    if (qobject_cast<QDialogButtonBox*>(widget->parent()) != nullptr ||
        qobject_cast<QTabBar*>(widget->parent()) != nullptr)
      continue;
    // A line edit holds data, and the gallery lists code in a fixed-width font.
    if (qobject_cast<QLineEdit*>(widget) == nullptr && !widget->font().family().contains("Mono"))
      texts << widget->property("text").toString();
    for (const char* name :
         {"toolTip", "placeholderText", "windowTitle", "accessibleName", "accessibleDescription"})
      texts << widget->property(name).toString();
    for (const QAction* action : widget->actions()) texts << action->text() << action->toolTip();
    if (const auto* tabs = qobject_cast<QTabBar*>(widget))
      for (int index = 0; index < tabs->count(); ++index) texts << tabs->tabText(index);
    if (const auto* box = qobject_cast<QComboBox*>(widget)) appendItemTexts(*box->model(), texts);
    if (const auto* view = qobject_cast<QAbstractItemView*>(widget))
      appendItemTexts(*view->model(), texts);
  }
  TextRecorder recorder(window.size());
  window.render(&recorder);
  for (const PaintedText& painted : recorder.texts())
    if (!painted.isMonospace) texts << painted.text;
  return texts;
}

QStringList splitIntoWords(QString text) {
  static const QRegularExpression markup("<[^<>]*>|&\\w+;");
  static const QRegularExpression separator("[^A-Za-z_]+");
  return text.replace(markup, " ").remove('&').split(separator, Qt::SkipEmptyParts);
}

// Units, keys, product names, flags, and the words of the scene's code and citations.
QStringList listUntranslatableWords(const Scene& scene) {
  std::string text = "flop KiB MiB GiB GHz min Ctrl Shift Rafter Python Fortran OpenCL PCIe "
                     "NVLink Deutsch English pseudo -march=native fpga-opencl-2018 float double "
                     "threads " +
                     scene.machine.source;
  for (const Kernel& kernel : scene.kernels)
    if (const auto* source = std::get_if<KernelSource>(&kernel.definition))
      text.append(" ").append(source->text);
  return splitIntoWords(QString::fromStdString(text).replace('<', ' '));
}

// Fills the menus that are built when they open, and opens the chart's context menu.
void populateMenus(MainWindowDriver& driver) {
  auto* chart = driver.window().findChild<ui::RooflineView*>();
  QContextMenuEvent event(QContextMenuEvent::Keyboard, {}, {});
  QCoreApplication::sendEvent(chart, &event);
  // The device list starts a process, and the step editor lists the keys of placeholders.
  for (QMenu* menu : driver.window().findChildren<QMenu*>())
    if (menu->title() != ui::translateLabel("machines.measure-device") &&
        dynamic_cast<ui::StepEditor*>(menu->parent()->parent()) == nullptr)
      emit menu->aboutToShow();
}

Document makeDocument(const char* machineId, const char* kernelId) {
  Document document{.scene = {.machine = preset(machineId).value()}};
  document.locale = getDefaultLocaleId();
  document.scene.addKernel(makeGalleryKernel(kernelId).value());
  document.scene.kernels.front().name = "K"; // the user's text
  document.scene.view.cacheRoofs = document.scene.view.ceilings = true;
  document.scene.view.arithmeticMarkers = document.scene.view.showsEstimates = true;
  return document;
}

} // namespace

class TranslatedTextTest : public QObject {
  Q_OBJECT

  QTemporaryDir directory_;
  QSet<QString> untranslatedTexts_;

  // Records each text that has an English word.
  void checkTexts(QWidget& window, const Scene& scene) {
    const QStringList allowedWords = listUntranslatableWords(scene);
    for (const QString& text : collectTexts(window))
      if (std::ranges::any_of(splitIntoWords(text), [&](const QString& word) {
            return word.size() > 2 && !word.isUpper() && !word.contains('_') &&
                   !allowedWords.contains(word);
          }))
        untranslatedTexts_ << text.simplified();
  }

  void checkTexts(MainWindowDriver& driver) {
    driver.waitUntilIdle();
    checkTexts(driver.window(), driver.session().scene());
  }

  void verifyAllTranslated() {
    QStringList texts = std::exchange(untranslatedTexts_, {}).values();
    texts.sort();
    for (const QString& text : texts) qWarning().noquote() << text;
    QVERIFY2(texts.empty(), "the texts above bypass the catalog");
  }

private slots:
  void initTestCase() {
    const QString path = directory_.filePath("rafter.pot");
    QCOMPARE(runProgram({"python3", getSourcePath("core/translation/write_template.py").string(),
                         path.toStdString()})
                 .exitCode,
             0);
    registerLocale(pseudoLocaleId, [path] { return makePseudoTranslations(path.toStdString()); });
  }

  void init() {
    ui::preferences::clearRecentFiles(); // other tests leave file names in the menu
    setDefaultLocale(pseudoLocaleId);
  }
  void cleanup() { setDefaultLocale(englishLocaleId); }

  void detectsLiteralText() {
    QWidget window;
    (new QLabel("Literal", &window))->setToolTip(ui::translateLabel("label.name"));
    window.addAction("Un&listed");
    checkTexts(window, {});
    QVERIFY(untranslatedTexts_.remove("Literal"));
    QVERIFY(untranslatedTexts_.remove("Un&listed"));
    QVERIFY(untranslatedTexts_.remove("Unlisted")); // the action's tooltip
    verifyAllTranslated();
  }

  void panelsAndFiguresUseCatalog_data() {
    QTest::addColumn<QString>("machineId");
    QTest::addColumn<QString>("kernelId");
    QTest::newRow("CPU") << "xeon-gold-6148" << "five_point";
    QTest::newRow("GPU") << "h100-sxm" << "cuda_transpose";
    QTest::newRow("FPGA") << "fpga-opencl-2018" << "double_sum";
    QTest::newRow("formulas") << "h100-sxm" << "linear_layer";
  }

  void panelsAndFiguresUseCatalog() {
    QFETCH(QString, machineId);
    QFETCH(QString, kernelId);
    MainWindowDriver driver(makeDocument(qPrintable(machineId), qPrintable(kernelId)));
    for (const DetailViewKind detail : enumValues<DetailViewKind>) {
      ui::editView(driver.session(), {}, [detail](ViewSettings& view) { view.detail = detail; });
      checkTexts(driver);
      // A page may still be computing, whereas its exported figure is complete.
      if (const ui::DetailViewDescriptor* view = ui::findDetailView(detail)) {
        ui::DrawingWidget figure;
        figure.resize(960, 540);
        figure.setDrawing(view->makeDrawing(driver.session().scene(), driver.session().results()),
                          ui::makeStyle(Theme::Light));
        checkTexts(figure, driver.session().scene());
      }
    }
    for (int tab = 0; tab < 3; ++tab) {
      driver.selectTab(ui::translateLabel("kernels.input-mode"), tab);
      checkTexts(driver);
    }
    ui::editView(driver.session(), {}, [](ViewSettings& view) {
      view.perCycle = view.countIterations = view.allPeaks = true;
    });
    checkTexts(driver);
    verifyAllTranslated();
  }

  void menusAndDialogsUseCatalog() {
    MainWindowDriver driver(makeDocument("fpga-opencl-2018", "five_point"));
    ui::editView(driver.session(), {},
                 [](ViewSettings& view) { view.detail = DetailViewKind::Loops; });
    driver.clickWidget(ui::translateLabel("pipeline.latencies"));
    driver.triggerAction(ui::translateLabel("machines.edit").remove('&'));
    ui::showTitlesDialog(driver.session(), &driver.window());
    driver.getWidget<QToolButton>(ui::translateLabel("label.add-kernel"))->click();
    populateMenus(driver);
    QCOMPARE(driver.window().findChildren<QDialog*>().size(), 3);
    checkTexts(driver);
    verifyAllTranslated();
  }

  void questionAndPresenterViewUseCatalog() {
    Document document = makeDocument("opteron-x2-textbook", "five_point");
    document.steps.push_back({.scene = document.scene});
    document.steps.back().questionType = QuestionType::Counts;
    goToStep(document, 0);
    MainWindowDriver driver(document);
    checkTexts(driver);
    driver.clickWidget(ui::translateLabel("steps.show-answer"));
    checkTexts(driver);
    QWidget* presentation = ui::startPresentation(driver.session(), &driver.window(), 0,
                                                  ui::PresentationMode::Rehearsal);
    QTRY_VERIFY_WITH_TIMEOUT(presentation->findChild<ui::RooflineView*>() != nullptr, 60'000);
    checkTexts(*presentation, document.scene);
    verifyAllTranslated();
  }

  void mnemonicsAreUniqueInEachMenu_data() {
    QTest::addColumn<QString>("localeId");
    for (const std::string& id : getLocaleIds())
      if (id != pseudoLocaleId) QTest::newRow(id.c_str()) << QString::fromStdString(id);
  }

  void mnemonicsAreUniqueInEachMenu() {
    QFETCH(QString, localeId);
    setDefaultLocale(localeId.toStdString());
    Document document = makeDocument("opteron-x2-textbook", "five_point");
    document.scene.view.notes.push_back({"note", 1, 1});
    MainWindowDriver driver(document);
    populateMenus(driver);
    QWidgetList menus{driver.window().menuBar()};
    for (QMenu* menu : driver.window().findChildren<QMenu*>()) menus << menu;
    for (const QWidget* menu : menus) {
      QHash<QKeySequence, QString> textByMnemonic;
      for (const QAction* action : menu->actions()) {
        const QKeySequence mnemonic = QKeySequence::mnemonic(action->text());
        QVERIFY2(mnemonic.isEmpty() || !textByMnemonic.contains(mnemonic),
                 qPrintable(action->text() + " and " + textByMnemonic.value(mnemonic)));
        textByMnemonic[mnemonic] = action->text();
      }
    }
  }

  void lessonFitsProjector_data() { mnemonicsAreUniqueInEachMenu_data(); }

  void lessonFitsProjector() {
    QFETCH(QString, localeId);
    setDefaultLocale(localeId.toStdString());
    MainWindowDriver driver(makeDocument("opteron-x2-textbook", "five_point"), {1024, 768});
    driver.window().files().replaceDocument(getLessons().front().document);
    driver.waitUntilIdle();
    QCOMPARE(driver.window().width(), 1024);
    const QMenuBar& menuBar = *driver.window().menuBar();
    QCOMPARE_LE(menuBar.actionGeometry(menuBar.actions().back()).right(),
                menuBar.cornerWidget()->x());
  }

  void removesMnemonicsOfBothStyles() {
    QCOMPARE(ui::removeMnemonic("Save &as…"), "Save as…");
    QCOMPARE(ui::removeMnemonic("另存为(&A)…"), "另存为…");
  }
};

RAFTER_TEST(TranslatedTextTest)
#include "translated_text_test.moc"
