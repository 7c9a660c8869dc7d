#include "core/formats/table/exported_roofs.h"

#include "core/base/message.h"
#include "core/formats/table/text.h"

#include <algorithm>

namespace rafter::inline formats {
namespace {

// Returns 0 unless the cell is a number.
double readInGigaUnits(const TableRow& row, const CellNumberParser& numbers,
                       const NumberColumn& column) {
  return numbers.parseUnitlessCell(row, column.index).value_or(0) * (column.unit.factor / 1e9);
}

} // namespace

std::string unescapeCellName(std::string_view cell) {
  if (cell.size() > 1 && cell[0] == '\'' && containsText("=+-@'", cell.substr(1, 1)))
    cell.remove_prefix(1);
  std::string name(cell);
  std::erase(name, '\r');
  std::ranges::replace(name, '\n', ' ');
  return name;
}

ExportedRoofReader::ExportedRoofReader(const PointColumns& columns, const TableRow& header,
                                       std::string name)
    : columns_(columns), note_(header.findColumn("note")),
      machine_{.id = "plotted", .name = std::move(name), .source = "A chart exported as CSV"} {}

bool ExportedRoofReader::tryReadRow(const TableRow& row, const CellNumberParser& numbers,
                                    SkippedRows& skippedRows) {
  constexpr std::size_t maxLines = 200;
  if (!columns_.kind || !columns_.name || !columns_.level || !columns_.rate || !columns_.bandwidth)
    return false;
  const std::string kind = toAsciiLowerCase(row[*columns_.kind]);
  if (kind == "other roof")
    skippedRows.add(row.line, translateMessage("import.other-roof"));
  else if (kind == "at link")
    skippedRows.add(row.line, translateMessage("import.link-intensity"));
  else if (kind == "link")
    addLink(row, numbers, skippedRows);
  else if (kind != "roof" && kind != "ceiling" && kind != "reference")
    return false;
  else if (!addLine(row, numbers, kind == "reference"))
    skippedRows.add(row.line, translateMessage("import.incomplete-line"));
  if (machine_.compute.size() + machine_.bandwidth.size() > maxLines)
    throw row.makeError(translateMessage("import.too-many-lines", {{"limit", maxLines}}));
  return true;
}

void ExportedRoofReader::addLink(const TableRow& row, const CellNumberParser& numbers,
                                 SkippedRows& skippedRows) {
  if (const double gbs = readInGigaUnits(row, numbers, *columns_.bandwidth); gbs > 0)
    machine_.links.push_back({unescapeCellName(row[*columns_.name]), gbs});
  else
    skippedRows.add(row.line, translateMessage("import.incomplete-link"));
}

bool ExportedRoofReader::addLine(const TableRow& row, const CellNumberParser& numbers,
                                 bool reference) {
  const std::string name = unescapeCellName(row[*columns_.name]);
  const std::optional<MemoryLevel> level = parseLevelName(toAsciiLowerCase(row[*columns_.level]));
  if (const double gbs = readInGigaUnits(row, numbers, *columns_.bandwidth); level && gbs > 0) {
    const std::size_t space = name.find(' '); // a ceiling is called "DRAM copy"
    machine_.bandwidth.push_back(
        {.level = *level,
         .pattern = space == std::string::npos ? "best" : name.substr(space + 1),
         .gbs = gbs,
         .isReference = reference});
    return true;
  }
  ComputeRate computeRate{.name = name,
                          .precision = Precision::Any,
                          .gflops = readInGigaUnits(row, numbers, *columns_.rate),
                          .isReference = reference};
  for (const Precision precision : enumValues<Precision>)
    for (const ComputeUnit unit : enumValues<ComputeUnit>)
      if (note_ && row[*note_] == formatComputeMode({precision, unit})) {
        computeRate.precision = precision;
        computeRate.unit = unit;
      }
  if (computeRate.gflops > 0) machine_.compute.push_back(computeRate);
  return computeRate.gflops > 0;
}

std::optional<Machine> ExportedRoofReader::machine() const {
  if (machine_.compute.empty() && machine_.bandwidth.empty()) return std::nullopt;
  return machine_;
}

} // namespace rafter::inline formats
