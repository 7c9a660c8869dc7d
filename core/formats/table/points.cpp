#include "core/base/join.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/formats/readers.h"
#include "core/formats/table/cell_numbers.h"
#include "core/formats/table/exported_roofs.h"
#include "core/formats/table/point_columns.h"
#include "core/formats/table/skipped_rows.h"
#include "core/formats/table/text.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

namespace rafter::inline formats {
namespace {

class PointReader {
public:
  PointReader(const DelimitedTable& table, const std::string& name,
              const ColumnChoices& choices = {})
      : table_(table), name_(name), columns_(detectPointColumns(table.header, choices)),
        numbers_(table.delimiter), roofReader_(columns_, table.header, name) {}

  ImportResult read() {
    table_.forEachRow([this](const TableRow& row) { inferDecimalMark(row); });
    table_.forEachRow([this](const TableRow& row) {
      if (!roofReader_.tryReadRow(row, numbers_, skippedRows_)) readRow(row);
    });
    ImportResult result{.warnings = skippedRows_.makeWarnings()};
    if (auto machine = roofReader_.machine()) result.machines.push_back(std::move(*machine));
    if (points_.empty() && result.machines.empty())
      throw skippedRows_.makeError(translateMessage("import.no-valid-point"));
    const bool hasValues = std::ranges::any_of(
        points_, [](const ImportedPoint& point) { return point.value.has_value(); });
    if (!points_.empty())
      result.pointSets.push_back(
          makePointSet(name_, std::move(points_),
                       hasValues ? std::format("{:.60}", table_.header[*columns_.parameter]) : ""));
    for (const auto& [index, message] : assumedUnits_)
      result.warnings.push_back(makeImportWarning(message, table_.header.line));
    if (columns_.rate && columns_.rate->priority == ColumnPriority::Modeled)
      result.warnings.push_back(makeImportWarning(
          translateMessage("import.no-measured-rate", {{"heading", columns_.rate->heading}}),
          table_.header.line));
    return result;
  }

private:
  void inferDecimalMark(const TableRow& row) {
    for (const auto* column :
         {&columns_.rate, &columns_.flops, &columns_.seconds, &columns_.bandwidth})
      if (*column) numbers_.inferDecimalMark(row[(*column)->index]);
    for (const NumberColumn& column : columns_.traffic)
      numbers_.inferDecimalMark(row[column.index]);
  }

  void validateRowShape(const TableRow& row) const {
    const std::size_t width = table_.header.cells.size();
    if (table_.delimiter == ',' && row.cells.size() > width && row.cells[0][0] != '#' &&
        !std::all_of(row.cells.begin() + static_cast<std::ptrdiff_t>(width), row.cells.end(),
                     std::mem_fn(&std::string::empty)))
      throw row.makeError(translateMessage("import.too-many-cells",
                                           {{"cells", row.cells.size()}, {"columns", width}}),
                          translateMessage("import.too-many-cells-hint"));
    for (const std::string& cell : row.cells)
      if (containsText(cell, "\n") &&
          std::ranges::count(cell, table_.delimiter) + 1 >= static_cast<std::ptrdiff_t>(width) &&
          containsText(cell, "\""))
        throw row.makeError(translateMessage("import.quote-spans-rows"));
  }

  // In base units. Null, with `rowError_` set, unless the cell is a positive number.
  std::optional<double> readQuantity(const TableRow& row,
                                     const std::optional<NumberColumn>& column) {
    if (!column) return std::nullopt;
    const auto reading = numbers_.parseCell(row, column->index);
    std::optional<TableUnit> unit = column->unit;
    if (reading && !reading->unit.empty()) unit = parseTableUnit(toAsciiLowerCase(reading->unit));
    const bool readable = reading && unit && unit->quantity == column->unit.quantity;
    if (readable && std::isnormal(unit->toBase(reading->value)) && reading->value > 0) {
      if (!column->unitStated && reading->unit.empty()) recordAssumedUnit(*column);
      return unit->toBase(reading->value);
    }
    if (rowError_.empty())
      rowError_ = translateMessage(row[column->index].empty() ? "import.cell-empty"
                                   : readable                 ? "import.cell-not-positive"
                                                              : "import.cell-not-number",
                                   {{"heading", column->heading}});
    return std::nullopt;
  }

  void recordAssumedUnit(const NumberColumn& column) {
    const Quantity quantity = column.unit.quantity;
    if (quantity == Quantity::Intensity) return;
    if (column.hasUnknownUnit())
      throw ColumnChoiceError(
          {.message = translateMessage("import.unknown-unit", {{"heading", column.heading}}),
           .hint = translateMessage("import.unknown-unit-hint"),
           .range = {.line = table_.header.line}});
    if (assumedUnits_.contains(column.index)) return;
    assumedUnits_[column.index] =
        translateMessage("import.assumed-unit",
                         {{"heading", column.heading}, {"unit", getDefaultUnitName(quantity)}});
  }

  std::optional<MemoryLevel> readLevel(const TableRow& row) {
    if (!columns_.level || row[*columns_.level].empty()) return MemoryLevel::Dram;
    const std::optional<MemoryLevel> level = parseLevelName(toAsciiLowerCase(row[*columns_.level]));
    if (!level) rowError_ = translateMessage("import.unknown-level");
    return level;
  }

  std::optional<double> readIntensity(const TableRow& row, const NumberColumn& column, double rate,
                                      std::optional<double> flops) {
    const std::optional<double> value = readQuantity(row, column);
    if (!value || column.unit.quantity == Quantity::Intensity) return value;
    if (column.unit.quantity == Quantity::Bandwidth) return rate / *value;
    return flops ? std::optional(*flops / *value) : std::nullopt;
  }

  // A size is an integer, so the comma in 1,024 is no decimal mark. Null for any other text.
  std::optional<double> readParameterValue(const TableRow& row) const {
    if (!columns_.parameter) return std::nullopt;
    const std::optional<std::int64_t> value = parseInteger(row[*columns_.parameter]);
    return value > 0 ? std::optional(static_cast<double>(*value)) : std::nullopt;
  }

  // Flops, bytes and seconds add up to a true point; intensities and rates do not.
  bool isSummary(const TableRow& row) const {
    if (!columns_.name || columns_.kind || columns_.flops) return false;
    const std::string name = toAsciiLowerCase(row[*columns_.name]);
    return name == "total" || name == "totals" || name == "grand total";
  }

  void readRow(const TableRow& row) {
    validateRowShape(row);
    if (isSummary(row)) return skippedRows_.add(row.line, translateMessage("import.total-row"));
    rowError_.clear();
    std::optional<double> rate = readQuantity(row, columns_.rate);
    std::optional<double> flops = readQuantity(row, columns_.flops);
    const std::optional<double> seconds = readQuantity(row, columns_.seconds);
    if (!rate && flops && seconds) rate = *flops / *seconds;
    if (!flops && rate && seconds) flops = *rate * *seconds;
    if (rate && (flops || columns_.traffic.front().unit.quantity != Quantity::Bytes))
      rowError_.clear();
    const std::optional<MemoryLevel> level = readLevel(row);
    if (rate && level)
      addPoints(row,
                {.level = *level,
                 .gflops = *rate / 1e9,
                 .seconds = seconds,
                 .value = readParameterValue(row)},
                flops);
    if (!rowError_.empty()) skippedRows_.add(row.line, rowError_);
  }

  void addPoints(const TableRow& row, ImportedPoint point, std::optional<double> flops) {
    const MemoryLevel rowLevel = point.level;
    point.name = columns_.name ? unescapeCellName(row[*columns_.name]) : "";
    // Of a kernel's markers in Rafter's export, only the bound uses the name without a suffix.
    for (const char* kind : {"arithmetic", "measured", "expected"})
      if (columns_.kind && row[*columns_.kind] == kind) point.name += std::format(" ({})", kind);
    for (const NumberColumn& column : columns_.traffic) {
      const auto intensity = readIntensity(row, column, point.gflops * 1e9, flops);
      if (!intensity) continue;
      point.level = column.level.value_or(rowLevel);
      point.intensity = *intensity;
      if (std::isnormal(point.intensity) && std::isnormal(point.gflops))
        points_.push_back(point);
      else
        rowError_ = translateMessage("import.out-of-range");
    }
  }

  const DelimitedTable& table_;
  std::string name_;
  PointColumns columns_;
  CellNumberParser numbers_;
  ExportedRoofReader roofReader_;
  std::vector<ImportedPoint> points_;
  SkippedRows skippedRows_;
  std::string rowError_;
  std::map<std::size_t, std::string> assumedUnits_; // a warning, by column index
};

bool isNumericCell(const std::string& cell) {
  return cell.find_first_of("0123456789") != std::string::npos &&
         cell.find_first_not_of("0123456789.,+-eE/^") == std::string::npos;
}

// Any table with a header above rows that have two numbers or more.
std::optional<DelimitedTable> findNumericTable(std::string_view text) {
  const std::optional<DelimitedTable> data = findTable(text, [](const TableRow& row) {
    return std::ranges::count_if(row.cells, isNumericCell) >= 2;
  });
  if (!data) return std::nullopt;
  return findTable(text, [&firstRow = data->header](const TableRow& row) {
    return row.line < firstRow.line && row.cells.size() == firstRow.cells.size() &&
           std::ssize(row.cells) - std::ranges::count_if(row.cells, &std::string::empty) >= 2;
  });
}

std::optional<DelimitedTable> findTableWithColumns(std::string_view text,
                                                   const ColumnChoices& choices) {
  const auto findMissingChoice = [&](const TableRow& row) {
    return std::ranges::find_if(choices, [&](const ColumnChoice& choice) {
      return findChosenColumns(row, choice).empty();
    });
  };
  if (auto table = findTable(text, [&](const TableRow& row) {
        return row.cells.size() > 1 && findMissingChoice(row) == choices.end();
      }))
    return table;
  const std::optional<DelimitedTable> table = findNumericTable(text);
  if (!table) return std::nullopt;
  throw table->header.makeError(
      translateMessage("import.unknown-heading",
                       {{"heading", findMissingChoice(table->header)->heading}}),
      translateMessage("import.unknown-heading-hint",
                       {{"headings", join(table->header.cells, ", ")}}));
}

TableSample makeTableSample(const DelimitedTable& table) {
  constexpr std::size_t maxSampleRows = 20;
  TableSample sample{table.header.cells};
  table.forEachRow([&](const TableRow& row) {
    if (sample.size() <= maxSampleRows) sample.push_back(row.cells);
  });
  return sample;
}

// Cells copied without their header: a name and two numbers, or a name and three.
std::optional<ImportResult> readHeaderlessCells(std::string_view text, const std::string& name) {
  std::optional<DelimitedTable> table = findTable(text, [](const TableRow& row) {
    const std::size_t width = row.cells.size();
    return row.line == 1 && (width == 3 || width == 4) && !isNumericCell(row.cells[0]) &&
           std::all_of(row.cells.begin() + 1, row.cells.end(), isNumericCell);
  });
  if (!table) return std::nullopt;
  const bool hasCountColumns = table->header.cells.size() == 4;
  table->header = {.cells = {"name", "intensity", "GFLOP/s"}};
  if (hasCountColumns) table->header = {.cells = {"name", "flops", "bytes", "seconds"}};
  ImportResult result = PointReader(*table, name).read();
  result.warnings.push_back(makeImportWarning(
      translateMessage(hasCountColumns ? "import.no-header-counts" : "import.no-header-rates")));
  return result;
}

} // namespace

std::optional<ImportResult> readPointTable(std::string_view text, const std::string& name,
                                           const ColumnChoices& choices) {
  std::optional<DelimitedTable> table =
      choices.empty() ? findTable(text, isPointTableHeader) : findTableWithColumns(text, choices);
  if (!table && choices.empty()) {
    if (auto result = readHeaderlessCells(text, name)) return result;
    table = findNumericTable(text);
  }
  if (!table) return std::nullopt;
  try {
    return PointReader(*table, name, choices).read();
  } catch (const ColumnChoiceError& error) {
    throw ColumnChoiceError(error.diagnostic(), makeTableSample(*table));
  }
}

} // namespace rafter::inline formats
