#pragma once

#include "core/base/locale.h"

#include <filesystem>

// A language is one gettext file, named after its ICU locale: resources/translations/de.po. ICU
// supplies its name, its decimal separator and its plural rules.
namespace rafter::inline translation {

// Registers the files of resources/translations as locales, without reading them. A file that
// turns out to be invalid is reported on standard error, and its messages stay English.
void registerInstalledLanguages();

// Omits entries that are untranslated or fuzzy. Throws InputError for an invalid file.
Translations loadTranslations(const std::filesystem::path& path);

std::string getNativeLanguageName(const std::string& localeId); // "Deutsch"

// Returns the registered locale that serves the first possible of `languageTags`, such as "de" for
// "de-AT", or else English.
std::string matchLocale(const std::vector<std::string>& languageTags);

} // namespace rafter::inline translation
