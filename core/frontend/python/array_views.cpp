#include "core/base/message.h"
#include "core/frontend/python/arrays.h"

#include <algorithm>

namespace rafter::frontend::python {

ArrayValue ArrayLowering::makeView(const ArrayValue& array, Shape shape, const IndexMap& map) {
  ArrayValue view{.shape = std::move(shape),
                  .type = array.type,
                  .library = array.library,
                  .storage = array.storage,
                  .range = array.range};
  if (array.storage)
    view.locate = [map, locate = array.locate](const Subscripts& index) {
      return locate(map(index));
    };
  else
    view.compute = [map, compute = array.compute](const Subscripts& index) {
      return compute(map(index));
    };
  return view;
}

Shape ArrayLowering::broadcastShapes(const std::vector<ArrayValue>& arrays) {
  Shape shape;
  for (const ArrayValue& array : arrays) {
    const Shape before = shape;
    if (array.shape.size() > shape.size())
      shape.insert(shape.begin(), array.shape.size() - shape.size(), makeConstant(1));
    for (std::size_t i = 0; i < array.shape.size(); ++i) {
      Expr& extent = shape[shape.size() - array.shape.size() + i];
      if (sizes_.isOne(array.shape[i])) continue;
      if (sizes_.isOne(extent))
        extent = array.shape[i];
      else if (!sizes_.unify(extent, array.shape[i]))
        builder_.reject(translateMessage("python.broadcast-operands",
                                         {{"first", sizes_.formatShape(before)},
                                          {"second", sizes_.formatShape(array.shape)}}),
                        translateMessage("python.broadcast-hint"));
    }
  }
  return shape;
}

ArrayValue ArrayLowering::broadcast(ArrayValue array, const Shape& shape) {
  if (array.shape == shape) return array;
  const int offset = static_cast<int>(shape.size()) - array.rank();
  std::vector<bool> isRepeated;
  bool repeats = false;
  for (int axis = 0; axis < offset; ++axis) repeats |= !sizes_.isOne(shape[axis]);
  for (int axis = 0; axis < array.rank(); ++axis) {
    isRepeated.push_back(sizes_.isOne(array.shape[axis]));
    if (offset < 0 ||
        (!isRepeated.back() && !sizes_.unify(array.shape[axis], shape[offset + axis])))
      builder_.reject(
          translateMessage("python.broadcast-input", {{"source", sizes_.formatShape(array.shape)},
                                                      {"target", sizes_.formatShape(shape)}}),
          translateMessage("python.broadcast-hint"));
    repeats |= isRepeated.back() && !sizes_.isOne(shape[offset + axis]);
  }
  if (repeats) array = materialize(array); // so that no element is computed twice
  return makeView(array, shape, [offset, isRepeated](const Subscripts& index) {
    Subscripts inner(index.begin() + offset, index.end());
    for (std::size_t axis = 0; axis < inner.size(); ++axis)
      if (isRepeated[axis]) inner[axis] = makeConstant(0);
    return inner;
  });
}

ArrayValue ArrayLowering::transpose(const ArrayValue& array, const AxisOrder& axes) {
  if (!std::ranges::is_permutation(axes, makeRowMajorOrder(array.rank())))
    builder_.reject(translateMessage("python.axes-mismatch", {{"rank", array.rank()}}), {});
  if (std::ranges::is_sorted(axes)) return array;
  Shape shape;
  for (const int axis : axes) shape.push_back(array.shape[axis]);
  return makeView(array, shape, [axes](const Subscripts& index) {
    Subscripts inner(index.size());
    for (std::size_t i = 0; i < axes.size(); ++i) inner[axes[i]] = index[i];
    return inner;
  });
}

// Splits both shapes into groups of axes with equal element counts. Splitting an axis is a view,
// and merging axes is one if the array is contiguous.
ArrayValue ArrayLowering::reshape(const ArrayValue& array, const Shape& shape) {
  if (!sizes_.unifyElementCounts(array.shape, shape))
    builder_.reject(translateMessage("python.reshape", {{"source", sizes_.formatShape(array.shape)},
                                                        {"target", sizes_.formatShape(shape)}}),
                    {});
  const auto listAxes = [this](const Shape& extents) {
    AxisOrder axes = makeRowMajorOrder(static_cast<int>(extents.size()));
    std::erase_if(axes, [&](int axis) { return sizes_.isOne(extents[axis]); });
    return axes;
  };
  const auto countElements = [this](const Shape& extents, std::span<const int> axes) {
    Expr count = makeConstant(1);
    for (const int axis : axes) count = count * sizes_.resolve(extents[axis]);
    return count;
  };
  const AxisOrder from = listAxes(array.shape), to = listAxes(shape);
  std::vector<std::pair<AxisOrder, AxisOrder>> groups;
  auto fromBegin = from.begin(), toBegin = to.begin();
  for (auto fromEnd = from.begin(); fromEnd != from.end();) {
    const Expr count = countElements(array.shape, {fromBegin, ++fromEnd});
    for (auto toEnd = toBegin; toEnd != to.end();) {
      const Expr other = countElements(shape, {toBegin, ++toEnd});
      if (fromEnd == from.end() ? toEnd != to.end() : count != other) continue;
      groups.emplace_back(AxisOrder(fromBegin, fromEnd), AxisOrder(toBegin, toEnd));
      fromBegin = fromEnd;
      toBegin = toEnd;
      break;
    }
  }
  const bool merges = std::ranges::any_of(groups, [](const auto& x) { return x.first.size() > 1; });
  const ArrayValue source = merges && !array.isContiguous ? copy(array, false) : array;
  ArrayValue view =
      makeView(source, shape, [groups, shape, inner = array.shape](const Subscripts& index) {
        Subscripts result(inner.size());
        for (const auto& [fromAxes, toAxes] : groups) {
          Expr offset;
          for (const int axis : toAxes) offset = offset * shape[axis] + index[axis];
          for (std::size_t i = fromAxes.size() - 1; i > 0; --i) {
            result[fromAxes[i]] = makeExpr(Op::Remainder, {offset, inner[fromAxes[i]]});
            offset = makeExpr(Op::Divide, {offset, inner[fromAxes[i]]});
          }
          result[fromAxes[0]] = offset;
        }
        return result;
      });
  view.isContiguous = source.isContiguous;
  return view;
}

ArrayValue ArrayLowering::insertAxes(const ArrayValue& array, const std::set<int>& axes) {
  Shape shape = array.shape;
  for (const int axis : axes) shape.insert(shape.begin() + axis, makeConstant(1));
  return reshape(array, shape);
}

ArrayValue ArrayLowering::fixLeadingAxes(const ArrayValue& array, const Subscripts& index) {
  ArrayValue view =
      makeView(array, Shape(array.shape.begin() + std::ssize(index), array.shape.end()),
               [index](const Subscripts& inner) {
                 Subscripts whole = index;
                 whole.append_range(inner);
                 return whole;
               });
  view.isContiguous = array.isContiguous;
  return view;
}

} // namespace rafter::frontend::python
