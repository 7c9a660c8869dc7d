#include "core/run/compiler.h"

#include "core/base/message.h"
#include "core/kernel/toolchain.h"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace rafter::inline run {
namespace {

enum class CompilerFamily : std::uint8_t { Gcc, Clang, Other };

struct CompilerInfo {
  std::string path;
  std::string program; // its name in messages
  CompilerFamily family = CompilerFamily::Other;
};

CompilerInfo findCompiler(const CompileRequest& request, const TemporaryDirectory& directory,
                          const TaskContext& context) {
  const std::string& requested = request.settings.compiler;
  const auto path = findCompilerProgram(requested, request.language);
  if (!path && !requested.empty())
    throw InputError(translateMessage("run.program-not-installed", {{"program", requested}}),
                     translateMessage("run.compiler-not-installed-hint"));
  if (!path && request.language == Language::Fortran)
    throw InputError(translateMessage("run.no-gfortran"), translateMessage("run.no-gfortran-hint"));
  if (!path)
    throw InputError(
        translateMessage("run.no-compiler",
                         {{"language", request.language == Language::Cpp ? "C++" : "C"}}),
        translateMessage("run.no-compiler-hint"));
  CompilerInfo compiler{.path = path->string(), .program = path->filename().string()};
  const std::string version =
      runTool({compiler.path, "--version"}, directory, context).standardOutput;
  if (version.contains("Free Software Foundation")) compiler.family = CompilerFamily::Gcc;
  if (version.contains("clang")) compiler.family = CompilerFamily::Clang;
  return compiler;
}

// The loops are timed in the order that was analysed, and as loops rather than calls of memcpy.
// A short loop that happens to straddle a line of code can take twice as long, so they are aligned.
// The parser accepts code for which new compilers have turned a warning into an error, so they
// must.
std::vector<std::string> getFamilyArguments(CompilerFamily family) {
  if (family == CompilerFamily::Gcc)
    return {"-falign-loops=64",
            "-fno-loop-interchange",
            "-fno-loop-unroll-and-jam",
            "-fno-tree-loop-distribute-patterns",
            "-fpermissive",
            "-Wno-narrowing"};
  if (family == CompilerFamily::Clang)
    return {"-falign-loops=64",    "-fno-builtin-memcpy",    "-fno-builtin-memmove",
            "-fno-builtin-memset", "-fno-caret-diagnostics", "-Wno-everything"};
  return {};
}

// Of a message that starts "kernel:12:3:"; 0 for any other.
int parseKernelLine(std::string_view message) {
  const std::string start = std::string(kernelFileName) + ":";
  int line = 0;
  if (message.starts_with(start))
    std::from_chars(message.data() + start.size(), message.data() + message.size(), line);
  return line;
}

[[noreturn]] void throwCompileError(const CompilerInfo& compiler,
                                    const platform::ExitStatus& exitStatus) {
  std::istringstream text(exitStatus.standardError);
  for (std::string message; std::getline(text, message);) {
    if (message.find("undefined reference") != std::string::npos)
      throw InputError(translateMessage("run.link-error",
                                        {{"reason", message.substr(message.find("undefined"))}}),
                       translateMessage("run.link-error-hint"));
    if (message.find("omp.h") != std::string::npos || message.find("-lomp") != std::string::npos ||
        message.find("libomp") != std::string::npos)
      throw InputError(translateMessage("run.no-openmp", {{"compiler", compiler.program}}),
                       translateMessage("run.no-openmp-hint"));
    const std::size_t error = std::min(message.find("error: "), message.find("Error: "));
    if (error == std::string::npos) continue;
    const int line = parseKernelLine(message);
    throw InputError(
        translateMessage("run.compile-error", {{"compiler", compiler.program},
                                               {"reason", message.substr(error + 7, 500)}}),
        line > 0 ? "" : translateMessage("run.compile-error-hint"),
        {.line = line, .column = line > 0 ? 1 : 0});
  }
  throw InputError(translateMessage("run.compile-failed", {{"compiler", compiler.program}}),
                   exitStatus.standardError.substr(0, 500));
}

} // namespace

CompiledLibrary compileLibrary(const CompileRequest& request, const TemporaryDirectory& directory,
                               const TaskContext& context) {
  const CompilerInfo compiler = findCompiler(request, directory, context);
  const bool isCpp = request.language == Language::Cpp;
  CompiledLibrary library{.path = directory.path() / "kernel.so"};
  // What the kernel never calls, such as the file's own main, is dropped with all that it needs.
  const char* cLanguage = isCpp ? "c++" : "c";
  BuildCommand command{
      .leadingArguments = {compiler.path, "-shared", "-fPIC", "-fvisibility=hidden",
                           "-ffunction-sections", "-Wl,--gc-sections", "-Wl,-z,defs", "-w"},
      .source = {"-x", request.language == Language::Fortran ? "f95-cpp-input" : cLanguage,
                 request.file.string(), "-x", "none"},
      .flags = request.settings.flags,
      .linkerInputs = request.linkerInputs,
      .isClang = compiler.family == CompilerFamily::Clang};
  command.leadingArguments.append_range(getFamilyArguments(compiler.family));
  command.leadingArguments.append_range(request.arguments);
  command.linkerInputs.emplace_back("-lm");
  if (isCpp) command.linkerInputs.emplace_back("-lstdc++");

  std::error_code ignored;
  std::filesystem::remove(library.path, ignored); // of an earlier build
  const std::optional<AssemblyTarget> target = getHostAssemblyTarget();
  if (compiler.family == CompilerFamily::Other) {
    library.inspectionFailure = InspectionFailure::UnsupportedCompiler;
  } else if (!target) {
    library.inspectionFailure = InspectionFailure::UnsupportedProcessor;
  } else if (request.countsBlocks) {
    auto counting = buildThroughAssembly(command, *target, library.path, directory, context);
    if (counting)
      library.counting = std::move(*counting);
    else
      library.inspectionFailureDetail = counting.error();
  }
  if (std::filesystem::exists(library.path)) return library;
  // In one step, which also gives the message if the kernel has an error.
  const platform::ExitStatus exitStatus =
      runTool(command.formatArguments(library.path), directory, context).exitStatus;
  if (exitStatus.exitCode != 0 || !std::filesystem::exists(library.path))
    throwCompileError(compiler, exitStatus);
  return library;
}

} // namespace rafter::inline run
