#include "app/rafter/command.h"
#include "core/kernel/thread_teams.h"
#include "core/wording/loop_report.h"

#include <print>

namespace rafter::cli {
namespace {

struct LoopsArguments {
  SharedOptions shared;
  std::string file;
};

void printLoops(const LoopsArguments& request, const ParsedKernel& parsed, const Machine& machine) {
  const ResolvedSizes sizes =
      resolveSizes(parsed.nest, addDefaultTeamSize(parsed.nest, parsed.kernel.sizes, machine.cores),
                   computeDefaultFootprint(machine));
  LoopReport loops =
      buildLoopReport(parsed.nest, sizes.values, machine, parsed.kernel.options.reorderSums,
                      makeTerminalTaskContext("Scheduling"));
  for (const std::vector<Message>* more : {&parsed.nest.assumptions, &sizes.assumptions})
    loops.assumptions.insert(loops.assumptions.end(), more->begin(), more->end());
  for (Diagnostic& warning : loops.warnings) warning.file = request.file;
  reportDiagnostics(loops.warnings);
  if (!request.shared.json) return std::print("{}", formatLoopReport(loops));
  Json json = loopReportToJson(loops);
  json["parameters"] = Json::object();
  for (std::size_t i = 0; i < sizes.values.size(); ++i)
    json["parameters"][parsed.nest.sizes[i].name] = sizes.values[i];
  std::println("{}", serializeJson(json));
}

void runLoopsCommand(const LoopsArguments& request) {
  const ParsedKernel parsed = parseKernelFile(request.file, request.shared);
  const Machine machine = selectMachine(request.shared);
  attachFileToErrors(request.file, [&] { printLoops(request, parsed, machine); });
}

} // namespace

Subcommand addLoopsCommand(CLI::App& app) {
  auto request = std::make_shared<LoopsArguments>();
  CLI::App* command = app.add_subcommand(
      "loops", "Report each loop's initiation interval, its cause and its serial regions");
  command
      ->add_option("KERNEL", request->file, "C, C++, Fortran, Python, OpenCL, CUDA or a bare loop")
      ->required();
  addSharedOptions(*command, request->shared);
  return {command, [request] { runLoopsCommand(*request); }};
}

} // namespace rafter::cli
