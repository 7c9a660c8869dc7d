#include "core/base/message.h"
#include "core/frontend/fortran/executor.h"
#include "core/frontend/nest/dead_code_elimination.h"
#include "core/kernel/lexer.h"

#include <algorithm>

// A statement that can jump receives the statements after it, and executes them on each path that
// continues. So `if (c) cycle` is a Branch with the rest of the loop body in its else block.
namespace rafter::frontend::fortran {
namespace {

constexpr std::string_view jumpKinds = "CycleStmt ExitStmt ReturnStmt GotoStmt StopStmt";

bool canJump(const SyntaxNode& node) {
  return isInWordList(node.kind, jumpKinds) ||
         (!node.is("DoConstruct") && !node.is("AssignmentStmt") &&
          std::ranges::any_of(node.children, canJump));
}

// The path that a program takes after a failed check.
bool isErrorPath(std::span<const SyntaxNode> statements) {
  if (statements.empty() || std::ranges::contains(statements, "DoConstruct", &SyntaxNode::kind))
    return false;
  const SyntaxNode& last = statements.back();
  return last.is("StopStmt") ||
         (last.is("CallStmt") && isInWordList(last[0][0].text, "abort exit mpi_abort"));
}

} // namespace

void Executor::executeBranch(const Expr& condition, const Work& then, const Work& otherwise) {
  const Expr test = toBooleanExpr(condition);
  if (test.kind == Op::Constant) return test.value != 0 ? then() : otherwise();
  Branch branch{.condition = test, .range = builder_.currentRange};
  const auto executeArm = [&](Block& block, const Work& work) {
    const ScopedValue state(state_, state_);
    const ScopedValue depth(branchDepth_, branchDepth_ + 1);
    builder_.emitInto(block, work);
    return State(state_);
  };
  const Associations initial = saveAssociations();
  State a = executeArm(branch.thenBlock, then);
  const Associations afterThen = saveAssociations();
  restoreAssociations(initial);
  State b = executeArm(branch.elseBlock, otherwise);
  if (b.exitCondition == makeConstant(1))
    restoreAssociations(afterThen);
  else if (a.exitCondition != makeConstant(1))
    mergeAssociations(afterThen);
  builder_.currentRange = branch.range;
  state_.exitCondition = makeExpr(Op::Select, {test, a.exitCondition, b.exitCondition});
  state_.exitSlots.merge(a.exitSlots);
  state_.exitSlots.merge(b.exitSlots);
  std::erase_if(state_.integerLoads, [&](const auto& load) {
    return !std::ranges::contains(a.integerLoads, load) ||
           !std::ranges::contains(b.integerLoads, load);
  });
  // A variable that only one arm sets is otherwise external, or undefined.
  for (const auto& [arm, other] : {std::pair(&a, &b), std::pair(&b, &a)})
    for (const auto& [slot, value] : arm->values) {
      if (other->values.contains(slot)) continue;
      const Slot& variable = slots_[static_cast<std::size_t>(slot)];
      if (!variable.isExternal && value && value->isSymbolic() && dependsOnlyOnSizes(value->index))
        other->values[slot] = value;
      else if (variable.isExternal && variable.type.is(Category::Integer))
        other->values[slot] = getInitialValue(slot);
      else
        other->values[slot].reset();
    }
  for (const auto& [slot, first] : a.values) {
    const std::optional<Value>& second = b.values.at(slot);
    std::optional<Value>& merged = state_.values[slot];
    if (first && second && first->index == second->index && first->operation == second->operation) {
      merged = first;
    } else if (first && second && b.exitCondition == makeConstant(1) && first->isSymbolic()) {
      merged = first; // the next iteration sees only the arm that stays in the loop
      state_.exitSlots.insert(slot);
    } else if (first && second && a.exitCondition == makeConstant(1) && second->isSymbolic()) {
      merged = second;
      state_.exitSlots.insert(slot);
    } else if (first && second && first->isSymbolic() && second->isSymbolic() &&
               !containsKind(test, Op::Data) &&
               !containsKind(first->index - second->index, Op::Data)) {
      merged = Value::makeInteger(makeExpr(Op::Select, {test, first->index, second->index}),
                                  first->type);
    } else {
      // Before the kernel, a size that one arm reads and the other sets by default stays one size.
      const auto isSize = [&](const auto& x) {
        return isSkipping_ && x && x->index.kind == Op::Size;
      };
      merged = isSize(first) ? first : isSize(second) ? second : std::nullopt;
      if (merged) assumeSize(slot, merged->index);
      forgetValue(slot);
    }
  }
  if (branch.thenBlock.empty()) {
    branch.condition = negateCondition(test);
    std::swap(branch.thenBlock, branch.elseBlock);
  }
  // A condition on induction variables is kept apart from one on data, so that it is counted
  // exactly.
  Expr staticPart = makeConstant(1), dataPart = makeConstant(1);
  for (const Expr& part : splitConjuncts(branch.condition)) {
    Expr& side = containsKind(part, Op::Data) ? dataPart : staticPart;
    side = makeExpr(Op::And, {side, part});
  }
  if (branch.elseBlock.empty() && staticPart.kind != Op::Constant &&
      dataPart.kind != Op::Constant) {
    Branch inner{dataPart, std::exchange(branch.thenBlock, {}), {}, branch.range};
    branch.thenBlock.emplace_back(std::move(inner));
    branch.condition = staticPart;
  }
  builder_.append(std::move(branch));
}

// if and select case.
void Executor::executeSelection(const SyntaxNode& node, const Continuation& rest) {
  struct Arm {
    const SyntaxNode* test = nullptr; // null for else and case default
    std::span<const SyntaxNode> statements;
  };
  std::vector<Arm> arms;
  std::optional<Expr> selector;
  if (node.is("IfStmt")) {
    arms.push_back({&node[0], std::span(&node[1], 1)});
  } else if (node.is("IfConstruct")) {
    arms.push_back({&node[0][1], node[1].children});
    for (const SyntaxNode& arm : node[2].children) arms.push_back({&arm[0][0], arm[1].children});
    if (node[3].isPresent()) arms.push_back({nullptr, node[3][1].children});
  } else {
    selector = evaluateInteger(node[0][1]);
    for (const SyntaxNode& arm : node[1].children)
      arms.push_back({arm[0][0].is("List") ? &arm[0][0] : nullptr, arm[1].children});
    std::ranges::stable_partition(arms, [](const Arm& arm) { return arm.test != nullptr; });
  }
  const auto evaluateTest = [&](const SyntaxNode& test) {
    if (!selector) return evaluateInteger(test);
    Expr matches;
    for (const SyntaxNode& item : test.children) {
      const auto getBound = [&](std::size_t side) {
        return item[side].isPresent() ? evaluateInteger(item[side]) : *selector;
      };
      matches = makeExpr(
          Op::Or,
          {matches, item.is("Range")
                        ? makeExpr(Op::And, {makeExpr(Op::LessEqual, {getBound(0), *selector}),
                                             makeExpr(Op::LessEqual, {*selector, getBound(1)})})
                        : makeExpr(Op::Equal, {*selector, evaluateInteger(item)})});
    }
    return matches;
  };
  const std::function<void(std::size_t)> executeArm = [&](std::size_t index) {
    if (index == arms.size()) return executeStatements(rest);
    const Arm& arm = arms[index];
    const Work then = [&] { executeStatements({arm.statements, &rest}); };
    if (arm.test == nullptr) return then();
    const Expr condition = evaluateTest(*arm.test);
    enterNode(node);
    if (isErrorPath(arm.statements)) return executeArm(index + 1);
    if (index + 2 == arms.size() && arms.back().test == nullptr &&
        isErrorPath(arms.back().statements))
      return then();
    executeBranch(condition, then, [&] { executeArm(index + 1); });
  };
  executeArm(0);
}

void Executor::executeJump(const SyntaxNode& node, const Continuation& rest) {
  if (node.is("GotoStmt")) {
    for (const Continuation* block = &rest; block != nullptr; block = block->outer) {
      const auto target =
          std::ranges::find(block->statements, std::stoi(node[0].text), &SyntaxNode::label);
      if (target != block->statements.end())
        return executeStatements({{target, block->statements.end()}, block->outer, block->frame});
    }
    reject(translateMessage("fortran.goto", {{"label", node[0].text}}),
           translateMessage("fortran.goto-hint"));
  }
  const bool leavesProcedure = node.is("ReturnStmt") || node.is("StopStmt");
  if (leavesProcedure ? innermostDo_ != nullptr
                      : innermostDo_ == nullptr ||
                            (node[0].isPresent() && node[0].text != (*innermostDo_)[0][0].text))
    reject(translateMessage("fortran.outer-exit", {{"statement", quoteSource(node)}}),
           translateMessage("fortran.outer-exit-hint"));
  if (node.is("ExitStmt")) state_.exitCondition = makeConstant(1);
}

// Input and output are not counted, but an integer that is read is no longer known.
void Executor::executeInputOutput(const SyntaxNode& node) {
  if (node.is("ReadStmt")) forgetAssignedVariables(node);
  if (!isSkipping_ && node.findNode([](const SyntaxNode& x) {
        return isInWordList(x.kind, "Call ArrayElement Add Subtract Multiply Divide Power");
      }) != nullptr)
    builder_.addAssumption(makeMessage("fortran.input-output"));
}

Frame& Executor::enterBlock(const SyntaxNode& node) {
  Frame& frame = createFrame(*program_.blocks.at(&node), isSkipping_);
  if (node.is("AssociateConstruct"))
    for (const SyntaxNode& association : node[0][1].children) {
      const std::string& name = association[0].text;
      Entity& entity = entities_.emplace_back(Entity{.name = name});
      if (const auto reference = resolveReference(association[1])) {
        entity.reference = *reference;
      } else {
        const Operand value = storeUnlessReference(evaluate(association[1]));
        entity.reference = value.rank() > 0 ? value.reference.value_or(Reference{})
                                            : storeInVariable(name, value.getElement({}));
      }
      frame.entities[name] = &entity;
    }
  return frame;
}

// Returns true if the statement has executed the continuation `rest` too, or has jumped over it.
bool Executor::executeStatement(const SyntaxNode& node, const Continuation& rest) {
  enterNode(node);
  if (isInWordList(node.kind, jumpKinds)) {
    executeJump(node, rest);
    return true;
  }
  if (isInWordList(node.kind,
                   "IfStmt IfConstruct CaseConstruct BlockConstruct AssociateConstruct")) {
    const bool consumesRest = canJump(node);
    const Continuation after = consumesRest ? rest : Continuation{};
    if (program_.blocks.contains(&node))
      executeStatements({node[node.children.size() - 2].children, &after, &enterBlock(node)});
    else
      executeSelection(node, after);
    return consumesRest;
  }
  if (node.is("DoConstruct")) {
    executeDo(node);
    return false;
  }
  Block block;
  builder_.emitInto(block, [&] {
    if (node.is("AssignmentStmt")) return executeAssignment(node);
    if (node.is("CallStmt")) return executeCall(node[0]);
    if (node.is("WhereStmt") || node.is("WhereConstruct")) return executeWhere(node);
    if (node.is("ForallStmt")) return executeForall(node[0], node[1]);
    if (node.is("AllocateStmt")) return executeAllocate(node);
    if (node.is("PointerAssignmentStmt")) return executePointerAssignment(node);
    if (isInWordList(node.kind, "ReadStmt WriteStmt PrintStmt")) return executeInputOutput(node);
    if (node.is("ForallConstruct")) {
      for (const SyntaxNode& statement : node[1].children) executeForall(node[0][1], statement);
    } else if (node.is("DeallocateStmt")) {
      for (const SyntaxNode& object : node[0].children)
        for (Entity* x = findDesignatedEntity(object); x != nullptr; x = x->actualArgument)
          x->isUnallocated = branchDepth_ == 0;
    } else if (!isInWordList(node.kind,
                             "ContinueStmt FormatStmt DataStmt NamelistStmt OpenStmt CloseStmt "
                             "InquireStmt RewindStmt FlushStmt NullifyStmt CompilerDirective")) {
      reject(translateMessage(
                 "nest.unsupported-statement",
                 {{"statement",
                   quoteSource(node.source.empty() && !node.children.empty() ? node[0] : node)}}),
             translateMessage("fortran.statement-hint"));
    }
  });
  enterNode(node);
  if (directives_.isReplicated(node.directiveLine) && worksharingDepth_ == 0 && !isSkipping_ &&
      hasFlopsOrAccesses(block))
    reject(translateMessage("fortran.replicated-statement"),
           translateMessage("fortran.replicated-statement-hint"));
  for (Node& emitted : block) builder_.append(std::move(emitted));
  return false;
}

void Executor::executeStatements(Continuation rest) {
  constexpr int maxStatementDepth = 300;
  const ScopedValue depth(nestingDepth_, nestingDepth_ + 1);
  const ScopedValue scope(frame_, frame_);
  if (nestingDepth_ > maxStatementDepth)
    reject(translateMessage("nest.statements-too-deep"),
           translateMessage("nest.statements-too-deep-hint"));
  while (!rest.statements.empty() || rest.outer != nullptr) {
    if (rest.statements.empty()) {
      rest = *rest.outer;
      continue;
    }
    if (rest.frame == nullptr) rest.frame = frame_;
    frame_ = rest.frame;
    const SyntaxNode& node = rest.statements.front();
    rest.statements = rest.statements.subspan(1);
    if (executeStatement(node, rest)) break;
  }
}

void Executor::executeBlock(const SyntaxNode& block) {
  executeStatements({block.children});
}

} // namespace rafter::frontend::fortran
