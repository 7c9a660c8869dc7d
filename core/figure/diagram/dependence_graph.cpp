#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/diagram/diagram_builder.h"
#include "core/figure/diagram/pipeline.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <iterator>
#include <set>
#include <span>

namespace rafter::figure {
namespace {

using DiagramNode = GraphDiagram::DiagramNode;
using DiagramEdge = GraphDiagram::DiagramEdge;

constexpr double arcSpacing = 20; // in pixels at scale 1

struct GraphDetailLevel {
  bool isVertical = false;      // data flow downwards
  bool isCriticalOnly = false;  // the other nodes are omitted
  bool requiresOperands = true; // otherwise a node omits its `detail` if that does not fit
  bool isFolded = false;        // the middle of the critical path is one node
  bool hasNodes = true;
};

constexpr auto graphDetailLevels = std::to_array<GraphDetailLevel>(
    {{},
     {.isVertical = true},
     {.requiresOperands = false},
     {.isCriticalOnly = true},
     {.isVertical = true, .isCriticalOnly = true},
     {.isCriticalOnly = true, .requiresOperands = false},
     {.isVertical = true, .isCriticalOnly = true, .requiresOperands = false},
     {.isCriticalOnly = true, .requiresOperands = false, .isFolded = true},
     {.hasNodes = false}});

// Labeled edges are drawn as arcs above the nodes, on up to two levels.
bool isArcEdge(const DiagramEdge& edge) {
  return !edge.label.empty();
}

// Returns `graph` reduced to its critical nodes, or to its first row if it has none.
GraphDiagram extractCriticalSubgraph(const GraphDiagram& graph) {
  const bool hasCriticalNode = std::ranges::any_of(graph.boxes, &DiagramNode::critical);
  GraphDiagram subgraph{.omittedCount = graph.omittedCount, .caption = graph.caption};
  std::vector<int> newIndices;
  newIndices.reserve(graph.boxes.size());
  std::set<int> columns;
  std::set<int> rows;
  for (const DiagramNode& node : graph.boxes) {
    const bool isKept = hasCriticalNode ? node.critical : node.row == 0;
    newIndices.push_back(isKept ? static_cast<int>(subgraph.boxes.size()) : -1);
    if (!isKept) {
      ++subgraph.omittedCount;
      continue;
    }
    subgraph.boxes.push_back(node);
    columns.insert(node.column);
    rows.insert(node.row);
  }
  for (DiagramNode& node : subgraph.boxes) {
    node.column = static_cast<int>(std::distance(columns.begin(), columns.find(node.column)));
    node.row = static_cast<int>(std::distance(rows.begin(), rows.find(node.row)));
  }
  subgraph.columns = static_cast<int>(columns.size());
  subgraph.rows = static_cast<int>(rows.size());
  for (DiagramEdge edge : graph.links) {
    edge.from = newIndices[edge.from];
    edge.to = newIndices[edge.to];
    if (edge.from >= 0 && edge.to >= 0) subgraph.links.push_back(std::move(edge));
  }
  return subgraph;
}

// Returns `graph`, a critical subgraph, with all nodes but the first and the last merged into one.
GraphDiagram foldCriticalPath(const GraphDiagram& graph) {
  if (graph.boxes.size() <= 3 || graph.rows != 1) return graph;
  const auto getFoldedIndex = [&](int index) {
    const int column = graph.boxes[index].column;
    return column == graph.columns - 1 ? 2 : std::min(column, 1);
  };
  GraphDiagram folded{.boxes = std::vector<DiagramNode>(3),
                      .columns = 3,
                      .rows = 1,
                      .omittedCount = graph.omittedCount,
                      .caption = graph.caption};
  for (int index = 0; index < std::ssize(graph.boxes); ++index)
    folded.boxes[getFoldedIndex(index)] = graph.boxes[index];
  folded.boxes[1] = {.title = makeMessage("graph.folded-other"),
                     .detail = makeMessage("graph.folded-operations"),
                     .range = folded.boxes[1].range,
                     .critical = folded.boxes[1].critical,
                     .column = 1};
  folded.boxes[2].column = 2;
  for (DiagramEdge edge : graph.links) {
    edge.from = getFoldedIndex(edge.from);
    edge.to = getFoldedIndex(edge.to);
    if (edge.from != edge.to || isArcEdge(edge)) folded.links.push_back(std::move(edge));
  }
  return folded;
}

// Returns the point of the cubic Bézier curve `points` that is `distanceFromEnd` before its end.
PixelPoint findPointBeforeEnd(std::span<const PixelPoint, 4> points, double distanceFromEnd) {
  constexpr int stepCount = 200;
  for (int step = 1; step < stepCount; ++step) {
    const double s = 1.0 * step / stepCount;
    const double t = 1 - s;
    const PixelPoint point = points[0] * (s * s * s) + points[1] * (3 * s * s * t) +
                             points[2] * (3 * s * t * t) + points[3] * (t * t * t);
    if (const PixelPoint offset = point - points[3]; length(offset) >= distanceFromEnd)
      return points[3] + normalize(offset) * distanceFromEnd;
  }
  return points[0];
}

// Nodes and edges are positioned in graph coordinates, in which data flow along x. A vertical
// layout transposes them.
class DependenceGraphLayout : DiagramBuilder {
public:
  DependenceGraphLayout(const GraphDiagram& graph, const GraphDetailLevel& level,
                        const LayoutContext& context, double scale)
      : DiagramBuilder(context, scale), graph_(graph), level_(level),
        area_(context.area.inset(scaleLength(6), scaleLength(2))) {
    for (const DiagramEdge& edge : graph.links)
      if (isArcEdge(edge)) arcs_.push_back(&edge);
    std::ranges::sort(arcs_, {}, [&](const DiagramEdge* edge) {
      return std::pair(std::abs(getNode(edge->from).column - getNode(edge->to).column), edge);
    });
  }

  LayoutAttempt build(const std::string& title) {
    addHeading(title);
    if (!level_.hasNodes) return {takeDisplayList(), area_.height() >= 0};
    if (!positionNodes()) return {takeDisplayList(), false};
    for (const bool isCritical : {false, true})
      for (const DiagramEdge& edge : graph_.links)
        if (edge.critical == isCritical) addEdge(edge);
    bool fits = std::ranges::all_of(graph_.boxes,
                                    [this](const DiagramNode& node) { return addNode(node); });
    std::ranges::sort(edgeLabels_, {}, [](const auto& label) { return label.first.x; });
    for (const auto& [center, edge] : edgeLabels_) fits &= addEdgeLabel(center, *edge);
    return {takeDisplayList(), fits};
  }

private:
  static ColorSpec getColor(bool isCritical) {
    return isCritical ? colors::critical : colors::muted;
  }
  static TextStyle getLabelStyle(const DiagramEdge& edge) {
    return {baseFontSize, getColor(edge.critical), edge.critical};
  }

  const DiagramNode& getNode(int index) const { return graph_.boxes[index]; }
  Rect getNodeRect(const DiagramNode& node) const {
    return makeRect(origin_.x + node.column * pitch_.x, origin_.y + node.row * pitch_.y,
                    nodeSize_.x, nodeSize_.y);
  }

  // These convert between graph coordinates and pixels, in either direction.
  PixelPoint transpose(PixelPoint point) const {
    return level_.isVertical ? PixelPoint{point.y, point.x} : point;
  }
  Rect transpose(const Rect& rect) const {
    return level_.isVertical ? Rect{rect.top, rect.left, rect.bottom, rect.right} : rect;
  }

  // Removes the heading's rows from the top of `area_`.
  void addHeading(const std::string& title) {
    const bool hasCriticalCycle = std::ranges::any_of(graph_.boxes, &DiagramNode::critical);
    std::vector<std::pair<std::string, TextStyle>> parts{
        {title, {baseFontSize, colors::text, true}},
        {formatMessage(graph_.caption), {baseFontSize, getColor(hasCriticalCycle)}}};
    if (graph_.omittedCount > 0 && level_.hasNodes)
      parts.emplace_back(translateMessage("graph.omitted-nodes", {{"count", graph_.omittedCount}}),
                         TextStyle{baseFontSize, colors::muted});
    std::vector<TextRow> rows;
    std::vector<double> widths;
    for (const auto& [text, style] : parts)
      for (TextRow& row : wrapText(text, style, area_.width())) {
        widths.push_back(row.width);
        rows.push_back(std::move(row));
      }
    const FlowLayout flow = computeFlowLayout(widths, area_.width());
    for (std::size_t index = 0; index < rows.size(); ++index)
      addTextRows(flow.itemRects[index].translated({area_.left, area_.top}), {rows[index]});
    area_.top += flow.height;
  }

  // Returns false if the area has no space for nodes.
  bool positionNodes() {
    const double arcLevelCount = std::min(static_cast<double>(arcs_.size()), 2.0);
    double arcMargin = scaleLength(arcs_.empty() ? 2 : arcSpacing * arcLevelCount + 15);
    if (level_.isVertical && !arcs_.empty()) {
      labelColumnWidth_ = 0.3 * area_.width();
      arcMargin = labelColumnWidth_ + scaleLength(arcSpacing * arcLevelCount + 2);
    }
    const Rect nodeArea = transpose(area_).adjusted(level_.isVertical ? scaleLength(3) : 0,
                                                    arcMargin, 0, -scaleLength(6));
    const double rowCount = std::max(graph_.rows, 1);
    const double columnCount = std::max(graph_.columns, 1);
    const PixelPoint gap{scaleLength(18), scaleLength(9)};
    const PixelPoint maxNodeSize = transpose(PixelPoint{scaleLength(150), scaleLength(66)});
    pitch_ = {std::min((nodeArea.width() + gap.x) / columnCount, maxNodeSize.x + scaleLength(40)),
              std::min((nodeArea.height() + gap.y) / rowCount, maxNodeSize.y + scaleLength(30))};
    nodeSize_ = {std::min(pitch_.x - gap.x, maxNodeSize.x),
                 std::min(pitch_.y - gap.y, maxNodeSize.y)};
    origin_ =
        nodeArea.center() -
        (PixelPoint{(columnCount - 1) * pitch_.x, (rowCount - 1) * pitch_.y} + nodeSize_) * 0.5;
    return nodeSize_.x > 0 && nodeSize_.y > 0;
  }

  // Returns a Bézier path up from `from`, along the edge's level and down to `to`, and records the
  // position of the edge's label.
  std::vector<PixelPoint> routeArc(const DiagramEdge& edge, const Rect& from, const Rect& to) {
    const PixelPoint start{from.center().x + nodeSize_.x * 0.28, from.top};
    const PixelPoint end{to.center().x - nodeSize_.x * 0.28, to.top};
    const auto level = static_cast<double>((std::ranges::find(arcs_, &edge) - arcs_.begin()) % 2);
    const double y = start.y - (level + 0.85) * scaleLength(arcSpacing);
    const PixelPoint horizontal{std::copysign(scaleLength(8), end.x - start.x), 0};
    const PixelPoint vertical{0, scaleLength(6)};
    std::vector<PixelPoint> path{start};
    // Appends a line to `corner + before`, and a quadratic curve from there to `corner + after`.
    const auto appendCorner = [&](PixelPoint corner, PixelPoint before, PixelPoint after) {
      path.insert(path.end(),
                  {path.back(), corner + before, corner + before, corner + before * (1.0 / 3),
                   corner + after * (1.0 / 3), corner + after});
    };
    appendCorner({start.x, y}, vertical, horizontal);
    appendCorner({end.x, y}, horizontal * -1, vertical);
    path.insert(path.end(), {path.back(), end, end});
    const bool isLabelAbove =
        !level_.isVertical &&
        std::abs(end.x - start.x) <
            measureText(formatMessage(edge.label), getLabelStyle(edge)) + scaleLength(30);
    edgeLabels_.emplace_back(
        PixelPoint{(start.x + end.x) / 2, y - (isLabelAbove ? scaleLength(10) : 0)}, &edge);
    return path;
  }

  // Returns the four points of one cubic Bézier curve.
  std::vector<PixelPoint> routeCurve(const DiagramEdge& edge, const Rect& from,
                                     const Rect& to) const {
    const int columnDelta = getNode(edge.to).column - getNode(edge.from).column;
    const int rowDelta = getNode(edge.to).row - getNode(edge.from).row;
    if (rowDelta == 0 && columnDelta != 1) { // passes below the nodes in between
      const PixelPoint start{from.center().x, from.bottom};
      const PixelPoint end{to.center().x - nodeSize_.x * 0.3, to.bottom};
      const PixelPoint controlOffset{0, scaleLength(9)};
      return {start, start + controlOffset, end + controlOffset, end};
    }
    if (columnDelta <= 0) {
      const PixelPoint start{from.center().x, rowDelta > 0 ? from.bottom : from.top};
      const PixelPoint end{to.center().x, rowDelta > 0 ? to.top : to.bottom};
      const PixelPoint controlOffset{0, std::copysign(pitch_.y - nodeSize_.y, rowDelta)};
      return {start, start + controlOffset, end - controlOffset, end};
    }
    const PixelPoint start{from.right, from.center().y};
    const PixelPoint end{to.left, to.center().y - std::clamp(rowDelta, -2, 2) * nodeSize_.y * 0.17};
    const PixelPoint controlOffset{(to.left - from.right) / 2, 0};
    return {start, start + controlOffset, end - controlOffset * 1.4, end};
  }

  void addEdge(const DiagramEdge& edge) {
    const Rect from = getNodeRect(getNode(edge.from));
    const Rect to = getNodeRect(getNode(edge.to));
    std::vector<PixelPoint> path =
        isArcEdge(edge) ? routeArc(edge, from, to) : routeCurve(edge, from, to);
    for (PixelPoint& point : path) point = transpose(point);
    StrokeStyle outline{getColor(edge.critical), scaleLength(edge.critical ? 2.2 : 1.1)};
    if (edge.isAssumed) outline.dashPattern = {3, 2};
    addPath({.points = path, .outline = outline, .isBezier = true});
    const double headLength = scaleLength(edge.critical ? 9 : 6.5);
    const PixelPoint base = findPointBeforeEnd(std::span(path).last<4>(), headLength);
    addArrowhead(path.back() + (path.back() - base) * 0.12, base, headLength, outline.color);
  }

  // `center` is in graph coordinates. Returns whether the label fits.
  bool addEdgeLabel(PixelPoint center, const DiagramEdge& edge) {
    const TextStyle style = getLabelStyle(edge);
    if (level_.isVertical) {
      std::vector<TextRow> rows = wrapText(formatMessage(edge.label), style, labelColumnWidth_);
      const double height = measureTextHeight(rows);
      const double top = std::max({center.x - height / 2, area_.top, labelColumnBottom_});
      const double right = origin_.y - scaleLength(arcSpacing * (arcs_.size() > 1 ? 2 : 1) + 2);
      labelColumnBottom_ = top + height + scaleLength(4);
      addTextRows({area_.left, top, right, top + height}, std::move(rows), Alignment::Right);
      return top + height <= area_.bottom &&
             canWrapAtSpaces(formatMessage(edge.label), style, labelColumnWidth_);
    }
    const double width = measureText(formatMessage(edge.label), style) + scaleLength(8);
    if (width > area_.width()) return !level_.requiresOperands;
    const double left =
        std::clamp(center.x - width / 2, area_.left, std::max(area_.left, area_.right - width));
    const Rect rect = makeRect(left, center.y - scaleLength(7.5), width, scaleLength(15));
    addRect({rect, colors::background});
    addText(rect, formatMessage(edge.label), style, Alignment::Center);
    return true;
  }

  // Returns the most complete text of `node` that fits in `size`, or no rows if none does.
  std::vector<TextRow> fitNodeText(const DiagramNode& node, PixelPoint size) const {
    const std::string title = formatMessage(node.title);
    const std::string detail = formatMessage(node.detail);
    const std::string cost = formatMessage(node.cost);
    const std::string shortCost = node.subloop || cost.empty() ? cost : formatNumber(node.cycles);
    const std::string heading = shortCost.empty() ? title : title + " · " + shortCost;
    const std::array styles{TextStyle{baseFontSize, colors::text, true}, TextStyle{},
                            TextStyle{baseFontSize, getColor(node.critical)}};
    std::vector<std::array<std::string, 3>> candidates{{title, detail, cost},
                                                       {heading, detail, ""}};
    if (!level_.requiresOperands)
      candidates.insert(candidates.end(),
                        {{title, "", cost}, {heading, "", ""}, {title, "", shortCost}});
    for (const std::array<std::string, 3>& texts : candidates) {
      std::vector<TextRow> rows;
      bool fits = measureText(texts[0], styles[0]) <= size.x;
      for (std::size_t index = 0; fits && index < texts.size(); ++index) {
        fits = canWrapAtSpaces(texts.at(index), styles.at(index), size.x);
        std::ranges::move(wrapText(texts.at(index), styles.at(index), size.x),
                          std::back_inserter(rows));
      }
      if (fits && measureTextHeight(rows) <= size.y) return rows;
    }
    return {};
  }

  // Returns whether the node's text fits.
  bool addNode(const DiagramNode& node) {
    const Rect rect = transpose(getNodeRect(node));
    std::vector<TextRow> rows =
        fitNodeText(node, {rect.width() - scaleLength(6), rect.height() - scaleLength(2)});
    if (rows.empty()) return false;
    const ColorSpec color = getColor(node.critical);
    const auto addBox = [&](const Rect& bounds) {
      addRect({bounds, makeTint(color, node.critical ? 0.14 : 0.06), scaleLength(6),
               StrokeStyle{color, scaleLength(node.critical ? 2 : 1)}});
    };
    if (node.subloop) addBox(rect.translated({scaleLength(3), scaleLength(3)}));
    addBox(rect);

    addTextRows(rect, std::move(rows), Alignment::Center);
    addHotspot({rect,
                std::format("{} {}: {}", formatMessage(node.title), formatMessage(node.detail),
                            formatMessage(node.cost)),
                {node.range}});
    return true;
  }

  const GraphDiagram& graph_;
  GraphDetailLevel level_;
  Rect area_;                   // in pixels, below the heading
  double labelColumnWidth_ = 0; // left of the arcs, in a vertical layout
  double labelColumnBottom_ = 0;
  PixelPoint pitch_;
  PixelPoint nodeSize_;
  PixelPoint origin_;                    // the top left corner of the node in row 0 and column 0
  std::vector<const DiagramEdge*> arcs_; // shortest first
  std::vector<std::pair<PixelPoint, const DiagramEdge*>> edgeLabels_;
};

} // namespace

DisplayList layOutDependenceGraph(const LoopEntry& loop, const LayoutContext& context) {
  const GraphDiagram criticalSubgraph = extractCriticalSubgraph(loop.graph);
  const GraphDiagram foldedSubgraph = foldCriticalPath(criticalSubgraph);
  return layOutToFit(context, graphDetailLevels.size(), computeFitScale(context, {260, 130}),
                     [&](std::size_t levelIndex, double scale) {
                       const GraphDetailLevel& level = graphDetailLevels.at(levelIndex);
                       // A larger scale would omit more operands.
                       if (!level.requiresOperands && scale > context.scale)
                         return LayoutAttempt{.fits = false};
                       return DependenceGraphLayout(level.isFolded         ? foldedSubgraph
                                                    : level.isCriticalOnly ? criticalSubgraph
                                                                           : loop.graph,
                                                    level, context, scale)
                           .build(formatMessage(loop.getName()));
                     });
}

} // namespace rafter::figure
