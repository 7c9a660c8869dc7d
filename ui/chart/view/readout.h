#pragma once

#include "core/figure/hit_test.h"
#include "ui/theme/drawing.h"

namespace rafter::ui {

// The lines to the axes from `at`, with a ring there.
void paintCrosshair(QPainter& painter, const figure::DisplayList& displayList,
                    figure::PixelPoint position, const Style& style);

// A card of plain text beside `at`. The first line is its heading.
void paintReadout(QPainter& painter, const figure::DisplayList& displayList,
                  figure::PixelPoint position, const std::vector<std::string>& lines,
                  const Style& style);

} // namespace rafter::ui
