#include "core/lesson/step_export.h"

#include "core/base/message.h"
#include "core/lesson/numeric_question.h"
#include "core/lesson/steps.h"

#include <algorithm>
#include <set>

namespace rafter::inline lesson {

std::vector<std::size_t> selectStepIndices(const std::vector<LessonStep>& steps,
                                           const StepRange& range, bool questionsOnly) {
  const std::size_t last = range.last.value_or(steps.size());
  if (range.first < 1 || range.first > last || last > steps.size())
    throw InputError(translateMessage(
        "step.invalid-range", {{"first", range.first}, {"last", last}, {"total", steps.size()}}));
  std::vector<std::size_t> indices;
  for (std::size_t i = range.first - 1; i < last; ++i)
    if (!questionsOnly || steps[i].questionType != QuestionType::None) indices.push_back(i);
  if (indices.empty())
    throw InputError(
        translateMessage("step.no-questions", {{"first", range.first}, {"last", last}}),
        translateMessage("step.no-questions-hint"));
  return indices;
}

void validateStep(const LessonStep& step, const Results& results, std::size_t number) {
  for (const Kernel& kernel : step.scene.kernels) {
    const KernelResult& result = results.at(kernel.id);
    if (result.analysis || !kernel.visible) continue;
    const auto error =
        std::ranges::find(result.diagnostics, Severity::Error, &Diagnostic::severity);
    const Diagnostic cause = error == result.diagnostics.end() ? Diagnostic{} : *error;
    throw InputError(translateMessage(cause.message.empty()   ? "step.invalid-kernel"
                                      : cause.range.line == 0 ? "step.invalid-kernel-reason"
                                                              : "step.invalid-kernel-line",
                                      {{"step", number},
                                       {"kernel", kernel.name},
                                       {"line", cause.range.line},
                                       {"reason", cause.message}}),
                     translateMessage("step.invalid-kernel-hint"));
  }
  if (step.questionType == QuestionType::None || buildStepQuiz(step, step.scene, results)) return;
  if (step.questionType == QuestionType::Numeric)
    if (const auto quiz = buildNumericQuiz(step, step.scene, results); !quiz)
      throw InputError(translateMessage("step.no-answer", {{"step", number}}),
                       formatMessage(quiz.error()));
  const auto selected = results.find(step.scene.selectedKernelId);
  const bool lacksFlops = step.questionType == QuestionType::Position &&
                          selected != results.end() && selected->second.analysis &&
                          selected->second.analysis->flops == 0.0;
  throw InputError(translateMessage("step.inapplicable", {{"step", number}}),
                   translateMessage(step.questionType == QuestionType::InitiationInterval
                                        ? "step.needs-latencies-hint"
                                    : lacksFlops ? "step.needs-iterations-hint"
                                                 : "step.inapplicable-hint"));
}

Message describeAnswer(const AnswerField& field) {
  return makeMessage("sheet.labeled", {{"label", field.label}, {"value", formatAnswer(field)}});
}

std::vector<Message> listCommonMistakes(const Quiz& quiz) {
  constexpr std::size_t maxMistakeCount = 3;
  std::vector<Message> mistakes;
  std::set<std::string> listedIds;
  for (const AnswerField& field : quiz.fields) {
    if (!field.choices.empty()) continue;
    for (const CommonMistake& mistake : field.mistakes) {
      const Grade grade = gradeValue(field, mistake.value, field.tolerance);
      if (grade.kind == Grade::Kind::KnownMistake && mistakes.size() < maxMistakeCount &&
          listedIds.insert(formatMessage(grade.message)).second)
        mistakes.push_back(
            makeMessage("sheet.mistake", {{"value", formatWithUnit(field, mistake.value)},
                                          {"cause", grade.message}}));
    }
  }
  return mistakes;
}

} // namespace rafter::inline lesson
