#pragma once

#include "core/workspace/session.h"

#include <QFrame>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>

namespace rafter::ui {

// The gallery, with what each kernel teaches. A click adds the kernel, and so does dragging it
// onto the chart.
class GalleryPopup : public QFrame {
public:
  GalleryPopup(Session& session, QWidget* parent);
  void openBelow(const QWidget* anchor);

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

private:
  QLayout* makeNewKernelButtons();
  void populateList();
  void showDescription(const QListWidgetItem* item);
  void addKernelFromItem(const QListWidgetItem* item);

  Session& session_;
  QLineEdit* search_;
  QListWidget* list_;
  QLabel* title_;
  QLabel* teaches_;
  QLabel* code_;
};

} // namespace rafter::ui
