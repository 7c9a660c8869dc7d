#pragma once

#include "core/document/results.h"

#include <vector>

// The sizes that a slider or a worksheet variant can change.
namespace rafter::inline lesson {

// Empty if `kernel` has no analysis in `results`.
NamedSizes getVariableSizes(const Kernel& kernel, const Results& results);

// The kernels that change together: those with a variable size of the same name and value.
std::vector<int> listKernelIdsWithSize(const Scene& scene, const Results& results,
                                       const NamedSizes::value_type& size);

} // namespace rafter::inline lesson
