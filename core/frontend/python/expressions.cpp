#include "core/base/message.h"
#include "core/frontend/python/interpreter.h"
#include "core/kernel/lexer.h"

#include <algorithm>
#include <charconv>

namespace rafter::frontend::python {
namespace {

Value makeBoolean(bool isTrue) {
  return makeValue(makeIntegerValue(makeConstant(isTrue ? 1 : 0), boolType));
}

// An integer past 64 bits is read as a real number.
Value parseNumber(const SyntaxNode& node) {
  const char *begin = node.text.data(), *end = begin + node.text.size();
  std::int64_t integer = 0;
  if (node.kind == "Int" && std::from_chars(begin, end, integer).ec == std::errc())
    return makeValue(makeConstant(integer));
  double real = 0;
  std::from_chars(begin, end, real);
  return makeValue(makeRealLiteral(real));
}

} // namespace

Value Interpreter::evaluate(const SyntaxNode& node) {
  constexpr int maxNestingDepth = 500, maxStepCount = 500'000;
  const ScopedValue range(builder_.currentRange,
                          node.range.line > 0 ? node.range : builder_.currentRange);
  const ScopedValue depth(nestingDepth_, nestingDepth_ + 1);
  if (nestingDepth_ > maxNestingDepth)
    builder_.reject(translateMessage("python.calls-too-deep", {{"limit", maxNestingDepth}}),
                    translateMessage("python.calls-too-deep-hint"));
  if (++stepCount_ > maxStepCount)
    builder_.reject(translateMessage("python.too-many-expressions", {{"limit", maxStepCount}}),
                    translateMessage("nest.too-large-hint"));
  const int operationCount = builder_.nest.operationCount;
  Value value = evaluateNode(node);
  if (!value.is(Kind::Function)) value.range = node.range;
  const auto isInput = [](const Value& x) { return x.is(Kind::Array) && x.array->isFresh; };
  const bool isFreeCall =
      node.kind == "Call" &&
      (isInput(value) || (!value.items.empty() && std::ranges::all_of(value.items, isInput)) ||
       (frame_.scope == globals_ && (value.is(Kind::Function) || value.is(Kind::Library))));
  if (!isSetup_ &&
      (isFreeCall || (value.is(Kind::External) && builder_.nest.operationCount == operationCount)))
    runPlan_.replaceExpression(node, value);
  return value;
}

Shape Interpreter::convertLiterals(const Value& value,
                                   const std::function<Expr(const Expr&)>& convert) {
  Shape converted;
  for (const Value& item : value.is(Kind::Tuple) ? value.items : std::vector{value})
    converted.push_back(convert(toIndex(item)));
  if (!isSetup_) runPlan_.replaceLiterals(value, converted);
  return converted;
}

Value Interpreter::evaluateNode(const SyntaxNode& node) {
  const std::string& kind = node.kind;
  if (kind == "Name") return lookUpName(node.text);
  if (kind == "Int" || kind == "Float") return parseNumber(node);
  if (kind == "Call") return evaluateCall(node);
  if (kind == "Attribute") return getAttribute(evaluate(node.get("value")), node.text);
  if (kind == "Compare") return evaluateComparison(node);
  if (kind == "IfExp" || kind == "BoolOp") return evaluateConditional(node);
  std::vector<Value> operands;
  if (kind == "Slice") {
    for (const char* role : {"lower", "upper", "step"})
      operands.push_back(node.find(role) ? evaluate(node.get(role)) : Value{});
    return {.kind = Kind::Slice, .items = std::move(operands)};
  }
  if (isInWordList(kind, "BinOp UnaryOp Subscript Tuple List")) {
    constexpr std::size_t maxItemCount = 10'000;
    std::size_t itemCount = 0;
    const std::function<void(const Value&)> countItems = [&](const Value& value) {
      if (++itemCount > maxItemCount)
        builder_.reject(translateMessage("python.tuple-too-long", {{"limit", maxItemCount}}),
                        translateMessage("python.tuple-too-long-hint"));
      std::ranges::for_each(value.items, countItems);
    };
    for (const SyntaxNode& child : node.children)
      countItems(operands.emplace_back(evaluate(child)));
    if (kind == "Subscript") return getSubscript(operands[0], operands[1]);
    return kind.ends_with("Op") ? applyOperator(node.text, std::move(operands))
                                : makeTuple(std::move(operands));
  }
  if (kind == "Complex") return makeValue(ScalarValue{.type = pythonComplexType});
  if (kind == "Bool") return makeBoolean(node.text == "True");
  if (kind == "None") return {};
  if (kind == "Ellipsis") return {.kind = Kind::Ellipsis};
  if (kind == "String" || kind == "JoinedStr") return makeTextValue(Kind::String, node.text);
  if (kind == "Lambda")
    return {.kind = Kind::Function, .definition = &node, .closure = frame_.scope};
  builder_.reject(kind.ends_with("Comp") || kind == "GeneratorExp"
                      ? translateMessage("python.comprehension")
                      : translateMessage("python.unsupported-expression", {{"kind", kind}}),
                  translateMessage("python.unsupported-expression-hint"));
}

Value Interpreter::evaluateComparison(const SyntaxNode& node) {
  const Statements operators = node.list("ops"), comparators = node.list("comparators");
  Value left = evaluate(node.get("left")), result;
  for (std::size_t i = 0; i < operators.size(); ++i) {
    const Value right = evaluate(*comparators[i]);
    const std::string& name = operators[i]->kind;
    const bool isIdentity =
        name.starts_with("Is") && right.is(Kind::None) && !left.is(Kind::Invalid);
    const bool isTextual = left.is(Kind::String) && right.is(Kind::String) && name.ends_with("Eq");
    const Value test = isIdentity  ? makeBoolean(left.is(Kind::None) == (name == "Is"))
                       : isTextual ? makeBoolean((left.text == right.text) == (name == "Eq"))
                                   : applyOperator(name, {left, right});
    result = i == 0 ? test : applyOperator("And", {result, test});
    left = right;
  }
  return result;
}

// `x if c else y`, `and` and `or` evaluate an operand only under a condition.
Value Interpreter::evaluateConditional(const SyntaxNode& node) {
  const std::string name = "conditional value";
  if (node.kind == "IfExp") {
    executeBranch(evaluateCondition(node.get("test")), [&](bool isThen) {
      Value value = storeExpressions(evaluate(node.get(isThen ? "body" : "orelse")));
      getLocals()[name] = {std::move(value)};
      return Flow::Next;
    });
    return readBinding(getLocals().extract(name).mapped());
  }
  const bool isAnd = node.text == "And";
  Expr result = evaluateCondition(node.children[0]);
  for (std::size_t i = 1; i < node.children.size(); ++i) {
    Expr operand;
    executeBranch(isAnd ? result : negateCondition(result), [&](bool isEvaluated) {
      if (isEvaluated) operand = evaluateCondition(node.children[i]);
      getLocals()[name] = {makeValue(makeIntegerValue(isEvaluated ? operand : Expr{}, boolType))};
      return Flow::Next;
    });
    const Binding merged = getLocals().extract(name).mapped();
    if (containsKind(operand, Op::Data)) operand = toBooleanExpr(toIndex(readBinding(merged)));
    result = makeExpr(isAnd ? Op::And : Op::Or, {result, operand});
  }
  return makeValue(makeIntegerValue(result, boolType));
}

Value Interpreter::getAttribute(const Value& base, const std::string& name) {
  if (base.is(Kind::External) || base.is(Kind::String)) return {.kind = Kind::External};
  if (base.is(Kind::Library)) {
    if (name == "newaxis") return {};
    if (isInWordList(name, "pi e inf nan tau")) return makeValue(ScalarValue{});
    if (base.text == "sys") return {.kind = Kind::External};
    return makeTextValue(Kind::Library, base.text + "." + name);
  }
  if (base.is(Kind::Method) && base.text == "at")
    return {.kind = Kind::Method, .items = base.items, .text = "at_" + name};
  if (base.is(Kind::Tuple) && name == "append") return {.kind = Kind::External};
  const ArrayValue array = toArray(base);
  if (name == "dtype") return {.kind = Kind::Type, .number = {.type = array.type}};
  if (name == "device") return {.kind = Kind::External};
  if (name == "ndim") return makeValue(makeConstant(array.rank()));
  if (name == "itemsize") return makeValue(makeConstant(array.type.bytes));
  if (name == "nbytes")
    return makeValue(multiplyExtents(array.shape) * makeConstant(array.type.bytes));
  if (name == "size" && array.library != ArrayLibrary::Torch)
    return makeValue(multiplyExtents(array.shape));
  if (name == "shape") {
    Value shape = makeTuple({});
    for (const Expr& extent : array.shape) shape.items.push_back(makeValue(extent));
    return shape;
  }
  if (name == "T" || (name == "mT" && array.rank() > 1)) {
    AxisOrder axes = makeRowMajorOrder(array.rank());
    std::reverse(name == "T" ? axes.begin() : axes.end() - 2, axes.end());
    return toValue(arrays_.transpose(array, axes));
  }
  if ((name == "real" || name == "imag") && base.is(Kind::Number))
    return makeValue(ScalarValue{.type = array.type.getRealType(),
                                 .operation = name == "real" ? base.number.operation
                                                             : base.number.imaginaryOperation,
                                 .index = base.number.index});
  return {.kind = Kind::Method, .items = {base}, .text = name};
}

Value Interpreter::applyOperator(const std::string& name, std::vector<Value> operands) {
  const Value &left = operands.front(), &right = operands.back();
  if (name == "MatMult") return toValue(arrays_.multiplyMatrices(toArray(left), toArray(right)));
  if (name == "Add" && left.is(Kind::Tuple) && right.is(Kind::Tuple)) {
    operands[0].items.append_range(right.items);
    return operands[0];
  }
  if (left.is(Kind::String) || ((left.is(Kind::External) || right.is(Kind::External)) &&
                                !left.is(Kind::Array) && !right.is(Kind::Array)))
    return {.kind = Kind::External};
  const auto ufunc = findUfunc(name);
  if (!ufunc) builder_.reject(translateMessage("python.operator", {{"operator", name}}), {});
  if (name == "Pow" && right.is(Kind::Number) && right.number.index &&
      right.number.index->kind == Op::Size && !toArray(left).type.isInteger() &&
      builder_.evaluateWithSourceSizes(*right.number.index))
    operands[1] = makeValue(makeConstant(toConstant(right)));
  // NumPy writes the result over an operand that is a temporary of the same shape and type.
  const bool isCommutative = isInWordList(name, "Add Mult BitAnd BitOr BitXor");
  for (const Value& operand : std::span(operands).first(isCommutative ? 2 : 1)) {
    if (arrays_.fuses || !operand.is(Kind::Array) || !operand.array->isTemporary ||
        operand.array->library != ArrayLibrary::NumPy)
      continue;
    std::vector<ArrayValue> inputs(operands.size());
    std::ranges::transform(operands, inputs.begin(), [this](const Value& x) { return toArray(x); });
    const ArrayValue result = arrays_.mapUfunc(*ufunc, inputs);
    const auto isAligned = [&](const ArrayValue& x) {
      return x.shape.empty() ||
             (x.rank() == result.rank() &&
              std::ranges::equal(x.shape, result.shape, [this](const Expr& a, const Expr& b) {
                return sizes_.resolve(a) == sizes_.resolve(b);
              }));
    };
    if (result.type == operand.array->type && std::ranges::all_of(inputs, isAligned))
      return applyUfunc(*ufunc, operands, operand);
  }
  return applyUfunc(*ufunc, operands);
}

Value Interpreter::applyUfunc(const Ufunc& ufunc, const std::vector<Value>& operands,
                              const Value& output) {
  if (output.is(Kind::None) &&
      std::ranges::all_of(operands, [](const Value& x) { return x.is(Kind::Number); })) {
    std::vector<ScalarValue> numbers(operands.size());
    std::ranges::transform(operands, numbers.begin(), &Value::number);
    // Numba has no weak types: a Python number has 64 bits.
    if (frame_.isNumba &&
        !std::ranges::all_of(numbers, [](const ScalarValue& x) { return x.type.isWeak; }))
      for (ScalarValue& number : numbers) number.type.isWeak = false;
    return makeValue(scalars_.apply(ufunc, numbers, ArrayLibrary::NumPy));
  }
  std::vector<ArrayValue> inputs(operands.size());
  std::ranges::transform(operands, inputs.begin(), [this](const Value& x) { return toArray(x); });
  hasArrayExpression_ |= source_.fuse || !arrays_.fuses;
  return storeResult(arrays_.mapUfunc(ufunc, inputs), output);
}

} // namespace rafter::frontend::python
