#include "core/base/message.h"
#include "core/frontend/execute/symbolic_executor.h"

#include <charconv>

// The built-in names of OpenCL C and CUDA.
namespace rafter::frontend {
namespace {

std::optional<Expr> getGridBuiltIn(const LaunchGrid::GridDimension& d, std::string_view name) {
  if (name == "get_global_id") return d.item;
  if (name == "get_global_size") return d.items;
  if (name == "get_global_offset") return makeConstant(0);
  if (name == "get_local_id" || name == "threadIdx") return d.local;
  if (name == "get_group_id" || name == "blockIdx") return d.group;
  if (name == "get_local_size" || name == "blockDim") return d.groupSize;
  if (name == "get_num_groups" || name == "gridDim") return d.groups;
  return std::nullopt;
}

// 4 for vload4, given "vload".
int parseVectorWidth(std::string_view name, std::string_view prefix) {
  int width = 0;
  if (name.starts_with(prefix))
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), width);
  return width;
}

} // namespace

std::optional<SymbolicValue> SymbolicExecutor::evaluateBuiltInVariable(const AstNode& member) {
  if (member.children.empty() || !isFromLibrary(member.declaration)) return std::nullopt;
  const auto value = getGridBuiltIn(grid_.getDimension(member.name[0] - 'x'),
                                    member[0].ignoreParenImpCasts().name);
  return value ? std::optional(SymbolicValue::makeInteger(*value)) : std::nullopt;
}

SymbolicValue SymbolicExecutor::evaluateAtomic(const AstNode& node, std::string_view name) {
  const SourceType type = node[0].type.getElementType();
  Lvalue lvalue = attachSourceText(memory_.dereference(evaluateRvalue(node[0]), type), node[0]);
  lvalue.isVolatile = true;
  lvalue.isAtomic = true;
  const SymbolicValue operand = node.children.size() > 1
                                    ? evaluateAs(node[1], type)
                                    : SymbolicValue::makeLiteral(makeConstant(1));
  const SymbolicValue old = memory_.read(lvalue);
  enterNode(node);
  memory_.write(lvalue, isInWordList(name, "Min Max min max")
                            ? arithmetic_.emitMinMax(Op::Min, type, old, operand)
                        : isInWordList(name, "Sub sub dec")
                            ? arithmetic_.emitBinary("-", type, old, operand)
                            : arithmetic_.emitBinary("+", type, old, operand));
  return old;
}

// The headers write a read of a channel or pipe as (rafter_read_channel(), an object of its type),
// and a write as (rafter_write_channel(), the value). Neither touches memory.
std::optional<SymbolicValue> SymbolicExecutor::evaluateChannelAccess(const AstNode& comma) {
  const std::string& marker = comma[0].ignoreParenImpCasts().name;
  if (!isInWordList(marker, "rafter_read_channel rafter_write_channel")) return std::nullopt;
  ++builder_.channelAccessCount;
  const std::function<SymbolicValue(const SourceType&)> receive = [&](const SourceType& type) {
    if (type.isNumber()) return arithmetic_.emitStatefulCall("a channel", type);
    SymbolicValue aggregate = SymbolicValue::makeAggregate({});
    if (type.hasFields())
      for (const RecordField& field : type.getFields())
        aggregate.fields.push_back(receive(field.type));
    for (std::int64_t i = 0; i < type.getFixedLength().value_or(0); ++i)
      aggregate.fields.push_back(receive(type.getElementType()));
    return aggregate;
  };
  if (marker == "rafter_read_channel") return receive(comma.type);
  const SymbolicValue sent = evaluateRvalue(comma[1]);
  std::vector<SymbolicValue> parts = sent.fields.empty() ? std::vector{sent} : sent.fields;
  std::erase_if(parts, [](const SymbolicValue& part) { return part.operation < 0; });
  enterNode(comma);
  return arithmetic_.emitStatefulCall("a channel", comma.type, std::move(parts));
}

std::optional<SymbolicExecutor::EvalResult>
SymbolicExecutor::evaluateDeviceCall(const AstNode& node) {
  const std::string_view name = node.name;
  if (node.children.size() == 1 && getGridBuiltIn({}, name)) {
    const auto which = getConstantValue(evaluateInteger(node[0]));
    if (!which)
      reject(node,
             translateMessage("c.grid-dimension",
                              {{"argument", quoteSource(node[0])}, {"function", name}}),
             translateMessage("c.grid-dimension-hint"));
    return SymbolicValue::makeInteger(*getGridBuiltIn(grid_.getDimension(*which), name));
  }
  if (name == "get_work_dim")
    return SymbolicValue::makeInteger(makeConstant(std::max(grid_.dimensionCount(), 1)));
  if (isInWordList(name, "barrier mem_fence read_mem_fence write_mem_fence"))
    return SymbolicValue{};
  if (name == "rafter_allocate_local") { // the storage of a SYCL local accessor
    SymbolicValue first =
        memory_.createArray(variables_[frames_.back().self->address.slot].name, node.type,
                            {evaluateInteger(node[0])}, Array::StorageKind::KernelAllocated);
    builder_.nest.arrays.back().space = AddressSpace::Local;
    unplacedLocalArrays_.push_back(first.address.array);
    return first;
  }
  if (node.children.empty()) return std::nullopt;
  if (name.starts_with("__shfl"))
    return arithmetic_.emitOperation(Operation::Kind::Convert, node.type,
                                     {evaluateRvalue(node[1])});
  if (name == "__ldg")
    return attachSourceText(memory_.dereference(evaluateRvalue(node[0]), node.type), node);
  for (const std::string_view prefix : {"atomic_", "atom_", "atomic"})
    if (name.starts_with(prefix) && node[0].type.is(SourceType::Kind::Pointer) &&
        isInWordList(name.substr(prefix.size()), "Add Sub Min Max add sub inc dec min max"))
      return evaluateAtomic(node, name.substr(prefix.size()));

  const bool isStore = parseVectorWidth(name, "vstore") > 0;
  const int width = parseVectorWidth(name, isStore ? "vstore" : "vload");
  if (width == 0 || node.children.size() != (isStore ? 3U : 2U)) return std::nullopt;
  const SymbolicValue stored = isStore ? evaluateRvalue(node[0]) : SymbolicValue{};
  const Expr offset = evaluateInteger(node[isStore ? 1 : 0]) * makeConstant(width);
  const AstNode& pointer = node.children.back();
  Lvalue lvalue = attachSourceText(
      memory_.getElementLvalue(evaluateRvalue(pointer), pointer.type.getElementType(), offset),
      node);
  lvalue.type = isStore ? node[0].type : node.type;
  lvalue.type.bytes = pointer.type.getElementType().bytes * width;
  if (!isStore) return lvalue;
  memory_.write(lvalue, stored);
  return SymbolicValue{};
}

} // namespace rafter::frontend
