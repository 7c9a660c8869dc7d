#pragma once

#include "core/figure/figure.h"
#include "core/figure/layout/display_list.h"

// Hit testing, and the tooltip text for each target.
namespace rafter::figure {

struct HitResult {
  HitTarget target;
  std::optional<TextLabel> label; // set if the target's label was hit
};

HitResult hitTest(const DisplayList& displayList, const Figure& figure, PixelPoint position);

// The roofline's own height at this intensity. Null with no roofs.
std::optional<double> evaluateRoofline(const Figure& figure, double intensity);

// A heading, then plain lines: "min(16, 0.5 × 16) = 8 GFLOP/s". Empty if there is nothing to say.
std::vector<std::string> describeIntensity(const Figure& figure, double intensity);
std::vector<std::string> describeTarget(const HitTarget& target, const Figure& figure,
                                        const Scene& scene, const Results& results,
                                        bool isDraggable = true);

// The figure in sentences, for a screen reader.
std::string buildAccessibleSummary(const Figure& figure);

} // namespace rafter::figure
