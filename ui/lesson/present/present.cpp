#include "ui/lesson/present/present.h"

#include "core/base/locale.h"
#include "ui/lesson/present/displays.h"
#include "ui/lesson/present/presentation_window.h"
#include "ui/theme/translate.h"

#include <utility>

namespace rafter::ui {

QWidget* startPresentation(Session& session, QWidget* window, int firstStep,
                           PresentationMode mode) {
  const ScopedLocale scope(session.document().locale);
  for (PresentationWindow* earlier : window->findChildren<PresentationWindow*>()) earlier->close();
  auto* presentation = new PresentationWindow(session.buildPortableDocument(), firstStep, window);
  presentation->setAttribute(Qt::WA_DeleteOnClose);
  // The presentation window inherits the main window's style sheet, so its drawings must change
  // theme with it.
  const auto syncTheme = [&session, presentation] {
    presentation->session().navigate(translateLabel("undo.change-theme"), [&](Document& shown) {
      shown.scene.view.theme = session.scene().view.theme;
    });
    presentation->update();
  };
  QObject::connect(&session, &Session::documentChanged, presentation, syncTheme);
  // Only a change is passed on, so that a size that was set on the slide stays.
  QObject::connect(&session, &Session::documentChanged, presentation,
                   [&session, presentation, lastScale = session.scene().view.scale]() mutable {
                     const double scale = session.scene().view.scale;
                     if (std::exchange(lastScale, scale) == scale) return;
                     presentation->session().navigate(
                         translateLabel("undo.font-size"),
                         [scale](Document& shown) { shown.scene.view.scale = scale; });
                   });
  QScreen* slideScreen = getPresentationScreen(window);
  showFullScreenOn(*presentation, *slideScreen);
  if (mode == PresentationMode::Rehearsal ||
      (isPresenterViewEnabled() && findPresenterScreen(slideScreen) != nullptr))
    presentation->setPresenterViewShown(true);
  return presentation;
}

} // namespace rafter::ui
