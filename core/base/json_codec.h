#pragma once

#include "core/base/json.h"
#include "core/base/json_field.h"

#include <span>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

// Converts structs to and from JSON, as a schema describes them. Include it only where a schema is
// defined; other code calls the to_json and from_json functions that wrap it.
//
// A schema is a class that derives from JsonSchema, and overloads these members by type T:
//
//   getFields(const T&)             returns the field table of T, a tuple of Field
//   validate(T&)                    runs after the fields of T are decoded
//   decode(const Json&, T&)         replaces the default decoding of T
//   encode(const T&)                replaces the default encoding of T
//   encodeInto(Output&, const T&)   writes a member of type T under keys that it chooses
//
// Numbers, strings, enums, optionals and containers need no overload. An enum with no name table
// is an integer. Any other type must have to_json and from_json.
namespace rafter::inline base {

// A schema overrides these defaults by redeclaring them.
struct JsonSchema {
  using Output = Json;
  static constexpr bool rejectsUnknownKeys = false;
  static constexpr bool allowsCommentKey = false;
  static constexpr bool requiresAllKeys = false; // except those of optional members
  static constexpr bool omitsEmptyValues = false;
  static constexpr bool ignoresEnumCase = false;
};

// Invalid JSON input. The message is the quoted path and the problem: "cores" must be an integer.
class JsonError : public InputError {
public:
  // `problem` is a predicate whose subject is the value at `path`, unless `isWholeSentence`.
  JsonError(std::string errorPath, std::string errorProblem, std::string hint = {},
            bool isWholeSentence = false);

  std::string path; // such as compute[2].gflops; empty for the value being decoded
  std::string problem;
  bool isSentence;
};

[[noreturn]] void throwMissingJsonKey(std::string_view key);

// Rethrows the current exception as a JsonError whose path starts with `key` or `[index]`.
// Exceptions other than input errors pass unchanged.
[[noreturn]] void rethrowWithPath(std::string_view key);
[[noreturn]] void rethrowWithPath(std::size_t index);

// Runs `action`. The path is built only during unwinding, so valid input does not pay for it.
void withJsonPath(const auto& segment, const auto& action) {
  try {
    action();
  } catch (...) {
    rethrowWithPath(segment);
  }
}

// Returns null if `key` is absent or its value is null.
const Json* findJsonMember(const Json& object, std::string_view key);

// These throw JsonError.
void checkJsonType(const Json& json, Json::value_t type); // number_float accepts any number
void checkJsonRange(std::string_view path, double value, double min, double max);
void checkJsonConstraints(const Json& json, const FieldConstraints& constraints);
void checkJsonKeys(const Json& object, std::vector<std::string_view> knownKeys);
std::int64_t decodeJsonInteger(const Json& json, std::int64_t min, std::int64_t max);
std::size_t decodeJsonEnum(const Json& json, std::span<const char* const> ids, bool ignoreCase,
                           std::uint64_t enumeratorMask);

template <typename T>
concept OptionalValue = requires(T value) { value.has_value(); };
template <typename T>
concept EnumIndexedArray = NamedEnum<typename T::Index>; // an object keyed by enum id

template <typename T> bool isEmptyValue(const T& value) {
  if constexpr (requires { value.empty(); })
    return value.empty();
  else if constexpr (OptionalValue<T>)
    return !value.has_value();
  else
    return false;
}

template <typename T> bool isDefaultValue(const T& value) {
  if constexpr (std::is_scalar_v<T> || EnumIndexedArray<T>)
    return value == T{};
  else
    return isEmptyValue(value);
}

template <typename T, typename Schema>
void decodeJson(const Json& json, T& value, Schema& schema,
                std::uint64_t enumeratorMask = UINT64_MAX);
template <typename T, typename Schema>
typename Schema::Output encodeJson(const T& value, Schema& schema);

// Returns whether `object` has the key of `field`.
template <typename Owner, typename Value, typename Schema>
bool decodeField(const Json& object, const Field<Owner, Value>& field, Owner& owner,
                 Schema& schema) {
  const auto found = object.find(field.key);
  const bool hasKey = found != object.end();
  if (hasKey && !found->is_null())
    withJsonPath(field.key, [&] {
      checkJsonConstraints(*found, field.constraints);
      decodeJson(*found, owner.*field.member, schema, field.constraints.enumeratorMask);
    });
  else if (field.isRequired || (Schema::requiresAllKeys && !OptionalValue<Value>))
    throwMissingJsonKey(field.key);
  return hasKey;
}

// `extraKeys` are valid keys that the caller decodes.
template <typename T, typename Schema>
void decodeFields(const Json& object, T& value, Schema& schema,
                  std::initializer_list<std::string_view> extraKeys = {}) {
  checkJsonType(object, Json::value_t::object);
  std::apply(
      [&](const auto&... fields) {
        std::size_t keyCount = 0;
        ((keyCount += decodeField(object, fields, value, schema) ? 1 : 0), ...);
        if (!Schema::rejectsUnknownKeys || keyCount == object.size()) return;
        std::vector<std::string_view> knownKeys(extraKeys);
        knownKeys.insert(knownKeys.end(), {fields.key...});
        if (Schema::allowsCommentKey) knownKeys.emplace_back("comment");
        checkJsonKeys(object, std::move(knownKeys));
      },
      schema.getFields(value));
  if constexpr (requires { schema.validate(value); }) schema.validate(value);
}

template <typename T, typename Schema>
void decodeJson(const Json& json, T& value, Schema& schema,
                [[maybe_unused]] std::uint64_t enumeratorMask) {
  if constexpr (requires { schema.decode(json, value); }) {
    schema.decode(json, value);
  } else if constexpr (requires { schema.getFields(value); }) {
    decodeFields(json, value, schema);
  } else if constexpr (NamedEnum<T>) {
    value =
        enumValues<T>[decodeJsonEnum(json, enumIds<T>, Schema::ignoresEnumCase, enumeratorMask)];
  } else if constexpr (std::is_same_v<T, bool>) {
    checkJsonType(json, Json::value_t::boolean);
    json.get_to(value);
  } else if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    constexpr auto max = std::min<std::uint64_t>(Limits::max(), INT64_MAX);
    if (json.is_number_unsigned() && std::in_range<T>(json.get<std::uint64_t>()))
      json.get_to(value);
    else
      value = static_cast<T>(decodeJsonInteger(json, Limits::min(), max));
  } else if constexpr (std::is_floating_point_v<T>) {
    checkJsonType(json, Json::value_t::number_float);
    json.get_to(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    checkJsonType(json, Json::value_t::string);
    json.get_to(value);
  } else if constexpr (OptionalValue<T>) {
    if (!json.is_null()) decodeJson(json, value.emplace(), schema);
  } else if constexpr (EnumIndexedArray<T>) {
    checkJsonType(json, Json::value_t::object);
    for (const auto index : enumValues<typename T::Index>)
      if (const Json* item = findJsonMember(json, getEnumName(index).id))
        withJsonPath(getEnumName(index).id, [&] { decodeJson(*item, value[index], schema); });
  } else if constexpr (requires { typename T::mapped_type; }) {
    checkJsonType(json, Json::value_t::object);
    for (auto item = json.begin(); item != json.end(); ++item)
      withJsonPath(item.key(), [&] { decodeJson(*item, value[item.key()], schema); });
  } else if constexpr (std::ranges::range<T>) {
    checkJsonType(json, Json::value_t::array);
    value.clear();
    // The length is input, so the reservation is bounded.
    if constexpr (std::ranges::contiguous_range<T>)
      value.reserve(std::min<std::size_t>(json.size(), 4096));
    for (std::size_t index = 0; index < json.size(); ++index) {
      typename T::value_type item{};
      withJsonPath(index, [&] { decodeJson(json[index], item, schema); });
      value.insert(value.end(), std::move(item));
    }
  } else {
    json.get_to(value);
  }
}

// Adds the fields of `value` to `object`.
template <typename T, typename Schema>
void encodeFields(typename Schema::Output& object, const T& value, Schema& schema) {
  const auto encodeField = [&](const auto& field) {
    const auto& member = value.*field.member;
    if constexpr (requires { schema.encodeInto(object, member); })
      schema.encodeInto(object, member);
    else if (!(Schema::omitsEmptyValues && isEmptyValue(member)) &&
             !(field.omitsDefault && isDefaultValue(member)))
      object[std::string(field.key)] = encodeJson(member, schema);
  };
  std::apply([&](const auto&... fields) { (encodeField(fields), ...); }, schema.getFields(value));
}

template <typename T, typename Schema>
typename Schema::Output encodeJson(const T& value, Schema& schema) {
  using Output = typename Schema::Output;
  if constexpr (requires { schema.encode(value); }) {
    return schema.encode(value);
  } else if constexpr (requires { schema.getFields(value); }) {
    Output object = Output::object();
    encodeFields(object, value, schema);
    return object;
  } else if constexpr (NamedEnum<T>) {
    return getEnumName(value).id;
  } else if constexpr (std::is_scalar_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (OptionalValue<T>) {
    return value ? encodeJson(*value, schema) : Output();
  } else if constexpr (requires { value.valueless_by_exception(); }) {
    return std::visit([&](const auto& item) { return encodeJson(item, schema); }, value);
  } else if constexpr (EnumIndexedArray<T>) {
    Output object = Output::object();
    for (const auto index : enumValues<typename T::Index>)
      if (!isEmptyValue(value[index]))
        object[getEnumName(index).id] = encodeJson(value[index], schema);
    return object;
  } else if constexpr (requires { typename T::mapped_type; }) {
    Output object = Output::object();
    for (const auto& [key, item] : value) object[key] = encodeJson(item, schema);
    return object;
  } else if constexpr (std::ranges::range<T>) {
    typename Output::array_t items;
    items.reserve(value.size());
    for (const auto& item : value) items.push_back(encodeJson(item, schema));
    return items;
  } else {
    return Json(value);
  }
}

} // namespace rafter::inline base

// Defines to_json and from_json of `Type` through a default-constructed `Schema`.
#define RAFTER_DEFINE_JSON_CONVERSIONS(Type, Schema)                                               \
  void to_json(Json& json, const Type& value) {                                                    \
    Schema schema;                                                                                 \
    json = encodeJson(value, schema);                                                              \
  }                                                                                                \
  void from_json(const Json& json, std::type_identity_t<Type>& value) {                            \
    Schema schema;                                                                                 \
    value = {};                                                                                    \
    decodeJson(json, value, schema);                                                               \
  }
