#include "core/base/message.h"

#include "core/base/ascii.h"
#include "core/base/catalog/catalog.h"
#include "core/base/locale.h"
#include "core/base/localized_number.h"
#include "core/base/number_format.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

namespace rafter::inline base {
namespace {

using ArgumentSpan = std::span<const MessageArgument>;

// Returns the parts of `text` before and after the first `separator`.
std::pair<std::string_view, std::string_view> splitAtFirst(std::string_view text,
                                                           std::string_view separator) {
  const std::size_t index = text.find(separator);
  if (index == std::string_view::npos) return {text, {}};
  return {text.substr(0, index), text.substr(index + separator.size())};
}

const MessageArgument* findArgument(ArgumentSpan arguments, std::string_view name) {
  const auto found = std::ranges::find(arguments, name, &MessageArgument::name);
  return found == arguments.end() ? nullptr : &*found;
}

std::string formatArgumentValue(const MessageValue& value, std::string_view style) {
  if (const auto* text = std::get_if<std::string>(&value))
    return style == "translated" ? translateText(*text) : *text;
  if (const auto* message = std::get_if<Message>(&value)) return formatMessage(*message);
  const auto* integer = std::get_if<std::int64_t>(&value);
  if (integer != nullptr && style.empty()) return std::to_string(*integer);
  if (integer != nullptr && style == "count")
    return formatCount(static_cast<std::uint64_t>(*integer));
  const double number =
      integer != nullptr ? static_cast<double>(*integer) : std::get<double>(value);
  if (style == "capacity") return formatCapacity(number);
  if (style == "bytes") return formatBytes(number);
  if (style == "seconds") return formatSeconds(number);
  if (style == "percent") return formatPercent(number);
  return style.size() == 1 ? formatNumber(number, style.front() - '0') : formatNumber(number);
}

bool hasDecimalComma(const std::string& text) {
  if (getTranslations().decimalSeparator != ',') return false;
  for (std::size_t index = 1; index + 1 < text.size(); ++index)
    if (text[index] == ',' && isAsciiDigit(text[index - 1]) && isAsciiDigit(text[index + 1]))
      return true;
  return false;
}

// `separators` is "", "separator" or "separator|last separator". A list with decimal commas has
// semicolons in place of commas: "0,25; 0,5".
std::string formatArgument(const MessageArgument& argument, std::string_view style,
                           std::string_view separators) {
  auto [separator, lastSeparator] = splitAtFirst(separators.empty() ? ", " : separators, "|");
  std::vector<std::string> items;
  items.reserve(argument.values.size());
  for (const MessageValue& value : argument.values)
    items.push_back(formatArgumentValue(value, style));
  if (separator == ", " && std::ranges::any_of(items, hasDecimalComma)) separator = "; ";
  std::string text;
  for (std::size_t index = 0; index < argument.values.size(); ++index) {
    const bool isLast = index + 1 == argument.values.size();
    if (index > 0) text += isLast && !lastSeparator.empty() ? lastSeparator : separator;
    text += items[index];
  }
  return text;
}

std::string renderPattern(std::string_view pattern, ArgumentSpan arguments) {
  std::string text;
  while (!pattern.empty()) {
    const std::size_t end = pattern.front() == '{' ? pattern.find('}') : std::string_view::npos;
    const auto [head, separators] =
        splitAtFirst(end == std::string_view::npos ? "" : pattern.substr(1, end - 1), "|");
    const auto [name, style] = splitAtFirst(head, ":");
    if (const MessageArgument* argument = name.empty() ? nullptr : findArgument(arguments, name)) {
      text += formatArgument(*argument, style, separators);
      pattern.remove_prefix(end + 1);
    } else {
      text += pattern.front();
      pattern.remove_prefix(1);
    }
  }
  return text;
}

// The argument `count` as it is printed, so that 1.0004 has the singular.
std::optional<double> findPluralCount(const Message& message) {
  const MessageArgument* count = findArgument(message.arguments, "count");
  return count != nullptr ? parseLocalizedNumber(formatArgument(*count, {}, {})) : std::nullopt;
}

// Null if the current locale has no translation.
const std::string* findTranslatedPattern(const Message& message, std::string_view englishPattern) {
  const Translations& translations = getTranslations();
  if (translations.forms.empty()) return nullptr;
  const auto entry = translations.forms.find(makeTranslationKey(message.id, englishPattern));
  if (entry == translations.forms.end()) return nullptr;
  const std::vector<std::string>& forms = entry->second;
  const std::optional<double> count = forms.size() > 1 ? findPluralCount(message) : std::nullopt;
  if (!count || !translations.selectPluralForm) return &forms.back();
  return &forms[std::min(translations.selectPluralForm(*count), forms.size() - 1)];
}

} // namespace

const MessageCatalog& getMessageCatalog() {
  static const MessageCatalog catalog = [] {
    MessageCatalog patterns;
    for (const std::string_view text : {english::results, english::window, english::handouts,
                                        english::errors, english::sourceErrors})
      for (const auto line : std::views::split(text, '\n'))
        if (!line.empty()) patterns.insert(splitAtFirst(std::string_view(line), " = "));
    return patterns;
  }();
  return catalog;
}

std::string formatMessage(const Message& message) {
  const MessageCatalog& catalog = getMessageCatalog();
  const auto general = catalog.find(message.id);
  if (general == catalog.end()) return message.id;
  if (const std::string* pattern = findTranslatedPattern(message, general->second))
    return renderPattern(*pattern, message.arguments);
  const auto singular = catalog.find(message.id + "[one]");
  const bool isSingular = singular != catalog.end() && findPluralCount(message) == 1;
  return renderPattern((isSingular ? singular : general)->second, message.arguments);
}

std::vector<std::string> formatMessages(const std::vector<Message>& messages) {
  std::vector<std::string> texts;
  texts.reserve(messages.size());
  for (const Message& message : messages) texts.push_back(formatMessage(message));
  return texts;
}

std::string translateText(std::string_view text) {
  const auto& forms = getTranslations().forms;
  const auto entry = forms.find(text);
  return entry == forms.end() ? std::string(text) : entry->second.front();
}

std::string translateMessage(std::string_view id,
                             std::initializer_list<MessageArgument> arguments) {
  return formatMessage(Message{std::string(id), arguments});
}

std::string formatMessage(std::string_view pattern,
                          std::initializer_list<MessageArgument> arguments) {
  return renderPattern(pattern, ArgumentSpan(arguments.begin(), arguments.size()));
}

} // namespace rafter::inline base
