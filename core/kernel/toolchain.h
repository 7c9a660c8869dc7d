#pragma once

#include "core/base/file_signatures.h"
#include "core/kernel/source.h"

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

// The compiler that runs a kernel, as far as the parser depends on it.
namespace rafter::inline kernel {

// Returns the path of `compiler`, or of the system compiler for `language` if `compiler` is empty.
// Returns null if the program is not installed.
std::optional<std::filesystem::path> findCompilerProgram(const std::string& compiler,
                                                         Language language);

struct Toolchain {
  std::vector<std::string> includeDirectories; // absolute, in search order
  // Maps a predefined macro's name to the rest of its #define line: " 1", or "(c) c ## L".
  std::map<std::string, std::string> macros;
  FileSignatures programStamps; // of the driver, the compiler proper and the files that flags name
};

// Executes `program` as a preprocessor with `flags`, and returns null if that fails.
// The result is cached in memory and in $XDG_CACHE_HOME/rafter/compilers. An entry is valid while
// the programs, the include directories, the environment variables that the compiler may read and
// the boot (hence the CPU) are the same.
std::optional<Toolchain> queryToolchain(const std::filesystem::path& program, Language language,
                                        const std::vector<std::string>& flags);

} // namespace rafter::inline kernel
