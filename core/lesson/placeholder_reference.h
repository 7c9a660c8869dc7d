#pragma once

#include "core/lesson/placeholder_values.h"

#include <functional>
#include <initializer_list>

// The syntax and evaluation of one placeholder. The string views point into the parsed text.
namespace rafter::inline lesson {

// name:argument#kernel@machine
struct PlaceholderReference {
  const facts::PlaceholderDefinition* definition = nullptr;
  std::string_view argument;
  std::optional<std::int64_t> kernel;
  std::string_view machine;
};

// {left operation right|fallback}
struct PlaceholderExpression {
  PlaceholderReference left;
  char operation = 0; // /, * or %; 0 if there is no `right`
  PlaceholderReference right;
  std::string_view text; // without the braces and the fallback
  std::string_view fallback;
  std::size_t length = 0; // with them
};

// Null unless `text` starts with a placeholder.
std::optional<PlaceholderExpression> parseLeadingPlaceholder(std::string_view text);
std::vector<PlaceholderReference> listPlaceholderReferences(std::string_view text);

// Replaces each placeholder that has a reference for which `isRedacted` holds by its fallback, or
// else by "…".
std::string redactPlaceholders(std::string_view text,
                               const std::function<bool(const PlaceholderReference&)>& isRedacted);

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names);

// Whether the value is computed by a kernel's analysis, unlike its name, its sizes and the machine.
bool isKernelResult(const PlaceholderReference& reference);
// The argument, with the default for an omitted memory level.
std::string_view getEffectiveArgument(const PlaceholderReference& reference);

// Null if `scene` has no such kernel.
const Kernel* findReferenceKernel(const PlaceholderReference& reference, const Scene& scene);
// The kernels that the value depends on: for {sequence}, every member of the sequence.
std::vector<int> listReferenceKernelIds(const PlaceholderReference& reference, const Scene& scene);

// Null if `scene` has no such machine.
const Machine* findReferenceMachine(const PlaceholderReference& reference, const Scene& scene);
int getReferenceThreadCount(const PlaceholderReference& reference, const Scene& scene,
                            const Machine& machine);

// With `allowIterations`, a kernel's rates count iterations if it has no flops or the chart counts
// iterations.
std::optional<facts::PlaceholderValue> evaluateReference(const PlaceholderReference& reference,
                                                         const Scene& scene, const Results& results,
                                                         bool allowIterations = true);
std::optional<facts::PlaceholderValue> evaluateFormula(const PlaceholderExpression& expression,
                                                       const Scene& scene, const Results& results);
// Null unless both operands are numbers and the result is finite.
std::optional<facts::PlaceholderValue>
applyPlaceholderOperation(char operation, const std::optional<facts::PlaceholderValue>& left,
                          const std::optional<facts::PlaceholderValue>& right);

} // namespace rafter::inline lesson
