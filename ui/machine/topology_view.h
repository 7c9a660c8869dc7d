#pragma once

#include "ui/theme/detail_page.h"
#include "ui/theme/widgets.h"

namespace rafter::ui {

// Memory, caches and cores, each box over the cores that it serves, with each level's roof.
Drawing makeTopologyDrawing(const Scene& scene, const Results& results);

class TopologyView : public DetailPage {
public:
  explicit TopologyView(Session& session, QWidget* parent = nullptr);

private:
  void refresh() override;

  DrawingWidget* drawingWidget_;
};

} // namespace rafter::ui
