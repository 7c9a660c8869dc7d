#include "core/base/message.h"
#include "core/frontend/python/interpreter.h"
#include "core/kernel/lexer.h"

#include <algorithm>

namespace rafter::frontend::python {

Value Interpreter::makeRange(LibraryCall& call) {
  const Expr zero = makeConstant(0), one = makeConstant(1);
  const bool hasStart = call.positional.size() > 1;
  const Expr start = hasStart ? toIndex(call.take(0)) : zero;
  const Value bound = call.take(hasStart ? 1 : 0);
  if (bound.is(Kind::Tuple)) rejectValue(bound, translateMessage("value.integer"));
  const Expr stop =
      convertLiterals(bound, [this](const Expr& x) { return sizes_.findLiteralSize(x); })[0];
  const Expr step = call.positional.size() > 2 ? toIndex(call.take(2)) : one;
  const bool isForward = sizes_.isNonNegative(step - one);
  if (!isForward && !sizes_.isNonNegative(zero - step - one))
    builder_.reject(translateMessage("python.range-step"), translateMessage("hint.constant-step"));
  const Expr span = isForward ? stop - start : start - stop,
             stride = isForward ? step : zero - step;
  return {
      .kind = Kind::Sequence,
      .length = stride == one ? span : makeCeilingDivide(span, stride),
      .getItem = [start, step](const Expr& position) { return makeValue(start + step * position); },
      .isParallel = call.name == "prange"};
}

std::optional<Value> Interpreter::callBuiltin(LibraryCall& call) {
  const std::string& name = call.name;
  if (isInWordList(name, "jit njit compile") && call.take(0).is(Kind::Function)) {
    Value function = call.take(0);
    function.text = call.path.substr(0, call.path.find('.'));
    function.range = builder_.currentRange;
    call.keywords.clear();
    return function;
  }
  if (call.path == "numba.prange" || call.path == "builtins.range") return makeRange(call);
  if (!call.path.starts_with("builtins.")) return std::nullopt;
  Value first = call.take(0);
  if (first.is(Kind::External)) return makeTextValue(Kind::External, name);
  if (name == "len")
    return makeValue(first.is(Kind::Tuple) ? makeConstant(std::ssize(first.items))
                                           : toSequence(first).length);
  if (isInWordList(name, "tuple list") && first.is(Kind::Tuple)) return first;
  if (name == "reversed") {
    Value sequence = toSequence(first);
    sequence.getItem = [inner = sequence](const Expr& position) {
      return inner.getItem(inner.length - makeConstant(1) - position);
    };
    return sequence;
  }
  if (name == "enumerate" || name == "zip") {
    std::vector<Value> parts{toSequence(first)};
    Expr length = parts[0].length;
    for (std::size_t i = 1; name == "zip" && i < call.positional.size(); ++i) {
      parts.push_back(toSequence(call.take(i)));
      if (!sizes_.unify(length, parts.back().length))
        length = makeExpr(Op::Min, {length, parts.back().length});
    }
    if (name == "enumerate")
      parts.insert(parts.begin(),
                   {.getItem = [](const Expr& position) { return makeValue(position); }});
    return Value{
        .kind = Kind::Sequence, .length = length, .getItem = [parts](const Expr& position) {
          Value tuple = makeTuple({});
          for (const Value& part : parts) tuple.items.push_back(part.getItem(position));
          return tuple;
        }};
  }
  if (isInWordList(name, "min max") && !first.is(Kind::Array)) {
    const Value values = call.takeRest(0, {});
    if (values.items.empty()) rejectValue(values, translateMessage("value.several-numbers"));
    Value result = values.items[0];
    for (std::size_t i = 1; i < values.items.size(); ++i)
      result = applyUfunc(findUfunc(name + "imum").value(), {result, values.items[i]});
    return result;
  }
  if (name == "complex") {
    const Value second = call.take(1);
    return makeValue(ScalarValue{.type = pythonComplexType,
                                 .operation = toNumber(first).operation,
                                 .imaginaryOperation = second.number.operation});
  }
  if (isInWordList(name, "int float"))
    return makeValue(
        scalars_.convert(toNumber(first), name == "int" ? pythonIntType : pythonFloatType));
  return std::nullopt;
}

} // namespace rafter::frontend::python
