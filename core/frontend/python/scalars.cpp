#include "core/frontend/python/scalars.h"

#include "core/base/message.h"
#include "core/kernel/lexer.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace rafter::frontend::python {
namespace {

using OperationKind = Operation::Kind;

bool isKnownBeforeRun(const ScalarValue& value) {
  return value.operation < 0 && value.imaginaryOperation < 0 &&
         (!value.index || dependsOnlyOnSizes(*value.index));
}

std::optional<double> getLiteral(const ScalarValue& value) {
  if (value.index && value.index->kind == Op::Constant)
    return static_cast<double>(value.index->value);
  return value.literal;
}

OperationKind getOperationKind(const std::string& name) {
  using enum Operation::Kind;
  static const std::vector<std::pair<std::string_view, OperationKind>> kinds{
      {"add", Add},
      {"subtract", Subtract},
      {"multiply", Multiply},
      {"divide floor_divide reciprocal", Divide},
      {"remainder fmod", Remainder},
      {"sqrt", SquareRoot},
      {"negative", Negate},
      {"absolute", Abs},
      {"maximum minimum clip relu", MinMax},
      {"where", Select},
      {"floor ceil rint trunc sign copysign positive conjugate", Convert},
      {"bitwise_and bitwise_or bitwise_xor invert left_shift right_shift", Bitwise},
      {"less less_equal greater greater_equal equal not_equal logical_and logical_or logical_xor "
       "logical_not isnan isinf isfinite",
       Compare}};
  for (const auto& [names, kind] : kinds)
    if (isInWordList(name, names)) return kind;
  return MathCall;
}

std::optional<double> foldReal(const std::string& name, const std::vector<ScalarValue>& inputs) {
  const auto a = getLiteral(inputs.front()), b = getLiteral(inputs.back());
  if (!a || !b) return std::nullopt;
  if (name == "add") return *a + *b;
  if (name == "subtract") return *a - *b;
  if (name == "multiply") return *a * *b;
  if (name == "divide") return *a / *b;
  if (name == "negative") return -*a;
  if (name == "power") return std::pow(*a, *b);
  return std::nullopt;
}

} // namespace

ScalarValue makeIntegerValue(Expr index, DataType type) {
  return {.type = type, .index = std::move(index)};
}

ScalarValue makeRealLiteral(double value) {
  return {.literal = value};
}

std::optional<Ufunc> findUfunc(std::string_view name) {
  using enum Ufunc::Rule;
  static const std::map<std::string_view, std::string_view> aliases{{"Add", "add"},
                                                                    {"Sub", "subtract"},
                                                                    {"sub", "subtract"},
                                                                    {"Mult", "multiply"},
                                                                    {"mul", "multiply"},
                                                                    {"Div", "divide"},
                                                                    {"div", "divide"},
                                                                    {"true_divide", "divide"},
                                                                    {"FloorDiv", "floor_divide"},
                                                                    {"Mod", "remainder"},
                                                                    {"mod", "remainder"},
                                                                    {"Pow", "power"},
                                                                    {"pow", "power"},
                                                                    {"LShift", "left_shift"},
                                                                    {"RShift", "right_shift"},
                                                                    {"BitAnd", "bitwise_and"},
                                                                    {"BitOr", "bitwise_or"},
                                                                    {"BitXor", "bitwise_xor"},
                                                                    {"USub", "negative"},
                                                                    {"neg", "negative"},
                                                                    {"UAdd", "positive"},
                                                                    {"Invert", "invert"},
                                                                    {"Not", "logical_not"},
                                                                    {"And", "logical_and"},
                                                                    {"Or", "logical_or"},
                                                                    {"Lt", "less"},
                                                                    {"LtE", "less_equal"},
                                                                    {"Gt", "greater"},
                                                                    {"GtE", "greater_equal"},
                                                                    {"Eq", "equal"},
                                                                    {"NotEq", "not_equal"},
                                                                    {"abs", "absolute"},
                                                                    {"fabs", "absolute"},
                                                                    {"fmax", "maximum"},
                                                                    {"fmin", "minimum"},
                                                                    {"clamp", "clip"},
                                                                    {"conj", "conjugate"},
                                                                    {"round", "rint"},
                                                                    {"asin", "arcsin"},
                                                                    {"acos", "arccos"},
                                                                    {"atan", "arctan"},
                                                                    {"atan2", "arctan2"}};
  static const std::vector<Ufunc> groups{
      {"add subtract multiply floor_divide remainder fmod power maximum minimum bitwise_and "
       "bitwise_or bitwise_xor left_shift right_shift",
       Arithmetic, 2},
      {"negative positive invert square sign conjugate relu reciprocal floor ceil trunc",
       Arithmetic, 1},
      {"clip", Arithmetic, 3},
      {"divide", Division, 2},
      {"sqrt rsqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh "
       "cosh tanh arcsinh arccosh arctanh erf erfc rint sigmoid silu gelu",
       Real, 1},
      {"arctan2 hypot copysign", Real, 2},
      {"less less_equal greater greater_equal equal not_equal logical_and logical_or logical_xor",
       Predicate, 2},
      {"logical_not isnan isinf isfinite", Predicate, 1},
      {"where", Selection, 3},
      {"absolute", Magnitude, 1}};
  if (const auto alias = aliases.find(name); alias != aliases.end()) name = alias->second;
  for (const Ufunc& group : groups)
    if (isInWordList(name, group.name))
      return Ufunc{std::string(name), group.rule, group.inputCount};
  return std::nullopt;
}

std::pair<DataType, DataType>
resolveUfuncTypes(const Ufunc& ufunc, std::span<const DataType> inputs, ArrayLibrary library) {
  using enum Ufunc::Rule;
  DataType type = inputs.back();
  for (const DataType input : inputs.subspan(ufunc.rule == Selection ? 1 : 0))
    type = promoteTypes(type, input, library);
  if (ufunc.rule == Division && type.isInteger() && !type.isWeak && library == ArrayLibrary::NumPy)
    type = float64Type;
  if (ufunc.rule == Division || ufunc.rule == Real) type = promoteToFloat(type, library);
  return {type, ufunc.rule == Predicate   ? boolType
                : ufunc.rule == Magnitude ? type.getRealType()
                                          : type};
}

int ScalarLowering::materialize(const ScalarValue& value, bool isImaginary) {
  const int operation = isImaginary ? value.imaginaryOperation : value.operation;
  if (operation >= 0) return operation;
  return builder_.emit({.kind = OperationKind::Constant,
                        .scalar = value.type.getScalarType(),
                        .index = value.index});
}

ScalarValue ScalarLowering::emit(Operation::Kind kind, DataType type,
                                 const std::vector<ScalarValue>& inputs, const std::string& text) {
  if (!type.isInteger() && kind != OperationKind::Compare &&
      std::ranges::all_of(inputs, isKnownBeforeRun))
    return {.type = type};
  Operation operation{.kind = kind, .scalar = type.getScalarType()};
  if (kind == OperationKind::MathCall) operation.text = text;
  for (const ScalarValue& input : inputs) operation.inputs.push_back(materialize(input));
  ScalarValue result{.type = type, .operation = builder_.emit(std::move(operation))};
  if (type.isInteger() || kind == OperationKind::Compare)
    result.index = makeSymbol(Op::Data, result.operation);
  return result;
}

Expr ScalarLowering::makeModulo(const Expr& dividend, const Expr& divisor) const {
  if (sizes_.isNonNegative(divisor)) {
    if (sizes_.isNonNegative(dividend)) return makeExpr(Op::Remainder, {dividend, divisor});
    if (sizes_.isNonNegative(dividend + divisor))
      return makeExpr(Op::Remainder, {dividend + divisor, divisor});
  }
  return dividend - divisor * makeExpr(Op::FloorDivide, {dividend, divisor});
}

std::optional<Expr> ScalarLowering::foldInteger(const std::string& name,
                                                const std::vector<Expr>& operands) const {
  constexpr std::int64_t maxExponent = 62;
  static const std::map<std::string_view, Op> operators{{"add", Op::Add},
                                                        {"subtract", Op::Subtract},
                                                        {"multiply", Op::Multiply},
                                                        {"floor_divide", Op::FloorDivide},
                                                        {"maximum", Op::Max},
                                                        {"minimum", Op::Min},
                                                        {"bitwise_and", Op::BitAnd},
                                                        {"bitwise_or", Op::BitOr},
                                                        {"bitwise_xor", Op::BitXor},
                                                        {"left_shift", Op::ShiftLeft},
                                                        {"right_shift", Op::ShiftRight},
                                                        {"less", Op::Less},
                                                        {"less_equal", Op::LessEqual},
                                                        {"equal", Op::Equal},
                                                        {"logical_and", Op::And},
                                                        {"logical_or", Op::Or},
                                                        {"where", Op::Select}};
  const Expr &a = operands.front(), &b = operands.back();
  if (const auto found = operators.find(name); found != operators.end())
    return makeExpr(found->second, operands);
  if (name == "greater") return makeExpr(Op::Less, {b, a});
  if (name == "greater_equal") return makeExpr(Op::LessEqual, {b, a});
  if (name == "not_equal") return negateCondition(makeExpr(Op::Equal, {a, b}));
  if (name == "logical_not") return negateCondition(toBooleanExpr(a));
  if (name == "negative") return makeConstant(0) - a;
  if (name == "absolute") return makeExpr(Op::Max, {a, makeConstant(0) - a});
  if (isInWordList(name, "positive floor ceil trunc")) return a;
  if (name == "remainder") return makeModulo(a, b);
  if (name != "power") return std::nullopt;
  if (b.kind == Op::Constant && b.value >= 0 && b.value <= maxExponent)
    return multiplyExtents(Shape(static_cast<std::size_t>(b.value), a));
  if (a == makeConstant(2)) return makeExpr(Op::ShiftLeft, {makeConstant(1), b});
  return std::nullopt;
}

ScalarValue ScalarLowering::applyInteger(const std::string& name, DataType type,
                                         const std::vector<ScalarValue>& inputs) {
  std::vector<Expr> operands;
  operands.reserve(inputs.size());
  for (const ScalarValue& input : inputs) operands.push_back(input.index.value_or(Expr{}));
  const auto dataCount =
      std::ranges::count_if(operands, [](const Expr& x) { return containsKind(x, Op::Data); });
  if (dataCount == 0)
    if (auto folded = foldInteger(name, operands))
      return makeIntegerValue(std::move(*folded), type);
  ScalarValue result = emit(getOperationKind(name), type, inputs, name);
  if (dataCount == 1 && isInWordList(name, "add subtract logical_and"))
    result.index = foldInteger(name, operands);
  return result;
}

ScalarValue ScalarLowering::applyReal(const std::string& name, DataType type,
                                      const std::vector<ScalarValue>& inputs) {
  const ScalarValue &x = inputs[0], one = makeRealLiteral(1);
  const auto exponent =
      name == "power" && !isKnownBeforeRun(x) ? getLiteral(inputs[1]) : std::nullopt;
  if (name == "square" || exponent == 2.0) return emit(OperationKind::Multiply, type, {x, x});
  if (exponent == 0.5) return emit(OperationKind::SquareRoot, type, {x});
  if (exponent == 1.0) return emit(OperationKind::Convert, type, {x});
  if (name == "reciprocal" || exponent == -1.0) return emit(OperationKind::Divide, type, {one, x});
  if (name == "sigmoid" || name == "silu") { // x / (1 + exp(-x))
    const ScalarValue sum = applyReal("add", type, {one, applyReal("exp", type, {x})});
    return applyReal("divide", type, {name == "silu" ? x : one, sum});
  }
  if (name == "gelu") { // x / 2 * (1 + erf(x / sqrt(2)))
    const ScalarValue erf = applyReal("erf", type, {applyReal("multiply", type, {x, one})});
    const ScalarValue half = applyReal("multiply", type, {x, one});
    return applyReal("multiply", type, {half, applyReal("add", type, {one, erf})});
  }
  ScalarValue result = emit(getOperationKind(name), type, inputs, name == "power" ? "pow" : name);
  if (result.operation < 0) result.literal = foldReal(name, inputs);
  if (name == "divide" && x.index && inputs[1].index && inputs[1].index != makeConstant(0) &&
      !containsKind(*x.index, Op::Data) && sizes_.isNonNegative(*x.index))
    result.roundedDown = makeExpr(Op::FloorDivide, {*x.index, *inputs[1].index});
  return result;
}

// A product is 6 flops and a quotient 11, as in C. A real operand has no imaginary part to work on.
ScalarValue ScalarLowering::applyComplex(const std::string& name, DataType type,
                                         const std::vector<ScalarValue>& inputs) {
  const DataType real = type.getRealType();
  const ScalarValue &x = inputs.front(), &y = inputs.back();
  const auto getPart = [&](const ScalarValue& z, int operation) {
    return z.type.isComplex() ? ScalarValue{.type = real, .operation = operation} : z;
  };
  const ScalarValue a = getPart(x, x.operation), b = getPart(x, x.imaginaryOperation);
  const ScalarValue c = getPart(y, y.operation), d = getPart(y, y.imaginaryOperation);
  const auto combine = [&](const std::string& which, const ScalarValue& p, const ScalarValue& q) {
    return applyReal(which, real, {p, q});
  };
  const auto addProducts = [&](const ScalarValue& p, const ScalarValue& q, const ScalarValue& r,
                               const ScalarValue& s) {
    const ScalarValue first = combine("multiply", p, q);
    return combine("add", first, combine("multiply", r, s));
  };
  const auto makeComplex = [&](const std::array<ScalarValue, 2>& parts) {
    return ScalarValue{
        .type = type, .operation = parts[0].operation, .imaginaryOperation = parts[1].operation};
  };
  const bool areBothComplex = x.type.isComplex() && y.type.isComplex();
  if (name == "add" || name == "subtract")
    return makeComplex({combine(name, a, c), areBothComplex       ? combine(name, b, d)
                                             : x.type.isComplex() ? b
                                                                  : d});
  if (name == "square" || (name == "power" && getLiteral(y) == 2.0))
    return applyComplex("multiply", type, {x, x});
  if (name == "multiply" && areBothComplex)
    return makeComplex({addProducts(a, c, b, d), addProducts(a, d, b, c)});
  if (name == "divide" && y.type.isComplex()) {
    const ScalarValue norm = addProducts(c, c, d, d);
    return applyComplex(name, type, {applyComplex("multiply", type, inputs), norm});
  }
  if (name == "multiply" || name == "divide")
    return makeComplex({combine(name, a, c), combine(name, b, d)});
  if (name == "absolute") return applyReal("sqrt", real, {addProducts(a, a, b, b)});
  const ScalarValue result = emit(getOperationKind(name), real, inputs, name);
  return result.index ? result : makeComplex({result, result});
}

ScalarValue ScalarLowering::apply(const Ufunc& ufunc, const std::vector<ScalarValue>& inputs,
                                  ArrayLibrary library) {
  std::vector<DataType> types(inputs.size());
  std::ranges::transform(inputs, types.begin(), &ScalarValue::type);
  auto [type, resultType] = resolveUfuncTypes(ufunc, types, library);
  if (ufunc.name == "power" && type == pythonIntType && getLiteral(inputs[1]).value_or(0) < 0)
    type = resultType = pythonFloatType;
  if (!type.isInteger() && getOperationKind(ufunc.name) == OperationKind::Bitwise)
    builder_.reject(translateMessage("python.bitwise-type",
                                     {{"operation", ufunc.name}, {"type", type.getName()}}),
                    translateMessage("python.bitwise-type-hint"));
  std::vector<ScalarValue> operands = inputs;
  if (ufunc.rule == Ufunc::Rule::Selection) operands[0].index = toCondition(inputs[0]);
  ScalarValue result = type.isInteger()   ? applyInteger(ufunc.name, type, operands)
                       : type.isComplex() ? applyComplex(ufunc.name, type, operands)
                                          : applyReal(ufunc.name, type, operands);
  result.type = resultType;
  return result;
}

ScalarValue ScalarLowering::apply(std::string_view name, const std::vector<ScalarValue>& inputs,
                                  ArrayLibrary library) {
  return apply(findUfunc(name).value(), inputs, library);
}

ScalarValue ScalarLowering::convert(const ScalarValue& value, DataType type) {
  constexpr double maxExactInteger = 9e15;
  if (type.isInteger() && value.roundedDown) return makeIntegerValue(*value.roundedDown, type);
  if (type.isInteger() && value.literal && std::abs(*value.literal) < maxExactInteger)
    return makeIntegerValue(makeConstant(static_cast<std::int64_t>(*value.literal)), type);
  ScalarValue result = value;
  if (value.type.getScalarType() != type.getScalarType()) {
    result = emit(OperationKind::Convert, type, {value});
    result.literal = getLiteral(value);
  }
  result.type = type;
  return result;
}

Expr ScalarLowering::toCondition(const ScalarValue& value) {
  return toBooleanExpr(value.index ? *value.index
                                   : *emit(OperationKind::Compare, value.type, {value}).index);
}

// Emits `operation` once for a real type, and once for each part of a complex one.
ScalarValue ScalarLowering::emitParts(Operation operation, DataType type,
                                      const ScalarValue* stored) {
  ScalarValue result{.type = type};
  operation.scalar = type.getScalarType();
  for (int part = 0; part < (type.isComplex() ? 2 : 1); ++part) {
    if (stored != nullptr) operation.inputs = {materialize(*stored, part == 1)};
    if (operation.access) {
      operation.access->bytes = type.getRealType().bytes;
      operation.access->offset = part * operation.access->bytes;
    }
    if (operation.variable >= 0) operation.variable += part;
    (part == 0 ? result.operation : result.imaginaryOperation) = builder_.emit(operation);
  }
  if (type.isInteger()) result.index = makeSymbol(Op::Data, result.operation);
  return result;
}

ScalarValue ScalarLowering::load(int array, const Subscripts& subscripts, DataType type,
                                 const std::string& text) {
  return emitParts({.kind = OperationKind::Load, .access = Access{array, subscripts}, .text = text},
                   type, nullptr);
}

void ScalarLowering::store(int array, const Subscripts& subscripts, const ScalarValue& value,
                           bool isFirstTouch) {
  emitParts({.kind = OperationKind::Store,
             .access = Access{array, subscripts},
             .isFirstTouch = isFirstTouch},
            value.type, &value);
}

int ScalarLowering::addVariable(const std::string& name, DataType type) {
  std::vector<Variable>& variables = builder_.nest.variables;
  variables.insert(variables.end(), 2, {name, type.getScalarType(), builder_.innermostLoop()});
  return static_cast<int>(variables.size()) - 2;
}

ScalarValue ScalarLowering::readVariable(int variable, DataType type) {
  return emitParts({.kind = OperationKind::ReadVariable, .variable = variable}, type, nullptr);
}

void ScalarLowering::writeVariable(int variable, const ScalarValue& value) {
  emitParts({.kind = OperationKind::WriteVariable, .variable = variable}, value.type, &value);
}

ScalarValue ScalarLowering::emitUnknown(DataType type) {
  return emitParts({.kind = OperationKind::Constant}, type, nullptr);
}

} // namespace rafter::frontend::python
