#include "core/base/locale.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <utility>

namespace rafter::inline base {

struct LocaleEntry {
  std::string id;
  std::function<Translations()> load;
  std::once_flag loadFlag;
  Translations translations;
};

namespace {

struct LocaleRegistry {
  LocaleRegistry() {
    entries.emplace_back().id = englishLocaleId;
    defaultEntry = &entries.front();
  }

  std::mutex mutex;
  std::list<LocaleEntry> entries; // English is the first
  std::atomic<LocaleEntry*> defaultEntry;
};

thread_local LocaleEntry* scopedLocaleEntry = nullptr;

LocaleRegistry& getLocaleRegistry() {
  static LocaleRegistry registry;
  return registry;
}

LocaleEntry& findLocaleEntry(std::string_view id) {
  LocaleRegistry& registry = getLocaleRegistry();
  const std::scoped_lock lock(registry.mutex);
  const auto found = std::ranges::find(registry.entries, id, &LocaleEntry::id);
  return found == registry.entries.end() ? registry.entries.front() : *found;
}

LocaleEntry& getCurrentLocaleEntry() {
  return scopedLocaleEntry != nullptr ? *scopedLocaleEntry : *getLocaleRegistry().defaultEntry;
}

} // namespace

std::string makeTranslationKey(std::string_view messageId, std::string_view englishPattern) {
  return std::string(messageId).append("\4").append(englishPattern);
}

void registerLocale(const std::string& id, std::function<Translations()> load) {
  LocaleRegistry& registry = getLocaleRegistry();
  const std::scoped_lock lock(registry.mutex);
  if (std::ranges::find(registry.entries, id, &LocaleEntry::id) != registry.entries.end()) return;
  LocaleEntry& entry = registry.entries.emplace_back();
  entry.id = id;
  entry.load = std::move(load);
}

std::vector<std::string> getLocaleIds() {
  LocaleRegistry& registry = getLocaleRegistry();
  const std::scoped_lock lock(registry.mutex);
  std::vector<std::string> ids;
  ids.reserve(registry.entries.size());
  for (const LocaleEntry& entry : registry.entries) ids.push_back(entry.id);
  return ids;
}

void setDefaultLocale(std::string_view id) {
  getLocaleRegistry().defaultEntry = &findLocaleEntry(id);
}

const std::string& getDefaultLocaleId() {
  return getLocaleRegistry().defaultEntry.load()->id;
}

const std::string& getLocaleId() {
  return getCurrentLocaleEntry().id;
}

const Translations& getTranslations() {
  LocaleEntry& entry = getCurrentLocaleEntry();
  if (entry.load)
    std::call_once(entry.loadFlag, [&entry] {
      const ScopedLocale english(englishLocaleId); // `load` may format a message
      entry.translations = entry.load();
    });
  return entry.translations;
}

bool isGeneratedInAnyLocale(std::string_view text, const std::function<std::string()>& generate) {
  return generate() == text || std::ranges::any_of(getLocaleIds(), [&](const std::string& id) {
           const ScopedLocale scope(id);
           return generate() == text;
         });
}

ScopedLocale::ScopedLocale(std::string_view id)
    : outerEntry_(std::exchange(scopedLocaleEntry, &findLocaleEntry(id))) {}

ScopedLocale::~ScopedLocale() {
  scopedLocaleEntry = outerEntry_;
}

} // namespace rafter::inline base
