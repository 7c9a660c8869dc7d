#pragma once

#include "core/figure/figure.h"
#include "core/figure/layout/frame.h"
#include "core/figure/layout/labels.h"

namespace rafter::figure {

DisplayList buildDisplayList(const Figure& figure, const LayoutContext& canvas,
                             LabelPlacementCache& placementCache);

// Returns the label requests for a display list that contains the figure's lines and markers.
std::vector<LabelRequest> buildLabelRequests(const Figure& figure, const DisplayList& displayList,
                                             const TextLayouter& textLayouter);

} // namespace rafter::figure
