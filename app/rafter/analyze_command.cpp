#include "app/rafter/analysis_report.h"
#include "app/rafter/command.h"
#include "core/base/join.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/kernel/formula.h"

#include <algorithm>
#include <format>
#include <print>

namespace rafter::cli {
namespace {

struct AnalyzeArguments {
  SharedOptions shared;
  std::string file;
  NumericKernel numericKernel;
  std::string link;
  bool advice = false;
};

CLI::Option* addNumberOption(CLI::App& command, const std::string& flag,
                             std::optional<double>& target, const std::string& help) {
  const auto onValue = [&target, flag](const std::string& text) {
    target = parseNumber(text);
    if (!target) throw CLI::ValidationError(flag, text + " is not a number such as 0.25 or 1/4");
  };
  return command.add_option_function<std::string>(flag, onValue, help)->type_name("X");
}

CLI::Option* addFormulaOption(CLI::App& command, const std::string& flag,
                              std::optional<double>& number, std::string& formula,
                              const std::string& help) {
  const auto onValue = [&number, &formula, flag](const std::string& text) {
    number = parseNumber(text);
    if (number) return;
    if (const std::string error = parseFormula(text).error; !error.empty())
      throw CLI::ValidationError(
          flag, std::format("{:.60} is not a number such as 0.25 or a formula such as 2*B*D: {}",
                            text, error));
    formula = text;
  };
  return command.add_option_function<std::string>(flag, onValue, help)->type_name("X");
}

template <typename Enum>
CLI::Option* addEnumOption(CLI::App& command, const std::string& flag, Enum& target,
                           const auto& values, const std::string& help) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const Enum value : values) names.emplace_back(getEnumName(value).optionValue);
  const auto onValue = [&target, values](const std::string& name) {
    for (const Enum value : values)
      if (name == getEnumName(value).optionValue) target = value;
  };
  return command.add_option_function<std::string>(flag, onValue, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->type_name("");
}

void requireLink(const Machine& machine, const std::string& name) {
  if (findLink(machine, name) != nullptr) return;
  std::vector<std::string> names;
  names.reserve(machine.links.size());
  for (const LinkRate& link : machine.links) names.push_back(link.name);
  if (names.empty())
    throw InputError(std::format("{} has no link roof", machine.name),
                     "Add one under \"links\" in a machine file.");
  throw InputError(std::format("--link {:.60}: {} has no such link", name, machine.name),
                   std::format("Choose one of: {}.", join(names, ", ")));
}

void printAnalysis(const AnalyzeArguments& request, const std::string& name,
                   const Analysis& analysis, const Machine& machine,
                   const std::vector<Advice>& advice = {}) {
  if (!request.shared.json)
    return std::print("{}", formatAnalysis(name, analysis, machine, advice));
  Json json = analysisToJson(name, analysis, machine);
  for (const Advice& item : advice)
    json["advice"].push_back({{"change", formatMessage(item.change)},
                              {"effect", formatMessage(item.effect)},
                              {"gain", item.gain}});
  std::println("{}", serializeJson(json));
}

void analyzeNumericKernel(const AnalyzeArguments& request) {
  NumericKernel numbers = request.numericKernel;
  if (!numbers.hasFlopCount() && !numbers.intensity[MemoryLevel::Dram])
    throw CLI::RequiredError("KERNEL, --intensity, or --flops with --bytes");
  const bool hasLinkBytes = numbers.linkBytes || !numbers.formulas.linkBytes.empty();
  if (numbers.hasFlopCount() && !hasLinkBytes && !numbers.bytes[MemoryLevel::Dram] &&
      numbers.formulas.bytes[MemoryLevel::Dram].empty())
    throw CLI::RequiresError("--flops", "--bytes");
  if (!request.link.empty() && !hasLinkBytes) throw CLI::RequiresError("--link", "--link-bytes");
  numbers.link = request.link;
  Kernel kernel{.definition = numbers};
  applyOptions(request.shared, kernel);
  const Machine machine = selectMachine(request.shared);
  if (hasLinkBytes) requireLink(machine, request.link);
  const Analysis analysis = analyze(numbers, machine, request.shared.threads, kernel.sizes);
  printAnalysis(request, "kernel", analysis, machine,
                request.advice ? computeAdvice(analysis, machine) : std::vector<Advice>());
}

void analyzeFile(const AnalyzeArguments& request) {
  ParsedKernel parsed = parseKernelFile(request.file, request.shared);
  parsed.kernel.options.link = request.link;
  const Kernel& kernel = parsed.kernel;
  const LoopNest& nest = parsed.nest;
  const Machine machine = selectMachine(request.shared);
  if (!request.link.empty()) requireLink(machine, request.link);
  attachFileToErrors(request.file, [&] {
    const Analysis analysis =
        analyze(nest, kernel.sizes, kernel.options, machine, request.shared.threads,
                makeTerminalTaskContext("Simulating the caches"));
    std::vector<Advice> advice;
    if (request.advice)
      advice = computeAdvice(analysis, nest, kernel.options, machine,
                             makeTerminalTaskContext("Trying changes"));
    printAnalysis(request, nest.function, analysis, machine, advice);
  });
}

} // namespace

Subcommand addAnalyzeCommand(CLI::App& app) {
  auto request = std::make_shared<AnalyzeArguments>();
  CLI::App* command =
      app.add_subcommand("analyze", "Count a kernel, and find its traffic and bound");
  CLI::Option* file = command->add_option("KERNEL", request->file,
                                          "C, C++, Fortran, Python, OpenCL, CUDA or a bare loop");
  addSharedOptions(*command, request->shared);
  command->add_flag("--advice", request->advice, "List optimizations and their speedups");

  NumericKernel& numericKernel = request->numericKernel;
  KernelFormulas& formulas = numericKernel.formulas;
  CLI::Option* flops =
      addFormulaOption(*command, "--flops", numericKernel.flops, formulas.flops,
                       "Instead of a file: the flop count, as a number or a formula in -D's sizes");
  CLI::Option* bytes = addFormulaOption(*command, "--bytes", numericKernel.bytes[MemoryLevel::Dram],
                                        formulas.bytes[MemoryLevel::Dram], "and DRAM bytes");
  flops->excludes(file);
  bytes->needs(flops);
  addNumberOption(*command, "--intensity", numericKernel.intensity[MemoryLevel::Dram],
                  "or flop/byte at DRAM")
      ->excludes(file, flops);
  CLI::Option* precision =
      addEnumOption(*command, "--precision", numericKernel.precision, numberFormats,
                    "The format of this arithmetic; default: fp64");
  precision->excludes(file);
  command
      ->add_flag_callback(
          "--fp32", [&numericKernel] { numericKernel.precision = Precision::Fp32; },
          "The same as --precision fp32")
      ->excludes(file, precision);
  addEnumOption(*command, "--unit", numericKernel.unit, enumValues<ComputeUnit>,
                "The unit that does it; default: vector")
      ->excludes(file);
  addFormulaOption(*command, "--link-bytes", numericKernel.linkBytes, formulas.linkBytes,
                   "Bytes that cross a link, in one direction")
      ->needs(flops);
  command->add_option("--link", request->link, "The link that those bytes or a file's arrays cross")
      ->type_name("NAME");
  return {command, [request] {
            request->file.empty() ? analyzeNumericKernel(*request) : analyzeFile(*request);
          }};
}

} // namespace rafter::cli
