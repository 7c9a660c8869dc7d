#include "core/traffic/walk/cache_walk.h"

#include "core/base/message.h"
#include "core/traffic/walk/scaled_kernel.h"

#include <algorithm>
#include <format>

namespace rafter {
namespace {

// Lines from the newest to the oldest: a cache of n lines holds the first n.
class LruStack {
public:
  explicit LruStack(const std::vector<WalkCache>& caches) : caches_(caches) {}

  std::size_t findCacheIndex(int line) const {
    const auto position = std::ranges::find(lines_, line);
    const auto containsLine = [&](const WalkCache& cache) {
      return position != lines_.end() && position - lines_.begin() < cache.lines;
    };
    return std::ranges::find_if(caches_, containsLine) - caches_.begin();
  }

  void accessLine(int line) {
    auto position = std::ranges::find(lines_, line);
    if (position == lines_.end()) position = lines_.insert(position, line);
    std::rotate(lines_.begin(), position, position + 1);
    if (std::ssize(lines_) > caches_.back().lines) lines_.pop_back();
  }

private:
  const std::vector<WalkCache>& caches_;
  std::vector<int> lines_;
};

// A flat array is folded at the width of the grid.
WalkGrid makeGrid(const traffic::PlanArray& array, int width) {
  const auto cells = static_cast<int>(array.bytes / std::max(1, array.elementBytes));
  WalkGrid grid{.name = array.name, .columns = cells};
  if (cells == 0) return grid;
  const std::size_t rank = array.extents.size();
  if (rank > 1) grid.columns = static_cast<int>(array.extents.back());
  if (rank == 1 && cells > width + width / 2) grid.columns = width;
  grid.rows = (cells + grid.columns - 1) / grid.columns;
  const int planeRows = rank > 2 ? static_cast<int>(array.extents[rank - 2])
                        : rank == 1 && grid.rows > 2 * width ? width
                                                             : grid.rows;
  grid.planes = (grid.rows + planeRows - 1) / planeRows;
  grid.rows = planeRows;
  return grid;
}

void recordSteps(const traffic::PlanLoop& loop, const traffic::AccessPlan& plan,
                 traffic::InductionValues& inductionValues, CacheWalk& walk) {
  for (std::int64_t iteration = 0; iteration < loop.evaluateTripCount(inductionValues);
       ++iteration) {
    inductionValues[loop.id] = iteration;
    for (const traffic::PlanStep& step : loop.body) {
      if (const auto* inner = std::get_if<traffic::PlanLoop>(&step)) {
        if (!walk.steps.back().empty()) walk.steps.emplace_back();
        recordSteps(*inner, plan, inductionValues, walk);
        continue;
      }
      const auto& reference = std::get<traffic::MemoryReference>(step);
      const traffic::PlanArray& array = plan.arrays[reference.array];
      const std::int64_t byte = reference.address.evaluate(inductionValues) - array.start;
      if (reference.guard.evaluate(inductionValues) != 0 && byte >= 0 && byte < array.bytes)
        walk.steps.back().push_back(
            {walk.grids[reference.array].firstCell + static_cast<int>(byte / array.elementBytes),
             reference.isStore});
    }
    if (!walk.steps.back().empty()) walk.steps.emplace_back();
  }
}

} // namespace

std::vector<std::size_t> CacheWalk::computeCellLevels(std::size_t stepsDone) const {
  LruStack lruStack(caches);
  for (std::size_t step = 0; step < std::min(stepsDone, steps.size()); ++step)
    for (const WalkAccess& access : steps[step]) lruStack.accessLine(lineOfCell[access.cell]);
  std::vector<std::size_t> cacheIndices;
  cacheIndices.reserve(lineOfCell.size());
  for (std::size_t cell = 0; cell < lineOfCell.size(); ++cell)
    cacheIndices.push_back(cell > 0 && lineOfCell[cell] == lineOfCell[cell - 1]
                               ? cacheIndices.back()
                               : lruStack.findCacheIndex(lineOfCell[cell]));
  return cacheIndices;
}

std::string CacheWalk::formatCellName(int cell) const {
  const WalkGrid& grid = *(std::ranges::upper_bound(grids, cell, {}, &WalkGrid::firstCell) - 1);
  const int row = (cell - grid.firstCell) / grid.columns;
  std::string name = grid.name;
  if (grid.planes > 1) name += std::format("[{}]", row / grid.rows);
  if (grid.planes * grid.rows > 1) name += std::format("[{}]", row % grid.rows);
  return name + std::format("[{}]", (cell - grid.firstCell) % grid.columns);
}

CacheWalk buildCacheWalk(const traffic::TrafficQuery& query, const SizeValues& sizes,
                         std::optional<int> width) {
  traffic::ScaledKernel scaledKernel = traffic::scaleDownKernel(query, sizes);
  CacheWalk walk{.width = 16, .caches = scaledKernel.caches};
  if (const auto size = scaledKernel.widthSize) {
    if (width) scaledKernel.sizes[*size] = *width;
    walk.widthName = query.nest().sizes[*size].name;
    walk.width = static_cast<int>(scaledKernel.sizes[*size]);
    constexpr int maxAccessCount = 40'000;
    if (!traffic::canAnimate(query.nest(), scaledKernel.sizes, maxAccessCount))
      throw InputError(
          translateMessage(
              "animation.width-out-of-range",
              {{"name", walk.widthName}, {"width", walk.width}, {"limit", maxAccessCount}}),
          translateMessage("animation.width-out-of-range-hint"));
  }
  const traffic::AccessPlan plan = traffic::planScaledKernel(query, scaledKernel);
  for (const traffic::PlanArray& array : plan.arrays) {
    WalkGrid& grid = walk.grids.emplace_back(makeGrid(array, std::max(1, walk.width)));
    grid.firstCell = static_cast<int>(walk.lineOfCell.size());
    for (std::int64_t cell = 0; cell < std::int64_t{grid.planes} * grid.rows * grid.columns; ++cell)
      walk.lineOfCell.push_back(
          static_cast<int>((array.start + cell * array.elementBytes) / scaledKernel.lineBytes));
  }
  traffic::InductionValues inductionValues(plan.inductionVariableCount);
  walk.steps.emplace_back();
  recordSteps(*plan.root, plan, inductionValues, walk);
  walk.steps.pop_back();
  if (walk.steps.empty()) throw InputError(translateMessage("animation.no-array"));

  LruStack lruStack(walk.caches);
  for (std::vector<WalkAccess>& step : walk.steps)
    for (WalkAccess& access : step) {
      access.servedBy = lruStack.findCacheIndex(walk.lineOfCell[access.cell]);
      lruStack.accessLine(walk.lineOfCell[access.cell]);
    }
  std::erase_if(walk.grids, [](const WalkGrid& grid) { return grid.columns == 0; });
  return walk;
}

} // namespace rafter
