#include "core/platform/file_system.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <system_error>

namespace rafter::platform {

std::string getEnvironmentVariable(const char* name) {
  const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): nothing calls setenv
  return value == nullptr ? "" : value;
}

std::vector<std::string_view> getEnvironment() {
  std::vector<std::string_view> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  return variables;
}

std::filesystem::path getExecutablePath() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

std::optional<std::filesystem::path> findProgram(const std::string& name) {
  const auto isExecutable = [](const std::filesystem::path& path) {
    std::error_code error;
    return std::filesystem::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0;
  };
  if (name.contains('/'))
    return isExecutable(name) ? std::optional(std::filesystem::absolute(name)) : std::nullopt;
  std::istringstream directories(getEnvironmentVariable("PATH"));
  for (std::string directory; std::getline(directories, directory, ':');)
    if (const auto path = std::filesystem::path(directory) / name; isExecutable(path))
      return std::filesystem::absolute(path);
  return std::nullopt;
}

void writeNewFileDurably(const std::filesystem::path& path, std::string_view bytes) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  int error = fd < 0 ? errno : 0;
  while (error == 0 && !bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    if (written < 0 && errno != EINTR) error = errno;
  }
  if (error == 0 && fsync(fd) != 0) error = errno;
  if (fd >= 0 && close(fd) != 0 && error == 0) error = errno;
  if (error != 0) throw std::system_error(error, std::generic_category());
}

std::filesystem::path createTemporaryDirectory() {
  std::string name =
      (std::filesystem::absolute(std::filesystem::temp_directory_path()) / "rafter-XXXXXX")
          .string();
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  return name;
}

} // namespace rafter::platform
