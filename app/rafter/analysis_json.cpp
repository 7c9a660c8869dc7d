#include "app/rafter/analysis_report.h"
#include "core/base/message.h"
#include "core/wording/verdict.h"

#include <cmath>

namespace rafter::cli {
namespace {

// Byte counts are integers, and scripts compare them as such.
Json toIntegerJsonIfExact(double value) {
  constexpr double largest = 0x1p63;
  if (value >= largest || value != std::floor(value)) return value;
  return static_cast<std::uint64_t>(value);
}

Json boundToJson(const Analysis& analysis, const Machine& machine) {
  const Bound& bound = analysis.bound;
  Json json{{"kind", nullptr},
            {"roof", nullptr},
            {"gflops", bound.gflops},
            {"iterations_per_second", bound.iterationsPerSecond},
            {"seconds", bound.seconds}};
  if (!bound.gflops && !bound.seconds) return json;
  json["kind"] = getEnumName(bound.kind).id;
  if (bound.level)
    json["roof"] = getEnumName(*bound.level).id;
  else if (bound.kind == Bound::Kind::Link)
    json["roof"] = analysis.link->rate.name;
  else if (machine.kind == MachineKind::Fpga && analysis.pipeline)
    json["roof"] = formatMessage(analysis.pipeline->label);
  else
    json["roof"] = analysis.roofs.compute->name;
  return json;
}

Json gpuExecutionToJson(const GpuExecution& execution) {
  const auto toCount = [](double value) { return toIntegerJsonIfExact(std::round(value)); };
  Json accesses = Json::array();
  for (const WarpAccess& access : execution.accesses) {
    Json item{{"text", access.text},
              {"line", access.range.line},
              {"kind", access.isStore ? "store" : "load"},
              {"memory", access.isShared ? "shared" : "global"},
              {"requests", toCount(access.total.requests)}};
    if (access.isShared) {
      item["bank_cycles"] = toCount(access.total.bankCycles);
    } else {
      item["sectors"] = toCount(access.total.sectors);
      item["cache_lines"] = toCount(access.total.lines);
    }
    accesses.push_back(std::move(item));
  }
  const RequestCost shared = execution.sumSharedAccesses();
  return {{"grid", execution.launch.gridSize},
          {"block", execution.launch.blockSize},
          {"resident_blocks_per_sm", execution.launch.residentBlocksPerSm},
          {"load_sectors", toCount(execution.sumGlobalLoads().sectors)},
          {"store_sectors", toCount(execution.sumGlobalStores().sectors)},
          {"bank_conflicts", toCount(shared.bankCycles - shared.conflictFreeCycles)},
          {"accesses", std::move(accesses)}};
}

} // namespace

Json analysisToJson(const std::string& kernel, const Analysis& analysis, const Machine& machine) {
  const Counts& counts = analysis.counts;
  const auto nullUnlessFromCode = [&](const Json& value) {
    return analysis.fromCode ? value : Json();
  };
  Json json{{"kernel", kernel},
            {"machine", machine.name},
            {"precision", getEnumName(analysis.precision).id},
            {"unit", getEnumName(analysis.unit).id},
            {"parameters", analysis.sizes},
            {"threads", analysis.threads},
            {"iterations", nullUnlessFromCode(counts.iterations)},
            {"flops", analysis.fromCode ? Json(counts.flops) : Json(analysis.flops)},
            {"flops_range", nullptr},
            {"math_calls", nullUnlessFromCode(counts.mix.mathCalls)},
            {"load_bytes", nullUnlessFromCode(counts.loadBytes)},
            {"store_bytes", nullUnlessFromCode(counts.storeBytes)},
            {"arithmetic_intensity", analysis.arithmeticIntensity},
            {"operational_intensity", analysis.intensity[MemoryLevel::Dram]},
            {"bound", boundToJson(analysis, machine)},
            {"expected", nullptr},
            {"verdict", verdictOf(analysis).headline},
            {"assumptions", formatMessages(analysis.assumptions)}};
  if (const auto& link = analysis.link)
    json["link"] = {{"name", link->rate.name},
                    {"gbs", link->rate.gbs},
                    {"bytes", toIntegerJsonIfExact(link->bytes)}};
  if (analysis.traffic.gpu) json["gpu"] = gpuExecutionToJson(*analysis.traffic.gpu);
  if (counts.minFlops) json["flops_range"] = {*counts.minFlops, counts.flops};
  for (const MemoryLevel level : allLevels) {
    const auto& traffic = analysis.traffic.levels[level];
    json["traffic"][getEnumName(level).id] =
        traffic ? toIntegerJsonIfExact(std::round(traffic->bytes.total())) : Json();
  }
  if (const auto& expected = analysis.estimate)
    json["expected"] = {{"ceiling", formatMessage(expected->ceiling)},
                        {"gflops", expected->gflops},
                        {"seconds", expected->seconds}};
  if (analysis.estimate && analysis.estimate->latencyCeiling)
    json["expected"]["latency_limit"] = {
        {"name", formatMessage(analysis.estimate->latencyCeiling->name)},
        {"seconds", analysis.estimate->latencyCeiling->seconds}};
  return json;
}

} // namespace rafter::cli
