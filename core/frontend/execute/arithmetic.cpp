#include "core/frontend/execute/arithmetic.h"

#include "core/base/message.h"
#include "core/frontend/clang/ast_node.h"
#include "core/kernel/pseudorandom.h"

#include <algorithm>

namespace rafter::frontend {
namespace {

struct BinaryOperatorKinds {
  Operation::Kind operation;
  Op expr;
};

const std::map<std::string_view, BinaryOperatorKinds>& getBinaryOperators() {
  using Kind = Operation::Kind;
  static const std::map<std::string_view, BinaryOperatorKinds> table{
      {"+", {Kind::Add, Op::Add}},
      {"-", {Kind::Subtract, Op::Subtract}},
      {"*", {Kind::Multiply, Op::Multiply}},
      {"/", {Kind::Divide, Op::Divide}},
      {"%", {Kind::Remainder, Op::Remainder}},
      {"<<", {Kind::Bitwise, Op::ShiftLeft}},
      {">>", {Kind::Bitwise, Op::ShiftRight}},
      {"&", {Kind::Bitwise, Op::BitAnd}},
      {"|", {Kind::Bitwise, Op::BitOr}},
      {"^", {Kind::Bitwise, Op::BitXor}}};
  return table;
}

Expr makeComparisonExpr(std::string_view name, const Expr& a, const Expr& b) {
  if (name == "==") return makeExpr(Op::Equal, {a, b});
  if (name == "!=") return negateCondition(makeExpr(Op::Equal, {a, b}));
  const Op kind = name.size() == 1 ? Op::Less : Op::LessEqual;
  return name[0] == '<' ? makeExpr(kind, {a, b}) : makeExpr(kind, {b, a});
}

bool areAllLiteral(const std::vector<SymbolicValue>& values) {
  return std::ranges::all_of(values, &SymbolicValue::isLiteral);
}

} // namespace

std::optional<double> evaluateRealConstant(const AstNode& expression) {
  CXEvalResult result = clang_Cursor_Evaluate(expression.cursor);
  if (result == nullptr) return std::nullopt;
  const auto value = clang_EvalResult_getKind(result) == CXEval_Float
                         ? std::optional(clang_EvalResult_getAsDouble(result))
                         : std::nullopt;
  clang_EvalResult_dispose(result);
  return value;
}

SymbolicValue makeComplexLiteral() {
  return {.kind = SymbolicValue::Kind::Aggregate,
          .isLiteral = true,
          .fields = {SymbolicValue::makeLiteral(), SymbolicValue::makeLiteral()}};
}

int ArithmeticLowering::materializeOperand(const SymbolicValue& value, const SourceType& type) {
  if (value.operation >= 0) return value.operation;
  return builder_.emit({.kind = Operation::Kind::Constant,
                        .scalar = type.scalar,
                        .lanes = type.lanes,
                        .index = type.is(SourceType::Kind::Integer) ? value.index : std::nullopt,
                        .isVolatile = value.is(SymbolicValue::Kind::Unknown)});
}

Expr ArithmeticLowering::toIndexExpr(const SymbolicValue& value) const {
  if (!value.is(SymbolicValue::Kind::Number) || !value.index)
    builder_.reject(translateMessage("c.unresolved-integer"),
                    translateMessage("c.unresolved-integer-hint"));
  return *value.index;
}

SymbolicValue ArithmeticLowering::emitOperation(Operation::Kind kind, const SourceType& type,
                                                const std::vector<SymbolicValue>& inputs,
                                                const std::string& name) {
  // A value of unknown origin, such as that of rand(), still has an input: a conversion always
  // does.
  if (inputs.empty()) return emitOperation(kind, type, {SymbolicValue{}}, name);
  if (areAllLiteral(inputs)) return SymbolicValue::makeLiteral();
  Operation operation{.kind = kind, .scalar = type.scalar, .lanes = type.lanes, .text = name};
  for (const SymbolicValue& input : inputs)
    operation.inputs.push_back(materializeOperand(input, type));
  return SymbolicValue::makeResult(builder_.emit(std::move(operation)));
}

SymbolicValue ArithmeticLowering::emitStatefulCall(const std::string& name, const SourceType& type,
                                                   std::vector<SymbolicValue> inputs) {
  inputs.push_back(SymbolicValue::makeResult(builder_.emit({.kind = Operation::Kind::Constant,
                                                            .scalar = type.scalar,
                                                            .lanes = type.lanes,
                                                            .text = name,
                                                            .isVolatile = true})));
  return emitOperation(Operation::Kind::Convert, type, inputs);
}

SymbolicValue ArithmeticLowering::emitIntegerOperation(Operation::Kind kind, Expr index,
                                                       const std::vector<SymbolicValue>& inputs) {
  const bool isSymbolic = std::ranges::all_of(inputs, &SymbolicValue::isSymbolic);
  SymbolicValue result =
      isSymbolic ? SymbolicValue::makeInteger({})
                 : emitOperation(kind, SourceType::makeNumeric(ScalarType::Integer), inputs);
  result.isLiteral = areAllLiteral(inputs);
  // Bit mixing on data, as in a hash, says nothing about an address and would grow without bound.
  // A mask still limits the range.
  const bool isMasked = index.kind == Op::BitAnd && dependsOnlyOnSizes(index.operands[1]);
  const bool isHash = kind == Operation::Kind::Multiply &&
                      std::ranges::any_of(inputs, [](const SymbolicValue& input) {
                        return input.index && isHashMultiplier(*input.index);
                      });
  if (isSymbolic || isMasked || (kind != Operation::Kind::Bitwise && !isHash))
    result.index = std::move(index);
  return result;
}

SymbolicValue ArithmeticLowering::emitBinary(std::string_view name, const SourceType& type,
                                             const SymbolicValue& a, const SymbolicValue& b) {
  const auto known = getBinaryOperators().find(name);
  if (known == getBinaryOperators().end() ||
      !(type.isNumber() || type.is(SourceType::Kind::Complex)))
    builder_.reject(
        translateMessage("c.operator", {{"operator", name}, {"type", type.getSpelling()}}),
        translateMessage("c.operator-hint"));
  if (type.is(SourceType::Kind::Complex))
    return emitComplexOperation(name, type.getElementType(), a, b);
  const auto [operation, expr] = known->second;
  if (!type.is(SourceType::Kind::Integer)) {
    SymbolicValue result = emitOperation(operation, type, {a, b});
    if (name == "/" && a.isSymbolic() && b.isSymbolic() && dependsOnlyOnSizes(*a.index) &&
        isProvablyNonNegative(*a.index) && isProvablyNonNegative(*b.index) &&
        b.index != makeConstant(0))
      result.floorAndCeiling = {makeExpr(Op::FloorDivide, {*a.index, *b.index}),
                                makeCeilingDivide(*a.index, *b.index)};
    for (const auto& [real, integer] : {std::pair(&a, &b), std::pair(&b, &a)}) // sqrt(n) + 1
      if (name == "+" && integer->isSymbolic() && isProvablyNonNegative(*integer->index))
        for (const Expr& rounded : real->floorAndCeiling)
          result.floorAndCeiling.push_back(rounded + *integer->index);
    return result;
  }
  const Expr left = toIndexExpr(a), right = toIndexExpr(b);
  try {
    return emitIntegerOperation(operation, makeExpr(expr, {left, right}), {a, b});
  } catch (const InputError&) {
    // Too large to track symbolically, as in a random number generator: from here on it is data.
    if (right == makeConstant(0)) throw;
    return emitOperation(operation, type,
                         {SymbolicValue::makeResult(materializeOperand(a, type)), b});
  }
}

// (a + bi)(c + di) is 4 multiplications and 2 additions; a quotient is 11 operations.
SymbolicValue ArithmeticLowering::emitComplexOperation(std::string_view name,
                                                       const SourceType& part,
                                                       const SymbolicValue& a,
                                                       const SymbolicValue& b) {
  if (a.isLiteral && b.isLiteral) return makeComplexLiteral();
  const auto getComponents = [](const SymbolicValue& z) {
    return z.fields.empty() ? std::vector{z} : z.fields;
  };
  const std::vector<SymbolicValue> x = getComponents(a), y = getComponents(b);
  const auto applyBinary = [&](std::string_view which, const SymbolicValue& p,
                               const SymbolicValue& q) { return emitBinary(which, part, p, q); };
  const auto combineProducts = [&](const SymbolicValue& p, const SymbolicValue& q,
                                   std::string_view which, const SymbolicValue& r,
                                   const SymbolicValue& s) {
    const SymbolicValue first = applyBinary("*", p, q);
    return applyBinary(which, first, applyBinary("*", r, s));
  };
  if (x.size() == 1 && y.size() == 1)
    return SymbolicValue::makeAggregate({applyBinary(name, a, b), SymbolicValue::makeLiteral()});
  if (name == "+" || name == "-") {
    const SymbolicValue real = applyBinary(name, x[0], y[0]);
    if (y.size() == 1) return SymbolicValue::makeAggregate({real, x[1]});
    if (x.size() == 1)
      return SymbolicValue::makeAggregate({real, name == "+" ? y[1] : emitNegation(part, y[1])});
    return SymbolicValue::makeAggregate({real, applyBinary(name, x[1], y[1])});
  }
  if (y.size() == 1)
    return SymbolicValue::makeAggregate({applyBinary(name, x[0], b), applyBinary(name, x[1], b)});
  if (name == "*" && x.size() == 1)
    return SymbolicValue::makeAggregate({applyBinary("*", a, y[0]), applyBinary("*", a, y[1])});
  if (name == "*")
    return SymbolicValue::makeAggregate({combineProducts(x[0], y[0], "-", x[1], y[1]),
                                         combineProducts(x[0], y[1], "+", x[1], y[0])});
  const SymbolicValue norm = combineProducts(y[0], y[0], "+", y[1], y[1]);
  const SymbolicValue scaled = emitComplexOperation(
      "*", part, a, SymbolicValue::makeAggregate({y[0], emitNegation(part, y[1])}));
  return emitComplexOperation("/", part, scaled, norm);
}

SymbolicValue ArithmeticLowering::emitComparison(std::string_view name, const SourceType& operands,
                                                 const SymbolicValue& a, const SymbolicValue& b) {
  if (a.isSymbolic() && !b.floorAndCeiling.empty() && name != "==" && name != "!=")
    return SymbolicValue::makeInteger(
        makeComparisonExpr(name, *a.index, b.floorAndCeiling[name == "<" || name == ">=" ? 1 : 0]));
  const bool isIntegral =
      operands.is(SourceType::Kind::Integer) ||
      (operands.is(SourceType::Kind::FloatingPoint) && a.isSymbolic() && b.isSymbolic());
  if (isIntegral)
    return emitIntegerOperation(Operation::Kind::Compare,
                                makeComparisonExpr(name, toIndexExpr(a), toIndexExpr(b)), {a, b});
  if (!operands.is(SourceType::Kind::Complex))
    return emitOperation(Operation::Kind::Compare, operands, {a, b});
  std::vector<SymbolicValue> parts = a.fields;
  parts.insert(parts.end(), b.fields.begin(), b.fields.end());
  return emitOperation(Operation::Kind::Compare, operands, parts);
}

SymbolicValue ArithmeticLowering::emitNegation(const SourceType& type, const SymbolicValue& value) {
  if (value.is(SymbolicValue::Kind::Aggregate)) {
    SymbolicValue result = value;
    for (SymbolicValue& part : result.fields) part = emitNegation(type.getElementType(), part);
    return result;
  }
  if (!type.is(SourceType::Kind::Integer) && !value.isSymbolic())
    return emitOperation(Operation::Kind::Negate, type, {value});
  return emitIntegerOperation(Operation::Kind::Negate, makeConstant(0) - toIndexExpr(value),
                              {value});
}

SymbolicValue ArithmeticLowering::emitMinMax(Op which, const SourceType& type,
                                             const SymbolicValue& a, const SymbolicValue& b) {
  if (!type.is(SourceType::Kind::Integer) && !(a.isSymbolic() && b.isSymbolic()))
    return emitOperation(Operation::Kind::MinMax, type, {a, b}, which == Op::Min ? "min" : "max");
  return emitIntegerOperation(Operation::Kind::MinMax,
                              makeExpr(which, {toIndexExpr(a), toIndexExpr(b)}), {a, b});
}

SymbolicValue ArithmeticLowering::emitSelect(const SymbolicValue& test, const SourceType& type,
                                             const SymbolicValue& a, const SymbolicValue& b) {
  if (!type.is(SourceType::Kind::Integer))
    return emitOperation(Operation::Kind::Select, type, {test, a, b});
  return emitIntegerOperation(
      Operation::Kind::Select,
      makeExpr(Op::Select, {toIndexExpr(test), toIndexExpr(a), toIndexExpr(b)}), {test, a, b});
}

SymbolicValue ArithmeticLowering::convertToBool(const SymbolicValue& value,
                                                const SourceType& type) {
  if (value.is(SymbolicValue::Kind::Null)) return SymbolicValue::makeLiteral(makeConstant(0));
  if (value.is(SymbolicValue::Kind::Pointer) || value.is(SymbolicValue::Kind::NewAllocation))
    return SymbolicValue::makeLiteral(makeConstant(1));
  if (value.is(SymbolicValue::Kind::Unknown))
    return emitOperation(Operation::Kind::Convert, SourceType{}, {});
  if (!type.is(SourceType::Kind::Integer)) return emitComparison("!=", type, value, makeZero(type));
  SymbolicValue result = value;
  result.index = toBooleanExpr(toIndexExpr(value));
  return result;
}

SymbolicValue ArithmeticLowering::makeZero(const SourceType& type) const {
  if (type.hasElements()) return {.kind = SymbolicValue::Kind::Null};
  if (!type.hasFields()) return SymbolicValue::makeLiteral(makeConstant(0));
  SymbolicValue all = SymbolicValue::makeAggregate({});
  for (const RecordField& field : type.getFields()) all.fields.push_back(makeZero(field.type));
  all.isLiteral = true;
  return all;
}

// A char or short wraps around at realistic sizes; wider types are assumed not to.
SymbolicValue ArithmeticLowering::narrowInteger(const SymbolicValue& value, const SourceType& from,
                                                const SourceType& to) {
  if (to.bytes == 0 || to.bytes > 2 || to.bytes >= from.bytes || !value.isSymbolic()) return value;
  const auto known = builder_.evaluateWithSourceSizes(*value.index);
  if (known && *known >= 0 && *known <= to.getMaxValue()) return value;
  const Expr lowest = makeConstant(to.isUnsigned ? 0 : -to.getMaxValue() - 1);
  SymbolicValue result = value;
  result.index =
      makeExpr(Op::BitAnd, {*value.index - lowest, makeConstant((1 << (8 * to.bytes)) - 1)}) +
      lowest;
  return result;
}

SymbolicValue ArithmeticLowering::emitConversion(const SymbolicValue& value, const SourceType& from,
                                                 const SourceType& to) {
  if (to.isBool() && !from.isBool()) return convertToBool(value, from);
  if (to.is(SourceType::Kind::Complex) && !value.is(SymbolicValue::Kind::Aggregate)) {
    SymbolicValue pair = SymbolicValue::makeAggregate(
        {emitConversion(value, from, to.getElementType()), SymbolicValue::makeLiteral()});
    pair.isLiteral = value.isLiteral;
    return pair;
  }
  if (from.is(SourceType::Kind::Complex) && to.isNumber())
    return emitConversion(value.fields.empty() ? value : value.fields[0], from.getElementType(),
                          to);
  if (!to.isNumber()) return value;
  if (!value.is(SymbolicValue::Kind::Number))
    return emitOperation(Operation::Kind::Convert, to, {});
  if (from.is(SourceType::Kind::Integer) && to.is(SourceType::Kind::Integer))
    return narrowInteger(value, from, to);
  if (to.is(SourceType::Kind::Integer) && !value.floorAndCeiling.empty())
    return SymbolicValue::makeInteger(value.floorAndCeiling[0]);
  if (value.operation < 0 || from.scalar == to.scalar || !value.floorAndCeiling.empty())
    return value;
  return emitOperation(Operation::Kind::Convert, to, {value});
}

} // namespace rafter::frontend
