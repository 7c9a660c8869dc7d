#include "core/wording/bound_gap.h"

#include "core/base/message.h"
#include "core/document/run_settings.h"
#include "core/wording/rates.h"
#include "core/wording/run_estimate.h"

#include <algorithm>

namespace rafter::inline wording {
namespace {

Message explainAboveBound(const MeasuredPoint& point, const Analysis& analysis) {
  const bool hasDataBranch =
      analysis.counts.minFlops ||
      std::ranges::contains(analysis.counts.assumptions, "counts.data-branch-equal", &Message::id);
  if (hasDataBranch && point.bound.level) return makeMessage("gap.skipped-accesses");
  if (*point.boundFraction > 4) return makeMessage("gap.dead-code");
  if (analysis.roofs.wasMeasuredWhileBusy) return makeMessage("gap.busy-roofs");
  if (!point.bound.level) return makeMessage("gap.removed-flops");
  if (*point.bound.level == MemoryLevel::L1) return makeMessage("gap.registers");
  return makeMessage("gap.fewer-bytes", {{"level", getLevelName(*point.bound.level)}});
}

Message explainBelowBound(const MeasuredPoint& point, const Measurement& measurement) {
  if (*point.boundFraction >= 0.85)
    return point.bound.level ? makeMessage("gap.bandwidth-saturated",
                                           {{"level", getLevelName(*point.bound.level)}})
                             : makeMessage("gap.compute-saturated");
  if (isUnoptimized(measurement.settings)) return makeMessage("gap.unoptimized");
  if (!measurement.expectedSeconds) return makeMessage("gap.overlap");
  if (const auto& check = measurement.roofCheck;
      check && check->expectedSeconds && measurement.seconds > 1.3 * *measurement.expectedSeconds &&
      measurement.seconds <= 1.3 * *check->expectedSeconds)
    return makeMessage("gap.host-load",
                       {{"fraction", *point.bound.seconds / *measurement.expectedSeconds},
                        {"ceiling", measurement.expectedCeiling}});
  const double slowdown = measurement.seconds / *measurement.expectedSeconds;
  return makeMessage(slowdown < 1 / 1.3                ? "gap.above-estimate"
                     : slowdown <= 1.3                 ? "gap.near-estimate"
                     : measurement.vectorized == false ? "gap.not-vectorized"
                                                       : "gap.below-estimate",
                     {{"fraction", *point.bound.seconds / *measurement.expectedSeconds},
                      {"ceiling", measurement.expectedCeiling}});
}

Message describeRoofCheck(const std::optional<RoofCheck>& check) {
  if (!check) return {};
  const auto formatRate = check->level ? formatByteRate : formatFlopRate;
  const Message roof =
      check->level ? makeMessage("limit.bandwidth", {{"level", getLevelName(*check->level)}})
                   : makeMessage("limit.peak");
  return joinSentences({makeMessage(check->isDegraded ? "gap.roof-degraded" : "gap.roof-confirmed",
                                    {{"roof", roof},
                                     {"rate", formatRate(check->measuredRate)},
                                     {"fraction", check->measuredRate / check->roofRate},
                                     {"probed", formatRate(check->roofRate)}}),
                        check->expectedSeconds
                            ? makeMessage("gap.roof-estimate", {{"time", *check->expectedSeconds}})
                            : Message{}});
}

} // namespace

std::string explainBoundGap(const MeasuredPoint& measuredPoint, const Measurement& measurement,
                            const Analysis& analysis) {
  if (measuredPoint.aboveBound)
    return formatMessage(joinSentences(
        {makeMessage(measuredPoint.hasOwnRoofs ? "gap.above-own-bound" : "gap.above-bound",
                     {{"factor", *measuredPoint.boundFraction},
                      {"roofs", measuredPoint.roofsName},
                      {"reason", explainAboveBound(measuredPoint, analysis)}}),
         describeRoofCheck(measurement.roofCheck)}));
  std::vector sentences{
      makeMessage(measuredPoint.hasOwnRoofs ? "gap.below-own-bound" : "gap.below-bound",
                  {{"fraction", *measuredPoint.boundFraction},
                   {"roofs", measuredPoint.roofsName},
                   {"reason", explainBelowBound(measuredPoint, measurement)}})};
  // The verdict beside this sentence gives the estimate for other cores.
  const std::optional<PerformanceEstimate> expected =
      getRunEstimate(measuredPoint, measurement, analysis);
  if (measuredPoint.hasOwnRoofs && expected && expected->gflops)
    sentences.push_back(makeMessage("gap.estimate", {{"roofs", measuredPoint.roofsName},
                                                     {"rate", formatFlopRate(*expected->gflops)}}));
  sentences.push_back(describeRoofCheck(measurement.roofCheck));
  return formatMessage(joinSentences(sentences));
}

} // namespace rafter::inline wording
