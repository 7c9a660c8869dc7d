#include "core/device/opencl.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/device/shared_library.h"

#include <algorithm>
#include <functional>
#include <numeric>

// A function of the loader, with the type that the header declares for it.
#define RAFTER_CL(name) loader().function<decltype(name)>(#name)

namespace rafter::inline device::opencl {
namespace {

const SharedLibrary& loader() {
  static const SharedLibrary library("libOpenCL.so.1");
  return library;
}

void checkStatus(cl_int status, const Message& action) {
  switch (status) {
  case CL_SUCCESS: return;
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
  case CL_OUT_OF_HOST_MEMORY:
  case CL_INVALID_BUFFER_SIZE:
    throw InputError(
        translateMessage("device.opencl-out-of-memory", {{"action", action}, {"status", status}}),
        translateMessage("hint.smaller-sizes"));
  case CL_INVALID_WORK_GROUP_SIZE:
  case CL_INVALID_WORK_ITEM_SIZE:
    throw InputError(translateMessage("device.work-group-rejected", {{"status", status}}),
                     translateMessage("device.work-group-rejected-hint"));
  default:
    throw InputError(
        translateMessage("device.opencl-error", {{"action", action}, {"status", status}}));
  }
}

// Queries the size first, as OpenCL requires. `query` takes (size, buffer, &requiredSize).
template <typename Query> std::string readQueryString(const Query& query) {
  std::size_t bytes = 0;
  if (query(0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::string text(bytes, '\0');
  query(bytes, text.data(), nullptr);
  text.erase(text.find_last_not_of(std::string_view("\0 \n", 3)) + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

std::vector<cl_device_id> listDeviceIds() {
  constexpr cl_uint maxEntries = 64;
  std::vector<cl_platform_id> platforms(maxEntries);
  cl_uint count = 0;
  try {
    if (RAFTER_CL(clGetPlatformIDs)(maxEntries, platforms.data(), &count) != CL_SUCCESS) return {};
  } catch (const InputError&) {
    return {}; // no loader is installed
  }
  platforms.resize(std::min(maxEntries, count));
  std::vector<cl_device_id> all;
  for (cl_platform_id platform : platforms) {
    std::vector<cl_device_id> ids(maxEntries);
    if (RAFTER_CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, maxEntries, ids.data(), &count) ==
        CL_SUCCESS)
      all.insert(all.end(), ids.begin(), ids.begin() + std::min(maxEntries, count));
  }
  return all;
}

double getEventSeconds(cl_event event) {
  const auto getTimestamp = [event](cl_profiling_info which) {
    cl_ulong nanoseconds = 0;
    checkStatus(
        RAFTER_CL(clGetEventProfilingInfo)(event, which, sizeof nanoseconds, &nanoseconds, nullptr),
        makeMessage("action.time"));
    return nanoseconds;
  };
  return 1e-9 * static_cast<double>(getTimestamp(CL_PROFILING_COMMAND_END) -
                                    getTimestamp(CL_PROFILING_COMMAND_START));
}

} // namespace

std::string Device::queryString(cl_device_info parameter) const {
  return readQueryString(
      [&](auto... rest) { return RAFTER_CL(clGetDeviceInfo)(id, parameter, rest...); });
}

std::uint64_t Device::queryInteger(cl_device_info parameter) const {
  std::uint32_t narrow = 0;
  std::uint64_t wide = 0;
  std::size_t bytes = 0;
  const auto query = RAFTER_CL(clGetDeviceInfo);
  if (query(id, parameter, sizeof wide, &wide, &bytes) != CL_SUCCESS) return 0;
  if (bytes == sizeof wide) return wide;
  query(id, parameter, sizeof narrow, &narrow, nullptr);
  return narrow;
}

std::vector<Device> listDevices() {
  std::vector<Device> found;
  for (cl_device_id id : listDeviceIds()) {
    Device device{.id = id};
    device.name = device.queryString(CL_DEVICE_NAME);
    device.isCpu = (device.queryInteger(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
    found.push_back(std::move(device));
  }
  return found;
}

void setArgument(const OpenClKernel& kernel, unsigned index, std::size_t bytes, const void* value) {
  checkStatus(RAFTER_CL(clSetKernelArg)(kernel.get(), index, bytes, value),
              makeMessage("action.pass-argument", {{"position", index + 1}}));
}

void setArgument(const OpenClKernel& kernel, unsigned index, const Buffer& buffer) {
  const cl_mem memory = buffer.get();
  setArgument(kernel, index, sizeof(cl_mem), static_cast<const void*>(&memory));
}

Queue::Queue(Device device) : device_(std::move(device)) {
  cl_int status = 0;
  cl_context context =
      RAFTER_CL(clCreateContext)(nullptr, 1, &device_.id, nullptr, nullptr, &status);
  checkStatus(status, makeMessage("action.open-device"));
  context_ = {context, RAFTER_CL(clReleaseContext)};
  cl_command_queue queue =
      RAFTER_CL(clCreateCommandQueue)(context, device_.id, CL_QUEUE_PROFILING_ENABLE, &status);
  checkStatus(status, makeMessage("action.open-device"));
  queue_ = {queue, RAFTER_CL(clReleaseCommandQueue)};
}

Program Queue::buildProgram(const std::string& source, const std::string& options) const {
  cl_int status = 0;
  const char* text = source.c_str();
  cl_program handle =
      RAFTER_CL(clCreateProgramWithSource)(context_.get(), 1, &text, nullptr, &status);
  checkStatus(status, makeMessage("action.read-kernel"));
  Program program(handle, RAFTER_CL(clReleaseProgram));
  status = RAFTER_CL(clBuildProgram)(handle, 1, &device_.id, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return program;
  const std::string log = readQueryString([&](auto... rest) {
    return RAFTER_CL(clGetProgramBuildInfo)(handle, device_.id, CL_PROGRAM_BUILD_LOG, rest...);
  });
  throw InputError(status == CL_INVALID_BUILD_OPTIONS
                       ? translateMessage("device.opencl-flags")
                       : translateMessage("device.opencl-compile-error"),
                   log.substr(0, 2000));
}

OpenClKernel Queue::createKernel(const Program& program, const std::string& name) {
  cl_int status = 0;
  cl_kernel handle = RAFTER_CL(clCreateKernel)(program.get(), name.c_str(), &status);
  checkStatus(status, makeMessage("action.find-opencl-kernel", {{"name", name}}));
  return {handle, RAFTER_CL(clReleaseKernel)};
}

std::size_t Queue::getMaxWorkGroupSize(const OpenClKernel& kernel) const {
  std::size_t items = 1;
  RAFTER_CL(clGetKernelWorkGroupInfo)
  (kernel.get(), device_.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items, nullptr);
  return items;
}

Buffer Queue::allocateBuffer(std::uint64_t bytes) const {
  cl_int status = 0;
  cl_mem handle = RAFTER_CL(clCreateBuffer)(context_.get(), CL_MEM_READ_WRITE,
                                            std::max<std::uint64_t>(bytes, 1), nullptr, &status);
  checkStatus(status, makeMessage("action.create-buffer"));
  return {handle, RAFTER_CL(clReleaseMemObject)};
}

void Queue::write(const Buffer& buffer, std::uint64_t offset,
                  std::span<const std::byte> bytes) const {
  checkStatus(RAFTER_CL(clEnqueueWriteBuffer)(queue_.get(), buffer.get(), CL_TRUE, offset,
                                              bytes.size(), bytes.data(), 0, nullptr, nullptr),
              makeMessage("action.write"));
}

void Queue::read(const Buffer& buffer, std::uint64_t offset, std::span<std::byte> bytes) const {
  checkStatus(RAFTER_CL(clEnqueueReadBuffer)(queue_.get(), buffer.get(), CL_TRUE, offset,
                                             bytes.size(), bytes.data(), 0, nullptr, nullptr),
              makeMessage("action.read"));
}

std::vector<double> Queue::launch(const OpenClKernel& kernel,
                                  const std::vector<std::size_t>& global,
                                  const std::vector<std::size_t>& local,
                                  std::size_t launchCount) const {
  const auto enqueue = RAFTER_CL(clEnqueueNDRangeKernel);
  const auto release = RAFTER_CL(clReleaseEvent);
  std::vector<SharedHandle<cl_event>> events;
  while (events.size() < launchCount) {
    cl_event event = nullptr;
    const cl_int status = enqueue(queue_.get(), kernel.get(), global.size(), nullptr, global.data(),
                                  local.empty() ? nullptr : local.data(), 0, nullptr, &event);
    // Checked only after a failure, because NVIDIA's driver accepts more than the limit it reports.
    if (const std::size_t groupSize =
            std::reduce(local.begin(), local.end(), std::size_t{1}, std::multiplies{});
        status != CL_SUCCESS && groupSize > getMaxWorkGroupSize(kernel))
      throw InputError(
          translateMessage("device.work-group-too-large", {{"items", groupSize},
                                                           {"limit", getMaxWorkGroupSize(kernel)},
                                                           {"device", device_.name}}),
          translateMessage("device.work-group-too-large-hint"));
    checkStatus(status, makeMessage("action.launch"));
    events.emplace_back(event, release);
  }
  checkStatus(RAFTER_CL(clFinish)(queue_.get()), makeMessage("action.finish-opencl"));
  std::vector<double> seconds;
  seconds.reserve(launchCount);
  for (const auto& event : events) seconds.push_back(getEventSeconds(event.get()));
  return seconds;
}

} // namespace rafter::inline device::opencl
