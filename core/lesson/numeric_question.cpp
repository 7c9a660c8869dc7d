#include "core/lesson/numeric_question.h"

#include "core/base/locale.h"
#include "core/base/number_format.h"
#include "core/kernel/formula.h"
#include "core/lesson/placeholder_reference.h"
#include "core/lesson/steps.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace rafter::inline lesson {
namespace {

constexpr int operandDigitCount = 4;

struct SubstitutedExpression {
  std::string formula;     // for the parser, with unrounded values
  std::string displayText; // for the derivation
  std::vector<DerivationLine> operands;
};

std::optional<facts::PlaceholderValue> evaluateOperand(PlaceholderExpression operand, int kernelId,
                                                       const Scene& scene, const Results& results) {
  if (scene.selectedKernelId != kernelId)
    for (PlaceholderReference* reference : {&operand.left, &operand.right})
      reference->kernel = reference->kernel.value_or(kernelId);
  // The unit of a rate must not depend on the chart's.
  const auto evaluateInFixedUnit = [&](const PlaceholderReference& reference) {
    if (auto value = evaluateReference(reference, scene, results, false)) return value;
    return evaluateReference(reference, scene, results);
  };
  auto left = evaluateInFixedUnit(operand.left);
  if (operand.operation == 0) return left;
  const auto right = evaluateInFixedUnit(operand.right);
  if (left && right && left->isIterationRate != right->isIterationRate) return std::nullopt;
  auto value = applyPlaceholderOperation(operand.operation, left, right);
  if (value && operand.operation == '%') *value->number *= 100;
  return value;
}

std::string describeOperand(const PlaceholderExpression& operand) {
  const PlaceholderReference& reference = operand.left;
  if (operand.operation != 0) return std::string(operand.text);
  if (operand.text == reference.definition->name)
    return formatMessage(reference.definition->meaning);
  return translateMessage("numeric.operand", {{"meaning", reference.definition->meaning},
                                              {"placeholder", operand.text}});
}

// In a locale with a decimal comma, a semicolon separates the arguments of a function.
char localizeFormulaCharacter(char character) {
  const char decimalSeparator = getTranslations().decimalSeparator;
  if (character == '.') return decimalSeparator;
  return character == decimalSeparator ? ';' : character;
}

std::expected<SubstitutedExpression, Message> substitutePlaceholders(std::string_view text,
                                                                     int kernelId,
                                                                     const Scene& scene,
                                                                     const Results& results) {
  SubstitutedExpression result;
  while (!text.empty()) {
    if (text.front() != '{') {
      result.formula += text.front();
      result.displayText += localizeFormulaCharacter(text.front());
      text.remove_prefix(1);
      continue;
    }
    const std::optional<PlaceholderExpression> operand = parseLeadingPlaceholder(text);
    if (!operand)
      return std::unexpected(makeMessage(
          "numeric.unknown-placeholder",
          {{"placeholder",
            std::format("{:.60}", text.substr(0, std::min(text.find('}'), text.size()) + 1))}}));
    const std::string_view placeholder = text.substr(0, operand->length);
    text.remove_prefix(operand->length);
    const auto value = evaluateOperand(*operand, kernelId, scene, results);
    if (!value || !value->number)
      return std::unexpected(makeMessage(value ? "numeric.text-value" : "numeric.no-value",
                                         {{"placeholder", placeholder}}));
    const std::string number = formatNumber(*value->number, operandDigitCount);
    result.formula += std::format("({})", *value->number);
    result.displayText += number;
    std::string name = describeOperand(*operand);
    if (!std::ranges::contains(result.operands, name, &DerivationLine::text))
      result.operands.push_back({std::move(name), number});
  }
  return result;
}

} // namespace

std::string_view getAnswerExpression(const LessonStep& step) {
  if (step.questionType != QuestionType::Numeric || !step.numericAnswer) return {};
  return step.numericAnswer->expression;
}

const std::string& getQuestionWording(const LessonStep& step) {
  return step.questionType == QuestionType::Numeric && step.prompt.empty() ? step.title
                                                                           : step.prompt;
}

std::expected<Quiz, Message> buildNumericQuiz(const LessonStep& step, const Scene& scene,
                                              const Results& results) {
  const int kernelId = step.scene.selectedKernelId;
  if (scene.findKernel(kernelId) == nullptr)
    return std::unexpected(makeMessage("numeric.no-kernel"));
  if (!step.numericAnswer || step.numericAnswer->expression.empty())
    return std::unexpected(makeMessage("numeric.empty", {{"example", "100 * {bound} / {peak}"}}));
  const NumericAnswer& answer = *step.numericAnswer;
  auto substituted = substitutePlaceholders(answer.expression, kernelId, scene, results);
  if (!substituted) return std::unexpected(std::move(substituted.error()));
  const ParsedFormula parsed = parseFormula(substituted->formula);
  if (!parsed.sizeNames.empty())
    return std::unexpected(makeMessage(
        "numeric.bare-name", {{"name", parsed.sizeNames.front()},
                              {"example", std::format("{{size:{}}}", parsed.sizeNames.front())}}));
  if (!parsed.error.empty())
    return std::unexpected(makeMessage("numeric.invalid", {{"reason", parsed.error}}));
  if (!std::isfinite(parsed.value))
    return std::unexpected(
        makeMessage("numeric.not-finite", {{"formula", substituted->displayText}}));

  constexpr double minTolerance = 1e-9; // covers rounding errors
  const AnswerField field{.label = makeMessage("field.number"),
                          .unit = answer.unit,
                          .value = parsed.value,
                          .tolerance = std::max(answer.tolerance, minTolerance)};
  Quiz quiz{.prompt = expandStepText(step.title, step, scene, results),
            .fields = {field},
            .derivation = std::move(substituted->operands)};
  quiz.derivation.push_back({std::move(substituted->displayText), formatAnswer(field)});
  return quiz;
}

} // namespace rafter::inline lesson
