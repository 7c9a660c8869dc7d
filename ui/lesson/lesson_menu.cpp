#include "ui/lesson/lesson_menu.h"

#include "core/lesson/library.h"
#include "core/lesson/steps.h"
#include "core/lesson/translated_document.h"
#include "ui/lesson/export/export_dialog.h"
#include "ui/lesson/prepared_steps.h"
#include "ui/lesson/present/displays.h"
#include "ui/lesson/present/present.h"
#include "ui/lesson/step_navigation.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QActionGroup>
#include <QGuiApplication>
#include <QScreen>

namespace rafter::ui {

LessonMenu::LessonMenu(Session& session, QWidget* window)
    : QMenu(translateLabel("menu.lessons"), window), session_(session), window_(window) {
  setAccessibleName(translateLabel("steps.menu-name"));
  addStepActions();
  addPresentActions();
  addSeparator();
  exportSteps_ = addAction(translateLabel("menu.export-steps"),
                           [this] { showExportDialog(session_, window_, ExportContent::Slides); });
  // The files are read when the menu is first opened, to keep them out of the program's start.
  connect(this, &QMenu::aboutToShow, this, &LessonMenu::addLessons, Qt::SingleShotConnection);
  connect(&session, &Session::documentChanged, this, &LessonMenu::refresh);
  refresh();
}

void LessonMenu::addLessons() try {
  QAction* first = actions().front();
  int number = 0;
  for (const Lesson& lesson : getLessons()) {
    const QString title = escapeMnemonics(translateBuiltIn(lesson.document.title));
    auto* action = new QAction("&" + QString::number(++number) + "  " + title, this);
    connect(action, &QAction::triggered, this, [this, &lesson] {
      Document document = applyCachedHostMachine(translateBuiltInDocument(lesson.document));
      document.scene.view.theme = session_.scene().view.theme;
      document.scene.view.scale = session_.scene().view.scale;
      emit lessonChosen(document);
    });
    insertAction(first, action);
    if (number > 9) action->setText(action->text().sliced(1)); // "&10" has the mnemonic of "&1"
  }
  insertSeparator(first);
} catch (const InputError& inputError) {
  emit session_.noticePosted(QString::fromStdString(formatDiagnostic(inputError.diagnostic())));
}

void LessonMenu::addStepActions() {
  addStep_ = addAction(translateLabel("menu.add-step"), QKeySequence("Ctrl+T"),
                       [this] { addStepFromScene(session_); });
  update_ = addAction(translateLabel("menu.update-step"), QKeySequence("Ctrl+U"),
                      [this] { updateStepFromScene(session_); });
  forward_ = addAction(translateLabel("menu.next-step"), QKeySequence("Ctrl+PgDown"),
                       [this] { stepForward(session_); });
  back_ = addAction(translateLabel("menu.previous-step"), QKeySequence("Ctrl+PgUp"),
                    [this] { stepBack(session_); });
}

void LessonMenu::addPresentActions() {
  addSeparator();
  present_ = addAction(translateLabel("menu.present"), QKeySequence("F5"),
                       [this] { startPresentation(session_, window_); });
  addAction(translateLabel("menu.present-from-step"), QKeySequence("Shift+F5"), [this] {
    startPresentation(session_, window_, session_.document().currentStep.value_or(0));
  });
  addAction(translateLabel("menu.rehearse"), QKeySequence("Alt+F5"),
            [this] { startPresentation(session_, window_, 0, PresentationMode::Rehearsal); });
  QAction* presenterView =
      addAction(translateLabel("menu.presenter-view"), &setPresenterViewEnabled);
  presenterView->setCheckable(true);
  connect(this, &QMenu::aboutToShow, presenterView,
          [presenterView] { presenterView->setChecked(isPresenterViewEnabled()); });
  QMenu* displays = addMenu(translateLabel("menu.display"));
  auto* group = new QActionGroup(displays);
  connect(displays, &QMenu::aboutToShow, this, [this, displays, group] {
    displays->clear();
    for (QScreen* display : QGuiApplication::screens()) {
      const QString label = QString("%1 (%2 × %3)")
                                .arg(escapeMnemonics(display->name()))
                                .arg(display->size().width())
                                .arg(display->size().height());
      QAction* action =
          displays->addAction(label, [name = display->name()] { setPresentationScreen(name); });
      action->setCheckable(true);
      action->setChecked(display == getPresentationScreen(window_));
      group->addAction(action);
    }
  });
}

void LessonMenu::refresh() {
  const Document& document = session_.document();
  update_->setEnabled(document.currentStep.has_value());
  forward_->setEnabled(canStepForward(document));
  back_->setEnabled(canStepBack(document));
  exportSteps_->setEnabled(!document.steps.empty());
}

} // namespace rafter::ui
