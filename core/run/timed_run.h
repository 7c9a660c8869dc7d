#pragma once

#include "core/base/task_context.h"
#include "core/device/timed_call.h"
#include "core/document/measurement.h"
#include "core/run/code_inspection.h"
#include "core/run/counter_traffic.h"
#include "core/run/temporary_directory.h"
#include "core/run/work_counting.h"

namespace rafter::inline run {

inline constexpr double defaultTimeoutSeconds = 30; // seconds

struct RunRequest {
  RunSettings settings;
  SizeValues sizes;
  int threads = 1;             // an upper limit
  std::uint64_t indexBand = 1; // max distance of a generated index from its own position
  double timeoutSeconds = defaultTimeoutSeconds;
  double samplingSeconds = 0.15;
  double expectedSeconds = 0;                              // of one call; 0 if unknown
  std::vector<std::string> events = listCacheMissEvents(); // to count on the CPU
};

struct KernelTiming {
  double seconds = 0;
  double spread = 0;
  int threads = 1;
  std::optional<bool> vectorized;
  std::optional<CodeInspection> inspection; // of code that was compiled for the CPU
  std::vector<EventCount> eventCounts;
  bool wasPreempted = false; // by other programs
  ExecutedWork work;
  WorkOrigin workOrigin = WorkOrigin::Analysis;
  std::vector<Message> notes;
};

// Whether the run will use more than one thread, if it may.
bool runsInParallel(const LoopNest& nest, const RunSettings& settings);

// Throws InputError if the kernel cannot be run at any size, before any work is spent on it.
void checkRunnable(const LoopNest& nest, const RunSettings& settings);

// Bytes of this computer's memory, as it is now. A device checks its own when it is asked to run.
double computeRequiredMemory(const LoopNest& nest, const SizeValues& sizes);
double getRunMemoryLimit();
void checkMemory(const LoopNest& nest, const SizeValues& sizes, const RunSettings& settings);

// The request that times an OpenCL or CUDA kernel. Writes its local headers to `directory`.
TimedCall planDeviceCall(const LoopNest& nest, const RunRequest& request,
                         const TemporaryDirectory& directory);

// Compiles a kernel that passed those checks in a temporary directory, gives it data, and times it
// in a child process. Where data decide its work, an instrumented build then counts that work.
KernelTiming timeKernel(const LoopNest& nest, const RunRequest& request,
                        const TaskContext& context = {});

} // namespace rafter::inline run
