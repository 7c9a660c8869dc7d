#pragma once

#include "core/figure/layout/frame.h"
#include "core/machine/topology_layout.h"

#include <string>
#include <vector>

namespace rafter::figure {

struct LabeledTopologyRow {
  TopologyRow layoutRow;
  std::string name;     // "L2"
  std::string summary;  // "12 × 1 MiB"
  std::string roofText; // "480 GB/s", or empty
};

struct TopologyDiagram {
  std::string title;
  std::vector<LabeledTopologyRow> rows; // outermost first
  int columnCount = 0;
};

TopologyDiagram buildTopologyDiagram(const Machine& machine);

// Packages, caches and cores, each as a box that spans its cores, with each level's roof.
DisplayList layOutTopology(const TopologyDiagram& diagram, const LayoutContext& context);

} // namespace rafter::figure
