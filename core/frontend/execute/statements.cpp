#include "core/base/message.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <algorithm>
#include <utility>

// A statement that can jump receives the statements after it, and executes them on each path that
// continues. So `if (c) continue; rest` is a Branch with `rest` in its else block.
namespace rafter::frontend {
namespace {

// A pointer's target array cannot be merged after a branch.
bool assignsPointer(const AstNode& node) {
  return node.containsNodeIf([](const AstNode& x) {
    return x.is(CXCursor_BinaryOperator) && x.name == "=" && x.type.is(SourceType::Kind::Pointer) &&
           x[0].ignoreParenImpCasts().is(CXCursor_DeclRefExpr);
  });
}

const AstNode* findArraySelection(const AstNode& statement) {
  const AstNode* found = nullptr;
  statement.forEachDescendant([&](const AstNode& x) {
    const auto hasEffect = [](const AstNode& y) {
      return y.isAssignment() || y.is(CXCursor_CallExpr);
    };
    if (found == nullptr && x.is(CXCursor_ConditionalOperator) && x.type.hasElements() &&
        x.type.getInnermostType().bytes > 1 && !x[0].containsNodeIf(hasEffect))
      found = &x;
  });
  return found;
}

bool isLabel(const AstNode& node) {
  return node.is(CXCursor_CaseStmt) || node.is(CXCursor_DefaultStmt);
}

} // namespace

// The setup of a region takes the path that the source's own values select.
Expr SymbolicExecutor::foldInSetup(const Expr& expr) {
  const auto value = isInSetup_ ? builder_.evaluateAndRequireReparse(expr) : std::nullopt;
  return value ? makeConstant(*value) : expr;
}

// A program's check of its command line passes. Returns the arm of a test of argc that then runs,
// or null if the test only chooses between an option and its default.
std::optional<std::size_t> SymbolicExecutor::selectCommandLineArm(std::span<const AstNode> arms) {
  const auto assigns = [](const AstNode& x, CXCursor variable) {
    return x.isAssignment() && CursorEqual{}(x[0].ignoreParenImpCasts().declaration, variable);
  };
  for (std::size_t which = arms.size(); which-- > 0;)
    if (arms[which].containsNodeIf(&AstNode::isLoop)) return which;
  for (std::size_t which = 0; which < arms.size(); ++which) {
    const AstNode& arm = arms[which];
    const auto readsRequiredSize = [&](const AstNode& x) {
      if (x.name != "=" || !x[1].containsNodeIf([](const AstNode& y) { return y.name == "argv"; }))
        return false;
      const CXCursor variable = x[0].ignoreParenImpCasts().declaration;
      const auto bound = bindings_.find(variable);
      return bound != bindings_.end() && bound->second.isVariable() &&
             variables_.getValue(bound->second.address.slot).is(SymbolicValue::Kind::Unknown) &&
             (arms.size() == 1 || !arms[1 - which].containsNodeIf(
                                      [&](const AstNode& y) { return assigns(y, variable); }));
    };
    if (arm.containsNodeIf(readsRequiredSize)) return which;
    const bool printsUsageAndReturns = arm.is(CXCursor_CompoundStmt) && arm.children.size() > 1 &&
                                       arm[0].ignoreParenImpCasts().is(CXCursor_CallExpr) &&
                                       arm.children.back().is(CXCursor_ReturnStmt);
    if (printsUsageAndReturns) return 1 - which;
  }
  return std::nullopt;
}

void SymbolicExecutor::executeIf(const AstNode& node, const Continuation& rest) {
  const TokenLocation head =
      program_.unit().findSpellingToken(clang_getCursorLocation(node.cursor));
  const std::size_t close = findClosingBracket(head.tokens, head.index + 1);
  const auto isSemicolon = [&](const Token& x) {
    return x == ";" && x.offset < head.tokens[close].offset;
  };
  if (clang_isExpression(node[0].kind) == 0 ||
      (close < head.tokens.size() &&
       std::ranges::any_of(head.tokens.subspan(head.index, close - head.index), isSemicolon)))
    reject(node, translateMessage("c.if-declaration", {{"statement", quoteSource(node)}}),
           translateMessage("c.if-declaration-hint"));
  const std::span arms = std::span(node.children).subspan(1);
  const auto executeArm = [&](std::size_t which) {
    executeStatements({which < arms.size() ? arms.subspan(which, 1) : arms.first(0), &rest});
  };
  const SymbolicValue test = evaluateCondition(node[0]);
  enterNode(node);
  if (node[0].containsNodeIf([](const AstNode& x) { return x.name == "argc"; }))
    if (const auto arm = selectCommandLineArm(arms)) return executeArm(*arm);
  if (skipErrorPath(node, arms[0], *test.index)) return executeArm(1);
  if (arms.size() > 1 && skipErrorPath(node, arms[1], *test.index)) return executeArm(0);
  variables_.executeBranch(
      foldInSetup(*test.index), [&] { executeArm(0); }, [&] { executeArm(1); });
}

void SymbolicExecutor::executeSwitch(const AstNode& node, const Continuation& rest) {
  const std::span statements(node.children.back().children);
  if (node.children.size() != 2 || !node[1].is(CXCursor_CompoundStmt))
    reject(node, translateMessage("c.switch-form"), translateMessage("c.switch-hint"));
  const Expr selector = foldInSetup(evaluateInteger(node[0]));
  const Continuation after{{}, &rest, true};
  std::vector<std::pair<Expr, std::size_t>> entries;
  std::size_t fallback = statements.size(), labels = 0;
  for (std::size_t i = 0; i < statements.size(); ++i) {
    Expr matches;
    for (const AstNode* label = &statements[i]; isLabel(*label);
         label = &label->children.back(), ++labels) {
      if (label->is(CXCursor_DefaultStmt))
        fallback = i;
      else if (label->children.size() == 2)
        matches = makeExpr(
            Op::Or, {matches, makeExpr(Op::Equal, {selector, evaluateInteger((*label)[0])})});
      else
        reject(*label, translateMessage("c.case-range", {{"label", quoteSource(*label)}}),
               translateMessage("c.switch-hint"));
    }
    if (matches != makeConstant(0)) entries.emplace_back(matches, i);
  }
  const std::function<void(const AstNode&)> discountLabels = [&](const AstNode& inner) {
    labels -= isLabel(inner) ? 1 : 0;
    if (!inner.is(CXCursor_SwitchStmt)) std::ranges::for_each(inner.children, discountLabels);
  };
  discountLabels(node[1]);
  if (labels != 0)
    reject(node, translateMessage("c.nested-case", {{"statement", quoteSource(node)}}),
           translateMessage("c.nested-case-hint"));
  const std::function<void(std::size_t)> executeCase = [&](std::size_t entry) {
    if (entry == entries.size()) return executeStatements({statements.subspan(fallback), &after});
    enterNode(node);
    variables_.executeBranch(
        entries[entry].first,
        [&] { executeStatements({statements.subspan(entries[entry].second), &after}); },
        [&] { executeCase(entry + 1); });
  };
  executeCase(0);
}

// Returns true if the statement has executed the continuation `rest` too.
bool SymbolicExecutor::executeStatement(const AstNode& node, const Continuation& rest) {
  enterNode(node);
  // No jump may leave an OpenMP construct, so the rest runs after it.
  if (openMp_.runConstruct(node, [&] { runStatement(node, {}); })) return false;
  return runStatement(node, rest);
}

bool SymbolicExecutor::runStatement(const AstNode& node, const Continuation& rest) {
  if (exitJumps_.contains(&node)) {
    executeJump(node, {});
    return true;
  }
  const bool isPlain = clang_isExpression(node.kind) != 0 || node.is(CXCursor_DeclStmt);
  if (const AstNode* choice = isPlain ? findArraySelection(node) : nullptr) {
    Expr test;
    builder_.emitAndDiscard([&] {
      test = variables_.simplifyUnderPathConditions(*evaluateCondition((*choice)[0]).index);
    });
    const auto executeAgain = [&] { executeStatements({std::span(&node, 1), &rest}); };
    if (test.kind != Op::Constant && !containsKind(test, Op::Data)) {
      variables_.executeBranch(test, executeAgain, executeAgain);
      return true;
    }
  }
  if (isPlain) {
    if (node.is(CXCursor_DeclStmt))
      for (const AstNode& variable : node.children) executeDeclaration(variable);
    else if (!program_.unit().getSourceText(node.range).starts_with("assert("))
      evaluate(node);
    return false;
  }
  const bool consumesContinuation = canJump(node) || node.is(CXCursor_SwitchStmt) ||
                                    (node.is(CXCursor_IfStmt) && assignsPointer(node));
  const Continuation after = consumesContinuation ? rest : Continuation{};
  switch (node.kind) {
  case CXCursor_NullStmt: break;
  case CXCursor_UnexposedStmt: // a loop under a pragma
  case CXCursor_CompoundStmt: executeStatements({node.children, &after}); break;
  case CXCursor_LabelStmt:
  case CXCursor_CaseStmt:
  case CXCursor_DefaultStmt: executeStatements({std::span(node.children).last(1), &after}); break;
  case CXCursor_CXXTryStmt: executeStatements({std::span(node.children).first(1), &after}); break;
  case CXCursor_IfStmt: executeIf(node, after); break;
  case CXCursor_SwitchStmt: executeSwitch(node, after); break;
  case CXCursor_ReturnStmt: executeReturn(node); break;
  case CXCursor_ContinueStmt: break;
  case CXCursor_BreakStmt: {
    const Continuation* target = &rest;
    while (target != nullptr && !target->endsSwitch) target = target->outer;
    if (target != nullptr)
      executeStatements(*target->outer);
    else
      variables_.state.loopExitCondition = makeConstant(1);
    break;
  }
  case CXCursor_GotoStmt: executeJump(node, rest); break;
  default:
    if (!node.isLoop())
      reject(node,
             translateMessage("nest.unsupported-statement", {{"statement", quoteSource(node)}}),
             translateMessage("c.statement-hint"));
    executeLoop(node, after);
  }
  return consumesContinuation;
}

void SymbolicExecutor::executeStatements(Continuation rest) {
  constexpr int maxStatementDepth = 600;
  if (++depth_ > maxStatementDepth)
    builder_.reject(translateMessage("nest.statements-too-deep"),
                    translateMessage("nest.statements-too-deep-hint"));
  while (!rest.statements.empty() || rest.outer != nullptr) {
    if (rest.statements.empty()) {
      rest = *rest.outer;
      continue;
    }
    const AstNode& node = rest.statements.front();
    rest.statements = rest.statements.subspan(1);
    if (executeStatement(node, rest)) break;
  }
  --depth_;
}

} // namespace rafter::frontend
