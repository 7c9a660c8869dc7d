#pragma once

#include "core/lesson/web_sliders.h"
#include "ui/lesson/handouts.h"

#include <vector>

namespace rafter::ui {

struct WebPageOptions {
  StepRange range;
  bool includesAnswers = true;
  // Added to each step that has the parameter. At least one step must have it.
  std::vector<ParameterValues> sliders;
};

struct WebState { // of a step, for one combination of its sliders' values
  Scene scene;
  Results results;
};

struct WebStep {
  std::size_t number = 1; // in the document
  LessonStep step;
  std::vector<WebSlider> sliders;
  std::vector<WebState> states; // by combination index
};

// Analyzes every state of the steps in `options.range`, and blocks. A document with no steps gives
// its scene as the only one. Throws InputError for invalid sliders, for too many combinations, and
// for a state with a kernel that cannot be analyzed or a question that has no answer.
std::vector<WebStep> prepareWebSteps(Document document, const WebPageOptions& options,
                                     const TaskContext& context = {});

} // namespace rafter::ui
