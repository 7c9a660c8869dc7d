#include "core/document/stored_message.h"

#include "core/base/json_codec.h"
#include "core/base/locale.h"

#include <algorithm>

namespace rafter::inline document {
namespace {

// A pattern may repeat an argument, so the text can grow exponentially with the depth.
constexpr int maxStoredMessageDepth = 6;

// Whether `json` has the form that to_json gives a Message, with at most `depth` levels.
bool isValidMessageJson(const Json& json, int depth) {
  const auto isNamedArray = [](const Json& array) {
    return array.is_array() && !array.empty() && array.front().is_string();
  };
  const auto isValidValue = [depth](const Json& value) {
    return value.is_number() || value.is_string() || isValidMessageJson(value, depth - 1);
  };
  return depth > 0 && isNamedArray(json) &&
         std::all_of(json.begin() + 1, json.end(), [&](const Json& argument) {
           return isNamedArray(argument) && std::ranges::all_of(argument, isValidValue);
         });
}

std::string formatInEnglish(const Message& message) {
  const ScopedLocale english(englishLocaleId);
  return formatMessage(message);
}

} // namespace

Message makeVerbatimMessage(const std::string& text) {
  return text.empty() ? Message{} : makeMessage("common.verbatim", {{"text", text}});
}

Json encodeStoredMessage(const Message& message) {
  std::string text = formatInEnglish(message);
  if (message == makeVerbatimMessage(text)) return text;
  return {{"text", text}, {"message", message}};
}

Message decodeStoredMessage(const Json& json) {
  if (!json.is_object()) {
    checkJsonType(json, Json::value_t::string);
    return makeVerbatimMessage(json.get<std::string>());
  }
  const Json* textJson = findJsonMember(json, "text");
  if (textJson == nullptr) throwMissingJsonKey("text");
  withJsonPath("text", [&] { checkJsonType(*textJson, Json::value_t::string); });
  const auto text = textJson->get<std::string>();
  if (const Json* messageJson = findJsonMember(json, "message");
      messageJson != nullptr && isValidMessageJson(*messageJson, maxStoredMessageDepth))
    if (auto message = messageJson->get<Message>(); formatInEnglish(message) == text)
      return message;
  return makeVerbatimMessage(text);
}

} // namespace rafter::inline document
