#include "core/frontend/fortran/run_caller_writer.h"

#include "core/base/join.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <format>
#include <utility>

namespace rafter::frontend::fortran {

Executor::RunCallerWriter::RunCallerWriter(Executor& executor, Frame& kernel)
    : executor_(executor), nest_(executor.builder_.nest), kernel_(kernel) {}

std::vector<std::string> Executor::RunCallerWriter::openBlock() {
  std::vector<std::string> statements{"block", "use rafter_support"};
  statements.append_range(std::exchange(uses_, {}));
  return statements;
}

std::size_t Executor::RunCallerWriter::addValue(const Expr& value) {
  nest_.driver.values.push_back(dependsOnlyOnSizes(value) ? value : makeConstant(1));
  return nest_.driver.values.size() - 1;
}

std::string Executor::RunCallerWriter::formatValue(const Expr& value) {
  return std::format("rafter_values({})", addValue(value));
}

std::size_t Executor::RunCallerWriter::addArray(int array) {
  std::vector<int>& arrays = nest_.driver.arrays;
  if (!std::ranges::contains(arrays, array)) arrays.push_back(array);
  return static_cast<std::size_t>(std::ranges::find(arrays, array) - arrays.begin());
}

std::string Executor::RunCallerWriter::formatExtent(const Reference& reference,
                                                    std::size_t dimension) {
  std::optional<Expr> extent = executor_.getAxisExtent(reference, dimension);
  if (extent) return formatValue(*extent);
  return std::format("rafter_extents({}, {})", reference.origin.size() - 1 - dimension,
                     addArray(reference.array));
}

std::string Executor::RunCallerWriter::importName(const Scope& module, const std::string& name) {
  std::string alias = std::format("rafter_name{}", ++aliasCount_);
  uses_.push_back(std::format("use {}, only: {} => {}", module.name, alias, name));
  return alias;
}

void Executor::RunCallerWriter::visitEntity(const Entity& entity, const std::string& path,
                                            const Visitor& visit) {
  if (entity.constant || (entity.declaration != nullptr && entity.declaration->isParameter) ||
      entity.reference.type.is(Category::Character))
    return;
  visit(entity, path);
  if (entity.reference.object < 0) return;
  for (const auto& [name, component] :
       executor_.frames_[static_cast<std::size_t>(entity.reference.object)].entities)
    if (component != nullptr) visitEntity(*component, std::format("{}%{}", path, name), visit);
}

void Executor::RunCallerWriter::forEachVariable(bool isInCaller, const Visitor& visit) {
  for (const Frame& frame : executor_.frames_) {
    const auto found = executor_.staticFrames_.find(frame.scope);
    if (found == executor_.staticFrames_.end() || found->second != &frame ||
        (isInCaller && &frame == &kernel_))
      continue;
    const bool isModule = frame.scope->kind == Scope::Kind::Module;
    const bool isHost = frame.scope == kernel_.scope->host;
    if (!isModule && !isHost && &frame != &kernel_) continue;
    for (const auto& [name, entity] : frame.entities) {
      if (entity == nullptr || entity->constant) continue;
      const bool isImported = isModule && (isInCaller || !isHost);
      if (!isImported && !isInCaller && isHost && kernel_.scope->declarations.contains(name))
        continue; // hidden in the kernel's procedure; the caller sets it
      visitEntity(*entity, isImported ? importName(*frame.scope, name) : name, visit);
    }
  }
}

Expr Executor::RunCallerWriter::findIntegerValue(int slotIndex, bool isAtEntry) const {
  const Slot& slot = executor_.slots_[static_cast<std::size_t>(slotIndex)];
  const auto known = executor_.entryState_.values.find(slotIndex);
  if (isAtEntry && known != executor_.entryState_.values.end() && known->second)
    return known->second->index;
  if (slot.initialValue) return *slot.initialValue;
  for (std::size_t i = 0; i < nest_.sizes.size(); ++i)
    if (nest_.sizes[i].accessPath == slot.name && nest_.sizes[i].origin == Size::Origin::Parameter)
      return makeSymbol(Op::Size, static_cast<int>(i));
  return makeConstant(slot.defaultValue.value_or(1));
}

std::string Executor::RunCallerWriter::formatAssignment(const Entity& entity,
                                                        const std::string& path, bool isAtEntry) {
  const Type type = entity.reference.type;
  if (!type.isIntegral()) return path + " = rafter_scalar";
  return std::format("{} = {}{}", path,
                     formatValue(findIntegerValue(entity.reference.slot, isAtEntry)),
                     type.is(Category::Logical) ? " /= 0" : "");
}

std::string Executor::RunCallerWriter::formatType(Type type) {
  constexpr std::array names{"logical", "integer", "real", "complex"};
  if (type.is(Category::Character)) return "character(256)";
  if (!type.is(Category::Derived))
    return std::format("{}({})", names[static_cast<std::size_t>(type.category)], type.kind);
  const Scope& definition = *type.definition;
  return std::format("type({})", definition.host->kind == Scope::Kind::Module
                                     ? importName(*definition.host, definition.name)
                                     : definition.name);
}

std::string Executor::RunCallerWriter::formatDeferredShape(std::size_t rank) {
  return rank == 0 ? "" : std::format("({})", join(std::vector<std::string>(rank, ":"), ","));
}

// An array that the procedure cannot allocate is mapped onto a buffer of the run.
std::string Executor::RunCallerWriter::declareArgument(const Entity& entity,
                                                       const std::string& name,
                                                       std::vector<std::string>& statements) {
  const Reference& reference = entity.reference;
  const Declaration declaration = entity.declaration ? *entity.declaration : Declaration{};
  const std::size_t rank = reference.dimensions.size();
  const char* attributes = declaration.isAllocatable ? ", allocatable"
                           : declaration.isPointer   ? ", pointer"
                           : rank > 0                ? ", pointer, contiguous"
                                                     : "";
  if (rank > 0 && !declaration.isAllocatable && !declaration.isPointer) {
    std::vector<std::string> extents;
    extents.reserve(rank);
    for (std::size_t i = 0; i < rank; ++i) extents.push_back(formatExtent(reference, i));
    statements.push_back(std::format("call c_f_pointer(rafter_map({}), {}, [{}])",
                                     addArray(reference.array), name, join(extents, ", ")));
    mappedArrays_.insert(reference.array);
  }
  return std::format("{}{} :: {}{}", formatType(reference.type), attributes, name,
                     formatDeferredShape(rank));
}

// Integers are set here too, since the bounds of the procedure's arrays may depend on them.
void Executor::RunCallerWriter::writeCaller() {
  const Scope& procedure = *kernel_.scope;
  const bool isSnippet = executor_.settings_.isSnippet;
  if (procedure.kind == Scope::Kind::Program && !isSnippet) return;
  std::vector<std::string> names = procedure.arguments, actuals, declarations, statements;
  for (const InferredDeclaration& inferred : nest_.inferredDeclarations)
    names.push_back(inferred.name);
  bool isAtEntry = false;
  const Visitor setInteger = [&](const Entity& entity, const std::string& path) {
    const bool isAllocated = entity.declaration != nullptr &&
                             (entity.declaration->isAllocatable || entity.declaration->isPointer);
    if (isAllocated && entity.reference.object >= 0) allocatedPrefixes_.push_back(path + "%");
    const auto isPrefix = [&](const std::string& prefix) { return path.starts_with(prefix); };
    if (entity.reference.slot >= 0 && entity.reference.type.isIntegral() && !isAllocated &&
        std::ranges::none_of(allocatedPrefixes_, isPrefix))
      statements.push_back(formatAssignment(entity, path, isAtEntry));
  };
  for (const std::string& name : names) {
    const Entity& entity = executor_.getEntityInFrame(kernel_, name);
    const std::string& actual =
        actuals.emplace_back(std::format("rafter_argument{}", actuals.size()));
    declarations.push_back(declareArgument(entity, actual, statements));
    visitEntity(entity, actual, setInteger);
    if (const std::size_t rank = entity.reference.dimensions.size(); isSnippet)
      result_.declarations.push_back(std::format("{}{} :: {}{}", formatType(entity.reference.type),
                                                 rank > 0 ? ", contiguous" : "", name,
                                                 formatDeferredShape(rank)));
  }
  isAtEntry = true;
  forEachVariable(true, setInteger);
  std::string callee = isSnippet ? "rafter_snippet" : procedure.name;
  if (procedure.host == nullptr)
    callee = importName({.name = "rafter_module"}, callee);
  else if (procedure.host->kind == Scope::Kind::Module)
    callee = importName(*procedure.host, callee);
  const std::string call = std::format("{}({})", callee, join(actuals, ", "));
  result_.snippetArguments = join(names, ", ");
  result_.caller = openBlock();
  result_.caller.append_range(declarations);
  result_.caller.append_range(statements);
  result_.caller.push_back(procedure.kind == Scope::Kind::Function
                               ? std::format("call rafter_keep({})", call)
                               : "call " + call);
  result_.caller.emplace_back("end block");
}

} // namespace rafter::frontend::fortran
