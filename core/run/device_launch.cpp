#include "core/run/device_launch.h"

#include "core/base/message.h"
#include "core/kernel/sizes.h"
#include "core/run/harness.h"
#include "core/symbolic/evaluate.h"
#include "core/traffic/gpu/gpu_launch.h"

#include <algorithm>

namespace rafter::inline run {
namespace {

DeviceArgument makeScalarArgument(const Parameter& parameter, std::int64_t value) {
  using Kind = DeviceArgument::Kind;
  static const std::map<std::string, DeviceArgument, std::less<>> byLastWord{
      {"half", {Kind::FloatingPoint, 0, 2}},
      {"_Float16", {Kind::FloatingPoint, 0, 2}},
      {"__bf16", {Kind::FloatingPoint, 0, 2, 1, true}},
      {"float", {Kind::FloatingPoint, 0, 4}},
      {"double", {Kind::FloatingPoint, 0, 8}},
      {"bool", {Kind::Integer, 0, 1}},
      {"char", {Kind::Integer, 0, 1}},
      {"short", {Kind::Integer, 0, 2}},
      {"int", {Kind::Integer, 0, 4}},
      {"long", {Kind::Integer, 0, 8}}};
  // __half2 and __nv_bfloat162 are spelled as vectors.
  constexpr std::string_view pairSuffix = " __attribute__((ext_vector_type(2)))";
  std::string_view type = parameter.type;
  const int lanes = type.ends_with(pairSuffix) ? 2 : 1;
  if (lanes == 2) type.remove_suffix(pairSuffix.size());
  const auto found = byLastWord.find(type.substr(type.find_last_of(' ') + 1));
  if (found == byLastWord.end())
    throw InputError(translateMessage("run.unsupported-parameter",
                                      {{"name", parameter.name}, {"type", parameter.type}}),
                     translateMessage("run.unsupported-parameter-hint"));
  return {found->second.kind, value, found->second.bytes * lanes, lanes, found->second.isBFloat16};
}

DeviceArgument makeDeviceArgument(const Parameter& parameter, TimedCall& call, const LoopNest& nest,
                                  const SizeValues& sizes) {
  if (parameter.type.find('*') == std::string::npos)
    return makeScalarArgument(parameter, parameter.size ? sizes[*parameter.size] : 1);
  int buffer = parameter.array.value_or(-1);
  if (buffer < 0) { // the kernel never uses it
    buffer = static_cast<int>(call.buffers.size());
    call.buffers.push_back({.name = parameter.name, .bytes = 8});
  }
  const bool local = parameter.array ? nest.arrays[buffer].space == AddressSpace::Local
                                     : parameter.type.find("local ") != std::string::npos;
  if (local)
    return {DeviceArgument::Kind::LocalMemory, 0,
            std::max<std::uint64_t>(8, call.buffers[buffer].bytes)};
  if (call.buffers[buffer].leadBytes > 0 && nest.language == Language::OpenCl)
    throw InputError(translateMessage("run.access-before-start", {{"name", parameter.name}}),
                     translateMessage("run.access-before-start-hint"));
  return {DeviceArgument::Kind::Buffer, buffer};
}

void planNdRange(DeviceLaunch& launch, const LoopNest& nest, const SizeValues& sizes) {
  if (nest.launch.empty()) return; // a single work-item
  const bool isOneDimensional = nest.launch.size() == 1;
  const bool hasGroupSize = std::ranges::any_of(nest.launch, [](const LaunchDimension& dimension) {
    return dimension.groupSize.has_value();
  });
  launch.globalSize.clear();
  for (const LaunchDimension& dimension : nest.launch) {
    const std::int64_t defaultWorkItemCount = isOneDimensional ? 1 << 19 : 128;
    const std::int64_t items = dimension.workItemCount
                                   ? evaluateExpr(*dimension.workItemCount, sizes)
                                   : defaultWorkItemCount;
    const std::int64_t group = dimension.groupSize ? evaluateExpr(*dimension.groupSize, sizes) : 1;
    if (items < 1 || group < 1)
      throw InputError(
          translateMessage("run.no-work-items", {{"globalSize", items}, {"groupSize", group}}));
    // A driver can only choose work-groups that divide the range.
    const std::int64_t step = hasGroupSize || !dimension.isGuarded ? group
                              : isOneDimensional                   ? 256
                                                                   : 32;
    launch.globalSize.push_back((items + step - 1) / step * step);
    if (hasGroupSize) launch.localSize.push_back(group);
  }
}

// Uses the blocks that the GPU model analyzes.
void planCudaGrid(DeviceLaunch& launch, const LoopNest& nest, const SizeValues& sizes) {
  if (nest.launch.empty()) return; // a single thread
  launch.isLocalSizeAdjustable = launch.localSize.empty();
  if (!launch.isLocalSizeAdjustable) return;
  const auto modeled = traffic::resolveGpuLaunch(nest, sizes, GpuProfile{});
  for (std::size_t axis = 0; axis < nest.launch.size(); ++axis) {
    const LaunchDimension& dimension = nest.launch[axis];
    const std::int64_t block =
        std::max<std::int64_t>(1, evaluateExpr(nest.gridAxes.at(axis).blockSize, sizes));
    const std::int64_t threads = dimension.workItemCount
                                     ? evaluateExpr(*dimension.workItemCount, sizes)
                                 : modeled ? modeled->gridSize[axis] * block
                                           : static_cast<std::int64_t>(launch.globalSize[axis]);
    const std::int64_t step = dimension.isGuarded || !dimension.workItemCount ? block : 1;
    launch.globalSize[axis] = (threads + step - 1) / step * step;
    launch.localSize.push_back(block);
  }
}

// Only arrays in global memory need a buffer. All `extern __shared__` arrays start at one address.
void planCudaMemory(TimedCall& call, const LoopNest& nest, const SizeValues& sizes) {
  const std::vector<ArrayShape> shapes = computeArrayShapes(nest, sizes);
  for (std::size_t i = 0; i < nest.arrays.size(); ++i) {
    const Array& array = nest.arrays[i];
    if (array.storageKind == Array::StorageKind::RowPointers)
      throw InputError(translateMessage("run.gpu-row-pointers", {{"array", array.name}}),
                       translateMessage("run.gpu-row-pointers-hint"));
    if (array.space == AddressSpace::Global) continue;
    call.buffers[i] = {.name = array.name};
    if (array.space == AddressSpace::Local && !array.extents.empty() && !array.extents.front())
      call.launch.dynamicSharedBytes =
          std::max<std::uint64_t>(call.launch.dynamicSharedBytes, shapes[i].bytes);
  }
}

} // namespace

void planLaunches(TimedCall& call, const LoopNest& nest, const SizeValues& sizes) {
  const bool isCuda = nest.language == Language::Cuda;
  call.launch.kernel = isCuda ? nest.callee : nest.function;
  for (const Parameter& parameter : nest.parameters)
    call.launch.arguments.push_back(makeDeviceArgument(parameter, call, nest, sizes));
  planNdRange(call.launch, nest, sizes);
  if (isCuda) {
    planCudaGrid(call.launch, nest, sizes);
    planCudaMemory(call, nest, sizes);
  }
  if (!nest.setupParameters) return;

  call.setup.kernel = "setup";
  for (const std::string& name : *nest.setupParameters) {
    const auto parameter = std::ranges::find(nest.parameters, name, &Parameter::name);
    const auto size = std::ranges::find(nest.sizes, name, &Size::name);
    if (parameter != nest.parameters.end())
      call.setup.arguments.push_back(call.launch.arguments[parameter - nest.parameters.begin()]);
    else if (size != nest.sizes.end())
      call.setup.arguments.push_back(
          {DeviceArgument::Kind::Integer, sizes[size - nest.sizes.begin()], 4});
    else
      rejectSetupParameter(name);
  }
}

} // namespace rafter::inline run
