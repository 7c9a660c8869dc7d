#include "core/base/message.h"
#include "core/frontend/python/interpreter.h"
#include "core/kernel/lexer.h"

#include <algorithm>
#include <ranges>

namespace rafter::frontend::python {

std::optional<Value> Interpreter::callUfunc(LibraryCall& call) {
  const bool isInPlace = call.isMethod && call.name.ends_with('_');
  std::optional<Ufunc> ufunc =
      findUfunc(isInPlace ? call.name.substr(0, call.name.size() - 1) : call.name);
  if (call.name == "outer") {
    const std::string owner = call.path.substr(0, call.path.rfind('.'));
    const ArrayValue a = toArray(call.take(0)), b = toArray(call.take(1));
    Shape shape = a.shape;
    shape.insert(shape.end(), b.shape.size(), makeConstant(1));
    ufunc = findUfunc(owner.substr(owner.rfind('.') + 1)).value_or(findUfunc("multiply").value());
    return applyUfunc(*ufunc, {toValue(arrays_.reshape(a, shape)), call.take(1)},
                      call.take(keywordOnly, "out"));
  }
  if (call.name == "triu" || call.name == "tril") { // np.where on the indices
    call.take(1, "k diagonal");
    return applyUfunc(findUfunc("positive").value(), {call.take(0)});
  }
  if (!ufunc) return std::nullopt;
  constexpr std::array keywordNames{"x input", "min a_min other", "max a_max"};
  std::vector<Value> operands;
  for (std::size_t i = 0; i < ufunc->inputCount; ++i) {
    Value operand = call.take(i, keywordNames[i]);
    if (ufunc->name == "clip" && operand.is(Kind::None)) operand = makeValue(makeConstant(0));
    operands.push_back(std::move(operand));
  }
  const bool isMath = call.path.starts_with("math.");
  if (isMath && isInWordList(call.name, "floor ceil") && toNumber(operands[0]).roundedDown) {
    const ScalarValue& quotient = operands[0].number;
    if (call.name == "floor") return makeValue(*quotient.roundedDown);
  }
  // math computes in float64, and NumPy turns Python numbers into its own types.
  const bool areAllWeak = std::ranges::all_of(
      operands, [](const Value& x) { return x.is(Kind::Number) && x.number.type.isWeak; });
  for (Value& operand : operands) {
    if (isMath && !frame_.isNumba)
      operand = makeValue(scalars_.convert(toNumber(operand), pythonFloatType));
    else if (areAllWeak && call.path.starts_with("numpy"))
      operand.number.type.isWeak = false;
  }
  Value result = applyUfunc(
      *ufunc, operands,
      isInPlace
          ? operands[0]
          : call.take(call.path.starts_with("numpy") ? ufunc->inputCount : keywordOnly, "out"));
  if (isMath && isInWordList(call.name, "floor ceil trunc"))
    return makeValue(scalars_.convert(toNumber(result), pythonIntType));
  return result;
}

// A sum, and then a division in place.
ArrayValue Interpreter::computeMean(const ArrayValue& array, const std::set<int>& axes) {
  const DataType type =
      !array.type.isInteger() ? array.type : resolveWeakType(pythonFloatType, array.library);
  ArrayValue sum = arrays_.reduce(array, "add", axes, type);
  const ArrayValue quotient = arrays_.mapUfunc("divide", {sum, wrapScalar({})});
  if (sum.shape.empty()) return arrays_.materialize(quotient);
  arrays_.assign(sum, quotient);
  return sum;
}

// As np.cov does it: a copy, its rows centered in place, a product, and a scaling in place.
ArrayValue Interpreter::computeCovariance(const ArrayValue& observations) {
  if (observations.rank() != 2 || observations.type.isComplex())
    builder_.reject(translateMessage("python.covariance"), {});
  const ArrayValue centered = arrays_.allocate(
      observations.shape, float64Type, observations.library, arrays_.findMemoryOrder(observations));
  arrays_.assign(centered, observations);
  arrays_.assign(centered,
                 arrays_.mapUfunc("subtract",
                                  {centered, arrays_.insertAxes(computeMean(centered, {1}), {1})}));
  ArrayValue result = arrays_.multiplyMatrices(centered, arrays_.transpose(centered, {1, 0}));
  arrays_.assign(result, arrays_.mapUfunc("multiply", {result, wrapScalar({})}));
  return result;
}

std::optional<Value> Interpreter::callReduction(LibraryCall& call) {
  const std::string& name = call.name;
  if (!isInWordList(name, "sum prod max min amax amin any all mean var std norm"))
    return std::nullopt;
  ArrayValue array = toArray(call.take(0));
  const Value axisValue = call.take(name == "norm" ? keywordOnly : 1, "axis dim"),
              keeps = call.take(keywordOnly, "keepdims keepdim");
  if (call.path.starts_with("builtins") && array.rank() != 1)
    builder_.reject(translateMessage("python.builtin-rank", {{"function", name}}),
                    translateMessage("python.builtin-rank-hint"));
  const std::set<int> axes = toAxes(axisValue, array.rank());
  const auto applyInPlace = [this](const ArrayValue& target, const ArrayValue& expression) {
    if (!target.storage) return target.shape.empty() ? arrays_.materialize(expression) : expression;
    arrays_.assign(target, expression);
    return target;
  };
  ArrayValue result;
  if (name == "mean") {
    result = computeMean(array, axes);
  } else if (name == "var" || name == "std") {
    call.take(keywordOnly, "ddof correction unbiased");
    array = arrays_.materialize(array);
    const ArrayValue deviation = arrays_.finishOperation(
        arrays_.mapUfunc("subtract", {array, arrays_.insertAxes(computeMean(array, axes), axes)}));
    result = computeMean(applyInPlace(deviation, arrays_.mapUfunc("square", {deviation})), axes);
  } else if (name == "norm") {
    const ArrayValue squares = arrays_.mapUfunc("square", {array});
    if (squares.type.isComplex() || squares.type.isInteger())
      builder_.reject(translateMessage("python.norm"), {});
    result = arrays_.reduce(axisValue.is(Kind::None) ? squares : arrays_.finishOperation(squares),
                            "add", axes, squares.type);
  } else {
    DataType type = array.type;
    if (isInWordList(name, "sum prod") && type.isInteger())
      type = resolveWeakType(pythonIntType, array.library);
    if (name == "sum" && array.type.category == DataType::Category::Unsigned)
      type.category = array.type.category;
    type = isInWordList(name, "any all")
               ? boolType
               : toType(call.take(keywordOnly, "dtype"), type, array.library);
    result = arrays_.reduce(array,
                            name == "sum"           ? "add"
                            : name == "prod"        ? "multiply"
                            : name.ends_with("min") ? "minimum"
                                                    : "maximum",
                            axes, type);
  }
  if (name == "std" || name == "norm")
    result = applyInPlace(result, arrays_.mapUfunc("sqrt", {result}));
  result.library = array.library;
  if (!keeps.is(Kind::None) && toConstant(keeps) != 0) result = arrays_.insertAxes(result, axes);
  Value value = storeResult(result, call.take(keywordOnly, "out"));
  if (call.library == ArrayLibrary::Torch && isInWordList(name, "max min") &&
      !axisValue.is(Kind::None))
    return makeTuple({value, makeInvalidValue({.message = translateMessage("python.argmax"),
                                               .range = builder_.currentRange})});
  return value;
}

std::optional<Value> Interpreter::callProduct(LibraryCall& call) {
  const std::string& name = call.name;
  if (isInWordList(name, "dot vdot inner matmul mm bmm mv")) {
    const ArrayValue a = toArray(call.take(0)), b = toArray(call.take(1));
    if (name == "dot" && (a.shape.empty() || b.shape.empty()))
      return applyOperator("Mult", {call.take(0), call.take(1)});
    if ((name == "dot" && a.rank() > 1 && b.rank() > 2) ||
        (isInWordList(name, "vdot inner") && a.rank() + b.rank() > 2))
      builder_.reject(
          translateMessage("python.product-ranks",
                           {{"function", name}, {"first", a.rank()}, {"second", b.rank()}}),
          translateMessage("python.product-ranks-hint"));
    const Value output = call.take(2, "out");
    return storeResult(arrays_.multiplyMatrices(a, b,
                                                output.is(Kind::None)
                                                    ? ArrayLowering::ProductMode::Library
                                                    : ArrayLowering::ProductMode::ResultOnChip),
                       output);
  }
  if (call.path == "numpy.cov") return toValue(computeCovariance(toArray(call.take(0, "m"))));
  if (name != "einsum") return std::nullopt;
  std::string subscripts = call.take(0).text;
  std::erase(subscripts, ' ');
  if (!call.take(0).is(Kind::String) || subscripts.contains('.'))
    builder_.reject(translateMessage("python.einsum-subscripts"),
                    translateMessage("python.einsum-subscripts-hint"));
  const std::size_t arrow = subscripts.find("->");
  const std::string inputs = subscripts.substr(0, arrow);
  std::vector<LabeledArray> operands;
  for (const auto labels : std::views::split(inputs, ','))
    operands.push_back(
        {toArray(call.take(operands.size() + 1)), std::string(labels.begin(), labels.end())});
  if (operands.empty()) builder_.reject(translateMessage("python.einsum-no-operand"), {});
  std::string output = arrow == std::string::npos ? inputs : subscripts.substr(arrow + 2);
  if (arrow == std::string::npos) {
    std::erase_if(
        output, [&](char label) { return label == ',' || std::ranges::count(inputs, label) > 1; });
    std::ranges::sort(output);
  }
  const Value optimize = call.take(keywordOnly, "optimize");
  const bool usesLibrary = call.library != ArrayLibrary::NumPy || optimize.is(Kind::String) ||
                           (optimize.is(Kind::Number) && toConstant(optimize) != 0);
  if (usesLibrary && operands.size() > 2)
    builder_.reject(translateMessage("python.einsum-order"),
                    translateMessage("python.einsum-order-hint"));
  if (operands.size() == 1 && output.size() == inputs.size() &&
      std::ranges::is_permutation(output, inputs)) {
    AxisOrder axes;
    for (const char label : output) axes.push_back(static_cast<int>(inputs.find(label)));
    return toValue(arrays_.transpose(operands[0].array, axes));
  }
  return storeResult(arrays_.contract(operands, output,
                                      usesLibrary ? ArrayLowering::ProductMode::Library
                                                  : ArrayLowering::ProductMode::Loops),
                     call.take(keywordOnly, "out"));
}

// Each is one kernel of its library, which finishes a row before it starts the next.
std::optional<Value> Interpreter::callLayer(LibraryCall& call) {
  using Mode = ArrayLowering::ProductMode;
  const std::string& name = call.name;
  if (!isInWordList(name, "linear softmax layer_norm scaled_dot_product_attention"))
    return std::nullopt;
  const auto swapLastAxes = [this](const Value& value) {
    return toArray(toArray(value).rank() < 2 ? value : getAttribute(value, "mT"));
  };
  const auto mapRows =
      [this](const ArrayValue& input, int rowRank,
             const std::function<void(const ArrayValue&, const ArrayValue&)>& emitRow) {
        const ArrayValue source = arrays_.materialize(input);
        ArrayValue output = arrays_.allocate(
            source.shape, promoteToFloat(source.type, source.library), source.library);
        const Shape outer(source.shape.begin(), source.shape.end() - rowRank);
        const ScopedValue fuses(arrays_.fuses, true);
        arrays_.emitLoops(
            outer, makeRowMajorOrder(source.rank() - rowRank), [&](const Subscripts& index) {
              emitRow(arrays_.fixLeadingAxes(source, index), arrays_.fixLeadingAxes(output, index));
            });
        return output;
      };
  const auto emitSoftmax = [this](const ArrayValue& row, const ArrayValue& output) {
    const ArrayValue largest = arrays_.reduce(row, "maximum", {0}, output.type);
    arrays_.assign(output, arrays_.mapUfunc("exp", {arrays_.mapUfunc("subtract", {row, largest})}));
    arrays_.assign(output, arrays_.mapUfunc("divide", {output, arrays_.reduce(output, "add", {0},
                                                                              output.type)}));
  };
  const ArrayValue input = toArray(call.take(0, "input x query"));
  if (name == "linear") {
    const Value weight = call.take(1, "weight"), bias = call.take(2, "bias");
    const ArrayValue product =
        arrays_.multiplyMatrices(input, swapLastAxes(weight), Mode::ResultOnChip);
    return toValue(arrays_.finishOperation(
        bias.is(Kind::None) ? product : arrays_.mapUfunc("add", {product, toArray(bias)})));
  }
  if (name == "softmax") {
    const Value given = call.take(1, "dim axis");
    AxisOrder axes = makeRowMajorOrder(input.rank());
    const int axis =
        toAxis(given.is(Kind::None) ? makeValue(makeConstant(-1)) : given, input.rank());
    std::swap(axes[axis], axes.back());
    return toValue(
        arrays_.transpose(mapRows(arrays_.transpose(input, axes), 1, emitSoftmax), axes));
  }
  if (name == "layer_norm") {
    const Value extents = call.take(1, "normalized_shape"), weight = call.take(2, "weight"),
                bias = call.take(3, "bias");
    call.take(4, "eps");
    const int rowRank = extents.is(Kind::Tuple) ? static_cast<int>(extents.items.size()) : 1;
    if (rowRank < 1 || rowRank > input.rank())
      builder_.reject(translateMessage("python.normalized-shape",
                                       {{"rank", rowRank}, {"inputRank", input.rank()}}),
                      {});
    return toValue(mapRows(input, rowRank, [&](const ArrayValue& row, const ArrayValue& output) {
      const std::set<int> axes = toAxes({}, rowRank);
      const ArrayValue deviation = arrays_.mapUfunc("subtract", {row, computeMean(row, axes)});
      const ArrayValue variance = computeMean(arrays_.mapUfunc("square", {deviation}), axes);
      const ArrayValue scale = arrays_.materialize(
          arrays_.mapUfunc("rsqrt", {arrays_.mapUfunc("add", {variance, wrapScalar({})})}));
      ArrayValue result = arrays_.mapUfunc("multiply", {deviation, scale});
      if (!weight.is(Kind::None)) result = arrays_.mapUfunc("multiply", {result, toArray(weight)});
      if (!bias.is(Kind::None)) result = arrays_.mapUfunc("add", {result, toArray(bias)});
      arrays_.assign(output, result);
    }));
  }
  // Unfused, the scores go to memory. Fused, they stay on the chip, as in FlashAttention.
  const Value key = call.take(1, "key"), value = call.take(2, "value");
  call.take(keywordOnly, "scale");
  if (input.rank() < 2) builder_.reject(translateMessage("python.attention-rank"), {});
  const ArrayValue scores = arrays_.mapUfunc(
      "multiply",
      {arrays_.multiplyMatrices(input, swapLastAxes(key), Mode::ResultOnChip), wrapScalar({})});
  hasArrayExpression_ = true;
  if (!arrays_.fuses)
    return toValue(arrays_.multiplyMatrices(mapRows(scores, 1, emitSoftmax), toArray(value)));
  const ArrayValue weights =
      arrays_.mapElements({scores}, scores.type, [this](const std::vector<ScalarValue>& elements) {
        const ScalarValue rowValue =
            scalars_.emitUnknown(elements[0].type); // its maximum, or its sum
        const ScalarValue weight =
            scalars_.apply("exp", {scalars_.apply("subtract", {elements[0], rowValue})});
        return scalars_.apply("divide", {weight, scalars_.apply("add", {rowValue, weight})});
      });
  return toValue(arrays_.multiplyMatrices(weights, toArray(value), Mode::LeftOnChip));
}

} // namespace rafter::frontend::python
