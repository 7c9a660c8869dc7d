#include "core/device/cuda_driver.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/device/shared_library.h"

#include <algorithm>

namespace rafter::inline device::cuda {
namespace {

// Values of CUresult.
constexpr int outOfMemoryStatus = 2;
constexpr int illegalAddressStatus = 700;
constexpr int launchTimeoutStatus = 702;

// Values of CUfunction_attribute.
constexpr int maxThreadsAttribute = 0;
constexpr int maxDynamicSharedBytesAttribute = 8;

// The arguments must have exactly the types of the function's parameters.
template <typename... Arguments> int callDriver(const char* name, Arguments... arguments) {
  static const SharedLibrary library("libcuda.so.1");
  return library.function<int(Arguments...)>(name)(arguments...);
}

void checkStatus(int status, const Message& action) {
  switch (status) {
  case 0: return;
  case outOfMemoryStatus:
    throw InputError(translateMessage("device.cuda-out-of-memory", {{"action", action}}),
                     translateMessage("hint.smaller-sizes"));
  case illegalAddressStatus:
    throw InputError(translateMessage("run.memory-fault"), translateMessage("device.setup-hint"));
  case launchTimeoutStatus:
    throw InputError(translateMessage("device.watchdog-stopped"),
                     translateMessage("hint.smaller-sizes"));
  default:
    const char* description = nullptr;
    callDriver("cuGetErrorString", status, &description);
    throw InputError(translateMessage(
        "device.cuda-error",
        {{"action", action},
         {"reason",
          description == nullptr ? translateMessage("device.unknown-error") : description},
         {"status", status}}));
  }
}

std::shared_ptr<void> recordEvent() {
  void* handle = nullptr;
  checkStatus(callDriver("cuEventCreate", &handle, 0U), makeMessage("action.create-event"));
  std::shared_ptr<void> event(handle, [](void* old) { callDriver("cuEventDestroy_v2", old); });
  checkStatus(callDriver("cuEventRecord", handle, static_cast<void*>(nullptr)),
              makeMessage("action.record-event"));
  return event;
}

} // namespace

std::uint64_t Gpu::queryAttribute(DeviceAttribute attribute) const {
  int value = 0;
  checkStatus(callDriver("cuDeviceGetAttribute", &value, static_cast<int>(attribute), id),
              makeMessage("action.query-gpu"));
  return value;
}

int Gpu::getArchitecture() const {
  return static_cast<int>(10 * queryAttribute(DeviceAttribute::MajorVersion) +
                          queryAttribute(DeviceAttribute::MinorVersion));
}

// CUDA reports only the largest share of shared memory, which leaves 28 or 32 KiB to the cache.
std::uint64_t Gpu::estimateL1Bytes() const {
  constexpr std::uint64_t granule = 32U << 10U;
  return (queryAttribute(DeviceAttribute::SharedBytesPerMultiprocessor) / granule + 1) * granule;
}

std::vector<Gpu> listGpus() {
  int count = 0;
  try {
    if (callDriver("cuInit", 0U) != 0 || callDriver("cuDeviceGetCount", &count) != 0) return {};
  } catch (const InputError&) {
    return {}; // no driver is installed
  }
  std::vector<Gpu> gpus(count);
  for (int index = 0; index < count; ++index) {
    std::array<char, 256> name{};
    checkStatus(callDriver("cuDeviceGet", &gpus[index].id, index), makeMessage("action.query-gpu"));
    checkStatus(callDriver("cuDeviceGetName", name.data(), static_cast<int>(name.size()) - 1,
                           gpus[index].id),
                makeMessage("action.query-gpu"));
    gpus[index].name = name.data();
  }
  return gpus;
}

int getDriverVersion() {
  int version = 0;
  checkStatus(callDriver("cuDriverGetVersion", &version), makeMessage("action.query-driver"));
  return version;
}

Context::Context(const Gpu& gpu) {
  void* handle = nullptr;
  checkStatus(callDriver("cuDevicePrimaryCtxRetain", &handle, gpu.id),
              makeMessage("action.open-gpu"));
  context_ = {handle, [id = gpu.id](void*) { callDriver("cuDevicePrimaryCtxRelease_v2", id); }};
  checkStatus(callDriver("cuCtxSetCurrent", handle), makeMessage("action.open-gpu"));
}

std::uint64_t Context::getFreeBytes() const {
  std::size_t freeBytes = 0;
  std::size_t totalBytes = 0;
  checkStatus(callDriver("cuMemGetInfo_v2", &freeBytes, &totalBytes),
              makeMessage("action.query-memory"));
  return freeBytes;
}

Address Context::allocate(std::uint64_t bytes) {
  Address address = 0;
  checkStatus(callDriver("cuMemAlloc_v2", &address, std::max<std::size_t>(bytes, 1)),
              makeMessage("action.allocate", {{"bytes", bytes}}));
  allocations_.emplace_back(nullptr, [address](void*) { callDriver("cuMemFree_v2", address); });
  return address;
}

void Context::write(Address address, std::span<const std::byte> bytes) const {
  checkStatus(
      callDriver("cuMemcpyHtoD_v2", address, static_cast<const void*>(bytes.data()), bytes.size()),
      makeMessage("action.write"));
}

void Context::read(Address address, std::span<std::byte> bytes) const {
  checkStatus(
      callDriver("cuMemcpyDtoH_v2", static_cast<void*>(bytes.data()), address, bytes.size()),
      makeMessage("action.read"));
}

Module Context::loadModule(const std::string& image) const {
  void* handle = nullptr;
  checkStatus(callDriver("cuModuleLoadData", &handle, static_cast<const void*>(image.c_str())),
              makeMessage("action.load-code"));
  return {handle, [](void* old) { callDriver("cuModuleUnload", old); }};
}

Function Context::getFunction(const Module& module, const std::string& symbol) const {
  void* handle = nullptr;
  checkStatus(callDriver("cuModuleGetFunction", &handle, module.get(), symbol.c_str()),
              makeMessage("action.find-kernel", {{"name", symbol}}));
  int maxThreads = 0;
  checkStatus(callDriver("cuFuncGetAttribute", &maxThreads, maxThreadsAttribute, handle),
              makeMessage("action.query-kernel", {{"name", symbol}}));
  return {handle, static_cast<std::size_t>(maxThreads)};
}

std::pair<Address, std::uint64_t> Context::getVariable(const Module& module,
                                                       const std::string& symbol) const {
  Address address = 0;
  std::size_t bytes = 0;
  checkStatus(callDriver("cuModuleGetGlobal_v2", &address, &bytes, module.get(), symbol.c_str()),
              makeMessage("action.find-variable", {{"name", symbol}}));
  return {address, bytes};
}

std::vector<double> Context::launch(const Function& function, const LaunchShape& shape,
                                    std::vector<void*> arguments, std::size_t batchCount,
                                    std::size_t launchesPerBatch) const {
  const auto narrow = [](std::size_t value) { return static_cast<unsigned>(value); };
  if (shape.sharedBytes > 0)
    checkStatus(callDriver("cuFuncSetAttribute", function.handle, maxDynamicSharedBytesAttribute,
                           static_cast<int>(std::min<std::size_t>(shape.sharedBytes, INT32_MAX))),
                makeMessage("action.reserve-shared-memory", {{"bytes", shape.sharedBytes}}));
  std::vector<std::shared_ptr<void>> events{recordEvent()};
  while (events.size() <= batchCount) {
    for (std::size_t i = 0; i < launchesPerBatch; ++i)
      checkStatus(callDriver("cuLaunchKernel", function.handle, narrow(shape.grid[0]),
                             narrow(shape.grid[1]), narrow(shape.grid[2]), narrow(shape.block[0]),
                             narrow(shape.block[1]), narrow(shape.block[2]),
                             narrow(shape.sharedBytes), static_cast<void*>(nullptr),
                             arguments.data(), static_cast<void**>(nullptr)),
                  makeMessage("action.launch"));
    events.push_back(recordEvent());
  }
  checkStatus(callDriver("cuEventSynchronize", events.back().get()), makeMessage("action.finish"));
  std::vector<double> seconds(batchCount);
  for (std::size_t i = 0; i < batchCount; ++i) {
    float milliseconds = 0;
    checkStatus(
        callDriver("cuEventElapsedTime", &milliseconds, events[i].get(), events[i + 1].get()),
        makeMessage("action.time"));
    seconds[i] = 1e-3 * milliseconds;
  }
  return seconds;
}

} // namespace rafter::inline device::cuda
