#pragma once

#include "ui/pipeline/pipeline_panel.h"

namespace rafter::ui {

// One loop's dependence graph, with its critical cycle highlighted.
class GraphView : public PipelinePanel {
  Q_OBJECT

public:
  explicit GraphView(Session& session, QWidget* parent = nullptr);

protected:
  void updateView() override;
};

Drawing makeGraphDrawing(const Scene& scene, const Results& results);

} // namespace rafter::ui
