#include "ui/window/main_window.h"

#include "core/base/files.h"
#include "ui/chart/roofline_view.h"
#include "ui/details/detail_panel.h"
#include "ui/kernel/kernel_list.h"
#include "ui/kernel/kernel_panel.h"
#include "ui/kernel/list/file_kernel_list.h"
#include "ui/lesson/steps_panel.h"
#include "ui/machine/machine_panel.h"
#include "ui/run/run_panel.h"
#include "ui/theme/pane_splitter.h"
#include "ui/theme/widgets.h"
#include "ui/window/menus.h"
#include "ui/window/preferences.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QScrollArea>
#include <QSplitter>

#include <utility>

namespace rafter::ui {
namespace {

constexpr int gutter = 8;

QFrame* makeCard(std::initializer_list<QWidget*> contents, int margin) {
  auto* card = new QFrame;
  card->setProperty("role", "card");
  auto* column = new QVBoxLayout(card);
  column->setContentsMargins(margin, margin, margin, margin);
  for (QWidget* content : contents) column->addWidget(content, column->isEmpty() ? 1 : 0);
  return card;
}

QSplitter* makeSplitter(Qt::Orientation orientation, std::initializer_list<QWidget*> parts,
                        QWidget* stretchedWidget) {
  auto* splitter = new QSplitter(orientation);
  splitter->setHandleWidth(gutter);
  splitter->setChildrenCollapsible(false);
  for (QWidget* part : parts) {
    splitter->addWidget(part);
    splitter->setStretchFactor(splitter->count() - 1, part == stretchedWidget ? 1 : 0);
  }
  return splitter;
}

DocumentFiles::PathList extractLocalFiles(const QMimeData& mimeData) {
  DocumentFiles::PathList paths;
  for (const QUrl& url : mimeData.urls())
    if (url.isLocalFile()) paths.emplace_back(url.toLocalFile().toStdString());
  return paths;
}

} // namespace

MainWindow::MainWindow(Document document) : session_(std::move(document)) {
  updateTheme();
  setWindowIcon(QIcon(QString::fromStdString(getResourcePath("icons/rafter.svg").string())));
  setAcceptDrops(true);

  (new QVBoxLayout(overlayHost_))->setContentsMargins({});
  files_ = std::make_unique<DocumentFiles>(session_, *notifications_, this);
  buildContents();

  if (!restoreGeometry(preferences::windowGeometry())) {
    constexpr QSize preferredSize(1600, 940);
    constexpr QSize frame(10, 40);
    resize(preferredSize.boundedTo(screen()->availableSize() - frame));
  }
  // A state that was never dragged is not saved, so the default follows the window's width.
  hasUserColumnWidths_ = columns_->restoreState(preferences::columnState());

  connect(&session_, &Session::documentChanged, this, &MainWindow::updateTheme);
  connect(&session_, &Session::documentChanged, this,
          [this] { setWindowModified(session_.isModified()); });
  connect(&session_, &Session::noticePosted, notifications_, &NotificationOverlay::showInfo);
  connect(qGuiApp, &QGuiApplication::applicationStateChanged, &session_, &Session::recheckHeaders);
  connect(files_.get(), &DocumentFiles::fileChanged, this, &MainWindow::updateWindowTitle);
  updateWindowTitle();
}

// Children would otherwise outlive the session that they refer to.
MainWindow::~MainWindow() {
  session_.disconnect();
  files_.reset();
  while (auto* child = findChild<QWidget*>(QString(), Qt::FindDirectChildrenOnly)) delete child;
}

void MainWindow::buildContents() {
  QWidget* left = makeLeftColumn();
  QWidget* center = makeCenterColumn();
  QWidget* right = makeRightColumn();
  columns_ = makeSplitter(Qt::Horizontal, {left, center, right}, center);
  columns_->setContentsMargins(gutter, gutter, gutter, gutter);
  setCentralWidget(columns_);
  addMenus(*this, {left, right});
  connect(columns_, &QSplitter::splitterMoved, this, [this] { hasUserColumnWidths_ = true; });
}

void MainWindow::rebuildContents() {
  const QList<int> columnWidths = columns_->sizes();
  overlayHost_->setParent(nullptr); // its notices stay
  delete overlayHost_->layout()->itemAt(0)->widget();
  delete takeCentralWidget();
  qDeleteAll(findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
  delete menuBar();
  session_.recomputeResults();
  buildContents();
  columns_->setSizes(columnWidths);
  updateWindowTitle();
}

QWidget* MainWindow::makeLeftColumn() {
  auto* page = new QWidget;
  page->setProperty("role", "page");
  page->setMinimumWidth(1); // its text wraps beside the scroll bar, and is not clipped
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(2, 2, 2, 6);
  machinePanel_ = new MachinePanel(session_);
  column->addWidget(machinePanel_);
  column->addStretch(1);

  auto* scrollArea = new QScrollArea;
  scrollArea->setWidget(page);
  scrollArea->setWidgetResizable(true);
  scrollArea->setFocusPolicy(Qt::NoFocus);
  scrollArea->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scrollArea->setMinimumWidth(190);

  QSplitter* kernels =
      makeSplitter(Qt::Vertical, {new KernelList(session_), new FileKernelList(session_)}, nullptr);
  kernels->setContentsMargins(2, 0, 2, 0);
  constexpr double maxMachineFraction = 0.65;
  return new PaneSplitter(scrollArea, page, maxMachineFraction, kernels);
}

QWidget* MainWindow::makeCenterColumn() {
  QFrame* chart = makeCard({new RooflineView(session_)}, 4);
  auto* details = new DetailPanel(session_);
  QSplitter* rows = makeSplitter(Qt::Vertical, {chart, details}, chart);
  const auto distributeHeight = [rows, details] {
    const int below = std::min(rows->height() / 3, details->maximumHeight());
    rows->setSizes({rows->height() - below - gutter, below});
  };
  connect(details, &DetailPanel::expansionChanged, rows, distributeHeight);
  connect(details, &DetailPanel::enlargedChanged, rows, [chart, distributeHeight](bool enlarged) {
    chart->setHidden(enlarged);
    distributeHeight();
  });

  overlayHost_->layout()->addWidget(rows);
  notifications_->raise();

  auto* center = new QWidget;
  auto* column = new QVBoxLayout(center);
  column->setContentsMargins({});
  column->setSpacing(gutter);
  column->addWidget(new StepsPanel(session_));
  column->addWidget(overlayHost_, 1);
  return center;
}

QWidget* MainWindow::makeRightColumn() {
  return makeCard({new KernelPanel(session_), new RunPanel(session_)}, gutter);
}

void MainWindow::runStartupTasks() {
  files_->offerRecovery();
  machinePanel_->measureInBackground();
}

void MainWindow::updateTheme() {
  const Theme theme = session_.scene().view.theme;
  if (std::exchange(theme_, theme) != theme) applyTheme(*this, theme);
}

void MainWindow::updateWindowTitle() {
  setWindowTitle(files_->documentName().replace("[*]", "[*][*]") + "[*] – Rafter");
  setWindowModified(session_.isModified());
}

// The code gets what the chart can spare: 60 characters at a width of 1366.
void MainWindow::resizeEvent(QResizeEvent* event) {
  QMainWindow::resizeEvent(event);
  if (hasUserColumnWidths_) return;
  const int leftWidth = std::clamp(width() * 16 / 100, 190, 260);
  const int rightWidth = std::clamp(std::min(width() - 860, width() * 37 / 100), 310, 680);
  columns_->setSizes({leftWidth, width() - leftWidth - rightWidth - 4 * gutter, rightWidth});
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(files_->confirmUnsavedChanges());
  if (!event->isAccepted()) return;
  preferences::saveWindowGeometry(saveGeometry());
  if (hasUserColumnWidths_) preferences::saveColumnState(columns_->saveState());
  preferences::saveScenePreferences(session_.scene());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (extractLocalFiles(*event->mimeData()).empty()) return;
  event->setDropAction(Qt::CopyAction); // a move would let the file manager delete the file
  event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
  files_->open(extractLocalFiles(*event->mimeData()));
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

} // namespace rafter::ui
