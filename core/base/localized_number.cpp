#include "core/base/localized_number.h"

#include "core/base/ascii.h"
#include "core/base/integer_expression.h"
#include "core/base/locale.h"
#include "core/base/number_format.h"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

namespace rafter::inline base {
namespace {

// Replaces no-break spaces, and the full-width characters of Chinese input methods.
std::string normalizeTypedCharacters(std::string_view text) {
  static constexpr auto replacements =
      std::to_array<std::pair<std::string_view, char>>({{"\u00a0", ' '},
                                                        {"\u202f", ' '},
                                                        {"\u2009", ' '},
                                                        {"\u3000", ' '},
                                                        {"−", '-'},
                                                        {"。", '.'},
                                                        {"．", '.'},
                                                        {"，", ','},
                                                        {"／", '/'},
                                                        {"０", '0'},
                                                        {"１", '1'},
                                                        {"２", '2'},
                                                        {"３", '3'},
                                                        {"４", '4'},
                                                        {"５", '5'},
                                                        {"６", '6'},
                                                        {"７", '7'},
                                                        {"８", '8'},
                                                        {"９", '9'}});
  std::string result;
  while (!text.empty()) {
    const auto found = std::ranges::find_if(
        replacements, [text](const auto& entry) { return text.starts_with(entry.first); });
    const bool isReplaced = found != replacements.end();
    result += isReplaced ? found->second : text.front();
    text.remove_prefix(isReplaced ? found->first.size() : 1);
  }
  return result;
}

// Whether `digits` is one to three digits, followed by groups of three after `separator`.
bool isGroupedBy(std::string_view digits, char separator) {
  if (digits.size() < 5 || digits.size() % 4 == 0 || digits.front() == '0') return false;
  for (std::size_t index = 0; index < digits.size(); ++index) {
    const bool isSeparatorIndex = (digits.size() - index) % 4 == 0;
    if (isSeparatorIndex ? digits[index] != separator : !isAsciiDigit(digits[index])) return false;
  }
  return true;
}

// Whether `numeral` is like "1,250" or "1.250".
bool isAmbiguousNumeral(std::string_view numeral) {
  return numeral.size() < 8 && (isGroupedBy(numeral, ',') || isGroupedBy(numeral, '.'));
}

// Returns `numeral` without groups and with a decimal point. `groupSeparator` is not read as a
// decimal separator in an ambiguous numeral.
std::string normalizeNumeral(std::string numeral, char groupSeparator) {
  if (isAmbiguousNumeral(numeral)) {
    std::erase(numeral, groupSeparator);
  } else {
    for (const char separator : {' ', ',', '.'}) {
      const std::string_view decimalSeparators = separator == ' '   ? ".,"
                                                 : separator == ',' ? "."
                                                                    : ",";
      const std::size_t end = std::min(numeral.find_first_of(decimalSeparators), numeral.size());
      std::string integerPart = numeral.substr(0, end);
      if (!isGroupedBy(integerPart, separator)) continue;
      std::erase(integerPart, separator);
      numeral.replace(0, end, integerPart);
      break;
    }
  }
  std::ranges::replace(numeral, ',', '.');
  return numeral;
}

struct NormalizedNumber {
  std::string text;             // in the syntax of parseNumber
  std::string ambiguousNumeral; // the last that is ambiguous and has one of `ambiguousSeparators`
};

// A numeral is a run of digits, separators and inner spaces, such as either side of "1,5 / 4".
NormalizedNumber normalizeNumber(std::string_view typedText, char groupSeparator,
                                 std::string_view ambiguousSeparators) {
  const std::string text = normalizeTypedCharacters(typedText);
  NormalizedNumber result;
  for (std::size_t start = 0; start < text.size();) {
    if (text[start] != ',' && text[start] != '.' && !isAsciiDigit(text[start])) {
      result.text += text[start++];
      continue;
    }
    std::size_t end = std::min(text.find_first_not_of("0123456789,. ", start), text.size());
    while (text[end - 1] == ' ') --end;
    const std::string numeral = text.substr(start, end - start);
    if (isAmbiguousNumeral(numeral) &&
        numeral.find_first_of(ambiguousSeparators) != std::string::npos)
      result.ambiguousNumeral = numeral;
    result.text += normalizeNumeral(numeral, groupSeparator);
    start = end;
  }
  return result;
}

char getForeignSeparator() {
  return getTranslations().decimalSeparator == ',' ? '.' : ',';
}

Message describeInterpretations(std::string_view text) {
  const std::string numeral = normalizeNumber(text, ' ', ",.").ambiguousNumeral;
  if (numeral.empty()) return {};
  std::string digits = numeral;
  std::erase_if(digits, [](char character) { return !isAsciiDigit(character); });
  const double thousands = parseNumber(digits).value_or(0);
  return makeMessage("number.two-readings", {{"text", numeral},
                                             {"decimal", formatEditableNumber(thousands / 1000, 6)},
                                             {"integer", digits}});
}

} // namespace

std::optional<double> parseLocalizedNumber(std::string_view text) {
  const char separator = getForeignSeparator();
  const NormalizedNumber number = normalizeNumber(text, separator, {&separator, 1});
  return number.ambiguousNumeral.empty() ? parseNumber(number.text) : std::nullopt;
}

std::expected<std::int64_t, std::string> parseLocalizedInteger(std::string_view text) {
  if (const Message interpretations = describeInterpretations(text); !interpretations.empty())
    return std::unexpected(formatMessage(interpretations));
  return parseIntegerExpression(normalizeNumber(text, ' ', {}).text);
}

Message describeAmbiguousNumber(std::string_view text) {
  const Message interpretations = describeInterpretations(text);
  return interpretations.empty() ? interpretations
                                 : makeMessage("number.ambiguous", {{"readings", interpretations}});
}

std::string formatEditableNumber(double value, int digits) {
  std::string text = std::format("{:.{}g}", value, digits);
  if (const std::size_t exponent = text.find('e'); exponent != std::string::npos)
    text.replace(exponent + 1, std::string::npos,
                 std::to_string(std::stoi(text.substr(exponent + 1))));
  std::ranges::replace(text, '.', getTranslations().decimalSeparator);
  return text;
}

} // namespace rafter::inline base
