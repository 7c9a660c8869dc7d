#include "core/run/python_run.h"

#include "core/base/files.h"
#include "core/base/message.h"
#include "core/device/sampling.h"
#include "core/platform/file_system.h"
#include "core/platform/resources.h"
#include "core/run/bench_call.h"
#include "core/symbolic/evaluate.h"

#include <algorithm>
#include <format>
#include <span>

namespace rafter::inline run {
namespace {

std::string findInterpreter(const std::string& requested) {
  if (const auto path = platform::findProgram(requested.empty() ? "python3" : requested))
    return path->string();
  if (requested.empty())
    throw InputError(translateMessage("run.no-python"), translateMessage("run.no-python-hint"));
  throw InputError(translateMessage("run.program-not-installed", {{"program", requested}}),
                   translateMessage("run.python-not-installed-hint"));
}

platform::Command makeInterpreterCommand(const RunRequest& request,
                                         const TemporaryDirectory& directory) {
  platform::Command command{.arguments = {findInterpreter(request.settings.compiler), "-B",
                                          (getResourcePath("run") / "time_kernel.py").string()},
                            .workingDirectory = directory.path(),
                            .environment = {"TMPDIR=" + directory.path().string(),
                                            "JAX_PLATFORMS=cpu",
                                            "JAX_CPU_ENABLE_ASYNC_DISPATCH=false"},
                            .memoryLimit = platform::getAvailableMemory() / 10 * 9};
  for (const char* variable : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS",
                               "NUMBA_NUM_THREADS", "NPROC"}) // the last is XLA's
    command.environment.push_back(std::format("{}={}", variable, request.threads));
  return command;
}

// The script repeats a data file until its array is full, so a short one is enough unless a value
// depends on its position.
std::string generateDataFile(const DataBuffer& buffer, std::size_t bufferIndex,
                             const InitPattern& pattern) {
  const bool dependsOnPosition =
      (pattern.dominantDiagonal && buffer.squareSide > 0) ||
      std::ranges::contains(buffer.fields, DataField::Kind::Index, &DataField::kind);
  const std::uint64_t periodBytes = patternPeriod * static_cast<std::uint64_t>(buffer.elementBytes);
  std::string bytes(dependsOnPosition ? buffer.bytes : std::min(buffer.bytes, periodBytes), '\0');
  initializeChunk(std::as_writable_bytes(std::span(bytes)), 0, buffer, bufferIndex, pattern);
  return bytes;
}

[[noreturn]] void throwPythonError(const Json& error, const std::string& interpreter) {
  const auto kind = error.at("kind").get<std::string>(), text = error.at("text").get<std::string>();
  const int line = error.at("line").get<int>();
  const SourceRange range{.line = line, .column = line > 0 ? 1 : 0};
  if (kind == "module")
    throw InputError(
        translateMessage("run.no-module", {{"interpreter", interpreter}, {"module", text}}),
        translateMessage("run.no-module-hint", {{"module", text}}), range);
  if (kind == "size")
    throw InputError(translateMessage("run.size-not-literal"),
                     translateMessage("run.size-not-literal-hint"), range);
  if (kind == "memory")
    throw InputError(translateMessage("run.out-of-memory"), translateMessage("hint.smaller-sizes"));
  throw InputError(translateMessage("run.python-exception", {{"exception", text}}),
                   translateMessage("run.python-exception-hint"), range);
}

class PythonTarget : public BenchmarkTarget {
public:
  PythonTarget(const LoopNest& nest, const TimedCall& call, const RunRequest& request,
               const TemporaryDirectory& directory, const TaskContext& context)
      : driver_(nest.driver), call_(call), directory_(directory), context_(context),
        deadline_(computeRunDeadline(request.timeoutSeconds)), maxThreads_(request.threads),
        command_(makeInterpreterCommand(request, directory)), process_(command_) {
    directory.write("kernel.py", nest.wrappedSource); // Numba reads a function's file
    const std::vector<ArrayShape> shapes = computeArrayShapes(nest, request.sizes);
    Json arrays = Json::array(), values = Json::array();
    for (const int array : driver_.arrays)
      arrays.push_back(array < 0 ? Json()
                                 : Json{{"extents", shapes[array].extents},
                                        {"isWritten", call.buffers[array].isWritten}});
    for (const Expr& value : driver_.values) values.push_back(evaluateExpr(value, request.sizes));
    sendRequest({{"source", nest.wrappedSource},
                 {"plan", Json::parse(driver_.plan)},
                 {"values", values},
                 {"arrays", arrays}});
  }

  void initializeData(const InitPattern& pattern, bool isRefill) override {
    for (std::size_t i = 0; i < driver_.arrays.size() && !isRefill; ++i)
      if (const int array = driver_.arrays[i]; array >= 0)
        directory_.write(std::format("data{}", i),
                         generateDataFile(call_.buffers[array], i, pattern));
    sendRequest({{"scalar", pattern.scalar}, {"isRefill", isRefill}});
    isNormal_ = true;
  }

  // As in a compiled kernel, the time that a single thread waits for its CPU is left out.
  double timeCalls(std::uint64_t calls) override {
    const Json response = sendRequest({{"calls", calls}});
    const double wall = response.at("wall").get<double>(),
                 allThreads = response.at("allThreads").get<double>();
    wallSeconds_ += wall;
    allThreadsSeconds_ += allThreads;
    mainThreadSeconds_ += response.at("mainThread").get<double>();
    isNormal_ &= response.at("isNormal").get<bool>();
    return countActiveThreads() == 1 && allThreads > 0 ? std::min(wall, allThreads) : wall;
  }

  bool areValuesNormal() override { return isNormal_; }

  // A library decides for itself whether a call is worth its threads.
  int countActiveThreads() const {
    return allThreadsSeconds_ > 1.25 * mainThreadSeconds_ ? maxThreads_ : 1;
  }

  bool wasDisturbed() const { return allThreadsSeconds_ < 0.8 * wallSeconds_; }

private:
  Json sendRequest(const Json& request) {
    process_.write(serializeJson(request, -1) + '\n', deadline_, context_);
    Json response =
        Json::parse(process_.readLine(deadline_, context_).value_or(""), nullptr, false);
    if (!response.is_object()) throwForExitStatus(process_.waitForExit(deadline_, context_));
    if (response.contains("error")) throwPythonError(response["error"], command_.arguments[0]);
    return response;
  }

  const RunDriver& driver_;
  const TimedCall& call_;
  const TemporaryDirectory& directory_;
  const TaskContext& context_;
  Subprocess::Deadline deadline_;
  int maxThreads_;
  platform::Command command_;
  Subprocess process_;
  double wallSeconds_ = 0;
  double allThreadsSeconds_ = 0;
  double mainThreadSeconds_ = 0;
  bool isNormal_ = true;
};

} // namespace

CallTiming timeInPython(const LoopNest& nest, const TimedCall& call, const RunRequest& request,
                        const TemporaryDirectory& directory, const TaskContext& context) {
  try {
    PythonTarget target(nest, call, request, directory, context);
    CallTiming timing = sampleCalls(target, call.seconds, call.refillEachCall);
    timing.threads = target.countActiveThreads();
    timing.wasPreempted = target.wasDisturbed();
    return timing;
  } catch (const Subprocess::TimeoutError&) {
    throwRunTimeout(request.timeoutSeconds);
  }
}

} // namespace rafter::inline run
