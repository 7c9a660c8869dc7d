#include "core/pipeline/report/graph_diagram.h"

#include "core/base/built_in_text.h"
#include "core/base/message.h"

#include <algorithm>
#include <tuple>

namespace rafter::inline pipeline {
namespace {

constexpr int maxBoxes = 14;
constexpr int maxColumns = 7;
constexpr int maxRows = 3;

// A node of the graph after merging each subloop and, in a large body, each operation's copies.
struct MergedNode {
  int node = 0; // its first
  int copies = 0;
  bool critical = false;
  int box = -1;
};

struct MergedEdge {
  const GraphEdge* edge = nullptr;
  bool critical = false;
};

Message describeCycles(double cycles) {
  return makeMessage("common.cycles", {{"count", cycles}});
}

class GraphDiagramBuilder {
public:
  GraphDiagram diagram;

  GraphDiagramBuilder(const ReportContext& reportContext, const LoopSchedule& loop,
                      const std::vector<int>& highlightedEdges)
      : loop_(loop), graph_(loop.graph),
        latencies_(reportContext.latencyModel, reportContext.nest, loop.graph),
        mergedIndexByNode_(loop.graph.nodes.size(), -1) {
    mergeNodes();
    for (const CycleEdge& cycleEdge : listCycleEdges(graph_, highlightedEdges))
      addMergedEdge(cycleEdge.from, *cycleEdge.edge, true);
    if (loop.cause == IiLimiter::Ports)
      for (const int node : loop.ports->nodes)
        mergedNodes_[mergedIndexByNode_[node]].critical = true;
    for (const GraphEdge& edge : graph_.edges)
      if (!edge.isMemoryEdge() && edge.kind != GraphEdge::Kind::Gather)
        addMergedEdge(edge.from, edge, false);
    layOutBoxes();
    addDiagramEdges();
  }

private:
  void mergeNodes() {
    const auto operations = std::ranges::count_if(graph_.nodes, [](const GraphNode& node) {
      return node.kind != GraphNode::Kind::Junction && node.subloop < 0;
    });
    const bool mergesCopies = operations + std::ssize(graph_.subloops) > maxBoxes;
    std::map<std::tuple<const void*, int, int>, int> indices;
    for (int index = 0; index < std::ssize(graph_.nodes); ++index) {
      const GraphNode& node = graph_.nodes[index];
      if (node.kind == GraphNode::Kind::Junction && node.subloop < 0) continue;
      std::tuple<const void*, int, int> key{node.operation, node.range.line,
                                            mergesCopies ? -1 : index};
      if (node.subloop >= 0)
        key = {graph_.subloops[node.subloop].loop, 0, mergesCopies ? -1 : node.subloop};
      const auto [entry, isInserted] =
          indices.try_emplace(key, static_cast<int>(mergedNodes_.size()));
      if (isInserted) mergedNodes_.push_back({.node = index});
      mergedIndexByNode_[index] = entry->second;
      ++mergedNodes_[entry->second].copies;
    }
    for (const GraphEdge& edge : graph_.edges)
      if (graph_.nodes[edge.to].kind == GraphNode::Kind::Junction &&
          graph_.nodes[edge.to].subloop < 0)
        mergedIndexByNode_[edge.to] = mergedIndexByNode_[edge.from];
  }

  void addMergedEdge(int node, const GraphEdge& edge, bool critical) {
    const int from = mergedIndexByNode_[node];
    const int to = mergedIndexByNode_[edge.to];
    if (from < 0 || to < 0) return;
    if (critical) mergedNodes_[from].critical = mergedNodes_[to].critical = true;
    if (from >= to && edge.distance == 0) return;
    const auto [entry, isInserted] = links_.try_emplace({from, to}, MergedEdge{&edge, critical});
    if (!isInserted && critical && edge.distance > entry->second.edge->distance)
      entry->second.edge = &edge;
  }

  bool addBox(int index, int column, int firstRow) {
    MergedNode& mergedNode = mergedNodes_[index];
    int row = firstRow;
    while (occupiedCells_.contains({column, row})) ++row;
    if (row >= maxRows || std::ssize(diagram.boxes) >= maxBoxes) return false;
    const auto [left, right] = std::pair(std::min(column, left_), std::max(column, right_));
    if (right - left > maxColumns) return false;
    std::tie(left_, right_) = std::pair(left, right);
    occupiedCells_.insert({column, row});
    mergedNode.box = static_cast<int>(diagram.boxes.size());
    const GraphNode& node = graph_.nodes[mergedNode.node];
    const double cycles = latencies_.getNodeLatency(mergedNode.node);
    GraphDiagram::DiagramNode box{
        describeBuiltInText(getOperationName(node)),
        makeMessage("common.verbatim", {{"text", getOperationDetail(node)}}),
        describeCycles(cycles), node.range, cycles};
    if (node.subloop >= 0) {
      const Loop& subloop = *graph_.subloops[node.subloop].loop;
      box = {.title = makeMessage("graph.loop"),
             .cost = makeMessage("graph.line", {{"line", subloop.range.line}}),
             .range = subloop.range,
             .subloop = true};
      if (!subloop.inductionVariableName.empty())
        box.detail =
            makeMessage("graph.loop-variable", {{"variable", subloop.inductionVariableName}});
    } else if (node.operation != nullptr && node.operation->access && cycles == 0) {
      box.cost = {};
    } else if (mergedNode.copies > 1) {
      box.title =
          makeMessage("graph.copies", {{"operation", box.title}, {"count", mergedNode.copies}});
    }
    box.critical = mergedNode.critical;
    box.column = column;
    box.row = row;
    diagram.boxes.push_back(std::move(box));
    return true;
  }

  // Lays out the critical nodes in a row; if there are too many, the middle ones share a box.
  void layOutCriticalPath() {
    std::vector<int> line;
    for (int index = 0; index < std::ssize(mergedNodes_); ++index)
      if (mergedNodes_[index].critical) line.push_back(index);
    const int folded = static_cast<int>(line.size()) - (maxColumns - 1);
    int column = 0;
    double foldedCycles = 0;
    for (int step = 0; step < std::ssize(line); ++step) {
      MergedNode& mergedNode = mergedNodes_[line[step]];
      const int foldIndex = folded > 1 ? step - (maxColumns - 2) : -1;
      if (foldIndex <= 0 || foldIndex >= folded) addBox(line[step], column++, 0);
      if (foldIndex < 0 || foldIndex >= folded) continue;
      foldedCycles += latencies_.getNodeLatency(mergedNode.node) * mergedNode.copies;
      GraphDiagram::DiagramNode& box = diagram.boxes.back();
      box.title = makeMessage("graph.folded-count", {{"count", folded}});
      box.detail = makeMessage("graph.folded-operations");
      box.cost = loop_.subloops.empty() ? describeCycles(foldedCycles) : Message();
      box.cycles = foldedCycles;
      mergedNode.box = static_cast<int>(diagram.boxes.size()) - 1;
    }
  }

  // Places every other node next to one that is already placed, while there is space.
  void layOutBoxes() {
    if (loop_.cause != IiLimiter::Ports) layOutCriticalPath();
    for (int seed = static_cast<int>(mergedNodes_.size()) - 1; seed >= 0; --seed) {
      for (std::size_t before = 0; before != diagram.boxes.size();) {
        before = diagram.boxes.size();
        addAdjacentBoxes();
      }
      const bool linked = std::ranges::any_of(links_, [&](const auto& link) {
        return link.first.first == seed && link.first.second != seed;
      });
      if (mergedNodes_[seed].box < 0 && !linked) addBox(seed, right_, 0);
      if (std::ssize(diagram.boxes) >= maxBoxes) break;
    }
    for (GraphDiagram::DiagramNode& box : diagram.boxes) {
      box.column -= left_;
      diagram.columns = std::max(diagram.columns, box.column + 1);
      diagram.rows = std::max(diagram.rows, box.row + 1);
    }
    for (const MergedNode& mergedNode : mergedNodes_)
      if (mergedNode.box < 0)
        diagram.omittedCount += graph_.nodes[mergedNode.node].subloop < 0 ? mergedNode.copies : 1;
  }

  void addAdjacentBoxes() {
    for (const auto& [ends, link] : links_) {
      const int from = mergedNodes_[ends.first].box;
      const int to = mergedNodes_[ends.second].box;
      if ((from < 0) == (to < 0)) continue;
      const GraphDiagram::DiagramNode& anchor = diagram.boxes[std::max(from, to)];
      const int row = anchor.row;
      const int column = anchor.column + (from < 0 ? -1 : 1);
      const int mergedNode = from < 0 ? ends.first : ends.second;
      if (!addBox(mergedNode, column, row)) addBox(mergedNode, column, 0);
    }
  }

  void addDiagramEdges() {
    std::set<std::pair<int, int>> drawn;
    for (const bool critical : {true, false})
      for (const auto& [ends, link] : links_) {
        const int from = mergedNodes_[ends.first].box;
        const int to = mergedNodes_[ends.second].box;
        const GraphEdge& edge = *link.edge;
        if (link.critical != critical || from < 0 || to < 0 || (from == to && edge.distance == 0) ||
            !drawn.insert({from, to}).second)
          continue;
        Message label;
        if (edge.distance > 0)
          label = makeMessage(edge.isAssumed ? "graph.assumed-edge" : "graph.edge",
                              {{"variable", edge.carrier}, {"distance", edge.distance}});
        if (const double wait = latencies_.getEdgeDelay(edge); wait > 0 && edge.distance > 0)
          label =
              makeMessage("graph.delayed-edge", {{"edge", label}, {"delay", describeCycles(wait)}});
        // Only the critical cycle gets arcs. Another carried value is named in the box that needs
        // it.
        if (!critical && edge.distance > 0) {
          if (!graph_.nodes[edge.to].is(Operation::Kind::Load))
            diagram.boxes[to].detail = makeMessage("graph.carried-value", {{"edge", label}});
          label = {};
        }
        if (critical || from != to)
          diagram.links.push_back({from, to, label, critical, edge.isAssumed});
      }
  }

  const LoopSchedule& loop_;
  const DependenceGraph& graph_;
  GraphLatencies latencies_;
  std::vector<MergedNode> mergedNodes_;
  std::vector<int> mergedIndexByNode_;
  std::map<std::pair<int, int>, MergedEdge> links_;
  std::set<std::pair<int, int>> occupiedCells_;
  int left_ = 0;
  int right_ = 0;
};

Message describeCriticalCycle(const ReportContext& reportContext, const LoopSchedule& loop) {
  const CriticalCycle& cycle = *loop.cycle;
  return makeMessage(reportContext.latencyModel.isFpga ? "graph.fpga-cycle" : "graph.cpu-cycle",
                     {{"latency", describeCycles(cycle.latency)},
                      {"distance", cycle.distance},
                      {"count", loop.ii}});
}

} // namespace

GraphDiagram buildGraphDiagram(const ReportContext& reportContext, const LoopSchedule& loop) {
  std::vector<int> highlightedEdges;
  Message caption = makeMessage("graph.no-cycle");
  if (loop.cause == IiLimiter::Ports) {
    caption = makeMessage(
        "graph.ports",
        {{"accesses", loop.ports->nodes.size()}, {"count", loop.ports->ports}, {"ii", loop.ii}});
  } else if (!loop.regions.empty() &&
             (!isRecurrenceBound(loop) ||
              isLimitedBySerialRegion(loop, reportContext.getLoopTotals(loop)))) {
    highlightedEdges = loop.regions.front().edges;
    caption = makeMessage("graph.serial-region");
  } else if (loop.cycle) {
    highlightedEdges = loop.cycle->edges;
    caption = loop.cause == IiLimiter::Subloop ? makeMessage("graph.short-cycle")
                                               : describeCriticalCycle(reportContext, loop);
  } else if (!reportContext.latencyModel.isFpga || reportContext.kernel.ndRange) {
    caption = makeMessage("graph.no-limit");
  }
  GraphDiagram diagram = GraphDiagramBuilder(reportContext, loop, highlightedEdges).diagram;
  diagram.caption = std::move(caption);
  return diagram;
}

} // namespace rafter::inline pipeline
