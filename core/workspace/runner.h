#pragma once

#include "core/document/scene.h"
#include "core/run/timed_run.h"

// Timed runs of a kernel with its own RunSettings. These block, and run the user's code.
namespace rafter::inline workspace {

struct RunConditions {
  Machine machine;            // that the kernel is analysed for
  std::string fingerprint;    // of the hardware that runs it
  std::optional<int> threads; // the maximum; null: all cores
  double timeLimit = defaultTimeoutSeconds;
};

// An OpenCL or CUDA kernel with no device named takes the first GPU, or else the first device.
RunSettings selectDefaultDevice(RunSettings settings, const LoopNest& nest,
                                const TaskContext& context = {});

// Also drops a device and flags that do not apply to the language of `nest`. Throws InputError if
// the kernel cannot run with the result.
RunSettings selectApplicableSettings(RunSettings settings, const LoopNest& nest,
                                     const TaskContext& context);

// Returns the conditions for the hardware that `device` names, measured if necessary.
// `sceneMachine` is used if it is that hardware.
RunConditions makeHostRunConditions(const std::string& device, const Machine& sceneMachine,
                                    std::optional<int> threads, const TaskContext& context = {});

// The kernel's sizes, with defaults made smaller where a call would take over half a second.
NamedSizes selectRunSizes(const Kernel& kernel, const LoopNest& nest,
                          const RunConditions& conditions);

struct KernelRunResult {
  Analysis analysis; // at the number of threads that really ran
  Measurement measurement;
};

KernelRunResult runKernel(const Kernel& kernel, const LoopNest& nest,
                          const RunConditions& conditions, const TaskContext& context = {});

struct SweepPlan {
  std::string size;
  NamedSizes currentSizes;
  std::vector<std::int64_t> values;
};

// Follows the predicted sweep, until calls get long or the arrays far outgrow the caches.
SweepPlan planMeasuredSweep(Kernel kernel, const LoopNest& nest, const std::string& requestedSize,
                            const RunConditions& conditions, const TaskContext& context = {});

// `measurement` replaces one with the same settings, threads and machine.
void recordMeasurement(Kernel& kernel, Measurement measurement);

} // namespace rafter::inline workspace
