#pragma once

#include "core/symbolic/polytope.h"

// Counts a polytope's integer points without visiting them.
//
// Every point has a *weight*, at first 1. A variable is *summed out* by adding up the weight
// between its lower and upper bound, which leaves a polynomial in the other variables. For 0 <= j
// <= i <= 99, summing out j leaves the weight i + 1, and summing out i leaves 5050.
//
// Where a variable has several bounds on one side, as j <= 31 and j <= i, each gets the part of the
// polytope in which it is the tightest. Where a bound is a fraction, as 2j <= i, i is split into
// even and odd. Where it is cheaper, a variable with few values is enumerated.
//
// isl counts by enumeration (isl_set_count_val), so its time grows with the sizes; this does not.
namespace rafter::symbolic {

// Returns the total over the disjoint `polytopes`, or null if it overflows 64 bits.
std::optional<std::uint64_t> countIntegerPoints(const std::vector<Polytope>& polytopes,
                                                WorkBudget& budget);

} // namespace rafter::symbolic
