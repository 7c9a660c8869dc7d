#include "ui/kernel/kernel_list.h"

#include "core/base/number_format.h"
#include "core/wording/verdict.h"
#include "ui/kernel/list/gallery_popup.h"
#include "ui/kernel/list/kernel_card.h"
#include "ui/kernel/list/lazy_list_item.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QAction>
#include <QMouseEvent>

namespace rafter::ui {
namespace {

std::string formatListSummary(const Session& session, int kernelId) {
  const Results& results = session.results();
  const ViewSettings& view = session.scene().view;
  const Kernel* kernel = session.scene().findKernel(kernelId);
  const auto found = results.find(kernelId);
  if (kernel != nullptr && !kernel->visible) return translateMessage("kernels.hidden");
  if (found == results.end()) return {};
  const KernelResult& result = found->second;
  if (result.concealed) return translateMessage("kernels.predict-first");
  if (result.analysis && !result.stale) return getVerdictForView(*result.analysis, view).summary;
  return result.diagnostics.empty() ? translateMessage("kernels.counting")
                                    : translateMessage("kernels.not-counted");
}

} // namespace

KernelList::KernelList(Session& session, QWidget* parent)
    : SessionWidget(session, parent), list_(new QListWidget) {
  QToolButton* add = makeToolButton(translateLabel("kernels.add"), "link");
  add->setAccessibleName(translateLabel("label.add-kernel"));
  add->setShortcut(Qt::CTRL | Qt::Key_K);
  add->setToolTip(translateLabel("kernels.add-help"));
  connect(add, &QToolButton::clicked, this, [this, add] {
    if (!gallery_) gallery_ = new GalleryPopup(session_, this);
    gallery_->openBelow(add);
  });

  list_->setAccessibleName(translateLabel("label.kernels"));
  list_->setItemDelegate(new KernelCardDelegate(session, list_));
  list_->setStyleSheet("QListWidget { background: transparent; border: none; }");
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  list_->setEditTriggers(QAbstractItemView::DoubleClicked);
  list_->setMinimumHeight(KernelCardDelegate::height);
  list_->setContextMenuPolicy(Qt::ActionsContextMenu);
  list_->viewport()->setAttribute(Qt::WA_Hover);
  list_->viewport()->installEventFilter(this);
  connect(list_, &QListWidget::currentRowChanged, this, [this] {
    if (currentId() > 0) session_.selectKernel(currentId());
    refresh();
  });
  addActions();

  auto* top = new QHBoxLayout;
  top->addWidget(makeLabel(translateLabel("label.kernels"), TextRole::Heading), 1);
  top->addWidget(add);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(4);
  layout->addLayout(top);
  layout->addWidget(list_, 1);
}

void KernelList::addActions() {
  const auto addListAction = [this](const QString& text, const QKeySequence& key,
                                    const auto& triggered) {
    QAction* action = list_->addAction(text, key, this, triggered);
    action->setShortcutContext(Qt::WidgetShortcut);
    return action;
  };
  addListAction(translateLabel("kernels.rename"), Qt::Key_F2,
                [this] { list_->editItem(list_->currentItem()); });
  duplicateAction_ =
      addListAction(translateLabel("kernels.duplicate"), Qt::CTRL | Qt::Key_D, [this] {
        Kernel copy = *session_.scene().findKernel(currentId());
        copy.name = translateMessage("kernels.copy-name", {{"name", copy.name}});
        addKernelToScene(session_, copy);
      });
  visibleAction_ = addListAction(translateLabel("kernels.show"), Qt::Key_Space, [this] {
    session_.editScene(translateLabel("undo.toggle-kernel"),
                       [id = currentId()](Scene& scene) { scene.findKernel(id)->visible ^= true; });
  });
  visibleAction_->setCheckable(true);
  addListAction(translateLabel("kernels.remove"), Qt::Key_Delete,
                [this] { removeEntry(currentId()); });
}

int KernelList::currentId() const {
  return list_->currentItem() ? list_->currentItem()->data(KernelCardDelegate::Id).toInt() : 0;
}

void KernelList::removeEntry(int id) {
  session_.editScene(id < 0 ? translateLabel("undo.remove-points")
                            : translateLabel("undo.remove-kernel"),
                     [id](Scene& scene) {
                       if (id < 0) scene.pointSets.erase(scene.pointSets.begin() + (-1 - id));
                       if (id > 0) scene.removeKernel(id);
                     });
}

bool KernelList::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::MouseButtonPress) return false;
  const auto* press = static_cast<QMouseEvent*>(event);
  const QListWidgetItem* item = list_->itemAt(press->pos());
  if (!item || press->button() != Qt::LeftButton ||
      !KernelCardDelegate::getRemoveButtonRect(list_->visualItemRect(item)).contains(press->pos()))
    return false;
  removeEntry(item->data(KernelCardDelegate::Id).toInt());
  return true;
}

void KernelList::showRow(int row, int id, const std::string& name,
                         const std::function<std::string()>& formatSummary, bool faded) {
  LazyListItem& item = LazyListItem::getOrAppend(*list_, row);
  item.setFlags(item.flags() | Qt::ItemIsEditable);
  item.setText(QString::fromStdString(name));
  item.setData(KernelCardDelegate::Id, id);
  item.setData(KernelCardDelegate::Faded, faded);
  const auto getSummary = [formatSummary] { return QString::fromStdString(formatSummary()); };
  item.setLazyText(KernelCardDelegate::Summary, getSummary);
  item.setLazyText(Qt::AccessibleDescriptionRole, getSummary);
  item.setLazyText(Qt::ToolTipRole, [&item, getSummary] {
    return makePlainToolTip(item.text() + "\n" + getSummary());
  });
}

void KernelList::refresh() {
  const Scene& scene = session_.scene();
  const QSignalBlocker blocker(list_);
  const bool pointSetSelected =
      std::exchange(selectedKernelId_, scene.selectedKernelId) == scene.selectedKernelId &&
      currentId() < 0;
  int row = 0;
  int selectedRow = -1;
  for (const Kernel& kernel : scene.kernels) {
    if (kernel.id == scene.selectedKernelId) selectedRow = row;
    showRow(
        row++, kernel.id, kernel.name,
        [this, kernelId = kernel.id] { return formatListSummary(session_, kernelId); },
        !kernel.visible);
  }
  int id = 0;
  for (const PointSet& set : scene.pointSets)
    showRow(
        row++, --id, set.name,
        [count = set.points->size()] {
          return translateMessage("kernels.measured-points", {{"count", count}});
        },
        false);
  while (list_->count() > row) delete list_->takeItem(row);
  if (list_->currentRow() != selectedRow && (!pointSetSelected || currentId() >= 0))
    list_->setCurrentRow(selectedRow);

  const Kernel* current = scene.findKernel(currentId());
  for (QAction* action : list_->actions()) action->setEnabled(currentId() != 0);
  duplicateAction_->setEnabled(current != nullptr);
  visibleAction_->setEnabled(current != nullptr);
  visibleAction_->setChecked(current == nullptr || current->visible);
  list_->viewport()->update();
}

} // namespace rafter::ui
