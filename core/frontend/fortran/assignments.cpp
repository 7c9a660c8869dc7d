#include "core/base/message.h"
#include "core/frontend/fortran/executor.h"

#include <algorithm>
#include <format>

// Assignments of scalars and arrays, where, and allocation.
namespace rafter::frontend::fortran {
namespace {

// The loop directions in which an assignment reads each element before it overwrites it.
struct SafeOrders {
  bool isForwardSafe = true;
  bool isBackwardSafe = true;
  bool isIndependent() const { return isForwardSafe && isBackwardSafe; }
};

SafeOrders compareSections(const Reference& target, const Reference& source) {
  const auto isMovedBy = [](const Reference& reference, std::size_t axis) {
    return std::ranges::contains(reference.dimensions, static_cast<int>(axis), &Dimension::axis);
  };
  const auto areDistinct = [](const Expr& a, const Expr& b) {
    return getConstantValue(a - b).value_or(0) != 0;
  };
  if (target.array != source.array) return {};
  for (std::size_t axis = 0; axis < target.origin.size(); ++axis)
    if (!isMovedBy(target, axis) && !isMovedBy(source, axis) &&
        areDistinct(target.origin[axis], source.origin[axis]))
      return {};
  if (!std::ranges::contains(target.dimensions, -1, &Dimension::axis) &&
      !std::ranges::contains(source.dimensions, -1, &Dimension::axis) &&
      areDistinct(target.byteOffset, source.byteOffset))
    return {};
  SafeOrders orders;
  for (std::size_t i = 0; i < target.dimensions.size(); ++i) {
    const Dimension &written = target.dimensions[i], &loaded = source.dimensions[i];
    if (written.axis != loaded.axis || written.stride != loaded.stride || written.gather ||
        loaded.gather)
      return {false, false};
    const auto axis = static_cast<std::size_t>(written.axis);
    const Expr shift = written.axis < 0 ? source.byteOffset - target.byteOffset
                                        : source.origin[axis] - target.origin[axis];
    if (shift == Expr{}) continue;
    if (const auto stride = getConstantValue(written.stride), distance = getConstantValue(shift);
        stride && distance && *distance % *stride != 0)
      return {};
    // The outermost shifted dimension decides.
    orders = {isProvablyNonNegative(shift * written.stride),
              isProvablyNonNegative(Expr{} - shift * written.stride)};
  }
  return orders;
}

SafeOrders findSafeOrders(const Reference& target, const Operand& value) {
  if (value.permutedReads.contains(target.array)) return {false, false};
  SafeOrders orders;
  for (const Reference& source : value.reads) {
    const SafeOrders one = compareSections(target, source);
    orders.isForwardSafe &= one.isForwardSafe;
    orders.isBackwardSafe &= one.isBackwardSafe;
  }
  return orders;
}

std::vector<Dimension> makeDimensions(const std::vector<Expr>& shape) {
  std::vector<Dimension> dimensions;
  dimensions.reserve(shape.size());
  for (const Expr& extent : shape) dimensions.push_back({.extent = extent});
  return dimensions;
}

} // namespace

void Executor::emitElementLoops(const std::vector<Expr>& shape,
                                const std::function<void(const Indices&)>& body, bool isParallel) {
  Indices indices(shape.size());
  const std::function<void(std::size_t)> emitLevel = [&](std::size_t rank) {
    if (rank == 0) return body(indices);
    emitLoop({.variableName = std::format("dim{}", rank),
              .tripCount = shape[rank - 1],
              .body =
                  [&](const Expr& iteration) {
                    indices[rank - 1] = iteration;
                    emitLevel(rank - 1);
                  },
              .pragmas = {.ompParallel = isParallel && rank == shape.size()}});
  };
  emitLevel(shape.size());
}

Reference Executor::createTemporary(const Operand& value) {
  Reference temporary = createArray("temporary", value.type, makeDimensions(unifyShapes({&value})),
                                    Array::StorageKind::KernelAllocated);
  builder_.addAssumption(makeMessage("fortran.temporary", {{"line", builder_.currentRange.line}}));
  assignOperand(temporary, value, false);
  return temporary;
}

Operand Executor::storeUnlessReference(const Operand& value) {
  return value.reference || value.rank() == 0 ? value : makeOperand(createTemporary(value));
}

void Executor::assignOperand(const Reference& target, const Operand& value, bool mayOverlap) {
  if (target.dimensions.empty() && value.rank() > 0)
    reject(translateMessage("fortran.array-to-scalar", {{"name", target.text}}), {});
  if (target.dimensions.empty()) return write(target, value.getElement({}));
  const Operand destination = makeOperand(target);
  const std::vector<Expr> shape = unifyShapes({&destination, &value});
  const SafeOrders orders = mayOverlap ? findSafeOrders(target, value) : SafeOrders{};
  if (!orders.isForwardSafe && !orders.isBackwardSafe)
    return assignOperand(target, makeOperand(createTemporary(value)), false);
  emitElementLoops(
      shape,
      [&](Indices indices) {
        for (std::size_t i = 0; i < shape.size() && !orders.isForwardSafe; ++i)
          indices[i] = shape[i] - makeConstant(1) - indices[i];
        const Value element = value.getElement(indices);
        write(selectElement(target, indices), element);
      },
      orders.isIndependent() && directives_.isWorkshare(builder_.currentRange.line));
}

void Executor::copyObject(const Reference& target, const Reference& source) {
  if (target.type != source.type || target.dimensions.size() != source.dimensions.size())
    reject(translateMessage("fortran.assignment-mismatch"), {});
  if (!target.dimensions.empty()) {
    const Operand destination = makeOperand(target), value = makeOperand(source);
    if (!findSafeOrders(target, value).isForwardSafe)
      reject(translateMessage("fortran.overlapping-sections"),
             translateMessage("fortran.overlapping-sections-hint"));
    return emitElementLoops(unifyShapes({&destination, &value}), [&](const Indices& indices) {
      copyObject(selectElement(target, indices), selectElement(source, indices));
    });
  }
  computeLayout(target.type); // rejects components that an assignment would allocate
  for (const std::string& name : target.type.definition->arguments) {
    const auto getComponent = [&](const Reference& x) {
      return x.object < 0
                 ? selectComponent(x, {.text = name})
                 : getEntityInFrame(frames_[static_cast<std::size_t>(x.object)], name).reference;
    };
    const Reference to = getComponent(target), from = getComponent(source);
    if (to.type.is(Category::Derived))
      copyObject(to, from);
    else
      assignOperand(to, makeOperand(from), false);
  }
}

void Executor::executeAssignment(const SyntaxNode& node) {
  if (node[0].is("Substring")) return;
  if (settings_.isSnippet && node[0].is("Call") && node[0][0].is("Name"))
    getEntity(node[0][0], node[0][1].children.size());
  std::optional<Reference> target = resolveReference(node[0]);
  if (!target)
    reject(translateMessage("fortran.unknown-target", {{"target", quoteSource(node[0])}}),
           translateMessage("fortran.unknown-target-hint"));
  if (target->type.is(Category::Character) && !builder_.isInLoop()) return;
  if (target->type.is(Category::Derived)) {
    const auto source = resolveReference(node[1]);
    if (!source)
      reject(translateMessage("fortran.derived-value", {{"expression", quoteSource(node[1])}}),
             translateMessage("fortran.derived-value-hint"));
    return copyObject(*target, *source);
  }
  Entity* entity = findDesignatedEntity(node[0]);
  const bool isUnallocated = entity != nullptr && entity->isUnallocated;
  const bool isProduct = node[1].is("Call") && node[1][0].text == "matmul" && !isUnallocated;
  const Operand value = isProduct ? makeOperand(emitMatrixProduct(listArguments(node[1]), &*target))
                                  : evaluate(node[1]);
  if (isProduct && value.reference->array == target->array) return;
  enterNode(node);
  if (isUnallocated && value.rank() > 0) {
    allocateEntity(*entity, makeDimensions(unifyShapes({&value})));
    target = entity->reference;
  } else if (entity != nullptr && entity->declaration != nullptr &&
             entity->declaration->isAllocatable && value.rank() == target->dimensions.size()) {
    // The array is reallocated if the value has another shape.
    for (std::size_t i = 0; i < value.rank(); ++i) {
      const auto sized = std::ranges::find_if(
          value.reads, [i](const Reference& x) { return x.dimensions[i].extent.has_value(); });
      if (sized == value.reads.end() && !value.reads.empty()) continue;
      const Expr extent = sized != value.reads.end() ? getExtent(*sized, i) : value.shape[i]();
      target->dimensions[i].extent = entity->reference.dimensions[i].extent = extent;
    }
  }
  assignOperand(*target, value);
}

// All the assignments of a construct are in one loop nest.
void Executor::executeWhere(const SyntaxNode& node) {
  struct Arm {
    std::optional<Operand> mask;
    std::vector<std::pair<Operand, Operand>> assignments;
  };
  std::vector<Arm> arms;
  const auto addArm = [&](const SyntaxNode* mask, std::span<const SyntaxNode> statements) {
    Arm& arm = arms.emplace_back();
    if (mask != nullptr) arm.mask = evaluate(*mask);
    for (const SyntaxNode& statement : statements) {
      enterNode(statement);
      if (!statement.is("AssignmentStmt"))
        reject(translateMessage("fortran.nested-where"),
               translateMessage("fortran.nested-where-hint"));
      Operand target = evaluate(statement[0]);
      if (!target.reference || target.rank() == 0)
        reject(translateMessage("fortran.where-target"), {});
      arm.assignments.emplace_back(std::move(target), evaluate(statement[1]));
    }
  };
  if (node.is("WhereStmt")) {
    addArm(&node[0], std::span(&node[1], 1));
  } else {
    addArm(&node[0][1], node[1].children);
    for (const SyntaxNode& arm : node[2].children) addArm(&arm[0][0], arm[1].children);
    if (node[3].isPresent()) addArm(nullptr, node[3][1].children);
  }
  enterNode(node);
  std::vector<const Operand*> operands;
  for (const Arm& arm : arms) {
    if (arm.mask) operands.push_back(&*arm.mask);
    for (const auto& [target, value] : arm.assignments)
      operands.insert(operands.end(), {&target, &value});
  }
  const std::vector<Expr> shape = unifyShapes(operands);
  for (const Arm& arm : arms)
    for (const auto& [target, value] : arm.assignments)
      for (const Operand* operand : operands)
        if (shape.empty() || !findSafeOrders(*target.reference, *operand).isIndependent())
          reject(translateMessage("fortran.where-dependence"),
                 translateMessage("fortran.do-loop-hint"));
  emitElementLoops(shape, [&](const Indices& indices) {
    const std::function<void(std::size_t)> executeArm = [&](std::size_t index) {
      if (index == arms.size()) return;
      const Arm& arm = arms[index];
      executeBranch(
          arm.mask ? arm.mask->getElement(indices).index : makeConstant(1),
          [&] {
            for (const auto& [target, value] : arm.assignments)
              write(selectElement(*target.reference, indices), value.getElement(indices));
          },
          [&] { executeArm(index + 1); });
    };
    executeArm(0);
  });
}

void Executor::allocateEntity(Entity& entity, std::vector<Dimension> dimensions) {
  if (dimensions.size() != entity.reference.dimensions.size())
    reject(
        translateMessage("fortran.allocation-rank", {{"name", entity.name},
                                                     {"rank", entity.reference.dimensions.size()},
                                                     {"given", dimensions.size()}}),
        {});
  if (entity.isConditional) {
    if (std::ranges::equal(dimensions, entity.reference.dimensions, {}, &Dimension::extent,
                           &Dimension::extent))
      return;
    reject(translateMessage("fortran.conditional-shape", {{"name", entity.name}}),
           translateMessage("fortran.conditional-shape-hint"));
  }
  const Reference array =
      createArray(entity.name, entity.reference.type, std::move(dimensions),
                  isSkipping_ ? Array::StorageKind::Pointer : Array::StorageKind::KernelAllocated);
  for (Entity* alias = &entity; alias != nullptr; alias = alias->actualArgument) {
    alias->reference = array;
    alias->isUnallocated = alias->hasUnknownTarget = false;
    alias->isConditional = branchDepth_ > 0 && !builder_.isInLoop();
  }
}

void Executor::executeAllocate(const SyntaxNode& node) {
  for (const SyntaxNode& allocation : node[1].children) {
    Entity* entity = findDesignatedEntity(allocation[0]);
    if (entity == nullptr) reject(translateMessage("fortran.component-allocation"), {});
    std::vector<Dimension> dimensions = evaluateShape(allocation[1]);
    std::optional<Operand> source;
    for (const SyntaxNode& option : node[2].children) {
      if (!option.is("Source") && !option.is("Mold")) continue;
      const Operand model = evaluate(option[0]);
      if (dimensions.empty()) {
        dimensions = makeDimensions(unifyShapes({&model}));
        for (std::size_t i = 0; i < dimensions.size() && model.reference; ++i)
          dimensions[i].lowerBound = model.reference->dimensions[i].lowerBound;
      }
      if (option.is("Source")) source = model;
    }
    if (!dimensions.empty()) allocateEntity(*entity, std::move(dimensions));
    if (source) assignOperand(entity->reference, *source);
  }
  for (const SyntaxNode& option : node[2].children)
    if (const auto status = option.is("StatVariable") ? resolveReference(option[0]) : std::nullopt)
      write(*status, Value::makeInteger({}));
}

} // namespace rafter::frontend::fortran
