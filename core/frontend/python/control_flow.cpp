#include "core/base/message.h"
#include "core/frontend/nest/pointer_cycle.h"
#include "core/frontend/python/interpreter.h"
#include "core/kernel/lexer.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <format>

namespace rafter::frontend::python {
namespace {

using Bindings = std::map<std::string, Binding>;

bool containsJump(const SyntaxNode& statement, std::string_view kinds) {
  bool isFound = false;
  visitSyntax(statement, [&](const SyntaxNode& node) {
    isFound |= isInWordList(node.kind, kinds);
    return &node == &statement || node.kind == "If" || node.kind == "With" || node.kind == "Try";
  });
  return isFound;
}

int getArrayIndex(const Binding& binding) {
  return binding.value.is(Value::Kind::Array) ? binding.value.array->storage->array : -1;
}

bool isSameValue(const Value& a, const Value& b) {
  const bool isSameArray =
      a.array == b.array || (a.array && b.array && a.array->storage == b.array->storage &&
                             a.array->shape == b.array->shape);
  return a.kind == b.kind && a.text == b.text && a.definition == b.definition && isSameArray &&
         a.number.type == b.number.type && a.number.operation == b.number.operation &&
         a.number.index == b.number.index && a.number.literal == b.number.literal &&
         std::ranges::equal(a.items, b.items, isSameValue);
}

void markStale(Bindings& names, const std::set<std::string>& assigned) {
  for (const std::string& name : assigned)
    if (const auto found = names.find(name); found != names.end() && found->second.variable >= 0)
      found->second = {makeValue(ScalarValue{.type = found->second.value.number.type}),
                       found->second.variable, true};
}

} // namespace

Expr Interpreter::evaluateCondition(const SyntaxNode& test) {
  const Value value = evaluate(test);
  if (value.is(Kind::None)) return makeConstant(0);
  if (value.is(Kind::External)) return scalars_.toCondition(scalars_.emitUnknown(boolType));
  Expr condition = sizes_.resolve(scalars_.toCondition(toNumber(value)));
  if (dependsOnlyOnSizes(condition) && builder_.evaluateWithSourceSizes(condition) &&
      builder_.loops.empty())
    return makeConstant(builder_.evaluateAndRequireReparse(condition).value());
  return condition;
}

// If an arm jumps, the statements after the `if` become part of both arms. The body of `with` or
// `try` always runs, and one that raises never does.
Interpreter::Flow Interpreter::executeIf(const SyntaxNode& statement, const Statements& rest) {
  const bool raises = statement.list("body").back()->kind == "Raise";
  const SyntaxNode* test = raises ? nullptr : statement.find("test");
  const Expr condition = test ? evaluateCondition(*test) : makeConstant(raises ? 0 : 1);
  const bool jumps = containsJump(statement, "Return Continue Break");
  if (test != nullptr) builder_.currentRange = test->range;
  executeBranch(condition, [&](bool isThen) {
    Statements arm = statement.list(isThen ? "body" : "orelse");
    if (isThen && statement.kind == "Try") arm.append_range(statement.list("orelse"));
    arm.append_range(statement.list("finalbody"));
    if (jumps) arm.append_range(rest);
    return executeBlock(arm);
  });
  return jumps ? Flow::Jump : Flow::Next;
}

Interpreter::Flow Interpreter::executeBranch(const Expr& condition,
                                             const std::function<Flow(bool)>& executeArm) {
  if (condition.kind == Op::Constant) return executeArm(condition.value != 0);
  Branch branch{.condition = condition, .range = builder_.currentRange};
  const bool isData = containsKind(condition, Op::Data);
  const ScopedValue depth(dataBranchDepth_, dataBranchDepth_ + (isData ? 1 : 0));
  const auto emitArm = [&](bool isThen) {
    const ScopedValue guards(sizes_.nonNegativeGuards, sizes_.nonNegativeGuards);
    for (const Expr& test : splitConjuncts(isThen ? condition : negateCondition(condition)))
      if (!isData && (test.kind == Op::Less || test.kind == Op::LessEqual))
        sizes_.nonNegativeGuards.push_back(test.operands[1] - test.operands[0] -
                                           makeConstant(test.kind == Op::Less ? 1 : 0));
    builder_.emitInto(isThen ? branch.thenBlock : branch.elseBlock, [&] { executeArm(isThen); });
  };
  Bindings other = getLocals();
  emitArm(true);
  std::swap(other, getLocals());
  emitArm(false);
  for (const auto& entry : other) getLocals().try_emplace(entry.first);
  for (auto& [name, binding] : getLocals())
    binding = mergeBindings(name, branch, other[name], binding);
  builder_.append(std::move(branch));
  return Flow::Next;
}

Binding Interpreter::mergeBindings(const std::string& name, Branch& branch, const Binding& first,
                                   const Binding& second) {
  if (first.isStale == second.isStale && first.variable == second.variable &&
      isSameValue(first.value, second.value))
    return first;
  const bool isFirstNumber = first.value.is(Kind::Number),
             isSecondNumber = second.value.is(Kind::Number);
  if (!(isFirstNumber || first.value.is(Kind::None)) ||
      !(isSecondNumber || second.value.is(Kind::None)))
    return {makeInvalidValue(
        {.message = translateMessage(name == resultName ? "python.conditional-result"
                                                        : "python.conditional-value",
                                     {{"name", name}}),
         .hint = translateMessage("python.conditional-value-hint"),
         .range = branch.range})};
  const ScalarValue &a = (isFirstNumber ? first : second).value.number,
                    &b = (isSecondNumber ? second : first).value.number;
  const DataType type = promoteTypes(a.type, b.type, ArrayLibrary::NumPy);
  if (a.index && b.index && first.variable == second.variable) {
    const Expr selected{Op::Select, 0, {branch.condition, *a.index, *b.index}};
    if (!containsKind(selected, Op::Data))
      return {makeValue(makeIntegerValue(makeExpr(Op::Select, selected.operands), type)),
              first.variable};
  }
  int variable = std::max(first.variable, second.variable);
  if (variable < 0) variable = scalars_.addVariable(name, type);
  for (const auto& [arm, block] :
       {std::pair(&first, &branch.thenBlock), std::pair(&second, &branch.elseBlock)})
    if (arm->value.is(Kind::Number) && arm->variable != variable)
      builder_.emitInto(*block, [&] {
        scalars_.writeVariable(variable, scalars_.convert(readBinding(*arm).number, type));
      });
  return {makeValue(ScalarValue{.type = type}), variable, true};
}

Value Interpreter::toSequence(const Value& value) {
  if (value.is(Kind::Sequence)) return value;
  if (!value.is(Kind::Array)) rejectValue(value, translateMessage("value.range-or-array"));
  return {.kind = Kind::Sequence,
          .length = value.array->shape[0],
          .getItem = [this, array = arrays_.materialize(*value.array)](const Expr& position) {
            return toValue(arrays_.fixLeadingAxes(array, {position}));
          }};
}

void Interpreter::executeForStatement(const SyntaxNode& statement) {
  const Value iterable = evaluate(statement.get("iter"));
  if (!iterable.is(Kind::Tuple)) return executeLoop(statement, toSequence(iterable));
  if (containsJump(statement, "Break Return"))
    builder_.reject(translateMessage("python.tuple-loop-exit"),
                    translateMessage("python.tuple-loop-exit-hint"));
  for (const Value& item : iterable.items) {
    assignTarget(statement.get("target"), item);
    executeBlock(statement.list("body"));
  }
}

void Interpreter::executeWhile(const SyntaxNode& statement) {
  Expr condition;
  builder_.emitAndDiscard(
      [&] { condition = scalars_.toCondition(toNumber(evaluate(statement.get("test")))); });
  const bool endsByBreak = condition == makeConstant(1) && statement.get("test").children.empty() &&
                           containsJump(statement, "Break");
  if (!isSetup_ && !containsKind(condition, Op::Data) && !endsByBreak)
    throw InputError(translateMessage("python.while-loop"),
                     translateMessage("python.while-loop-hint"), statement.get("test").range);
  const std::string name =
      builder_.loops.empty() ? "iterations" : std::format("iterations_{}", statement.range.line);
  builder_.addAssumption(
      makeMessage("source.convergence-loop", {{"line", statement.range.line}, {"size", name}}));
  executeLoop(statement,
              {.length = sizes_.addNamedSize(name, std::nullopt, Size::Origin::Assumed)});
}

// Emits the body until the names that it moves, as `a, b = b, a` does, are back on their arrays.
void Interpreter::executeIterations(const Expr& iteration,
                                    const std::function<void()>& executeBody) {
  constexpr std::size_t maxPeriod = 3;
  const Bindings initial = getLocals();
  std::vector<Block> arms(1);
  builder_.emitInto(arms[0], executeBody);
  const std::set<int> accessed = listAccessedArrays(arms[0]);
  std::vector<std::string> carried;
  for (const auto& [name, before] : initial) {
    const Binding& after = getLocals()[name];
    if (!accessed.contains(getArrayIndex(before)) || isSameValue(before.value, after.value))
      continue;
    if (getArrayIndex(after) < 0 ||
        !std::ranges::equal(before.value.array->shape, after.value.array->shape,
                            [this](const Expr& a, const Expr& b) { return sizes_.unify(a, b); }))
      builder_.reject(translateMessage("python.varying-shape", {{"name", name}}),
                      translateMessage("python.varying-shape-hint"));
    if (before.value.array->type != after.value.array->type)
      builder_.reject(
          translateMessage("python.varying-type", {{"name", name},
                                                   {"before", before.value.array->type.getName()},
                                                   {"after", after.value.array->type.getName()}}),
          translateMessage("python.varying-type-hint"));
    carried.push_back(name);
  }
  const auto isRestored = [&](const std::string& name) {
    return getArrayIndex(initial.at(name)) == getArrayIndex(getLocals()[name]);
  };
  while (arms.size() < maxPeriod && !std::ranges::all_of(carried, isRestored)) {
    for (const std::string& name : carried)
      builder_.nest.arrays[getArrayIndex(getLocals()[name])].declaredInLoop = -1;
    builder_.emitInto(arms.emplace_back(), executeBody);
    // An array that this iteration allocates takes the memory of the one that the cycle began with.
    for (const std::string& name : carried) {
      const int last = getArrayIndex(getLocals()[name]), first = getArrayIndex(initial.at(name));
      if (last < 0) rejectValue(getLocals()[name].value, translateMessage("value.array"));
      const Array &lastArray = builder_.nest.arrays[last],
                  &firstArray = builder_.nest.arrays[first];
      if (lastArray.declaredInLoop != builder_.innermostLoop() ||
          lastArray.extents.size() != firstArray.extents.size())
        continue;
      transformNodes(arms.back(), [&](Node& node) {
        if (auto* operation = std::get_if<Operation>(&node);
            operation && operation->access && operation->access->array == last)
          operation->access->array = first;
      });
      getLocals()[name] = initial.at(name);
    }
  }
  appendAlternatingBodies(builder_, iteration, std::move(arms));
}

void Interpreter::executeLoop(const SyntaxNode& statement, const Value& sequence) {
  constexpr int maxAttempts = 4;
  if (statement.find("orelse") != nullptr)
    builder_.reject(translateMessage("python.loop-else"), translateMessage("hint.remove"));
  const SyntaxNode* target = statement.find("target");
  const SourceRange range = statement.range;
  const std::set<std::string> assigned = listAssignedNames(statement, false);
  for (const std::string& name : assigned) {
    const auto found = getLocals().find(name);
    if (found == getLocals().end() || !found->second.value.is(Kind::Number) ||
        found->second.variable >= 0)
      continue;
    found->second.variable = scalars_.addVariable(name, found->second.value.number.type);
    scalars_.writeVariable(found->second.variable, found->second.value.number);
  }
  markStale(getLocals(), assigned);
  const ScopedValue depth(dataBranchDepth_, 0);
  Bindings initial = getLocals();
  Block block;
  // The body is translated again if it changes the type of a number, as s = 0; s += a[i] does.
  for (int attempt = 0; attempt < maxAttempts; ++attempt) {
    block.clear();
    getLocals() = initial;
    builder_.currentRange = range;
    builder_.emitInto(block, [&] {
      arrays_.emitLoop(target ? target->text : "", sequence.length, [&](const Expr& iteration) {
        executeIterations(iteration, [&] {
          markStale(getLocals(), assigned);
          if (target != nullptr)
            assignTarget(*target, sequence.getItem(iteration));
          else
            evaluate(statement.get("test"));
          executeBlock(statement.list("body"));
          builder_.currentRange = range;
        });
      });
    });
    bool isStable = true;
    for (auto& [name, before] : initial) {
      const Binding& after = getLocals()[name];
      if (before.variable < 0 || !assigned.contains(name)) continue;
      if (after.value.is(Kind::Array))
        builder_.reject(translateMessage("python.number-becomes-array", {{"name", name}}),
                        translateMessage("python.number-becomes-array-hint"));
      isStable &= after.variable < 0 || before.value.number.type == after.value.number.type;
      if (after.variable >= 0) before.value.number.type = after.value.number.type;
    }
    if (isStable) break;
  }
  Loop& loop = std::get<Loop>(block.back());
  loop.pragmas.ompParallel = sequence.isParallel;
  loop.runtime = frame_.isCompiled ? LoopRuntime::Compiled : LoopRuntime::Interpreter;
  const Expr iteration = makeSymbol(Op::InductionVariable, loop.id);
  builder_.append(std::move(loop));

  markStale(getLocals(), assigned);
  std::set<std::string> changed = listAssignedNames(statement, true);
  changed.insert(assigned.begin(), assigned.end());
  for (const std::string& name : changed) {
    Binding& binding = getLocals()[name];
    const Value& value = binding.value;
    const bool isUsable =
        binding.isStale || value.is(Kind::External) || value.is(Kind::Invalid) ||
        (value.is(Kind::Array) && std::ranges::none_of(value.array->shape, [&](const Expr& x) {
           return containsSymbol(x, iteration);
         }));
    if (!isUsable)
      binding = {makeInvalidValue(
          {.message = translateMessage("python.set-only-in-loop", {{"name", name}}),
           .hint = translateMessage("python.set-only-in-loop-hint"),
           .range = range})};
  }
}

} // namespace rafter::frontend::python
