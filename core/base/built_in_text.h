#pragma once

#include "core/base/message.h"

// English text that is stored, in a table or in a file, and translated where it is shown.
namespace rafter::inline base {

// Adds the literal `text` to the template of the translations, as gettext's N_() does.
constexpr const char* markTranslatable(const char* text) {
  return text;
}

// translateText as a message, for a result that is rendered later, perhaps in another language.
inline Message describeBuiltInText(std::string_view text) {
  return makeMessage("common.built-in", {{"text", text}});
}

} // namespace rafter::inline base
