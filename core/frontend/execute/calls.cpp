#include "core/base/message.h"
#include "core/frontend/execute/mdspan.h"
#include "core/frontend/execute/ranges.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <algorithm>
#include <utility>

namespace rafter::frontend {
namespace {

bool ownsMemory(const SourceType& type) {
  if (!type.is(SourceType::Kind::Record)) return type.ownsElements() && !type.getFixedLength();
  return std::ranges::any_of(type.getFields(),
                             [](const RecordField& field) { return ownsMemory(field.type); });
}

bool isLambda(const FunctionInfo& function) {
  return function.name == "operator()" &&
         getCursorName(clang_getCursorSemanticParent(function.cursor)).starts_with("(lambda");
}

// Whether a SYCL kernel has the attribute [[intel::kernel_args_restrict]].
bool restrictsKernelArguments(const TranslationUnit& unit, const FunctionInfo& function) {
  if (function.name != "operator()") return false;
  const TokenLocation brace = unit.findSpellingToken(clang_getCursorLocation(function.body.cursor));
  for (std::size_t i = brace.index; i > 0 && !isInWordList(brace.tokens[i - 1].text, "; { }"); --i)
    if (brace.tokens[i - 1] == "kernel_args_restrict") return true;
  return false;
}

} // namespace

SymbolicExecutor::EvalResult
SymbolicExecutor::executeFunction(const FunctionInfo& function,
                                  const std::vector<EvalResult>& arguments,
                                  std::optional<Lvalue> self) {
  if (std::ranges::count(frames_, &function, &CallFrame::function) > 0)
    builder_.reject(translateMessage("c.recursion", {{"function", function.name}}),
                    translateMessage("c.recursion-hint"));
  if (frames_.size() > 50)
    builder_.reject(translateMessage("c.call-depth", {{"function", function.name}}),
                    translateMessage("c.call-depth-hint"));
  const SourceRange range = builder_.currentRange;
  for (std::size_t i = 0; i < arguments.size() && i < function.parameters.size(); ++i)
    bindDeclaration(function.parameters[i], arguments[i]);

  const SourceType type = SourceType::fromClang(clang_getCursorResultType(function.cursor));
  CallFrame frame{&function, std::move(self)};
  frame.result = memory_.declareVariable(
      {.name = function.name + "()", .type = type.isReference ? SourceType{} : type});
  frame.result.type = type;
  frame.pendingJumpSlot =
      variables_.declare({.name = "returned",
                          .type = SourceType::makeNumeric(ScalarType::Integer),
                          .initial = SymbolicValue::makeInteger(makeConstant(0))});
  frames_.push_back(frame);
  const bool wasInTest = std::exchange(isInLoopTest_, false);
  const std::string outerName = std::exchange(assignedName_, {});
  if (function.cursor.kind == CXCursor_Constructor)
    for (const RecordField& field : frame.self->type.getFields()) initializeField(function, field);
  const auto exchangeCaptures = [&] {
    const auto copies = captures_.find(clang_getCursorSemanticParent(function.cursor));
    if (copies == captures_.end()) return;
    for (auto& [declaration, copy] : copies->second) std::swap(bindings_[declaration], copy);
  };
  if (!function.setup.empty()) {
    isInSetup_ = true;
    builder_.emitAndDiscard([&] { executeStatements({function.setup}); });
    isInSetup_ = false;
    variables_.state.firstReads.clear();
    variables_.state.firstLoads.clear();
  }
  exchangeCaptures();
  executeStatements({std::span(&function.body, 1)});
  exchangeCaptures();
  if (restrictsKernelArguments(program_.unit(), function))
    for (Array& array : builder_.nest.arrays) array.mayAlias = false;
  assignedName_ = outerName;
  isInLoopTest_ = wasInTest;
  frames_.pop_back();
  builder_.currentRange = range;
  if (&function == kernel_) return {};
  if (type.isReference)
    return memory_.dereference(variables_.read(frame.result.address.slot), type);
  return memory_.read(frame.result);
}

void SymbolicExecutor::initializeField(const FunctionInfo& constructor, const RecordField& field) {
  const auto given = std::ranges::find(constructor.initializers, field.name,
                                       &std::pair<std::string, AstNode>::first);
  assignedName_ = field.name;
  if (given == constructor.initializers.end())
    return applyDefaultInitializer(*frames_.back().self, field);
  if (field.type.isReference)
    reject(given->second, translateMessage("c.reference-member", {{"name", field.name}}),
           translateMessage("c.reference-member-hint"));
  memory_.write(memory_.getMemberLvalue(*frames_.back().self, field),
                evaluateAs(given->second, field.type));
}

// The value after = in the field's declaration.
void SymbolicExecutor::applyDefaultInitializer(const Lvalue& object, const RecordField& field) {
  if (!field.type.isNumber()) return;
  for (const AstNode& value : program_.getVariableNode(field.declaration).children)
    memory_.write(memory_.getMemberLvalue(object, field), evaluateAs(value, field.type));
}

SymbolicExecutor::EvalResult SymbolicExecutor::inlineCall(const FunctionInfo& function,
                                                          ArgumentNodes arguments,
                                                          std::optional<Lvalue> self) {
  const SourceRange range = builder_.currentRange;
  std::vector<EvalResult> given;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool hasParameter = i < function.parameters.size();
    const SourceType type = hasParameter
                                ? SourceType::fromClang(clang_getCursorType(function.parameters[i]))
                                : SourceType{};
    const bool isDefault = arguments[i].is(CXCursor_UnexposedExpr) && arguments[i].children.empty();
    const auto& fallback = isDefault && hasParameter
                               ? program_.getVariableNode(function.parameters[i]).children
                               : arguments[i].children;
    const AstNode& argument = isDefault && !fallback.empty() ? fallback.back() : arguments[i];
    if (!type.isReference)
      given.emplace_back(evaluateAs(argument, type));
    else if (clang_isConstQualifiedType(type.clangType) != 0 || type.hasFields())
      given.push_back(evaluate(argument));
    else
      given.emplace_back(evaluateAssignmentTarget(argument));
  }
  builder_.currentRange = range;
  return executeFunction(function, given, std::move(self));
}

Lvalue SymbolicExecutor::evaluateCallObject(const AstNode& call) {
  if (!call.hasObject) {
    if (!frames_.back().self)
      reject(call, translateMessage("c.missing-object", {{"function", call.name}}),
             translateMessage("c.missing-object-hint"));
    return *frames_.back().self;
  }
  const AstNode& object = call[0];
  return object.type.clangType.kind == CXType_Pointer
             ? memory_.dereference(evaluateRvalue(object), object.type.getElementType())
             : evaluateLvalue(object);
}

// Null unless the variable `pointer` is known to point to a function with a body.
const FunctionInfo* SymbolicExecutor::findPointerTarget(CXCursor pointer) {
  if (pointer.kind != CXCursor_VarDecl && pointer.kind != CXCursor_ParmDecl) return nullptr;
  SymbolicValue value;
  const auto bound = bindings_.find(pointer);
  const bool isVariable = bound != bindings_.end() && bound->second.isVariable();
  if (isVariable) value = memory_.read(bound->second);
  const bool isExternal =
      isVariable ? variables_[bound->second.address.slot].isExternal : bound == bindings_.end();
  if (const AstNode* source = program_.findSingleAssignedValue(pointer);
      !value.function && isExternal && source != nullptr)
    builder_.emitAndDiscard([&] { value = evaluateRvalue(*source); });
  const FunctionInfo* target = value.function ? program_.findDefinition(*value.function) : nullptr;
  if (target != nullptr && (isExternal || kernel_ == nullptr || kernel_->isRegion))
    builder_.addAssumption(
        makeMessage("source.pointer-target",
                    {{"pointer", getCursorName(pointer)}, {"function", target->name}}));
  return target;
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateConstructor(const AstNode& node) {
  const SourceType& type = node.type;
  if (type.is(SourceType::Kind::Container)) return makeContainer(node);
  if (const FunctionInfo* constructor = program_.findDefinition(node.declaration);
      constructor != nullptr && clang_CXXMethod_isDefaulted(node.declaration) == 0) {
    const Lvalue object = memory_.declareVariable(
        {.name = assignedName_.empty() ? "temporary" : assignedName_, .type = type});
    inlineCall(*constructor, node.children, object);
    return memory_.read(object);
  }
  const bool copies = node.children.size() == 1 && node[0].type.kind == type.kind;
  if (copies && clang_CXXConstructor_isCopyConstructor(node.declaration) != 0 && ownsMemory(type))
    reject(node, translateMessage("c.copy-constructor", {{"type", type.getSpelling()}}),
           translateMessage("c.copy-constructor-hint"));
  if (copies) return evaluateRvalue(node[0]);
  if (type.is(SourceType::Kind::Vector) && node.children.empty())
    return SymbolicValue::makeLiteral();
  if (!type.hasFields()) {
    if (node.children.size() == 1 &&
        node[0].ignoreParenImpCasts().type.is(SourceType::Kind::Integer))
      return evaluateRvalue(node[0].ignoreParenImpCasts());
    return evaluateExternalCall(node);
  }
  if (!isFromLibrary(node.declaration)) {
    if (!node.children.empty())
      reject(node, translateMessage("c.undefined-constructor", {{"type", node.name}}),
             translateMessage("c.undefined-constructor-hint"));
    const Lvalue object = memory_.declareVariable({.name = assignedName_, .type = type});
    bool hasDefaults = false;
    for (const RecordField& field : type.getFields()) {
      hasDefaults |=
          field.type.isNumber() && !program_.getVariableNode(field.declaration).children.empty();
      applyDefaultInitializer(object, field);
    }
    return hasDefaults ? memory_.read(object) : SymbolicValue{};
  }
  SymbolicValue aggregate = arithmetic_.makeZero(type);
  for (std::size_t i = 0; i < node.children.size() && i < aggregate.fields.size(); ++i) {
    aggregate.fields[i] = evaluateRvalue(node[i]);
    aggregate.isLiteral &= aggregate.fields[i].isLiteral;
  }
  return aggregate;
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateLibraryOperator(const AstNode& node) {
  const std::string name = node.name.substr(std::string_view("operator").size());
  if (name == "[]") return evaluateSubscript(node);
  if (name == "->") return evaluateRvalue(node[0]);
  if (name == "++" || name == "--") return evaluateIncrement(node, name, node.children.size() == 2);
  if (name == "=" && ownsMemory(node[0].type))
    reject(node, translateMessage("c.copy-assignment", {{"type", node[0].type.getSpelling()}}),
           translateMessage("c.copy-assignment-hint"));
  return node.children.size() == 1 ? evaluateUnary(node, name) : evaluateBinary(node, name);
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateCall(const AstNode& node) {
  const CXCursor callee = node.declaration;
  if (isInWordList(node.name, "__syncthreads __syncwarp sync barrier group_barrier"))
    ++builder_.barrierCount;
  if (auto result = Mdspans(*this).evaluateCall(node)) return std::move(*result);
  if (auto result = RangeLowering(*this).evaluateCall(node)) return std::move(*result);
  if (callee.kind == CXCursor_Constructor) return evaluateConstructor(node);
  if (clang_Cursor_isNull(callee) != 0 && node.children.empty())
    return arithmetic_.makeZero(node.type);
  if (const FunctionInfo* target = findPointerTarget(callee)) {
    enterNode(node);
    return inlineCall(*target, node.children, std::nullopt);
  }
  const bool isMethod =
      callee.kind == CXCursor_CXXMethod || callee.kind == CXCursor_ConversionFunction;
  if (!isMethod && callee.kind != CXCursor_FunctionDecl)
    reject(node, translateMessage("c.indirect-call", {{"call", quoteSource(node)}}),
           translateMessage("c.indirect-call-hint"));
  if (clang_CXXMethod_isVirtual(callee) != 0 && !isFromLibrary(callee))
    reject(node, translateMessage("c.virtual-call", {{"function", node.name}}),
           translateMessage("c.virtual-call-hint"));
  const bool isDefaulted =
      isMethod && clang_CXXMethod_isDefaulted(callee) != 0 && node.name == "operator=";
  if (const FunctionInfo* function = isDefaulted ? nullptr : program_.findDefinition(callee)) {
    std::optional<Lvalue> self;
    const CXCursor closure = clang_getCursorSemanticParent(function->cursor);
    if (isMethod && clang_CXXMethod_isStatic(callee) == 0)
      self = !isLambda(*function)                 ? evaluateCallObject(node)
             : capturedObjects_.contains(closure) ? capturedObjects_.at(closure)
                                                  : frames_.back().self;
    enterNode(node);
    EvalResult result =
        inlineCall(*function, std::span(node.children).subspan(node.hasObject), self);
    if (result.lvalue) result.lvalue = attachSourceText(*result.lvalue, node);
    return result;
  }

  SourceType objectType = node.children.empty() ? SourceType{} : node[0].type;
  if (node.hasObject && objectType.clangType.kind == CXType_Pointer)
    objectType = objectType.getElementType();
  if (objectType.is(SourceType::Kind::Container) &&
      (node.hasObject || isInWordList(node.name, "begin end size ssize data")))
    return evaluateContainerMethod(node, node.hasObject ? evaluateCallObject(node)
                                                        : evaluateLvalue(node[0]));
  if (node.name.starts_with("operator") && !node.name.starts_with("operator ") &&
      node.name != "operator()") {
    const bool isOrdering =
        !node.children.empty() && node[0].ignoreParenImpCasts().name == "operator<=>";
    if (isOrdering)
      return arithmetic_.emitComparison(
          node.name.substr(8), SourceType::makeNumeric(ScalarType::Integer),
          evaluateRvalue(node[0].ignoreParenImpCasts()), SymbolicValue::makeInteger({}));
    if (!objectType.is(SourceType::Kind::Other) &&
        (!node.type.is(SourceType::Kind::Other) || node.name == "operator<=>"))
      return evaluateLibraryOperator(node);
  }
  if (auto value = evaluateNarrowFormatCall(node)) return std::move(*value);
  if (auto value = evaluateWarpMatrixCall(node)) return std::move(*value);
  if (auto result = evaluateDeviceCall(node)) return std::move(*result);
  if (auto result = evaluateIntrinsic(node)) return std::move(*result);
  if (auto value = evaluateMathCall(node)) return std::move(*value);
  if (auto value = evaluateMemoryCall(node)) return std::move(*value);
  if (isInWordList(node.name,
                   "move forward __builtin_expect __builtin_assume_aligned assume_aligned") &&
      node.children.size() <= 3 && (node.name != "move" || node.children.size() == 1))
    return evaluate(node[0]);
  return evaluateExternalCall(node);
}

} // namespace rafter::frontend
