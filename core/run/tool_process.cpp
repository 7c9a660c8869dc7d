#include "core/run/tool_process.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/platform/resources.h"

#include <algorithm>

namespace rafter::inline run {

ToolOutput runTool(std::vector<std::string> arguments, const TemporaryDirectory& directory,
                   const TaskContext& context) {
  constexpr std::chrono::seconds timeout{60};
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const std::string program = std::filesystem::path(arguments.at(0)).filename().string();
  // With TMPDIR here, a compiler that is killed leaves nothing behind.
  Subprocess process({.arguments = std::move(arguments),
                      .workingDirectory = directory.path(),
                      .environment = {"LC_ALL=C", "TMPDIR=" + directory.path().string()},
                      .memoryLimit = platform::getAvailableMemory() / 4 * 3});
  try {
    process.closeInput();
    ToolOutput output;
    while (const auto line = process.readLine(deadline, context))
      output.standardOutput.append(*line).append("\n");
    output.exitStatus = process.waitForExit(deadline, context);
    return output;
  } catch (const Subprocess::TimeoutError&) {
    throw InputError(
        translateMessage("process.timeout", {{"program", program}, {"seconds", timeout.count()}}));
  }
}

std::string getFirstErrorLine(const ToolOutput& output) {
  constexpr std::size_t maxLength = 200;
  const std::string& text = output.exitStatus.standardError;
  std::size_t start = std::min(text.find("error: "), text.find("Error: "));
  start = start == std::string::npos ? 0 : text.find(' ', start) + 1;
  return text.substr(start, std::min(text.find('\n', start) - start, maxLength));
}

} // namespace rafter::inline run
