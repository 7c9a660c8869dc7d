#include "ui/details/detail_panel.h"

#include "core/base/files.h"
#include "core/base/locale.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>

#include <algorithm>
#include <utility>

namespace rafter::ui {
namespace {

QToolButton* makeHeaderButton(const QString& name, const char* role) {
  QToolButton* button = makeToolButton(name, role);
  button->setCheckable(true);
  // On a small screen the padding shrinks.
  button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  button->setMinimumWidth(button->fontMetrics().horizontalAdvance(name) + 8);
  return button;
}

QToolButton* makeHeaderIcon(const QString& name, const char* icon) {
  QToolButton* button = makeHeaderButton(name, "icon");
  button->setToolTip(name);
  button->setMinimumWidth(20);
  button->setIcon(QIcon(QString::fromStdString((getResourcePath("theme") / icon).string())));
  return button;
}

bool isOnlyViewInTopic(const DetailViewDescriptor& view) {
  return std::ranges::count(getDetailViews(), std::string_view(view.topic),
                            &DetailViewDescriptor::topic) == 1;
}

} // namespace

DetailPanel::DetailPanel(Session& session, QWidget* parent)
    : QFrame(parent), session_(session),
      enlargeButton_(makeHeaderIcon(translateLabel("detail.enlarge"), "enlarge.svg")),
      closeButton_(makeHeaderIcon(translateLabel("detail.close"), "close.svg")) {
  setProperty("role", "card");
  header_->setSpacing(0);
  for (const DetailViewDescriptor& view : getDetailViews())
    if (!topicTabs_.contains(view.topic)) header_->addWidget(makeTopicTab(view));
  header_->addStretch();
  header_->addWidget(enlargeButton_);
  header_->addWidget(closeButton_);
  auto* viewButtonRow = new QHBoxLayout(viewBar_);
  viewButtonRow->setContentsMargins(0, 0, 0, 0);
  viewButtonRow->setSpacing(0);
  viewButtonRow->addStretch();
  for (const DetailViewDescriptor& view : getDetailViews())
    if (!isOnlyViewInTopic(view)) viewButtonRow->addWidget(makeViewButton(view));
  viewBar_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 3, 6, 4);
  column->setSpacing(3);
  column->addLayout(header_);
  column->addWidget(viewBar_);
  column->addWidget(stack_, 1);
  stack_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  stack_->setMinimumHeight(120);

  closeButton_->setCheckable(false);
  connect(closeButton_, &QToolButton::clicked, this, [this] { selectView(DetailViewKind::None); });
  connect(enlargeButton_, &QToolButton::toggled, this, &DetailPanel::enlargedChanged);
  connect(&session, &Session::documentChanged, this, [this] {
    if (currentView_ != session_.scene().view.detail || pageLocale_ != session_.document().locale)
      syncWithSession();
  });
  syncWithSession();
}

QToolButton* DetailPanel::makeTopicTab(const DetailViewDescriptor& first) {
  const std::string topic = first.topic;
  lastViewByTopic_[topic] = first.detail;
  QToolButton* tab = makeHeaderButton(translateBuiltIn(first.topic), "tab");
  connect(tab, &QToolButton::clicked, this, [this, topic](bool open) {
    selectView(open ? lastViewByTopic_[topic] : DetailViewKind::None);
  });
  return topicTabs_[topic] = tab;
}

QToolButton* DetailPanel::makeViewButton(const DetailViewDescriptor& view) {
  QToolButton* button =
      makeHeaderButton(translateBuiltIn(getEnumName(view.detail).displayName), "choice");
  connect(button, &QToolButton::clicked, this,
          [this, detail = view.detail] { selectView(detail); });
  return viewButtons_[view.detail] = button;
}

// The buttons of a topic's views are beside the tabs if they fit, and otherwise below them.
void DetailPanel::positionViewBar() {
  auto* column = static_cast<QVBoxLayout*>(layout());
  int requiredWidth = column->contentsMargins().left() + column->contentsMargins().right();
  for (const QToolButton* button : {enlargeButton_, closeButton_})
    requiredWidth += button->sizeHint().width();
  for (const auto& [topic, tab] : topicTabs_) requiredWidth += tab->sizeHint().width();
  for (const auto& [detail, button] : viewButtons_)
    if (!button->isHidden()) requiredWidth += button->sizeHint().width();
  const bool fitsHeader = requiredWidth <= contentsRect().width();
  if (fitsHeader == (header_->indexOf(viewBar_) >= 0)) return;
  if (fitsHeader) {
    column->removeWidget(viewBar_);
    header_->insertWidget(header_->indexOf(enlargeButton_), viewBar_, 1);
  } else {
    header_->removeWidget(viewBar_);
    column->insertWidget(1, viewBar_);
  }
}

void DetailPanel::selectView(DetailViewKind detail) {
  session_.navigate(translateLabel("undo.detail-view"),
                    [detail](Document& document) { document.scene.view.detail = detail; });
  syncWithSession(); // a click on the checked button has unchecked it
}

void DetailPanel::syncWithSession() {
  if (std::exchange(pageLocale_, session_.document().locale) != session_.document().locale)
    for (const auto& [kind, page] : std::exchange(pages_, {})) {
      stack_->removeWidget(page);
      page->hide();
      page->deleteLater();
    }
  const DetailViewKind detail = session_.scene().view.detail;
  const DetailViewDescriptor* view = findDetailView(detail);
  const std::string topic = view != nullptr ? view->topic : "";
  const bool wasClosed =
      std::exchange(currentView_, detail).value_or(DetailViewKind::None) == DetailViewKind::None;

  for (const auto& [name, tab] : topicTabs_) tab->setChecked(name == topic);
  for (const auto& [buttonView, button] : viewButtons_) {
    button->setVisible(findDetailView(buttonView)->topic == topic);
    button->setChecked(buttonView == detail);
  }
  viewBar_->setVisible(view != nullptr && !isOnlyViewInTopic(*view));
  positionViewBar();
  for (QWidget* part : std::initializer_list<QWidget*>{stack_, enlargeButton_, closeButton_})
    part->setVisible(view != nullptr);
  if (view == nullptr) {
    enlargeButton_->setChecked(false);
    layout()->activate();
    setMaximumHeight(minimumSizeHint().height());
    if (!wasClosed) emit expansionChanged();
    return;
  }
  lastViewByTopic_[topic] = detail;
  if (!pages_.contains(detail)) {
    const ScopedLocale scope(pageLocale_);
    stack_->addWidget(pages_[detail] = view->makeWidget(session_));
  }
  stack_->setCurrentWidget(pages_[detail]);
  setMaximumHeight(QWIDGETSIZE_MAX);
  if (wasClosed) emit expansionChanged();
}

} // namespace rafter::ui
