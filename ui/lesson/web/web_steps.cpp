#include "ui/lesson/web/web_steps.h"

#include "core/base/message.h"
#include "core/document/series_values.h"
#include "core/figure/figure.h"
#include "core/lesson/steps.h"
#include "core/workspace/evaluate.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

namespace rafter::ui {
namespace {

// A slider that the user asked for must not be dropped silently.
void checkRequestedSlider(const ParameterValues& slider, const std::vector<WebStep>& steps) {
  std::set<std::string> parameters;
  int maxCoreCount = 0;
  for (const WebStep& step : steps) {
    for (const auto& entry : listSliderParameters(step.step.scene, step.states.front().results))
      parameters.insert(entry.first);
    maxCoreCount = std::max(maxCoreCount, step.step.scene.machine.cores);
  }
  if (!parameters.contains(slider.parameter))
    throw InputError(
        translateMessage("slider.unknown-parameter", {{"parameter", slider.parameter}}),
        translateMessage("slider.parameters-hint", {{"parameters", parameters}}));
  if (const std::int64_t maxValue = parseSeriesValues(slider.valuesText).back();
      slider.parameter == threadsParameter && maxValue > maxCoreCount)
    throw InputError(
        translateMessage("slider.core-limit", {{"threads", maxValue}, {"limit", maxCoreCount}}));
}

// Analyzes only the kernels that differ from `base`.
WebState evaluateCombination(const WebStep& step, const WebState& base, std::size_t index,
                             NestCache& nests, const TaskContext& context) {
  WebState state{applyCombination(base.scene, step.sliders, index)};
  Scene changed = state.scene;
  if (changed.threads == base.scene.threads)
    std::erase_if(changed.kernels, [&](const Kernel& kernel) {
      return std::ranges::contains(base.scene.kernels, kernel);
    });
  state.results = evaluateScene(changed, nests, {.stopToken = context.stopToken});
  state.results.insert(base.results.begin(), base.results.end());
  try {
    LessonStep shownStep = step.step;
    shownStep.scene = state.scene;
    validateStep(shownStep, state.results, step.number);
  } catch (const InputError& inputError) {
    std::vector<std::string> values;
    for (const auto& [name, value] : getCombinationValues(step.sliders, index))
      values.push_back(std::format("{} = {}", name, value));
    throw InputError(
        translateMessage("slider.invalid-combination",
                         {{"values", values}, {"reason", inputError.diagnostic().message}}),
        translateMessage("slider.values-hint"));
  }
  return state;
}

// The chart must not move while a slider does.
void shareAxesBetweenStates(std::vector<WebState>& states) {
  std::optional<AxisRanges> axes = states.front().scene.view.axes;
  for (const WebState& state : states) {
    const AxisRanges fitted = figure::computeFittedAxes(state.scene, state.results);
    axes = figure::uniteAxisRanges(axes.value_or(fitted), fitted);
  }
  for (WebState& state : states) state.scene.view.axes = axes;
}

} // namespace

std::vector<WebStep> prepareWebSteps(Document document, const WebPageOptions& options,
                                     const TaskContext& context) {
  if (document.steps.empty()) {
    if (options.includesAnswers) revealAnswer(document.scene.view);
    document.scene.view.acceptsGuess = false;
    document.steps.push_back(
        {.showsCode = true, .showsDerivation = true, .hasOwnAxes = true, .scene = document.scene});
  }
  checkWebSliders(options.sliders);
  const std::vector<std::size_t> indices = selectStepIndices(document.steps, options.range, false);
  for (const std::size_t index : indices)
    checkWebSliders(document.steps[index].scene.view.webSliders);
  const PreparedSteps prepared =
      prepareSteps(document, AnalysisEffort::Final, {.stopToken = context.stopToken});

  std::vector<WebStep> steps;
  std::size_t stateCount = 0;
  for (const std::size_t index : indices) {
    LessonStep step = prepared.steps[index];
    const Results& results = prepared.results[index];
    validateStep(step, results, index + 1);
    const NamedSizes parameters = listSliderParameters(step.scene, results);
    for (const ParameterValues& slider : options.sliders)
      if (parameters.contains(slider.parameter)) setWebSlider(step.scene.view, slider);
    steps.push_back(
        {index + 1, step, resolveWebSliders(step.scene, results), {{step.scene, results}}});
    if (!steps.back().sliders.empty()) stateCount += countCombinations(steps.back().sliders);
  }
  for (const ParameterValues& slider : options.sliders) checkRequestedSlider(slider, steps);
  if (stateCount > maxPageCombinationCount)
    throw InputError(translateMessage("slider.page-limit", {{"combinations", stateCount},
                                                            {"limit", maxPageCombinationCount}}),
                     translateMessage("slider.limit-hint"));

  Parser parser;
  NestCache nests(parser);
  std::size_t doneCount = 0;
  for (WebStep& step : steps) {
    if (step.sliders.empty()) continue;
    const WebState base = std::move(step.states.front());
    step.states.clear();
    for (std::size_t index = 0; index < countCombinations(step.sliders); ++index) {
      context.reportProgress(static_cast<double>(doneCount++) / static_cast<double>(stateCount));
      step.states.push_back(evaluateCombination(step, base, index, nests, context));
    }
    if (!document.steps[step.number - 1].scene.view.axes) shareAxesBetweenStates(step.states);
  }
  return steps;
}

} // namespace rafter::ui
