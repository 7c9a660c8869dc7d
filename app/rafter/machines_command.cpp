#include "app/rafter/command.h"
#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/base/output_file.h"
#include "core/machine/custom_machine.h"
#include "core/machine/machine_json.h"
#include "core/machine/presets.h"
#include "core/wording/machine_summary.h"
#include "core/workspace/machines.h"

#include <print>

namespace rafter::cli {
namespace {

struct MachinesArguments {
  std::string machine;
  std::string topology;
  std::string name;
  std::optional<double> gflops;
  std::optional<double> gbs;
  std::string output;
  bool keep = false;
  bool json = false;
};

// A driver that fails or hangs must not hide the other machines.
std::vector<std::string> listDevicesOrWarn() {
  try {
    return listDevices(Language::Detect, makeTerminalTaskContext("Looking for devices"));
  } catch (const InputError& inputError) {
    std::println(stderr, "warning: devices are not listed: {}", inputError.what());
    return {};
  }
}

void printMachineGroup(const std::string& title, const std::vector<Machine>& machines) {
  if (!machines.empty()) std::println("{}", title);
  for (const Machine& machine : machines) {
    std::println("  {:<20} {}: {}", machine.id, translateText(machine.name), formatRoofs(machine));
    std::vector<std::string> notes = collectMachineWarnings(machine);
    for (std::string& note : notes) note = translateMessage("machine.caution", {{"warning", note}});
    if (!machine.source.empty()) notes.insert(notes.begin(), formatMachineSource(machine));
    for (const std::string& note : notes) std::println("{:25}{}", "", note);
  }
}

Json machineListToJson(const std::vector<Machine>& machines) {
  Json list = Json::array();
  for (const Machine& machine : machines) list.push_back(machineToJson(machine));
  return list;
}

void listMachines(bool json) {
  std::vector<std::string> loadErrors;
  std::vector<Machine> saved = loadSavedMachines(&loadErrors);
  for (const std::string& message : loadErrors) std::println(stderr, "warning: {}", message);
  if (const auto measured = loadCachedMachine()) saved.insert(saved.begin(), *measured);
  const std::vector<std::string> devices = listDevicesOrWarn();
  if (json)
    return std::println("{}", serializeJson({{"presets", machineListToJson(getPresets())},
                                             {"saved", machineListToJson(saved)},
                                             {"devices", devices}}));
  printMachineGroup(translateMessage("terminal.presets"), getPresets());
  printMachineGroup("\n" + translateMessage("terminal.saved-machines"), saved);
  std::println("\n{}", translateMessage("terminal.devices"));
  if (devices.empty()) std::println("  {}", translateMessage("terminal.no-devices"));
  for (const std::string& device : devices) std::println("  {}", device);
}

Machine buildMachineFromArguments(const MachinesArguments& arguments) {
  Machine machine{.name = "Custom machine"};
  if (!arguments.machine.empty())
    machine = resolveMachine(arguments.machine, makeTerminalTaskContext("Measuring this computer"));
  else if (!arguments.topology.empty())
    machine = importTopologyFile(arguments.topology);
  if (arguments.gflops) machine = setPeakRate(machine, *arguments.gflops);
  if (arguments.gbs) machine = setDramBandwidth(machine, *arguments.gbs);
  if (!arguments.name.empty()) machine.name = arguments.name;
  return machine;
}

void runMachinesCommand(const MachinesArguments& arguments) {
  const bool hasOutput = arguments.keep || !arguments.output.empty();
  const bool isNew = arguments.machine.empty();
  const bool hasEdits = arguments.gflops || arguments.gbs || !arguments.name.empty();
  if (isNew && arguments.topology.empty() && !hasOutput && !hasEdits)
    return listMachines(arguments.json);
  if (isNew && (hasOutput || arguments.topology.empty()) && !(arguments.gflops && arguments.gbs))
    throw CLI::ValidationError("a new machine needs both --gflops and --gbs");

  if (!arguments.output.empty()) checkOutputFile(arguments.output, OutputKind::Machine);
  Machine machine = buildMachineFromArguments(arguments);
  if (!arguments.output.empty())
    writeOutputFile(arguments.output, OutputKind::Machine, serializeMachine(machine));
  if (arguments.keep) {
    machine = saveMachine(machine);
    std::println(stderr, "Saved. Use it with -m {}", machine.id);
  }
  std::print("{}", arguments.json ? serializeMachine(machine) : formatMachineReport(machine));
}

} // namespace

Subcommand addMachinesCommand(CLI::App& app) {
  auto arguments = std::make_shared<MachinesArguments>();
  CLI::App* command = app.add_subcommand(
      "machines", "List presets, saved machines and devices, or show or make one");
  CLI::Option* machine =
      command->add_option("MACHINE", arguments->machine, "An id or a file: show all its values");
  command->add_option("--topology", arguments->topology, "Take cores and caches from hwloc XML")
      ->type_name("FILE")
      ->excludes(machine);
  command->add_option("--gflops", arguments->gflops, "Set the peak of all cores");
  command->add_option("--gbs", arguments->gbs, "Set the DRAM bandwidth");
  command->add_option("--name", arguments->name, "Set the name");
  command->add_option("-o,--output", arguments->output, "Write a machine file")->type_name("FILE");
  command->add_flag("--keep", arguments->keep, "Add it to your machines");
  command->add_flag("--json", arguments->json, "Print JSON");
  return {command, [arguments] { runMachinesCommand(*arguments); }};
}

} // namespace rafter::cli
