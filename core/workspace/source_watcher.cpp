#include "core/workspace/source_watcher.h"

#include "core/base/hash.h"
#include "core/base/message.h"
#include "core/formats/import.h"
#include "core/kernel/line_changes.h"
#include "core/workspace/file_kernels.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace rafter::inline workspace {
namespace {

namespace fs = std::filesystem;

// Long enough for an editor to truncate and write, or to rename twice.
constexpr int debounceMilliseconds = 200;

const KernelSource* findKernelSource(const Scene& scene, int kernelId) {
  const Kernel* kernel = scene.findKernel(kernelId);
  return kernel != nullptr ? std::get_if<KernelSource>(&kernel->definition) : nullptr;
}

// Returns an empty path if `path` does not exist.
fs::path getCanonicalPath(const fs::path& path) {
  std::error_code error;
  return fs::canonical(path, error);
}

bool isUnderDirectory(const fs::path& file, const fs::path& directory) {
  const fs::path base = getCanonicalPath(directory);
  const fs::path target = getCanonicalPath(file);
  return !base.empty() && std::ranges::mismatch(base, target).in1 == base.end();
}

std::string readSourceText(const fs::path& file) {
  return std::get<KernelSource>(importKernelFile(file).definition).text;
}

// Embedded headers have normalized line endings.
std::string removeCarriageReturns(std::string text) {
  std::erase(text, '\r');
  return text;
}

bool showsStepVersion(const Document& document, int kernelId) {
  if (!document.currentStep) return false;
  const KernelSource* shown = findKernelSource(document.scene, kernelId);
  const KernelSource* captured =
      findKernelSource(document.steps.at(*document.currentStep).scene, kernelId);
  return shown != nullptr && captured != nullptr && shown->text == captured->text;
}

} // namespace

SourceWatcher::SourceWatcher(Session& session, QObject* parent)
    : QObject(parent), session_(session) {
  debounceTimer_.setSingleShot(true);
  debounceTimer_.setInterval(debounceMilliseconds);
  // Not restarted, so that a directory with constant activity cannot postpone the check.
  const auto scheduleCheck = [this] {
    if (!debounceTimer_.isActive()) debounceTimer_.start();
  };
  connect(&watcher_, &QFileSystemWatcher::fileChanged, this, [this] { debounceTimer_.start(); });
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, scheduleCheck);
  connect(&session, &Session::documentChanged, this, scheduleCheck);
  connect(&debounceTimer_, &QTimer::timeout, &session, &Session::recheckHeaders);
  connect(&session, &Session::fileCheckRequested, this, &SourceWatcher::checkFiles);
  scheduleCheck();
}

void SourceWatcher::resetState(const fs::path& documentPath) {
  documentDirectory_ = getCanonicalPath(documentPath).parent_path();
  trustedFiles_.clear();
  stamps_.clear();
  digests_.clear();
}

void SourceWatcher::checkFiles() {
  previousStamps_ = std::exchange(stamps_, {});
  previousDigests_ = digests_;
  // A reload replaces the document, so no reference into it is kept across one.
  const auto kernelIds = session_.scene().kernels | std::views::transform(&Kernel::id) |
                         std::ranges::to<std::vector>();
  for (const int kernelId : kernelIds) {
    const KernelSource* source = findKernelSource(session_.scene(), kernelId);
    if (source == nullptr || !fs::path(source->file).is_absolute()) continue;
    try {
      checkSourceFile(kernelId, KernelSource(*source));
      checkEmbeddedHeaders(kernelId, KernelSource(*findKernelSource(session_.scene(), kernelId)));
    } catch (const InputError& inputError) {
      emit readFailed(inputError.diagnostic());
    }
  }
  updateWatchedPaths();
}

// Records the stamp of `file`, and returns whether it exists and has changed since the last check.
bool SourceWatcher::updateStamp(const std::string& file) {
  const std::string& stamp = stamps_.try_emplace(file, getFileSignature(file)).first->second;
  const auto previous = previousStamps_.find(file);
  return !stamp.empty() && (previous == previousStamps_.end() || previous->second != stamp);
}

// A step is a snapshot: it keeps its code unless `file` changes while the step is shown.
bool SourceWatcher::isStepSnapshot(const std::string& file, int kernelId) const {
  return !previousStamps_.contains(file) && showsStepVersion(session_.document(), kernelId);
}

bool SourceWatcher::isTrusted(const std::string& file) const {
  return trustedFiles_.contains(file) || isUnderDirectory(file, documentDirectory_);
}

void SourceWatcher::checkSourceFile(int kernelId, const KernelSource& source) {
  const std::string& file = source.file;
  if (!updateStamp(file) || !hasSourceExtension(getCanonicalPath(file))) return;
  const std::string text = readSourceText(file);
  const std::string fileDigest = digests_[file] = computeHash(text);
  if (text == source.text) {
    trustedFiles_.insert(file);
    return;
  }
  if (isStepSnapshot(file, kernelId)) return;
  const std::string& previousDigest = previousDigests_[file];
  const bool isTouchedOnly = previousStamps_.contains(file) && fileDigest == previousDigest;
  const bool isFirstRead = previousDigest.empty();
  if (isTouchedOnly || (isFirstRead && fileDigest == source.fileDigest)) return;

  const std::string editorDigest = computeHash(source.text);
  const bool isEdited = editorDigest != source.fileDigest && editorDigest != previousDigest;
  if (!isEdited && isTrusted(file)) return loadFileVersion({kernelId, file});
  if (fileDigest == source.fileDigest) return;
  const bool bothChanged = isEdited && !(source.fileDigest.empty() && isFirstRead);
  emit conflictDetected(
      {kernelId, file, bothChanged ? ConflictReason::BothChanged : ConflictReason::Unconfirmed});
}

// Removing an embedded header makes the front end read the file, under its own path restrictions.
void SourceWatcher::checkEmbeddedHeaders(int kernelId, const KernelSource& source) {
  const auto digest = digests_.find(source.file);
  const bool isSameKernel =
      !source.headers.empty() && digest != digests_.end() &&
      (digest->second == source.fileDigest || digest->second == computeHash(source.text));
  const fs::path directory = fs::path(source.file).parent_path();
  for (const auto& [name, text] : source.headers) {
    const fs::path file = directory / name;
    if (!isUnderDirectory(file, directory) || !updateStamp(file.string())) continue;
    if (!isSameKernel || !isTrusted(source.file) || isStepSnapshot(file.string(), kernelId))
      continue;
    if (removeCarriageReturns(readSourceText(file)) != removeCarriageReturns(text))
      applyReload(kernelId, file, [&name](KernelSource& edited) { edited.headers.erase(name); });
  }
}

// Saving through rename replaces the inode and ends its watch, so directories are watched too.
void SourceWatcher::updateWatchedPaths() {
  if (stamps_ == previousStamps_) return;
  QStringList paths;
  for (const auto& [file, stamp] : stamps_) {
    const fs::path directory = getCanonicalPath(fs::path(file).parent_path());
    if (!stamp.empty()) paths << QString::fromStdString(file);
    if (!directory.empty()) paths << QString::fromStdString(directory.string());
  }
  paths.removeDuplicates();
  if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
    watcher_.removePaths(watched);
  if (!paths.isEmpty()) watcher_.addPaths(paths);
  if (hasAnyFileChanged(stamps_)) debounceTimer_.start(); // written while it was not watched
}

void SourceWatcher::applyReload(int kernelId, const fs::path& file,
                                const std::function<void(KernelSource&)>& change) {
  const bool wasModified = session_.isModified();
  const QString fileName = QString::fromStdString(file.filename().string());
  session_.editScene(
      QString::fromStdString(translateMessage("undo.reload", {{"file", file.filename().string()}})),
      [&](Scene& scene) {
        Kernel& kernel = *scene.findKernel(kernelId);
        auto& source = std::get<KernelSource>(kernel.definition);
        const std::optional<LineRange> previousLines = source.lines;
        change(source);
        updateGeneratedName(kernel, previousLines);
      });
  emit reloaded(fileName, wasModified);
}

void SourceWatcher::loadFileVersion(const Conflict& conflict) try {
  const KernelSource* source = findKernelSource(session_.scene(), conflict.kernelId);
  if (source == nullptr || source->file != conflict.file) return;
  const std::string text = readSourceText(conflict.file);
  trustedFiles_.insert(conflict.file);
  // Headers that changed during a conflict were skipped, so they are compared again.
  for (const std::string& name : source->headers | std::views::keys)
    stamps_.erase((fs::path(conflict.file).parent_path() / name).string());
  applyReload(conflict.kernelId, conflict.file, [&](KernelSource& edited) {
    replaceSourceText(edited, text);
    edited.fileDigest = computeHash(text);
  });
} catch (const InputError& inputError) {
  emit readFailed(inputError.diagnostic());
}

// Stores the file's digest, so that reopening the document does not ask about this version again.
void SourceWatcher::keepEditorVersion(const Conflict& conflict) {
  const KernelSource* source = findKernelSource(session_.scene(), conflict.kernelId);
  if (source == nullptr || source->file != conflict.file || !isTrusted(conflict.file)) return;
  session_.editScene(
      QString::fromStdString(translateMessage("files.keep-editor")), [&](Scene& scene) {
        std::get<KernelSource>(scene.findKernel(conflict.kernelId)->definition).fileDigest =
            digests_[conflict.file];
      });
}

} // namespace rafter::inline workspace
