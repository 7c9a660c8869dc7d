#include "core/base/message.h"
#include "core/frontend/fortran/executor.h"
#include "core/kernel/lexer.h"

#include <algorithm>
#include <ranges>

// Elemental and inquiry intrinsics.
namespace rafter::frontend::fortran {
namespace {

constexpr std::string_view transcendentalIntrinsics =
    "exp log log10 sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc "
    "gamma "
    "log_gamma hypot bessel_j0 bessel_j1 bessel_y0 bessel_y1";
constexpr std::string_view otherElementalIntrinsics =
    "sqrt abs min max mod modulo sign dim merge aimag conjg aint anint iand ior ieor ishft shiftl "
    "shiftr isnan ieee_is_nan";

// "sqrt" for dsqrt, and "max" for amax1.
std::string findGenericName(const std::string& name) {
  const auto isGeneric = [](std::string_view x) {
    return isInWordList(x, transcendentalIntrinsics) || isInWordList(x, otherElementalIntrinsics);
  };
  if (name.empty() || isGeneric(name)) return name;
  if (isInWordList(name, "amax1 dmax1 max0")) return "max";
  if (isInWordList(name, "amin1 dmin1 min0")) return "min";
  if (name == "dimag") return "aimag";
  const bool isSpecific = name[0] == 'd' || isInWordList(name, "alog alog10 amod iabs isign idim "
                                                               "cabs csqrt cexp clog csin ccos");
  return isSpecific && isGeneric(name.substr(1)) ? name.substr(1) : "";
}

} // namespace

bool isIntrinsicName(const std::string& name) {
  return !findGenericName(name).empty() ||
         isInWordList(name,
                      "real dble float cmplx int nint floor ceiling size sum product maxval "
                      "minval count any all norm2 dot_product matmul transpose spread cshift");
}

const SyntaxNode* Executor::findArgument(const Arguments& arguments, std::size_t position,
                                         std::string_view keyword) {
  if (position < arguments.size() && arguments[position].keyword.empty())
    return arguments[position].node;
  const auto found = std::ranges::find(arguments, keyword, &Argument::keyword);
  return found == arguments.end() ? nullptr : found->node;
}

const SyntaxNode& Executor::getArgument(const Arguments& arguments, std::size_t position,
                                        std::string_view keyword) {
  const SyntaxNode* node = findArgument(arguments, position, keyword);
  if (node == nullptr)
    reject(translateMessage("fortran.missing-argument", {{"name", keyword}}), {});
  return *node;
}

std::size_t Executor::evaluateDimension(const SyntaxNode& node, std::size_t rank) {
  const auto value = builder_.evaluateAndRequireReparse(evaluateInteger(node));
  if (value < 1 || std::cmp_greater(*value, rank))
    reject(translateMessage("fortran.invalid-dim", {{"value", quoteSource(node)}, {"rank", rank}}),
           {});
  return static_cast<std::size_t>(*value - 1);
}

std::optional<Value> Executor::evaluateInquiry(const std::string& name,
                                               const Arguments& arguments) {
  const auto makeNumber = [](std::int64_t x) { return Value::makeInteger(makeConstant(x)); };
  const auto getNumber = [&](std::size_t position, std::string_view keyword) {
    const SyntaxNode* node = findArgument(arguments, position, keyword);
    return node != nullptr ? evaluateConstant(*node) : 0;
  };
  if (name == "selected_real_kind") {
    const std::int64_t digits = getNumber(0, "p"), range = getNumber(1, "r");
    return makeNumber(digits <= 6 && range <= 37 ? 4 : digits <= 15 && range <= 307 ? 8 : 16);
  }
  if (name == "selected_int_kind") {
    const std::int64_t range = getNumber(0, "r");
    return makeNumber(range <= 2 ? 1 : range <= 4 ? 2 : range <= 9 ? 4 : range <= 18 ? 8 : 16);
  }
  if (isInWordList(name, "present allocated associated")) {
    const Entity* entity = findDesignatedEntity(getArgument(arguments, 0, "a"));
    if (name != "present" || entity == nullptr || (callStack_.size() == 1 && !entity->isAbsent))
      return arithmetic_.emitUnknown(logicalType, name);
    return Value::makeInteger(makeConstant(entity->isAbsent ? 0 : 1), logicalType);
  }
  if (!isInWordList(name, "kind epsilon tiny huge precision size lbound ubound"))
    return std::nullopt;
  const Operand operand = inspect(getArgument(arguments, 0, "array"));
  const Type type = operand.type.getPartType();
  if (name == "kind") return makeNumber(type.kind);
  if (name == "precision") return makeNumber(type.kind == 4 ? 6 : type.kind == 8 ? 15 : 18);
  if (isInWordList(name, "epsilon tiny huge"))
    return type.isIntegral() ? makeNumber(INT64_MAX >> (64 - 8 * std::min(type.kind, 8)))
                             : Value::makeLiteral(type);
  const SyntaxNode* dim = findArgument(arguments, 1, "dim");
  if (name == "size" && dim == nullptr) {
    Expr product = makeConstant(1);
    for (const auto& getShapeExtent : operand.shape) product = product * getShapeExtent();
    return Value::makeInteger(product);
  }
  const std::size_t axis = evaluateDimension(getArgument(arguments, 1, "dim"), operand.rank());
  const Expr lower =
      operand.reference ? operand.reference->dimensions[axis].lowerBound : makeConstant(1);
  if (name == "lbound") return Value::makeInteger(lower);
  return Value::makeInteger(operand.shape[axis]() +
                            (name == "size" ? Expr{} : lower - makeConstant(1)));
}

std::optional<Operand> Executor::evaluateConversion(const std::string& name,
                                                    const Arguments& arguments) {
  const bool isInteger = isInWordList(name, "int nint floor ceiling ifix idint idnint");
  const bool isComplex = isInWordList(name, "cmplx dcmplx");
  if (!isInteger && !isComplex && !isInWordList(name, "real dble float dfloat sngl dreal"))
    return std::nullopt;
  std::vector inputs{evaluate(getArgument(arguments, 0, "a"))};
  if (const SyntaxNode* imaginary = isComplex ? findArgument(arguments, 1, "y") : nullptr)
    inputs.push_back(evaluate(*imaginary));
  Type type{isInteger   ? Category::Integer
            : isComplex ? Category::Complex
                        : Category::Real,
            name[0] == 'd' ? 8 : 4};
  if (name == "real" && inputs[0].type.is(Category::Complex)) type.kind = inputs[0].type.kind;
  if (const SyntaxNode* kind = findArgument(arguments, isComplex ? 2 : 1, "kind"))
    type.kind = evaluateKind(*kind, 4);
  return mapElements(type, std::move(inputs), [this, type](const std::vector<Value>& x) {
    if (x.size() == 1) return arithmetic_.emitConversion(x[0], type);
    return makeComplexValue(arithmetic_.emitConversion(x[0], type.getPartType()),
                            arithmetic_.emitConversion(x[1], type.getPartType()));
  });
}

Value Executor::emitElementalCall(const std::string& name, Type type,
                                  const std::vector<Value>& inputs) {
  using Kind = Operation::Kind;
  const Value &first = inputs[0], &last = inputs.back();
  const auto emit = [&](Kind kind) { return arithmetic_.emitOperation(kind, type, inputs, name); };
  const auto emitInteger = [&](Kind kind, Op exprKind) {
    return arithmetic_.emitIntegerOperation(kind, exprKind, first, last);
  };
  const bool isSymbolic = std::ranges::all_of(inputs, &Value::isSymbolic);
  if (isInWordList(name, transcendentalIntrinsics)) return emit(Kind::MathCall);
  if (name == "sqrt") return emit(type.is(Category::Complex) ? Kind::MathCall : Kind::SquareRoot);
  if (name == "aimag") return getParts(first).back();
  if (name == "conjg")
    return makeComplexValue(getParts(first)[0], arithmetic_.emitNegation(getParts(first).back()));
  if (name == "abs" && first.type.is(Category::Complex))
    return arithmetic_.emitOperation(Kind::SquareRoot, type,
                                     {arithmetic_.emitSquaredMagnitude(first)});
  if (name == "abs")
    return isSymbolic ? arithmetic_.emitMinMax(Op::Max, first, arithmetic_.emitNegation(first))
                      : emit(Kind::Abs);
  if (name == "min" || name == "max")
    return std::ranges::fold_left(
        inputs | std::views::drop(1), first, [&](const Value& a, const Value& b) {
          return arithmetic_.emitMinMax(name == "min" ? Op::Min : Op::Max, a, b);
        });
  if (name == "dim")
    return arithmetic_.emitMinMax(Op::Max, arithmetic_.emitBinary("Subtract", first, last),
                                  Value::makeInteger({}));
  if (name == "merge" && inputs.size() == 3) {
    if (isSymbolic)
      return Value::makeInteger(makeExpr(Op::Select, {last.index, first.index, inputs[1].index}),
                                type);
    return arithmetic_.emitOperation(Kind::Select, type, {last, first, inputs[1]});
  }
  if (name.starts_with("mod") && !type.isIntegral()) return emit(Kind::MathCall);
  if (name == "mod") return emitInteger(Kind::Remainder, Op::Remainder);
  if (name == "modulo") {
    if (!builder_.mayBeNegative(first.index)) return emitInteger(Kind::Remainder, Op::Remainder);
    const Value shifted =
        arithmetic_.emitBinary("Add", emitInteger(Kind::Remainder, Op::Remainder), last);
    return arithmetic_.emitIntegerOperation(Kind::Remainder, Op::Remainder, shifted, last);
  }
  static const std::map<std::string_view, Op> bitOperators{{"iand", Op::BitAnd},
                                                           {"ior", Op::BitOr},
                                                           {"ieor", Op::BitXor},
                                                           {"shiftl", Op::ShiftLeft},
                                                           {"shiftr", Op::ShiftRight}};
  if (bitOperators.contains(name)) return emitInteger(Kind::Bitwise, bitOperators.at(name));
  if (name == "ishft" && getConstantValue(last.index).value_or(0) < 0)
    return arithmetic_.emitIntegerOperation(Kind::Bitwise, Op::ShiftRight, first,
                                            arithmetic_.emitNegation(last));
  if (name == "ishft" && isProvablyNonNegative(last.index))
    return emitInteger(Kind::Bitwise, Op::ShiftLeft);
  return emit(Kind::Convert);
}

std::optional<Operand> Executor::evaluateIntrinsic(const std::string& name,
                                                   const Arguments& arguments) {
  if (const auto value = evaluateInquiry(name, arguments)) return Operand::makeScalar(*value);
  if (auto converted = evaluateConversion(name, arguments)) return converted;
  if (isInWordList(name, "sum product maxval minval count any all norm2 dot_product"))
    return evaluateReduction(name, arguments);
  if (isInWordList(name, "transpose spread cshift")) return evaluatePermutation(name, arguments);
  if (name == "matmul") return makeOperand(emitMatrixProduct(arguments, nullptr));
  if (isInWordList(name, "trim adjustl adjustr char achar repeat"))
    return Operand::makeScalar(Value::makeLiteral({Category::Character, 1}));
  for (const auto& [type, names] :
       {std::pair(Type{Category::Real, 8}, "omp_get_wtime mpi_wtime"),
        std::pair(Type{Category::Real, 4}, "rand second"),
        std::pair(Type{}, "command_argument_count iargc irand len len_trim omp_get_max_threads")})
    if (isInWordList(name, names)) return Operand::makeScalar(arithmetic_.emitUnknown(type, name));

  const std::string generic = findGenericName(name);
  if (generic.empty() || arguments.empty()) return std::nullopt;
  std::vector<Operand> inputs;
  for (const Argument& argument : arguments) {
    if (!argument.keyword.empty() && (argument.keyword != "mask" || inputs.size() != 2))
      reject(translateMessage("fortran.unsupported-keyword",
                              {{"keyword", argument.keyword}, {"function", name}}),
             translateMessage("fortran.unsupported-keyword-hint"));
    inputs.push_back(evaluate(*argument.node));
  }
  Type type = inputs[0].type;
  for (const Operand& input : inputs)
    if (generic == "min" || generic == "max") type = getCommonType(type, input.type);
  if (generic == "abs" || generic == "aimag") type = type.getPartType();
  if (generic.ends_with("nan")) type = logicalType;
  return mapElements(type, std::move(inputs),
                     [this, generic, type, range = builder_.currentRange](const auto& values) {
                       builder_.currentRange = range;
                       return emitElementalCall(generic, type, values);
                     });
}

} // namespace rafter::frontend::fortran
