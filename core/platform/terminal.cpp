#include "core/platform/terminal.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <mutex>
#include <thread>

namespace rafter::platform {

bool isStderrTerminal() {
  return isatty(STDERR_FILENO) != 0;
}

// A signal handler may only set a flag, so a thread turns the flag into a stop request.
std::stop_token installInterruptHandler() {
  static std::atomic<bool> isInterrupted = false;
  static std::stop_source source;
  static const std::jthread watcher([](const std::stop_token& exitToken) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    while (!exitToken.stop_requested() && !isInterrupted)
      timer.wait_for(lock, exitToken, std::chrono::milliseconds(10), [] { return false; });
    if (isInterrupted) source.request_stop();
  });
  for (const int signalNumber : {SIGINT, SIGTERM})
    std::signal(signalNumber, [](int received) {
      isInterrupted = true;
      std::signal(received, SIG_DFL);
    });
  return source.get_token();
}

StdoutSuppressor::StdoutSuppressor() : savedFd_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
  const int nullFd = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nullFd, STDOUT_FILENO);
  close(nullFd);
}

StdoutSuppressor::~StdoutSuppressor() {
  std::cout.flush();
  std::fflush(stdout);
  dup2(savedFd_, STDOUT_FILENO);
  close(savedFd_);
}

} // namespace rafter::platform
