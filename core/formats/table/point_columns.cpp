#include "core/formats/table/point_columns.h"

#include "core/base/message.h"
#include "core/formats/table/text.h"

#include <algorithm>
#include <map>

namespace rafter::inline formats {
namespace {

using NumberColumns = std::vector<NumberColumn>;

ColumnChoiceError makeColumnError(const TableRow& header, std::string message, std::string hint) {
  return ColumnChoiceError(header.makeError(std::move(message), std::move(hint)).diagnostic());
}

std::optional<Quantity> getRoleQuantity(ColumnRole role) {
  switch (role) {
  case ColumnRole::Intensity: return Quantity::Intensity;
  case ColumnRole::Rate: return Quantity::Rate;
  case ColumnRole::Flops: return Quantity::Flops;
  case ColumnRole::Bytes: return Quantity::Bytes;
  case ColumnRole::Seconds: return Quantity::Seconds;
  case ColumnRole::Bandwidth: return Quantity::Bandwidth;
  case ColumnRole::Name:
  case ColumnRole::Level: break;
  }
  return std::nullopt;
}

bool isTrafficQuantity(Quantity quantity) {
  return quantity == Quantity::Intensity || quantity == Quantity::Bytes ||
         quantity == Quantity::Bandwidth;
}

std::size_t requireChosenColumn(const TableRow& header, const ColumnChoice& choice) {
  const std::vector<std::size_t> indices = findChosenColumns(header, choice);
  if (indices.size() != 1)
    throw makeColumnError(
        header,
        translateMessage("import.duplicate-heading",
                         {{"columns", indices.size()}, {"heading", choice.heading}}),
        translateMessage("import.duplicate-heading-hint"));
  return indices.front();
}

class HeaderColumns {
public:
  HeaderColumns(const TableRow& header, const ColumnChoices& choices) {
    for (std::size_t i = 0; i < header.cells.size(); ++i)
      if (auto column = parseNumberColumn(header, i)) columns_.push_back(std::move(*column));
    for (const ColumnChoice& choice : choices) {
      const std::size_t index = requireChosenColumn(header, choice);
      const std::optional<Quantity> quantity = getRoleQuantity(choice.role);
      // A chosen source of the intensity replaces every detected one.
      for (NumberColumn& column : columns_)
        if (column.priority != ColumnPriority::Chosen &&
            (column.index == index ||
             (quantity && isTrafficQuantity(*quantity) && isTrafficQuantity(column.unit.quantity))))
          column.priority = ColumnPriority::Unusable;
      if (quantity) columns_.push_back(parseChosenColumn(header, index, *quantity, choice.unit));
    }
    // A modeled bandwidth, time or rate gives a wrong point when it is combined with a measured
    // one.
    const bool hasMeasuredWork = hasQuantity(Quantity::Flops) &&
                                 std::ranges::any_of(columns_, [](const NumberColumn& column) {
                                   return column.unit.quantity == Quantity::Seconds &&
                                          column.priority > ColumnPriority::Modeled;
                                 });
    const bool acceptsModeledRate = hasQuantity(Quantity::Intensity) && !hasMeasuredWork;
    for (NumberColumn& column : columns_) {
      const Quantity quantity = column.unit.quantity;
      if (column.priority == ColumnPriority::Modeled &&
          (quantity == Quantity::Bandwidth || quantity == Quantity::Seconds ||
           (quantity == Quantity::Rate && !acceptsModeledRate)))
        column.priority = ColumnPriority::Unusable;
    }
  }

  // The columns of the highest priority; for traffic, at each memory level.
  NumberColumns findByQuantity(Quantity quantity) const {
    const auto getGroup = [quantity](const NumberColumn& column) {
      return isTrafficQuantity(quantity) ? column.level.value_or(MemoryLevel::Dram)
                                         : MemoryLevel::Dram;
    };
    NumberColumns matches;
    for (const NumberColumn& column : columns_)
      if (column.unit.quantity == quantity && column.priority != ColumnPriority::Unusable)
        matches.push_back(column);
    std::map<MemoryLevel, ColumnPriority> highestPriority;
    for (const NumberColumn& column : matches)
      highestPriority[getGroup(column)] =
          std::max(highestPriority[getGroup(column)], column.priority);
    std::erase_if(matches, [&](const NumberColumn& column) {
      return column.priority < highestPriority[getGroup(column)];
    });
    return matches;
  }
  bool hasQuantity(Quantity quantity) const { return !findByQuantity(quantity).empty(); }
  bool isNumberColumn(std::size_t index) const {
    return std::ranges::count(columns_, index, &NumberColumn::index) > 0;
  }

  bool determinesPoints() const {
    using enum Quantity;
    const bool work = hasQuantity(Rate) || (hasQuantity(Flops) && hasQuantity(Seconds));
    return work && (hasQuantity(Intensity) || hasQuantity(Bandwidth) ||
                    (hasQuantity(Bytes) && (hasQuantity(Seconds) || hasQuantity(Flops))));
  }

private:
  NumberColumns columns_;
};

ColumnChoiceError makeAmbiguousColumnError(const TableRow& header, const NumberColumn& candidate,
                                           const NumberColumn& other) {
  const auto role = std::ranges::find(enumValues<ColumnRole>,
                                      std::optional(candidate.unit.quantity), getRoleQuantity);
  return makeColumnError(
      header,
      translateMessage("import.ambiguous-column", {{"first", candidate.heading},
                                                   {"second", other.heading},
                                                   {"role", getEnumName(*role).optionValue}}),
      translateMessage("import.ambiguous-column-hint", {{"role", getEnumName(*role).optionValue}}));
}

std::optional<NumberColumn> requireAtMostOneColumn(const TableRow& header, NumberColumns columns) {
  if (columns.size() > 1) throw makeAmbiguousColumnError(header, columns[0], columns[1]);
  return columns.empty() ? std::nullopt : std::optional(std::move(columns.front()));
}

// Null unless there is one column, and its unit is known.
std::optional<NumberColumn> findUnambiguousColumn(NumberColumns columns) {
  if (columns.size() != 1 || !columns.front().ambiguousMultiplier.empty() ||
      columns.front().hasUnknownUnit())
    return std::nullopt;
  return std::move(columns.front());
}

std::optional<ColumnChoiceError> findLevelConflict(const TableRow& header,
                                                   const NumberColumns& columns) {
  for (std::size_t i = 0; i < columns.size(); ++i)
    for (std::size_t j = 0; j < i; ++j)
      if (columns[i].level.value_or(MemoryLevel::Dram) ==
          columns[j].level.value_or(MemoryLevel::Dram))
        return makeAmbiguousColumnError(header, columns[j], columns[i]);
  return std::nullopt;
}

NumberColumns selectTrafficColumns(const TableRow& header, const HeaderColumns& headerColumns) {
  using enum Quantity;
  NumberColumns columns = headerColumns.findByQuantity(Intensity);
  if (columns.empty()) {
    columns = headerColumns.findByQuantity(Bytes);
    const bool bytesAreUsable = !columns.empty() && !findLevelConflict(header, columns) &&
                                (headerColumns.findByQuantity(Seconds).size() == 1 ||
                                 headerColumns.findByQuantity(Flops).size() == 1);
    if (!bytesAreUsable && headerColumns.hasQuantity(Bandwidth))
      columns = headerColumns.findByQuantity(Bandwidth);
  }
  if (const auto conflict = findLevelConflict(header, columns)) throw ColumnChoiceError(*conflict);
  return columns;
}

// A heading such as n, "matrix size" or threads, in that order of preference. Rafter's export of a
// series has its parameter, of any name, before the cores.
std::optional<std::size_t> findParameterColumn(const TableRow& header,
                                               const HeaderColumns& headerColumns) {
  constexpr std::size_t exportedIndex = 3;
  if (header[0] == "kind" && header[exportedIndex + 1] == "cores") return exportedIndex;
  using Words = std::initializer_list<std::string_view>;
  const auto findHeading = [&](Words lastWords,
                               std::size_t maxWordCount) -> std::optional<std::size_t> {
    for (std::size_t i = 0; i < header.cells.size(); ++i) {
      const HeadingWords words = splitHeading(header[i]);
      if (!headerColumns.isNumberColumn(i) && !words.empty() && words.size() <= maxWordCount &&
          std::ranges::contains(lastWords, words.back()))
        return i;
    }
    return std::nullopt;
  };
  if (const auto index = findHeading({"n", "size"}, 1)) return index;
  if (const auto index = findHeading({"n", "size", "elements"}, 2)) return index;
  return findHeading({"threads", "nthreads", "cores"}, 3);
}

void findTextColumns(const TableRow& header, const HeaderColumns& headerColumns,
                     PointColumns& columns) {
  std::optional<std::size_t> likelyName;
  std::optional<std::size_t> possibleName;
  std::optional<std::size_t> firstOther;
  for (std::size_t i = header.cells.size(); i-- > 0;) {
    if (headerColumns.isNumberColumn(i)) continue;
    const HeadingWords words = splitHeading(header[i]);
    if (words == HeadingWords{"level"} || words == HeadingWords{"memory", "level"})
      columns.level = i;
    else if (words == HeadingWords{"kind"})
      columns.kind = i;
    else if (hasAnyWord(words, {"name", "label"}))
      columns.name = i;
    else if (hasAnyWord(words, {"kernel", "benchmark", "loop", "function", "application", "app"}))
      likelyName = i;
    else if (words.size() == 1 && hasAnyWord(words, {"variant", "implementation", "impl",
                                                     "operator", "op", "algorithm", "method"}))
      possibleName = i;
    else if (i != columns.parameter && (!words.empty() || !firstOther))
      firstOther = i;
  }
  for (const auto& candidate : {likelyName, possibleName, firstOther, columns.parameter})
    if (!columns.name) columns.name = candidate;
}

void rejectAmbiguousMultiplier(const TableRow& header, const NumberColumn& column) {
  if (column.ambiguousMultiplier.empty()) return;
  throw makeColumnError(
      header,
      translateMessage("import.ambiguous-multiplier",
                       {{"heading", column.heading}, {"multiplier", column.ambiguousMultiplier}}),
      translateMessage("import.ambiguous-multiplier-hint"));
}

bool isChosen(const NumberColumns& columns) {
  return !columns.empty() && columns.front().priority == ColumnPriority::Chosen;
}

// Only the columns that the points are computed from have to be unambiguous.
void selectWorkColumns(const TableRow& header, const HeaderColumns& headerColumns,
                       PointColumns& columns) {
  const NumberColumns rates = headerColumns.findByQuantity(Quantity::Rate);
  const NumberColumns flops = headerColumns.findByQuantity(Quantity::Flops);
  const NumberColumns times = headerColumns.findByQuantity(Quantity::Seconds);
  if (isChosen(rates) || !isChosen(flops) || times.empty())
    columns.rate = requireAtMostOneColumn(header, rates);
  const bool fromBytes = columns.traffic.front().unit.quantity == Quantity::Bytes;
  columns.seconds = findUnambiguousColumn(times);
  const bool flopsFollowFromRate = columns.rate && columns.seconds && flops.size() > 1;
  if (!columns.rate || (fromBytes && !flopsFollowFromRate))
    columns.flops = requireAtMostOneColumn(header, flops);
  if (!columns.rate || (fromBytes && !columns.flops))
    columns.seconds = requireAtMostOneColumn(header, times);
  if (fromBytes && flops.empty() && !isChosen(rates) && !containsText(columns.rate->heading, "/") &&
      columns.rate->priority != ColumnPriority::Measured)
    throw makeColumnError(
        header, translateMessage("import.count-or-rate", {{"heading", columns.rate->heading}}),
        translateMessage("import.count-or-rate-hint"));
}

} // namespace

bool isPointTableHeader(const TableRow& header) {
  return HeaderColumns(header, {}).determinesPoints();
}

std::vector<std::size_t> findChosenColumns(const TableRow& header, const ColumnChoice& choice) {
  const std::string heading = toAsciiLowerCase(trimCell(choice.heading));
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < header.cells.size(); ++i)
    if (choice.index.value_or(i) == i && toAsciiLowerCase(header[i]) == heading)
      indices.push_back(i);
  return indices;
}

PointColumns detectPointColumns(const TableRow& header, const ColumnChoices& choices) {
  const HeaderColumns headerColumns(header, choices);
  if (!headerColumns.determinesPoints())
    throw makeColumnError(header, translateMessage("import.missing-columns"),
                          translateMessage("import.missing-columns-hint"));
  PointColumns columns{.traffic = selectTrafficColumns(header, headerColumns)};
  selectWorkColumns(header, headerColumns, columns);
  columns.bandwidth = findUnambiguousColumn(headerColumns.findByQuantity(Quantity::Bandwidth));
  for (const auto* column : {&columns.rate, &columns.flops, &columns.seconds})
    if (*column) rejectAmbiguousMultiplier(header, **column);
  for (const NumberColumn& column : columns.traffic) rejectAmbiguousMultiplier(header, column);
  columns.parameter = findParameterColumn(header, headerColumns);
  findTextColumns(header, headerColumns, columns);
  for (const ColumnChoice& choice : choices) {
    if (choice.role == ColumnRole::Name) columns.name = requireChosenColumn(header, choice);
    if (choice.role == ColumnRole::Level) columns.level = requireChosenColumn(header, choice);
  }
  if (columns.parameter == columns.name) columns.parameter.reset();
  return columns;
}

} // namespace rafter::inline formats
