#pragma once

#include "core/figure/layout/frame.h"
#include "core/figure/plot.h"
#include "ui/theme/drawing.h"

namespace rafter::ui {

// Returns a drawing that calls `layOut` for its area and paints the display list.
Drawing makeDrawing(figure::LayoutFunction layOut);

// Uses the roofline's axes, fonts and label placement.
Drawing makePlotDrawing(figure::Plot plot);

} // namespace rafter::ui
