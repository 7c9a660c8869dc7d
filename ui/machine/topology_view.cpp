#include "ui/machine/topology_view.h"

#include "core/figure/diagram/topology.h"
#include "ui/chart/plot.h"
#include "ui/theme/translate.h"

#include <QBoxLayout>

#include <functional>

namespace rafter::ui {

Drawing makeTopologyDrawing(const Scene& scene, const Results& /*results*/) {
  return makeDrawing(
      std::bind_front(figure::layOutTopology, figure::buildTopologyDiagram(scene.machine)));
}

TopologyView::TopologyView(Session& session, QWidget* parent)
    : DetailPage(session, parent), drawingWidget_(new DrawingWidget) {
  setAccessibleName(translateLabel("machines.topology"));
  (new QVBoxLayout(this))->addWidget(drawingWidget_);
  layout()->setContentsMargins({});
}

void TopologyView::refresh() {
  const Scene& scene = session_.scene();
  drawingWidget_->setDrawing(makeTopologyDrawing(scene, session_.results()), makeDrawingStyle());
  QStringList rows;
  for (const figure::LabeledTopologyRow& row : figure::buildTopologyDiagram(scene.machine).rows)
    if (!row.summary.empty())
      rows << translateLabel("label.with-value", {{"label", row.name}, {"value", row.summary}});
  setAccessibleDescription(rows.join("; "));
}

} // namespace rafter::ui
