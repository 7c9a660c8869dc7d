#pragma once

#include "core/workspace/session.h"

#include <QWidget>

class QListWidget;
class QToolButton;

namespace rafter::ui {

// The steps by name, to choose, reorder and delete.
class StepList : public QWidget {
  Q_OBJECT

public:
  explicit StepList(Session& session, QWidget* parent = nullptr);
  void refresh();

private:
  void moveCurrent(int offset);
  void removeCurrent();

  Session& session_;
  QListWidget* list_;
  QToolButton* earlier_;
  QToolButton* later_;
  QToolButton* remove_;
};

// "3. The ridge". A placeholder in the title of a step that is not shown has no value yet.
QString formatNumberedStepTitle(const Session& session, int index);

} // namespace rafter::ui
