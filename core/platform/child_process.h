#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rafter::platform {

struct Command {
  std::vector<std::string> arguments; // passed verbatim, without a shell
  std::filesystem::path workingDirectory;
  std::vector<std::string> environment; // NAME=value; overrides this process's environment
  std::optional<std::uint64_t> memoryLimit;
};

enum class SignalKind : std::uint8_t {
  None,
  MemoryFault,
  ArithmeticFault,
  IllegalInstruction,
  Kill,
  Abort,
  Other,
};

struct ExitStatus {
  int exitCode = 0;          // -1 after a signal
  int signal = 0;            // 0 after a normal exit
  std::string standardError; // the first 256 kB
};

SignalKind classifySignal(int signalNumber);
std::string describeSignal(int signalNumber); // "Segmentation fault"

struct FileDescriptor {
  int fd = -1;
  FileDescriptor() = default;
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor() { close(); }
  bool isOpen() const { return fd >= 0; }
  void close();
};

// A child process in its own process group, with non-blocking I/O. The group is killed when this
// object is destroyed or this process dies. Subprocess adds deadlines and cancellation.
class ChildProcess {
public:
  // Call it once. Throws std::system_error if the program cannot be started.
  void start(const Command& command);
  ~ChildProcess();

  // Waits up to 5 ms, and appends the child's standard output to `outputBuffer`. Returns true if
  // `isWriting` and the child's input is writable.
  bool pollStreams(bool isWriting, std::string& outputBuffer);
  std::size_t sendInput(std::string_view bytes); // returns the number of bytes sent
  void closeInput() { input_.close(); }

  // Returns true if the child has exited, and then kills the rest of its group.
  bool tryReap();
  const ExitStatus& exitStatus() const { return exitStatus_; }

  bool isInputOpen() const { return input_.isOpen(); }
  bool isOutputOpen() const { return output_.isOpen(); }
  bool isErrorOutputOpen() const { return errorOutput_.isOpen(); }

private:
  void startWatchdog();

  int watchdogPid_ = -1; // group leader; kills the group when `watchdogSocket_` closes
  int pid_ = -1;
  FileDescriptor watchdogSocket_, input_, output_, errorOutput_;
  ExitStatus exitStatus_;
};

} // namespace rafter::platform
