#pragma once

#include <string>

class QMenu;

namespace rafter::ui {

class MainWindow;

// Makes `localeId` the default locale, and the language of Qt's own dialogs. An empty id selects
// the system's language. Existing widgets keep their text.
void applyWindowLanguage(const std::string& localeId);

// Adds the submenus that choose the window's language and the document's.
void addLanguageMenus(QMenu& menu, MainWindow& window);

} // namespace rafter::ui
