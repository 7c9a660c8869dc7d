#include "core/figure/diagram/cache_frame.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/figure/diagram/diagram_builder.h"

#include <algorithm>
#include <cmath>

namespace rafter::figure {
namespace {

// A `cacheIndex` equal to the number of caches denotes DRAM.
std::string getCacheName(const CacheFrame& frame, std::size_t cacheIndex) {
  if (cacheIndex == frame.walk->caches.size()) return "DRAM";
  return frame.isIdealCache ? translateMessage("walk.cache")
                            : getLevelName(frame.walk->caches[cacheIndex].level);
}

// With `listsMisses` false, the misses are only counted.
std::string formatStepCaption(const CacheFrame& frame, bool listsMisses) {
  const CacheWalk& walk = *frame.walk;
  std::vector<Message> misses;
  for (const WalkAccess& access : walk.steps[frame.stepIndex])
    if (access.servedBy > 0)
      misses.push_back(
          makeMessage("walk.fetch", {{"cell", walk.formatCellName(access.cell)},
                                     {"level", getCacheName(frame, access.servedBy)}}));
  return translateMessage(misses.empty() ? "walk.step-hits"
                          : listsMisses  ? "walk.step-fetches"
                                         : "walk.step-line-count",
                          {{"step", frame.stepIndex + 1},
                           {"total", walk.steps.size()},
                           {"level", getCacheName(frame, 0)},
                           {"fetches", misses},
                           {"count", misses.size()}});
}

struct GridPlacement {
  double cellSize = 0;
  PixelPoint size;
  std::vector<std::vector<PixelPoint>> planeOrigins; // by grid, then by plane
};

// Planes run left to right and wrap at `maxWidth`. If any array has several planes, each array
// starts a new row.
GridPlacement placeGrids(const CacheWalk& walk, double cellSize, double maxWidth,
                         double headingHeight) {
  const bool isStacked =
      std::ranges::any_of(walk.grids, [](const WalkGrid& grid) { return grid.planes > 1; });
  GridPlacement placement{cellSize, {0, headingHeight}};
  PixelPoint next{0, headingHeight};
  for (const WalkGrid& grid : walk.grids) {
    std::vector<PixelPoint>& origins = placement.planeOrigins.emplace_back();
    const PixelPoint size{grid.columns * cellSize, grid.rows * cellSize};
    for (int plane = 0; plane < grid.planes; ++plane) {
      if (next.x > 0 && (next.x + size.x > maxWidth || (isStacked && plane == 0)))
        next = {0, placement.size.y + (plane == 0 ? headingHeight + cellSize / 2 : cellSize)};
      origins.push_back(next);
      placement.size = {std::max(placement.size.x, next.x + size.x),
                        std::max(placement.size.y, next.y + size.y)};
      next.x += size.x + cellSize;
    }
    next.x += cellSize / 2;
  }
  return placement;
}

// Returns the placement with the largest cells that fits in `area`.
GridPlacement fitGrids(const CacheWalk& walk, const Rect& area, double headingHeight,
                       double maxCellSize) {
  for (int attempt = 0;; ++attempt) {
    const double cellSize = maxCellSize * std::pow(0.96, attempt);
    GridPlacement placement = placeGrids(walk, cellSize > 4 ? std::floor(cellSize) : cellSize,
                                         area.width(), headingHeight);
    if (cellSize < 1 || (placement.size.x <= area.width() && placement.size.y <= area.height()))
      return placement;
  }
}

class CacheFrameLayout : DiagramBuilder {
public:
  CacheFrameLayout(const CacheFrame& frame, const LayoutContext& context)
      : DiagramBuilder(context, computeFitScale(context, {440, 170})), frame_(frame),
        walk_(*frame.walk), area_(context.area.inset(scaleLength(6), scaleLength(2))) {}

  DisplayList build() {
    // The caption's height is the same in every frame, so that the grids do not move.
    const bool hasTwoCaptionRows =
        area_.width() < scaleLength(900) && area_.height() > scaleLength(190);
    const Rect captionRect{area_.left,
                           area_.bottom - scaleLength(baseRowHeight) * (hasTwoCaptionRows ? 2 : 1),
                           area_.right, area_.bottom};
    const Rect gridArea =
        addLegend(area_.adjusted(0, 0, 0, -captionRect.height() - scaleLength(2)));
    placement_ = fitGrids(walk_, gridArea, scaleLength(baseRowHeight), scaleLength(36));
    const PixelPoint origin = gridArea.center() - placement_.size * 0.5;
    origin_ = {std::round(origin.x), std::round(origin.y)};
    const std::vector<std::size_t> cellLevels = walk_.computeCellLevels(frame_.stepIndex + 1);
    for (std::size_t index = 0; index < walk_.grids.size(); ++index) addGrid(index, cellLevels);
    addAccesses();
    std::vector<TextRow> caption = wrapText(formatStepCaption(frame_, true), {}, area_.width());
    if (measureTextHeight(caption) > captionRect.height())
      caption = wrapText(formatStepCaption(frame_, false), {}, area_.width());
    addTextRows(captionRect, std::move(caption));
    return takeDisplayList();
  }

private:
  // One hue that fades with distance from the core, so that the order also shows in grayscale.
  ColorSpec getCacheColor(std::size_t cacheIndex) const {
    if (cacheIndex == walk_.caches.size()) return colors::gridLine;
    return makeTint(colors::accent, std::pow(0.55, static_cast<double>(cacheIndex)));
  }

  Rect getCellRect(std::size_t gridIndex, int cell) const {
    const WalkGrid& grid = walk_.grids[gridIndex];
    const int row = (cell - grid.firstCell) / grid.columns;
    const int column = (cell - grid.firstCell) % grid.columns;
    const double size = placement_.cellSize;
    return makeRect(column * size, (row % grid.rows) * size, size, size)
        .translated(origin_ + placement_.planeOrigins[gridIndex][row / grid.rows]);
  }

  // Each cache line is one bar, with dividers between its cells.
  void addGrid(std::size_t gridIndex, const std::vector<std::size_t>& cellLevels) {
    const WalkGrid& grid = walk_.grids[gridIndex];
    const double cellSize = placement_.cellSize;
    const PixelPoint corner = origin_ + placement_.planeOrigins[gridIndex].front();
    // The name may extend to the next grid in its row.
    double right = area_.right;
    if (gridIndex + 1 < walk_.grids.size())
      if (const PixelPoint next = origin_ + placement_.planeOrigins[gridIndex + 1].front();
          next.x > corner.x)
        right = next.x - scaleLength(3);
    addText({corner.x, corner.y - scaleLength(baseRowHeight), right, corner.y}, grid.name,
            {baseFontSize, colors::text, true});
    const double gap = cellSize >= 18 ? 2 : cellSize >= 5 ? 1 : 0;
    const int end = grid.firstCell + grid.planes * grid.rows * grid.columns;
    for (int first = grid.firstCell, cell = first + 1; cell <= end; ++cell) {
      if (cell < end && walk_.lineOfCell[cell] == walk_.lineOfCell[first] &&
          (cell - grid.firstCell) % grid.columns != 0)
        continue;
      const Rect bar =
          getCellRect(gridIndex, first).adjusted(0, 0, (cell - first - 1) * cellSize - gap, -gap);
      const ColorSpec color = getCacheColor(cellLevels[first]);
      addRect({bar, color});
      for (int divider = 1; divider < cell - first && cellSize >= 8; ++divider)
        addRect({makeRect(bar.left + divider * cellSize - 1, bar.top, 1, bar.height()),
                 makeTint(color, 0.7)});
      first = cell;
    }
  }

  // A load is a circle and a store is a square.
  void addAccessMarker(const Rect& cellRect, bool isStore, bool isMiss) {
    const Rect bounds = cellRect.expandedBy(-0.17 * cellRect.width());
    addRect({bounds, isMiss ? ColorSpec{ColorRole::Series, 1} : colors::background,
             isStore ? 0 : bounds.width() / 2,
             StrokeStyle{colors::text, std::max(0.8, cellRect.width() / 11)}});
  }

  // Misses are added last, so that no hit covers one.
  void addAccesses() {
    for (const bool isMiss : {false, true})
      for (const WalkAccess& access : walk_.steps[frame_.stepIndex]) {
        if ((access.servedBy > 0) != isMiss) continue;
        const auto gridIndex =
            std::ranges::upper_bound(walk_.grids, access.cell, {}, &WalkGrid::firstCell) -
            walk_.grids.begin() - 1;
        addAccessMarker(getCellRect(gridIndex, access.cell).translated({-0.5, -0.5}), access.store,
                        isMiss);
      }
  }

  // Returns the labels of the caches, of DRAM, and of the load, store and miss markers.
  std::vector<std::string> listLegendLabels(bool isAbbreviated) const {
    std::vector<std::string> labels;
    labels.reserve(walk_.caches.size() + 4);
    for (std::size_t index = 0; index < walk_.caches.size(); ++index)
      labels.push_back(
          isAbbreviated ? getCacheName(frame_, index)
                        : translateMessage(frame_.isIdealCache ? "walk.in-cache" : "walk.capacity",
                                           {{"level", getCacheName(frame_, index)},
                                            {"lines", walk_.caches[index].lines}}));
    labels.insert(labels.end(), {isAbbreviated ? "DRAM" : translateMessage("walk.only-in-dram"),
                                 translateMessage("walk.load"), translateMessage("walk.store"),
                                 translateMessage(isAbbreviated ? "walk.miss" : "walk.misses-level",
                                                  {{"level", getCacheName(frame_, 0)}})});
    return labels;
  }

  // Adds the legend at the right of a wide `rect`, and otherwise at its bottom. Returns the rest.
  Rect addLegend(const Rect& rect) {
    const double symbolWidth = scaleLength(19);
    const auto entryCount = static_cast<double>(walk_.caches.size() + 4);
    const bool isColumn = rect.width() > 1.7 * rect.height() && rect.width() > scaleLength(400) &&
                          rect.height() >= entryCount * scaleLength(baseRowHeight);
    const std::vector<std::string> labels =
        listLegendLabels(!isColumn && rect.height() < scaleLength(240));
    std::vector<double> widths;
    widths.reserve(labels.size());
    for (const std::string& label : labels) widths.push_back(symbolWidth + measureText(label, {}));
    const double columnWidth = std::ranges::max(widths);
    if (isColumn) std::ranges::fill(widths, columnWidth);
    const FlowLayout flow = computeFlowLayout(widths, isColumn ? columnWidth : rect.width());
    const PixelPoint corner =
        isColumn ? PixelPoint{rect.right - columnWidth, rect.center().y - flow.height / 2}
                 : PixelPoint{rect.left, rect.bottom - flow.height};
    const std::size_t dramIndex = walk_.caches.size();
    for (std::size_t index = 0; index < labels.size(); ++index) {
      const Rect entry = flow.itemRects[index].translated(corner);
      addText(entry.adjusted(symbolWidth, 0, 0, 0), labels[index], {baseFontSize, colors::muted});
      const double side = scaleLength(14);
      const Rect symbol = makeRect(entry.left, entry.center().y - side / 2, side, side);
      if (index <= dramIndex)
        addRect({symbol, getCacheColor(index)});
      else
        addAccessMarker(symbol, index == dramIndex + 2, index == dramIndex + 3);
    }
    return isColumn ? rect.adjusted(0, 0, -columnWidth - scaleLength(12), 0)
                    : rect.adjusted(0, 0, 0, -flow.height - scaleLength(4));
  }

  const CacheFrame& frame_;
  const CacheWalk& walk_;
  Rect area_;
  GridPlacement placement_;
  PixelPoint origin_;
};

} // namespace

std::string formatCacheFrameCaption(const CacheFrame& frame) {
  return formatStepCaption(frame, true);
}

DisplayList layOutCacheFrame(const CacheFrame& frame, const LayoutContext& context) {
  return CacheFrameLayout(frame, context).build();
}

} // namespace rafter::figure
