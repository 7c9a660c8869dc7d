#include "ui/lesson/web/step_encoder.h"

#include "core/base/join.h"
#include "core/base/number_format.h"
#include "core/lesson/grade_intervals.h"
#include "core/lesson/placeholder_reference.h"
#include "core/lesson/placeholders.h"
#include "core/lesson/steps.h"
#include "core/lesson/worksheet/givens.h"
#include "core/lesson/worksheet/prompts.h"
#include "core/wording/rates.h"
#include "ui/lesson/slide/text_blocks.h"

#include <algorithm>
#include <format>

namespace rafter::ui {
namespace {

std::string protectLineBreaks(const std::string& text) {
  return insertNoBreakSpaces(QString::fromStdString(text)).toStdString();
}

Json encodeDerivation(const std::vector<DerivationLine>& lines) {
  Json rows = Json::array();
  for (const DerivationLine& line : lines)
    rows.push_back(Json::array({protectLineBreaks(line.text), line.value}));
  return rows;
}

Json encodeGrade(const Grade& grade) {
  return {{"isCorrect", grade.kind == Grade::Kind::Correct},
          {"text", formatMessage(grade.message)}};
}

Json encodeGradeIntervals(const AnswerField& field, double tolerance) {
  Json intervals = Json::array();
  for (const GradeInterval& interval : listGradeIntervals(field, tolerance))
    intervals.push_back({interval.minValue, encodeGrade(interval.grade)});
  return intervals;
}

Json encodeSolution(const AnswerField& field, bool acceptsClick) {
  Json solution{{"answer", formatAnswer(field)}};
  for (std::size_t index = 0; index < field.choices.size(); ++index)
    solution["choiceGrades"].push_back(
        encodeGrade(gradeValue(field, static_cast<double>(index), 0)));
  if (!field.choices.empty()) return solution;
  solution["intervals"] = encodeGradeIntervals(field, field.tolerance);
  if (acceptsClick) solution["clickIntervals"] = encodeGradeIntervals(field, clickTolerance);
  solution["unitSizes"][field.unit] = 1;
  if (field.quantity == AnswerQuantity::FlopIntensity)
    solution["unitSizes"][englishIntensityUnit] = 1;
  if (field.quantity == AnswerQuantity::FlopRate)
    for (const double size : {1.0, 1e3, 1e6, 1e9})
      solution["unitSizes"][selectRatePrefix(size).formatFlopUnit()] = size / field.unitSize;
  return solution;
}

Json encodeQuiz(const Quiz& quiz, bool includesAnswers, bool acceptsClick) {
  Json fields = Json::array();
  for (const AnswerField& field : quiz.fields) {
    fields.push_back({{"label", formatMessage(field.label)},
                      {"unit", field.unit},
                      {"choices", formatMessages(field.choices)}});
    if (includesAnswers) fields.back()["solution"] = encodeSolution(field, acceptsClick);
  }
  return {{"prompt", protectLineBreaks(quiz.prompt)}, {"fields", fields}};
}

// One paragraph for each kernel, one for the machine and one for the rules.
Json encodeGivens(Givens givens) {
  Json paragraphs = Json::array();
  givens.kernels.front().code.clear(); // the step shows it
  givens.kernels.push_back(givens.machine);
  for (const GivenGroup& group : givens.kernels) {
    std::vector<std::string> lines = formatMessages(group.facts);
    if (!group.code.empty()) lines.insert(lines.begin(), group.code);
    if (!lines.empty())
      paragraphs.push_back(
          protectLineBreaks(formatMessage(group.heading) + "\n" + join(lines, "\n")));
  }
  if (!givens.rules.empty())
    paragraphs.push_back(protectLineBreaks(formatMessage(joinSentences(givens.rules))));
  return paragraphs;
}

Json encodeSlider(const WebSlider& slider) {
  Json values = Json::array();
  for (const std::int64_t value : slider.values)
    values.push_back(formatCount(static_cast<std::uint64_t>(value)));
  return {{"label", slider.kernelIds.empty() ? translateMessage("web.cores") : slider.parameter},
          {"values", values},
          {"initialIndex", slider.initialIndex}};
}

const Analysis* findSelectedAnalysis(const WebState& state) {
  const auto found = state.results.find(state.scene.selectedKernelId);
  return found == state.results.end() ? nullptr : found->second.analysis.get();
}

std::string formatSelectedSizes(const WebState& state) {
  std::vector<std::string> sizes;
  if (const Analysis* analysis = findSelectedAnalysis(state))
    for (const auto& [name, value] : analysis->sizes)
      sizes.push_back(std::format("{} = {}", name, formatNumber(static_cast<double>(value))));
  return protectLineBreaks(join(sizes, " · "));
}

} // namespace

StepEncoder::StepEncoder(FigureEncoder& figures, const std::vector<WebStep>& steps,
                         bool includesAnswers)
    : figures_(figures), includesAnswers_(includesAnswers) {
  for (const WebStep& step : steps)
    if (step.step.questionType != QuestionType::None)
      for (const WebState& state : step.states)
        questionStates_.emplace(step.number, step.step)->second.scene = state.scene;
  if (includesAnswers) return;
  for (const WebStep& step : steps) {
    if (const int id = step.step.scene.view.concealedKernelId; id != 0)
      redactedKernels_.try_emplace(id, step.number);
    if (step.step.questionType == QuestionType::None) continue;
    for (const int id : listQuestionKernelIds(step.step))
      redactedKernels_.try_emplace(id, step.number);
  }
}

std::vector<const LessonStep*> StepEncoder::listOtherQuestions(const WebStep& step) const {
  std::vector<const LessonStep*> otherQuestions;
  for (const auto& [number, question] : questionStates_)
    if (number != step.number) otherQuestions.push_back(&question);
  return otherQuestions;
}

Scene StepEncoder::hideRedactedKernels(Scene scene) const {
  if (redactedKernels_.contains(scene.selectedKernelId))
    scene.view.concealedKernelId = scene.selectedKernelId;
  for (Kernel& kernel : scene.kernels)
    if (kernel.id != scene.selectedKernelId && redactedKernels_.contains(kernel.id))
      kernel.visible = false;
  scene.view.guess.reset();
  return scene;
}

std::string StepEncoder::expandRedactedText(const std::string& text, const LessonStep& step,
                                            const WebState& state, int concealedKernelId) const {
  const auto isRedacted = [&](int id) {
    return id == concealedKernelId || redactedKernels_.contains(id);
  };
  const std::string redactedText =
      redactPlaceholders(removeLiveText(text), [&](const PlaceholderReference& reference) {
        return isKernelResult(reference) &&
               std::ranges::any_of(listReferenceKernelIds(reference, state.scene), isRedacted);
      });
  return expandStepText(redactedText, step, state.scene, state.results);
}

Json StepEncoder::encodeQuestionView(const LessonStep& step, const WebState& state,
                                     const Quiz& quiz) {
  Scene scene = hideRedactedKernels(state.scene);
  scene.view.concealedKernelId = scene.selectedKernelId;
  const bool acceptsClick = step.questionType == QuestionType::Position && quiz.fields.size() == 2;
  return {{"title", expandRedactedText(step.title, step, state, scene.selectedKernelId)},
          {"chart", figures_.encodeChart(scene, state.results, false,
                                         acceptsClick ? &quiz.fields.back() : nullptr)}};
}

Json StepEncoder::encodeMainView(const WebStep& step, const WebState& state,
                                 const std::optional<Quiz>& quiz) {
  const LessonStep& source = step.step;
  const Scene scene = hideRedactedKernels(state.scene);
  const auto redacted = redactedKernels_.find(scene.selectedKernelId);
  const bool isSelectionRedacted = redacted != redactedKernels_.end();
  std::string caption =
      expandStepText(removeLiveText(source.caption), source, state.scene, state.results);
  Json view{{"title", expandRedactedText(source.title, source, state, 0)}};
  // After its question, a caption may also give the answer in words.
  const bool hidesCaption = (isSelectionRedacted && redacted->second < step.number) ||
                            caption != expandRedactedText(source.caption, source, state, 0);
  if (!hidesCaption) view["caption"] = protectLineBreaks(caption);
  if (hidesCaption || isSelectionRedacted) view["notice"] = translateMessage("web.withheld");

  const DetailViewKind detail = getVisibleDetailView(scene.view);
  const bool hasDetail = detail != DetailViewKind::None;
  const bool hasChart = !hasDetail || !source.showsDetailOnly;
  const bool showsGuess = source.questionType == QuestionType::Position && quiz->fields.size() == 2;
  if (hasChart)
    view["chart"] = figures_.encodeChart(scene, state.results, hasDetail,
                                         showsGuess ? &quiz->fields.back() : nullptr);
  if (hasDetail) {
    Results results = state.results;
    for (const auto& entry : redactedKernels_)
      results = redactKernelResult(std::move(results), entry.first);
    view["detail"] = figures_.encodeDetailView(scene, results, hasChart);
  }

  const Analysis* analysis = isSelectionRedacted ? nullptr : findSelectedAnalysis(state);
  if (quiz)
    view["derivation"] = encodeDerivation(quiz->derivation);
  else if (analysis != nullptr && source.showsDerivation)
    view["derivation"] = encodeDerivation(buildVisibleDerivation(*analysis, scene.view));
  if (analysis != nullptr && source.showsDerivation && source.caption.empty() && !quiz)
    for (const std::string& assumption : formatMessages(analysis->assumptions))
      view["derivation"].push_back(Json::array({assumption, ""}));
  if (analysis != nullptr && scene.findKernel(scene.selectedKernelId)->visible &&
      (!step.sliders.empty() || (source.caption.empty() && !quiz))) {
    const Verdict verdict = getVerdictForView(*analysis, scene.view);
    view["verdict"] = Json::array({verdict.headline, protectLineBreaks(verdict.formula)});
    // For the arithmetic intensity alone, the detail names a menu of the window.
    if (!showsArithmeticIntensityAlone(*analysis, scene.view))
      view["verdict"].push_back(protectLineBreaks(verdict.detail));
  }
  return view;
}

Json StepEncoder::encodeState(const WebStep& step, const WebState& state) {
  Json json{{"sizes", formatSelectedSizes(state)}};
  const std::vector<const LessonStep*> otherQuestions = listOtherQuestions(step);
  LessonStep shownStep = step.step;
  shownStep.scene = state.scene;
  if (!includesAnswers_)
    shownStep.prompt = redactOtherAnswers(shownStep, otherQuestions).value_or(step.step.prompt);
  std::optional<Quiz> quiz = buildStepQuiz(shownStep, state.scene, state.results);
  if (quiz) {
    if (!includesAnswers_ && shownStep.prompt.empty() &&
        shownStep.questionType != QuestionType::Numeric)
      quiz->prompt = formatMessage(makeDefaultPrompt(
          shownStep.questionType, state.scene.findKernel(state.scene.selectedKernelId)->name,
          *findSelectedAnalysis(state), false));
    json["quiz"] =
        encodeQuiz(*quiz, includesAnswers_, step.step.questionType == QuestionType::Position);
    json["quiz"]["givens"] = encodeGivens(collectGivens(
        shownStep, state.results, isTrafficAskedElsewhere(shownStep, otherQuestions)));
    json["questionView"] = encodeQuestionView(step.step, state, *quiz);
  }
  if (!quiz || includesAnswers_) json["mainView"] = encodeMainView(step, state, quiz);
  return json;
}

Json StepEncoder::encodeStep(const WebStep& step) {
  Json json{{"number", step.number}, {"sliders", Json::array()}};
  for (const WebSlider& slider : step.sliders) json["sliders"].push_back(encodeSlider(slider));
  for (const WebState& state : step.states) json["states"].push_back(encodeState(step, state));
  const Scene& scene = step.step.scene;
  const Kernel* kernel = scene.findKernel(scene.selectedKernelId);
  const auto* source = kernel != nullptr ? std::get_if<KernelSource>(&kernel->definition) : nullptr;
  if (source != nullptr && (needsCode(step.step) || step.step.questionType != QuestionType::None)) {
    const CodeListing listing =
        makeCodeListing(source->text, &step.states.front().results.at(kernel->id));
    json["code"] = {{"text", listing.lines.join('\n').toStdString()}, {"keyLine", listing.keyLine}};
  }
  return json;
}

} // namespace rafter::ui
