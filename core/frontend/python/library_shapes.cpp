#include "core/base/message.h"
#include "core/frontend/python/interpreter.h"
#include "core/kernel/lexer.h"

#include <algorithm>

namespace rafter::frontend::python {

// Functions that move no data.
std::optional<Value> Interpreter::callView(LibraryCall& call) {
  const std::string& name = call.name;
  if (!isInWordList(name, "shape size numel reshape view ravel flatten transpose permute t "
                          "swapaxes expand_dims unsqueeze squeeze broadcast_to"))
    return std::nullopt;
  const Value first = call.take(0);
  const ArrayValue array = toArray(first);
  const int rank = array.rank();
  const bool isTorch = call.library == ArrayLibrary::Torch;
  if (name == "numel" || (name == "size" && !isTorch))
    return makeValue(multiplyExtents(array.shape));
  if (name == "shape" || name == "size") {
    const Value axis = call.take(1, "dim");
    return axis.is(Kind::None) ? getAttribute(first, "shape")
                               : makeValue(array.shape[toAxis(axis, rank)]);
  }
  if (name == "ravel" || name == "flatten") {
    const ArrayValue source = name == "flatten" && call.library == ArrayLibrary::NumPy
                                  ? arrays_.copy(array, false)
                                  : array;
    return toValue(arrays_.reshape(source, {multiplyExtents(array.shape)}));
  }
  if (isInWordList(name, "reshape view broadcast_to")) {
    const Value extents =
        call.isMethod ? call.takeRest(1, "shape") : call.take(1, "shape newshape");
    Shape shape =
        convertLiterals(extents, [this](const Expr& x) { return sizes_.findLiteralSize(x); });
    if (name == "broadcast_to") return toValue(arrays_.broadcast(array, shape));
    if (const auto open = std::ranges::find(shape, makeConstant(-1)); open != shape.end()) {
      Shape remaining = array.shape, divisors;
      for (const Expr& extent : shape) {
        if (const auto same = std::ranges::find(remaining, extent); same != remaining.end())
          remaining.erase(same);
        else if (extent != *open)
          divisors.push_back(extent);
      }
      *open = makeExpr(Op::FloorDivide, {multiplyExtents(remaining), multiplyExtents(divisors)});
    }
    if (array.isFresh) return createArray(shape, array.type, array.library, false);
    Shape wideExtents = shape;
    std::erase(wideExtents, makeConstant(1));
    if (!sizes_.unifyElementCounts(array.shape, shape))
      reviseGuessedRank(array, static_cast<int>(wideExtents.size()));
    return toValue(arrays_.reshape(array, shape));
  }
  if (name == "expand_dims" || name == "unsqueeze")
    return toValue(arrays_.insertAxes(array, {toAxis(call.take(1, "axis dim"), rank + 1)}));
  if (name == "squeeze") {
    const std::set<int> axes = toAxes(call.take(1, "axis dim"), rank);
    Shape shape;
    for (int axis = 0; axis < rank; ++axis)
      if (!axes.contains(axis) || !sizes_.isOne(array.shape[axis]))
        shape.push_back(array.shape[axis]);
    return toValue(arrays_.reshape(array, shape));
  }
  AxisOrder axes = makeRowMajorOrder(rank);
  if (name == "swapaxes" || (name == "transpose" && isTorch)) {
    std::swap(axes[toAxis(call.take(1), rank)], axes[toAxis(call.take(2), rank)]);
  } else if (const Value given = call.takeRest(1, "axes dims"); given.is(Kind::Tuple)) {
    axes.resize(given.items.size());
    std::ranges::transform(given.items, axes.begin(),
                           [&](const Value& item) { return toAxis(item, rank); });
  } else {
    std::ranges::reverse(axes);
  }
  return toValue(arrays_.transpose(array, axes));
}

// Functions that move data and compute nothing.
std::optional<Value> Interpreter::callRearrangement(LibraryCall& call) {
  const std::string& name = call.name;
  if (isInWordList(name, "fill fill_ zero_ copyto copy_")) {
    Value target = call.take(0);
    arrays_.assign(toArray(target), name == "zero_" ? wrapScalar({}) : toArray(call.take(1)));
    return target;
  }
  if (name == "at_set" || name == "at_add") {
    Value result = toValue(arrays_.copy(toArray(call.take(0)))), key = call.take(1);
    if (name == "at_set") {
      assignSubscript(result, key, call.take(2), builder_.currentRange);
    } else {
      const ScopedValue fuses(arrays_.fuses, true);
      assignSubscript(result, key, applyOperator("Add", {getSubscript(result, key), call.take(2)}),
                      builder_.currentRange);
    }
    return result;
  }
  if (name == "flip" || name == "roll") {
    const ArrayValue array = toArray(call.take(0));
    const Value shift = name == "roll" ? call.take(1, "shift shifts") : Value{};
    const Value axis = call.take(name == "roll" ? 2 : 1, "axis dims");
    if (name == "roll" && axis.is(Kind::None) && array.rank() > 1)
      builder_.reject(translateMessage("python.roll-axis"),
                      translateMessage("python.roll-axis-hint"));
    Subscripts shifts(array.shape.size());
    const std::set<int> axes = toAxes(axis, array.rank());
    for (std::size_t i = 0; name == "roll" && i < axes.size(); ++i) {
      const int shifted =
          axis.is(Kind::Tuple) ? toAxis(axis.items[i], array.rank()) : *axes.begin();
      const Expr amount =
          toIndex(shift.is(Kind::Tuple)
                      ? getSubscript(shift, makeValue(makeConstant(static_cast<std::int64_t>(i))))
                      : shift);
      const Expr& extent = array.shape[shifted];
      shifts[shifted] = sizes_.isNonNegative(makeConstant(0) - amount) ? makeConstant(0) - amount
                        : sizes_.isNonNegative(extent - amount)
                            ? extent - amount
                            : scalars_.makeModulo(makeConstant(0) - amount, extent);
    }
    const ArrayValue view = arrays_.makeView(
        array, array.shape,
        [axes, shifts, shape = array.shape, isRoll = name == "roll"](Subscripts index) {
          for (const int i : axes)
            index[i] = isRoll ? makeExpr(Op::Remainder, {index[i] + shifts[i], shape[i]})
                              : shape[i] - makeConstant(1) - index[i];
          return index;
        });
    if (name == "flip" && call.library == ArrayLibrary::NumPy) return toValue(view);
    return toValue(arrays_.finishOperation(arrays_.mapUfunc("positive", {view})));
  }
  if (!isInWordList(name, "concatenate cat hstack vstack stack")) return std::nullopt;
  const Value list = call.take(0), axisValue = call.take(1, "axis dim");
  if (!list.is(Kind::Tuple) || list.items.empty())
    rejectValue(list, translateMessage("value.array-tuple"));
  const int rank = toArray(list.items[0]).rank();
  const bool addsAxis = name == "stack" || (name == "vstack" && rank == 1);
  const int axis = name == "hstack" && rank > 1
                       ? 1
                       : toAxis(axisValue.is(Kind::None) ? makeValue(makeConstant(0)) : axisValue,
                                addsAxis ? rank + 1 : rank);
  std::vector<ArrayValue> parts;
  Expr length;
  DataType type = boolType;
  for (const Value& item : list.items) {
    if (toArray(item).rank() != rank)
      builder_.reject(translateMessage("python.concatenate-ranks"), {});
    parts.push_back(addsAxis ? arrays_.insertAxes(toArray(item), {axis}) : toArray(item));
    length = length + parts.back().shape[axis];
    type = promoteTypes(type, parts.back().type, call.library);
  }
  Shape shape = parts[0].shape;
  shape[axis] = length;
  const ArrayValue result = arrays_.allocate(shape, type, call.library);
  Expr offset;
  for (const ArrayValue& part : parts) {
    shape[axis] = part.shape[axis];
    arrays_.assign(arrays_.makeView(result, shape,
                                    [axis, offset](Subscripts index) {
                                      index[axis] = index[axis] + offset;
                                      return index;
                                    }),
                   part);
    offset = offset + shape[axis];
  }
  return toValue(result);
}

} // namespace rafter::frontend::python
