#include "core/base/message.h"
#include "core/frontend/fortran/executor.h"
#include "core/kernel/lexer.h"

#include <algorithm>

// Declared names. An entity is created when it is first used, so an unused one is never rejected.
namespace rafter::frontend::fortran {
namespace {

// The constants of the intrinsic modules, with gfortran's values.
std::optional<int> findIntrinsicConstant(const std::string& name) {
  if (isInWordList(name,
                   "real64 int64 c_double c_long c_long_long c_int64_t c_size_t "
                   "c_double_complex c_intptr_t c_ptrdiff_t mpi_offset_kind mpi_address_kind"))
    return 8;
  if (isInWordList(name, "real32 int32 c_float c_int c_int32_t c_float_complex")) return 4;
  if (isInWordList(name, "int16 c_short c_int16_t")) return 2;
  if (isInWordList(name, "int8 c_int8_t c_bool c_char")) return 1;
  if (name == "real128") return 16;
  return std::nullopt;
}

std::int64_t roundUpToMultiple(std::int64_t value, std::int64_t factor) {
  return (value + factor - 1) / factor * factor;
}

} // namespace

Frame& Executor::createFrame(const Scope& scope, bool isExternal) {
  Frame* host = scope.host != nullptr ? &getFrame(*scope.host) : nullptr;
  return frames_.emplace_back(Frame{.scope = &scope,
                                    .host = host,
                                    .isExternal = isExternal,
                                    .loop = isExternal ? -1 : builder_.innermostLoop()});
}

// The active frame of `scope`, or else one whose variables exist before the kernel.
Frame& Executor::getFrame(const Scope& scope) {
  for (Frame* frame = frame_; frame != nullptr; frame = frame->host)
    if (frame->scope == &scope) return *frame;
  if (!staticFrames_.contains(&scope)) {
    Frame& frame = createFrame(scope, true);
    staticFrames_[&scope] = &frame;
  }
  return *staticFrames_.at(&scope);
}

Entity* Executor::findEntity(const std::string& name) {
  for (Frame* frame = frame_; frame != nullptr; frame = frame->host) {
    if (Entity* entity = frame->entities[name]) return entity;
    std::string original = name;
    const Scope* owner =
        program_.findInScope(*frame->scope, original, [](const Scope& x, const std::string& key) {
          return x.declarations.contains(key);
        });
    if (owner != nullptr)
      return &getEntityInFrame(owner == frame->scope ? *frame : getFrame(*owner), original);
  }
  return nullptr;
}

Entity& Executor::getEntity(const SyntaxNode& name, std::size_t rank) {
  if (Entity* entity = findEntity(name.text)) return *entity;
  std::string original = name.text;
  std::string searched = name.text;
  program_.findVisible(*frame_->scope, searched, [&](const Scope& x, const std::string& key) {
    for (const ModuleUse& use : x.uses)
      if (use.module.starts_with("iso_") && use.names.contains(key)) original = use.names.at(key);
    return false;
  });
  if (const auto value = findIntrinsicConstant(original))
    return entities_.emplace_back(Entity{.constant = Value::makeInteger(makeConstant(*value))});
  if (settings_.isSnippet) return declareSnippetName(name.text, rank);
  enterNode(name);
  if (name.text.starts_with("mpi_"))
    return entities_.emplace_back(Entity{.reference = createScalar(name.text, {}, true, -1)});
  if (const std::string module = program_.findMissingModule(*frame_->scope, name.text);
      !module.empty())
    reject(translateMessage("fortran.missing-module", {{"name", name.text}, {"module", module}}),
           translateMessage("fortran.missing-module-hint"));
  Frame* owner = frame_;
  while (owner->scope->kind == Scope::Kind::Block) owner = owner->host;
  // An implicitly typed variable of the host is shared with the procedures that it contains.
  if (Frame* host = owner->host; host != nullptr && host->scope->body != nullptr &&
                                 host->scope->body->findNode([&](const SyntaxNode& x) {
                                   return x.is("Name") && x.text == name.text;
                                 }) != nullptr)
    owner = host;
  return getEntityInFrame(*owner, name.text);
}

Entity& Executor::declareSnippetName(const std::string& name, std::size_t rank) {
  const auto& types = settings_.snippetTypes;
  const bool isInteger = snippetIntegers_.contains(name);
  const std::string typeName = types.contains(name)  ? types.at(name)
                               : isInteger           ? "int"
                               : types.contains("*") ? types.at("*")
                                                     : "double";
  if (!isInWordList(typeName, "int float double"))
    reject(translateMessage("fortran.invalid-given-type", {{"name", name}, {"type", typeName}}),
           translateMessage("fortran.invalid-given-type-hint"));
  const Type type = typeName == "int" ? Type{} : Type{Category::Real, typeName == "float" ? 4 : 8};
  builder_.nest.inferredDeclarations.push_back({name, typeName, static_cast<int>(rank)});
  Entity& entity = entities_.emplace_back(Entity{.name = name});
  entity.reference = rank == 0 ? createScalar(name, type, true, -1)
                               : createArray(name, type, std::vector<Dimension>(rank),
                                             Array::StorageKind::Pointer);
  frames_.front().entities[name] = &entity;
  return entity;
}

Entity& Executor::getEntityInFrame(Frame& frame, const std::string& name) {
  if (Entity* known = frame.entities[name]) return *known;
  static const Declaration implicitDeclaration;
  const auto found = frame.scope->declarations.find(name);
  const Declaration& declaration =
      found == frame.scope->declarations.end() ? implicitDeclaration : found->second;
  if (commonEntities_.contains(declaration.commonKey))
    return *(frame.entities[name] = commonEntities_.at(declaration.commonKey));
  const ScopedValue depth(nestingDepth_, nestingDepth_ + 1);
  if (nestingDepth_ > 1000)
    reject(translateMessage("fortran.circular-declaration", {{"name", name}}), {});
  Entity& entity =
      entities_.emplace_back(Entity{.name = frame.prefix + name, .declaration = &declaration});
  const ScopedValue scope(frame_, &frame);
  const ScopedValue range(builder_.currentRange, builder_.currentRange);
  instantiate(entity, frame, name);
  if (!declaration.commonKey.empty()) commonEntities_[declaration.commonKey] = &entity;
  return *(frame.entities[name] = &entity);
}

// An integer constant that is given as a number becomes a size, so that it has a slider.
Value Executor::evaluateParameter(const Entity& entity, Type type) {
  if (!type.isIntegral()) return Value::makeLiteral(type);
  Value value;
  builder_.emitAndDiscard([&] { value = evaluateScalar(*entity.declaration->initializer); });
  if (type.is(Category::Logical) && value.isSymbolic()) return value;
  if (value.isSymbolic() && (!value.isLiteral || value.index.value < 0))
    return Value::makeInteger(value.index, type);
  if (!value.isSymbolic())
    reject(translateMessage("fortran.parameter-not-integer", {{"name", entity.name}}),
           translateMessage("fortran.parameter-not-integer-hint"));
  return Value::makeInteger(
      builder_.getOrAddSize({.name = entity.name,
                             .origin = Size::Origin::Constant,
                             .value = value.index.value,
                             .maxValue = type.kind < 8 ? INT32_MAX : INT64_MAX,
                             .accessPath = entity.name}),
      type);
}

void Executor::instantiate(Entity& entity, Frame& frame, const std::string& name) {
  using enum Array::StorageKind;
  const Declaration& declaration = *entity.declaration;
  if (declaration.isEquivalenced)
    reject(translateMessage("fortran.equivalence", {{"name", name}}),
           translateMessage("fortran.equivalence-hint"));
  const Type type = resolveType(declaration.type, name);
  const bool isArgument = frame.scope->kind != Scope::Kind::DerivedType &&
                          std::ranges::contains(frame.scope->arguments, name);
  const bool isGlobal =
      frame.isExternal || !declaration.commonKey.empty() || declaration.initializer != nullptr;
  const bool isExternal = isArgument || isGlobal;
  entity.reference.type = type;
  if (declaration.shape == nullptr && declaration.isParameter) {
    entity.constant = evaluateParameter(entity, type);
  } else if (declaration.shape == nullptr) {
    entity.reference = createScalar(entity.name, type, isExternal, isExternal ? -1 : frame.loop);
    if (!type.is(Category::Integer)) return;
    const auto slot = static_cast<std::size_t>(entity.reference.slot);
    if (declaration.initializer == nullptr || declaration.isPointer) return;
    const auto value = builder_.evaluateWithSourceSizes(evaluateInteger(*declaration.initializer));
    if (value > 0) slots_[slot].defaultValue = value;
    // Code elsewhere may have changed a module variable or a component.
    if (value && *value < minSizeValue && frame.scope->body != nullptr)
      slots_[slot].initialValue = makeConstant(*value);
  } else {
    const bool isDeferred = declaration.shape->is("DeferredShapeSpecList");
    entity.isUnallocated = isDeferred && !isExternal;
    entity.reference = createArray(entity.name, type, evaluateShape(*declaration.shape),
                                   isArgument || isDeferred ? Pointer
                                   : isGlobal               ? Inline
                                                            : KernelAllocated);
    Array& array = builder_.nest.arrays.back();
    array.mayAlias = declaration.isPointer && isExternal;
    array.declaredInLoop = isExternal ? -1 : frame.loop;
    if (array.storageKind == KernelAllocated || declaration.isParameter)
      array.space = AddressSpace::Private;
  }
  entity.reference.isVolatile = declaration.isVolatile;
}

int Executor::evaluateKind(const SyntaxNode& node, int defaultKind) {
  if (!node.isPresent()) return defaultKind;
  const SyntaxNode& number = node.is("StarSize") ? node[0] : node;
  const std::int64_t kind =
      number.is("Number") ? std::stoll(number.text) : evaluateConstant(number);
  return static_cast<int>(std::clamp<std::int64_t>(kind, -1, 1000));
}

Type Executor::resolveType(const SyntaxNode* specification, const std::string& name) {
  for (const Scope* scope = frame_->scope; specification == nullptr; scope = scope->host) {
    if (scope == nullptr) return name[0] >= 'i' && name[0] <= 'n' ? Type{} : Type{Category::Real};
    if (scope->hasImplicitNone)
      reject(translateMessage("fortran.undeclared", {{"name", name}}),
             translateMessage("fortran.undeclared-hint"));
    if (scope->implicitTypes.contains(name[0])) specification = scope->implicitTypes.at(name[0]);
  }
  const SyntaxNode& node = *specification;
  if (node.is("DoublePrecision")) return {Category::Real, 8};
  if (node.is("DoubleComplex")) return {Category::Complex, 8};
  if (node.is("Character")) return {Category::Character, 1};
  if (node.is("Type") || node.is("Class")) {
    std::string typeName = node[0][0].text;
    const Scope* owner =
        program_.findVisible(*frame_->scope, typeName, [](const Scope& x, const std::string& key) {
          return x.types.contains(key);
        });
    if (owner == nullptr)
      reject(translateMessage("fortran.undefined-type", {{"type", typeName}, {"name", name}}),
             translateMessage("fortran.undefined-type-hint"));
    return {Category::Derived, 0, owner->types.at(typeName)};
  }
  static const std::map<std::string_view, Category> categories{
      {"IntegerTypeSpec", Category::Integer},
      {"Real", Category::Real},
      {"Complex", Category::Complex},
      {"Logical", Category::Logical}};
  if (!categories.contains(node.kind))
    reject(translateMessage("fortran.unsupported-type", {{"name", name}}),
           translateMessage("fortran.unsupported-type-hint"));
  Type type{categories.at(node.kind), evaluateKind(node[0], 4)};
  if (type.is(Category::Complex) && node[0].is("StarSize")) type.kind /= 2;
  if (type.kind == 10) type.kind = 16; // the storage of the x87 format
  if (!isInWordList(std::to_string(type.kind), type.isIntegral() ? "1 2 4 8 16" : "4 8 16"))
    reject(translateMessage("fortran.unsupported-kind", {{"kind", type.kind}, {"name", name}}),
           translateMessage("fortran.unsupported-kind-hint"));
  return type;
}

std::vector<Dimension> Executor::evaluateShape(const SyntaxNode& specification) {
  if (specification.is("DeferredShapeSpecList"))
    return std::vector<Dimension>(std::stoul(specification[0].text));
  if (specification.is("AssumedRankSpec"))
    reject(translateMessage("fortran.assumed-rank"), translateMessage("fortran.assumed-rank-hint"));
  std::vector<Dimension> dimensions;
  const auto addDimension = [&](const SyntaxNode& bounds) {
    Dimension dimension;
    if (bounds[0].isPresent()) dimension.lowerBound = evaluateInteger(bounds[0]);
    if (bounds.children.size() == 2)
      dimension.extent = evaluateInteger(bounds[1]) - dimension.lowerBound + makeConstant(1);
    dimensions.push_back(std::move(dimension));
  };
  std::ranges::for_each((specification.is("List") ? specification : specification[0]).children,
                        addDimension);
  if (specification.is("AssumedSizeSpec")) addDimension(specification[1]);
  return dimensions;
}

// Components are in their declared order, each aligned to its kind.
Executor::Layout Executor::computeLayout(Type type) {
  if (!type.is(Category::Derived))
    return {.bytes = std::int64_t{type.kind} * (type.is(Category::Complex) ? 2 : 1),
            .alignment = type.kind,
            .scalar = type.getScalarType()};
  const Scope& definition = *type.definition;
  const ScopedValue scope(frame_, &getFrame(*definition.host));
  const ScopedValue depth(nestingDepth_, nestingDepth_ + 20);
  Layout layout;
  for (const std::string& name : definition.arguments) {
    const Declaration& declaration = definition.declarations.at(name);
    Component component{.type = resolveType(declaration.type, name)};
    if (declaration.isPointer || component.type.is(Category::Character) || nestingDepth_ > 1000 ||
        !definition.parentType.empty() ||
        (declaration.shape != nullptr && !declaration.shape->is("List")))
      reject(translateMessage("fortran.unknown-layout",
                              {{"type", definition.name}, {"component", name}}),
             translateMessage("fortran.unknown-layout-hint"));
    const Layout inner = computeLayout(component.type);
    std::int64_t bytes = inner.bytes;
    if (declaration.shape != nullptr) component.dimensions = evaluateShape(*declaration.shape);
    for (Dimension& dimension : component.dimensions) {
      dimension.axis = -1;
      dimension.stride = makeConstant(bytes);
      const auto extent = builder_.evaluateAndRequireReparse(dimension.extent.value_or(Expr{}));
      if (extent < 1 || *extent > INT32_MAX / bytes)
        reject(translateMessage("fortran.component-size", {{"name", name}, {"limit", INT32_MAX}}),
               {});
      dimension.extent = makeConstant(*extent);
      bytes *= *extent;
    }
    if (layout.unitBytes == 0)
      layout.unitBytes = component.dimensions.empty() ? inner.unitBytes : inner.alignment;
    component.offset = roundUpToMultiple(layout.bytes, inner.alignment);
    layout.bytes = component.offset + bytes;
    layout.alignment = std::max(layout.alignment, inner.alignment);
    if (layout.scalar == ScalarType::Integer) layout.scalar = inner.scalar;
    layout.components[name] = std::move(component);
  }
  layout.bytes = roundUpToMultiple(std::max<std::int64_t>(layout.bytes, 1), layout.alignment);
  return layout;
}

Reference Executor::createScalar(const std::string& name, Type type, bool isExternal, int loop) {
  Reference reference{.type = type, .text = name};
  if (type.is(Category::Derived)) {
    Frame& object = createFrame(*type.definition, isExternal);
    object.prefix = name + "%";
    reference.object = static_cast<int>(
        std::ranges::find_if(frames_, [&](const Frame& x) { return &x == &object; }) -
        frames_.begin());
    return reference;
  }
  reference.slot = static_cast<int>(slots_.size());
  const Slot slot{.name = name,
                  .type = type.getPartType(),
                  .loop = loop,
                  .isExternal = isExternal,
                  .origin = isExternal ? Size::Origin::Parameter : Size::Origin::Assumed};
  slots_.insert(slots_.end(), type.is(Category::Complex) ? 2 : 1, slot);
  return reference;
}

Reference Executor::createArray(const std::string& name, Type type,
                                std::vector<Dimension> dimensions, Array::StorageKind storageKind) {
  const Layout layout = computeLayout(type);
  Array array{.name = name,
              .scalar = layout.scalar,
              .elementBytes =
                  static_cast<int>(layout.unitBytes > 0 ? layout.unitBytes : layout.bytes),
              .storageKind = storageKind};
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    dimensions[i].axis = static_cast<int>(i);
    const std::optional<Expr>& extent = dimensions[i].extent;
    array.extents.insert(array.extents.begin(),
                         extent && dependsOnlyOnSizes(*extent) ? extent : std::nullopt);
  }
  const int id = static_cast<int>(builder_.nest.arrays.size());
  if (layout.unitBytes > 0) {
    array.extents.emplace_back(makeConstant(layout.bytes / layout.unitBytes));
    splitArrays_.insert(id);
  }
  if (storageKind == Array::StorageKind::KernelAllocated)
    array.declaredInLoop = builder_.innermostLoop();
  builder_.nest.arrays.push_back(std::move(array));
  Reference reference{
      .type = type, .array = id, .origin = Indices(dimensions.size()), .text = name};
  reference.dimensions = std::move(dimensions);
  return reference;
}

} // namespace rafter::frontend::fortran
