#include "core/document/series_values.h"

#include "core/base/diagnostic.h"
#include "core/base/integer_expression.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/document/series.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <ranges>
#include <set>

namespace rafter::inline document {
namespace {

constexpr double minRangeFactor = 1.01;

std::vector<std::string_view> splitAndTrim(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto range : std::views::split(text, separator)) {
    std::string_view part(range);
    part.remove_prefix(std::min(part.size(), part.find_first_not_of(" \t")));
    parts.push_back(part.substr(0, part.find_last_not_of(" \t") + 1));
  }
  return parts;
}

std::int64_t parsePositiveValue(std::string_view text, std::string_view role) {
  if (text.empty())
    throw InputError(translateMessage("values.missing", {{"role", role}}),
                     translateMessage("values.syntax-hint"));
  const auto value = parseIntegerExpression(text);
  if (!value)
    throw InputError(translateMessage("values.invalid", {{"role", role},
                                                         {"text", std::format("{:.60}", text)},
                                                         {"reason", value.error()}}),
                     translateMessage("values.syntax-hint"));
  if (*value < 1)
    throw InputError(translateMessage("values.below-minimum",
                                      {{"role", role}, {"text", std::format("{:.60}", text)}}),
                     translateMessage("values.syntax-hint"));
  return *value;
}

void insertValue(std::set<std::int64_t>& values, std::int64_t value) {
  values.insert(value);
  if (values.size() > maxSeriesPointCount)
    throw InputError(translateMessage("values.too-many", {{"limit", maxSeriesPointCount}}),
                     translateMessage("values.too-many-hint"));
}

void insertGeometricRange(std::set<std::int64_t>& values, std::int64_t first, std::int64_t last,
                          std::string_view factorText) {
  const double factor = parseNumber(factorText).value_or(0);
  if (factor < minRangeFactor)
    throw InputError(
        translateMessage("values.factor-too-small",
                         {{"factor", std::format("{:.60}", factorText)}, {"min", minRangeFactor}}),
        translateMessage("values.syntax-hint"));
  auto value = static_cast<long double>(first);
  while (std::round(value) <= static_cast<long double>(last) && value < 0x1p63L) {
    insertValue(values, std::llround(value));
    value *= factor;
  }
}

void insertRange(std::set<std::int64_t>& values, const std::vector<std::string_view>& parts) {
  const std::int64_t first = parsePositiveValue(parts[0], translateMessage("values.first"));
  const std::int64_t last = parsePositiveValue(parts[1], translateMessage("values.last"));
  if (last < first)
    throw InputError(translateMessage("values.descending", {{"last", last}, {"first", first}}),
                     translateMessage("values.syntax-hint"));
  const std::string_view stepText = parts.size() > 2 ? parts[2] : "+1";
  for (const std::string_view sign : {"x", "X", "*", "×"})
    if (stepText.starts_with(sign))
      return insertGeometricRange(values, first, last, stepText.substr(sign.size()));
  if (!stepText.starts_with('+'))
    throw InputError(
        translateMessage("values.invalid-step", {{"step", std::format("{:.60}", stepText)}}),
        translateMessage("values.syntax-hint"));
  const std::int64_t step = parsePositiveValue(stepText.substr(1), translateMessage("values.step"));
  for (std::int64_t index = 0; index <= (last - first) / step; ++index)
    insertValue(values, first + index * step);
}

} // namespace

std::vector<std::int64_t> parseSeriesValues(std::string_view text) {
  std::set<std::int64_t> values;
  for (const std::string_view item : splitAndTrim(text, ',')) {
    const std::vector<std::string_view> parts = splitAndTrim(item, ':');
    if (parts.size() > 3)
      throw InputError(
          translateMessage("values.too-many-parts",
                           {{"range", std::format("{:.60}", item)}, {"parts", parts.size()}}),
          translateMessage("values.syntax-hint"));
    if (parts.size() > 1)
      insertRange(values, parts);
    else
      insertValue(values, parsePositiveValue(item, translateMessage("values.value")));
  }
  if (values.empty())
    throw InputError(translateMessage("values.none"), translateMessage("values.syntax-hint"));
  return {values.begin(), values.end()};
}

std::vector<std::string> listSeriesParameters(const Kernel& kernel, const LoopNest* nest) {
  std::vector<std::string> names;
  if (const auto* numbers = std::get_if<NumericKernel>(&kernel.definition))
    names = listSizeNames(*numbers);
  if (nest != nullptr)
    for (const Size& size : nest->sizes)
      if (size.origin != Size::Origin::Threads) names.push_back(size.name);
  if (!std::ranges::contains(names, threadsParameter)) names.emplace_back(threadsParameter);
  return names;
}

std::string suggestSeriesValues(const std::string& parameter, std::int64_t currentValue) {
  if (parameter == threadsParameter)
    return currentValue > 8 ? std::format("1:{0}:x2,{0}", currentValue)
                            : std::format("1:{}", currentValue);
  if (currentValue < 256) return "4:256:x2"; // such as a block size
  if (currentValue < 65'536) return "64:1024:x2";
  return std::format("1024:{}:x4", std::bit_floor(static_cast<std::uint64_t>(currentValue)));
}

} // namespace rafter::inline document
