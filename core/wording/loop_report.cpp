#include "core/wording/loop_report.h"

#include "core/base/message.h"

#include <cmath>
#include <format>

namespace rafter::inline wording {
namespace {

// An integer prints without a decimal point, so that scripts can compare it as one.
Json numberToJson(std::optional<double> value) {
  if (!value) return nullptr;
  if (*value != std::floor(*value) || *value > 9e18) return *value;
  return static_cast<std::int64_t>(*value);
}

Json regionToJson(const RegionEntry& region) {
  Json lines = Json::array();
  for (const SourceRange& loop : region.loops) lines.push_back(loop.line);
  return {{"variable", region.variable}, {"loop_lines", lines}, {"assumed", region.isAssumed}};
}

const char* getFixKindId(LoopFix::Kind value) {
  switch (value) {
  case LoopFix::Kind::Restrict: return "restrict";
  case LoopFix::Kind::PrivateAccumulator: return "subtotal";
  case LoopFix::Kind::PartialResults: return "partial-results";
  case LoopFix::Kind::LocalCopy: return "local-copy";
  case LoopFix::Kind::Safelen: return "safelen";
  case LoopFix::Kind::MemoryCopies: return "memory-copies";
  }
  return "";
}

const char* getLimiterId(IiLimiter value) {
  switch (value) {
  case IiLimiter::None: return "none";
  case IiLimiter::Memory: return "memory";
  case IiLimiter::Data: return "data";
  case IiLimiter::Ports: return "ports";
  case IiLimiter::Subloop: return "subloop";
  }
  return "";
}

Json fixToJson(const LoopFix& fix) {
  return {{"kind", getFixKindId(fix.kind)},     {"change", formatMessage(fix.change)},
          {"ii", numberToJson(fix.ii)},         {"serial_region", fix.regionRemains},
          {"cycles", numberToJson(fix.cycles)}, {"gain", fix.speedup}};
}

Json loopToJson(const LoopEntry& loop) {

  Json json{{"line", loop.range.line},
            {"counter", loop.inductionVariableName},
            {"depth", loop.depth},
            {"unroll", loop.unroll == Unrolling::fullUnroll ? Json("fully") : Json(loop.unroll)},
            {"ii", numberToJson(loop.ii)},
            {"cause", getLimiterId(loop.cause)},
            {"variable", loop.variable.empty() ? Json() : Json(loop.variable)},
            {"assumed", loop.isAssumed},
            {"true_distances", nullptr},
            {"explanation", formatMessage(loop.headline)},
            {"iterations", numberToJson(loop.iterations)},
            {"critical_path", Json::array()},
            {"serial_region", loop.regions.empty() ? Json() : regionToJson(loop.regions.front())},
            {"serial_regions", Json::array()},
            {"fixes", Json::array()}};
  if (loop.trueDistances)
    json["true_distances"] = {{"least", loop.trueDistances->minDistance},
                              {"most", loop.trueDistances->maxDistance}};
  for (const PathStep& step : loop.criticalPath)
    json["critical_path"].push_back({{"operation", step.operation},
                                     {"of", step.detail},
                                     {"line", step.range.line},
                                     {"copies", step.copies},
                                     {"cycles", numberToJson(step.cycles)},
                                     {"share", step.share}});
  for (const RegionEntry& region : loop.regions)
    json["serial_regions"].push_back(regionToJson(region));
  for (const LoopFix& fix : loop.fixes) json["fixes"].push_back(fixToJson(fix));
  return json;
}

std::string formatCriticalPath(const LoopEntry& loop, const std::string& indent) {
  if (loop.criticalPath.empty()) return {};
  std::string text = indent + translateMessage("terminal.critical-path") + "\n";
  for (const PathStep& step : loop.criticalPath)
    text += std::format("{}  {:>3.0f}%  {}\n", indent, 100 * step.share,
                        translateMessage("terminal.path-step",
                                         {{"line", step.range.line}, {"name", step.getName()}}));
  if (loop.waitShare > 0)
    text += std::format("{}  {:>3.0f}%  {}\n", indent, 100 * loop.waitShare,
                        translateMessage("terminal.overhead"));
  return text;
}

} // namespace

std::string formatLoopReport(const LoopReport& report) {
  std::string text =
      std::format("{}\n{}\n",
                  translateMessage("terminal.title", {{"kernel", report.kernel},
                                                      {"machine", translateText(report.machine)}}),
                  formatMessage(report.summary));
  if (!report.derivation.empty()) text += formatMessage(report.derivation) + "\n";
  if (report.loops.empty()) text += "\n" + translateMessage("terminal.no-loop") + "\n";
  for (const LoopEntry& loop : report.loops) {
    const std::string indent(2 * static_cast<std::size_t>(loop.depth), ' ');
    text += std::format("\n{}{}: {}, {}\n", indent, formatMessage(loop.getName()),
                        formatMessage(loop.getIiLabel()), formatMessage(loop.headline));
    for (const LoopFinding& finding : loop.findings) {
      text += std::format("{}  {}\n", indent,
                          finding.kind == LoopFinding::Kind::LoopFix
                              ? translateMessage("terminal.fix", {{"fix", finding.text}})
                              : formatMessage(finding.text));
      if (finding.kind == LoopFinding::Kind::Cause) text += formatCriticalPath(loop, indent + "  ");
    }
  }
  text += "\n" + translateMessage("terminal.assumptions") + "\n";
  for (const std::string& assumption : formatMessages(report.assumptions))
    text += "  " + assumption + "\n";
  return text;
}

Json loopReportToJson(const LoopReport& report) {
  Json json{{"kernel", report.kernel},
            {"machine", report.machine},
            {"cycles", numberToJson(report.cycles)},
            {"ideal_cycles", numberToJson(report.idealCycles)},
            {"seconds", report.seconds},
            {"loops", Json::array()},
            {"warnings", Json::array()},
            {"assumptions", formatMessages(report.assumptions)}};
  for (const LoopEntry& loop : report.loops) json["loops"].push_back(loopToJson(loop));
  for (const Diagnostic& warning : report.warnings)
    json["warnings"].push_back({{"line", warning.range.line}, {"text", warning.message}});
  return json;
}

} // namespace rafter::inline wording
