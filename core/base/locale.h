#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// The language of messages and of formatted numbers. Each thread follows its innermost
// ScopedLocale, or else the process's default, which is English until it is set.
//
//   const ScopedLocale scope(document.locale);
//   formatNumber(0.25); // "0,25" for "de"
//
// core/translation reads the languages. A program that does not link it has only English.
namespace rafter::inline base {

inline constexpr std::string_view englishLocaleId = "en";

// The contents of one language's file.
struct Translations {
  char decimalSeparator = '.';
  // The plural forms by "id\4English pattern" for a message, and by the English text for built-in
  // text. A translation of an outdated English pattern is therefore never found.
  std::map<std::string, std::vector<std::string>, std::less<>> forms;
  // Returns the index of the form for a count. It may exceed the last index.
  std::function<std::size_t(double count)> selectPluralForm;
};

std::string makeTranslationKey(std::string_view messageId, std::string_view englishPattern);

// Adds a language, unless `id` is registered. `load` runs once, when the language is first used.
void registerLocale(const std::string& id, std::function<Translations()> load);
std::vector<std::string> getLocaleIds(); // English, then the others in the order of registration

// An id that is empty or not registered selects English, here and in ScopedLocale.
void setDefaultLocale(std::string_view id);
const std::string& getDefaultLocaleId();

const std::string& getLocaleId();      // of the calling thread
const Translations& getTranslations(); // of the calling thread; empty for English

// Whether `generate` returns `text` in any locale: a name may have been generated in another one.
bool isGeneratedInAnyLocale(std::string_view text, const std::function<std::string()>& generate);

struct LocaleEntry;

// A thread that is started within the scope does not inherit it.
class ScopedLocale {
public:
  explicit ScopedLocale(std::string_view id);
  ~ScopedLocale();
  ScopedLocale(const ScopedLocale&) = delete;
  ScopedLocale& operator=(const ScopedLocale&) = delete;

private:
  LocaleEntry* outerEntry_;
};

} // namespace rafter::inline base
