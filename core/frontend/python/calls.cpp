#include "core/base/message.h"
#include "core/frontend/python/interpreter.h"
#include "core/kernel/lexer.h"

#include <algorithm>
#include <utility>

namespace rafter::frontend::python {
namespace {

// Input, output, timing and plotting, whose arguments are not evaluated.
bool isExternalFunction(const std::string& path) {
  const std::string root = path.substr(0, path.find('.')), name = path.substr(path.rfind('.') + 1);
  return isInWordList(root,
                      "time timeit datetime matplotlib pylab sys os argparse logging warnings") ||
         path.contains(".testing.") || path.starts_with("torch.cuda.") ||
         path.starts_with("jax.random.PRNGKey") ||
         isInWordList(
             name, "print str input open exit seed manual_seed save savez savetxt set_num_threads "
                   "set_printoptions device key");
}

} // namespace

Value LibraryCall::take(std::size_t position, std::string_view keywordNames) {
  if (position < positional.size()) {
    takenCount = std::max(takenCount, position + 1);
    return positional[position];
  }
  const auto found = std::ranges::find_if(
      keywords, [&](const auto& entry) { return isInWordList(entry.first, keywordNames); });
  return found == keywords.end() ? Value{} : keywords.extract(found).mapped();
}

Value LibraryCall::takeRest(std::size_t position, std::string_view keywordNames) {
  if (positional.size() <= position + 1) return take(position, keywordNames);
  takenCount = positional.size();
  return makeTuple({positional.begin() + static_cast<std::ptrdiff_t>(position), positional.end()});
}

void Interpreter::rejectValue(const Value& value, std::string_view expected) const {
  const std::array kindNames{makeMessage("value.none"),          makeMessage("value.ellipsis"),
                             makeMessage("value.number"),        makeMessage("value.array"),
                             makeMessage("value.tuple-or-list"), makeMessage("value.slice"),
                             makeMessage("value.string"),        makeMessage("value.type"),
                             makeMessage("value.library"),       makeMessage("value.method"),
                             makeMessage("value.function"),      makeMessage("value.range"),
                             makeMessage("value.external")};
  if (value.is(Kind::Invalid)) throw InputError(*value.error);
  const bool isNamed = value.is(Kind::Library) || value.is(Kind::Method);
  builder_.reject(
      translateMessage(
          "python.unexpected-value",
          {{"expected", expected},
           {"found", isNamed ? value.text
                             : formatMessage(kindNames[static_cast<std::size_t>(value.kind)])}}),
      translateMessage("python.unexpected-value-hint"));
}

Value Interpreter::toValue(ArrayValue array) {
  if (array.shape.empty()) return makeValue(arrays_.getElement(array, {}));
  return {.kind = Kind::Array, .array = std::make_shared<ArrayValue>(std::move(array))};
}

ArrayValue Interpreter::toArray(const Value& value) {
  if (value.is(Kind::Number)) return wrapScalar(value.number);
  if (!value.is(Kind::Array)) rejectValue(value, translateMessage("value.array-or-number"));
  return *value.array;
}

ScalarValue Interpreter::toNumber(const Value& value) {
  if (!value.is(Kind::Number)) rejectValue(value, translateMessage("value.single-number"));
  return value.number;
}

Expr Interpreter::toIndex(const Value& value) {
  if (!value.is(Kind::Number) || !value.number.type.isInteger() || !value.number.index)
    rejectValue(value, translateMessage("value.integer"));
  if (containsSymbolIf(*value.number.index, [this](const Expr& leaf) {
        return leaf.kind == Op::Data && carriedReads_.contains(leaf.value);
      }))
    builder_.reject(translateMessage("python.carried-index"),
                    translateMessage("python.carried-index-hint"));
  return *value.number.index;
}

std::int64_t Interpreter::toConstant(const Value& value) {
  const auto constant = builder_.evaluateAndRequireReparse(sizes_.resolve(toIndex(value)));
  if (!constant)
    builder_.reject(translateMessage("python.not-constant"),
                    translateMessage("python.not-constant-hint"));
  return *constant;
}

int Interpreter::toAxis(const Value& value, int rank) {
  const std::int64_t axis = toConstant(value);
  if (axis < -rank || axis >= rank)
    builder_.reject(translateMessage("python.axis-out-of-bounds", {{"axis", axis}, {"rank", rank}}),
                    {});
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::set<int> Interpreter::toAxes(const Value& value, int rank) {
  std::set<int> axes;
  if (value.is(Kind::None))
    axes.insert_range(makeRowMajorOrder(rank));
  else
    for (const Value& item : value.is(Kind::Tuple) ? value.items : std::vector{value})
      axes.insert(toAxis(item, rank));
  return axes;
}

DataType Interpreter::toType(const Value& value, DataType fallback, ArrayLibrary library) {
  if (value.is(Kind::None)) return resolveWeakType(fallback, library);
  if (value.is(Kind::Type)) return value.number.type;
  const auto type =
      findDataType(value.text.substr(value.text.rfind('.') + 1),
                   value.text.starts_with("torch") ? ArrayLibrary::Torch : ArrayLibrary::NumPy);
  if (!type) rejectValue(value, translateMessage("value.numeric-dtype"));
  return library == ArrayLibrary::Jax && value.text.starts_with("builtins") && *type != boolType
             ? DataType{type->category, type->bytes / 2}
             : *type;
}

Value Interpreter::storeResult(const ArrayValue& result, const Value& output) {
  if (output.is(Kind::None)) return toValue(arrays_.finishOperation(result));
  if (!output.is(Kind::Array)) rejectValue(output, translateMessage("value.output-array"));
  if (output.array->type.isInteger() && !result.type.isInteger())
    builder_.reject(translateMessage("python.cast", {{"source", result.type.getName()},
                                                     {"target", output.array->type.getName()}}),
                    translateMessage("python.cast-hint"));
  arrays_.assign(*output.array, result);
  return output;
}

Value Interpreter::evaluateCall(const SyntaxNode& node) {
  const Value callee = evaluate(node.get("func"));
  if (callee.is(Kind::External) || (callee.is(Kind::Library) && isExternalFunction(callee.text))) {
    if (isSetup_) // the kernel may be called only here: print(kernel(a))
      for (const SyntaxNode* argument : node.list("args")) {
        const Value value = evaluate(*argument);
        if (value.is(Kind::Function) && value.definition->kind == "Lambda") callFunction(value, {});
      }
    return {.kind = Kind::External};
  }
  if (!callee.is(Kind::Function) && !callee.is(Kind::Library) && !callee.is(Kind::Method))
    rejectValue(callee, translateMessage("value.function"));
  LibraryCall call;
  call.positional = callee.items;
  for (const SyntaxNode* argument : node.list("args")) {
    if (argument->kind != "Starred") {
      call.positional.push_back(evaluate(*argument));
      continue;
    }
    const Value items = evaluate(argument->get("value"));
    if (!items.is(Kind::Tuple)) rejectValue(items, translateMessage("value.tuple"));
    call.positional.append_range(items.items);
  }
  for (const SyntaxNode* keyword : node.list("keywords"))
    call.keywords[keyword->text] = evaluate(keyword->get("value"));
  if (callee.is(Kind::Function))
    return callFunction(callee, {std::move(call.positional), std::move(call.keywords)});
  call.path = callee.text;
  call.name = call.path.substr(call.path.rfind('.') + 1);
  call.isMethod = callee.is(Kind::Method);
  call.library = call.isMethod                    ? toArray(call.positional[0]).library
                 : call.path.starts_with("torch") ? ArrayLibrary::Torch
                 : call.path.starts_with("jax")   ? ArrayLibrary::Jax
                                                  : ArrayLibrary::NumPy;
  return callLibrary(std::move(call));
}

Value Interpreter::callLibrary(LibraryCall call) {
  const std::string root = call.path.substr(0, call.path.find('.'));
  const bool isKnown = call.isMethod ||
                       isInWordList(root, "numpy torch jax math cmath builtins numba") ||
                       call.path.starts_with("scipy.special");
  for (const auto lower :
       {&Interpreter::callBuiltin, &Interpreter::callCreation, &Interpreter::callConversion,
        &Interpreter::callView, &Interpreter::callRearrangement, &Interpreter::callUfunc,
        &Interpreter::callReduction, &Interpreter::callProduct, &Interpreter::callLayer}) {
    const std::optional<Value> result = isKnown ? (this->*lower)(call) : std::nullopt;
    if (!result) continue;
    for (const auto& entry : call.keywords)
      if (!isInWordList(entry.first, "device requires_grad casting pin_memory non_blocking"))
        builder_.reject(translateMessage("python.unsupported-argument",
                                         {{"argument", entry.first}, {"function", call.path}}),
                        translateMessage("hint.remove"));
    if (call.takenCount < call.positional.size())
      builder_.reject(translateMessage("python.too-many-library-arguments",
                                       {{"function", call.path},
                                        {"limit", call.takenCount},
                                        {"given", call.positional.size()}}),
                      {});
    return *result;
  }
  builder_.reject(translateMessage("python.unknown-work", {{"function", call.path}}),
                  translateMessage("python.unknown-work-hint"));
}

Value Interpreter::callFunction(const Value& function, CallArguments arguments) {
  const SyntaxNode& definition = *function.definition;
  for (Value& argument : arguments.positional) argument = storeExpressions(argument);
  for (auto& entry : arguments.keywords) entry.second = storeExpressions(entry.second);
  if (&definition == awaitedKernel_) throw KernelCallReached{function, std::move(arguments)};
  const bool isKernel = std::exchange(isEnteringKernel_, false);
  const SyntaxNode& signature = definition.get("args");
  if (signature.find("vararg") != nullptr || signature.find("kwarg") != nullptr)
    builder_.reject(translateMessage("python.variadic", {{"function", definition.text}}),
                    translateMessage("python.variadic-hint"));
  Statements parameters = signature.list("posonlyargs"), defaults = signature.list("defaults");
  parameters.append_range(signature.list("args"));
  if (arguments.positional.size() > parameters.size())
    builder_.reject(
        translateMessage("python.too-many-arguments", {{"function", definition.text},
                                                       {"expected", parameters.size()},
                                                       {"given", arguments.positional.size()}}),
        {});
  defaults.insert(defaults.begin(), parameters.size() - defaults.size(), nullptr);
  parameters.append_range(signature.list("kwonlyargs"));
  defaults.append_range(signature.list("kw_defaults"));

  CallFrame frame{std::make_shared<Scope>(), builder_.loops.size(),
                  frame_.isNumba || function.text == "numba"};
  frame.scope->parent = function.closure.expired() ? globals_ : function.closure.lock();
  bool isCompiled = !function.text.empty();
  for (const SyntaxNode* decorator : definition.list("decorator_list")) {
    const std::string path =
        getDottedName(decorator->kind == "Call" ? decorator->get("func") : *decorator);
    const std::string name = path.substr(path.rfind('.') + 1);
    if (isInWordList(name, "vectorize guvectorize stencil") || path.contains("cuda") ||
        path.contains("triton"))
      throw InputError(translateMessage("python.decorator", {{"decorator", path}}),
                       translateMessage("python.decorator-hint"), decorator->range);
    if (!isInWordList(name, "jit njit compile")) continue;
    isCompiled = true;
    frame.isNumba |= guessedLibrary_ == ArrayLibrary::NumPy;
  }
  const bool isNewlyFused = isCompiled && !arrays_.fuses;
  const ScopedValue fuses(arrays_.fuses, arrays_.fuses || isCompiled);
  const ScopedValue isNumba(arrays_.isNumba, frame.isNumba);
  frame.isCompiled = frame_.isCompiled || isCompiled;
  const ScopedValue callFrame(frame_, frame);
  const ScopedValue depth(nestingDepth_, nestingDepth_ + 8);
  if (isNewlyFused)
    builder_.addAssumption(makeMessage("python.compiled", {{"function", definition.text}}));
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::string& name = parameters[i]->text;
    Value argument;
    if (i < arguments.positional.size())
      argument = arguments.positional[i];
    else if (auto keyword = arguments.keywords.extract(name))
      argument = keyword.mapped();
    else if (defaults[i] != nullptr && defaults[i]->kind != "Missing")
      argument = evaluate(*defaults[i]);
    else
      builder_.reject(translateMessage("python.missing-argument",
                                       {{"function", definition.text}, {"argument", name}}),
                      {});
    if (argument.is(Kind::Number) && argument.number.type == pythonIntType &&
        builder_.loops.empty())
      argument.number.index = convertLiterals(
          argument, [&](const Expr& x) { return sizes_.convertArgument(x, name); })[0];
    if (isKernel)
      runPlan_.addKernelArgument(parameters[i]->role == "kwonlyargs" ? name : "", argument);
    bindName(name, argument);
  }
  if (!arguments.keywords.empty())
    builder_.reject(translateMessage("python.unexpected-keyword",
                                     {{"function", definition.text},
                                      {"keyword", arguments.keywords.begin()->first}}),
                    {});
  if (definition.kind == "Lambda") return storeExpressions(evaluate(definition.get("body")));
  const ScopedValue range(builder_.currentRange, builder_.currentRange);
  executeBlock(definition.list("body"));
  return readBinding(getLocals()[resultName]);
}

} // namespace rafter::frontend::python
