#pragma once

#include "ui/window/document_files.h"

#include <QMainWindow>

class QSplitter;

namespace rafter::ui {

class MachinePanel;

class MainWindow : public QMainWindow {
  Q_OBJECT

public:
  explicit MainWindow(Document document);
  ~MainWindow() override;

  Session& session() { return session_; }
  DocumentFiles& files() { return *files_; }
  NotificationOverlay& notifications() { return *notifications_; }

  // Offers work lost in a crash, and measures this computer if that has not been done.
  void runStartupTasks();

  // Replaces every panel and menu, after a change of the default locale. The session is kept.
  void rebuildContents();

protected:
  void resizeEvent(QResizeEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

private:
  void buildContents();
  QWidget* makeLeftColumn();
  QWidget* makeCenterColumn();
  QWidget* makeRightColumn();
  void updateTheme();
  void updateWindowTitle();

  Session session_;
  std::optional<Theme> theme_;
  QSplitter* columns_ = nullptr;
  bool hasUserColumnWidths_ = false;
  QWidget* overlayHost_ = new QWidget; // a splitter would take the notices for another row
  NotificationOverlay* notifications_ = new NotificationOverlay(overlayHost_);
  MachinePanel* machinePanel_ = nullptr;
  std::unique_ptr<DocumentFiles> files_;
};

} // namespace rafter::ui
