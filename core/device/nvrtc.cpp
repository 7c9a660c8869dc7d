#include "core/device/nvrtc.h"

#include "core/base/message.h"
#include "core/device/shared_library.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <memory>
#include <optional>

namespace rafter::inline device::nvrtc {
namespace {

constexpr int invalidOptionStatus = 5; // of nvrtcResult

std::vector<std::filesystem::path> listToolkitRoots() {
  std::vector<std::filesystem::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"})
    if (const char* value = std::getenv(variable); value != nullptr && *value == '/')
      roots.emplace_back(value);
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr"});
  return roots;
}

std::optional<SharedLibrary> openCompilerLibrary() {
  std::vector<std::filesystem::path> directories;
  for (const std::filesystem::path& root : listToolkitRoots())
    directories.insert(directories.end(), {root / "lib64", root / "lib"});
  directories.emplace_back(); // the loader's search path
  for (const std::filesystem::path& directory : directories)
    for (const char* name : {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"})
      if (const std::string path = (directory / name).string(); platform::loadSharedLibrary(path))
        return SharedLibrary(path);
  return std::nullopt;
}

const std::optional<SharedLibrary>& getCompilerLibrary() {
  static const std::optional<SharedLibrary> library = openCompilerLibrary();
  return library;
}

// The arguments must have exactly the types of the function's parameters.
template <typename... Arguments> int callCompiler(const char* name, Arguments... arguments) {
  const std::optional<SharedLibrary>& library = getCompilerLibrary();
  if (!library)
    throw InputError(translateMessage("device.no-nvrtc"), translateMessage("device.no-nvrtc-hint"));
  return library->function<int(Arguments...)>(name)(arguments...);
}

// NVRTC has no built-in copy of headers such as cuda_fp16.h.
std::vector<std::string> makeToolkitIncludeOptions() {
  for (const std::filesystem::path& root : listToolkitRoots())
    for (const char* subdirectory :
         {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"})
      if (std::error_code error; exists(root / subdirectory / "cuda_fp16.h", error))
        return {"-I" + (root / subdirectory).string(),
                "-I" + (root / subdirectory / "cccl").string()};
  return {};
}

int selectSupportedArchitecture(int requested) {
  int count = 0;
  callCompiler("nvrtcGetNumSupportedArchs", &count);
  std::vector<int> supported(count); // ascending
  callCompiler("nvrtcGetSupportedArchs", supported.data());
  const auto above = std::ranges::upper_bound(supported, requested);
  if (above == supported.begin())
    throw InputError(translateMessage("device.nvrtc-architecture",
                                      {{"major", requested / 10}, {"minor", requested % 10}}),
                     translateMessage("device.nvrtc-architecture-hint"));
  return *std::prev(above);
}

// `getter` is the name of a function that has a companion whose name ends in Size.
std::string readProgramOutput(void* program, const std::string& getter) {
  std::size_t bytes = 0;
  callCompiler((getter + "Size").c_str(), program, &bytes);
  std::string output(bytes, '\0');
  callCompiler(getter.c_str(), program, output.data());
  return output;
}

} // namespace

bool isInstalled() {
  return getCompilerLibrary().has_value();
}

CompiledProgram compileProgram(const CompileJob& job) {
  const int architecture = selectSupportedArchitecture(job.architecture);
  const bool isNative = architecture == job.architecture;
  std::vector<std::string> options = job.options;
  std::ranges::move(makeToolkitIncludeOptions(), std::back_inserter(options));
  options.push_back(std::format("-arch={}_{}", isNative ? "sm" : "compute", architecture));
  std::vector<const char*> optionPointers(options.size());
  std::ranges::transform(options, optionPointers.begin(),
                         [](const std::string& option) { return option.c_str(); });

  void* program = nullptr;
  const char* const* noHeaders = nullptr;
  if (const int status = callCompiler("nvrtcCreateProgram", &program, job.source.c_str(),
                                      "kernel.cu", 0, noHeaders, noHeaders))
    throw InputError(translateMessage("device.nvrtc-unreadable", {{"status", status}}));
  const std::shared_ptr<void> owner(program,
                                    [](void* old) { callCompiler("nvrtcDestroyProgram", &old); });
  for (const std::string& name : job.names)
    callCompiler("nvrtcAddNameExpression", program, ("&" + name).c_str());
  if (const int status =
          callCompiler("nvrtcCompileProgram", program, static_cast<int>(optionPointers.size()),
                       static_cast<const char* const*>(optionPointers.data()))) {
    const std::string log = readProgramOutput(program, "nvrtcGetProgramLog");
    throw InputError(status == invalidOptionStatus ? translateMessage("device.nvrtc-flags")
                                                   : translateMessage("device.nvrtc-compile-error"),
                     log.substr(0, std::min<std::size_t>(log.find('\0'), 2000)));
  }

  CompiledProgram compiled{readProgramOutput(program, isNative ? "nvrtcGetCUBIN" : "nvrtcGetPTX")};
  for (const std::string& name : job.names) {
    const char* symbol = nullptr;
    if (callCompiler("nvrtcGetLoweredName", program, ("&" + name).c_str(), &symbol) != 0)
      throw InputError(translateMessage("device.nvrtc-no-symbol", {{"name", name}}));
    compiled.symbols[name] = symbol;
  }
  return compiled;
}

} // namespace rafter::inline device::nvrtc
