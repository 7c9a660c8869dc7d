#pragma once

#include <QWidget>

namespace rafter::ui {

// Covers the presentation window, to blank it or to dim all but a circle around the pointer.
class DimmingOverlay : public QWidget {
  Q_OBJECT

public:
  explicit DimmingOverlay(QWidget* presentation);

  bool isBlank() const { return blank_; }
  bool hasSpotlight() const { return spotlight_; }
  void setBlank(bool blanked);
  void setSpotlight(bool spotlight);

protected:
  void paintEvent(QPaintEvent* event) override;
  void timerEvent(QTimerEvent* event) override;

private:
  void refresh();
  QRect spotlightRect() const;

  bool blank_ = false;
  bool spotlight_ = false;
  int timer_ = 0;
  QPoint pointer_;
};

} // namespace rafter::ui
