#include "core/base/message.h"
#include "core/device/cuda_launch.h"
#include "core/device/device_list.h"
#include "core/device/device_target.h"
#include "core/device/nvrtc.h"
#include "core/device/targets.h"

#include <cstring>

namespace rafter::inline device {
namespace {

constexpr double watchdogSeconds = 2; // the shortest of the usual timeouts

class CudaTarget : public DeviceTarget {
public:
  CudaTarget(const TimedCall& call, const cuda::Gpu& gpu)
      : DeviceTarget(call),
        program_(nvrtc::compileProgram(makeCompileJob(call, gpu.getArchitecture()))), context_(gpu),
        module_(context_.loadModule(program_.image)), kernel_(findKernel(call.launch)),
        shape_(selectLaunchShape(call.launch, kernel_.maxBlockThreads)) {
    std::uint64_t totalBytes = 0;
    for (const DataBuffer& buffer : call.buffers)
      totalBytes += buffer.isInLibrary ? 0 : buffer.bytes;
    checkDeviceBytes(translateMessage("device.all-arrays"), totalBytes, gpu.name,
                     context_.getFreeBytes());
    for (const DataBuffer& buffer : call.buffers)
      addresses_.push_back(buffer.isInLibrary ? findVariable(buffer)
                                              : context_.allocate(buffer.bytes));
  }

  double timeCalls(std::uint64_t calls) override {
    return launchKernel(kernel_, shape_, getCall().launch, calls);
  }

private:
  cuda::Function findKernel(const DeviceLaunch& launch) const {
    return context_.getFunction(module_, program_.symbols.at(launch.kernel));
  }

  cuda::Address findVariable(const DataBuffer& buffer) const {
    const auto [address, bytes] = context_.getVariable(module_, program_.symbols.at(buffer.name));
    checkDeviceBytes(translateMessage("device.array-accesses", {{"array", buffer.name}}),
                     buffer.bytes, translateMessage("device.declaration"), bytes);
    return address;
  }

  void writeBuffer(std::size_t index, std::uint64_t offset,
                   std::span<const std::byte> bytes) override {
    context_.write(addresses_[index] + offset, bytes);
  }

  void readBuffer(std::size_t index, std::uint64_t offset, std::span<std::byte> bytes) override {
    context_.read(addresses_[index] + offset, bytes);
  }

  void bindArgumentsAndRunSetup(const InitPattern& pattern) override {
    pattern_ = pattern;
    if (const DeviceLaunch& setup = getCall().setup; !setup.kernel.empty())
      launchKernel(findKernel(setup), {}, setup, 1);
  }

  double launchKernel(const cuda::Function& function, const cuda::LaunchShape& shape,
                      const DeviceLaunch& launch, std::uint64_t launchCount) const {
    std::vector<ScalarBytes> values(launch.arguments.size());
    std::vector<void*> pointers(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const DeviceArgument& argument = launch.arguments[i];
      pointers[i] = values[i].data();
      if (argument.kind == DeviceArgument::Kind::Buffer) {
        const cuda::Address address =
            addresses_.at(argument.value) + getCall().buffers[argument.value].leadBytes;
        std::memcpy(pointers[i], &address, sizeof address);
      } else {
        values[i] = encodeScalarArgument(argument, pattern_);
      }
    }
    return context_.launch(function, shape, std::move(pointers), 1, launchCount).front();
  }

  nvrtc::CompiledProgram program_;
  cuda::Context context_;
  cuda::Module module_;
  cuda::Function kernel_;
  cuda::LaunchShape shape_;
  std::vector<cuda::Address> addresses_;
  InitPattern pattern_;
};

} // namespace

CallTiming timeWithCuda(const TimedCall& call) {
  const ListedDevice listed = findDevice(call.device);
  if (!listed.cudaGpu)
    throw InputError(translateMessage("device.not-cuda", {{"device", listed.name}}),
                     translateMessage("device.not-cuda-hint"));
  const cuda::Gpu& gpu = *listed.cudaGpu;
  if (call.expectedSeconds > watchdogSeconds &&
      gpu.queryAttribute(cuda::DeviceAttribute::HasWatchdog) != 0)
    throw InputError(translateMessage("device.watchdog-limit", {{"seconds", call.expectedSeconds},
                                                                {"limit", watchdogSeconds},
                                                                {"device", gpu.name}}),
                     translateMessage("device.watchdog-limit-hint"));
  CudaTarget target(call, gpu);
  return sampleCalls(target, call.seconds, call.refillEachCall);
}

} // namespace rafter::inline device
