#include "core/workspace/parser.h"

#include "core/base/files.h"
#include "core/base/locale.h"
#include "core/base/message.h"
#include "core/base/subprocess.h"
#include "core/kernel/kernel_json.h"

#include <utility>

namespace rafter::inline workspace {

struct Parser::ParserState {
  using Clock = std::chrono::steady_clock;

  std::filesystem::path program;
  std::chrono::milliseconds timeout;
  std::optional<Subprocess> subprocess;
  std::optional<Clock::time_point> pendingRequestTime;

  void start() {
    pendingRequestTime.reset();
    subprocess.reset();
    subprocess.emplace(platform::Command{.arguments = {program.string()}});
  }

  // Waits briefly for the response to a cancelled request, since the process caches the parsed
  // headers.
  void discardStaleResponse(const TaskContext& context) {
    try {
      const auto drainTimeout =
          std::min<std::chrono::milliseconds>(timeout, std::chrono::seconds(2));
      const auto deadline = std::max(*pendingRequestTime + drainTimeout,
                                     Clock::now() + std::chrono::milliseconds(50));
      if (!subprocess->readLine(deadline, context)) subprocess.reset();
    } catch (const Subprocess::TimeoutError&) {
      subprocess.reset();
    }
    pendingRequestTime.reset();
  }

  // Null if the process died.
  std::optional<std::string> sendRequest(const std::string& request, const TaskContext& context) {
    if (subprocess && pendingRequestTime) discardStaleResponse(context);
    if (!subprocess) start();
    pendingRequestTime = Clock::now();
    const auto deadline = *pendingRequestTime + timeout;
    subprocess->write(request, deadline); // not cancellable, so a request is never partly written
    auto response = subprocess->readLine(deadline, context);
    pendingRequestTime.reset();
    if (!response) subprocess.reset();
    return response;
  }

  ParseResult parse(const KernelSource& source, const CompilerOptions& options,
                    const TaskContext& context) {
    if (source.text.size() > maxSourceBytes)
      throw InputError(translateMessage("parser.source-too-large", {{"bytes", source.text.size()}}),
                       translateMessage("parser.source-too-large-hint"));
    Json json = source;
    json["compiler_options"] = options;
    json["locale"] = getLocaleId();
    const std::string request = serializeJson(json, -1) + "\n";
    const bool hadResponded = std::exchange(hasResponded, false);
    try {
      const auto requestTime = Clock::now();
      auto response = sendRequest(request, context);
      const bool diedWhileIdle =
          hadResponded && Clock::now() - requestTime < std::chrono::milliseconds(100);
      if (!response && diedWhileIdle) response = sendRequest(request, context);
      hasResponded = response.has_value();
      if (response) return parseJson(*response, program.string(), 4000).get<ParseResult>();
    } catch (const Subprocess::TimeoutError&) {
      subprocess.reset();
      throw InputError(translateMessage("parser.timeout", {{"seconds", timeout.count() / 1000.0}}),
                       translateMessage("parser.timeout-hint"));
    }
    throw InputError(translateMessage("parser.crashed"), translateMessage("parser.crashed-hint"));
  }

  bool hasResponded = false;
};

Parser::Parser() : Parser(getProgramPath("rafter-parse"), std::chrono::seconds(10)) {}

Parser::Parser(std::filesystem::path program, std::chrono::milliseconds timeout)
    : state_(std::make_unique<ParserState>(std::move(program), timeout)) {
  try {
    state_->start();
  } catch (const InputError&) { // NOLINT(bugprone-empty-catch): parse tries again, and says why not
  }
}

Parser::~Parser() = default;

ParseResult Parser::parse(const KernelSource& source, const TaskContext& context,
                          const CompilerOptions& options) {
  context.throwIfCancelled();
  try {
    return state_->parse(source, options, context);
  } catch (const InputError& inputError) {
    ParseResult failed{.diagnostics = {inputError.diagnostic()}};
    failed.diagnostics[0].file = source.file;
    return failed;
  }
}

} // namespace rafter::inline workspace
