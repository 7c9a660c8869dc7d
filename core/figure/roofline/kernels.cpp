#include "core/base/built_in_text.h"
#include "core/base/message.h"
#include "core/figure/roofline/figure_builder.h"
#include "core/wording/verdict.h"

#include <algorithm>
#include <format>

namespace rafter::figure {
namespace {

constexpr double giga = 1e9;

bool areClose(double lhs, double other) {
  return std::abs(lhs / other - 1) < 0.03;
}

// Adds one kernel's markers, connectors and own ceilings.
class KernelMarkerBuilder {
public:
  KernelMarkerBuilder(FigureBuilder& builder, const VisibleKernel& visibleKernel)
      : builder_(builder), figure_(builder.figure), units_(figure_.units),
        view_(builder.scene.view), visibleKernel_(visibleKernel), analysis_(visibleKernel.analysis),
        fullDetail_(builder.showsFullDetail(visibleKernel.kernel)),
        selected_(visibleKernel.kernel.id == builder.scene.selectedKernelId ||
                  builder.kernels.size() == 1),
        color_{visibleKernel.stale ? ColorRole::Stale : ColorRole::Series,
               visibleKernel.kernel.id} {}

  void add() {
    if (!positionBoundMarker()) return;
    builder_.requiredRoofs.variants.insert({analysis_.threads, analysis_.computeMode()});
    if (view_.markers == MarkerMode::Arithmetic && addArithmeticOnly()) return;
    if (const auto& level = analysis_.bound.level) builder_.requiredRoofs.levels.insert(*level);
    builder_.requiredRoofs.levels.insert(bound_.level);
    if (isPlottable(bound_.position)) {
      describeBound();
      addArithmetic();
      addLevels();
      addLinkMarker(builder_, visibleKernel_, bound_);
      addRange();
      addOverlays();
    }
    if (bound_.position.x > 0) {
      addEstimates(builder_, visibleKernel_, bound_);
      addOwnCeilings();
    }
    if (analysis_.threads < builder_.threads)
      bound_.details.push_back(translateMessage("marker.serial"));
    addMeasurements(builder_, visibleKernel_, bound_);
    if (selected_ && isPlottable(bound_.position))
      addConnector("drop", LineStyle::DropLine, bound_.position, bound_.position);
    figure_.markers.push_back(std::move(bound_));
  }

private:
  std::string getHeading() const {
    return visibleKernel_.kernel.name.empty() ? translateMessage("marker.unnamed")
                                              : visibleKernel_.kernel.name;
  }

  // Flops or iterations in one call. A kernel given only as an intensity has neither.
  double getWorkPerCall() const {
    return units_.iterations ? static_cast<double>(analysis_.counts.iterations)
                             : analysis_.flops.value_or(0);
  }

  std::optional<double> getIntensity(MemoryLevel level) const {
    if (!units_.iterations) return analysis_.intensity[level];
    const auto& traffic = analysis_.traffic.levels[level];
    if (!traffic || traffic->bytes.total() <= 0) return std::nullopt;
    return getWorkPerCall() / traffic->bytes.total();
  }

  Marker makeMarker(Marker::Kind kind, const std::string& role, DataPoint position,
                    MemoryLevel level) const {
    return {.key = std::format("kernel {}{}", visibleKernel_.kernel.id, role),
            .kind = kind,
            .position = position,
            .color = color_,
            .kernel = visibleKernel_.kernel.id,
            .level = level,
            .name = visibleKernel_.kernel.name};
  }

  void addConnector(const std::string& role, LineStyle lineStyle, DataPoint from, DataPoint to) {
    figure_.links.push_back({bound_.key + " " + role, lineStyle, color_, from, to});
  }

  bool reportNotDrawn(const std::string& reason) {
    figure_.legend.push_back({translateMessage(
        "legend.not-drawn", {{"reason", reason}, {"name", visibleKernel_.kernel.name}})});
    return false;
  }

  bool positionBoundMarker() {
    const Bound& bound = analysis_.bound;
    if (units_.iterations && getWorkPerCall() == 0)
      return reportNotDrawn(translateMessage("legend.no-iterations"));
    if (!bound.gflops && !bound.seconds) return reportNotDrawn(verdictOf(analysis_).summary);
    const bool cacheAware =
        view_.markers == MarkerMode::CacheAware && getIntensity(MemoryLevel::L1);
    const MemoryLevel level = cacheAware ? MemoryLevel::L1 : analysis_.markerLevel;
    const double rate =
        units_.iterations ? bound.iterationsPerSecond.value_or(0) / giga : bound.gflops.value_or(0);
    bound_ = makeMarker(Marker::Kind::Bound, "",
                        {getIntensity(level).value_or(infiniteValue), rate}, level);
    if (analysis_.link && !getIntensity(level))
      bound_.position.x = getWorkPerCall() / analysis_.link->bytes;
    bound_.heading = getHeading();
    bound_.seconds = bound.seconds;
    if (visibleKernel_.stale) bound_.note = translateMessage("marker.stale");
    if (rate == 0 && bound.level) return positionWithoutFlops(*bound.level);
    if (rate == 0 && analysis_.link) return reportNotDrawn(translateMessage("verdict.no-flops"));
    if (!isPlottable(rate) ||
        (bound_.position.x != infiniteValue && !isPlottable(bound_.position.x)))
      return reportNotDrawn(translateMessage("legend.out-of-range"));
    if (bound_.position.x == infiniteValue)
      bound_.details = {translateMessage("marker.no-bytes", {{"rate", units_.formatRate(rate)}})};
    return true;
  }

  bool positionWithoutFlops(MemoryLevel level) {
    const double gbs = analysis_.roofs.bandwidth[level]->gbs;
    bound_.position = {0, gbs};
    bound_.level = level;
    bound_.details = {translateMessage("marker.no-flops", {{"rate", units_.formatBandwidth(gbs)},
                                                           {"level", getLevelName(level)}})};
    if (const auto& perSecond = analysis_.bound.iterationsPerSecond; perSecond && fullDetail_)
      bound_.details.push_back(
          DisplayUnits{.iterations = true, .clockGhz = units_.clockGhz}.formatRate(*perSecond /
                                                                                   giga));
    return true;
  }

  void describeBound() {
    if (analysis_.residentLevel)
      bound_.details.push_back(
          translateMessage("verdict.fits", {{"level", getLevelName(*analysis_.residentLevel)}}));
    if (!fullDetail_ || !getIntensity(bound_.level)) return;
    const std::string number = units_.formatIntensityValue(bound_.position.x);
    if (!selected_) {
      bound_.details.push_back(
          translateMessage("marker.brief", {{"intensity", number},
                                            {"level", getLevelName(bound_.level)},
                                            {"rate", units_.formatRate(bound_.position.y)}}));
      return;
    }
    const bool operational =
        bound_.level == MemoryLevel::Dram && analysis_.fromCode && !units_.iterations;
    bound_.details.push_back(
        translateMessage(operational ? "marker.operational" : "marker.intensity",
                         {{"intensity", number},
                          {"unit", units_.intensityUnit()},
                          {"level", getLevelName(bound_.level)}}));
    const std::optional<MemoryLevel> limitingLevel = analysis_.bound.level;
    std::string rate = units_.formatRate(bound_.position.y);
    if (analysis_.counts.minFlops) rate = translateMessage("marker.up-to", {{"rate", rate}});
    bound_.details.push_back(translateMessage(
        limitingLevel && limitingLevel != bound_.level ? "marker.level-bound" : "marker.bound",
        {{"level", getLevelName(limitingLevel.value_or(bound_.level))}, {"rate", rate}}));
  }

  std::optional<Marker> makeArithmeticMarker() const {
    const auto& dramBandwidth = analysis_.roofs.bandwidth[MemoryLevel::Dram];
    if (units_.iterations || !analysis_.arithmeticIntensity || !dramBandwidth) return std::nullopt;
    const double intensity = *analysis_.arithmeticIntensity;
    const bool scheduled = builder_.scene.machine.kind == MachineKind::Fpga && analysis_.pipeline;
    const double top = scheduled ? computePipelineRate() : getPeakRate(analysis_.roofs);
    Marker arithmeticMarker =
        makeMarker(Marker::Kind::Arithmetic, " arithmetic",
                   {intensity, std::min(top, intensity * dramBandwidth->gbs)}, MemoryLevel::L1);
    const std::string rule = translateText(getEnumName(analysis_.counts.rule).displayName);
    const std::string label = translateMessage(
        "marker.arithmetic", {{"intensity", units_.formatIntensityValue(intensity)}});
    if (fullDetail_) arithmeticMarker.details = {label};
    if (builder_.scene.hasMixedCountRules()) // in one row, because a crowded label loses lower rows
      arithmeticMarker.details = {fullDetail_ ? std::format("{} ({})", label, rule) : rule};
    else if (selected_ || (fullDetail_ && analysis_.counts.rule != CountRule::LoadsAndStores))
      arithmeticMarker.details.push_back(rule);
    return isPlottable(arithmeticMarker.position) ? std::optional(std::move(arithmeticMarker))
                                                  : std::nullopt;
  }

  void addArithmetic() {
    const bool hasSpace = fullDetail_ || builder_.kernels.size() <= 8;
    if (!view_.arithmeticMarkers || view_.markers != MarkerMode::Operational || !hasSpace) return;
    std::optional<Marker> arithmeticMarker = makeArithmeticMarker();
    if (!arithmeticMarker) return;
    // Along the roof, and so by way of the ridge if that lies between them.
    const double top = std::max(arithmeticMarker->position.y, bound_.position.y);
    const double ridge = top / analysis_.roofs.bandwidth[MemoryLevel::Dram]->gbs;
    const auto [left, right] = std::minmax(arithmeticMarker->position.x, bound_.position.x);
    const DataPoint via =
        ridge > left && ridge < right && arithmeticMarker->position.y != bound_.position.y
            ? DataPoint{ridge, top}
            : bound_.position;
    addConnector("arithmetic", LineStyle::Connector, arithmeticMarker->position, via);
    if (via != bound_.position) addConnector("ridge", LineStyle::Connector, via, bound_.position);
    if (areClose(arithmeticMarker->position.x, bound_.position.x) &&
        !arithmeticMarker->details.empty()) { // one hides the other
      bound_.details.push_back(arithmeticMarker->details.front());
      arithmeticMarker->size = 1.45;
      arithmeticMarker->details.clear();
    }
    figure_.markers.push_back(std::move(*arithmeticMarker));
  }

  bool addArithmeticOnly() {
    std::optional<Marker> arithmeticMarker = makeArithmeticMarker();
    if (!arithmeticMarker) return false;
    arithmeticMarker->heading = getHeading();
    if (selected_)
      addConnector("drop", LineStyle::DropLine, arithmeticMarker->position,
                   arithmeticMarker->position);
    figure_.markers.push_back(std::move(*arithmeticMarker));
    return true;
  }

  // Levels that move the same bytes share a label.
  void labelLevelMarker(Marker& levelMarker, Marker* inner) const {
    if (areClose(levelMarker.position.x, bound_.position.x)) return;
    std::string text = getLevelName(levelMarker.level);
    if (fullDetail_) text += " " + units_.formatIntensityValue(levelMarker.position.x);
    if (inner != nullptr && areClose(inner->position.x, levelMarker.position.x) &&
        !inner->details.empty()) {
      text = std::format("{}, {}", getLevelName(inner->level), text);
      inner->details.clear();
    }
    levelMarker.details = {text};
  }

  // All level markers are at the height of the bound, so that of the limiting level touches its
  // roof. Unless the marker mode is PerLevel, only that one is drawn.
  void addLevels() {
    if (view_.markers == MarkerMode::CacheAware) return;
    const bool all = view_.markers == MarkerMode::PerLevel;
    const std::size_t first = figure_.markers.size();
    DataPoint left = bound_.position;
    DataPoint right = bound_.position;
    for (const MemoryLevel level : allLevels) {
      const std::optional<double> intensity = getIntensity(level);
      if (level == bound_.level || !intensity || !isPlottable(*intensity) ||
          (!all && level != analysis_.bound.level))
        continue;
      Marker levelMarker = makeMarker(Marker::Kind::Level, std::format(" {}", getLevelName(level)),
                                      {*intensity, bound_.position.y}, level);
      labelLevelMarker(levelMarker,
                       figure_.markers.size() > first ? &figure_.markers.back() : nullptr);
      figure_.markers.push_back(std::move(levelMarker));
      left.x = std::min(left.x, *intensity);
      right.x = std::max(right.x, *intensity);
    }
    if (left != right) addConnector("levels", LineStyle::Connector, left, right);
  }

  // With the fewest flops that the branches allow, and the same bytes.
  void addRange() {
    const auto& fewest = analysis_.counts.minFlops;
    if (!fewest || units_.iterations) return;
    const double fraction = std::max(static_cast<double>(*fewest) / getWorkPerCall(), 1e-9);
    DataPoint knee = bound_.position;
    const std::optional<MemoryLevel> tightest = analysis_.bound.tightestLevel;
    if (analysis_.bound.kind == Bound::Kind::Compute) {
      const double allowed =
          tightest ? *getIntensity(*tightest) * analysis_.roofs.bandwidth[*tightest]->gbs
                   : infiniteValue;
      knee.x *= std::max(fraction, bound_.position.y / allowed);
      addConnector("flat range", LineStyle::Range, knee, bound_.position);
    }
    const double lowest = bound_.position.x * fraction;
    if (lowest < knee.x)
      addConnector("range", LineStyle::Range, {lowest, knee.y * lowest / knee.x}, knee);
  }

  // Only numbers carry over to another machine: code would move other bytes there.
  void addOverlays() {
    const auto* numbers = std::get_if<NumericKernel>(&visibleKernel_.kernel.definition);
    if (numbers == nullptr || visibleKernel_.stale || !fullDetail_) return;
    for (std::size_t index = 0; index < builder_.scene.overlays.size(); ++index) {
      const Machine& machine = builder_.scene.overlays[index];
      const double rate =
          analyze(*numbers, machine, std::nullopt, analysis_.sizes).bound.gflops.value_or(0) *
          builder_.computeClockRatio(machine);
      if (!isPlottable(rate)) continue;
      Marker overlayMarker = makeMarker(Marker::Kind::OnOverlay, " on " + machine.name,
                                        {bound_.position.x, rate}, bound_.level);
      overlayMarker.color.series = getOverlaySeries(index);
      overlayMarker.name =
          translateMessage("marker.on-machine", {{"name", overlayMarker.name},
                                                 {"machine", translateText(machine.name)}});
      overlayMarker.details = {units_.formatRate(rate)};
      addConnector("on " + machine.name, LineStyle::Connector, overlayMarker.position,
                   bound_.position);
      figure_.markers.push_back(std::move(overlayMarker));
    }
  }

  double computePipelineRate() const {
    const auto& clockGhz = builder_.scene.machine.clockGhz;
    if (!analysis_.pipeline || !clockGhz) return infiniteValue;
    return getWorkPerCall() / analysis_.pipeline->computeSeconds(*clockGhz, analysis_.threads) /
           1e9;
  }

  void addOwnCeilings() {
    const bool onFpga = builder_.scene.machine.kind == MachineKind::Fpga;
    const double rate = computePipelineRate();
    if (!fullDetail_) return;
    const auto formatLabel = [this](const Message& ceiling) {
      return analysis_.threads > 1
                 ? translateMessage("figure.ceiling-on-cores",
                                    {{"ceiling", ceiling}, {"count", analysis_.threads}})
                 : formatMessage(ceiling);
    };
    if (isPlottable(rate) && (onFpga || rate < bound_.position.y || view_.ceilings))
      addFlatLine(markTranslatable("pipeline"), formatLabel(analysis_.pipeline->label), rate);
    if (const auto& estimate = analysis_.estimate; estimate && estimate->latencyCeiling) {
      const double latencyRate = getWorkPerCall() / estimate->latencyCeiling->seconds / giga;
      if (isPlottable(latencyRate) && (latencyRate < bound_.position.y || view_.ceilings))
        addFlatLine(markTranslatable("latency"), formatLabel(estimate->latencyCeiling->name),
                    latencyRate);
    }
    // In iterations, the machine's peak stands at another height for every kernel.
    if (units_.iterations && !onFpga && analysis_.roofs.compute && analysis_.flops > 0)
      addFlatLine(markTranslatable("peak"), translateMessage("line.compute-peak"),
                  analysis_.roofs.compute->gflops * getWorkPerCall() / *analysis_.flops);
  }

  void addFlatLine(const std::string& role, const std::string& labelText, double rate) {
    figure_.lines.push_back({.key = bound_.key + " " + role,
                             .name = visibleKernel_.kernel.name + ": " + translateText(role),
                             .label = labelText + ": " + units_.formatRate(rate),
                             .lineStyle = LineStyle::OwnCeiling,
                             .color = color_,
                             .value = rate});
  }

  FigureBuilder& builder_;
  Figure& figure_;
  const DisplayUnits& units_;
  const ViewSettings& view_;
  const VisibleKernel& visibleKernel_;
  const Analysis& analysis_;
  bool fullDetail_;
  bool selected_;
  ColorSpec color_;
  Marker bound_;
};

} // namespace

void addKernel(FigureBuilder& builder, const VisibleKernel& visibleKernel) {
  KernelMarkerBuilder(builder, visibleKernel).add();
}

} // namespace rafter::figure
