#include "core/traffic/sampler/proportional_sample.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace rafter::traffic {

double computePhase(std::size_t sequence, std::size_t index) {
  constexpr std::array primes{2.0, 3.0, 7.0, 11.0, 13.0, 19.0, 29.0, 31.0, 41.0, 43.0, 53.0};
  return std::fmod(0.5 + static_cast<double>(index) * std::sqrt(primes[sequence % primes.size()]),
                   1.0);
}

std::vector<SampledItem> sampleProportionally(std::vector<ItemCell> cells, std::int64_t sampleCount,
                                              double phase) {
  std::erase_if(cells, [](const ItemCell& cell) { return cell.count <= 0 || cell.itemSize <= 0; });
  const auto getCellSize = [](const ItemCell& cell) {
    return static_cast<double>(cell.count) * cell.itemSize;
  };
  const auto sumSizes = [&] {
    double sum = 0;
    for (const ItemCell& cell : cells) sum += getCellSize(cell);
    return sum;
  };
  const double totalSize = sumSizes();
  std::vector<SampledItem> items;
  while (!cells.empty()) {
    const auto largest = std::ranges::max_element(cells, {}, &ItemCell::itemSize);
    const double probability = largest->itemSize * static_cast<double>(sampleCount) / sumSizes();
    if (probability < 0.7 || largest->count + (cells.size() > 1 ? 1 : 0) > sampleCount) break;
    for (std::int64_t i = 0; i < largest->count; ++i)
      items.push_back({largest->first + i, 1, largest->itemSize / totalSize, true});
    sampleCount -= largest->count;
    cells.erase(largest);
  }
  const double stratumSize = cells.empty() ? 0 : sumSizes() / static_cast<double>(sampleCount);
  auto cell = cells.begin();
  double cellStart = 0;
  for (std::int64_t stratum = 0; stratum < sampleCount && !cells.empty(); ++stratum) {
    const double position = (static_cast<double>(stratum) +
                             std::fmod(phase + 0.6180339887 * static_cast<double>(stratum), 1.0)) *
                            stratumSize;
    for (; cell + 1 != cells.end() && position >= cellStart + getCellSize(*cell); ++cell)
      cellStart += getCellSize(*cell);
    const auto offset = static_cast<std::int64_t>((position - cellStart) / cell->itemSize);
    items.push_back({cell->first + std::min(offset, cell->count - 1), stratumSize / cell->itemSize,
                     stratumSize / totalSize});
  }
  // A small item can have a high miss ratio, so half of the budget is divided equally.
  for (SampledItem& item : items)
    item.budgetShare = (item.budgetShare + 1 / static_cast<double>(items.size())) / 2;
  return items;
}

} // namespace rafter::traffic
