#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

// The part of OpenCL that Rafter uses. Every failure throws InputError.
namespace rafter::inline device::opencl {

template <typename Handle> using SharedHandle = std::shared_ptr<std::remove_pointer_t<Handle>>;
using Buffer = SharedHandle<cl_mem>;
using Program = SharedHandle<cl_program>;
using OpenClKernel = SharedHandle<cl_kernel>;

struct Device {
  cl_device_id id = nullptr;
  std::string name;
  bool isCpu = false;

  std::string queryString(cl_device_info parameter) const;
  std::uint64_t queryInteger(cl_device_info parameter) const; // 0 where the driver does not say
};

std::vector<Device> listDevices(); // empty with no loader or no driver

void setArgument(const OpenClKernel& kernel, unsigned index, std::size_t bytes, const void* value);
void setArgument(const OpenClKernel& kernel, unsigned index, const Buffer& buffer);

class Queue {
public:
  explicit Queue(Device device);

  Program buildProgram(const std::string& source, const std::string& options) const;
  static OpenClKernel createKernel(const Program& program, const std::string& name);
  std::size_t getMaxWorkGroupSize(const OpenClKernel& kernel) const;

  Buffer allocateBuffer(std::uint64_t bytes) const;
  void write(const Buffer& buffer, std::uint64_t offset, std::span<const std::byte> bytes) const;
  void read(const Buffer& buffer, std::uint64_t offset, std::span<std::byte> bytes) const;

  // Launches the kernel `launchCount` times. Returns the seconds of each launch, by the device's
  // clock.
  std::vector<double> launch(const OpenClKernel& kernel, const std::vector<std::size_t>& global,
                             const std::vector<std::size_t>& local,
                             std::size_t launchCount = 1) const;

private:
  Device device_;
  SharedHandle<cl_context> context_;
  SharedHandle<cl_command_queue> queue_;
};

} // namespace rafter::inline device::opencl
