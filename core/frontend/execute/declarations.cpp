#include "core/base/message.h"
#include "core/frontend/execute/ranges.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <algorithm>
#include <utility>

namespace rafter::frontend {
namespace {

bool destructorHasFlops(ProgramInfo& program, const SourceType& type) {
  if (!type.is(SourceType::Kind::Record)) return false;
  const auto assignsFloatingPoint = [](const AstNode& x) {
    return x.isAssignment() && x.type.scalar != ScalarType::Integer;
  };
  return std::ranges::any_of(
      getCursorChildren(clang_getTypeDeclaration(type.clangType)), [&](CXCursor member) {
        const FunctionInfo* function =
            member.kind == CXCursor_Destructor ? program.findDefinition(member) : nullptr;
        return function != nullptr && function->body.containsNodeIf([&](const AstNode& x) {
          return x.isLoop() && x.containsNodeIf(assignsFloatingPoint);
        });
      });
}

bool isConstantTable(const AstNode& variable) {
  return clang_isConstQualifiedType(variable.type.clangType) != 0 &&
         !variable.containsNodeIf([](const AstNode& node) {
           return node.is(CXCursor_DeclRefExpr) || node.is(CXCursor_CallExpr);
         });
}

// The field that .name = value sets.
std::string getDesignator(const AstNode& item) {
  if (!item.is(CXCursor_UnexposedExpr) || item.type.clangType.kind != CXType_Void) return {};
  return getCursorName(getCursorChildren(item.cursor).at(0));
}

} // namespace

void SymbolicExecutor::assignVariable(const Lvalue& lvalue, CXCursor declaration,
                                      const SymbolicValue& value) {
  memory_.write(lvalue, value);
  const bool isRows =
      lvalue.type.hasElements() && lvalue.type.getElementType().is(SourceType::Kind::Array);
  if (isRows && lvalue.isVariable() && clang_isDeclaration(declaration.kind) != 0)
    memory_.applyRowExtents(lvalue.address.slot, evaluateExtents(declaration, lvalue.type));
}

// Binds a parameter or a loop variable: as a reference to `initial`, or a copy of it.
void SymbolicExecutor::bindDeclaration(CXCursor declaration, const EvalResult& initial) {
  const SourceType type = SourceType::fromClang(clang_getCursorType(declaration));
  Lvalue lvalue;
  if (type.isReference && initial.lvalue) {
    lvalue = *initial.lvalue;
  } else {
    const SymbolicValue value = initial.lvalue && type.ownsElements()
                                    ? copyContainer(*initial.lvalue)
                                    : evaluateRvalue(initial);
    lvalue = memory_.declareVariable({.name = getCursorName(declaration), .type = type});
    assignVariable(lvalue, declaration,
                   initial.lvalue ? arithmetic_.emitConversion(value, initial.lvalue->type, type)
                                  : value);
  }
  bindings_[clang_getCanonicalCursor(declaration)] = lvalue;
}

SymbolicValue SymbolicExecutor::evaluateInitList(const AstNode& list, const SourceType& type) {
  if (type.is(SourceType::Kind::Vector))
    return arithmetic_.emitOperation(Operation::Kind::Convert, type, evaluateOperands(list));
  if (list.children.empty()) return arithmetic_.makeZero(type);
  if (!type.hasFields() && !type.getFixedLength()) return evaluateAs(list[0], type);
  if (list.children.size() == 1 && clang_equalTypes(list[0].type.clangType, type.clangType) != 0)
    return evaluateRvalue(list[0]);
  const std::vector<RecordField> fields =
      type.getFixedLength() ? std::vector<RecordField>{} : type.getFields();
  SymbolicValue aggregate =
      type.getFixedLength() ? SymbolicValue::makeAggregate({}) : arithmetic_.makeZero(type);
  aggregate.isLiteral = false;
  std::size_t fieldIndex = 0;
  for (const AstNode& written : list.children) {
    const std::string designator = getDesignator(written);
    if (!designator.empty())
      fieldIndex = std::ranges::find(fields, designator, &RecordField::name) - fields.begin();
    if (!type.getFixedLength() && fieldIndex >= fields.size())
      reject(list, translateMessage("c.elided-braces", {{"list", quoteSource(list)}}),
             translateMessage("c.elided-braces-hint"));
    const SourceType part = type.getFixedLength() ? type.getElementType() : fields[fieldIndex].type;
    const AstNode& item = designator.empty() ? written : written.children.back();
    aggregate.fields.resize(std::max(aggregate.fields.size(), fieldIndex + 1));
    aggregate.fields[fieldIndex++] =
        item.is(CXCursor_InitListExpr) ? evaluateInitList(item, part) : evaluateAs(item, part);
  }
  return aggregate;
}

// Every element is stored once: those in the list, and zeros for the rest.
void SymbolicExecutor::initializeArray(const Lvalue& array, const AstNode& list) {
  const SourceType leaf = array.type.getInnermostType();
  std::vector<SymbolicValue> values;
  const std::function<void(const AstNode&)> collect = [&](const AstNode& item) {
    if (!item.is(CXCursor_InitListExpr) || item.type.hasFields() || item.type.isNumber())
      return values.push_back(evaluateRvalue(item));
    for (const AstNode& inner : item.children) collect(inner);
  };
  collect(list);
  const bool containsPointers = array.type.getElementType().is(SourceType::Kind::Pointer);
  const SymbolicValue first = memory_.castPointer(memory_.read(array), leaf);
  if (containsPointers || !first.isInArray()) return;
  const Array& declared = builder_.nest.arrays[first.address.array];
  const std::string name = declared.name;
  Expr count = makeConstant(1);
  for (int i = 0; i < array.type.countDimensions(); ++i)
    count = count * declared.extents[i].value_or(makeConstant(std::ssize(values)));
  const auto store = [&](const Expr& index, const SymbolicValue& value) {
    Lvalue element = memory_.getElementLvalue(first, leaf, index);
    element.text =
        name + "[" + (index.kind == Op::Constant ? std::to_string(index.value) : "k") + "]";
    memory_.write(element, value);
  };
  if (std::ranges::all_of(values, &SymbolicValue::isLiteral)) values.clear();
  for (std::size_t i = 0; i < values.size(); ++i) store(makeConstant(std::int64_t(i)), values[i]);
  const Expr given = makeConstant(std::ssize(values));
  if (count != given)
    loops_.emitCountedLoop(
        name, count - given, [&](const Expr& k) { store(given + k, arithmetic_.makeZero(leaf)); },
        true);
}

void SymbolicExecutor::declareArray(const AstNode& variable, const Lvalue& lvalue) {
  const SourceType& type = variable.type;
  const AstNode* initial = variable.children.empty() ? nullptr : &variable.children.back();
  const int slot = lvalue.address.slot;
  memory_.bindArrayStorage(slot, variable.cursor);
  Array& array = builder_.nest.arrays[variables_[slot].initial.address.array];
  const bool isStatic = clang_Cursor_getStorageClass(variable.cursor) == CX_SC_Static;
  if (isStatic) array.declaredInLoop = -1;
  if (isStatic ||
      (settings_.isWholeProgram && frames_.size() == 2 && frames_.back().loopDepth == 0))
    array.space = AddressSpace::Global;
  if (hasAnnotation(variable.cursor, "shared")) array.space = AddressSpace::Local;
  if (array.space == AddressSpace::Local) array.declaredInLoop = grid_.innermostGroupLoop();
  if (initial != nullptr && initial->ignoreParenImpCasts().is(CXCursor_InitListExpr)) {
    if (!isStatic && !isConstantTable(variable))
      initializeArray(lvalue, initial->ignoreParenImpCasts());
  } else if (initial != nullptr && type.is(SourceType::Kind::Container) &&
             !initial->ignoreParenImpCasts().children.empty()) {
    const bool isCopy = initial->ignoreParenImpCasts().declaration.kind == CXCursor_Constructor;
    copyElements(lvalue, evaluateLvalue(isCopy ? initial->ignoreParenImpCasts()[0] : *initial));
  }
}

// Copies the by-value captures of `lambda` that can affect a count: integers and pointers.
void SymbolicExecutor::captureByValue(const AstNode& lambda) {
  capturedObjects_[clang_getTypeDeclaration(lambda.type.clangType)] = frames_.back().self;
  // An init-capture, as in [scale = 1 / d], declares its variable where the capture is written.
  for (const CXCursor capture : getCursorChildren(lambda.cursor)) {
    if (capture.kind != CXCursor_VariableRef) continue;
    const CXCursor variable = clang_getCursorReferenced(capture);
    if (clang_equalLocations(clang_getCursorLocation(capture), clang_getCursorLocation(variable)) !=
        0)
      executeDeclaration(program_.getVariableNode(variable));
  }
  const TokenLocation head =
      program_.unit().findSpellingToken(clang_getCursorLocation(lambda.cursor));
  if (head.tokens.empty()) return;
  const Tokens list =
      head.tokens.first(findClosingBracket(head.tokens, head.index)).subspan(head.index);
  CursorMap<Lvalue>& copies = captures_[clang_getTypeDeclaration(lambda.type.clangType)] = {};
  readAst(program_.unit(), getCursorChildren(lambda.cursor).back())
      .forEachDescendant([&](const AstNode& name) {
        const auto bound = bindings_.find(name.declaration);
        if (!name.is(CXCursor_DeclRefExpr) || bound == bindings_.end() ||
            copies.contains(name.declaration) ||
            clang_Cursor_hasVarDeclGlobalStorage(name.declaration) == 1)
          return;
        const auto listed = std::find(list.begin(), list.end(), name.name);
        const bool isCopied =
            listed == list.end() ? list.size() > 1 && list[1] == "=" : *std::prev(listed) != "&";
        const Lvalue original = bound->second;
        if (!isCopied ||
            !(original.type.is(SourceType::Kind::Integer) || original.type.hasElements()) ||
            original.type.getFixedLength())
          return;
        copies[name.declaration] = memory_.makeTemporary(
            original.type,
            original.type.ownsElements() ? copyContainer(original) : memory_.read(original));
      });
}

void SymbolicExecutor::executeDeclaration(const AstNode& variable) {
  enterNode(variable);
  if (!variable.is(CXCursor_VarDecl))
    return RangeLowering(*this).declareStructuredBinding(variable);
  const SourceType& type = variable.type;
  const AstNode* initial = variable.children.empty() ? nullptr : &variable.children.back();
  const bool isShared = hasAnnotation(variable.cursor, "shared");
  if (clang_Cursor_hasVarDeclExternalStorage(variable.cursor) == 1 && !isShared) return;
  if (type.isNumber() && clang_Cursor_getStorageClass(variable.cursor) == CX_SC_Static) return;
  const int firstNewArray = static_cast<int>(builder_.nest.arrays.size());
  const std::string outerName = std::exchange(assignedName_, variable.name);
  if (type.isReference && initial != nullptr) {
    const bool isConstant = clang_isConstQualifiedType(type.clangType) != 0;
    bindDeclaration(variable.cursor,
                    isConstant ? evaluate(*initial) : evaluateAssignmentTarget(*initial));
    assignedName_ = outerName;
    return;
  }
  const Lvalue lvalue = memory_.declareVariable({.name = variable.name, .type = type});
  bindings_[variable.declaration] = lvalue;
  if (destructorHasFlops(program_, type))
    reject(variable, translateMessage("c.destructor", {{"name", variable.name}}),
           translateMessage("c.destructor-hint"));
  if (type.is(SourceType::Kind::Array) || type.getFixedLength()) {
    declareArray(variable, lvalue);
  } else if (initial != nullptr) {
    const SymbolicValue value =
        promoteToSize(variable.declaration, *initial, evaluateRvalue(*initial));
    enterNode(variable);
    if (value.isInArray() && value.address.array >= firstNewArray) // made by a helper
      if (Array& createdArray = builder_.nest.arrays[value.address.array];
          createdArray.storageKind == Array::StorageKind::KernelAllocated)
        createdArray.name = variable.name;
    if (!type.hasFields() || !value.is(SymbolicValue::Kind::Unknown))
      assignVariable(lvalue, variable.cursor, value);
  }
  assignedName_ = outerName;
}

} // namespace rafter::frontend
