#include "ui/pipeline/assembly_view.h"

#include "core/base/message.h"
#include "ui/chart/paint/style_mapping.h"
#include "ui/chart/plot.h"
#include "ui/theme/translate.h"

#include <QBoxLayout>
#include <QEvent>
#include <QScrollArea>
#include <QScrollBar>

#include <algorithm>
#include <cmath>
#include <utility>

namespace rafter::ui {

AssemblyView::AssemblyView(Session& session, QWidget* parent)
    : DetailPage(session, parent),
      columns_{{{figure::layOutSourceColumn,
                 new DrawingCanvas(translateLabel("compiled.source-column"))},
                {figure::layOutInstructionColumn,
                 new DrawingCanvas(translateLabel("compiled.assembly-column"))}}},
      report_(std::make_shared<const figure::AssemblyReport>()) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(4);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    QScrollArea* scrollArea = columns_[index].scrollArea = new QScrollArea;
    DrawingCanvas* canvas = columns_[index].canvas;
    scrollArea->setWidget(canvas);
    scrollArea->setWidgetResizable(true);
    scrollArea->setFocusPolicy(Qt::NoFocus);
    scrollArea->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scrollArea->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    scrollArea->installEventFilter(this);
    row->addWidget(scrollArea, index == 0 ? 2 : 3); // an instruction should fit one row
    connect(canvas, &DrawingCanvas::hotspotFocused, this, [scrollArea](QRectF area) {
      scrollArea->ensureVisible(0, static_cast<int>(area.center().y()), 0,
                                static_cast<int>(area.height()));
    });
    connect(canvas, &DrawingCanvas::rangesHovered, this,
            [this, index](const std::vector<SourceRange>& ranges) {
              highlightRanges(ranges, columns_[1 - index]);
            });
  }
  connect(&session, &Session::sourceHovered, this, [this](int line) {
    const bool isListed = report_->matchesEditor &&
                          std::ranges::contains(report_->loop->source, line, &NumberedLine::line);
    highlightLine(isListed ? line : 0, columns_[1]);
  });
}

void AssemblyView::refresh() {
  report_ = std::make_shared<const figure::AssemblyReport>(
      figure::makeAssemblyReport(session_.scene(), session_.results()));
  columns_[1].scrollArea->setVisible(report_->loop.has_value());
  updateColumns(true);
}

bool AssemblyView::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::Resize) updateColumns(true);
  return DetailPage::eventFilter(watched, event);
}

void AssemblyView::updateColumns(bool measuresHeights) {
  const Style style = makeDrawingStyle();
  for (const Column& column : columns_) {
    // The same width with and without the scroll bar, so that the height does not depend on it.
    const double width =
        column.scrollArea->width() - column.scrollArea->verticalScrollBar()->sizeHint().width();
    if (measuresHeights)
      column.canvas->setMinimumHeight(static_cast<int>(std::ceil(
          column.layOut(*report_, 0, makeLayoutContext({0, 0, width, 0}, style.scale)).height)));
    column.canvas->setLayoutFunction(
        [layOut = column.layOut, report = report_, line = highlightedLine_,
         width](figure::LayoutContext context) {
          context.area.right = context.area.left + width;
          return layOut(*report, line, context).displayList;
        },
        style);
  }
}

void AssemblyView::highlightRanges(const std::vector<SourceRange>& ranges,
                                   const Column& otherColumn) {
  emit session_.highlightRequested(report_->matchesEditor ? ranges : std::vector<SourceRange>{});
  highlightLine(ranges.empty() ? 0 : ranges.front().line, otherColumn);
}

void AssemblyView::highlightLine(int line, const Column& scrolledColumn) {
  if (std::exchange(highlightedLine_, line) == line) return;
  updateColumns(false);
  for (const figure::Hotspot& hotspot : scrolledColumn.canvas->hotspots())
    if (!hotspot.ranges.empty() && hotspot.ranges.front().line == line)
      return scrolledColumn.scrollArea->ensureVisible(0, static_cast<int>(hotspot.area.center().y),
                                                      0, static_cast<int>(hotspot.area.height()));
}

Drawing makeAssemblyDrawing(const Scene& scene, const Results& results) {
  return makeDrawing(
      [report = figure::makeAssemblyReport(scene, results)](const figure::LayoutContext& context) {
        return figure::layOutAssemblyReport(report, context);
      });
}

} // namespace rafter::ui
