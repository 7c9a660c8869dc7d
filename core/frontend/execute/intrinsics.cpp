#include "core/base/message.h"
#include "core/frontend/execute/intrinsic_names.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <algorithm>
#include <utility>

// Lowers the x86 and NEON intrinsics by the rule that their names give.
namespace rafter::frontend {
namespace {

SourceType getLaneType(const SourceType& vector) {
  SourceType lane = SourceType::makeNumeric(vector.scalar);
  lane.bytes = vector.bytes / vector.lanes;
  return lane;
}

class IntrinsicLowering {
public:
  // `origin` is what the pointer operand, if there is one, points at.
  IntrinsicLowering(ArithmeticLowering& arithmetic, MemoryLowering& memory, const AstNode& call,
                    const IntrinsicRule& rule, std::vector<SymbolicValue> operands, Lvalue origin)
      : arithmetic_(arithmetic), memory_(memory), call_(call), rule_(rule),
        operands_(std::move(operands)), origin_(std::move(origin)) {}

  SymbolicValue lowerElementwise() {
    using Kind = Operation::Kind;
    const Kind kind = rule_.operation;
    if (!call_.type.isNumber()) { // vzipq_f32 gives a struct of vectors
      const SourceType vectors = call_.type.getFields().at(0).type;
      return SymbolicValue::makeAggregate({SymbolicValue::makeAggregate(std::vector(
          vectors.getFixedLength().value_or(0), emitMove(vectors.getElementType(), operands_)))});
    }
    if (kind == Kind::Convert) return emitMove(call_.type, operands_);
    std::vector<SymbolicValue> inputs = getOperandsOfResultType();
    const auto arity = kind == Kind::Fma                                    ? 3
                       : kind >= Kind::Add && kind <= Kind::Divide          ? 2
                       : kind == Kind::SquareRoot || kind == Kind::MathCall ? 1
                                                                            : std::ssize(inputs);
    // The other operands supply the lanes that are masked or not computed.
    const auto firstInput = inputs.end() - std::min(arity, std::ssize(inputs));
    std::vector<SymbolicValue> merged(inputs.begin(), firstInput);
    inputs.erase(inputs.begin(), firstInput);
    if (rule_.isAddendFirst) std::ranges::rotate(inputs, inputs.begin() + 1);
    while (std::ssize(inputs) < arity) inputs.insert(inputs.begin(), SymbolicValue::makeLiteral());
    SourceType type = rule_.isSingleLane ? getLaneType(call_.type) : call_.type;
    type.lanes *= rule_.productsPerLane;
    SymbolicValue result =
        arithmetic_.emitOperation(kind, type, inputs, kind == Kind::MathCall ? call_.name : "");
    if (merged.empty() && type.lanes == call_.type.lanes) return result;
    merged.push_back(result);
    return emitMove(call_.type, merged);
  }

  SymbolicValue lowerReduction() {
    return combineLanes(operands_.back(), call_.children.back().type.lanes - 1);
  }

  SymbolicValue lowerDotProduct() {
    const SymbolicValue products = arithmetic_.emitOperation(Operation::Kind::Multiply, call_.type,
                                                             {operands_[0], operands_[1]});
    const int sumCount = static_cast<int>(call_.type.bytes / 16);
    return emitMove(call_.type, {combineLanes(products, call_.type.lanes - sumCount)});
  }

  SymbolicValue lowerLoad() {
    if (call_.type.hasFields()) { // vld2q_f32 gives a struct of vectors
      const SourceType vectors = call_.type.getFields().at(0).type;
      SymbolicValue loaded = SymbolicValue::makeAggregate({});
      for (std::int64_t i = 0; i < vectors.getFixedLength(); ++i)
        loaded.fields.push_back(memory_.read(getTarget(vectors.getElementType(), i)));
      return SymbolicValue::makeAggregate({loaded});
    }
    const Lvalue source = getTarget(call_.type);
    SymbolicValue loaded = memory_.read(source);
    if (source.type.bytes == call_.type.bytes) return loaded;
    operands_.push_back(loaded);
    return emitMove(call_.type, operands_);
  }

  void lowerStore() {
    std::size_t stored = operands_.size() - 1;
    while (stored > 1 && call_[stored].type.is(SourceType::Kind::Integer)) --stored; // a lane
    const SourceType& type = call_[stored].type;
    if (!type.hasFields()) return memory_.write(getTarget(type), operands_[stored]);
    const SourceType vectors = type.getFields().at(0).type, vector = vectors.getElementType();
    for (std::int64_t i = 0; i < vectors.getFixedLength(); ++i)
      memory_.write(getTarget(vector, i),
                    memory_.read(memory_.getElementLvalue(operands_[stored].fields.at(0), vector,
                                                          makeConstant(i))));
  }

  // Both take the indices as their third operand. A scatter takes its values as the fourth.
  SymbolicValue lowerIndexedAccess(bool isScatter) {
    const SourceType& vector = isScatter ? call_[3].type : call_.type;
    std::vector<SymbolicValue> lanes;
    for (int lane = 0; lane < std::min(vector.lanes, call_[2].type.lanes); ++lane) {
      const SymbolicValue index = arithmetic_.emitOperation(
          Operation::Kind::Convert, SourceType::makeNumeric(ScalarType::Integer),
          {SymbolicValue::makeResult(arithmetic_.materializeOperand(operands_[2], call_[2].type)),
           SymbolicValue::makeLiteral(makeConstant(lane))});
      const Lvalue element = getElement(getLaneType(vector), *index.index);
      if (isScatter)
        memory_.write(element, operands_[3]);
      else
        lanes.push_back(memory_.read(element));
    }
    return isScatter ? SymbolicValue{} : emitMove(vector, lanes);
  }

private:
  SymbolicValue emitMove(const SourceType& type, std::vector<SymbolicValue> inputs) {
    std::erase_if(inputs,
                  [](const SymbolicValue& x) { return !x.is(SymbolicValue::Kind::Number); });
    if (inputs.empty()) return SymbolicValue::makeLiteral();
    return arithmetic_.emitOperation(Operation::Kind::Convert, type, inputs);
  }

  // Leaves out the masks, lane numbers and rounding modes of a floating-point operation.
  std::vector<SymbolicValue> getOperandsOfResultType() const {
    std::vector<SymbolicValue> inputs;
    for (std::size_t i = 0; i < operands_.size(); ++i)
      if (call_[i].type.scalar != ScalarType::Integer || call_.type.scalar == ScalarType::Integer)
        inputs.push_back(operands_[i]);
    return inputs.empty() ? operands_ : inputs;
  }

  SymbolicValue combineLanes(const SymbolicValue& vector, int operationCount) {
    SymbolicValue result = vector;
    for (int i = 0; i < operationCount; ++i)
      result =
          arithmetic_.emitOperation(rule_.operation, getLaneType(call_.type), {result, vector});
    return result;
  }

  Lvalue getElement(const SourceType& type, const Expr& index) {
    Lvalue element = origin_;
    element.type = type;
    element.address =
        memory_.getElementLvalue(SymbolicValue::makePointer(origin_.address), type, index).address;
    return element;
  }

  // The part of memory that the `index`th vector of the intrinsic is loaded from or stored to.
  Lvalue getTarget(const SourceType& vector, std::int64_t index = 0) {
    SourceType type = rule_.isSingleLane ? getLaneType(vector) : vector;
    if (rule_.transferBytes > 0) {
      type.lanes = std::max(
          1, static_cast<int>(type.lanes * std::int64_t{rule_.transferBytes} / type.bytes));
      type.bytes = rule_.transferBytes;
    }
    Lvalue target = origin_;
    target.type = type;
    target.address.byteOffset = target.address.byteOffset + makeConstant(index * type.bytes);
    return target;
  }

  ArithmeticLowering& arithmetic_;
  MemoryLowering& memory_;
  const AstNode& call_;
  IntrinsicRule rule_;
  std::vector<SymbolicValue> operands_;
  Lvalue origin_;
};

} // namespace

std::optional<SymbolicValue> SymbolicExecutor::evaluateIntrinsic(const AstNode& node) {
  using Form = IntrinsicRule::Form;
  const auto pointer = std::ranges::find_if(
      node.children, [](const AstNode& argument) { return argument.type.hasElements(); });
  const bool takesPointer = pointer != node.children.end();
  const std::optional<IntrinsicRule> rule = parseIntrinsicName(node.name, takesPointer);
  if (!rule || (node.name[0] != '_' && !isFromLibrary(node.declaration))) return std::nullopt;
  if (rule->form == Form::Unknown || takesPointer != (rule->form >= Form::Load))
    reject(node, translateMessage("c.intrinsic", {{"function", node.name}}),
           translateMessage("c.intrinsic-hint"));
  std::vector<SymbolicValue> operands = evaluateOperands(node);
  enterNode(node);
  if (rule->isMasked) builder_.addAssumption(makeMessage("source.masked-intrinsic"));
  Lvalue origin;
  if (takesPointer)
    origin = attachSourceText(memory_.dereference(operands[pointer - node.children.begin()],
                                                  pointer->type.getElementType()),
                              *pointer);
  IntrinsicLowering lowering(arithmetic_, memory_, node, *rule, std::move(operands),
                             std::move(origin));
  switch (rule->form) {
  case Form::Reduction: return lowering.lowerReduction();
  case Form::DotProduct: return lowering.lowerDotProduct();
  case Form::Load: return lowering.lowerLoad();
  case Form::Store: lowering.lowerStore(); return SymbolicValue{};
  case Form::Gather:
  case Form::Scatter: return lowering.lowerIndexedAccess(rule->form == Form::Scatter);
  default:
    return node.type.is(SourceType::Kind::Other) ? SymbolicValue{} : lowering.lowerElementwise();
  }
}

} // namespace rafter::frontend
