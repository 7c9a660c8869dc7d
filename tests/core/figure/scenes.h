#pragma once

#include "core/figure/layout/roofline_layout.h"
#include "core/machine/presets.h"

#include <array>
#include <format>
#include <random>

// Scenes for the chart's tests and benchmarks, and the check that a display list is legible.
namespace rafter::test {

inline Kernel makeKernelAtIntensity(std::string name, double intensity,
                                    Precision precision = Precision::Fp64) {
  NumericKernel numbers{.precision = precision};
  numbers.intensity[MemoryLevel::Dram] = intensity;
  return {.name = std::move(name), .definition = numbers};
}

// Roofs of 16 GFLOP/s and 16 GB/s.
inline Scene makeTextbookScene(const std::vector<Kernel>& kernels = {}) {
  Scene scene{.machine = preset("opteron-x2-textbook").value()};
  for (const Kernel& kernel : kernels) scene.addKernel(kernel);
  return scene;
}

inline Results evaluateNumericKernels(const Scene& scene) {
  Results results;
  for (const Kernel& kernel : scene.kernels)
    if (const auto* numbers = std::get_if<NumericKernel>(&kernel.definition))
      results[kernel.id].analysis =
          std::make_shared<const Analysis>(analyze(*numbers, scene.machine, scene.threads));
  return results;
}

inline PointSet makeSurveyPointSet(std::vector<ImportedPoint> points) {
  return {"Survey", std::make_shared<const std::vector<ImportedPoint>>(std::move(points))};
}

class RandomSceneGenerator {
public:
  explicit RandomSceneGenerator(unsigned seed) : random_(seed) {}

  int nextIntUpTo(int maxValue) {
    return static_cast<int>(random_() % static_cast<unsigned>(maxValue + 1));
  }
  bool hasChanceOneIn(int count) { return nextIntUpTo(count - 1) == 0; }
  double nextLogUniform(double low, double high) {
    return figure::interpolateLog(low, high, nextIntUpTo(10'000) / 1e4);
  }

  std::string makeName() {
    static constexpr std::array words{
        "stencil", "SpMV", "Größenänderung", "矩阵乘法", "blocked",
        "3D",      "FFT",  "<b>a & b</b>",   "=1+1",     "void_kernel<double,true,128>(double*)"};
    std::string text = words.at(nextIntUpTo(words.size() - 1));
    while (hasChanceOneIn(2)) text += std::string(" ") + words.at(nextIntUpTo(words.size() - 1));
    return text;
  }

  // Under roofs of about 170 GFLOP/s and 44 GB/s.
  PointSet makePoints(int count) {
    std::vector<ImportedPoint> all;
    for (int i = 0; i < count; ++i) {
      const double intensity = nextLogUniform(0.03, 60);
      all.push_back({std::format("loop {}", i), MemoryLevel::Dram, intensity,
                     std::min(170.0, 43 * intensity) * nextLogUniform(0.03, 1),
                     std::pow(nextLogUniform(0.01, 1), 3)});
    }
    return makeSurveyPointSet(std::move(all));
  }

  Scene makeScene() {
    const auto machine = [this] {
      return getPresets().at(nextIntUpTo(std::ssize(getPresets()) - 1));
    };
    Scene result{.machine = machine()};
    while (hasChanceOneIn(3)) result.overlays.push_back(machine());
    for (int count = hasChanceOneIn(4) ? nextIntUpTo(50) : nextIntUpTo(8); count > 0; --count) {
      Kernel kernel = makeKernelAtIntensity(makeName(), nextLogUniform(0.01, 200),
                                            hasChanceOneIn(3) ? Precision::Fp32 : Precision::Fp64);
      if (hasChanceOneIn(3))
        std::get<NumericKernel>(kernel.definition).measuredGflops = nextLogUniform(0.1, 1000);
      const int id = result.addKernel(kernel);
      if (hasChanceOneIn(8)) result.view.arrows.push_back({id, 1 + nextIntUpTo(id - 1)});
      if (hasChanceOneIn(8))
        result.view.labelOffsets[std::format("kernel {}", id)] = {nextIntUpTo(80) - 40.0,
                                                                  nextIntUpTo(40) - 20.0};
    }
    if (hasChanceOneIn(5)) result.pointSets.push_back(makePoints(hasChanceOneIn(2) ? 20 : 300));
    randomizeView(result.view);
    return result;
  }

private:
  void randomizeView(ViewSettings& view) {
    for (bool* flag :
         {&view.cacheRoofs, &view.ceilings, &view.perCycle, &view.bytesPerFlop, &view.decadeTicks})
      *flag = hasChanceOneIn(3);
    for (std::string* title : {&view.title, &view.xTitle, &view.yTitle})
      if (hasChanceOneIn(4)) *title = makeName() + " " + makeName();
    while (hasChanceOneIn(4))
      view.notes.push_back(
          {makeName() + " " + makeName(), nextLogUniform(0.05, 50), nextLogUniform(1, 500)});
    if (hasChanceOneIn(4))
      view.axes = AxisRanges{nextLogUniform(1e-6, 1), nextLogUniform(1, 1e6),
                             nextLogUniform(1e-3, 10), nextLogUniform(10, 1e7)};
    view.scale = nextLogUniform(0.625, 2.5);
  }

  std::mt19937 random_;
};

// The outline of a box, point by point, so that the check shares no geometry with the placer.
inline bool outlineIntersects(const figure::OrientedBox& lhs, const figure::OrientedBox& other) {
  const auto inside = [&](double along, double up) {
    const double x = lhs.center.x + lhs.direction.x * along - lhs.direction.y * up - other.center.x;
    const double y = lhs.center.y + lhs.direction.y * along + lhs.direction.x * up - other.center.y;
    return std::abs(x * other.direction.x + y * other.direction.y) < other.width / 2 - 0.01 &&
           std::abs(y * other.direction.x - x * other.direction.y) < other.height / 2 - 0.01;
  };
  if (std::hypot(lhs.center.x - other.center.x, lhs.center.y - other.center.y) >
      (lhs.width + lhs.height + other.width + other.height) / 2)
    return false;
  const int steps = static_cast<int>(lhs.width / 3) + 1;
  for (int step = 0; step <= steps; ++step)
    for (const double up : {-0.5, 0.0, 0.5})
      if (inside(lhs.width * (1.0 * step / steps - 0.5), lhs.height * up)) return true;
  return false;
}

// Empty if no label overlaps another, and none is clipped.
inline std::string findLayoutError(const figure::DisplayList& displayList) {
  std::vector<figure::TextLabel> labels = displayList.labels;
  for (const figure::TextLabel& label : labels)
    if (!displayList.projection.plot().contains(label.box.bounds()))
      return "outside the plot: " + label.rows[0].text;
  labels.insert(labels.end(), displayList.frameLabels.begin(), displayList.frameLabels.end());
  for (const figure::TextLabel& label : labels) {
    if (!displayList.area.contains(label.box.bounds())) return "clipped: " + label.rows[0].text;
    for (const figure::TextLabel& other : labels)
      if (&label != &other && outlineIntersects(label.box, other.box))
        return std::format("'{}' overlaps '{}'", label.rows[0].text, other.rows[0].text);
  }
  return {};
}

} // namespace rafter::test
