#pragma once

#include "core/document/results.h"

#include <cstdint>
#include <string>
#include <vector>

// The sliders of an exported web page. The page holds a result for every combination of their
// values, so their number is limited.
namespace rafter::inline lesson {

inline constexpr std::size_t maxStepCombinationCount = 256;
inline constexpr std::size_t maxPageCombinationCount = 1024;

struct WebSlider {
  std::string parameter;
  std::vector<std::int64_t> values; // ascending, with the scene's own value
  std::size_t initialIndex = 0;     // of the scene's own value
  std::vector<int> kernelIds;       // those whose size it sets; empty for threadsParameter
};

// Replaces or adds the slider of `slider.parameter`. Empty values remove it.
void setWebSlider(ViewSettings& view, const ParameterValues& slider);

// Needs no analysis. Throws InputError for invalid values, a repeated parameter, or more than
// maxStepCombinationCount combinations.
void checkWebSliders(const std::vector<ParameterValues>& sliders);

// The parameters of `scene` that can have a slider, with their present values. A size has the value
// of the selected kernel, or else that of the first kernel with this size.
NamedSizes listSliderParameters(const Scene& scene, const Results& results);

// The sliders of `scene.view` that apply to `scene` and have two values or more. A size slider sets
// every kernel in which that size has the present value. Thread counts above the machine's core
// count are omitted. Throws InputError as checkWebSliders does.
std::vector<WebSlider> resolveWebSliders(const Scene& scene, const Results& results);

// Combinations are numbered with the last slider varying fastest.
std::size_t countCombinations(const std::vector<WebSlider>& sliders);
NamedSizes getCombinationValues(const std::vector<WebSlider>& sliders, std::size_t index);
Scene applyCombination(Scene scene, const std::vector<WebSlider>& sliders, std::size_t index);

} // namespace rafter::inline lesson
