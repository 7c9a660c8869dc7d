#include "core/lesson/worksheet/question_sampler.h"

#include "core/lesson/numeric_question.h"
#include "core/lesson/placeholders.h"
#include "core/lesson/steps.h"
#include "core/lesson/worksheet/prompts.h"
#include "core/machine/display_names.h"
#include "core/wording/rates.h"

#include <algorithm>

namespace rafter::inline lesson {
namespace {

constexpr int maxConsecutiveRejectionCount = 200;
constexpr double cacheCapacityMargin = 1.25;
constexpr double minLimitRatio = 1.03;

const Analysis& getSelectedAnalysis(const Scene& scene, const Results& results) {
  return *results.at(scene.selectedKernelId).analysis;
}

Scene reduceScene(const QuestionSource& source) {
  Scene scene = source.step.scene;
  scene.view.countIterations = figure::selectUnits(scene, source.results).iterations;
  scene.pointSets.clear();
  const std::vector<int> ids = listQuestionKernelIds(source.step);
  std::erase_if(scene.kernels,
                [&](const Kernel& kernel) { return !std::ranges::contains(ids, kernel.id); });
  return scene;
}

Scene selectReuseModel(Scene scene) {
  for (Kernel& kernel : scene.kernels) kernel.options.method = TrafficMethod::Model;
  return scene;
}

std::mt19937_64 makeSeededEngine(int seed, std::size_t stepNumber) {
  // The standard specifies the output of both, unlike that of its distributions.
  std::seed_seq sequence{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(stepNumber)};
  return std::mt19937_64(sequence);
}

bool hasNearlyEqualLimits(const Analysis& analysis) {
  std::vector<double> limits;
  if (analysis.roofs.compute) limits.push_back(analysis.roofs.compute->gflops);
  for (const MemoryLevel level : allLevels)
    if (analysis.roofs.bandwidth[level] && analysis.intensity[level])
      limits.push_back(analysis.roofs.bandwidth[level]->gbs * *analysis.intensity[level]);
  std::ranges::sort(limits);
  return limits.size() > 1 && limits[1] < minLimitRatio * limits[0];
}

void convertToGigaflops(AnswerField& field) {
  if (field.quantity != AnswerQuantity::FlopRate) return;
  field.value *= field.unitSize;
  for (CommonMistake& mistake : field.mistakes) mistake.value *= field.unitSize;
  field.unit = RatePrefix{}.formatFlopUnit();
  field.unitSize = 1;
  field.quantity = AnswerQuantity::Other;
}

// An empty prompt in `step` selects the standard wording.
SheetQuestion assembleQuestion(LessonStep step, const Results& results,
                               const QuestionSource& source) {
  const bool isNumeric = step.questionType == QuestionType::Numeric;
  if (source.redactedPrompt) step.prompt = *source.redactedPrompt;
  const Scene& scene = step.scene;
  const Analysis& analysis = getSelectedAnalysis(scene, results);
  SheetQuestion question{.stepNumber = source.stepNumber,
                         .type = step.questionType,
                         .quiz = buildStepQuiz(step, scene, results).value(),
                         .givens = collectGivens(step, results, source.isTrafficAsked),
                         .machineId = scene.machine.id,
                         .machineName = translateText(scene.machine.name),
                         .threads = analysis.threads,
                         .sizes = analysis.sizes};
  Quiz& quiz = question.quiz;
  if (!step.prompt.empty())
    quiz.prompt = expandPlaceholders(removeLiveText(step.prompt), scene, results).text;
  else if (!isNumeric)
    quiz.prompt = formatMessage(makeDefaultPrompt(
        step.questionType, scene.findKernel(scene.selectedKernelId)->name, analysis, false));
  std::ranges::for_each(quiz.fields, convertToGigaflops);
  if (step.questionType == QuestionType::Position && quiz.fields.size() > 1 &&
      (question.givens.statesIntensity || promptStatesIntensity(step, analysis.markerLevel)))
    quiz.fields.erase(quiz.fields.begin());
  if (question.givens.hasRoofs)
    question.graphPaper =
        makeGraphPaper(analysis, scene.machine, figure::selectUnits(scene, results).iterations);
  return question;
}

} // namespace

SheetQuestion buildSheetQuestion(const QuestionSource& source) {
  const LessonStep& step = source.step;
  SheetQuestion question = assembleQuestion(step, source.results, source);
  question.caption = expandStepText(removeLiveText(step.caption), step, step.scene, source.results);
  return question;
}

QuestionSampler::QuestionSampler(const QuestionSource& source, const VariantRanges& ranges,
                                 int seed, const SceneEvaluator& evaluate)
    : source_(source), evaluate_(evaluate), scene_(reduceScene(source)),
      space_(scene_, source.results, ranges), usesModel_(matchesSimulatedTraffic()),
      engine_(makeSeededEngine(seed, source.stepNumber)) {}

// The reuse model is what a student applies, and is much faster than a simulation. The simulation
// is kept for a step whose traffic depends on it, as with conflict misses.
bool QuestionSampler::matchesSimulatedTraffic() const {
  const Scene modeledScene = selectReuseModel(scene_);
  if (modeledScene == scene_) return true;
  const Results modeled = evaluate_(modeledScene);
  return std::ranges::all_of(scene_.kernels, [&](const Kernel& kernel) {
    const auto& simulated = source_.results.at(kernel.id).analysis;
    const auto& estimated = modeled.at(kernel.id).analysis;
    return simulated && estimated &&
           hasSimilarTraffic(*simulated, *estimated, simulated->markerLevel) &&
           simulated->bound.level == estimated->bound.level;
  });
}

std::uint64_t QuestionSampler::drawIndex() {
  const auto getIndexAt = [this](std::uint64_t position) {
    const auto swapped = swappedIndices_.find(position);
    return swapped == swappedIndices_.end() ? position : swapped->second;
  };
  const std::uint64_t position = drawCount_ + engine_() % (space_.size() - drawCount_);
  const std::uint64_t index = getIndexAt(position);
  swappedIndices_[position] = getIndexAt(drawCount_);
  ++drawCount_;
  return index;
}

bool QuestionSampler::isNearCacheCapacity(Scene scene, const Analysis& analysis) const {
  if (scene.machine.caches.empty()) return false;
  scene = selectReuseModel(std::move(scene));
  const auto evaluateScaled = [&](double factor) {
    Scene scaled = scene;
    for (Cache& cache : scaled.machine.caches)
      cache.bytes = static_cast<std::uint64_t>(static_cast<double>(cache.bytes) * factor);
    return evaluate_(scaled).at(scene.selectedKernelId).analysis;
  };
  const auto smaller = evaluateScaled(1 / cacheCapacityMargin);
  const auto larger = evaluateScaled(cacheCapacityMargin);
  return !smaller || !larger || smaller->markerLevel != larger->markerLevel ||
         !hasSimilarTraffic(*smaller, *larger, analysis.markerLevel) ||
         !hasSimilarTraffic(*smaller, *larger, analysis.bound.level.value_or(analysis.markerLevel));
}

// Empty if the question applies to `scene`.
Message QuestionSampler::findRejection(const Scene& scene, const Results& results) const {
  const LessonStep& step = source_.step;
  if (scene.threads > scene.machine.cores)
    return makeMessage("variants.too-many-threads", {{"machine", translateText(scene.machine.name)},
                                                     {"threads", *scene.threads}});
  for (const auto& [id, result] : results)
    if (!result.analysis)
      return makeMessage(
          "variants.analysis-failed",
          {{"reason",
            result.diagnostics.empty() ? std::string() : result.diagnostics.back().message}});
  const Analysis& analysis = getSelectedAnalysis(scene, results);
  const Analysis& original = getSelectedAnalysis(step.scene, source_.results);
  if (analysis.fromCode && analysis.counts.iterations == 0)
    return makeMessage("counts.no-iterations");
  if (step.questionType == QuestionType::Numeric) {
    if (const auto quiz = buildNumericQuiz(step, scene, results); !quiz) return quiz.error();
    if (const auto missing = expandPlaceholders(getQuestionWording(step), scene, results).missing;
        !missing.empty())
      return makeMessage("numeric.no-value", {{"placeholder", missing.front()}});
  } else if (!buildStepQuiz(step, scene, results)) {
    return makeMessage("variants.inapplicable", {{"machine", translateText(scene.machine.name)}});
  }
  const bool isScheduled = scene.machine.kind == MachineKind::Fpga && analysis.pipeline;
  const bool hadComputeLimit = original.roofs.compute || original.pipeline;
  if (hadComputeLimit && !analysis.roofs.compute && !isScheduled && analysis.flops != 0.0 &&
      collectGivens(step, source_.results, false).hasRoofs)
    return makeMessage("variants.no-peak", {{"machine", translateText(scene.machine.name)},
                                            {"mode", describeComputeMode(analysis.computeMode())}});
  if (step.questionType == QuestionType::Binding && hasNearlyEqualLimits(analysis))
    return makeMessage("variants.near-ridge", {{"margin", minLimitRatio - 1}});
  return {};
}

std::expected<SheetQuestion, Message> QuestionSampler::buildVariant(Scene scene) const {
  if (scene == scene_) return buildSheetQuestion(source_);
  LessonStep step = source_.step;
  step.scene = usesModel_ ? selectReuseModel(std::move(scene)) : std::move(scene);
  const Results results = evaluate_(step.scene);
  if (Message rejection = findRejection(step.scene, results); !rejection.empty())
    return std::unexpected(std::move(rejection));

  const StepVariation variation{source_.step, source_.results, step.scene, results};
  if (step.questionType != QuestionType::Numeric) {
    if (!isPromptValidForVariant(variation)) step.prompt.clear();
  } else if (const std::string word = findOutdatedWord(getQuestionWording(step), variation);
             !word.empty()) {
    throw InputError(
        translateMessage("variants.outdated-prompt",
                         {{"step", source_.stepNumber}, {"word", word}}),
        translateMessage("variants.outdated-prompt-hint", {{"example", "{size:n}, {machine}"}}));
  }
  for (Kernel& kernel : step.scene.kernels)
    if (!findOutdatedWord(kernel.name, variation).empty())
      kernel.name = translateMessage("sheet.kernel-number", {{"number", kernel.id}});

  SheetQuestion question = assembleQuestion(step, results, source_);
  if (question.givens.hasTrafficModel &&
      isNearCacheCapacity(step.scene, getSelectedAnalysis(step.scene, results)))
    return std::unexpected(
        makeMessage("variants.near-capacity", {{"margin", cacheCapacityMargin - 1}}));
  return question;
}

void QuestionSampler::drawQuestion() {
  for (int attempt = 0;
       !isExhausted_ && attempt < maxConsecutiveRejectionCount && drawCount_ < space_.size();
       ++attempt) {
    auto question = buildVariant(space_.buildScene(drawIndex()));
    if (question)
      return questions_.push_back(std::make_shared<const SheetQuestion>(std::move(*question)));
    lastRejection_ = std::move(question.error());
  }
  isExhausted_ = true;
  if (questions_.empty())
    throw InputError(translateMessage("variants.no-valid-draw",
                                      {{"step", source_.stepNumber}, {"count", drawCount_}}),
                     formatMessage(lastRejection_));
}

Message QuestionSampler::describeSkippedDraws() const {
  if (lastRejection_.empty()) return {};
  return makeMessage("variants.skipped", {{"step", source_.stepNumber},
                                          {"skipped", drawCount_ - questions_.size()},
                                          {"total", drawCount_},
                                          {"reason", lastRejection_}});
}

} // namespace rafter::inline lesson
