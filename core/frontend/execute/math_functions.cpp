#include "core/base/message.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <algorithm>

namespace rafter::frontend {
namespace {

using MathKind = Operation::Kind;

constexpr std::string_view roundingFunctions =
    "floor ceil round trunc rint nearbyint lround llround lrint llrint copysign sign signbit isnan "
    "isinf isfinite saturate step select any all";
constexpr std::string_view transcendentalFunctions =
    "exp exp2 exp10 expm1 log log2 log10 log1p pow pown powr rootn cbrt hypot rsqrt sin cos tan "
    "sinpi cospi asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma fmod "
    "remainder fdim ldexp j0 j1 jn y0 y1 yn";
constexpr std::string_view simpleFunctions =
    "sqrt fma mad fabs abs labs llabs fmin fmax min max clamp divide fdivide recip mix lerp dot "
    "length distance normalize cross mul24 mad24";
constexpr std::string_view complexFunctions = "real imag conj arg norm polar";

// "sqrt" for sqrtf, native_sqrt, __builtin_sqrtl and csqrt.
std::string normalizeMathName(std::string name) {
  for (const std::string_view prefix : {"__builtin_", "native_", "half_", "fast_", "__"})
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  if (name.ends_with("_rn")) name.erase(name.size() - 3);
  if (name.starts_with("convert_") || name.starts_with("as_")) return "round";
  const std::string shorter =
      name.ends_with('f') || name.ends_with('l') ? name.substr(0, name.size() - 1) : "";
  const auto stripComplexPrefix = [](const std::string& x) {
    return x.starts_with('c') ? x.substr(1) : "";
  };
  for (const std::string& candidate :
       {name, shorter, stripComplexPrefix(name), stripComplexPrefix(shorter)})
    for (const std::string_view known :
         {roundingFunctions, transcendentalFunctions, simpleFunctions, complexFunctions})
      if (isInWordList(candidate, known)) return candidate;
  return {};
}

class MathCallLowering {
public:
  MathCallLowering(ArithmeticLowering& arithmetic, const AstNode& call,
                   std::vector<SymbolicValue> inputs)
      : arithmetic_(arithmetic), call_(call), inputs_(std::move(inputs)) {}

  std::optional<SymbolicValue> lowerComplexCall(const std::string& name) {
    const SourceType part = SourceType::makeNumeric(call_[0].type.scalar);
    const SymbolicValue z =
        inputs_[0].fields.empty()
            ? SymbolicValue::makeAggregate({inputs_[0], SymbolicValue::makeLiteral()})
            : inputs_[0];
    const SymbolicValue &real = z.fields[0], &imaginary = z.fields[1];
    if (name == "real" || name == "imag")
      return inputs_.size() == 1 ? std::optional(name == "real" ? real : imaginary) : std::nullopt;
    if (name == "conj")
      return SymbolicValue::makeAggregate({real, arithmetic_.emitNegation(part, imaginary)});
    if (name == "norm" || name == "abs" || name == "fabs") {
      const SymbolicValue first = arithmetic_.emitBinary("*", part, real, real);
      const SymbolicValue norm = arithmetic_.emitBinary(
          "+", part, first, arithmetic_.emitBinary("*", part, imaginary, imaginary));
      return name == "norm" ? norm : arithmetic_.emitOperation(MathKind::SquareRoot, part, {norm});
    }
    std::vector<SymbolicValue> parts;
    for (const SymbolicValue& input : inputs_)
      for (const SymbolicValue& one : input.fields.empty() ? std::vector{input} : input.fields)
        parts.push_back(one);
    SymbolicValue result = arithmetic_.emitOperation(MathKind::MathCall, part, parts, call_.name);
    if (!call_.type.is(SourceType::Kind::Complex)) return result;
    return result.isLiteral ? makeComplexLiteral() : SymbolicValue::makeAggregate({result, result});
  }

  std::optional<SymbolicValue> lowerRealCall(const std::string& name) {
    const SourceType& type = call_.type;
    const std::size_t count = inputs_.size();
    if (count == 1 && !inputs_[0].floorAndCeiling.empty() && isInWordList(name, "floor ceil"))
      return SymbolicValue::makeInteger(inputs_[0].floorAndCeiling[name == "ceil" ? 1 : 0]);
    if (count == 1 && inputs_[0].nearest &&
        isInWordList(name, "round lround llround rint lrint nearbyint"))
      return SymbolicValue::makeInteger(*inputs_[0].nearest);
    if (isInWordList(name, roundingFunctions))
      return count == 1 && inputs_[0].isSymbolic() &&
                     isInWordList(name, "floor ceil round trunc lround")
                 ? inputs_[0]
                 : emitOperation(MathKind::Convert);
    if (isInWordList(name, transcendentalFunctions)) return lowerTranscendentalCall(name);
    if (name == "sqrt") return lowerSquareRoot();
    if (count == 3 && isInWordList(name, "fma mad")) return emitOperation(MathKind::Fma);
    if (count == 1 && name.ends_with("abs"))
      return inputs_[0].isSymbolic()
                 ? arithmetic_.emitMinMax(Op::Max, type, inputs_[0],
                                          arithmetic_.emitNegation(type, inputs_[0]))
                 : emitOperation(MathKind::Abs);
    if (count == 2 && (name.ends_with("min") || name.ends_with("max")))
      return arithmetic_.emitMinMax(name.ends_with("min") ? Op::Min : Op::Max, type, inputs_[0],
                                    inputs_[1]);
    if (count == 3 && name == "clamp")
      return arithmetic_.emitMinMax(
          Op::Min, type, arithmetic_.emitMinMax(Op::Max, type, inputs_[0], inputs_[1]), inputs_[2]);
    if (count == 2 && name.ends_with("divide")) return emitBinary("/", inputs_[0], inputs_[1]);
    if (count == 1 && name == "recip")
      return emitBinary("/", SymbolicValue::makeLiteral(), inputs_[0]);
    if (count == 2 && name == "mul24") return emitBinary("*", inputs_[0], inputs_[1]);
    if (count == 3 && name == "mad24")
      return emitBinary("+", emitBinary("*", inputs_[0], inputs_[1]), inputs_[2]);
    if (count == 3 && isInWordList(name, "mix lerp"))
      return emitBinary("+", inputs_[0],
                        emitBinary("*", emitBinary("-", inputs_[1], inputs_[0]), inputs_[2]));
    return lowerGeometricCall(name);
  }

private:
  SymbolicValue emitOperation(MathKind kind) {
    return arithmetic_.emitOperation(kind, call_.type, inputs_);
  }
  SymbolicValue emitBinary(std::string_view name, const SymbolicValue& a, const SymbolicValue& b) {
    return arithmetic_.emitBinary(name, call_[0].type, a, b);
  }

  SymbolicValue lowerSquareRoot() {
    SymbolicValue result = emitOperation(MathKind::SquareRoot);
    if (!inputs_[0].isSymbolic() || containsKind(*inputs_[0].index, Op::Data)) return result;
    const Expr &radicand = *inputs_[0].index, one = makeConstant(1);
    result.floorAndCeiling = {makeExpr(Op::SquareRoot, {radicand}),
                              makeExpr(Op::SquareRoot, {radicand - one}) + one};
    const Expr doubledRoot = makeExpr(Op::SquareRoot, {makeConstant(4) * radicand});
    result.nearest = makeExpr(Op::FloorDivide, {doubledRoot + one, makeConstant(2)});
    return result;
  }

  // log2(n) and pow(2, k) are how many people write a bound.
  SymbolicValue lowerTranscendentalCall(const std::string& name) {
    SymbolicValue result =
        arithmetic_.emitOperation(MathKind::MathCall, call_.type, inputs_, call_.name);
    if (!std::ranges::all_of(inputs_, &SymbolicValue::isSymbolic) ||
        (!isProvablyNonNegative(*inputs_.back().index) &&
         !containsPlaceholder(*inputs_.back().index)))
      return result;
    const Expr& last = *inputs_.back().index;
    if (name == "log2")
      result.floorAndCeiling = {makeExpr(Op::Log2, {last}),
                                makeExpr(Op::Log2, {makeConstant(2) * last - makeConstant(1)})};
    if (name == "pow" && inputs_[0].index == makeConstant(2))
      result.floorAndCeiling.assign(2, makeExpr(Op::ShiftLeft, {makeConstant(1), last}));
    return result;
  }

  SymbolicValue emitDotProduct(const SymbolicValue& a, const SymbolicValue& b) {
    const SymbolicValue products = emitBinary("*", a, b);
    SymbolicValue sum = products;
    for (int lane = 1; lane < call_[0].type.lanes; ++lane)
      sum = arithmetic_.emitBinary("+", SourceType::makeNumeric(call_.type.scalar), sum, products);
    return sum;
  }

  SymbolicValue emitVectorLength(const SymbolicValue& a) {
    return arithmetic_.emitOperation(
        MathKind::SquareRoot, SourceType::makeNumeric(call_.type.scalar), {emitDotProduct(a, a)});
  }

  std::optional<SymbolicValue> lowerGeometricCall(const std::string& name) {
    if (inputs_.size() == 1 && name == "length") return emitVectorLength(inputs_[0]);
    if (inputs_.size() == 1 && name == "normalize")
      return emitBinary("/", inputs_[0], emitVectorLength(inputs_[0]));
    if (inputs_.size() != 2) return std::nullopt;
    if (name == "dot") return emitDotProduct(inputs_[0], inputs_[1]);
    if (name == "distance") return emitVectorLength(emitBinary("-", inputs_[0], inputs_[1]));
    if (name != "cross") return std::nullopt;
    const SourceType vector3Type = SourceType::makeNumeric(call_.type.scalar, 3);
    const SymbolicValue first = arithmetic_.emitBinary("*", vector3Type, inputs_[0], inputs_[1]);
    return arithmetic_.emitBinary("-", vector3Type, first,
                                  arithmetic_.emitBinary("*", vector3Type, inputs_[1], inputs_[0]));
  }

  ArithmeticLowering& arithmetic_;
  const AstNode& call_;
  std::vector<SymbolicValue> inputs_;
};

} // namespace

std::optional<SymbolicValue> SymbolicExecutor::evaluateMathCall(const AstNode& node) {
  const auto isNumeric = [](const AstNode& x) {
    return x.type.isNumber() || x.type.is(SourceType::Kind::Complex);
  };
  if (isInWordList(
          node.name,
          "__builtin_inf __builtin_inff __builtin_huge_val __builtin_huge_valf __builtin_nanf") ||
      (node.children.empty() && node.type.isNumber() &&
       isInWordList(node.name, "min max lowest infinity epsilon"))) {
    const auto folded = evaluateIntegerConstant(node.cursor);
    return SymbolicValue::makeLiteral(folded ? std::optional(makeConstant(*folded)) : std::nullopt);
  }
  if (node.children.empty() || !std::ranges::all_of(node.children, isNumeric)) return std::nullopt;
  const std::string name = normalizeMathName(node.name);
  const bool isConstructor =
      node.type.hasFields() && (node.name.starts_with("make_") || node.name == "__builtin_complex");
  const auto isReal = [](const AstNode& x) { return x.type.scalar != ScalarType::Integer; };
  const bool isFloatingPointCall = isReal(node) && std::ranges::any_of(node.children, isReal);
  if (name.empty() && !isConstructor && (!isFloatingPointCall || !isFromLibrary(node.declaration)))
    return std::nullopt;

  std::vector<SymbolicValue> inputs = evaluateOperands(node);
  enterNode(node);
  if (isConstructor) return SymbolicValue::makeAggregate(std::move(inputs));
  MathCallLowering function(arithmetic_, node, std::move(inputs));
  const bool isComplex =
      node.type.is(SourceType::Kind::Complex) || node[0].type.is(SourceType::Kind::Complex);
  if (!name.empty())
    if (auto value = isComplex ? function.lowerComplexCall(name) : function.lowerRealCall(name))
      return value;
  reject(node, translateMessage("c.unknown-flop-count", {{"function", node.name}}),
         translateMessage("c.unknown-flop-count-hint"));
}

} // namespace rafter::frontend
