#include "core/base/message.h"
#include "core/frontend/execute/ranges.h"

// Library functions that allocate, or that are lowered to a loop.
namespace rafter::frontend {
namespace {

// The pointer as it was before it was converted to void *.
const AstNode& stripVoidCast(const AstNode& argument) {
  const bool isVoid =
      argument.type.hasElements() && argument.type.getElementType().clangType.kind == CXType_Void;
  const bool isCast = argument.is(CXCursor_UnexposedExpr) || argument.is(CXCursor_CStyleCastExpr);
  if (isVoid && isCast && !argument.children.empty())
    return stripVoidCast(argument.children.back());
  return argument; // NOLINT(bugprone-return-const-ref-from-parameter): the AST outlives the call
}

} // namespace

std::optional<SymbolicValue> SymbolicExecutor::evaluateMemoryCall(const AstNode& node) {
  const std::string& name = node.name;
  const std::size_t count = node.children.size();
  const auto makeAllocation = [](const Expr& bytes) {
    return SymbolicValue{.kind = SymbolicValue::Kind::NewAllocation, .index = bytes};
  };
  if (isInWordList(name, "malloc alloca __builtin_alloca _mm_malloc") && count > 0)
    return makeAllocation(evaluateInteger(node[0]));
  if (isInWordList(name, "aligned_alloc memalign") && count == 2)
    return makeAllocation(evaluateInteger(node[1]));
  if (name == "omp_alloc" && count == 2) return makeAllocation(evaluateInteger(node[0]));
  if (name == "omp_aligned_alloc" && count == 3) return makeAllocation(evaluateInteger(node[1]));
  if (isInWordList(name, "calloc omp_calloc") && count >= 2)
    return makeAllocation(evaluateInteger(node[0]) * evaluateInteger(node[1]));
  if (name == "make_unique" && count == 1 && node.type.getElementType().isNumber())
    return makeAllocation(evaluateInteger(node[0]) *
                          makeConstant(node.type.getElementType().bytes));
  if (isInWordList(name, "malloc_shared malloc_device malloc_host") && count >= 2) // SYCL
    return makeAllocation(evaluateInteger(node[0]) * makeConstant(std::max<std::int64_t>(
                                                         node.type.getElementType().bytes, 1)));
  if (name == "posix_memalign" && count == 3) {
    const AstNode* address = &node[0].ignoreParenImpCasts();
    if (address->is(CXCursor_CStyleCastExpr))
      address = &address->children.back().ignoreParenImpCasts();
    memory_.write(memory_.dereference(evaluateRvalue(*address), address->type.getElementType()),
                  makeAllocation(evaluateInteger(node[2])));
    return SymbolicValue::makeLiteral(makeConstant(0));
  }
  if (name == "swap" && count == 2) {
    const Lvalue first = evaluateAssignmentTarget(node[0]);
    swapValues(first, evaluateAssignmentTarget(node[1]));
    return SymbolicValue{};
  }
  if (!isInWordList(name, "memcpy memmove memset") || count != 3) return std::nullopt;

  const SourceType type = stripVoidCast(node[0]).type.getInnermostType();
  SymbolicValue to = memory_.castPointer(evaluateRvalue(node[0]), type);
  const SymbolicValue from = memory_.castPointer(evaluateRvalue(node[1]), type);
  const Expr bytes = evaluateInteger(node[2]);
  if (type.bytes == 0)
    reject(node,
           translateMessage("c.unknown-element-size",
                            {{"pointer", quoteSource(node[0])}, {"type", type.getSpelling()}}),
           translateMessage("c.unknown-element-size-hint"));
  enterNode(node);
  const auto copyElement = [&](const Expr& k) {
    const SymbolicValue value =
        name == "memset"
            ? arithmetic_.makeZero(type)
            : memory_.read(attachSourceText(memory_.getElementLvalue(from, type, k), node[1]));
    memory_.write(attachSourceText(memory_.getElementLvalue(to, type, k), node[0]), value);
  };
  const Expr elements = makeExpr(Op::Divide, {bytes, makeConstant(type.bytes)});
  if (elements == makeConstant(1))
    copyElement(makeConstant(0));
  else
    RangeLowering(*this).emitAlgorithmLoop("copy", elements, copyElement);
  return to;
}

void RangeLowering::emitAlgorithmLoop(const std::string& algorithm, const Expr& tripCount,
                                      const std::function<void(const Expr&)>& body) const {
  Block block;
  executor_->builder_.emitInto(
      block, [&] { executor_->loops_.emitCountedLoop("element", tripCount, body); });
  for (Node& node : block) {
    if (auto* loop = std::get_if<Loop>(&node)) loop->algorithm = algorithm;
    executor_->builder_.append(std::move(node));
  }
}

void RangeLowering::forEachElement(const AstNode& node, const std::string& algorithm,
                                   const SymbolicView& range,
                                   const std::function<void(const Lvalue&)>& body) const {
  const std::vector<SymbolicView> factors =
      range.factors.empty() ? std::vector{range} : range.factors;
  const std::function<void(const std::vector<Lvalue>&)> runLevel = [&](const auto& outerElements) {
    executor_->enterNode(node);
    if (outerElements.size() == factors.size())
      return body(range.factors.empty() ? outerElements[0] : makeTuple(outerElements));
    const SymbolicView& factor = factors[outerElements.size()];
    emitAlgorithmLoop(algorithm, getLength(factor), [&](const Expr& index) {
      std::vector<Lvalue> elements = outerElements;
      elements.push_back(factor.getElement(index));
      runLevel(elements);
    });
  };
  runLevel({});
}

void RangeLowering::copyValue(const Lvalue& target, const Lvalue& source) const {
  if (target.type.ownsElements()) return executor_->copyElements(target, source);
  if (target.type.is(SourceType::Kind::Other))
    executor_->builder_.reject(
        translateMessage("c.element-assignment", {{"type", target.type.getSpelling()}}),
        translateMessage("c.element-assignment-hint"));
  MemoryLowering& memory = executor_->memory_;
  memory.write(
      target, executor_->arithmetic_.emitConversion(memory.read(source), source.type, target.type));
}

// The remaining arguments are [second range] [initial value] [reduction] [transformation].
SymbolicValue RangeLowering::runReduction(const AstNode& node, Call call,
                                          const SymbolicView& input) const {
  Arguments& arguments = call.arguments;
  const bool isBinary =
      call.name == "inner_product" || (call.name == "transform_reduce" && arguments.size() != 3);
  std::vector<SymbolicView> inputs{input};
  if (isBinary) inputs.push_back(takeIterator(arguments));
  MemoryLowering& memory = executor_->memory_;
  const Lvalue sum = memory.declareVariable({.name = "sum", .type = node.type});
  memory.write(sum, arguments.empty() ? executor_->arithmetic_.makeZero(node.type)
                                      : executor_->evaluateAs(*arguments[0], node.type));
  const Callable reduce =
      arguments.size() > 1 ? evaluateCallable(*arguments[1]) : makeOperator("+");
  const Callable transform = arguments.size() > 2 ? evaluateCallable(*arguments[2])
                             : isBinary           ? makeOperator("*")
                                                  : nullptr;
  forEachElement(node, call.name, isBinary ? makeZip(inputs, transform) : input,
                 [&](const Lvalue& element) {
                   const Lvalue term = transform && !isBinary ? transform({element}) : element;
                   copyValue(sum, reduce({sum, term}));
                 });
  return memory.read(sum);
}

std::optional<SymbolicValue> RangeLowering::runAlgorithm(const AstNode& node, Call call) const {
  const bool isCounted = call.name.ends_with("_n");
  if (isCounted) call.name.resize(call.name.size() - 2);
  const std::string& name = call.name;
  const bool isReduction =
      isInWordList(name, "accumulate reduce fold_left inner_product transform_reduce");
  if (!isReduction && !isInWordList(name, "fill generate iota copy for_each transform"))
    return std::nullopt;
  Arguments& arguments = call.arguments;
  if (arguments[0]->type.getLibraryName().ends_with("_policy")) arguments.pop_front();
  SymbolicView input = isCounted ? takeIterator(arguments) : takeRange(arguments);
  if (isCounted) {
    input.length = executor_->evaluateInteger(*arguments.at(0));
    arguments.pop_front();
  }
  if (isReduction) return runReduction(node, call, input);

  // What remains is a value, an output iterator or a function, after the inputs of transform.
  std::vector<SymbolicView> inputs{input};
  std::optional<SymbolicView> output;
  if (name == "transform" && arguments.size() > 2 && isRangeOrIterator(arguments[1]->type))
    inputs.push_back(call.scope == "ranges" ? takeRange(arguments) : takeIterator(arguments));
  if (name == "transform" || name == "copy") output = takeIterator(arguments);
  if (arguments.size() != (name == "copy" ? 0U : 1U))
    executor_->reject(node, translateMessage("c.projection", {{"algorithm", name}}),
                      translateMessage("c.projection-hint"));
  Callable function;
  if (isInWordList(name, "generate for_each transform")) function = evaluateCallable(*arguments[0]);
  if (name == "for_each") {
    forEachElement(node, name, input, [&](const Lvalue& element) { function({element}); });
    return SymbolicValue{};
  }
  std::optional<Lvalue> value;
  if (name == "fill" || name == "iota") {
    value = executor_->memory_.declareVariable({.name = "value", .type = arguments[0]->type});
    executor_->memory_.write(*value, executor_->evaluateRvalue(*arguments[0]));
  }
  const SymbolicView source = name == "transform" ? makeZip(inputs, function) : input;
  executor_->enterNode(node);
  emitAlgorithmLoop(name, getLength(source), [&](const Expr& index) {
    const Lvalue element = output ? source.getElement(index) : value ? *value : function({});
    copyValue((output ? *output : input).getElement(index), element);
    if (name != "iota") return;
    const Lvalue one =
        executor_->memory_.makeTemporary(value->type, SymbolicValue::makeLiteral(makeConstant(1)));
    copyValue(*value, makeOperator("+")({*value, one}));
  });
  return SymbolicValue{};
}

} // namespace rafter::frontend
