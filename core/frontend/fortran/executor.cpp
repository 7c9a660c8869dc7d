#include "core/frontend/fortran/executor.h"

#include "core/base/message.h"
#include "core/frontend/nest/dead_code_elimination.h"
#include "core/kernel/lexer.h"

#include <algorithm>

namespace rafter::frontend::fortran {
namespace {

// The names in subscripts and loop bounds, and those that their values are computed from.
std::set<std::string> findIntegerNames(const SyntaxNode& body) {
  std::set<std::string> names;
  const auto addNames = [&](const SyntaxNode& root) {
    root.forEachNode([&](const SyntaxNode& x) {
      if (x.is("Name")) names.insert(x.text);
    });
  };
  body.forEachNode([&](const SyntaxNode& x) {
    if (isInWordList(x.kind, "LoopBounds ConcurrentControl SubscriptTriplet")) addNames(x);
    if ((x.is("Call") || x.is("ArrayElement")) && !isIntrinsicName(x[0].text)) addNames(x[1]);
  });
  for (int pass = 0; pass < 2; ++pass)
    body.forEachNode([&](const SyntaxNode& x) {
      if (x.is("AssignmentStmt") && names.contains(x[0].text) && !x[1].is("Call")) addNames(x[1]);
    });
  body.forEachNode([&](const SyntaxNode& x) { // size(a) does not make `a` an integer
    if (x.is("Call") && isInWordList(x[0].text, "size lbound ubound") && !x[1].children.empty())
      names.erase(x[1][0][1].text);
  });
  return names;
}

} // namespace

void Executor::enterNode(const SyntaxNode& node) {
  constexpr int maxStepCount = 1'000'000;
  if (node.range.line > 0) builder_.currentRange = node.range;
  if (++stepCount_ > maxStepCount)
    reject(translateMessage("fortran.too-large", {{"limit", maxStepCount}}),
           translateMessage("nest.too-large-hint"));
}

void Executor::forgetAssignedVariables(const SyntaxNode& node, std::set<const Scope*>& visited) {
  const auto forget = [&](const SyntaxNode& target, bool keepsSize) {
    if (!target.is("Name") && !target.is("StructureComponent")) return;
    try {
      const Entity* entity = findDesignatedEntity(target);
      if (entity == nullptr || entity->reference.slot < 0 || !entity->reference.type.isIntegral())
        return;
      if (!keepsSize) state_.values[entity->reference.slot].reset();
      forgetValue(entity->reference.slot);
    } catch (const InputError&) { // a name that cannot be resolved has no value to forget
      return;
    }
  };
  node.forEachNode([&](const SyntaxNode& x) {
    if (x.is("AssignmentStmt") || x.is("LoopBounds")) forget(x[0], false);
    if (x.is("ReadStmt"))
      for (const SyntaxNode& item : x[0].children) forget(item, true);
    const Scope* callee =
        x.is("Call") ? program_.findProcedure(*frame_->scope, x[0].text) : nullptr;
    if (x.is("CallStmt") || callee != nullptr)
      for (const Argument& argument : listArguments(callee != nullptr ? x : x[0]))
        forget(*argument.node, true);
    if (callee == nullptr || !visited.insert(callee).second) return;
    const ScopedValue scope(frame_, &createFrame(*callee, false));
    forgetAssignedVariables(*callee->body, visited);
  });
}

void Executor::forgetAssignedVariables(const SyntaxNode& node) {
  const ScopedValue range(builder_.currentRange, builder_.currentRange);
  std::set<const Scope*> visited;
  builder_.emitAndDiscard([&] { forgetAssignedVariables(node, visited); });
}

// Keeps only the effect of a statement on integers and shapes.
void Executor::skipStatement(const SyntaxNode& node) {
  std::vector<Message> assumptions = builder_.nest.assumptions;
  const State before = state_;
  try {
    builder_.emitAndDiscard([&] { executeStatements({std::span(&node, 1)}); });
  } catch (const InputError&) {
    state_ = before;
    forgetAssignedVariables(node);
  }
  const Message rank = makeMessage("source.mpi-rank");
  const bool setsRank = std::ranges::contains(builder_.nest.assumptions, rank);
  builder_.nest.assumptions = std::move(assumptions);
  if (setsRank) builder_.addAssumption(rank);
  state_.integerLoads.clear();
  for (auto& [slot, value] : state_.values)
    if (value && containsKind(value->index, Op::Data)) value.reset();
}

// Calls `selected`, if given, in place of executing the statements in `lines`.
void Executor::executeLines(const SyntaxNode& block, LineRange lines, const Work& selected) {
  const ScopedValue isSkipping(isSkipping_, true);
  auto first = block.children.begin();
  for (; first != block.children.end() && first->range.endLine < lines.first; ++first)
    skipStatement(*first);
  if (first == block.children.end()) return;
  if (std::ranges::any_of(block.children.begin(), first, [](const SyntaxNode& statement) {
        return statement.findNode([](const SyntaxNode& x) { return x.is("GotoStmt"); }) != nullptr;
      }))
    for (const SyntaxNode& statement : std::span(block.children.begin(), first))
      forgetAssignedVariables(statement);
  if (first->range.line < lines.first)
    for (const SyntaxNode* inner : listBlocks(*first)) {
      if (inner->children.empty() || inner->range.endLine < lines.first) continue;
      if (first->is("DoConstruct")) forgetAssignedVariables(*first);
      const ScopedValue scope(frame_, frame_);
      if (program_.blocks.contains(&*first))
        builder_.emitAndDiscard([&] { frame_ = &enterBlock(*first); });
      return executeLines(*inner, lines, selected);
    }
  const auto last = std::ranges::find_if(
      first, block.children.end(), [&](const SyntaxNode& x) { return x.range.line > lines.last; });
  if (first == last) return;
  builder_.nest.lines = {first->range.line, std::prev(last)->range.endLine};
  isSkipping_ = false;
  entryState_ = state_;
  entryFrame_ = frame_;
  entryFrameCount_ = frames_.size();
  selected ? selected() : executeStatements({{first, last}});
}

void Executor::enterKernel(const Scope& procedure, bool isExternal) {
  if (settings_.isSnippet) snippetIntegers_ = findIntegerNames(*procedure.body);
  builder_.currentRange = procedure.range;
  frame_ = &createFrame(procedure, isExternal || procedure.kind == Scope::Kind::Program);
  staticFrames_[&procedure] = frame_;
  callStack_ = {&procedure};
}

SizeOverrides Executor::evaluateCallSizes(const Scope& caller, const SyntaxNode& call,
                                          const Scope& callee) {
  SizeOverrides sizes;
  const auto addSize = [&](const std::string& path, const Expr& expr) {
    if (const auto value = builder_.evaluateWithSourceSizes(expr); value >= 0) sizes[path] = *value;
  };
  enterKernel(caller, true);
  executeLines(*caller.body, {call.range.line, call.range.line}, [&] {
    for (const auto& [name, node] : matchArguments(callee, listArguments(call))) {
      const Operand value = inspect(*node);
      for (std::size_t i = 0; i < value.rank(); ++i)
        addSize("size(" + name + ", " + std::to_string(i + 1) + ")", value.shape[i]());
      if (value.rank() == 0 && value.type.is(Category::Integer))
        addSize(name, evaluateInteger(*node));
    }
  });
  return sizes;
}

LoopNest Executor::translate(const Scope& procedure, std::optional<LineRange> lines) {
  enterKernel(procedure, lines.has_value());
  if (lines)
    executeLines(*procedure.body, *lines);
  else
    executeBlock(*procedure.body);
  LoopNest& nest = builder_.nest;
  nest.function = procedure.name;
  nest.language = Language::Fortran;
  writeRunDriver(procedure);
  eliminateDeadCode(nest);
  for (const Size& size : nest.sizes)
    if (sizeAssumptions_.contains(size.name))
      builder_.addAssumption(sizeAssumptions_.at(size.name));
  return std::move(nest);
}

} // namespace rafter::frontend::fortran
