#include "core/lesson/worksheet/variant_space.h"

#include "core/base/join.h"
#include "core/base/message.h"
#include "core/document/series_values.h"
#include "core/formats/table/text.h"
#include "core/lesson/kernel_sizes.h"
#include "core/machine/presets.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace rafter::inline lesson {

std::vector<ParameterValues> parseParameterRanges(std::string_view text) {
  std::vector<ParameterValues> parameters;
  for (const auto part : std::views::split(text, ';')) {
    const std::string_view item = trimCell(std::string_view(part));
    const std::size_t separator = item.find('=');
    if (!item.empty())
      parameters.push_back({std::string(trimCell(item.substr(0, separator))),
                            separator == std::string::npos
                                ? ""
                                : std::string(trimCell(item.substr(separator + 1)))});
  }
  return parameters;
}

std::string formatParameterRanges(const std::vector<ParameterValues>& parameters) {
  std::vector<std::string> items;
  items.reserve(parameters.size());
  for (const ParameterValues& range : parameters)
    items.push_back(std::format("{}={}", range.parameter, range.valuesText));
  return join(items, "; ");
}

std::vector<std::string> listVariableParameters(const Scene& scene, const Results& results) {
  const Kernel* kernel = scene.findKernel(scene.selectedKernelId);
  const auto result = results.find(scene.selectedKernelId);
  if (kernel == nullptr || result == results.end()) return {};
  return listSeriesParameters(*kernel, result->second.nest.get());
}

VariantSpace::VariantSpace(Scene scene, const Results& results, const VariantRanges& ranges)
    : scene_(std::move(scene)) {
  if (ranges.parameters.size() > maxVariedParameterCount)
    throw InputError(
        translateMessage("variants.too-many-parameters", {{"count", ranges.parameters.size()},
                                                          {"limit", maxVariedParameterCount}}));
  for (const std::string& id : ranges.machines) addMachine(id);
  size_ = std::max<std::size_t>(1, machines_.size());
  for (const ParameterValues& range : ranges.parameters) {
    addParameter(range, results);
    size_ *= parameters_.back().values.size();
  }
}

void VariantSpace::addMachine(const std::string& id) {
  if (std::ranges::contains(machines_, id, &Machine::id)) return;
  if (id == scene_.machine.id) return machines_.push_back(scene_.machine);
  const auto overlay = std::ranges::find(scene_.overlays, id, &Machine::id);
  if (overlay != scene_.overlays.end()) return machines_.push_back(*overlay);
  std::optional<Machine> machine = preset(id);
  if (!machine)
    throw InputError(translateMessage("variants.unknown-machine", {{"id", id}}),
                     translateMessage("variants.unknown-machine-hint"));
  machines_.push_back(std::move(*machine));
}

void VariantSpace::addParameter(const ParameterValues& range, const Results& results) {
  const std::string& name = range.parameter;
  const std::vector<std::string> names = listVariableParameters(scene_, results);
  if (!std::ranges::contains(names, name))
    throw InputError(translateMessage("variants.unknown-parameter", {{"name", name}}),
                     translateMessage("variants.unknown-parameter-hint", {{"names", names}}));
  if (std::ranges::contains(parameters_, name, &VariedParameter::name))
    throw InputError(translateMessage("variants.repeated-parameter", {{"name", name}}));
  VariedParameter parameter{.name = name};
  try {
    parameter.values = parseSeriesValues(range.valuesText);
  } catch (const InputError& error) {
    throw InputError(translateMessage("variants.invalid-values",
                                      {{"name", name}, {"reason", error.diagnostic().message}}),
                     error.diagnostic().hint);
  }
  const NamedSizes sizes = getVariableSizes(*scene_.findKernel(scene_.selectedKernelId), results);
  if (const auto size = sizes.find(name); size != sizes.end())
    parameter.kernelIds = listKernelIdsWithSize(scene_, results, *size);
  parameters_.push_back(std::move(parameter));
}

Scene VariantSpace::buildScene(std::uint64_t index) const {
  Scene scene = scene_;
  for (const VariedParameter& parameter : parameters_) {
    const std::int64_t value = parameter.values[index % parameter.values.size()];
    index /= parameter.values.size();
    if (parameter.name == threadsParameter && parameter.kernelIds.empty())
      scene.threads = static_cast<int>(std::min<std::int64_t>(value, INT32_MAX));
    for (const int kernelId : parameter.kernelIds)
      scene.findKernel(kernelId)->sizes[parameter.name] = value;
  }
  if (!machines_.empty() && machines_.at(index).id != scene.machine.id) {
    scene.machine = machines_[index];
    scene.baseline.reset();
  }
  return scene;
}

} // namespace rafter::inline lesson
