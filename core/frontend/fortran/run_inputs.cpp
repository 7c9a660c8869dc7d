#include "core/base/join.h"
#include "core/base/message.h"
#include "core/frontend/fortran/run_caller_writer.h"
#include "core/frontend/fortran/source_files.h"
#include "core/kernel/traversal.h"

#include <algorithm>
#include <format>
#include <ranges>

// The statements that give a timed run the variables that the kernel was counted with.
namespace rafter::frontend::fortran {

class Executor::RunInputWriter : RunCallerWriter {
public:
  RunInputWriter(Executor& executor, Frame& kernel) : RunCallerWriter(executor, kernel) {
    forEachOperation(nest_.body, [this](const Operation& operation, const IterationDomain&) {
      if (operation.access) usedArrays_.insert(operation.access->array);
    });
  }

  RunStatements write() {
    for (std::size_t i = executor_.entryFrameCount_; i < executor_.frames_.size(); ++i)
      result_.callees.insert(executor_.frames_[i].scope);
    declareCommonBlocks();
    for (const auto& [pointer, initial] : executor_.initialAssociations_)
      if (pointer->hasUnknownTarget) *pointer = initial;
    writeCaller();
    for (const bool isPointer : {false, true}) // a target comes before its pointers
      forEachVariable(false, [&](const Entity& entity, const std::string& path) {
        if (isPointer == (entity.declaration != nullptr && entity.declaration->isPointer))
          addVariable(entity, path);
      });
    for (const auto& [key, entity] : executor_.commonEntities_)
      if (!visited_.contains(entity) && usedArrays_.contains(entity->reference.array))
        reject(translateMessage("fortran.undeclared-common",
                                {{"name", entity->name}, {"procedure", kernel_.scope->name}}),
               translateMessage("fortran.undeclared-common-hint"));
    for (const Entity& entity : executor_.entities_) addConstant(entity);
    includeModuleFiles();
    result_.prologue = openBlock();
    result_.prologue.emplace_back("intrinsic allocated, loc, sizeof");
    result_.prologue.append_range(allocations_);
    result_.prologue.push_back(std::format("{}: do while (rafter_next() /= 0)", runLoopName));
    result_.prologue.append_range(resets_);
    result_.epilogue = sinks_;
    result_.epilogue.push_back(std::format("end do {}", runLoopName));
    result_.epilogue.emplace_back("end block");
    return std::move(result_);
  }

private:
  [[noreturn]] void reject(const std::string& message, const std::string& hint) const {
    throw InputError(message, hint, kernel_.scope->range);
  }

  // Only if the kernel needs one: a timer's module often calls C code that a run does not have.
  void includeModuleFiles() {
    for (std::size_t i = 0; i < executor_.frames_.size(); ++i) {
      const Frame& frame = executor_.frames_[i];
      const auto isUsed = [](const auto& entry) { return entry.second != nullptr; };
      result_.usesModuleFiles |=
          frame.scope->isImported &&
          (frame.scope->kind == Scope::Kind::Module
               ? std::ranges::any_of(frame.entities, isUsed)
               : frame.scope->kind == Scope::Kind::DerivedType || i >= executor_.entryFrameCount_);
    }
    if (!result_.usesModuleFiles) return;
    for (const ImportedFile& file : executor_.program_.getImports()) {
      if (hasFixedFormExtension(file.name) != executor_.settings_.isFixedForm)
        reject(translateMessage("fortran.mixed-source-forms", {{"file", file.name}}),
               translateMessage("fortran.mixed-source-forms-hint"));
      result_.checks.push_back(std::format("#include \"{}\"", file.name));
    }
  }

  // So that the members that only a callee uses are visited too.
  void declareCommonBlocks() {
    for (const auto& [name, declaration] : kernel_.scope->declarations)
      if (executor_.commonEntities_.contains(declaration.commonKey))
        executor_.getEntityInFrame(kernel_, name);
  }

  void addArrayVariable(const Entity& entity, const std::string& path) {
    const Reference& reference = entity.reference;
    const Declaration declaration = entity.declaration ? *entity.declaration : Declaration{};
    const Array& array = nest_.arrays[static_cast<std::size_t>(reference.array)];
    const bool isUsed = usedArrays_.contains(reference.array);
    if (const auto [target, isNew] = arrayPaths_.try_emplace(reference.array, path); !isNew) {
      if (!declaration.isPointer || target->second == path) return;
      const auto isWholeAxis = [](const Dimension& x) { return x.stride == makeConstant(1); };
      if (reference.origin != Indices(reference.dimensions.size()) ||
          !std::ranges::all_of(reference.dimensions, isWholeAxis))
        reject(translateMessage("fortran.section-pointer", {{"name", entity.name}}),
               translateMessage("fortran.section-pointer-hint"));
      allocations_.push_back(std::format("{} => {}", path, target->second));
      return;
    }
    if (array.storageKind == Array::StorageKind::KernelAllocated) {
      if (declaration.isAllocatable)
        resets_.push_back(std::format("if (allocated({0})) deallocate({0})", path));
      else if (isUsed && !declaration.isPointer)
        allocations_.push_back(std::format("call rafter_keep(loc({}))", path));
      return;
    }
    if (mappedArrays_.contains(reference.array) || entity.isUnallocated) return;
    if (declaration.isAllocatable || declaration.isPointer) {
      std::vector<std::string> bounds;
      bounds.reserve(reference.dimensions.size());
      for (std::size_t i = 0; i < reference.dimensions.size(); ++i)
        bounds.push_back(std::format("{0}:{0} + {1} - 1",
                                     formatValue(reference.dimensions[i].lowerBound),
                                     formatExtent(reference, i)));
      allocations_.push_back(std::format("allocate({}({}))", path, join(bounds, ", ")));
    }
    if (isUsed)
      allocations_.push_back(std::format(
          "call rafter_register({0}, loc({1}), sizeof({1}), {2})", addArray(reference.array), path,
          declaration.isAllocatable || declaration.isPointer || declaration.initializer == nullptr
              ? 1
              : 0));
  }

  void addVariable(const Entity& entity, const std::string& path) {
    const Reference& reference = entity.reference;
    const Declaration declaration = entity.declaration ? *entity.declaration : Declaration{};
    visited_.insert(&entity);
    if (reference.array >= 0) return addArrayVariable(entity, path);
    if (declaration.isAllocatable || declaration.isPointer)
      allocations_.insert(allocations_.begin() + scalarAllocationCount_++,
                          std::format("allocate({})", path));
    if (reference.slot < 0) return;
    if (reference.type.isIntegral() || declaration.initializer == nullptr)
      resets_.push_back(formatAssignment(entity, path, true));
    if (executor_.slots_[static_cast<std::size_t>(reference.slot)].variable >= 0 &&
        !reference.type.is(Category::Logical))
      sinks_.push_back("rafter_sink = " + path);
  }

  void addConstant(const Entity& entity) {
    if (!entity.constant || entity.declaration == nullptr ||
        entity.constant->index.kind != Op::Size ||
        !declaredConstants_.insert(entity.declaration).second)
      return;
    const Size& size = nest_.sizes[static_cast<std::size_t>(entity.constant->index.value)];
    if (size.accessPath != entity.name) return; // it equals another parameter
    const SyntaxNode* initializer = entity.declaration->initializer->findNode(
        [](const SyntaxNode& x) { return x.directiveLine > 0 && !x.source.empty(); });
    const std::string macro = std::format("RAFTER_VALUE_{}", addValue(entity.constant->index));
    if (initializer != nullptr && initializer->range.line > 0 &&
        !isIncluded(initializer->range.line))
      result_.constants.emplace_back(initializer->range, macro);
    else if (initializer != nullptr)
      result_.checks.push_back(std::format(
          "#if {} != ({})\n#error {} is set in another file, so a run cannot change it\n#endif",
          macro, initializer->source, entity.name));
  }

  bool isIncluded(int line) const {
    auto lines = std::views::split(executor_.settings_.text, '\n') | std::views::drop(line - 1);
    if (lines.begin() == lines.end()) return false;
    const std::string text = convertToLowerCase(std::string_view(*lines.begin()));
    const std::size_t start = text.find_first_not_of("# \t");
    return start != std::string::npos && text.compare(start, 7, "include") == 0;
  }

  std::vector<std::string> allocations_, resets_, sinks_;
  std::set<int> usedArrays_;
  std::map<int, std::string> arrayPaths_;
  std::set<const Entity*> visited_;
  std::set<const Declaration*> declaredConstants_;
  std::ptrdiff_t scalarAllocationCount_ = 0;
};

// A failure here must not stop the analysis, so it is kept until a run is asked for.
void Executor::writeRunDriver(const Scope& procedure) {
  LoopNest& nest = builder_.nest;
  Frame& kernel = *staticFrames_.at(&procedure);
  const Scope* host = procedure.host;
  try {
    if (entryFrame_ != nullptr && entryFrame_ != &kernel)
      throw InputError(translateMessage("fortran.inside-construct"),
                       translateMessage("fortran.inside-construct-hint"));
    if (host != nullptr && host->kind != Scope::Kind::Module && host->kind != Scope::Kind::Program)
      throw InputError(translateMessage("fortran.internal-procedure",
                                        {{"procedure", procedure.name}, {"host", host->name}}),
                       translateMessage("fortran.internal-procedure-hint",
                                        {{"host", host->name}, {"procedure", procedure.name}}));
    const std::vector<SyntaxNode>& body = procedure.body->children;
    if (body.empty()) return;
    RunStatements statements;
    builder_.emitAndDiscard([&] { statements = RunInputWriter(*this, kernel).write(); });
    const LineRange lines =
        nest.lines.value_or(LineRange{body.front().range.line, body.back().range.endLine});
    nest.driver.plan = rewriteSourceForRun(
        settings_.text, program_, {&procedure, lines, settings_.isSnippet, settings_.isFixedForm},
        statements);
  } catch (const InputError& error) {
    nest.driver.rejection = error.diagnostic();
  }
}

} // namespace rafter::frontend::fortran
