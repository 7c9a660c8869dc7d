#pragma once

#include "core/document/document.h"

#include <QStringList>

// Settings that persist between launches. A corrupt value reads as its default.
namespace rafter::ui::preferences {

// The five-point stencil, under the roof and in the theme that the user last left.
Document makeInitialDocument();
void saveScenePreferences(const Scene& scene);

std::string loadLanguage(); // a locale id, or empty to follow the system
void saveLanguage(const std::string& localeId);

QStringList recentFiles();
void addRecentFile(const QString& path);
void clearRecentFiles();

QByteArray windowGeometry();
void saveWindowGeometry(const QByteArray& geometry);
QByteArray columnState(); // of the splitter between the three columns
void saveColumnState(const QByteArray& state);

} // namespace rafter::ui::preferences
