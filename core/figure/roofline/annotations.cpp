#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/roofline/figure_builder.h"

#include <algorithm>
#include <format>

namespace rafter::figure {
namespace {

const Marker* findLastMeasuredMarker(const Figure& figure, int kernel) {
  const Marker* last = nullptr;
  for (const Marker& marker : figure.markers)
    if (marker.kernel == kernel && marker.kind == Marker::Kind::Measured &&
        marker.color.colorRole != ColorRole::Stale)
      last = &marker;
  return last;
}

// A higher rate is a gain only for the same work, so otherwise the times are given too.
std::vector<std::string> formatGainLabel(const Marker& from, const Marker& to,
                                         const DisplayUnits& units) {
  const double gain = to.position.y / from.position.y;
  const std::string gainText = formatNumber(gain, gain < 10 ? 2 : 3) + "×";
  if (!from.seconds || !to.seconds || std::abs(gain * *to.seconds / *from.seconds - 1) < 0.02)
    return {gainText};
  const bool omitsUnit = units.iterations || selectRatePrefix(to.position.y) != RatePrefix{};
  return {translateMessage(omitsUnit ? "chart.rate-gain" : "chart.unit-gain",
                           {{"gain", gainText}, {"unit", units.rateUnit()}}),
          std::format("{} → {}", formatSeconds(*from.seconds), formatSeconds(*to.seconds))};
}

} // namespace

std::string makeArrowKey(const KernelArrow& arrow) {
  return std::format("arrow {} {}", arrow.from, arrow.to);
}

void addArrows(FigureBuilder& builder) {
  Figure& figure = builder.figure;
  for (const KernelArrow& arrow : builder.scene.view.arrows) {
    const Marker* from = findLastMeasuredMarker(figure, arrow.from);
    const Marker* to = findLastMeasuredMarker(figure, arrow.to);
    if (from == nullptr || to == nullptr) {
      from = figure.findPrimaryMarker(arrow.from);
      to = figure.findPrimaryMarker(arrow.to);
    }
    if (from == nullptr || to == nullptr || !isPlottable(from->position) ||
        !isPlottable(to->position))
      continue;
    const bool stale =
        from->color.colorRole == ColorRole::Stale || to->color.colorRole == ColorRole::Stale;
    figure.links.push_back({.key = makeArrowKey(arrow),
                            .lineStyle = LineStyle::Arrow,
                            .color = {stale ? ColorRole::Stale : ColorRole::Text},
                            .from = from->position,
                            .to = to->position,
                            .label = formatGainLabel(*from, *to, figure.units)});
  }
}

void addGuess(FigureBuilder& builder) {
  const std::optional<ChartNote>& guess = builder.scene.view.guess;
  if (!guess || !isPlottable(DataPoint{guess->intensity, guess->gflops})) return;
  Figure& figure = builder.figure;
  const DataPoint position{guess->intensity, guess->gflops};
  if (const Marker* answer = figure.findPrimaryMarker(figure.selectedKernelId);
      answer && isPlottable(answer->position))
    figure.links.push_back(
        {"guess", LineStyle::DropLine, {ColorRole::Muted}, position, answer->position});
  const std::string name = guess->text.empty() ? translateMessage("chart.guess") : guess->text;
  figure.markers.push_back(
      {.key = "guess",
       .kind = Marker::Kind::Guess,
       .position = position,
       .name = name,
       .heading = name,
       .details = {translateMessage(
           "chart.position", {{"rate", figure.units.formatRate(position.y)},
                              {"intensity", figure.units.formatIntensityValue(position.x)}})}});
}

} // namespace rafter::figure
