#include "core/frontend/python/python_frontend.h"

#include "core/base/integer_expression.h"
#include "core/base/message.h"
#include "core/frontend/nest/dead_code_elimination.h"
#include "core/frontend/python/interpreter.h"
#include "core/frontend/python/kernel_choice.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <format>

namespace rafter::frontend::python {

Interpreter::Interpreter(const KernelSource& source, const SyntaxNode& module, IrBuilder& builder,
                         std::vector<Diagnostic>& warnings, const RevisedRanks& revisedRanks)
    : source_(source), module_(module), builder_(builder), warnings_(warnings),
      revisedRanks_(revisedRanks), sizes_(builder), scalars_(builder, sizes_),
      arrays_(builder, sizes_, scalars_) {
  arrays_.fuses = source.fuse;
  visitSyntax(module, [this](const SyntaxNode& node) {
    if (node.kind == "Name" && node.text == "jnp") guessedLibrary_ = ArrayLibrary::Jax;
    if (node.text == "torch" || (node.kind == "Attribute" && node.get("value").text == "F"))
      guessedLibrary_ = ArrayLibrary::Torch;
    return true;
  });
  arrays_.isThreaded = guessedLibrary_ != ArrayLibrary::NumPy;
}

// KernelSource::types holds a type, and optionally the axes: "float32", "float32[:, :]", or
// "float32[]" for a scalar. `float`, `int` and `char` have the widths that they have in C.
Binding Interpreter::declareGuess(const std::string& name, NameGuess guess) {
  guess.isInteger |= guess.hasIntegerElements;
  DataType type =
      resolveWeakType(guess.isInteger ? pythonIntType : pythonFloatType, guessedLibrary_);
  bool isRankSettled = revisedRanks_.contains(name);
  if (isRankSettled) guess.rank = revisedRanks_.at(name);
  auto given = source_.types.find(name);
  if (given == source_.types.end() && !guess.isInteger) given = source_.types.find("*");
  if (given != source_.types.end()) {
    const std::string& text = given->second;
    const std::string typeName = text.substr(0, text.find('['));
    const auto found = findDataType(typeName == "char" ? "int8" : typeName, ArrayLibrary::Torch);
    if (!found)
      throw InputError(translateMessage("python.unknown-type", {{"type", text}, {"name", name}}),
                       translateMessage("python.unknown-type-hint"));
    type = *found;
    isRankSettled |= text.contains('[');
    if (text.contains('[')) guess.rank = static_cast<int>(std::ranges::count(text, ':'));
  }
  if (guess.rank == 0 && type.isInteger())
    return {makeValue(sizes_.addNamedSize(name, std::nullopt, Size::Origin::Parameter))};
  builder_.nest.inferredDeclarations.push_back({name, type.getName(), guess.rank});
  if (guess.rank == 0) {
    type.isWeak = type == float64Type;
    return {makeValue(ScalarValue{.type = type}), scalars_.addVariable(name, type), true};
  }
  Shape shape(static_cast<std::size_t>(guess.rank));
  std::ranges::generate(shape, [this] { return sizes_.addGuessedExtent(); });
  const ArrayValue array = arrays_.allocateInput(shape, type, guessedLibrary_);
  builder_.nest.arrays.back().name = name;
  if (!isRankSettled) guessedRanks_[array.storage->array] = name;
  return {toValue(array)};
}

// Does nothing unless `array` is the whole of a guessed array.
void Interpreter::reviseGuessedRank(const ArrayValue& array, int rank) const {
  if (!array.storage || rank == array.rank() || rank < 1) return;
  const auto found = guessedRanks_.find(array.storage->array);
  if (found != guessedRanks_.end() &&
      builder_.nest.arrays[found->first].extents.size() == array.shape.size())
    throw RankRevision{found->second, rank};
}

// A number that the setup computed becomes an input of the kernel.
void Interpreter::detachFromSetup(Value& value) {
  for (Value& item : value.items) detachFromSetup(item);
  const ScalarValue& number = value.number;
  if (value.is(Kind::Number) &&
      (number.operation >= 0 || (number.index && !dependsOnlyOnSizes(*number.index))))
    value.number = scalars_.emitUnknown(number.type);
  if (value.is(Kind::Array) && value.array->storage) {
    Array& array = builder_.nest.arrays[value.array->storage->array];
    array.storageKind = Array::StorageKind::Pointer;
    array.declaredInLoop = -1;
  }
}

void Interpreter::runSetup(const std::function<void()>& work) {
  {
    const ScopedValue setup(isSetup_, true);
    const ScopedValue hasExpression(hasArrayExpression_, false);
    const ScopedValue assumptions(builder_.nest.assumptions, {});
    const ScopedValue loops(builder_.loops, {});
    builder_.emitAndDiscard(work);
  }
  for (auto& entry : globals_->names) detachFromSetup(entry.second.value);
}

void Interpreter::skipStatement(const SyntaxNode& statement) {
  runSetup([&] { executeBlock({&statement}); });
  std::map<std::string, Value> bindings;
  for (const std::string& name : listAssignedNames(statement, false))
    if (globals_->names.contains(name)) bindings[name] = globals_->names.at(name).value;
  runPlan_.replaceStatement(statement, bindings);
}

void Interpreter::runKernelFunction(const SyntaxNode& kernel) {
  KernelCallReached call{{.kind = Kind::Function, .definition = &kernel}};
  bool isCalled = false;
  runSetup([&] {
    const ScopedValue awaited(awaitedKernel_, &kernel);
    try {
      executeBlock(module_.list("body"));
    } catch (const KernelCallReached& reached) {
      call = reached;
      isCalled = true;
    }
  });
  builder_.currentRange = {kernel.range.line, kernel.range.column, kernel.range.line,
                           kernel.range.column + 3};
  const SyntaxNode& signature = kernel.get("args");
  std::vector<std::string> names;
  for (const char* role : {"posonlyargs", "args"})
    for (const SyntaxNode* parameter : signature.list(role)) names.push_back(parameter->text);
  const auto guesses = guessNames(names, kernel, module_);
  const std::size_t requiredCount = names.size() - signature.list("defaults").size();
  if (!isCalled) call.arguments.positional.resize(requiredCount);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto keyword = call.arguments.keywords.find(names[i]);
    if (i >= call.arguments.positional.size() && keyword == call.arguments.keywords.end()) continue;
    Value& argument =
        i < call.arguments.positional.size() ? call.arguments.positional[i] : keyword->second;
    detachFromSetup(argument);
    if (argument.is(Kind::Invalid)) {
      warnings_.push_back(*argument.error);
      warnings_.back().severity = Severity::Warning;
      warnings_.back().message = translateMessage(
          "python.guessed-argument", {{"name", names[i]}, {"reason", argument.error->message}});
    }
    if (!isCalled || argument.is(Kind::Invalid) || argument.is(Kind::External))
      argument = readBinding(declareGuess(names[i], guesses.at(names[i])));
  }
  for (const auto& [name, binding] : globals_->names) runPlan_.bindGlobal(name, binding.value);
  runPlan_.setKernelCall(call.function);
  isEnteringKernel_ = true;
  callFunction(call.function, std::move(call.arguments));
  builder_.nest.function = kernel.text;
}

void Interpreter::run(const SyntaxNode* kernel) {
  if (kernel != nullptr) {
    runKernelFunction(*kernel);
    return finishNest();
  }
  const std::vector<std::string> freeNames = listFreeNames(module_);
  const auto guesses = guessNames(freeNames, module_, module_);
  for (const std::string& name : freeNames) {
    globals_->names[name] = declareGuess(name, guesses.at(name));
    runPlan_.bindGlobal(name, globals_->names[name].value);
  }
  for (const SyntaxNode* statement : module_.list("body")) {
    const SyntaxNode* value = statement->find("value");
    const bool isSetupCall = value != nullptr && value->kind == "Call" &&
                             isSetupFunction(getDottedName(value->get("func")));
    if (source_.lines ? source_.lines->overlaps({statement->range.line, statement->range.endLine})
                      : !isSetupCall)
      executeBlock({statement});
    else
      skipStatement(*statement);
  }
  builder_.nest.function = "module";
  finishNest();
}

void Interpreter::finishNest() {
  LoopNest& nest = builder_.nest;
  if (!hasFlopsOrAccesses(nest.body))
    throw InputError(translateMessage("python.nothing-to-count"),
                     translateMessage("python.nothing-to-count-hint"));
  nest.language = Language::Python;
  nest.wrappedSource = source_.text;
  runPlan_.finish(module_);
  sizes_.finishNest();
  std::map<std::string, int> nameCounts;
  for (Array& array : nest.arrays) {
    if (array.name.empty()) array.name = "temporary";
    if (const int count = ++nameCounts[array.name]; count > 1)
      array.name += std::format("_{}", count);
  }
  transformNodes(nest.body, [&](Node& node) {
    if (auto* operation = std::get_if<Operation>(&node); operation && operation->access)
      operation->text = nest.arrays[operation->access->array].name;
    if (const auto* loop = std::get_if<Loop>(&node);
        loop && source_.fuse &&
        (loop->runtime == LoopRuntime::FusedNumPy || loop->runtime == LoopRuntime::ThreadedLibrary))
      nest.driver.rejection = {.message = translateMessage("python.fused-run"),
                               .hint = translateMessage("python.fused-run-hint")};
  });
  if (hasArrayExpression_)
    nest.assumptions.push_back(makeMessage(source_.fuse ? "python.fused" : "python.unfused"));
  std::vector<Message> declarations;
  for (const InferredDeclaration& declaration : nest.inferredDeclarations) {
    std::string name = declaration.name;
    for (int axis = 0; axis < declaration.dimensions; ++axis) name += axis == 0 ? "[:" : ", :";
    if (declaration.dimensions > 0) name += ']';
    declarations.push_back(
        makeMessage("source.declaration", {{"type", declaration.type}, {"names", name}}));
  }
  if (!declarations.empty())
    nest.assumptions.push_back(
        makeMessage("source.inferred-declarations", {{"declarations", declarations}}));
}

namespace {

LoopNest interpretModule(const KernelSource& source, const SyntaxNode& module,
                         const SyntaxNode* kernel, const SizeOverrides& explicitSizes,
                         std::vector<Diagnostic>& warnings) {
  const SizeOverrides noSizes;
  for (RevisedRanks ranks;;) { // each name is revised at most once
    IrBuilder builder(explicitSizes, noSizes);
    try {
      Interpreter(source, module, builder, warnings, ranks).run(kernel);
      return std::move(builder.nest);
    } catch (const RankRevision& revision) {
      ranks[revision.name] = revision.rank;
      warnings.clear();
    }
  }
}

} // namespace

ParseResult parsePython(const KernelSource& source) {
  ParseResult result;
  SizeOverrides explicitSizes;
  try {
    for (const auto& [name, text] : source.defines) {
      const auto value = parseIntegerExpression(text);
      if (!value)
        throw InputError(
            translateMessage("python.invalid-define", {{"name", name},
                                                       {"value", std::format("{:.60}", text)},
                                                       {"reason", value.error()}}),
            translateMessage("python.invalid-define-hint"));
      explicitSizes[name] = *value;
    }
    const SyntaxNode module = parseSyntaxTree(source.text);
    const SyntaxNode* kernel = chooseKernel(module, source, result);
    LoopNest nest = interpretModule(source, module, kernel, explicitSizes, result.diagnostics);
    if (kernel != nullptr && source.function.empty() && !source.lines &&
        result.functions.size() > 1)
      nest.assumptions.insert(
          nest.assumptions.begin(),
          makeMessage("source.selected-function",
                      {{"count", result.functions.size()}, {"function", kernel->text}}));
    for (const auto& entry : explicitSizes)
      if (std::ranges::count(nest.sizes, entry.first, &Size::name) == 0)
        result.diagnostics.push_back(
            {.message = translateMessage("define.unknown-size", {{"name", entry.first}}),
             .hint = translateMessage("define.spelling-hint"),
             .severity = Severity::Warning});
    result.nest = std::move(nest);
  } catch (const InputError& error) {
    result.diagnostics = {error.diagnostic()};
  }
  return result;
}

} // namespace rafter::frontend::python
