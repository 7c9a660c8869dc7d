#include "core/frontend/nest/thread_loops.h"

#include "core/base/message.h"
#include "core/frontend/nest/dead_code_elimination.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <utility>

namespace rafter::frontend {
namespace {

class ThreadLoopInserter {
public:
  ThreadLoopInserter(IrBuilder& builder, const ParallelRegion& region)
      : builder_(builder), region_(region) {}

  Block transformBlock(Block body) {
    Block result, replicated;
    for (Node& node : body) {
      if (!holdsMarker(node)) {
        replicated.push_back(std::move(node));
        continue;
      }
      appendReplicated(std::exchange(replicated, {}), result);
      if (isMarker(node)) {
        appendShared(std::move(std::get<Loop>(node).body), result);
        continue;
      }
      rejectThreadDependence(node);
      if (auto* loop = std::get_if<Loop>(&node)) loop->body = transformBlock(std::move(loop->body));
      if (auto* branch = std::get_if<Branch>(&node))
        for (Block* arm : {&branch->thenBlock, &branch->elseBlock})
          *arm = transformBlock(std::move(*arm));
      result.push_back(std::move(node));
    }
    appendReplicated(std::move(replicated), result);
    return result;
  }

  bool hasThreadLoop = false;

private:
  bool isMarker(const Node& node) const {
    const auto* loop = std::get_if<Loop>(&node);
    return loop != nullptr && region_.markers.contains(loop->id);
  }

  bool holdsMarker(const Node& node) const {
    const auto isInBlock = [this](const Block& block) {
      return std::ranges::any_of(block, [this](const Node& inner) { return holdsMarker(inner); });
    };
    if (const auto* loop = std::get_if<Loop>(&node)) return isMarker(node) || isInBlock(loop->body);
    const auto* branch = std::get_if<Branch>(&node);
    return branch != nullptr && (isInBlock(branch->thenBlock) || isInBlock(branch->elseBlock));
  }

  void rejectThreadDependence(const Node& node) const {
    const auto* loop = std::get_if<Loop>(&node);
    const auto* branch = std::get_if<Branch>(&node);
    if (loop != nullptr
            ? containsSymbol(loop->tripCount, region_.threadIndex)
            : branch != nullptr && containsSymbol(branch->condition, region_.threadIndex))
      throw InputError(translateMessage("openmp.schedule-dependent"),
                       translateMessage("openmp.schedule-dependent-hint"),
                       loop != nullptr ? loop->range : branch->range);
  }

  void setThreadIndex(Block& block, const Expr& index) const {
    transformExprs(block, [&](Expr& expr) { expr = substitute(expr, region_.threadIndex, index); });
  }

  // The first loop keeps the id under which the region's variables were declared.
  Expr makeThreadIndex() {
    return std::exchange(hasThreadLoop, true)
               ? makeSymbol(Op::InductionVariable, builder_.nest.loopCount++)
               : region_.threadIndex;
  }

  Loop makeThreadLoop(const Expr& thread, Block body) const {
    setThreadIndex(body, thread);
    return {.id = static_cast<int>(thread.value),
            .inductionVariableName = "thread",
            .tripCount = region_.teamSize,
            .pragmas = {.ompParallel = true},
            .body = std::move(body),
            .range = region_.range,
            .isThreadTeam = true};
  }

  bool indexesByThread(const Block& block) const {
    bool found = false;
    forEachOperation(block, [&](const Operation& operation, const IterationDomain&) {
      if (!operation.access) return;
      for (const Expr& subscript : operation.access->subscripts)
        found |= containsSymbol(subscript, region_.threadIndex);
    });
    return found;
  }

  // Gives each thread one contiguous chunk of the iterations of the worksharing loop `loop`.
  Loop splitIntoChunks(Loop loop) {
    const Expr thread = makeThreadIndex(), iteration = makeSymbol(Op::InductionVariable, loop.id);
    const auto getChunkStart = [&](const Expr& index) {
      return makeExpr(Op::FloorDivide, {index * loop.tripCount,
                                        makeExpr(Op::Max, {region_.teamSize, makeConstant(1)})});
    };
    const Expr start = getChunkStart(thread), end = getChunkStart(thread + makeConstant(1));
    transformExprs(loop.body,
                   [&](Expr& expr) { expr = substitute(expr, iteration, start + iteration); });
    builder_.addAssumption(makeMessage("source.thread-chunks", {{"line", loop.range.line}}));
    loop.tripCount = end - start;
    loop.pragmas.ompParallel = false;
    Block body;
    body.emplace_back(std::move(loop));
    return makeThreadLoop(thread, std::move(body));
  }

  void appendShared(Block shared, Block& result) {
    forEachNode(shared, [this](const Node& node, const IterationDomain&) {
      const auto* loop = std::get_if<Loop>(&node);
      const auto* branch = std::get_if<Branch>(&node);
      if (loop != nullptr ? hasFlopsOrAccesses(loop->body)
                          : branch != nullptr && (hasFlopsOrAccesses(branch->thenBlock) ||
                                                  hasFlopsOrAccesses(branch->elseBlock)))
        rejectThreadDependence(node);
    });
    for (Node& node : shared) {
      if (auto* loop = std::get_if<Loop>(&node);
          loop != nullptr && loop->pragmas.ompParallel && indexesByThread(loop->body)) {
        result.emplace_back(splitIntoChunks(std::move(*loop)));
        continue;
      }
      Block once;
      once.push_back(std::move(node));
      setThreadIndex(once, makeConstant(0));
      result.push_back(std::move(once[0]));
    }
  }

  void appendReplicated(Block replicated, Block& result) {
    if (!hasFlopsOrAccesses(replicated)) return appendShared(std::move(replicated), result);
    result.emplace_back(makeThreadLoop(makeThreadIndex(), std::move(replicated)));
  }

  IrBuilder& builder_;
  const ParallelRegion& region_;
};

} // namespace

bool addThreadLoops(IrBuilder& builder, const ParallelRegion& region, Block& body) {
  ThreadLoopInserter inserter(builder, region);
  body = inserter.transformBlock(std::move(body));
  return inserter.hasThreadLoop;
}

} // namespace rafter::frontend
