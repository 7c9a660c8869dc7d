#pragma once

#include <cstdint>
#include <span>
#include <vector>

// The memory that a reference covers as its loops run: a *run* of adjacent lines, repeated along
// *axes*. A 32 x 32 tile of a matrix of doubles with 1000 columns is a run of 248 bytes, from its
// first address to its last, and one axis of 32 steps of 8000 bytes.
namespace rafter::traffic {

struct BoxAxis {
  std::int64_t stride = 0;
  std::int64_t count = 1;
};

struct AddressBox {
  std::int64_t start = 0;
  std::int64_t runBytes = 0;
  std::vector<BoxAxis> axes;   // by increasing stride
  std::int64_t alignment = 64; // runs start at any multiple of this within a line

  std::int64_t lastAddress() const;
};

// Merges the axes that overlap or leave no whole line between them. Strides may have any sign and
// order.
AddressBox makeAddressBox(std::int64_t start, std::vector<BoxAxis> axes, std::int64_t alignment,
                          int lineBytes);

// Returns the bytes of the union of the lines that `boxes` cover, averaged over the offset of a run
// in its line. Boxes with different strides are assumed disjoint. If `unpaddedElementBytes` (the
// element size) is nonzero, long runs are not padded to line boundaries.
double computeCoveredBytes(std::span<const AddressBox* const> boxes, int lineBytes,
                           int unpaddedElementBytes = 0);

} // namespace rafter::traffic
