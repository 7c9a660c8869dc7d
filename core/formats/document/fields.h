#pragma once

#include "core/base/json_codec.h"
#include "core/document/document.h"
#include "core/formats/document/checks.h"

namespace rafter::inline formats::stored {

// Stored under "code" or "numbers".
using KernelDefinition = decltype(Kernel::definition);
// Machines and points are stored once, at the end of the file, and scenes refer to them by key.
using SharedPoints = decltype(PointSet::points);

// The keys of a .rafter file, in the order in which they are written. A test fails if a struct has
// a member that its table lacks.
struct DocumentSchema : JsonSchema {
  using Output = nlohmann::ordered_json;
  static constexpr bool rejectsUnknownKeys = true;
  static constexpr bool omitsEmptyValues = true;

  static constexpr auto getFields(const AxisRanges&) {
    return std::tuple{Field{"left", &AxisRanges::left}, Field{"right", &AxisRanges::right},
                      Field{"bottom", &AxisRanges::bottom}, Field{"top", &AxisRanges::top}};
  }

  static constexpr auto getFields(const ChartNote&) {
    return std::tuple{Field{"text", &ChartNote::text}, Field{"intensity", &ChartNote::intensity},
                      Field{"gflops", &ChartNote::gflops}};
  }

  static constexpr auto getFields(const KernelArrow&) {
    return std::tuple{Field{"from", &KernelArrow::from}, Field{"to", &KernelArrow::to}};
  }

  static constexpr auto getFields(const LabelOffset&) {
    return std::tuple{Field{"x", &LabelOffset::x}, Field{"y", &LabelOffset::y}};
  }

  static constexpr auto getFields(const ParameterValues&) {
    return std::tuple{Field{"parameter", &ParameterValues::parameter}.required(),
                      Field{"values", &ParameterValues::valuesText}.required()};
  }

  static constexpr auto getFields(const ViewSettings&) {
    return std::tuple{
        Field{"title", &ViewSettings::title},
        Field{"x_title", &ViewSettings::xTitle},
        Field{"y_title", &ViewSettings::yTitle},
        Field{"axes", &ViewSettings::axes},
        Field{"precision", &ViewSettings::precision},
        Field{"unit", &ViewSettings::unit},
        Field{"all_peaks", &ViewSettings::allPeaks}.omitDefault(),
        Field{"markers", &ViewSettings::markers},
        Field{"series", &ViewSettings::seriesMode}.omitDefault(),
        Field{"arithmetic_markers", &ViewSettings::arithmeticMarkers},
        Field{"expectations", &ViewSettings::showsEstimates},
        Field{"cache_roofs", &ViewSettings::cacheRoofs},
        Field{"ceilings", &ViewSettings::ceilings},
        Field{"hidden_lines", &ViewSettings::hiddenLines},
        Field{"regions", &ViewSettings::regions},
        Field{"per_cycle", &ViewSettings::perCycle},
        Field{"bytes_per_flop", &ViewSettings::bytesPerFlop},
        Field{"count_iterations", &ViewSettings::countIterations},
        Field{"decade_ticks", &ViewSettings::decadeTicks},
        Field{"theme", &ViewSettings::theme},
        Field{"scale", &ViewSettings::scale},
        Field{"notes", &ViewSettings::notes},
        Field{"arrows", &ViewSettings::arrows},
        Field{"label_offsets", &ViewSettings::labelOffsets},
        Field{"detail", &ViewSettings::detail},
        Field{"sweep_size", &ViewSettings::sweepSize},
        Field{"warp_access", &ViewSettings::warpAccess},
        Field{"pipeline_loop", &ViewSettings::pipelineLoop},
        Field{"concealed", &ViewSettings::concealedKernelId},
        Field{"picking", &ViewSettings::acceptsGuess},
        Field{"guess", &ViewSettings::guess},
        Field{"sliders", &ViewSettings::webSliders},
    };
  }

  static constexpr auto getFields(const KernelOptions&) {
    return std::tuple{
        Field{"count", &KernelOptions::rule},
        Field{"cold", &KernelOptions::cold},
        Field{"streaming_stores", &KernelOptions::streamingStores},
        Field{"reorder_sums", &KernelOptions::reorderSums},
        Field{"indirect", &KernelOptions::indirect},
        Field{"traffic", &KernelOptions::method},
        Field{"link", &KernelOptions::link},
    };
  }

  static constexpr auto getFields(const SeriesPoint&) {
    constexpr double minSeconds = 1e-30;
    return std::tuple{
        Field{"value", &SeriesPoint::value}.required(),
        Field{"threads", &SeriesPoint::threads}.inRange(1, 1e6),
        Field{"flops", &SeriesPoint::flops}.inRange(0, maxStoredAmount),
        Field{"iterations", &SeriesPoint::iterations}.inRange(0, maxStoredAmount),
        Field{"bytes", &SeriesPoint::bytes},
        Field{"level", &SeriesPoint::markerLevel},
        Field{"bound_seconds", &SeriesPoint::boundSeconds}.inRange(minSeconds, maxStoredAmount),
        Field{"seconds", &SeriesPoint::seconds}.inRange(minSeconds, maxStoredAmount),
        Field{"spread", &SeriesPoint::spread}.omitDefault().inRange(0, maxStoredAmount),
        Field{"notes", &SeriesPoint::notes},
        Field{"error", &SeriesPoint::error},
    };
  }

  static constexpr auto getFields(const CacheBoundary&) {
    return std::tuple{Field{"cache", &CacheBoundary::cache}, Field{"value", &CacheBoundary::value}};
  }

  static constexpr auto getFields(const KernelSeries&) {
    return std::tuple{
        Field{"parameter", &KernelSeries::parameter}.required(),
        Field{"values", &KernelSeries::valuesText},
        Field{"measured", &KernelSeries::isMeasured},
        Field{"sizes", &KernelSeries::fixedSizes},
        Field{"code", &KernelSeries::codeHash},
        Field{"headers", &KernelSeries::headersHash},
        Field{"settings", &KernelSeries::settingsHash},
        Field{"machine", &KernelSeries::machineKey},
        Field{"precision", &KernelSeries::precision},
        Field{"unit", &KernelSeries::unit}.omitDefault(),
        Field{"points", &KernelSeries::points}.maxItems(maxSeriesPointCount),
        Field{"cache_boundaries", &KernelSeries::boundaries}.maxItems(allLevels.size()),
    };
  }

  static constexpr auto getFields(const Kernel&) {
    return std::tuple{
        Field{"id", &Kernel::id},
        Field{"name", &Kernel::name},
        Field{"code", &Kernel::definition},
        Field{"sizes", &Kernel::sizes},
        Field{"options", &Kernel::options},
        Field{"run", &Kernel::run},
        Field{"measurements", &Kernel::measurements},
        Field{"visible", &Kernel::visible},
        Field{"sequence", &Kernel::sequence},
        Field{"series", &Kernel::series},
    };
  }

  static constexpr auto getFields(const ImportedPoint&) {
    return std::tuple{
        Field{"name", &ImportedPoint::name},           Field{"level", &ImportedPoint::level},
        Field{"intensity", &ImportedPoint::intensity}, Field{"gflops", &ImportedPoint::gflops},
        Field{"seconds", &ImportedPoint::seconds},     Field{"value", &ImportedPoint::value}};
  }

  static constexpr auto getFields(const PointSet&) {
    return std::tuple{Field{"name", &PointSet::name}, Field{"points", &PointSet::points},
                      Field{"parameter", &PointSet::parameter}};
  }

  static constexpr auto getFields(const Scene&) {
    return std::tuple{
        Field{"machine", &Scene::machine}.required(),
        Field{"original", &Scene::baseline},
        Field{"overlays", &Scene::overlays},
        Field{"threads", &Scene::threads},
        Field{"kernels", &Scene::kernels}.maxItems(maxKernels),
        Field{"point_sets", &Scene::pointSets},
        Field{"selected", &Scene::selectedKernelId},
        Field{"view", &Scene::view},
    };
  }

  static constexpr auto getFields(const NumericAnswer&) {
    return std::tuple{Field{"expression", &NumericAnswer::expression},
                      Field{"unit", &NumericAnswer::unit},
                      Field{"tolerance", &NumericAnswer::tolerance}.omitDefault().inRange(0, 1)};
  }

  static constexpr auto getFields(const VariantRanges&) {
    return std::tuple{Field{"parameters", &VariantRanges::parameters},
                      Field{"machines", &VariantRanges::machines}};
  }

  static constexpr auto getFields(const LessonStep&) {
    return std::tuple{
        Field{"title", &LessonStep::title},
        Field{"caption", &LessonStep::caption},
        Field{"ask", &LessonStep::questionType},
        Field{"prompt", &LessonStep::prompt},
        Field{"notes", &LessonStep::notes},
        Field{"shows_code", &LessonStep::showsCode},
        Field{"shows_working", &LessonStep::showsDerivation},
        Field{"detail_alone", &LessonStep::showsDetailOnly},
        Field{"own_axes", &LessonStep::hasOwnAxes},
        Field{"on_this_computer", &LessonStep::usesHostMachine},
        Field{"answer", &LessonStep::numericAnswer},
        Field{"variants", &LessonStep::variantRanges},
        Field{"scene", &LessonStep::scene},
    };
  }

  static constexpr auto getFields(const Document&) {
    return std::tuple{Field{"title", &Document::title}, Field{"scene", &Document::scene}.required(),
                      Field{"steps", &Document::steps},
                      Field{"current_step", &Document::currentStep},
                      Field{"locale", &Document::locale}};
  }
};

} // namespace rafter::inline formats::stored
