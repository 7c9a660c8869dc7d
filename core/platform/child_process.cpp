#include "core/platform/child_process.h"

#include "core/platform/resources.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

namespace rafter::platform {
namespace {

constexpr std::size_t maxErrorBytes = 256'000;

// Uses sockets, since a write to the pipe of an exited child would raise SIGPIPE.
void createSocketPair(FileDescriptor& parentEnd, FileDescriptor& childEnd) {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    throw std::system_error(errno, std::generic_category());
  parentEnd.fd = sockets[0];
  childEnd.fd = sockets[1];
}

std::vector<char*> makeNullTerminatedArray(const std::vector<std::string>& strings,
                                           char** extraEntries = nullptr) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size());
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  for (; extraEntries != nullptr && *extraEntries != nullptr; ++extraEntries)
    pointers.push_back(*extraEntries);
  pointers.push_back(nullptr);
  return pointers;
}

// `setUpAndExec` makes system calls only, and ends in exec. fork would copy the page tables and
// block the GUI thread meanwhile; posix_spawn cannot set resource limits before the program runs.
template <typename ChildSetup>
[[gnu::noinline]] pid_t startProcess(const ChildSetup& setUpAndExec) {
  // NOLINTBEGIN(*vfork*,*Vfork*,bugprone-unsafe-functions)
  const pid_t pid = vfork();
  if (pid == 0) {
    setUpAndExec();
    _exit(127);
  }
  // NOLINTEND(*vfork*,*Vfork*,bugprone-unsafe-functions)
  return pid;
}

void readInto(FileDescriptor& source, std::string& text, std::size_t maxBytes) {
  std::array<char, 65536> buffer; // NOLINT: read fills it
  const ssize_t count = read(source.fd, buffer.data(), buffer.size());
  if (count > 0 && text.size() < maxBytes)
    text.append(buffer.data(), static_cast<std::size_t>(count));
  if (count == 0 || (count < 0 && errno != EINTR)) source.close();
}

void reapProcess(pid_t pid) {
  while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
  }
}

} // namespace

SignalKind classifySignal(int signalNumber) {
  switch (signalNumber) {
  case 0: return SignalKind::None;
  case SIGSEGV:
  case SIGBUS: return SignalKind::MemoryFault;
  case SIGFPE: return SignalKind::ArithmeticFault;
  case SIGILL:
  case SIGTRAP: return SignalKind::IllegalInstruction;
  case SIGKILL: return SignalKind::Kill;
  case SIGABRT: return SignalKind::Abort;
  default: return SignalKind::Other;
  }
}

std::string describeSignal(int signalNumber) {
  return strsignal(signalNumber);
}

void FileDescriptor::close() {
  if (isOpen()) ::close(std::exchange(fd, -1));
}

void ChildProcess::startWatchdog() {
  FileDescriptor watchdogEnd;
  createSocketPair(watchdogSocket_, watchdogEnd);
  watchdogPid_ = startProcess([&] {
    setpgid(0, 0);
    dup2(watchdogEnd.fd, 0);
    closefrom(1);
    // The script is fixed text.
    execl("/bin/sh", "rafter-guard", "-c", "read _; kill -9 0", nullptr);
  });
  if (watchdogPid_ < 0) throw std::system_error(errno, std::generic_category());
  setpgid(watchdogPid_, watchdogPid_);
}

void ChildProcess::start(const Command& command) {
  startWatchdog();
  FileDescriptor input, output, errorOutput, execErrorReader, execErrorWriter;
  createSocketPair(input_, input);
  createSocketPair(output_, output);
  createSocketPair(errorOutput_, errorOutput);
  createSocketPair(execErrorReader, execErrorWriter);
  const std::vector<char*> arguments = makeNullTerminatedArray(command.arguments);
  const std::vector<char*> environment = makeNullTerminatedArray(command.environment, environ);

  pid_ = startProcess([&] {
    setpgid(0, watchdogPid_);
    dup2(input.fd, 0);
    dup2(output.fd, 1);
    dup2(errorOutput.fd, 2);
    const rlimit noCoreFile{0, 0};
    setrlimit(RLIMIT_CORE, &noCoreFile);
    if (command.memoryLimit) setProcessMemoryLimit(*command.memoryLimit);
    if (command.workingDirectory.empty() || chdir(command.workingDirectory.c_str()) == 0)
      execvpe(arguments[0], arguments.data(), environment.data());
    const int execErrno = errno;
    if (write(execErrorWriter.fd, &execErrno, sizeof execErrno) < 0) _exit(126);
  });
  int error = errno;
  execErrorWriter.close();
  if (pid_ < 0 || read(execErrorReader.fd, &error, sizeof error) > 0)
    throw std::system_error(error, std::generic_category());
}

ChildProcess::~ChildProcess() {
  if (watchdogPid_ < 0) return;
  kill(-watchdogPid_, SIGKILL);
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    reapProcess(pid_);
  }
  reapProcess(watchdogPid_);
}

bool ChildProcess::pollStreams(bool isWriting, std::string& outputBuffer) {
  std::array<pollfd, 3> pollFds{{{output_.fd, POLLIN, 0},
                                 {errorOutput_.fd, POLLIN, 0},
                                 {isWriting ? input_.fd : -1, POLLOUT, 0}}};
  poll(pollFds.data(), pollFds.size(), 5);
  if (pollFds[0].revents != 0) readInto(output_, outputBuffer, SIZE_MAX);
  if (pollFds[1].revents != 0) readInto(errorOutput_, exitStatus_.standardError, maxErrorBytes);
  return pollFds[2].revents != 0;
}

std::size_t ChildProcess::sendInput(std::string_view bytes) {
  const ssize_t sent = send(input_.fd, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent >= 0) return static_cast<std::size_t>(sent);
  if (errno != EAGAIN && errno != EINTR) closeInput(); // the reader sees the end of the output
  return 0;
}

bool ChildProcess::tryReap() {
  if (pid_ < 0) return true;
  int status = 0;
  if (waitpid(pid_, &status, WNOHANG) == 0) return false;
  pid_ = -1;
  kill(-watchdogPid_, SIGKILL); // surviving descendants would keep the output open
  exitStatus_.exitCode = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  exitStatus_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return true;
}

} // namespace rafter::platform
