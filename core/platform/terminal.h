#pragma once

#include <stop_token>

namespace rafter::platform {

bool isStderrTerminal();

// Returns a token that is stopped by SIGINT or SIGTERM. A second signal ends the process.
std::stop_token installInterruptHandler();

// Discards standard output for its lifetime.
class StdoutSuppressor {
public:
  StdoutSuppressor();
  ~StdoutSuppressor();
  StdoutSuppressor(const StdoutSuppressor&) = delete;
  StdoutSuppressor& operator=(const StdoutSuppressor&) = delete;

private:
  int savedFd_;
};

} // namespace rafter::platform
