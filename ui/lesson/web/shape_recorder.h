#pragma once

#include "core/figure/layout/primitives.h"
#include "ui/lesson/web/page_tables.h"
#include "ui/theme/drawing.h"

#include <vector>

namespace rafter::ui {

struct RecordedDrawing {
  std::vector<std::size_t> shapeRuns; // pairs of a first index in PageTable::Shapes and a count
  std::vector<figure::Hotspot> hotspots;
};

// Paints `drawing`, and stores each path and text as the attributes of one SVG element. Unlike
// QSvgGenerator's output, these can be shared between drawings and animation frames.
RecordedDrawing recordDrawing(const Drawing& drawing, QSizeF size, const Style& style,
                              PageTables& tables);

} // namespace rafter::ui
