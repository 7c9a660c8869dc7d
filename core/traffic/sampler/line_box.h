#pragma once

#include "core/traffic/model/boxes.h"
#include "core/traffic/simulator/event.h"

#include <array>
#include <vector>

// Cache sets are independent, so a few sets of a large cache can be simulated alone and represent
// the rest. A SetSample is one line out of every `period`. The period divides the set count of each
// cache, so no other line maps to the sampled sets. For a cache with 20,480 sets, one line in 128
// gives a cache with 160 sets, and a block of 240 x 240 doubles takes 56 events.
namespace rafter::traffic {

struct SetSample {
  int lineShift = 6;
  int periodShift = 0;      // log2 of the period in lines
  std::int64_t residue = 0; // of the sampled line numbers, modulo the period

  std::int64_t period() const { return std::int64_t{1} << periodShift; }
};

// The exact lines that a reference accesses in a rectangular range of iterations: a run of adjacent
// lines, repeated along axes. Unlike AddressBox, it does not allocate and never adds a line.
struct LineBox {
  static constexpr int maxAxes = 6;

  std::int64_t start = 0;
  std::int64_t runBytes = 0;     // from the first address of a run to its last
  std::int64_t threadStride = 0; // to the same box of the next thread
  int referenceClass = 0;
  int axisCount = 0;
  std::array<BoxAxis, maxAxes> axes{}; // by increasing stride

  // Sets the run and the axes from `loopAxes`, which may have any sign and order, and is modified.
  // Returns false if more than `maxAxes` remain.
  bool setAxes(std::span<BoxAxis> loopAxes, int lineBytes);
  // Extends this box to its union with `other`, if that is a box.
  bool tryMerge(const LineBox& other, int lineBytes);

  // `offset` is added to every address.
  double countLines(std::int64_t offset, int lineShift) const;
  // Returns the fraction of the sample's residues that the strides can reach.
  double estimateSetSpread(const SetSample& sample) const;
  // Returns the address of a line that is selected uniformly by `randomBits`.
  std::int64_t selectAddress(std::uint64_t randomBits) const;
  // Appends an event for each line in `sample`, with the lines renumbered consecutively, and stops
  // soon after `events` has `maxEvents`. Returns the work in events.
  double appendSampledLines(std::int64_t offset, const SetSample& sample, CacheEvent label,
                            std::vector<CacheEvent>& events, std::size_t maxEvents) const;
};

} // namespace rafter::traffic
