#include "core/machine/roofs.h"

#include "core/base/message.h"
#include "core/machine/display_names.h"
#include "core/machine/machine_json.h"

#include <algorithm>
#include <map>
#include <set>

namespace rafter::inline machine {
namespace {

double& getRateReference(ComputeRate& entry) {
  return entry.gflops;
}
double& getRateReference(BandwidthRate& entry) {
  return entry.gbs;
}
auto getLineKey(const ComputeRate& entry) {
  return std::tuple(entry.name, entry.mode(), entry.mix, entry.lanes, entry.isReference);
}
auto getLineKey(const BandwidthRate& entry) {
  return std::tuple(entry.pattern, entry.isReference);
}
constexpr auto getRateValue = [](auto entry) { return getRateReference(entry); };

// The highest rate at each thread count.
template <typename RateEntry> class ThreadScaling {
public:
  void add(const RateEntry& entry) {
    const auto [existing, isInserted] = byThreads_.emplace(entry.threads, entry);
    if (!isInserted && getRateValue(entry) > getRateValue(existing->second))
      existing->second = entry;
  }
  bool empty() const { return byThreads_.empty(); }
  int maxThreads() const { return byThreads_.rbegin()->first; }
  bool hasThreadCount(int threads) const { return byThreads_.contains(threads); }
  bool hasFewerThan(int threads) const { return byThreads_.begin()->first < threads; }

  // Extra cores can stay idle, so the rate never decreases with the thread count.
  void makeMonotonic() {
    const RateEntry* best = nullptr;
    for (auto& [threads, entry] : byThreads_) {
      if (best && getRateValue(*best) > getRateValue(entry)) entry = *best;
      entry.threads = threads;
      best = &entry;
    }
  }

  RateEntry at(int threads) const {
    const auto above = byThreads_.lower_bound(threads);
    if (above != byThreads_.end() && above->first == threads) return above->second;
    const RateEntry* lowerEntry = above == byThreads_.begin() ? nullptr : &std::prev(above)->second;
    const RateEntry* upperEntry = above == byThreads_.end() ? nullptr : &above->second;
    RateEntry entry = upperEntry ? *upperEntry : *lowerEntry;
    getRateReference(entry) = upperEntry
                                  ? interpolateRate(lowerEntry, *upperEntry, threads)
                                  : getRateValue(*lowerEntry) * threads / lowerEntry->threads;
    entry.threads = threads;
    return entry;
  }

private:
  static double interpolateRate(const ComputeRate* lowerEntry, const ComputeRate& upperEntry,
                                int threads) {
    const double base = lowerEntry ? lowerEntry->gflops : 0;
    const int from = lowerEntry ? lowerEntry->threads : 0;
    return base + (upperEntry.gflops - base) * (threads - from) / (upperEntry.threads - from);
  }
  static double interpolateRate(const BandwidthRate* lowerEntry, const BandwidthRate& upperEntry,
                                int threads) {
    return lowerEntry ? std::min(lowerEntry->gbs * threads / lowerEntry->threads, upperEntry.gbs)
                      : upperEntry.gbs;
  }

  std::map<int, RateEntry> byThreads_;
};

// Splits `entries` into a roof and its ceilings. A ceiling measured only for fewer threads keeps
// its ratio to the roof. Returns the roof's thread scaling.
template <typename RateEntry>
ThreadScaling<RateEntry> selectRoofAndCeilings(const std::vector<RateEntry>& entries, int threads,
                                               std::optional<RateEntry>& roof,
                                               std::vector<RateEntry>& ceilings) {
  ThreadScaling<RateEntry> best;
  std::map<decltype(getLineKey(RateEntry{})), ThreadScaling<RateEntry>> lines;
  for (const RateEntry& entry : entries) {
    lines[getLineKey(entry)].add(entry);
    if (!entry.isReference) best.add(entry);
  }
  best.makeMonotonic();
  if (!best.empty()) roof = best.at(threads);
  for (const auto& [key, line] : lines) {
    if (roof && key == getLineKey(*roof)) continue;
    RateEntry ceiling = line.at(threads);
    if (const int measuredThreads = line.maxThreads(); roof && measuredThreads < threads)
      getRateReference(ceiling) = getRateValue(line.at(measuredThreads)) * getRateValue(*roof) /
                                  getRateValue(best.at(measuredThreads));
    if (!ceiling.isReference)
      getRateReference(ceiling) = std::min(getRateValue(ceiling), getRateValue(*roof));
    ceilings.push_back(ceiling);
  }
  return best;
}

bool appliesToMode(const ComputeRate& entry, ComputeMode mode) {
  return entry.unit == mode.unit &&
         (entry.precision == mode.precision || entry.precision == Precision::Any);
}

bool hasComputeRoof(const Machine& machine, ComputeMode mode) {
  return std::ranges::any_of(machine.compute, [mode](const ComputeRate& entry) {
    return !entry.isReference && appliesToMode(entry, mode);
  });
}

void selectComputeRoof(Roofs& roofs, const Machine& machine, ComputeMode requested, int threads) {
  roofs.mode = resolveComputeMode(machine, requested);
  std::vector<ComputeRate> entries;
  for (const ComputeRate& entry : machine.compute) {
    if (appliesToMode(entry, roofs.mode) ||
        (entry.isReference && entry.precision == Precision::Other)) {
      entries.push_back(entry);
    } else if (entry.unit == ComputeUnit::Matrix && roofs.mode.unit == ComputeUnit::Vector) {
      entries.push_back(entry);
      entries.back().isReference = true; // vector code cannot reach it
    }
  }
  selectRoofAndCeilings(entries, threads, roofs.compute, roofs.computeCeilings);
  if (!roofs.compute && machine.kind != MachineKind::Fpga)
    roofs.assumptions.push_back(
        makeMessage("roofs.no-compute-rate", {{"precision", describeComputeMode(roofs.mode)}}));
  if (roofs.compute && roofs.compute->precision != Precision::Any &&
      requested.precision != Precision::Any && roofs.mode != requested)
    roofs.assumptions.push_back(makeMessage(
        "roofs.other-mode", {{"requested", describeComputeMode(requested)},
                             {"precision", describeComputeMode(roofs.mode.precision)}}));
}

void selectBandwidthRoof(Roofs& roofs, const Machine& machine, MemoryLevel level, int threads) {
  std::vector<BandwidthRate> entries;
  for (const BandwidthRate& entry : machine.bandwidth)
    if (entry.level == level) entries.push_back(entry);
  const auto best =
      selectRoofAndCeilings(entries, threads, roofs.bandwidth[level], roofs.bandwidthCeilings);
  if (best.empty() || best.hasThreadCount(threads)) return;
  const char* name = getLevelName(level);
  if (!best.hasFewerThan(threads))
    roofs.assumptions.push_back(makeMessage("roofs.whole-bandwidth", {{"level", name}}));
  else if (threads > best.maxThreads())
    roofs.assumptions.push_back(makeMessage("roofs.linear-scaling", {{"level", name}}));
  else if (level == MemoryLevel::Dram)
    roofs.assumptions.push_back(makeMessage("roofs.dram-interpolated", {{"count", threads}}));
}

double scaleRate(double rate, double factor) {
  return std::clamp(rate * factor, minRate, maxRate);
}

} // namespace

ComputeMode resolveComputeMode(const Machine& machine, ComputeMode requested) {
  if (requested.precision == Precision::Any) {
    if (hasComputeRoof(machine, Precision::Fp64)) return Precision::Fp64;
    const std::vector<ComputeMode> modes = listComputeModes(machine);
    return modes.empty() ? Precision::Fp32 : modes.front();
  }
  if (hasComputeRoof(machine, requested)) return requested;
  if (hasComputeRoof(machine, requested.precision)) return requested.precision;
  if (getNumberFormat(requested.precision).widensToFp32 && hasComputeRoof(machine, Precision::Fp32))
    return Precision::Fp32;
  return requested;
}

std::vector<ComputeMode> listComputeModes(const Machine& machine) {
  std::set<ComputeMode> distinctModes;
  for (const ComputeRate& entry : machine.compute)
    if (!entry.isReference && entry.precision != Precision::Other)
      distinctModes.insert(entry.mode());
  std::vector<ComputeMode> modes(distinctModes.begin(), distinctModes.end());
  std::ranges::stable_sort(modes, {}, &ComputeMode::unit);
  return modes;
}

const LinkRate* findLink(const Machine& machine, std::string_view name) {
  const auto found = name.empty() ? machine.links.begin()
                                  : std::ranges::find(machine.links, name, &LinkRate::name);
  return found == machine.links.end() ? nullptr : &*found;
}

Roofs selectRoofs(const Machine& machine, ComputeMode mode, int threads) {
  threads = std::clamp(threads, 1, std::max(1, machine.cores));
  Roofs roofs;
  selectComputeRoof(roofs, machine, mode, threads);
  for (const MemoryLevel level : allLevels) selectBandwidthRoof(roofs, machine, level, threads);
  roofs.wasMeasuredWhileBusy = hasCondition(machine, ConditionKind::Busy);
  if (roofs.wasMeasuredWhileBusy)
    roofs.assumptions.push_back(makeMessage("roofs.measured-while-busy"));
  std::ranges::sort(roofs.computeCeilings, std::greater{}, &ComputeRate::gflops);
  std::ranges::sort(roofs.bandwidthCeilings, std::greater{}, &BandwidthRate::gbs);
  return roofs;
}

Machine scaleCompute(Machine machine, ComputeMode mode, double factor) {
  mode = resolveComputeMode(machine, mode);
  for (ComputeRate& entry : machine.compute)
    if (!entry.isReference && appliesToMode(entry, mode))
      entry.gflops = scaleRate(entry.gflops, factor);
  machine.isEdited = true;
  return machine;
}

Machine scaleBandwidth(Machine machine, MemoryLevel level, double factor) {
  for (BandwidthRate& entry : machine.bandwidth)
    if (!entry.isReference && entry.level == level) entry.gbs = scaleRate(entry.gbs, factor);
  machine.isEdited = true;
  return machine;
}

} // namespace rafter::inline machine
