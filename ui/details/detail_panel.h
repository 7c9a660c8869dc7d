#pragma once

#include "ui/details/details.h"

#include <QBoxLayout>
#include <QFrame>
#include <QStackedWidget>
#include <QToolButton>

#include <map>

namespace rafter::ui {

// The tabs below the chart. With no view chosen it is just the row of tabs.
class DetailPanel : public QFrame {
  Q_OBJECT

public:
  explicit DetailPanel(Session& session, QWidget* parent = nullptr);

signals:
  void expansionChanged();
  void enlargedChanged(bool enlarged); // it requests the chart's area too

protected:
  // Its height as a row of tabs is known only once it has the window's style.
  void showEvent(QShowEvent* /*event*/) override { syncWithSession(); }
  void resizeEvent(QResizeEvent* /*event*/) override { positionViewBar(); }

private:
  QToolButton* makeTopicTab(const DetailViewDescriptor& first);
  QToolButton* makeViewButton(const DetailViewDescriptor& view);
  void positionViewBar();
  void selectView(DetailViewKind detail);
  void syncWithSession();

  Session& session_;
  std::optional<DetailViewKind> currentView_;
  std::map<std::string, QToolButton*> topicTabs_;
  std::map<std::string, DetailViewKind> lastViewByTopic_;
  std::map<DetailViewKind, QToolButton*> viewButtons_;
  std::map<DetailViewKind, QWidget*> pages_; // each is made when it is first shown
  std::string pageLocale_;
  QHBoxLayout* header_ = new QHBoxLayout;
  QWidget* viewBar_ = new QWidget;
  QStackedWidget* stack_ = new QStackedWidget;
  QToolButton* enlargeButton_ = nullptr;
  QToolButton* closeButton_ = nullptr;
};

} // namespace rafter::ui
