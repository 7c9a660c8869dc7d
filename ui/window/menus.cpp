#include "ui/window/menus.h"

#include "ui/chart/export.h"
#include "ui/chart/view_actions.h"
#include "ui/lesson/export/export_dialog.h"
#include "ui/lesson/lesson_menu.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"
#include "ui/window/figures_menu.h"
#include "ui/window/help.h"
#include "ui/window/language.h"
#include "ui/window/main_window.h"
#include "ui/window/preferences.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QFileInfo>
#include <QMenuBar>
#include <QToolButton>

namespace rafter::ui {
namespace {

void addRecentMenu(QMenu& file, DocumentFiles& files) {
  QMenu* recent = file.addMenu(translateLabel("menu.open-recent"));
  QObject::connect(recent, &QMenu::aboutToShow, recent, [recent, &files] {
    recent->clear();
    const QStringList paths = preferences::recentFiles();
    recent->setToolTipsVisible(true);
    for (const QString& path : paths)
      recent
          ->addAction(formatMenuText(QFileInfo(path).fileName().toStdString()),
                      [path, &files] { files.open({path.toStdString()}); })
          ->setToolTip(makePlainToolTip(path));
    recent->addSeparator();
    recent->addAction(translateLabel("menu.clear-recent"), &preferences::clearRecentFiles)
        ->setEnabled(!paths.isEmpty());
  });
}

// Returns the action that exports the chart.
QAction* addFileMenu(MainWindow& window) {
  QMenu& menu = *window.menuBar()->addMenu(translateLabel("menu.file"));
  DocumentFiles& files = window.files();
  Session& session = window.session();
  menu.addAction(translateLabel("menu.new"), QKeySequence::New, [&] {
    preferences::saveScenePreferences(session.scene());
    files.replaceDocument(preferences::makeInitialDocument());
  });
  menu.addAction(translateLabel("menu.open"), QKeySequence::Open, [&] { files.showOpenDialog(); });
  addRecentMenu(menu, files);
  menu.addSeparator();
  menu.addAction(translateLabel("menu.save"), QKeySequence::Save, [&] { files.save(); });
  menu.addAction(translateLabel("menu.save-as"), QKeySequence("Ctrl+Shift+S"),
                 [&] { files.showSaveDialog(); });
  menu.addSeparator();
  QAction* exportChart = menu.addAction(translateLabel("menu.export"), QKeySequence("Ctrl+E"),
                                        [&] { showExportDialog(session, &window); });

  menu.addSeparator();
  menu.addAction(translateLabel("menu.quit"), QKeySequence("Ctrl+Q"), [&] { window.close(); });
  return exportChart;
}

// Returns the action that copies the figure.
QAction* addEditMenu(MainWindow& window) {
  QMenu& menu = *window.menuBar()->addMenu(translateLabel("menu.edit"));
  Session& session = window.session();
  QAction* undo =
      menu.addAction(translateLabel("menu.undo"), QKeySequence::Undo, [&] { session.undo(); });
  QAction* redo = menu.addAction(translateLabel("menu.redo"), [&] { session.redo(); });
  redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
  const auto updateActions = [undo, redo, &session] {
    const std::string undoStep = formatMenuText(session.undoText().toStdString()).toStdString();
    const std::string redoStep = formatMenuText(session.redoText().toStdString()).toStdString();
    undo->setText(
        translateLabel(undoStep.empty() ? "menu.undo" : "menu.undo-step", {{"step", undoStep}}));
    undo->setEnabled(!undoStep.empty());
    redo->setText(
        translateLabel(redoStep.empty() ? "menu.redo" : "menu.redo-step", {{"step", redoStep}}));
    redo->setEnabled(!redoStep.empty());
  };
  QObject::connect(&session, &Session::documentChanged, undo, updateActions);
  updateActions();
  menu.addSeparator();
  QAction* copy =
      menu.addAction(translateLabel("menu.copy-figure"), QKeySequence("Ctrl+Shift+C"), [&] {
        copyFigure(session);
        emit session.noticePosted(translateLabel("notice.figure-copied"));
      });
  menu.addAction(translateLabel("menu.paste"), QKeySequence::Paste,
                 [&] { window.files().paste(QApplication::clipboard()->text()); });
  return copy;
}

void addViewMenu(MainWindow& window, const QList<QWidget*>& sidePanels) {
  QMenu& menu = *window.menuBar()->addMenu(translateLabel("menu.view"));
  menu.setToolTipsVisible(true);
  menu.addActions(createViewActions(window.session(), &menu));
  menu.addSeparator();
  QAction* sides = menu.addAction(translateLabel("menu.side-panels"), QKeySequence("F9"),
                                  [sidePanels](bool shown) {
                                    for (QWidget* panel : sidePanels) panel->setVisible(shown);
                                  });
  sides->setCheckable(true);
  sides->setChecked(true);
  menu.addAction(translateLabel("menu.full-screen"), QKeySequence("F11"),
                 [&] { window.setWindowState(window.windowState() ^ Qt::WindowFullScreen); });
  menu.addSeparator();
  addLanguageMenus(menu, window);
}

void addCornerButtons(MainWindow& window, std::initializer_list<QAction*> actions) {
  auto* corner = new QWidget;
  auto* row = new QHBoxLayout(corner);
  row->setContentsMargins(0, 0, 4, 0);
  for (QAction* action : actions) {
    action->setIconText(removeMnemonic(action->text()));
    action->setToolTip(translateLabel(
        "label.with-shortcut",
        {{"text", action->iconText().toStdString()},
         {"keys", action->shortcut().toString(QKeySequence::NativeText).toStdString()}}));
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAccessibleName(action->iconText());
    row->addWidget(button);
  }
  window.menuBar()->setCornerWidget(corner);
}

} // namespace

void addMenus(MainWindow& window, const QList<QWidget*>& sidePanels) {
  QAction* exportChart = addFileMenu(window);
  QAction* copy = addEditMenu(window);
  addViewMenu(window, sidePanels);

  auto* lessons = new LessonMenu(window.session(), &window);
  QObject::connect(lessons, &LessonMenu::lessonChosen, &window,
                   [&](const Document& lesson) { window.files().replaceDocument(lesson); });
  window.menuBar()->addMenu(lessons);
  addFiguresMenu(window);

  QMenu* help = window.menuBar()->addMenu(translateLabel("menu.help"));
  help->addAction(translateLabel("menu.manual"), QKeySequence::HelpContents,
                  [&] { showManual(&window); });
  help->addAction(translateLabel("menu.about"), [&] { showAbout(&window); });
  addCornerButtons(window, {copy, exportChart, lessons->addStepAction(), lessons->presentAction()});
}

} // namespace rafter::ui
