#include "core/base/message.h"
#include "core/figure/layout/frame.h"
#include "core/figure/layout/label_requests.h"

#include <algorithm>
#include <ranges>

namespace rafter::figure {
namespace {

LineGroup getLineGroup(const RooflineLine& line) {
  if (mayBeInterrupted(line.lineStyle)) return LineGroup::Ceilings;
  return line.level ? LineGroup::SlopedRoofs : LineGroup::FlatRoofs;
}

// The offset of the space between the name and the value in the label, or npos.
std::size_t findValueSeparator(const RooflineLine& line) {
  if (const std::size_t colon = line.label.rfind(": "); colon != std::string::npos)
    return colon + 1;
  return line.label.starts_with(line.name + " ") ? line.name.size() : std::string::npos;
}

// For a short or crowded line: a smaller font, the short label, two rows, narrow rows, and the
// value alone.
std::vector<LabelVariant> makeLineVariants(const RooflineLine& line, const TextRow& fullRow,
                                           const LabelRowFactory& rowFactory, double plotWidth) {
  const auto makeRow = [&](std::string text) {
    return rowFactory.makeRow(std::move(text), minChartFontSize, fullRow.color, fullRow.bold);
  };
  std::vector<LabelVariant> variants;
  if (line.lineStyle == LineStyle::Roof) variants.push_back({{makeRow(line.label)}, 2});
  if (!line.shortLabel.empty()) variants.push_back({{makeRow(line.shortLabel)}, 14});
  const std::size_t separator = findValueSeparator(line);
  if (separator == std::string::npos) return variants;
  const TextRow name = makeRow(line.label.substr(0, separator));
  const TextRow value = makeRow(line.label.substr(separator + 1));
  variants.push_back({{name, value}, line.lineStyle == LineStyle::Roof ? 4.5 : 8.5});
  if (const double maxWidth = 0.45 * plotWidth; std::max(name.width, value.width) > maxWidth) {
    LabelVariant narrow{rowFactory.wrapRow(name, maxWidth), 12};
    narrow.rows.append_range(rowFactory.wrapRow(value, maxWidth));
    variants.push_back(std::move(narrow));
  }
  variants.push_back({{value}, 30});
  return variants;
}

} // namespace

void addLineRequests(const Figure& figure, const DisplayList& displayList,
                     const LabelRowFactory& rowFactory, LineGroup group,
                     std::vector<LabelRequest>& requests) {
  const bool crowded = figure.lines.size() > 12;
  const bool roof = group != LineGroup::Ceilings;
  for (const Stroke& stroke : displayList.strokes | std::views::reverse) {
    if (stroke.target.kind != HitTarget::Kind::RooflineLine) continue;
    const RooflineLine& line = figure.lines[stroke.target.index];
    if (getLineGroup(line) != group || line.label.empty()) continue;
    const bool isMainRoof = line.lineStyle == LineStyle::Roof;
    const TextRow row = rowFactory.makeRow(line.label, isMainRoof ? 15 : minChartFontSize,
                                           line.color, isMainRoof || line.isOwnRoof);
    requests.push_back(
        {.key = line.key,
         .rows = {row},
         .anchor = LineAnchor{.line = {stroke.path.front(), stroke.path.back()},
                              .preferred = line.level ? (roof ? 0.7 : 0.3) : 1,
                              .side = roof ? 1 : (line.level || crowded ? 0 : -1),
                              .mayInterrupt = !roof},
         .target = stroke.target,
         .variants = makeLineVariants(line, row, rowFactory, displayList.projection.plot().width()),
         .maxCost = roof ? 1e9 : (crowded ? 9 : 40),
         .isEssential = isMainRoof || line.lineStyle == LineStyle::Overlay});
  }
}

void addRidgeRequests(const Figure& figure, const DisplayList& displayList,
                      const LabelRowFactory& rowFactory, std::vector<LabelRequest>& requests) {
  const bool hasOverlays =
      std::ranges::contains(figure.lines, LineStyle::Overlay, &RooflineLine::lineStyle);
  const auto addRidge = [&](std::string key, double peak, double bandwidth, ColorSpec color) {
    const DataPoint ridge{peak / bandwidth, peak};
    if (!isPlottable(ridge)) return;
    const PixelPoint position = displayList.projection.toPixel(ridge);
    if (!displayList.projection.plot().contains(position)) return;
    PointAnchor anchor =
        makePointAnchor(displayList, position, 0.15 * displayList.fontHeight(), infiniteValue);
    anchor.preferred = {-0.7, -1};
    anchor.rings = hasOverlays ? anchor.rings : 4;
    const std::string text =
        translateMessage("chart.ridge", {{"value", figure.units.formatIntensityValue(ridge.x)}});
    requests.push_back({.key = std::move(key),
                        .rows = {rowFactory.makeRow(text, minChartFontSize, color)},
                        .anchor = anchor,
                        .maxCost = hasOverlays ? 1e9 : 20,
                        .isEssential = hasOverlays});
  };
  if (const RooflineLine *peak = figure.findPeakLine(), *slope = figure.findSlopeLine();
      peak != nullptr && slope != nullptr)
    addRidge("ridge", peak->value, slope->value, {ColorRole::Muted, 0, peak->color.opacity});
  for (const RooflineLine& line : figure.lines)
    if (line.lineStyle == LineStyle::Overlay && !line.level)
      addRidge("ridge " + line.key, line.value, line.endValue, line.color);
}

void addRegionRequests(const DisplayList& displayList, const LabelRowFactory& rowFactory,
                       std::vector<LabelRequest>& requests) {
  const Rect& plot = displayList.projection.plot();
  const double em = displayList.fontHeight();
  const auto getKey = [](bool bandwidth) {
    return bandwidth ? "region bandwidth" : "region compute";
  };
  for (const ShadedRegion& region : displayList.regions) {
    const bool bandwidth = region.colorRole == ColorRole::Bandwidth;
    const auto makeRow = [&](const std::string& text) {
      return rowFactory.makeRow(text, minChartFontSize, {region.colorRole});
    };
    std::vector rows{
        makeRow(translateMessage(bandwidth ? "chart.bandwidth-region" : "chart.compute-region"))};
    // Under the slope there is no space until it has risen above the rows.
    const PixelPoint foot = region.outline[1];
    const PixelPoint rise = region.outline[2] - foot;
    const double right = region.outline.back().x;
    const auto getHeight = [&] { return computeTextBox(rows).height + em; };
    const auto getLeft = [&] {
      const double missing = std::max(0.0, getHeight() - (plot.bottom - foot.y));
      return foot.x + (bandwidth && rise.y < 0 ? missing * rise.x / -rise.y : 0);
    };
    const auto getSlack = [&] { return right - getLeft() - computeTextBox(rows).width - 0.6 * em; };
    const std::string name = rows.front().text;
    if (const std::size_t split = name.find_last_of("- ") + 1; getSlack() < 0 && split > 0)
      rows = {makeRow(name.substr(0, split)), makeRow(name.substr(split))};
    const double slack = getSlack();
    if (slack < 0 || plot.bottom - region.outline[2].y < getHeight()) continue;
    std::vector<CornerAnchor> corners;
    corners.reserve(7);
    for (const double shift : {0.0, 0.17, -0.17, 0.33, -0.33, 0.5, -0.5})
      corners.push_back(
          {{(getLeft() + right) / 2 + shift * slack, plot.bottom - 0.55 * em}, {0, -1}});
    requests.push_back({.key = getKey(bandwidth),
                        .rows = std::move(rows),
                        .anchor = std::move(corners),
                        .maxCost = 8,
                        .partnerKey = getKey(!bandwidth)});
  }
}

} // namespace rafter::figure
