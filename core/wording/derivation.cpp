#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/document/line_ids.h"
#include "core/machine/display_names.h"
#include "core/wording/arithmetic.h"
#include "core/wording/derivation_terms.h"
#include "core/wording/rates.h"
#include "core/wording/verdict.h"

#include <algorithm>
#include <format>
#include <iterator>

namespace rafter::inline wording {
namespace {

// Appends the terms of each loop, and returns the number of iterations that the rows below them
// are divided by: those of the only innermost loop if they are all alike, or else 1, for the
// totals of a call.
std::uint64_t addLoopLines(std::vector<DerivationLine>& lines, const Counts& counts) {
  const std::vector<LoopDerivation>& loops = counts.derivation;
  const bool hasCommonIteration =
      loops.empty() ||
      (std::ranges::all_of(
           loops.front().terms,
           [&](const DerivationTerm& term) { return term.iterationCount == counts.iterations; }) &&
       std::ranges::count(loops, LoopDerivation::Kind::InnermostLoop, &LoopDerivation::kind) <= 1);
  const bool hasHeadings = loops.size() > 1 || !hasCommonIteration;
  for (const LoopDerivation& loop : loops) {
    if (hasHeadings)
      lines.push_back({.text = formatLoopHeading(loop),
                       .sourceRanges = loop.range.line > 0 ? std::vector{loop.range}
                                                           : std::vector<SourceRange>()});
    for (const DerivationTerm& term : loop.terms) lines.push_back(formatDerivationTerm(term, loop));
  }
  if (hasCommonIteration) {
    if (hasHeadings) lines.push_back({.text = translateMessage("derivation.per-iteration")});
    return std::max<std::uint64_t>(1, counts.iterations);
  }
  lines.push_back({.text = translateMessage("derivation.whole-call")});
  std::ranges::move(formatCallTotals(counts), std::back_inserter(lines));
  return 1;
}

std::string getIntensityName(MemoryLevel level) {
  return translateMessage(level == MemoryLevel::Dram ? "derivation.operational"
                                                     : "derivation.intensity",
                          {{"name", getLevelName(level)}});
}

void addLinkDerivation(const Analysis& analysis, std::vector<DerivationLine>& lines) {
  if (!analysis.link || !(analysis.flops > 0)) return;
  const LinkRate& link = analysis.link->rate;
  lines.push_back({translateMessage("derivation.intensity", {{"name", translateText(link.name)}}),
                   formatRatio(*analysis.flops, analysis.link->bytes)});
  if (analysis.roofs.compute)
    lines.push_back(
        {translateMessage("derivation.link-ridge", {{"link", translateText(link.name)}}),
         formatRatio(analysis.roofs.compute->gflops, link.gbs)});
}

std::vector<DerivationLine> buildNumericDerivation(const Analysis& analysis) {
  std::vector<DerivationLine> lines;
  const KernelFormulas& formulas = analysis.formulas;
  if (!formulas.flops.empty())
    lines.push_back(
        {formulas.flops,
         translateMessage("unit.flop-amount", {{"amount", formatNumber(*analysis.flops, 4)}})});
  for (const MemoryLevel level : allLevels)
    if (const auto& traffic = analysis.traffic.levels[level];
        traffic && !formulas.bytes[level].empty())
      lines.push_back({formulas.bytes[level], formatNumber(traffic->bytes.total(), 4) + " B"});
  if (analysis.link && !formulas.linkBytes.empty())
    lines.push_back({formulas.linkBytes, formatNumber(analysis.link->bytes, 4) + " B"});
  for (const MemoryLevel level : allLevels) {
    if (!analysis.intensity[level]) continue;
    const auto& traffic = analysis.traffic.levels[level];
    lines.push_back(
        {getIntensityName(level), traffic ? formatRatio(*analysis.flops, traffic->bytes.total())
                                          : formatNumber(*analysis.intensity[level]) + " " +
                                                translateMessage("unit.flop-per-b")});
  }
  if (const auto& dram = analysis.roofs.bandwidth[MemoryLevel::Dram];
      dram && analysis.roofs.compute && !formulas.empty())
    lines.push_back(
        {translateMessage("derivation.ridge",
                          {{"roof", describeComputeMode(analysis.roofs.compute->mode())}}),
         formatRatio(analysis.roofs.compute->gflops, dram->gbs)});
  addLinkDerivation(analysis, lines);
  return lines;
}

} // namespace

std::vector<DerivationLine> buildDerivation(const Analysis& analysis) {
  if (!analysis.fromCode) return buildNumericDerivation(analysis);
  const Counts& counts = analysis.counts;
  std::vector<DerivationLine> lines;
  const std::uint64_t iterations = addLoopLines(lines, counts);
  const auto divideByIterations = [iterations](double total) {
    return total / static_cast<double>(iterations);
  };
  const double flops = divideByIterations(static_cast<double>(counts.flops));

  if (analysis.arithmeticIntensity)
    lines.push_back(
        {.text = translateMessage("derivation.arithmetic"),
         .value = formatRatio(flops, divideByIterations(static_cast<double>(counts.ruleBytes))),
         .isArithmeticIntensity = true});

  const auto addLevel = [&](MemoryLevel level) {
    const auto& traffic = analysis.traffic.levels[level];
    if (!traffic) return;
    const double bytes = divideByIterations(traffic->bytes.total());
    const int digits = analysis.intensity[level] ? countRatioDigits(flops, bytes) : 3;
    lines.push_back({translateMessage("derivation.moved", {{"level", getLevelName(level)}}),
                     formatNumber(bytes, digits) + " B"});
    if (analysis.intensity[level])
      lines.push_back({getIntensityName(level), formatRatio(flops, bytes)});
  };
  const MemoryLevel limitingLevel = analysis.bound.level.value_or(analysis.markerLevel);
  if (limitingLevel != MemoryLevel::Dram) addLevel(limitingLevel);
  addLevel(MemoryLevel::Dram);
  addLinkDerivation(analysis, lines);
  return lines;
}

std::vector<DerivationLine> listLineLimits(const Analysis& analysis, const ViewSettings& view) {
  if (showsArithmeticIntensityAlone(analysis, view)) return {};
  const Roofs& roofs = analysis.roofs;
  std::vector<std::pair<std::string, RooflineTerms>> limits; // with no bandwidth for a flat line
  const auto addBandwidthLine = [&](const std::string& id, const std::string& name,
                                    const BandwidthRate& line) {
    if (const std::optional<double> intensity = analysis.intensity[line.level];
        intensity && !view.hiddenLines.contains(id))
      limits.push_back(
          {name, {.bandwidth = line.gbs, .intensity = *intensity, .rate = *intensity * line.gbs}});
  };
  for (const MemoryLevel level : allLevels)
    if (view.cacheRoofs && roofs.bandwidth[level])
      addBandwidthLine(makeRoofId(level), getLevelName(level), *roofs.bandwidth[level]);
  if (const std::optional<MemoryLevel> level = analysis.bound.tightestLevel;
      level && view.ceilings) {
    for (const BandwidthRate& ceiling : roofs.bandwidthCeilings)
      if (ceiling.level == level && !ceiling.isReference)
        addBandwidthLine(makeCeilingId(ceiling), translateRateName(ceiling), ceiling);
    for (const ComputeRate& ceiling : roofs.computeCeilings)
      if (!ceiling.isReference && !view.hiddenLines.contains(makeCeilingId(ceiling)))
        limits.push_back(
            {translateMessage("derivation.ceiling",
                              {{"name", translateRateName(ceiling)},
                               {"ridge", ceiling.gflops / roofs.bandwidth[*level]->gbs}}),
             {.rate = ceiling.gflops}});
  }
  if (limits.empty() || !analysis.bound.gflops) return {};
  // If the chart's label of any line has a larger prefix, each row has its own unit.
  const bool hasUnits = std::ranges::any_of(limits, [](const auto& limit) {
    return selectRatePrefix(std::max(limit.second.rate, limit.second.bandwidth.value_or(0))) !=
           RatePrefix{};
  });
  std::vector<DerivationLine> lines{
      {translateMessage(hasUnits ? "derivation.limits" : "derivation.limits-in-gflops")}};
  for (const auto& [name, terms] : limits) {
    std::string value = hasUnits ? formatFlopRate(terms.rate) : formatRoofValue(terms.rate);
    if (terms.bandwidth)
      value = std::format(
          "{} = {}", formatBandwidthProduct(terms.intensity, *terms.bandwidth, hasUnits), value);
    lines.push_back({name, std::move(value)});
  }
  return lines;
}

} // namespace rafter::inline wording
