#include "core/figure/edits.h"

#include "core/base/message.h"

#include <algorithm>

namespace rafter::figure {

double roundDraggedValue(double value, double unit) {
  const double shown = value / unit;
  const double power = std::exp2(std::round(std::log2(shown)));
  if (std::abs(shown / power - 1) < 0.015) return power * unit;
  const double exponent = std::floor(std::log10(shown)) - 2;
  const double digits = std::round(shown / std::pow(10, exponent));
  return unit * (exponent < 0 ? digits / std::pow(10, -exponent) : digits * std::pow(10, exponent));
}

bool isMovable(const Scene& scene, const Marker& marker) {
  const Kernel* kernel = scene.findKernel(marker.kernel);
  return marker.kind == Marker::Kind::Bound && isPlottable(marker.position) && kernel != nullptr &&
         marker.color.colorRole != ColorRole::Stale &&
         std::holds_alternative<NumericKernel>(kernel->definition) &&
         std::get<NumericKernel>(kernel->definition).formulas.empty();
}

void moveKernel(Scene& scene, const Marker& marker, double intensity) {
  if (!isMovable(scene, marker) || !isPlottable(intensity)) return;
  auto& numbers = std::get<NumericKernel>(scene.findKernel(marker.kernel)->definition);
  const double rounded = roundDraggedValue(intensity);
  const double factor = rounded / marker.position.x;
  if (numbers.linkBytes) *numbers.linkBytes /= factor;
  for (const MemoryLevel level : allLevels) {
    if (auto& bytes = numbers.bytes[level]) *bytes /= factor;
    if (auto& given = numbers.intensity[level])
      *given = level == marker.level ? rounded : *given * factor;
  }
}

void addNumericKernel(Scene& scene, double intensity, ComputeMode mode) {
  if (!isPlottable(intensity)) return;
  NumericKernel numbers{.precision = mode.precision, .unit = mode.unit};
  numbers.intensity[MemoryLevel::Dram] = roundDraggedValue(intensity);
  const int id = scene.addKernel({.definition = numbers});
  scene.findKernel(id)->name = translateMessage("chart.numbered-kernel", {{"number", id}});
}

void moveRoof(Scene& scene, const Figure& figure, const RooflineLine& line, double value) {
  if (!line.isOwnRoof || !isPlottable(value) || std::abs(value / line.value - 1) < 1e-9) return;
  const double factor = roundDraggedValue(value, figure.units.clockGhz.value_or(1)) / line.value;
  if (!scene.baseline) scene.baseline = scene.machine;
  scene.machine =
      line.level ? scaleBandwidth(std::move(scene.machine), *line.level, factor)
                 : scaleCompute(std::move(scene.machine), {*line.precision, line.unit}, factor);
}

void restoreRoofs(Scene& scene) {
  if (scene.baseline) scene.machine = *std::exchange(scene.baseline, std::nullopt);
}

void addArrow(Scene& scene, int from, int to) {
  std::vector<KernelArrow>& arrows = scene.view.arrows;
  if (from != to && std::ranges::find(arrows, KernelArrow{from, to}) == arrows.end())
    arrows.push_back({from, to});
}

} // namespace rafter::figure
