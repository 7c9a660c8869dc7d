#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// A result that the user reads, as data: a stable id and typed, named arguments.
//
//   makeMessage("sizes.data-subscripts", {{"array", "x"}, {"bytes", 4096.0}})
//
// core/base/catalog has the English text of each id, and formatMessage renders it.
namespace rafter::inline base {

struct MessageArgument;

struct Message {
  std::string id; // empty for no message
  std::vector<MessageArgument> arguments;

  bool empty() const { return id.empty(); }
  bool operator==(const Message& other) const;
};

// A string value is a name from the user's source or machine, never a part of a sentence.
using MessageValue = std::variant<std::int64_t, double, std::string, Message>;

struct MessageArgument {
  std::string name;
  std::vector<MessageValue> values; // one, unless the argument is a list

  MessageArgument() = default;

  // `value` is a number, a string, a Message or a range of those.
  template <typename T>
  MessageArgument(std::string_view argumentName, const T& value) : name(argumentName) {
    append(value);
  }

  bool operator==(const MessageArgument& other) const;

private:
  template <typename T> void append(const T& value) {
    if constexpr (std::integral<T>)
      appendValue(static_cast<std::int64_t>(value));
    else if constexpr (std::convertible_to<const T&, std::string_view>)
      appendValue(std::string_view(value));
    else if constexpr (std::same_as<T, double> || std::same_as<T, Message>)
      appendValue(value);
    else
      for (const auto& item : value) append(item);
  }
  void appendValue(std::int64_t value);
  void appendValue(double value);
  void appendValue(std::string_view value);
  void appendValue(const Message& value);
};

// `id` must be a literal, or a conditional expression of literals: a test reads each call, and
// compares its id and argument names with the catalog.
Message makeMessage(std::string_view id, std::initializer_list<MessageArgument> arguments = {});

// Whole sentences, one after another. Empty messages are skipped.
Message joinSentences(const std::vector<Message>& sentences);

// Returns "" for an empty message, and the id itself for one that the catalog lacks.
std::string formatMessage(const Message& message);
std::vector<std::string> formatMessages(const std::vector<Message>& messages);

// Makes a message and renders it. `id` must be a literal, as for makeMessage.
std::string translateMessage(std::string_view id,
                             std::initializer_list<MessageArgument> arguments = {});

// Renders `pattern`, a whole sentence. Braces that name no argument are copied.
std::string formatMessage(std::string_view pattern,
                          std::initializer_list<MessageArgument> arguments);

// Translates built-in text that has no id: an enum's display name, or text from resources/.
// Returns `text` itself if the catalog lacks it.
std::string translateText(std::string_view text);

} // namespace rafter::inline base
