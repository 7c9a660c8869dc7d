#include "core/frontend/fortran/arithmetic.h"

#include "core/base/message.h"
#include "core/kernel/lexer.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace rafter::frontend::fortran {

Type getCommonType(Type a, Type b) {
  if (a.isIntegral() != b.isIntegral()) return a.isIntegral() ? b : a;
  return {std::max(a.category, b.category), std::max(a.kind, b.kind)};
}

Type getResultType(std::string_view operatorName, Type a, Type b) {
  return isInWordList(operatorName, "LT LE EQ NE GE GT") ? logicalType : getCommonType(a, b);
}

Value makeComplexValue(const Value& real, const Value& imaginary) {
  return {.type = {Category::Complex, real.type.kind},
          .isLiteral = real.isLiteral && imaginary.isLiteral,
          .parts = {real, imaginary}};
}

std::vector<Value> getParts(const Value& value) {
  if (!value.type.is(Category::Complex)) return {value};
  return value.parts.empty() ? std::vector(2, Value::makeLiteral(value.type.getPartType()))
                             : value.parts;
}

int Arithmetic::materialize(const Value& value) {
  if (value.operation >= 0) return value.operation;
  return builder_.emit(
      {.kind = Operation::Kind::Constant,
       .scalar = value.type.getScalarType(),
       .index = value.type.isIntegral() ? std::optional(value.index) : std::nullopt});
}

Value Arithmetic::emitOperation(Operation::Kind kind, Type type, const std::vector<Value>& inputs,
                                const std::string& name) {
  if (!type.isIntegral() && std::ranges::all_of(inputs, &Value::isLiteral))
    return Value::makeLiteral(type);
  Operation operation{.kind = kind, .scalar = type.getScalarType(), .text = name};
  for (const Value& input : inputs)
    for (const Value& part : getParts(input)) operation.inputs.push_back(materialize(part));
  const Value result = Value::makeResult(type.getPartType(), builder_.emit(std::move(operation)));
  return type.is(Category::Complex) ? makeComplexValue(result, result) : result;
}

Value Arithmetic::emitUnknown(Type type, const std::string& name) {
  const int id = builder_.emit({.kind = Operation::Kind::Constant,
                                .scalar = type.getScalarType(),
                                .text = name,
                                .isVolatile = true});
  return emitOperation(Operation::Kind::Convert, type, {Value::makeResult(type.getPartType(), id)});
}

Value Arithmetic::emitIntegerOperation(Operation::Kind kind, Op exprKind, const Value& a,
                                       const Value& b) {
  const Type type = isBooleanOperator(exprKind) ? logicalType : getCommonType(a.type, b.type);
  if (a.isSymbolic() && b.isSymbolic())
    return Value::makeInteger(makeExpr(exprKind, {a.index, b.index}), type);
  Value result = emitOperation(kind, type, {a, b});
  if (kind != Operation::Kind::Bitwise || isBooleanOperator(exprKind) || exprKind == Op::BitAnd)
    result.index = makeExpr(exprKind, {a.index, b.index});
  return result;
}

Value Arithmetic::emitConversion(const Value& value, Type type) {
  if (type.category > Category::Complex || value.type.category > Category::Complex)
    builder_.reject(translateMessage("fortran.not-numeric"),
                    translateMessage("fortran.not-numeric-hint"));
  const std::vector<Value> parts = getParts(value);
  if (type.is(Category::Complex)) {
    const Type part = type.getPartType();
    const Value real = emitConversion(parts[0], part);
    return makeComplexValue(real, parts.size() == 2 ? emitConversion(parts[1], part)
                                                    : Value::makeLiteral(part));
  }
  Value result = parts[0];
  if (result.type.getScalarType() != type.getScalarType())
    return emitOperation(Operation::Kind::Convert, type, {result});
  result.type = type;
  return result;
}

Value Arithmetic::emitComparison(std::string_view name, const Value& a, const Value& b) {
  const Type type = getCommonType(a.type, b.type);
  if (type.is(Category::Character)) return emitUnknown(logicalType, "comparison");
  if (!type.isIntegral()) {
    Value left = emitConversion(a, type);
    left.isLiteral = false; // the values of real constants are not tracked
    const Value result = emitOperation(Operation::Kind::Compare, type.getPartType(),
                                       {left, emitConversion(b, type)});
    return Value::makeResult(logicalType, result.operation);
  }
  const bool isSwapped = name[0] == 'G';
  const Op kind = name[1] == 'T'                ? Op::Less
                  : isInWordList(name, "LE GE") ? Op::LessEqual
                                                : Op::Equal;
  Value result =
      emitIntegerOperation(Operation::Kind::Compare, kind, isSwapped ? b : a, isSwapped ? a : b);
  if (name[0] == 'N') result.index = negateCondition(result.index);
  return result;
}

Value Arithmetic::emitBinary(std::string_view name, const Value& a, const Value& b) {
  using Kind = Operation::Kind;
  static const std::map<std::string_view, std::pair<Kind, Op>> operators{
      {"Add", {Kind::Add, Op::Add}},
      {"Subtract", {Kind::Subtract, Op::Subtract}},
      {"Multiply", {Kind::Multiply, Op::Multiply}},
      {"Divide", {Kind::Divide, Op::Divide}},
      {"AND", {Kind::Bitwise, Op::And}},
      {"OR", {Kind::Bitwise, Op::Or}}};
  if (name == "Power") return emitPower(a, b);
  if (name == "Concat") return a;
  if (!operators.contains(name)) return emitComparison(name, a, b);
  const auto [kind, exprKind] = operators.at(name);
  const Type type = getCommonType(a.type, b.type);
  if (type.isIntegral()) return emitIntegerOperation(kind, exprKind, a, b);
  const auto convert = [&](const Value& x) {
    return emitConversion(x, x.type.is(Category::Complex) ? type : type.getPartType());
  };
  const Value left = convert(a), right = convert(b);
  return type.is(Category::Complex) ? emitComplexOperation(name, left, right)
                                    : emitOperation(kind, type, {left, right});
}

Value Arithmetic::emitSquaredMagnitude(const Value& value) {
  const std::vector<Value> z = getParts(value);
  const Value first = emitBinary("Multiply", z[0], z[0]);
  return z.size() == 1 ? first : emitBinary("Add", first, emitBinary("Multiply", z[1], z[1]));
}

// The counts are those of C: 6 operations for a product and 11 for a quotient.
Value Arithmetic::emitComplexOperation(std::string_view name, const Value& a, const Value& b) {
  const std::vector<Value> x = getParts(a), y = getParts(b);
  if (name == "Add" || name == "Subtract") {
    const Value real = emitBinary(name, x[0], y[0]);
    return makeComplexValue(real, y.size() == 1   ? x[1]
                                  : x.size() == 1 ? y[1]
                                                  : emitBinary(name, x[1], y[1]));
  }
  if (y.size() == 1) {
    const Value real = emitBinary(name, x[0], b);
    return makeComplexValue(real, emitBinary(name, x[1], b));
  }
  if (name == "Divide") {
    const Value norm = emitSquaredMagnitude(b);
    return emitBinary(name, emitBinary("Multiply", a, makeComplexValue(y[0], emitNegation(y[1]))),
                      norm);
  }
  if (x.size() == 1) return emitComplexOperation(name, b, a);
  const auto combineProducts = [&](std::string_view sign, std::size_t part) {
    const Value first = emitBinary(name, x[0], y[part]);
    return emitBinary(sign, first, emitBinary(name, x[1], y[1 - part]));
  };
  const Value real = combineProducts("Subtract", 0);
  return makeComplexValue(real, combineProducts("Add", 1));
}

// A constant integer exponent is expanded by repeated squaring, as compilers do.
Value Arithmetic::emitPower(const Value& base, const Value& exponent) {
  constexpr std::int64_t maxExpandedExponent = 64;
  const Type type = getCommonType(base.type, exponent.type);
  if (type.isIntegral() && base.index == makeConstant(2))
    return emitIntegerOperation(Operation::Kind::Bitwise, Op::ShiftLeft,
                                Value::makeInteger(makeConstant(1), type), exponent);
  if (!type.isIntegral() && base.isLiteral && exponent.isLiteral) return Value::makeLiteral(type);
  const auto power = exponent.isSymbolic() && dependsOnlyOnSizes(exponent.index) &&
                             builder_.evaluateWithSourceSizes(exponent.index)
                         ? builder_.evaluateAndRequireReparse(exponent.index)
                         : std::nullopt;
  if (!power || *power > maxExpandedExponent || *power < -maxExpandedExponent)
    return emitOperation(type.isIntegral() ? Operation::Kind::Multiply : Operation::Kind::MathCall,
                         type, {base, exponent}, "pow");
  const Value one = Value::makeInteger(makeConstant(1));
  if (*power == 0) return emitConversion(one, type);
  const auto magnitude = static_cast<std::uint64_t>(std::abs(*power));
  Value result = base;
  for (std::uint64_t bit = std::bit_floor(magnitude) / 2; bit > 0; bit /= 2) {
    result = emitBinary("Multiply", result, result);
    if ((magnitude & bit) != 0) result = emitBinary("Multiply", result, base);
  }
  return *power < 0 ? emitBinary("Divide", one, result) : result;
}

Value Arithmetic::emitNegation(const Value& value) {
  if (value.type.isIntegral()) return emitBinary("Subtract", Value::makeInteger({}), value);
  const std::vector<Value> parts = getParts(value);
  const Value real = emitOperation(Operation::Kind::Negate, parts[0].type, {parts[0]});
  return parts.size() == 1 ? real : makeComplexValue(real, emitNegation(parts[1]));
}

Value Arithmetic::emitMinMax(Op which, const Value& a, const Value& b) {
  const Type type = getCommonType(a.type, b.type);
  return type.isIntegral() ? emitIntegerOperation(Operation::Kind::MinMax, which, a, b)
                           : emitOperation(Operation::Kind::MinMax, type, {a, b});
}

} // namespace rafter::frontend::fortran
