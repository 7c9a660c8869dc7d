#pragma once

#include "core/base/diagnostic.h"

#include <QFrame>

#include <functional>

namespace rafter::ui {

// Notifications that overlay the empty corner above the roof, so that the layout does not move.
class NotificationOverlay : public QWidget {
  Q_OBJECT

public:
  struct NotificationAction {
    QString text;
    std::function<void()> action;
  };

  explicit NotificationOverlay(QWidget* host);

  void showInfo(
      const QString& text); // dismissed automatically after a delay that depends on the text length
  void showWarnings(const std::vector<Diagnostic>& messages);
  void showPrompt(const QString& text, const std::vector<NotificationAction>& actionList);

  QStringList texts() const;

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

private:
  QFrame* addCard(const QString& text, const std::vector<NotificationAction>& actionList = {});
  void dismiss(QFrame* card);
  void updatePosition();

  QList<QFrame*> cards_;
};

} // namespace rafter::ui
