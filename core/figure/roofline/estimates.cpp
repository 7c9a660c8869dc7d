#include "core/base/message.h"
#include "core/figure/roofline/figure_builder.h"
#include "core/wording/run_estimate.h"

#include <format>

namespace rafter::figure {
namespace {

// `run` is null for the estimate on the cores that the kernel is analysed for.
void addEstimateMarker(FigureBuilder& builder, const VisibleKernel& visibleKernel,
                       const Marker& bound, const PerformanceEstimate& expected,
                       const MeasuredPoint* run) {
  const DisplayUnits& units = builder.figure.units;
  const auto iterationCount = static_cast<double>(visibleKernel.analysis.counts.iterations);
  const double rate = units.iterations ? iterationCount / expected.seconds.value_or(0) / 1e9
                                       : expected.gflops.value_or(0);
  if (!isPlottable(rate)) return;
  Marker marker{.key = bound.key + " expected",
                .kind = Marker::Kind::Expected,
                .position = {bound.position.x, rate},
                .color = bound.color,
                .kernel = bound.kernel,
                .level = bound.level,
                .name = bound.name,
                .note = formatMessage(expected.explanation),
                .seconds = expected.seconds};
  const int threads = run != nullptr ? run->threads : visibleKernel.analysis.threads;
  if (run == nullptr) {
    builder.figure.links.push_back(
        {marker.key, LineStyle::Connector, marker.color, marker.position, bound.position});
  } else {
    marker.key += std::format(" threads={}", threads);
    marker.note =
        translateMessage("chart.run-estimate", {{"count", threads}, {"ceiling", expected.ceiling}});
    if (!units.iterations) { // above or below the measured dot
      if (builder.scene.view.markers != MarkerMode::CacheAware) marker.level = run->markerLevel;
      marker.position.x = run->intensity[marker.level].value_or(bound.position.x);
    }
  }
  if (builder.showsFullDetail(visibleKernel.kernel))
    marker.details = {translateMessage(run != nullptr || threads > 1 ? "chart.estimate-on-cores"
                                                                     : "chart.estimate",
                                       {{"rate", units.formatRate(rate)}, {"count", threads}}),
                      formatMessage(expected.ceiling)};
  builder.figure.markers.push_back(std::move(marker));
}

} // namespace

void addEstimates(FigureBuilder& builder, const VisibleKernel& visibleKernel, const Marker& bound) {
  if (!builder.scene.view.showsEstimates) return;
  const std::vector<RunEstimate> estimates =
      collectRunEstimates(visibleKernel.kernel, visibleKernel.analysis, builder.scene.machine);
  for (const auto& [dot, expected] : estimates)
    addEstimateMarker(builder, visibleKernel, bound, expected, dot.hasOwnRoofs ? &dot : nullptr);
  if (estimates.empty() && visibleKernel.analysis.estimate)
    addEstimateMarker(builder, visibleKernel, bound, *visibleKernel.analysis.estimate, nullptr);
}

} // namespace rafter::figure
