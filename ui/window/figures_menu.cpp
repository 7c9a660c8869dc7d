#include "ui/window/figures_menu.h"

#include "core/lesson/library.h"
#include "core/lesson/translated_document.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"
#include "ui/window/main_window.h"

#include <QMenuBar>

namespace rafter::ui {
namespace {

void addFigureActions(QMenu& menu, MainWindow& window) try {
  for (const Lesson& textbookFigure : getTextbookFigures())
    menu.addAction(escapeMnemonics(translateBuiltIn(textbookFigure.document.title)),
                   [&window, &textbookFigure] {
                     Document document = translateBuiltInDocument(textbookFigure.document);
                     document.scene.view.theme = window.session().scene().view.theme;
                     document.scene.view.scale = window.session().scene().view.scale;
                     window.files().replaceDocument(document);
                   });
} catch (const InputError& inputError) {
  emit window.session().noticePosted(
      QString::fromStdString(formatDiagnostic(inputError.diagnostic())));
}

} // namespace

void addFiguresMenu(MainWindow& window) {
  QMenu* menu = window.menuBar()->addMenu(translateLabel("menu.figures"));
  // The files are read when the menu is first opened, to keep them out of the program's start.
  QObject::connect(
      menu, &QMenu::aboutToShow, menu, [menu, &window] { addFigureActions(*menu, window); },
      Qt::SingleShotConnection);
}

} // namespace rafter::ui
