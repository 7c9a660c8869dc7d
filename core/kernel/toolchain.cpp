#include "core/kernel/toolchain.h"

#include "core/base/files.h"
#include "core/base/hash.h"
#include "core/base/json_codec.h"
#include "core/base/subprocess.h"
#include "core/platform/file_system.h"
#include "core/platform/host_info.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <ranges>
#include <sstream>

namespace rafter::inline kernel {
namespace {

struct ToolchainSchema : JsonSchema {
  static constexpr bool requiresAllKeys = true;

  static constexpr auto getFields(const Toolchain&) {
    return std::tuple{Field{"includeDirectories", &Toolchain::includeDirectories},
                      Field{"macros", &Toolchain::macros},
                      Field{"programStamps", &Toolchain::programStamps}};
  }
};

constexpr std::chrono::seconds toolchainQueryTimeout{5};
constexpr std::size_t maxToolchainCacheBytes = 4'000'000;

struct ToolchainCacheEntry {
  std::optional<Toolchain> toolchain;
  std::string stateDigest;
  bool isWrapper = true; // false if the program is itself the driver of GCC or Clang
};

// A wrapper such as mpicc may read any variable.
bool canAffectCompiler(std::string_view name, bool isWrapper) {
  if (isWrapper) return name != "PWD" && name != "OLDPWD" && name != "SHLVL" && name != "_";
  constexpr std::array prefixes{"GCC_", "CLANG_", "CCC_", "LD_", "SDKROOT"};
  return name.ends_with("PATH") ||
         std::ranges::any_of(prefixes, [&](const char* text) { return name.starts_with(text); });
}

// Hashes all that can change the compiler's answer, other than its command line. The boot id stands
// for the CPU, on which -march=native depends.
std::string computeStateDigest(const std::filesystem::path& program,
                               const ToolchainCacheEntry& entry) {
  std::vector<std::string> state{getFileSignature(program), platform::getBootId()};
  for (const std::string_view variable : platform::getEnvironment())
    if (canAffectCompiler(variable.substr(0, variable.find('=')), entry.isWrapper))
      state.push_back(std::to_string(std::hash<std::string_view>{}(variable)));
  std::ranges::sort(state); // shells differ in the order of the variables
  const std::optional<Toolchain>& toolchain = entry.toolchain;
  if (!toolchain) return computeHash(state);
  for (const std::string& path : std::views::keys(toolchain->programStamps))
    state.push_back(getFileSignature(path));
  // The parent directory changes when another version of the standard library is installed.
  for (const std::filesystem::path directory : toolchain->includeDirectories)
    for (const auto& path : {directory, directory.parent_path()}) {
      std::error_code error;
      state.push_back(
          std::to_string(std::filesystem::last_write_time(path, error).time_since_epoch().count()));
    }
  return computeHash(state);
}

// Returns the programs that the compiler names as its driver or front end.
std::vector<std::string> parseVerboseOutput(const std::string& output, Toolchain& toolchain) {
  std::vector<std::string> programs;
  std::istringstream lines(output);
  bool isInSearchList = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("#include <") || line.starts_with("End of search list")) {
      isInSearchList = line.starts_with('#');
    } else if (isInSearchList && line.starts_with(" /")) {
      std::error_code error;
      toolchain.includeDirectories.push_back(
          std::filesystem::weakly_canonical(line.substr(1), error));
    } else if (line.starts_with("COLLECT_GCC=/") || line.starts_with(" /") ||
               line.starts_with(" \"/")) {
      const std::size_t start = line.find('/');
      const std::string path = line.substr(start, line.find_first_of(" \"", start) - start);
      toolchain.programStamps[path] = getFileSignature(path);
      programs.push_back(path);
    }
  }
  return programs;
}

ToolchainCacheEntry runPreprocessor(const std::vector<std::string>& arguments) {
  Toolchain toolchain;
  for (const std::string& argument : arguments)
    if (const std::size_t start = argument.find('/'); start != std::string::npos)
      toolchain.programStamps[argument.substr(start)] = getFileSignature(argument.substr(start));
  try {
    const auto deadline = std::chrono::steady_clock::now() + toolchainQueryTimeout;
    Subprocess child(
        {.arguments = arguments, .workingDirectory = "/", .environment = {"LC_ALL=C"}});
    child.closeInput();
    constexpr std::string_view prefix = "#define ";
    while (const auto line = child.readLine(deadline)) {
      if (!line->starts_with(prefix)) continue;
      const std::size_t nameEnd = std::min(line->find_first_of(" (", prefix.size()), line->size());
      toolchain.macros[line->substr(prefix.size(), nameEnd - prefix.size())] =
          line->substr(nameEnd);
    }
    const platform::ExitStatus exitStatus = child.waitForExit(deadline);
    if (exitStatus.exitCode != 0 || toolchain.macros.empty()) return {};
    const auto isQueriedProgram = [&](const std::string& path) {
      std::error_code error;
      return std::filesystem::equivalent(path, arguments[0], error);
    };
    const bool isWrapper = std::ranges::none_of(
        parseVerboseOutput(exitStatus.standardError, toolchain), isQueriedProgram);
    return {.toolchain = std::move(toolchain), .isWrapper = isWrapper};
  } catch (const Subprocess::TimeoutError&) {
    return {};
  } catch (const InputError&) {
    return {};
  }
}

std::vector<std::string> buildQueryCommand(const std::filesystem::path& program, Language language,
                                           const std::vector<std::string>& flags) {
  std::vector<std::string> arguments{program.string(), "-fPIC"};
  for (std::size_t i = 0; i < flags.size(); ++i) { // without the flags that write files
    const std::string& flag = flags[i];
    if (flag == "-o" || flag == "-MF" || flag == "-MT" || flag == "-MQ")
      ++i;
    else if (!flag.starts_with("-M") && !flag.starts_with("-o") && !flag.contains("-save-temps"))
      arguments.push_back(flag);
  }
  arguments.insert(arguments.end(),
                   {"-E", "-dM", "-v", "-x", language == Language::Cpp ? "c++" : "c", "-"});
  return arguments;
}

// Returns an empty path if the user has no cache directory.
std::filesystem::path getToolchainCachePath(const std::string& key) {
  std::filesystem::path directory = platform::getEnvironmentVariable("XDG_CACHE_HOME");
  if (!directory.is_absolute())
    directory = std::filesystem::path(platform::getEnvironmentVariable("HOME")) / ".cache";
  return directory.is_absolute() ? directory / "rafter" / "compilers" / (key + ".json") : "";
}

ToolchainCacheEntry loadToolchainCacheEntry(const std::filesystem::path& path) {
  try {
    const Json json = parseJson(readFile(path, maxToolchainCacheBytes), path.string());
    Toolchain toolchain;
    ToolchainSchema schema;
    decodeJson(json.at("toolchain"), toolchain, schema);
    return {std::move(toolchain), json.at("state").get<std::string>(),
            json.at("isWrapper").get<bool>()};
  } catch (const std::exception&) {
    return {}; // an absent or corrupt file is a cache miss
  }
}

void saveToolchainCacheEntry(const std::filesystem::path& path, const ToolchainCacheEntry& entry) {
  if (path.empty() || !entry.toolchain) return;
  try {
    createDirectories(path.parent_path());
    ToolchainSchema schema;
    writeFile(path, serializeJson({{"toolchain", encodeJson(*entry.toolchain, schema)},
                                   {"state", entry.stateDigest},
                                   {"isWrapper", entry.isWrapper}},
                                  -1));
  } catch (const InputError&) { // NOLINT(bugprone-empty-catch): the cache in memory still works
  }
}

} // namespace

std::optional<std::filesystem::path> findCompilerProgram(const std::string& compiler,
                                                         Language language) {
  if (!compiler.empty()) return platform::findProgram(compiler);
  if (language == Language::Fortran) return platform::findProgram("gfortran");
  const bool isCpp = language == Language::Cpp;
  for (const char* name :
       {isCpp ? "c++" : "cc", isCpp ? "g++" : "gcc", isCpp ? "clang++" : "clang"})
    if (auto path = platform::findProgram(name)) return path;
  return std::nullopt;
}

std::optional<Toolchain> queryToolchain(const std::filesystem::path& program, Language language,
                                        const std::vector<std::string>& flags) {
  static std::mutex mutex;
  static std::map<std::string, ToolchainCacheEntry> entries;
  const std::vector<std::string> command = buildQueryCommand(program, language, flags);
  const std::string key = computeHash(command);
  const std::scoped_lock lock(mutex);
  ToolchainCacheEntry& entry = entries[key];
  const auto isValid = [&] { return entry.stateDigest == computeStateDigest(program, entry); };
  if (isValid()) return entry.toolchain;
  const std::filesystem::path cachePath = getToolchainCachePath(key);
  entry = loadToolchainCacheEntry(cachePath);
  if (isValid()) return entry.toolchain;
  entry = runPreprocessor(command);
  entry.stateDigest = computeStateDigest(program, entry);
  saveToolchainCacheEntry(cachePath, entry);
  return entry.toolchain;
}

} // namespace rafter::inline kernel
