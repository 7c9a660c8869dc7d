#include "core/base/number_format.h"

#include "core/base/ascii.h"
#include "core/base/locale.h"
#include "core/base/message.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>
#include <span>

namespace rafter::inline base {
namespace {

std::string formatWithUnitPrefix(double value, double step, std::span<const char* const> units) {
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && std::abs(value) >= step * 0.9995; ++unit) value /= step;
  return formatNumber(value) + " " + units[unit];
}

std::string_view trimWhitespace(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

template <typename Number> std::optional<Number> parseEntireString(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool hasThousandsSeparators(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text.size() - i) % 4 == 0 ? text[i] != ',' : !isAsciiDigit(text[i])) return false;
  }
  return true;
}

std::optional<double> parseDecimal(std::string_view text) {
  std::string normalized(trimWhitespace(text));
  if (hasThousandsSeparators(normalized)) return std::nullopt;
  std::ranges::replace(normalized, ',', '.');
  return parseEntireString<double>(normalized);
}

std::string formatWithDecimalPoint(double value, int digits) {
  if (!std::isfinite(value)) return std::format("{}", value);
  if (value == 0) return "0";
  const double magnitude = std::abs(value);
  if (magnitude >= 1e15 || magnitude < 1e-5) {
    const std::string text = std::format("{:.{}e}", value, digits - 1);
    const auto exponent = text.find('e');
    return std::format(
        "{}e{}",
        formatWithDecimalPoint(*parseEntireString<double>(text.substr(0, exponent)), digits),
        std::stoi(text.substr(exponent + 1)));
  }
  if (magnitude >= 9999.5)
    return (value < 0 ? "-" : "") +
           formatCount(static_cast<std::uint64_t>(std::llround(magnitude)));
  const int decimals =
      std::max(0, digits - 1 - static_cast<int>(std::floor(std::log10(magnitude))));
  std::string text = std::format("{:.{}f}", value, decimals);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

} // namespace

std::string formatNumber(double value, int digits) {
  std::string text = formatWithDecimalPoint(value, digits);
  std::ranges::replace(text, '.', getTranslations().decimalSeparator);
  return text;
}

// A no-break space separates the groups in every language, since a comma or a point is the decimal
// separator in another.
std::string formatCount(std::uint64_t count) {
  std::string text = std::to_string(count);
  if (text.size() <= 4) return text;
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, "\u00a0");
  return text;
}

std::string formatCapacity(double bytes) {
  return formatWithUnitPrefix(bytes, 1024,
                              std::array{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

std::string formatBytes(double bytes) {
  return formatWithUnitPrefix(bytes, 1000, std::array{"B", "kB", "MB", "GB", "TB", "PB", "EB"});
}

std::string formatSeconds(double seconds) {
  if (seconds >= 2 * 86400) return translateMessage("number.days", {{"days", seconds / 86400}});
  if (seconds >= 7200) return formatNumber(seconds / 3600) + " h";
  if (seconds >= 120) return formatNumber(seconds / 60) + " min";
  if (seconds >= 0.1) return formatNumber(seconds) + " s";
  return formatWithUnitPrefix(seconds * 1e9, 1000, std::array{"ns", "µs", "ms"});
}

std::string formatPercent(double fraction) {
  const double percent = fraction * 100;
  const std::string number = formatNumber(percent, percent > 95 && percent < 105 ? 3 : 2);
  return translateMessage("number.percent", {{"number", number}});
}

std::string formatCountWithNoun(std::uint64_t count, std::string_view singularNoun,
                                std::string_view pluralNoun) {
  const std::string other =
      pluralNoun.empty() ? std::string(singularNoun) + "s" : std::string(pluralNoun);
  return formatCount(count) + " " + (count == 1 ? std::string(singularNoun) : other);
}

std::optional<double> parseNumber(std::string_view text) {
  const auto operatorIndex = text.find_first_of("/^");
  std::optional<double> value = parseDecimal(text.substr(0, operatorIndex));
  if (value && operatorIndex != std::string_view::npos) {
    const auto right = parseDecimal(text.substr(operatorIndex + 1));
    if (!right) return std::nullopt;
    value = text[operatorIndex] == '/' ? *value / *right : std::pow(*value, *right);
  }
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
  std::string normalized(trimWhitespace(text));
  if (hasThousandsSeparators(normalized)) std::erase(normalized, ',');
  if (const auto exact = parseEntireString<std::int64_t>(normalized)) return exact;
  // "4.000" means 4000 in many locales, so a decimal point is accepted only with an exponent.
  if (normalized.find_first_of("eE^") == std::string::npos) return std::nullopt;
  const auto value = parseNumber(normalized);
  if (!value || *value != std::floor(*value) || std::abs(*value) >= 0x1p63) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

} // namespace rafter::inline base
