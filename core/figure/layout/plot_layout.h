#pragma once

#include "core/figure/layout/frame.h"
#include "core/figure/plot.h"

namespace rafter::figure {

DisplayList buildDisplayList(const Plot& plot, const LayoutContext& canvas);

} // namespace rafter::figure
