#include "ui/window/launch.h"

#include "core/workspace/machines.h"
#include "ui/window/main_window.h"
#include "ui/window/preferences.h"

#include <QGuiApplication>

namespace rafter::ui {

std::unique_ptr<QWidget> launchWindow(const std::vector<std::filesystem::path>& files,
                                      const std::string& localeId) {
  QGuiApplication::setDesktopFileName("org.rafter.Rafter");
  Document document = preferences::makeInitialDocument();
  if (!files.empty()) { // as in the commands: only the user's kernels, on this computer
    document.scene.removeKernel(document.scene.selectedKernelId);
    if (std::optional<Machine> measured = loadCachedMachine()) document.scene.setMachine(*measured);
  }
  auto window = std::make_unique<MainWindow>(std::move(document));
  window->show();
  window->files().open(files, localeId);
  QTimer::singleShot(200, window.get(),
                     &MainWindow::runStartupTasks); // the first paint comes first
  return window;
}

} // namespace rafter::ui
