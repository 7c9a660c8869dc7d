#include "core/formats/tools/advisor.h"

#include "core/base/message.h"
#include "core/formats/readers.h"
#include "core/formats/table/cell_numbers.h"
#include "core/formats/table/point_columns.h"
#include "core/formats/table/skipped_rows.h"
#include "core/formats/table/text.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace rafter::inline formats {
namespace {

constexpr std::size_t maxAdvisorRoofs = 200;

// `name` is in lower case, such as "scalar l2 bandwidth (single-threaded)".
bool addAdvisorBandwidth(Machine& machine, std::string_view name, double gbs) {
  for (const MemoryLevel level : allLevels) {
    if (!containsText(name, toAsciiLowerCase(getLevelName(level)) + " ") ||
        containsText(name, "mcdram"))
      continue;
    const char* pattern = containsText(name, "scalar")        ? "scalar"
                          : containsText(name, "single node") ? "one NUMA node"
                                                              : "vector";
    machine.bandwidth.push_back({.level = level, .pattern = pattern, .gbs = gbs});
    return true;
  }
  return false;
}

bool addAdvisorPeak(Machine& machine, std::string_view name, double gflops) {
  if (name.starts_with("int")) return false;
  const bool scalar = containsText(name, "scalar");
  const bool fused = containsText(name, "fma");
  ComputeRate computeRate{.name =
                              std::string(scalar ? "scalar " : "vector ") + (fused ? "FMA" : "add"),
                          .mix = fused ? InstructionMix::Fma : InstructionMix::AddOnly,
                          .lanes = scalar ? std::optional(1) : std::nullopt,
                          .gflops = gflops};
  const std::size_t before = machine.compute.size();
  for (const Precision precision : {Precision::Fp64, Precision::Fp32}) {
    computeRate.precision = precision;
    if (name.starts_with(precision == Precision::Fp64 ? "dp " : "sp ") ||
        name.starts_with("scalar "))
      machine.compute.push_back(computeRate);
  }
  return machine.compute.size() > before;
}

bool hasBothRoofs(const Machine& machine) {
  return !machine.compute.empty() &&
         std::ranges::count(machine.bandwidth, MemoryLevel::Dram, &BandwidthRate::level) > 0;
}

// Advisor writes "[loop in solve at jacobi.c:41]".
std::string parseSurveyName(std::string_view cell) {
  if (cell.size() > 2 && cell.starts_with('[') && cell.ends_with(']'))
    cell = cell.substr(1, cell.size() - 2);
  return std::string(cell);
}

} // namespace

std::optional<ImportResult> readAdvisorRoofs(std::string_view text, const std::string& name) {
  const std::optional<DelimitedTable> table = findTable(text, [](const TableRow& row) {
    return row.findColumn("name") && row.findColumn("bandwidth") && row.findColumn("type") &&
           !isPointTableHeader(row);
  });
  if (!table) return std::nullopt;
  const std::size_t nameColumn = *table->header.findColumn("name");
  const std::size_t valueColumn = *table->header.findColumn("bandwidth");
  const std::size_t type = *table->header.findColumn("type");
  CellNumberParser numbers(table->delimiter);
  table->forEachRow([&](const TableRow& row) { numbers.inferDecimalMark(row[valueColumn]); });

  // The file does not say how many threads "all" are, so the two sets of roofs are two machines.
  Machine allThreads{.id = "advisor", .name = name + ", all threads", .source = "Intel Advisor"};
  Machine singleThread{
      .id = advisorOneThreadId, .name = name + ", one thread", .source = allThreads.source};
  std::map<const Machine*, std::vector<int>> lines;
  SkippedRows skippedRows;
  table->forEachRow([&](const TableRow& row) {
    const std::string roof = toAsciiLowerCase(row[nameColumn]);
    const std::optional<double> value = numbers.parseUnitlessCell(row, valueColumn);
    // If it were skipped, the next lower rate would be mistaken for the roof.
    if (!value && !row[type].empty())
      throw row.makeError(translateMessage("advisor.roof-not-number",
                                           {{"value", std::format("{:.40}", row[valueColumn])},
                                            {"roof", std::format("{:.40}", row[nameColumn])}}));
    if (!value || *value < 1)
      return skippedRows.add(row.line, translateMessage("advisor.roof-not-measured"));
    Machine& machine = containsText(roof, "single-threaded") ? singleThread : allThreads;
    const bool added = toAsciiLowerCase(row[type]) == "memory"
                           ? addAdvisorBandwidth(machine, roof, *value / 1e9)
                           : addAdvisorPeak(machine, roof, *value / 1e9);
    if (!added) return skippedRows.add(row.line, translateMessage("advisor.unknown-roof"));
    lines[&machine].push_back(row.line);
    if (lines[&machine].size() > maxAdvisorRoofs)
      throw row.makeError(translateMessage("advisor.too-many-roofs", {{"limit", maxAdvisorRoofs}}));
  });

  ImportResult result;
  for (const Machine* machine : {&allThreads, &singleThread}) {
    if (hasBothRoofs(*machine))
      result.machines.push_back(*machine);
    else
      for (const int line : lines[machine])
        skippedRows.add(line, translateMessage("advisor.missing-roof"));
  }
  if (result.machines.empty()) throw skippedRows.makeError(translateMessage("advisor.no-machine"));
  result.warnings = skippedRows.makeWarnings();
  return result;
}

std::optional<ImportResult> readAdvisorSurvey(std::string_view text, const std::string& name) {
  const std::optional<DelimitedTable> table = findTable(text, [](const TableRow& row) {
    return row.findColumn("function call sites and loops").has_value();
  });
  if (!table) return std::nullopt;
  const TableRow& header = table->header;
  const std::size_t nameColumn = *header.findColumn("function call sites and loops");
  const auto rate = header.findColumn("self gflops");
  const auto time = header.findColumn("self time");
  auto intensity = header.findColumn("self ai");
  if (!intensity) intensity = header.findColumn("self arithmetic intensity");
  if (!rate || !intensity)
    throw header.makeError(translateMessage("advisor.missing-columns"),
                           translateMessage("advisor.missing-columns-hint"));
  CellNumberParser numbers(table->delimiter);
  // A spreadsheet takes "2.500s" for text, and leaves its point when it rewrites the numbers.
  CellNumberParser times(',');
  table->forEachRow([&](const TableRow& row) {
    if (time) times.inferDecimalMark(row[*time]);
    numbers.inferDecimalMark(row[*rate]);
    numbers.inferDecimalMark(row[*intensity]);
  });

  std::vector<ImportedPoint> points;
  SkippedRows skippedRows;
  table->forEachRow([&](const TableRow& row) {
    if (row[*rate].empty() || row[*intensity].empty())
      return skippedRows.add(row.line, translateMessage("advisor.missing-value"));
    // Advisor's intensity counts the bytes that the core loads and stores.
    ImportedPoint point{.name = parseSurveyName(row[nameColumn]),
                        .level = MemoryLevel::L1,
                        .intensity = numbers.parseUnitlessCell(row, *intensity).value_or(0),
                        .gflops = numbers.parseUnitlessCell(row, *rate).value_or(0)};
    if (point.intensity <= 0 || point.gflops <= 0)
      return skippedRows.add(row.line, translateMessage("advisor.zero-value"));
    const auto seconds = time ? times.parseCell(row, *time) : std::nullopt;
    if (seconds && seconds->value > 0) point.seconds = seconds->value;
    points.push_back(std::move(point));
  });
  if (points.empty()) throw skippedRows.makeError(translateMessage("import.no-valid-point"));
  return ImportResult{.pointSets = {makePointSet(name, std::move(points))},
                      .warnings = skippedRows.makeWarnings()};
}

} // namespace rafter::inline formats
