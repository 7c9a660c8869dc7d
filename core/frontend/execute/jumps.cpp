#include "core/base/message.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <algorithm>
#include <utility>

// return and goto. One that leaves a loop ends it as a break does, and is resumed after it.
namespace rafter::frontend {
namespace {

// Empty for a return.
std::string getJumpLabel(const AstNode& jump) {
  return jump.is(CXCursor_GotoStmt) ? getCursorName(getCursorChildren(jump.cursor).at(0)) : "";
}

bool startsWithLabel(const AstNode& statement, const std::string& label) {
  return statement.is(CXCursor_LabelStmt) && (getCursorName(statement.cursor) == label ||
                                              startsWithLabel(statement.children.back(), label));
}

bool containsLabel(const AstNode& statement, const std::string& label) {
  return statement.containsNodeIf([&](const AstNode& x) { return startsWithLabel(x, label); });
}

// One return, and one goto for each label outside `loop`, of those that it contains.
std::vector<const AstNode*> findLoopExits(const AstNode& loop,
                                          const std::set<const AstNode*>& exitJumps) {
  std::vector<const AstNode*> jumps;
  std::set<std::string> labels;
  loop.forEachDescendant([&](const AstNode& x) {
    const bool leaves = x.is(CXCursor_ReturnStmt) || exitJumps.contains(&x) ||
                        (x.is(CXCursor_GotoStmt) && !containsLabel(loop, getJumpLabel(x)));
    if (leaves && labels.insert(getJumpLabel(x)).second) jumps.push_back(&x);
  });
  return jumps;
}

// Compares inside the selections, so that the result is a condition that a loop can end on.
Expr makeJumpTest(const Expr& pendingJump, const Expr& id) {
  if (pendingJump.kind != Op::Select) return makeExpr(Op::Equal, {pendingJump, id});
  const std::vector<Expr>& x = pendingJump.operands;
  return makeExpr(Op::Select, {x[0], makeJumpTest(x[1], id), makeJumpTest(x[2], id)});
}

} // namespace

bool SymbolicExecutor::canJump(const AstNode& statement) const {
  if (statement.isLoop()) return !findLoopExits(statement, exitJumps_).empty();
  return statement.isJump() || statement.is(CXCursor_GotoStmt) || exitJumps_.contains(&statement) ||
         (clang_isStatement(statement.kind) != 0 &&
          std::ranges::any_of(statement.children, [this](const AstNode& x) { return canJump(x); }));
}

Expr SymbolicExecutor::getJumpId(const AstNode& jump) {
  const std::string label = getJumpLabel(jump);
  if (label.empty()) return makeConstant(1);
  if (!std::ranges::contains(jumpLabels_, label)) jumpLabels_.push_back(label);
  return makeConstant(2 + (std::ranges::find(jumpLabels_, label) - jumpLabels_.begin()));
}

void SymbolicExecutor::executeReturn(const AstNode& node) {
  const CallFrame& frame = frames_.back();
  const int slot = frame.result.address.slot;
  if (!node.children.empty() && frame.result.type.isReference) {
    variables_.write(slot, SymbolicValue::makePointer(evaluateLvalue(node[0]).address));
  } else if (!node.children.empty()) {
    const SymbolicValue value = evaluateRvalue(node[0]);
    enterNode(node);
    memory_.write(frame.result, value);
  }
  executeJump(node, {});
}

void SymbolicExecutor::executeJump(const AstNode& jump, const Continuation& rest) {
  const CallFrame& frame = frames_.back();
  if (const std::string label = getJumpLabel(jump); !label.empty()) {
    for (const Continuation* block = &rest; block != nullptr; block = block->outer) {
      const auto target = std::ranges::find_if(
          block->statements, [&](const AstNode& x) { return startsWithLabel(x, label); });
      if (target != block->statements.end())
        return executeStatements({{target, block->statements.end()}, block->outer});
    }
    if (frame.innermostLoop == nullptr || containsLabel(*frame.innermostLoop, label))
      reject(jump, translateMessage("c.goto", {{"label", label}}), translateMessage("c.goto-hint"));
  }
  if (frame.loopDepth == 0) return;
  variables_.state.pendingJump = getJumpId(jump);
  variables_.write(frame.pendingJumpSlot, SymbolicValue::makeLiteral(variables_.state.pendingJump));
  variables_.state.loopExitCondition = makeConstant(1);
}

void SymbolicExecutor::resumeAfterLoop(const AstNode& loop, const std::optional<Expr>& pendingJump,
                                       const Continuation& rest) {
  const std::vector<const AstNode*> jumps = findLoopExits(loop, exitJumps_);
  if (jumps.empty()) return executeStatements(rest);
  const int slot = frames_.back().pendingJumpSlot;
  const Expr taken = pendingJump ? *pendingJump : *variables_.read(slot).index;
  variables_.write(slot, SymbolicValue::makeInteger(makeConstant(0)));
  const std::function<void(std::size_t)> resume = [&](std::size_t index) {
    if (index == jumps.size()) return executeStatements(rest);
    enterNode(loop);
    const Expr isTaken = makeJumpTest(taken, getJumpId(*jumps[index]));
    variables_.executeBranch(
        isTaken, [&] { executeJump(*jumps[index], rest); }, [&] { resume(index + 1); });
  };
  resume(0);
}

} // namespace rafter::frontend
