#pragma once

#include "core/base/message.h"
#include "core/document/compiled_code.h"
#include "core/document/counter_traffic.h"
#include "core/document/run_settings.h"
#include "core/kernel/sizes.h"
#include "core/machine/machine.h"

namespace rafter::inline document {

// The origin of a measurement's flops and iterations.
enum class WorkOrigin : std::uint8_t {
  Analysis,        // data do not decide the flops
  Instrumentation, // counted in an untimed call on the same data
  Unknown,         // data decide the flops and they could not be counted, so there is no rate
};

// A short measurement of a run's binding roof, taken right after the run on a shared host.
struct RoofCheck {
  std::optional<MemoryLevel> level; // null for the compute roof
  double roofRate = 0;              // as probed, in GB/s or GFLOP/s
  double measuredRate = 0;
  bool isDegraded = false;               // lower than `roofRate` by more than the probe's noise
  std::optional<double> expectedSeconds; // if degraded: the estimate under the lower roof
  bool operator==(const RoofCheck&) const = default;
};

// One timed kernel. It records the work of the timed call, so that its position on the chart is
// independent of later edits to the kernel.
struct Measurement {
  RunSettings settings;
  NamedSizes sizes;        // every size, defaults included
  std::string codeHash;    // computeCodeHash of the source that ran
  std::string headersHash; // its LoopNest::headersHash; empty if there are none or it is unknown
  std::string machineFingerprint; // the fingerprint of the hardware it ran on
  int threads = 1;                // that really ran
  double seconds = 0;             // the median call
  double spread = 0;              // between the quartiles, as a fraction of the median
  double flops = 0;               // 0 where unknown
  double iterations = 0;          // 0 where unknown
  WorkOrigin workOrigin = WorkOrigin::Analysis;
  Precision precision = Precision::Fp64;
  ComputeUnit unit = ComputeUnit::Vector;
  PerLevel<double> bytes;         // as analysed for these threads
  std::optional<bool> vectorized; // null where the compiled code is unknown
  // Null on a device.
  std::optional<CompiledCode> compiledCode;
  std::optional<CounterTraffic> counterTraffic;
  std::optional<double> expectedSeconds;
  Message expectedCeiling;
  Message expectedExplanation; // only of an estimate from the compiled code
  std::optional<RoofCheck> roofCheck;
  std::vector<Message> notes; // whole sentences
  bool isSweepPoint = false;  // of a size sweep in an older document; not on the roofline
  bool operator==(const Measurement&) const = default;
};

// Changes with anything that could change the compiled code, but not with the file's path, nor in
// the C family with a comment or white space.
std::string computeCodeHash(const KernelSource& source);

// Also accepts the hash of the exact text, which documents in formats 1 and 2 may hold.
bool matchesCodeHash(const KernelSource& source, const std::string& codeHash);

} // namespace rafter::inline document
