#include "app/rafter/command.h"
#include "core/base/catalog/catalog.h"
#include "core/base/integer_expression.h"
#include "core/base/number_format.h"
#include "core/formats/import.h"
#include "core/machine/presets.h"
#include "core/run/approved_settings.h"
#include "core/workspace/machines.h"
#include "core/workspace/nest_cache.h"

#include <algorithm>
#include <format>
#include <future>
#include <print>
#include <utility>

namespace rafter::cli {
namespace {

template <typename Value>
void addChoice(CLI::App& command, const std::string& flag, Value& target,
               const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  const auto onValue = [&target, choices](const std::string& name) {
    for (const auto& choice : choices)
      if (choice.first == name) target = choice.second;
  };
  command.add_option_function<std::string>(flag, onValue, help)
      ->check(CLI::IsMember(names))
      ->type_name("");
}

std::pair<std::string, std::string> splitDefinition(const std::string& definition) {
  const std::size_t equals = definition.find('=');
  if (equals == std::string::npos) return {definition, "1"};
  return {definition.substr(0, equals), definition.substr(equals + 1)};
}

LineRange parseLineRange(const std::string& text) {
  const std::size_t dash = text.find('-');
  const auto first = parseInteger(text.substr(0, dash));
  const auto last = dash == std::string::npos ? first : parseInteger(text.substr(dash + 1));
  if (!first || !last || *first < 1 || *last < *first || std::cmp_greater(*last, maxSourceBytes))
    throw CLI::ValidationError(
        "--line", std::format("{:.60} is not a line from 1 to {}, or a range such as 10-14", text,
                              maxSourceBytes));
  return {static_cast<int>(*first), static_cast<int>(*last)};
}

std::string checkDefinition(const std::string& definition) {
  const std::string name = splitDefinition(definition).first;
  const bool isName = !name.empty() && (name[0] < '0' || name[0] > '9') &&
                      name.find_first_of(" \t\n-+*/.[]") == std::string::npos;
  return isName ? "" : "write NAME or NAME=VALUE, not " + definition;
}

void applyFormulaSizes(const SharedOptions& options, Kernel& kernel) {
  const std::vector<std::string> names = listSizeNames(std::get<NumericKernel>(kernel.definition));
  for (const std::string& definition : options.defines) {
    const auto [name, value] = splitDefinition(definition);
    if (!std::ranges::contains(names, name)) continue;
    const auto size = parseIntegerExpression(value);
    if (!size)
      throw InputError(
          std::format("-D {:.60}: the value is invalid, because {}", definition, size.error()),
          "A size is an integer such as 4096, 1e9 or 2^20.");
    kernel.sizes[name] = *size;
  }
}

} // namespace

void addSharedOptions(CLI::App& command, SharedOptions& options) {
  command.add_option("-m,--machine", options.machine, "A preset or file; default: this computer")
      ->type_name("ID|FILE");
  command.add_option("--threads", options.threads, "Cores to use; default: all")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
  CLI::Option* function =
      command.add_option("--function", options.function, "The function to count")
          ->type_name("NAME");
  command
      .add_option_function<std::string>(
          "--line", [&options](const std::string& text) { options.lines = parseLineRange(text); },
          "The loop nest at this line, or the statements in these lines")
      ->excludes(function)
      ->type_name("N[-M]");
  command.add_option("-I", options.includeDirectories, "An include directory")
      ->allow_extra_args(false)
      ->type_name("DIR");
  command.add_option("-D", options.defines, "Set a macro, a constant or a parameter")
      ->allow_extra_args(false)
      ->check(checkDefinition)
      ->type_name("NAME[=VALUE]");
  command.add_option("--type", options.types, "The type of a bare loop's names, or of one of them")
      ->allow_extra_args(false)
      ->type_name("[NAME=]TYPE");
  command.add_flag("--fuse", options.fuse, "Count each Python array statement as one loop");

  KernelOptions& kernel = options.kernel;
  addChoice(command, "--count", options.countRule,
            {{"loads-and-stores", CountRule::LoadsAndStores},
             {"loads-only", CountRule::LoadsOnly},
             {"every-reference", CountRule::EveryReference}},
            "The bytes that the arithmetic intensity divides by");
  addChoice(command, "--traffic", kernel.method,
            {{"model", TrafficMethod::Model},
             {"sampled", TrafficMethod::Sampled},
             {"full", TrafficMethod::Full}},
            "How cache traffic is computed; default: sampled");
  addChoice(command, "--indirect", kernel.indirect,
            {{"sequential", IndirectPattern::Sequential},
             {"banded", IndirectPattern::Banded},
             {"random", IndirectPattern::Random}},
            "The pattern of indirect accesses; default: banded");
  command.add_flag("--cold", kernel.cold, "Count a first call, with empty caches");
  command.add_flag("--no-write-allocate,--streaming-stores", kernel.streamingStores,
                   "Stores do not read their line first");
  command.add_flag("--reorder-sums", kernel.reorderSums, "Sums may be added in any order");
  command.add_flag("--json", options.json, "Print JSON");
}

void applyOptions(const SharedOptions& options, Kernel& kernel) {
  auto* source = std::get_if<KernelSource>(&kernel.definition);
  if (source == nullptr) return applyFormulaSizes(options, kernel);
  if (!options.function.empty() || options.lines) {
    source->function = options.function;
    source->lines = options.lines;
  }
  source->includeDirectories.insert(source->includeDirectories.end(),
                                    options.includeDirectories.begin(),
                                    options.includeDirectories.end());
  for (const std::string& definition : options.defines) {
    const auto [name, value] = splitDefinition(definition);
    source->defines[name] = value;
    kernel.sizes.erase(name);
    if (const auto size = parseIntegerExpression(value)) kernel.sizes[name] = *size;
  }
  source->fuse |= options.fuse;
  for (const std::string& type : options.types) {
    const auto [name, value] =
        splitDefinition(type.find('=') == std::string::npos ? "*=" + type : type);
    source->types[name] = value;
  }

  // A kernel from a document keeps the switches that the command line leaves alone.
  const KernelOptions& given = options.kernel;
  const KernelOptions defaults;
  kernel.options.rule = options.countRule.value_or(kernel.options.rule);
  if (given.method != defaults.method) kernel.options.method = given.method;
  if (given.indirect != defaults.indirect) kernel.options.indirect = given.indirect;
  kernel.options.cold |= given.cold;
  kernel.options.streamingStores |= given.streamingStores;
  kernel.options.reorderSums |= given.reorderSums;
}

void reportDiagnostics(const std::vector<Diagnostic>& messages) {
  const Diagnostic* lastError = nullptr;
  for (const Diagnostic& message : messages)
    if (message.severity == Severity::Error) lastError = &message;
  for (const Diagnostic& message : messages)
    if (&message != lastError) std::println(stderr, "{}", formatDiagnostic(message));
  if (lastError != nullptr) throw InputError(*lastError);
}

void attachFileToErrors(const std::string& file, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& inputError) {
    Diagnostic located = inputError.diagnostic();
    if (located.file.empty()) located.file = file;
    throw InputError(located);
  }
}

ParsedKernel parseKernelFile(const std::string& file, const SharedOptions& options,
                             const RunSettings& settings) {
  auto parser = std::make_unique<Parser>();
  // This process would otherwise be idle while the parser process loads Clang.
  [[maybe_unused]] const std::future<void> preloading = std::async(std::launch::async, [&options] {
    if (!options.machine.empty()) getPresets();
    getMessageCatalog();
  });
  Kernel kernel = importKernelFile(file);
  applyOptions(options, kernel);
  kernel.run = settings;
  approveForParsing(settings); // they come from the command line
  const auto parsed = NestCache(*parser).getOrParse(kernel);
  reportDiagnostics(parsed->diagnostics);
  return {std::move(kernel), parsed->nest.value(),
          std::jthread([done = std::move(parser)]() mutable { done.reset(); })};
}

Machine selectMachine(const SharedOptions& options) {
  Machine machine = resolveMachine(
      options.machine, makeTerminalTaskContext("Measuring this computer"), options.threads);
  if (options.threads > machine.cores)
    throw InputError(
        std::format("--threads {}: {} is described as {}", *options.threads, machine.name,
                    machine.cores == 1 ? "one unit" : formatCountWithNoun(machine.cores, "core")),
        "Request fewer threads, or omit --threads to use the whole machine.");
  return machine;
}

} // namespace rafter::cli
