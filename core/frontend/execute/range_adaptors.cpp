#include "core/base/message.h"
#include "core/frontend/execute/ranges.h"

#include <algorithm>
#include <map>

// The range adaptors of std::views, and the function objects that they and the algorithms take.
namespace rafter::frontend {

RangeLowering::Callable RangeLowering::makeOperator(std::string name,
                                                    std::optional<SourceType> type) const {
  return [executor = executor_, name = std::move(name), type](const std::vector<Lvalue>& operands) {
    const auto getRank = [](const Lvalue& x) {
      return std::pair(x.type.is(SourceType::Kind::Complex), x.type.scalar);
    };
    const SourceType common = type.value_or(std::ranges::max(operands, {}, getRank).type);
    ArithmeticLowering& arithmetic = executor->arithmetic_;
    std::vector<SymbolicValue> values;
    for (const Lvalue& operand : operands) {
      const SymbolicValue value = executor->memory_.read(operand);
      values.push_back(common.isNumber() ? arithmetic.emitConversion(value, operand.type, common)
                                         : value);
    }
    const SymbolicValue result =
        values.size() == 1 ? arithmetic.emitNegation(common, values[0])
        : isInWordList(name, "min max")
            ? arithmetic.emitMinMax(name == "min" ? Op::Min : Op::Max, common, values[0], values[1])
            : arithmetic.emitBinary(name, common, values[0], values[1]);
    return executor->memory_.makeTemporary(common, result);
  };
}

RangeLowering::Callable RangeLowering::evaluateCallable(const AstNode& callable) const {
  static const std::map<std::string, std::string> operators{
      {"plus", "+"}, {"minus", "-"}, {"multiplies", "*"}, {"divides", "/"}, {"negate", "-"}};
  const AstNode& evaluateName = ignoreCopies(callable);
  const std::string typeName = callable.type.getLibraryName();
  if (typeName == "identity") return [](const std::vector<Lvalue>& x) { return x.at(0); };
  if (const auto found = operators.find(typeName); found != operators.end()) {
    const SourceType type =
        SourceType::fromClang(clang_Type_getTemplateArgumentAsType(callable.type.clangType, 0));
    return makeOperator(found->second,
                        type.is(SourceType::Kind::Other) ? std::nullopt : std::optional(type));
  }
  if (!typeName.empty() && isInWordList(evaluateName.name, "min max"))
    return makeOperator(evaluateName.name);

  ProgramInfo& program = executor_->program_;
  const bool isFunction = evaluateName.declaration.kind == CXCursor_FunctionDecl &&
                          evaluateName.is(CXCursor_DeclRefExpr);
  const FunctionInfo* function = isFunction ? program.findDefinition(evaluateName.declaration)
                                            : program.findCallOperator(callable.type);
  if (function == nullptr)
    executor_->reject(callable,
                      translateMessage("ranges.unresolved-callable",
                                       {{"callable", executor_->quoteSource(callable)}}),
                      translateMessage("ranges.unresolved-callable-hint"));
  std::optional<Lvalue> self = executor_->frames_.back().self;
  const bool isLambda =
      getCursorName(clang_getTypeDeclaration(callable.type.clangType)).starts_with("(lambda");
  if (!isFunction && !isLambda) self = executor_->evaluateLvalue(callable);
  if (evaluateName.is(CXCursor_LambdaExpr))
    executor_->evaluate(evaluateName); // copies its captures
  return [executor = executor_, function, self](const std::vector<Lvalue>& arguments) {
    const auto result =
        executor->executeFunction(*function, {arguments.begin(), arguments.end()}, self);
    if (result.lvalue) return *result.lvalue;
    return executor->memory_.makeTemporary(
        SourceType::fromClang(clang_getCursorResultType(function->cursor)), result.value);
  };
}

Lvalue RangeLowering::makeTuple(std::vector<Lvalue> elements) const {
  return executor_->memory_.makeTemporary(
      {}, makeViewValue({.kind = SymbolicView::Kind::Tuple, .elements = std::move(elements)}));
}

SymbolicView RangeLowering::makeIota(const SymbolicValue& first, const SourceType& type) const {
  if (!type.isNumber())
    executor_->builder_.reject(translateMessage("ranges.iota-type", {{"type", type.getSpelling()}}),
                               translateMessage("ranges.iota-type-hint"));
  return {.getElement = [executor = executor_, first, type](const Expr& index) {
    return executor->memory_.makeTemporary(
        type,
        executor->arithmetic_.emitBinary("+", type, first, SymbolicValue::makeInteger(index)));
  }};
}

// `combine` computes an element from those of `ranges`. If it is empty, the element is a tuple.
SymbolicView RangeLowering::makeZip(std::vector<SymbolicView> ranges, Callable combine) const {
  SymbolicView zip;
  for (const SymbolicView& range : ranges)
    if (range.length)
      zip.length = zip.length ? makeExpr(Op::Min, {*zip.length, *range.length}) : *range.length;
  zip.getElement = [*this, ranges = std::move(ranges),
                    combine = std::move(combine)](const Expr& index) {
    std::vector<Lvalue> elements;
    elements.reserve(ranges.size());
    for (const SymbolicView& range : ranges) elements.push_back(range.getElement(index));
    return combine ? combine(elements) : makeTuple(std::move(elements));
  };
  return zip;
}

SymbolicView RangeLowering::applyAdaptor(const AstNode& node, Call call) const {
  const std::string& name = call.name;
  Arguments& arguments = call.arguments;
  const auto evaluateLastInteger = [&] { return executor_->evaluateInteger(*arguments.back()); };
  if (name == "iota") {
    const SymbolicValue first = executor_->evaluateRvalue(*arguments[0]);
    SymbolicView iota = makeIota(first, arguments[0]->type);
    if (arguments.size() == 2)
      iota.length = evaluateLastInteger() - executor_->arithmetic_.toIndexExpr(first);
    return iota;
  }
  if (name == "counted") {
    SymbolicView counted = takeIterator(arguments);
    counted.length = evaluateLastInteger();
    return counted;
  }
  if (isInWordList(name, "zip zip_transform cartesian_product")) {
    const Callable combine = name == "zip_transform" ? evaluateCallable(*arguments[0]) : nullptr;
    if (combine) arguments.pop_front();
    std::vector<SymbolicView> ranges;
    for (const AstNode* argument : arguments) ranges.push_back(evaluateRange(*argument));
    if (name != "cartesian_product") return makeZip(std::move(ranges), combine);
    Expr length = makeConstant(1);
    for (const SymbolicView& factor : ranges) length = length * getLength(factor);
    const auto reject = [executor = executor_](const Expr&) -> Lvalue {
      executor->builder_.reject(translateMessage("ranges.product-indexed"),
                                translateMessage("ranges.product-indexed-hint"));
    };
    return {.length = length, .getElement = reject, .factors = std::move(ranges)};
  }
  const bool isUnary = isInWordList(name, "all ref subrange enumerate reverse");
  const bool isBinary = isInWordList(name, "transform take drop stride") && arguments.size() == 2;
  if (!isUnary && !isBinary)
    executor_->reject(node,
                      name == "filter"
                          ? translateMessage("ranges.filter")
                          : translateMessage("ranges.unsupported-view", {{"view", name}}),
                      translateMessage("ranges.unsupported-view-hint"));
  SymbolicView base = takeRange(arguments);
  if (name == "transform") return makeZip({base}, evaluateCallable(*arguments[0]));
  if (name == "enumerate")
    return makeZip({makeIota(SymbolicValue::makeInteger(makeConstant(0)),
                             SourceType::makeNumeric(ScalarType::Integer)),
                    base},
                   {});
  if (isUnary && name != "reverse") return base;

  // The other adaptors select the elements offset + step * index of `base`.
  const Expr count = isUnary ? getLength(base) : evaluateLastInteger();
  Expr offset = makeConstant(0), step = makeConstant(1);
  std::optional<Expr> length = base.length;
  if (name == "reverse") {
    offset = count - makeConstant(1);
    step = makeConstant(-1);
  } else if (name == "take") {
    length = length ? makeExpr(Op::Min, {*length, count}) : count;
  } else if (name == "drop") {
    offset = count;
    if (length) length = makeExpr(Op::Max, {*length - count, makeConstant(0)});
  } else {
    step = count;
    if (length) length = makeCeilingDivide(*length, count);
  }
  return {.length = length,
          .getElement = [getElement = std::move(base.getElement), offset, step](const Expr& index) {
            return getElement(offset + step * index);
          }};
}

} // namespace rafter::frontend
