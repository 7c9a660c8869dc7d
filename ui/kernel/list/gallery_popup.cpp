#include "ui/kernel/list/gallery_popup.h"

#include "core/kernel/gallery.h"
#include "ui/chart/view/input_handler.h"
#include "ui/kernel/section.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QApplication>
#include <QDrag>
#include <QKeyEvent>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>

#include <algorithm>

namespace rafter::ui {
namespace {

constexpr int galleryIdRole = Qt::UserRole;
constexpr int galleryPairRole = Qt::UserRole + 1;

const GalleryKernel* findGalleryEntry(const QListWidgetItem* item) {
  return item ? findGalleryKernel(item->data(galleryIdRole).toString().toStdString()) : nullptr;
}

class GalleryListWidget : public QListWidget {
protected:
  void startDrag(Qt::DropActions /*actions*/) override {
    if (!findGalleryEntry(currentItem())) return;
    auto* mimeData = new QMimeData;
    mimeData->setData(galleryKernelMime,
                      QByteArray::fromStdString(findGalleryEntry(currentItem())->id));
    auto* drag = new QDrag(this);
    drag->setMimeData(mimeData);
    drag->setPixmap(viewport()->grab(visualItemRect(currentItem())));
    window()->hide(); // it lies over the chart
    drag->exec(Qt::CopyAction);
  }
};

} // namespace

GalleryPopup::GalleryPopup(Session& session, QWidget* parent)
    : QFrame(parent, Qt::Popup), session_(session), search_(new QLineEdit),
      list_(new GalleryListWidget), title_(makeLabel({})), teaches_(makeLabel({})),
      code_(makeLabel({})) {
  setProperty("role", "card");
  setStyleSheet("QFrame[role=card] { border-radius: 0; } QListWidget { border: none; } "
                "QListWidget::item { padding: 3px 0; }");
  setAccessibleName(translateLabel("gallery.name"));
  search_->setPlaceholderText(translateLabel("gallery.search"));
  search_->setAccessibleName(translateLabel("gallery.search"));
  search_->installEventFilter(this);
  list_->setAccessibleName(translateLabel("gallery.list"));
  list_->setMouseTracking(true);
  list_->setDragEnabled(true);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setFixedWidth(270);
  list_->installEventFilter(this);
  code_->setWordWrap(false);
  code_->setAlignment(Qt::AlignTop);
  code_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

  auto* left = new QVBoxLayout;
  left->addWidget(search_);
  left->addWidget(list_);
  auto* right = new QVBoxLayout;
  right->setSpacing(10);
  right->addWidget(title_);
  right->addWidget(teaches_);
  right->addWidget(code_, 1);
  auto* columns = new QHBoxLayout;
  columns->setSpacing(16);
  columns->addLayout(left);
  columns->addLayout(right, 1);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(14, 12, 14, 12);
  layout->setSpacing(12);
  layout->addLayout(makeNewKernelButtons());
  layout->addLayout(columns, 1);

  connect(search_, &QLineEdit::textChanged, this, &GalleryPopup::populateList);
  connect(list_, &QListWidget::currentItemChanged, this, &GalleryPopup::showDescription);
  connect(list_, &QListWidget::itemClicked, this, &GalleryPopup::addKernelFromItem);
  connect(list_, &QListWidget::itemEntered, this, [this](QListWidgetItem* item) {
    if (findGalleryEntry(item) && QApplication::mouseButtons() == Qt::NoButton)
      list_->setCurrentItem(item);
  });
}

QLayout* GalleryPopup::makeNewKernelButtons() {
  auto* row = new QHBoxLayout;
  row->addWidget(makeLabel(translateLabel("gallery.own"), TextRole::Heading));
  const std::initializer_list<std::pair<QString, Kernel (*)()>> factories{
      {translateLabel("gallery.type-code"), makeCodeKernel},
      {translateLabel("gallery.design-stencil"), makeStencilKernel},
      {translateLabel("gallery.enter-numbers"), makeNumericKernel}};
  for (const auto& factory : factories) {
    auto* button = new QPushButton(factory.first);
    button->setAccessibleName(factory.first);
    connect(button, &QPushButton::clicked, this, [this, make = factory.second] {
      hide();
      addKernelToScene(session_, make());
    });
    row->addWidget(button, 1);
  }
  return row;
}

void GalleryPopup::openBelow(const QWidget* anchor) {
  const Style style = makeStyle(session_.scene().view.theme);
  title_->setFont(style.font(16, true));
  code_->setFont(style.codeFont(12));
  code_->setStyleSheet("color: " + style.mutedColor.name());
  search_->clear();
  populateList();
  const QRect screenArea = anchor->screen()->availableGeometry();
  QRect popupRect(anchor->mapToGlobal(anchor->rect().bottomLeft()), QSize(660, 470));
  popupRect.moveRight(std::min(popupRect.right(), screenArea.right()));
  popupRect.moveBottom(std::min(popupRect.bottom(), screenArea.bottom()));
  setGeometry(popupRect);
  show();
  search_->setFocus();
}

void GalleryPopup::populateList() {
  const Style style = makeStyle(session_.scene().view.theme);
  list_->clear();
  QString group;
  const auto addItemIfMatching = [&](const GalleryKernel& kernel, const QString& heading,
                                     const std::string& name, bool pair) {
    const QString searchText = heading + QString::fromStdString(" " + name + " " + kernel.id + " " +
                                                                translateText(kernel.description));
    if (!searchText.contains(search_->text().trimmed(), Qt::CaseInsensitive)) return;
    if (std::exchange(group, heading) != heading) {
      auto* label = new QListWidgetItem(heading.toUpper(), list_);
      label->setFlags(Qt::NoItemFlags);
      label->setFont(style.font(11, true));
      label->setForeground(style.mutedColor);
      label->setSizeHint({0, list_->count() == 1 ? 22 : 32});
      label->setTextAlignment(Qt::AlignBottom | Qt::AlignLeft);
    }
    auto* item = new QListWidgetItem(QString::fromStdString(name), list_);
    item->setData(galleryIdRole, QString::fromStdString(kernel.id));
    item->setData(galleryPairRole, pair);
    item->setData(Qt::AccessibleDescriptionRole, translateBuiltIn(kernel.description));
  };
  const auto galleries = {&getGalleryKernels(), &getPythonGalleryKernels(),
                          &getFortranGalleryKernels(), &getFormulaGalleryKernels()};
  for (const auto* gallery : galleries)
    for (const GalleryKernel& kernel : *gallery)
      addItemIfMatching(kernel, translateBuiltIn(kernel.group), translateText(kernel.name), false);
  for (const auto* gallery : galleries)
    for (const GalleryKernel& kernel : *gallery)
      if (findGalleryKernel(kernel.predecessorId))
        addItemIfMatching(kernel, translateLabel("gallery.pairs"),
                          translateMessage("gallery.pair", {{"name", translateText(kernel.name)}}),
                          true);
  list_->setCurrentRow(1);
  showDescription(list_->currentItem());
}

void GalleryPopup::showDescription(const QListWidgetItem* item) {
  const GalleryKernel* kernel = findGalleryEntry(item);
  std::string title = kernel ? translateText(kernel->name) : translateMessage("gallery.no-match");
  if (kernel && item->data(galleryPairRole).toBool())
    title = translateText(findGalleryKernel(kernel->predecessorId)->name) + " → " + title;
  title_->setText(QString::fromStdString(title));
  teaches_->setText(kernel ? translateBuiltIn(kernel->description) : QString());
  code_->setText(kernel ? QString::fromStdString(kernel->source.text) : QString());
}

void GalleryPopup::addKernelFromItem(const QListWidgetItem* item) {
  const GalleryKernel* entry = findGalleryEntry(item);
  if (!entry) return;
  hide();
  if (!item->data(galleryPairRole).toBool()) {
    addKernelToScene(session_, *makeGalleryKernel(entry->id));
    return;
  }
  session_.editScene(translateLabel("undo.add-pair"), [entry](Scene& scene) {
    const Kernel before = *makeGalleryKernel(entry->predecessorId);
    const auto existing = std::ranges::find(scene.kernels, before.definition, &Kernel::definition);
    const int from = existing == scene.kernels.end() ? scene.addKernel(before) : existing->id;
    scene.view.arrows.push_back({from, scene.addKernel(*makeGalleryKernel(entry->id))});
  });
  emit session_.kernelCreated();
}

bool GalleryPopup::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() != QEvent::KeyPress) return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  if (key == Qt::Key_Return || key == Qt::Key_Enter) {
    addKernelFromItem(list_->currentItem());
    return true;
  }
  const bool isNavigationKey =
      key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown;
  return watched == search_ && isNavigationKey && QApplication::sendEvent(list_, event);
}

} // namespace rafter::ui
