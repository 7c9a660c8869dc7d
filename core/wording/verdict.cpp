#include "core/wording/verdict.h"

#include "core/base/join.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/machine/display_names.h"
#include "core/wording/rates.h"

#include <algorithm>
#include <format>

namespace rafter::inline wording {
namespace {

std::string formatIterationRate(double perSecond) {
  if (perSecond >= 1e12)
    return translateMessage("rate.trillion-iterations", {{"rate", perSecond / 1e12}});
  if (perSecond >= 1e9)
    return translateMessage("rate.billion-iterations", {{"rate", perSecond / 1e9}});
  if (perSecond >= 1e6)
    return translateMessage("rate.million-iterations", {{"rate", perSecond / 1e6}});
  return translateMessage("rate.iterations", {{"rate", perSecond}});
}

bool isScheduleBound(const Analysis& analysis) {
  const Bound& bound = analysis.bound;
  if (bound.kind == Bound::Kind::Dependency) return true;
  return bound.kind == Bound::Kind::Compute && analysis.pipeline && !analysis.pipeline->stalls;
}

std::string formatBoundRate(const Analysis& analysis) {
  const Bound& bound = analysis.bound;
  if (bound.gflops) return formatFlopRate(*bound.gflops);
  if (bound.iterationsPerSecond) return formatIterationRate(*bound.iterationsPerSecond);
  return formatSeconds(bound.seconds.value_or(0));
}

std::string formatScheduleFormula(const Analysis& analysis) {
  const double cycles = analysis.pipeline->cycles;
  const double seconds = *analysis.bound.seconds;
  return translateMessage(
      "verdict.schedule",
      {{"cycles", cycles}, {"mhz", cycles / seconds / 1e6}, {"rate", formatBoundRate(analysis)}});
}

std::string formatFormulaWithoutFlops(const Analysis& analysis) {
  if (analysis.bound.kind == Bound::Kind::Link)
    return std::format("{} ÷ {} = {}", formatBytes(analysis.link->bytes),
                       formatByteRate(analysis.link->rate.gbs),
                       formatSeconds(*analysis.bound.seconds));
  const MemoryLevel level = *analysis.bound.level;
  const double bytes = analysis.traffic.levels[level]->bytes.total();
  const std::string gbs = formatByteRate(analysis.roofs.bandwidth[level]->gbs);
  if (!analysis.bound.iterationsPerSecond)
    return std::format("{} ÷ {} = {}", formatBytes(bytes), gbs, formatBoundRate(analysis));
  return std::format("{} ÷ {} B = {}", gbs,
                     formatNumber(bytes / static_cast<double>(analysis.counts.iterations)),
                     formatBoundRate(analysis));
}

std::string formatBoundFormula(const Analysis& analysis) {
  RooflineTerms terms{.rate = *analysis.bound.gflops};
  if (analysis.roofs.compute) terms.peak = analysis.roofs.compute->gflops;
  const std::optional<MemoryLevel> level = analysis.bound.tightestLevel;
  if (analysis.link && (analysis.bound.kind == Bound::Kind::Link || !level)) {
    terms.bandwidth = analysis.link->rate.gbs;
    terms.intensity = *analysis.flops / analysis.link->bytes;
  } else if (level) {
    terms.bandwidth = analysis.roofs.bandwidth[*level]->gbs;
    terms.intensity = *analysis.intensity[*level];
  }
  return formatRooflineFormula(terms);
}

std::string formatVerdictDetail(const Analysis& analysis) {
  const Bound& bound = analysis.bound;
  std::vector<Message> parts;
  if (!bound.gflops)
    parts.push_back(makeMessage("verdict.no-flops"));
  else if (analysis.roofs.compute && bound.kind != Bound::Kind::Compute)
    parts.push_back(makeMessage("verdict.peak-fraction",
                                {{"fraction", *bound.gflops / analysis.roofs.compute->gflops}}));
  else if (!analysis.roofs.compute && !analysis.pipeline)
    parts.push_back(
        makeMessage("verdict.no-peak", {{"mode", describeComputeMode(analysis.computeMode())}}));
  if (bound.seconds) parts.push_back(makeMessage("verdict.min-time", {{"time", *bound.seconds}}));
  if (analysis.residentLevel)
    parts.push_back(
        makeMessage("verdict.fits", {{"level", getLevelName(*analysis.residentLevel)}}));
  if (analysis.traffic.idealCache) parts.push_back(makeMessage("verdict.ideal-cache"));
  if (analysis.counts.minFlops) parts.push_back(makeMessage("verdict.upper-end"));

  std::vector<std::string> lines;
  if (!parts.empty()) lines.push_back(join(formatMessages(parts), " · "));
  if (bound.kind == Bound::Kind::Dependency)
    lines.push_back(formatMessage(analysis.pipeline->reason));
  if (!analysis.serialReason.empty()) lines.push_back(formatMessage(analysis.serialReason));
  // If the estimate is far below the bound, it is reported too.
  const std::optional<PerformanceEstimate>& estimate = analysis.estimate;
  const double reportThreshold =
      analysis.fromCode ? 0.8 : 0.999; // the user enters a mix to see its effect
  if (estimate && estimate->gflops && bound.gflops &&
      *estimate->gflops < reportThreshold * *bound.gflops)
    lines.push_back(
        translateMessage(analysis.threads > 1 ? "verdict.estimate-on-cores" : "verdict.estimate",
                         {{"rate", formatFlopRate(*estimate->gflops)},
                          {"count", analysis.threads},
                          {"ceiling", estimate->ceiling}}));
  else if (estimate && (analysis.traffic.gpu || estimate->latencyCeiling) && !estimate->gflops &&
           bound.seconds < reportThreshold * *estimate->seconds)
    lines.push_back(translateMessage(
        "verdict.estimate-time", {{"time", *estimate->seconds}, {"ceiling", estimate->ceiling}}));
  return join(lines, "\n");
}

// On a CPU a recurrence enters only the estimate, but far below the bound it is the bottleneck.
void reportLimitingRecurrence(Verdict& verdict, const Analysis& analysis) {
  constexpr double maxBoundFraction = 0.5;
  const std::optional<PerformanceEstimate>& estimate = analysis.estimate;
  const Bound& bound = analysis.bound;
  if (!estimate || estimate->ceiling.id != "limit.recurrence" || !estimate->seconds ||
      !bound.seconds || !analysis.pipeline)
    return;
  const double fraction = *bound.seconds / *estimate->seconds;
  if (fraction > maxBoundFraction) return;
  verdict.headline = translateMessage(bound.level ? "verdict.recurrence-below-bandwidth"
                                                  : "verdict.recurrence-below-peak",
                                      {{"fraction", fraction},
                                       {"level", bound.level ? getLevelName(*bound.level) : ""},
                                       {"cycle", analysis.pipeline->label}});
  verdict.summary =
      translateMessage("verdict.recurrence-summary",
                       {{"value", estimate->gflops ? formatFlopRate(*estimate->gflops)
                                                   : formatSeconds(*estimate->seconds)}});
}

Verdict makeUnboundedVerdict(const Analysis& analysis) {
  const bool hasNoWork = analysis.fromCode && analysis.counts.flops == 0 &&
                         analysis.counts.loadBytes + analysis.counts.storeBytes == 0;
  return {.headline = translateMessage(hasNoWork ? "verdict.no-work" : "verdict.no-roof"),
          .detail =
              translateMessage(hasNoWork ? "verdict.no-work-detail" : "verdict.no-roof-detail"),
          .summary =
              translateMessage(hasNoWork ? "verdict.no-work-summary" : "verdict.no-roof-summary")};
}

} // namespace

Verdict verdictOf(const Analysis& analysis) {
  const Bound& bound = analysis.bound;
  if (!bound.gflops && !bound.seconds) return makeUnboundedVerdict(analysis);

  Verdict verdict{.detail = formatVerdictDetail(analysis)};
  const std::string rate = formatBoundRate(analysis);
  if (bound.level || bound.kind == Bound::Kind::Link) {
    const std::string name =
        bound.level ? getLevelName(*bound.level) : translateText(analysis.link->rate.name);
    verdict.headline = translateMessage("verdict.bandwidth", {{"name", name}});
    verdict.summary =
        translateMessage("verdict.bandwidth-summary", {{"name", name}, {"rate", rate}});
  } else if (bound.kind == Bound::Kind::Dependency) {
    verdict.headline = translateMessage("verdict.stalls", {{"cause", analysis.pipeline->label}});
    verdict.summary = translateMessage("verdict.stalls-summary", {{"rate", rate}});
  } else {
    verdict.headline =
        translateMessage(isScheduleBound(analysis) ? "verdict.full-pipeline" : "verdict.compute");
    verdict.summary = translateMessage("verdict.compute-summary", {{"rate", rate}});
  }
  if (isScheduleBound(analysis))
    verdict.formula = formatScheduleFormula(analysis);
  else
    verdict.formula =
        bound.gflops ? formatBoundFormula(analysis) : formatFormulaWithoutFlops(analysis);
  reportLimitingRecurrence(verdict, analysis);
  return verdict;
}

bool showsArithmeticIntensityAlone(const Analysis& analysis, const ViewSettings& view) {
  return view.markers == MarkerMode::Arithmetic && !view.countIterations &&
         analysis.arithmeticIntensity && analysis.roofs.bandwidth[MemoryLevel::Dram] &&
         analysis.roofs.compute;
}

Verdict getVerdictForView(const Analysis& analysis, const ViewSettings& view) {
  if (!showsArithmeticIntensityAlone(analysis, view)) return verdictOf(analysis);
  const double intensity = *analysis.arithmeticIntensity;
  const double gbs = analysis.roofs.bandwidth[MemoryLevel::Dram]->gbs;
  const double peak = analysis.roofs.compute->gflops;
  const double rate = std::min(peak, intensity * gbs);
  return {.headline = translateMessage("verdict.as-written"),
          .formula = formatRooflineFormula(
              {.peak = peak, .bandwidth = gbs, .intensity = intensity, .rate = rate}),
          .detail = translateMessage("verdict.as-written-detail"),
          .summary =
              translateMessage("verdict.as-written-summary", {{"rate", formatFlopRate(rate)}})};
}

} // namespace rafter::inline wording
