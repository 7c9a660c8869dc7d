#pragma once

#include "core/figure/layout/primitives.h"

#include <vector>

namespace rafter::ui {

// A paint device that also implements this receives the hotspots of what makeDrawing paints on it.
class HotspotSink {
public:
  virtual ~HotspotSink() = default;
  virtual void addHotspots(const std::vector<figure::Hotspot>& hotspots) = 0;
};

} // namespace rafter::ui
