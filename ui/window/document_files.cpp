#include "ui/window/document_files.h"

#include "core/formats/document_file.h"
#include "core/lesson/translated_document.h"
#include "core/workspace/any_file.h"
#include "ui/theme/translate.h"
#include "ui/window/preferences.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QScopedValueRollback>

#include <chrono>
#include <utility>

namespace rafter::ui {
namespace {

QString pathToQString(const std::filesystem::path& path) {
  return QString::fromStdString(path.string());
}

QString getLastDirectory() {
  const QStringList recent = preferences::recentFiles();
  return recent.isEmpty() ? QDir::currentPath() : QFileInfo(recent.front()).path();
}

// True if saving it takes more than a few frames. A kernel or a step costs as much as 50 points.
bool isLargeDocument(const Document& document) {
  constexpr std::size_t pointsPerItem = 50, maxPointCount = 20'000;
  const auto countEquivalentPoints = [](const Scene& scene) {
    std::size_t count = pointsPerItem * (scene.kernels.size() + 1);
    for (const PointSet& set : scene.pointSets) count += set.points ? set.points->size() : 0;
    for (const Kernel& kernel : scene.kernels)
      count += kernel.series ? kernel.series->points.size() : 0;
    return count;
  };
  std::size_t pointCount = countEquivalentPoints(document.scene);
  for (const LessonStep& step : document.steps) pointCount += countEquivalentPoints(step.scene);
  return pointCount > maxPointCount;
}

} // namespace

DocumentFiles::DocumentFiles(Session& session, NotificationOverlay& notifications, QWidget* window)
    : session_(session), notifications_(notifications), window_(window),
      openedEmpty_(session.scene().kernels.empty()), autosave_(session), sourceWatcher_(session) {
  connectSourceWatcher();
  savePollTimer_.setInterval(10);
  connect(&savePollTimer_, &QTimer::timeout, this, [this] {
    if (pendingSave_ &&
        pendingSave_->digest.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      finishPendingSave();
  });
  connect(&importWorker_, &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
    notifications_.showWarnings({diagnostic});
    startNextImport();
  });
}

void DocumentFiles::connectSourceWatcher() {
  connect(&sourceWatcher_, &SourceWatcher::readFailed, this,
          [this](const Diagnostic& diagnostic) { notifications_.showWarnings({diagnostic}); });
  connect(&sourceWatcher_, &SourceWatcher::reloaded, this,
          [this](const QString& fileName, bool wasModified) {
            // A window that holds only unedited files has no work to save.
            if (openedEmpty_ && !wasModified) {
              session_.markSaved();
              emit fileChanged();
            }
            notifications_.showInfo(
                translateLabel("files.reloaded", {{"file", fileName.toStdString()}}));
          });
  connect(&sourceWatcher_, &SourceWatcher::conflictDetected, this,
          [this](const SourceWatcher::Conflict& conflict) {
            const bool bothChanged = conflict.reason == SourceWatcher::ConflictReason::BothChanged;
            notifications_.showPrompt(
                translateLabel(bothChanged ? "files.both-changed" : "files.differs",
                               {{"file", conflict.file}}),
                {{translateLabel("files.load-file"),
                  [this, conflict] { sourceWatcher_.loadFileVersion(conflict); }},
                 {translateLabel("files.keep-editor"),
                  [this, conflict] { sourceWatcher_.keepEditorVersion(conflict); }}});
          });
}

void DocumentFiles::open(const PathList& paths, const std::string& localeId) {
  for (const std::filesystem::path& given : paths) {
    const std::filesystem::path path = QFileInfo(given).filesystemAbsoluteFilePath();
    enqueueImport(
        [path, localeId](const ColumnChoices& choices) {
          ImportResult imported = importAnyFile(path, choices);
          if (imported.document && !localeId.empty())
            setDocumentLocale(*imported.document, localeId);
          return imported;
        },
        path);
  }
}

void DocumentFiles::paste(const QString& text) {
  enqueueImport([pasted = text.toStdString()](
                    const ColumnChoices& choices) { return importPastedText(pasted, choices); },
                {});
}

void DocumentFiles::enqueueImport(Importer importer, std::filesystem::path path) {
  importQueue_.emplace_back(std::move(importer), std::move(path));
  startNextImport();
}

// One at a time and in order, since a document replaces whatever was added before it.
void DocumentFiles::startNextImport() {
  if (importQueue_.empty() || importWorker_.isBusy() || applyingImport_) return;
  importWorker_.start(
      [this, next = importQueue_.front()](const TaskContext&) -> BackgroundWorker::ResultCallback {
        // The digest comes first: a write between the two reads then counts as a conflict.
        const FileVersion version{next.second, computeDocumentFileDigest(next.second)};
        try {
          return [this, imported = next.first({}), version] {
            applyImport(imported, version);
            startNextImport();
          };
        } catch (const ColumnChoiceError& error) {
          return [this, importer = next.first, error, version] {
            importWithColumnPicker(importer, error, version);
            startNextImport();
          };
        }
      });
  importQueue_.erase(importQueue_.begin());
}

void DocumentFiles::importWithColumnPicker(const Importer& importer, const ColumnChoiceError& error,
                                           const FileVersion& version) {
  const QScopedValueRollback applyingGuard(applyingImport_, true);
  if (std::optional<ImportResult> imported = showColumnPicker(importer, error, window_))
    applyImport(std::move(*imported), version);
}

void DocumentFiles::applyImport(ImportResult imported, const FileVersion& version) {
  const std::filesystem::path& path = version.path;
  const QScopedValueRollback applyingGuard(applyingImport_, true);
  notifications_.showWarnings(imported.warnings);
  if (imported.document) {
    if (!replaceDocument(std::move(*imported.document), version)) return;
  } else {
    // Files opened into an empty window are not yet work that could be lost.
    const bool onlyFiles = openedEmpty_ && !path.empty() && !session_.isModified();
    session_.editScene(path.empty()
                           ? translateLabel("undo.paste")
                           : translateLabel("undo.add-file", {{"file", path.filename().string()}}),
                       [&](Scene& scene) { addToScene(scene, std::move(imported)); });
    if (onlyFiles) {
      session_.markSaved();
      emit fileChanged();
    }
    session_.recheckHeaders(); // starts watching the imported source files
  }
  if (!path.empty()) preferences::addRecentFile(pathToQString(path));
}

void DocumentFiles::showOpenDialog() {
  const std::string kernels = "*.c *.h *.cc *.cpp *.cxx *.hpp *.cl *.cu *.py *.f90 *.f";
  const std::string data = "*.json *.xml *.csv *.tsv *.txt";
  const QStringList filters{
      translateLabel("filter.supported", {{"patterns", "*.rafter " + kernels + " " + data}}),
      translateLabel("filter.documents"), translateLabel("filter.kernels", {{"patterns", kernels}}),
      translateLabel("filter.data", {{"patterns", data}}), translateLabel("filter.all")};
  PathList paths;
  for (const QString& name : QFileDialog::getOpenFileNames(
           window_, translateLabel("files.open-title"), getLastDirectory(), filters.join(";;")))
    paths.emplace_back(name.toStdString());
  open(paths);
}

bool DocumentFiles::replaceDocument(Document document, const FileVersion& version) {
  const bool wasModified = session_.isModified();
  if (!confirmUnsavedChanges()) return false;
  // The user has just saved over what was read from this very file.
  if (wasModified && !session_.isModified() && !version.path.empty() && version.path == file_.path)
    return true;
  resetDocument(std::move(document), version);
  return true;
}

void DocumentFiles::resetDocument(Document document, const FileVersion& version) {
  session_.reset(std::move(document));
  sourceWatcher_.resetState(version.path);
  setFileVersion(version);
}

bool DocumentFiles::save() {
  finishPendingSave();
  return file_.path.empty() ? showSaveDialog() : saveToFile(file_.path);
}

bool DocumentFiles::showSaveDialog() {
  QFileDialog dialog(window_, translateLabel("files.save-title"), getLastDirectory(),
                     translateLabel("filter.rafter-documents"));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix("rafter");
  dialog.selectFile(file_.path.empty() ? "roofline.rafter" : pathToQString(file_.path));
  return dialog.exec() == QDialog::Accepted &&
         saveToFile(dialog.selectedFiles().front().toStdString());
}

bool DocumentFiles::saveToFile(const std::filesystem::path& path) {
  finishPendingSave();
  if (std::error_code error; std::filesystem::equivalent(path, file_.path, error) &&
                             computeDocumentFileDigest(path) != file_.digest)
    return resolveSaveConflict();
  return writeDocument(path);
}

bool DocumentFiles::writeDocument(const std::filesystem::path& path) {
  const bool isLarge = isLargeDocument(session_.document());
  pendingSave_ = {path, session_.document(),
                  std::async(isLarge ? std::launch::async : std::launch::deferred, saveDocument,
                             session_.buildPortableDocument(), path, PathStorage::Portable)};
  if (!isLarge) return finishPendingSave();
  savePollTimer_.start();
  return true;
}

bool DocumentFiles::finishPendingSave() {
  std::optional<PendingSave> pending = std::exchange(pendingSave_, std::nullopt);
  if (!pending) return true;
  savePollTimer_.stop();
  std::string digest;
  try {
    digest = pending->digest.get();
  } catch (const InputError& inputError) {
    notifications_.showWarnings({inputError.diagnostic()});
    return false;
  }
  if (session_.document() == pending->document)
    session_.markSaved();
  else
    session_.markModified(); // it was edited meanwhile
  preferences::addRecentFile(pathToQString(pending->path));
  setFileVersion({pending->path, digest});
  return true;
}

// Returns true if this window's version was saved.
bool DocumentFiles::resolveSaveConflict() {
  QMessageBox box(QMessageBox::Warning, translateLabel("files.conflict-title"),
                  translateLabel("files.conflict", {{"file", file_.path.filename().string()}}),
                  QMessageBox::Cancel, window_);
  box.setTextFormat(Qt::PlainText);
  box.setInformativeText(translateLabel("files.conflict-help"));
  QPushButton* saveAs = box.addButton(translateLabel("menu.save-as"), QMessageBox::AcceptRole);
  const QPushButton* reload =
      box.addButton(translateLabel("files.reload"), QMessageBox::DestructiveRole);
  const QPushButton* overwrite =
      box.addButton(translateLabel("files.overwrite"), QMessageBox::DestructiveRole);
  box.setDefaultButton(saveAs);
  box.exec();
  if (box.clickedButton() == saveAs) return showSaveDialog();
  if (box.clickedButton() == overwrite) return writeDocument(file_.path);
  if (box.clickedButton() == reload) reloadDocument();
  return false;
}

// An undoable edit, so that the unsaved changes can be restored.
void DocumentFiles::reloadDocument() try {
  const FileVersion version{file_.path, computeDocumentFileDigest(file_.path)};
  Document loaded = loadDocument(version.path);
  session_.editDocument(translateLabel("undo.reload", {{"file", version.path.filename().string()}}),
                        [&](Document& document) { document = std::move(loaded); });
  session_.markSaved();
  sourceWatcher_.resetState(version.path);
  setFileVersion(version);
} catch (const InputError& inputError) {
  notifications_.showWarnings({inputError.diagnostic()});
}

bool DocumentFiles::confirmUnsavedChanges() {
  if (!finishPendingSave()) return false;
  if (!session_.isModified()) return true;
  QMessageBox box(QMessageBox::Question, translateLabel("files.unsaved-title"),
                  translateLabel("files.unsaved", {{"name", documentName().toStdString()}}),
                  QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(QMessageBox::Save);
  const int answer = box.exec();
  return answer == QMessageBox::Discard ||
         (answer == QMessageBox::Save && save() && finishPendingSave());
}

void DocumentFiles::offerRecovery() {
  for (const std::shared_ptr<RecoveryFile>& recoveryFile : RecoveryFile::findAbandoned()) {
    const std::string name = recoveryFile->readOriginPath().filename().string();
    const std::string time =
        recoveryFile->modificationTime().toString("yyyy-MM-dd HH:mm").toStdString();
    notifications_.showPrompt(
        translateLabel(name.empty() ? "files.recovery" : "files.recovery-of-file",
                       {{"name", name}, {"time", time}}),
        {{translateLabel("files.recover"), [this, recoveryFile] { recover(recoveryFile); }},
         {translateLabel("files.discard"), [recoveryFile] { recoveryFile->discard(); }}});
  }
}

void DocumentFiles::recover(const std::shared_ptr<RecoveryFile>& recoveryFile) {
  try {
    if (!replaceDocument(recoveryFile->loadContents())) return;
  } catch (const InputError& inputError) {
    return notifications_.showWarnings({inputError.diagnostic()});
  }
  session_.markModified();
  file_ = {recoveryFile->readOriginPath(), recoveryFile->originDigest()};
  sourceWatcher_.resetState(file_.path);
  autosave_.adoptRecoveryFile(recoveryFile);
  emit fileChanged();
}

void DocumentFiles::setFileVersion(const FileVersion& version) {
  file_ = version;
  openedEmpty_ = false;
  autosave_.setOrigin(file_.path, file_.digest);
  emit fileChanged();
}

QString DocumentFiles::documentName() const {
  return file_.path.empty() ? translateLabel("files.untitled") : pathToQString(file_.path.stem());
}

} // namespace rafter::ui
