#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/document/sequences.h"
#include "core/figure/roofline/figure_builder.h"

#include <format>

namespace rafter::figure {

// A sequence is at its total flops over its total DRAM bytes, and over its total time. A line joins
// it to each of its kernels.
void addSequences(FigureBuilder& builder, const Results& results) {
  Figure& figure = builder.figure;
  if (figure.units.iterations) return;
  for (const SequenceTotal& total : computeSequenceTotals(builder.scene, results)) {
    if (!total.seconds || total.stages.size() < 2) continue;
    const DataPoint position{total.flops / total.dramBytes, total.flops / *total.seconds / 1e9};
    if (!isPlottable(position)) continue;
    const std::string key = "sequence " + total.name;
    for (const SequenceStage& stage : total.stages)
      if (const Marker* marker = figure.findPrimaryMarker(stage.kernelId);
          marker != nullptr && isPlottable(marker->position))
        figure.links.push_back({std::format("{} kernel {}", key, stage.kernelId),
                                LineStyle::Connector, marker->color, marker->position, position});
    figure.markers.push_back(
        {.key = key,
         .position = position,
         .name = total.name,
         .heading = total.name,
         .details = {translateMessage("marker.total-time", {{"time", *total.seconds}}),
                     figure.units.formatRate(position.y)},
         .seconds = total.seconds});
  }
}

} // namespace rafter::figure
