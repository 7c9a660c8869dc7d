#include "core/lesson/worksheet/number_literals.h"

#include "core/base/ascii.h"
#include "core/base/number_format.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

namespace rafter::inline lesson {
namespace {

// Removes the first of `prefixes` that `text` starts with, and returns its index.
std::optional<int> consumeAnyPrefix(std::string_view& text,
                                    std::initializer_list<std::string_view> prefixes) {
  const auto* const found = std::ranges::find_if(
      prefixes, [text](std::string_view prefix) { return text.starts_with(prefix); });
  if (found == prefixes.end()) return std::nullopt;
  text.remove_prefix(found->size());
  return static_cast<int>(found - prefixes.begin());
}

bool consumeSpace(std::string_view& text) {
  return consumeAnyPrefix(text, {" ", "\u00a0", "\u202f", "\u2009"}).has_value();
}

std::string consumeDigits(std::string_view& text) {
  std::string digits(text.substr(0, text.find_first_not_of("0123456789")));
  text.remove_prefix(digits.size());
  return digits;
}

// Consumes nothing unless digits follow one of `prefixes`.
std::string consumePrefixedDigits(std::string_view& text,
                                  std::initializer_list<std::string_view> prefixes) {
  std::string_view rest = text;
  if (!consumeAnyPrefix(rest, prefixes)) return {};
  std::string digits = consumeDigits(rest);
  if (!digits.empty()) text = rest;
  return digits;
}

double consumeGroupedInteger(std::string_view& text) {
  std::string digits = consumeDigits(text);
  for (std::string_view rest = text; consumeSpace(rest) || consumeAnyPrefix(rest, {",", ".", "'"});
       text = rest) {
    const std::string group = consumeDigits(rest);
    if (group.size() != 3) break;
    digits += group;
  }
  return parseNumber(digits).value_or(0);
}

// Only 2 and 10 are bases of a power: the size in "6000^2" is 6000.
double consumeUngroupedNumber(std::string_view& text) {
  std::string number = consumeDigits(text);
  if (number == "2" || number == "10") {
    std::string exponent = consumePrefixedDigits(text, {"^", "**"});
    while (const auto digit =
               consumeAnyPrefix(text, {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"}))
      exponent += std::to_string(*digit);
    if (!exponent.empty())
      return std::pow(number == "2" ? 2.0 : 10.0, parseNumber(exponent).value_or(0));
  }
  if (number.size() <= 3) // "6000,8000" is a list
    number.append(".").append(consumePrefixedDigits(text, {".", ","})).append("0");
  number.append("e0").append(consumePrefixedDigits(text, {"e+", "E+", "e", "E"}));
  return parseNumber(number).value_or(0);
}

// Takes the longer reading. "6.000" has two of equal length, and is read as 6000.
double consumeNumberLiteral(std::string_view& text) {
  std::string_view afterGroups = text;
  const double groupedValue = consumeGroupedInteger(afterGroups);
  const bool mayHaveGroups = text.find_first_not_of("0123456789") <= 3;
  const double ungroupedValue = consumeUngroupedNumber(text);
  if (!mayHaveGroups || text.size() < afterGroups.size()) return ungroupedValue;
  text = afterGroups;
  return groupedValue;
}

bool consumeMultiplicationSign(std::string_view& text) {
  std::string_view rest = text;
  consumeSpace(rest);
  if (!consumeAnyPrefix(rest, {"*", "×", "·", "x"})) return false;
  consumeSpace(rest);
  if (rest.find_first_of("0123456789") != 0) return false;
  text = rest;
  return true;
}

std::size_t measureLeadingWord(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, isAsciiAlphanumeric) -
                                  text.begin());
}

// The values of `literal` with the multiplier that `rest`, the text after it, starts with.
std::vector<NumberLiteral> listScaledLiterals(const NumberLiteral& literal, std::string_view rest) {
  static constexpr auto multipliers = std::to_array<std::pair<std::string_view, double>>(
      {{"k", 1e3},          {"k", 0x1p10},      {"K", 1e3},       {"K", 0x1p10},
       {"Ki", 0x1p10},      {"M", 1e6},         {"M", 0x1p20},    {"Mi", 0x1p20},
       {"G", 1e9},          {"G", 0x1p30},      {"Gi", 0x1p30},   {"thousand", 1e3},
       {"million", 1e6},    {"billion", 1e9},   {"Tausend", 1e3}, {"Mio", 1e6},
       {"Million", 1e6},    {"Millionen", 1e6}, {"Mrd", 1e9},     {"Milliarde", 1e9},
       {"Milliarden", 1e9}, {"千", 1e3},        {"万", 1e4},      {"百万", 1e6},
       {"千万", 1e7},       {"亿", 1e8}});
  const std::string space = consumeSpace(rest) ? " " : "";
  std::vector<NumberLiteral> literals;
  for (const auto& [word, factor] : multipliers)
    if (rest.starts_with(word) && measureLeadingWord(rest) <= word.size())
      literals.push_back({literal.text + space + std::string(word), literal.value * factor});
  return literals;
}

} // namespace

std::vector<NumberLiteral> listNumberLiterals(std::string_view text) {
  std::vector<NumberLiteral> literals;
  std::optional<NumberLiteral> leftFactor; // its text includes the multiplication sign
  while (!text.empty()) {
    if (!isAsciiDigit(text.front())) {
      text.remove_prefix(std::max<std::size_t>(1, measureLeadingWord(text)));
      continue;
    }
    const std::string_view start = text;
    const auto getConsumedText = [&] {
      return std::string(start.substr(0, start.size() - text.size()));
    };
    const double value = consumeNumberLiteral(text);
    const NumberLiteral literal{getConsumedText(), value};
    literals.append_range(listScaledLiterals(literal, text));
    const std::optional<NumberLiteral> factor = std::exchange(leftFactor, std::nullopt);
    if (consumeMultiplicationSign(text))
      leftFactor = NumberLiteral{getConsumedText(), value};
    else if (measureLeadingWord(text) > 0)
      continue;
    literals.push_back(literal);
    if (factor) literals.push_back({factor->text + literal.text, factor->value * value});
  }
  return literals;
}

} // namespace rafter::inline lesson
