#include "ui/lesson/worksheet/page_flow.h"

#include <QFontMetricsF>
#include <QTextLayout>

#include <algorithm>
#include <iterator>

namespace rafter::ui {

double getTotalHeight(const FlowRows& rows) {
  double height = 0;
  for (const FlowRow& row : rows) height += row.height;
  return height;
}

void appendRows(FlowRows& rows, FlowRows addedRows) {
  std::ranges::move(addedRows, std::back_inserter(rows));
}

FlowRows wrapFlowText(const QString& text, const QFont& font, const QColor& color, double width,
                      double lineSpacing) {
  FlowRows rows;
  if (text.isEmpty()) return rows;
  const QFontMetricsF metrics(font);
  const double lineHeight = lineSpacing * metrics.height();
  QTextOption option;
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  option.setUseDesignMetrics(true);
  QTextLayout layout(QString(text).replace('\n', QChar::LineSeparator).replace('\t', ' '), font);
  layout.setTextOption(option);
  layout.beginLayout();
  for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
    line.setLineWidth(width);
    rows.push_back(
        {lineHeight, [font, color, baseline = lineHeight - metrics.descent(),
                      lineText = layout.text().mid(line.textStart(), line.textLength()).trimmed()](
                         QPainter& painter, const QRectF& area) {
           painter.setFont(font);
           painter.setPen(color);
           painter.drawText(area.topLeft() + QPointF(0, baseline), lineText);
         }});
  }
  layout.endLayout();
  return rows;
}

double paintFlowRows(QPainter& painter, const QRectF& area, const FlowRows& rows) {
  double top = area.top();
  for (const FlowRow& row : rows) {
    if (row.paint) row.paint(painter, {area.left(), top, area.width(), row.height});
    top += row.height;
  }
  return top;
}

FlowRow joinFlowColumns(FlowRows left, FlowRows right, double rightOffset) {
  const double height = std::max(getTotalHeight(left), getTotalHeight(right));
  return {height, [leftRows = std::move(left), rightRows = std::move(right),
                   rightOffset](QPainter& painter, const QRectF& area) {
            paintFlowRows(painter, {area.topLeft(), QSizeF(rightOffset, area.height())}, leftRows);
            paintFlowRows(painter, area.adjusted(rightOffset, 0, 0, 0), rightRows);
          }};
}

std::vector<FlowPage> paginateBlocks(const std::vector<std::shared_ptr<const FlowRows>>& blocks,
                                     double pageHeight) {
  std::vector<FlowPage> pages(1);
  double usedHeight = 0;
  // Starts a page, unless `height` fits on this one or on none.
  const auto reserveHeight = [&](double height) {
    if (usedHeight == 0 || usedHeight + height <= pageHeight || height > pageHeight) return;
    pages.emplace_back();
    usedHeight = 0;
  };
  for (const std::shared_ptr<const FlowRows>& block : blocks) {
    reserveHeight(getTotalHeight(*block));
    for (auto row = block->begin(); row != block->end(); ++row) {
      double groupHeight = row->height;
      for (auto last = row; last->keepsWithNext && std::next(last) != block->end(); ++last)
        groupHeight += std::next(last)->height;
      reserveHeight(groupHeight);
      reserveHeight(row->height);
      pages.back().emplace_back(block, &*row);
      usedHeight += row->height;
    }
  }
  return pages;
}

void paintFlowPage(QPainter& painter, const QRectF& area, const FlowPage& page) {
  double unusedHeight = area.height();
  double maxExtraHeight = 0;
  for (const auto& row : page) {
    unusedHeight -= row->height;
    maxExtraHeight += row->maxExtraHeight;
  }
  const double growth =
      maxExtraHeight > 0 ? std::clamp(unusedHeight / maxExtraHeight, 0.0, 1.0) : 0;
  double top = area.top();
  for (const auto& row : page) {
    const double height = row->height + growth * row->maxExtraHeight;
    if (row->paint) row->paint(painter, {area.left(), top, area.width(), height});
    top += height;
  }
}

} // namespace rafter::ui
