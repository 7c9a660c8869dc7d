#include "core/run/harness.h"

#include "core/base/join.h"
#include "core/base/message.h"
#include "core/kernel/sizes.h"
#include "core/kernel/traversal.h"
#include "core/run/harness_support.h"
#include "core/run/source_edits.h"

#include <algorithm>
#include <format>
#include <set>

namespace rafter::inline run {
namespace {

bool typeContains(const std::string& type, std::string_view part) {
  return type.find(part) != std::string::npos;
}

class HarnessGenerator {
public:
  HarnessGenerator(const LoopNest& nest, const SizeValues& sizes)
      : nest_(nest), isCpp_(nest.language == Language::Cpp),
        shapes_(computeArrayShapes(nest, sizes)), runtimeSizes_(sizes) {
    for (std::size_t i = 0; i < nest.parameters.size(); ++i) declareSlot(i);
    for (std::size_t i = 0; i < nest.sizes.size(); ++i) bindSize(i);
    for (std::size_t i = 0; i < nest.arrays.size(); ++i) bindArray(i);
    bindVariables();
    emitSetupCall();
  }

  Harness generate() const {
    const std::string call = std::format("{}({})", nest_.callee, join(arguments_, ", "));
    return {.text = std::format(
                "{}{}{}"
                "rafter_entry void rafter_locate(void **rafter_buffers, unsigned long long "
                "*rafter_bytes) {{\n{}}}\n"
                "rafter_entry void rafter_bind(void *const *rafter_buffers, const long long "
                "*rafter_sizes, double rafter_scalar) {{\n{}}}\n"
                "rafter_entry void rafter_call(void) {{ {}; }}\n",
                harnessSupportCode, onThreadsEntryCode, declarations_, locateCode_, bindCode_,
                nest_.returnsValue
                    ? std::format("{} rafter_result = {}; rafter_keep(rafter_result)",
                                  isCpp_ ? "auto&&" : "__auto_type", call)
                    : call),
            .sizes = runtimeSizes_};
  }

private:
  // A type that holds a size is not spelt out, since this run may have changed that size.
  std::string getSlotType(std::size_t index) const {
    const Parameter& parameter = nest_.parameters[index];
    const bool sized = typeContains(parameter.type, "[") || typeContains(parameter.type, "array<");
    if (!isCpp_) return sized ? "void *" : parameter.type;
    if (!sized) return parameter.type;
    return std::format("decltype(rafter_parameter<{}>({}))::rafter_type", index, nest_.callee);
  }

  void declareSlot(std::size_t index) {
    const Parameter& parameter = nest_.parameters[index];
    const std::string type = std::format("rafter_type{}", index);
    const std::string slot =
        std::format("(*({} *)rafter_slot{})", isCpp_ ? "rafter_bare<" + type + ">" : type, index);
    declarations_ += isCpp_ ? std::format("using {} = {};\n", type, getSlotType(index))
                            : std::format("typedef __typeof__({}) {};\n", getSlotType(index), type);
    declarations_ += std::format("static void *rafter_slot{};\n", index);
    locateCode_ += std::format("rafter_slot{} = rafter_new({});\n", index, type);
    slots_[parameter.name] = slot;
    arguments_.push_back(isCpp_ ? std::format("static_cast<{}>({})", type, slot) : slot);
    if (!parameter.array && !parameter.size) bindScalarParameter(parameter.type, slot);
  }

  void bindScalarParameter(const std::string& type, const std::string& slot) {
    const auto isOneOfTypes = [&](std::initializer_list<std::string_view> words) {
      return type.find_first_of("*<[") == std::string::npos && !typeContains(type, "struct") &&
             std::ranges::any_of(words, [&](auto word) {
               return typeContains(" " + type + " ", std::format(" {} ", word));
             });
    };
    if (isOneOfTypes({"float", "double", "_Float16"}) ||
        (typeContains(type, "complex<") && !typeContains(type, "*") &&
         type.find('<') == type.rfind('<')))
      bindCode_ += std::format("rafter_set({}, rafter_scalar);\n", slot);
    else if (isOneOfTypes({"int", "long", "short", "char", "unsigned"}))
      bindCode_ += std::format("rafter_set({}, 1);\n", slot);
  }

  // Returns `path` with its parameter replaced by the slot, and allocates each intermediate
  // pointer.
  std::string resolveAccessPath(const std::string& path) {
    const std::size_t start = std::min(path.find_first_not_of("(*"), path.size());
    const std::size_t end = std::min(path.find_first_of(".-[)", start), path.size());
    const auto slot = slots_.find(path.substr(start, end - start));
    const std::string root = slot == slots_.end() ? path.substr(start, end - start) : slot->second;
    if (path.substr(0, start).ends_with('*')) emitAllocation(root);
    const std::string resolvedPath = path.substr(0, start) + root + path.substr(end);
    for (auto arrow = resolvedPath.find("->"); arrow != std::string::npos;
         arrow = resolvedPath.find("->", arrow + 1))
      emitAllocation(resolvedPath.substr(0, arrow));
    return resolvedPath;
  }

  void emitAllocation(const std::string& pointer) {
    if (allocated_.insert(pointer).second)
      locateCode_ +=
          std::format("if (!{0}) rafter_set({0}, rafter_new(__typeof__(*{0})));\n", pointer);
  }

  bool isRootedAtParameter(const std::string& path) const {
    const std::size_t start = std::min(path.find_first_not_of("(*"), path.size());
    return slots_.contains(path.substr(start, path.find_first_of(".-[)", start) - start));
  }

  void bindSize(std::size_t index) {
    const Size& size = nest_.sizes[index];
    const std::string& path = size.accessPath.empty() ? size.name : size.accessPath;
    if (size.origin == Size::Origin::Assumed || size.origin == Size::Origin::Macro ||
        path.ends_with(')'))
      return;
    if (isRootedAtParameter(path)) {
      bindCode_ +=
          std::format("rafter_set({}, rafter_sizes[{}]);\n", resolveAccessPath(path), index);
    } else if (!size.definition && !isOuterName(nest_, path)) {
      bindCode_ +=
          std::format("if ({0} != rafter_sizes[{1}]) rafter_set({0}, rafter_sizes[{1}]);\n",
                      resolveAccessPath(path), index);
    } else if (!size.definition && size.value != runtimeSizes_[index]) {
      throw InputError(
          translateMessage("run.local-input", {{"name", path}, {"function", nest_.function}}),
          translateMessage("run.local-input-hint"));
    }
  }

  // Returns their position among the sizes. A container has the length that the kernel is given.
  std::string appendExtents(std::size_t index) {
    std::vector<std::int64_t> extents = shapes_[index].extents;
    for (std::size_t i = 0; i < nest_.sizes.size(); ++i)
      if (nest_.sizes[i].accessPath == nest_.arrays[index].name + ".size()")
        extents.at(0) = runtimeSizes_[i];
    for (const Parameter& parameter : nest_.parameters) // an Array's last extent is contiguous
      if (parameter.array == static_cast<int>(index) && typeContains(parameter.type, "layout_left"))
        std::ranges::reverse(extents);
    runtimeSizes_.insert(runtimeSizes_.end(), extents.begin(), extents.end());
    return std::format("rafter_sizes + {}", runtimeSizes_.size() - extents.size());
  }

  bool hasMembers(const std::string& name) const {
    const auto isMember = [&](const std::string& path) { return path.starts_with(name + "->"); };
    return std::ranges::any_of(nest_.arrays, isMember, &Array::name) ||
           std::ranges::any_of(nest_.sizes, isMember, &Size::accessPath);
  }

  // The nest sees `g->dt` as an element of an array g, but g also holds sizes and other arrays.
  void bindRecord(std::size_t index, const std::string& lvalue) {
    forEachOperation(nest_.body, [&](const Operation& operation, const IterationDomain&) {
      if (!operation.access || operation.access->array != static_cast<int>(index)) return;
      if (operation.scalar == ScalarType::Float || operation.scalar == ScalarType::Double)
        bindCode_ += std::format("rafter_set(*({} *)((char *){} + {}), rafter_scalar);\n",
                                 operation.scalar == ScalarType::Float ? "float" : "double", lvalue,
                                 operation.access->offset);
    });
  }

  void bindArray(std::size_t index) {
    const Array& array = nest_.arrays[index];
    if (array.storageKind == Array::StorageKind::KernelAllocated) return;
    const std::string lvalue = resolveAccessPath(array.name);
    if (hasMembers(array.name)) return bindRecord(index, lvalue);
    const std::string buffer = std::format("rafter_buffers[{}]", index);
    const auto parameter = std::ranges::find(nest_.parameters, array.name, &Parameter::name);
    const bool byReference =
        parameter != nest_.parameters.end() && typeContains(parameter->type, "(&");
    if (array.storageKind == Array::StorageKind::Pointer && byReference)
      bindCode_ +=
          std::format("rafter_slot{} = {};\n", parameter - nest_.parameters.begin(), buffer);
    else if (array.storageKind == Array::StorageKind::Pointer)
      bindCode_ += std::format("rafter_set({}, {});\n", lvalue, buffer);
    else if (array.storageKind == Array::StorageKind::Inline)
      locateCode_ += std::format("{0} = (void *)&{1}; rafter_bytes[{2}] = sizeof {1};\n", buffer,
                                 lvalue, index);
    else if (array.storageKind == Array::StorageKind::RowPointers)
      bindCode_ +=
          std::format("rafter_point_rows((void *)&{0}, sizeof {0}, {1}, {2}, {3}, {4});\n", lvalue,
                      buffer, appendExtents(index), array.extents.size(), array.elementBytes);
    else
      bindCode_ += std::format("{{ char *rafter_data = (char *){}; rafter_hold({}, rafter_data, "
                               "rafter_data + {}, {}); }}\n",
                               buffer, lvalue, shapes_[index].bytes, appendExtents(index));
  }

  // Floating-point inputs: a member of a parameter, or a global that is still zero.
  void bindVariables() {
    std::set<int> written;
    forEachOperation(nest_.body, [&](const Operation& operation, const IterationDomain&) {
      if (operation.kind == Operation::Kind::WriteVariable) written.insert(operation.variable);
    });
    for (int i = 0; i < std::ssize(nest_.variables); ++i) {
      const Variable& variable = nest_.variables[i];
      if (variable.scalar == ScalarType::Integer || written.contains(i) ||
          variable.declaredInLoop >= 0 || isOuterName(nest_, variable.name))
        continue;
      // A complex number is set as a whole.
      if (variable.name.ends_with(".real") || variable.name.ends_with(".imag")) continue;
      bindCode_ += std::format("rafter_{}({}, rafter_scalar);\n",
                               isRootedAtParameter(variable.name) ? "set" : "default",
                               resolveAccessPath(variable.name));
    }
  }

  void emitSetupCall() {
    if (!nest_.setupParameters) return;
    std::vector<std::string> setupArguments;
    for (const std::string& name : *nest_.setupParameters) {
      const auto size = std::ranges::find(nest_.sizes, name, &Size::name);
      const auto parameter = std::ranges::find(nest_.parameters, name, &Parameter::name);
      if (parameter != nest_.parameters.end())
        setupArguments.push_back(formatSetupArgument(*parameter));
      else if (size != nest_.sizes.end())
        setupArguments.push_back(std::format("rafter_sizes[{}]", size - nest_.sizes.begin()));
      else
        rejectSetupParameter(name);
    }
    bindCode_ += std::format("setup({});\n", join(setupArguments, ", "));
  }

  // `setup` writes to what the kernel may only read.
  std::string formatSetupArgument(const Parameter& parameter) const {
    const std::string& slot = slots_.at(parameter.name);
    if (!typeContains(parameter.type, "*")) return slot;
    return isCpp_ ? "rafter_writable{(void *)" + slot + "}" : "(void *)" + slot;
  }

  const LoopNest& nest_;
  bool isCpp_;
  std::vector<ArrayShape> shapes_;
  std::vector<std::int64_t> runtimeSizes_;
  std::map<std::string, std::string> slots_; // by parameter name
  std::vector<std::string> arguments_;
  std::set<std::string> allocated_;
  std::string declarations_, locateCode_, bindCode_;
};

} // namespace

void rejectSetupParameter(const std::string& name) {
  throw InputError(translateMessage("run.unknown-setup-parameter", {{"name", name}}),
                   translateMessage("run.unknown-setup-parameter-hint"));
}

Harness generateHarness(const LoopNest& nest, const SizeValues& sizes) {
  if (nest.callee.empty())
    throw InputError(translateMessage("run.member-function", {{"function", nest.function}}),
                     translateMessage("run.member-function-hint"));
  return HarnessGenerator(nest, sizes).generate();
}

} // namespace rafter::inline run
