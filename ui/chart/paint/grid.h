#pragma once

#include "core/figure/layout/display_list.h"
#include "ui/theme/drawing.h"

#include <memory>

namespace rafter::ui {

// Qt Charts' logarithmic axes, with their grid and tick marks. Tick labels come from the display
// list, since these axes cannot print 1/8.
class ChartGrid {
public:
  ChartGrid();
  ~ChartGrid();
  ChartGrid(const ChartGrid&) = delete;
  ChartGrid& operator=(const ChartGrid&) = delete;

  void paint(QPainter& painter, const figure::DisplayList& displayList, const Style& style);

private:
  struct GridState;
  std::unique_ptr<GridState> state_;
};

} // namespace rafter::ui
