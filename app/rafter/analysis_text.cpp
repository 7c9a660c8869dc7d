#include "app/rafter/analysis_report.h"
#include "core/base/join.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/machine/display_names.h"
#include "core/wording/verdict.h"

#include <format>
#include <sstream>

namespace rafter::cli {
namespace {

using TextLines = std::vector<std::string>;

std::string formatSection(const std::string& heading, const TextLines& lines) {
  if (lines.empty()) return {};
  return std::format("\n{}\n  {}\n", heading, join(lines, "\n  "));
}

std::string formatTitle(const std::string& kernel, const Analysis& analysis,
                        const Machine& machine) {
  TextLines properties;
  if (analysis.flops != 0) properties.push_back(translateComputeMode(analysis.computeMode()));
  if (machine.cores > 1)
    properties.push_back(translateMessage("machine.cores", {{"count", analysis.threads}}));
  for (const auto& [name, value] : analysis.sizes)
    properties.push_back(std::format("{} = {}", name, value));
  return std::format("{}\n{}\n",
                     translateMessage("terminal.title", {{"kernel", kernel},
                                                         {"machine", translateText(machine.name)}}),
                     join(properties, " · "));
}

TextLines formatVerdictLines(const Verdict& verdict) {
  TextLines lines;
  std::istringstream text(verdict.formula + "\n" + verdict.detail);
  for (std::string line; std::getline(text, line);)
    if (!line.empty()) lines.push_back(line);
  return lines;
}

TextLines formatDerivationLines(const Analysis& analysis) {
  TextLines lines;
  const std::vector<DerivationLine> derivation = buildDerivation(analysis);
  std::size_t width = 0;
  for (const DerivationLine& line : derivation) width = std::max(width, line.text.size());
  for (const DerivationLine& line : derivation)
    lines.push_back(std::format("{:<{}}  {:>20}", line.text, width, line.value));
  return lines;
}

TextLines formatTotalLines(const Analysis& analysis) {
  if (!analysis.fromCode) return {};
  const Counts& counts = analysis.counts;
  TextLines lines{translateMessage(counts.minFlops ? "terminal.totals-range" : "terminal.totals",
                                   {{"iterations", makeMessage("common.iterations",
                                                               {{"count", counts.iterations}})},
                                    {"min", counts.minFlops.value_or(0)},
                                    {"flops", counts.flops}}),
                  translateMessage("terminal.bytes",
                                   {{"loaded", counts.loadBytes}, {"stored", counts.storeBytes}})};
  for (const MemoryLevel level : allLevels)
    if (const auto& traffic = analysis.traffic.levels[level])
      lines.push_back(std::format("{:<5}{:>9}  {}", getLevelName(level),
                                  formatBytes(traffic->bytes.total()),
                                  formatMessage(traffic->reason)));
  if (analysis.estimate && !analysis.estimate->explanation.empty())
    lines.push_back(formatMessage(analysis.estimate->explanation));
  return lines;
}

TextLines formatWarpAccessLines(const Analysis& analysis) {
  if (!analysis.traffic.gpu) return {};
  TextLines lines;
  for (const WarpAccess& access : analysis.traffic.gpu->accesses)
    lines.push_back(formatMessage(describeWarpAccess(access)));
  return lines;
}

} // namespace

std::string formatAnalysis(const std::string& kernel, const Analysis& analysis,
                           const Machine& machine, const std::vector<Advice>& advice) {
  const Verdict verdict = verdictOf(analysis);
  TextLines adviceLines;
  for (const Advice& item : advice)
    adviceLines.push_back(formatMessage(item.change) + ": " + formatMessage(item.effect));
  return formatTitle(kernel, analysis, machine) +
         formatSection(verdict.headline, formatVerdictLines(verdict)) +
         formatSection(translateMessage(analysis.fromCode ? "terminal.derivation-per-iteration"
                                                          : "terminal.derivation"),
                       formatDerivationLines(analysis)) +
         formatSection(translateMessage("terminal.one-call"), formatTotalLines(analysis)) +
         formatSection(translateMessage("terminal.warp-accesses"),
                       formatWarpAccessLines(analysis)) +
         formatSection(translateMessage("terminal.advice"), adviceLines) +
         formatSection(translateMessage("terminal.assumptions"),
                       formatMessages(analysis.assumptions));
}

} // namespace rafter::cli
