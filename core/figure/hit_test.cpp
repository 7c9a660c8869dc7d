#include "core/figure/hit_test.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/edits.h"
#include "core/wording/verdict.h"

#include <format>

namespace rafter::figure {
namespace {

const MarkerGlyph* findNearestGlyph(const std::vector<MarkerGlyph>& glyphs, PixelPoint position,
                                    double tolerance) {
  const MarkerGlyph* nearest = nullptr;
  for (const MarkerGlyph& glyph : glyphs) {
    const double separation = length(glyph.position - position);
    if (separation <= glyph.radius + tolerance &&
        (nearest == nullptr || separation <= length(nearest->position - position) + 0.5))
      nearest = &glyph;
  }
  return nearest;
}

HitTarget findNearestStroke(const DisplayList& displayList, const Figure& figure,
                            PixelPoint position) {
  HitTarget nearest;
  double minDistance = 6 * displayList.scale;
  for (const Stroke& stroke : displayList.strokes) {
    const bool line = stroke.target.kind == HitTarget::Kind::RooflineLine;
    if (!line && stroke.lineStyle != LineStyle::Arrow) continue;
    // A roof can be dragged, so it takes precedence over a coinciding baseline or ceiling.
    const double bonus =
        line && figure.lines[stroke.target.index].isOwnRoof ? 2 * displayList.scale : 0;
    for (std::size_t i = 1; i < stroke.path.size(); ++i) {
      const double separation =
          distanceToSegment(position, {stroke.path[i - 1], stroke.path[i]}) - bonus;
      if (separation >= minDistance) continue;
      minDistance = separation;
      nearest = stroke.target;
    }
  }
  return nearest;
}

std::string formatPosition(DataPoint position, MemoryLevel level, const DisplayUnits& units) {
  return translateMessage("hover.position", {{"rate", units.formatRate(position.y)},
                                             {"intensity", units.formatIntensityValue(position.x)},
                                             {"unit", units.intensityUnit()},
                                             {"level", getLevelName(level)}});
}

std::vector<std::string> describeMarker(const Marker& marker, const Figure& figure,
                                        const Scene& scene, const Results& results,
                                        bool isDraggable) {
  std::vector<std::string> lines{marker.name};
  const auto result = results.find(marker.kernel);
  const Analysis* analysis = result == results.end() ? nullptr : result->second.analysis.get();
  if (!marker.seriesValue.empty()) lines.push_back(marker.seriesValue);
  if (marker.kind == Marker::Kind::Arithmetic)
    lines.push_back(translateMessage("hover.arithmetic"));
  if (marker.kind == Marker::Kind::Measured) lines.push_back(translateMessage("hover.measured"));
  if (marker.kind == Marker::Kind::Expected) lines.push_back(translateMessage("hover.estimate"));
  if (isPlottable(marker.position))
    lines.push_back(formatPosition(marker.position, marker.level, figure.units));
  if (marker.kind == Marker::Kind::Bound && analysis != nullptr) {
    const Verdict verdict = verdictOf(*analysis);
    lines.insert(lines.end(), {verdict.headline, verdict.formula, verdict.detail});
  } else if (marker.seconds) {
    lines.push_back(formatSeconds(*marker.seconds));
  }
  lines.push_back(marker.note);
  if (isDraggable && isMovable(scene, marker))
    lines.push_back(translateMessage("hover.drag-marker"));
  return lines;
}

} // namespace

HitResult hitTest(const DisplayList& displayList, const Figure& figure, PixelPoint position) {
  if (const MarkerGlyph* glyph =
          findNearestGlyph(displayList.glyphs, position, 3 * displayList.scale))
    return {glyph->target};
  for (const auto* labels : {&displayList.labels, &displayList.frameLabels})
    for (const TextLabel& label : *labels)
      if (label.box.contains(position)) return {label.target, label};
  if (const MarkerGlyph* glyph =
          findNearestGlyph(displayList.scatterGlyphs, position, displayList.scale))
    return {glyph->target};
  return {findNearestStroke(displayList, figure, position)};
}

std::optional<double> evaluateRoofline(const Figure& figure, double intensity) {
  double rate = infiniteValue;
  if (const RooflineLine* peak = figure.findPeakLine()) rate = peak->value;
  if (const RooflineLine* slope = figure.findSlopeLine())
    rate = std::min(rate, slope->value * intensity);
  return isPlottable(rate) ? std::optional(rate) : std::nullopt;
}

std::vector<std::string> describeIntensity(const Figure& figure, double intensity) {
  const std::optional<double> rate = evaluateRoofline(figure, intensity);
  if (!rate) return {};
  const DisplayUnits& units = figure.units;
  const RooflineLine* peak = figure.findPeakLine();
  const RooflineLine* slope = figure.findSlopeLine();
  RooflineTerms terms{.intensity = intensity,
                      .rate = units.toDisplayRate(*rate),
                      .inverted = units.inverted,
                      .unit = units.isFlopsPerSecond() ? "" : units.rateUnit()};
  if (peak != nullptr) terms.peak = units.toDisplayRate(peak->value);
  if (slope != nullptr) terms.bandwidth = units.toDisplayRate(slope->value);
  const bool atPeak = peak != nullptr && *rate >= peak->value;
  return {formatRooflineFormula(terms),
          translateMessage(atPeak ? "hover.compute-bound" : "hover.bandwidth-bound",
                           {{"intensity", units.formatIntensityValue(intensity)},
                            {"unit", units.intensityUnit()},
                            {"level", atPeak ? "" : getLevelName(*slope->level)}})};
}

std::vector<std::string> describeTarget(const HitTarget& target, const Figure& figure,
                                        const Scene& scene, const Results& results,
                                        bool isDraggable) {
  if (target.kind == HitTarget::Kind::Marker)
    return describeMarker(figure.markers.at(target.index), figure, scene, results, isDraggable);
  if (target.kind == HitTarget::Kind::Point) {
    const ImportedPoint& point =
        figure.scatterSeries.at(target.scatterIndex).set.points->at(target.index);
    return {point.name, formatPosition({point.intensity, point.gflops}, point.level, figure.units),
            point.seconds ? formatSeconds(*point.seconds) : ""};
  }
  if (target.kind != HitTarget::Kind::RooflineLine) return {};
  const RooflineLine& line = figure.lines.at(target.index);
  const std::string value =
      line.level ? figure.units.formatBandwidth(line.value) : figure.units.formatRate(line.value);
  if (line.isOwnRoof)
    return {line.name + ": " + value, line.note,
            isDraggable ? translateMessage("hover.drag-roof") : ""};
  if (line.lineStyle == LineStyle::Reference)
    return {line.name + ": " + value, translateMessage("hover.reference")};
  return {line.name + ": " + value};
}

std::string buildAccessibleSummary(const Figure& figure) {
  std::string text = figure.machine + ".";
  for (const RooflineLine* roof : {figure.findPeakLine(), figure.findSlopeLine()})
    if (roof != nullptr) text += " " + roof->label + ".";
  if (const Marker* marker = figure.findPrimaryMarker(figure.selectedKernelId);
      marker && isPlottable(marker->position))
    text += std::format(" {}: {}.", marker->name,
                        formatPosition(marker->position, marker->level, figure.units));
  for (const Marker& marker : figure.markers)
    if (marker.kernel == figure.selectedKernelId && marker.kind == Marker::Kind::Measured)
      for (const std::string& detail : marker.details) text += " " + detail + ".";
  return text;
}

} // namespace rafter::figure
