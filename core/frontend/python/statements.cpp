#include "core/base/message.h"
#include "core/frontend/python/interpreter.h"
#include "core/kernel/lexer.h"

#include <algorithm>

namespace rafter::frontend::python {

std::set<std::string> listAssignedNames(const SyntaxNode& node, bool loopTargets) {
  std::set<std::string> names;
  const auto addTarget = [&](const SyntaxNode& target) {
    if (target.kind == "Name") names.insert(target.text);
    return isInWordList(target.kind, "Tuple List");
  };
  visitSyntax(node, [&](const SyntaxNode& statement) {
    for (const SyntaxNode& child : statement.children)
      if ((child.role == "target" || child.role == "targets") &&
          (statement.kind == "For") == loopTargets)
        visitSyntax(child, addTarget);
    return statement.kind != "FunctionDef" && statement.role != "value";
  });
  return names;
}

Interpreter::Flow Interpreter::executeBlock(const Statements& statements) {
  for (auto next = statements.begin(); next != statements.end();) {
    const SyntaxNode& statement = **next++;
    const std::size_t loopDepth = builder_.loops.size();
    builder_.currentRange = statement.range;
    try {
      if (execute(statement, isInWordList(statement.kind, "If With Try")
                                 ? Statements(next, statements.end())
                                 : Statements()) == Flow::Jump)
        return Flow::Jump;
    } catch (const InputError& error) {
      Diagnostic diagnostic = error.diagnostic();
      if (diagnostic.range.line == 0) diagnostic.range = statement.range;
      if (!isSetup_) throw InputError(diagnostic);
      builder_.loops.resize(loopDepth);
      for (const std::string& name : listAssignedNames(statement, false))
        if (statement.kind != "AugAssign" && statement.kind != "For")
          getLocals()[name] = {makeInvalidValue(diagnostic)};
    }
  }
  return Flow::Next;
}

Interpreter::Flow Interpreter::execute(const SyntaxNode& statement, const Statements& rest) {
  const std::string& kind = statement.kind;
  const ScopedValue depth(nestingDepth_, nestingDepth_ + 1);
  if (isInWordList(kind, "If With Try")) return executeIf(statement, rest);
  if (kind == "Continue") return Flow::Jump;
  if (kind == "Break") {
    if (dataBranchDepth_ == 0)
      builder_.reject(translateMessage("python.static-break"),
                      translateMessage("python.static-break-hint"));
    builder_.addAssumption(makeMessage("source.early-exit", {{"line", statement.range.line}}));
    return Flow::Jump;
  }
  if (kind == "Return") {
    if (builder_.loops.size() > frame_.loopDepth)
      builder_.reject(translateMessage("python.return-in-loop"),
                      translateMessage("python.return-in-loop-hint"));
    const SyntaxNode* result = statement.find("value");
    Value value = result ? storeExpressions(evaluate(*result)) : Value{};
    getLocals()[resultName] = {std::move(value)};
    return Flow::Jump;
  }
  if (kind == "Expr")
    storeExpressions(evaluate(statement.get("value")));
  else if (kind == "Assign" || kind == "AnnAssign")
    executeAssignment(statement);
  else if (kind == "AugAssign")
    executeAugmentedAssignment(statement);
  else if (kind == "For")
    executeForStatement(statement);
  else if (kind == "While")
    executeWhile(statement);
  else if (kind == "Import" || kind == "ImportFrom")
    executeImport(statement);
  else if (kind == "FunctionDef")
    getLocals()[statement.text] = {
        {.kind = Kind::Function, .definition = &statement, .closure = frame_.scope}};
  else if (kind == "ClassDef")
    getLocals()[statement.text] = {makeInvalidValue({.message = translateMessage("python.class"),
                                                     .hint = translateMessage("python.class-hint"),
                                                     .range = statement.range})};
  else if (!isInWordList(kind, "Pass Assert Delete"))
    builder_.reject(translateMessage("python.unsupported-statement", {{"kind", kind}}),
                    translateMessage("python.unsupported-statement-hint"));
  return Flow::Next;
}

void Interpreter::executeImport(const SyntaxNode& statement) {
  for (const SyntaxNode* name : statement.list("names")) {
    const SyntaxNode* alias = name->find("asname");
    const std::string root = name->text.substr(0, name->text.find('.'));
    const std::string path = statement.kind == "ImportFrom" ? statement.text + "." + name->text
                             : alias                        ? name->text
                                                            : root;
    getLocals()[alias ? alias->text : root] = {makeTextValue(Kind::Library, path)};
  }
}

void Interpreter::executeAssignment(const SyntaxNode& statement) {
  const SyntaxNode* valueNode = statement.find("value");
  if (valueNode == nullptr) return;
  bool isLiteral = builder_.loops.empty();
  visitSyntax(*valueNode, [&](const SyntaxNode& node) {
    isLiteral &= node.kind != "Name" || node.text == "int";
    return isLiteral;
  });
  Value value = evaluate(*valueNode);
  const Statements targets = statement.list(statement.kind == "Assign" ? "targets" : "target");
  if (targets.size() > 1 || value.is(Kind::Tuple)) value = storeExpressions(value);
  for (const SyntaxNode* target : targets) assignTarget(*target, value, isLiteral);
}

void Interpreter::executeAugmentedAssignment(const SyntaxNode& statement) {
  const SyntaxNode& target = statement.get("target");
  const bool isSubscript = target.kind == "Subscript";
  const Value base = isSubscript ? evaluate(target.get("value")) : Value{};
  const Value key = isSubscript ? evaluate(target.get("slice")) : Value{};
  builder_.currentRange = target.range;
  Value result = isSubscript ? getSubscript(base, key) : evaluate(target);
  const Value operand = evaluate(statement.get("value"));
  builder_.currentRange = statement.range;
  const auto ufunc = findUfunc(statement.text);
  if (ufunc && result.is(Kind::Array) && result.array->storage &&
      result.array->library != ArrayLibrary::Jax)
    result = applyUfunc(*ufunc, {result, operand}, result);
  else
    result = applyOperator(statement.text, {result, operand});
  if (isSubscript)
    assignSubscript(base, key, result, target.range);
  else
    assignTarget(target, result);
}

void Interpreter::assignTarget(const SyntaxNode& target, const Value& value, bool isLiteral) {
  if (target.kind == "Name") {
    const std::optional<Expr> index = value.is(Kind::Number) ? value.number.index : std::nullopt;
    const auto bindSize = [&](std::optional<std::int64_t> sourceValue) {
      const Expr size = sizes_.addNamedSize(target.text, sourceValue);
      if (!isSetup_) runPlan_.replaceLiterals(value, {size});
      bindName(target.text, makeValue(size));
    };
    if (index && isLiteral && index->kind == Op::Constant && value.number.type == pythonIntType &&
        (index->value > 1 || builder_.hasExplicitValue(target.text)))
      return bindSize(index->value);
    if (value.is(Kind::External) && value.text == "int") return bindSize(std::nullopt);
    if (index) sizes_.nameGuessedExtent(*index, target.text);
    return bindName(target.text, value);
  }
  if (target.kind == "Subscript") {
    const Value base = evaluate(target.get("value"));
    return assignSubscript(base, evaluate(target.get("slice")), value, target.range);
  }
  if (!isInWordList(target.kind, "Tuple List"))
    throw InputError(translateMessage("python.assignment-target"),
                     translateMessage("python.assignment-target-hint"), target.range);
  if (value.is(Kind::External)) {
    for (const SyntaxNode& element : target.children) assignTarget(element, value);
    return;
  }
  if (!value.is(Kind::Tuple)) rejectValue(value, translateMessage("value.tuple"));
  if (value.items.size() != target.children.size())
    builder_.reject(translateMessage("python.unpack", {{"values", value.items.size()},
                                                       {"targets", target.children.size()}}),
                    {});
  for (std::size_t i = 0; i < value.items.size(); ++i)
    assignTarget(target.children[i], value.items[i], isLiteral);
}

void Interpreter::assignSubscript(const Value& base, const Value& key, const Value& value,
                                  SourceRange range) {
  if (!base.is(Kind::Array)) rejectValue(base, translateMessage("value.array"));
  if (key.is(Kind::Array) && key.array->type == boolType) {
    if (!value.is(Kind::Number) || key.array->rank() != base.array->rank())
      builder_.reject(translateMessage("python.masked-assignment"),
                      translateMessage("python.where-hint"));
    const ArrayValue mask = arrays_.broadcast(*key.array, base.array->shape);
    return arrays_.assign(*base.array, toArray(value), &mask);
  }
  bool isScatter = false;
  ArrayValue target = indexArray(*base.array, key, isScatter);
  target.range = range;
  if (const ArrayValue source = toArray(value);
      source.rank() > target.rank() && !sizes_.isOne(source.shape[0]))
    reviseGuessedRank(*base.array, base.array->rank() + source.rank() - target.rank());
  arrays_.assign(target, toArray(value));
}

// An expression that gets a name, or that leaves a function, is stored in an array.
Value Interpreter::storeExpressions(Value value) {
  for (Value& item : value.items) item = storeExpressions(std::move(item));
  if (!value.is(Kind::Array)) return value;
  ArrayValue array = arrays_.materialize(*value.array);
  array.isTemporary = array.isFresh = false;
  return toValue(std::move(array));
}

void Interpreter::bindName(const std::string& name, Value value) {
  value = storeExpressions(std::move(value));
  if (value.is(Kind::Array))
    if (Array& array = builder_.nest.arrays[value.array->storage->array]; array.name.empty())
      array.name = name;
  Binding& binding = getLocals()[name];
  if (binding.variable >= 0 && value.is(Kind::Number)) {
    scalars_.writeVariable(binding.variable, value.number);
    for (const int part : {0, 1})
      builder_.nest.variables[binding.variable + part].scalar = value.number.type.getScalarType();
  } else {
    binding.variable = -1;
  }
  binding.value = std::move(value);
  binding.isStale = false;
}

Value Interpreter::readBinding(const Binding& binding) {
  if (binding.value.is(Kind::Array)) {
    ArrayValue array = *binding.value.array;
    array.range = builder_.currentRange;
    return toValue(std::move(array));
  }
  if (!binding.isStale) return binding.value;
  const ScalarValue number = scalars_.readVariable(binding.variable, binding.value.number.type);
  if (number.type == pythonIntType) carriedReads_.insert(number.operation);
  return makeValue(number);
}

Value Interpreter::lookUpName(const std::string& name) {
  for (const Scope* scope = frame_.scope.get(); scope != nullptr; scope = scope->parent.get())
    if (const auto found = scope->names.find(name); found != scope->names.end())
      return readBinding(found->second);
  if (name == "__name__") return makeTextValue(Kind::String, "__main__");
  if (const std::string path = findImplicitPath(name); !path.empty())
    return makeTextValue(Kind::Library, path);
  if (const auto all = globals_->names.find("*"); all != globals_->names.end()) {
    const std::string& path = all->second.value.text;
    return getAttribute(makeTextValue(Kind::Library, path.substr(0, path.size() - 2)), name);
  }
  builder_.reject(translateMessage("python.undefined-name", {{"name", name}}),
                  translateMessage("python.undefined-name-hint"));
}

} // namespace rafter::frontend::python
