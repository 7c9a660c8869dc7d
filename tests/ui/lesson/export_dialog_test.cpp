#include "core/base/files.h"
#include "core/lesson/steps.h"
#include "tests/support/program.h"
#include "tests/support/test.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/lesson/export/export_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QStandardItemModel>

using namespace rafter;
using namespace rafter::test;

class ExportDialogTest : public QObject {
  Q_OBJECT

  template <typename Widget> static Widget* findControl(const QDialog* dialog, const char* name) {
    for (Widget* widget : dialog->findChildren<Widget*>())
      if (widget->accessibleName() == name) return widget;
    throw std::runtime_error(std::string("the dialog has no control called ") + name);
  }

  static QDialog* openDialog(QWidget& window, Session& session, ui::ExportContent content,
                             const std::string& file) {
    ui::showExportDialog(session, &window, content);
    auto* dialog = window.findChild<QDialog*>();
    auto* field = qobject_cast<QLineEdit*>(dialog->focusWidget());
    field->selectAll();
    QTest::keyClicks(field, QString::fromStdString(file));
    return dialog;
  }

  static void saveWhenReady(QDialog* dialog) {
    QTRY_VERIFY_WITH_TIMEOUT(findControl<QPushButton>(dialog, "Save")->isEnabled(), 60'000);
    QTest::keyClick(findControl<QLineEdit>(dialog, "File"), Qt::Key_Return);
  }

  // Three steps, of which the second asks a question.
  static Document makeLecture() {
    Document document = makeKernelDocument();
    for (int count = 0; count < 3; ++count) addStep(document);
    document.steps[1].questionType = QuestionType::Rate;
    return document;
  }

private slots:
  void selectsFormatByExtension() {
    const TestDirectory directory;
    Session session(makeMachineDocument());
    for (const auto& [name, start] :
         {std::pair{"a.png", "\x89PNG"}, {"a.pdf", "%PDF"}, {"a.csv", "kind,"}}) {
      QWidget window;
      saveWhenReady(
          openDialog(window, session, ui::ExportContent::Chart, directory.getFilePath(name)));
      QVERIFY(readFile(directory.getFilePath(name), 10'000'000).starts_with(start));
    }
  }

  void staysOpenOnWriteError() {
    const TestDirectory directory;
    Session session(makeMachineDocument());
    QWidget window;
    QDialog* dialog = openDialog(window, session, ui::ExportContent::Chart,
                                 directory.getFilePath("missing/a.svg"));
    saveWhenReady(dialog);
    QVERIFY(dialog->isVisible());
    VERIFY_CONTAINS(getLabelText(*dialog), "missing/a.svg");
  }

  void cancelStopsWriting() {
    const TestDirectory directory;
    Session session(makeLecture());
    QWidget window;
    QDialog* dialog =
        openDialog(window, session, ui::ExportContent::Slides, directory.getFilePath("a.pdf"));
    auto* saveButton = findControl<QPushButton>(dialog, "Save");
    QTRY_VERIFY_WITH_TIMEOUT(saveButton->isEnabled(), 60'000);
    QMetaObject::invokeMethod(findControl<QPushButton>(dialog, "Cancel"), &QPushButton::click,
                              Qt::QueuedConnection);
    saveButton->click();
    QVERIFY(dialog->isHidden());
    QVERIFY(!std::filesystem::exists(directory.getFilePath("a.pdf")));
  }

  void disablesUnavailableContent() {
    Session session(makeMachineDocument());
    QWidget window;
    const auto* box = findControl<QComboBox>(
        openDialog(window, session, ui::ExportContent::Chart, "a.svg"), "Content");
    const auto* items = qobject_cast<QStandardItemModel*>(box->model());
    for (int index = 1; index < box->count(); ++index)
      QCOMPARE(!items->item(index)->isEnabled() && !items->item(index)->toolTip().isEmpty(),
               index != static_cast<int>(ui::ExportContent::WebPage));
  }

  void exportsStepRangeWithPageSettings() {
    const TestDirectory directory;
    Session session(makeLecture());
    QWidget window;
    QDialog* dialog =
        openDialog(window, session, ui::ExportContent::Figures, directory.getFilePath("a.svg"));
    QTRY_VERIFY_WITH_TIMEOUT(getLabelText(*dialog).contains("Page 1 of 4"), 60'000);
    findControl<QSpinBox>(dialog, "First step")->setValue(2);
    clickButton(*dialog, "Next");
    VERIFY_CONTAINS(getLabelText(*dialog), "Page 2 of 3");
    findControl<QComboBox>(dialog, "Size")->setCurrentText("Slide, 4:3");
    findControl<QComboBox>(dialog, "Font")->setCurrentText("DejaVu Sans Mono");
    saveWhenReady(dialog);
    const std::string svg = readFile(directory.getFilePath("a-03.svg"), 10'000'000);
    VERIFY_CONTAINS(svg, "viewBox=\"0 0 800 600\"");
    VERIFY_CONTAINS(svg, "DejaVu Sans Mono");
    QVERIFY(!std::filesystem::exists(directory.getFilePath("a-04.svg")));

    QWidget secondWindow;
    dialog = openDialog(secondWindow, session, ui::ExportContent::Slides,
                        directory.getFilePath("a.svg"));
    QTRY_VERIFY_WITH_TIMEOUT(getLabelText(*dialog).contains("3 files exist"), 60'000);
    QCOMPARE(findControl<QPushButton>(dialog, "Save")->text(), "Replace");
  }

  void exportsWebPageWithUndoableSliders() {
    const TestDirectory directory;
    Session session(makeLecture());
    QWidget window;
    QDialog* dialog =
        openDialog(window, session, ui::ExportContent::Chart, directory.getFilePath("a.html"));
    QTRY_VERIFY_WITH_TIMEOUT(getLabelText(*dialog).contains("Slider values in step 1"), 60'000);
    findControl<QSpinBox>(dialog, "First step")->setValue(2);
    auto* values = findControl<QLineEdit>(dialog, "cols");
    QTest::keyClicks(values, "300:2");
    VERIFY_CONTAINS(getLabelText(*dialog), "the last value 2 is below the first value 300");
    QVERIFY(!findControl<QPushButton>(dialog, "Save")->isEnabled());
    QTest::keyClicks(values, "000:x2");
    const std::vector<ParameterValues> expected{{"cols", "300:2000:x2"}};
    QVERIFY(session.document().steps[1].scene.view.webSliders == expected);
    QVERIFY(session.document().steps[2].scene.view.webSliders.empty());
    clickButton(*dialog, "Use these sliders in every step");
    QVERIFY(session.document().steps[2].scene.view.webSliders == expected);
    QVERIFY(!isSceneModified(session.document()));
    findControl<QCheckBox>(dialog, "Include the answers")->setChecked(false);
    saveWhenReady(dialog);
    const std::string html = readFile(directory.getFilePath("a.html"), 10'000'000);
    VERIFY_CONTAINS(html, R"("values":["300","600","1200")");
    QVERIFY(!html.contains(R"("solution")") && !html.contains(R"("number":1)"));
    session.undo();
    session.undo();
    QVERIFY(session.document() == makeLecture());
  }

  void exportsWorksheetVariantsWithKeys() {
    const TestDirectory directory;
    Document document = makeLecture();
    Session plainSession(document);
    QWidget plainWindow;
    QDialog* dialog = openDialog(plainWindow, plainSession, ui::ExportContent::Questions, "a.pdf");
    QVERIFY(findControl<QComboBox>(dialog, "Size")->currentText().startsWith("Paper, "));
    findControl<QSpinBox>(dialog, "Variants")->setValue(3);
    QTRY_VERIFY_WITH_TIMEOUT(getLabelText(*dialog).contains("no question has ranges"), 60'000);
    QVERIFY(!findControl<QPushButton>(dialog, "Save")->isEnabled());

    document.steps[1].variantRanges = VariantRanges{.machines = {"sx-9", "opteron-x4"}};
    Session session(document);
    QWidget window;
    dialog =
        openDialog(window, session, ui::ExportContent::Questions, directory.getFilePath("a.pdf"));
    findControl<QSpinBox>(dialog, "Variants")->setValue(3);
    QTRY_VERIFY_WITH_TIMEOUT(getLabelText(*dialog).contains("Page 1 of 3"), 60'000);
    VERIFY_CONTAINS(getLabelText(*dialog), "only 2 different variants");
    VERIFY_CONTAINS(getLabelText(*dialog), "a-key.pdf and a-key.csv");
    saveWhenReady(dialog);
    QVERIFY(readFile(directory.getFilePath("a-key.pdf"), 10'000'000).starts_with("%PDF"));
    const std::string csv = readFile(directory.getFilePath("a-key.csv"), 10'000);
    VERIFY_CONTAINS(csv, "\n3,1,2,bound,");

    QWidget keyWindow;
    dialog =
        openDialog(keyWindow, session, ui::ExportContent::Answers, directory.getFilePath("b.csv"));
    findControl<QSpinBox>(dialog, "Variants")->setValue(3);
    saveWhenReady(dialog);
    QCOMPARE(readFile(directory.getFilePath("b.csv"), 10'000), csv);
  }

  void reportsInvalidStepAndDisablesSave() {
    Document document = makeLecture();
    std::get<KernelSource>(document.steps[2].scene.kernels[0].definition).text = "for (";
    Session session(document);
    QWidget window;
    const QDialog* dialog = openDialog(window, session, ui::ExportContent::Slides, "a.pdf");
    QTRY_VERIFY_WITH_TIMEOUT(getLabelText(*dialog).contains("in step 3"), 60'000);
    QVERIFY(!findControl<QPushButton>(dialog, "Save")->isEnabled());
    findControl<QSpinBox>(dialog, "Last step")->setValue(2);
    QVERIFY(findControl<QPushButton>(dialog, "Save")->isEnabled());
  }
};

RAFTER_TEST(ExportDialogTest)
#include "export_dialog_test.moc"
