#include "ui/window/notification_overlay.h"

#include "core/base/number_format.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QEvent>
#include <QMessageBox>
#include <QPushButton>
#include <QTimer>

namespace rafter::ui {
namespace {

constexpr qsizetype maxCards = 3;
constexpr qsizetype maxNoticeLength = 500;

} // namespace

NotificationOverlay::NotificationOverlay(QWidget* host) : QWidget(host) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  host->installEventFilter(this);
  hide();
}

void NotificationOverlay::showInfo(const QString& text) {
  QFrame* card = addCard(text);
  const int readingMilliseconds = 3000 + 60 * static_cast<int>(text.size());
  QTimer::singleShot(readingMilliseconds, card, [this, card] { dismiss(card); });
}

void NotificationOverlay::showWarnings(const std::vector<Diagnostic>& messages) {
  if (messages.empty()) return;
  QStringList lines;
  for (const Diagnostic& message : messages)
    lines << QString::fromStdString(formatDiagnostic(message));
  if (lines.size() == 1) return showPrompt(lines.front(), {});
  const auto showAll = [this, lines] {
    auto* box = new QMessageBox(QMessageBox::Warning, translateLabel("notice.title"), lines.front(),
                                QMessageBox::Close, window());
    box->setTextFormat(Qt::PlainText);
    box->setDetailedText(lines.join('\n'));
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
  };
  showPrompt(lines.front(),
             {{translateLabel("notice.see-all", {{"count", messages.size()}}), showAll}});
}

void NotificationOverlay::showPrompt(const QString& text,
                                     const std::vector<NotificationAction>& actionList) {
  addCard(text, actionList);
}

QStringList NotificationOverlay::texts() const {
  QStringList shown;
  for (const QFrame* card : cards_) shown << card->accessibleName();
  return shown;
}

QFrame* NotificationOverlay::addCard(const QString& text,
                                     const std::vector<NotificationAction>& actionList) {
  if (const qsizetype duplicateIndex = texts().indexOf(text); duplicateIndex >= 0)
    dismiss(cards_[duplicateIndex]);
  if (cards_.size() >= maxCards) dismiss(cards_.front());

  auto* card = new QFrame;
  card->setProperty("role", "notice");
  card->setAccessibleName(text);
  auto* grid = new QGridLayout(card);
  grid->setContentsMargins(12, 8, 6, 8);
  grid->setColumnStretch(0, 1);
  QLabel* label =
      makeLabel(text.size() > maxNoticeLength ? text.left(maxNoticeLength) + "…" : text);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setMinimumWidth(1); // or a long path would push the button out
  grid->addWidget(label, 0, 0);

  QToolButton* close = makeToolButton("×", "", translateLabel("notice.dismiss"));
  connect(close, &QToolButton::clicked, this, [this, card] { dismiss(card); });
  grid->addWidget(close, 0, 1, Qt::AlignTop);

  if (!actionList.empty()) {
    auto* row = new QHBoxLayout;
    for (const NotificationAction& notificationAction : actionList) {
      auto* button = new QPushButton(notificationAction.text);
      connect(button, &QPushButton::clicked, this,
              [this, card, action = notificationAction.action] {
                dismiss(card);
                action();
              });
      row->addWidget(button);
    }
    row->addStretch();
    grid->addLayout(row, 1, 0);
  }
  layout()->addWidget(card);
  card->show();
  cards_ << card;
  updatePosition();
  return card;
}

void NotificationOverlay::dismiss(QFrame* card) {
  if (!cards_.removeOne(card)) return;
  card->hide();
  card->deleteLater();
  updatePosition();
}

void NotificationOverlay::updatePosition() {
  constexpr int inset = 14;
  constexpr int belowTitle = 42;
  const int width = std::min(440, parentWidget()->width() - 2 * inset);
  layout()->invalidate();
  setGeometry(inset, belowTitle, width, layout()->totalHeightForWidth(width));
  setVisible(!cards_.isEmpty());
  raise();
}

bool NotificationOverlay::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) updatePosition();
  return false;
}

} // namespace rafter::ui
