#include "core/base/locale_transfer.h"

#include "core/base/json.h"
#include "core/base/locale.h"

#include <cstdint>
#include <utility>

namespace rafter::inline base {

// [decimal separator, [[key, forms], ...]]
std::string serializeTranslations() {
  Json entries = Json::array();
  for (const auto& [key, forms] : getTranslations().forms)
    entries.push_back(Json::array({key, forms}));
  return serializeJson(Json::array({getTranslations().decimalSeparator, std::move(entries)}), -1);
}

void installSerializedTranslations(std::string json) {
  registerLocale("client", [text = std::move(json)] {
    Translations translations{
        .selectPluralForm = [](double count) -> std::size_t { return count == 1 ? 0 : SIZE_MAX; }};
    const Json parsed = Json::parse(text, nullptr, false);
    if (!parsed.is_array()) return translations;
    parsed.at(0).get_to(translations.decimalSeparator);
    for (const Json& entry : parsed.at(1))
      entry.at(1).get_to(translations.forms[entry.at(0).get<std::string>()]);
    return translations;
  });
  setDefaultLocale("client");
}

} // namespace rafter::inline base
