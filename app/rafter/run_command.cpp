#include "app/rafter/run_command.h"

#include "app/rafter/analysis_report.h"
#include "core/base/message.h"
#include "core/document/compiled_code_json.h"
#include "core/document/run_settings.h"
#include "core/wording/compiled_code.h"
#include "core/wording/measured.h"
#include "core/workspace/machines.h"
#include "core/workspace/runner.h"

#include <print>

namespace rafter::cli {
namespace {

Json roofCheckToJson(const std::optional<RoofCheck>& check) {
  if (!check) return {};
  return {{"roof", check->level ? getLevelName(*check->level) : "compute"},
          {"probed", check->roofRate},
          {"measured", check->measuredRate},
          {"degraded", check->isDegraded},
          {"expected_seconds", check->expectedSeconds}};
}

} // namespace

RunSettings makeRunSettings(const RunArguments& request) {
  RunSettings settings = request.settings;
  if (request.flags) settings.flags = splitFlags(*request.flags);
  return settings;
}

RunConditions makeRunConditions(const RunArguments& request, const std::string& device) {
  const bool usesDeviceRoofs = !device.empty() && request.shared.machine.empty();
  RunConditions conditions{
      .machine = usesDeviceRoofs
                     ? getHostMachine(device, makeTerminalTaskContext("Measuring the device"))
                     : selectMachine(request.shared),
      .threads = request.shared.threads,
      .timeLimit = request.timeoutSeconds};
  conditions.fingerprint =
      usesDeviceRoofs ? conditions.machine.fingerprint : queryFingerprint(device);
  return conditions;
}

Json measurementToJson(const Measurement& measurement, const MeasuredPoint& measuredPoint,
                       Language language) {
  const auto textOrNull = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  return {
      {"seconds", measurement.seconds},
      {"flops", measurement.workOrigin == WorkOrigin::Unknown
                    ? Json()
                    : Json(static_cast<std::uint64_t>(measurement.flops))},
      {"flops_counted", measurement.workOrigin == WorkOrigin::Instrumentation},
      {"gflops", measuredPoint.gflops},
      {"iterations_per_second",
       measurement.iterations > 0 ? Json(measuredPoint.iterationsPerSecond) : Json()},
      {"spread", measurement.spread},
      {"threads", measurement.threads},
      {"vectorised", measurement.vectorized},
      {"compiled", measurement.compiledCode},
      {"counters", measurement.counterTraffic},
      {"compiler", textOrNull(measurement.settings.compiler)},
      {"flags", language == Language::Python ? Json::array() : Json(measurement.settings.flags)},
      {"device", textOrNull(measurement.settings.device)},
      {"on_this_machine", measuredPoint.validity != MeasuredPoint::Validity::OtherMachine},
      {"share_of_bound", measuredPoint.boundFraction},
      {"above_bound", measuredPoint.aboveBound},
      {"explanation", measuredPoint.explanation},
      {"roof_check", roofCheckToJson(measurement.roofCheck)},
      {"notes", formatMessages(measurement.notes)}};
}

namespace {

void printCompiledCode(const Measurement& measurement, bool withListing) {
  if (measurement.counterTraffic)
    for (const std::string& sentence : describeCounterTraffic(*measurement.counterTraffic))
      std::println("  {}", sentence);
  const std::optional<CompiledCode>& code = measurement.compiledCode;
  if (!code) {
    if (withListing) std::println("\n{}", translateMessage("compiled.not-on-cpu"));
    return;
  }
  std::println("\n{}", translateMessage("terminal.compiled-code"));
  for (const std::string& sentence : summarizeCompiledCode(*code).listSentences())
    std::println("  {}", sentence);
  if (withListing && code->hotLoop) std::print("\n{}", formatAssemblyListing(*code->hotLoop));
}

void printRun(const RunArguments& request, const LoopNest& nest, const KernelRunResult& result,
              const MeasuredPoint& measuredPoint, const Machine& machine) {
  const std::string& name = nest.function;
  if (request.shared.json) {
    Json json = analysisToJson(name, result.analysis, machine);
    json["measured"] = measurementToJson(result.measurement, measuredPoint, nest.language);
    return std::println("{}", serializeJson(json));
  }
  std::println("{}\n{}\n  {}", formatAnalysis(name, result.analysis, machine),
               translateMessage("terminal.measured"), formatMeasurement(result.measurement));
  if (!measuredPoint.explanation.empty()) std::println("  {}", measuredPoint.explanation);
  for (const std::string& note : formatMessages(result.measurement.notes))
    std::println("  {}", note);
  printCompiledCode(result.measurement, request.printsAssembly);
}

void runParsedKernel(const RunArguments& request, Kernel kernel, const LoopNest& nest) {
  kernel.run = selectDefaultDevice(kernel.run, nest);
  checkRunnable(nest, kernel.run);
  const RunConditions conditions = makeRunConditions(request, kernel.run.device);
  const NamedSizes requestedSizes =
      std::exchange(kernel.sizes, selectRunSizes(kernel, nest, conditions));
  KernelRunResult result = runKernel(kernel, nest, conditions, makeTerminalTaskContext("Running"));
  if (requestedSizes != kernel.sizes)
    result.analysis.assumptions.push_back(describeReducedSizes(requestedSizes, kernel.sizes));
  kernel.measurements = {result.measurement};
  const MeasuredPoint measuredPoint =
      evaluateMeasurements(kernel, &result.analysis, conditions.machine).front();
  if (measuredPoint.validity != MeasuredPoint::Validity::Current)
    std::println(stderr, "warning: the time is this computer's, but the roofs of {} are not",
                 conditions.machine.name);
  printRun(request, nest, result, measuredPoint, conditions.machine);
}

void runFile(const RunArguments& request) {
  const RunSettings settings = makeRunSettings(request);
  const ParsedKernel parsed = parseKernelFile(request.file, request.shared, settings);
  attachFileToErrors(request.file, [&] { runParsedKernel(request, parsed.kernel, parsed.nest); });
}

} // namespace

void addRunOptions(CLI::App& command, RunArguments& request) {
  CLI::Option* device = command
                            .add_option("--device", request.settings.device,
                                        "The OpenCL device or NVIDIA GPU to run on")
                            ->type_name("NAME");
  command
      .add_option("--compiler", request.settings.compiler,
                  "Or Python interpreter; default: the system's")
      ->type_name("PROGRAM")
      ->excludes(device);
  command.add_option("--flags", request.flags, "Default: \"-O3 -march=native\"")
      ->type_name("\"FLAGS\"");
  command
      .add_option("--time-limit", request.timeoutSeconds, "Stop the run after this; default: 30")
      ->check(CLI::Range(0.1, 86'400.0).description(""))
      ->type_name("SECONDS");
}

Subcommand addRunCommand(CLI::App& app) {
  auto request = std::make_shared<RunArguments>();
  CLI::App* command = app.add_subcommand("run", "Analyse a kernel, then compile and time it");
  command
      ->add_option("KERNEL", request->file, "C, C++, Fortran, Python, OpenCL, CUDA or a bare loop")
      ->required();
  addSharedOptions(*command, request->shared);
  addRunOptions(*command, *request);
  command->add_flag("--assembly", request->printsAssembly,
                    "List the hot loop's assembly beside its source");
  return {command, [request] { runFile(*request); }};
}

} // namespace rafter::cli
