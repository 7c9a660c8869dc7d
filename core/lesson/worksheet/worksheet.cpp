#include "core/lesson/worksheet/worksheet.h"

#include "core/lesson/numeric_question.h"
#include "core/lesson/worksheet/prompts.h"
#include "core/lesson/worksheet/question_sampler.h"

#include <algorithm>
#include <set>

namespace rafter::inline lesson {
namespace {

std::vector<QuestionSource> collectQuestionSources(const std::vector<LessonStep>& steps,
                                                   const std::vector<Results>& results,
                                                   const StepRange& range) {
  const std::vector<std::size_t> indices = selectStepIndices(steps, range, true);
  std::vector<QuestionSource> sources;
  sources.reserve(indices.size());
  for (const std::size_t index : indices) {
    const LessonStep& step = steps[index];
    validateStep(step, results.at(index), index + 1);
    QuestionSource source{.step = step, .results = results[index], .stepNumber = index + 1};
    std::vector<const LessonStep*> otherQuestions;
    for (const std::size_t otherIndex : indices)
      if (otherIndex != index) otherQuestions.push_back(&steps[otherIndex]);
    source.isTrafficAsked = isTrafficAskedElsewhere(step, otherQuestions);
    source.redactedPrompt = redactOtherAnswers(step, otherQuestions);
    sources.push_back(std::move(source));
  }
  return sources;
}

// A parameter of `overrides` applies to each question whose kernel has it.
std::vector<VariantRanges> resolveVariantRanges(const std::vector<QuestionSource>& sources,
                                                const VariantRanges& overrides) {
  std::vector<VariantRanges> allRanges;
  allRanges.reserve(sources.size());
  std::set<std::string> allNames;
  for (const QuestionSource& source : sources) {
    VariantRanges ranges = source.step.variantRanges.value_or(VariantRanges{});
    if (!overrides.machines.empty()) ranges.machines = overrides.machines;
    const auto names = listVariableParameters(source.step.scene, source.results);
    allNames.insert(names.begin(), names.end());
    std::erase_if(ranges.parameters, [&](const ParameterValues& range) {
      return std::ranges::contains(overrides.parameters, range.parameter,
                                   &ParameterValues::parameter);
    });
    for (const ParameterValues& range : overrides.parameters)
      if (std::ranges::contains(names, range.parameter)) ranges.parameters.push_back(range);
    allRanges.push_back(std::move(ranges));
  }
  for (const ParameterValues& range : overrides.parameters)
    if (!allNames.contains(range.parameter))
      throw InputError(translateMessage("variants.unused-parameter", {{"name", range.parameter}}),
                       translateMessage("variants.unknown-parameter-hint", {{"names", allNames}}));
  if (std::ranges::count(allRanges, VariantRanges{}) == std::ssize(allRanges))
    throw InputError(translateMessage("variants.no-ranges"),
                     translateMessage("variants.no-ranges-hint"));
  return allRanges;
}

std::vector<QuestionSampler> makeSamplers(const std::vector<QuestionSource>& sources,
                                          const WorksheetOptions& options,
                                          const SceneEvaluator& evaluate) {
  const std::vector<VariantRanges> ranges = resolveVariantRanges(sources, options.ranges);
  std::vector<QuestionSampler> samplers;
  samplers.reserve(sources.size());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    try {
      samplers.emplace_back(sources[index], ranges[index], options.seed, evaluate);
    } catch (const InputError& error) {
      throw InputError(
          translateMessage("variants.in-step", {{"step", sources[index].stepNumber},
                                                {"reason", error.diagnostic().message}}),
          error.diagnostic().hint);
    }
  }
  return samplers;
}

// An index into the questions of each sampler.
using DrawCombination = std::vector<std::size_t>;

// Increments `combination` as a mixed-radix number, with wraparound, until it is not in `used`.
// Null if every combination is.
std::optional<DrawCombination> findUnusedCombination(DrawCombination combination,
                                                     const std::vector<QuestionSampler>& samplers,
                                                     const std::set<DrawCombination>& used) {
  const DrawCombination start = combination;
  while (used.contains(combination)) {
    for (std::size_t digit = 0; digit < combination.size(); ++digit) {
      combination[digit] = (combination[digit] + 1) % samplers[digit].questions().size();
      if (combination[digit] != 0) break;
    }
    if (combination == start) return std::nullopt;
  }
  return combination;
}

void drawVariants(Worksheet& worksheet, std::vector<QuestionSampler>& samplers, int variantCount,
                  const TaskContext& context) {
  std::set<DrawCombination> used;
  std::optional<std::size_t> distinctCount;
  for (int variantIndex = 0; variantIndex < variantCount; ++variantIndex) {
    context.reportProgress(static_cast<double>(variantIndex) / variantCount);
    DrawCombination combination;
    combination.reserve(samplers.size());
    for (QuestionSampler& sampler : samplers) {
      sampler.drawQuestion();
      combination.push_back(static_cast<std::size_t>(variantIndex) % sampler.questions().size());
    }
    if (auto unused = findUnusedCombination(combination, samplers, used)) {
      combination = std::move(*unused);
    } else {
      distinctCount = used.size();
      used.clear();
    }
    SheetVariant& variant = worksheet.variants.emplace_back();
    for (std::size_t index = 0; index < samplers.size(); ++index)
      variant.push_back(samplers[index].questions()[combination[index]]);
    used.insert(std::move(combination));
  }
  for (const QuestionSampler& sampler : samplers)
    if (Message note = sampler.describeSkippedDraws(); !note.empty())
      worksheet.notes.push_back(std::move(note));
  if (distinctCount)
    worksheet.notes.push_back(
        makeMessage("variants.repeated", {{"distinct", *distinctCount}, {"total", variantCount}}));
}

} // namespace

Worksheet buildWorksheet(const std::vector<LessonStep>& steps, const std::vector<Results>& results,
                         const WorksheetOptions& options, const SceneEvaluator& evaluate,
                         const TaskContext& context) {
  if (options.variantCount < 0 || options.variantCount > maxVariantCount)
    throw InputError(translateMessage(
        "variants.invalid-count", {{"count", options.variantCount}, {"limit", maxVariantCount}}));
  if (steps.empty())
    throw InputError(translateMessage("step.none"), translateMessage("step.none-hint"));
  const std::vector<QuestionSource> sources = collectQuestionSources(steps, results, options.range);
  Worksheet worksheet;
  if (options.variantCount > 0) {
    worksheet.seed = options.seed;
    std::vector<QuestionSampler> samplers = makeSamplers(sources, options, evaluate);
    drawVariants(worksheet, samplers, options.variantCount, context);
    return worksheet;
  }
  SheetVariant& variant = worksheet.variants.emplace_back();
  for (const QuestionSource& source : sources)
    variant.push_back(std::make_shared<const SheetQuestion>(buildSheetQuestion(source)));
  return worksheet;
}

} // namespace rafter::inline lesson
