#include "core/machine/topology_layout.h"

#include "core/base/join.h"
#include "core/base/message.h"
#include "core/base/number_format.h"

#include <algorithm>
#include <format>
#include <map>

namespace rafter::inline machine {
namespace {

using BoxesByObjectType = std::map<TopologyObjectType, std::vector<TopologyBox>>;

TopologyBox layOutSubtree(const Topology& node, int first, BoxesByObjectType& boxes) {
  TopologyBox box{node.index, node.bytes, first, first,
                  node.objectType == TopologyObjectType::Thread ? 1 : 0};
  for (const Topology& child : node.children) {
    const TopologyBox inner = layOutSubtree(child, box.endColumn, boxes);
    box.endColumn = inner.endColumn;
    box.threads += inner.threads;
  }
  if (node.objectType == TopologyObjectType::Core || node.children.empty())
    box.endColumn = first + 1;
  if (node.objectType != TopologyObjectType::Machine &&
      node.objectType != TopologyObjectType::Thread)
    boxes[node.objectType].push_back(box);
  return box;
}

void layOutUniformBoxes(std::vector<TopologyBox>& boxes, int columns, int width,
                        std::uint64_t bytes) {
  for (int first = 0; first < columns; first += width)
    boxes.push_back({first / width, bytes, first, std::min(columns, first + width)});
}

} // namespace

TopologyLayout computeTopologyLayout(const Machine& machine, int maxColumns) {
  TopologyLayout layout{.columnCount = std::min(machine.cores, maxColumns)};
  BoxesByObjectType boxes;
  if (machine.topology) {
    layout.columnCount = layOutSubtree(*machine.topology, 0, boxes).endColumn;
  } else {
    layOutUniformBoxes(boxes[TopologyObjectType::NumaNode], layout.columnCount, layout.columnCount,
                       0);
    layOutUniformBoxes(boxes[TopologyObjectType::Core], layout.columnCount, 1, 0);
  }
  // Caches detected by a size sweep are not in the topology.
  for (const Cache& cache : machine.caches)
    if (auto& row = boxes[getTopologyObjectType(cache.level)]; row.empty())
      layOutUniformBoxes(row, layout.columnCount, std::max(1, cache.sharedByCores), cache.bytes);
  for (auto& [objectType, row] : boxes) layout.rows.push_back({objectType, std::move(row)});
  return layout;
}

std::string formatTopologyRow(const TopologyRow& row) {
  if (row.objectType == TopologyObjectType::Package)
    return translateMessage("figure.packages", {{"count", row.boxes.size()}});
  if (row.objectType == TopologyObjectType::Core) {
    std::size_t threads = 0;
    for (const TopologyBox& box : row.boxes) threads += box.threads;
    const Message cores = makeMessage("machine.cores", {{"count", row.boxes.size()}});
    return threads > row.boxes.size() ? translateMessage("figure.cores-and-threads",
                                                         {{"cores", cores}, {"count", threads}})
                                      : formatMessage(cores);
  }
  if (row.objectType == TopologyObjectType::NumaNode)
    return row.boxes.size() > 1
               ? translateMessage("figure.numa-nodes", {{"count", row.boxes.size()}})
               : "";
  std::map<std::uint64_t, int, std::greater<>> counts;
  for (const TopologyBox& box : row.boxes) ++counts[box.bytes];
  std::vector<std::string> groups;
  groups.reserve(counts.size());
  for (const auto& [bytes, count] : counts)
    groups.push_back((row.boxes.size() > 1 ? std::format("{} × ", count) : "") +
                     formatCapacity(bytes));
  return join(groups, ", ");
}

} // namespace rafter::inline machine
