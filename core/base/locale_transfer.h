#pragma once

#include <string>

// Passes a locale to a helper process that cannot read the languages' files.
namespace rafter::inline base {

// The calling thread's translations, as one line of JSON with no newline.
std::string serializeTranslations();

// Makes the result of serializeTranslations the default locale. It is parsed when first used. Of
// the plural forms, the first is used for 1 and the last for any other count.
void installSerializedTranslations(std::string json);

} // namespace rafter::inline base
