#include "core/pipeline/report/explain.h"

#include "core/base/message.h"
#include "core/dependence/memory_edges.h"

#include <algorithm>
#include <format>
#include <tuple>

namespace rafter::inline pipeline {
namespace {

Message describeAccess(const Operation& access) {
  return makeMessage(access.kind == Operation::Kind::Store ? "dependence.store" : "dependence.load",
                     {{"element", access.text}});
}

Message describeDistances(const DistanceList& list) {
  return makeMessage(!list.secondDistance                       ? "dependence.one-distance"
                     : *list.secondDistance == list.maxDistance ? "dependence.two-distances"
                                                                : "dependence.distance-range",
                     {{"min", list.minDistance},
                      {"max", list.maxDistance},
                      {"second", list.secondDistance.value_or(0)}});
}

void addCriticalPath(const ReportContext& reportContext, const LoopSchedule& loop,
                     LoopEntry& entry) {
  const GraphLatencies latencies(reportContext.latencyModel, reportContext.nest, loop.graph);
  const std::vector<CycleEdge> cycleEdges = listCycleEdges(loop.graph, loop.cycle->edges);
  std::map<std::tuple<const Operation*, int, int>, std::size_t> indices;
  const auto addPathStep = [&](const GraphNode& node, double cycles) {
    if (cycles == 0) return;
    const auto [index, isInserted] = indices.try_emplace(
        {node.operation, node.range.line, node.range.column}, entry.criticalPath.size());
    if (isInserted)
      entry.criticalPath.push_back({getOperationName(node), getOperationDetail(node), node.range});
    PathStep& step = entry.criticalPath[index->second];
    ++step.copies;
    step.cycles += cycles;
    step.share = step.cycles / loop.cycle->latency;
  };
  const GraphEdge* incomingEdge = cycleEdges.back().edge;
  for (const CycleEdge& cycleEdge : cycleEdges) {
    const GraphEdge& edge = *cycleEdge.edge;
    addPathStep(loop.graph.nodes[cycleEdge.from],
                latencies.getSourceLatency(edge) - latencies.getLateOperandSlack(*incomingEdge));
    if (edge.needsSelect)
      addPathStep({.kind = GraphNode::Kind::Select, .range = loop.graph.nodes[edge.to].range},
                  latencies.getEdgeDelay(edge));
    else
      entry.waitShare += latencies.getEdgeDelay(edge) / loop.cycle->latency;
    incomingEdge = &edge;
  }
}

// The memory edge to report: an assumed one first, then a loop-carried one.
std::optional<CycleEdge> selectMemoryEdgeToReport(const DependenceGraph& graph,
                                                  const std::vector<int>& cycle) {
  std::optional<CycleEdge> best;
  const auto rank = [](const CycleEdge& cycleEdge) {
    return std::pair(cycleEdge.edge->isAssumed, cycleEdge.edge->distance > 0);
  };
  for (const CycleEdge& cycleEdge : listCycleEdges(graph, cycle)) {
    const Operation* from = graph.nodes[cycleEdge.from].operation;
    if (cycleEdge.edge->isMemoryEdge() && from != nullptr && from->access &&
        (!best || rank(cycleEdge) >= rank(*best)))
      best = cycleEdge;
  }
  return best;
}

Message explainAssumedDependence(const ReportContext& reportContext, const LoopSchedule& loop,
                                 const Operation& from, const Operation& to, LoopEntry& entry) {
  const std::vector<Array>& arrays = reportContext.nest.arrays;
  if (from.access->array != to.access->array)
    return makeMessage("dependence.assumed-alias", {{"first", arrays[from.access->array].name},
                                                    {"second", arrays[to.access->array].name}});
  const auto isDataDependent = [](const Operation& access) {
    return std::ranges::any_of(access.access->subscripts, [](const Expr& subscript) {
      return containsKind(subscript, Expr::Kind::Data);
    });
  };
  if (isDataDependent(from) || isDataDependent(to))
    return makeMessage("dependence.assumed-indirect");
  entry.trueDistances =
      reportContext.dependenceAnalysis.findDistances(from, to, loop.copy.loop->id);
  if (!entry.trueDistances) return makeMessage("dependence.assumed-irregular");
  return joinSentences(
      {makeMessage("dependence.assumed-no-stride"), describeDistances(*entry.trueDistances)});
}

Message describeCycleRatio(const ReportContext& reportContext, const LoopSchedule& loop) {
  const CriticalCycle& cycle = *loop.cycle;
  if (cycle.distance == 1) return makeMessage("dependence.cycle", {{"latency", cycle.latency}});
  const bool isRounded =
      reportContext.latencyModel.isFpga && loop.ii * cycle.distance != cycle.latency;
  return makeMessage(isRounded ? "dependence.cycle-ratio-rounded" : "dependence.cycle-ratio",
                     {{"latency", cycle.latency}, {"distance", cycle.distance}, {"ii", loop.ii}});
}

void explainCycle(const ReportContext& reportContext, const LoopSchedule& loop, LoopEntry& entry) {
  const CriticalCycle& cycle = *loop.cycle;
  entry.variable = cycle.variable;
  entry.isAssumed = cycle.isAssumed;
  addCriticalPath(reportContext, loop, entry);
  entry.headline =
      makeMessage(cycle.throughMemory && cycle.isAssumed ? "loop.memory-dependence-assumed"
                  : cycle.throughMemory                  ? "loop.memory-dependence"
                  : cycle.isAssumed                      ? "loop.data-dependence-assumed"
                                                         : "loop.data-dependence",
                  {{"variable", cycle.variable}});
  LoopFinding finding;
  if (const std::optional<CycleEdge> cycleEdge =
          selectMemoryEdgeToReport(loop.graph, cycle.edges)) {
    const Operation& from = *loop.graph.nodes[cycleEdge->from].operation;
    const Operation& to = *loop.graph.nodes[cycleEdge->edge->to].operation;
    finding = {.text = joinSentences(
                   {makeMessage("dependence.carried-access",
                                {{"access", describeAccess(to)}, {"source", describeAccess(from)}}),
                    describeCycleRatio(reportContext, loop),
                    cycleEdge->edge->isAssumed
                        ? explainAssumedDependence(reportContext, loop, from, to, entry)
                        : Message()}),
               .ranges = {to.range, from.range}};
  } else {
    finding.text =
        joinSentences({makeMessage("dependence.carried-variable", {{"variable", cycle.variable}}),
                       describeCycleRatio(reportContext, loop)});
    for (const PathStep& step : entry.criticalPath) finding.ranges.push_back(step.range);
  }
  entry.findings.push_back(std::move(finding));
}

void explainPorts(const ReportContext& reportContext, const LoopSchedule& loop, LoopEntry& entry) {
  const PortUsage& use = *loop.ports;
  entry.variable = reportContext.nest.arrays[use.array].name;
  entry.headline = makeMessage("loop.ports", {{"array", entry.variable}});
  LoopFinding finding{.text = makeMessage("dependence.ports", {{"accesses", use.nodes.size()},
                                                               {"array", entry.variable},
                                                               {"count", use.ports},
                                                               {"ii", loop.ii}})};
  std::set<const Operation*> seen;
  for (const int node : use.nodes)
    if (seen.insert(loop.graph.nodes[node].operation).second)
      finding.ranges.push_back(loop.graph.nodes[node].range);
  entry.findings.push_back(std::move(finding));
}

void explainRegion(const ReportContext& reportContext, const LoopSchedule& loop,
                   const SerialRegion& region, LoopEntry& entry) {
  RegionEntry regionEntry{.variable = region.variable, .isAssumed = region.isAssumed};
  std::vector<int> lines;
  for (const int index : region.subloops) {
    const Loop& subloop = *loop.subloops[index].copy.loop;
    if (std::ranges::count(regionEntry.loops, subloop.range) > 0) continue; // a copy of one
    regionEntry.loops.push_back(subloop.range);
    lines.push_back(subloop.range.line);
  }
  if (std::ranges::any_of(entry.regions, [&](const RegionEntry& old) {
        return old.variable == regionEntry.variable && old.loops == regionEntry.loops;
      }))
    return;

  LoopFinding finding{
      .kind = LoopFinding::Kind::Region,
      .text =
          makeMessage("dependence.serial-region",
                      {{"count", lines.size()}, {"lines", lines}, {"variable", region.variable}})};
  if (const std::optional<CycleEdge> cycleEdge =
          selectMemoryEdgeToReport(loop.graph, region.edges)) {
    const Operation& from = *loop.graph.nodes[cycleEdge->from].operation;
    const Operation& to = *loop.graph.nodes[cycleEdge->edge->to].operation;
    LoopEntry unused;
    finding.text =
        joinSentences({finding.text,
                       makeMessage("dependence.region-access", {{"access", describeAccess(to)},
                                                                {"source", describeAccess(from)}}),
                       cycleEdge->edge->isAssumed
                           ? explainAssumedDependence(reportContext, loop, from, to, unused)
                           : makeMessage("dependence.proven")});
    finding.ranges = {to.range, from.range};
  } else {
    finding.ranges = regionEntry.loops;
  }
  entry.findings.push_back(std::move(finding));
  entry.regions.push_back(std::move(regionEntry));
}

} // namespace

void explainLoop(const ReportContext& reportContext, const LoopSchedule& loop, LoopEntry& entry) {
  if (reportContext.kernel.ndRange) {
    entry.headline = makeMessage("loop.ndrange");
    return;
  }
  entry.cause = loop.cause;
  if (loop.ii > 0) entry.ii = loop.ii;
  if (isRecurrenceBound(loop))
    explainCycle(reportContext, loop, entry);
  else if (loop.cause == IiLimiter::Ports)
    explainPorts(reportContext, loop, entry);
  else if (loop.cause == IiLimiter::Subloop)
    entry.headline = makeMessage("loop.subloop-minimum");
  else
    entry.headline = makeMessage(!loop.subloops.empty()              ? "loop.has-subloop"
                                 : reportContext.latencyModel.isFpga ? "loop.ideal"
                                                                     : "loop.no-recurrence");
  for (const SerialRegion& region : loop.regions) explainRegion(reportContext, loop, region, entry);
  if (!entry.regions.empty() && (loop.cause == IiLimiter::None || loop.cause == IiLimiter::Subloop))
    entry.headline =
        makeMessage("loop.serial-region",
                    {{"headline", entry.headline}, {"variable", entry.regions.front().variable}});
}

LoopFinding makeFixFinding(const LoopFix& fix, const LoopEntry& entry, bool isFpga) {
  std::vector<Message> effects;
  if (fix.ii != entry.ii || entry.regions.empty())
    effects.push_back(makeMessage(isFpga ? "loop.ii" : "fix.cpu-limit", {{"ii", fix.ii}}));
  if (!entry.regions.empty())
    effects.push_back(makeMessage(fix.regionRemains ? "fix.region-remains" : "fix.region-removed"));
  if (isFpga)
    effects.push_back(
        makeMessage("fix.speedup", {{"cycles", fix.cycles}, {"speedup", fix.speedup}}));
  return {LoopFinding::Kind::LoopFix,
          makeMessage("fix.result", {{"change", fix.change}, {"effects", effects}}),
          {entry.range}};
}

std::vector<Diagnostic> findPragmaViolations(const ReportContext& reportContext,
                                             const LoopSchedule& loop) {
  const Loop& source = *loop.copy.loop;
  if (!reportContext.latencyModel.isFpga || (!source.pragmas.ivdep && !source.pragmas.safelen))
    return {};
  std::vector<Diagnostic> warnings;
  std::set<int> warned;
  forEachAccessPair(reportContext, loop, [&](const Operation& from, const Operation& to) {
    const int array = from.access->array;
    if (warned.contains(array) || !isCoveredByIvdepPragma(source, array)) return;
    const std::optional<DependenceDistance> minDistance =
        reportContext.dependenceAnalysis.findMinDistance(from, to, source.id);
    if (!minDistance || !minDistance->isProven ||
        minDistance->iterations >= source.pragmas.safelen.value_or(INT64_MAX))
      return;
    warned.insert(array);
    const auto describeAccess = [](const Operation& operation) {
      return makeMessage(operation.kind == Operation::Kind::Store ? "ivdep.store" : "ivdep.load",
                         {{"access", operation.text}});
    };
    warnings.push_back({.message = translateMessage(
                            "ivdep.contradicted",
                            {{"pragma", source.pragmas.safelen
                                            ? std::format("safelen({})", *source.pragmas.safelen)
                                            : "ivdep"},
                             {"first", describeAccess(from)},
                             {"second", describeAccess(to)},
                             {"count", static_cast<std::uint64_t>(minDistance->iterations)}}),
                        .hint = translateMessage(minDistance->iterations > 1 ? "ivdep.use-safelen"
                                                                             : "ivdep.remove",
                                                 {{"distance", minDistance->iterations}}),
                        .range = to.range,
                        .severity = Severity::Warning});
  });
  return warnings;
}

} // namespace rafter::inline pipeline
