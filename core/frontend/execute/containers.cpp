#include "core/base/message.h"
#include "core/frontend/execute/symbolic_executor.h"

// std::vector, std::array, std::span and similar. Construction is free; a copy is a loop.
namespace rafter::frontend {

void SymbolicExecutor::swapValues(const Lvalue& a, const Lvalue& b) {
  if (a.type.getFixedLength())
    builder_.reject(translateMessage("c.array-swap", {{"type", a.type.getSpelling()}}),
                    translateMessage("c.array-swap-hint"));
  const SymbolicValue first = memory_.read(a), second = memory_.read(b);
  memory_.write(a, second);
  memory_.write(b, first);
}

void SymbolicExecutor::copyElements(const Lvalue& to, const Lvalue& from) {
  const SourceType type = from.type.getElementType();
  const SymbolicValue source = memory_.read(from), target = memory_.read(to);
  loops_.emitCountedLoop("element", memory_.getContainerLength(from), [&](const Expr& k) {
    const auto getElement = [&](const SymbolicValue& first) {
      Lvalue element = memory_.getElementLvalue(first, type, k);
      element.text = builder_.nest.arrays[first.address.array].name + "[...]";
      return element;
    };
    if (type.hasElements())
      copyElements(getElement(target), getElement(source));
    else
      memory_.write(getElement(target), memory_.read(getElement(source)));
  });
}

SymbolicValue SymbolicExecutor::copyContainer(const Lvalue& container) {
  const Expr length = memory_.getContainerLength(container);
  const SymbolicAddress source = memory_.read(container).address;
  const Array original = builder_.nest.arrays.at(source.array);
  Extents extents(original.extents.begin() + std::ssize(source.subscripts) - 1,
                  original.extents.end());
  extents[0] = length;
  SymbolicValue copy =
      memory_.createArray(assignedName_.empty() ? "copy of " + original.name : assignedName_,
                          container.type, extents, Array::StorageKind::KernelAllocated);
  copy.index = length;
  copyElements(memory_.makeTemporary(container.type, copy), container);
  return copy;
}

SymbolicValue SymbolicExecutor::makeContainer(const AstNode& node) {
  const SourceType& type = node.type;
  const AstNode* first = node.children.empty() ? nullptr : &node[0];
  if (first != nullptr && first->type.hasElements() &&
      first->ignoreParenImpCasts().type.hasElements() &&
      !first->ignoreParenImpCasts().is(CXCursor_InitListExpr)) {
    const bool isWholeContainer =
        first->ignoreParenImpCasts().type.is(SourceType::Kind::Container) ||
        first->ignoreParenImpCasts().type.getFixedLength();
    if (type.ownsElements() && !isWholeContainer)
      reject(node, translateMessage("c.range-constructor", {{"type", type.getSpelling()}}),
             translateMessage("c.range-constructor-hint"));
    if (type.ownsElements() && clang_CXXConstructor_isMoveConstructor(node.declaration) == 0)
      return copyContainer(evaluateLvalue(*first));
    if (type.ownsElements() || !type.getSpelling().starts_with("std::span"))
      return evaluateRvalue(*first);
    const Lvalue source = evaluateLvalue(isWholeContainer ? first->ignoreParenImpCasts() : *first);
    SymbolicValue view = memory_.read(source);
    view.index = node.children.size() < 2 ? memory_.getContainerLength(source)
                 : node[1].type.hasElements()
                     ? memory_.computeDistance(view, evaluateRvalue(node[1]), type.getElementType())
                     : evaluateInteger(node[1]);
    return view;
  }
  if (!type.ownsElements()) return arithmetic_.makeZero(type);
  Extents extents(type.countDimensions());
  Expr length = makeConstant(type.getFixedLength().value_or(0));
  if (first != nullptr && first->type.is(SourceType::Kind::Integer)) {
    length = evaluateInteger(*first);
    const SymbolicValue fill = node.children.size() > 1 ? evaluateRvalue(node[1]) : SymbolicValue{};
    for (std::size_t i = 1; fill.isInArray() && i < extents.size(); ++i)
      extents[i] = builder_.nest.arrays[fill.address.array].extents.at(i - 1);
  } else if (first != nullptr && first->ignoreParenImpCasts().is(CXCursor_InitListExpr)) {
    first->ignoreParenImpCasts().forEachDescendant([&](const AstNode& list) {
      if (!list.is(CXCursor_InitListExpr)) return;
      for (const AstNode& item : list.children)
        if (item.type.isNumber()) evaluateRvalue(item);
    });
    length = makeConstant(std::ssize(first->ignoreParenImpCasts().children));
  }
  if (length != makeConstant(0)) extents[0] = length;
  SymbolicValue container = memory_.createArray(assignedName_.empty() ? "temporary" : assignedName_,
                                                type, extents, Array::StorageKind::KernelAllocated);
  container.index = length;
  return container;
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateContainerMethod(const AstNode& node,
                                                                       const Lvalue& container) {
  const std::string& name = node.name;
  const SourceType type = container.type.getElementType();
  const auto length = [&] { return memory_.getContainerLength(container); };
  const auto getElement = [&](const Expr& index) {
    const SymbolicValue first = memory_.read(container);
    enterNode(node);
    return attachSourceText(memory_.getElementLvalue(first, type, index), node);
  };
  const auto setLength = [&](const Expr& value) { memory_.setLength(container, value); };
  const bool hasArgument = node.children.size() > 1;
  if (isInWordList(name, "operator[] at") && node[1].type.is(SourceType::Kind::Integer))
    return getElement(evaluateInteger(node[1]));
  if (isInWordList(name, "front operator*") && !hasArgument) return getElement(makeConstant(0));
  if (name == "back") return getElement(length() - makeConstant(1));
  if (isInWordList(name, "size ssize")) return SymbolicValue::makeInteger(length());
  if (name == "empty") return SymbolicValue::makeInteger(makeExpr(Op::Equal, {length(), {}}));
  if (isInWordList(name, "data get begin cbegin operator->"))
    return SymbolicValue::makePointer(getElement(makeConstant(0)).address);
  if (isInWordList(name, "end cend"))
    return SymbolicValue::makePointer(getElement(length()).address);
  if (isInWordList(name, "subspan first") && hasArgument) {
    const Expr start = name == "first" ? makeConstant(0) : evaluateInteger(node[1]);
    const AstNode& count = node.children.back();
    SymbolicValue view = SymbolicValue::makePointer(getElement(start).address);
    view.index = count.is(CXCursor_UnexposedExpr) && count.children.empty()
                     ? length() - start
                     : evaluateInteger(count);
    return view;
  }
  if (name == "swap") {
    swapValues(container, evaluateAssignmentTarget(node[1]));
  } else if (name == "operator=" && container.type.ownsElements() &&
             node[1].type.is(SourceType::Kind::Container) &&
             (container.type.getFixedLength() ||
              clang_CXXMethod_isMoveAssignmentOperator(node.declaration) == 0)) {
    const Lvalue source = evaluateLvalue(node[1]);
    copyElements(container, source);
    if (!container.type.getFixedLength()) setLength(memory_.getContainerLength(source));
  } else if (name == "operator=" && node[1].type.is(SourceType::Kind::Container)) {
    memory_.write(container, evaluateRvalue(node[1]));
  } else if (name == "resize" || name == "clear") {
    setLength(name == "clear" ? makeConstant(0) : evaluateInteger(node[1]));
  } else if ((name == "fill" || (name == "assign" && node[1].type.isNumber())) &&
             !type.hasElements()) {
    if (name == "assign") setLength(evaluateInteger(node[1]));
    const Lvalue value = memory_.makeTemporary(type, evaluateRvalue(node.children.back()));
    loops_.emitCountedLoop("element", length(), [&](const Expr& k) {
      memory_.write(getElement(k), memory_.read(value));
    });
  } else if (isInWordList(name, "push_back emplace_back") && node.children.size() == 2 &&
             container.isVariable() && !type.hasElements()) {
    const SymbolicValue value = evaluateAs(node[1], type);
    const int slot = memory_.getLengthSlot(container.address.slot);
    const SymbolicValue used = variables_.read(slot);
    const Lvalue end = getElement(*used.index);
    builder_.nest.arrays[end.address.array].extents[0].reset();
    memory_.write(end, value);
    variables_.write(slot,
                     arithmetic_.emitBinary("+", SourceType::makeNumeric(ScalarType::Integer), used,
                                            SymbolicValue::makeLiteral(makeConstant(1))));
  } else if (name != "reserve") {
    reject(
        node,
        translateMessage("c.container-method", {{"function", name}, {"call", quoteSource(node)}}),
        translateMessage("c.container-method-hint"));
  }
  return {};
}

} // namespace rafter::frontend
