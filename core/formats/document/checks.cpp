#include "core/formats/document/checks.h"

#include "core/base/message.h"

#include <algorithm>
#include <format>
#include <utility>

namespace rafter::inline formats::stored {

void validateStored(AxisRanges& axes) {
  if (axes.left <= 0 || axes.bottom <= 0 || axes.right <= axes.left || axes.top <= axes.bottom)
    throw InputError(
        translateMessage("document.invalid-axes", {{"left", std::format("{}", axes.left)},
                                                   {"right", std::format("{}", axes.right)},
                                                   {"bottom", std::format("{}", axes.bottom)},
                                                   {"top", std::format("{}", axes.top)}}));
}

void validateStored(ViewSettings& view) {
  if (view.scale < 0.1 || view.scale > 10)
    throw InputError(
        translateMessage("document.invalid-scale", {{"scale", std::format("{}", view.scale)}}));
}

void validateStored(KernelSeries& series) {
  std::int64_t previousValue = 0;
  for (const SeriesPoint& point : series.points) {
    if (point.value <= previousValue)
      throw InputError(translateMessage("document.unordered-series",
                                        {{"value", point.value}, {"previous", previousValue}}));
    previousValue = point.value;
    const auto [minBytes, maxBytes] = std::ranges::minmax(point.bytes.values);
    if (minBytes < 0 || maxBytes > maxStoredAmount)
      throw InputError(translateMessage("document.invalid-point-bytes",
                                        {{"limit", std::format("{}", maxStoredAmount)},
                                         {"min", std::format("{}", minBytes)},
                                         {"max", std::format("{}", maxBytes)}}));
  }
}

void validateStored(PointSet& set) {
  if (!set.points) set.points = std::make_shared<const std::vector<ImportedPoint>>();
}

void validateStored(Scene& scene) {
  if (scene.threads && *scene.threads < 1)
    throw InputError(translateMessage("document.invalid-threads", {{"threads", *scene.threads}}));
  std::set<int> ids;
  for (const Kernel& kernel : scene.kernels) {
    if (kernel.id < 1 || kernel.id > 1'000'000'000)
      throw InputError(translateMessage("document.invalid-kernel-id",
                                        {{"id", kernel.id}, {"max", 1'000'000'000}}));
    if (!ids.insert(kernel.id).second)
      throw InputError(translateMessage("document.duplicate-kernel-id", {{"id", kernel.id}}));
  }
  if (!ids.contains(scene.selectedKernelId)) scene.selectedKernelId = 0;
}

void validateStored(Document& document) {
  const std::optional<int> current = document.currentStep;
  if (current && (*current < 0 || std::cmp_greater_equal(*current, document.steps.size())))
    document.currentStep.reset();
}

} // namespace rafter::inline formats::stored
