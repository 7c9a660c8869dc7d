#include "core/figure/diagram/warp_diagram.h"

#include "core/base/message.h"
#include "core/figure/diagram/diagram_builder.h"
#include "core/symbolic/evaluate.h"

#include <algorithm>
#include <map>
#include <set>

namespace rafter::figure {
namespace {

using symbolic::floorDivide;

constexpr std::size_t warpDetailLevelCount = 3;

Message describeWarpRequest(const WarpAccess& access) {
  const RequestCost cost = computeRequestCost(access.example);
  if (access.isShared)
    return makeMessage(cost.bankCycles > cost.conflictFreeCycles ? "warp.bank-conflict"
                                                                 : "warp.no-bank-conflict",
                       {{"access", access.text}, {"ways", cost.bankCycles}});
  const auto truncateToCount = [](double value) { return static_cast<std::int64_t>(value); };
  return makeMessage(
      "warp.sectors-and-lines",
      {{"access", access.text},
       {"sectors", makeMessage("warp.sector-count", {{"count", truncateToCount(cost.sectors)}})},
       {"lines", makeMessage("warp.line-count", {{"count", truncateToCount(cost.lines)}})},
       {"fraction", cost.distinctBytes / (cost.sectors * gpuSectorBytes)}});
}

// The distance between the addresses of consecutive active lanes, if it is constant.
Message describeLaneStride(const WarpRequest& request) {
  std::set<std::int64_t> strides;
  for (std::size_t lane = 1; lane < request.offsets.size(); ++lane)
    if (request.offsets[lane] && request.offsets[lane - 1])
      strides.insert(*request.offsets[lane] - *request.offsets[lane - 1]);
  const Message warp =
      makeMessage("warp.position", {{"warp", request.warpIndex}, {"block", request.blockIndex}});
  if (strides.size() != 1) return makeMessage("warp.threads", {{"warp", warp}});
  return makeMessage(*strides.begin() == 0 ? "warp.threads-broadcast" : "warp.threads-strided",
                     {{"warp", warp}, {"bytes", std::abs(*strides.begin())}});
}

// Level 0 has every caption, level 1 omits the totals, and level 2 has only the headline.
class WarpDiagramLayout : DiagramBuilder {
public:
  WarpDiagramLayout(const WarpAccess& access, const LayoutContext& context, double scale)
      : DiagramBuilder(context, scale), access_(access), request_(access.example),
        area_(context.area.inset(scaleLength(12), scaleLength(3))),
        color_(access.isUncoalesced() || access.hasBankConflicts() ? colors::critical
                                                                   : colors::accent) {}

  LayoutAttempt build(std::size_t level) {
    const auto wrapCaption = [&](const Message& message, std::size_t lastLevel) {
      return level > lastLevel
                 ? std::vector<TextRow>{}
                 : wrapText(formatMessage(message), {baseFontSize, colors::muted}, area_.width());
    };
    const std::vector<TextRow> headline = wrapText(formatMessage(describeWarpRequest(access_)),
                                                   {14, colors::text, true}, area_.width());
    const std::vector<TextRow> laneCaption = wrapCaption(describeLaneStride(request_), 1);
    const std::vector<TextRow> memoryCaption =
        wrapCaption(makeMessage(access_.isShared ? "warp.banks-legend" : "warp.lines-legend"), 1);
    const std::vector<TextRow> totals = wrapCaption(describeWarpAccess(access_), 0);
    const double gap = scaleLength(3);
    const double textHeight = measureTextHeight(headline) + measureTextHeight(laneCaption) +
                              measureTextHeight(memoryCaption) + measureTextHeight(totals) +
                              4 * gap;
    const double minHeight = scaleLength(level + 1 < warpDetailLevelCount ? 70 : 40);
    const double height = std::clamp(area_.height() - textHeight, minHeight, scaleLength(190));

    double top = std::max(area_.top, area_.center().y - (textHeight + height) / 2);
    const auto addRows = [&](const std::vector<TextRow>& rows) {
      addTextRows(makeRect(area_.left, top, area_.width(), measureTextHeight(rows)), rows);
      top += measureTextHeight(rows) + gap;
    };
    addRows(headline);
    addRows(laneCaption);
    addMapping(makeRect(area_.left, top, area_.width(), height));
    top += height + gap;
    addRows(memoryCaption);
    addRows(totals);
    return {takeDisplayList(), textHeight + minHeight <= area_.height() + 1};
  }

private:
  using LaneTargets = std::array<double, warpLaneCount>; // x coordinates

  static Rect getColumn(const Rect& row, std::int64_t index, std::int64_t count) {
    const double width = row.width() / static_cast<double>(count);
    return makeRect(row.left + width * static_cast<double>(index), row.top, width, row.height());
  }

  // Numbers every cell if the numbers fit, and otherwise none.
  void addNumberedCell(const Rect& cell, std::int64_t number, ColorSpec fill) {
    addRect({cell.inset(std::min(scaleLength(1), cell.width() / 8), 0), fill, scaleLength(2)});
    if (measureText("30", {}) + scaleLength(2) <= cell.width() &&
        cell.height() >= scaleLength(baseRowHeight) - 1)
      addText(cell, std::to_string(number), {baseFontSize, colors::text}, Alignment::Center);
  }

  void addMapping(const Rect& rect) {
    const double rowHeight = std::min(scaleLength(baseRowHeight + 1), 0.27 * rect.height());
    const Rect lanes = makeRect(rect.left, rect.top, rect.width(), rowHeight);
    const double memoryHeight =
        access_.isShared ? 0.55 * rect.height() : std::min(scaleLength(30), 0.3 * rect.height());
    const Rect memory = makeRect(rect.left, rect.bottom - memoryHeight, rect.width(), memoryHeight);
    const LaneTargets targets = access_.isShared ? addBanks(memory, rowHeight) : addLines(memory);
    for (std::size_t lane = 0; lane < targets.size(); ++lane) {
      const auto number = static_cast<std::int64_t>(lane);
      const Rect cell = getColumn(lanes, number, warpLaneCount);
      const bool isActive = request_.offsets[lane].has_value();
      addNumberedCell(cell, number,
                      isActive ? makeTint(color_, 0.25) : makeTint(colors::muted, 0.1));
      if (isActive)
        addLine({cell.center().x, cell.bottom}, {targets[lane], memory.top},
                {makeTint(color_, 0.75), scaleLength(1.1)});
    }
  }

  // Draws only the cache lines that are touched, in address order.
  LaneTargets addLines(const Rect& row) {
    std::set<std::int64_t> sectors;
    std::map<std::int64_t, Rect> lineRects;
    for (const std::optional<std::int64_t>& offset : request_.offsets) {
      if (!offset) continue;
      for (const std::int64_t byte : {*offset, *offset + request_.bytesPerLane - 1}) {
        sectors.insert(floorDivide(byte, gpuSectorBytes));
        lineRects.try_emplace(floorDivide(byte, gpuLineBytes));
      }
    }
    std::int64_t index = 0;
    for (auto& [line, rect] : lineRects) {
      rect = getColumn(row, index++, std::ssize(lineRects));
      rect = rect.inset(std::min(scaleLength(4), 0.08 * rect.width()), 0);
    }
    const auto getByteRect = [&](std::int64_t offset, int bytes) {
      const std::int64_t line = floorDivide(offset, gpuLineBytes);
      Rect rect = getColumn(lineRects.at(line), offset - line * gpuLineBytes, gpuLineBytes);
      rect.right = std::min(rect.left + std::max(1.5, rect.width() * bytes), row.right);
      return rect;
    };
    for (const std::int64_t sector : sectors)
      addRect({getByteRect(sector * gpuSectorBytes, gpuSectorBytes), makeTint(color_, 0.28)});
    LaneTargets targets{};
    for (std::size_t lane = 0; lane < targets.size(); ++lane) {
      if (!request_.offsets[lane]) continue;
      const Rect bytes = getByteRect(*request_.offsets[lane], request_.bytesPerLane);
      addRect({bytes.inset(bytes.width() > scaleLength(6) ? scaleLength(1) : 0, 0), color_});
      targets[lane] = bytes.center().x;
    }
    constexpr int sectorsPerLine = gpuLineBytes / gpuSectorBytes;
    for (const auto& [line, rect] : lineRects) {
      const bool isWide = rect.width() > scaleLength(60);
      for (int sector = 0; sector < sectorsPerLine; ++sector)
        addRect({.bounds = getColumn(rect, sector, sectorsPerLine),
                 .outline = StrokeStyle{isWide ? colors::text : makeTint(colors::muted, 0.5),
                                        scaleLength(isWide ? 1.4 : 0.6)}});
      addRect({.bounds = rect, .outline = StrokeStyle{colors::text, scaleLength(isWide ? 2 : 1)}});
    }
    return targets;
  }

  // Each bank is a column, with one block for each distinct word that it must deliver.
  LaneTargets addBanks(const Rect& rect, double labelHeight) {
    const Rect labels = makeRect(rect.left, rect.bottom - labelHeight, rect.width(), labelHeight);
    const Rect stacks = rect.adjusted(0, 0, 0, -labelHeight - scaleLength(2));
    const auto getBank = [](std::int64_t word) { return word & (sharedBankCount - 1); };
    std::map<std::int64_t, std::set<std::int64_t>> wordsByBank;
    LaneTargets targets{};
    for (std::size_t lane = 0; lane < targets.size(); ++lane) {
      const std::optional<std::int64_t>& offset = request_.offsets[lane];
      if (!offset) continue;
      const std::int64_t first = floorDivide(*offset, sharedBankBytes);
      for (std::int64_t word = first; word * sharedBankBytes < *offset + request_.bytesPerLane;
           ++word)
        wordsByBank[getBank(word)].insert(word);
      targets[lane] = getColumn(stacks, getBank(first), sharedBankCount).center().x;
    }
    const double wordHeight =
        stacks.height() / std::max(2.0, computeRequestCost(request_).bankCycles);
    for (std::int64_t bank = 0; bank < sharedBankCount; ++bank) {
      Rect column = getColumn(stacks, bank, sharedBankCount);
      column = column.inset(std::min(scaleLength(1), column.width() / 8), 0);
      addRect({column, makeTint(colors::muted, 0.1)});
      for (std::size_t depth = 0; depth < wordsByBank[bank].size(); ++depth)
        addRect({makeRect(column.left, column.top + wordHeight * static_cast<double>(depth),
                          column.width(), wordHeight - (wordHeight > 2.5 ? 1 : 0)),
                 color_});
      addNumberedCell(getColumn(labels, bank, sharedBankCount), bank,
                      makeTint(colors::muted, 0.22));
    }
    return targets;
  }

  const WarpAccess& access_;
  const WarpRequest& request_;
  Rect area_;
  ColorSpec color_;
};

} // namespace

std::size_t selectWarpAccess(const GpuExecution& execution, int index) {
  const std::vector<WarpAccess>& accesses = execution.accesses;
  if (index >= 0 && index < std::ssize(accesses)) return static_cast<std::size_t>(index);
  return static_cast<std::size_t>(
      std::ranges::max_element(accesses, {}, &WarpAccess::countL1Cycles) - accesses.begin());
}

int findWarpAccessAt(const GpuExecution& execution, int line, int column) {
  int found = -1;
  std::pair latestStart(0, 0);
  for (int index = 0; index < std::ssize(execution.accesses); ++index) {
    const SourceRange& range = execution.accesses[static_cast<std::size_t>(index)].range;
    const std::pair start(range.line, range.column);
    const std::pair position(line, column);
    if (start > latestStart && start <= position &&
        position < std::pair(range.endLine, range.endColumn)) {
      latestStart = start;
      found = index;
    }
  }
  return found;
}

std::string describeWarpDiagram(const WarpAccess& access) {
  return formatMessage(
      joinSentences({describeWarpRequest(access), describeLaneStride(access.example),
                     describeWarpAccess(access)}));
}

DisplayList layOutWarpDiagram(const WarpAccess& access, const LayoutContext& context) {
  return layOutToFit(context, warpDetailLevelCount, computeFitScale(context, {720, 190}),
                     [&](std::size_t level, double scale) {
                       return WarpDiagramLayout(access, context, scale).build(level);
                     });
}

} // namespace rafter::figure
