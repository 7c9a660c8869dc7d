#pragma once

#include "core/machine/machine.h"

// Finds caches in a bandwidth-against-size curve.
//
// A plateau is a run of sizes with about the same bandwidth. The curve is cut into the runs that
// fit it best on a logarithmic scale, as many as are each clearly slower than the one before. The
// last is DRAM, and each other ends at the size of a cache.
//
// Example: 200 GB/s up to 32 KiB, 100 GB/s up to 512 KiB and 20 GB/s after that give two caches.
namespace rafter::probe {

// Innermost first, and at most three. The curve has two samples to each doubling.
std::vector<std::uint64_t> detectCacheSizes(const std::vector<SizeSample>& curve);

} // namespace rafter::probe
