#include "core/traffic/plan/access_plan.h"

#include "core/kernel/execution_counts.h"
#include "core/kernel/register_arrays.h"
#include "core/traffic/plan/addresses.h"
#include "core/traffic/plan/divided_loops.h"
#include "core/traffic/plan/guard_bounds.h"
#include "core/traffic/plan/rewrite.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace rafter::traffic {
namespace {

class PlanLowering {
public:
  PlanLowering(const LoopNest& nest, const SizeValues& sizes, const PlanOptions& options,
               AddressBuilder& addresses)
      : nest_(nest), sizes_(sizes), options_(options), addresses_(addresses),
        registerArrays_(findRegisterArrays(nest, sizes).arrays) {}

  void lower(const Block& block, const QuasiAffineExpr& guard, std::vector<PlanStep>& steps) {
    if (guard.isConstant() && guard.constant == 0) return;
    for (const Node& node : block)
      std::visit([&](const auto& part) { lowerNode(part, guard, steps); }, node);
  }

private:
  void lowerNode(const Operation& operation, const QuasiAffineExpr& guard,
                 std::vector<PlanStep>& steps) {
    if (!operation.access) return;
    const Access& access = *operation.access;
    const Array& array = nest_.arrays[access.array];
    if (options_.globalOnly && array.space != AddressSpace::Global) return;
    if (!options_.unoptimized && registerArrays_.contains(access.array)) return;
    MemoryReference reference = addresses_.buildReference(operation, domain_);
    reference.guard = guard;

    // A reference accesses one line, so an access that can span several lines is split into several
    // references.
    constexpr int minLineBytes = 32;
    const int bytes = std::max(1, access.bytes);
    const bool aligned = std::has_single_bit(static_cast<unsigned>(bytes)) &&
                         bytes <= minLineBytes && array.elementBytes % bytes == 0 &&
                         access.offset % bytes == 0;
    steps.emplace_back(reference);
    for (int coveredBytes = 0; !aligned && coveredBytes < bytes - 1;) {
      const int step = std::min(minLineBytes, bytes - 1 - coveredBytes);
      coveredBytes += step;
      reference.address.constant += step;
      steps.emplace_back(reference);
    }
  }

  void lowerNode(const Loop& source, const QuasiAffineExpr& guard, std::vector<PlanStep>& steps) {
    PlanLoop loop{.id = source.id,
                  .tripCount = removeRedundantMins(toQuasiAffine(source.tripCount, sizes_)),
                  .guard = guard,
                  .parallel =
                      !inParallel_ && std::ranges::count(options_.parallelLoops, source.id) > 0,
                  .workItems = source.isWorkItemLoop};
    if (loop.tripCount.isConstant() && loop.tripCount.constant <= 0) return;
    if (loop.tripCount.isConstant()) lastIteration_[loop.id] = loop.tripCount.constant - 1;
    domain_.loops.push_back(&source);
    inParallel_ |= loop.parallel;
    lower(source.body, QuasiAffineExpr{1}, loop.body);
    inParallel_ &= !loop.parallel;
    domain_.loops.pop_back();
    if (loop.body.empty()) return;
    // Threads and work-items are assigned iterations by the trip count as written.
    if (loop.tripCount.isConstant() && !loop.parallel && !loop.workItems && !options_.unoptimized) {
      std::vector<int> outerLoopIds;
      for (const Loop* outer : domain_.loops)
        if (!outer->isWorkItemLoop) outerLoopIds.push_back(outer->id);
      loop.tripCount = removeRedundantMins(clipTripCountToGuards(loop, outerLoopIds));
    }
    steps.emplace_back(std::move(loop));
  }

  void lowerNode(const Branch& branch, const QuasiAffineExpr& guard, std::vector<PlanStep>& steps) {
    const Expr condition = resolveCondition(branch);
    lowerArm(branch.thenBlock, condition, guard, steps);
    lowerArm(branch.elseBlock, {Expr::Kind::Not, 0, {condition}}, guard, steps);
  }

  void lowerArm(const Block& arm, const Expr& condition, const QuasiAffineExpr& guard,
                std::vector<PlanStep>& steps) {
    const QuasiAffineExpr armGuard = toQuasiAffine(condition, sizes_);
    if (!armGuard.isConstant()) domain_.conditions.push_back(condition);
    lower(arm, conjoinGuards(guard, armGuard), steps);
    if (!armGuard.isConstant()) domain_.conditions.pop_back();
  }

  bool isNeverPositive(const QuasiAffineExpr& quasiAffine) const {
    auto highest = static_cast<double>(quasiAffine.constant);
    for (const QuasiAffineExpr::AffineTerm& term : quasiAffine.terms) {
      if (term.coefficient < 0) continue;
      if (!lastIteration_.contains(term.loop)) return false;
      highest +=
          static_cast<double>(term.coefficient) * static_cast<double>(lastIteration_.at(term.loop));
    }
    return quasiAffine.calls.empty() && highest <= 0;
  }

  // If the block size divides n, min(start + block, n) is start + block in every iteration.
  QuasiAffineExpr removeRedundantMins(QuasiAffineExpr tripCount) const {
    for (const QuasiAffineExpr::NonlinearTerm& call : std::exchange(tripCount.calls, {})) {
      QuasiAffineExpr kept{.calls = {call}};
      for (std::size_t i = 0; i < 2 && call.kind == Expr::Kind::Min; ++i)
        if (isNeverPositive(call.operands[i] + call.operands[1 - i] * -1))
          kept = call.operands[i] * call.coefficient;
      tripCount = std::move(tripCount) + kept;
    }
    return tripCount;
  }

  // A data-dependent branch takes the arm that the operation counts assumed.
  Expr resolveCondition(const Branch& branch) {
    if (!containsKind(branch.condition, Expr::Kind::Data)) return branch.condition;
    if (!executions_) executions_ = countExecutions(nest_, sizes_);
    const auto counted = executions_->conditions.find(&branch);
    return counted == executions_->conditions.end() ? makeConstant(1) : counted->second;
  }

  const LoopNest& nest_;
  const SizeValues& sizes_;
  const PlanOptions& options_;
  AddressBuilder& addresses_;
  std::set<int> registerArrays_;
  IterationDomain domain_;
  bool inParallel_ = false;
  std::map<int, std::int64_t> lastIteration_; // of the loops with a constant trip count
  std::optional<ExecutionCounts> executions_;
};

void numberSteps(PlanLoop& loop, std::vector<PlanLoop*>& enclosingLoops, AccessPlan& plan) {
  const auto markVaryingLoops = [&](const QuasiAffineExpr& quasiAffine) {
    for (PlanLoop* outer : enclosingLoops)
      outer->hasVaryingBody |= quasiAffine.dependsOn(outer->id);
  };
  markVaryingLoops(loop.tripCount);
  markVaryingLoops(loop.guard);
  loop.index = static_cast<int>(plan.loops.size());
  loop.depth = static_cast<int>(enclosingLoops.size());
  loop.firstReference = static_cast<int>(plan.references.size());
  plan.loops.push_back(&loop);
  enclosingLoops.push_back(&loop);
  for (PlanStep& step : loop.body) {
    if (auto* inner = std::get_if<PlanLoop>(&step)) {
      loop.isInnermost = false;
      numberSteps(*inner, enclosingLoops, plan);
      continue;
    }
    auto& reference = std::get<MemoryReference>(step);
    reference.index = static_cast<int>(plan.references.size());
    reference.loops.assign(enclosingLoops.begin(), enclosingLoops.end());
    // The inactive lanes of a work-item loop run past its trip count.
    if (std::ranges::none_of(reference.loops, &PlanLoop::workItems))
      reference.guard = removeTrueComparisons(reference.guard, reference.loops);
    markVaryingLoops(reference.guard);
    plan.references.push_back(&reference);
  }
  enclosingLoops.pop_back();
  loop.endReference = static_cast<int>(plan.references.size());
}

} // namespace

std::int64_t PlanLoop::evaluateTripCount(const InductionValues& inductionValues) const {
  if (!guard.isConstant() && guard.evaluate(inductionValues) == 0) return 0;
  return std::max<std::int64_t>(0, tripCount.evaluate(inductionValues));
}

AccessPlan planAccesses(const LoopNest& nest, const SizeValues& sizes, const PlanOptions& options) {
  AccessPlan plan{.root = std::make_unique<PlanLoop>(),
                  .arrays = layOutArrays(nest, sizes, options.lineBytes),
                  .inductionVariableCount = nest.loopCount + 1};
  if (!plan.arrays.empty())
    plan.bytes = plan.arrays.back().start + plan.arrays.back().bytes - plan.arrays.front().start;
  plan.root->id = nest.loopCount;

  AddressBuilder addresses(nest, sizes, plan.arrays, options.indirect);
  PlanLowering(nest, sizes, options, addresses)
      .lower(nest.body, QuasiAffineExpr{1}, plan.root->body);
  plan.assumptions = addresses.listAssumptions();
  if (options.lockstep) {
    LockstepShape lockstep = *options.lockstep;
    if (!lockstep.itemsByLoop.empty()) splitDividedLoops(plan, lockstep);
    optimizePlan(*plan.root, true);
    plan.stepCount = applyLockstep(*plan.root, lockstep, plan.inductionVariableCount);
  }
  if (!options.unoptimized) optimizePlan(*plan.root, false);
  if (!options.unoptimized && !options.lockstep) unrollStages(*plan.root);

  std::vector<PlanLoop*> enclosingLoops;
  numberSteps(*plan.root, enclosingLoops, plan);
  return plan;
}

} // namespace rafter::traffic
