#pragma once

#include "ui/theme/drawing.h"

namespace rafter::ui {

// A kernel's colour and shape, as on the chart.
void paintKernelMarker(QPainter& painter, QPointF center, double radius, int kernelId,
                       const Style& style);

} // namespace rafter::ui
