#include "core/run/bench_call.h"

#include "core/base/files.h"
#include "core/base/locale_transfer.h"
#include "core/base/message.h"
#include "core/base/subprocess.h"
#include "core/platform/resources.h"

#include <format>

namespace rafter::inline run {
namespace {

std::vector<std::string> buildBenchEnvironment(const BenchThreads& threads,
                                               const TemporaryDirectory& directory) {
  std::vector<std::string> settings{
      std::format("OMP_NUM_THREADS={}", threads.teamSize.value_or(threads.coreCount)),
      std::format("OMP_THREAD_LIMIT={}", threads.teamSize ? INT32_MAX : threads.coreCount),
      "OMP_DYNAMIC=false", "TMPDIR=" + directory.path().string()};
  if (threads.coreCount > 1 || threads.teamSize)
    settings.insert(settings.end(), {std::format("OMP_PLACES=cores({})", threads.coreCount),
                                     "OMP_PROC_BIND=close"});
  return settings;
}

} // namespace

void throwForExitStatus(const platform::ExitStatus& exitStatus) {
  using enum platform::SignalKind;
  switch (platform::classifySignal(exitStatus.signal)) {
  case None:
    throw InputError(translateMessage("run.exited", {{"status", exitStatus.exitCode}}),
                     exitStatus.standardError.substr(0, 500));
  case MemoryFault:
    throw InputError(translateMessage("run.memory-fault"), translateMessage("run.setup-hint"));
  case ArithmeticFault:
    throw InputError(translateMessage("run.arithmetic-fault"), translateMessage("run.setup-hint"));
  case IllegalInstruction:
    throw InputError(translateMessage("run.illegal-instruction"),
                     translateMessage("run.illegal-instruction-hint"));
  case Kill:
    throw InputError(translateMessage("run.killed"), translateMessage("hint.smaller-sizes"));
  case Abort:
    throw InputError(translateMessage("run.aborted"), exitStatus.standardError.substr(0, 500));
  default:
    throw InputError(translateMessage("run.signaled", {{"signal", exitStatus.signal}}),
                     exitStatus.standardError.substr(0, 500));
  }
}

Subprocess::Deadline computeRunDeadline(double timeoutSeconds) {
  return std::chrono::steady_clock::now() +
         std::chrono::milliseconds(static_cast<std::int64_t>(1000 * timeoutSeconds));
}

void throwRunTimeout(double timeoutSeconds) {
  throw InputError(translateMessage("run.timeout", {{"seconds", timeoutSeconds}}),
                   translateMessage("run.timeout-hint"));
}

CallTiming timeInBenchProcess(const TimedCall& call, const BenchThreads& threads,
                              double timeoutSeconds, const TemporaryDirectory& directory,
                              const TaskContext& context) {
  const Subprocess::Deadline deadline = computeRunDeadline(timeoutSeconds);
  Subprocess process(
      {.arguments = {getProgramPath("rafter-bench").string(), "--translations", "device-run"},
       .workingDirectory = directory.path(),
       .environment = buildBenchEnvironment(threads, directory),
       .memoryLimit = platform::getAvailableMemory() / 10 * 9});
  try {
    process.write(serializeTranslations() + '\n', deadline, context);
    process.write(serializeJson(call, -1) + '\n', deadline, context);
    process.closeInput();
    const Json response =
        Json::parse(process.readLine(deadline, context).value_or(""), nullptr, false);
    if (response.contains("error")) throw InputError(response["error"].get<Diagnostic>());
    const platform::ExitStatus exitStatus = process.waitForExit(deadline, context);
    if (!response.contains("timing")) throwForExitStatus(exitStatus);
    return response["timing"].get<CallTiming>();
  } catch (const Subprocess::TimeoutError&) {
    throwRunTimeout(timeoutSeconds);
  }
}

} // namespace rafter::inline run
