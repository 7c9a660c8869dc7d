#include "core/translation/languages.h"

#include "core/base/diagnostic.h"
#include "core/base/files.h"
#include "core/translation/po_file.h"

#include <algorithm>
#include <cstdio>
#include <memory>
#include <print>
#include <set>
#include <unicode/dcfmtsym.h>
#include <unicode/locid.h>
#include <unicode/plurrule.h>
#include <utility>

namespace rafter::inline translation {
namespace {

char findDecimalSeparator(const icu::Locale& locale) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::DecimalFormatSymbols symbols(locale, status);
  return symbols.getSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol) == u"," ? ',' : '.';
}

// The forms in a file are the language's CLDR categories, in this order.
std::function<std::size_t(double)> makePluralSelector(const icu::Locale& locale) {
  UErrorCode status = U_ZERO_ERROR;
  const std::shared_ptr<const icu::PluralRules> rules(icu::PluralRules::forLocale(locale, status));
  if (!rules) return {};
  std::vector<icu::UnicodeString> categories{u"zero", u"one", u"two", u"few", u"many", u"other"};
  std::erase_if(categories, [&](const auto& category) { return rules->isKeyword(category) == 0; });
  return [rules, categories](double count) {
    return static_cast<std::size_t>(std::ranges::find(categories, rules->select(count)) -
                                    categories.begin());
  };
}

} // namespace

void registerInstalledLanguages() {
  std::set<std::filesystem::path> paths;
  std::error_code directoryError;
  for (const auto& entry :
       std::filesystem::directory_iterator(getResourcePath("translations"), directoryError))
    if (entry.path().extension() == ".po") paths.insert(entry.path());
  for (const std::filesystem::path& path : paths)
    registerLocale(path.stem().string(), [path] {
      try {
        return loadTranslations(path);
      } catch (const InputError& inputError) {
        std::println(stderr, "{}", inputError.what());
        return Translations{};
      }
    });
}

Translations loadTranslations(const std::filesystem::path& path) {
  const icu::Locale locale(path.stem().c_str());
  Translations translations{.decimalSeparator = findDecimalSeparator(locale),
                            .selectPluralForm = makePluralSelector(locale)};
  for (PoEntry& entry : readPoFile(path)) {
    if (entry.isFuzzy || entry.isObsolete || std::ranges::contains(entry.translations, ""))
      continue;
    translations.forms.emplace(entry.messageId.empty()
                                   ? entry.english
                                   : makeTranslationKey(entry.messageId, entry.english),
                               std::move(entry.translations));
  }
  return translations;
}

std::string getNativeLanguageName(const std::string& localeId) {
  const icu::Locale locale(localeId.c_str());
  icu::UnicodeString name;
  std::string text;
  locale.getDisplayName(locale, name).toUTF8String(text);
  return text;
}

std::string matchLocale(const std::vector<std::string>& languageTags) {
  const std::vector<std::string> ids = getLocaleIds();
  for (const std::string& tag : languageTags) {
    const icu::Locale locale(tag.c_str());
    const std::string language = locale.getLanguage();
    for (const std::string& id : {language + "_" + locale.getCountry(), language})
      if (std::ranges::contains(ids, id)) return id;
  }
  return std::string(englishLocaleId);
}

} // namespace rafter::inline translation
