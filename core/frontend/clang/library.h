#pragma once

#include "core/kernel/source.h"

#include <clang-c/Index.h>

#include <set>
#include <span>

// Runs libclang. All of the user's files are passed in memory.
namespace rafter::frontend {

inline constexpr std::string_view virtualKernelDirectory = "/rafter/kernel/";
inline constexpr std::string_view stubHeaderDirectory = "/rafter/include/";
inline constexpr std::string_view libcStubDirectory = "/rafter/libc/";

// The path of the main file. libclang reuses its precompiled preamble only if that path exists on
// disk, so it is the directory of Clang's own headers, next to which an include finds nothing
// private.
const std::string& getMainFilePath();

// The arguments that do not depend on the compiler that runs the kernel.
std::vector<std::string> buildClangArguments(Language language);

// Returns the names of the macros that libclang itself defines under `arguments`.
const std::set<std::string>& getPredefinedMacros(const std::vector<std::string>& arguments);

// files[0] is the main file. Release the unit to have its preamble reused; `arguments` is the cache
// key.
CXTranslationUnit acquireTranslationUnit(const std::vector<std::string>& arguments,
                                         std::span<CXUnsavedFile> files, bool cachesPreamble);
void releaseTranslationUnit(const std::vector<std::string>& arguments, CXTranslationUnit unit);

} // namespace rafter::frontend
