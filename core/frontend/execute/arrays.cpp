#include "core/base/message.h"
#include "core/frontend/execute/memory_lowering.h"
#include "core/frontend/text/tokens.h"

#include <algorithm>
#include <utility>

// Array creation and pointer arithmetic.
namespace rafter::frontend {
namespace {

// The element type of the first array in a struct.
std::optional<SourceType> findNestedArrayElementType(const SourceType& type) {
  if (!type.is(SourceType::Kind::Record)) return std::nullopt;
  for (const RecordField& field : type.getFields()) {
    SourceType inner = field.type;
    while (inner.getFixedLength()) inner = inner.getElementType();
    if (field.type.getFixedLength() && inner.isNumber()) return inner;
    if (auto deeper = findNestedArrayElementType(inner)) return deeper;
    if (field.type.getFixedLength() && inner.hasFields()) return inner.getFields().at(0).type;
  }
  return std::nullopt;
}

ScalarType getScalarType(const SourceType& type) {
  if (!type.is(SourceType::Kind::Record)) return type.scalar;
  for (const RecordField& field : type.getFields())
    if (!field.type.is(SourceType::Kind::Pointer) && !field.type.is(SourceType::Kind::Container))
      if (const ScalarType scalar = getScalarType(field.type.getInnermostType());
          scalar != ScalarType::Integer)
        return scalar;
  return ScalarType::Integer;
}

bool hasRowPointers(const SourceType& type) {
  if (!type.getElementType().hasElements()) return false;
  const SourceType row = type.getElementType();
  return (!row.is(SourceType::Kind::Array) && !row.getFixedLength()) || hasRowPointers(row);
}

bool isRestricted(CXCursor declaration, const SourceType& type) {
  return clang_isRestrictQualifiedType(type.clangType) != 0 ||
         (type.is(SourceType::Kind::Array) &&
          takeClangString(clang_getTypeSpelling(clang_getCursorType(declaration)))
                  .find("restrict") != std::string::npos);
}

} // namespace

std::string makeSizeName(const std::string& path) {
  std::string name;
  for (const Token& token : tokenize(path))
    if (token.isName()) name += (name.empty() ? "" : "_") + std::string(token.text);
  return name;
}

SymbolicValue MemoryLowering::createArray(const std::string& name, const SourceType& type,
                                          Extents extents, Array::StorageKind storageKind) {
  const SourceType leaf = type.getInnermostType();
  ArrayLayout layout{type.countDimensions(), std::max<std::int64_t>(leaf.bytes, 1)};
  layout.hasRowPointers = hasRowPointers(type);
  layout.isUntyped = leaf.clangType.kind == CXType_Void;
  extents.resize(layout.dimensions);
  for (auto& extent : extents)
    if (extent && !dependsOnlyOnSizes(*extent)) extent.reset();
  std::int64_t elementBytes = layout.stride;
  if (const auto unit = findNestedArrayElementType(leaf); unit && unit->bytes > 0) {
    layout.isSplit = builder_.usesLayout = true;
    elementBytes = unit->bytes;
    extents.emplace_back(makeConstant(layout.stride / elementBytes));
  }
  if (elementBytes > INT32_MAX)
    builder_.reject(
        translateMessage("c.element-too-large", {{"bytes", elementBytes}, {"limit", INT32_MAX}}),
        translateMessage("c.element-too-large-hint"));
  const bool isLocal = leaf.getSpelling().find("__local") != std::string::npos ||
                       type.getSpelling().starts_with("__local");
  const int id = static_cast<int>(builder_.nest.arrays.size());
  builder_.nest.arrays.push_back(
      {.name = name,
       .scalar = getScalarType(leaf),
       .elementBytes = static_cast<int>(elementBytes),
       .extents = std::move(extents),
       .space = isLocal ? AddressSpace::Local : AddressSpace::Global,
       .storageKind = storageKind,
       .declaredInLoop =
           storageKind == Array::StorageKind::KernelAllocated ? builder_.innermostLoop() : -1});
  layouts_.push_back(layout);
  return SymbolicValue::makePointer({.array = id, .subscripts = {makeConstant(0)}});
}

void MemoryLowering::bindArrayStorage(int slot, CXCursor declaration) {
  using Holder = Array::StorageKind;
  const SourceType type = variables_[slot].type;
  const std::string name = variables_[slot].name;
  const bool isExternal = variables_[slot].isExternal;
  const bool isPointer =
      type.is(SourceType::Kind::Pointer) ||
      (type.is(SourceType::Kind::Array) && declaration.kind == CXCursor_ParmDecl);
  const bool isInline = !isPointer && (type.is(SourceType::Kind::Array) || type.getFixedLength());
  if (!isExternal && !isInline && !type.ownsElements()) return;
  const Holder storageKind = !isExternal            ? Holder::KernelAllocated
                             : isInline             ? Holder::Inline
                             : !isPointer           ? Holder::Container
                             : hasRowPointers(type) ? Holder::RowPointers
                                                    : Holder::Pointer;
  SymbolicValue first = createArray(name, type, evaluateExtents_(declaration, type), storageKind);
  Array& array = builder_.nest.arrays.back();
  array.mayAlias =
      isExternal && !isInline && !type.ownsElements() && !isRestricted(declaration, type);
  if (!isExternal && isInline && array.space == AddressSpace::Global)
    array.space = AddressSpace::Private;
  if (type.is(SourceType::Kind::Pointer) && type.getElementType().is(SourceType::Kind::Record))
    first.address.slot = variables_.declare(
        {.name = name + "->", .type = type.getElementType(), .isExternal = true});
  variables_[slot].initial = std::move(first);
}

Lvalue MemoryLowering::dereference(const SymbolicValue& pointer, const SourceType& type) const {
  if (!pointer.is(SymbolicValue::Kind::Pointer))
    builder_.reject(translateMessage("c.unresolved-pointer", {{"type", type.getSpelling()}}),
                    translateMessage("c.unresolved-pointer-hint"));
  return {.type = type,
          .address = pointer.address,
          .isVolatile = clang_isVolatileQualifiedType(type.clangType) != 0};
}

Lvalue MemoryLowering::getElementLvalue(const SymbolicValue& pointer, const SourceType& type,
                                        const Expr& index) {
  return dereference(advancePointer(pointer, type, index), type);
}

Expr MemoryLowering::getPointeeBytes(const SymbolicAddress& address,
                                     const SourceType& pointee) const {
  if (!address.rowShape.empty() && pointee.hasElements()) {
    Expr bytes = makeConstant(pointee.getInnermostType().bytes);
    for (const Expr& extent : address.rowShape) bytes = bytes * extent;
    return bytes;
  }
  if (pointee.is(SourceType::Kind::Array)) builder_.usesLayout = true;
  if (pointee.bytes == 0 && pointee.clangType.kind != CXType_Void)
    builder_.reject(translateMessage("c.unresolved-row-length", {{"type", pointee.getSpelling()}}),
                    translateMessage("c.unresolved-row-length-hint"));
  return makeConstant(std::max<std::int64_t>(pointee.bytes, 1));
}

SymbolicValue MemoryLowering::advancePointer(SymbolicValue pointer, const SourceType& pointee,
                                             const Expr& count) {
  if (!pointer.isInArray()) {
    if (count == makeConstant(0)) return pointer;
    if (!pointer.is(SymbolicValue::Kind::Pointer)) return {};
    builder_.reject(
        translateMessage("c.scalar-offset", {{"name", variables_[pointer.address.slot].name}}),
        translateMessage("c.scalar-offset-hint"));
  }
  SymbolicAddress& targetAddress = pointer.address;
  targetAddress.slot = -1;
  pointer.index.reset();
  const ArrayLayout& layout = layouts_[targetAddress.array];
  if (std::ssize(targetAddress.subscripts) < layout.dimensions) {
    targetAddress.position() = targetAddress.position() + count;
    return pointer;
  }
  const Expr bytes = getPointeeBytes(targetAddress, pointee);
  const auto elements =
      targetAddress.isInsideElement ? std::nullopt : divideExactly(bytes, layout.stride);
  targetAddress.isInsideElement = !elements;
  targetAddress.position() = targetAddress.position() + count * elements.value_or(bytes);
  return pointer;
}

Expr MemoryLowering::computeDistance(const SymbolicValue& from, const SymbolicValue& to,
                                     const SourceType& pointee) {
  const SymbolicValue start = advancePointer(from, pointee, makeConstant(0));
  const SymbolicValue end = advancePointer(to, pointee, makeConstant(0));
  if (!isSameRow(start, end))
    builder_.reject(translateMessage("c.pointer-difference", {{"type", pointee.getSpelling()}}),
                    translateMessage("c.pointer-difference-hint"));
  const Expr step =
      advancePointer(start, pointee, makeConstant(1)).address.position() - start.address.position();
  return makeExpr(Op::Divide, {end.address.position() - start.address.position(), step});
}

SymbolicValue MemoryLowering::castPointer(SymbolicValue pointer, const SourceType& pointee) {
  if (!pointer.isInArray() || pointee.clangType.kind == CXType_Void) return pointer;
  SymbolicAddress& targetAddress = pointer.address;
  ArrayLayout& layout = layouts_[targetAddress.array];
  if (pointee.is(SourceType::Kind::Record) && targetAddress.position() == makeConstant(0)) {
    if (layout.isUntyped)
      layout.objectSlot =
          variables_.declare({.name = builder_.nest.arrays[targetAddress.array].name + "->",
                              .type = pointee,
                              .isExternal = true});
    if (layout.objectSlot >= 0 && variables_[layout.objectSlot].type.bytes == pointee.bytes)
      targetAddress.slot = layout.objectSlot;
  }
  // The pointee type of a void * parameter is the first type that it is converted to.
  if (const SourceType leaf = pointee.getInnermostType();
      std::exchange(layouts_[targetAddress.array].isUntyped, false) &&
      targetAddress.position() == makeConstant(0) && leaf.bytes > 0 &&
      !findNestedArrayElementType(leaf)) {
    layouts_[targetAddress.array].stride = leaf.bytes;
    builder_.nest.arrays[targetAddress.array].elementBytes = static_cast<int>(leaf.bytes);
    builder_.nest.arrays[targetAddress.array].scalar = getScalarType(leaf);
  }
  const int remainingDimensions =
      layouts_[targetAddress.array].dimensions - static_cast<int>(targetAddress.subscripts.size());
  if (remainingDimensions > 0 && remainingDimensions != pointee.countDimensions())
    targetAddress.subscripts.resize(layouts_[targetAddress.array].dimensions, makeConstant(0));
  if (std::ssize(targetAddress.rowShape) != pointee.countDimensions())
    targetAddress.rowShape.clear();
  return pointer;
}

// The pointers layers[i].weights of an array of structs are the row pointers of one more array.
Lvalue MemoryLowering::getMemberRow(const SymbolicAddress& object, const RecordField& field) {
  const std::int64_t offset = object.byteOffset.value + field.offset;
  const int rank = layouts_[object.array].dimensions;
  if (!layouts_[object.array].memberArrays.contains(offset)) {
    const std::string name = builder_.nest.arrays[object.array].name + "[]." + field.name;
    const int rows = createArray(name, SourceType::makeArray(field.type, rank), {},
                                 Array::StorageKind::RowPointers)
                         .address.array;
    builder_.nest.arrays[rows].mayAlias = true;
    layouts_[object.array].memberArrays[offset] = rows;
  }
  Lvalue row{.type = field.type,
             .address = {.array = layouts_[object.array].memberArrays.at(offset),
                         .subscripts = object.subscripts}};
  row.address.subscripts.resize(rank, makeConstant(0));
  return row;
}

void MemoryLowering::applyRowExtents(int pointer, const Extents& declared) {
  SymbolicValue value = variables_.getValue(pointer);
  if (!value.isInArray()) return;
  SymbolicAddress& targetAddress = value.address;
  Array& array = builder_.nest.arrays[targetAddress.array];
  const bool isView =
      std::ssize(targetAddress.subscripts) == layouts_[targetAddress.array].dimensions;
  targetAddress.rowShape.clear();
  for (std::size_t i = 1; i < declared.size() && declared[i]; ++i) {
    const std::size_t dimension = targetAddress.subscripts.size() - 1 + i;
    if (isView)
      targetAddress.rowShape.push_back(*declared[i]);
    else if (dimension < array.extents.size() && !array.extents[dimension] &&
             dependsOnlyOnSizes(*declared[i]))
      array.extents[dimension] = declared[i];
  }
  variables_.setValue(pointer, std::move(value));
}

// Returns a pointer to the first element of `lvalue`.
SymbolicValue MemoryLowering::decayToPointer(const Lvalue& lvalue) {
  SymbolicAddress targetAddress = lvalue.address;
  targetAddress.slot = -1;
  const ArrayLayout& layout = layouts_[targetAddress.array];
  if (std::ssize(targetAddress.subscripts) < layout.dimensions) {
    targetAddress.subscripts.push_back(makeConstant(0));
    if (layout.hasRowPointers && !builder_.isBareLoop)
      builder_.addAssumption(makeMessage(
          "source.contiguous-rows", {{"array", builder_.nest.arrays[targetAddress.array].name}}));
  } else if (!lvalue.type.is(SourceType::Kind::Array) && !lvalue.type.getFixedLength()) {
    builder_.reject(translateMessage("c.loaded-pointer",
                                     {{"type", lvalue.type.getSpelling()},
                                      {"array", builder_.nest.arrays[targetAddress.array].name}}),
                    translateMessage("c.loaded-pointer-hint"));
  } else if (!targetAddress.rowShape.empty()) {
    targetAddress.rowShape.erase(targetAddress.rowShape.begin());
  }
  return SymbolicValue::makePointer(std::move(targetAddress));
}

int MemoryLowering::getLengthSlot(int container) {
  const auto known = variables_[container].members.find("size()");
  if (known != variables_[container].members.end()) return known->second;
  const SymbolicValue& first = variables_[container].initial;
  const auto declared =
      first.isInArray() ? builder_.nest.arrays[first.address.array].extents[0] : std::nullopt;
  return variables_[container].members["size()"] = variables_.declare(
             {.name = variables_[container].name + ".size()",
              .type = SourceType::makeNumeric(ScalarType::Integer),
              .root = variables_[container].root,
              .initial = SymbolicValue::makeInteger(declared.value_or(makeConstant(0)))});
}

Expr MemoryLowering::getRowLength(const SymbolicAddress& first) {
  Array& array = builder_.nest.arrays.at(first.array);
  const std::size_t level = first.subscripts.size() - 1;
  auto& extent = array.extents[level];
  if (layouts_[first.array].isRagged
          ? level > 0 || !extent
          : !extent && array.storageKind == Array::StorageKind::KernelAllocated)
    builder_.reject(translateMessage("c.unresolved-length", {{"array", array.name}}),
                    translateMessage("c.unresolved-length-hint"));
  if (extent) return *extent;
  std::string path = array.name;
  for (std::size_t i = 0; i < level; ++i) path += "[0]";
  if (level > 0) builder_.addAssumption(makeMessage("source.equal-rows", {{"array", array.name}}));
  const std::string suffix = level == 0 ? "_size" : level == 1 ? "_columns" : "_depth";
  extent = builder_.getOrAddSize(
      {.name = makeSizeName(array.name) + suffix, .accessPath = path + ".size()"});
  return *extent;
}

Expr MemoryLowering::getContainerLength(const Lvalue& container) {
  if (container.isVariable() && variables_[container.address.slot].members.contains("size()"))
    return arithmetic_.toIndexExpr(variables_.read(getLengthSlot(container.address.slot)));
  const SymbolicAddress first = dereference(read(container), container.type).address;
  if (first.array >= 0 && first.subscripts.size() > container.address.subscripts.size())
    return getRowLength(first);
  if (!container.type.getFixedLength())
    builder_.reject(
        translateMessage("c.unresolved-container-length", {{"type", container.type.getSpelling()}}),
        translateMessage("c.unresolved-container-length-hint"));
  return makeConstant(*container.type.getFixedLength());
}

void MemoryLowering::setLength(const Lvalue& container, const Expr& length) {
  const SymbolicAddress first = dereference(read(container), container.type).address;
  if (container.isVariable())
    variables_.write(getLengthSlot(container.address.slot), SymbolicValue::makeInteger(length));
  auto& extent = builder_.nest.arrays.at(first.array).extents[first.subscripts.size() - 1];
  bool& isRagged = layouts_[first.array].isRagged;
  if (extent == length || (container.isVariable() && length == makeConstant(0))) return;
  const bool isFirst = !extent && dependsOnlyOnSizes(length) && !isRagged;
  isRagged |= !isFirst && !container.isVariable();
  extent = isFirst && !container.isVariable() ? std::optional(length) : std::nullopt;
}

} // namespace rafter::frontend
