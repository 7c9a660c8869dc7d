#pragma once

#include "core/kernel/gallery.h"
#include "core/workspace/evaluate.h"
#include "tests/ui/support/main_window_driver.h"
#include "ui/chart/roofline_view.h"
#include "ui/lesson/export/export_dialog.h"
#include "ui/theme/translate.h"
#include "ui/window/language.h"

#include <QAbstractButton>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QPointer>
#include <QPushButton>
#include <QSlider>
#include <QTabBar>
#include <QTemporaryDir>
#include <QTextEdit>
#include <QWheelEvent>

#include <random>

namespace rafter::test {

// Clicks, types and drags at random in the main window, a presentation or the export dialog, and
// dismisses every other dialog.
class RandomActionDriver {
public:
  RandomActionDriver(MainWindowDriver& driver, unsigned seed)
      : driver_(driver), window_(driver.window()), random_(seed) {
    QObject::connect(&dismissTimer_, &QTimer::timeout, [this] { dismissDialog(); });
    dismissTimer_.start(1);
  }

  ~RandomActionDriver() {
    closeOtherWindows();
    ui::preferences::saveLanguage("");
    ui::applyWindowLanguage("en");
  }

  // Changes settings of the export dialog, and saves if it can. Returns what it did.
  QString exportWithRandomSettings() {
    ui::showExportDialog(window_.session(), &window_);
    exportDialog_ = QApplication::activeModalWidget();
    const QList<QLineEdit*> fields = findEnabledWidgets<QLineEdit>(*exportDialog_);
    QLineEdit& pathField =
        **std::ranges::find(fields, ui::translateLabel("export.file"), &QWidget::accessibleName);
    QComboBox& contentBox = *findEnabledWidgets<QComboBox>(*exportDialog_).front();
    for (int count = randomBelow(7); count > 0; --count) QTest::keyClick(&contentBox, Qt::Key_Down);
    for (int count = randomBelow(4); count > 0; --count) changeExportSetting(pathField);
    pathField.setText(outputDirectory_.filePath(
        QString("%1.%2").arg(random_()).arg(QFileInfo(pathField.text()).suffix())));
    const QString description = "export " + contentBox.currentText();
    const QList<QPushButton*> buttons = exportDialog_->findChildren<QPushButton*>();
    QPushButton& saveButton = **std::ranges::find_if(buttons, &QPushButton::isDefault);
    if (QTest::qWaitFor([&] { return saveButton.isEnabled(); }, 2000)) saveButton.click();
    exportDialog_.clear();
    dismissDialog();
    return description;
  }

  QDir getOutputDirectory() const { return outputDirectory_.path(); }

  // Returns what it did.
  QString performAction() {
    QString description = dispatchRandomAction();
    QCoreApplication::processEvents();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    if (randomBelow(20) == 0) closeOtherWindows();
    return description;
  }

  // Names a kernel whose result on screen is not what a fresh analysis gives; empty if there is
  // none.
  std::string findStaleKernel() {
    driver_.waitUntilIdle();
    const Session& session = window_.session();
    for (const auto& [id, fresh] : evaluateScene(session.scene(), parser_)) {
      const KernelResult& shown = session.allResults().at(id);
      const bool same = !fresh.analysis ? !shown.analysis || shown.stale
                                        : shown.analysis && !shown.stale &&
                                              collectResultValues(*shown.analysis) ==
                                                  collectResultValues(*fresh.analysis);
      if (!same)
        return session.scene().findKernel(id)->name + " on " + session.scene().machine.name;
    }
    return {};
  }

private:
  static std::vector<std::optional<double>> collectResultValues(const Analysis& analysis) {
    return {analysis.flops, analysis.arithmeticIntensity, analysis.intensity[MemoryLevel::Dram],
            analysis.bound.gflops, analysis.bound.seconds};
  }

  void dismissDialog() const {
    if (QWidget* popup = QApplication::activePopupWidget()) popup->close();
    QWidget* dialog = QApplication::activeModalWidget();
    const auto* box = qobject_cast<QMessageBox*>(dialog);
    if (box != nullptr && box->button(QMessageBox::Discard) != nullptr)
      box->button(QMessageBox::Discard)->click();
    else if (dialog != nullptr && dialog != exportDialog_)
      dialog->close();
  }

  void closeOtherWindows() {
    for (QWidget* other : QApplication::topLevelWidgets())
      if (other != &window_ && other->isVisible()) other->close();
  }

  int randomBelow(qsizetype limit) { return static_cast<int>(random_() % limit); }

  QWidget& getActiveWindow() const {
    if (exportDialog_) return *exportDialog_;
    for (QWidget* other : QApplication::topLevelWidgets())
      if (other != &window_ && other->isVisible() && other->windowType() == Qt::Window)
        return *other;
    return window_;
  }

  template <typename Widget> QString useRandomWidget(const std::function<void(Widget&)>& use) {
    const QList<Widget*> widgets = findEnabledWidgets<Widget>(getActiveWindow());
    if (widgets.isEmpty()) return "nothing";
    Widget& widget = *widgets[randomBelow(widgets.size())];
    QString name = widget.accessibleName() + widget.property("text").toString().left(30);
    use(widget);
    return Widget::staticMetaObject.className() + (" " + name);
  }

  QString dispatchRandomAction() {
    if (&getActiveWindow() != &window_ && randomBelow(2) == 0) return pressPresentationKey();
    if (randomBelow(100) == 0) return exportWithRandomSettings();
    if (randomBelow(100) == 0) return changeLanguage();
    if (randomBelow(25) == 0)
      return useRandomWidget<QTabBar>([this](QTabBar& tabs) {
        QTest::mouseClick(&tabs, Qt::LeftButton, {},
                          tabs.tabRect(randomBelow(std::max(1, tabs.count()))).center());
      });
    const int roll = randomBelow(100);
    if (roll < 22)
      return useRandomWidget<QAbstractButton>([](QAbstractButton& button) { button.click(); });
    if (roll < 36) return useRandomWidget<QSlider>([this](QSlider& slider) { moveSlider(slider); });
    if (roll < 44)
      return useRandomWidget<QComboBox>([this](QComboBox& box) { changeComboBox(box); });
    if (roll < 50)
      return useRandomWidget<QLineEdit>([this](QLineEdit& field) { fillField(field); });
    if (roll < 60)
      return useRandomWidget<QTextEdit>([this](QTextEdit& editor) { typeInEditor(editor); });
    if (roll < 76)
      return useRandomWidget<ui::RooflineView>(
          [this](QWidget& chart) { interactWithChart(chart); });
    if (roll < 86) return triggerMenuItem(window_.menuBar()->actions());
    if (roll < 89) return addKernel();
    if (roll < 90) {
      window_.resize(1024 + randomBelow(900), 700 + randomBelow(380));
      return "resize";
    }
    roll < 97 ? window_.session().undo() : window_.session().redo();
    return "undo or redo";
  }

  void changeExportSetting(const QLineEdit& pathField) {
    const int kind = randomBelow(3);
    if (kind == 0) useRandomWidget<QComboBox>([this](QComboBox& box) { changeComboBox(box); });
    if (kind == 1) useRandomWidget<QCheckBox>([](QCheckBox& box) { box.click(); });
    if (kind == 2)
      useRandomWidget<QLineEdit>([&](QLineEdit& field) {
        if (&field != &pathField) fillField(field, Qt::Key_Tab); // Return would save
      });
  }

  QString pressPresentationKey() {
    const std::array keys{Qt::Key_Right,  Qt::Key_Right, Qt::Key_Space, Qt::Key_Left,
                          Qt::Key_Return, Qt::Key_End,   Qt::Key_B};
    QTest::keyClick(&getActiveWindow(), keys[randomBelow(keys.size())]);
    return "presentation key";
  }

  QString changeLanguage() {
    const QString title = randomBelow(2) == 0 ? ui::translateLabel("menu.window-language")
                                              : ui::translateLabel("menu.document-language");
    const QList<QMenu*> menus = window_.findChildren<QMenu*>();
    QMenu& menu = **std::ranges::find(menus, title, &QMenu::title);
    emit menu.aboutToShow();
    return triggerMenuItem(menu.actions());
  }

  void moveSlider(QSlider& slider) {
    slider.setSliderPosition(slider.minimum() +
                             randomBelow(slider.maximum() - slider.minimum() + 1));
    slider.triggerAction(QSlider::SliderMove);
  }

  void changeComboBox(QComboBox& box) {
    QTest::keyClick(&box, randomBelow(3) == 0 ? Qt::Key_Up : Qt::Key_Down);
  }

  void fillField(QLineEdit& field, Qt::Key confirmKey = Qt::Key_Return) {
    const QStringList texts{"0",    "-1",  "1/4",   "0,25", "1e30",    "2^20",   "4096",       "17",
                            "<b>&", "nan", "1.000", "2",    "8:64:x2", "n=8,16", "2 * {bound}"};
    const QPointer<QLineEdit> alive(&field);
    field.selectAll();
    QTest::keyClicks(&field, texts[randomBelow(texts.size())]);
    if (alive) QTest::keyClick(&field, confirmKey);
  }

  void typeInEditor(QTextEdit& editor) {
    QTextCursor cursor = editor.textCursor();
    cursor.setPosition(randomBelow(editor.document()->characterCount()));
    editor.setTextCursor(cursor);
    const std::string_view keys = "   0129+-*;[(i";
    if (randomBelow(4) == 0) return QTest::keyClick(&editor, Qt::Key_Backspace);
    QTest::keyClick(&editor, keys[randomBelow(std::ssize(keys))]);
  }

  void interactWithChart(QWidget& chart) {
    const auto randomPoint = [&] {
      return QPoint(randomBelow(chart.width()), randomBelow(chart.height()));
    };
    const QPoint from = randomPoint();
    QWidget* target = chart.childAt(from) != nullptr ? chart.childAt(from) : &chart;
    const int gesture = randomBelow(8);
    if (gesture == 0) return QTest::mouseDClick(target, Qt::LeftButton, {}, from);
    if (gesture < 3) {
      QWheelEvent wheel(from, target->mapToGlobal(from), {}, {0, 120 * (randomBelow(7) - 3)}, {},
                        {}, Qt::NoScrollPhase, false);
      QCoreApplication::sendEvent(target, &wheel);
    } else if (gesture == 3) {
      const std::array keys{Qt::Key_Left, Qt::Key_Up, Qt::Key_Plus, Qt::Key_0, Qt::Key_Delete};
      QTest::keyClick(&chart, keys[randomBelow(keys.size())]);
    } else {
      const QPoint to = randomPoint();
      QTest::mousePress(target, Qt::LeftButton, {}, from);
      QTest::mouseMove(target, to);
      QTest::mouseRelease(target, Qt::LeftButton, {}, to);
    }
  }

  QString triggerMenuItem(QList<QAction*> actions) {
    while (!actions.isEmpty()) {
      QAction* action = actions[randomBelow(actions.size())];
      if (action->menu() != nullptr) {
        emit action->menu()->aboutToShow();
        actions = action->menu()->actions();
        continue;
      }
      QString name = action->text();
      if (action->isEnabled() && name != ui::translateLabel("menu.quit")) action->trigger();
      return name;
    }
    return "nothing";
  }

  QString addKernel() {
    const std::string id = getGalleryKernels()[randomBelow(std::ssize(getGalleryKernels()))].id;
    window_.session().editScene("Add", [&](Scene& scene) {
      if (scene.kernels.size() >= 6) scene.removeKernel(scene.kernels.front().id);
      scene.addKernel(*makeGalleryKernel(id));
    });
    return QString::fromStdString("add " + id);
  }

  MainWindowDriver& driver_;
  ui::MainWindow& window_;
  std::mt19937 random_;
  Parser parser_;
  QTemporaryDir outputDirectory_;
  QPointer<QWidget> exportDialog_;
  QTimer dismissTimer_;
};

} // namespace rafter::test
