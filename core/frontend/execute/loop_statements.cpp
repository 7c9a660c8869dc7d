#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/frontend/execute/ranges.h"
#include "core/frontend/execute/symbolic_executor.h"
#include "core/frontend/text/pragmas.h"

#include <algorithm>
#include <utility>

// for, while and do statements.
namespace rafter::frontend {
namespace {

// Runs the counter of for (double x = 0; x < 1; x += 0.1), because rounding decides its trip count.
std::optional<std::int64_t> computeFloatingPointTripCount(const AstNode& loop) {
  constexpr std::int64_t maxTripCount = 10'000'000;
  const AstNode &test = loop[1].ignoreParenImpCasts(), &step = loop[2];
  if (!step.is(CXCursor_CompoundAssignOperator) || !isInWordList(step.name, "+= -=") ||
      !step.type.is(SourceType::Kind::FloatingPoint) || !step[0].is(CXCursor_DeclRefExpr) ||
      !test.is(CXCursor_BinaryOperator) || !isInWordList(test.name, "< <= > >=") ||
      loop[0].children.empty() || (step.type.bytes != 4 && step.type.bytes != 8))
    return std::nullopt;
  const auto isCounter = [&](const AstNode& x) {
    return CursorEqual{}(x.ignoreParenImpCasts().declaration, step[0].declaration);
  };
  const AstNode& start = loop[0].is(CXCursor_DeclStmt) ? loop[0][0] : loop[0];
  const bool isInitialized = start.is(CXCursor_VarDecl)
                                 ? isCounter(start) && !start.children.empty()
                                 : start.name == "=" && isCounter(start[0]);
  // Any use but a read, which has an implicit conversion around it, may modify the counter.
  const auto mayModifyCounter = [&](const AstNode& x) {
    return !x.is(CXCursor_UnexposedExpr) && std::ranges::any_of(x.children, [&](const AstNode& y) {
      return y.is(CXCursor_DeclRefExpr) && isCounter(y) && !x.is(CXCursor_ParenExpr);
    });
  };
  if (!isInitialized || !isCounter(test[0]) || loop[3].containsNodeIf(mayModifyCounter))
    return std::nullopt;
  const auto first = evaluateRealConstant(start.children.back()),
             bound = evaluateRealConstant(test[1]), increment = evaluateRealConstant(step[1]);
  if (!first || !bound || !increment) return std::nullopt;
  const double direction = test.name[0] == '<' ? 1 : -1;
  const double change = step.name == "+=" ? *increment : -*increment;
  const bool isInclusive = test.name.size() == 2;
  double counter = *first;
  for (std::int64_t tripCount = 0; tripCount <= maxTripCount; ++tripCount) {
    const bool continues =
        direction * counter < direction * *bound || (isInclusive && counter == *bound);
    if (!continues) return tripCount;
    counter = step.type.bytes == 4 ? static_cast<float>(counter + change) : counter + change;
  }
  return std::nullopt;
}

bool comparesIntegerWithReal(const AstNode& test) {
  return test.is(CXCursor_BinaryOperator) && isInWordList(test.name, "< <= > >=") &&
         test[0].type.is(SourceType::Kind::FloatingPoint) &&
         test[0].ignoreParenImpCasts().is(CXCursor_DeclRefExpr) &&
         test[0].ignoreParenImpCasts().type.is(SourceType::Kind::Integer);
}

// The value of the template parameter `name` of `function`, or of a template around it.
std::optional<std::int64_t> findTemplateArgument(CXCursor function, std::string_view name) {
  for (CXCursor scope = function; clang_isDeclaration(scope.kind) != 0;
       scope = clang_getCursorSemanticParent(scope)) {
    unsigned index = 0;
    for (const CXCursor child : getCursorChildren(clang_getSpecializedCursorTemplate(scope))) {
      if (child.kind == CXCursor_NonTypeTemplateParameter && getCursorName(child) == name &&
          clang_Cursor_getTemplateArgumentKind(scope, index) == CXTemplateArgumentKind_Integral)
        return clang_Cursor_getTemplateArgumentValue(scope, index);
      if (child.kind >= CXCursor_TemplateTypeParameter &&
          child.kind <= CXCursor_TemplateTemplateParameter)
        ++index;
    }
  }
  return std::nullopt;
}

// The SYCL header marks the induction variables of the loops that stand for an index space.
bool hasAnnotatedCounter(const AstNode& loop, std::string_view annotation) {
  return loop[0].is(CXCursor_DeclStmt) && !loop[0].children.empty() &&
         hasAnnotation(loop[0][0].cursor, annotation);
}

} // namespace

// The slot of the newest variable that a pragma can mean by `name`, or -1.
int SymbolicExecutor::findSlotByName(std::string_view name) {
  int newestSlot = -1;
  for (const auto& [declaration, variable] : bindings_)
    if (variable.isVariable() && getCursorName(declaration) == name)
      newestSlot = std::max(newestSlot, variable.address.slot);
  if (newestSlot >= 0) return newestSlot;
  for (const CXCursor global : getCursorChildren(program_.unit().getRootCursor()))
    if (global.kind == CXCursor_VarDecl && getCursorName(global) == name)
      return bindExternalVariable(clang_getCanonicalCursor(global)).address.slot;
  return -1;
}

Pragmas SymbolicExecutor::readLoopPragmas(const AstNode& loop) {
  const TokenLocation keyword =
      program_.unit().findSpellingToken(clang_getCursorLocation(loop.cursor));
  const auto number = [&](std::string_view word) -> std::optional<std::int64_t> {
    if (const auto plain = parseInteger(word)) return plain;
    Size size{.name = std::string(word), .origin = Size::Origin::Macro, .requiresReparse = true};
    const Token* macro = program_.unit().findUniqueMacroDefinition(word);
    if (macro == nullptr) {
      if (const auto argument = findTemplateArgument(frames_.back().function->cursor, word)) {
        builder_.usesLayout = true;
        return argument;
      }
      const int slot = findSlotByName(word);
      if (slot < 0 || !variables_.getValue(slot).isSymbolic()) return std::nullopt;
      return builder_.evaluateAndRequireReparse(*variables_.getValue(slot).index);
    }
    const Tokens body = Tokens(macro->words).subspan(2);
    const auto value = parseInteger(body[body.size() / 2].text);
    if (!value || (body.size() != 1 && (body.size() != 3 || body[0] != "("))) return std::nullopt;
    size.definition = program_.unit().findTextSpan(body);
    return builder_.evaluateAndRequireReparse(
        *makeConstantSize(size, SymbolicValue::makeLiteral(makeConstant(*value))).index);
  };
  const auto array = [&](std::string_view name) {
    const int slot = findSlotByName(name);
    if (slot < 0) return std::optional<int>();
    const auto accessorData = variables_[slot].members.find("data"); // of a SYCL accessor
    const SymbolicValue& pointer = variables_.getValue(
        accessorData == variables_[slot].members.end() ? slot : accessorData->second);
    return pointer.isInArray() ? std::optional(pointer.address.array) : std::nullopt;
  };
  try {
    Pragmas pragmas = parsePragmasBeforeLoop(keyword.tokens, keyword.index, {number, array});
    pragmas.ompParallel |= openMp_.isWorksharingLoop(loop);
    return pragmas;
  } catch (const InputError& inputError) {
    reject(loop, inputError.diagnostic().message, inputError.diagnostic().hint);
  }
}

void SymbolicExecutor::executeLoop(const AstNode& node, const Continuation& rest) {
  const bool isForLoop = node.is(CXCursor_ForStmt), isDo = node.is(CXCursor_DoStmt);
  const AstNode& test = node[isForLoop || isDo ? 1 : 0];
  const std::span body = std::span(node.children).subspan(isDo ? 0 : node.children.size() - 1, 1);
  if (isDo && evaluateIntegerConstant(test.cursor) == 0 && !canJump(body[0]))
    return executeStatements({body, &rest});
  if (isForLoop) executeStatements({std::span(node.children).first(1)});
  enterNode(node);
  LoopCallbacks parts{
      .isPostTest = isDo, .pragmas = readLoopPragmas(node), .range = builder_.currentRange};
  parts.test = [&] {
    if (test.is(CXCursor_NullStmt)) return SymbolicValue::makeLiteral(makeConstant(1));
    const bool wasInTest = std::exchange(isInLoopTest_, true);
    SymbolicValue value = evaluateCondition(test);
    isInLoopTest_ = wasInTest;
    return value;
  };
  const bool isGroupLoop = isForLoop && hasAnnotatedCounter(node, "work_group");
  parts.isWorkItemLoop = isForLoop && hasAnnotatedCounter(node, "work_item");
  if (test.range.line > 0)
    parts.quotedCondition =
        translateMessage("c.quoted-loop-condition", {{"condition", quoteSource(test)}});
  parts.hasRealBound = comparesIntegerWithReal(test.ignoreParenImpCasts());
  if (isForLoop) parts.knownTripCount = computeFloatingPointTripCount(node);
  parts.body = [&] {
    if (isGroupLoop && !loops_.isTrial())
      for (const int array : std::exchange(unplacedLocalArrays_, {}))
        builder_.nest.arrays[array].declaredInLoop = builder_.innermostLoop();
    executeStatements({body});
  };
  parts.step = [&] {
    executeStatements({std::span(node.children).subspan(isForLoop ? 2 : 0, isForLoop ? 1 : 0)});
  };
  for (const AstNode& part : std::span(node.children).subspan(isForLoop ? 1 : 0))
    part.forEachDescendant([&](const AstNode& x) {
      if (x.is(CXCursor_VarDecl)) bindings_.erase(x.declaration);
      const auto known = x.isAssignment() ? bindings_.find(x[0].ignoreParenImpCasts().declaration)
                                          : bindings_.end();
      if (known != bindings_.end() && known->second.isVariable() &&
          x.type.scalar == ScalarType::Integer)
        parts.likelyModifiedSlots.push_back(known->second.address.slot);
    });
  if (frames_.size() + builder_.loops.size() > 64 || frames_.back().loopDepth >= 24)
    reject(node, translateMessage("c.loops-too-deep", {{"loop", quoteSource(node)}}),
           translateMessage("c.loops-too-deep-hint"));
  ++frames_.back().loopDepth;
  const AstNode* outerLoop = std::exchange(frames_.back().innermostLoop, &node);
  const std::optional<Expr> pendingJump = node.is(CXCursor_CXXForRangeStmt)
                                              ? RangeLowering(*this).executeLoop(node, parts)
                                              : loops_.lowerLoop(parts);
  frames_.back().innermostLoop = outerLoop;
  --frames_.back().loopDepth;
  resumeAfterLoop(node, pendingJump, rest);
}

} // namespace rafter::frontend
