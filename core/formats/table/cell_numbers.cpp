#include "core/formats/table/cell_numbers.h"

#include "core/base/ascii.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/formats/table/multipliers.h"
#include "core/formats/table/text.h"

#include <algorithm>
#include <charconv>
#include <format>

namespace rafter::inline formats {
namespace {

bool isDigitAt(std::string_view text, std::size_t i) {
  return i < text.size() && isAsciiDigit(text[i]);
}

bool hasThreeDigitsAt(std::string_view text, std::size_t i) {
  return isDigitAt(text, i) && isDigitAt(text, i + 1) && isDigitAt(text, i + 2) &&
         !isDigitAt(text, i + 3);
}

// The length of a space or apostrophe that stands between groups of digits, or 0.
std::size_t getGroupSeparatorLength(std::string_view text, std::size_t i) {
  for (const std::string_view separator : {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"})
    if (text.substr(i).starts_with(separator) && hasThreeDigitsAt(text, i + separator.size()))
      return separator.size();
  return 0;
}

struct NumberParts {
  bool negative = false;
  std::string digits; // with their points and commas
  std::string_view exponent;
  std::string_view rest;
};

NumberParts splitNumber(std::string_view cell) {
  NumberParts parts;
  if (cell.starts_with('\'')) cell.remove_prefix(1); // a spreadsheet's mark for text
  parts.negative = cell.starts_with('-');
  std::size_t i = parts.negative || cell.starts_with('+') ? 1 : 0;
  while (i < cell.size()) {
    if (isDigitAt(cell, i) || cell[i] == '.' || cell[i] == ',')
      parts.digits += cell[i++];
    else if (const std::size_t separator =
                 parts.digits.empty() ? 0 : getGroupSeparatorLength(cell, i))
      i += separator;
    else
      break;
  }
  std::size_t end = i;
  if (i + 1 < cell.size() && (cell[i] == 'e' || cell[i] == 'E')) {
    const std::size_t first = i + (cell[i + 1] == '-' || cell[i + 1] == '+' ? 2 : 1);
    if (isDigitAt(cell, first))
      for (end = first; isDigitAt(cell, end);) ++end;
  }
  parts.exponent = cell.substr(i, end - i);
  parts.rest = trimCell(cell.substr(end));
  return parts;
}

// Returns '.' or ',' if the number determines it, '?' if it is ambiguous, and 0 if it has neither.
char detectDecimalMark(const NumberParts& parts) {
  const std::string& digits = parts.digits;
  const std::size_t last = digits.find_last_of(".,");
  if (last == std::string::npos) return 0;
  const char mark = digits[last];
  if (digits.find(mark) != last) return mark == '.' ? ',' : '.';
  const bool couldGroup = digits.find_first_of(".,") == last && last >= 1 && last <= 3 &&
                          digits[0] != '0' && hasThreeDigitsAt(digits, last + 1) &&
                          parts.exponent.empty();
  return couldGroup ? '?' : mark;
}

std::optional<double> parseNumberParts(const NumberParts& parts, char decimalMark) {
  std::string normalized;
  for (std::size_t i = 0; i < parts.digits.size(); ++i) {
    const char c = parts.digits[i];
    if (c == decimalMark)
      normalized += '.';
    else if (isDigitAt(parts.digits, i))
      normalized += c;
    else if (!hasThreeDigitsAt(parts.digits, i + 1))
      return std::nullopt; // a date, perhaps
  }
  normalized += parts.exponent;
  double value = 0;
  const auto [end, error] =
      std::from_chars(normalized.data(), normalized.data() + normalized.size(), value);
  if (error != std::errc{} || end != normalized.data() + normalized.size()) return std::nullopt;
  return parts.negative ? -value : value;
}

} // namespace

void CellNumberParser::inferDecimalMark(std::string_view cell) {
  const NumberParts parts = splitNumber(cell);
  const char mark = detectDecimalMark(parts);
  if ((mark == '.' && !sawDecimalPoint_) || (mark == ',' && !sawDecimalComma_))
    (mark == '.' ? sawDecimalPoint_ : sawDecimalComma_) = parseNumberParts(parts, mark).has_value();
}

std::optional<CellNumberParser::ParsedNumber>
CellNumberParser::parseCell(const TableRow& row, std::size_t column) const {
  const NumberParts parts = splitNumber(row[column]);
  if (parts.rest.starts_with('/') || parts.rest.starts_with('^')) {
    const std::optional<double> value = parseNumber(row[column]);
    return value ? std::optional(ParsedNumber{*value}) : std::nullopt;
  }
  char mark = detectDecimalMark(parts);
  if (mark == '?' && sawDecimalPoint_ != sawDecimalComma_) mark = sawDecimalPoint_ ? '.' : ',';
  // If the delimiter is a comma, a point is a decimal point.
  if (mark == '?' && delimiter_ == ',' && !sawDecimalComma_ && containsText(parts.digits, "."))
    mark = '.';
  if (mark == '?')
    throw row.makeError(
        translateMessage(
            "import.ambiguous-number",
            {{"text", std::format("{:.40}", row[column])},
             {"first", *parseNumberParts(parts, 0)},
             {"second", *parseNumberParts(parts, parts.digits[parts.digits.size() - 4])}}),
        translateMessage("import.ambiguous-number-hint"));
  const std::optional<double> value = parseNumberParts(parts, mark);
  if (!value) return std::nullopt;
  std::string_view unit = parts.rest;
  const double factor = consumeCellMultiplier(unit).value_or(1);
  return ParsedNumber{*value * factor, unit};
}

std::optional<double> CellNumberParser::parseUnitlessCell(const TableRow& row,
                                                          std::size_t column) const {
  const std::optional<ParsedNumber> parsedNumber = parseCell(row, column);
  return parsedNumber && parsedNumber->unit.empty() ? std::optional(parsedNumber->value)
                                                    : std::nullopt;
}

} // namespace rafter::inline formats
