#include "core/base/files.h"
#include "core/base/locale_transfer.h"
#include "core/base/message.h"
#include "core/base/subprocess.h"
#include "core/machine/machine_json.h"
#include "core/platform/host_info.h"
#include "core/workspace/machines.h"
#include "core/workspace/roof_check.h"

namespace rafter::inline workspace {
namespace {

using BenchListener = std::function<void(const Json& message)>;

[[noreturn]] void throwBenchError(const std::string& description) {
  throw InputError(description, translateMessage("process.bench-hint"));
}

std::string describeBenchExit(const platform::ExitStatus& exitStatus) {
  if (exitStatus.signal != 0)
    return translateMessage("process.bench-stopped",
                            {{"signal", platform::describeSignal(exitStatus.signal)}});
  const std::string firstLine =
      exitStatus.standardError.substr(0, exitStatus.standardError.find('\n'));
  return translateMessage(firstLine.empty() ? "process.bench-exited"
                                            : "process.bench-exited-with-output",
                          {{"status", exitStatus.exitCode}, {"output", firstLine}});
}

// With --stream, rafter-bench writes one JSON object a line, the last with "result" or "error".
Json runBenchCommand(std::vector<std::string> arguments, std::chrono::seconds idleTimeout,
                     const TaskContext& context, const BenchListener& listener = {}) {
  arguments.insert(arguments.begin(),
                   {getProgramPath("rafter-bench").string(), "--stream", "--translations"});
  Subprocess subprocess({.arguments = arguments});
  const auto deadline = [&] { return std::chrono::steady_clock::now() + idleTimeout; };
  try {
    subprocess.write(serializeTranslations() + '\n', deadline(), context);
    while (const auto line = subprocess.readLine(deadline(), context)) {
      const Json message = Json::parse(*line, nullptr, false);
      if (!message.is_object()) continue; // OpenCL drivers may print arbitrary text
      if (message.contains("result")) return message["result"];
      if (message.contains("error")) throw InputError(message["error"].get<Diagnostic>());
      if (listener) listener(message);
    }
    throwBenchError(describeBenchExit(subprocess.waitForExit(deadline(), context)));
  } catch (const Subprocess::TimeoutError&) {
    throwBenchError(translateMessage("process.bench-timeout", {{"seconds", idleTimeout.count()}}));
  }
}

} // namespace

Machine measureMachine(const ProbeRequest& request, const TaskContext& context,
                       const std::function<void(const Machine&)>& onPartialResult) {
  std::vector<std::string> arguments{"probe"};
  if (request.thorough) arguments.emplace_back("--thorough");
  if (!request.device.empty()) arguments.push_back("--device=" + request.device);
  const auto listener = [&](const Json& message) {
    context.reportProgress(message.value("progress", 0.0));
    if (onPartialResult && message.contains("partial"))
      onPartialResult(machineFromJson(message["partial"], "rafter-bench"));
  };
  return machineFromJson(runBenchCommand(arguments, std::chrono::seconds(120), context, listener),
                         "rafter-bench");
}

double measureRoof(std::vector<std::string> arguments, const TaskContext& context) {
  arguments.insert(arguments.begin(), "roof");
  return runBenchCommand(std::move(arguments), std::chrono::seconds(20), context).get<double>();
}

Machine importTopologyFile(const std::filesystem::path& hwlocXml) {
  const std::string file = hwlocXml.string();
  try {
    return machineFromJson(runBenchCommand({"topology", "--", file}, std::chrono::seconds(10), {}),
                           file);
  } catch (const InputError& inputError) {
    if (!inputError.diagnostic().file.empty()) throw;
    // hwloc crashes on some damaged files, so trying again would not help.
    throw InputError(
        Diagnostic{.message = translateMessage("hardware.topology-unreadable",
                                               {{"reason", inputError.diagnostic().message}}),
                   .hint = translateMessage("hardware.topology-unreadable-hint"),
                   .file = file});
  }
}

std::string queryFingerprint(const std::string& device) {
  if (device.empty()) return platform::getHostFingerprint();
  return runBenchCommand({"fingerprint", "--device=" + device}, std::chrono::seconds(20), {})
      .get<std::string>();
}

std::vector<std::string> listDevices(Language language, const TaskContext& context) {
  std::vector<std::string> arguments{"devices"};
  if (language != Language::Detect)
    arguments.push_back(std::string("--api=") + getEnumName(language).id);
  return runBenchCommand(arguments, std::chrono::seconds(20), context)
      .get<std::vector<std::string>>();
}

} // namespace rafter::inline workspace
