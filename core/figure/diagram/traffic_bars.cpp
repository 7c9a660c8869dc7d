#include "core/figure/diagram/traffic_bars.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/diagram/diagram_builder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

namespace rafter::figure {
namespace {

enum class TransferKind : std::uint8_t { Read, WriteAllocate, Write };

// The key bar is the bottleneck's, or else the outermost.
enum class BarSelection : std::uint8_t { All, KeyBar, None };

struct TrafficDetailLevel {
  BarSelection bars = BarSelection::All;
  BarSelection reasons = BarSelection::All;
  bool hasReasonColumn = false; // otherwise each reason is below its bar
  bool hasLegend = true;        // otherwise only the caption
};

constexpr auto trafficDetailLevels = std::to_array<TrafficDetailLevel>(
    {{.hasReasonColumn = true},
     {},
     {.reasons = BarSelection::KeyBar},
     {.reasons = BarSelection::None},
     {.bars = BarSelection::KeyBar},
     {.bars = BarSelection::KeyBar, .reasons = BarSelection::None},
     {.bars = BarSelection::KeyBar, .reasons = BarSelection::None, .hasLegend = false}});

class TrafficBarsLayout : DiagramBuilder {
public:
  TrafficBarsLayout(const TrafficBars& traffic, const TrafficDetailLevel& level,
                    const LayoutContext& context, double scale)
      : DiagramBuilder(context, scale), traffic_(traffic), level_(level),
        area_(context.area.inset(scaleLength(6), scaleLength(1))) {
    for (const TrafficBar& bar : traffic_.bars) {
      if (!isSelected(bar, level_.bars)) continue;
      rows_.push_back({&bar});
      labelWidth_ = std::max(labelWidth_, measureText(bar.label, valueStyle) + scaleLength(10));
      valueWidth_ =
          std::max(valueWidth_, measureText(formatValue(bar), valueStyle) + scaleLength(14));
      maxBytes_ = std::max(maxBytes_, bar.bytes);
    }
    barWidth_ = std::max(0.0, area_.width() - labelWidth_ - valueWidth_) *
                (level_.hasReasonColumn ? 0.42 : 1);
  }

  LayoutAttempt build() {
    if (rows_.empty() || (level_.hasReasonColumn && area_.width() < scaleLength(600)))
      return {takeDisplayList(), rows_.empty()};
    const std::vector<TrafficLegendEntry> legend = listLegendEntries();
    std::vector<double> entryWidths;
    entryWidths.reserve(legend.size());
    for (const TrafficLegendEntry& entry : legend)
      entryWidths.push_back(getSymbolWidth(entry) + measureText(entry.text, legendStyle));
    const FlowLayout legendFlow = computeFlowLayout(entryWidths, area_.width());

    double spareHeight = area_.height() - legendFlow.height;
    for (BarRow& row : rows_) spareHeight -= measureRow(row);
    const auto rowCount = static_cast<double>(rows_.size());
    const double padding = std::clamp(spareHeight / rowCount, 0.0, scaleLength(60));
    double top = area_.top + std::max(0.0, spareHeight - padding * rowCount) / 2;
    for (const BarRow& row : rows_) {
      addRow(row, makeRect(area_.left, top, area_.width(), row.height + padding), padding);
      top += row.height + padding;
    }
    for (std::size_t index = 0; index < legend.size(); ++index)
      addLegendEntry(legend[index], legendFlow.itemRects[index].translated({area_.left, top}));
    return {takeDisplayList(), spareHeight >= 0};
  }

private:
  struct BarRow {
    const TrafficBar* bar = nullptr;
    std::vector<TextRow> reason;
    double height = 0;
  };

  struct TrafficLegendEntry {
    std::string text;
    std::optional<TransferKind> kind; // null for an entry with no symbol
    ColorSpec color = colors::muted;
  };

  static constexpr TextStyle valueStyle{baseFontSize, colors::text, true};
  static constexpr TextStyle legendStyle{baseFontSize, colors::muted};
  static constexpr double minBarHeight = 17;

  bool isSelected(const TrafficBar& bar, BarSelection selection) const {
    if (selection != BarSelection::KeyBar) return selection == BarSelection::All;
    return bar.isBottleneck || (&bar == &traffic_.bars.back() &&
                                std::ranges::none_of(traffic_.bars, &TrafficBar::isBottleneck));
  }

  double getReasonIndent() const {
    return level_.hasReasonColumn ? labelWidth_ + barWidth_ + valueWidth_ : 0;
  }

  // Wraps the reason of `row`, and sets and returns its minimum height.
  double measureRow(BarRow& row) const {
    if (isSelected(*row.bar, level_.reasons))
      row.reason = wrapText(row.bar->reason,
                            {baseFontSize, row.bar->isBottleneck ? colors::text : colors::muted},
                            area_.width() - getReasonIndent());
    const double reasonHeight = measureTextHeight(row.reason);
    const double barHeight = scaleLength(minBarHeight);
    row.height = scaleLength(5) + (level_.hasReasonColumn ? std::max(barHeight, reasonHeight)
                                                          : barHeight + reasonHeight);
    return row.height;
  }

  // `rect` is higher than the row's minimum by `padding`, of which the bar takes a part.
  void addRow(const BarRow& row, const Rect& rect, double padding) {
    const TrafficBar& bar = *row.bar;
    if (bar.isBottleneck)
      addRect({rect.inset(-scaleLength(5), scaleLength(1)), ColorSpec{ColorRole::BandwidthRegion},
               scaleLength(6)});
    const double barHeight = scaleLength(minBarHeight) + 0.35 * padding;
    const double heightBelow = level_.hasReasonColumn ? 0 : measureTextHeight(row.reason);
    const double barTop = rect.center().y - (barHeight + heightBelow) / 2 - scaleLength(0.5);
    const Rect barRow = makeRect(rect.left, barTop, rect.width(), barHeight);
    addText(barRow, bar.label, {baseFontSize, colors::text, bar.isBottleneck});
    const double barRight =
        addBar(bar, makeRect(rect.left + labelWidth_, barTop, barWidth_, barHeight));
    addText(makeRect(barRight + scaleLength(7), barTop, valueWidth_, barHeight), formatValue(bar),
            valueStyle);
    addTextRows(level_.hasReasonColumn ? rect.adjusted(getReasonIndent(), 0, 0, 0)
                                       : makeRect(rect.left, barRow.bottom + scaleLength(1),
                                                  rect.width(), heightBelow),
                row.reason);
  }

  static std::string formatValue(const TrafficBar& bar) { return formatNumber(bar.bytes) + " B"; }
  static ColorSpec getArrayColor(std::size_t index) {
    return {ColorRole::Series, static_cast<int>(index) + 1};
  }

  // Reads are solid, write-allocates hatched and writes outlined, so color can identify the array.
  void addTransferBox(const Rect& rect, TransferKind kind, ColorSpec color) {
    addRect({rect, kind == TransferKind::Read ? color : makeTint(color, 0.22)});
    if (kind == TransferKind::Read || rect.width() < 3) return;
    const StrokeStyle outline{color, scaleLength(1.2)};
    addRect({.bounds = rect.expandedBy(-outline.width / 2), .outline = outline});
    if (kind == TransferKind::Write) return;
    const double spacing = scaleLength(5);
    for (int index = 1; index * spacing < rect.width() + rect.height(); ++index) {
      const double offset = index * spacing;
      const double x = std::min(offset, rect.width());
      const double y = std::min(offset, rect.height());
      addLine({rect.left + x, rect.top + offset - x}, {rect.left + offset - y, rect.top + y},
              outline);
    }
  }

  // `extent` is the area of the longest bar. Returns the x coordinate of this bar's right edge.
  double addBar(const TrafficBar& bar, const Rect& extent) {
    double left = extent.left;
    for (std::size_t index = 0; index < bar.arrayTransfers.size(); ++index) {
      const Transfers& transfers = bar.arrayTransfers[index];
      for (const auto& [kind, bytes] : {std::pair{TransferKind::Read, transfers.read},
                                        {TransferKind::WriteAllocate, transfers.writeAllocated},
                                        {TransferKind::Write, transfers.written}}) {
        if (bytes <= 0) continue;
        const double width = bytes / maxBytes_ * extent.width();
        const double gap = width > scaleLength(4) ? scaleLength(1) : 0;
        const Rect rect = makeRect(left, extent.top, width - gap, extent.height());
        addTransferBox(rect, kind, getArrayColor(index));
        const std::string& name = traffic_.arrayNames[index];
        const Message amount = makeMessage(kind == TransferKind::Read    ? "caches.bytes-read"
                                           : kind == TransferKind::Write ? "caches.bytes-written"
                                                                         : "caches.bytes-allocated",
                                           {{"bytes", bytes}});
        addHotspot({rect, translateMessage("caches.array-transfers",
                                           {{"array", name}, {"transfers", amount}})});
        const TextStyle style{baseFontSize,
                              kind == TransferKind::Read ? colors::background : colors::text};
        if (kind != TransferKind::WriteAllocate &&
            measureText(name, style) + scaleLength(4) < rect.width())
          addText(rect, name, style, Alignment::Center);
        left += width;
      }
    }
    return left;
  }

  // Lists only the arrays and the kinds of transfer that the visible bars contain.
  std::vector<TrafficLegendEntry> listLegendEntries() const {
    std::vector<TrafficLegendEntry> entries;
    Transfers totals;
    for (std::size_t index = 0; index < traffic_.arrayNames.size() && level_.hasLegend; ++index) {
      bool isVisible = false;
      for (const BarRow& row : rows_) {
        if (index >= row.bar->arrayTransfers.size()) continue;
        const Transfers& transfers = row.bar->arrayTransfers[index];
        totals.read += transfers.read;
        totals.writeAllocated += transfers.writeAllocated;
        totals.written += transfers.written;
        isVisible |= transfers.total() > 0;
      }
      if (isVisible)
        entries.push_back({traffic_.arrayNames[index], TransferKind::Read, getArrayColor(index)});
    }
    if (totals.read > 0) entries.push_back({translateMessage("transfer.read"), TransferKind::Read});
    if (totals.writeAllocated > 0)
      entries.push_back({translateMessage("transfer.write-allocate"), TransferKind::WriteAllocate});
    if (totals.written > 0)
      entries.push_back({translateMessage("transfer.write"), TransferKind::Write});
    entries.push_back({traffic_.caption});
    return entries;
  }

  double getSymbolWidth(const TrafficLegendEntry& entry) const {
    return entry.kind ? scaleLength(16) : 0;
  }

  void addLegendEntry(const TrafficLegendEntry& entry, const Rect& rect) {
    const double side = scaleLength(12);
    if (entry.kind)
      addTransferBox(makeRect(rect.left, rect.center().y - side / 2, side, side), *entry.kind,
                     entry.color);
    addText(rect.adjusted(getSymbolWidth(entry), 0, 0, 0), entry.text, legendStyle);
  }

  const TrafficBars& traffic_;
  TrafficDetailLevel level_;
  Rect area_;
  std::vector<BarRow> rows_;
  double labelWidth_ = 0;
  double valueWidth_ = 0;
  double barWidth_ = 0;
  double maxBytes_ = 0;
};

Message describeTrafficMethod(TrafficMethod method, bool isRefining) {
  if (method == TrafficMethod::Model)
    return makeMessage(isRefining ? "bars.refining" : "bars.model");
  return makeMessage(method == TrafficMethod::Full ? "bars.fully-simulated" : "bars.simulated");
}

} // namespace

TrafficBars buildTrafficBars(const Analysis& analysis, const LoopNest& nest, const Machine& machine,
                             bool isRefining) {
  const bool isIdealCache = machine.caches.empty();
  const double perIteration =
      1 / static_cast<double>(std::max<std::uint64_t>(1, analysis.counts.iterations));
  TrafficBars result{
      .caption =
          formatMessage(isIdealCache ? makeMessage("bars.ideal-cache")
                                     : describeTrafficMethod(analysis.traffic.method, isRefining))};
  for (const Array& array : nest.arrays) result.arrayNames.push_back(array.name);
  std::string innerName = translateMessage("bars.core");
  for (const MemoryLevel level : allLevels) {
    const std::optional<LevelTraffic>& levelTraffic = analysis.traffic.levels[level];
    if (!levelTraffic) continue;
    const bool isUnnamed = level == MemoryLevel::L1 && isIdealCache;
    TrafficBar bar{.label = std::format("{} ↔ {}", innerName,
                                        isUnnamed ? translateMessage("bars.outer-cache")
                                                  : getLevelName(level)),
                   .bytes = levelTraffic->bytes.total() * perIteration,
                   .reason = formatMessage(levelTraffic->reason),
                   .isBottleneck = analysis.bound.level == level};
    addTransfers(bar.arrayTransfers, levelTraffic->byArray, perIteration);
    result.bars.push_back(std::move(bar));
    innerName = isUnnamed ? translateMessage("bars.inner-cache") : getLevelName(level);
  }
  return result;
}

DisplayList layOutTrafficBars(const TrafficBars& traffic, const LayoutContext& context) {
  return layOutToFit(
      context, trafficDetailLevels.size(), computeFitScale(context, {400, 170}),
      [&](std::size_t level, double scale) {
        return TrafficBarsLayout(traffic, trafficDetailLevels.at(level), context, scale).build();
      });
}

} // namespace rafter::figure
