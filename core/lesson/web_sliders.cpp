#include "core/lesson/web_sliders.h"

#include "core/base/message.h"
#include "core/document/series_values.h"
#include "core/lesson/kernel_sizes.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace rafter::inline lesson {
namespace {

std::vector<std::int64_t> parseSliderValues(const ParameterValues& slider) {
  try {
    return parseSeriesValues(slider.valuesText);
  } catch (const InputError& inputError) {
    throw InputError(
        translateMessage("slider.invalid-values", {{"parameter", slider.parameter},
                                                   {"reason", inputError.diagnostic().message}}),
        inputError.diagnostic().hint);
  }
}

void checkCombinationCount(const std::vector<WebSlider>& sliders) {
  double count = 1;
  std::vector<std::string> parameters;
  parameters.reserve(sliders.size());
  for (const WebSlider& slider : sliders) {
    count *= static_cast<double>(slider.values.size());
    parameters.push_back(slider.parameter);
  }
  if (count > static_cast<double>(maxStepCombinationCount))
    throw InputError(translateMessage("slider.step-limit", {{"parameters", parameters},
                                                            {"combinations", count},
                                                            {"limit", maxStepCombinationCount}}),
                     translateMessage("slider.limit-hint"));
}

} // namespace

void setWebSlider(ViewSettings& view, const ParameterValues& slider) {
  const auto found =
      std::ranges::find(view.webSliders, slider.parameter, &ParameterValues::parameter);
  if (found == view.webSliders.end()) {
    if (!slider.valuesText.empty()) view.webSliders.push_back(slider);
  } else if (slider.valuesText.empty()) {
    view.webSliders.erase(found);
  } else {
    *found = slider;
  }
}

void checkWebSliders(const std::vector<ParameterValues>& sliders) {
  std::vector<WebSlider> parsedSliders;
  std::set<std::string> parameters;
  for (const ParameterValues& slider : sliders) {
    if (!parameters.insert(slider.parameter).second)
      throw InputError(translateMessage("slider.repeated", {{"parameter", slider.parameter}}));
    parsedSliders.push_back({slider.parameter, parseSliderValues(slider)});
  }
  checkCombinationCount(parsedSliders);
}

NamedSizes listSliderParameters(const Scene& scene, const Results& results) {
  NamedSizes parameters{{threadsParameter, scene.threads.value_or(scene.machine.cores)}};
  if (const Kernel* selected = scene.findKernel(scene.selectedKernelId))
    parameters.merge(getVariableSizes(*selected, results));
  for (const Kernel& kernel : scene.kernels)
    if (kernel.visible) parameters.merge(getVariableSizes(kernel, results));
  return parameters;
}

std::vector<WebSlider> resolveWebSliders(const Scene& scene, const Results& results) {
  checkWebSliders(scene.view.webSliders);
  const NamedSizes parameters = listSliderParameters(scene, results);
  std::vector<WebSlider> sliders;
  for (const ParameterValues& setting : scene.view.webSliders) {
    const auto present = parameters.find(setting.parameter);
    if (present == parameters.end()) continue;
    WebSlider slider{setting.parameter, parseSliderValues(setting)};
    if (setting.parameter == threadsParameter) {
      std::erase_if(slider.values, [&](std::int64_t value) { return value > scene.machine.cores; });
    } else {
      slider.kernelIds = listKernelIdsWithSize(scene, results, *present);
    }
    auto position = std::ranges::lower_bound(slider.values, present->second);
    if (position == slider.values.end() || *position != present->second)
      position = slider.values.insert(position, present->second);
    slider.initialIndex = static_cast<std::size_t>(position - slider.values.begin());
    if (slider.values.size() > 1) sliders.push_back(std::move(slider));
  }
  checkCombinationCount(sliders);
  return sliders;
}

std::size_t countCombinations(const std::vector<WebSlider>& sliders) {
  std::size_t count = 1;
  for (const WebSlider& slider : sliders) count *= slider.values.size();
  return count;
}

NamedSizes getCombinationValues(const std::vector<WebSlider>& sliders, std::size_t index) {
  NamedSizes values;
  for (const WebSlider& slider : std::views::reverse(sliders)) {
    values[slider.parameter] = slider.values[index % slider.values.size()];
    index /= slider.values.size();
  }
  return values;
}

Scene applyCombination(Scene scene, const std::vector<WebSlider>& sliders, std::size_t index) {
  const NamedSizes values = getCombinationValues(sliders, index);
  for (const WebSlider& slider : sliders) {
    const std::int64_t value = values.at(slider.parameter);
    if (value == slider.values[slider.initialIndex]) continue;
    if (slider.parameter == threadsParameter) scene.threads = static_cast<int>(value);
    for (const int id : slider.kernelIds) scene.findKernel(id)->sizes[slider.parameter] = value;
  }
  return scene;
}

} // namespace rafter::inline lesson
