#include "core/figure/layout/label_requests.h"

#include "core/base/message.h"
#include "core/figure/layout/frame.h"

#include <algorithm>

namespace rafter::figure {

std::vector<TextRow> LabelRowFactory::wrapRow(const TextRow& row, double maxWidth) const {
  // One row more than the plot can hold, so a label with an elided last row is never placed.
  const auto maxRowCount =
      static_cast<std::size_t>(displayList_.projection.plot().height() / row.height()) + 2;
  std::vector<TextRow> rows = textLayouter_.wrapText(row, maxWidth, maxRowCount);
  if (rows.size() == 2 && rows[1].width < rows[0].width / 2) {
    std::vector<TextRow> balanced =
        textLayouter_.wrapText(row, 0.68 * (rows[0].width + rows[1].width), 3);
    const bool breaksAtSpace = balanced.size() == 2 && row.text[balanced[0].text.size()] == ' ';
    if (breaksAtSpace && computeTextBox(balanced).width <= maxWidth) rows = std::move(balanced);
  }
  for (std::size_t index = 1; index < rows.size(); ++index) {
    rows[index].width -= rows[index].indent();
    rows[index].icon.reset();
  }
  return rows;
}

PointAnchor makePointAnchor(const DisplayList& displayList, PixelPoint position, double minRadius,
                            double maxDistance) {
  PointAnchor anchor{position, minRadius};
  for (const MarkerGlyph& glyph : displayList.glyphs)
    if (const double distance = length(glyph.position - position);
        distance < std::min(maxDistance, glyph.radius))
      anchor.radius =
          std::max(anchor.radius, distance + glyph.radius * (glyph.flagged ? 1.6 : 1.1));
  return anchor;
}

LabelRequest makeLegendRequest(const std::vector<LegendEntry>& legend,
                               const DisplayList& displayList, const LabelRowFactory& rowFactory,
                               double maxWidth) {
  const double em = displayList.fontHeight();
  const Rect inside = displayList.projection.plot().expandedBy(-0.6 * em);
  LabelRequest request{.key = "key",
                       .anchor = std::vector<CornerAnchor>{
                           {{inside.left, inside.top}, {1, 1}},
                           {{inside.right, inside.bottom - 1.6 * em}, {-1, -1}},
                           {{inside.left, inside.center().y}, {1, -1}},
                           {{inside.right, inside.center().y}, {-1, 1}},
                           {{inside.center().x, inside.bottom - 1.6 * em}, {0, -1}}}};
  constexpr std::size_t maxRows = 8;
  for (const LegendEntry& entry : legend) {
    const bool last = request.rows.size() == maxRows;
    TextRow text = rowFactory.makeRow(
        last ? translateMessage("chart.more-entries", {{"count", legend.size() - maxRows}})
             : entry.text,
        minChartFontSize, {ColorRole::Muted});
    if (!last) text.icon = entry.shape;
    text.iconColor = entry.color;
    request.addOptionalRows(rowFactory.wrapRow(text, maxWidth));
    if (last) break;
  }
  return request;
}

} // namespace rafter::figure
