#include "core/frontend/execute/loop_lowering.h"

#include "core/base/message.h"
#include "core/frontend/nest/dead_code_elimination.h"

#include <algorithm>

namespace rafter::frontend {

void LoopLowering::invalidateChangedLoads() {
  std::erase_if(variables_.state.firstLoads, [&](const auto& load) {
    return memory_.changedIndexArrays.contains(load.first.array);
  });
}

// Executes the step, and the test of a do loop, on the paths through the body that did not break.
void LoopLowering::finishIteration(const LoopCallbacks& parts) {
  const Expr stopped = variables_.state.loopExitCondition;
  Expr continueCondition = makeConstant(1);
  builder_.currentRange = parts.range;
  variables_.executeBranch(
      stopped, [&] { variables_.state.loopExitCondition = makeConstant(1); },
      [&] {
        variables_.state.loopExitCondition = makeConstant(0);
        parts.step();
        if (parts.isPostTest) continueCondition = *parts.test().index;
      });
  variables_.state.loopExitCondition =
      makeExpr(Op::Or, {stopped, negateCondition(continueCondition)});
}

SymbolicValue LoopLowering::getSwappedValue(const LoopPlan& plan, int slot, int phase) {
  const LoopRecurrence& change = plan.recurrences.at(slot);
  if (change.isRedirected && phase >= 0)
    return change.followedSlot ? getSwappedValue(plan, *change.followedSlot,
                                                 (phase + plan.period - 1) % plan.period)
                               : change.next;
  return phase > 0 ? getSwappedValue(plan, *change.swapSource, phase - 1) : change.initial;
}

// `phase` is the iteration modulo the period of the swaps, or -1 for a peeled first iteration.
void LoopLowering::emitIteration(const LoopCallbacks& parts, const LoopPlan& plan, int phase) {
  for (const auto& [slot, change] : plan.recurrences) {
    if (change.swapSource || change.isRedirected)
      variables_.setValue(slot, getSwappedValue(plan, slot, phase));
    else if (change.closedFormValue)
      variables_.setValue(slot, setScalarPosition(change.initial, *change.closedFormValue));
    else if (isSameRow(change.initial, change.next))
      variables_.setValue(slot,
                          setScalarPosition(change.initial, *variables_.readVariable(slot).index));
    else
      variables_.invalidateValue(slot);
  }
  Expr onData = makeConstant(1);
  if (!parts.isPostTest)
    for (const Expr& part : splitConjuncts(*parts.test().index))
      if (plan.hasDataDependentExit && containsKind(part, Op::Data))
        onData = makeExpr(Op::And, {onData, part});
  builder_.currentRange = parts.range;
  variables_.executeBranch(
      onData,
      [&] {
        parts.body();
        finishIteration(parts);
      },
      [&] { variables_.state.loopExitCondition = makeConstant(1); });
  builder_.currentRange = parts.range;
  for (const auto& [slot, change] : plan.recurrences) {
    if (change.closedFormValue || change.swapSource) continue;
    if (variables_[slot].type.is(SourceType::Kind::Integer) ||
        isSameRow(change.initial, change.next))
      variables_.spill(slot);
  }
}

void LoopLowering::emitCopies(const Expr& condition, SourceRange range,
                              const std::function<void()>& then,
                              const std::function<void()>& otherwise) {
  Branch copies{.condition = condition, .range = range, .swapsPointers = true};
  const SymbolicState before = variables_.state;
  builder_.emitInto(copies.thenBlock, then);
  variables_.state = before;
  builder_.emitInto(copies.elseBlock, otherwise);
  builder_.append(std::move(copies));
}

// Swapped pointers give one copy of the body for each permutation.
void LoopLowering::emitSwapPhases(const LoopCallbacks& parts, const LoopPlan& plan, int phase) {
  if (phase + 1 == plan.period) return emitIteration(parts, plan, phase);
  const Expr turn = makeExpr(Op::Remainder, {plan.inductionVariable, makeConstant(plan.period)});
  emitCopies(
      makeExpr(Op::Equal, {turn, makeConstant(phase)}), parts.range,
      [&] { emitIteration(parts, plan, phase); }, [&] { emitSwapPhases(parts, plan, phase + 1); });
}

// A redirected pointer gives one more copy, for the first iteration.
void LoopLowering::emitIterations(const LoopCallbacks& parts, const LoopPlan& plan) {
  if (std::ranges::none_of(plan.recurrences, [](const auto& x) { return x.second.isRedirected; }))
    return emitSwapPhases(parts, plan, 0);
  emitCopies(
      makeExpr(Op::Equal, {plan.inductionVariable, {}}), parts.range,
      [&] { emitIteration(parts, plan, -1); }, [&] { emitSwapPhases(parts, plan, 0); });
}

void LoopLowering::emitLoop(const LoopCallbacks& parts, const LoopPlan& plan, int doneSlot) {
  for (const auto& [slot, change] : plan.recurrences)
    if (!change.closedFormValue && !change.swapSource) variables_.spill(slot);
  Loop loop{.id = static_cast<int>(plan.inductionVariable.value),
            .inductionVariableName = selectInductionVariableName(parts, plan),
            .tripCount = plan.tripCount,
            .isWorkItemLoop = parts.isWorkItemLoop,
            .pragmas = parts.pragmas,
            .range = parts.range,
            .isInitializer = parts.isInitializer};
  if (plan.hasDataDependentExit)
    variables_.writeVariable(doneSlot, SymbolicValue::makeLiteral(makeConstant(0)));

  const SymbolicState before = variables_.state;
  invalidateChangedLoads();
  variables_.state.loopExitCondition = makeConstant(0);
  builder_.loops.push_back({loop.id, plan.tripCount});
  const int barriersBefore = builder_.barrierCount;
  builder_.emitInto(loop.body, [&] {
    if (!plan.hasDataDependentExit) return emitIterations(parts, plan);
    Branch running{.condition = negateCondition(*variables_.readVariable(doneSlot).index),
                   .range = parts.range};
    builder_.emitInto(running.thenBlock, [&] {
      emitIterations(parts, plan);
      variables_.writeVariable(doneSlot,
                               SymbolicValue::makeInteger(variables_.state.loopExitCondition));
    });
    builder_.append(std::move(running));
    builder_.addAssumption(makeMessage("source.early-exit", {{"line", parts.range.line}}));
  });
  builder_.loops.pop_back();
  loop.hasBarrier = builder_.barrierCount != barriersBefore;
  variables_.state = before;
  builder_.append(std::move(loop));
}

// Sets the values of the modified variables after the loop.
void LoopLowering::setExitValues(const LoopPlan& plan, bool runsToCompletion) {
  invalidateChangedLoads();
  const Expr tripCount = makeExpr(Op::Max, {plan.tripCount, makeConstant(0)});
  for (const auto& [slot, change] : plan.recurrences) {
    variables_.writeLog.push_back(slot);
    if ((change.swapSource || change.isRedirected) && change.initial.isInArray())
      continue; // either way, the counts are the same
    variables_.invalidateValue(slot);
    try {
      const auto next = getScalarPosition(change.next);
      const auto last =
          next && !change.closedFormValue ? resolveInInductionVariable(plan, *next) : std::nullopt;
      if (runsToCompletion && change.closedFormValue)
        variables_.setValue(
            slot, setScalarPosition(change.initial, substitute(*change.closedFormValue,
                                                               plan.inductionVariable, tripCount)));
      else if (runsToCompletion && last && change.initial.is(SymbolicValue::Kind::Unknown) &&
               !change.isRead)
        variables_.setValue(
            slot, setScalarPosition(change.next, substitute(*last, plan.inductionVariable,
                                                            tripCount - makeConstant(1))));
      else if (isSameRow(change.initial, change.next))
        variables_.setValue(
            slot, setScalarPosition(change.initial, *variables_.readVariable(slot).index));
    } catch (const InputError&) { // too complex to track: it becomes data
      variables_.invalidateValue(slot);
    }
  }
}

// The test that ends a loop can change a variable, as n-- does, or cost a flop.
void LoopLowering::emitExitTest(const LoopCallbacks& parts, const LoopPlan& plan, int doneSlot) {
  setExitValues(plan, true);
  if (!plan.hasDataDependentExit && !plan.hasBreak) return static_cast<void>(parts.test());
  // Only the flops matter here, since the variables are data from now on.
  Block test;
  builder_.emitInto(test, [&] { parts.test(); });
  if (hasFlopsOrAccesses(test) && !isTrial()) {
    if (!plan.hasDataDependentExit)
      builder_.reject(translateMessage("c.break-with-arithmetic"),
                      translateMessage("c.break-with-arithmetic-hint"));
    builder_.currentRange = parts.range;
    const Expr isRunning = negateCondition(*variables_.readVariable(doneSlot).index);
    builder_.append(Branch{isRunning, std::move(test), {}, parts.range});
  }
  setExitValues(plan, false);
}

// Only the last iteration can leave the loop.
std::optional<Expr> LoopLowering::resolvePendingJump(const LoopPlan& plan) const {
  if (plan.pendingJump == makeConstant(0)) return plan.pendingJump;
  const auto jump = resolveInInductionVariable(plan, plan.pendingJump);
  if (!jump || plan.hasDataDependentExit || containsKind(*jump, Op::Data)) return std::nullopt;
  const auto test = resolveInInductionVariable(plan, plan.test);
  const Expr isEntered = test && !containsKind(*test, Op::Data) && !plan.hasAssumedTripCount
                             ? substitute(*test, plan.inductionVariable, {})
                             : makeExpr(Op::Less, {{}, plan.tripCount});
  return makeExpr(
      Op::Select,
      {isEntered, substitute(*jump, plan.inductionVariable, plan.tripCount - makeConstant(1)), {}});
}

std::optional<Expr> LoopLowering::lowerLoop(const LoopCallbacks& parts) {
  const LoopPlan loopPlan = buildPlan(parts, builder_.nest.loopCount++);
  const int doneSlot =
      variables_.declare({.name = "done", .type = SourceType::makeNumeric(ScalarType::Integer)});
  // Inside a trial of an outer loop, only the effect on the variables matters.
  if (!isTrial()) emitLoop(parts, loopPlan, doneSlot);
  if (parts.isPostTest || loopPlan.hasAssumedTripCount)
    setExitValues(loopPlan, !loopPlan.hasBreak && !loopPlan.hasDataDependentExit &&
                                !loopPlan.hasAssumedTripCount);
  else
    emitExitTest(parts, loopPlan, doneSlot);
  return resolvePendingJump(loopPlan);
}

void LoopLowering::emitCountedLoop(const std::string& variableName, const Expr& tripCount,
                                   const std::function<void(const Expr&)>& body,
                                   bool isInitializer) {
  const int slot = variables_.declare({.name = variableName,
                                       .type = SourceType::makeNumeric(ScalarType::Integer),
                                       .initial = SymbolicValue::makeInteger(makeConstant(0))});
  const auto readIndex = [&] { return *variables_.read(slot).index; };
  lowerLoop(
      {.test =
           [&] { return SymbolicValue::makeInteger(makeExpr(Op::Less, {readIndex(), tripCount})); },
       .body = [&] { body(readIndex()); },
       .step =
           [&] {
             variables_.write(slot, SymbolicValue::makeInteger(readIndex() + makeConstant(1)));
           },
       .likelyModifiedSlots = {slot},
       .range = builder_.currentRange,
       .isInitializer = isInitializer});
}

} // namespace rafter::frontend
