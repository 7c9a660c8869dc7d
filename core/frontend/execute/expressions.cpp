#include "core/base/message.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <algorithm>

namespace rafter::frontend {
namespace {

// The first lane that .y, .s3, .hi or .zw names.
int parseFirstLane(std::string_view name, int lanes) {
  if (name == "hi") return (lanes + 1) / 2;
  if (name == "odd") return 1;
  if (name == "lo" || name == "even" || name.empty()) return 0;
  const auto laneIndex =
      name.size() > 1 && (name[0] == 's' || name[0] == 'S')
          ? std::string_view("0123456789abcdef0123456789ABCDEF").find(name[1]) % 16
          : std::string_view("xyzwrgba").find(name[0]) % 4;
  return static_cast<int>(laneIndex);
}

bool isLaneAccess(const AstNode& node) {
  return node.children.size() == 1 && node[0].type.is(SourceType::Kind::Vector) &&
         node.type.lanes < node[0].type.lanes;
}

// The lanes of union { __m128d vector; double lanes[2]; }, which is classified as a vector.
bool isUnionLaneArray(const AstNode& node) {
  if (!node.is(CXCursor_MemberRefExpr) || !node.type.is(SourceType::Kind::Array)) return false;
  const CXCursor owner = clang_getCursorSemanticParent(node.declaration);
  return SourceType::fromClang(clang_getCursorType(owner)).is(SourceType::Kind::Vector);
}

std::string collapseWhitespace(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool isSpace = c == ' ' || c == '\n' || c == '\t';
    if (!isSpace || !line.ends_with(' ')) line += isSpace ? ' ' : c;
  }
  return line;
}

} // namespace

SymbolicValue SymbolicExecutor::evaluateRvalue(const EvalResult& result) {
  return result.lvalue ? memory_.read(*result.lvalue) : result.value;
}

SymbolicValue SymbolicExecutor::evaluateRvalue(const AstNode& node) {
  return evaluateRvalue(evaluate(node));
}

std::vector<SymbolicValue> SymbolicExecutor::evaluateOperands(const AstNode& node) {
  std::vector<SymbolicValue> values;
  values.reserve(node.children.size());
  for (const AstNode& child : node.children) values.push_back(evaluateRvalue(child));
  return values;
}

SymbolicValue SymbolicExecutor::evaluateAs(const AstNode& node, const SourceType& type) {
  return arithmetic_.emitConversion(evaluateRvalue(node), node.type, type);
}

// For a data-dependent condition, the branch depends on the comparison operation itself.
SymbolicValue SymbolicExecutor::evaluateCondition(const AstNode& node) {
  SymbolicValue test = arithmetic_.convertToBool(evaluateRvalue(node), node.type);
  if (!test.index)
    test = SymbolicValue::makeResult(arithmetic_.materializeOperand(test, node.type));
  test.index = toBooleanExpr(*test.index);
  return test;
}

Expr SymbolicExecutor::evaluateInteger(const AstNode& node) {
  return arithmetic_.toIndexExpr(evaluateAs(node, SourceType::makeNumeric(ScalarType::Integer)));
}

Lvalue SymbolicExecutor::evaluateLvalue(const AstNode& node) {
  const EvalResult result = evaluate(node);
  return result.lvalue ? *result.lvalue : memory_.makeTemporary(node.type, result.value);
}

Lvalue SymbolicExecutor::evaluateAssignmentTarget(const AstNode& node) {
  const EvalResult result = evaluate(node);
  if (result.lvalue) return *result.lvalue;
  if (result.value.is(SymbolicValue::Kind::Pointer) || node.type.is(SourceType::Kind::Other))
    return memory_.makeTemporary(node.type, result.value);
  reject(node, translateMessage("c.unresolved-target", {{"target", quoteSource(node)}}),
         translateMessage("c.unresolved-target-hint"));
}

Lvalue SymbolicExecutor::attachSourceText(Lvalue lvalue, const AstNode& node) const {
  if (lvalue.isVariable()) return lvalue;
  lvalue.range = node.range;
  lvalue.text = collapseWhitespace(program_.unit().getSourceText(node.range));
  if (lvalue.text.empty() || lvalue.text.size() > 200)
    lvalue.text = builder_.nest.arrays[lvalue.address.array].name + "[...]";
  return lvalue;
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateCast(const AstNode& node) {
  const AstNode& inner = node.children.back();
  const SourceType &from = inner.type, &to = node.type;
  if (to.clangType.kind == CXType_Void) {
    evaluate(inner);
    return {};
  }
  const bool isSame = from.kind == to.kind && from.scalar == to.scalar && from.bytes == to.bytes &&
                      from.isBool() == to.isBool() && !to.is(SourceType::Kind::Pointer);
  if (isSame || (from.hasFields() && to.hasFields() && from.kind == to.kind))
    return evaluate(inner);
  EvalResult result = evaluate(inner);
  if (to.is(SourceType::Kind::Pointer) && from.is(SourceType::Kind::Pointer) &&
      clang_equalTypes(from.getElementType().clangType, to.getElementType().clangType) != 0)
    return result;
  const SymbolicValue value = evaluateRvalue(result);
  enterNode(node);
  if (from.is(SourceType::Kind::FloatingPoint) && to.is(SourceType::Kind::Integer) &&
      value.operation >= 0 && value.floorAndCeiling.empty())
    if (const auto folded = evaluateIntegerConstant(node.cursor)) { // (int)(end / dt) of constants
      builder_.usesLayout = true;
      return SymbolicValue::makeLiteral(makeConstant(*folded));
    }
  if (!to.hasElements()) return arithmetic_.emitConversion(value, from, to);
  if (value.is(SymbolicValue::Kind::Number))
    return value.index == makeConstant(0) ? arithmetic_.makeZero(to) : SymbolicValue{};
  const bool keepsShape = from.hasElements() && from.countDimensions() == to.countDimensions();
  if (value.is(SymbolicValue::Kind::Pointer) && !value.isInArray() && from.hasElements() &&
      from.getElementType().kind != to.getElementType().kind &&
      variables_[value.address.slot].type.kind != to.getElementType().kind &&
      to.getElementType().clangType.kind != CXType_Void)
    return SymbolicValue{};
  return keepsShape && !to.getElementType().hasElements() &&
                 from.getElementType().clangType.kind != CXType_Void
             ? value
             : memory_.castPointer(value, to.getElementType());
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateSubscript(const AstNode& node) {
  const bool isReversed = node[0].type.is(SourceType::Kind::Integer);
  const AstNode& base = node[isReversed ? 1 : 0];
  if (base.type.is(SourceType::Kind::Vector) || isUnionLaneArray(base.ignoreParenImpCasts()))
    return evaluateLaneAccess(node);
  const SymbolicValue first = evaluateRvalue(base);
  const Expr index = evaluateInteger(node[isReversed ? 0 : 1]);
  enterNode(node);
  Lvalue element = memory_.getElementLvalue(first, node.type, index);
  // An address that is computed from a volatile variable is not provably the same twice.
  element.isVolatile |= node.containsNodeIf([](const AstNode& part) {
    return part.is(CXCursor_DeclRefExpr) && clang_isVolatileQualifiedType(part.type.clangType) != 0;
  });
  return attachSourceText(element, node);
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateLaneAccess(const AstNode& node) {
  const AstNode& base = node[0].ignoreParenImpCasts();
  Lvalue lvalue =
      isUnionLaneArray(base) ? evaluateMemberObject(base).value() : evaluateLvalue(node[0]);
  const int whole = lvalue.type.lanes;
  const std::string_view text = program_.unit().getSourceText(node.range);
  const Expr lane = node.children.size() > 1
                        ? evaluateInteger(node[1])
                        : makeConstant(parseFirstLane(text.substr(text.rfind('.') + 1), whole));
  lvalue.type = node.type;
  if (lvalue.isVariable())
    lvalue.vectorLanes = std::max(whole, lvalue.vectorLanes);
  else
    lvalue.address.byteOffset =
        lvalue.address.byteOffset + lane * makeConstant(node.type.bytes / node.type.lanes);
  return attachSourceText(lvalue, node);
}

std::optional<Lvalue> SymbolicExecutor::evaluateMemberObject(const AstNode& member) {
  if (member.children.empty()) return frames_.back().self;
  const AstNode& object = member[0];
  return object.type.hasElements()
             ? memory_.dereference(evaluateRvalue(object), object.type.getElementType())
             : evaluateLvalue(object);
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateMemberAccess(const AstNode& node) {
  if (node.declaration.kind != CXCursor_FieldDecl) return evaluateName(node);
  if (const auto builtIn = evaluateBuiltInVariable(node)) return *builtIn;
  std::optional<Lvalue> object = evaluateMemberObject(node);
  enterNode(node);
  if (object && object->type.is(SourceType::Kind::Vector) &&
      node.type.is(SourceType::Kind::Vector)) {
    object->type = node.type;
    return attachSourceText(*object, node);
  }
  const CXCursor owner = clang_getCursorSemanticParent(node.declaration);
  const bool isUnsupportedField = owner.kind == CXCursor_UnionDecl ||
                                  clang_Cursor_isBitField(node.declaration) != 0 ||
                                  clang_Cursor_isAnonymousRecordDecl(owner) != 0;
  const RecordField part{node.name, SourceType::fromClang(clang_getCursorType(node.declaration)),
                         clang_Cursor_getOffsetOfField(node.declaration) / 8, node.declaration};
  if (!object || isUnsupportedField)
    reject(node, translateMessage("c.union-member", {{"name", node.name}}),
           translateMessage("c.union-member-hint"));
  return attachSourceText(memory_.getMemberLvalue(*object, part), node);
}

SymbolicValue SymbolicExecutor::evaluateSizeof(const AstNode& node) {
  const AstNode* operand = node.children.size() == 1 ? &node[0].ignoreParenImpCasts() : nullptr;
  if (operand != nullptr && operand->is(CXCursor_DeclRefExpr) &&
      operand->type.is(SourceType::Kind::Array) && operand->declaration.kind == CXCursor_VarDecl) {
    Expr bytes = makeConstant(operand->type.getInnermostType().bytes);
    const Extents extents = evaluateExtents(operand->declaration, operand->type);
    for (const auto& extent : extents) bytes = bytes * extent.value_or(makeConstant(0));
    if (bytes != makeConstant(0)) return SymbolicValue::makeLiteral(bytes);
  }
  const auto bytes = evaluateIntegerConstant(node.cursor);
  builder_.usesLayout |=
      bytes > 64 ||
      (!node.children.empty() && (node[0].type.getFixedLength() || bytes != node[0].type.bytes));
  return bytes ? SymbolicValue::makeLiteral(makeConstant(*bytes))
               : arithmetic_.emitOperation(Operation::Kind::Convert, node.type, {});
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateByKind(const AstNode& node) {
  switch (node.kind) {
  case CXCursor_IntegerLiteral:
  case CXCursor_FloatingLiteral:
  case CXCursor_CharacterLiteral:
  case CXCursor_CXXBoolLiteralExpr: {
    if (auto size = evaluateMacroSize(node)) return std::move(*size);
    const auto whole = evaluateIntegerConstant(node.cursor);
    return SymbolicValue::makeLiteral(whole ? std::optional(makeConstant(*whole)) : std::nullopt);
  }
  case CXCursor_ImaginaryLiteral: return makeComplexLiteral();
  case CXCursor_LambdaExpr: captureByValue(node); return {};
  case CXCursor_StringLiteral: return {};
  case CXCursor_GNUNullExpr:
  case CXCursor_CXXNullPtrLiteralExpr: return SymbolicValue{.kind = SymbolicValue::Kind::Null};
  case CXCursor_ParenExpr:
    if (auto size = evaluateMacroSize(node)) return std::move(*size);
    return evaluate(node[0]);
  case CXCursor_DeclRefExpr: return evaluateName(node);
  case CXCursor_MemberRefExpr: return evaluateMemberAccess(node);
  case CXCursor_CXXThisExpr: return SymbolicValue::makePointer(frames_.back().self.value().address);
  case CXCursor_ArraySubscriptExpr: return evaluateSubscript(node);
  case CXCursor_UnaryOperator: return evaluateUnary(node, node.name);
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator: return evaluateBinary(node, node.name);
  case CXCursor_ConditionalOperator: return evaluateConditional(node);
  case CXCursor_CallExpr: return evaluateCall(node);
  case CXCursor_UnaryExpr: return evaluateSizeof(node);
  case CXCursor_InitListExpr: return evaluateInitList(node, node.type);
  case CXCursor_CXXDeleteExpr: return {};
  case CXCursor_CXXNewExpr: {
    const bool isArray = !node.children.empty() && node[0].type.is(SourceType::Kind::Integer);
    const Expr count = isArray ? evaluateInteger(node[0]) : makeConstant(1);
    return SymbolicValue{.kind = SymbolicValue::Kind::NewAllocation,
                         .index = count * makeConstant(node.type.getElementType().bytes)};
  }
  case CXCursor_StmtExpr: {
    const std::span statements(node[0].children);
    if (statements.empty() || clang_isExpression(statements.back().kind) == 0 ||
        node.containsNodeIf([](const AstNode& x) { return x.isJump() || x.is(CXCursor_GotoStmt); }))
      break;
    executeStatements({statements.first(statements.size() - 1)});
    return evaluateRvalue(statements.back());
  }
  case CXCursor_UnexposedExpr:
    if (isLaneAccess(node)) return evaluateLaneAccess(node);
    if (node.children.size() == 1) return evaluateCast(node);
    if (node.children.size() > 1 && node.type.is(SourceType::Kind::Vector) &&
        node[0].type.is(SourceType::Kind::Vector)) // __builtin_shufflevector
      return arithmetic_.emitOperation(Operation::Kind::Convert, node.type,
                                       {evaluateRvalue(node[0]), evaluateRvalue(node[1])});
    if (!node.children.empty()) break;
    if (const auto whole = evaluateIntegerConstant(node.cursor))
      return SymbolicValue::makeLiteral(makeConstant(*whole));
    return node.type.isNumber() ? SymbolicValue::makeLiteral()
                                : SymbolicValue{}; // a default argument, or T()
  case CXCursor_CompoundLiteralExpr:
  case CXCursor_CStyleCastExpr:
  case CXCursor_CXXStaticCastExpr:
  case CXCursor_CXXConstCastExpr:
  case CXCursor_CXXReinterpretCastExpr:
  case CXCursor_CXXFunctionalCastExpr: return evaluateCast(node);
  default: break;
  }
  reject(node, translateMessage("nest.unsupported-expression", {{"expression", quoteSource(node)}}),
         translateMessage("c.expression-hint"));
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluate(const AstNode& node) {
  enterNode(node);
  constexpr int maxExpressionDepth = 3000;
  if (++expressionDepth_ > maxExpressionDepth)
    reject(node, translateMessage("c.expression-too-deep", {{"limit", maxExpressionDepth}}),
           translateMessage("c.expression-too-deep-hint"));
  builder_.flopAttribution.beginEvaluation(node, frames_.back().function, builder_.loops.size());
  EvalResult result = evaluateByKind(node);
  builder_.flopAttribution.endEvaluation();
  --expressionDepth_;
  SymbolicValue& value = result.value;
  if (value.isLiteral && !value.index && node.type.is(SourceType::Kind::Integer)) {
    const auto whole = evaluateIntegerConstant(node.cursor); // (int)(0.5 * N), say
    builder_.usesLayout |= whole.has_value();
    value = whole ? SymbolicValue::makeLiteral(makeConstant(*whole))
                  : SymbolicValue::makeResult(arithmetic_.materializeOperand(value, node.type));
  }
  return result;
}

} // namespace rafter::frontend
