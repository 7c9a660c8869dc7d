#include "core/frontend/execute/ranges.h"

#include "core/base/message.h"

#include <algorithm>

namespace rafter::frontend {
namespace {

bool isViewType(const SourceType& type) {
  const std::string name = type.getLibraryName();
  return name.ends_with("_view") ? name != "basic_string_view" : name == "subrange";
}

bool isIteratorType(const SourceType& type) {
  return type.is(SourceType::Kind::Pointer) || type.getLibraryName().ends_with("terator");
}

// Skips inline and implementation namespaces, such as __cpo.
std::string getPublicNamespace(CXCursor declaration) {
  CXCursor scope = clang_getCursorSemanticParent(declaration);
  while (scope.kind == CXCursor_Namespace && getCursorName(scope).starts_with('_'))
    scope = clang_getCursorSemanticParent(scope);
  return scope.kind == CXCursor_Namespace ? getCursorName(scope) : "";
}

bool isLibraryObject(const AstNode& node) {
  return node.is(CXCursor_DeclRefExpr) && node.declaration.kind == CXCursor_VarDecl &&
         isFromLibrary(node.declaration);
}

} // namespace

bool isRangeOrIterator(const SourceType& type) {
  return type.hasElements() ? type.getElementType().clangType.kind != CXType_FunctionProto
                            : isViewType(type) || isIteratorType(type);
}

const AstNode& ignoreCopies(const AstNode& node) {
  const AstNode& inner = node.ignoreParenImpCasts();
  const bool isCopy = inner.declaration.kind == CXCursor_Constructor &&
                      inner.children.size() == 1 &&
                      (clang_CXXConstructor_isCopyConstructor(inner.declaration) != 0 ||
                       clang_CXXConstructor_isMoveConstructor(inner.declaration) != 0);
  return isCopy ? ignoreCopies(inner[0]) : inner;
}

// `r | views::take(n)` and `views::take(r, n)` have the same description.
RangeLowering::Call RangeLowering::describeCall(const AstNode& call) {
  if (call.name == "operator|" && call.children.size() == 2) {
    Call adaptor = describeCall(ignoreCopies(call[1]));
    adaptor.arguments.push_front(&call[0]);
    return adaptor;
  }
  Call described{call.name, getPublicNamespace(call.declaration), {}};
  for (const AstNode& argument : call.children)
    if (!argument.is(CXCursor_UnexposedExpr) || !argument.children.empty())
      described.arguments.push_back(&argument);
  if (call.name == "operator()" && !call.children.empty() &&
      isLibraryObject(call[0].ignoreParenImpCasts())) {
    described.name = call[0].ignoreParenImpCasts().name;
    described.scope = getPublicNamespace(call[0].ignoreParenImpCasts().declaration);
    described.arguments.pop_front();
  } else if (call.declaration.kind == CXCursor_Constructor && isViewType(call.type) &&
             &ignoreCopies(call) == &call) {
    described.name = call.name.substr(0, call.name.rfind("_view"));
    described.scope = "views";
  }
  return described;
}

SymbolicView RangeLowering::makePointerRange(const SymbolicValue& first,
                                             const SourceType& elementType) const {
  return {.getElement = [executor = executor_, first, elementType](const Expr& index) {
    Lvalue element = executor->memory_.getElementLvalue(first, elementType, index);
    if (!element.isVariable())
      element.text = executor->builder_.nest.arrays[element.address.array].name + "[...]";
    return element;
  }};
}

SymbolicView RangeLowering::evaluateRange(const AstNode& range) const {
  if (range.type.hasElements() && !range.type.is(SourceType::Kind::Pointer)) {
    const Lvalue container = executor_->evaluateLvalue(range);
    SymbolicView view =
        makePointerRange(executor_->memory_.read(container), container.type.getElementType());
    view.length = executor_->memory_.getContainerLength(container);
    return view;
  }
  const SymbolicValue value =
      isViewType(range.type) ? executor_->evaluateRvalue(range) : SymbolicValue{};
  if (!value.view || value.view->kind != SymbolicView::Kind::Range)
    executor_->reject(
        range, translateMessage("ranges.unresolved", {{"range", executor_->quoteSource(range)}}),
        translateMessage("ranges.unresolved-hint"));
  return *value.view;
}

SymbolicView RangeLowering::takeIterator(Arguments& arguments) const {
  const AstNode& iterator = *arguments.at(0);
  arguments.pop_front();
  const SymbolicValue value = executor_->evaluateRvalue(iterator);
  if (iterator.type.hasElements()) return makePointerRange(value, iterator.type.getElementType());
  if (!value.view || !value.index)
    executor_->reject(iterator,
                      translateMessage("ranges.unresolved-iterator",
                                       {{"iterator", executor_->quoteSource(iterator)}}),
                      translateMessage("ranges.unresolved-iterator-hint"));
  return {.getElement = [value](const Expr& index) {
    return value.view->getElement(*value.index + index);
  }};
}

SymbolicView RangeLowering::takeRange(Arguments& arguments) const {
  const AstNode& head = *arguments.at(0);
  arguments.pop_front();
  if (!isIteratorType(head.type) || arguments.empty()) return evaluateRange(head);
  const SymbolicValue first = executor_->evaluateRvalue(head),
                      last = executor_->evaluateRvalue(*arguments.front());
  arguments.pop_front();
  if (head.type.hasElements()) {
    SymbolicView range = makePointerRange(first, head.type.getElementType());
    range.length = executor_->memory_.computeDistance(first, last, head.type.getElementType());
    return range;
  }
  // Only begin() and end() create the iterators of a view.
  if (!first.view || first.view != last.view || first.index != makeConstant(0) ||
      last.index != first.view->length)
    executor_->reject(head,
                      translateMessage("ranges.mismatched-sentinel",
                                       {{"iterator", executor_->quoteSource(head)}}),
                      translateMessage("ranges.mismatched-sentinel-hint"));
  return *first.view;
}

Expr RangeLowering::getLength(const SymbolicView& range) const {
  if (!range.length)
    executor_->builder_.reject(translateMessage("ranges.unbounded"),
                               translateMessage("ranges.unbounded-hint"));
  return *range.length;
}

Lvalue RangeLowering::getTupleElement(const Lvalue& tuple, std::size_t index) const {
  if (tuple.type.hasFields() && !tuple.type.inheritsFields()) {
    const RecordField field = tuple.type.getFields().at(index);
    Lvalue member = executor_->memory_.getMemberLvalue(tuple, field);
    member.text += "." + field.name;
    return member;
  }
  const SymbolicValue value =
      tuple.type.hasElements() ? SymbolicValue{} : executor_->memory_.read(tuple);
  if (!value.view || index >= value.view->elements.size())
    executor_->builder_.reject(
        translateMessage("ranges.unresolved-element",
                         {{"index", index}, {"type", tuple.type.getSpelling()}}),
        translateMessage("ranges.separate-variables-hint"));
  const Lvalue& element = value.view->elements[index];
  const bool holdsCopies =
      tuple.type.getLibraryName() == "tuple" && !tuple.type.getSpelling().contains('&');
  if (holdsCopies && !element.isVariable())
    executor_->builder_.reject(translateMessage("ranges.copying-tuple"),
                               translateMessage("ranges.copying-tuple-hint"));
  return element;
}

void RangeLowering::bindVariable(const AstNode& declaration, const Lvalue& initial) const {
  if (declaration.is(CXCursor_VarDecl))
    return executor_->bindDeclaration(declaration.cursor, initial);
  Lvalue object = initial;
  if (!declaration.type.isReference && initial.type.hasFields())
    object = executor_->memory_.makeTemporary(initial.type, executor_->memory_.read(initial));
  std::size_t index = 0;
  for (const AstNode& name : declaration.children)
    if (name.is(CXCursor_UnexposedDecl))
      executor_->bindings_[clang_getCanonicalCursor(name.cursor)] =
          getTupleElement(object, index++);
}

void RangeLowering::declareStructuredBinding(const AstNode& declaration) const {
  if (declaration.children.empty() || clang_isExpression(declaration.children.back().kind) == 0)
    executor_->reject(declaration,
                      translateMessage("ranges.unsupported-declaration",
                                       {{"declaration", executor_->quoteSource(declaration)}}),
                      translateMessage("ranges.separate-variables-hint"));
  bindVariable(declaration, executor_->evaluateLvalue(declaration.children.back()));
}

std::optional<Expr> RangeLowering::executeLoop(const AstNode& loop,
                                               const LoopCallbacks& parts) const {
  if (loop.children.size() != 3)
    executor_->reject(
        loop, translateMessage("ranges.unresolved", {{"range", executor_->quoteSource(loop)}}),
        translateMessage("ranges.unresolved-loop-hint"));
  const AstNode& variable = loop[0];
  const SymbolicView range = evaluateRange(loop[1]);
  const std::vector<SymbolicView> factors =
      range.factors.empty() ? std::vector{range} : range.factors;
  if (factors.size() > 1 && loop[2].containsNodeIf([](const AstNode& x) {
        return x.is(CXCursor_BreakStmt) || x.is(CXCursor_ReturnStmt) || x.is(CXCursor_GotoStmt);
      }))
    executor_->reject(loop, translateMessage("ranges.product-exit"),
                      translateMessage("ranges.product-exit-hint"));
  VariableTable& variables = executor_->variables_;
  const auto runBody = [&](const std::vector<Lvalue>& elements) {
    Lvalue element = range.factors.empty() ? elements[0] : makeTuple(elements);
    if (variable.is(CXCursor_VarDecl)) element.text = variable.name;
    element.range = loop[1].range;
    bindVariable(variable, element);
    executor_->executeStatements({std::span(loop.children).last(1)});
  };
  const std::function<std::optional<Expr>(const std::vector<Lvalue>&)> runLevel =
      [&](const auto& outerElements) {
        const std::size_t level = outerElements.size();
        const Expr length = getLength(factors[level]);
        const bool isDecomposed =
            !variable.is(CXCursor_VarDecl) && level < variable.children.size();
        const int slot = variables.declare(
            {.name = isDecomposed ? getCursorName(variable[level].cursor) : variable.name,
             .type = SourceType::makeNumeric(ScalarType::Integer),
             .initial = SymbolicValue::makeInteger(makeConstant(0))});
        const auto getIndex = [&] { return *variables.read(slot).index; };
        LoopCallbacks levelParts = parts;
        if (level > 0) levelParts.pragmas = {};
        levelParts.likelyModifiedSlots.push_back(slot);
        levelParts.test = [&] {
          return SymbolicValue::makeInteger(makeExpr(Op::Less, {getIndex(), length}));
        };
        levelParts.step = [&] {
          variables.write(slot, SymbolicValue::makeInteger(getIndex() + makeConstant(1)));
        };
        levelParts.body = [&] {
          std::vector<Lvalue> elements = outerElements;
          elements.push_back(factors[level].getElement(getIndex()));
          if (elements.size() == factors.size())
            runBody(elements);
          else
            runLevel(elements);
        };
        return executor_->loops_.lowerLoop(levelParts);
      };
  return runLevel({});
}

// Also handles the free functions of the same names, such as ranges::size.
std::optional<SymbolicExecutor::EvalResult>
RangeLowering::evaluateMemberCall(const AstNode& node, const Call& call) const {
  const AstNode& object = *call.arguments.front();
  const bool isView = isViewType(object.ignoreParenImpCasts().type);
  if (call.scope == "ranges" && isInWordList(call.name, "size ssize distance") &&
      call.arguments.size() == 1)
    return SymbolicValue::makeInteger(getLength(evaluateRange(object)));
  if (call.scope == "ranges" && !isView && isInWordList(call.name, "begin cbegin data end cend")) {
    Arguments arguments = call.arguments;
    if (!call.name.ends_with("end"))
      return SymbolicValue::makePointer(
          takeIterator(arguments).getElement(makeConstant(0)).address);
    const SymbolicView range = evaluateRange(object);
    return SymbolicValue::makePointer(range.getElement(getLength(range)).address);
  }
  if (!isView || !isInWordList(call.name, "size ssize begin end operator[]")) return std::nullopt;
  const SymbolicView range = evaluateRange(object.ignoreParenImpCasts());
  if (call.name.ends_with("size")) return SymbolicValue::makeInteger(getLength(range));
  if (call.name == "operator[]")
    return executor_->attachSourceText(range.getElement(executor_->evaluateInteger(node[1])), node);
  const Expr position = call.name == "end" ? getLength(range) : makeConstant(0);
  if (node.type.is(SourceType::Kind::Pointer))
    return SymbolicValue::makePointer(range.getElement(position).address);
  SymbolicValue iterator = executor_->evaluateRvalue(object.ignoreParenImpCasts());
  iterator.index = position;
  return iterator;
}

std::optional<SymbolicExecutor::EvalResult> RangeLowering::evaluateCall(const AstNode& node) const {
  if (!isFromLibrary(node.declaration) || node.children.empty()) return std::nullopt;
  const Call call = describeCall(node);
  if (call.arguments.empty()) return std::nullopt;
  if (call.scope == "views") {
    SymbolicView range = applyAdaptor(node, call);
    if (!node.type.is(SourceType::Kind::Container)) return makeViewValue(std::move(range));
    SymbolicValue span = SymbolicValue::makePointer(
        range.getElement(makeConstant(0)).address); // take(span) is a span
    span.index = getLength(range);
    return span;
  }
  if (call.name == "get" && isInWordList(node[0].type.getLibraryName(), "tuple pair") &&
      clang_Cursor_getTemplateArgumentKind(node.declaration, 0) == CXTemplateArgumentKind_Integral)
    return executor_->attachSourceText(
        getTupleElement(executor_->evaluateLvalue(node[0]),
                        clang_Cursor_getTemplateArgumentUnsignedValue(node.declaration, 0)),
        node);
  if (auto result = evaluateMemberCall(node, call)) return result;
  if (!isInWordList(call.scope, "std ranges")) return std::nullopt;
  return runAlgorithm(node, call);
}

} // namespace rafter::frontend
