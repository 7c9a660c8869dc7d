#pragma once

#include "core/figure/figure.h"

namespace rafter::figure {

// Interpolates between `from` and `to` by `fraction`. Items are matched by key; a new line rises
// from below, and any other new item fades in.
Figure interpolateFigure(const Figure& from, const Figure& to, double fraction);

// True if the animation from `from` to `to` would be visible.
bool needsAnimation(const Figure& from, const Figure& to);

} // namespace rafter::figure
