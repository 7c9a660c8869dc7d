#include "core/run/temporary_directory.h"

#include "core/base/diagnostic.h"
#include "core/base/files.h"
#include "core/base/message.h"
#include "core/platform/file_system.h"

#include <fstream>
#include <system_error>

namespace rafter::inline run {

TemporaryDirectory::TemporaryDirectory() {
  try {
    path_ = platform::createTemporaryDirectory();
  } catch (const std::system_error& error) {
    throw InputError(
        translateMessage("run.no-temporary-directory", {{"reason", error.code().message()}}),
        translateMessage("run.no-temporary-directory-hint"));
  }
  try {
    // It outlives us in a session of its own, and wakes when its input closes. The script is fixed.
    cleanupProcess_.emplace(
        platform::Command{.arguments = {"setsid", "sh", "-c",
                                        R"(read _; sleep 0.1; rm -rf -- "$0")", path_.string()}});
  } catch (const InputError&) {
    cleanupProcess_.reset(); // without setsid, only the destructor cleans up
  }
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void TemporaryDirectory::write(const std::filesystem::path& name, std::string_view bytes) const {
  const std::filesystem::path relativePath = name.lexically_normal();
  if (relativePath.empty() || relativePath.has_root_path() || *relativePath.begin() == "..")
    throw InputError(translateMessage("run.path-outside-directory", {{"path", name.string()}}));
  createDirectories((path_ / relativePath).parent_path());
  std::ofstream file(path_ / relativePath, std::ios::binary);
  file << bytes;
  file.close();
  if (!file)
    throw InputError(
        translateMessage("run.unwritable", {{"path", (path_ / relativePath).string()}}),
        translateMessage("run.unwritable-hint"));
}

} // namespace rafter::inline run
