#include "core/lesson/placeholder_reference.h"

#include "core/base/number_format.h"
#include "core/document/sequences.h"
#include "core/figure/units.h"

#include <algorithm>
#include <cmath>

namespace rafter::inline lesson {
namespace {

constexpr std::size_t maxPlaceholderLength = 200;

std::string_view splitOffSuffix(std::string_view& text, char delimiter) {
  const std::size_t at = text.find(delimiter);
  if (at == std::string_view::npos) return {};
  const std::string_view tail = text.substr(at + 1);
  text = text.substr(0, at);
  return tail;
}

std::optional<PlaceholderReference> parseReference(std::string_view text) {
  PlaceholderReference reference{.machine = splitOffSuffix(text, '@')};
  reference.kernel = parseInteger(splitOffSuffix(text, '#'));
  reference.argument = splitOffSuffix(text, ':');
  const auto found = std::ranges::find(facts::getPlaceholderDefinitions(), text,
                                       &facts::PlaceholderDefinition::name);
  if (found == facts::getPlaceholderDefinitions().end()) return std::nullopt;
  reference.definition = &*found;
  return reference;
}

// Another machine's caches would move other bytes, so code is carried over only where they agree.
std::optional<Analysis> analyzeOnMachine(const Machine& machine, int threads, const Scene& scene,
                                         const Kernel& kernel, const KernelResult& result) {
  if (const auto* numbers = std::get_if<NumericKernel>(&kernel.definition))
    return analyze(*numbers, machine, threads, kernel.sizes);
  if (!isEqualExceptRoofs(machine, scene.machine) ||
      threads != scene.threads.value_or(machine.cores))
    return std::nullopt;
  return recomputeBound(machine, *result.analysis, *result.nest, kernel.options);
}

std::optional<PlaceholderExpression> parseExpression(std::string_view text) {
  for (const std::string_view operation : {" / ", " * ", " % "}) {
    const std::size_t at = text.find(operation);
    if (at == std::string_view::npos) continue;
    const auto left = parseReference(text.substr(0, at));
    const auto right = parseReference(text.substr(at + operation.size()));
    return left && right ? std::optional(PlaceholderExpression{*left, operation[1], *right})
                         : std::nullopt;
  }
  const auto only = parseReference(text);
  return only ? std::optional(PlaceholderExpression{*only}) : std::nullopt;
}

} // namespace

std::optional<PlaceholderExpression> parseLeadingPlaceholder(std::string_view text) {
  if (!text.starts_with('{')) return std::nullopt;
  const std::size_t close = text.substr(0, maxPlaceholderLength).find('}');
  if (close == std::string_view::npos) return std::nullopt;
  std::string_view inside = text.substr(1, close - 1);
  const std::string_view fallback = splitOffSuffix(inside, '|');
  std::optional<PlaceholderExpression> expression = parseExpression(inside);
  if (!expression) return std::nullopt;
  expression->text = inside;
  expression->fallback = fallback;
  expression->length = close + 1;
  return expression;
}

std::vector<PlaceholderReference> listPlaceholderReferences(std::string_view text) {
  std::vector<PlaceholderReference> references;
  while (!text.empty()) {
    const std::optional<PlaceholderExpression> expression = parseLeadingPlaceholder(text);
    text.remove_prefix(expression ? expression->length : 1);
    if (!expression) continue;
    references.push_back(expression->left);
    if (expression->operation != 0) references.push_back(expression->right);
  }
  return references;
}

std::string redactPlaceholders(std::string_view text,
                               const std::function<bool(const PlaceholderReference&)>& isRedacted) {
  std::string result;
  while (!text.empty()) {
    const std::optional<PlaceholderExpression> expression = parseLeadingPlaceholder(text);
    const std::string_view token = text.substr(0, expression ? expression->length : 1);
    text.remove_prefix(token.size());
    if (expression && std::ranges::any_of(listPlaceholderReferences(token), isRedacted))
      result += expression->fallback.empty() ? "…" : expression->fallback;
    else
      result += token;
  }
  return result;
}

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

bool isKernelResult(const PlaceholderReference& reference) {
  return reference.definition->requiresKernel &&
         !isOneOf(reference.definition->name, {"kernel", "size"});
}

std::string_view getEffectiveArgument(const PlaceholderReference& reference) {
  const bool isLevel = reference.definition->argument == facts::PlaceholderArgument::Level;
  return isLevel && reference.argument.empty() ? "DRAM" : reference.argument;
}

const Kernel* findReferenceKernel(const PlaceholderReference& reference, const Scene& scene) {
  return scene.findKernel(static_cast<int>(reference.kernel.value_or(scene.selectedKernelId)));
}

std::vector<int> listReferenceKernelIds(const PlaceholderReference& reference, const Scene& scene) {
  std::vector<int> ids;
  const Kernel* subject = findReferenceKernel(reference, scene);
  if (subject == nullptr) return ids;
  const bool isSequence =
      reference.definition->name == std::string_view("sequence") && !subject->sequence.empty();
  for (const Kernel& kernel : scene.kernels)
    if (&kernel == subject || (isSequence && kernel.sequence == subject->sequence))
      ids.push_back(kernel.id);
  return ids;
}

const Machine* findReferenceMachine(const PlaceholderReference& reference, const Scene& scene) {
  const std::string_view id = reference.machine;
  if (id.empty() || id == "all" || id == scene.machine.id) return &scene.machine;
  if (id == "original") return scene.baseline ? &*scene.baseline : &scene.machine;
  const auto found = std::ranges::find(scene.overlays, id, &Machine::id);
  return found == scene.overlays.end() ? nullptr : &*found;
}

int getReferenceThreadCount(const PlaceholderReference& reference, const Scene& scene,
                            const Machine& machine) {
  const bool usesSceneThreads =
      reference.machine == "original" || (&machine == &scene.machine && reference.machine != "all");
  const int coreCount = std::max(1, machine.cores);
  return usesSceneThreads ? std::clamp(scene.threads.value_or(coreCount), 1, coreCount) : coreCount;
}

std::optional<facts::PlaceholderValue> evaluateReference(const PlaceholderReference& reference,
                                                         const Scene& scene, const Results& results,
                                                         bool allowIterations) {
  const Machine* machine = findReferenceMachine(reference, scene);
  if (machine == nullptr) return std::nullopt;
  const bool isSceneMachine = machine == &scene.machine && reference.machine != "all";
  facts::PlaceholderContext context{.machine = *machine,
                                    .kernel = findReferenceKernel(reference, scene),
                                    .threads = getReferenceThreadCount(reference, scene, *machine),
                                    .argument = reference.argument};

  std::optional<Analysis> otherAnalysis;
  const auto result = context.kernel != nullptr ? results.find(context.kernel->id) : results.end();
  const bool hasAnalysis =
      result != results.end() && result->second.analysis && !result->second.stale;
  if (hasAnalysis && isSceneMachine) {
    context.analysis = result->second.analysis.get();
    if (const auto total = computeSequenceTotal(scene, results, *context.kernel))
      context.sequenceSeconds = total->seconds;
  } else if (hasAnalysis) {
    otherAnalysis =
        analyzeOnMachine(*machine, context.threads, scene, *context.kernel, result->second);
    if (otherAnalysis) context.analysis = &*otherAnalysis;
  }
  if (reference.definition->requiresKernel && context.analysis == nullptr) return std::nullopt;

  if (allowIterations && context.analysis != nullptr && context.analysis->counts.iterations > 0 &&
      (context.analysis->counts.flops == 0 || figure::selectUnits(scene, results).iterations))
    context.rateUnit = facts::RateUnit::Iterations;

  const ComputeMode kernelMode = hasAnalysis ? result->second.analysis->computeMode()
                                             : resolveComputeMode(*machine, Precision::Any);
  context.roofs = selectRoofs(
      *machine, reference.kernel ? kernelMode : scene.view.selectComputeMode(kernelMode),
      context.threads);
  return reference.definition->evaluate(context);
}

std::optional<facts::PlaceholderValue> evaluateFormula(const PlaceholderExpression& expression,
                                                       const Scene& scene, const Results& results) {
  auto left = evaluateReference(expression.left, scene, results);
  if (expression.operation == 0) return left;
  auto right = evaluateReference(expression.right, scene, results);
  // An iteration rate can only be divided by another one.
  if (expression.operation == '*' || !left || !right ||
      left->isIterationRate != right->isIterationRate) {
    left = evaluateReference(expression.left, scene, results, false);
    right = evaluateReference(expression.right, scene, results, false);
  }
  return applyPlaceholderOperation(expression.operation, left, right);
}

std::optional<facts::PlaceholderValue>
applyPlaceholderOperation(char operation, const std::optional<facts::PlaceholderValue>& left,
                          const std::optional<facts::PlaceholderValue>& right) {
  if (!left || !right || !left->number || !right->number) return std::nullopt;
  const double value =
      operation == '*' ? *left->number * *right->number : *left->number / *right->number;
  if (!std::isfinite(value)) return std::nullopt;
  return facts::PlaceholderValue{operation == '%' ? formatPercent(value) : formatNumber(value),
                                 value};
}

} // namespace rafter::inline lesson
