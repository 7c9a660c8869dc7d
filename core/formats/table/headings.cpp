#include "core/formats/table/headings.h"

#include "core/base/message.h"
#include "core/formats/table/column_choice.h"
#include "core/formats/table/multipliers.h"
#include "core/formats/table/text.h"

#include <algorithm>
#include <array>
#include <format>

namespace rafter::inline formats {
namespace {

constexpr std::size_t maxHeadingLength = 200;

std::string normalizeHeading(std::string_view heading) {
  std::string text = toAsciiLowerCase(heading.substr(0, maxHeadingLength));
  using Replacement = std::pair<std::string_view, std::string_view>;
  for (const auto& [wide, ascii] : {Replacement{"\u00a0", " "},
                                    {"\uff08", "("},
                                    {"\uff09", ")"},
                                    {"\u00b5", "u"},
                                    {"\u03bc", "u"},
                                    {"\u039c", "u"}})
    for (std::size_t at = text.find(wide); at != std::string::npos; at = text.find(wide))
      text.replace(at, wide.size(), ascii);
  return text;
}

// An identifier cannot contain a slash, so GB/s is written gb_s.
bool isTimeDenominator(std::string_view previousWord, std::string_view word) {
  if (previousWord.size() < 2 || (word != "s" && word != "sec")) return false;
  const std::optional<TableUnit> unit = parseTableUnit(std::format("{}/s", previousWord));
  return unit.has_value();
}

// "AchievedGflops" becomes "Achieved Gflops". "GiB", "TeraFlops" and "milliSeconds" stay whole.
std::string splitCamelCase(std::string_view heading) {
  std::string text;
  int lowerCaseCount = 0;
  for (const char c : heading.substr(0, maxHeadingLength)) {
    const auto endsWithPrefix = [&] {
      return std::ranges::any_of(
          std::array{"ilo", "ega", "iga", "era", "eta", "illi", "icro", "ano"},
          [&](const char* prefix) { return text.ends_with(prefix); });
    };
    if (c >= 'A' && c <= 'Z' && lowerCaseCount >= 2 && !endsWithPrefix()) text += ' ';
    lowerCaseCount = c >= 'a' && c <= 'z' ? lowerCaseCount + 1 : 0;
    text += c;
  }
  return text;
}

std::optional<Quantity> detectQuantity(const HeadingWords& words) {
  if (hasAnyWord(words, {"intensity", "ai", "oi", "arithmeticintensity", "operationalintensity"}))
    return Quantity::Intensity;
  if (hasAnyWord(words, {"performance", "perf"})) return Quantity::Rate;
  if (hasAnyWord(words, {"bandwidth", "bw"})) return Quantity::Bandwidth;
  if (hasAnyWord(words, {"time", "runtime", "duration", "elapsed"})) return Quantity::Seconds;
  return std::nullopt;
}

struct StatedUnit {
  TableUnit unit;
  std::string_view text;
};

std::optional<StatedUnit> detectUnit(const HeadingWords& words,
                                     std::optional<Quantity> namedQuantity) {
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    std::optional<TableUnit> unit = parseTableUnit(*word);
    if (!unit) continue;
    // "Performance (GFLOP)", "bandwidth_gb", and "GFLOPS" when it was chosen as a count.
    if ((namedQuantity == Quantity::Rate && unit->quantity == Quantity::Flops) ||
        (namedQuantity == Quantity::Bandwidth && unit->quantity == Quantity::Bytes &&
         word->size() > 1) ||
        (namedQuantity == Quantity::Flops && unit->quantity == Quantity::Rate &&
         !containsText(*word, "/")))
      unit->quantity = *namedQuantity;
    // "min", "B" and "h" alone are more often a minimum or a label than a unit.
    const bool isAmbiguous = word->size() == 1 || *word == "min";
    if (namedQuantity ? unit->quantity == *namedQuantity
                      : !isAmbiguous || hasAnyWord(words, {"t", "traffic"}))
      return StatedUnit{*unit, *word};
  }
  return std::nullopt;
}

// A unit that Rafter cannot convert, as in "Performance (flop/cycle)" and "Time (%)".
bool hasUnsupportedUnit(const HeadingWords& words) {
  return hasAnyWord(words, {"%", "percent", "cycles", "gb", "mips"}) ||
         std::ranges::any_of(words,
                             [](const std::string& word) { return containsText(word, "/"); });
}

// `unitText` is the column's unit as written, and is empty if the heading states none.
void applyMultiplier(NumberColumn& column, std::string_view unitText,
                     const Multiplier& multiplier) {
  const Quantity quantity = column.unit.quantity;
  if (!containsText(unitText, multiplier.unitText)) return; // "GFLOP/s (4 MB)"
  if (multiplier.isLetter && (quantity == Quantity::Seconds || quantity == Quantity::Intensity ||
                              (multiplier.text == "b" && quantity != Quantity::Flops)))
    return; // a symbol or a unit
  // "Performance (x1000)" could scale flop/s or the default GFLOP/s.
  if (multiplier.isAmbiguous || (quantity == Quantity::Rate && !column.unitStated) ||
      (multiplier.isLetter && column.unit.factor != 1))
    column.ambiguousMultiplier = multiplier.text;
  else
    column.unit.factor *= multiplier.factor;
}

ColumnPriority detectPriority(const HeadingWords& words, Quantity quantity) {
  if (hasAnyWord(words, {"peak", "ridge", "ridgepoint", "knee", "error", "err", "stddev", "stdev",
                         "std", "%", "pct", "percent", "efficiency", "utilization", "utilisation",
                         "util", "speedup"}) ||
      (quantity == Quantity::Intensity && hasAnyWord(words, {"machine", "critical"})) ||
      (quantity == Quantity::Bytes &&
       hasAnyWord(words, {"size", "footprint", "working", "capacity"})))
    return ColumnPriority::Unusable;
  if (hasAnyWord(words,
                 {"attainable", "achievable", "roof", "roofline", "ceiling", "bound", "limit",
                  "theoretical", "theory", "ideal", "predicted", "pred", "expected"}))
    return ColumnPriority::Modeled;
  if (hasAnyWord(words, {"min", "max", "minimum", "maximum", "best", "worst"}))
    return ColumnPriority::Extreme;
  if (hasAnyWord(words, {"achieved", "measured", "attained", "actual", "observed", "sustained"}))
    return ColumnPriority::Measured;
  return ColumnPriority::Normal;
}

TableUnit getDefaultUnit(Quantity quantity) {
  return {quantity, quantity == Quantity::Rate || quantity == Quantity::Bandwidth ? 1e9 : 1};
}

NumberColumn makeNumberColumn(const TableRow& header, std::size_t index, const HeadingWords& words,
                              const TableUnit& unit) {
  NumberColumn column{.index = index,
                      .heading = header.cells[index].substr(0, maxHeadingLength),
                      .unit = unit,
                      .priority = detectPriority(words, unit.quantity)};
  for (const std::string& word : words)
    if (const auto level = parseLevelName(word)) column.level = level;
  return column;
}

// The quantity is `chosenQuantity`, or else the one that `heading` names.
std::optional<NumberColumn> parseHeading(const TableRow& header, std::size_t index,
                                         std::string_view heading,
                                         std::optional<Quantity> chosenQuantity) {
  const ScaledHeading scaled = extractMultipliers(normalizeHeading(heading));
  const HeadingWords words = splitHeading(scaled.text);
  const std::optional<Quantity> namedQuantity =
      chosenQuantity ? chosenQuantity : detectQuantity(words);
  const std::optional<StatedUnit> unit = detectUnit(words, namedQuantity);
  if (!unit && (!namedQuantity || hasUnsupportedUnit(words))) return std::nullopt;
  // A bandwidth is as often in MB/s as in GB/s.
  if (!unit && (chosenQuantity ? detectUnit(words, std::nullopt).has_value()
                               : namedQuantity == Quantity::Bandwidth))
    return std::nullopt;
  NumberColumn column =
      makeNumberColumn(header, index, words, unit ? unit->unit : getDefaultUnit(*namedQuantity));
  column.unitStated = unit.has_value();
  for (const Multiplier& multiplier : scaled.multipliers)
    applyMultiplier(column, unit ? unit->text : "", multiplier);
  return column;
}

} // namespace

HeadingWords splitHeading(std::string_view heading) {
  HeadingWords words{""};
  for (const char c : normalizeHeading(heading)) {
    const bool isSeparator = containsText(" \t\r\n_-()[]{},:.#*", {&c, 1});
    if (!isSeparator) words.back() += c;
    if (isSeparator && !words.back().empty()) words.emplace_back();
  }
  HeadingWords joined;
  for (std::string& word : words) {
    if (word == "per") word = "/";
    if (!joined.empty() && isTimeDenominator(joined.back(), word)) joined.back() += '/';
    if (!joined.empty() && (word.starts_with('/') || joined.back().ends_with('/')))
      joined.back() += word;
    else if (!word.empty())
      joined.push_back(word);
  }
  return joined;
}

bool hasAnyWord(const HeadingWords& words, std::initializer_list<std::string_view> candidates) {
  return std::ranges::find_first_of(words, candidates) != words.end();
}

std::optional<MemoryLevel> parseLevelName(std::string_view lowerCaseWord) {
  if (lowerCaseWord == "ram" || lowerCaseWord == "mem" || lowerCaseWord == "mcdram")
    return MemoryLevel::Dram;
  for (const std::string_view technology : {"hbm", "ddr", "gddr", "lpddr"}) // HBM2e, GDDR6X
    if (lowerCaseWord.starts_with(technology) &&
        lowerCaseWord.find_first_not_of("0123456789ex", technology.size()) ==
            std::string_view::npos)
      return MemoryLevel::Dram;
  for (const MemoryLevel level : allLevels)
    if (lowerCaseWord == toAsciiLowerCase(getLevelName(level))) return level;
  return std::nullopt;
}

bool NumberColumn::hasUnknownUnit() const {
  const std::size_t bracket = heading.find_first_of("([");
  return !unitStated && unit.quantity != Quantity::Intensity && bracket != std::string::npos &&
         heading.size() > bracket + 3 && !level;
}

std::string getDefaultUnitName(Quantity quantity) {
  switch (quantity) {
  case Quantity::Intensity: return translateMessage("import.unit-intensity");
  case Quantity::Rate: return "GFLOP/s";
  case Quantity::Flops: return translateMessage("import.unit-flops");
  case Quantity::Bytes: return translateMessage("import.unit-bytes");
  case Quantity::Seconds: return translateMessage("import.unit-seconds");
  case Quantity::Bandwidth: break;
  }
  return "GB/s";
}

std::optional<NumberColumn> parseNumberColumn(const TableRow& header, std::size_t index) {
  return parseHeading(header, index, splitCamelCase(header[index]), std::nullopt);
}

NumberColumn parseChosenColumn(const TableRow& header, std::size_t index, Quantity quantity,
                               std::string_view unitText) {
  const std::string heading = splitCamelCase(header[index]);
  std::optional<NumberColumn> column;
  if (unitText.empty())
    column = parseHeading(header, index, heading, quantity);
  else if (const auto unit = parseTableUnit(normalizeHeading(unitText));
           unit && unit->quantity == quantity)
    column = makeNumberColumn(header, index, splitHeading(heading), *unit);
  if (!column)
    throw ColumnChoiceError(
        {.message = translateMessage("import.inconvertible-unit",
                                     {{"text", unitText.empty() ? header[index] : unitText},
                                      {"unit", getDefaultUnitName(quantity)}}),
         .hint = translateMessage("import.inconvertible-unit-hint"),
         .range = {.line = header.line}});
  column->priority = ColumnPriority::Chosen;
  return std::move(*column);
}

} // namespace rafter::inline formats
