#include "core/wording/machine_summary.h"

#include "core/base/join.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/machine/display_names.h"
#include "core/wording/rates.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

namespace rafter::inline wording {
namespace {

template <typename RateEntry> std::string formatRateCell(const RateEntry& entry, double rate) {
  std::string text = formatNumber(rate, entry.spread ? 3 : 6);
  if (entry.spread) text += std::format(" ±{:.0f}%", 100 * *entry.spread);
  return text + (entry.isUnstable ? "?" : "");
}

// Named rows in insertion order, with one column per thread count.
class ReportTable {
public:
  void addCell(const std::string& row, int threads, std::string cell) {
    if (!cells_.contains(row)) rows_.push_back(row);
    cells_[row][threads] = std::move(cell);
    columns_.insert(threads);
  }

  std::string formatTable(const std::string& title, bool wholeMachine) const {
    if (rows_.empty()) return {};
    std::string out = std::format("\n{:<28}", title);
    for (const int threads : columns_)
      if (!wholeMachine)
        out += std::format("{:>13}", translateMessage("machine.cores", {{"count", threads}}));
    for (const std::string& row : rows_) {
      out += std::format("\n  {:<26}", row);
      const auto& cells = cells_.at(row);
      for (const int threads : columns_)
        if (threads <= cells.rbegin()->first)
          out += std::format("{:>13}", cells.contains(threads) ? cells.at(threads) : "");
    }
    return out + "\n";
  }

private:
  std::vector<std::string> rows_;
  std::set<int> columns_;
  std::map<std::string, std::map<int, std::string>> cells_;
};

std::string formatRateTables(const Machine& machine) {
  const auto formatRowLabel = [](const std::string& name, bool reference) {
    return reference ? translateMessage("machine.reference", {{"name", name}}) : name;
  };
  const bool isWholeMachine = machine.cores == 1 && machine.fingerprint.empty();
  std::string text;
  std::vector<ComputeRate> compute = machine.compute;
  std::ranges::sort(compute, {}, [](const ComputeRate& entry) {
    return std::tuple(entry.threads, -entry.gflops, entry.mix);
  });
  std::set<ComputeMode> distinctModes;
  for (const ComputeRate& entry : compute) distinctModes.insert(entry.mode());
  std::vector<ComputeMode> modes(distinctModes.begin(), distinctModes.end());
  std::ranges::stable_sort(modes, {}, [](ComputeMode mode) {
    return std::tuple(mode.unit, mode.precision != Precision::Any,
                      -getElementBytes(mode.precision));
  });
  for (const ComputeMode mode : modes) {
    ReportTable table;
    for (const ComputeRate& entry : compute)
      if (entry.mode() == mode)
        table.addCell(formatRowLabel(entry.name, entry.isReference), entry.threads,
                      formatRateCell(entry, entry.gflops));
    text += table.formatTable(std::format("GFLOP/s, {}", formatComputeMode(mode)), isWholeMachine);
  }
  ReportTable table;
  for (const MemoryLevel level : allLevels)
    for (const BandwidthRate& entry : machine.bandwidth)
      if (entry.level == level)
        table.addCell(std::format("{} {}", getLevelName(level),
                                  formatRowLabel(entry.pattern, entry.isReference)),
                      entry.threads, formatRateCell(entry, entry.gbs));
  for (const LinkRate& link : machine.links)
    table.addCell(translateMessage("machine.link", {{"link", link.name}}), machine.cores,
                  formatNumber(link.gbs, 6));
  ReportTable ridgeTable;
  for (const ComputeMode mode : listComputeModes(machine)) {
    const Roofs roofs = selectRoofs(machine, mode, machine.cores);
    if (const auto& dram = roofs.bandwidth[MemoryLevel::Dram]; dram && roofs.compute)
      ridgeTable.addCell(formatComputeMode(mode), machine.cores,
                         formatNumber(roofs.compute->gflops / dram->gbs));
  }
  return text + table.formatTable("GB/s", isWholeMachine) +
         ridgeTable.formatTable(translateMessage("machine.ridges"), isWholeMachine);
}

std::string formatCacheDescription(const Cache& cache) {
  const Message text = makeMessage(cache.ways ? "machine.cache-with-ways" : "machine.cache",
                                   {{"level", getLevelName(cache.level)},
                                    {"bytes", cache.bytes},
                                    {"ways", cache.ways.value_or(0)},
                                    {"line", cache.lineBytes}});
  return (cache.sharedByCores > 1
              ? translateMessage("machine.shared-cache",
                                 {{"cache", text}, {"count", cache.sharedByCores}})
              : formatMessage(text)) +
         "\n";
}

std::string formatTlb(const std::optional<Tlb>& tlb, bool hasHugePages) {
  if (!tlb) return {};
  return translateMessage(hasHugePages ? "machine.tlb-huge-pages" : "machine.tlb",
                          {{"entries", tlb->entryCount},
                           {"page", tlb->pageBytes},
                           {"reach", tlb->getReachBytes()},
                           {"time", tlb->walkNanoseconds * 1e-9}}) +
         "\n";
}

std::string formatAccessCosts(const AccessCosts& costs) {
  std::string text;
  for (const LevelLatency& latency : costs.levels) {
    const PerAccessKind random = latency.randomMisses.value_or(PerAccessKind{});
    text +=
        translateMessage(latency.randomMisses ? "machine.latency-with-misses" : "machine.latency",
                         {{"level", getLevelName(latency.level)},
                          {"latency", latency.nanoseconds * 1e-9},
                          {"random", random.load},
                          {"strided", latency.stridedMisses.value_or(random).load}});
    text += '\n';
  }
  text += formatTlb(costs.tlb, false) + formatTlb(costs.hugePageTlb, true);
  if (const auto& cost = costs.unaligned)
    text += translateMessage(
                "machine.unaligned",
                {{"bytes", cost->vectorBytes}, {"load", cost->load}, {"store", cost->store}}) +
            "\n";
  return text;
}

std::string formatLatencies(const Latencies& cycles) {
  return translateMessage(cycles.fma ? "machine.latencies-with-fma" : "machine.latencies",
                          {{"add", cycles.add},
                           {"multiply", cycles.multiply},
                           {"fma", cycles.fma.value_or(0)},
                           {"divide", cycles.divide}}) +
         "\n";
}

} // namespace

std::string formatMachineOutline(const Machine& machine) {
  std::vector<std::string> properties;
  if (machine.kind != MachineKind::Cpu)
    properties.emplace_back(getEnumName(machine.kind).displayName);
  if (machine.cores > 1 || !machine.instructionSet.empty())
    properties.push_back(translateMessage("machine.cores", {{"count", machine.cores}}));
  if (machine.clockGhz) properties.push_back(formatNumber(*machine.clockGhz) + " GHz");
  if (!machine.instructionSet.empty()) properties.push_back(machine.instructionSet);
  return join(properties, " · ");
}

std::string formatRoofs(const Machine& machine) {
  const Roofs roofs = selectRoofs(machine, Precision::Any, machine.cores);
  std::vector<std::string> entries;
  if (const auto& peak = roofs.compute) {
    entries.push_back(formatFlopRate(peak->gflops));
    if (peak->precision != Precision::Any)
      entries.back() = translateMessage(
          "machine.peak", {{"rate", entries.back()}, {"mode", describeComputeMode(peak->mode())}});
  }
  if (const auto& dram = roofs.bandwidth[MemoryLevel::Dram])
    entries.push_back(formatByteRate(dram->gbs));
  return join(entries, ", ");
}

std::string explainPeakAboveFmaRate(const Roofs& roofs) {
  const auto fma = std::ranges::find_if(roofs.computeCeilings, [](const ComputeRate& ceiling) {
    return ceiling.mix == InstructionMix::Fma && !ceiling.isReference;
  });
  if (!roofs.compute || roofs.compute->mix != InstructionMix::Best ||
      fma == roofs.computeCeilings.end() || fma->lanes != roofs.compute->lanes || fma->isUnstable)
    return {};
  // One addition to two FMAs gives 1.25, and one to each 1.5.
  const double ratio = roofs.compute->gflops / fma->gflops;
  if (ratio < 1.12 || ratio > 1.6) return {};
  return translateMessage("machine.add-pipes",
                          {{"ratio", ratio}, {"rate", formatFlopRate(fma->gflops)}});
}

std::string formatMachineSource(const Machine& machine) {
  std::string text = translateText(machine.source);
  if (!machine.measuredOn.empty())
    text = translateMessage("machine.source-and-date",
                            {{"source", text}, {"date", machine.measuredOn}});
  return machine.isEdited && !text.empty() ? translateMessage("machine.edited", {{"source", text}})
                                           : text;
}

std::string formatCondition(const MeasurementCondition& condition) {
  if (!condition.text.empty()) return condition.text;
  switch (condition.kind) {
  case ConditionKind::Note: break;
  case ConditionKind::Busy:
    return translateMessage(condition.cpuShare == 0 ? "condition.busy" : "condition.busy-share",
                            {{"share", condition.cpuShare}});
  case ConditionKind::Battery: return translateMessage("condition.battery");
  case ConditionKind::LowMemory: return translateMessage("condition.low-memory");
  case ConditionKind::VirtualMachine: return translateMessage("condition.virtual-machine");
  case ConditionKind::CpuQuota:
    return translateMessage(condition.threadCount == 0 ? "condition.quota"
                                                       : "condition.quota-threads",
                            {{"count", condition.threadCount}});
  case ConditionKind::Unpinned: return translateMessage("condition.unpinned");
  }
  return {};
}

std::vector<std::string> collectMachineWarnings(const Machine& machine) {
  std::vector<std::string> warnings;
  if (!machine.warning.empty()) warnings.push_back(translateText(machine.warning));
  for (const MeasurementCondition& condition : machine.conditions)
    warnings.push_back(formatCondition(condition));
  const Roofs roofs = selectRoofs(machine, Precision::Any, machine.cores);
  std::vector<std::string> unstable;
  if (roofs.compute && roofs.compute->isUnstable)
    unstable.push_back(translateMessage("machine.compute-roof"));
  for (const MemoryLevel level : allLevels)
    if (roofs.bandwidth[level] && roofs.bandwidth[level]->isUnstable)
      unstable.emplace_back(getLevelName(level));
  if (!unstable.empty())
    warnings.push_back(translateMessage("machine.unstable", {{"roofs", unstable}}));
  return warnings;
}

std::string formatMachineReport(const Machine& machine) {
  std::string text = machine.name + "\n";
  for (const std::string& line :
       {formatMachineOutline(machine), formatRoofs(machine),
        explainPeakAboveFmaRate(selectRoofs(machine, Precision::Any, machine.cores)),
        formatMachineSource(machine)})
    if (!line.empty()) text += line + "\n";
  for (const std::string& warning : collectMachineWarnings(machine))
    text += translateMessage("machine.caution", {{"warning", warning}}) + "\n";
  if (!machine.caches.empty() || machine.latencies) text += "\n";
  for (const Cache& cache : machine.caches) text += formatCacheDescription(cache);
  if (machine.latencies) text += formatLatencies(*machine.latencies);
  if (machine.accessCosts) text += formatAccessCosts(*machine.accessCosts);
  text += formatRateTables(machine);
  if (std::ranges::any_of(machine.compute, &ComputeRate::isUnstable) ||
      std::ranges::any_of(machine.bandwidth, &BandwidthRate::isUnstable))
    text += "\n" + translateMessage("machine.unstable-mark") + "\n";
  return text;
}

} // namespace rafter::inline wording
