#include "core/base/message.h"
#include "core/frontend/python/interpreter.h"
#include "core/kernel/lexer.h"

#include <algorithm>

namespace rafter::frontend::python {

// Outside every function and loop a creation call declares an input, and costs nothing.
Value Interpreter::createArray(const Shape& shape, DataType type, ArrayLibrary library,
                               bool isFilled, const AxisOrder& order) {
  if (shape.empty()) return makeValue(scalars_.emitUnknown(type));
  if (std::ranges::any_of(shape, [](const Expr& extent) { return containsKind(extent, Op::Data); }))
    builder_.reject(translateMessage("python.data-shape"),
                    translateMessage("python.data-shape-hint"));
  if (isSetup_ || (frame_.scope == globals_ && builder_.loops.empty())) {
    ArrayValue input = arrays_.allocateInput(shape, type, library, order);
    input.isFresh = true;
    return toValue(std::move(input));
  }
  const ArrayValue array = arrays_.allocate(shape, type, library, order);
  if (isFilled) arrays_.assign(array, wrapScalar({.type = type}));
  return toValue(array);
}

std::optional<Value> Interpreter::callCreation(LibraryCall& call) {
  const std::string& name = call.name;
  const ArrayLibrary library = call.library;
  if (call.isMethod) return std::nullopt;
  if (isInWordList(name, "default_rng RandomState")) {
    call.take(0, "seed");
    return makeTextValue(Kind::Library, "numpy.random");
  }
  const auto toShape = [this](const Value& value) {
    return convertLiterals(value, [this](const Expr& x) { return sizes_.convertLiteral(x); });
  };
  const auto create = [&](const Shape& shape, std::size_t typePosition, DataType fallback) {
    const DataType type = toType(call.take(typePosition, "dtype"), fallback, library);
    AxisOrder order = makeRowMajorOrder(static_cast<int>(shape.size()));
    if (call.take(keywordOnly, "order").text == "F") std::ranges::reverse(order);
    return createArray(shape, type, library, !isInWordList(name, "empty ndarray"), order);
  };
  if (call.path.contains("rand") && !isSetup_ &&
      (frame_.scope != globals_ || !builder_.loops.empty()))
    builder_.reject(translateMessage("python.unknown-work", {{"function", call.path}}),
                    translateMessage("python.random-hint"));
  if (isInWordList(name, "zeros_like ones_like empty_like full_like rand_like randn_like")) {
    const ArrayValue model = toArray(call.take(0));
    if (name == "full_like") call.take(1, "fill_value");
    const DataType type =
        toType(call.take(name == "full_like" ? 2 : 1, "dtype"), model.type, library);
    return createArray(model.shape, type, library, name != "empty_like",
                       arrays_.findMemoryOrder(model));
  }
  if (isInWordList(name, "rand randn") ||
      (library == ArrayLibrary::Torch && isInWordList(name, "zeros ones empty")))
    return create(call.positional.empty() ? Shape{} : toShape(call.takeRest(0, "size")),
                  keywordOnly, pythonFloatType);
  if (isInWordList(name, "zeros ones empty ndarray random random_sample standard_normal")) {
    const Value shape = call.take(0, "shape size");
    return create(shape.is(Kind::None) ? Shape{} : toShape(shape), 1, pythonFloatType);
  }
  if (isInWordList(name, "uniform normal randint integers")) {
    const bool isJax = library == ArrayLibrary::Jax;
    call.take(0, "low loc");
    call.take(1, "high scale");
    return create(toShape(call.take(isJax ? 1 : 2, "size shape")), isJax ? 2 : 3,
                  name.contains("int") ? pythonIntType : pythonFloatType);
  }
  if (name == "full") {
    const Shape shape = toShape(call.take(0, "shape size"));
    return create(shape, 2, toNumber(call.take(1, "fill_value")).type);
  }
  if (name == "eye" || name == "identity")
    return create(Shape(2, toShape(call.take(0)).at(0)), keywordOnly, pythonFloatType);
  if (name == "linspace") {
    call.take(1, "stop");
    call.take(keywordOnly, "endpoint");
    return create(toShape(call.take(2, "num steps")), keywordOnly, pythonFloatType);
  }
  if (name == "arange") {
    Value length = makeValue(makeRange(call).length);
    if (call.positional.size() == 1) length.range = call.positional[0].range;
    return create(toShape(length), keywordOnly, pythonIntType);
  }
  if (name == "fromfunction" && isSetup_)
    return create(toShape(call.take(1, "shape")), keywordOnly, pythonFloatType);
  if (name == "meshgrid" && call.positional.size() == 2) {
    const ArrayValue x = toArray(call.take(0)), y = toArray(call.take(1));
    const std::string indexing = call.take(keywordOnly, "indexing").text;
    Shape shape{multiplyExtents(x.shape), multiplyExtents(y.shape)};
    if (indexing == "xy" || (indexing.empty() && library != ArrayLibrary::Torch))
      std::ranges::reverse(shape);
    return makeTuple(
        {createArray(shape, x.type, library, true), createArray(shape, y.type, library, true)});
  }
  if (isInWordList(name, "array asarray tensor") && call.take(0).is(Kind::Tuple)) {
    Shape shape;
    std::optional<DataType> type;
    const std::function<void(const Value&, std::size_t)> addItems = [&](const Value& value,
                                                                        std::size_t depth) {
      if (!value.is(Kind::Tuple)) {
        type = promoteTypes(type.value_or(boolType), toNumber(value).type, library);
        type->isWeak = value.number.type.isWeak && type->bytes >= 8;
      } else if (depth == shape.size()) {
        shape.push_back(makeConstant(std::ssize(value.items)));
      }
      for (const Value& item : value.items) addItems(item, depth + 1);
    };
    addItems(call.take(0), 0);
    return create(shape, 1, type.value_or(pythonFloatType));
  }
  return std::nullopt;
}

std::optional<Value> Interpreter::callConversion(LibraryCall& call) {
  const std::string& name = call.name;
  const std::optional<DataType> namedType = findDataType(name, call.library);
  if (!namedType &&
      !isInWordList(name,
                    "astype to array asarray from_numpy copy clone ascontiguousarray contiguous "
                    "asfortranarray cuda cpu detach item block_until_ready"))
    return std::nullopt;
  const Value first = call.take(0);
  ArrayValue array = toArray(first);
  Value requested =
      namedType ? Value{} : call.take(isInWordList(name, "copy clone") ? keywordOnly : 1, "dtype");
  if (name == "to" && (requested.is(Kind::String) || requested.is(Kind::External)))
    requested = call.take(2, "dtype");
  const DataType type = namedType ? *namedType : toType(requested, array.type, call.library);
  if (first.is(Kind::Number)) {
    ScalarValue number = scalars_.convert(first.number, type);
    if (name == "item") number.type = type.isInteger() ? pythonIntType : pythonFloatType;
    return makeValue(number);
  }
  array.library = call.library;
  const bool isRowMajor = name.contains("contiguous") || (name == "copy" && call.isMethod);
  AxisOrder order = isRowMajor || name == "asfortranarray" ? makeRowMajorOrder(array.rank())
                                                           : arrays_.findMemoryOrder(array);
  if (name == "asfortranarray") std::ranges::reverse(order);
  if (array.isFresh) return createArray(array.shape, type, array.library, false, order);
  const bool isReordered =
      (isRowMajor && !array.isContiguous) || order != arrays_.findMemoryOrder(array);
  if (type == array.type && !isReordered && !isInWordList(name, "astype array copy clone"))
    return toValue(array);
  if (arrays_.fuses && type != array.type && !isReordered)
    return toValue(arrays_.mapElements({array}, type, [this, type](const auto& elements) {
      return scalars_.convert(elements[0], type);
    }));
  const ArrayValue result = arrays_.allocate(array.shape, type, array.library, order);
  arrays_.assign(result, array);
  return toValue(result);
}

} // namespace rafter::frontend::python
