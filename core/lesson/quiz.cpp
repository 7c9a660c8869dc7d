#include "core/lesson/quiz.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/lesson/answer_fields.h"
#include "core/wording/arithmetic.h"

#include <algorithm>
#include <functional>

namespace rafter::inline lesson {
namespace {

// Gives a flop rate the prefix that the chart's label has: 3.344 TFLOP/s.
AnswerField applyRatePrefix(AnswerField field) {
  if (field.quantity != AnswerQuantity::FlopRate) return field;
  const RatePrefix prefix = selectRatePrefix(field.value);
  field.unit = prefix.formatFlopUnit();
  field.unitSize = prefix.size;
  field.value /= prefix.size;
  for (CommonMistake& mistake : field.mistakes) mistake.value /= prefix.size;
  return field;
}

// The first field is the question itself; later ones are included if they have an answer.
std::vector<std::optional<AnswerField>> buildAnswerFields(QuestionType questionType,
                                                          const Analysis& analysis,
                                                          const figure::DisplayUnits& chartUnits) {
  switch (questionType) {
  case QuestionType::Position: {
    // A click gives both values in the chart's units.
    auto rate = chartUnits.iterations ? blanks::askIterationRate(analysis, chartUnits)
                                      : blanks::makeBoundField(analysis);
    if (!rate) return {std::nullopt};
    if (chartUnits.iterations) return {blanks::askIterationIntensity(analysis), std::move(rate)};
    return {blanks::makeOperationalIntensityField(analysis), std::move(rate)};
  }
  case QuestionType::Binding: return {blanks::makeBottleneckField(analysis)};
  case QuestionType::Rate:
    return {analysis.bound.gflops ? blanks::makeBoundField(analysis)
                                  : blanks::askIterationRate(analysis, chartUnits)};
  case QuestionType::Counts:
    return {blanks::makeFlopsField(analysis), blanks::makeSourceBytesField(analysis),
            blanks::makeArithmeticIntensityField(analysis)};
  case QuestionType::Traffic:
    return {blanks::makeTrafficField(analysis), blanks::makeOperationalIntensityField(analysis)};
  case QuestionType::InitiationInterval: return {blanks::makeInitiationIntervalField(analysis)};
  case QuestionType::Numeric:
  case QuestionType::None: break;
  }
  return {std::nullopt};
}

// Traffic is made of lines that are fetched and written back, and not of the loads as written.
std::vector<DerivationLine> buildTrafficDerivation(const Analysis& analysis) {
  const MemoryLevel level = analysis.markerLevel;
  const LevelTraffic& traffic = *analysis.traffic.levels[level];
  const auto iterations = static_cast<double>(analysis.counts.iterations);
  std::vector<DerivationLine> lines;
  if (!traffic.reason.empty()) lines.push_back({.text = formatMessage(traffic.reason)});
  for (const auto& [name, bytes] :
       {std::pair{makeMessage("answer.read"), traffic.bytes.read},
        {makeMessage("answer.write-allocated"), traffic.bytes.writeAllocated},
        {makeMessage("answer.written-back"), traffic.bytes.written}})
    if (bytes > 0) lines.push_back({formatMessage(name), formatNumber(bytes / iterations) + " B"});
  if (analysis.intensity[level])
    lines.push_back(
        {formatMessage(makeMessage("answer.ratio")),
         formatRatio(*analysis.flops / iterations, traffic.bytes.total() / iterations)});
  return lines;
}

// The cause of the busiest loop's II, of the other IIs above 1, and of the kernel's longest stall.
std::vector<DerivationLine> deriveInitiationIntervals(const PipelineCeiling& pipeline) {
  constexpr std::size_t maxOtherLoopCount = 3;
  std::vector<Message> reasons{pipeline.busiestLoop->reason};
  const auto addOnce = [&](const Message& reason) {
    if (!std::ranges::contains(reasons, reason)) reasons.push_back(reason);
  };
  for (const LoopInterval& loop : pipeline.intervals)
    if (reasons.size() <= maxOtherLoopCount && loop.ii > 1) addOnce(loop.reason);
  if (pipeline.stalls) addOnce(pipeline.reason);
  std::vector<DerivationLine> lines;
  lines.reserve(reasons.size());
  for (const Message& reason : reasons) lines.push_back({.text = formatMessage(reason)});
  return lines;
}

std::vector<DerivationLine> buildQuizDerivation(QuestionType questionType,
                                                const Analysis& analysis) {
  if (questionType == QuestionType::InitiationInterval)
    return deriveInitiationIntervals(*analysis.pipeline);
  if (questionType == QuestionType::Counts) {
    std::vector<DerivationLine> lines = buildArithmeticDerivation(analysis);
    if (hasSeveralInnermostLoops(analysis))
      lines.push_back(
          {translateMessage("answer.iteration-count"), formatCount(analysis.counts.iterations)});
    return lines;
  }
  if (questionType == QuestionType::Traffic) return buildTrafficDerivation(analysis);
  std::vector<DerivationLine> lines = buildSlideDerivation(analysis);
  std::erase_if(lines, std::mem_fn(&DerivationLine::isArithmeticIntensity));
  lines.push_back({.text = verdictOf(analysis).formula});
  return lines;
}

} // namespace

bool hasSeveralInnermostLoops(const Analysis& analysis) {
  return std::ranges::count(analysis.counts.derivation, LoopDerivation::Kind::InnermostLoop,
                            &LoopDerivation::kind) > 1;
}

Message makeDefaultPrompt(QuestionType questionType, const std::string& name,
                          const Analysis& analysis, bool mayStateIntensity) {
  // Without its code, a kernel has to be described.
  const std::optional<double> intensity = analysis.intensity[analysis.markerLevel];
  const bool statesIntensity = mayStateIntensity && !analysis.fromCode && intensity;
  const auto askPerIteration = [&analysis](const Message& prompt) {
    return hasSeveralInnermostLoops(analysis)
               ? joinSentences({prompt, makeMessage("prompt.averaged")})
               : prompt;
  };
  switch (questionType) {
  case QuestionType::Position:
    return makeMessage(statesIntensity ? "prompt.position-at-intensity" : "prompt.position",
                       {{"kernel", name}, {"intensity", intensity.value_or(0)}});
  case QuestionType::Binding:
    return makeMessage(statesIntensity ? "prompt.bottleneck-at-intensity" : "prompt.bottleneck",
                       {{"kernel", name}, {"intensity", intensity.value_or(0)}});
  case QuestionType::Rate:
    return makeMessage(statesIntensity ? "prompt.rate-at-intensity" : "prompt.rate",
                       {{"kernel", name}, {"intensity", intensity.value_or(0)}});
  case QuestionType::Counts: return askPerIteration(makeMessage("prompt.counts"));
  case QuestionType::Traffic:
    return askPerIteration(
        makeMessage("prompt.traffic", {{"level", getLevelName(analysis.markerLevel)}}));
  case QuestionType::InitiationInterval:
    return makeMessage("prompt.ii", {{"loop", analysis.pipeline->busiestLoop->getName()}});
  case QuestionType::Numeric:
  case QuestionType::None: break;
  }
  return {};
}

std::vector<DerivationLine> buildSlideDerivation(Analysis analysis) {
  for (LoopDerivation& loop : analysis.counts.derivation) loop.range = {};
  return buildDerivation(analysis);
}

std::vector<DerivationLine> buildArithmeticDerivation(const Analysis& analysis) {
  std::vector<DerivationLine> lines = buildSlideDerivation(analysis);
  const auto last = std::ranges::find_if(lines, &DerivationLine::isArithmeticIntensity);
  if (last != lines.end()) lines.erase(last + 1, lines.end());
  return lines;
}

std::optional<Quiz> buildQuiz(QuestionType questionType, const std::string& kernelName,
                              const Analysis& analysis, const figure::DisplayUnits& chartUnits) {
  std::vector<std::optional<AnswerField>> candidateFields =
      buildAnswerFields(questionType, analysis, chartUnits);
  if (!candidateFields.front()) return std::nullopt;
  Quiz quiz{.prompt = formatMessage(makeDefaultPrompt(questionType, kernelName, analysis)),
            .derivation = buildQuizDerivation(questionType, analysis)};
  for (std::optional<AnswerField>& field : candidateFields)
    if (field) quiz.fields.push_back(applyRatePrefix(std::move(*field)));
  return quiz;
}

} // namespace rafter::inline lesson
