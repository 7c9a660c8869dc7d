#include "core/base/message.h"
#include "core/frontend/execute/loop_lowering.h"
#include "core/frontend/nest/recurrence.h"

#include <algorithm>
#include <format>

// Derives the trip count of a loop from its conditions, or else makes it a size.
namespace rafter::frontend {

Expr LoopLowering::addTripCountSize(const std::string& name, const std::string& accessPath) {
  return builder_.getOrAddSize({.name = name,
                                .origin = Size::Origin::Assumed,
                                .value = builder_.isInLoop() ? std::optional(16) : std::nullopt,
                                .accessPath = accessPath});
}

// for (k = start[i]; k < start[i + 1]; k++): every execution gets the same assumed trip count, and
// the index ranges are consecutive, as the rows of a sparse matrix are.
bool LoopLowering::assumeTripCount(LoopPlan& plan, const Expr& test,
                                   const std::string& variableName) {
  const auto varies = [&](const Expr& leaf) {
    return (leaf.kind == Op::Data && leaf.value >= plan.firstOperation) ||
           std::ranges::any_of(plan.recurrences,
                               [&](const auto& entry) { return leaf == entry.second.placeholder; });
  };
  const auto isNonInvariantData = [&](const Expr& leaf) {
    if (leaf.kind != Op::Data) return false;
    const Access* load = builder_.findLoad(leaf);
    if (load == nullptr) return true;
    if (leaf.value < plan.firstOperation) return false;
    return std::ranges::any_of(load->subscripts,
                               [&](const Expr& x) { return containsSymbolIf(x, varies); });
  };
  LoopPlan invariantPlan = plan;
  invariantPlan.firstOperation = INT32_MAX;
  const auto resolvedTest = resolveInInductionVariable(invariantPlan, test);
  const auto iterationCount =
      resolvedTest ? computeTripCount(*resolvedTest, plan.inductionVariable) : std::nullopt;
  if (!iterationCount || iterationCount->kind == Op::Select ||
      containsSymbolIf(*iterationCount, isNonInvariantData))
    return false;

  const std::string name = variableName + "_trips";
  plan.tripCount = addTripCountSize(name, {});
  builder_.addAssumption(
      makeMessage("source.data-bounds", {{"line", builder_.currentRange.line}, {"size", name}}));
  for (auto& [slot, change] : plan.recurrences) {
    const Access* start = change.initial.index ? builder_.findLoad(*change.initial.index) : nullptr;
    if (start == nullptr || !change.closedFormValue || !change.isTested) continue;
    const Expr segmentStart = start->subscripts.back() * plan.tripCount;
    change.closedFormValue =
        substitute(*change.closedFormValue, *change.initial.index, segmentStart);
  }
  return plan.hasAssumedTripCount = true;
}

// Whether `test` reads only what the iterations compute, as in error > tolerance or !isDone. One
// that compares an integer with a bound, as in i < n, belongs to a counted loop whose steps are
// unknown.
bool LoopLowering::isConvergenceTest(const LoopPlan& plan, const Expr& test) const {
  const auto comparesWithBound = [&](const Expr& node) {
    if ((node.kind != Op::Less && node.kind != Op::LessEqual) || !containsPlaceholder(node))
      return false;
    const auto isBound = [&](const Expr& side) {
      const auto resolved = resolveInInductionVariable(plan, side);
      return resolved && (resolved->kind != Op::Constant || resolved->value > 1);
    };
    return std::ranges::any_of(node.operands, isBound);
  };
  const auto isComputed = [&](const Expr& leaf) {
    return !resolveInInductionVariable(plan, leaf).has_value();
  };
  return containsSymbolIf(test, isComputed) &&
         findSubexpression(test, comparesWithBound) == nullptr;
}

// Finds a limit for a loop that has no static one.
void LoopLowering::assumeLimit(const LoopCallbacks& parts, LoopPlan& plan, ExitLimits& limits) {
  std::vector<Expr>& tests = limits.dataDependent;
  if (parts.knownTripCount && tests.size() == 1) {
    builder_.usesLayout = true;
    tests.clear();
    return limits.unconditional.push_back(makeConstant(*parts.knownTripCount));
  }
  const bool startsFromData = std::ranges::any_of(plan.recurrences, [](const auto& entry) {
    const LoopRecurrence& change = entry.second;
    return change.isTested && change.closedFormValue &&
           containsKind(*change.closedFormValue, Op::Data);
  });
  for (const Expr& test : tests)
    if (!startsFromData && variables_.requestDataSize(test)) return;
  for (auto test = tests.begin(); test != tests.end(); ++test)
    if (assumeTripCount(plan, *test, selectInductionVariableName(parts, plan))) {
      tests.erase(test);
      return limits.unconditional.push_back(plan.tripCount);
    }
  if (startsFromData || parts.hasRealBound) return;
  const auto converges = [&](const Expr& test) { return isConvergenceTest(plan, test); };
  if (tests.empty() ? !plan.accessesChannel : !std::ranges::all_of(tests, converges)) return;
  const Expr size = addTripCountSize("loop_trips", std::format("line {}", parts.range.line));
  builder_.addAssumption(
      makeMessage("source.convergence-loop",
                  {{"line", parts.range.line}, {"size", builder_.nest.sizes[size.value].name}}));
  tests.clear();
  limits.unconditional.push_back(size);
}

// Rewrites i * i <= n as i <= sqrt(n), and i < n as 0 <= i && i < n if the unsigned i counts down.
Expr LoopLowering::normalizeTest(const LoopPlan& plan, const Expr& test) const {
  if (test.kind == Op::And)
    return makeExpr(Op::And,
                    {normalizeTest(plan, test.operands[0]), normalizeTest(plan, test.operands[1])});
  if (test.kind != Op::Less && test.kind != Op::LessEqual) return test;
  const Expr &lower = test.operands[0], &upper = test.operands[1];
  for (const auto& [slot, change] : plan.recurrences) {
    const Expr& counter = change.placeholder;
    const auto line = change.closedFormValue && !containsSymbol(upper, counter)
                          ? toLinearForm(*change.closedFormValue, plan.inductionVariable)
                          : std::nullopt;
    if (!line) continue;
    if (lower == counter * counter && isProvablyNonNegative(*change.closedFormValue))
      return makeExpr(
          Op::LessEqual,
          {counter, makeExpr(Op::SquareRoot, {upper - makeConstant(test.kind == Op::Less)})});
    const SourceType& type = variables_[slot].type;
    if (lower == counter && type.isUnsigned && type.bytes >= 4 && line->slope != makeConstant(0) &&
        isProvablyNonNegative(makeConstant(0) - line->slope))
      return makeExpr(Op::And, {makeExpr(Op::LessEqual, {{}, counter}), test});
  }
  return test;
}

void LoopLowering::addExitLimit(const LoopPlan& plan, const Expr& test, bool endsIteration,
                                ExitLimits& limits) const {
  const auto known = resolveInInductionVariable(plan, test);
  const auto iterationCount =
      known ? computeTripCount(*known, plan.inductionVariable) : std::nullopt;
  if (!known || containsKind(iterationCount.value_or(*known), Op::Data))
    return limits.dataDependent.push_back(test);
  // In n <= 0 || i != 4, the second operand limits the loop where the first is false.
  for (std::size_t side = 0; known->kind == Op::Or && side < 2; ++side) {
    const Expr applies = negateCondition(known->operands[side]), &other = known->operands[1 - side];
    if (containsSymbol(applies, plan.inductionVariable) ||
        !containsSymbol(other, plan.inductionVariable))
      continue;
    ExitLimits inner;
    for (const Expr& part : splitConjuncts(other)) addExitLimit(plan, part, endsIteration, inner);
    for (const Expr& limit : inner.unconditional) limits.guards.emplace_back(applies, limit);
    for (const auto* conditional : {&inner.onEquality, &inner.guards})
      for (const auto& [condition, limit] : *conditional)
        limits.guards.emplace_back(makeExpr(Op::And, {applies, condition}), limit);
    return;
  }
  const Expr last = makeConstant(endsIteration ? 1 : 0); // an iteration that breaks has still begun
  if (iterationCount && known->kind == Op::Not)
    return limits.onEquality.push_back(
        {makeExpr(Op::LessEqual, {{}, *iterationCount}), *iterationCount + last});
  if (iterationCount)
    return limits.unconditional.push_back(
        endsIteration ? makeExpr(Op::Max, {*iterationCount, {}}) + last : *iterationCount);
  if (!isMonotonicallyTrue(*known, plan.inductionVariable))
    builder_.reject(translateMessage("c.unknown-trip-count", {{"condition", plan.quotedCondition}}),
                    translateMessage("c.unknown-trip-count-hint"));
  const Expr failsInitially = variables_.simplifyUnderPathConditions(
      negateCondition(substitute(*known, plan.inductionVariable, {})));
  if (failsInitially == makeConstant(1))
    limits.unconditional.push_back(last);
  else
    limits.guards.emplace_back(failsInitially, last);
}

// An induction variable is limited to the range of its type.
void LoopLowering::applyTypeRanges(LoopPlan& plan) {
  for (auto& [slot, change] : plan.recurrences) {
    const SourceType& type = variables_[slot].type;
    if (!change.closedFormValue || !type.is(SourceType::Kind::Integer)) continue;
    const Expr& first = *change.initial.index;
    const bool isIncreasing = isMonotonicallyTrue(makeExpr(Op::Less, {{}, *change.closedFormValue}),
                                                  plan.inductionVariable);
    if (change.isTested && type.isUnsigned && isIncreasing && builder_.mayBeNegative(first))
      plan.tripCount = makeExpr(Op::Select, {makeExpr(Op::Less, {first, {}}), {}, plan.tripCount});
    if (type.bytes > 2 || type.isBool() ||
        !containsSymbol(*change.closedFormValue, plan.inductionVariable))
      continue;
    if (!change.isTested) {
      change.closedFormValue.reset(); // it may wrap around, so it is data
      continue;
    }
    const Expr end = substitute(*change.closedFormValue, plan.inductionVariable, plan.tripCount);
    if (const auto value = builder_.evaluateWithSourceSizes(end); value > type.getMaxValue())
      builder_.reject(translateMessage("c.counter-overflow", {{"name", variables_[slot].name},
                                                              {"value", *value},
                                                              {"limit", type.getMaxValue()}}),
                      translateMessage("c.counter-overflow-hint"));
    for (int i = 0; i < std::ssize(builder_.nest.sizes); ++i)
      if (Size& size = builder_.nest.sizes[i]; containsSymbol(end, makeSymbol(Op::Size, i)))
        size.maxValue = std::min(size.maxValue, type.getMaxValue());
  }
}

void LoopLowering::solveTripCount(const LoopCallbacks& parts, LoopPlan& plan) {
  ExitLimits limits;
  for (const Expr& test : splitConjuncts(normalizeTest(plan, plan.test)))
    addExitLimit(plan, test, false, limits);
  for (const Expr& test : splitConjuncts(normalizeTest(plan, negateCondition(plan.exitCondition))))
    addExitLimit(plan, test, true, limits);
  std::erase_if(limits.onEquality,
                [](const auto& limit) { return limit.first == makeConstant(0); });
  if (limits.unconditional.empty() &&
      !limits.onEquality.empty()) { // i != n alone: assume that i reaches n
    limits.unconditional.push_back(limits.onEquality.back().second);
    limits.onEquality.pop_back();
  }
  if (limits.unconditional.empty()) assumeLimit(parts, plan, limits);
  if (limits.unconditional.empty() && limits.dataDependent.empty())
    builder_.reject(translateMessage("c.infinite-loop", {{"condition", plan.quotedCondition}}),
                    translateMessage("c.infinite-loop-hint"));
  if (limits.unconditional.empty())
    builder_.reject(translateMessage("c.data-trip-count", {{"condition", plan.quotedCondition}}),
                    translateMessage("c.data-trip-count-hint"));
  plan.tripCount = limits.unconditional[0];
  for (const Expr& limit : limits.unconditional)
    plan.tripCount = makeExpr(Op::Min, {plan.tripCount, limit});
  for (const auto* conditional : {&limits.onEquality, &limits.guards})
    for (const auto& [applies, limit] : *conditional)
      plan.tripCount = makeExpr(
          Op::Select, {applies, makeExpr(Op::Min, {plan.tripCount, limit}), plan.tripCount});
  plan.hasDataDependentExit = !limits.dataDependent.empty();
  applyTypeRanges(plan);
}

} // namespace rafter::frontend
