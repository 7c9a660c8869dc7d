#include "core/lesson/worksheet/graph_paper.h"

#include "core/figure/units.h"
#include "core/lesson/placeholder_values.h"

#include <algorithm>
#include <cmath>

namespace rafter::inline lesson {
namespace {

double roundDownToDecade(double value) {
  return std::pow(10.0, std::floor(std::log10(value) + 1e-9));
}

double roundUpToDecade(double value) {
  return std::pow(10.0, std::ceil(std::log10(value) - 1e-9));
}

void widenToInclude(double& low, double& high, double value) {
  while (value < low || value > high) {
    low /= 10;
    high *= 10;
  }
}

// The lines across one axis, as one path whose connecting segments lie on the frame.
figure::PathPrimitive makeGridPath(const figure::Projection& projection, bool isVertical,
                                   bool isMinor) {
  const AxisRanges& axes = projection.axes();
  const double low = isVertical ? axes.left : axes.bottom;
  const long decadeCount = std::lround(std::log10((isVertical ? axes.right : axes.top) / low));
  double from = isVertical ? axes.bottom : axes.left;
  double to = isVertical ? axes.top : axes.right;
  figure::PathPrimitive path{
      .outline = figure::StrokeStyle{.color = {figure::ColorRole::Text, 0, isMinor ? 0.22 : 0.6},
                                     .width = isMinor ? 0.5 : 0.8}};
  for (long decade = 0; decade < decadeCount + (isMinor ? 0 : 1); ++decade)
    for (int multiple = isMinor ? 2 : 1; multiple <= (isMinor ? 9 : 1); ++multiple) {
      const double value = low * multiple * std::pow(10.0, decade);
      for (const double end : {from, to})
        path.points.push_back(projection.toPixel(isVertical ? figure::DataPoint{value, end}
                                                            : figure::DataPoint{end, value}));
      std::swap(from, to);
    }
  return path;
}

void addSolution(figure::DisplayList& displayList, const GraphPaper& paper) {
  const AxisRanges& axes = paper.axes;
  const double peak = std::clamp(paper.peak.value_or(axes.top), axes.bottom, axes.top);
  figure::PathPrimitive roof{.outline = figure::StrokeStyle{.width = 2}};
  const auto addPoint = [&](double x, double y) {
    roof.points.push_back(displayList.projection.toPixel({x, y}));
  };
  if (paper.bandwidth) {
    for (const double rate : {axes.bottom, peak}) {
      const double x = std::clamp(rate / *paper.bandwidth, axes.left, axes.right);
      addPoint(x, std::clamp(x * *paper.bandwidth, axes.bottom, peak));
    }
  } else if (paper.peak) {
    addPoint(axes.left, peak);
  }
  if (paper.peak) addPoint(axes.right, peak);
  if (!roof.points.empty()) displayList.primitives.emplace_back(std::move(roof));
  if (!paper.kernelPosition) return;
  constexpr double radius = 4.5;
  const figure::PixelPoint center = displayList.projection.toPixel(*paper.kernelPosition);
  displayList.primitives.emplace_back(figure::RectPrimitive{
      .bounds = figure::Rect{center.x, center.y, center.x, center.y}.expandedBy(radius),
      .fill = figure::ColorSpec{figure::ColorRole::Accent},
      .cornerRadius = radius});
}

} // namespace

GraphPaper makeGraphPaper(const Analysis& analysis, const Machine& machine, bool countsIterations) {
  const bool isFpga = machine.kind == MachineKind::Fpga;
  const bool iterations = analysis.fromCode && (countsIterations || analysis.counts.flops == 0);
  const figure::DisplayUnits units{.iterations = iterations, .millions = iterations && isFpga};
  GraphPaper paper{.xTitle = translateMessage("axis.intensity", {{"unit", units.intensityUnit()}}),
                   .yTitle = units.rateUnit()};
  const Roofs& roofs = analysis.roofs;
  const double machineRate = units.toDisplayRate(
      roofs.compute ? roofs.compute->gflops : machine.clockGhz.value_or(1) * (isFpga ? 1 : 100));
  const std::optional<BandwidthRate>& memory = roofs.bandwidth[MemoryLevel::Dram];
  const double machineBandwidth = memory ? units.toDisplayRate(memory->gbs) : machineRate;
  const double ridge = machineRate / machineBandwidth;
  AxisRanges& axes = paper.axes;
  axes.left = std::min(ridge > 50 ? 0.1 : 0.01, roundDownToDecade(ridge / 10));
  axes.right = std::max(isFpga ? 10.0 : 100.0, roundUpToDecade(3 * ridge));
  axes.top = roundUpToDecade(1.2 * machineRate);
  axes.bottom = std::min(axes.top / (isFpga ? 1e4 : 1e3),
                         roundDownToDecade(3 * machineBandwidth * axes.left));

  const MemoryLevel level = analysis.bound.level.value_or(analysis.markerLevel);
  const double flopsPerIteration = facts::divideByIterations(analysis, analysis.flops.value_or(0));
  if (roofs.bandwidth[level]) paper.bandwidth = units.toDisplayRate(roofs.bandwidth[level]->gbs);
  if (isFpga && iterations)
    paper.peak = machineRate;
  else if (roofs.compute && (!iterations || flopsPerIteration > 0))
    paper.peak = machineRate / (iterations ? flopsPerIteration : 1);
  figure::DataPoint position{analysis.intensity[level].value_or(0),
                             analysis.bound.gflops.value_or(0)};
  if (const auto& traffic = analysis.traffic.levels[level]; iterations && traffic)
    position = {1 / facts::divideByIterations(analysis, traffic->bytes.total()),
                units.toDisplayRate(analysis.bound.iterationsPerSecond.value_or(0) / 1e9)};
  if (!figure::isPlottable(position)) return paper;
  paper.kernelPosition = position;
  widenToInclude(axes.left, axes.right, position.x);
  widenToInclude(axes.bottom, axes.top, position.y);
  return paper;
}

figure::DisplayList layOutGraphPaper(const GraphPaper& paper, bool showsSolution,
                                     const figure::LayoutContext& context) {
  figure::DisplayList displayList =
      figure::layOutFrame({.x = {.title = paper.xTitle, .useDecades = true},
                           .y = {.title = paper.yTitle, .useDecades = true},
                           .axes = paper.axes,
                           .minHeight = 200},
                          context);
  displayList.hasGrid = false; // the chart's grid is too faint to print
  for (const bool isMinor : {true, false})
    for (const bool isVertical : {true, false})
      displayList.primitives.emplace_back(
          makeGridPath(displayList.projection, isVertical, isMinor));
  if (showsSolution) addSolution(displayList, paper);
  return displayList;
}

} // namespace rafter::inline lesson
