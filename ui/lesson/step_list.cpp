#include "ui/lesson/step_list.h"

#include "core/base/locale.h"
#include "core/lesson/steps.h"
#include "ui/lesson/step_navigation.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QListWidget>
#include <QShortcut>
#include <QToolButton>

namespace rafter::ui {

QString formatNumberedStepTitle(const Session& session, int index) {
  const ScopedLocale scope(session.document().locale);
  const LessonStep& step = session.document().steps.at(index);
  const QString title =
      session.document().currentStep == index
          ? expandCurrentStepText(session, &LessonStep::title)
          : QString::fromStdString(expandStepText(step.title, step, step.scene, {}));
  return QString::number(index + 1) + ". " + title.simplified();
}

StepList::StepList(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), list_(new QListWidget),
      earlier_(makeToolButton("↑", "", translateLabel("steps.move-earlier"))),
      later_(makeToolButton("↓", "", translateLabel("steps.move-later"))),
      remove_(
          makeToolButton(translateLabel("steps.delete"), "", translateLabel("steps.delete-step"))) {
  list_->setAccessibleName(translateLabel("steps.list"));
  list_->setDragDropMode(QAbstractItemView::InternalMove);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  list_->setMinimumSize(110, 70);

  auto* buttons = new QHBoxLayout;
  buttons->setSpacing(0);
  buttons->addWidget(earlier_);
  buttons->addWidget(later_);
  buttons->addStretch();
  buttons->addWidget(remove_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  column->addWidget(list_, 1);
  column->addLayout(buttons);

  connect(list_, &QListWidget::currentRowChanged, this, [this](int row) {
    if (row >= 0 && row != session_.document().currentStep) showAnsweredStep(session_, row);
  });
  // Queued, so that the list has finished its own move before it is filled again.
  connect(
      list_->model(), &QAbstractItemModel::rowsMoved, this,
      [this](const QModelIndex&, int from, int, const QModelIndex&, int before) {
        session_.editDocument(translateLabel("undo.move-step"), [&](Document& document) {
          moveStep(document, from, before > from ? before - 1 : before);
        });
      },
      Qt::QueuedConnection);
  connect(earlier_, &QToolButton::clicked, this, [this] { moveCurrent(-1); });
  connect(later_, &QToolButton::clicked, this, [this] { moveCurrent(1); });
  connect(remove_, &QToolButton::clicked, this, &StepList::removeCurrent);
  new QShortcut(QKeySequence::Delete, list_, [this] { removeCurrent(); }, Qt::WidgetShortcut);
}

void StepList::refresh() {
  const Document& document = session_.document();
  const auto count = static_cast<int>(document.steps.size());
  const QSignalBlocker blocker(list_);
  while (list_->count() > count) delete list_->takeItem(count);
  while (list_->count() < count) list_->addItem(QString());
  for (int i = 0; i < count; ++i) list_->item(i)->setText(formatNumberedStepTitle(session_, i));
  const int current = document.currentStep.value_or(-1);
  list_->setCurrentRow(current);
  earlier_->setEnabled(current > 0);
  later_->setEnabled(current >= 0 && current + 1 < count);
  remove_->setEnabled(current >= 0);
}

void StepList::moveCurrent(int offset) {
  session_.editDocument(translateLabel("undo.move-step"), [offset](Document& document) {
    if (const std::optional<int> from = document.currentStep)
      moveStep(document, *from, *from + offset);
  });
}

void StepList::removeCurrent() {
  session_.editDocument(translateLabel("steps.delete-step"), [](Document& document) {
    if (document.currentStep) removeStep(document, *document.currentStep);
  });
}

} // namespace rafter::ui
