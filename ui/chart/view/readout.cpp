#include "ui/chart/view/readout.h"

#include "ui/chart/paint/display_list_painter.h"
#include "ui/chart/paint/style_mapping.h"

namespace rafter::ui {

void paintCrosshair(QPainter& painter, const figure::DisplayList& displayList,
                    figure::PixelPoint position, const Style& style) {
  const figure::Rect& plot = displayList.projection.plot();
  painter.setPen(QPen(resolveOpaqueTint({figure::ColorRole::Muted, 0, 0.4}, style),
                      std::max(1.0, std::floor(displayList.scale))));
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.drawLine(QPointF(position.x, plot.top), QPointF(position.x, plot.bottom));
  if (!plot.contains(position)) return;
  painter.drawLine(QPointF(plot.left, position.y), QPointF(plot.right, position.y));
  painter.setRenderHint(QPainter::Antialiasing);
  paintGlyph(painter,
             {.position = position,
              .radius = 5.5 * displayList.scale,
              .shape = figure::MarkerShape::Hollow},
             style);
}

void paintReadout(QPainter& painter, const figure::DisplayList& displayList,
                  figure::PixelPoint position, const std::vector<std::string>& lines,
                  const Style& style) {
  const figure::TextLayouter textLayouter = makeLayoutContext({}, 1).textLayouter;
  const double em = displayList.fontHeight();
  const figure::Rect availableArea = displayList.area.expandedBy(-em);
  figure::TextLabel label{.justify = 0};
  for (const std::string& line : lines) {
    const figure::TextRow row{
        .text = line, .size = displayList.scaleFontSize(13), .bold = &line == lines.data()};
    for (figure::TextRow& part :
         textLayouter.wrapText(row, std::min(26 * em, availableArea.width()), 9))
      label.rows.push_back(std::move(part));
  }
  if (label.rows.empty()) return;

  label.box = figure::computeTextBox(label.rows);
  const auto offsetFromPointer = [em](double pointer, double size, double low, double high) {
    const double start =
        pointer + 1.6 * em + size <= high ? pointer + 1.6 * em : pointer - 1.6 * em - size;
    return std::max(start, low) + size / 2;
  };
  label.box.center = {
      offsetFromPointer(position.x, label.box.width, availableArea.left, availableArea.right),
      offsetFromPointer(position.y, label.box.height, availableArea.top, availableArea.bottom)};
  const figure::Rect card = label.box.bounds().expandedBy(0.5 * em);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(blendColors(style.mutedColor, style.baseColor, 0.5), 1));
  painter.setBrush(style.baseColor);
  painter.drawRoundedRect(QRectF(card.left, card.top, card.width(), card.height()), 0.4 * em,
                          0.4 * em);
  paintLabel(painter, label, style);
}

} // namespace rafter::ui
