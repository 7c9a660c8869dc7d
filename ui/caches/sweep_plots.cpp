#include "ui/caches/sweep_plots.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/series/series_plot.h"
#include "core/wording/measured.h"
#include "core/wording/rates.h"
#include "ui/chart/plot.h"
#include "ui/theme/translate.h"

#include <algorithm>

namespace rafter::ui {
namespace {

figure::Plot makeEmptySweepPlot(const Sweep& sweep, std::string title, bool labelBreakpoints) {
  const auto low = static_cast<double>(sweep.points.front().size);
  const auto high = static_cast<double>(sweep.points.back().size);
  figure::Plot plot{.x = {sweep.size, high > 100 * low, figure::formatSizeTick,
                          std::pair(low, std::max(high, 2 * low))},
                    .y = {std::move(title)}};
  for (const SweepBreakpoint& breakpoint : sweep.breakpoints)
    plot.breakpoints.push_back(
        {static_cast<double>(breakpoint.size),
         labelBreakpoints ? translateMessage("caches.breakpoint", {{"event", breakpoint.text},
                                                                   {"size", breakpoint.size}})
                          : ""});
  return plot;
}

// A kernel without flops has no intensity, and shows its bytes instead.
figure::Plot makeIntensityPlot(const Sweep& sweep, const SweepPoint& currentPoint,
                               const CacheViewData& viewData) {
  const bool flops = viewData.analysis->flops > 0;
  const auto toDataPoint = [flops](const SweepPoint& point, MemoryLevel level) {
    return figure::DataPoint{static_cast<double>(point.size),
                             flops ? point.intensity[level].value_or(0)
                                   : point.bytesPerIteration[level]};
  };
  figure::Plot plot = makeEmptySweepPlot(sweep,
                                         flops ? translateMessage("unit.flop-per-byte")
                                               : translateMessage("unit.bytes-per-iteration"),
                                         true);
  for (const MemoryLevel level : {MemoryLevel::Dram, MemoryLevel::L3, MemoryLevel::L2}) {
    if (!viewData.analysis->traffic.levels[level]) continue;
    const int series = 1 + static_cast<int>(MemoryLevel::Dram) - static_cast<int>(level);
    figure::PlotCurve curve{
        .name = getLevelName(level), .series = series, .dashed = level != MemoryLevel::Dram};
    for (const SweepPoint& point : sweep.points)
      if (point.bytesPerIteration[level] > 0) curve.dataPoints.push_back(toDataPoint(point, level));
    if (currentPoint.bytesPerIteration[level] > 0)
      plot.callouts.push_back({toDataPoint(currentPoint, level), "", series});
    if (!curve.dataPoints.empty()) plot.curves.push_back(std::move(curve));
  }
  if (flops && currentPoint.linkIntensity) {
    constexpr int linkSeries = 4;
    figure::PlotCurve curve{.name = translateText(viewData.analysis->link->rate.name),
                            .series = linkSeries,
                            .dashed = true};
    for (const SweepPoint& point : sweep.points)
      if (point.linkIntensity)
        curve.dataPoints.push_back({static_cast<double>(point.size), *point.linkIntensity});
    plot.callouts.push_back(
        {{static_cast<double>(currentPoint.size), *currentPoint.linkIntensity}, "", linkSeries});
    if (!curve.dataPoints.empty()) plot.curves.push_back(std::move(curve));
  }
  return plot;
}

figure::Plot makeBoundPlot(const Sweep& sweep, const SweepPoint& currentPoint,
                           const CacheViewData& viewData) {
  const Analysis& analysis = *viewData.analysis;
  const bool flops = analysis.flops > 0;
  double maxGflops = 0;
  for (const SweepPoint& point : sweep.points)
    maxGflops = std::max(maxGflops, point.bound.gflops.value_or(0));
  const RatePrefix prefix = selectRatePrefix(maxGflops);
  const auto toDataPoint = [flops, prefix](const SweepPoint& point) {
    return figure::DataPoint{static_cast<double>(point.size),
                             flops ? point.bound.gflops.value_or(0) / prefix.size
                                   : point.bound.iterationsPerSecond.value_or(0) / 1e9};
  };
  figure::Plot plot = makeEmptySweepPlot(
      sweep, flops ? prefix.formatFlopUnit() : translateMessage("unit.giga-iterations"), false);
  figure::PlotCurve bound{.name = translateMessage("label.bound"), .series = 0};
  for (const SweepPoint& point : sweep.points) bound.dataPoints.push_back(toDataPoint(point));
  plot.curves.push_back(std::move(bound));
  plot.callouts.push_back(
      {toDataPoint(currentPoint), formatNumber(toDataPoint(currentPoint).y), viewData.kernel.id});

  figure::PlotCurve measured{.name = translateMessage("legend.measured"),
                             .series = viewData.kernel.id,
                             .dashed = true,
                             .markers = true};
  for (const MeasuredSweepPoint& point :
       collectMeasuredSweep(viewData.kernel, analysis, viewData.machine, sweep.size)) {
    measured.dataPoints.push_back(
        {static_cast<double>(point.size),
         flops ? point.gflops / prefix.size : point.iterationsPerSecond / 1e9});
    if (point.threads != analysis.threads)
      measured.name = translateMessage("caches.measured-on-cores", {{"count", point.threads}});
  }
  if (!measured.dataPoints.empty()) plot.curves.push_back(std::move(measured));
  return plot;
}

} // namespace

Drawing makeSweepPlots(const Sweep& sweep, const CacheViewData& viewData) {
  if (sweep.points.empty()) return makeMessageDrawing(translateLabel("caches.no-work"));
  const SweepPoint currentPoint = makeSweepPoint(*viewData.analysis, sweep.size);
  return [intensity = makePlotDrawing(makeIntensityPlot(sweep, currentPoint, viewData)),
          bound = makePlotDrawing(makeBoundPlot(sweep, currentPoint, viewData))](
             QPainter& painter, const QRectF& area, const Style& style) {
    const bool sideBySide = area.width() > 1.9 * area.height();
    const double leftFraction = area.width() < 640 * style.scale ? 0.5 : 0.6;
    const double splitX = sideBySide ? leftFraction * area.width() : 0;
    const double splitY = sideBySide ? 0 : 0.58 * area.height();
    intensity(painter,
              {area.topLeft(),
               QSizeF(sideBySide ? splitX : area.width(), sideBySide ? area.height() : splitY)},
              style);
    bound(painter, area.adjusted(splitX, splitY, 0, 0), style);
  };
}

} // namespace rafter::ui
