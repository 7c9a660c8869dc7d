#include "core/lesson/kernel_sizes.h"

#include "core/document/series_values.h"

#include <algorithm>

namespace rafter::inline lesson {

NamedSizes getVariableSizes(const Kernel& kernel, const Results& results) {
  NamedSizes sizes;
  const auto result = results.find(kernel.id);
  if (result == results.end() || !result->second.analysis) return sizes;
  const NamedSizes& analyzedSizes = result->second.analysis->sizes;
  for (const std::string& name : listSeriesParameters(kernel, result->second.nest.get()))
    if (const auto size = analyzedSizes.find(name); size != analyzedSizes.end())
      sizes.insert(*size);
  return sizes;
}

std::vector<int> listKernelIdsWithSize(const Scene& scene, const Results& results,
                                       const NamedSizes::value_type& size) {
  std::vector<int> ids;
  for (const Kernel& kernel : scene.kernels)
    if (std::ranges::contains(getVariableSizes(kernel, results), size)) ids.push_back(kernel.id);
  return ids;
}

} // namespace rafter::inline lesson
