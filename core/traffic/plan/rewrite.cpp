#include "core/traffic/plan/rewrite.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace rafter::traffic {
namespace {

using PlanSteps = std::vector<PlanStep>;

constexpr std::int64_t maxUnrolledTripCount = 8;
constexpr std::int64_t maxUnrolledReferences = 128;
constexpr std::int64_t maxStageCount = 40;
constexpr std::int64_t maxStagedReferences = 400;

bool isReference(const PlanStep& step) {
  return std::holds_alternative<MemoryReference>(step);
}

bool hasZeroGuard(const PlanStep& step) {
  const QuasiAffineExpr& guard =
      std::visit([](auto& part) -> const QuasiAffineExpr& { return part.guard; }, step);
  return guard.isConstant() && guard.constant == 0;
}

void substituteInductionVariable(PlanSteps& steps, int id, const QuasiAffineExpr& value) {
  for (PlanStep& step : steps) {
    if (auto* loop = std::get_if<PlanLoop>(&step)) {
      loop->tripCount = loop->tripCount.substitute(id, value);
      loop->guard = loop->guard.substitute(id, value);
      substituteInductionVariable(loop->body, id, value);
      continue;
    }
    auto& reference = std::get<MemoryReference>(step);
    reference.address = reference.address.substitute(id, value);
    reference.guard = reference.guard.substitute(id, value);
    reference.iterationLimits.erase(id);
    if (auto& indirectModel = reference.indirectModel) {
      indirectModel->origin = indirectModel->origin.substitute(id, value);
      indirectModel->position = indirectModel->position.substitute(id, value);
    }
  }
}

void addGuard(PlanSteps& steps, const QuasiAffineExpr& guard) {
  for (PlanStep& step : steps)
    std::visit([&](auto& part) { part.guard = conjoinGuards(guard, part.guard); }, step);
}

void appendSteps(PlanSteps& steps, PlanSteps more) {
  std::ranges::move(more, std::back_inserter(steps));
}

PlanSteps unrollLoop(const PlanLoop& loop) {
  PlanSteps steps;
  for (std::int64_t iteration = 0; iteration < loop.tripCount.constant; ++iteration) {
    PlanSteps copy = loop.body;
    substituteInductionVariable(copy, loop.id, {iteration});
    appendSteps(steps, std::move(copy));
  }
  addGuard(steps, loop.guard);
  return steps;
}

PlanSteps hoistInvariants(PlanLoop innermostLoop) {
  PlanSteps before;
  PlanSteps inside;
  PlanSteps after;
  for (PlanStep& step : innermostLoop.body) {
    const auto& reference = std::get<MemoryReference>(step);
    const bool isVariant = reference.address.dependsOn(innermostLoop.id) ||
                           reference.guard.dependsOn(innermostLoop.id);
    (isVariant ? inside : reference.isStore ? after : before).push_back(std::move(step));
  }
  const QuasiAffineExpr entryGuard = conjoinGuards(
      innermostLoop.guard, makeCallExpr(Expr::Kind::Less, {{}, innermostLoop.tripCount}));
  addGuard(before, entryGuard);
  addGuard(after, entryGuard);
  innermostLoop.body = std::move(inside);
  if (!innermostLoop.body.empty()) before.emplace_back(std::move(innermostLoop));
  appendSteps(before, std::move(after));
  return before;
}

void optimizeLoopBody(PlanLoop& parent, bool nested, bool keepWorkItems) {
  PlanSteps steps;
  for (PlanStep& step : parent.body) {
    auto* loop = std::get_if<PlanLoop>(&step);
    if (loop != nullptr) optimizeLoopBody(*loop, true, keepWorkItems);
    if (loop == nullptr || !std::ranges::all_of(loop->body, isReference) ||
        (keepWorkItems && loop->workItems)) {
      steps.push_back(std::move(step));
      continue;
    }
    const std::int64_t tripCount =
        loop->tripCount.isConstant() ? loop->tripCount.constant : unbounded;
    const bool unroll = nested && !loop->parallel && tripCount <= maxUnrolledTripCount &&
                        tripCount * std::ssize(loop->body) <= maxUnrolledReferences;
    appendSteps(steps, unroll ? unrollLoop(*loop) : hoistInvariants(std::move(*loop)));
  }
  std::erase_if(steps, hasZeroGuard);
  parent.body = std::move(steps);
}

bool hasShiftByVariable(const QuasiAffineExpr& quasiAffine, int id) {
  return std::ranges::any_of(quasiAffine.calls, [id](const QuasiAffineExpr::NonlinearTerm& call) {
    return ((call.kind == Expr::Kind::ShiftLeft || call.kind == Expr::Kind::ShiftRight) &&
            call.operands.back().dependsOn(id)) ||
           std::ranges::any_of(call.operands, [id](const QuasiAffineExpr& operand) {
             return hasShiftByVariable(operand, id);
           });
  });
}

bool hasShiftByVariable(const PlanSteps& steps, int id) {
  return std::ranges::any_of(steps, [id](const PlanStep& step) {
    const auto* loop = std::get_if<PlanLoop>(&step);
    return loop == nullptr
               ? hasShiftByVariable(std::get<MemoryReference>(step).address, id)
               : hasShiftByVariable(loop->tripCount, id) || hasShiftByVariable(loop->body, id);
  });
}

bool isStageLoop(const PlanLoop& loop) {
  return !loop.parallel && !loop.workItems && loop.tripCount.isConstant() &&
         loop.tripCount.constant <= maxStageCount && !std::ranges::all_of(loop.body, isReference) &&
         hasShiftByVariable(loop.body, loop.id);
}

// Stops early once `referenceCount` exceeds maxStagedReferences.
PlanSteps unrollStageLoops(PlanSteps steps, std::int64_t& referenceCount) {
  PlanSteps result;
  for (PlanStep& step : steps) {
    if (referenceCount > maxStagedReferences) break;
    if (hasZeroGuard(step)) continue;
    auto* loop = std::get_if<PlanLoop>(&step);
    if (loop == nullptr) {
      ++referenceCount;
    } else if (isStageLoop(*loop)) {
      appendSteps(result, unrollStageLoops(unrollLoop(*loop), referenceCount));
      continue;
    } else {
      if (loop->tripCount.isConstant() && loop->tripCount.constant <= 0) continue;
      loop->body = unrollStageLoops(std::move(loop->body), referenceCount);
      if (loop->body.empty()) continue;
    }
    result.push_back(std::move(step));
  }
  return result;
}

// Every run of references in `steps` gets a copy of the loop `lanes` around it.
PlanSteps sinkLaneLoop(PlanSteps steps, const PlanLoop& lanes, std::int64_t laneCount) {
  PlanSteps result;
  bool inRun = false;
  for (PlanStep& step : steps) {
    auto* loop = std::get_if<PlanLoop>(&step);
    if (loop == nullptr || loop->workItems) {
      if (!std::exchange(inRun, true)) result.emplace_back(lanes);
      std::get<PlanLoop>(result.back()).body.push_back(std::move(step));
      continue;
    }
    inRun = false;
    if (loop->guard.dependsOn(lanes.id))
      addGuard(loop->body, std::exchange(loop->guard, QuasiAffineExpr{1}));
    if (loop->tripCount.dependsOn(lanes.id)) {
      addGuard(loop->body, makeCallExpr(Expr::Kind::Less,
                                        {symbolic::makeVariableExpr(loop->id), loop->tripCount}));
      loop->tripCount =
          makeCallExpr(Expr::Kind::Max, {loop->tripCount.substitute(lanes.id, {}),
                                         loop->tripCount.substitute(lanes.id, {laneCount - 1})});
    }
    loop->body = sinkLaneLoop(std::move(loop->body), lanes, laneCount);
    result.push_back(std::move(step));
  }
  return result;
}

PlanLoop* findSoleWorkItemLoop(PlanLoop& parent) {
  auto* loop = parent.body.size() == 1 ? std::get_if<PlanLoop>(parent.body.data()) : nullptr;
  return loop != nullptr && loop->workItems && loop->tripCount.isConstant() ? loop : nullptr;
}

} // namespace

QuasiAffineExpr conjoinGuards(const QuasiAffineExpr& lhs, const QuasiAffineExpr& other) {
  if (lhs.isConstant()) return lhs.constant != 0 ? other : lhs;
  if (other.isConstant()) return other.constant != 0 ? lhs : other;
  return makeCallExpr(Expr::Kind::And, {lhs, other});
}

void optimizePlan(PlanLoop& root, bool keepWorkItems) {
  optimizeLoopBody(root, false, keepWorkItems);
}

void unrollStages(PlanLoop& root) {
  std::int64_t referenceCount = 0;
  PlanSteps steps = unrollStageLoops(root.body, referenceCount);
  if (referenceCount <= maxStagedReferences) root.body = std::move(steps);
}

double applyLockstep(PlanLoop& root, const LockstepShape& lockstep, int& inductionVariableCount) {
  std::vector<PlanLoop*> dimensions; // innermost first
  for (PlanLoop* loop = findSoleWorkItemLoop(root); loop != nullptr;
       loop = findSoleWorkItemLoop(*loop))
    dimensions.insert(dimensions.begin(), loop);

  std::int64_t remainingItems = lockstep.items;
  double stepCount = 1;
  for (PlanLoop* dimension : dimensions) {
    const std::int64_t tripCount = dimension->tripCount.constant;
    const bool isRow = dimension == dimensions.front() && dimensions.size() > 1;
    const auto given = lockstep.itemsByLoop.find(dimension->id);
    const std::int64_t count =
        given != lockstep.itemsByLoop.end()
            ? std::min(tripCount, given->second)
            : std::min({tripCount, remainingItems, isRow ? lockstep.width : remainingItems});
    if (count <= 1 && !lockstep.isOneStep) continue;
    remainingItems = std::max<std::int64_t>(1, remainingItems / count);

    const bool isSingleStep = count == tripCount || lockstep.isOneStep;
    const QuasiAffineExpr first = isSingleStep ? QuasiAffineExpr{tripCount / count / 2 * count}
                                               : symbolic::makeVariableExpr(dimension->id) * count;
    PlanLoop lanes{.id = inductionVariableCount++, .tripCount = {count}, .workItems = true};
    if (tripCount % count != 0 && !isSingleStep)
      lanes.tripCount =
          makeCallExpr(Expr::Kind::Min, {{count}, QuasiAffineExpr{tripCount} + first * -1});
    dimension->tripCount = {isSingleStep ? 1 : (tripCount + count - 1) / count};
    if (isSingleStep) stepCount *= static_cast<double>(tripCount) / static_cast<double>(count);
    PlanSteps& kernel = dimensions.front()->body;
    substituteInductionVariable(kernel, dimension->id,
                                count > 1 ? first + symbolic::makeVariableExpr(lanes.id) : first);
    if (count > 1) kernel = sinkLaneLoop(std::move(kernel), lanes, count);
  }
  return stepCount;
}

void stripMineLoop(PlanLoop& loop, std::int64_t stripLength, int innerId) {
  PlanLoop strip{.id = innerId,
                 .tripCount = {stripLength},
                 .workItems = loop.workItems,
                 .body = std::exchange(loop.body, {})};
  substituteInductionVariable(strip.body, loop.id,
                              symbolic::makeVariableExpr(loop.id) * stripLength +
                                  symbolic::makeVariableExpr(innerId));
  loop.tripCount = {(loop.tripCount.constant - 1) / stripLength + 1};
  loop.body.emplace_back(std::move(strip));
}

} // namespace rafter::traffic
