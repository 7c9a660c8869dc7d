#include "tests/support/program.h"

#include "core/base/files.h"
#include "core/base/subprocess.h"
#include "tests/support/test.h"

namespace rafter::test {

// Not QProcess, which the thread sanitizer cannot follow.
ProcessResult runProgram(const std::vector<std::string>& commandLine) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  Subprocess process({commandLine});
  process.closeInput();
  std::string out;
  while (const std::optional<std::string> line = process.readLine(deadline)) out += *line + '\n';
  const platform::ExitStatus exitStatus = process.waitForExit(deadline);
  return {exitStatus.exitCode, out, exitStatus.standardError};
}

ProcessResult runRafter(const std::vector<std::string>& arguments,
                        const std::vector<std::string>& environment) {
  std::vector<std::string> commandLine{"env", "-uDISPLAY", "-uWAYLAND_DISPLAY",
                                       "-uQT_QPA_PLATFORM"};
  commandLine.insert(commandLine.end(), environment.begin(), environment.end());
  commandLine.push_back(getProgramPath("rafter").string());
  commandLine.insert(commandLine.end(), arguments.begin(), arguments.end());
  return runProgram(commandLine);
}

std::string getKernelFixturePath(std::string_view name) {
  return (getSourcePath("tests/fixtures/kernels") / name).string();
}

std::string TestDirectory::getFilePath(std::string_view name) const {
  return (std::filesystem::path(directory_.path().toStdString()) / name).string();
}

std::string TestDirectory::createFile(std::string_view name, std::string_view bytes) const {
  writeFile(getFilePath(name), bytes);
  return getFilePath(name);
}

} // namespace rafter::test
