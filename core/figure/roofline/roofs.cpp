#include "core/base/join.h"
#include "core/base/message.h"
#include "core/document/line_ids.h"
#include "core/figure/roofline/figure_builder.h"
#include "core/machine/display_names.h"
#include "core/wording/machine_summary.h"

#include <algorithm>
#include <format>

namespace rafter::figure {
namespace {

bool areVisuallyEqual(double lhs, double other) {
  return std::abs(lhs - other) <= 0.015 * other;
}

bool isAlreadyDrawn(const Figure& figure, const RooflineLine& line) {
  return std::ranges::any_of(figure.lines, [&](const RooflineLine& other) {
    return other.level == line.level && other.lineStyle != LineStyle::OwnCeiling &&
           areVisuallyEqual(line.value, other.value);
  });
}

std::optional<MemoryLevel> findOutermostRoofLevel(const Roofs& roofs) {
  std::optional<MemoryLevel> outermost;
  for (const MemoryLevel level : allLevels)
    if (roofs.bandwidth[level]) outermost = level;
  return outermost;
}

std::string formatPeakName(const ComputeRate& compute) {
  return translateMessage(compute.precision == Precision::Any ? "line.peak" : "line.mode-peak",
                          {{"mode", translateComputeMode(compute.mode())}});
}

std::string markIfUnstable(const std::string& rate, bool isUnstable) {
  return isUnstable ? translateMessage("figure.unstable-rate", {{"rate", rate}}) : rate;
}

// One machine's roofs at one precision and number of cores.
class RoofLineFactory {
public:
  RoofLineFactory(FigureBuilder& builder, Roofs roofs, bool cachesOnRequest = true,
                  double ratio = 1)
      : builder_(builder), roofs_(std::move(roofs)), ratio_(ratio) {
    if (builder.figure.units.iterations) roofs_.compute.reset();
    const ViewSettings& view = builder.scene.view;
    const bool all = cachesOnRequest && (view.cacheRoofs || view.markers == MarkerMode::PerLevel ||
                                         view.markers == MarkerMode::CacheAware);
    for (const MemoryLevel level : allLevels)
      if (roofs_.bandwidth[level] && (all || level == findOutermostRoofLevel(roofs_) ||
                                      builder.requiredRoofs.levels.contains(level)))
        levels_.push_back(level);
  }

  void keepOutermostOnly() {
    if (!levels_.empty()) levels_ = {levels_.back()};
  }

  double peakRate() const { return getPeakRate(roofs_) * ratio_; }

  double getMaxBandwidth() const {
    double gbs = 0;
    for (const MemoryLevel level : levels_)
      if (level == levels_.back() || !builder_.scene.view.hiddenLines.contains(makeRoofId(level)))
        gbs = std::max(gbs, roofs_.bandwidth[level]->gbs);
    return gbs > 0 ? gbs * ratio_ : infiniteValue;
  }

  // Keys and names have no qualifier, and labels contain only the value.
  std::vector<RooflineLine> makeRoofLines() const {
    std::vector<RooflineLine> lines;
    if (roofs_.compute)
      lines.push_back(makeComputeLine(makeRoofId(roofs_.compute->mode()),
                                      formatPeakName(*roofs_.compute), *roofs_.compute));
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level)
      lines.push_back(
          makeBandwidthLine(makeRoofId(*level), getLevelName(*level), *roofs_.bandwidth[*level]));
    return lines;
  }

  std::vector<RooflineLine> makeCeilingLines() const {
    std::vector<RooflineLine> lines;
    if (!builder_.figure.units.iterations)
      for (const ComputeRate& ceiling : roofs_.computeCeilings)
        lines.push_back(
            makeComputeLine(makeCeilingId(ceiling), translateRateName(ceiling), ceiling));
    // Drawing every pattern at every level would obscure the roofs.
    for (const BandwidthRate& ceiling : roofs_.bandwidthCeilings)
      if (ceiling.level == findOutermostRoofLevel(roofs_) ||
          (builder_.requiredRoofs.levels.contains(ceiling.level) && builder_.kernels.size() == 1))
        lines.push_back(
            makeBandwidthLine(makeCeilingId(ceiling), translateRateName(ceiling), ceiling));
    return lines;
  }

private:
  RooflineLine makeComputeLine(const std::string& id, const std::string& name,
                               const ComputeRate& compute) const {
    const double rate = compute.gflops * ratio_;
    return {.key = id,
            .name = name,
            .label = markIfUnstable(builder_.figure.units.formatRate(rate), compute.isUnstable),
            .lineStyle = compute.isReference ? LineStyle::Reference : LineStyle::Ceiling,
            .value = rate,
            .endValue = rate > peakRate() ? infiniteValue : getMaxBandwidth(),
            .precision = compute.precision,
            .unit = compute.unit};
  }

  RooflineLine makeBandwidthLine(const std::string& id, const std::string& name,
                                 const BandwidthRate& bandwidth) const {
    const double gbs = bandwidth.gbs * ratio_;
    return {.key = id,
            .name = name,
            .label =
                markIfUnstable(builder_.figure.units.formatBandwidth(gbs), bandwidth.isUnstable),
            .lineStyle = bandwidth.isReference ? LineStyle::Reference : LineStyle::Ceiling,
            .level = bandwidth.level,
            .value = gbs,
            .endValue = peakRate()};
  }

  FigureBuilder& builder_;
  Roofs roofs_;
  double ratio_;
  std::vector<MemoryLevel> levels_;
};

void addOwnRoofs(FigureBuilder& builder, const RoofLineFactory& lineFactory) {
  for (RooflineLine& line : lineFactory.makeRoofLines()) {
    line.lineStyle = !line.level || line.level == findOutermostRoofLevel(builder.roofs)
                         ? LineStyle::Roof
                         : LineStyle::SecondRoof;
    line.label = line.name + " " + line.label;
    line.isOwnRoof = true;
    if (!line.level) line.note = explainPeakAboveFmaRate(builder.roofs);
    if (!line.note.empty()) builder.figure.legend.push_back({translateMessage("legend.add-pipes")});
    builder.figure.lines.push_back(std::move(line));
  }
}

// A kernel of another precision, or on fewer cores, gets its own roofs.
void addVariant(FigureBuilder& builder, int threads, ComputeMode mode) {
  const bool fewerCores = threads != builder.threads;
  const RoofLineFactory lineFactory(builder, selectRoofs(builder.scene.machine, mode, threads),
                                    !fewerCores);
  for (RooflineLine& line : lineFactory.makeRoofLines()) {
    if (fewerCores) {
      line.key += std::format(" threads={}", threads);
      line.name = translateMessage("line.on-cores", {{"name", line.name}, {"count", threads}});
    }
    const auto existing =
        std::ranges::find_if(builder.figure.lines, [&](const RooflineLine& other) {
          return other.lineStyle != LineStyle::OwnCeiling && other.level == line.level &&
                 (other.key == line.key || other.value == line.value);
        });
    if (existing != builder.figure.lines.end()) {
      if (line.level) existing->endValue = std::max(existing->endValue, line.endValue);
      continue;
    }
    line.lineStyle = LineStyle::SecondRoof;
    line.color = {fewerCores ? ColorRole::Muted : ColorRole::Text};
    // The flat part is often short, and the roof above it names the precision.
    const bool brief = fewerCores && !line.level && mode == builder.mode;
    line.label = (brief ? translateMessage("machine.cores", {{"count", threads}}) : line.name) +
                 (fewerCores ? ": " : " ") + line.label;
    line.isOwnRoof = !fewerCores;
    builder.figure.lines.push_back(std::move(line));
  }
}

// Modes of equal rate share a line, whose label names them all. The main ridge has its own label.
void addAllPeaks(FigureBuilder& builder) {
  const Machine& machine = builder.scene.machine;
  std::map<double, std::vector<ComputeMode>> modesByRate;
  for (const ComputeMode mode : listComputeModes(machine)) {
    addVariant(builder, builder.threads, mode);
    modesByRate[getPeakRate(selectRoofs(machine, mode, builder.threads))].push_back(mode);
  }
  const DisplayUnits& units = builder.figure.units;
  const RooflineLine* slope = builder.figure.findSlopeLine();
  for (RooflineLine& line : builder.figure.lines) {
    if (line.level || !line.isOwnRoof || !modesByRate.contains(line.value)) continue;
    const std::vector<ComputeMode>& modes = modesByRate[line.value];
    std::vector<std::string> names(modes.size());
    std::ranges::transform(modes, names.begin(), translateComputeMode);
    line.label = join(names, ", ") + " " + units.formatRate(line.value);
    const auto mainMode = std::ranges::find(modes, builder.mode.precision, &ComputeMode::precision);
    line.shortLabel = translateComputeMode(mainMode != modes.end() ? *mainMode : modes.front());
    if (slope != nullptr && line.lineStyle != LineStyle::Roof)
      line.label = translateMessage(
          "line.with-ridge", {{"label", line.label},
                              {"ridge", units.formatIntensityValue(line.value / slope->value)}});
  }
}

// Compute roofs that belong to a kernel: the scalar rate for long double, and the rate of a mix of
// formats where it binds.
void addKernelRoofs(FigureBuilder& builder, double steepestGbs) {
  Figure& figure = builder.figure;
  if (figure.units.iterations) return;
  for (const auto& [kernel, analysis, stale] : builder.kernels) {
    const bool isMixed = analysis.hasMixedRoof && analysis.bound.kind == Bound::Kind::Compute;
    if (!analysis.roofs.compute || (!isMixed && !analysis.counts.isLongDouble)) continue;
    const std::string key = isMixed ? std::format("kernel {} mixed", kernel.id) : "long-double";
    if (std::ranges::contains(figure.lines, key, &RooflineLine::key)) continue;
    const std::string name = isMixed
                                 ? translateMessage("line.mixed-formats", {{"kernel", kernel.name}})
                                 : translateMessage("line.long-double");
    const double gflops = analysis.roofs.compute->gflops;
    for (RooflineLine& slope : figure.lines)
      if (slope.level && slope.isOwnRoof) slope.endValue = std::max(slope.endValue, gflops);
    figure.lines.push_back({.key = key,
                            .name = name,
                            .label = name + " " + figure.units.formatRate(gflops),
                            .lineStyle = LineStyle::SecondRoof,
                            .value = gflops,
                            .endValue = steepestGbs});
  }
}

void addCeilings(FigureBuilder& builder, const RoofLineFactory& lineFactory) {
  for (RooflineLine& line : lineFactory.makeCeilingLines()) {
    if (isAlreadyDrawn(builder.figure, line)) continue;
    line.color = {ColorRole::Muted};
    line.label = line.name + ": " + line.label;
    builder.figure.lines.push_back(std::move(line));
  }
}

void addBaseline(FigureBuilder& builder, const Machine& original) {
  const RoofLineFactory lineFactory(builder, selectRoofs(original, builder.mode, builder.threads));
  for (RooflineLine& line : lineFactory.makeRoofLines()) {
    line.label = isAlreadyDrawn(builder.figure, line)
                     ? ""
                     : translateMessage("line.baseline-label", {{"label", line.label}});
    line.key += " baseline";
    line.name = translateMessage("line.baseline", {{"name", line.name}});
    line.lineStyle = LineStyle::Baseline;
    line.color = {ColorRole::Muted};
    builder.figure.lines.push_back(std::move(line));
  }
}

void addOverlay(FigureBuilder& builder, std::size_t index) {
  const Machine& machine = builder.scene.overlays[index];
  Roofs roofs = selectRoofs(machine, builder.mode, machine.cores);
  // With no peak the machine would have no ridge, and the axes would leave it out.
  if (!roofs.compute) roofs = selectRoofs(machine, Precision::Any, machine.cores);
  const bool hasOtherMode = roofs.mode != builder.roofs.mode;
  RoofLineFactory lineFactory(builder, roofs, false, builder.computeClockRatio(machine));
  lineFactory.keepOutermostOnly();
  const std::string name = translateText(machine.name);
  const std::string shortName = name.substr(0, std::min(name.find(", "), name.find("，")));
  for (RooflineLine& line : lineFactory.makeRoofLines()) {
    line.key = std::format("overlay {} {}", machine.name, line.level ? "slope" : "peak");
    if (!line.level && hasOtherMode) line.label = line.name + " " + line.label;
    line.name = std::format("{}: {}", name, line.name);
    line.label = shortName + ": " + line.label;
    line.lineStyle = LineStyle::Overlay;
    line.color = {ColorRole::Series, getOverlaySeries(index)};
    builder.figure.lines.push_back(std::move(line));
  }
}

// A pipeline that starts one iteration every cycle is an FPGA's flat roof.
void addClockRoof(FigureBuilder& builder, double clockGhz, double maxBandwidth) {
  Figure& figure = builder.figure;
  for (RooflineLine& line : figure.lines)
    if (line.level && line.isOwnRoof) line.endValue = clockGhz;
  const bool exceeded = std::ranges::any_of(figure.markers, [&](const Marker& marker) {
    return marker.position.x > 0 && marker.position.y > clockGhz * 1.001;
  });
  if (exceeded) // by an unrolled loop
    for (RooflineLine& line : figure.lines)
      if (line.level) line.endValue = infiniteValue;
  const std::string name = translateMessage("line.clock");
  figure.lines.push_back(
      {.key = "roof clock",
       .name = name,
       .label = figure.units.clockGhz ? name : name + ": " + figure.units.formatRate(clockGhz),
       .lineStyle = exceeded ? LineStyle::Ceiling : LineStyle::Roof,
       .value = clockGhz,
       .endValue = maxBandwidth});
}

} // namespace

int getOverlaySeries(std::size_t overlay) {
  constexpr std::array leastUsedByKernels{6, 4, 3, 5, 2, 7, 1};
  return leastUsedByKernels.at(overlay % leastUsedByKernels.size());
}

double getPeakRate(const Roofs& roofs) {
  return roofs.compute ? roofs.compute->gflops : infiniteValue;
}

void addRoofs(FigureBuilder& builder) {
  const Scene& scene = builder.scene;
  Figure& figure = builder.figure;
  const RoofLineFactory lineFactory(builder, builder.roofs);
  for (RooflineLine& line : figure.lines)
    line.endValue = lineFactory.getMaxBandwidth(); // the kernels' own ceilings
  addOwnRoofs(builder, lineFactory);
  for (const auto& [threads, mode] : builder.requiredRoofs.variants)
    if (threads != builder.threads || mode != builder.mode) addVariant(builder, threads, mode);
  if (scene.view.allPeaks) addAllPeaks(builder);
  if (figure.units.iterations && scene.machine.kind == MachineKind::Fpga && scene.machine.clockGhz)
    addClockRoof(builder, *scene.machine.clockGhz, lineFactory.getMaxBandwidth());
  addKernelRoofs(builder, lineFactory.getMaxBandwidth());
  if (scene.view.ceilings) addCeilings(builder, lineFactory);
  if (scene.baseline) addBaseline(builder, *scene.baseline);
  for (std::size_t index = 0; index < scene.overlays.size(); ++index) addOverlay(builder, index);
  std::erase_if(figure.lines, [](const RooflineLine& line) { return !isPlottable(line.value); });

  const bool lacksPeak = !builder.roofs.compute && !scene.machine.compute.empty();
  if (lacksPeak && !figure.units.iterations && scene.machine.kind != MachineKind::Fpga)
    figure.legend.push_back(
        {translateMessage("verdict.no-peak", {{"mode", translateComputeMode(builder.mode)}})});
}

} // namespace rafter::figure
