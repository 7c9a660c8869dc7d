#include "app/rafter/analysis_report.h"
#include "app/rafter/command.h"
#include "core/base/message.h"
#include "core/formats/import.h"
#include "core/wording/verdict.h"
#include "core/workspace/evaluate.h"

#include <algorithm>
#include <format>
#include <print>

namespace rafter::cli {
namespace {

struct KernelsArguments {
  SharedOptions shared;
  std::string file;
  bool analyzesEach = false;
};

// Adds the analysis of `kernel` to `entry`, or its error. Returns the same as one line.
std::string addKernelAnalysis(Json& entry, const Kernel& kernel, const Machine& machine,
                              const SharedOptions& options, NestCache& nests) {
  const KernelResult result =
      evaluateCode(kernel, machine, options.threads, nests, makeTerminalTaskContext("Analyzing"));
  // A function that is counted only in part is listed with the reason.
  const bool isWhole =
      result.nest != nullptr && (entry["kind"] == "loop_nest" || !result.nest->lines);
  if (result.analysis == nullptr || !isWhole) {
    const auto error =
        std::ranges::find(result.diagnostics, Severity::Error, &Diagnostic::severity);
    const Diagnostic& reason =
        error == result.diagnostics.end() ? result.diagnostics.at(0) : *error;
    entry["error"] = reason.message;
    return reason.message;
  }
  entry["analysis"] = analysisToJson(result.nest->function, *result.analysis, machine);
  return translateMessage(
      "terminal.kernel-result",
      {{"flops", result.analysis->counts.flops}, {"verdict", verdictOf(*result.analysis).summary}});
}

void runKernelsCommand(const KernelsArguments& request) {
  Parser parser;
  NestCache nests(parser);
  Kernel kernel = importKernelFile(request.file);
  applyOptions(request.shared, kernel);
  const auto parsed = nests.getOrParse(kernel);
  if (parsed->kernels.empty()) {
    reportDiagnostics(parsed->diagnostics);
    throw InputError(Diagnostic{.message = "there is no loop nest or device kernel in this file",
                                .file = request.file});
  }
  std::optional<Machine> machine;
  if (request.analyzesEach || !request.shared.machine.empty())
    machine = selectMachine(request.shared);
  const std::string functionHeading = translateMessage("terminal.column-function");
  std::size_t nameWidth = functionHeading.size();
  for (const KernelCandidate& candidate : parsed->kernels)
    nameWidth = std::max(nameWidth, candidate.function.size());
  const auto printRow = [&](std::string_view mark, std::string_view lines, std::string_view name,
                            std::string_view kind, std::string_view depth,
                            std::string_view result) {
    if (request.shared.json) return;
    std::println("{:1} {:<11} {:<{}}  {:<20} {:>5}{}{}", mark, lines, name, nameWidth, kind, depth,
                 result.empty() ? "" : "  ", result);
  };
  printRow("", translateMessage("terminal.column-lines"), functionHeading,
           translateMessage("terminal.column-kind"), translateMessage("terminal.column-depth"),
           machine ? translateMessage("terminal.column-result") : "");
  Json list = Json::array();
  for (const KernelCandidate& candidate : parsed->kernels) {
    const bool isSelected = parsed->selectedKernel == std::ssize(list);
    Json entry{{"function", candidate.function},
               {"kind", getEnumName(candidate.kind).id},
               {"first_line", candidate.lines.first},
               {"last_line", candidate.lines.last},
               {"loop_depth", candidate.loopDepth},
               {"timed", candidate.isTimed},
               {"selected", isSelected}};
    std::get<KernelSource>(kernel.definition).lines = candidate.lines;
    printRow(isSelected ? "*" : "",
             std::format("{}-{}", candidate.lines.first, candidate.lines.last), candidate.function,
             translateMessage(candidate.isTimed ? "terminal.timed-kernel" : "common.verbatim",
                              {{"text", translateText(getEnumName(candidate.kind).displayName)}}),
             std::to_string(candidate.loopDepth),
             machine ? addKernelAnalysis(entry, kernel, *machine, request.shared, nests) : "");
    list.push_back(std::move(entry));
  }
  if (request.shared.json) std::println("{}", serializeJson({{"kernels", std::move(list)}}));
}

} // namespace

Subcommand addKernelsCommand(CLI::App& app) {
  auto request = std::make_shared<KernelsArguments>();
  CLI::App* command = app.add_subcommand(
      "kernels", "List a file's loop nests and device kernels, the most likely kernel first");
  command->add_option("FILE", request->file, "A source file")->required();
  addSharedOptions(*command, request->shared);
  command->add_flag("--analyze", request->analyzesEach, "Add each one's verdict; -m implies this");
  return {command, [request] { runKernelsCommand(*request); }};
}

} // namespace rafter::cli
