#include "core/base/message.h"
#include "core/frontend/python/interpreter.h"

#include <algorithm>

namespace rafter::frontend::python {

Expr Interpreter::wrapNegativeIndex(const Expr& index, const Expr& extent) const {
  if (containsKind(index, Op::Data) || sizes_.isNonNegative(index)) return index;
  if (sizes_.isNonNegative(makeConstant(-1) - index)) return index + extent;
  return makeExpr(Op::Select,
                  {makeExpr(Op::Less, {index, makeConstant(0)}), index + extent, index});
}

// A guessed extent is taken to be as large as its slices need, unless a loop runs over it.
std::array<Expr, 3> Interpreter::resolveSlice(const Value& slice, const Expr& extent) {
  const Expr zero = makeConstant(0), one = makeConstant(1);
  const Expr step = slice.items[2].is(Kind::None) ? one : toIndex(slice.items[2]);
  const bool isForward = sizes_.isNonNegative(step - one);
  if (!isForward && !sizes_.isNonNegative(zero - step - one))
    builder_.reject(translateMessage("python.slice-step"), translateMessage("hint.constant-step"));
  const Expr resolved = sizes_.resolve(extent);
  const bool isClamped =
      !sizes_.isGuessed(extent) || std::ranges::any_of(builder_.loops, [&](const auto& loop) {
        const Expr count = sizes_.resolve(loop.tripCount);
        return containsKind(count, Op::FloorDivide) && containsSymbol(count, resolved);
      });
  const Expr lowest = isForward ? zero : makeConstant(-1), highest = extent + lowest;
  const auto resolveBound = [&](const Value& bound, const Expr& fallback) {
    if (bound.is(Kind::None)) return fallback;
    Expr index = wrapNegativeIndex(toIndex(bound), extent);
    if (containsKind(index, Op::Data))
      builder_.reject(translateMessage("python.data-slice-bound"),
                      translateMessage("python.data-slice-bound-hint"));
    if (isClamped && !sizes_.isNonNegative(highest - index))
      index = makeExpr(Op::Min, {index, highest});
    if (isClamped && !sizes_.isNonNegative(index - lowest))
      index = makeExpr(Op::Max, {index, lowest});
    return index;
  };
  const Expr start = resolveBound(slice.items[0], isForward ? lowest : highest);
  const Expr stop = resolveBound(slice.items[1], isForward ? highest : lowest);
  Expr span = isForward ? stop - start : start - stop;
  if (!sizes_.isGuessed(span) && !sizes_.isNonNegative(span))
    span = makeExpr(Op::Max, {span, zero});
  const Expr stride = isForward ? step : zero - step;
  return {start, step, stride == one ? span : makeCeilingDivide(span, stride)};
}

ArrayValue Interpreter::indexArray(const ArrayValue& array, const Value& key, bool& isGather) {
  const Value whole{.kind = Kind::Slice, .items = std::vector<Value>(3)};
  std::vector<Value> items = key.is(Kind::Tuple) ? key.items : std::vector{key};
  const auto axisCount = std::ranges::count_if(
      items, [](const Value& x) { return !x.is(Kind::None) && !x.is(Kind::Ellipsis); });
  if (axisCount > array.rank())
    builder_.reject(translateMessage("python.too-many-indices",
                                     {{"rank", array.rank()}, {"indices", axisCount}}),
                    {});
  auto ellipsis = std::ranges::find(items, Kind::Ellipsis, &Value::kind);
  if (ellipsis != items.end()) ellipsis = items.erase(ellipsis);
  items.insert(ellipsis, static_cast<std::size_t>(array.rank() - axisCount), whole);

  Shape shape;
  std::vector<std::function<Expr(const Subscripts&)>> subscripts;
  bool isContiguous = array.isContiguous, hasSlice = false;
  for (const Value& item : items) {
    const auto position = std::ssize(shape);
    if (item.is(Kind::None)) {
      shape.push_back(makeConstant(1));
      continue;
    }
    if (subscripts.size() == array.shape.size())
      builder_.reject(translateMessage("python.several-ellipses"), {});
    const Expr& extent = array.shape[subscripts.size()];
    if (item.is(Kind::Slice)) {
      const auto [start, step, length] = resolveSlice(item, extent);
      isContiguous &= step == makeConstant(1) && (!hasSlice || length == extent);
      hasSlice = true;
      shape.push_back(length);
      subscripts.emplace_back([position, start, step](const Subscripts& index) {
        return start + step * index[position];
      });
    } else if (item.is(Kind::Array)) {
      if (item.array->type == boolType)
        builder_.reject(translateMessage("python.masked-selection"),
                        translateMessage("python.where-hint"));
      if (!item.array->type.isInteger() || isGather)
        builder_.reject(translateMessage("python.index-array"),
                        translateMessage("python.index-array-hint"));
      isGather = true;
      isContiguous = false;
      shape.append_range(item.array->shape);
      subscripts.emplace_back([this, position, indices = *item.array](const Subscripts& index) {
        const auto first = index.begin() + position;
        return arrays_.getElement(indices, Subscripts(first, first + indices.rank())).index.value();
      });
    } else {
      const Expr index = toIndex(item);
      if (index.kind == Op::Constant && extent.kind == Op::Constant &&
          (index.value >= extent.value || index.value < -extent.value))
        builder_.reject(translateMessage("python.index-out-of-bounds",
                                         {{"index", index.value}, {"extent", extent.value}}),
                        {});
      isContiguous &= !hasSlice;
      subscripts.emplace_back(
          [wrapped = wrapNegativeIndex(index, extent)](const Subscripts&) { return wrapped; });
    }
  }
  ArrayValue view =
      arrays_.makeView(arrays_.materialize(array), shape, [subscripts](const Subscripts& index) {
        Subscripts inner;
        inner.reserve(subscripts.size());
        for (const auto& subscript : subscripts) inner.push_back(subscript(index));
        return inner;
      });
  view.isContiguous = isContiguous;
  view.range = builder_.currentRange;
  return view;
}

Value Interpreter::getSubscript(const Value& base, const Value& key) {
  if (base.is(Kind::External)) return base;
  if (base.is(Kind::Method) && base.text == "at")
    return {.kind = Kind::Method, .items = {base.items[0], key}, .text = "at"};
  if (base.is(Kind::Tuple)) {
    const auto count = std::ssize(base.items);
    if (!key.is(Kind::Slice)) return base.items[toAxis(key, static_cast<int>(count))];
    const auto [start, step, length] = resolveSlice(key, makeConstant(count));
    Value part = makeTuple({});
    for (std::int64_t i = 0; i < toConstant(makeValue(length)); ++i)
      part.items.push_back(base.items.at(toConstant(makeValue(start + step * makeConstant(i)))));
    return part;
  }
  if (!base.is(Kind::Array)) rejectValue(base, translateMessage("value.array"));
  bool isGather = false;
  const ArrayValue view = indexArray(*base.array, key, isGather);
  return toValue(isGather ? arrays_.finishOperation(arrays_.mapUfunc("positive", {view})) : view);
}

} // namespace rafter::frontend::python
