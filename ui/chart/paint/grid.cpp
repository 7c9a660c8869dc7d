#include "ui/chart/paint/grid.h"

#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLegend>
#include <QLogValueAxis>

namespace rafter::ui {
namespace {

constexpr int ticksBetweenDecades = 8;

void setTicks(QLogValueAxis& axis, const figure::AxisTicks& ticks, double start, double end) {
  axis.setReverse(start > end);
  // Slightly wider, or rounding makes a grid line on the frame flicker.
  const double low = std::min(start, end) * (1 - 1e-9);
  const double high = std::max(start, end) * (1 + 1e-9);
  // This order avoids an intermediate state with a small base and a wide range, which has very many
  // ticks.
  if (ticks.base > axis.base()) axis.setBase(ticks.base);
  axis.setRange(low, high);
  axis.setBase(ticks.base);
  axis.setMinorTickCount(ticks.minor ? ticksBetweenDecades : 0);
}

void setPens(QLogValueAxis& axis, const Style& style, double scale) {
  const double width = (scale < 0.8 ? 0.8 * scale : std::max(1.0, std::floor(scale))) / scale;
  const QColor line = blendColors(style.textColor, style.baseColor, style.dark ? 0.13 : 0.11);
  axis.setGridLinePen(QPen(line, width));
  axis.setMinorGridLinePen(QPen(blendColors(style.textColor, style.baseColor, 0.07), width));
  axis.setLinePen(QPen(blendColors(style.mutedColor, style.baseColor, 0.75), width));
}

} // namespace

struct ChartGrid::GridState {
  QGraphicsScene scene;
  QChart* chart = new QChart;
  QLogValueAxis* xAxis = new QLogValueAxis;
  QLogValueAxis* yAxis = new QLogValueAxis;
};

ChartGrid::ChartGrid() : state_(std::make_unique<GridState>()) {
  QChart& chart = *state_->chart;
  state_->scene.setItemIndexMethod(QGraphicsScene::NoIndex);
  state_->scene.addItem(&chart);
  chart.legend()->hide();
  chart.setBackgroundVisible(false);
  chart.setMargins({});
  chart.layout()->setContentsMargins(0, 0, 0, 0);
  for (QLogValueAxis* axis : {state_->xAxis, state_->yAxis}) {
    axis->setLabelsVisible(false);
    axis->setTitleVisible(false);
    chart.addAxis(axis, axis == state_->yAxis ? Qt::AlignLeft : Qt::AlignBottom);
  }
}

ChartGrid::~ChartGrid() = default;

void ChartGrid::paint(QPainter& painter, const figure::DisplayList& displayList,
                      const Style& style) {
  const figure::PlotGrid& grid = displayList.grid;
  const figure::Rect& plot = displayList.projection.plot();
  QChart& chart = *state_->chart;
  setTicks(*state_->xAxis, grid.x, grid.displayRanges.left, grid.displayRanges.right);
  setTicks(*state_->yAxis, grid.y, grid.displayRanges.bottom, grid.displayRanges.top);
  setPens(*state_->xAxis, style, displayList.scale);
  setPens(*state_->yAxis, style, displayList.scale);
  // QChart has its own margins, so its plot area is mapped onto the display list's.
  chart.resize((QSizeF(plot.width(), plot.height()) / displayList.scale).expandedTo({60, 60}));
  chart.layout()->activate();
  const QRectF chartPlotArea = chart.plotArea();
  painter.save();
  painter.translate(plot.left, plot.top);
  painter.scale(plot.width() / chartPlotArea.width(), plot.height() / chartPlotArea.height());
  painter.translate(-chartPlotArea.topLeft());
  const QRectF renderArea = chartPlotArea.adjusted(-8, -8, 8, 8);
  state_->scene.render(&painter, renderArea, renderArea, Qt::IgnoreAspectRatio);
  painter.restore();
}

} // namespace rafter::ui
