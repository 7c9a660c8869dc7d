#include "core/lesson/steps.h"

#include "core/base/message.h"
#include "core/figure/figure.h"
#include "core/formats/document/checks.h"
#include "core/lesson/numeric_question.h"
#include "core/lesson/placeholders.h"

#include <algorithm>

namespace rafter::inline lesson {
namespace {

Scene clearQuestion(Scene scene) {
  revealAnswer(scene.view);
  scene.view.guess.reset();
  return scene;
}

Scene applyDisplaySettings(const ViewSettings& displaySettings, Scene scene) {
  scene.view.theme = displaySettings.theme;
  scene.view.scale = displaySettings.scale;
  return scene;
}

// A measurement made on the host in one step of a lesson is still valid in the next.
void copyMeasurements(const Scene& from, Scene& to) {
  for (Kernel& kernel : to.kernels) {
    const Kernel* before = from.findKernel(kernel.id);
    if (before != nullptr && kernel.measurements.empty() && before->definition == kernel.definition)
      kernel.measurements = before->measurements;
  }
}

} // namespace

const LessonStep* findCurrentStep(const Document& document) {
  return document.currentStep ? &document.steps.at(*document.currentStep) : nullptr;
}

void addStep(Document& document) {
  if (document.steps.size() >= stored::maxSteps)
    throw InputError(translateMessage("step.too-many", {{"limit", stored::maxSteps}}));
  document.scene = clearQuestion(std::move(document.scene));
  const Kernel* kernel = document.scene.findKernel(document.scene.selectedKernelId);
  const bool code = kernel != nullptr && std::holds_alternative<KernelSource>(kernel->definition);
  const int index =
      document.currentStep ? *document.currentStep + 1 : static_cast<int>(document.steps.size());
  document.steps.insert(document.steps.begin() + index,
                        {.title = kernel != nullptr ? kernel->name : document.scene.machine.name,
                         .showsCode = code,
                         .scene = document.scene});
  document.currentStep = index;
}

void updateStep(Document& document) {
  if (document.currentStep)
    document.steps.at(*document.currentStep).scene = clearQuestion(document.scene);
}

void moveStep(Document& document, int from, int to) {
  std::vector<LessonStep>& steps = document.steps;
  LessonStep moved = std::move(steps.at(from));
  steps.erase(steps.begin() + from);
  to = std::clamp(to, 0, static_cast<int>(steps.size()));
  steps.insert(steps.begin() + to, std::move(moved));
  std::optional<int>& current = document.currentStep;
  if (current == from)
    current = to;
  else if (current)
    *current += (*current < from && *current >= to) - (*current > from && *current <= to);
}

void removeStep(Document& document, int index) {
  const bool wasShown = document.currentStep == index;
  const bool wasModified = isSceneModified(document);
  document.steps.erase(document.steps.begin() + index);
  if (document.currentStep > index) --*document.currentStep;
  if (!wasShown) return;
  document.currentStep.reset();
  document.scene = clearQuestion(std::move(document.scene));
  // Changes that are in no step stay on the screen.
  if (!document.steps.empty() && !wasModified)
    goToStep(document, std::min(index, static_cast<int>(document.steps.size()) - 1));
}

void goToStep(Document& document, int index) {
  const LessonStep& step = document.steps.at(index);
  Scene scene = applyDisplaySettings(document.scene.view, clearQuestion(step.scene));
  if (step.usesHostMachine) copyMeasurements(document.scene, scene);
  if (step.questionType != QuestionType::None && scene.selectedKernelId != 0) {
    scene.view.concealedKernelId = scene.selectedKernelId;
    scene.view.acceptsGuess = step.questionType == QuestionType::Position;
  }
  document.scene = std::move(scene);
  document.currentStep = index;
}

void revealAnswer(ViewSettings& view) {
  view.concealedKernelId = 0;
  view.acceptsGuess = false;
}

bool isSceneModified(const Document& document) {
  const LessonStep* step = findCurrentStep(document);
  return step != nullptr &&
         clearQuestion(document.scene) != applyDisplaySettings(document.scene.view, step->scene);
}

bool needsHostMachine(const Document& document) {
  return std::ranges::any_of(document.steps, &LessonStep::usesHostMachine);
}

void applyHostMachine(Document& document, const Machine& measured) {
  const auto replaceMachine = [&](Scene& scene) {
    scene.machine = measured;
    scene.baseline.reset();
  };
  for (LessonStep& step : document.steps)
    if (step.usesHostMachine) replaceMachine(step.scene);
  const LessonStep* step = findCurrentStep(document);
  if (step != nullptr && step->usesHostMachine) replaceMachine(document.scene);
}

std::optional<Quiz> buildStepQuiz(const LessonStep& step, const Scene& scene,
                                  const Results& results) {
  const Kernel* kernel = scene.findKernel(step.scene.selectedKernelId);
  const auto result = results.find(step.scene.selectedKernelId);
  if (kernel == nullptr || result == results.end() || !result->second.analysis ||
      result->second.stale)
    return std::nullopt;
  std::optional<Quiz> quiz;
  if (step.questionType != QuestionType::Numeric)
    quiz = buildQuiz(step.questionType, kernel->name, *result->second.analysis,
                     figure::selectUnits(scene, results));
  else if (auto numericQuiz = buildNumericQuiz(step, scene, results))
    quiz = std::move(*numericQuiz);
  if (quiz && !step.prompt.empty())
    quiz->prompt = expandStepText(step.prompt, step, scene, results);
  return quiz;
}

std::string expandStepText(const std::string& text, const LessonStep& step, const Scene& scene,
                           const Results& results) {
  if (scene.selectedKernelId == step.scene.selectedKernelId)
    return expandPlaceholders(text, scene, results).text;
  Scene asCaptured = scene;
  asCaptured.selectedKernelId = step.scene.selectedKernelId;
  return expandPlaceholders(text, asCaptured, results).text;
}

std::vector<DerivationLine> buildVisibleDerivation(const Analysis& analysis,
                                                   const ViewSettings& view) {
  return showsArithmeticIntensityAlone(analysis, view) ? buildArithmeticDerivation(analysis)
                                                       : buildSlideDerivation(analysis);
}

void unifyAxes(std::vector<LessonStep>& steps, const std::vector<Results>& results) {
  // Charts that count iterations share their axes only with each other.
  std::map<bool, AxisRanges> shared;
  std::vector<std::pair<LessonStep*, bool>> sharingSteps;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Scene& scene = steps[i].scene;
    if (steps[i].hasOwnAxes) continue;
    const AxisRanges needed =
        scene.view.axes ? *scene.view.axes : figure::computeFittedAxes(scene, results.at(i));
    const bool iterations = figure::selectUnits(scene, results.at(i)).iterations;
    AxisRanges& axes = shared.try_emplace(iterations, needed).first->second;
    axes = figure::uniteAxisRanges(axes, needed);
    sharingSteps.emplace_back(&steps[i], iterations);
  }
  for (const auto& [step, iterations] : sharingSteps) step->scene.view.axes = shared[iterations];
}

} // namespace rafter::inline lesson
