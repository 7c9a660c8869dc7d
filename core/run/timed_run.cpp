#include "core/run/timed_run.h"

#include "core/assembly/hot_loop.h"
#include "core/base/message.h"
#include "core/document/run_settings.h"
#include "core/kernel/lexer.h"
#include "core/kernel/thread_teams.h"
#include "core/kernel/traversal.h"
#include "core/platform/resources.h"
#include "core/run/bench_call.h"
#include "core/run/compiler.h"
#include "core/run/cuda_source.h"
#include "core/run/data_plan.h"
#include "core/run/device_launch.h"
#include "core/run/fortran_harness.h"
#include "core/run/harness.h"
#include "core/run/parallelization.h"
#include "core/run/python_run.h"

#include <algorithm>
#include <format>

namespace rafter::inline run {
namespace {

// Deep enough that a header called "../../common/util.h" is still inside the temporary directory.
const std::filesystem::path sourceDirectory = "a/b/c/d/source";
const std::filesystem::path fallbackDirectory = "fallback";

void writeHeaders(const EditedSource& source, const TemporaryDirectory& directory) {
  for (const auto& [name, text] : source.headers)
    if (!std::filesystem::path(name).has_root_path()) directory.write(sourceDirectory / name, text);
}

// Selected lines need no header that the analysis did without, so an empty file stands in for one
// that is missing. The compiler looks here last.
void writeFallbackHeaders(std::string_view source, const TemporaryDirectory& directory) {
  for (const Token& token : tokenize(source)) {
    const std::size_t begin = token.text.find_first_of("<\"") + 1;
    const std::string_view name =
        token.text.substr(begin, token.text.find_first_of(">\"", begin) - begin);
    if (token.isDirective("include") && begin > 0 && !name.empty() && name != "omp.h" &&
        !name.starts_with('/') && !name.contains("..") && !name.ends_with('/'))
      directory.write(fallbackDirectory / name, "");
  }
}

std::string prependLineDirective(const EditedSource& source) {
  return std::format("#line 1 \"{}\"\n{}\n", kernelFileName, source.text);
}

std::vector<std::string> buildCompilerArguments(const LoopNest& nest, const TimedCall& call,
                                                bool parallel) {
  std::vector<std::string> arguments{"-I", sourceDirectory.string()};
  if (nest.lines) arguments.push_back("-idirafter" + fallbackDirectory.string());
  arguments.append_range(nest.languageFlags);
  // A pragma's `simd` counts even on one core.
  arguments.emplace_back(parallel ? "-fopenmp" : "-fopenmp-simd");
#ifdef __x86_64__
  std::uint64_t staticBytes = call.stackBytes;
  for (const DataBuffer& buffer : call.buffers)
    staticBytes += buffer.isInLibrary ? buffer.bytes : 0;
  if (staticBytes > 1U << 30U) arguments.emplace_back("-mcmodel=medium");
#endif
  return arguments;
}

void writeCSources(const LoopNest& nest, const SizeValues& sizes, std::vector<SourceEdit> edits,
                   TimedCall& call, const CompileRequest& compilation,
                   const TemporaryDirectory& directory) {
  edits.append_range(makeSizeEdits(nest, sizes));
  edits.push_back(makeKeepAliveEdit(nest));
  const EditedSource source = applySourceEdits(nest, std::move(edits));
  const Harness harness = generateHarness(nest, sizes);
  writeHeaders(source, directory);
  if (nest.lines) {
    writeFallbackHeaders(source.text, directory);
    for (const auto& header : source.headers) writeFallbackHeaders(header.second, directory);
  }
  directory.write(compilation.file, prependLineDirective(source) + harness.text);
  call.sizes = harness.sizes;
}

void buildLibrary(TimedCall& call, CompiledLibrary& library, const LoopNest& nest,
                  const RunRequest& request, std::vector<SourceEdit> edits,
                  const std::vector<SourceEdit>& instrumentation,
                  const TemporaryDirectory& directory, const TaskContext& context) {
  const bool parallel = request.threads > 1 && (!edits.empty() || hasOpenMpLoop(nest));
  edits.append_range(instrumentation);
  CompileRequest compilation{
      .file = sourceDirectory / "rafter-kernel",
      .language = nest.language,
      .arguments = buildCompilerArguments(nest, call, parallel || nest.dependsOnTeamSize),
      .settings = request.settings,
      .countsBlocks = instrumentation.empty()};
  if (nest.language == Language::Fortran) {
    writeHeaders({.headers = nest.wrappedHeaders}, directory);
    writeFortranSources(nest, request.sizes, call, compilation, directory);
  } else {
    writeCSources(nest, request.sizes, std::move(edits), call, compilation, directory);
  }
  library = compileLibrary(compilation, directory, context);
  call.library = library.path.string();
}

// Returns the threads that the library is to be given.
int prepareCpuRun(TimedCall& call, CompiledLibrary& library, KernelTiming& timing,
                  const LoopNest& nest, const RunRequest& request,
                  const std::vector<SourceEdit>& instrumentation,
                  const TemporaryDirectory& directory, const TaskContext& context) {
  const bool hasPragma = hasOpenMpLoop(nest);
  const bool needsPragma = !hasPragma && request.threads > 1 && hasOpenMpFlag(request.settings);
  if (needsPragma && nest.language == Language::Fortran) {
    timing.notes = {makeMessage("run.fortran-serial")};
  } else if (needsPragma) {
    const ParallelizationResult parallelization = parallelizeLoops(nest, request.sizes);
    timing.notes = {parallelization.note};
    try {
      if (!parallelization.pragmas.empty()) {
        buildLibrary(call, library, nest, request, parallelization.pragmas, instrumentation,
                     directory, context);
        return request.threads;
      }
    } catch (const InputError&) { // any other error recurs without the pragmas
      timing.notes = {makeMessage("run.noncanonical-loop")};
    }
  }
  buildLibrary(call, library, nest, request, {}, instrumentation, directory, context);
  return hasPragma ? request.threads : 1;
}

TimedCall makeTimedCall(const LoopNest& nest, const RunRequest& request) {
  TimedCall call{.buffers = planBuffers(nest, request.sizes, request.indexBand),
                 .seconds = request.samplingSeconds};
  for (std::size_t i = 0; i < nest.arrays.size(); ++i) {
    const Array& array = nest.arrays[i];
    DataBuffer& buffer = call.buffers[i];
    buffer.isInLibrary = array.storageKind == Array::StorageKind::Inline;
    if (array.storageKind != Array::StorageKind::KernelAllocated) continue;
    call.stackBytes += buffer.bytes;
    buffer = {.name = array.name};
  }
  return call;
}

// Sets the work of the timed call. `runInstrumented` is called only if data decide that work.
void recordExecutedWork(KernelTiming& timing, const WorkCountingPlan& plan, Language language,
                        const std::function<CallTiming()>& runInstrumented) {
  CallTiming counted;
  Message failure = makeMessage("run.flops-hidden");
  if (language != Language::C && language != Language::Cpp) {
    failure = makeMessage("run.flops-not-instrumented",
                          {{"language", getEnumName(language).displayName}});
  } else if (plan.getCounterCount() > 0) {
    try {
      counted = runInstrumented();
      if (plan.canCountFlops()) failure = makeMessage("run.flops-vary");
    } catch (const InputError& inputError) {
      failure = makeMessage("run.flops-call-failed", {{"reason", inputError.diagnostic().message}});
    }
  }
  timing.work = plan.computeWork(counted.counters);
  if (plan.flopsDependOnData())
    timing.workOrigin = timing.work.flops ? WorkOrigin::Instrumentation : WorkOrigin::Unknown;
  if (!timing.work.flops) timing.notes.push_back(failure);
  if (plan.needsRefillEachCall()) timing.notes.push_back(makeMessage("run.refilled"));
}

// A size that data decide is no obstacle if it is an input of the timed code, and the run sets it.
void checkAssumedSizes(const LoopNest& nest) {
  for (std::size_t i = 0; i < nest.sizes.size() && !nest.setupParameters; ++i) {
    const Size& size = nest.sizes[i];
    const Expr symbol = makeSymbol(Expr::Kind::Size, static_cast<int>(i));
    if (size.origin != Size::Origin::Assumed || std::ranges::contains(nest.driver.values, symbol))
      continue;
    throw InputError(
        translateMessage("run.data-trip-count", {{"name", size.name}}),
        nest.language == Language::Python || nest.language == Language::Fortran
            ? translateMessage("run.data-trip-count-hint")
            : translateMessage("run.data-trip-count-setup-hint", {{"name", size.name}}));
  }
}

bool hasThreadedPythonLoop(const LoopNest& nest) {
  bool isFound = false;
  forEachNode(nest.body, [&](const Node& node, const IterationDomain&) {
    const auto* loop = std::get_if<Loop>(&node);
    isFound |= loop != nullptr && (loop->runtime == LoopRuntime::Compiled ||
                                   loop->runtime == LoopRuntime::ThreadedLibrary);
  });
  return isFound;
}

} // namespace

bool runsInParallel(const LoopNest& nest, const RunSettings& settings) {
  if (nest.language == Language::Python) return hasThreadedPythonLoop(nest);
  return settings.device.empty() && (hasOpenMpLoop(nest) || hasOpenMpFlag(settings));
}

void checkRunnable(const LoopNest& nest, const RunSettings& settings) {
  if (nest.driver.rejection) throw InputError(*nest.driver.rejection);
  if (nest.language == Language::Python && settings.flags != RunSettings{}.flags)
    throw InputError(translateMessage("run.python-flags", {{"flags", joinFlags(settings.flags)}}),
                     translateMessage("run.python-flags-hint"));
  if (nest.language == Language::Cuda && nest.gridAxes.empty())
    throw InputError(translateMessage("run.not-global-function", {{"function", nest.function}}),
                     translateMessage("run.not-global-function-hint"));
  if (!isDeviceLanguage(nest.language) && !settings.device.empty())
    throw InputError(translateMessage("run.device-language",
                                      {{"device", settings.device},
                                       {"function", nest.function},
                                       {"language", getEnumName(nest.language).displayName}}),
                     translateMessage("run.device-language-hint"));
  checkAssumedSizes(nest);
}

double computeRequiredMemory(const LoopNest& nest, const SizeValues& sizes) {
  const std::vector<ArrayShape> shapes = computeArrayShapes(nest, sizes);
  double bytes = 0;
  for (std::size_t i = 0; i < shapes.size(); ++i) // a container is a copy of its buffer
    bytes +=
        (nest.arrays[i].storageKind == Array::StorageKind::Container ? 2.0 : 1.0) * shapes[i].bytes;
  return bytes;
}

double getRunMemoryLimit() {
  return 0.8 * static_cast<double>(platform::getAvailableMemory());
}

void checkMemory(const LoopNest& nest, const SizeValues& sizes, const RunSettings& settings) {
  if (!settings.device.empty() || computeRequiredMemory(nest, sizes) <= getRunMemoryLimit()) return;
  throw InputError(
      translateMessage("run.exceeds-memory-limit", {{"bytes", computeRequiredMemory(nest, sizes)},
                                                    {"limit", getRunMemoryLimit()}}),
      translateMessage("hint.smaller-sizes"));
}

TimedCall planDeviceCall(const LoopNest& nest, const RunRequest& request,
                         const TemporaryDirectory& directory) {
  TimedCall call = makeTimedCall(nest, request);
  EditedSource source = applySourceEdits(nest, makeSizeEdits(nest, request.sizes));
  call.device = request.settings.device;
  call.expectedSeconds = request.expectedSeconds;
  // The default flags are a C compiler's, and a device's compiler optimizes by default.
  std::vector<std::string> flags;
  if (!source.headers.empty()) flags.push_back("-I" + sourceDirectory.string());
  if (request.settings.flags != RunSettings{}.flags) flags.append_range(request.settings.flags);
  if (nest.language == Language::Cuda) {
    source = extractDeviceCode(source, {nest.function, "setup"});
    source.text += "\n" + formatUsingDirectives(source);
    call.api = DeviceApi::Cuda;
    call.source = getDeviceCodePrelude();
    call.cudaOptions = {"-std=c++20", "-default-device"};
    call.cudaOptions.append_range(flags);
  } else {
    call.options = joinFlags(flags);
  }
  call.source += prependLineDirective(source);
  writeHeaders(source, directory);
  planLaunches(call, nest, request.sizes);
  return call;
}

KernelTiming timeKernel(const LoopNest& nest, const RunRequest& request,
                        const TaskContext& context) {
  const TemporaryDirectory directory;
  const bool isOnDevice = isDeviceLanguage(nest.language);
  TimedCall call =
      isOnDevice ? planDeviceCall(nest, request, directory) : makeTimedCall(nest, request);
  const WorkCountingPlan countingPlan(nest, request.sizes);
  call.refillEachCall = countingPlan.needsRefillEachCall();
  call.events = request.events;
  KernelTiming timing;
  CompiledLibrary library;
  const bool isPython = nest.language == Language::Python;
  const int threads = isOnDevice || isPython ? 1
                                             : prepareCpuRun(call, library, timing, nest, request,
                                                             {}, directory, context);
  context.reportProgress(0.4);
  BenchThreads benchThreads{.coreCount = threads};
  if (nest.dependsOnTeamSize)
    benchThreads.teamSize = getDefaultTeamSize(nest, request.sizes).value_or(threads);
  const CallTiming callTiming =
      isPython ? timeInPython(nest, call, request, directory, context)
               : timeInBenchProcess(call, benchThreads, request.timeoutSeconds, directory, context);
  timing.seconds = callTiming.seconds;
  timing.spread = callTiming.spread;
  timing.threads =
      nest.dependsOnTeamSize ? std::min(callTiming.threads, threads) : callTiming.threads;
  timing.wasPreempted = callTiming.wasPreempted;
  if (callTiming.samples == 1) timing.notes.push_back(makeMessage("run.single-sample"));
  if (!callTiming.stayedNormal)
    timing.notes.push_back(nest.driver.plan.empty() ? makeMessage("run.abnormal-values-setup")
                                                    : makeMessage("run.abnormal-values"));

  timing.eventCounts = callTiming.eventCounts;
  if (!isOnDevice && !isPython) {
    timing.inspection =
        inspectCompiledCode(library, {call, callTiming, benchThreads, request.timeoutSeconds}, nest,
                            request.sizes, directory, context);
    timing.vectorized = isHotLoopVectorized(timing.inspection->code);
  }

  recordExecutedWork(timing, countingPlan, nest.language, [&] {
    call.counterCount = countingPlan.getCounterCount();
    call.fillingIndex = callTiming.fillingIndex;
    KernelTiming unused;
    prepareCpuRun(call, library, unused, nest, request, countingPlan.createSourceEdits(), directory,
                  context);
    return timeInBenchProcess(call, benchThreads, request.timeoutSeconds, directory, context);
  });
  return timing;
}

} // namespace rafter::inline run
