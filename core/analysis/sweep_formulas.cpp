#include "core/analysis/sweep.h"
#include "core/base/message.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace rafter::inline analysis {
namespace {

constexpr int searchedOctaveCount = 36;
constexpr int samplesPerOctave = 4;

bool hasSameBottleneck(const SweepPoint& point, const SweepPoint& other) {
  return point.bound.kind == other.bound.kind && point.bound.level == other.bound.level;
}

Message describeSweepBottleneck(const Bound& bound, const Machine& machine,
                                const NumericKernel& kernel) {
  if (bound.kind == Bound::Kind::Compute) return makeMessage("sweep.compute-binds");
  const std::string name =
      bound.level ? getLevelName(*bound.level) : findLink(machine, kernel.link)->name;
  return makeMessage("sweep.bandwidth-binds", {{"name", name}});
}

} // namespace

std::string selectSweepSize(const NumericKernel& kernel, const std::string& requested) {
  const std::vector<std::string> names = listSizeNames(kernel);
  if (std::ranges::contains(names, requested)) return requested;
  return names.empty() ? "" : names.front();
}

Sweep computeSweep(const Analysis& analysis, const NumericKernel& kernel, const Machine& machine,
                   const std::string& size) {
  if (!analysis.sizes.contains(size))
    throw InputError(translateMessage("kernel.size-not-sweepable", {{"name", size}}));
  std::map<std::int64_t, SweepPoint> points;
  NamedSizes sizes = analysis.sizes;
  // Returns null where a formula is negative or not finite, or no roof applies.
  const auto evaluatePoint = [&](std::int64_t value) -> const SweepPoint* {
    sizes[size] = value;
    try {
      const Analysis variant = analyze(kernel, machine, analysis.threads, sizes);
      return variant.bound.seconds ? &(points[value] = makeSweepPoint(variant, size)) : nullptr;
    } catch (const InputError&) {
      return nullptr;
    }
  };

  Sweep sweep{size};
  const SweepPoint* previous = nullptr;
  for (int sample = 0; sample <= searchedOctaveCount * samplesPerOctave; ++sample) {
    const SweepPoint* point =
        evaluatePoint(std::llround(std::exp2(static_cast<double>(sample) / samplesPerOctave)));
    while (previous != nullptr && point != nullptr && !hasSameBottleneck(*previous, *point)) {
      const SweepPoint* after = point; // bisects to the first size with another bottleneck
      while (after->size - previous->size > 1) {
        const SweepPoint* middle = evaluatePoint((previous->size + after->size) / 2);
        if (middle == nullptr) break;
        (hasSameBottleneck(*previous, *middle) ? previous : after) = middle;
      }
      sweep.breakpoints.push_back(
          {.size = previous->size, .text = describeSweepBottleneck(after->bound, machine, kernel)});
      previous = after;
    }
    previous = point;
  }

  const std::int64_t currentValue = std::max<std::int64_t>(1, analysis.sizes.at(size));
  evaluatePoint(currentValue);
  const std::int64_t lastValue = std::max<std::int64_t>(
      currentValue, sweep.breakpoints.empty() ? 128 : sweep.breakpoints.back().size);
  for (const auto& [value, point] : points)
    if (value / 8 <= lastValue) sweep.points.push_back(point);
  return sweep;
}

} // namespace rafter::inline analysis
