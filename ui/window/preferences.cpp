#include "ui/window/preferences.h"

#include "core/base/files.h"
#include "core/base/locale.h"
#include "core/base/message.h"
#include "core/machine/presets.h"
#include "core/workspace/machines.h"

#include <QSettings>
#include <algorithm>
#include <format>

namespace rafter::ui::preferences {
namespace {

constexpr qsizetype maxRecentFiles = 10;

QSettings openSettings() {
  return {QSettings::IniFormat, QSettings::UserScope, "rafter", "window"};
}

Machine selectInitialMachine() {
  if (openSettings().value("onThisComputer").toString() == "true")
    if (std::optional<Machine> cached = loadCachedMachine()) return *cached;
  std::optional<Machine> textbook = preset("opteron-x2-textbook");
  if (!textbook)
    throw InputError(translateMessage("notice.no-presets",
                                      {{"directory", getResourcePath("machines").string()}}),
                     translateMessage("notice.reinstall"));
  return *textbook;
}

} // namespace

Document makeInitialDocument() {
  Scene scene{.machine = selectInitialMachine()};
  if (std::optional<Kernel> stencil = makeGalleryKernel("five_point")) {
    stencil->options.rule = CountRule::LoadsOnly;
    scene.addKernel(std::move(*stencil));
  }
  if (openSettings().value("dark").toString() == "true") scene.view.theme = Theme::Dark;
  return {.scene = std::move(scene),
          .locale = getLocaleId() == englishLocaleId ? "" : getLocaleId()};
}

void saveScenePreferences(const Scene& scene) {
  QSettings settings = openSettings();
  settings.setValue("dark", scene.view.theme == Theme::Dark);
  settings.setValue("onThisComputer", !scene.machine.fingerprint.empty());
}

std::string loadLanguage() {
  const std::string localeId = openSettings().value("language").toString().toStdString();
  return std::ranges::contains(getLocaleIds(), localeId) ? localeId : std::string();
}

void saveLanguage(const std::string& localeId) {
  openSettings().setValue("language", QString::fromStdString(localeId));
}

QStringList recentFiles() {
  return openSettings().value("recentFiles").toStringList().mid(0, maxRecentFiles);
}

void addRecentFile(const QString& path) {
  QStringList files = recentFiles();
  files.removeAll(path);
  files.prepend(path);
  openSettings().setValue("recentFiles", files);
}

void clearRecentFiles() {
  openSettings().remove("recentFiles");
}

QByteArray windowGeometry() {
  return openSettings().value("geometry").toByteArray();
}

void saveWindowGeometry(const QByteArray& geometry) {
  openSettings().setValue("geometry", geometry);
}

QByteArray columnState() {
  return openSettings().value("columns").toByteArray();
}

void saveColumnState(const QByteArray& state) {
  openSettings().setValue("columns", state);
}

} // namespace rafter::ui::preferences
