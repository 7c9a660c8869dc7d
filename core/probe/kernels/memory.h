#pragma once

#include "core/machine/machine.h"

// Loops that move doubles.
//
// A pattern works on one to three arrays, a, b and c. Each array is split into `streams` rows that
// are traversed in lockstep, which keeps more prefetchers busy. The rows are `stride` elements
// apart: first those of a, then of b, then of c.
//
// Example: a copy in two streams sets row 0 from row 2, and row 1 from row 3.
namespace rafter::probe {

enum class MemoryPattern : std::uint8_t {
  Load,        // read a
  Update,      // a += s
  Store,       // a = s
  Copy,        // a = b
  Daxpy,       // a += s*b
  Triad,       // a = b + s*c
  StreamStore, // a = s, with non-temporal stores
};

struct MemoryPatternInfo {
  const char* name;
  int arrays;
  int sourceBytes; // for each element
  int bytesMoved;  // between caches, including write-allocate reads
};

constexpr MemoryPatternInfo getPatternInfo(MemoryPattern pattern) {
  return std::array<MemoryPatternInfo, 7>{
      {{"load", 1, 8, 8},
       {"update", 1, 16, 16},
       {"store", 1, 8, 16},
       {"copy", 2, 16, 24},
       {"daxpy", 2, 24, 24},
       {"triad", 3, 24, 32},
       {"stream-store", 1, 8, 8}}}[static_cast<std::size_t>(pattern)];
}

inline constexpr std::array allPatterns{
    MemoryPattern::Load,  MemoryPattern::Update, MemoryPattern::Store,      MemoryPattern::Copy,
    MemoryPattern::Daxpy, MemoryPattern::Triad,  MemoryPattern::StreamStore};

inline constexpr std::size_t rowQuantum = 64;

struct StreamLayout {
  double* first = nullptr; // on a line boundary
  std::size_t stride = 0;  // a multiple of 8
  std::size_t length = 0;  // a multiple of rowQuantum, above 0
};

using MemoryKernel = void (*)(StreamLayout rows, std::size_t sweepCount, double s);

// Which is fastest differs from core to core and level to level.
struct LoopVariant {
  int streams = 1;      // 1, 2 or 4
  int vectorBytes = 64; // at most: 32 or 64
  bool unrolled = true; // else one vector per iteration, in one stream
};

MemoryKernel selectMemoryKernel(MemoryPattern pattern, LoopVariant variant);

} // namespace rafter::probe
