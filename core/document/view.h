#pragma once

#include "core/base/enum_names.h"
#include "core/machine/machine.h"

#include <map>
#include <set>

namespace rafter::inline document {

enum class Theme : std::uint8_t { Light, Dark, Print };

constexpr EnumName getEnumName(Theme theme) {
  switch (theme) {
  case Theme::Light: return {"light", "Light"};
  case Theme::Dark: return {"dark", "Dark"};
  case Theme::Print: return {"print", "Print"};
  }
  return {};
}

enum class DetailViewKind : std::uint8_t {
  None,
  Caches,
  CacheWalk,
  Warp,
  Sweep,
  Series,
  Loops,
  Graph,
  Timeline,
  Assembly,
  Topology,
  Plateaus,
};

constexpr EnumName getEnumName(DetailViewKind detail) {
  switch (detail) {
  case DetailViewKind::None: return {"none"};
  case DetailViewKind::Caches: return {"caches", "Traffic"};
  case DetailViewKind::CacheWalk: return {"cache-walk", "Animation", "walk"};
  case DetailViewKind::Warp: return {"warp", "GPU warp"};
  case DetailViewKind::Sweep: return {"sweep", "Size sweep"};
  case DetailViewKind::Series: return {"series", "Series"};
  case DetailViewKind::Loops: return {"loops", "Report"};
  case DetailViewKind::Graph: return {"graph", "Graph"};
  case DetailViewKind::Timeline: return {"timeline", "Timeline"};
  case DetailViewKind::Assembly: return {"assembly", "Assembly"};
  case DetailViewKind::Topology: return {"topology", "Topology"};
  case DetailViewKind::Plateaus: return {"plateaus", "Bandwidth curve"};
  }
  return {};
}

// Which intensities a kernel shows: arithmetic and operational, one per level, L1's alone, or the
// arithmetic alone.
enum class MarkerMode : std::uint8_t { Operational, PerLevel, CacheAware, Arithmetic };

constexpr EnumName getEnumName(MarkerMode markers) {
  switch (markers) {
  case MarkerMode::Operational: return {"operational"};
  case MarkerMode::PerLevel: return {"per-level"};
  case MarkerMode::CacheAware: return {"cache-aware"};
  case MarkerMode::Arithmetic: return {"arithmetic"};
  }
  return {};
}

// What the roofline shows of a kernel that has a series.
enum class SeriesMode : std::uint8_t { Alone, WithMarkers, Hidden };

constexpr EnumName getEnumName(SeriesMode mode) {
  switch (mode) {
  case SeriesMode::Alone: return {"alone"};
  case SeriesMode::WithMarkers: return {"with-markers"};
  case SeriesMode::Hidden: return {"hidden"};
  }
  return {};
}

struct AxisRanges { // in flop/byte and GFLOP/s, or iterations in place of flops
  double left = 1.0 / 16;
  double right = 16;
  double bottom = 1;
  double top = 32;
  bool operator==(const AxisRanges&) const = default;
};

struct ChartNote {
  std::string text;
  double intensity = 1;
  double gflops = 1;
  bool operator==(const ChartNote&) const = default;
};

struct KernelArrow { // between two kernels, by id
  int from = 0;
  int to = 0;
  bool operator==(const KernelArrow&) const = default;
};

struct LabelOffset { // from its anchor, in font heights
  double x = 0;
  double y = 0;
  bool operator==(const LabelOffset&) const = default;
};

struct ParameterValues {
  std::string parameter;  // a size, or threadsParameter
  std::string valuesText; // as parseSeriesValues reads it
  bool operator==(const ParameterValues&) const = default;
};

struct ViewSettings {
  std::string title;
  std::string xTitle; // empty: the default title
  std::string yTitle;
  std::optional<AxisRanges> axes;     // null: fit what is shown
  std::optional<Precision> precision; // null: the selected kernel's
  std::optional<ComputeUnit> unit;    // likewise
  bool allPeaks = false;              // a roof for every precision and unit of the machine
  MarkerMode markers = MarkerMode::Operational;
  SeriesMode seriesMode = SeriesMode::Alone;
  bool arithmeticMarkers = true;
  bool showsEstimates = false;
  bool cacheRoofs = false;
  bool ceilings = false;
  std::set<std::string> hiddenLines; // by id: "roof L2", "ceiling DRAM copy"; see line_ids.h
  bool regions = true;
  bool perCycle = false;
  bool bytesPerFlop = false;
  bool countIterations = false;
  bool decadeTicks = false;
  Theme theme = Theme::Light;
  double scale = 1;
  std::vector<ChartNote> notes;
  std::vector<KernelArrow> arrows;
  std::map<std::string, LabelOffset> labelOffsets; // by the id of a line, marker or other item
  int concealedKernelId = 0; // the id of a kernel whose answer is hidden: nothing of it is drawn
  bool acceptsGuess = false; // a click on the chart sets `guess`
  std::optional<ChartNote> guess;
  DetailViewKind detail = DetailViewKind::None;
  int warpAccess = -1;   // by index in program order, for Warp; -1: the one with the most L1 cycles
  std::string sweepSize; // empty: the kernel's last size
  int pipelineLoop = -1; // by id, for Graph and Timeline; -1: the one that loses the most cycles
  std::vector<ParameterValues> webSliders; // of the exported web page
  bool operator==(const ViewSettings&) const = default;

  // The mode of the main compute roof, given that of the selected kernel.
  ComputeMode selectComputeMode(ComputeMode kernelMode) const {
    return {precision.value_or(kernelMode.precision), unit.value_or(kernelMode.unit)};
  }
};

} // namespace rafter::inline document
