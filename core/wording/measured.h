#pragma once

#include "core/base/message.h"
#include "core/document/scene.h"

// Interprets a measurement relative to the current kernel and machine.
namespace rafter::inline wording {

struct MeasuredPoint {
  // Anything but Current is drawn grey. OtherMachine has no bound, and is tied to no roof.
  enum class Validity : std::uint8_t { Current, Stale, OtherMachine };
  Validity validity = Validity::Current;
  std::size_t index = 0; // in Kernel::measurements
  double seconds = 0;
  std::optional<double> gflops; // null with no flops
  double iterationsPerSecond = 0;
  PerLevel<std::optional<double>> intensity; // of the timed call: the point's own position
  MemoryLevel markerLevel = MemoryLevel::Dram;

  // The point is compared with the roofs of the cores that actually ran. If those differ from the
  // cores that the kernel is analyzed for, `hasOwnRoofs` is set, and the chart draws those roofs as
  // well.
  int threads = 1;
  bool hasOwnRoofs = false;
  std::string roofsName; // "one core", "4 cores"
  Roofs roofs;
  Bound bound;
  std::optional<double> boundFraction; // of that bound; for a Current point only
  bool aboveBound = false;             // by more than the probe's and the run's spread

  std::string build;       // "-O0", "clang"; empty for a single point with the default settings
  std::string label;       // "measured 11 (66% of one core's bound)"
  std::string explanation; // why it is grey, or lies where it does
};

// Returns the kernel's measured points, oldest first. `analysis` is the kernel's on `machine`; null
// if it has none.
std::vector<MeasuredPoint> evaluateMeasurements(const Kernel& kernel, const Analysis* analysis,
                                                const Machine& machine);

struct MeasuredSweepPoint {
  std::int64_t size = 0;
  double seconds = 0;
  double gflops = 0;
  double iterationsPerSecond = 0;
  int threads = 1; // where these differ from the analysis's, the overlay must say so
};

// The series over `size` that was measured for this code, machine and other sizes, by size. With no
// such series, the sweep points of an older document.
std::vector<MeasuredSweepPoint> collectMeasuredSweep(const Kernel& kernel, const Analysis& analysis,
                                                     const Machine& machine,
                                                     const std::string& size);

// Says which sizes a run chose beyond the `given` ones, to keep a call short.
Message describeReducedSizes(const NamedSizes& given, const NamedSizes& chosen);

// "11 GFLOP/s · 1.2 ms a call (spread 1%) · one core · vectorised"
std::string formatMeasurement(const Measurement& measurement);

} // namespace rafter::inline wording
