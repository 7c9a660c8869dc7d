#pragma once

#include "ui/theme/detail_page.h"
#include "ui/theme/widgets.h"

class QPushButton;

namespace rafter::ui {

// One core's bandwidth against the size of its data: the curve of a thorough probe or, without
// one, a step for each level that has a figure.
Drawing makePlateausDrawing(const Scene& scene, const Results& results);

class PlateausView : public DetailPage {
public:
  explicit PlateausView(Session& session, QWidget* parent = nullptr);

private:
  void refresh() override;

  DrawingWidget* drawingWidget_;
  QPushButton* measure_;
};

} // namespace rafter::ui
