#pragma once

#include "core/base/enum_names.h"
#include "core/base/message.h"
#include "core/kernel/numeric_kernel.h"
#include "core/kernel/sizes.h"
#include "core/machine/roofs.h"
#include "core/pipeline/ceiling.h"
#include "core/traffic/traffic.h"

namespace rafter::inline analysis {

// The options of one kernel.
struct KernelOptions {
  CountRule rule = CountRule::LoadsAndStores;
  bool cold = false;
  bool streamingStores = false;
  bool reorderSums = false;
  IndirectPattern indirect = IndirectPattern::Banded;
  TrafficMethod method = TrafficMethod::Sampled;
  std::string link; // the link that the arrays cross in each call; empty if they are in memory
  bool operator==(const KernelOptions&) const = default;
};

struct Bound {
  enum class Kind : std::uint8_t { Bandwidth, Compute, Dependency, Link };
  Kind kind = Kind::Bandwidth;
  std::optional<MemoryLevel> level; // set if the kernel is bandwidth-bound
  std::optional<double> gflops;     // null with no flops
  std::optional<double> seconds;
  std::optional<double> iterationsPerSecond;
  // The slowest of the levels that have a roof and nonzero traffic, whether or not it sets the
  // bound.
  std::optional<MemoryLevel> tightestLevel;
};

constexpr EnumName getEnumName(Bound::Kind kind) {
  switch (kind) {
  case Bound::Kind::Bandwidth: return {"bandwidth"};
  case Bound::Kind::Compute: return {"compute"};
  case Bound::Kind::Dependency: return {"dependency"};
  case Bound::Kind::Link: return {"link"};
  }
  return {};
}

struct LinkTraffic {
  LinkRate rate;
  double bytes = 0; // in the direction that carries more
};

// The time that a kernel's strided and indirect accesses take, however much bandwidth there is.
struct LatencyCeiling {
  Message name;
  double seconds = 0;
};

struct PerformanceEstimate {
  Message ceiling; // the largest term
  std::optional<double> gflops;
  std::optional<double> seconds;
  Message explanation;
  std::optional<LatencyCeiling> latencyCeiling;
};

// Everything known about one kernel on one machine, for one call.
struct Analysis {
  bool fromCode = false;   // else `counts`, `sizeValues` and the reasons in `traffic` are empty
  std::string headersHash; // the nest's
  NamedSizes sizes;
  SizeValues sizeValues;
  std::vector<Message> sizeAssumptions;
  KernelFormulas formulas; // of a numeric kernel
  Precision precision = Precision::Fp64;
  ComputeUnit unit = ComputeUnit::Vector;
  int threads = 1;
  Message serialReason;
  Counts counts;
  Traffic traffic;
  std::vector<double> tlbMisses; // by array; empty if the machine's TLB covers the data
  std::optional<double> flops;
  std::optional<double> arithmeticIntensity;
  // Null where the traffic or the flop count is zero. The DRAM entry is the operational intensity.
  PerLevel<std::optional<double>> intensity;
  MemoryLevel markerLevel =
      MemoryLevel::Dram; // the level whose intensity positions the filled marker
  std::optional<MemoryLevel> residentLevel;
  std::optional<LinkTraffic> link;
  Roofs roofs;
  bool hasMixedRoof = false; // see selectKernelRoofs
  std::optional<PipelineCeiling> pipeline;
  Bound bound;
  std::optional<PerformanceEstimate> estimate;
  std::vector<Message> assumptions;

  ComputeMode computeMode() const { return {precision, unit}; }
};

// Returns the total array bytes for default sizes: large enough to be DRAM-resident.
std::uint64_t computeDefaultFootprint(const Machine& machine);

// `threads` is null for all cores.
Analysis analyze(const LoopNest& nest, const NamedSizes& sizes, const KernelOptions& options,
                 const Machine& machine, std::optional<int> threads,
                 const TaskContext& context = {});
// `sizes` gives the values of the names in the kernel's formulas.
Analysis analyze(const NumericKernel& kernel, const Machine& machine, std::optional<int> threads,
                 const NamedSizes& sizes = {});

// True if the machines differ only in their roofs, so that a kernel has the same traffic on both.
bool isEqualExceptRoofs(const Machine& lhs, const Machine& other);

// Returns `analysis` for such a `machine` or another counting rule, without recomputing the
// traffic.
Analysis recomputeBound(const Machine& machine, Analysis analysis, const LoopNest& nest,
                        const KernelOptions& options);

} // namespace rafter::inline analysis
