#include "core/base/message.h"
#include "core/frontend/fortran/executor.h"

#include <algorithm>
#include <format>

// Designators, and the loads and stores through them.
namespace rafter::frontend::fortran {
namespace {

std::string makeSizeName(std::string path) {
  std::ranges::replace(path, '%', '_');
  return path;
}

void moveOrigin(Reference& reference, const Dimension& dimension, const Expr& index) {
  Expr& position = dimension.axis < 0 ? reference.byteOffset
                                      : reference.origin[static_cast<std::size_t>(dimension.axis)];
  position = position + dimension.stride * (dimension.gather ? dimension.gather(index) : index);
}

} // namespace

// The entity of a name, or of a component of a scalar.
Entity* Executor::findDesignatedEntity(const SyntaxNode& node) {
  if (node.is("Name")) return &getEntity(node);
  const Entity* base = node.is("StructureComponent") ? findDesignatedEntity(node[0]) : nullptr;
  if (base == nullptr || base->reference.object < 0) return nullptr;
  Frame& object = frames_[static_cast<std::size_t>(base->reference.object)];
  if (!object.scope->declarations.contains(node[1].text))
    reject(translateMessage("fortran.not-own-component",
                            {{"name", node[1].text}, {"type", object.scope->name}}),
           translateMessage("fortran.not-own-component-hint"));
  return &getEntityInFrame(object, node[1].text);
}

// Null for any other expression.
std::optional<Reference> Executor::resolveReference(const SyntaxNode& node) {
  std::optional<Reference> result;
  if (const Entity* entity = findDesignatedEntity(node)) {
    if (entity->constant) return std::nullopt;
    if (entity->hasUnknownTarget)
      reject(translateMessage("fortran.unknown-pointer-target", {{"name", entity->name}}),
             translateMessage("fortran.unknown-pointer-target-hint"));
    result = entity->reference;
  } else if (node.is("StructureComponent")) {
    if (auto base = resolveReference(node[0])) result = selectComponent(std::move(*base), node[1]);
  } else if (node.is("ArrayElement") || node.is("Call")) {
    const SyntaxNode& base = node[0].is("ProcComponentRef") ? node[0][0] : node[0];
    std::vector<const SyntaxNode*> subscripts;
    for (const SyntaxNode& item : node[1].children)
      subscripts.push_back(item.is("ActualArgSpec") ? &item[1] : &item);
    if (base.is("Name") && node.is("Call")) {
      const Entity* named = findEntity(base.text);
      if (named == nullptr || named->reference.dimensions.empty()) return std::nullopt;
    } else if (base.is("Name")) {
      getEntity(base, subscripts.size());
    }
    result = resolveReference(base);
    if (result && (!result->type.is(Category::Character) || !result->dimensions.empty()))
      result = applySubscripts(std::move(*result), subscripts);
  }
  if (result && !node.source.empty()) result->text = node.source;
  if (result) result->range = node.range;
  return result;
}

Reference Executor::selectComponent(Reference base, const SyntaxNode& name) {
  if (base.type.is(Category::Complex) && (name.text == "re" || name.text == "im")) {
    base.type = base.type.getPartType();
    if (name.text == "im" && base.slot >= 0) ++base.slot;
    if (name.text == "im") base.byteOffset = base.byteOffset + makeConstant(base.type.kind);
    return base;
  }
  const Layout layout = computeLayout(base.type);
  if (!layout.components.contains(name.text))
    reject(
        translateMessage("fortran.unknown-component", {{"object", base.text}, {"name", name.text}}),
        {});
  const Component& component = layout.components.at(name.text);
  base.type = component.type;
  base.byteOffset = base.byteOffset + makeConstant(component.offset);
  base.dimensions.insert(base.dimensions.begin(), component.dimensions.begin(),
                         component.dimensions.end());
  return base;
}

Reference Executor::applySubscripts(Reference base,
                                    const std::vector<const SyntaxNode*>& subscripts) {
  const std::size_t rank = base.dimensions.size();
  const bool isComponent = subscripts.size() < rank && base.dimensions[0].axis < 0;
  if (subscripts.size() != rank && !isComponent)
    reject(
        translateMessage("fortran.subscript-count",
                         {{"array", base.text}, {"rank", rank}, {"subscripts", subscripts.size()}}),
        translateMessage("fortran.subscript-count-hint"));
  Reference result = base;
  result.dimensions.clear();
  for (std::size_t i = 0; i < subscripts.size(); ++i) {
    const SyntaxNode& subscript = *subscripts[i];
    const Dimension& dimension = base.dimensions[i];
    const Expr& lower = dimension.lowerBound;
    Dimension section{.axis = dimension.axis, .stride = dimension.stride};
    if (dimension.gather) reject(translateMessage("fortran.nested-vector-subscript"), {});
    if (!subscript.is("SubscriptTriplet")) {
      const Operand index = evaluate(subscript);
      if (!index.type.is(Category::Integer) || index.rank() > 1)
        reject(translateMessage("fortran.subscript-not-integer",
                                {{"subscript", quoteSource(subscript)}}),
               {});
      if (index.rank() == 0) {
        moveOrigin(result, dimension, index.getElement({}).index - lower);
        continue;
      }
      section.extent = index.shape[0]();
      section.gather = [index, lower](const Expr& x) {
        return index.getElement({x}).index - lower;
      };
    } else if (std::ranges::none_of(subscript.children, &SyntaxNode::isPresent)) {
      section.extent = dimension.extent;
    } else {
      const Expr first = subscript[0].isPresent() ? evaluateInteger(subscript[0]) : lower;
      const Expr last = subscript[1].isPresent() ? evaluateInteger(subscript[1])
                                                 : lower + getExtent(base, i) - makeConstant(1);
      const Expr step = subscript[2].isPresent() ? evaluateInteger(subscript[2]) : makeConstant(1);
      moveOrigin(result, dimension, first - lower);
      section.stride = dimension.stride * step;
      section.extent = computeDoTripCount(first, last, step);
    }
    result.dimensions.push_back(std::move(section));
  }
  for (std::size_t i = subscripts.size(); i < rank; ++i)
    result.dimensions.push_back(base.dimensions[i]);
  return result;
}

Reference Executor::selectElement(Reference base, const Indices& indices) {
  for (std::size_t i = 0; i < base.dimensions.size(); ++i)
    moveOrigin(base, base.dimensions[i], indices.at(i));
  base.dimensions.clear();
  return base;
}

std::optional<Expr>& Executor::getAxisExtent(const Reference& reference, std::size_t dimension) {
  const auto axis = static_cast<std::size_t>(reference.dimensions[dimension].axis);
  return builder_.nest.arrays[static_cast<std::size_t>(reference.array)]
      .extents[reference.origin.size() - 1 - axis];
}

// The extent of an assumed-shape array becomes a size when it is first needed.
Expr Executor::getExtent(const Reference& reference, std::size_t dimension) {
  if (const auto& extent = reference.dimensions[dimension].extent) return *extent;
  std::optional<Expr>& extent = getAxisExtent(reference, dimension);
  if (extent) return *extent;
  const std::string& name = builder_.nest.arrays[static_cast<std::size_t>(reference.array)].name;
  const int axis = reference.dimensions[dimension].axis + 1;
  const std::string suffix = reference.origin.size() == 1 ? "" : std::to_string(axis);
  return extent.emplace(
      builder_.getOrAddSize({.name = makeSizeName(name) + "_size" + suffix,
                             .maxValue = INT32_MAX,
                             .accessPath = std::format("size({}, {})", name, axis)}));
}

Operation Executor::makeAccess(const Reference& reference, Operation::Kind kind) {
  Operation operation{.kind = kind, .scalar = reference.type.getScalarType()};
  if (reference.slot >= 0) {
    Slot& slot = slots_[static_cast<std::size_t>(reference.slot)];
    if (slot.variable < 0) {
      slot.variable = static_cast<int>(builder_.nest.variables.size());
      builder_.nest.variables.push_back({slot.name, operation.scalar, slot.loop});
    }
    operation.variable = slot.variable;
    operation.text = slot.name;
    return operation;
  }
  const std::int64_t unit =
      builder_.nest.arrays.at(static_cast<std::size_t>(reference.array)).elementBytes;
  const std::int64_t offset = (getConstantTerm(reference.byteOffset) % unit + unit) % unit;
  Access access{.array = reference.array,
                .subscripts = {reference.origin.rbegin(), reference.origin.rend()},
                .offset = static_cast<int>(offset),
                .bytes = reference.type.kind};
  if (splitArrays_.contains(reference.array)) {
    const auto elements = divideExactly(reference.byteOffset - makeConstant(offset), unit);
    if (!elements)
      reject(translateMessage("fortran.component-sizes-differ", {{"name", reference.text}}),
             translateMessage("fortran.component-sizes-differ-hint"));
    access.subscripts.push_back(*elements);
  }
  operation.access = std::move(access);
  operation.text = reference.text;
  operation.isVolatile = reference.isVolatile;
  return operation;
}

Value Executor::getInitialValue(int slot) {
  const Slot& variable = slots_[static_cast<std::size_t>(slot)];
  return variable.initialValue ? Value::makeInteger(*variable.initialValue, variable.type)
                               : makeSizeValue(slot);
}

Value Executor::makeSizeValue(int slot) {
  const Slot& variable = slots_[static_cast<std::size_t>(slot)];
  const Expr size =
      builder_.getOrAddSize({.name = makeSizeName(variable.name),
                             .origin = variable.origin,
                             .value = variable.defaultValue,
                             .maxValue = variable.type.kind < 8 ? INT32_MAX : INT64_MAX,
                             .accessPath = variable.name});
  if (variable.origin == Size::Origin::Assumed) assumeSize(slot, size);
  return Value::makeInteger(size, variable.type);
}

void Executor::assumeSize(int slot, const Expr& size) {
  const std::string& name = builder_.nest.sizes[static_cast<std::size_t>(size.value)].name;
  sizeAssumptions_[name] =
      makeMessage("source.data-size",
                  {{"variable", slots_[static_cast<std::size_t>(slot)].name}, {"size", name}});
}

// Outside loops, an integer whose value is only known at run time becomes a size.
void Executor::forgetValue(int slot) {
  Slot& variable = slots_[static_cast<std::size_t>(slot)];
  if (!variable.type.isIntegral()) return;
  if (builder_.isInLoop() || variable.type.is(Category::Logical)) {
    state_.values[slot].reset();
    return;
  }
  if (const auto old = state_.values.find(slot); old != state_.values.end()) {
    if (old->second && old->second->index.kind == Op::Size)
      return assumeSize(slot, old->second->index);
    const auto value =
        old->second ? builder_.evaluateWithSourceSizes(old->second->index) : std::nullopt;
    variable.defaultValue = value > 1 ? value : std::nullopt;
    variable.origin = Size::Origin::Assumed;
  }
  state_.values[slot] = makeSizeValue(slot);
}

Value Executor::read(const Reference& reference) {
  using Kind = Operation::Kind;
  const Type type = reference.type;
  if (type.is(Category::Character) && reference.array < 0) return Value::makeLiteral(type);
  if (type.category > Category::Complex)
    reject(translateMessage("fortran.whole-derived-value", {{"name", reference.text}}),
           translateMessage("fortran.whole-derived-value-hint"));
  if (type.is(Category::Complex)) {
    const Value real = read(selectComponent(reference, {.text = "re"}));
    return makeComplexValue(real, read(selectComponent(reference, {.text = "im"})));
  }
  if (reference.slot >= 0) {
    const auto known = state_.values.find(reference.slot);
    if (known != state_.values.end() && known->second) return *known->second;
    if (known == state_.values.end() && type.is(Category::Integer))
      return getInitialValue(reference.slot);
    Value value = Value::makeResult(type, builder_.emit(makeAccess(reference, Kind::ReadVariable)));
    if (known != state_.values.end()) known->second = value;
    return value;
  }
  const ScopedValue range(builder_.currentRange,
                          reference.range.line > 0 ? reference.range : builder_.currentRange);
  Operation load = makeAccess(reference, Kind::Load);
  const Access access = load.access.value_or(Access{});
  Value value = Value::makeResult(type, builder_.emit(std::move(load)));
  if (!type.isIntegral() || reference.isVolatile) return value;
  // x(column(j)) is one element however often it is written out.
  auto& loads = state_.integerLoads;
  if (const auto known = std::ranges::find(loads, access, &std::pair<Access, Expr>::first);
      known != loads.end())
    value.index = known->second;
  else if (loads.size() < 256)
    loads.emplace_back(access, value.index);
  return value;
}

void Executor::write(const Reference& reference, const Value& value) {
  using Kind = Operation::Kind;
  const Type type = reference.type;
  if (type.is(Category::Character) && reference.array < 0) return;
  const Value stored = arithmetic_.emitConversion(value, type);
  if (type.is(Category::Complex)) {
    write(selectComponent(reference, {.text = "re"}), stored.parts[0]);
    return write(selectComponent(reference, {.text = "im"}), stored.parts[1]);
  }
  const ScopedValue range(builder_.currentRange,
                          reference.range.line > 0 ? reference.range : builder_.currentRange);
  Operation operation =
      makeAccess(reference, reference.slot >= 0 ? Kind::WriteVariable : Kind::Store);
  operation.inputs = {arithmetic_.materialize(stored)};
  builder_.emit(std::move(operation));
  if (!type.isIntegral()) return;
  if (reference.slot < 0) {
    std::erase_if(state_.integerLoads,
                  [&](const auto& load) { return load.first.array == reference.array; });
    return;
  }

  Slot& slot = slots_[static_cast<std::size_t>(reference.slot)];
  const bool isSetup = !builder_.isInLoop() && type.is(Category::Integer);
  if (isSetup && isSkipping_ && stored.isLiteral && stored.index.value >= minSizeValue) {
    slot.origin = Size::Origin::Constant;
    slot.defaultValue = stored.index.value;
    state_.values[reference.slot] = makeSizeValue(reference.slot);
    return;
  }
  state_.values[reference.slot] = stored;
  if (isSetup && !stored.isSymbolic()) forgetValue(reference.slot);
}

} // namespace rafter::frontend::fortran
