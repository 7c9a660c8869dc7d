#include "core/base/locale_transfer.h"
#include "core/base/output_file.h"
#include "core/device/device.h"
#include "core/machine/machine_json.h"
#include "core/probe/probe.h"
#include "core/probe/roof_probe.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace rafter {
namespace {

struct BenchOptions {
  bool stream = false;
  bool thorough = false;
  std::string device;
  std::string api;
  std::string output;
  std::string topologyFile;
  std::string levelName;
  probe::RoofRequest roof;
};

void writeJsonLine(const Json& message) {
  std::cout << serializeJson(message, -1) << '\n' << std::flush;
}

void writeResult(const BenchOptions& options, const Json& result) {
  writeJsonLine(options.stream ? Json{{"result", result}} : result);
}

void writeMachine(const BenchOptions& options, const Machine& machine) {
  if (options.stream) return writeResult(options, machineToJson(machine));
  if (!options.output.empty())
    return writeOutputFile(options.output, OutputKind::Machine, serializeMachine(machine));
  std::cout << serializeMachine(machine);
}

Machine measureMachineWithProgress(const BenchOptions& options) {
  if (!options.output.empty()) checkOutputFile(options.output, OutputKind::Machine);
  double reportedProgress = 0;
  TaskContext context;
  PartialResultCallback onPartialResult;
  if (options.stream) {
    context.progressCallback = [&](double fraction) {
      if (fraction >= reportedProgress + 0.02)
        writeJsonLine({{"progress", reportedProgress = fraction}});
    };
    onPartialResult = [&](const Machine& machine) {
      writeJsonLine({{"progress", reportedProgress}, {"partial", machineToJson(machine)}});
    };
  }
  if (!options.device.empty()) return probeDevice(options.device, context);
  return probeHost(options.thorough, context, onPartialResult);
}

// The client's language, as the first line of the standard input.
void readTranslations() {
  std::string line;
  std::getline(std::cin, line);
  installSerializedTranslations(std::move(line));
}

void addRoofCommand(CLI::App& app, BenchOptions& options) {
  CLI::App* command = app.add_subcommand("roof")->group("");
  command->add_option("--level", options.levelName)
      ->check(CLI::IsMember({"L1", "L2", "L3", "DRAM"}));
  command->add_option("--pattern", options.roof.pattern);
  command->add_flag("--fp32", options.roof.isFp32);
  command->add_option("--threads", options.roof.threadCount);
  command->add_option("--bytes", options.roof.workingSetBytes);
  command->callback([&] {
    for (const MemoryLevel level : allLevels)
      if (options.levelName == getLevelName(level)) options.roof.level = level;
    writeResult(options, probe::measureRoofRate(options.roof));
  });
}

void addCommands(CLI::App& app, BenchOptions& options) {
  app.require_subcommand(1);
  app.add_flag("--stream", options.stream, "Write progress and the result as lines of JSON");
  app.add_flag_callback("--translations", readTranslations)->group("")->trigger_on_parse();

  CLI::App* probe = app.add_subcommand("probe", "Measure this computer, and write a machine file");
  probe->add_flag("--thorough", options.thorough, "Every ceiling on all cores, and a size sweep");
  probe->add_option("--device", options.device, "Measure this OpenCL device or NVIDIA GPU instead");
  probe->add_option("-o,--output", options.output, "The file; standard output by default");
  probe->callback([&] { writeMachine(options, measureMachineWithProgress(options)); });

  CLI::App* topology = app.add_subcommand("topology", "Read the cores and caches in hwloc XML");
  topology->add_option("FILE", options.topologyFile)->required();
  topology->callback(
      [&] { writeMachine(options, loadMachineFromTopologyFile(options.topologyFile)); });

  CLI::App* devices = app.add_subcommand("devices", "List the OpenCL devices and NVIDIA GPUs");
  devices->add_option("--api", options.api, "Only the devices that this API reaches")
      ->check(CLI::IsMember({"opencl", "cuda"}));
  devices->callback([&] {
    const DeviceApi api = options.api == "cuda" ? DeviceApi::Cuda : DeviceApi::OpenCl;
    writeResult(options, options.api.empty() ? listDeviceNames() : listDeviceNames(api));
  });

  CLI::App* fingerprint = app.add_subcommand("fingerprint")->group("");
  fingerprint->add_option("--device", options.device)->required();
  fingerprint->callback([&] { writeResult(options, getDeviceFingerprint(options.device)); });

  addRoofCommand(app, options);
  app.add_subcommand("device-run")->group("")->callback([] {
    serveDeviceRun(std::cin, std::cout);
  });
}

int reportFailure(const BenchOptions& options, const Diagnostic& diagnostic) {
  if (options.stream) writeJsonLine({{"error", diagnostic}});
  std::cerr << formatDiagnostic(diagnostic) << '\n';
  return 1;
}

int runBench(int argc, char** argv) {
  BenchOptions options;
  CLI::App app("Measures a computer for Rafter. It needs no display, root or compiler.",
               "rafter-bench");
  try {
    addCommands(app, options);
    app.parse(argc, argv);
    if (!std::cout.flush()) throw InputError("the results could not be written to standard output");
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const InputError& inputError) {
    return reportFailure(options, inputError.diagnostic());
  } catch (const std::exception& exception) {
    return reportFailure(options, makeInternalErrorDiagnostic(exception));
  }
}

} // namespace
} // namespace rafter

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape)
  return rafter::runBench(argc, argv);
}
