#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The environment, and file operations that std::filesystem lacks. Failures throw
// std::system_error.
namespace rafter::platform {

std::string getEnvironmentVariable(const char* name); // empty if unset
std::vector<std::string_view> getEnvironment();       // NAME=value

std::filesystem::path getExecutablePath();

// Returns the absolute path of an executable. A `name` without a slash is searched for in PATH.
std::optional<std::filesystem::path> findProgram(const std::string& name);

// Creates the file, which must not exist, and returns once `bytes` are on the disk.
void writeNewFileDurably(const std::filesystem::path& path, std::string_view bytes);

// Creates a directory under TMPDIR that only this user can access, and returns its absolute path.
std::filesystem::path createTemporaryDirectory();

} // namespace rafter::platform
