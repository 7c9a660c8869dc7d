#include "core/frontend/clang/library.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/frontend/clang/types.h"
#include "core/platform/dynamic_loader.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>

static_assert(CINDEX_VERSION_MINOR >= 64, "Rafter needs libclang 17 or newer");

namespace rafter::frontend {
namespace {

// Clang's own stddef.h and opencl-c-base.h, which distributions put in different places.
std::string findBuiltInHeaders() {
  const std::string version = takeClangString(clang_getClangVersion());
  const std::size_t digits = version.find_first_of("0123456789", version.find("version"));
  const std::string major = version.substr(digits, version.find('.', digits) - digits);
  std::error_code ignored;
  const std::filesystem::path libraryDirectory =
      std::filesystem::canonical(platform::findDefiningLibrary("clang_getClangVersion"), ignored)
          .parent_path();
  for (const auto& libraries :
       {libraryDirectory, libraryDirectory / ".." / ("llvm-" + major) / "lib",
        libraryDirectory / "..", libraryDirectory / ".." / "lib"}) {
    const auto directory = (libraries / "clang" / major).lexically_normal();
    if (std::filesystem::exists(directory / "include" / "stddef.h", ignored))
      return directory.string();
  }
  throw InputError(translateMessage("syntax.no-clang-headers", {{"version", major}}),
                   translateMessage("syntax.no-clang-headers-hint", {{"version", major}}));
}

class TranslationUnitPool {
public:
  TranslationUnitPool() {
    CXIndexOptions options{};
    options.Size = sizeof options;
    options.ExcludeDeclarationsFromPCH = 1;
    options.StorePreamblesInMemory = 1;
    index = clang_createIndexWithOptions(&options);
    clang_toggleCrashRecovery(0); // recovery would leave the process in an undefined state
  }
  ~TranslationUnitPool() {
    for (const auto& entry : idleUnits) clang_disposeTranslationUnit(entry.second);
    clang_disposeIndex(index);
  }
  TranslationUnitPool(const TranslationUnitPool&) = delete;
  TranslationUnitPool& operator=(const TranslationUnitPool&) = delete;

  CXIndex index;
  std::deque<std::pair<std::vector<std::string>, CXTranslationUnit>> idleUnits;
};

TranslationUnitPool& getTranslationUnitPool() {
  thread_local TranslationUnitPool pool;
  return pool;
}

InputError makeParserLimitError() {
  return InputError(translateMessage("syntax.too-large"),
                    translateMessage("syntax.too-large-hint"));
}

} // namespace

const std::string& getMainFilePath() {
  static const std::string path = findBuiltInHeaders() + "/include";
  return path;
}

std::vector<std::string> buildClangArguments(Language language) {
  const std::string builtIn = std::filesystem::path(getMainFilePath()).parent_path().string();
  std::vector<std::string> arguments{"-resource-dir=" + builtIn,
                                     "-I" + std::string(virtualKernelDirectory),
                                     "-isystem" + std::string(stubHeaderDirectory),
                                     "-fno-spell-checking",
                                     "-ferror-limit=2000",
                                     "-Wno-everything",
                                     "-Wundef",
                                     "-Werror=implicit-int",
                                     "-Werror=implicit-function-declaration"};
  if (language == Language::C)
    arguments.insert(arguments.end(), {"-xc", "-idirafter" + std::string(libcStubDirectory)});
  else if (language == Language::OpenCl)
    arguments.insert(arguments.end(),
                     {"-xcl", "-cl-std=CL1.2", "--target=spir64", "-isystem" + getMainFilePath()});
  else
    arguments.insert(arguments.end(),
                     {"-xc++", "-Drestrict=__restrict",
                      // Otherwise the headers' templates are instantiated at each reparse.
                      "-Xclang", "-fpch-instantiate-templates"});
  return arguments;
}

const std::set<std::string>& getPredefinedMacros(const std::vector<std::string>& arguments) {
  thread_local std::map<std::vector<std::string>, std::set<std::string>> cache;
  const auto [entry, isNew] = cache.try_emplace(arguments);
  if (!isNew) return entry->second;
  std::vector<const char*> pointers{"--gcc-toolchain=/rafter"};
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  CXUnsavedFile emptyFile{getMainFilePath().c_str(), "", 0};
  CXTranslationUnit unit =
      clang_parseTranslationUnit(getTranslationUnitPool().index, emptyFile.Filename,
                                 pointers.data(), static_cast<int>(pointers.size()), &emptyFile, 1,
                                 CXTranslationUnit_DetailedPreprocessingRecord);
  for (const CXCursor child : getCursorChildren(clang_getTranslationUnitCursor(unit)))
    if (child.kind == CXCursor_MacroDefinition) entry->second.insert(getCursorName(child));
  clang_disposeTranslationUnit(unit);
  return entry->second;
}

CXTranslationUnit acquireTranslationUnit(const std::vector<std::string>& arguments,
                                         std::span<CXUnsavedFile> files, bool cachesPreamble) {
  TranslationUnitPool& pool = getTranslationUnitPool();
  const auto count = static_cast<unsigned>(files.size());
  CXTranslationUnit unit = nullptr;
  const auto cached = std::ranges::find_if(
      pool.idleUnits, [&](const auto& entry) { return entry.first == arguments; });
  if (cached != pool.idleUnits.end()) {
    unit = cached->second;
    pool.idleUnits.erase(cached);
    if (clang_reparseTranslationUnit(unit, count, files.data(), 0) == 0) return unit;
    clang_disposeTranslationUnit(unit);
    throw makeParserLimitError();
  }
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  unsigned options = CXTranslationUnit_KeepGoing; // a missing header does not end the parse
  if (cachesPreamble) options |= CXTranslationUnit_PrecompiledPreamble;
  if (clang_parseTranslationUnit2(pool.index, files[0].Filename, pointers.data(),
                                  static_cast<int>(pointers.size()), files.data(), count, options,
                                  &unit) != CXError_Success)
    throw makeParserLimitError();
  return unit;
}

void releaseTranslationUnit(const std::vector<std::string>& arguments, CXTranslationUnit unit) {
  constexpr std::size_t capacity = 6;
  auto& idleUnits = getTranslationUnitPool().idleUnits;
  idleUnits.emplace_front(arguments, unit);
  if (idleUnits.size() <= capacity) return;
  clang_disposeTranslationUnit(idleUnits.back().second);
  idleUnits.pop_back();
}

} // namespace rafter::frontend
