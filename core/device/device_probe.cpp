#include "core/device/device_probe.h"

#include "core/base/built_in_text.h"
#include "core/base/message.h"
#include "core/device/device_rate.h"
#include "core/device/nvrtc.h"
#include "core/device/probe_backend.h"
#include "core/device/probe_kernels.h"
#include "core/device/ptx_peaks.h"
#include "core/platform/host_info.h"
#include "core/platform/resources.h"

#include <algorithm>
#include <bit>
#include <format>

namespace rafter::inline device {
namespace {

constexpr std::uint64_t mebibyte = 1U << 20U;

std::string formatVectorTypeName(const char* scalar, std::uint64_t lanes) {
  return lanes > 1 ? scalar + std::to_string(lanes) : scalar;
}

class DeviceProbe {
public:
  DeviceProbe(ProbeBackend& backend, const TaskContext& context)
      : backend_(backend), context_(context), device_(backend.queryInfo()),
        workGroupSize_(std::min<std::uint64_t>(device_.isCpu ? 64 : 256,
                                               std::bit_floor(device_.maxWorkGroupSize))),
        vectorBytes_(4 * std::max<std::uint64_t>(4, device_.fp32Lanes)),
        bytes_(selectBufferBytes()) {}

  Machine measure() {
    Machine machine{.kind = device_.isCpu ? MachineKind::Cpu : MachineKind::Gpu,
                    .source = "Measured by Rafter through " + device_.driver,
                    .writeAllocate = device_.isCpu};
    if (device_.clockMegahertz > 0)
      machine.clockGhz = static_cast<double>(device_.clockMegahertz) / 1000;
    buildKernels();
    backend_.allocateData(bytes_);
    backend_.launch("fill", {}, bytes_ / vectorBytes_, workGroupSize_, 1);
    const DeviceRate global = measureLoadRate(bytes_);
    addBandwidthRate(machine, MemoryLevel::Dram, "load", global);
    // A CPU reads the lines that it stores to.
    const int transfersPerStore = device_.isCpu ? 2 : 1;
    addBandwidthRate(machine, MemoryLevel::Dram, "copy",
                     measureStreamRate("copy", 2, 1 + transfersPerStore));
    addBandwidthRate(machine, MemoryLevel::Dram, "triad",
                     measureStreamRate("triad", 3, 2 + transfersPerStore));
    addBandwidthRate(machine, MemoryLevel::Dram, "update", measureStreamRate("update", 1, 2));
    measureCaches(machine, global.gigaRate);

    const double reread = probeRereads * static_cast<double>(vectorBytes_);
    addBandwidthRate(machine, MemoryLevel::L1, "load", measureLoopRate("reread_global", reread));
    addBandwidthRate(machine, MemoryLevel::L1, markTranslatable("local memory"),
                     measureLoopRate("reread_local", reread));
    for (const Precision precision : numberFormats)
      if (getNativeLaneCount(precision) > 0) measurePeaks(machine, precision);
    return machine;
  }

private:
  std::uint64_t getNativeLaneCount(Precision precision) const { // 0: not supported
    if (precision == Precision::Fp32) return device_.fp32Lanes;
    return precision == Precision::Fp64 ? device_.fp64Lanes : 0;
  }

  std::vector<std::string> listDefines() const {
    const std::uint64_t floatsPerVector = vectorBytes_ / 4;
    std::vector<std::string> defines{"-DF=" + formatVectorTypeName("float", device_.fp32Lanes),
                                     std::format("-DVECTOR=float{}", floatsPerVector),
                                     std::format("-DFOLD(v)={}{}",
                                                 floatsPerVector > 4 ? "+v.s4567" : "",
                                                 floatsPerVector > 8 ? "+v.s89ab+v.scdef" : ""),
                                     std::format("-DGROUP={}", workGroupSize_),
                                     std::format("-DUNROLL={}", probeUnroll),
                                     std::format("-DLOADS={}", probeLoads),
                                     std::format("-DREREADS={}", probeRereads)};
    if (device_.fp64Lanes > 0)
      defines.push_back("-DD=" + formatVectorTypeName("double", device_.fp64Lanes));
    if (device_.isCpu) defines.emplace_back("-DCPU");
    return defines;
  }

  // A kernel's registers can limit its work-group to less than the device's maximum.
  void buildKernels() {
    std::vector<std::string> kernels{"fill",         "load",     "copy",
                                     "update",       "triad",    "reread_global",
                                     "reread_local", "fma_fp32", "add_fp32"};
    if (device_.fp64Lanes > 0) kernels.insert(kernels.end(), {"fma_fp64", "add_fp64"});
    for (;;) {
      backend_.buildKernels(listDefines());
      std::uint64_t limit = workGroupSize_;
      for (const std::string& kernel : kernels)
        limit = std::clamp<std::uint64_t>(backend_.getMaxWorkGroupSize(kernel), 1, limit);
      if (limit == workGroupSize_) return;
      workGroupSize_ = std::bit_floor(limit);
    }
  }

  // Far larger than any cache. OpenCL does not report the size of a GPU's last cache.
  std::uint64_t selectBufferBytes() const {
    std::uint64_t bytes = std::min(
        device_.maxBufferBytes,
        device_.isCpu ? std::max(12 * device_.lastCacheBytes, 256 * mebibyte) : 4096 * mebibyte);
    if (device_.sharesHostMemory) bytes = std::min(bytes, platform::getAvailableMemory() / 2);
    return std::max(bytes / mebibyte, std::uint64_t{16}) * mebibyte;
  }

  void advanceProgress() {
    constexpr double expectedRates = 24;
    context_.reportProgress(std::min(0.99, ++measuredRateCount_ / expectedRates));
  }

  // `bytes` is what one launch of `items` work-items transfers.
  DeviceRate measureKernelRate(const std::string& kernel, std::vector<std::uint32_t> scalars,
                               std::uint64_t items, std::uint64_t bytes) {
    advanceProgress();
    return computeDeviceRate(
        backend_.launch(kernel, std::move(scalars), items, workGroupSize_, launchesPerRate),
        static_cast<double>(bytes));
  }

  DeviceRate measureLoadRate(std::uint64_t bytes) {
    const std::uint64_t block = probeLoads * workGroupSize_ * vectorBytes_;
    const std::uint64_t groups = std::max(bytes, bytes_ / 2) / block;
    return measureKernelRate("load", {static_cast<std::uint32_t>(bytes / block)},
                             groups * workGroupSize_, groups * block);
  }

  DeviceRate measureStreamRate(const std::string& name, int arrays, int transfers) {
    const std::uint64_t items = bytes_ / vectorBytes_ / arrays / workGroupSize_ * workGroupSize_;
    return measureKernelRate(name, {}, items, items * vectorBytes_ * transfers);
  }

  DeviceRate measureLoopRate(const std::string& name, double workPerRound) {
    constexpr double targetSeconds = 4e-3;
    constexpr auto seed = std::bit_cast<std::uint32_t>(1.0F);
    const std::uint64_t items =
        device_.computeUnitCount * workGroupSize_ * (device_.isCpu ? 8 : 64);
    const auto launchLoop = [&](int rounds, std::size_t launchCount) {
      return backend_.launch(name, {seed, static_cast<std::uint32_t>(rounds)}, items,
                             workGroupSize_, launchCount);
    };
    advanceProgress();
    return measureCalibratedRate(launchLoop, workPerRound * static_cast<double>(items),
                                 targetSeconds);
  }

  // The last cache holds the largest buffer that is read much faster than global memory.
  void measureCaches(Machine& machine, double globalGbs) {
    const MemoryLevel level = device_.isCpu ? MemoryLevel::L3 : MemoryLevel::L2;
    // On a GPU, smaller buffers would stay in the first-level caches.
    std::uint64_t bytes = device_.isCpu ? mebibyte / 4 : device_.computeUnitCount * mebibyte / 32;
    DeviceRate best;
    std::uint64_t capacity = 0;
    for (bytes = std::bit_ceil(std::max(bytes, mebibyte / 4)); bytes <= bytes_ / 8;
         bytes += std::bit_floor(bytes) / (device_.isCpu ? 1 : 4)) {
      const DeviceRate measured = measureLoadRate(bytes);
      machine.sizeCurve.push_back({bytes, measured.gigaRate});
      if (measured.gigaRate < 1.1 * globalGbs && capacity > 0) break;
      if (measured.gigaRate >= 1.1 * globalGbs) capacity = bytes;
      if (measured.gigaRate > best.gigaRate) best = measured;
    }
    if (device_.isCpu || device_.lastCacheBytes > 0) capacity = device_.lastCacheBytes;
    if (capacity == 0) return;
    if (device_.lastCacheBytes == 0)
      machine.warning =
          markTranslatable("The size of L2 comes from a sweep, since OpenCL does not report it.");
    const int line = device_.lineBytes;
    const std::uint64_t firstLevelBytes = device_.isCpu ? 0 : device_.reportedCacheBytes;
    if (firstLevelBytes > 0 && firstLevelBytes < capacity)
      machine.caches.push_back(
          {.level = MemoryLevel::L1, .bytes = firstLevelBytes, .lineBytes = line});
    machine.caches.push_back({.level = level, .bytes = capacity, .lineBytes = line});
    addBandwidthRate(machine, level, "load", best);
  }

  void measurePeaks(Machine& machine, Precision precision) {
    const std::string suffix = std::string("_") + getEnumName(precision).id;
    const double operations =
        probeChains * probeUnroll * static_cast<double>(getNativeLaneCount(precision));
    const auto addComputeRate = [&](const char* name, InstructionMix mix,
                                    const DeviceRate& measured) {
      machine.compute.push_back({.name = name,
                                 .precision = precision,
                                 .mix = mix,
                                 .gflops = measured.gigaRate,
                                 .spread = measured.spread});
    };
    addComputeRate("FMA", InstructionMix::Fma, measureLoopRate("fma" + suffix, 2 * operations));
    addComputeRate(markTranslatable("additions only"), InstructionMix::AddOnly,
                   measureLoopRate("add" + suffix, operations));
    // Some CPUs have adders beside their FMA units. Eight of the chains are FMAs.
    if (device_.isCpu)
      addComputeRate(markTranslatable("FMAs and additions"), InstructionMix::Best,
                     measureLoopRate("mix" + suffix, operations * (probeChains + 8) / probeChains));
  }

  static void addBandwidthRate(Machine& machine, MemoryLevel level, const char* pattern,
                               const DeviceRate& measured) {
    machine.bandwidth.push_back(
        {.level = level, .pattern = pattern, .gbs = measured.gigaRate, .spread = measured.spread});
  }

  ProbeBackend& backend_;
  const TaskContext& context_;
  ProbedDeviceInfo device_;
  std::uint64_t workGroupSize_;
  std::uint64_t vectorBytes_;
  std::uint64_t bytes_;
  int measuredRateCount_ = 0;
};

// The latencies and L2's rate for each multiprocessor keep their defaults.
GpuProfile queryGpuProfile(const cuda::Gpu& gpu) {
  using enum cuda::DeviceAttribute;
  const auto query = [&](cuda::DeviceAttribute attribute) {
    return static_cast<int>(gpu.queryAttribute(attribute));
  };
  return {.smCount = query(MultiprocessorCount),
          .clockGhz = query(ClockKilohertz) / 1e6,
          .maxThreadsPerSm = query(MaxThreadsPerMultiprocessor),
          .maxBlocksPerSm = query(MaxBlocksPerMultiprocessor),
          .l1Bytes = gpu.estimateL1Bytes()};
}

// The kernels need a compiler: NVRTC, or else the OpenCL driver's. The PTX peaks need none.
Machine measureNvidiaGpu(const cuda::Gpu& gpu, const std::optional<opencl::Device>& openClDevice,
                         const TaskContext& context) {
  cuda::Context cudaContext(gpu);
  const std::unique_ptr<ProbeBackend> backend = openClDevice && !nvrtc::isInstalled()
                                                    ? createOpenClBackend(*openClDevice)
                                                    : createCudaBackend(gpu, cudaContext);
  Machine machine = DeviceProbe(*backend, context).measure();
  machine.gpu = queryGpuProfile(gpu);
  const auto addWarning = [&](const std::string& sentences) {
    machine.warning += (machine.warning.empty() ? "" : " ") + sentences;
  };
  try {
    addPtxPeaks(machine, gpu, cudaContext, context);
  } catch (const InputError& inputError) { // the other roofs are still valid
    std::erase_if(machine.compute,
                  [](const ComputeRate& x) { return x.unit == ComputeUnit::Matrix; });
    addWarning(translateMessage("device.matrix-roofs-missing", {{"reason", inputError.what()}}));
  }
  if (const int architecture = gpu.getArchitecture(); architecture >= 100 && architecture < 120)
    addWarning(markTranslatable(
        "The matrix roofs are those of mma instructions. This GPU is faster with tcgen05 "
        "instructions, which are not measured."));
  return machine;
}

} // namespace

std::string formatDeviceFingerprint(const ListedDevice& device) {
  if (device.cudaGpu)
    return std::format("CUDA: {}, {} multiprocessors",
                       device.name.substr(0, device.name.rfind(" #")),
                       device.cudaGpu->queryAttribute(cuda::DeviceAttribute::MultiprocessorCount));
  const opencl::Device& openClDevice = device.openClDevice.value();
  return std::format("OpenCL: {}, {} compute units", openClDevice.queryString(CL_DEVICE_NAME),
                     openClDevice.queryInteger(CL_DEVICE_MAX_COMPUTE_UNITS));
}

Machine measureDevice(const ListedDevice& device, const TaskContext& context) {
  Machine machine =
      device.cudaGpu
          ? measureNvidiaGpu(*device.cudaGpu, device.openClDevice, context)
          : DeviceProbe(*createOpenClBackend(device.openClDevice.value()), context).measure();
  machine.id = device.cudaGpu ? "cuda-device" : "opencl-device";
  machine.name = device.name;
  machine.fingerprint = formatDeviceFingerprint(device);
  machine.measuredOn = platform::getLocalDate();
  return machine;
}

} // namespace rafter::inline device
