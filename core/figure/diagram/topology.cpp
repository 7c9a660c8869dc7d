#include "core/figure/diagram/topology.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/diagram/diagram_builder.h"
#include "core/machine/display_names.h"
#include "core/machine/roofs.h"
#include "core/wording/rates.h"

#include <algorithm>

namespace rafter::figure {
namespace {

LabeledTopologyRow makeLabeledTopologyRow(const TopologyRow& layoutRow, const Machine& machine,
                                          const Roofs& roofs) {
  LabeledTopologyRow row{layoutRow, translateMessage("topology.packages"),
                         formatTopologyRow(layoutRow)};
  for (const MemoryLevel level : allLevels) {
    if (getTopologyObjectType(level) != layoutRow.objectType) continue;
    row.name = getLevelName(level);
    if (const auto& roof = roofs.bandwidth[level]) row.roofText = formatByteRate(roof->gbs);
  }
  if (layoutRow.objectType != TopologyObjectType::Core) return row;
  const bool isSingleUnit = machine.cores == 1 && !machine.topology;
  row.name = translateMessage(isSingleUnit ? "topology.compute" : "topology.cores");
  if (isSingleUnit) row.summary = translateMessage("topology.single-unit");
  if (roofs.compute) row.roofText = formatFlopRate(roofs.compute->gflops);
  return row;
}

// Returns the alternative labels of a box, longest first.
std::vector<std::string> listBoxLabels(TopologyObjectType objectType, int index,
                                       std::uint64_t bytes) {
  const std::string number = std::to_string(index);
  if (objectType == TopologyObjectType::Package)
    return {translateMessage("topology.package", {{"number", number}}), number};
  if (objectType == TopologyObjectType::Core)
    return {translateMessage("topology.core", {{"number", number}}), number};
  if (bytes == 0) return {};
  const std::string capacity = formatCapacity(bytes);
  std::string abbreviation = capacity; // "48 KiB" becomes "48K"
  std::erase(abbreviation, ' ');
  if (abbreviation.ends_with("iB")) abbreviation.resize(abbreviation.size() - 2);
  return {capacity, abbreviation};
}

ColorSpec getTopologyColor(TopologyObjectType objectType) {
  if (objectType == TopologyObjectType::Package) return colors::gridLine;
  if (objectType == TopologyObjectType::Core) return makeTint(colors::critical, 0.3);
  const int levelsFromL1 = static_cast<int>(TopologyObjectType::L1) - static_cast<int>(objectType);
  return makeTint(colors::accent, 0.14 + 0.09 * levelsFromL1);
}

class TopologyDiagramLayout : DiagramBuilder {
public:
  TopologyDiagramLayout(const TopologyDiagram& diagram, const LayoutContext& context)
      : DiagramBuilder(context, context.scale), diagram_(diagram),
        area_(context.area.adjusted(scaleLength(10), 2, -scaleLength(10), -4)) {}

  DisplayList build() {
    const double minRowHeight = scaleLength(baseRowHeight);
    // The outermost rows and the cores are kept if not all rows fit.
    std::vector<LabeledTopologyRow> rows = diagram_.rows;
    while (rows.size() > 2 && static_cast<double>(rows.size()) * minRowHeight > area_.height())
      rows.erase(rows.end() - 2);
    const double rowCount = std::max(1.0, static_cast<double>(rows.size()));
    std::vector<TextRow> title =
        wrapText(diagram_.title, {baseFontSize, colors::muted}, area_.width());
    if (measureTextHeight(title) + scaleLength(4) + rowCount * minRowHeight > area_.height())
      title.clear();
    const double titleHeight = title.empty() ? 0 : measureTextHeight(title) + scaleLength(4);
    const double rowHeight = std::min((area_.height() - titleHeight) / rowCount, scaleLength(80));
    const double top = area_.center().y - (titleHeight + rowCount * rowHeight) / 2;
    addTextRows(makeRect(area_.left, top, area_.width(), titleHeight), std::move(title));

    fontSize_ = std::clamp(std::min(0.42 * rowHeight, area_.width() / 36) / scaleLength(1),
                           baseFontSize, 16.0);
    const TextStyle boldStyle{fontSize_, colors::text, true};
    const TextStyle summaryStyle{fontSize_, colors::muted};
    const double gap = scaleLength(10);
    const double nameWidth = measureColumn(&LabeledTopologyRow::name, boldStyle) + gap;
    double summaryWidth = measureColumn(&LabeledTopologyRow::summary, summaryStyle);
    if (summaryWidth > area_.width() / 3) summaryWidth = 0;
    const double roofWidth = measureColumn(&LabeledTopologyRow::roofText, boldStyle) + gap;
    Rect rect = makeRect(area_.left, top + titleHeight, area_.width(), rowHeight);
    for (const LabeledTopologyRow& row : rows) {
      addText(rect, row.name, boldStyle);
      addText(makeRect(rect.left + nameWidth, rect.top, summaryWidth, rowHeight), row.summary,
              summaryStyle);
      addText(rect, row.roofText, boldStyle, Alignment::Right);
      const Rect boxArea = rect.adjusted(nameWidth + summaryWidth + gap, 0, -roofWidth, 0);
      for (const TopologyBox& box : row.layoutRow.boxes)
        addBox(row.layoutRow.objectType, box, boxArea);
      rect = rect.translated({0, rowHeight});
    }
    return takeDisplayList();
  }

private:
  double measureColumn(std::string LabeledTopologyRow::* column, const TextStyle& style) const {
    double width = 0;
    for (const LabeledTopologyRow& row : diagram_.rows)
      width = std::max(width, measureText(row.*column, style));
    return width;
  }

  // `boxArea` is the area of all the boxes in the row.
  void addBox(TopologyObjectType objectType, const TopologyBox& box, const Rect& boxArea) {
    const double columnWidth = boxArea.width() / diagram_.columnCount;
    const Rect rect = makeRect(boxArea.left + box.firstColumn * columnWidth, boxArea.top,
                               (box.endColumn - box.firstColumn) * columnWidth, boxArea.height())
                          .inset(std::min(scaleLength(1.5), columnWidth / 8), scaleLength(2));
    addRect({rect, getTopologyColor(objectType), std::min(scaleLength(4), rect.width() / 4)});
    if (objectType == TopologyObjectType::Core && box.threads > 1)
      addThreadMarkers(box.threads, rect);
    if (diagram_.columnCount == 1 && box.bytes == 0) return;
    // The highest index is measured, so that all the boxes in a row have the same form of label.
    const auto longestLabels = listBoxLabels(objectType, diagram_.columnCount - 1, box.bytes);
    for (std::size_t index = 0; index < longestLabels.size(); ++index)
      if (measureText(longestLabels[index], {fontSize_}) + 2 <= rect.width()) {
        addText(rect, listBoxLabels(objectType, box.index, box.bytes)[index], {fontSize_},
                Alignment::Center);
        return;
      }
  }

  // One marker along the bottom of `coreRect` for each hardware thread.
  void addThreadMarkers(int threadCount, const Rect& coreRect) {
    const double pitch = coreRect.width() * 0.8 / threadCount;
    for (int index = 0; index < threadCount && pitch > 1.5; ++index)
      addRect({makeRect(coreRect.left + coreRect.width() * 0.1 + pitch * (index + 0.15),
                        coreRect.bottom - scaleLength(3.5), pitch * 0.7, scaleLength(2)),
               colors::critical});
  }

  const TopologyDiagram& diagram_;
  Rect area_;
  double fontSize_ = 0;
};

} // namespace

TopologyDiagram buildTopologyDiagram(const Machine& machine) {
  const Roofs roofs = selectRoofs(machine, Precision::Any, machine.cores);
  const TopologyLayout layout = computeTopologyLayout(machine);
  TopologyDiagram diagram{.title = translateText(machine.name), .columnCount = layout.columnCount};
  for (const TopologyRow& row : layout.rows)
    if (row.objectType != TopologyObjectType::Package || row.boxes.size() > 1)
      diagram.rows.push_back(makeLabeledTopologyRow(row, machine, roofs));
  if (layout.columnCount < machine.cores)
    diagram.title = translateMessage("topology.first-cores",
                                     {{"title", diagram.title}, {"count", layout.columnCount}});
  if (roofs.compute && roofs.compute->precision != Precision::Any)
    diagram.title = translateMessage(
        "topology.roof-mode",
        {{"title", diagram.title}, {"mode", describeComputeMode(roofs.compute->mode())}});
  return diagram;
}

DisplayList layOutTopology(const TopologyDiagram& diagram, const LayoutContext& context) {
  return TopologyDiagramLayout(diagram, context).build();
}

} // namespace rafter::figure
