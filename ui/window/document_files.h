#pragma once

#include "core/formats/import.h"
#include "core/workspace/recovery.h"
#include "core/workspace/source_watcher.h"
#include "ui/window/column_picker.h"
#include "ui/window/notification_overlay.h"

#include <QTimer>

#include <future>

namespace rafter::ui {

// Ties the session to a file: opening, saving, recovering, and asking before work is dropped.
class DocumentFiles : public QObject {
  Q_OBJECT

public:
  using PathList = std::vector<std::filesystem::path>;

  DocumentFiles(Session& session, NotificationOverlay& notifications, QWidget* window);

  // Reads `paths` in the background. A document replaces the open one; anything else is added to
  // it. A `localeId` overrides a document's language.
  void open(const PathList& paths, const std::string& localeId = {});
  void paste(const QString& text);
  bool isReading() const { return importWorker_.isBusy(); }
  void showOpenDialog();

  // These return false if the user cancelled, or the file could not be written. A large document
  // is written in the background, and stays modified until that has succeeded.
  bool replaceDocument(Document document) { return replaceDocument(std::move(document), {}); }
  bool save();
  bool showSaveDialog();
  bool saveToFile(const std::filesystem::path& path);
  bool confirmUnsavedChanges();

  void offerRecovery();
  QString documentName() const;
  bool hasFile() const { return !file_.path.empty(); }

signals:
  void fileChanged();

private:
  struct FileVersion {
    std::filesystem::path path;
    std::string digest; // of the file when it was last opened or saved
  };

  struct PendingSave {
    std::filesystem::path path;
    Document document;
    std::future<std::string> digest;
  };

  bool replaceDocument(Document document, const FileVersion& version);
  void resetDocument(Document document, const FileVersion& version);
  bool writeDocument(const std::filesystem::path& path);
  bool finishPendingSave(); // waits for it, and returns false if it failed
  bool resolveSaveConflict();
  void reloadDocument();
  void connectSourceWatcher();
  void enqueueImport(Importer importer, std::filesystem::path path);
  void startNextImport();
  void importWithColumnPicker(const Importer& importer, const ColumnChoiceError& error,
                              const FileVersion& version);
  void applyImport(ImportResult imported, const FileVersion& version);
  void recover(const std::shared_ptr<RecoveryFile>& recoveryFile);
  void setFileVersion(const FileVersion& version);

  Session& session_;
  NotificationOverlay& notifications_;
  QWidget* window_;
  bool openedEmpty_;
  FileVersion file_;
  std::vector<std::pair<Importer, std::filesystem::path>> importQueue_;
  bool applyingImport_ = false;
  std::optional<PendingSave> pendingSave_;
  QTimer savePollTimer_;
  Autosave autosave_;
  SourceWatcher sourceWatcher_;
  BackgroundWorker importWorker_;
};

} // namespace rafter::ui
