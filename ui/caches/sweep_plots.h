#pragma once

#include "core/analysis/sweep.h"
#include "ui/caches/cache_view_data.h"

namespace rafter::ui {

// The intensity at each level, and beside or below it the bound with any measured sweep.
Drawing makeSweepPlots(const Sweep& sweep, const CacheViewData& viewData);

} // namespace rafter::ui
