#include "core/base/message.h"
#include "core/device/device_list.h"
#include "core/device/device_target.h"
#include "core/device/targets.h"

#include <numeric>

namespace rafter::inline device {
namespace {

class OpenClTarget : public DeviceTarget {
public:
  OpenClTarget(const TimedCall& call, const opencl::Device& device)
      : DeviceTarget(call), queue_(device),
        program_(queue_.buildProgram(call.source, call.options)),
        kernel_(opencl::Queue::createKernel(program_, call.launch.kernel)) {
    for (const DataBuffer& buffer : call.buffers)
      buffers_.push_back(queue_.allocateBuffer(buffer.bytes));
  }

  double timeCalls(std::uint64_t calls) override {
    const DeviceLaunch& launch = getCall().launch;
    const std::vector<double> launchSeconds =
        queue_.launch(kernel_, launch.globalSize, launch.localSize, calls);
    return std::accumulate(launchSeconds.begin(), launchSeconds.end(), 0.0);
  }

private:
  void writeBuffer(std::size_t index, std::uint64_t offset,
                   std::span<const std::byte> bytes) override {
    queue_.write(buffers_[index], offset, bytes);
  }

  void readBuffer(std::size_t index, std::uint64_t offset, std::span<std::byte> bytes) override {
    queue_.read(buffers_[index], offset, bytes);
  }

  void bindArgumentsAndRunSetup(const InitPattern& pattern) override {
    const TimedCall& call = getCall();
    bindArguments(kernel_, call.launch, pattern);
    if (call.setup.kernel.empty()) return;
    const opencl::OpenClKernel setup = opencl::Queue::createKernel(program_, call.setup.kernel);
    bindArguments(setup, call.setup, pattern);
    queue_.launch(setup, call.setup.globalSize, call.setup.localSize);
  }

  void bindArguments(const opencl::OpenClKernel& kernel, const DeviceLaunch& launch,
                     const InitPattern& pattern) {
    for (unsigned i = 0; i < launch.arguments.size(); ++i) {
      const DeviceArgument& argument = launch.arguments[i];
      if (argument.kind == DeviceArgument::Kind::Buffer)
        opencl::setArgument(kernel, i, buffers_.at(argument.value));
      else if (argument.kind == DeviceArgument::Kind::LocalMemory)
        opencl::setArgument(kernel, i, argument.bytes, nullptr);
      else
        opencl::setArgument(kernel, i, argument.bytes,
                            encodeScalarArgument(argument, pattern).data());
    }
  }

  opencl::Queue queue_;
  opencl::Program program_;
  opencl::OpenClKernel kernel_;
  std::vector<opencl::Buffer> buffers_;
};

} // namespace

CallTiming timeWithOpenCl(const TimedCall& call) {
  const ListedDevice listed = findDevice(call.device);
  if (!listed.openClDevice)
    throw InputError(translateMessage("device.no-opencl-driver", {{"device", listed.name}}),
                     translateMessage("device.no-opencl-driver-hint"));
  const opencl::Device& device = *listed.openClDevice;
  std::uint64_t totalBytes = 0;
  for (const DataBuffer& buffer : call.buffers) {
    checkDeviceBytes(buffer.name, buffer.bytes, device.name,
                     device.queryInteger(CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    totalBytes += buffer.bytes;
  }
  checkDeviceBytes(translateMessage("device.all-arrays"), totalBytes, device.name,
                   device.queryInteger(CL_DEVICE_GLOBAL_MEM_SIZE));
  OpenClTarget target(call, device);
  return sampleCalls(target, call.seconds, call.refillEachCall);
}

} // namespace rafter::inline device
