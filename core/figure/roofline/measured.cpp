#include "core/wording/measured.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/roofline/figure_builder.h"

#include <format>

namespace rafter::figure {
namespace {

Marker makeMeasuredMarker(const Marker& bound, std::size_t index) {
  return {.key = std::format("{} measured {}", bound.key, index),
          .kind = Marker::Kind::Measured,
          .position = bound.position,
          .color = bound.color,
          .kernel = bound.kernel,
          .level = bound.level,
          .name = bound.name};
}

void addMeasuredMarker(Figure& figure, Marker measuredMarker, const Marker& bound, bool connected) {
  if (!isPlottable(measuredMarker.position.y)) return;
  if (connected)
    figure.links.push_back({measuredMarker.key, LineStyle::Connector, measuredMarker.color,
                            measuredMarker.position, bound.position});
  figure.markers.push_back(std::move(measuredMarker));
}

void addEnteredMeasurement(FigureBuilder& builder, const VisibleKernel& visibleKernel,
                           const NumericKernel& numbers, const Marker& bound) {
  std::optional<double> gflops = numbers.measuredGflops;
  if (!gflops && visibleKernel.analysis.flops && numbers.seconds > 0)
    gflops = *visibleKernel.analysis.flops / *numbers.seconds / 1e9;
  if (!gflops || !isPlottable(bound.position)) return;
  Marker measuredMarker = makeMeasuredMarker(bound, 0);
  measuredMarker.position.y = *gflops;
  measuredMarker.seconds = numbers.seconds;
  const MemoryLevel level = visibleKernel.analysis.bound.tightestLevel.value_or(bound.level);
  measuredMarker.note = explainAboveRoof(
      {visibleKernel.analysis.intensity[level].value_or(bound.position.x), *gflops}, level,
      visibleKernel.analysis.roofs);
  measuredMarker.aboveRoof = !measuredMarker.note.empty();
  if (builder.showsFullDetail(visibleKernel.kernel))
    measuredMarker.details = {translateMessage(
        "marker.measured-fraction", {{"rate", builder.figure.units.isFlopsPerSecond()
                                                  ? formatBriefFlopRate(*gflops)
                                                  : builder.figure.units.formatRateValue(*gflops)},
                                     {"fraction", *gflops / bound.position.y}})};
  addMeasuredMarker(builder.figure, std::move(measuredMarker), bound, true);
}

// The measurement's own label is in GFLOP/s.
std::string formatMeasuredLabel(const DisplayUnits& units, const MeasuredPoint& measuredPoint,
                                double rate) {
  if (units.isFlopsPerSecond()) return measuredPoint.label;
  std::string label =
      translateMessage(measuredPoint.build.empty() ? "marker.measured" : "marker.measured-build",
                       {{"build", measuredPoint.build}, {"rate", units.formatRate(rate)}});
  if (measuredPoint.validity == MeasuredPoint::Validity::OtherMachine)
    return translateMessage("marker.other-machine", {{"label", label}});
  if (measuredPoint.validity == MeasuredPoint::Validity::Stale)
    return translateMessage("marker.before-change", {{"label", label}});
  return measuredPoint.boundFraction
             ? std::format("{} ({})", label, formatPercent(*measuredPoint.boundFraction))
             : label;
}

void addTimedMeasurement(FigureBuilder& builder, const VisibleKernel& visibleKernel,
                         const MeasuredPoint& measuredPoint, Marker& bound) {
  const DisplayUnits& units = builder.figure.units;
  const bool current = measuredPoint.validity == MeasuredPoint::Validity::Current;
  // With no flops, or no known rate, there is no height to draw it at.
  if (bound.position.x == 0 ||
      (units.iterations ? measuredPoint.iterationsPerSecond == 0 : !measuredPoint.gflops)) {
    if (current) bound.details.push_back(measuredPoint.label);
    return;
  }
  Marker measuredMarker = makeMeasuredMarker(bound, measuredPoint.index);
  if (units.iterations) {
    measuredMarker.position.y = measuredPoint.iterationsPerSecond / 1e9;
  } else {
    if (builder.scene.view.markers != MarkerMode::CacheAware)
      measuredMarker.level = measuredPoint.markerLevel;
    measuredMarker.position = {
        measuredPoint.intensity[measuredMarker.level].value_or(bound.position.x),
        measuredPoint.gflops.value_or(0)};
  }
  if (!current) measuredMarker.color.colorRole = ColorRole::Stale;
  measuredMarker.seconds = measuredPoint.seconds;
  measuredMarker.aboveRoof = measuredPoint.aboveBound;
  measuredMarker.note = measuredPoint.explanation;
  if (builder.showsFullDetail(visibleKernel.kernel) || !current)
    measuredMarker.details = {formatMeasuredLabel(units, measuredPoint, measuredMarker.position.y)};
  if (current) {
    builder.requiredRoofs.variants.insert(
        {measuredPoint.threads, visibleKernel.analysis.computeMode()});
    builder.requiredRoofs.levels.insert(measuredPoint.bound.level.value_or(measuredMarker.level));
  }
  addMeasuredMarker(builder.figure, std::move(measuredMarker), bound,
                    current && !measuredPoint.hasOwnRoofs);
}

} // namespace

void addMeasurements(FigureBuilder& builder, const VisibleKernel& visibleKernel, Marker& bound) {
  if (const auto* numbers = std::get_if<NumericKernel>(&visibleKernel.kernel.definition))
    return addEnteredMeasurement(builder, visibleKernel, *numbers, bound);
  for (const MeasuredPoint& measuredPoint :
       evaluateMeasurements(visibleKernel.kernel, &visibleKernel.analysis, builder.scene.machine))
    addTimedMeasurement(builder, visibleKernel, measuredPoint, bound);
}

} // namespace rafter::figure
