#include "core/frontend/execute/memory_lowering.h"

#include "core/base/message.h"

#include <algorithm>

namespace rafter::frontend {

Lvalue MemoryLowering::declareVariable(VariableSlot slot) {
  Lvalue lvalue{.type = slot.type};
  lvalue.address.slot = variables_.declare(std::move(slot));
  return lvalue;
}

Lvalue MemoryLowering::makeTemporary(const SourceType& type, const SymbolicValue& value) {
  Lvalue lvalue = declareVariable({.name = "temporary", .type = type});
  write(lvalue, value);
  return lvalue;
}

int MemoryLowering::getMemberSlot(int object, const RecordField& field) {
  const VariableSlot& parent = variables_[object];
  if (const auto known = parent.members.find(field.name); known != parent.members.end())
    return known->second;
  const bool isPointee = parent.name.empty() || parent.name.ends_with("->");
  const std::string path = parent.name + (isPointee ? "" : ".") + field.name;
  const int slot = variables_.declare(
      {.name = path, .type = field.type, .isExternal = parent.isExternal, .root = parent.root});
  variables_[object].members[field.name] = slot;
  if (field.type.hasElements()) bindArrayStorage(slot, field.declaration);
  if (field.type.is(SourceType::Kind::Integer) && parent.isExternal) {
    const auto sameName = std::ranges::find(builder_.nest.sizes, field.name, &Size::name);
    const bool isTaken = sameName != builder_.nest.sizes.end();
    variables_[slot].initial = SymbolicValue::makeInteger(
        builder_.getOrAddSize({.name = isTaken ? makeSizeName(path) : field.name,
                               .maxValue = field.type.getMaxValue(),
                               .accessPath = path}));
  }
  return slot;
}

Lvalue MemoryLowering::getMemberLvalue(const Lvalue& object, const RecordField& field) {
  Lvalue lvalue = object;
  lvalue.type = field.type;
  lvalue.isVolatile |= clang_isVolatileQualifiedType(field.type.clangType) != 0;
  SymbolicAddress& address = lvalue.address;
  // In a single struct, sizes and arrays are separate variables; floating-point fields stay in
  // memory.
  const bool isSeparateVariable =
      field.type.hasElements() || field.type.is(SourceType::Kind::Integer);
  if (address.slot >= 0) address.slot = getMemberSlot(address.slot, field);
  if (address.slot >= 0 && (object.isVariable() || isSeparateVariable)) {
    address = {.slot = address.slot};
    return lvalue;
  }
  if (field.type.is(SourceType::Kind::Pointer) && field.type.getInnermostType().isNumber() &&
      address.byteOffset.kind == Op::Constant)
    return getMemberRow(address, field);
  if (!field.type.is(SourceType::Kind::Record)) address.slot = -1;
  address.byteOffset = address.byteOffset + makeConstant(field.offset);
  address.isInsideElement |= field.type.hasElements();
  return lvalue;
}

Access MemoryLowering::buildAccess(const Lvalue& lvalue) {
  const SymbolicAddress& address = lvalue.address;
  const ArrayLayout& layout = layouts_[address.array];
  const std::int64_t unit = builder_.nest.arrays[address.array].elementBytes;
  Access access{address.array, address.subscripts, 0, static_cast<int>(lvalue.type.bytes)};
  access.subscripts.resize(layout.dimensions, makeConstant(0));
  access.offset = static_cast<int>((getConstantTerm(address.byteOffset) % unit + unit) % unit);
  const auto elements = divideExactly(address.byteOffset - makeConstant(access.offset), unit);
  if (!elements || (lvalue.type.bytes == 0) ||
      builder_.nest.arrays[address.array].elementBytes == 0)
    builder_.reject(
        translateMessage("c.type-punning", {{"array", builder_.nest.arrays[address.array].name},
                                            {"type", lvalue.type.getSpelling()}}),
        translateMessage("c.type-punning-hint"));
  if (layout.isSplit)
    access.subscripts.push_back(*elements);
  else
    access.subscripts.back() = access.subscripts.back() + *elements;
  return access;
}

SymbolicValue MemoryLowering::emitLoad(const Lvalue& lvalue) {
  const Access access = buildAccess(lvalue);
  SymbolicValue value = SymbolicValue::makeResult(builder_.emit({.kind = Operation::Kind::Load,
                                                                 .scalar = lvalue.type.scalar,
                                                                 .lanes = lvalue.type.lanes,
                                                                 .access = access,
                                                                 .text = lvalue.text,
                                                                 .isVolatile = lvalue.isVolatile}));
  if (!lvalue.type.is(SourceType::Kind::Integer) || lvalue.isVolatile) return value;
  // x[column[j]] is one element however often it is written out.
  auto& loads = variables_.state.firstLoads;
  const auto known = std::ranges::find(loads, access, &std::pair<Access, Expr>::first);
  if (known != loads.end())
    value.index = known->second;
  else if (loads.size() < 256)
    loads.emplace_back(access, *value.index);
  return value;
}

void MemoryLowering::emitStore(const Lvalue& lvalue, const SymbolicValue& value) {
  const Access access = buildAccess(lvalue);
  builder_.emit({.kind = Operation::Kind::Store,
                 .scalar = lvalue.type.scalar,
                 .lanes = lvalue.type.lanes,
                 .inputs = {arithmetic_.materializeOperand(value, lvalue.type)},
                 .access = access,
                 .text = lvalue.text,
                 .isVolatile = lvalue.isVolatile,
                 .isAtomic = lvalue.isAtomic});
  if (!lvalue.type.is(SourceType::Kind::Integer)) return;
  changedIndexArrays.insert(access.array);
  std::erase_if(variables_.state.firstLoads,
                [&](const auto& load) { return load.first.array == access.array; });
}

std::vector<RecordField> MemoryLowering::getFieldsToCopy(const Lvalue& lvalue) {
  if (!lvalue.isVariable() && lvalue.type.inheritsFields())
    throw InputError(translateMessage("c.derived-copy", {{"type", lvalue.type.getSpelling()}}),
                     translateMessage("c.derived-copy-hint"), lvalue.range);
  return lvalue.type.getFields();
}

SymbolicValue MemoryLowering::read(const Lvalue& lvalue) {
  if (lvalue.type.hasFields()) {
    SymbolicValue aggregate = SymbolicValue::makeAggregate({});
    for (const RecordField& field : getFieldsToCopy(lvalue)) {
      Lvalue part = getMemberLvalue(lvalue, field);
      part.text += "." + field.name;
      aggregate.fields.push_back(read(part));
    }
    return aggregate;
  }
  if (lvalue.isVariable()) {
    const int slot = lvalue.address.slot;
    SymbolicValue value = variables_.read(slot);
    if (variables_[slot].members.contains("size()"))
      value.index = variables_.read(getLengthSlot(slot)).index;
    if (lvalue.vectorLanes == 0) return value;
    return arithmetic_.emitOperation(Operation::Kind::Convert, lvalue.type, {value});
  }
  if (lvalue.type.hasElements()) return decayToPointer(lvalue);
  if (!lvalue.type.isNumber()) return {};
  if (lvalue.range.line > 0) builder_.currentRange = lvalue.range;
  return emitLoad(lvalue);
}

void MemoryLowering::writePointerOrContainer(const Lvalue& lvalue, const SymbolicValue& value) {
  if (!lvalue.isVariable()) {
    const int level = static_cast<int>(lvalue.address.subscripts.size());
    if (level >= layouts_[lvalue.address.array].dimensions)
      builder_.reject(
          translateMessage("c.pointer-store",
                           {{"type", lvalue.type.getSpelling()},
                            {"array", builder_.nest.arrays[lvalue.address.array].name}}),
          translateMessage("c.pointer-store-hint"));
    decayToPointer(lvalue); // the row keeps its address: only the assumption is recorded
    if (lvalue.type.ownsElements() && value.index) setLength(lvalue, *value.index);
    return;
  }
  const int slot = lvalue.address.slot;
  SymbolicValue storedValue = value;
  if (value.is(SymbolicValue::Kind::NewAllocation) &&
      lvalue.type.getElementType().clangType.kind != CXType_Void) {
    const std::int64_t bytes = lvalue.type.getElementType().bytes;
    Extents extents(lvalue.type.countDimensions());
    if (value.index && !lvalue.type.getElementType().is(SourceType::Kind::Array))
      extents[0] = divideExactly(*value.index, bytes);
    storedValue = createArray(variables_[slot].name, lvalue.type, std::move(extents),
                              Array::StorageKind::KernelAllocated);
    if (lvalue.type.getElementType().is(SourceType::Kind::Record))
      storedValue.address.slot = variables_.declare(
          {.name = variables_[slot].name + "->", .type = lvalue.type.getElementType()});
  } else if (lvalue.type.is(SourceType::Kind::Container) && value.index) {
    variables_.write(getLengthSlot(slot), SymbolicValue::makeInteger(*value.index));
  } else if (value.isInArray() && variables_[slot].members.contains("size()")) {
    variables_.write(getLengthSlot(slot), SymbolicValue::makeInteger(getRowLength(value.address)));
  }
  if (storedValue.is(SymbolicValue::Kind::Pointer)) storedValue.index.reset();
  variables_.write(slot, storedValue);
}

// A struct's own array is copied with it.
void MemoryLowering::initializeObject(const Lvalue& lvalue, const SymbolicValue& value) {
  const auto length = lvalue.type.getFixedLength();
  if (!length) return write(lvalue, value);
  if (*length > 64 && !value.is(SymbolicValue::Kind::Unknown))
    builder_.reject(translateMessage("c.large-struct-copy", {{"length", *length}}),
                    translateMessage("c.large-struct-copy-hint"));
  const SourceType type = lvalue.type.getElementType();
  for (std::int64_t i = 0; i < *length && !value.is(SymbolicValue::Kind::Unknown); ++i) {
    const auto getElement = [&](const SymbolicValue& first) {
      Lvalue one = getElementLvalue(first, type, makeConstant(i));
      one.text = lvalue.text + "[" + std::to_string(i) + "]";
      return one;
    };
    initializeObject(getElement(read(lvalue)), value.isInArray() ? read(getElement(value))
                                               : i < std::ssize(value.fields)
                                                   ? value.fields[i]
                                                   : arithmetic_.makeZero(type));
  }
}

void MemoryLowering::write(const Lvalue& lvalue, const SymbolicValue& value) {
  if (lvalue.type.hasFields()) {
    const std::vector<RecordField> fields = getFieldsToCopy(lvalue);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      Lvalue part = getMemberLvalue(lvalue, fields[i]);
      part.text += "." + fields[i].name;
      const SymbolicValue given = i < value.fields.size() ? value.fields[i]
                                  : value.isLiteral       ? arithmetic_.makeZero(fields[i].type)
                                                          : SymbolicValue{};
      initializeObject(part, given);
    }
  } else if (lvalue.type.hasElements()) {
    writePointerOrContainer(lvalue, value);
  } else if (lvalue.isVariable() && lvalue.vectorLanes > 0) {
    const SourceType vectorType = SourceType::makeNumeric(lvalue.type.scalar, lvalue.vectorLanes);
    const SymbolicValue old = variables_.read(lvalue.address.slot);
    variables_.write(lvalue.address.slot,
                     arithmetic_.emitOperation(Operation::Kind::Convert, vectorType, {old, value}));
  } else if (lvalue.isVariable()) {
    variables_.write(lvalue.address.slot, value);
  } else if (lvalue.type.isNumber()) {
    if (lvalue.range.line > 0) builder_.currentRange = lvalue.range;
    emitStore(lvalue, value);
  }
}

} // namespace rafter::frontend
