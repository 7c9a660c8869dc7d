#include "core/base/json_codec.h"

#include "core/base/join.h"
#include "core/base/message.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <format>

namespace rafter::inline base {
namespace {

constexpr std::size_t maxQuotedKeyLength = 60;

std::string formatJsonError(const std::string& path, const std::string& problem, bool isSentence) {
  if (path.empty())
    return isSentence ? problem : translateMessage("json.root-problem", {{"problem", problem}});
  return translateMessage(isSentence ? "json.path-error" : "json.path-problem",
                          {{"path", path}, {"problem", problem}});
}

} // namespace

JsonError::JsonError(std::string errorPath, std::string errorProblem, std::string hint,
                     bool isWholeSentence)
    : InputError(formatJsonError(errorPath, errorProblem, isWholeSentence), std::move(hint)),
      path(std::move(errorPath)), problem(std::move(errorProblem)), isSentence(isWholeSentence) {}

void throwMissingJsonKey(std::string_view key) {
  throw JsonError(std::string(key), translateMessage("json.missing"));
}

void rethrowWithPath(std::string_view key) {
  const std::string segment(key.substr(0, maxQuotedKeyLength));
  try {
    throw;
  } catch (const JsonError& error) {
    const char* separator = error.path.empty() || error.path.starts_with('[') ? "" : ".";
    throw JsonError(segment + separator + error.path, error.problem, error.diagnostic().hint,
                    error.isSentence);
  } catch (const InputError& error) {
    throw JsonError(segment, error.diagnostic().message, error.diagnostic().hint, true);
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    throw JsonError(segment, message.substr(message.find("] ") + 2, 160), {}, true);
  }
}

void rethrowWithPath(std::size_t index) {
  rethrowWithPath(std::format("[{}]", index));
}

const Json* findJsonMember(const Json& object, std::string_view key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

void checkJsonType(const Json& json, Json::value_t type) {
  using Type = Json::value_t;
  if (json.type() == type || (type == Type::number_float && json.is_number())) return;
  const std::string found =
      json.is_structured()
          ? translateMessage(json.is_object() ? "json.found-object" : "json.found-array")
          : std::format("{:.40}", serializeJson(json));
  throw JsonError({}, translateMessage(type == Type::object    ? "json.expected-object"
                                       : type == Type::array   ? "json.expected-array"
                                       : type == Type::string  ? "json.expected-string"
                                       : type == Type::boolean ? "json.expected-boolean"
                                                               : "json.expected-number",
                                       {{"found", found}}));
}

void checkJsonRange(std::string_view path, double value, double min, double max) {
  if (std::isnan(value) || value < min || value > max)
    throw JsonError(
        std::string(path),
        translateMessage("json.out-of-range",
                         {{"value", std::format("{}", value)}, {"min", min}, {"max", max}}));
}

void checkJsonConstraints(const Json& json, const FieldConstraints& constraints) {
  if (std::isfinite(constraints.max) && json.is_number())
    checkJsonRange({}, json.get<double>(), constraints.min, constraints.max);
  if (json.is_array() && json.size() > constraints.maxItemCount)
    throw JsonError(
        {}, translateMessage("json.too-many-entries",
                             {{"count", constraints.maxItemCount}, {"found", json.size()}}));
}

void checkJsonKeys(const Json& object, std::vector<std::string_view> knownKeys) {
  std::ranges::sort(knownKeys);
  for (auto item = object.begin(); item != object.end(); ++item)
    if (!std::ranges::binary_search(knownKeys, std::string_view(item.key())))
      throw JsonError(item.key().substr(0, maxQuotedKeyLength),
                      translateMessage("json.unknown-key"),
                      translateMessage("json.unknown-key-hint", {{"keys", join(knownKeys, ", ")}}));
}

std::int64_t decodeJsonInteger(const Json& json, std::int64_t min, std::int64_t max) {
  checkJsonType(json, Json::value_t::number_float);
  const auto number = json.get<double>();
  const bool isInt64 = json.type() == Json::value_t::number_integer ||
                       (number == std::floor(number) && std::abs(number) <= 0x1p53);
  if (isInt64)
    if (const auto integer = json.get<std::int64_t>(); integer >= min && integer <= max)
      return integer;
  throw JsonError({},
                  number != std::floor(number)
                      ? translateMessage("json.not-integer", {{"value", std::format("{}", number)}})
                      : translateMessage("json.integer-out-of-range",
                                         {{"value", json.dump()}, {"min", min}, {"max", max}}));
}

std::size_t decodeJsonEnum(const Json& json, std::span<const char* const> ids, bool ignoreCase,
                           std::uint64_t enumeratorMask) {
  checkJsonType(json, Json::value_t::string);
  const std::string_view text = json.get_ref<const std::string&>();
  const auto isAllowed = [&](std::size_t index) { return (enumeratorMask >> index & 1) != 0; };
  const auto toLower = [](unsigned char letter) { return std::tolower(letter); };
  for (std::size_t index = 0; index < ids.size(); ++index) {
    const std::string_view id = ids[index];
    if ((ignoreCase ? std::ranges::equal(text, id, {}, toLower, toLower) : text == id) &&
        isAllowed(index))
      return index;
  }
  std::vector<const char*> allowedIds;
  for (std::size_t index = 0; index < ids.size(); ++index)
    if (isAllowed(index)) allowedIds.push_back(ids[index]);
  throw JsonError({},
                  translateMessage("json.unknown-value", {{"value", std::format("{:.40}", text)},
                                                          {"choices", join(allowedIds, ", ")}}));
}

} // namespace rafter::inline base
