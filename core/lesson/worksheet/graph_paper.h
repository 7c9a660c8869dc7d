#pragma once

#include "core/analysis/analysis.h"
#include "core/figure/layout/frame.h"

namespace rafter::inline lesson {

// Log-log axes to draw a roofline on, and the solution. All values are in the units of the titles.
struct GraphPaper {
  std::string xTitle;
  std::string yTitle;
  AxisRanges axes;
  std::optional<double> peak;
  std::optional<double> bandwidth;
  std::optional<figure::DataPoint> kernelPosition;
};

// The axes span whole decades, and depend only on the machine's roofs. If the kernel lies outside
// them, they grow equally at both ends.
GraphPaper makeGraphPaper(const Analysis& analysis, const Machine& machine, bool countsIterations);

figure::DisplayList layOutGraphPaper(const GraphPaper& paper, bool showsSolution,
                                     const figure::LayoutContext& context);

} // namespace rafter::inline lesson
