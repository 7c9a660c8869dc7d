#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <algorithm>

// Name lookup, and which names become sizes.
namespace rafter::frontend {
namespace {

// The value of a macro such as 1024 * 1024, which has no brackets to make it one expression.
std::optional<std::int64_t> evaluateProduct(Tokens body) {
  std::int64_t product = 1;
  for (std::size_t i = 0; i < body.size(); i += 2) {
    const auto factor = parseInteger(body[i].text);
    if (!factor || (i > 0 && body[i - 1] != "*") ||
        __builtin_mul_overflow(product, *factor, &product))
      return std::nullopt;
  }
  return product;
}

} // namespace

SymbolicValue SymbolicExecutor::makeConstantSize(Size size, const SymbolicValue& value) {
  const auto sourceValue = value.isSymbolic() ? getConstantValue(*value.index) : std::nullopt;
  if (!builder_.hasExplicitValue(size.name) &&
      (!(sourceValue > 0) || variables_.dataSizes.contains(size.name)))
    return value;
  if (settings_.foldsConstants || !program_.undefinedSizes.contains(size.name))
    size.value = sourceValue;
  size.accessPath = size.name;
  size.requiresReparse |= settings_.foldsConstants;
  SymbolicValue result = value;
  result.index = builder_.getOrAddSize(size);
  const std::int64_t number = builder_.evaluateWithSourceSizes(*result.index).value_or(0);
  if (size.requiresReparse || number < 0) result.index = makeConstant(number);
  return result;
}

// A variable that is assigned a number once, and never another, is a size.
SymbolicValue SymbolicExecutor::promoteToSize(CXCursor variable, const AstNode& source,
                                              const SymbolicValue& value) {
  if (variable.kind != CXCursor_VarDecl || !value.isSymbolic() || !dependsOnlyOnSizes(*value.index))
    return value;
  const SourceType type = SourceType::fromClang(clang_getCursorType(variable));
  const std::string name = getCursorName(variable);
  if (!type.is(SourceType::Kind::Integer) || (!value.isLiteral && !builder_.hasExplicitValue(name)))
    return value;
  const AstNode* singleValue = program_.findSingleAssignedValue(variable);
  const bool isAssigned = program_.isEverModified(variable);
  if (singleValue == nullptr ||
      (isAssigned && (singleValue != &source || frames_.back().loopDepth > 0)))
    return value;
  return makeConstantSize(
      {.name = name,
       .origin = Size::Origin::Constant,
       .maxValue = type.getMaxValue(),
       .definition = program_.unit().findTextSpan(clang_getCursorExtent(source.cursor))},
      value);
}

// A macro that is one number, or one bracket of numbers, stays a symbol.
std::optional<SymbolicValue> SymbolicExecutor::evaluateMacroSize(const AstNode& node) {
  const std::string_view written = program_.unit().getSourceText(node.range);
  if (!written.empty() && (written[0] == '(' || (written[0] >= '0' && written[0] <= '9')))
    return std::nullopt;
  const auto [words, index, directive] =
      program_.unit().findSpellingToken(clang_getCursorLocation(node.cursor));
  if (directive == nullptr || index != 2 || words[1].end() == words[2].offset) return std::nullopt;
  const Tokens body = words.subspan(2);
  if (std::ranges::any_of(body, &Token::isName)) return std::nullopt;
  Size size{.name = std::string(words[1].text), .origin = Size::Origin::Macro};
  size.definition = program_.unit().findTextSpan(body);
  size.requiresReparse = program_.unit().isTestedByPreprocessor(size.name);
  if (findClosingBracket(body, 0) + 1 == body.size()) {
    const auto value = evaluateIntegerConstant(node.cursor);
    if (!value || !node.type.isNumber()) return std::nullopt;
    return makeConstantSize(size, SymbolicValue::makeLiteral(makeConstant(*value)));
  }
  size.requiresReparse = true;
  if (const auto product = evaluateProduct(body))
    makeConstantSize(size, SymbolicValue::makeLiteral(makeConstant(*product)));
  return std::nullopt;
}

// A number that the program reads from its user.
SymbolicValue SymbolicExecutor::makeInputValue(const std::string& name, const SourceType& type) {
  if (name.empty() || !type.is(SourceType::Kind::Integer) || frames_.back().loopDepth > 0)
    return arithmetic_.emitOperation(Operation::Kind::Convert, type, {});
  const auto preset = std::ranges::find(builder_.nest.sizes, name, &Size::accessPath);
  if (preset != builder_.nest.sizes.end() && preset->origin == Size::Origin::Constant)
    return SymbolicValue::makeInteger(builder_.getOrAddSize(*preset));
  return SymbolicValue::makeInteger(builder_.getOrAddSize({.name = makeSizeName(name),
                                                           .origin = Size::Origin::Constant,
                                                           .maxValue = type.getMaxValue(),
                                                           .accessPath = name}));
}

SymbolicValue SymbolicExecutor::evaluateExternalInteger(CXCursor declaration,
                                                        const SourceType& type) {
  const std::string name = getCursorName(declaration);
  const AstNode* source = program_.findSingleAssignedValue(declaration);
  SymbolicValue value;
  if (source != nullptr) builder_.emitAndDiscard([&] { value = evaluateAs(*source, type); });
  if (!value.isSymbolic() || !dependsOnlyOnSizes(*value.index))
    return SymbolicValue::makeInteger(builder_.getOrAddSize({.name = name,
                                                             .origin = Size::Origin::Constant,
                                                             .maxValue = type.getMaxValue(),
                                                             .accessPath = name}));
  if (areGlobalsUnknown_ && isWritableGlobal(declaration) && !builder_.hasExplicitValue(name)) {
    if (builder_.evaluateWithSourceSizes(*value.index).value_or(1) > 0 && !type.isBool())
      variables_.dataSizes.insert(name);
    return {};
  }
  Size size{.name = name, .origin = Size::Origin::Constant, .maxValue = type.getMaxValue()};
  if (!program_.isEverModified(declaration))
    size.definition = program_.unit().findTextSpan(clang_getCursorExtent(source->cursor));
  return makeConstantSize(size, SymbolicValue::makeInteger(*value.index));
}

// A global, or a local of the function that calls the kernel.
Lvalue SymbolicExecutor::bindExternalVariable(CXCursor declaration) {
  const SourceType type = SourceType::fromClang(clang_getCursorType(declaration));
  const bool isLocal = declaration.kind == CXCursor_VarDecl &&
                       clang_Cursor_hasVarDeclGlobalStorage(declaration) == 0;
  Lvalue lvalue = memory_.declareVariable(
      {.name = getCursorName(declaration), .type = type, .isExternal = true});
  bindings_[declaration] = lvalue;
  const int slot = lvalue.address.slot;
  if (type.is(SourceType::Kind::Integer)) {
    SymbolicValue value = evaluateExternalInteger(declaration, type);
    variables_[slot].initial = std::move(value);
  } else if (isLocal && frames_.size() == 1) {
    // evaluateArgument catches this error, and the size then gets a default.
    if (!type.is(SourceType::Kind::Pointer) && program_.isEverResized(declaration))
      reject(program_.getVariableNode(declaration),
             translateMessage("c.modified-global", {{"name", getCursorName(declaration)}}),
             translateMessage("c.modified-global-hint"));
    executeDeclaration(program_.getVariableNode(declaration));
  } else if (type.hasElements()) {
    memory_.bindArrayStorage(slot, declaration);
  }
  return bindings_.at(declaration);
}

static bool isNextEnumeratorImplicit(CXCursor enumerator) {
  bool isNext = false;
  for (const CXCursor other : getCursorChildren(clang_getCursorSemanticParent(enumerator))) {
    if (isNext) return getCursorChildren(other).empty();
    isNext = clang_equalCursors(other, enumerator) != 0;
  }
  return false;
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateName(const AstNode& node) {
  const CXCursor declaration = node.declaration;
  if (const auto known = bindings_.find(declaration); known != bindings_.end())
    return known->second.isVariable() ? known->second : attachSourceText(known->second, node);
  if (declaration.kind == CXCursor_EnumConstantDecl) {
    const SymbolicValue value =
        SymbolicValue::makeLiteral(makeConstant(clang_getEnumConstantDeclValue(declaration)));
    const std::vector<CXCursor> given = getCursorChildren(declaration);
    if (given.empty() || isFromLibrary(declaration)) return value;
    if (isNextEnumeratorImplicit(declaration)) { // changing this one would not update the next
      if (!builder_.hasExplicitValue(node.name)) return value;
      reject(node, translateMessage("c.enumerator", {{"name", node.name}}),
             translateMessage("c.enumerator-hint"));
    }
    if (const SymbolicValue written = evaluateRvalue(program_.getVariableNode(declaration)[0]);
        written.isSymbolic() && containsKind(*written.index, Op::Size) &&
        !builder_.hasExplicitValue(node.name))
      return written; // enum { M = N + 1 } follows N
    return makeConstantSize(
        {.name = node.name,
         .origin = Size::Origin::Constant,
         .definition = program_.unit().findTextSpan(clang_getCursorExtent(given[0]))},
        value);
  }
  if (declaration.kind == CXCursor_VarDecl && isFromLibrary(declaration)) {
    const auto folded = evaluateIntegerConstant(node.cursor);
    if (folded || node.type.is(SourceType::Kind::FloatingPoint))
      return SymbolicValue::makeLiteral(folded ? std::optional(makeConstant(*folded))
                                               : std::nullopt);
    return SymbolicValue{};
  }
  if (declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_ParmDecl)
    return bindExternalVariable(declaration);
  if (declaration.kind == CXCursor_FunctionDecl) return SymbolicValue{.function = declaration};
  if (const auto folded = evaluateIntegerConstant(node.cursor)) { // a template's argument
    builder_.usesLayout = true;
    return SymbolicValue::makeLiteral(makeConstant(*folded));
  }
  if (node.type.is(SourceType::Kind::Other)) return SymbolicValue{}; // a method
  reject(node, translateMessage("c.unresolved-name", {{"name", node.name}}),
         translateMessage("c.unresolved-name-hint"));
}

Extents SymbolicExecutor::evaluateExtents(CXCursor declaration, const SourceType& type) {
  std::vector<SourceType> dimensions;
  for (SourceType row = type; row.hasElements(); row = row.getElementType())
    dimensions.push_back(row);
  const auto isSized = [](const SourceType& row) {
    return row.getFixedLength() || row.clangType.kind == CXType_VariableArray;
  };
  const std::vector<AstNode>& written = program_.getDeclaredExtents(declaration);
  // The outermost may be left to an initial value, as in w[] = {1, 2, 1}.
  auto next = std::ssize(written) - std::ranges::count_if(dimensions, isSized);
  const bool isAsWritten = next == 0 || (next == -1 && type.is(SourceType::Kind::Array));
  Extents extents;
  for (const SourceType& row : dimensions) {
    extents.emplace_back();
    if (!isSized(row)) continue;
    if (row.getFixedLength()) extents.back() = makeConstant(*row.getFixedLength());
    builder_.usesLayout |= !isAsWritten;
    if (!isAsWritten || next++ < 0) continue;
    std::optional<Expr> asWritten;
    builder_.emitAndDiscard([&] { asWritten = evaluateRvalue(written[next - 1]).index; });
    if (asWritten &&
        (!row.getFixedLength() ||
         builder_.evaluateWithSourceSizes(*asWritten).value_or(*row.getFixedLength()) ==
             row.getFixedLength()))
      extents.back() = asWritten;
    else
      builder_.usesLayout = true;
  }
  return extents;
}

} // namespace rafter::frontend
