#include "core/base/message.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <algorithm>

// Calls that end the program. One after a failed check is taken not to run. Any other in the
// kernel's own function is a return.
namespace rafter::frontend {
namespace {

bool isExitCall(const AstNode& node) {
  return node.is(CXCursor_CallExpr) &&
         isInWordList(node.name, "exit _exit _Exit quick_exit abort terminate __assert_fail");
}

bool isSuccessfulExit(const AstNode& node) {
  return isExitCall(node) && node.children.size() == 1 &&
         evaluateIntegerConstant(node[0].cursor) == 0;
}

class ExitJumpSearch {
public:
  struct Context {
    bool isInLoop = false;
    bool isInLoopFreeArm = false;  // of an `if`
    bool isGuardedByCheck = false; // by a condition on more than loop counters and constants
  };

  std::set<const AstNode*> jumps;

  void visit(const AstNode& node, Context context) {
    if (isSuccessfulExit(node) ? context.isInLoop || !context.isInLoopFreeArm
                               : isExitCall(node) && !context.isGuardedByCheck)
      jumps.insert(&node);
    if (clang_isStatement(node.kind) == 0) return;
    const std::size_t outerCounterCount = counters_.size();
    if (node.is(CXCursor_ForStmt))
      node[2].forEachDescendant([this](const AstNode& x) {
        if (x.isAssignment()) counters_.push_back(x[0].ignoreParenImpCasts().declaration);
      });
    const bool isMacroBody =
        node.is(CXCursor_DoStmt) && evaluateIntegerConstant(node[1].cursor) == 0;
    context.isInLoop |= node.isLoop() && !isMacroBody;
    if (node.is(CXCursor_IfStmt) || node.is(CXCursor_SwitchStmt))
      context.isGuardedByCheck |= !isCounterTest(node[0]);
    for (const AstNode& child : node.children) {
      if (node.is(CXCursor_IfStmt))
        context.isInLoopFreeArm = !child.containsNodeIf(&AstNode::isLoop);
      visit(child, context);
    }
    counters_.resize(outerCounterCount);
  }

private:
  bool isCounterTest(const AstNode& test) const {
    const auto isCounter = [this](const AstNode& x) {
      return std::ranges::any_of(
          counters_, [&](CXCursor counter) { return CursorEqual{}(counter, x.declaration); });
    };
    const auto isOtherValue = [&](const AstNode& x) {
      return clang_Cursor_isNull(x.declaration) == 0 && !isCounter(x) &&
             !evaluateIntegerConstant(x.cursor);
    };
    return test.containsNodeIf(isCounter) && !test.containsNodeIf(isOtherValue);
  }

  std::vector<CXCursor> counters_;
};

} // namespace

void SymbolicExecutor::findExitJumps(const AstNode& body) {
  if (!body.containsNodeIf(isExitCall)) return;
  ExitJumpSearch search;
  search.visit(body, {});
  exitJumps_ = std::move(search.jumps);
}

// Returns the statement that ends the program, if `arm` is the path after a failed check.
const AstNode* SymbolicExecutor::findErrorExit(const AstNode& arm, int callDepth) const {
  if (arm.is(CXCursor_CompoundStmt))
    return arm.children.empty() || arm.containsNodeIf(&AstNode::isLoop)
               ? nullptr
               : findErrorExit(arm.children.back(), callDepth);
  if (arm.is(CXCursor_ReturnStmt)) {
    const bool isFailure =
        callDepth == 0 && frames_.back().function->name == "main" && !arm.children.empty() &&
        (frames_.back().loopDepth == 0 || evaluateIntegerConstant(arm[0].cursor) != 0);
    return isFailure ? &arm : nullptr;
  }
  // A helper such as usage() never returns.
  if (const FunctionInfo* callee =
          arm.is(CXCursor_CallExpr) ? program_.findDefinition(arm.declaration) : nullptr)
    return callDepth < 3 && !canJump(callee->body) ? findErrorExit(callee->body, callDepth + 1)
                                                   : nullptr;
  const bool isExit = arm.ignoreParenImpCasts().is(CXCursor_CXXThrowExpr) || isExitCall(arm);
  return isExit && !exitJumps_.contains(&arm) ? &arm : nullptr;
}

// Whether `arm` of the `if` statement `check`, whose condition is `test`, is taken not to run.
bool SymbolicExecutor::skipErrorPath(const AstNode& check, const AstNode& arm, const Expr& test) {
  const AstNode* errorExit = findErrorExit(arm);
  if (errorExit == nullptr) return false;
  if (!builder_.isInLoop() || dependsOnlyOnSizes(test)) return true;
  if (isSuccessfulExit(*errorExit) && !containsKind(test, Op::Data))
    reject(check, translateMessage("c.exit-in-loop", {{"call", quoteSource(check)}}),
           translateMessage("c.exit-in-loop-hint"));
  builder_.addAssumption(
      makeMessage("source.check-passes", {{"line", builder_.currentRange.line}}));
  return true;
}

} // namespace rafter::frontend
