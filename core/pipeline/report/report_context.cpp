#include "core/pipeline/report/report_context.h"

#include "core/base/built_in_text.h"
#include "core/kernel/traversal.h"

namespace rafter::inline pipeline {

std::string getOperationName(const GraphNode& node) {
  using enum Operation::Kind;
  if (node.operation == nullptr) return markTranslatable("select");
  switch (node.operation->kind) {
  case Load: return node.isForwarded ? markTranslatable("register") : markTranslatable("load");
  case Store: return markTranslatable("store");
  case Add: return markTranslatable("add");
  case Subtract: return markTranslatable("subtract");
  case Multiply: return markTranslatable("multiply");
  case Divide: return markTranslatable("divide");
  case Remainder: return markTranslatable("remainder");
  case SquareRoot: return markTranslatable("square root");
  case Fma: return markTranslatable("multiply-add");
  case MathCall: return node.operation->text;
  case Negate: return markTranslatable("negate");
  case Abs: return "abs";
  case MinMax: return "min/max";
  case Compare: return markTranslatable("compare");
  case Convert: return markTranslatable("convert");
  case Bitwise: return markTranslatable("bitwise");
  default: return markTranslatable("select");
  }
}

std::string getOperationDetail(const GraphNode& node) {
  if (node.operation == nullptr) return "if";
  if (node.operation->access) return node.operation->text;
  return getScalarName(node.operation->scalar);
}

std::vector<CycleEdge> listCycleEdges(const DependenceGraph& graph, const std::vector<int>& cycle) {
  const auto isVisibleNode = [&](int node) {
    return graph.nodes[node].kind != GraphNode::Kind::Junction || graph.nodes[node].subloop >= 0;
  };
  int from = cycle.empty() ? 0 : graph.edges[cycle.front()].from;
  for (const int index : cycle)
    if (isVisibleNode(graph.edges[index].from)) from = graph.edges[index].from;
  std::vector<CycleEdge> cycleEdges;
  for (const int index : cycle) {
    const GraphEdge& edge = graph.edges[index];
    if (isVisibleNode(edge.from)) from = edge.from;
    if (isVisibleNode(edge.to)) cycleEdges.push_back({from, &edge});
  }
  return cycleEdges;
}

bool isRecurrenceBound(const LoopSchedule& loop) {
  return loop.cause == IiLimiter::Data || loop.cause == IiLimiter::Memory;
}

void forEachAccessPair(const ReportContext& reportContext, const LoopSchedule& loop,
                       const std::function<void(const Operation&, const Operation&)>& visit) {
  std::set<int> innerLoopIds{loop.copy.loop->id};
  std::map<int, std::vector<const Operation*>> byArray;
  forEachOperation(loop.copy.loop->body,
                   [&](const Operation& operation, const IterationDomain& domain) {
                     for (const Loop* inner : domain.loops) innerLoopIds.insert(inner->id);
                     if (operation.access) byArray[operation.access->array].push_back(&operation);
                   });
  for (const auto& [array, accesses] : byArray) {
    if (loop.graph.registerArrays.contains(array) ||
        innerLoopIds.contains(reportContext.nest.arrays[array].declaredInLoop))
      continue;
    for (const Operation* store : accesses) {
      if (store->kind != Operation::Kind::Store) continue;
      reportContext.taskContext.throwIfCancelled();
      for (const Operation* other : accesses) {
        visit(*store, *other);
        if (other->kind != Operation::Kind::Store) visit(*other, *store);
      }
    }
  }
}

} // namespace rafter::inline pipeline
