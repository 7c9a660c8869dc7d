#pragma once

#include <cstdint>
#include <vector>

namespace rafter::traffic {

// Consecutive items of equal size.
struct ItemCell {
  std::int64_t first = 0;
  std::int64_t count = 1;
  double itemSize = 1;
};

struct SampledItem {
  std::int64_t index = 0;
  double weight = 1;      // the inverse of its expected number of selections
  double budgetShare = 0; // the shares sum to 1
  bool isCertain = false;
};

// Returns element `index` of a sequence that is equidistributed in [0, 1), and independent of the
// neighbouring sequences.
double computePhase(std::size_t sequence, std::size_t index);

// Selects about `sampleCount` items with probabilities proportional to their sizes, one from each
// stratum, so that the weighted sum of any quantity is unbiased. An item that fills most of a
// stratum is always selected, and one of size 0 never. `phase`, in [0, 1), shifts the selection.
std::vector<SampledItem> sampleProportionally(std::vector<ItemCell> cells, std::int64_t sampleCount,
                                              double phase);

} // namespace rafter::traffic
