#include "core/formats/tools/nsight_metrics.h"

#include "core/base/message.h"
#include "core/formats/table/cell_numbers.h"
#include "core/formats/table/text.h"
#include "core/formats/table/units.h"

#include <algorithm>
#include <array>
#include <format>

namespace rafter::inline formats::nsight {
namespace {

bool isRooflineMetric(std::string_view metric) {
  static constexpr std::array parts{"dram__bytes",
                                    "lts__t_bytes",
                                    "l1tex__t_bytes",
                                    "l1tex__m_xbar2l1tex_read_bytes",
                                    "derived__lts__lts2xbar_bytes",
                                    "derived__l1tex__lsu_writeback_bytes",
                                    "sm__cycles_elapsed.avg",
                                    "smsp__cycles_elapsed.avg",
                                    "gpu__time_duration",
                                    "sm__sass_thread_inst_executed_op_",
                                    "smsp__sass_thread_inst_executed_op_",
                                    "sm__inst_executed_pipe_tensor.sum",
                                    "smsp__inst_executed_pipe_tensor.sum"};
  if (containsText(metric, "pct") || containsText(metric, "peak")) return false;
  return (metric.starts_with(matrixCounterPrefix) && containsText(metric, ".sum")) ||
         std::ranges::any_of(parts, [&](const char* part) { return metric.starts_with(part); });
}

struct LabeledMetric {
  std::string name;
  double scale = 1; // from the printed value to the metric's
};

// The details page prints labels in place of metric names. All arguments are in lower case, and
// `item` is the Body Item Label. Any other label is returned as it is.
LabeledMetric resolveMetricLabel(const std::string& label, std::string item,
                                 std::string_view unit) {
  static const std::map<std::string, std::string> names{
      {"duration", "gpu__time_duration.sum"},
      {"sm frequency", "sm__cycles_elapsed.avg.per_second"},
      {"tensor instructions executed per cycle",
       "smsp__inst_executed_pipe_tensor.sum.per_cycle_elapsed"},
      {"dram bandwidth", "dram__bytes.sum.per_second"},
      {"l2 cache bandwidth", "derived__lts__lts2xbar_bytes.sum.per_second"},
      {"l1 cache bandwidth (global/local)",
       "derived__l1tex__lsu_writeback_bytes_mem_lg.sum.per_second"},
      {"l1/tex cache bandwidth", "derived__l1tex__lsu_writeback_bytes.sum.per_second"}};
  if (const auto found = names.find(label); found != names.end()) return {found->second};

  // "DRAM Achieved Value (Op:hgmma Src:bf16 Dst:fp32 Sparsity:off)" spells out the counter.
  if (const std::size_t open = item.find('(');
      label == "tensor operations per cycle" && open != std::string::npos && item.ends_with(')')) {
    std::ranges::replace_if(item, [](char c) { return c == ':' || c == ' ' || c == ','; }, '_');
    return {std::format("{}{}.sum.per_cycle_elapsed", matrixCounterPrefix,
                        item.substr(open + 1, item.size() - open - 2))};
  }

  constexpr std::string_view prefix = "predicated-on ";
  if (!label.starts_with(prefix) || !label.ends_with(" per cycle")) return {label};
  const std::string opcode =
      label.substr(prefix.size(), label.find(' ', prefix.size()) - prefix.size());
  // A derived value, which is in flops, has lost the "/cycle" of its unit.
  const bool isInFlops = containsText(label, " operations ") || !containsText(unit, "/");
  return {
      std::format("smsp__sass_thread_inst_executed_op_{}_pred_on.sum.per_cycle_elapsed", opcode),
      isInFlops ? 1.0 / getInstructionFlops(opcode) : 1};
}

// Such as Gbyte, Mhz, usecond and cycle/nsecond.
std::optional<double> parseMetricScale(std::string_view unit) {
  if (const std::size_t slash = unit.find('/'); slash != std::string_view::npos) {
    if (containsText(unit.substr(slash + 1), "/")) return std::nullopt;
    const auto numerator = parseMetricScale(unit.substr(0, slash));
    const auto denominator = parseMetricScale(unit.substr(slash + 1));
    return numerator && denominator ? std::optional(*numerator / *denominator) : std::nullopt;
  }
  std::string lower = toAsciiLowerCase(unit);
  if (lower.empty() || lower == "1") return 1;
  // These take the same prefixes as bytes.
  for (const std::string_view stem : {"hz", "cycle", "inst"})
    if (lower.ends_with(stem)) lower.replace(lower.size() - stem.size(), stem.size(), "byte");
  const std::optional<TableUnit> known = parseTableUnit(lower);
  return known ? std::optional(known->factor) : std::nullopt;
}

// The profiled program's own output precedes the header, and may contain anything.
std::optional<DelimitedTable> findProfileTable(std::string_view text) {
  const auto isHeader = [](const TableRow& row) {
    return row.findColumn("id") && row.findColumn("kernel name") &&
           (row.findColumn("metric value") || std::ranges::any_of(row.cells, [](const auto& cell) {
              return containsText(cell, "__");
            }));
  };
  const std::size_t start = text.find(R"("ID",)");
  if (start != std::string_view::npos) {
    const auto line = 1 + std::ranges::count(text.substr(0, start), '\n');
    if (auto table = findTable(text.substr(start), isHeader, static_cast<int>(line))) return table;
  }
  return findTable(text, isHeader);
}

class LaunchReader {
public:
  explicit LaunchReader(const DelimitedTable& table)
      : table_(table), numbers_(table.delimiter), id_(*table.header.findColumn("id")),
        kernel_(*table.header.findColumn("kernel name")),
        process_(table.header.findColumn("process id")) {}

  std::vector<ProfiledLaunch> readLongLayout(std::size_t name, std::size_t unit,
                                             std::size_t value) {
    const std::optional<std::size_t> item = table_.header.findColumn("body item label");
    table_.forEachRow([&](const TableRow& row) { numbers_.inferDecimalMark(row[value]); });
    table_.forEachRow([&](const TableRow& row) {
      // The details page embeds narrower tables, such as that of NUMA affinity.
      if (row[kernel_].empty() || row.cells.size() <= value) return;
      ProfiledLaunch& launch = getOrAddLaunch(row);
      const LabeledMetric metric = resolveMetricLabel(
          toAsciiLowerCase(row[name]), item ? toAsciiLowerCase(row[*item]) : "", row[unit]);
      if (isRooflineMetric(metric.name))
        recordMetric(launch, metric.name, row[unit], row, value, metric.scale);
    });
    return std::move(launches_);
  }

  std::vector<ProfiledLaunch> readWideLayout() {
    std::map<std::size_t, std::string> metrics;
    for (std::size_t i = 0; i < table_.header.cells.size(); ++i)
      if (std::string metric = toAsciiLowerCase(table_.header[i]); isRooflineMetric(metric))
        metrics[i] = std::move(metric);
    table_.forEachRow([&](const TableRow& row) {
      for (const auto& entry : metrics) numbers_.inferDecimalMark(row[entry.first]);
    });
    std::optional<TableRow> units;
    table_.forEachRow([&](const TableRow& row) {
      if (row[id_].empty() && row[kernel_].empty()) units = row;
      if (row[kernel_].empty()) return;
      if (!units) throw row.makeError(translateMessage("nsight.no-units"));
      ProfiledLaunch& launch = getOrAddLaunch(row);
      for (const auto& [i, metric] : metrics) recordMetric(launch, metric, (*units)[i], row, i);
    });
    return std::move(launches_);
  }

private:
  ProfiledLaunch& getOrAddLaunch(const TableRow& row) {
    const auto [entry, added] = launchIndices_.try_emplace(
        std::format("{}/{}/{}", process_ ? row[*process_] : "", row[id_], row[kernel_]),
        launches_.size());
    if (added) launches_.push_back({.kernel = row.cells[kernel_], .line = row.line});
    return launches_[entry->second];
  }

  void recordMetric(ProfiledLaunch& launch, const std::string& metric, std::string_view unit,
                    const TableRow& row, std::size_t column, double factor = 1) const {
    if (const std::string cell = toAsciiLowerCase(row[column]); cell == "n/a" || cell == "no data")
      return;
    const std::optional<double> scale = parseMetricScale(unit);
    if (!scale)
      throw row.makeError(
          translateMessage("nsight.unknown-unit", {{"metric", std::format("{:.80}", metric)},
                                                   {"unit", std::format("{:.40}", unit)}}),
          translateMessage("nsight.unknown-unit-hint"));
    const std::optional<double> value = numbers_.parseUnitlessCell(row, column);
    if (value && *value >= 0)
      launch.metrics[metric] = *value * *scale * factor;
    else
      launch.failed = true;
  }

  const DelimitedTable& table_;
  CellNumberParser numbers_;
  std::size_t id_;
  std::size_t kernel_;
  std::optional<std::size_t> process_;
  std::map<std::string, std::size_t> launchIndices_;
  std::vector<ProfiledLaunch> launches_;
};

} // namespace

std::optional<std::vector<ProfiledLaunch>> readLaunches(std::string_view text) {
  const std::optional<DelimitedTable> table = findProfileTable(text);
  if (!table) return std::nullopt;
  const TableRow& header = table->header;
  const auto value = header.findColumn("metric value");
  if (!value) return LaunchReader(*table).readWideLayout();
  const auto name = header.findColumn("metric name");
  const auto unit = header.findColumn("metric unit");
  if (!name || !unit) throw header.makeError(translateMessage("nsight.missing-columns"));
  return LaunchReader(*table).readLongLayout(*name, *unit, *value);
}

} // namespace rafter::inline formats::nsight
