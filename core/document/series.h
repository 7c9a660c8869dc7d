#pragma once

#include "core/base/message.h"
#include "core/kernel/sizes.h"
#include "core/machine/machine.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// A series is one kernel, measured or analyzed at each value of one parameter. It records the work
// of every point, so it can be drawn without a new analysis.
namespace rafter::inline document {

// The kernels times the values of one request.
inline constexpr std::size_t maxSeriesPointCount = 1000;

// The parameter that sets the thread count. Every other parameter is a size.
inline constexpr const char* threadsParameter = "threads";

struct SeriesPoint {
  std::int64_t value = 0;
  int threads = 1;       // that really ran
  double flops = 0;      // of one call; 0 where unknown
  double iterations = 0; // likewise
  PerLevel<double> bytes;
  MemoryLevel markerLevel = MemoryLevel::Dram;
  std::optional<double> boundSeconds;
  std::optional<double> seconds; // the median call; null unless it was measured
  double spread = 0;
  std::vector<Message> notes; // of the run, as whole sentences
  std::string error;          // if not empty, the point failed and has only its value
  bool operator==(const SeriesPoint&) const = default;
};

struct CacheBoundary {
  MemoryLevel cache = MemoryLevel::L1;
  std::int64_t value = 0; // the largest at which the kernel's data stay in `cache` between calls
  bool operator==(const CacheBoundary&) const = default;
};

struct KernelSeries {
  std::string parameter;
  std::string valuesText; // as entered, such as 64:1024:x2
  bool isMeasured = false;
  NamedSizes fixedSizes;
  // These identify the inputs; see series_validity.h.
  std::string codeHash;
  std::string headersHash;
  std::string settingsHash;
  std::string machineKey;
  Precision precision = Precision::Fp64;
  ComputeUnit unit = ComputeUnit::Vector;
  std::vector<SeriesPoint> points; // by ascending value
  std::vector<CacheBoundary> boundaries;
  bool operator==(const KernelSeries&) const = default;
};

} // namespace rafter::inline document
