#include "core/workspace/recovery.h"

#include "core/base/files.h"
#include "core/base/message.h"
#include "core/formats/document_file.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

#include <utility>

namespace rafter::inline workspace {
namespace {

QDir getRecoveryDirectory() {
  return {QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/drafts"};
}

} // namespace

RecoveryFile::RecoveryFile() : RecoveryFile(QUuid::createUuid().toString(QUuid::Id128)) {}

RecoveryFile::RecoveryFile(const QString& name)
    : stem_(getRecoveryDirectory().filePath(name)), lock_(stem_ + ".lock") {
  lock_.setStaleLockTime(0); // released only when its owner exits
}

std::vector<std::shared_ptr<RecoveryFile>> RecoveryFile::findAbandoned() {
  std::vector<std::shared_ptr<RecoveryFile>> recoveryFiles;
  for (const QFileInfo& found :
       getRecoveryDirectory().entryInfoList({"*.rafter"}, QDir::Files, QDir::Time))
    if (std::shared_ptr<RecoveryFile> recoveryFile(new RecoveryFile(found.baseName()));
        recoveryFile->lock_.tryLock())
      recoveryFiles.push_back(std::move(recoveryFile));
  return recoveryFiles;
}

std::filesystem::path RecoveryFile::makePath(const char* extension) const {
  return stem_.toStdString() + extension;
}

void RecoveryFile::write(const Document& document, const std::filesystem::path& origin,
                         const std::string& originDigest) {
  if (!lock_.isLocked()) {
    createDirectories(getRecoveryDirectory().filesystemPath());
    QFile::setPermissions(getRecoveryDirectory().path(),
                          QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    lock_.tryLock();
  }
  if (origin != this->readOriginPath()) writeFile(makePath(".origin"), origin.string());
  saveDocument(document, makePath(".rafter"), PathStorage::Verbatim);
  if (originDigest != this->originDigest()) writeFile(makePath(".digest"), originDigest);
}

void RecoveryFile::discard() const {
  for (const char* extension : {".rafter", ".origin", ".digest"})
    QFile::remove(makePath(extension));
}

Document RecoveryFile::loadContents() const {
  return loadDocument(makePath(".rafter"));
}

std::string RecoveryFile::readSidecarFile(const char* extension) const {
  QFile sidecar(makePath(extension));
  return sidecar.open(QFile::ReadOnly) ? sidecar.read(4096).toStdString() : std::string();
}

std::filesystem::path RecoveryFile::readOriginPath() const {
  return readSidecarFile(".origin");
}

std::string RecoveryFile::originDigest() const {
  return readSidecarFile(".digest");
}

QDateTime RecoveryFile::modificationTime() const {
  return QFileInfo(makePath(".rafter")).lastModified();
}

Autosave::Autosave(Session& session, QObject* parent) : QObject(parent), session_(session) {
  delay_.setSingleShot(true);
  delay_.setInterval(1000);
  // Not restarted by each edit, or steady typing would never be saved.
  connect(&session, &Session::documentChanged, this, [this] {
    if (!delay_.isActive()) delay_.start();
  });
  connect(&delay_, &QTimer::timeout, this, &Autosave::writePendingChanges);
  connect(writer_.get(), &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
    if (std::exchange(errorReported_, true)) return;
    emit session_.noticePosted(QString::fromStdString(
        translateMessage("document.recovery-unavailable",
                         {{"file", diagnostic.file}, {"reason", diagnostic.message}})));
  });
}

Autosave::~Autosave() {
  writer_.reset();
  recoveryFile_->discard();
}

void Autosave::setOrigin(std::filesystem::path origin, std::string originDigest) {
  origin_ = std::move(origin);
  originDigest_ = std::move(originDigest);
  writePendingChanges();
}

void Autosave::adoptRecoveryFile(std::shared_ptr<RecoveryFile> recovered) {
  origin_ = recovered->readOriginPath();
  originDigest_ = recovered->originDigest();
  std::swap(recoveryFile_, recovered);
  writer_->start(
      [replaced = std::move(recovered)](const TaskContext&) -> BackgroundWorker::ResultCallback {
        replaced->discard();
        return [] {};
      });
}

void Autosave::writePendingChanges() {
  if (writer_->isBusy()) return delay_.start();
  std::optional<Document> unsaved;
  if (session_.isModified()) unsaved = session_.buildPortableDocument();
  writer_->start([unsaved, recoveryFile = recoveryFile_, origin = origin_,
                  digest = originDigest_](const TaskContext&) -> BackgroundWorker::ResultCallback {
    if (unsaved)
      recoveryFile->write(*unsaved, origin, digest);
    else
      recoveryFile->discard();
    return [] {};
  });
}

} // namespace rafter::inline workspace
