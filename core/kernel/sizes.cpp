#include "core/kernel/sizes.h"

#include "core/base/message.h"
#include "core/kernel/default_sizes.h"

namespace rafter::inline kernel {
namespace {

void addShapeAssumptions(ResolvedSizes& resolved, const LoopNest& nest) {
  const std::vector<ArrayShape> shapes = computeArrayShapes(nest, resolved.values);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const std::string& name = nest.arrays[i].name;
    if (shapes[i].isExtentAssumed)
      resolved.assumptions.push_back(
          makeMessage("sizes.data-subscripts",
                      {{"array", name}, {"bytes", static_cast<double>(shapes[i].bytes)}}));
    if (shapes[i].mayOverrun)
      resolved.assumptions.push_back(makeMessage("sizes.may-overrun", {{"array", name}}));
  }
}

} // namespace

ResolvedSizes resolveSizes(const LoopNest& nest, const NamedSizes& explicitSizes,
                           std::uint64_t footprint) {
  ResolvedSizes resolved;
  std::vector<std::size_t> unresolved;
  for (const Size& size : nest.sizes) {
    const auto found = explicitSizes.find(size.name);
    const std::optional<std::int64_t> value =
        found == explicitSizes.end() ? size.value : found->second;
    if (!value) unresolved.push_back(resolved.values.size());
    if (value && (*value > size.maxValue || *value < -size.maxValue))
      throw InputError(
          translateMessage("kernel.size-exceeds-type",
                           {{"name", size.name}, {"value", *value}, {"max", size.maxValue}}),
          translateMessage("kernel.size-exceeds-type-hint", {{"name", size.name}}));
    resolved.values.push_back(value.value_or(0));
  }
  if (!unresolved.empty())
    chooseDefaultSizes(resolved, nest, unresolved, static_cast<double>(footprint));
  addShapeAssumptions(resolved, nest);
  return resolved;
}

} // namespace rafter::inline kernel
