#pragma once

#include <vector>

namespace rafter {

// Bytes transferred between two memory levels.
struct Transfers {
  double read = 0;
  double writeAllocated = 0;
  double written = 0;

  double total() const { return read + writeAllocated + written; }
  void add(const Transfers& other, double multiplier = 1) {
    read += multiplier * other.read;
    writeAllocated += multiplier * other.writeAllocated;
    written += multiplier * other.written;
  }
};

using ArrayTransfers = std::vector<Transfers>; // one for each of LoopNest::arrays

inline void addTransfers(ArrayTransfers& sum, const ArrayTransfers& other, double multiplier = 1) {
  sum.resize(other.size());
  for (std::size_t i = 0; i < other.size(); ++i) sum[i].add(other[i], multiplier);
}

inline Transfers sumTransfers(const ArrayTransfers& arrays) {
  Transfers sum;
  for (const Transfers& array : arrays) sum.add(array);
  return sum;
}

} // namespace rafter
