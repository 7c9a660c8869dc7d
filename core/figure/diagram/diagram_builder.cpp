#include "core/figure/diagram/diagram_builder.h"

#include "core/figure/layout/line_break.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

namespace rafter::figure {
namespace {

// Returns the font's ascent plus descent.
double getTextRowHeight(const TextRow& row) {
  return 1.164 * row.size;
}

// Trims `text`, and replaces each run of whitespace with one space.
std::string collapseWhitespace(std::string_view text) {
  std::string result;
  for (const char character : text) {
    if (!std::string_view(" \t\r\n").contains(character))
      result += character;
    else if (!result.empty() && result.back() != ' ')
      result += ' ';
  }
  if (result.ends_with(' ')) result.pop_back();
  return result;
}

} // namespace

DiagramBuilder::DiagramBuilder(const LayoutContext& context, double scale)
    : textLayouter_(context.textLayouter), displayList_{.area = context.area, .scale = scale} {}

TextRow DiagramBuilder::makeTextRow(std::string_view text, const TextStyle& style) const {
  return {.text = collapseWhitespace(text),
          .size = std::max(1, static_cast<int>(std::lround(
                                  scaleLength(std::max(style.fontSize, baseFontSize))))),
          .bold = style.bold,
          .color = style.color};
}

double DiagramBuilder::measureText(std::string_view text, const TextStyle& style) const {
  return textLayouter_.layOutLine(makeTextRow(text, style)).width;
}

std::vector<TextRow> DiagramBuilder::wrapText(std::string_view text, const TextStyle& style,
                                              double maxWidth) const {
  return textLayouter_.wrapText(makeTextRow(text, style), maxWidth, SIZE_MAX);
}

bool DiagramBuilder::canWrapAtSpaces(std::string_view text, const TextStyle& style,
                                     double maxWidth) const {
  return std::ranges::all_of(text | std::views::split(' '), [&](const auto& word) {
    return std::ranges::any_of(word, isUnspacedScript) ||
           measureText(std::string_view(word), style) <= maxWidth;
  });
}

std::string DiagramBuilder::selectFittingText(const std::vector<std::string>& candidates,
                                              const TextStyle& style, double maxWidth) const {
  for (const std::string& candidate : candidates)
    if (measureText(candidate, style) <= maxWidth) return candidate;
  return {};
}

FlowLayout DiagramBuilder::computeFlowLayout(const std::vector<double>& itemWidths,
                                             double maxWidth) const {
  const double rowHeight = scaleLength(baseRowHeight);
  FlowLayout flow;
  flow.itemRects.reserve(itemWidths.size());
  PixelPoint next;
  for (const double width : itemWidths) {
    if (next.x > 0 && next.x + width > maxWidth) next = {0, next.y + rowHeight};
    flow.itemRects.push_back(makeRect(next.x, next.y, std::min(width, maxWidth), rowHeight));
    flow.height = next.y + rowHeight;
    next.x += width + scaleLength(10);
  }
  return flow;
}

double DiagramBuilder::addText(const Rect& rect, std::string_view text, const TextStyle& style,
                               Alignment alignment) {
  const double maxWidth = rect.width() + 1; // tolerates rounding in a rect made for the text
  const TextRow row = textLayouter_.layOutLine(makeTextRow(text, style));
  if (row.text.empty() || row.width > maxWidth) return 0;
  addTextRows(rect, {row}, alignment);
  return row.width;
}

void DiagramBuilder::addTextRows(const Rect& rect, std::vector<TextRow> rows, Alignment alignment) {
  const double justification = static_cast<int>(alignment) / 2.0;
  double top = rect.center().y - measureTextHeight(rows) / 2;
  for (TextRow& row : rows) {
    const double height = getTextRowHeight(row);
    const double left = rect.left + (rect.width() - row.width) * justification;
    const OrientedBox box{{left + row.width / 2, top + height / 2}, row.width, row.height()};
    if (box.center.y - height / 3 >= displayList_.area.top &&
        box.center.y + height / 3 <= displayList_.area.bottom)
      displayList_.primitives.emplace_back(
          TextLabel{.rows = {std::move(row)}, .box = box, .justify = justification});
    top += std::ceil(height);
  }
}

void DiagramBuilder::addRect(RectPrimitive rect) {
  displayList_.primitives.emplace_back(std::move(rect));
}

void DiagramBuilder::addPath(PathPrimitive path) {
  displayList_.primitives.emplace_back(std::move(path));
}

void DiagramBuilder::addLine(PixelPoint from, PixelPoint to, StrokeStyle outline) {
  addPath({.points = {from, to}, .outline = std::move(outline)});
}

void DiagramBuilder::addArrowhead(PixelPoint tip, PixelPoint from, double sideLength,
                                  ColorSpec color) {
  constexpr double halfAngle = 24 * std::numbers::pi / 180;
  const PixelPoint backward = normalize(from - tip) * sideLength;
  const PixelPoint base = tip + backward * std::cos(halfAngle);
  const PixelPoint sideways = perpendicular(backward) * std::sin(halfAngle);
  addPath({{tip, base + sideways, base - sideways}, color});
}

void DiagramBuilder::addHotspot(Hotspot hotspot) {
  displayList_.hotspots.push_back(std::move(hotspot));
}

double measureTextHeight(const std::vector<TextRow>& rows) {
  double height = 0;
  for (const TextRow& row : rows) height = std::ceil(height) + getTextRowHeight(row);
  return height;
}

double computeFitScale(const LayoutContext& context, PixelPoint naturalSize) {
  return std::max(context.scale,
                  std::min({context.area.width() / naturalSize.x,
                            context.area.height() / naturalSize.y, 1.5 * context.scale}));
}

DisplayList
layOutToFit(const LayoutContext& context, std::size_t levelCount, double maxScale,
            const std::function<LayoutAttempt(std::size_t level, double scale)>& layOutLevel) {
  std::size_t level = 0;
  LayoutAttempt attempt = layOutLevel(level, context.scale);
  while (!attempt.fits && level + 1 < levelCount) attempt = layOutLevel(++level, context.scale);
  constexpr double scaleRatio = 0.93;
  double scale = maxScale;
  while (attempt.fits && scale > context.scale) {
    if (LayoutAttempt enlarged = layOutLevel(level, scale); enlarged.fits)
      return std::move(enlarged.displayList);
    scale *= scaleRatio;
  }
  return std::move(attempt.displayList);
}

DisplayList layOutMessage(const std::string& message, const LayoutContext& context) {
  DiagramBuilder builder(context, context.scale);
  const Rect rect = context.area.adjusted(16, 0, -16, 0);
  builder.addTextRows(rect, builder.wrapText(message, {baseFontSize, colors::muted}, rect.width()),
                      Alignment::Center);
  return builder.takeDisplayList();
}

} // namespace rafter::figure
