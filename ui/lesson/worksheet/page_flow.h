#pragma once

#include <QColor>
#include <QFont>
#include <QPainter>
#include <QRectF>

#include <functional>
#include <memory>
#include <vector>

// Content that flows down printed pages, as rows between which a page may break.
namespace rafter::ui {

struct FlowRow {
  double height = 0;
  std::function<void(QPainter&, const QRectF&)> paint; // null for a gap
  double maxExtraHeight = 0;                           // it grows into a page's unused height
  bool keepsWithNext = false;
};

using FlowRows = std::vector<FlowRow>;

double getTotalHeight(const FlowRows& rows);
void appendRows(FlowRows& rows, FlowRows addedRows);

// Returns a row for each line of `text`, broken by the rules of its script.
FlowRows wrapFlowText(const QString& text, const QFont& font, const QColor& color, double width,
                      double lineSpacing = 1.1);

// Paints from the top of `area`, and returns where the rows end.
double paintFlowRows(QPainter& painter, const QRectF& area, const FlowRows& rows);

// Returns one row, in which `right` starts at `rightOffset`.
FlowRow joinFlowColumns(FlowRows left, FlowRows right, double rightOffset);

// The rows of one page. They share the ownership of their blocks.
using FlowPage = std::vector<std::shared_ptr<const FlowRow>>;

// A block is split only if it is higher than a page.
std::vector<FlowPage> paginateBlocks(const std::vector<std::shared_ptr<const FlowRows>>& blocks,
                                     double pageHeight);
void paintFlowPage(QPainter& painter, const QRectF& area, const FlowPage& page);

} // namespace rafter::ui
