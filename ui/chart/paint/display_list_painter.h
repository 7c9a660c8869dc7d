#pragma once

#include "ui/chart/paint/grid.h"

#include <optional>

namespace rafter::ui {

// Paints a display list on the screen or into any export. It caches state between frames.
class DisplayListPainter {
public:
  void paint(QPainter& painter, const figure::DisplayList& displayList, const Style& style);

private:
  std::optional<ChartGrid> grid_; // created for the first display list that has a grid
};

// Fills the part of `area` that the shaded regions of `displayList` will not cover.
void paintBackground(QPainter& painter, const QRect& area, const figure::DisplayList& displayList,
                     const Style& style);

void paintLabel(QPainter& painter, const figure::TextLabel& label, const Style& style);

} // namespace rafter::ui
