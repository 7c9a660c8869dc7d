#include "ui/window/language.h"

#include "core/lesson/translated_document.h"
#include "core/translation/languages.h"
#include "ui/theme/translate.h"
#include "ui/window/main_window.h"
#include "ui/window/preferences.h"

#include <QActionGroup>
#include <QCoreApplication>
#include <QLibraryInfo>
#include <QMenu>
#include <QPointer>
#include <QTranslator>

#include <functional>

namespace rafter::ui {
namespace {

std::string matchSystemLocale() {
  std::vector<std::string> tags;
  for (const QString& tag : QLocale::system().uiLanguages()) tags.push_back(tag.toStdString());
  return matchLocale(tags);
}

void editDocumentLocale(Session& session, const std::string& localeId) try {
  session.editDocument(translateLabel("undo.document-language"),
                       [&](Document& document) { setDocumentLocale(document, localeId); });
} catch (const InputError& inputError) {
  emit session.noticePosted(QString::fromStdString(formatDiagnostic(inputError.diagnostic())));
}

// A document that has no file yet follows the window, unless it was given another language.
void changeWindowLanguage(MainWindow& window, const std::string& localeId) {
  preferences::saveLanguage(localeId);
  Session& session = window.session();
  const std::string& previousId = getDefaultLocaleId();
  applyWindowLanguage(localeId);
  if (getDefaultLocaleId() == previousId) return;
  if (!window.files().hasFile() && getDocumentLocale(session.document()) == previousId) {
    const bool wasModified = session.isModified();
    editDocumentLocale(session, getDefaultLocaleId());
    if (!wasModified) session.markSaved();
  }
  window.rebuildContents();
}

// `getCheckedId` is asked whenever the menu opens, which is also when ICU loads the names.
void addLanguageMenu(QMenu& parent, const QString& title, const std::vector<std::string>& ids,
                     const std::function<std::string()>& getCheckedId,
                     const std::function<void(const std::string&)>& choose) {
  QMenu* menu = parent.addMenu(title);
  auto* group = new QActionGroup(menu);
  QObject::connect(menu, &QMenu::aboutToShow, menu, [=] {
    menu->clear();
    for (const std::string& id : ids) {
      QAction* action =
          menu->addAction(id.empty() ? translateLabel("menu.system-language")
                                     : QString::fromStdString(getNativeLanguageName(id)),
                          [choose, id] { choose(id); });
      action->setCheckable(true);
      action->setChecked(id == getCheckedId());
      group->addAction(action);
    }
  });
}

} // namespace

void applyWindowLanguage(const std::string& localeId) {
  setDefaultLocale(localeId.empty() ? matchSystemLocale() : localeId);
  static QPointer<QTranslator> translator;
  delete translator.data(); // which uninstalls it
  if (getDefaultLocaleId() == englishLocaleId) return;
  translator = new QTranslator(QCoreApplication::instance());
  if (translator->load(QLocale(QString::fromStdString(getDefaultLocaleId())), "qtbase", "_",
                       QLibraryInfo::path(QLibraryInfo::TranslationsPath)))
    QCoreApplication::installTranslator(translator);
}

void addLanguageMenus(QMenu& menu, MainWindow& window) {
  std::vector<std::string> ids = getLocaleIds();
  addLanguageMenu(
      menu, translateLabel("menu.document-language"), ids,
      [&window] { return getDocumentLocale(window.session().document()); },
      [&window](const std::string& id) { editDocumentLocale(window.session(), id); });
  ids.insert(ids.begin(), "");
  addLanguageMenu(
      menu, translateLabel("menu.window-language"), ids,
      [] { // --locale may have overridden the preference
        const bool followsSystem =
            preferences::loadLanguage().empty() && getDefaultLocaleId() == matchSystemLocale();
        return followsSystem ? std::string() : getDefaultLocaleId();
      },
      [&window](const std::string& id) { // later, since it deletes this menu
        QTimer::singleShot(0, &window, [&window, id] { changeWindowLanguage(window, id); });
      });
}

} // namespace rafter::ui
