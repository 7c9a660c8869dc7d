#include "core/frontend/python/arrays.h"

#include "core/base/message.h"
#include "core/frontend/python/scoped_value.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <utility>

namespace rafter::frontend::python {
namespace {

Subscripts permuteIndex(const Subscripts& index, const AxisOrder& order) {
  Subscripts permuted;
  permuted.reserve(order.size());
  for (const int axis : order) permuted.push_back(index[axis]);
  return permuted;
}

ArrayValue makeWholeArray(const Shape& shape, DataType type, ArrayLibrary library,
                          const AxisOrder& order, int array) {
  return {.shape = shape,
          .type = type,
          .library = library,
          .storage = std::make_shared<ArrayStorage>(ArrayStorage{.array = array}),
          .locate =
              [order](const Subscripts& index) {
                return order.empty() ? Subscripts{makeConstant(0)} : permuteIndex(index, order);
              },
          .isContiguous = std::ranges::is_sorted(order)};
}

// The axes that `access` depends on, by the dimension of the allocation that they index.
AxisOrder listIndexingAxes(const Access& access, const Subscripts& index) {
  AxisOrder order;
  for (const Expr& subscript : access.subscripts)
    for (int axis = 0; axis < std::ssize(index); ++axis)
      if (index[axis].kind != Op::Constant && containsSymbol(subscript, index[axis]) &&
          !std::ranges::contains(order, axis))
        order.push_back(axis);
  return order;
}

} // namespace

AxisOrder makeRowMajorOrder(int rank) {
  AxisOrder order(static_cast<std::size_t>(rank));
  std::ranges::iota(order, 0);
  return order;
}

ArrayValue wrapScalar(const ScalarValue& value) {
  return {.type = value.type, .compute = [value](const Subscripts&) { return value; }};
}

ArrayValue ArrayLowering::allocateInput(const Shape& shape, DataType type, ArrayLibrary library,
                                        AxisOrder order) {
  constexpr std::size_t maxRank = 16;
  if (shape.size() > maxRank)
    builder_.reject(translateMessage("python.too-many-dimensions",
                                     {{"rank", shape.size()}, {"limit", maxRank}}),
                    {});
  if (order.empty()) order = makeRowMajorOrder(static_cast<int>(shape.size()));
  type = resolveWeakType(type, library);
  Array array{.scalar = type.getScalarType(), .elementBytes = type.bytes};
  for (const Expr& extent : shape.empty() ? Shape{makeConstant(1)} : permuteIndex(shape, order))
    array.extents.emplace_back(sizes_.resolve(extent));
  builder_.nest.arrays.push_back(std::move(array));
  return makeWholeArray(shape, type, library, order,
                        static_cast<int>(builder_.nest.arrays.size()) - 1);
}

// As malloc does, this returns the memory of a temporary that has been freed.
ArrayValue ArrayLowering::allocate(const Shape& shape, DataType type, ArrayLibrary library,
                                   AxisOrder order) {
  ArrayValue result = allocateInput(shape, type, library, std::move(order));
  result.isTemporary = true;
  result.storage->fillDepth = builder_.loops.size() + shape.size();
  std::vector<Array>& arrays = builder_.nest.arrays;
  Array& added = arrays.back();
  added.storageKind = Array::StorageKind::KernelAllocated;
  added.declaredInLoop = builder_.innermostLoop();
  const auto freed = std::ranges::find_if(temporaries_, [&](const TemporaryRecord& record) {
    const Array& other = arrays[record.array];
    return record.owner.expired() && other.name.empty() && other.extents == added.extents &&
           other.scalar == added.scalar && other.elementBytes == added.elementBytes &&
           other.declaredInLoop == added.declaredInLoop;
  });
  if (freed == temporaries_.end()) {
    temporaries_.push_back({result.storage->array, result.storage});
  } else {
    arrays.pop_back();
    result.storage->array = freed->array;
    freed->owner = result.storage;
  }
  return result;
}

void ArrayLowering::emitLoop(const std::string& name, const Expr& tripCount,
                             const std::function<void(const Expr&)>& emitBody) {
  constexpr std::size_t maxDepth = 32;
  if (containsKind(tripCount, Op::Data))
    builder_.reject(translateMessage("python.data-length"),
                    translateMessage("python.data-length-hint"));
  if (builder_.loops.size() >= maxDepth)
    builder_.reject(translateMessage("python.loops-too-deep", {{"limit", maxDepth}}), {});
  Loop loop{.id = builder_.nest.loopCount++,
            .inductionVariableName = name,
            .tripCount = tripCount,
            .range = builder_.currentRange,
            .runtime = isThreaded ? LoopRuntime::ThreadedLibrary
                       : isNumba  ? LoopRuntime::Compiled
                       : fuses    ? LoopRuntime::FusedNumPy
                                  : LoopRuntime::NumPy};
  builder_.loops.push_back({loop.id, tripCount});
  builder_.emitInto(loop.body, [&] { emitBody(makeSymbol(Op::InductionVariable, loop.id)); });
  builder_.loops.pop_back();
  builder_.append(std::move(loop));
}

// An axis that `order` omits has the index 0.
void ArrayLowering::emitLoops(const Shape& shape, const AxisOrder& order,
                              const std::function<void(const Subscripts&)>& emitBody) {
  Subscripts index(shape.size());
  const std::function<void(std::size_t)> emitFrom = [&](std::size_t depth) {
    if (depth == order.size()) return emitBody(index);
    const int axis = order[depth];
    if (sizes_.isOne(shape[axis])) return emitFrom(depth + 1);
    emitLoop(std::format("axis{}", axis), shape[axis], [&](const Expr& iteration) {
      index[axis] = iteration;
      emitFrom(depth + 1);
    });
  };
  emitFrom(0);
}

ScalarValue ArrayLowering::getElement(const ArrayValue& array, const Subscripts& index) {
  const ScopedValue range(builder_.currentRange,
                          array.range.line > 0 ? array.range : builder_.currentRange);
  if (!array.storage) return array.compute(index);
  return scalars_.load(array.storage->array, array.locate(index), array.type, {});
}

void ArrayLowering::setElement(const ArrayValue& array, const Subscripts& index,
                               const ScalarValue& value) {
  const ScopedValue range(builder_.currentRange,
                          array.range.line > 0 ? array.range : builder_.currentRange);
  scalars_.store(array.storage->array, array.locate(index), scalars_.convert(value, array.type),
                 std::exchange(array.storage->fillDepth, std::nullopt) >= builder_.loops.size());
}

std::pair<Subscripts, std::vector<Access>> ArrayLowering::probeLoads(const ArrayValue& array) {
  Subscripts index;
  for (const Expr& extent : array.shape)
    index.push_back(sizes_.isOne(extent)
                        ? makeConstant(0)
                        : makeSymbol(Op::InductionVariable, builder_.nest.loopCount++));
  Block block;
  builder_.emitInto(block, [&] { getElement(array, index); });
  std::vector<Access> loads;
  forEachOperation(block, [&](const Operation& operation, const IterationDomain&) {
    if (operation.access) loads.push_back(*operation.access);
  });
  return {std::move(index), std::move(loads)};
}

// NumPy iterates in the order in which its operands lie in memory, and row by row if they disagree.
AxisOrder ArrayLowering::findMemoryOrder(const ArrayValue& array) {
  if (array.rank() < 2 || array.isContiguous) return makeRowMajorOrder(array.rank());
  const auto [index, loads] = probeLoads(array);
  AxisOrder order;
  for (int axis = 0; axis < array.rank(); ++axis)
    if (index[axis].kind == Op::Constant) order.push_back(axis);
  std::optional<AxisOrder> common;
  for (const Access& load : loads) {
    const AxisOrder axes = listIndexingAxes(load, index);
    if (axes.size() + order.size() != index.size()) continue;
    if (std::ranges::is_sorted(axes) || (common && *common != axes))
      return makeRowMajorOrder(array.rank());
    common = axes;
  }
  if (!common) return makeRowMajorOrder(array.rank());
  order.append_range(*common);
  return order;
}

ArrayValue ArrayLowering::mapElements(std::vector<ArrayValue> inputs, DataType type,
                                      const ElementFunction& function) {
  ArrayValue result{.shape = broadcastShapes(inputs), .type = type, .range = builder_.currentRange};
  for (ArrayValue& input : inputs) {
    result.library = std::max(result.library, input.library);
    input = broadcast(input, result.shape);
  }
  result.compute = [this, function,
                    operands = std::make_shared<std::vector<ArrayValue>>(std::move(inputs))](
                       const Subscripts& index) {
    std::vector<ScalarValue> elements;
    elements.reserve(operands->size());
    for (const ArrayValue& operand : *operands) elements.push_back(getElement(operand, index));
    return function(elements);
  };
  return result;
}

ArrayValue ArrayLowering::mapUfunc(const Ufunc& ufunc, const std::vector<ArrayValue>& inputs) {
  ArrayLibrary library = ArrayLibrary::NumPy;
  std::vector<DataType> types;
  for (const ArrayValue& input : inputs) {
    library = std::max(library, input.library);
    types.push_back(input.type);
  }
  return mapElements(inputs, resolveUfuncTypes(ufunc, types, library).second,
                     [this, ufunc, library](const std::vector<ScalarValue>& elements) {
                       return scalars_.apply(ufunc, elements, library);
                     });
}

ArrayValue ArrayLowering::mapUfunc(std::string_view name, const std::vector<ArrayValue>& inputs) {
  return mapUfunc(findUfunc(name).value(), inputs);
}

ArrayValue ArrayLowering::copy(const ArrayValue& array, bool keepsOrder) {
  const AxisOrder order = keepsOrder ? findMemoryOrder(array) : makeRowMajorOrder(array.rank());
  ArrayValue result = allocate(array.shape, array.type, array.library, order);
  emitLoops(array.shape, order,
            [&](const Subscripts& index) { setElement(result, index, getElement(array, index)); });
  return result;
}

ArrayValue ArrayLowering::materialize(const ArrayValue& array) {
  if (array.storage) return array;
  return array.shape.empty() ? wrapScalar(getElement(array, {})) : copy(array);
}

void ArrayLowering::assign(const ArrayValue& target, ArrayValue source, const ArrayValue* mask) {
  if (!target.storage)
    builder_.reject(translateMessage("python.assignment-to-expression"),
                    translateMessage("python.assignment-to-expression-hint"));
  while (source.rank() > target.rank() && sizes_.isOne(source.shape[0]))
    source = fixLeadingAxes(source, {makeConstant(0)});
  ArrayValue elements = broadcast(source, target.shape);
  // Reading an element that an earlier iteration has written would change the result.
  const auto [probe, loads] = probeLoads(elements);
  Subscripts written;
  builder_.emitAndDiscard([&] { written = target.locate(probe); });
  const auto isProbed = [&](const Expr& subscript) {
    return containsSymbolIf(subscript,
                            [&](const Expr& leaf) { return std::ranges::contains(probe, leaf); });
  };
  bool overlaps = false;
  for (const Access& load : loads) {
    if (load.array != target.storage->array) continue;
    bool isSame = true, isDisjoint = false;
    for (std::size_t d = 0; d < written.size(); ++d) {
      if (sizes_.resolve(load.subscripts[d]) == sizes_.resolve(written[d])) continue;
      isSame = false;
      isDisjoint |= !isProbed(load.subscripts[d]) && !isProbed(written[d]);
    }
    if (isSame && source.storage) return; // a[:] = a, as after a[:] += b
    overlaps |= !isSame && !isDisjoint;
  }
  if (overlaps && target.rank() > 0) elements = broadcast(copy(source), target.shape);
  emitLoops(target.shape, findMemoryOrder(target), [&](const Subscripts& index) {
    const auto emitStore = [&] { setElement(target, index, getElement(elements, index)); };
    if (mask == nullptr) return emitStore();
    Branch branch{.condition = scalars_.toCondition(getElement(*mask, index)),
                  .range = builder_.currentRange};
    builder_.emitInto(branch.thenBlock, emitStore);
    builder_.append(std::move(branch));
  });
}

// Along the innermost axes a library keeps several partial results in registers, so no operation
// waits for the previous one. Along an outer axis it accumulates in the result array.
ArrayValue ArrayLowering::reduce(const ArrayValue& array, const std::string& ufunc,
                                 const std::set<int>& axes, DataType type) {
  AxisOrder order = findMemoryOrder(array), keptAxes, innerAxes;
  for (int axis = 0; axis < array.rank(); ++axis)
    if (!axes.contains(axis)) keptAxes.push_back(axis);
  while (!order.empty() &&
         (axes.contains(order.back()) || sizes_.isOne(array.shape[order.back()]))) {
    innerAxes.insert(innerAxes.begin(), order.back());
    order.pop_back();
  }
  const auto combine = [&](const ScalarValue& partial, const Subscripts& index) {
    return scalars_.apply(ufunc, {partial, scalars_.convert(getElement(array, index), type)},
                          array.library);
  };
  const auto reduceInnerAxes = [&](const Subscripts& outer, const ScalarValue& initial) {
    const int variable = scalars_.addVariable("partial result", type);
    scalars_.writeVariable(variable, initial);
    emitLoops(array.shape, innerAxes, [&](Subscripts index) {
      for (const int axis : order) index[axis] = outer[axis];
      scalars_.writeVariable(variable, combine(scalars_.emitUnknown(type), index));
    });
    return scalars_.readVariable(variable, type);
  };
  const ScalarValue identity = scalars_.convert(makeIntegerValue(makeConstant(0)), type);
  if (keptAxes.empty()) return wrapScalar(reduceInnerAxes({}, identity));
  const bool accumulatesInMemory = std::ranges::any_of(
      order, [&](int axis) { return axes.contains(axis) && !sizes_.isOne(array.shape[axis]); });
  ArrayValue result = allocate(permuteIndex(array.shape, keptAxes), type, array.library);
  if (accumulatesInMemory) assign(result, wrapScalar(identity));
  const bool hasInnerLoop =
      std::ranges::any_of(innerAxes, [&](int axis) { return !sizes_.isOne(array.shape[axis]); });
  emitLoops(array.shape, order, [&](const Subscripts& index) {
    const Subscripts kept = permuteIndex(index, keptAxes);
    const ScalarValue initial = accumulatesInMemory ? getElement(result, kept)
                                : hasInnerLoop      ? identity
                                                    : scalars_.emitUnknown(type);
    setElement(result, kept,
               hasInnerLoop ? reduceInnerAxes(index, initial) : combine(initial, index));
  });
  return result;
}

} // namespace rafter::frontend::python
