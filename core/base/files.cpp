#include "core/base/files.h"

#include "core/base/diagnostic.h"
#include "core/base/message.h"
#include "core/platform/file_system.h"

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

namespace rafter::inline base {
namespace fs = std::filesystem;
namespace {

fs::path& getInstallationPrefix() {
  static fs::path prefix = platform::getExecutablePath().parent_path().parent_path();
  return prefix;
}

} // namespace

std::string readFile(const fs::path& path, std::size_t maxBytes) {
  const auto makeError = [&](const std::string& message) {
    return InputError(Diagnostic{.message = message, .file = path.string()});
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw makeError(translateMessage("file.unreadable", {{"reason", error.message()}}));
  if (fs::is_directory(status)) throw makeError(translateMessage("file.is-directory"));
  if (!fs::is_regular_file(status)) throw makeError(translateMessage("file.is-device"));
  const std::uintmax_t size = fs::file_size(path, error);
  if (size > maxBytes)
    throw makeError(translateMessage("file.too-large", {{"bytes", size}, {"limit", maxBytes}}));

  std::ifstream in(path, std::ios::binary);
  std::string bytes(size, '\0');
  if (!in.read(bytes.data(), static_cast<std::streamsize>(size)))
    throw makeError(
        translateMessage("file.unreadable", {{"reason", std::generic_category().message(errno)}}));
  return bytes;
}

void writeFile(const fs::path& path, std::string_view bytes) {
  fs::path temporaryPath;
  try {
    const fs::path target = fs::weakly_canonical(fs::absolute(path)); // preserves a symbolic link
    const fs::file_status oldStatus = fs::status(target);
    if (fs::exists(oldStatus) && !fs::is_regular_file(oldStatus))
      throw InputError(
          Diagnostic{.message = translateMessage("file.not-regular"), .file = path.string()});
    if (fs::exists(oldStatus) &&
        (oldStatus.permissions() & fs::perms::owner_write) == fs::perms::none)
      throw std::system_error(std::make_error_code(std::errc::permission_denied));
    temporaryPath = target.parent_path() / (".rafter-" + std::to_string(std::random_device{}()));
    platform::writeNewFileDurably(temporaryPath, bytes);
    if (fs::exists(oldStatus)) fs::permissions(temporaryPath, oldStatus.permissions());
    fs::rename(temporaryPath, target);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    fs::remove(temporaryPath, ignored);
    throw InputError(Diagnostic{
        .message = translateMessage("file.unwritable", {{"reason", error.code().message()}}),
        .hint = translateMessage("file.unwritable-hint"),
        .file = path.string()});
  }
}

void createDirectories(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error)
    throw InputError(Diagnostic{
        .message = translateMessage("file.directory-not-created", {{"reason", error.message()}}),
        .hint = translateMessage("file.nothing-changed"),
        .file = directory.string()});
}

fs::path getResourcePath(std::string_view name) {
  return getInstallationPrefix() / "share" / "rafter" / name;
}

fs::path getProgramPath(std::string_view name) {
  return getInstallationPrefix() / "bin" / name;
}

void useInstallation(fs::path prefix) {
  getInstallationPrefix() = std::move(prefix);
}

} // namespace rafter::inline base
