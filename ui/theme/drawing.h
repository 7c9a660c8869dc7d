#pragma once

#include "ui/theme/style.h"

#include <QPainter>
#include <QRectF>

#include <functional>

namespace rafter::ui {

// A function that paints into any rectangle: one renderer for the screen and every export. It owns
// its data, keeps the locale that it was made in, and leaves the background to the caller.
using Drawing = std::function<void(QPainter& painter, const QRectF& area, const Style& style)>;

} // namespace rafter::ui
