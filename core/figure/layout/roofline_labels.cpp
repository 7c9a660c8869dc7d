#include "core/figure/layout/roofline_layout.h"

#include "core/base/message.h"
#include "core/figure/layout/label_requests.h"

#include <format>

namespace rafter::figure {
namespace {

class LabelRequestBuilder {
public:
  LabelRequestBuilder(const Figure& figure, const DisplayList& displayList,
                      const TextLayouter& textLayouter)
      : figure_(figure), displayList_(displayList), rowFactory_(displayList, textLayouter),
        plot_(displayList.projection.plot()), em_(displayList.fontHeight()),
        maxLabelWidth_(std::min(19 * em_, 0.55 * plot_.width())) {
    // The fraction of the plot that the names would cover determines their font size.
    double covered = 0;
    for (const MarkerGlyph& glyph : displayList.glyphs)
      if (glyph.target.kind == HitTarget::Kind::Marker) {
        const auto letters = static_cast<double>(getMarker(glyph).heading.size());
        covered += std::min(0.75 * em_ * letters, maxLabelWidth_) * 1.3 * em_;
      }
    covered /= plot_.width() * plot_.height();
    nameSize_ = covered > 0.07 ? minChartFontSize : 15;
  }

  std::vector<LabelRequest> buildByPriority() {
    addNotes();
    addLines(LineGroup::FlatRoofs); // these have the fewest candidates
    addMarkerLabels(
        [&](const Marker& marker) { return isSelected(marker) && !marker.heading.empty(); });
    addLines(LineGroup::SlopedRoofs);
    addMarkerLabels(
        [&](const Marker& marker) { return !isSelected(marker) && !marker.heading.empty(); });
    addArrows();
    addMarkerLabels(
        [&](const Marker& marker) { return hasHighPriority(marker) && marker.heading.empty(); });
    requests_.push_back(
        makeLegendRequest(figure_.legend, displayList_, rowFactory_, 1.45 * maxLabelWidth_));
    addLines(LineGroup::Ceilings);
    addMarkerLabels(
        [&](const Marker& marker) { return !hasHighPriority(marker) && marker.heading.empty(); });
    addScatterLabels();
    addRidgeRequests(figure_, displayList_, rowFactory_, requests_);
    addRegionRequests(displayList_, rowFactory_, requests_);
    for (LabelRequest& request : requests_)
      if (const auto offset = figure_.labelOffsets.find(request.key);
          offset != figure_.labelOffsets.end())
        if (std::isfinite(offset->second.x) && std::isfinite(offset->second.y))
          request.dragOffset = PixelPoint{offset->second.x, offset->second.y};
    return std::move(requests_);
  }

private:
  const Marker& getMarker(const MarkerGlyph& glyph) const {
    return figure_.markers[glyph.target.index];
  }

  bool isSelected(const Marker& marker) const {
    return marker.kind == Marker::Kind::Guess ||
           (marker.kernel != 0 && marker.kernel == figure_.selectedKernelId);
  }

  bool hasHighPriority(const Marker& marker) const {
    if (marker.isSeriesPoint()) return marker.size == 1; // an end
    return isSelected(marker) || marker.kind == Marker::Kind::Measured;
  }

  std::vector<TextRow> wrapDetail(const std::string& text, ColorSpec color) const {
    return rowFactory_.wrapRow(rowFactory_.makeRow(text, minChartFontSize, color), maxLabelWidth_);
  }

  // A function's signature that would take many rows is reduced to the function's name.
  std::vector<TextRow> wrapName(const std::string& name, double size, ColorSpec color) const {
    const auto wrap = [&](const std::string& text) {
      return rowFactory_.wrapRow(rowFactory_.makeRow(text, size, color, size > minChartFontSize),
                                 maxLabelWidth_);
    };
    std::vector<TextRow> rows = wrap(name);
    const std::size_t bracket = name.find_first_of("<(");
    return rows.size() > 3 && bracket > 0 ? wrap(name.substr(0, bracket)) : rows;
  }

  PointAnchor makeMarkerAnchor(const MarkerGlyph& glyph, PixelPoint preferredSide) const {
    PointAnchor anchor = makePointAnchor(displayList_, glyph.position, 0, 0.25 * em_);
    anchor.preferred = preferredSide;
    return anchor;
  }

  void addNotes() {
    for (std::size_t index = 0; index < figure_.notes.size(); ++index) {
      const ChartNote& note = figure_.notes[index];
      const DataPoint dataPoint{note.intensity, note.gflops};
      if (!isPlottable(dataPoint) || !plot_.contains(displayList_.projection.toPixel(dataPoint)))
        continue;
      LabelRequest request{.key = std::format("note {}", index),
                           .anchor = PointAnchor{displayList_.projection.toPixel(dataPoint)},
                           .target = {HitTarget::Kind::Note, index},
                           .dragOffset = PixelPoint{}};
      const TextRow text{.text = note.text, .size = displayList_.scaleFontSize(15)};
      request.rows = rowFactory_.wrapRow(text, maxLabelWidth_);
      if (request.rows.size() > 10) request.rows = rowFactory_.wrapRow(text, 0.8 * plot_.width());
      requests_.push_back(std::move(request));
    }
  }

  template <typename Predicate> void addMarkerLabels(const Predicate& predicate) {
    for (const MarkerGlyph& glyph : displayList_.glyphs)
      if (glyph.target.kind == HitTarget::Kind::Marker && predicate(getMarker(glyph)))
        addMarkerLabel(glyph, getMarker(glyph));
  }

  PixelPoint getPreferredSide(const Marker& marker) const {
    const RooflineLine* peak = figure_.findPeakLine();
    const bool isOnComputeRoof = peak != nullptr && marker.position.y >= peak->value * 0.99;
    switch (marker.kind) {
    case Marker::Kind::Bound:
    case Marker::Kind::OnOverlay:
      return isOnComputeRoof ? PixelPoint{0.2, 1} : PixelPoint{-1, -0.9};
    case Marker::Kind::Arithmetic: return isOnComputeRoof ? PixelPoint{0, 1} : PixelPoint{-1, -0.5};
    case Marker::Kind::Level: return {0, 1};
    default: return {1, 0};
    }
  }

  // A measurement or an estimate that nearly touches its kernel's marker shares that one's label.
  bool sharesLabelWith(const MarkerGlyph& glyph, const MarkerGlyph& primaryGlyph) const {
    if (glyph.target.kind != HitTarget::Kind::Marker ||
        primaryGlyph.target.kind != HitTarget::Kind::Marker)
      return false;
    const Marker& marker = getMarker(glyph);
    return (marker.kind == Marker::Kind::Measured || marker.kind == Marker::Kind::Expected) &&
           marker.kernel == getMarker(primaryGlyph).kernel &&
           !getMarker(primaryGlyph).heading.empty() && !marker.aboveRoof &&
           !marker.details.empty() && length(glyph.position - primaryGlyph.position) < 1.3 * em_;
  }

  void addMergedRows(LabelRequest& request, const MarkerGlyph& primaryGlyph) const {
    for (const MarkerGlyph& glyph : displayList_.glyphs) {
      if (!sharesLabelWith(glyph, primaryGlyph)) continue;
      TextRow text =
          rowFactory_.makeRow(getMarker(glyph).details.front(), minChartFontSize, glyph.color);
      text.icon = glyph.shape;
      text.iconColor = glyph.color;
      request.addOptionalRows(rowFactory_.wrapRow(text, 1.3 * maxLabelWidth_));
    }
  }

  // The name alone in two rows, as the last resort.
  void addNarrowVariant(LabelRequest& request, double width) const {
    const TextRow& name = request.rows.front();
    std::vector<TextRow> rows = rowFactory_.wrapRow(name, 0.8 * width);
    if (rows.size() == 2 && name.text[rows[0].text.size()] == ' ')
      request.variants.push_back({std::move(rows), 60});
  }

  void addMarkerLabel(const MarkerGlyph& glyph, const Marker& marker) {
    if (marker.heading.empty() &&
        std::ranges::any_of(displayList_.glyphs, [&](const MarkerGlyph& other) {
          return sharesLabelWith(glyph, other);
        }))
      return;
    const double size = isSelected(marker) ? 15 : nameSize_;
    LabelRequest request{.key = marker.key,
                         .rows = wrapName(marker.heading, size, marker.color),
                         .anchor = makeMarkerAnchor(glyph, getPreferredSide(marker)),
                         .target = glyph.target};
    if (glyph.shape == MarkerShape::Pointer && isPlottable(marker.position))
      request.rows.append_range(wrapDetail(translateMessage("chart.off-chart"), marker.color));
    if (!marker.heading.empty()) {
      if (const double width = computeTextBox(request.rows).width;
          width > 7 * em_ && request.rows.size() == 1 && marker.heading.contains(' '))
        addNarrowVariant(request, width);
      addMergedRows(request, glyph);
    }
    for (const std::string& detail : marker.details)
      request.addOptionalRows(wrapDetail(detail, marker.color));
    if (marker.aboveRoof && size > minChartFontSize)
      request.addOptionalRows(
          wrapDetail(marker.note, {ColorRole::Warning, 0, marker.color.opacity}));
    request.isEssential =
        !marker.heading.empty() && (isSelected(marker) || figure_.markers.size() <= 12);
    if (marker.isSeriesPoint()) {
      request.isEssential = hasHighPriority(marker) && figure_.seriesLines.size() <= 12;
      if (request.isEssential) request.shorterRowCounts.clear(); // an end keeps its value
      if (!hasHighPriority(marker)) request.maxCost = 3;
    }
    if (marker.kind == Marker::Kind::Level) request.maxCost = 20;
    if (marker.kind == Marker::Kind::Imported) request.maxCost = 40;
    requests_.push_back(std::move(request));
  }

  void addScatterLabels() {
    for (const MarkerGlyph& glyph : displayList_.glyphs) {
      if (glyph.target.kind != HitTarget::Kind::Point) continue;
      const ImportedPoint& point =
          figure_.scatterSeries[glyph.target.scatterIndex].set.points->at(glyph.target.index);
      requests_.push_back(
          {.key = std::format("cloud {} point {}", glyph.target.scatterIndex, glyph.target.index),
           .rows = wrapName(point.name, minChartFontSize, {ColorRole::Text}),
           .anchor = makeMarkerAnchor(glyph, {1, 0}),
           .target = glyph.target});
    }
  }

  void addLines(LineGroup group) {
    addLineRequests(figure_, displayList_, rowFactory_, group, requests_);
  }

  void addArrows() {
    for (const Stroke& stroke : displayList_.strokes) {
      if (stroke.lineStyle != LineStyle::Arrow || !stroke.arrowhead) continue;
      const Connector& link = figure_.links[stroke.target.index];
      const PixelPoint middle = stroke.path[stroke.path.size() / 2];
      LabelRequest request{
          .key = link.key,
          .anchor =
              PointAnchor{middle, 0,
                          middle - LineSegment{stroke.path[0], stroke.path.back()}.pointAt(0.5)},
          .target = stroke.target};
      for (const std::string& text : link.label)
        request.rows.push_back(rowFactory_.makeRow(
            text, request.rows.empty() ? 15 : minChartFontSize, link.color, request.rows.empty()));
      requests_.push_back(std::move(request));
    }
  }

  const Figure& figure_;
  const DisplayList& displayList_;
  LabelRowFactory rowFactory_;
  Rect plot_;
  double em_;
  double maxLabelWidth_;
  double nameSize_ = 15;
  std::vector<LabelRequest> requests_;
};

} // namespace

std::vector<LabelRequest> buildLabelRequests(const Figure& figure, const DisplayList& displayList,
                                             const TextLayouter& textLayouter) {
  return LabelRequestBuilder(figure, displayList, textLayouter).buildByPriority();
}

} // namespace rafter::figure
