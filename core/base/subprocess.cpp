#include "core/base/subprocess.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"

#include <system_error>
#include <thread>

namespace rafter::inline base {
namespace {

constexpr std::size_t maxOutputBytes = 256'000'000;

void throwIfCancelledOrExpired(Subprocess::Deadline deadline, const TaskContext& context) {
  context.throwIfCancelled();
  if (std::chrono::steady_clock::now() > deadline) throw Subprocess::TimeoutError{};
}

} // namespace

Subprocess::Subprocess(const platform::Command& command) {
  try {
    process_.start(command);
  } catch (const std::system_error& error) {
    throw InputError(translateMessage("process.not-started", {{"program", command.arguments[0]},
                                                              {"reason", error.code().message()}}));
  }
}

bool Subprocess::pollStreams(bool isWriting, Deadline deadline, const TaskContext& context) {
  throwIfCancelledOrExpired(deadline, context);
  const bool isWritable = process_.pollStreams(isWriting, outputBuffer_);
  if (outputBuffer_.size() > maxOutputBytes)
    throw InputError(translateMessage("process.output-too-large"));
  return isWritable;
}

void Subprocess::write(std::string_view bytes, Deadline deadline, const TaskContext& context) {
  while (!bytes.empty() && process_.isInputOpen())
    if (pollStreams(true, deadline, context)) bytes.remove_prefix(process_.sendInput(bytes));
}

std::optional<std::string> Subprocess::readLine(Deadline deadline, const TaskContext& context) {
  std::size_t end = outputBuffer_.find('\n');
  while (end == std::string::npos && process_.isOutputOpen()) {
    const std::size_t searchedBytes = outputBuffer_.size();
    pollStreams(false, deadline, context);
    end = outputBuffer_.find('\n', searchedBytes);
  }
  if (outputBuffer_.empty()) return std::nullopt;
  std::string line = outputBuffer_.substr(0, end);
  outputBuffer_.erase(0, line.size() + 1);
  return line;
}

platform::ExitStatus Subprocess::waitForExit(Deadline deadline, const TaskContext& context) {
  closeInput();
  while (!process_.tryReap()) {
    if (process_.isOutputOpen() || process_.isErrorOutputOpen()) {
      pollStreams(false, deadline, context);
    } else {
      throwIfCancelledOrExpired(deadline, context);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }
  while (process_.isErrorOutputOpen()) pollStreams(false, deadline, context);
  return process_.exitStatus();
}

} // namespace rafter::inline base
