#include "ui/pipeline/graph_view.h"

#include "ui/chart/plot.h"
#include "ui/theme/translate.h"

namespace rafter::ui {

GraphView::GraphView(Session& session, QWidget* parent)
    : PipelinePanel(session, translateLabel("pipeline.graph"), parent) {
  buildLayout(canvas(), true);
}

void GraphView::updateView() {
  canvas()->setLayoutFunction(
      makeLoopLayout(reportResult(), view().pipelineLoop, figure::layOutDependenceGraph),
      makeDrawingStyle());
}

Drawing makeGraphDrawing(const Scene& scene, const Results& results) {
  return makeDrawing(makeLoopLayout(computeReport(makeReportRequest(scene, results)),
                                    scene.view.pipelineLoop, figure::layOutDependenceGraph));
}

} // namespace rafter::ui
