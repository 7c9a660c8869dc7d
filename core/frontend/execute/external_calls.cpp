#include "core/base/message.h"
#include "core/frontend/execute/symbolic_executor.h"
#include "core/frontend/outline/file_outline.h"
#include "core/frontend/text/prelude.h"

#include <algorithm>
#include <array>
#include <cctype>

// Calls of functions that have no body here: output, timers, random numbers and unknown functions.
namespace rafter::frontend {
namespace {

// These functions take a pointer, and do none of the kernel's work.
constexpr std::string_view ignoredFunctions =
    "printf fprintf sprintf snprintf puts fputs perror fflush fopen fclose free aligned_free "
    "_mm_free gettimeofday clock_gettime timespec_get time getrusage cudaFree __builtin_prefetch "
    "prefetch _mm_prefetch __builtin_assume rand_r omp_free omp_init_lock omp_init_lock_with_hint "
    "omp_set_lock omp_test_lock omp_unset_lock omp_destroy_lock omp_init_nest_lock "
    "omp_init_nest_lock_with_hint omp_set_nest_lock omp_test_nest_lock omp_unset_nest_lock "
    "omp_destroy_nest_lock omp_init_allocator";

bool isCharacterArray(const SourceType& type) {
  return type.hasElements() && isInWordList(takeClangString(clang_getTypeKindSpelling(
                                                type.getInnermostType().clangType.kind)),
                                            "Char_S Char_U");
}

// Clocks, streams, strings and random numbers hold none of the kernel's data.
bool mayContainKernelData(const SourceType& type) {
  if (!type.is(SourceType::Kind::Other) || type.clangType.kind != CXType_Record) return false;
  const std::string spelling = type.getSpelling();
  constexpr std::array excludedNames{
      "chrono::",      "stream",    "ios",       "string", "allocator", "_distribution", "_engine",
      "random_device", "std::_Set", "__cmp_cat", "_error", "exception", "_argument"};
  const std::string_view outermost = std::string_view(spelling).substr(0, spelling.find('<'));
  return std::ranges::none_of(excludedNames,
                              [&](auto part) { return outermost.find(part) != std::string::npos; });
}

bool nameContainsAny(std::string name, std::initializer_list<std::string_view> parts) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return std::ranges::any_of(parts, [&](std::string_view part) { return name.contains(part); });
}

bool advancesGenerator(const AstNode& call) {
  if (call.name != "operator()")
    return isInWordList(call.name, "rand random drand48 lrand48 mrand48 rand_r erand48");
  return std::ranges::any_of(call.children, [](const AstNode& argument) {
    const std::string type = argument.ignoreParenImpCasts().type.getLibraryName();
    return type.ends_with("_engine") || type == "random_device";
  });
}

// Communication, transfers and timers do no arithmetic, so they may be skipped inside a loop too.
bool doesNoArithmetic(const AstNode& call) {
  for (const std::string_view prefix : {"MPI_", "likwid_", "PAPI_", "nvtx", "roctx"})
    if (call.name.starts_with(prefix)) return true;
  if (isRuntimeName(call.name)) return true;
  const auto isData = [](const AstNode& argument) {
    return argument.type.getInnermostType().scalar != ScalarType::Integer;
  };
  if (std::ranges::any_of(call.children, isData)) return false;
  // Not timestep(), advance_time(&grid) or second_derivative(i).
  const bool readsClock = call.children.empty() && call.type.isNumber() &&
                          nameContainsAny(call.name, {"time", "second", "tick"}) &&
                          !nameContainsAny(call.name, {"step"});
  return readsClock || nameContainsAny(call.name, {"timer", "timing", "timestamp", "wtime",
                                                   "walltime", "wall_time", "clock", "barrier"});
}

bool mayWriteGlobals(const AstNode& call) {
  return call.is(CXCursor_CallExpr) && call.declaration.kind == CXCursor_FunctionDecl &&
         !isFromLibrary(call.declaration) && !doesNoArithmetic(call) &&
         !isInWordList(call.name, ignoredFunctions) &&
         clang_Cursor_isNull(clang_getCursorDefinition(call.declaration)) != 0;
}

// A numerical library does the real work of its caller, so its calls are never skipped.
bool isNumericalLibraryCall(const AstNode& call) {
  return nameContainsAny(call.name, {"blas", "lapack", "fftw", "cufft", "gemm", "gemv"});
}

bool passesCallable(ProgramInfo& program, const AstNode& argument) {
  return argument.containsNodeIf([](const AstNode& x) { return x.is(CXCursor_LambdaExpr); }) ||
         (argument.ignoreParenImpCasts().is(CXCursor_DeclRefExpr) &&
          program.findDefinition(argument.ignoreParenImpCasts().declaration) != nullptr);
}

bool passesArray(const AstNode& argument) {
  const AstNode* inner = &argument.ignoreParenImpCasts();
  while (inner->is(CXCursor_CStyleCastExpr)) inner = &inner->children.back().ignoreParenImpCasts();
  return argument.type.hasElements() && !isCharacterArray(argument.type) &&
         !inner->is(CXCursor_IntegerLiteral) && !inner->is(CXCursor_GNUNullExpr) &&
         !inner->is(CXCursor_CXXNullPtrLiteralExpr) &&
         argument.type.getElementType().clangType.kind != CXType_FunctionProto;
}

// True for an argument p through which the callee may write a local integer or struct.
bool isMutablePointerVariable(const AstNode& argument) {
  const AstNode& variable = argument.ignoreParenImpCasts();
  return variable.is(CXCursor_DeclRefExpr) && variable.type.is(SourceType::Kind::Pointer) &&
         argument.type.is(SourceType::Kind::Pointer) &&
         clang_isConstQualifiedType(clang_getPointeeType(argument.type.clangType)) == 0 &&
         (variable.type.getElementType().is(SourceType::Kind::Integer) ||
          variable.type.getElementType().hasFields());
}

// The x of an argument &x or (void **)&x, or an argument that binds to a non-const reference.
const AstNode* findOutputArgument(const AstNode& argument) {
  if (argument.is(CXCursor_DeclRefExpr) || argument.is(CXCursor_MemberRefExpr))
    return clang_isConstQualifiedType(argument.type.clangType) == 0 ? &argument : nullptr;
  if (!argument.type.is(SourceType::Kind::Pointer) ||
      clang_isConstQualifiedType(argument.type.getElementType().clangType) != 0)
    return nullptr;
  const AstNode* inner = &argument.ignoreParenImpCasts();
  if (inner->is(CXCursor_CStyleCastExpr) || inner->is(CXCursor_CXXReinterpretCastExpr))
    inner = &inner->children.back().ignoreParenImpCasts();
  return inner->is(CXCursor_UnaryOperator) && inner->name == "&" ? &(*inner)[0] : nullptr;
}

} // namespace

// An unknown function may have written `target`. Arrays hold unknown data anyway.
void SymbolicExecutor::overwriteWithUnknown(const Lvalue& target) {
  if (!target.isVariable()) return;
  // A parameter or a global that the kernel has not assigned is unknown already.
  if (const int slot = target.address.slot;
      variables_[slot].isExternal && !variables_.state.values.contains(slot))
    return;
  if (target.type.isNumber())
    memory_.write(target, arithmetic_.emitOperation(Operation::Kind::Convert, target.type, {}));
  else if (target.type.hasFields())
    for (const RecordField& field : target.type.getFields())
      overwriteWithUnknown(memory_.getMemberLvalue(target, field));
  else if (target.type.is(SourceType::Kind::Pointer) && !memory_.read(target).isInArray())
    memory_.write(target, {.kind = SymbolicValue::Kind::NewAllocation});
  else if (target.type.ownsElements() && !target.type.getFixedLength() &&
           memory_.getContainerLength(target) == makeConstant(0))
    variables_.write(memory_.getLengthSlot(target.address.slot),
                     arithmetic_.emitOperation(Operation::Kind::Convert, SourceType{}, {}));
}

bool SymbolicExecutor::isWritableGlobal(CXCursor declaration) {
  return declaration.kind == CXCursor_VarDecl &&
         clang_getCursorLinkage(declaration) == CXLinkage_External &&
         clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(declaration))) == 0;
}

// An integer that had a positive value becomes a size without one. Any other becomes data.
void SymbolicExecutor::invalidateGlobalSlot(int slot) {
  for (const auto& member : variables_[slot].members) invalidateGlobalSlot(member.second);
  const VariableSlot& variable = variables_[slot];
  const SymbolicValue value = variables_.getValue(slot);
  if (!variable.type.is(SourceType::Kind::Integer) || !value.isSymbolic()) return;
  const auto number = builder_.evaluateWithSourceSizes(*value.index);
  const bool isSize = value.index->kind == Op::Size;
  if (isSize && (!number || builder_.hasExplicitValue(variable.name))) return;
  // The kernel is translated again, so that the earlier value does not take the size's name.
  if (number > 0 && variables_.dataSizes.insert(variable.name).second && isSize)
    builder_.reject(translateMessage("c.size-unknown-after-call", {{"name", variable.name}}),
                    translateMessage("c.size-unknown-after-call-hint"));
  variables_.write(slot, arithmetic_.emitOperation(Operation::Kind::Convert, variable.type, {}));
}

void SymbolicExecutor::invalidateGlobals() {
  areGlobalsUnknown_ = true;
  std::set<int> slots;
  for (const auto& [declaration, lvalue] : bindings_)
    if (lvalue.isVariable() && isWritableGlobal(declaration)) slots.insert(lvalue.address.slot);
  for (const int slot : slots) invalidateGlobalSlot(slot);
}

void SymbolicExecutor::findUnknownCallBefore(const FunctionInfo& region) {
  const TextPosition start = getStart(region.body[0].range);
  for (const FunctionInfo* function : program_.getAllDefinitions())
    if (CursorEqual{}(function->cursor, region.cursor))
      areGlobalsUnknown_ = function->body.containsNodeIf(
          [&](const AstNode& x) { return getStart(x.range) < start && mayWriteGlobals(x); });
}

// Rejects the call with `message` and `hint` if a loop depends on it.
SymbolicExecutor::EvalResult SymbolicExecutor::skipUnknownCall(const AstNode& node,
                                                               const std::string& message,
                                                               const std::string& hint) {
  const auto isCallable = [&](const AstNode& x) { return passesCallable(program_, x); };
  if ((builder_.isInLoop() && !doesNoArithmetic(node)) || isNumericalLibraryCall(node) ||
      std::ranges::any_of(node.children, isCallable))
    reject(node, message, hint);
  enterNode(node);
  if (!skippedCallError_)
    skippedCallError_ = InputError(message, hint, builder_.currentRange).diagnostic();
  builder_.addAssumption(makeMessage("source.unknown-call", {{"function", node.name}}));
  for (const AstNode& argument : node.children) {
    const AstNode* output = findOutputArgument(argument);
    const auto isInlined = [&](const AstNode& x) {
      return x.is(CXCursor_CallExpr) && program_.findDefinition(x.declaration) != nullptr;
    };
    if (output == nullptr && isMutablePointerVariable(argument) &&
        bindings_.contains(argument.ignoreParenImpCasts().declaration)) {
      const SymbolicValue pointer = evaluateRvalue(argument.ignoreParenImpCasts());
      if (pointer.is(SymbolicValue::Kind::Pointer) && !pointer.isInArray())
        overwriteWithUnknown(
            memory_.dereference(pointer, argument.ignoreParenImpCasts().type.getElementType()));
    }
    if (output == nullptr && !argument.type.isNumber() && !argument.containsNodeIf(isInlined))
      continue;
    const EvalResult result = evaluate(output != nullptr ? *output : argument);
    if (output != nullptr && result.lvalue) overwriteWithUnknown(*result.lvalue);
  }
  enterNode(node);
  if (mayWriteGlobals(node)) invalidateGlobals();
  if (node.type.isNumber())
    return arithmetic_.emitOperation(Operation::Kind::Convert, node.type, {});
  if (node.type.is(SourceType::Kind::Pointer))
    return SymbolicValue{.kind = SymbolicValue::Kind::NewAllocation};
  if (!node.type.hasFields() && !node.type.ownsElements()) return {};
  const Lvalue result =
      memory_.declareVariable({.name = assignedName_, .type = node.type, .isExternal = true});
  if (node.type.ownsElements()) memory_.bindArrayStorage(result.address.slot, node.declaration);
  return result;
}

// An MPI program is counted for rank 0, of a number of ranks that is a size.
std::optional<SymbolicValue> SymbolicExecutor::evaluateRankQuery(const AstNode& node) {
  if (!isInWordList(node.name, "MPI_Comm_rank MPI_Comm_size") || node.children.size() != 2)
    return std::nullopt;
  const Expr value = node.name == "MPI_Comm_rank"
                         ? makeConstant(0)
                         : builder_.getOrAddSize({.name = "mpi_ranks",
                                                  .origin = Size::Origin::Constant,
                                                  .value = 1,
                                                  .maxValue = INT32_MAX});
  builder_.addAssumption(makeMessage("source.mpi-rank"));
  memory_.write(memory_.dereference(evaluateRvalue(node[1]), node[1].type.getElementType()),
                SymbolicValue::makeInteger(value));
  return SymbolicValue::makeLiteral(makeConstant(0));
}

SymbolicExecutor::EvalResult SymbolicExecutor::evaluateExternalCall(const AstNode& node) {
  const bool isInputCall =
      isInWordList(node.name, "scanf fscanf sscanf operator>> omp_get_schedule") ||
      (node.hasObject && isInWordList(node.name, "read read_nb"));
  if (isInWordList(node.name,
                   "atoi atol atoll strtol strtoll strtoul strtoull stoi stol stoll stoul stoull"))
    return makeInputValue(assignedName_, node.type);
  if (auto value = openMp_.evaluateCall(node)) return std::move(*value);
  if (auto value = evaluateRankQuery(node)) return std::move(*value);
  const bool isIgnored = isInWordList(node.name, ignoredFunctions);
  if (!isIgnored && !isFromLibrary(node.declaration) &&
      node.declaration.kind != CXCursor_Constructor)
    return skipUnknownCall(node,
                           translateMessage("c.undefined-function", {{"function", node.name}}),
                           translateMessage("c.undefined-function-hint"));
  for (const AstNode& argument : node.children) {
    if (mayContainKernelData(argument.type) || isInWordList(node.name, "operator[] at"))
      return skipUnknownCall(
          node,
          translateMessage("c.library-type",
                           {{"function", node.name}, {"type", argument.type.getSpelling()}}),
          translateMessage("c.library-type-hint"));
    if (!isIgnored &&
        (passesCallable(program_, argument) || (passesArray(argument) && !isInputCall)))
      return skipUnknownCall(node, translateMessage("c.unknown-effect", {{"function", node.name}}),
                             translateMessage("c.unknown-effect-hint"));
  }
  for (const AstNode& argument : node.children) {
    if (isCharacterArray(argument.type)) continue;
    const EvalResult result = evaluate(argument);
    std::optional<Lvalue> target = result.lvalue;
    if (isInputCall && argument.type.is(SourceType::Kind::Pointer) &&
        argument.type.getElementType().isNumber())
      target = memory_.dereference(evaluateRvalue(result), argument.type.getElementType());
    if (isInputCall && target && target->type.isNumber()) {
      const std::string name = target->isVariable() ? variables_[target->address.slot].name : "";
      memory_.write(*target, makeInputValue(name, target->type));
    } else {
      evaluateRvalue(result);
    }
  }
  enterNode(node);
  if (!node.type.isNumber()) return {};
  if (advancesGenerator(node))
    return arithmetic_.emitStatefulCall(
        (node.name == "operator()" ? node[0].ignoreParenImpCasts().name : node.name) + "()",
        node.type);
  return arithmetic_.emitOperation(Operation::Kind::Convert, node.type, {});
}

} // namespace rafter::frontend
