#pragma once

#include "core/traffic/traffic_query.h"

// A scaled-down kernel for animation: its own loops on a small grid, with lines of four elements
// and fully associative caches. The caches are scaled so that they capture the same reuse as the
// machine's do at the kernel's real sizes. They keep their size when the grid is widened.
namespace rafter {

struct WalkGrid { // one array
  std::string name;
  int planes = 1;
  int rows = 1;
  int columns = 1;
  int firstCell = 0; // cells are numbered through all the grids
};

struct WalkAccess {
  int cell = 0;
  bool store = false;
  std::size_t servedBy = 0; // a cache index, or the cache count for main memory
};

struct WalkCache {
  MemoryLevel level = MemoryLevel::L1;
  int lines = 0;
};

struct CacheWalk {
  static constexpr int lineCells = 4;

  std::string widthName; // the size that sets the length of a row; empty if none does
  int width = 0;
  std::vector<WalkGrid> grids;
  std::vector<WalkCache> caches;
  std::vector<int> lineOfCell;
  std::vector<std::vector<WalkAccess>> steps; // one for each iteration of an inner loop

  // Returns, by cell, the innermost cache that holds it after `stepsDone` steps, encoded like
  // WalkAccess::servedBy.
  std::vector<std::size_t> computeCellLevels(std::size_t stepsDone) const;
  std::string formatCellName(int cell) const; // "now[3][7]"
};

// Throws InputError if the kernel cannot be scaled down enough to animate.
CacheWalk buildCacheWalk(const traffic::TrafficQuery& query, const SizeValues& sizes,
                         std::optional<int> width = {});

} // namespace rafter
