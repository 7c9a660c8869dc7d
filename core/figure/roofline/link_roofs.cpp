#include "core/figure/roofline/figure_builder.h"

#include "core/base/message.h"

#include <algorithm>
#include <format>

namespace rafter::figure {

// The marker is at the height of the bound, so it touches the link's roof if that binds.
void addLinkMarker(FigureBuilder& builder, const VisibleKernel& visibleKernel, Marker& bound) {
  const Analysis& analysis = visibleKernel.analysis;
  if (!analysis.link) return;
  const LinkRate& link = analysis.link->rate;
  builder.requiredRoofs.links[link.name] = link.gbs;
  const DisplayUnits& units = builder.figure.units;
  const double work = units.iterations ? static_cast<double>(analysis.counts.iterations)
                                       : analysis.flops.value_or(0);
  const DataPoint position{work / analysis.link->bytes, bound.position.y};
  if (!isPlottable(position)) return;
  const std::string label = translateText(link.name) + " " + units.formatIntensityValue(position.x);
  if (position == bound.position) {
    bound.details.push_back(std::format("{} → {}", label, units.formatRate(position.y)));
    return;
  }
  builder.figure.links.push_back(
      {bound.key + " link", LineStyle::Connector, bound.color, position, bound.position});
  builder.figure.markers.push_back(
      {.key = bound.key + " link",
       .kind = Marker::Kind::Level,
       .position = position,
       .color = bound.color,
       .kernel = bound.kernel,
       .name = translateMessage("marker.at-link",
                                {{"name", bound.name}, {"link", translateText(link.name)}}),
       .details = {label}});
}

// A link's roof is drawn only for a kernel that uses it, and rises as high as the DRAM roof.
void addLinkRoofs(FigureBuilder& builder) {
  Figure& figure = builder.figure;
  const RooflineLine* slope = figure.findSlopeLine();
  const double top = slope != nullptr ? slope->endValue : getPeakRate(builder.roofs);
  for (const auto& [name, gbs] : builder.requiredRoofs.links)
    figure.lines.push_back(
        {.key = "link " + name,
         .name = translateText(name),
         .label = std::format("{} {}", translateText(name), figure.units.formatBandwidth(gbs)),
         .lineStyle = LineStyle::SecondRoof,
         .level = MemoryLevel::Dram,
         .value = gbs,
         .endValue = top});
}

} // namespace rafter::figure
