#include "core/lesson/worksheet/prompts.h"

#include "core/base/ascii.h"
#include "core/lesson/numeric_question.h"
#include "core/lesson/placeholder_reference.h"
#include "core/lesson/placeholders.h"
#include "core/lesson/worksheet/givens.h"
#include "core/lesson/worksheet/number_literals.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace rafter::inline lesson {
namespace {

std::string removePlaceholders(std::string_view text) {
  std::string literalText;
  while (!text.empty()) {
    const std::optional<PlaceholderExpression> placeholder = parseLeadingPlaceholder(text);
    literalText += placeholder ? '\n' : text.front();
    text.remove_prefix(placeholder ? placeholder->length : 1);
  }
  return literalText;
}

// The runs of ASCII letters and digits outside placeholders.
std::set<std::string> collectLiteralWords(std::string_view text) {
  std::set<std::string> words;
  std::string word;
  for (const char character : removePlaceholders(text)) {
    if (isAsciiAlphanumeric(character))
      word += character;
    else
      words.insert(std::exchange(word, {}));
  }
  words.insert(word);
  words.erase("");
  return words;
}

bool isAnswerPlaceholder(std::string_view name, QuestionType type) {
  switch (type) {
  case QuestionType::Position: return isOneOf(name, {"intensity", "moved", "bound", "formula"});
  case QuestionType::Binding: return isOneOf(name, {"binds", "formula"});
  case QuestionType::Rate: return isOneOf(name, {"bound", "formula"});
  case QuestionType::Counts: return isOneOf(name, {"flops", "bytes", "arithmetic"});
  case QuestionType::Traffic: return isOneOf(name, {"moved", "intensity", "formula"});
  case QuestionType::InitiationInterval: return name == "ii";
  case QuestionType::Numeric:
  case QuestionType::None: break;
  }
  return false;
}

// Whether `shown` in `scene` and `asked` in `askedScene` are evaluated for the same kernel and
// machine, as far as the value of `shown` depends on them.
bool hasSameInputs(const PlaceholderReference& shown, const Scene& scene,
                   const PlaceholderReference& asked, const Scene& askedScene) {
  const Machine* machine = findReferenceMachine(shown, scene);
  const Machine* askedMachine = findReferenceMachine(asked, askedScene);
  if (machine == nullptr || askedMachine == nullptr) return false;
  if (shown.definition->requiresKernel) {
    const Kernel* kernel = findReferenceKernel(shown, scene);
    const Kernel* askedKernel = findReferenceKernel(asked, askedScene);
    if (kernel == nullptr || askedKernel == nullptr ||
        kernel->definition != askedKernel->definition)
      return false;
    if (isAnswerPlaceholder(shown.definition->name, QuestionType::Counts)) return true;
    if (kernel->sizes != askedKernel->sizes || kernel->options != askedKernel->options)
      return false;
  }
  return *machine == *askedMachine && getReferenceThreadCount(shown, scene, *machine) ==
                                          getReferenceThreadCount(asked, askedScene, *askedMachine);
}

// Whether `shown` prints an operand that the student has to derive. The sheet states the others.
bool revealsOperand(const PlaceholderReference& shown, const PlaceholderReference& operand) {
  const std::string_view name = shown.definition->name;
  if (name == "formula") return isOneOf(operand.definition->name, {"bound", "intensity"});
  return (isKernelResult(shown) || name == "ridge") && shown.definition == operand.definition &&
         getEffectiveArgument(shown) == getEffectiveArgument(operand);
}

bool revealsAnswer(const PlaceholderReference& shown, const Scene& scene, const LessonStep& other) {
  if (other.questionType != QuestionType::Numeric)
    return isAnswerPlaceholder(shown.definition->name, other.questionType) &&
           hasSameInputs(shown, scene, {}, other.scene);
  return std::ranges::any_of(listPlaceholderReferences(getAnswerExpression(other)),
                             [&](const PlaceholderReference& operand) {
                               return revealsOperand(shown, operand) &&
                                      hasSameInputs(shown, scene, operand, other.scene);
                             });
}

bool asksForTraffic(const LessonStep& step, const Kernel& kernel) {
  const auto isSameKernel = [&](int id) {
    const Kernel* asked = step.scene.findKernel(id);
    return asked != nullptr && (id == kernel.id || asked->definition == kernel.definition);
  };
  if (step.questionType == QuestionType::Traffic || step.questionType == QuestionType::Position)
    return isSameKernel(step.scene.selectedKernelId);
  return std::ranges::any_of(listPlaceholderReferences(getAnswerExpression(step)),
                             [&](const PlaceholderReference& operand) {
                               return isOneOf(operand.definition->name, {"moved", "intensity"}) &&
                                      isSameKernel(
                                          operand.kernel.value_or(step.scene.selectedKernelId));
                             });
}

} // namespace

std::string findOutdatedWord(std::string_view text, const StepVariation& variation) {
  const Scene& original = variation.original.scene;
  const std::set<std::string> words = collectLiteralWords(text);
  const std::set<std::string> machineWords = collectLiteralWords(variation.scene.machine.name);
  for (const std::string& word : collectLiteralWords(original.machine.name))
    if (word.size() > 1 && isAsciiUpperCase(word.front()) && word != "GHz" &&
        !machineWords.contains(word) && words.contains(word))
      return word;
  const std::vector<NumberLiteral> literals = listNumberLiterals(removePlaceholders(text));
  const NamedSizes& sizes = variation.results.at(original.selectedKernelId).analysis->sizes;
  for (const auto& [name, value] :
       variation.originalResults.at(original.selectedKernelId).analysis->sizes) {
    const auto size = sizes.find(name);
    if (size == sizes.end() || size->second == value) continue;
    for (const NumberLiteral& literal : literals)
      if (std::abs(literal.value - static_cast<double>(value)) < 1e-3) return literal.text;
  }
  return {};
}

bool isPromptValidForVariant(const StepVariation& variation) {
  const Scene& original = variation.original.scene;
  const Scene& scene = variation.scene;
  const std::string& prompt = variation.original.prompt;
  const Analysis& before = *variation.originalResults.at(original.selectedKernelId).analysis;
  const Analysis& after = *variation.results.at(original.selectedKernelId).analysis;
  const bool comparesMachines =
      std::ranges::any_of(listPlaceholderReferences(prompt), [](const auto& reference) {
        return !reference.machine.empty() && reference.machine != "all";
      });
  const bool hasOtherMachine = scene.machine.id != original.machine.id;
  if (hasOtherMachine && (comparesMachines || scene.machine.kind != original.machine.kind))
    return false;
  if (scene.threads != original.threads && !prompt.contains("{cores}")) return false;
  if (after.fromCode && (after.markerLevel != before.markerLevel ||
                         !hasSimilarTraffic(before, after, after.markerLevel)))
    return false;
  return listNumberLiterals(removePlaceholders(prompt)).empty() &&
         findOutdatedWord(prompt, variation).empty() &&
         expandPlaceholders(prompt, scene, variation.results).missing.empty();
}

std::optional<std::string>
redactOtherAnswers(const LessonStep& step, const std::vector<const LessonStep*>& otherQuestions) {
  const std::string wording =
      redactPlaceholders(getQuestionWording(step), [&](const PlaceholderReference& reference) {
        return std::ranges::any_of(otherQuestions, [&](const LessonStep* other) {
          return revealsAnswer(reference, step.scene, *other);
        });
      });
  if (wording == getQuestionWording(step)) return std::nullopt;
  return step.questionType == QuestionType::Numeric ? wording : std::string();
}

bool isTrafficAskedElsewhere(const LessonStep& step,
                             const std::vector<const LessonStep*>& otherQuestions) {
  return std::ranges::any_of(listQuestionKernelIds(step), [&](int id) {
    const Kernel* kernel = step.scene.findKernel(id);
    return kernel != nullptr &&
           std::ranges::any_of(otherQuestions, [kernel](const LessonStep* other) {
             return asksForTraffic(*other, *kernel);
           });
  });
}

bool promptStatesIntensity(const LessonStep& step, MemoryLevel level) {
  return std::ranges::any_of(listPlaceholderReferences(step.prompt), [&](const auto& reference) {
    return reference.definition->name == std::string_view("intensity") &&
           getEffectiveArgument(reference) == getLevelName(level) &&
           hasSameInputs(reference, step.scene, {}, step.scene);
  });
}

bool hasSimilarTraffic(const Analysis& lhs, const Analysis& rhs, MemoryLevel level) {
  const auto getBytes = [level](const Analysis& analysis) {
    const std::optional<LevelTraffic>& traffic = analysis.traffic.levels[level];
    return traffic ? facts::divideByIterations(analysis, traffic->bytes.total()) : 0;
  };
  return std::abs(getBytes(lhs) - getBytes(rhs)) <= 0.05 * std::max(getBytes(lhs), 1.0);
}

} // namespace rafter::inline lesson
