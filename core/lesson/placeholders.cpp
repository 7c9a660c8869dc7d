#include "core/lesson/placeholders.h"

#include "core/figure/units.h"
#include "core/lesson/placeholder_reference.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <format>
#include <ranges>

namespace rafter::inline lesson {
namespace {

constexpr std::string_view liveTextPrefix = "{live:";

std::vector<std::string> listArguments(const facts::PlaceholderDefinition& definition,
                                       const Scene& scene, const Results& results) {
  std::vector<std::string> arguments;
  const auto addArgument = [&](const std::string& argument) {
    if (std::ranges::count(arguments, argument) == 0) arguments.push_back(argument);
  };
  const auto result = results.find(scene.selectedKernelId);
  if (definition.argument == facts::PlaceholderArgument::Ceiling) {
    for (const ComputeRate& roofRate : scene.machine.compute) addArgument(roofRate.name);
    for (const BandwidthRate& roofRate : scene.machine.bandwidth) addArgument(roofRate.pattern);
  } else if (definition.argument == facts::PlaceholderArgument::Operation) {
    for (const char* operation : {"add", "multiply", "fma", "divide"}) addArgument(operation);
    if (scene.machine.fpga)
      for (const auto& value : scene.machine.fpga->values) addArgument(value.first);
  } else if (definition.argument == facts::PlaceholderArgument::Size) {
    if (result != results.end() && result->second.analysis)
      for (const auto& size : result->second.analysis->sizes) addArgument(size.first);
  } else {
    addArgument("");
    if (definition.argument == facts::PlaceholderArgument::Loop && result != results.end() &&
        result->second.analysis && result->second.analysis->pipeline) {
      const std::vector<LoopInterval>& loops = result->second.analysis->pipeline->intervals;
      for (const LoopInterval& loop : loops)
        addArgument(std::ranges::count(loops, loop.counter, &LoopInterval::counter) == 1
                        ? loop.counter
                        : std::to_string(loop.line));
    }
    if (definition.argument == facts::PlaceholderArgument::Level)
      for (const MemoryLevel level : {MemoryLevel::L1, MemoryLevel::L2, MemoryLevel::L3})
        addArgument(getLevelName(level));
  }
  return arguments;
}

// Returns the length of the {live:...} part that `text` starts with, or 0. It contains no braces.
std::size_t measureLiveText(std::string_view text) {
  if (!text.starts_with(liveTextPrefix)) return 0;
  const std::size_t end = text.find_first_of("{}", 1);
  return end != std::string_view::npos && text[end] == '}' ? end + 1 : 0;
}

bool isRateExpression(const PlaceholderExpression& expression) {
  const auto isRate = [](const PlaceholderReference& reference) {
    static constexpr auto names = std::to_array<std::string_view>(
        {"peak", "bandwidth", "ceiling", "bound", "expected", "measured"});
    return reference.definition != nullptr &&
           std::ranges::contains(names, reference.definition->name);
  };
  if (expression.operation == '%') return false;
  return expression.operation == '/' ? isRate(expression.left) && !isRate(expression.right)
                                     : isRate(expression.left) || isRate(expression.right);
}

// Whether `rest` starts with a number that is not part of a word, as it is in "i7" or "3D".
bool startsWithNumber(std::string_view preceding, std::string_view rest) {
  const auto isAlphanumeric = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  if (rest.front() < '0' || rest.front() > '9' ||
      (!preceding.empty() && isAlphanumeric(preceding.back())))
    return false;
  const std::size_t end = rest.find_first_not_of("0123456789");
  return end == std::string_view::npos || !isAlphanumeric(rest[end]);
}

// Replaces "1536 GFLOP/s" by "1.536 TFLOP/s", as on the chart.
struct RateReplacement {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;
};

} // namespace

std::string removeLiveText(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = measureLiveText(text);
    if (length == 0)
      result += text.front();
    else if (result.ends_with(' '))
      result.pop_back();
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

ExpandedText expandPlaceholders(std::string_view text, const Scene& scene, const Results& results) {
  ExpandedText result;
  std::vector<RateReplacement> replacements;
  // A rate or a typed number without a unit may share another's, as in "from 900 to {peak}
  // GFLOP/s".
  bool hasImpliedUnit = false;
  while (!text.empty()) {
    if (const std::size_t length = measureLiveText(text); length > 0) {
      const std::string_view liveText =
          text.substr(liveTextPrefix.size(), length - liveTextPrefix.size() - 1);
      hasImpliedUnit |= liveText.find_first_of("0123456789") != std::string_view::npos;
      result.text += liveText;
      text.remove_prefix(length);
      continue;
    }
    const std::optional<PlaceholderExpression> expression = parseLeadingPlaceholder(text);
    if (!expression) {
      hasImpliedUnit |= startsWithNumber(result.text, text);
      result.text += text.front();
      text.remove_prefix(1);
      continue;
    }
    const std::optional<facts::PlaceholderValue> value =
        evaluateFormula(*expression, scene, results);
    text.remove_prefix(expression->length);
    if (!value) {
      if (expression->fallback.empty()) result.missing.emplace_back(expression->text);
      result.text += expression->fallback.empty() ? "…" : expression->fallback;
      continue;
    }
    constexpr std::string_view flopUnit = " GFLOP/s";
    const bool isFlopRate = text.starts_with(flopUnit);
    const std::string_view unit = isFlopRate ? flopUnit : " GB/s";
    if (value->isIterationRate) {
      // It includes its unit, which replaces the one that the author typed.
      if (isFlopRate) text.remove_prefix(unit.size());
    } else if (!text.starts_with(unit)) {
      hasImpliedUnit |= isRateExpression(*expression);
    } else if (const double rate = value->number.value_or(0);
               selectRatePrefix(rate) != RatePrefix{}) {
      replacements.push_back({result.text.size(), value->text.size() + unit.size(),
                              isFlopRate ? formatFlopRate(rate) : formatByteRate(rate)});
    }
    result.text += value->text;
  }
  if (!hasImpliedUnit)
    for (const RateReplacement& replacement : std::views::reverse(replacements))
      result.text.replace(replacement.offset, replacement.length, replacement.text);
  return result;
}

std::vector<PlaceholderSuggestion> listAvailablePlaceholders(const Scene& scene,
                                                             const Results& results) {
  std::vector<PlaceholderSuggestion> suggestions;
  for (const facts::PlaceholderDefinition& definition : facts::getPlaceholderDefinitions()) {
    for (const std::string& argument : listArguments(definition, scene, results)) {
      if (!evaluateReference({.definition = &definition, .argument = argument}, scene, results))
        continue;
      const bool hasNoArgument = argument.empty();
      suggestions.push_back(
          {std::format("{{{}{}{}}}", definition.name, hasNoArgument ? "" : ":", argument),
           formatMessage(definition.meaning),
           hasNoArgument && definition.argument == facts::PlaceholderArgument::Level ? "DRAM"
                                                                                     : argument,
           definition.requiresKernel});
    }
  }
  return suggestions;
}

} // namespace rafter::inline lesson
