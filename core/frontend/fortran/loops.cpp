#include "core/base/message.h"
#include "core/frontend/fortran/executor.h"
#include "core/frontend/nest/recurrence.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <format>

// do, do while, do concurrent and forall. See nest/recurrence.h for the method.
namespace rafter::frontend::fortran {

Expr Executor::computeDoTripCount(const Expr& first, const Expr& last, const Expr& step) {
  const Expr one = makeConstant(1);
  if (step != Expr{} && isProvablyNonNegative(Expr{} - step))
    return makeCeilingDivide(first - last + one, Expr{} - step);
  if (step == Expr{} || (!isProvablyNonNegative(step) && !containsPlaceholder(step)))
    reject(translateMessage("fortran.invalid-step"), translateMessage("hint.constant-step"));
  return makeCeilingDivide(last - first + one, step);
}

Expr Executor::addTripCountSize(const std::string& name, const std::string& accessPath) {
  return builder_.getOrAddSize({.name = name,
                                .origin = Size::Origin::Assumed,
                                .value = builder_.isInLoop() ? std::optional(16) : std::nullopt,
                                .accessPath = accessPath});
}

Expr Executor::assumeTripCount(const std::string& variableName) {
  Expr size = addTripCountSize(variableName + "_trips", {});
  builder_.addAssumption(
      makeMessage("source.data-bounds",
                  {{"line", builder_.currentRange.line},
                   {"size", builder_.nest.sizes[static_cast<std::size_t>(size.value)].name}}));
  return size;
}

// Runs trial iterations until every integer that the body changes has a placeholder.
Executor::LoopPlan Executor::buildLoopPlan(const LoopParts& parts, int id) {
  const Expr iteration = makeSymbol(Op::InductionVariable, id);
  std::set<int>& modified = modifiedSlots_[parts.node];
  std::map<int, Expr> placeholders;
  State end;
  Expr test = makeConstant(1);
  for (bool isComplete = false; !isComplete;) {
    const ScopedValue state(state_, State{.values = state_.values});
    const ScopedValue depth(builder_.trialDepth, builder_.trialDepth + 1);
    const ScopedValue loops(builder_.loops, builder_.loops);
    builder_.loops.push_back({id, makeConstant(1)});
    for (const int slot : modified) {
      placeholders[slot] = makeSymbol(Op::InductionVariable, -++placeholderCount_);
      state_.values[slot] =
          Value::makeInteger(placeholders[slot], slots_[static_cast<std::size_t>(slot)].type);
    }
    const State start = state_;
    const Associations associations = saveAssociations();
    builder_.emitAndDiscard([&] {
      if (parts.test) test = parts.test();
      parts.body(iteration);
    });
    restoreAssociations(associations);
    isComplete = true;
    for (const auto& [slot, value] : state_.values) {
      const auto old = start.values.find(slot);
      const bool isSame = old != start.values.end() &&
                          value.has_value() == old->second.has_value() &&
                          (!value || value->index == old->second->index);
      if (!isSame && slots_[static_cast<std::size_t>(slot)].loop < id &&
          modified.insert(slot).second)
        isComplete = false;
    }
    end = state_;
  }

  LoopPlan plan{.exitSlots = end.exitSlots};
  std::map<std::int64_t, int> slotsByPlaceholder;
  std::map<int, Expr> unchanged;
  for (const auto& [slot, placeholder] : placeholders) {
    slotsByPlaceholder[placeholder.value] = slot;
    const auto old = state_.values.find(slot);
    if (!end.values[slot] || end.values[slot]->index != placeholder)
      plan.recurrences[slot];
    else if (old != state_.values.end() && old->second)
      unchanged[slot] = old->second->index;
  }
  // Null if `expr` depends on data, or on an unsolved variable other than `self`.
  const auto resolve = [&](const Expr& expr, const Expr& self) -> std::optional<Expr> {
    bool isResolved = true;
    Expr result = substitute(expr, [&](const Expr& leaf) -> std::optional<Expr> {
      if (leaf.kind != Op::InductionVariable || leaf == self ||
          !slotsByPlaceholder.contains(leaf.value))
        return std::nullopt;
      const int slot = slotsByPlaceholder.at(leaf.value);
      if (unchanged.contains(slot)) return unchanged.at(slot);
      isResolved = isResolved && plan.recurrences.contains(slot) && plan.recurrences.at(slot);
      return isResolved ? plan.recurrences.at(slot) : std::nullopt;
    });
    if (!isResolved || containsKind(result, Op::Data)) return std::nullopt;
    return result;
  };
  for (int pass = 0; pass < 3; ++pass)
    for (auto& [slot, closedForm] : plan.recurrences) {
      const Slot& variable = slots_[static_cast<std::size_t>(slot)];
      const auto old = state_.values.find(slot);
      const bool isSet = old != state_.values.end();
      if (closedForm || !end.values[slot] || (isSet && !old->second) ||
          (!isSet && variable.type.is(Category::Logical)))
        continue;
      try {
        const Expr& self = placeholders.at(slot);
        const auto next = resolve(end.values[slot]->index, self);
        if (!next) continue;
        const Expr first = isSet ? old->second->index
                           : variable.isExternal || containsSymbol(*next, self)
                               ? getInitialValue(slot).index
                               : Expr{};
        closedForm = solveRecurrence(self, first, *next, iteration);
      } catch (const InputError&) { // too complex to track: it becomes data
        closedForm.reset();
      }
    }
  for (const auto& [condition, conjuncts] :
       {std::pair(test, &plan.tests),
        std::pair(negateCondition(end.exitCondition), &plan.exitTests)})
    for (const Expr& part : splitConjuncts(condition))
      if (part != makeConstant(1)) conjuncts->push_back(resolve(part, {}));
  return plan;
}

void Executor::solveTripCount(const LoopParts& parts, LoopPlan& plan, const Expr& iteration) {
  std::optional<Expr> tripCount = parts.tripCount;
  for (const auto* conjuncts : {&plan.tests, &plan.exitTests})
    for (const std::optional<Expr>& test : *conjuncts) {
      const auto count = test == Expr{} ? test
                         : test         ? computeTripCount(*test, iteration)
                                        : std::nullopt;
      if (test && !count && builder_.trialDepth == 0)
        reject(translateMessage("fortran.unknown-trip-count"),
               translateMessage("fortran.unknown-trip-count-hint"));
      plan.hasDataDependentExit |= !count;
      if (!count) continue;
      // An iteration that exits has still begun.
      const Expr limit =
          conjuncts == &plan.tests ? *count : makeExpr(Op::Max, {*count, {}}) + makeConstant(1);
      const Expr shorter = makeExpr(Op::Min, {tripCount.value_or(limit), limit});
      tripCount =
          test->kind == Op::Not && tripCount
              ? makeExpr(Op::Select, {makeExpr(Op::Less, {*count, {}}), *tripCount, shorter})
              : shorter;
    }
  const int line = builder_.currentRange.line;
  if (!tripCount && !plan.hasDataDependentExit)
    reject(translateMessage("fortran.infinite-loop"),
           translateMessage("fortran.infinite-loop-hint"));
  if (tripCount && plan.hasDataDependentExit && builder_.trialDepth == 0)
    builder_.addAssumption(makeMessage("source.early-exit", {{"line", line}}));
  if (!tripCount) {
    tripCount = addTripCountSize("loop_trips", std::format("line {}", line));
    const std::string& name = builder_.nest.sizes[static_cast<std::size_t>(tripCount->value)].name;
    sizeAssumptions_[name] =
        makeMessage("source.convergence-loop", {{"line", line}, {"size", name}});
    plan.hasDataDependentExit = false;
  }
  plan.tripCount = *tripCount;
}

void Executor::emitLoopNode(const LoopParts& parts, int id, const Expr& tripCount,
                            const Work& body) {
  Loop loop{.id = id,
            .inductionVariableName = parts.variableName,
            .tripCount = tripCount,
            .pragmas = parts.pragmas,
            .range = builder_.currentRange};
  state_.integerLoads.clear();
  {
    const ScopedValue loops(builder_.loops, builder_.loops);
    builder_.loops.push_back({id, tripCount});
    builder_.emitInto(loop.body,
                      [&] { emitIterations(makeSymbol(Op::InductionVariable, id), body); });
  }
  builder_.currentRange = loop.range;
  builder_.append(std::move(loop));
}

void Executor::emitLoop(const LoopParts& parts) {
  const int id = builder_.nest.loopCount++;
  const Expr iteration = makeSymbol(Op::InductionVariable, id);
  if (parts.node == nullptr)
    return emitLoopNode(parts, id,
                        containsKind(*parts.tripCount, Op::Data)
                            ? assumeTripCount(parts.variableName)
                            : *parts.tripCount,
                        [&] { parts.body(iteration); });
  const SourceRange range = builder_.currentRange;
  LoopPlan plan = buildLoopPlan(parts, id);
  builder_.currentRange = range;
  solveTripCount(parts, plan, iteration);
  const auto setValue = [&](int slot, const std::optional<Expr>& value) {
    state_.values[slot] = value.transform([&](const Expr& x) {
      return Value::makeInteger(x, slots_[static_cast<std::size_t>(slot)].type);
    });
  };
  const auto emitIteration = [&] {
    const Expr test = parts.test ? parts.test() : makeConstant(1);
    executeBranch(
        plan.hasDataDependentExit && containsKind(test, Op::Data) ? test : makeConstant(1),
        [&] { parts.body(iteration); }, [&] { state_.exitCondition = makeConstant(1); });
  };
  if (builder_.trialDepth == 0) {
    const Reference done = storeInVariable("done", Value::makeInteger({}, logicalType));
    emitLoopNode(parts, id, plan.tripCount, [&] {
      for (const auto& [slot, closedForm] : plan.recurrences) setValue(slot, closedForm);
      if (!plan.hasDataDependentExit) return emitIteration();
      state_.values[done.slot].reset();
      executeBranch(
          negateCondition(read(done).index),
          [&] {
            emitIteration();
            write(done, Value::makeInteger(state_.exitCondition, logicalType));
          },
          [&] { state_.exitCondition = makeConstant(1); });
    });
  }
  const bool runsToCompletion =
      plan.exitTests.empty() && !std::ranges::contains(plan.tests, std::optional<Expr>());
  for (const auto& [slot, closedForm] : plan.recurrences) {
    state_.values[slot].reset();
    try {
      if (closedForm && runsToCompletion)
        setValue(slot, substitute(*closedForm, iteration, makeExpr(Op::Max, {plan.tripCount, {}})));
    } catch (const InputError&) { // too complex to track
      state_.values[slot].reset();
    }
    if (!state_.values[slot]) forgetValue(slot);
  }
  for (const int slot : plan.exitSlots) {
    state_.values[slot].reset();
    forgetValue(slot);
  }
  if (parts.test) parts.test();
  if (parts.finish && runsToCompletion) parts.finish();
}

// `control` has the children name, first, last and step.
void Executor::executeCountedLoop(const SyntaxNode& control, const Reference& variable,
                                  LoopParts parts, const Work& body) {
  const SourceRange range = builder_.currentRange;
  if (variable.slot < 0 || !variable.type.is(Category::Integer))
    reject(translateMessage("fortran.loop-variable", {{"name", control[0].text}}),
           translateMessage("fortran.loop-variable-hint"));
  Expr first = evaluateInteger(control[1]);
  const Expr last = evaluateInteger(control[2]);
  const Expr step = control[3].isPresent() ? evaluateInteger(control[3]) : makeConstant(1);
  builder_.currentRange = range;
  Expr tripCount = computeDoTripCount(first, last, step);
  if (containsKind(tripCount, Op::Data)) {
    tripCount = assumeTripCount(control[0].text);
    // The rows of a sparse matrix lie one after another.
    if (const Access* start = builder_.findLoad(first - makeConstant(getConstantTerm(first))))
      first = start->subscripts.back() * tripCount + makeConstant(1);
  }
  const auto setVariable = [&](const Expr& iteration) {
    state_.values[variable.slot] = Value::makeInteger(first + step * iteration, variable.type);
  };
  parts.variableName = control[0].text;
  parts.tripCount = tripCount;
  parts.body = [&](const Expr& iteration) {
    setVariable(iteration);
    body();
  };
  parts.finish = [&] { setVariable(makeExpr(Op::Max, {tripCount, {}})); };
  state_.values[variable.slot].reset();
  emitLoop(parts);
}

// The language leaves the order open. The index of the leftmost subscript varies fastest here.
void Executor::executeConcurrent(const SyntaxNode& header, const SyntaxNode& body, Pragmas pragmas,
                                 const Work& work) {
  const SourceRange range = builder_.currentRange;
  const SyntaxNode* element = body.findNode([](const SyntaxNode& x) {
    return (x.is("Call") || x.is("ArrayElement")) && x[1].children.size() > 1;
  });
  const auto findPosition = [&](const SyntaxNode* control) {
    std::size_t position = 0;
    while (element != nullptr && position < (*element)[1].children.size() &&
           (*element)[1][position].findNode(
               [&](const SyntaxNode& x) { return x.text == (*control)[0].text; }) == nullptr)
      ++position;
    return position;
  };
  std::vector<const SyntaxNode*> controls;
  for (const SyntaxNode& control : header[1].children) controls.push_back(&control);
  std::ranges::stable_sort(controls, {}, findPosition);
  if (controls.size() > 1)
    builder_.addAssumption(makeMessage("fortran.concurrent-order",
                                       {{"line", range.line}, {"index", (*controls[0])[0].text}}));
  const std::function<void(std::size_t)> emitLevel = [&](std::size_t count) {
    if (count == 0)
      return executeBranch(header[2].isPresent() ? evaluateInteger(header[2]) : makeConstant(1),
                           work, [] {});
    const SyntaxNode& control = *controls[count - 1];
    const std::string& name = control[0].text;
    Entity& index = entities_.emplace_back(
        Entity{.name = name, .reference = createScalar(name, {}, false, builder_.innermostLoop())});
    const ScopedValue binding(frame_->entities[name], &index);
    builder_.currentRange = range;
    Pragmas own = pragmas;
    own.ompParallel &= count == controls.size();
    executeCountedLoop(control, index.reference, {.pragmas = own, .node = &control},
                       [&] { emitLevel(count - 1); });
  };
  emitLevel(controls.size());
}

void Executor::executeForall(const SyntaxNode& header, const SyntaxNode& statement) {
  const SourceRange range = builder_.currentRange;
  Block block;
  builder_.emitInto(block, [&] {
    executeConcurrent(header, statement, {},
                      [&] { executeStatements({std::span(&statement, 1)}); });
  });
  builder_.currentRange = range;
  std::vector<Access> loads, stores;
  forEachOperation(block, [&](const Operation& operation, const IterationDomain&) {
    if (operation.access)
      (operation.kind == Operation::Kind::Load ? loads : stores).push_back(*operation.access);
  });
  for (const Access& load : loads)
    for (const Access& store : stores)
      if (load.array == store.array && load.subscripts != store.subscripts)
        reject(translateMessage("fortran.forall-dependence"),
               translateMessage("fortran.forall-dependence-hint"));
  for (Node& node : block) builder_.append(std::move(node));
}

void Executor::executeDo(const SyntaxNode& node) {
  const SyntaxNode& control = node[0][2];
  Pragmas pragmas = directives_.getPragmas(node.directiveLine);
  const ScopedValue loop(innermostDo_, &node);
  const ScopedValue depth(worksharingDepth_, worksharingDepth_ + (pragmas.ompParallel ? 1 : 0));
  const Work body = [&] { executeBlock(node[1]); };
  if (control.is("Concurrent")) {
    pragmas.ivdep = true;
    return executeConcurrent(control[0], node[1], pragmas, body);
  }
  LoopParts parts{.pragmas = pragmas, .node = &node};
  if (control.is("LoopBounds"))
    return executeCountedLoop(control, getEntity(control[0]).reference, parts, body);
  parts.variableName = "iteration";
  if (control.isPresent()) parts.test = [&] { return evaluateInteger(control); };
  parts.body = [&](const Expr&) { body(); };
  emitLoop(parts);
}

} // namespace rafter::frontend::fortran
