#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/frontend/fortran/executor.h"
#include "core/kernel/lexer.h"
#include "core/kernel/traversal.h"

#include <algorithm>

namespace rafter::frontend::fortran {

std::optional<Value> Executor::evaluateLiteral(const SyntaxNode& node) {
  if (node.is("IntLiteralConstant") || node.is("SignedIntLiteralConstant")) {
    const auto value = parseInteger(node[0].text);
    if (!value)
      reject(translateMessage("fortran.integer-overflow", {{"literal", node[0].text}}), {});
    return Value::makeInteger(makeConstant(*value), {Category::Integer, evaluateKind(node[1], 4)});
  }
  if (node.is("RealLiteralConstant")) {
    const std::string& digits = node[0].text;
    const int kind = digits.contains('d') ? 8 : digits.contains('q') ? 16 : 4;
    return Value::makeLiteral({Category::Real, evaluateKind(node[1], kind)});
  }
  if (node.is("SignedRealLiteralConstant")) return evaluateLiteral(node[1]);
  if (node.is("LogicalLiteralConstant"))
    return Value::makeInteger(makeConstant(node[0].text == "0" ? 0 : 1), logicalType);
  if (isInWordList(node.kind, "CharLiteralConstant CharLiteralConstantSubstring Substring"))
    return Value::makeLiteral({Category::Character, 1});
  return std::nullopt;
}

Operand Executor::evaluate(const SyntaxNode& node) {
  enterNode(node);
  if (const auto literal = evaluateLiteral(node)) return Operand::makeScalar(*literal);
  if (const auto reference = resolveReference(node)) return makeOperand(*reference);
  if (const Entity* entity = findDesignatedEntity(node); entity != nullptr && entity->constant)
    return Operand::makeScalar(*entity->constant);
  if (node.is("Call")) return evaluateCall(node);
  if (node.is("ArrayConstructor")) return evaluateConstructor(node);
  const bool isComplex = isInWordList(node.kind, "ComplexConstructor ComplexLiteralConstant");
  if (!isComplex &&
      !isInWordList(node.kind, "Parentheses UnaryPlus Negate NOT Power Multiply Divide "
                               "Add Subtract Concat LT LE EQ NE GE GT AND OR EQV NEQV"))
    reject(translateMessage("nest.unsupported-expression", {{"expression", quoteSource(node)}}),
           translateMessage("fortran.expression-hint"));
  std::vector<Operand> inputs;
  inputs.reserve(node.children.size());
  for (const SyntaxNode& child : node.children) inputs.push_back(evaluate(child));
  enterNode(node);
  Type type = getResultType(node.kind, inputs[0].type, inputs.back().type);
  if (isComplex) type = {Category::Complex, type.isIntegral() ? 4 : type.kind};
  return mapElements(type, std::move(inputs), [this, &node, type, isComplex](const auto& x) {
    enterNode(node);
    if (isComplex)
      return makeComplexValue(arithmetic_.emitConversion(x[0], type.getPartType()),
                              arithmetic_.emitConversion(x[1], type.getPartType()));
    if (x.size() == 2) return arithmetic_.emitBinary(node.kind, x[0], x[1]);
    Value result = node.is("Negate") ? arithmetic_.emitNegation(x[0]) : x[0];
    if (node.is("NOT")) result.index = negateCondition(result.index);
    return result;
  });
}

// For its type and shape only.
Operand Executor::inspect(const SyntaxNode& node) {
  const ScopedValue state(state_, state_);
  Operand operand;
  builder_.emitAndDiscard([&] {
    const auto reference = resolveReference(node);
    operand = reference && reference->dimensions.empty() ? Operand{.type = reference->type}
                                                         : evaluate(node);
  });
  return operand;
}

Value Executor::evaluateScalar(const SyntaxNode& node) {
  const Operand operand = evaluate(node);
  if (operand.rank() > 0)
    reject(translateMessage("fortran.not-scalar", {{"expression", quoteSource(node)}}), {});
  return operand.getElement({});
}

Expr Executor::evaluateInteger(const SyntaxNode& node) {
  const Value value = evaluateScalar(node);
  if (!value.type.isIntegral())
    reject(translateMessage("fortran.not-integral", {{"expression", quoteSource(node)}}),
           translateMessage("fortran.not-integral-hint"));
  return value.index;
}

std::int64_t Executor::evaluateConstant(const SyntaxNode& node) {
  const auto value = builder_.evaluateWithSourceSizes(evaluateInteger(node));
  if (!value)
    reject(translateMessage("fortran.not-constant", {{"expression", quoteSource(node)}}),
           translateMessage("fortran.not-constant-hint"));
  return *value;
}

Operand Executor::makeOperand(const Reference& reference) {
  Operand operand{.type = reference.type};
  if (reference.dimensions.empty()) {
    operand = Operand::makeScalar(read(reference));
  } else {
    operand.reads = {reference};
    for (std::size_t i = 0; i < reference.dimensions.size(); ++i)
      operand.shape.emplace_back([this, reference, i] { return getExtent(reference, i); });
    operand.getElement = [this, reference](const Indices& indices) {
      return read(selectElement(reference, indices));
    };
  }
  operand.reference = reference;
  return operand;
}

Operand Executor::mapElements(Type type, std::vector<Operand> inputs,
                              const ElementFunction& function) {
  Operand result{.type = type};
  for (Operand& input : inputs) {
    if (input.rank() > 0 && result.rank() > 0 && input.rank() != result.rank())
      reject(translateMessage("fortran.operand-ranks",
                              {{"first", result.rank()}, {"second", input.rank()}}),
             {});
    if (result.rank() == 0 || !input.permutedReads.empty()) result.shape = input.shape;
    std::ranges::move(std::exchange(input.reads, {}), std::back_inserter(result.reads));
    result.permutedReads.merge(input.permutedReads);
  }
  result.getElement = [operands = std::make_shared<std::vector<Operand>>(std::move(inputs)),
                       function](const Indices& indices) {
    std::vector<Value> values;
    values.reserve(operands->size());
    for (const Operand& operand : *operands) values.push_back(operand.getElement(indices));
    return function(values);
  };
  return result.rank() == 0 ? Operand::makeScalar(result.getElement({})) : result;
}

// The shape of conforming operands. An array whose extent is not known yet takes it from the
// others.
std::vector<Expr> Executor::unifyShapes(const std::vector<const Operand*>& operands) {
  std::vector<Expr> shape;
  for (std::size_t i = 0; i < operands[0]->rank(); ++i) {
    std::optional<Expr> extent;
    std::vector<const Reference*> unsized;
    for (const Operand* operand : operands) {
      if (operand->rank() > 0 && operand->rank() != operands[0]->rank())
        reject(translateMessage("fortran.array-ranks",
                                {{"first", operands[0]->rank()}, {"second", operand->rank()}}),
               {});
      for (const Reference& reference : operand->reads) {
        if (!reference.dimensions[i].extent && !getAxisExtent(reference, i))
          unsized.push_back(&reference);
        else if (!extent)
          extent = getExtent(reference, i);
      }
    }
    for (const Operand* operand : operands)
      if (!extent && operand->rank() > 0 &&
          (operand->reads.empty() || !operand->permutedReads.empty()))
        extent = operand->shape[i]();
    shape.push_back(extent ? *extent : operands[0]->shape[i]());
    for (const Reference* reference : unsized)
      if (dependsOnlyOnSizes(shape[i])) getAxisExtent(*reference, i) = shape[i];
  }
  return shape;
}

// [a, b, c] is evaluated into registers. [(f(i), i = 1, n)] is evaluated element by element.
Operand Executor::evaluateConstructor(const SyntaxNode& node) {
  const std::vector<SyntaxNode>& items = node[0][1].children;
  if (items.size() == 1 && items[0].is("AcImpliedDo") && items[0][0].children.size() == 1) {
    const SyntaxNode &element = items[0][0][0], &bounds = items[0][1][1];
    const Expr first = evaluateInteger(bounds[1]), last = evaluateInteger(bounds[2]);
    const Expr step = bounds[3].isPresent() ? evaluateInteger(bounds[3]) : makeConstant(1);
    Operand result{.shape = {[=, this] { return computeDoTripCount(first, last, step); }}};
    result.getElement = [=, this, &element, &bounds, outer = frame_](const Indices& indices) {
      const ScopedValue scope(frame_, outer);
      Entity* index = &entities_.emplace_back(
          Entity{.constant = Value::makeInteger(first + step * indices[0])});
      const ScopedValue binding(outer->entities[bounds[0].text], index);
      return evaluateScalar(element);
    };
    Block trial;
    builder_.emitInto(trial, [&] {
      const ScopedValue state(state_, state_);
      result.type = result.getElement({Expr{}}).type;
    });
    forEachOperation(trial, [&](const Operation& operation, const IterationDomain&) {
      if (operation.access) result.permutedReads.insert(operation.access->array);
    });
    return result;
  }
  std::vector<Value> values;
  values.reserve(items.size());
  for (const SyntaxNode& item : items) values.push_back(evaluateScalar(item));
  if (values.empty()) reject(translateMessage("fortran.empty-constructor"), {});
  const Reference array =
      createArray("constructor", values[0].type, {{.extent = makeConstant(std::ssize(values))}},
                  Array::StorageKind::KernelAllocated);
  builder_.nest.arrays.back().space = AddressSpace::Private;
  for (std::int64_t i = 0; const Value& value : values)
    write(selectElement(array, {makeConstant(i++)}), value);
  return makeOperand(array);
}

} // namespace rafter::frontend::fortran
