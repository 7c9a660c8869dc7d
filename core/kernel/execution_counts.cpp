#include "core/kernel/execution_counts.h"

#include "core/base/message.h"
#include "core/kernel/data_conditions.h"
#include "core/kernel/error_location.h"
#include "core/symbolic/evaluate.h"

#include <algorithm>

namespace rafter::inline kernel {
namespace {

// The cost by which the arms of a data-dependent branch are compared: flops first.
struct ArmCost {
  double flops = 0;
  double bytes = 0;
  auto operator<=>(const ArmCost&) const = default;
  void operator+=(const ArmCost& other) {
    flops += other.flops;
    bytes += other.bytes;
  }
};

class ExecutionCounter {
public:
  ExecutionCounter(const LoopNest& nest, const SizeValues& sizes, DataBranchPolicy policy)
      : sizes_(sizes), maximizesFlops_(policy == DataBranchPolicy::MaxFlops) {
    result.loopEntries.resize(static_cast<std::size_t>(nest.loopCount));
    result.loopIterations.resize(static_cast<std::size_t>(nest.loopCount));
    result.operations.resize(static_cast<std::size_t>(nest.operationCount));
  }

  ArmCost visit(const Block& block, std::uint64_t executionCount) {
    result.blocks[&block] = executionCount;
    ArmCost cost;
    for (const Node& node : block)
      cost += std::visit([&](const auto& part) { return visit(part, executionCount); },
                         static_cast<const Node::variant&>(node));
    return cost;
  }

  ExecutionCounts result;

private:
  ArmCost visit(const Operation& operation, std::uint64_t executionCount) {
    result.operations.at(static_cast<std::size_t>(operation.id)) = executionCount;
    const auto weight = static_cast<double>(executionCount);
    return {weight * getFlopCount(operation),
            operation.access ? weight * operation.access->bytes : 0};
  }

  ArmCost visit(const Loop& loop, std::uint64_t entries) {
    domain_.loops.push_back(&loop);
    const std::uint64_t iterationCount = attachRangeToErrors(loop.range, [&]() -> std::uint64_t {
      if (entries == 0) return 0;
      if (containsKind(loop.tripCount, Expr::Kind::InductionVariable))
        return countDomainPoints(domain_, sizes_);
      const std::int64_t tripCount =
          std::max<std::int64_t>(0, evaluateExpr(loop.tripCount, sizes_));
      return multiplyCounts(entries, static_cast<std::uint64_t>(tripCount));
    });
    result.loopEntries.at(static_cast<std::size_t>(loop.id)) = entries;
    result.loopIterations.at(static_cast<std::size_t>(loop.id)) = iterationCount;
    const ArmCost cost = visit(loop.body, iterationCount);
    domain_.loops.pop_back();
    return cost;
  }

  ArmCost visit(const Branch& branch, std::uint64_t executionCount) {
    return attachRangeToErrors(branch.range, [&] {
      const Expr condition =
          executionCount == 0 ? makeConstant(0) : resolveCondition(branch, executionCount);
      result.conditions[&branch] = condition;
      const std::uint64_t taken = countWhereTrue(condition, executionCount);
      ArmCost cost = visitGuardedArm(condition, branch.thenBlock, taken);
      cost += visitGuardedArm(makeNot(condition), branch.elseBlock, executionCount - taken);
      return cost;
    });
  }

  ArmCost visitGuardedArm(Expr condition, const Block& arm, std::uint64_t executionCount) {
    domain_.conditions.push_back(std::move(condition));
    const ArmCost cost = visit(arm, executionCount);
    domain_.conditions.pop_back();
    return cost;
  }

  std::uint64_t countWhereTrue(const Expr& condition, std::uint64_t executionCount) {
    if (condition.kind == Expr::Kind::Constant) return condition.value != 0 ? executionCount : 0;
    IterationDomain guardedDomain = domain_;
    guardedDomain.conditions.push_back(condition);
    return countDomainPoints(guardedDomain, sizes_);
  }

  Expr resolveCondition(const Branch& branch, std::uint64_t executionCount) {
    if (const auto known = resolvedConditions_.find(&branch); known != resolvedConditions_.end())
      return known->second;
    Expr condition = substituteSizes(branch.condition, sizes_);
    if (!containsKind(condition, Expr::Kind::Data)) return condition;

    const Expr mayHold = resolveDataConditions(condition, true);
    const Expr mustHold = resolveDataConditions(condition, false);
    const Expr dataDependent = makeAnd(mayHold, makeNot(mustHold));
    const std::uint64_t dataDependentCount = countWhereTrue(dataDependent, executionCount);
    const ArmCost then = visitGuardedArm(dataDependent, branch.thenBlock, dataDependentCount);
    const ArmCost otherwise = visitGuardedArm(dataDependent, branch.elseBlock, dataDependentCount);
    Expr isThenCostlier = makeConstant(then >= otherwise ? 1 : 0);
    // The costlier arm can change from one iteration to the next.
    if (then.flops > 0 && otherwise.flops > 0) {
      const std::optional<Expr> a = buildFlopCountExpr(branch.thenBlock);
      const std::optional<Expr> b = buildFlopCountExpr(branch.elseBlock);
      if (a && b && *a != *b) isThenCostlier = makeFoldedExpr(Expr::Kind::LessEqual, {*b, *a});
      if ((!a || !b) && (dependsOnInductionVariables(branch.thenBlock) ||
                         dependsOnInductionVariables(branch.elseBlock)))
        throw InputError(translateMessage("kernel.varying-branch"),
                         translateMessage("kernel.varying-branch-hint"));
    }
    condition = makeOr(
        mustHold, makeAnd(mayHold, maximizesFlops_ ? isThenCostlier : makeNot(isThenCostlier)));
    return resolvedConditions_[&branch] = std::move(condition);
  }

  bool dependsOnInductionVariables(const Block& arm) const {
    bool varies = false;
    forEachNode(arm, [&](const Node& node, const IterationDomain&) {
      const auto* loop = std::get_if<Loop>(&node);
      const auto* branch = std::get_if<Branch>(&node);
      for (const Loop* enclosingLoop : domain_.loops)
        varies = varies ||
                 (loop != nullptr && usesInductionVariable(loop->tripCount, enclosingLoop->id)) ||
                 (branch != nullptr && usesInductionVariable(branch->condition, enclosingLoop->id));
    });
    return varies;
  }

  // The flops of one execution of `block`, in terms of the enclosing induction variables. Null if
  // that is not piecewise affine.
  std::optional<Expr> buildFlopCountExpr(const Block& block) const {
    using enum Expr::Kind;
    std::int64_t constantFlops = 0;
    Expr sum = makeConstant(0);
    for (const Node& node : block) {
      if (const auto* loop = std::get_if<Loop>(&node)) {
        const std::optional<Expr> bodyFlops = buildFlopCountExpr(loop->body);
        const Expr tripCount =
            makeFoldedExpr(Max, {substituteSizes(loop->tripCount, sizes_), makeConstant(0)});
        if (!bodyFlops || usesInductionVariable(*bodyFlops, loop->id) ||
            (bodyFlops->kind != Constant && tripCount.kind != Constant))
          return std::nullopt;
        sum = makeFoldedExpr(Add,
                             {std::move(sum), makeFoldedExpr(Multiply, {tripCount, *bodyFlops})});
      } else if (const auto* branch = std::get_if<Branch>(&node)) {
        const std::optional<Expr> a = buildFlopCountExpr(branch->thenBlock);
        const std::optional<Expr> b = buildFlopCountExpr(branch->elseBlock);
        if (!a || !b) return std::nullopt;
        sum = makeFoldedExpr(
            Add, {std::move(sum), makeFoldedExpr(Select, {result.conditions.at(branch), *a, *b})});
      } else {
        constantFlops += getFlopCount(std::get<Operation>(node));
      }
    }
    return makeFoldedExpr(Add, {std::move(sum), makeConstant(constantFlops)});
  }

  const SizeValues& sizes_;
  bool maximizesFlops_;
  IterationDomain domain_;
  std::map<const Branch*, Expr> resolvedConditions_;
};

} // namespace

ExecutionCounts countExecutions(const LoopNest& nest, const SizeValues& sizes,
                                DataBranchPolicy policy) {
  ExecutionCounter counter(nest, sizes, policy);
  counter.visit(nest.body, 1);
  return std::move(counter.result);
}

} // namespace rafter::inline kernel
