#pragma once

#include "core/workspace/session.h"
#include "ui/theme/style.h"
#include "ui/theme/widget_locale.h"

#include <QWidget>

namespace rafter::ui {

// A widget that refreshes itself from the session, but only while it is visible.
template <typename Widget> class SessionWidget : public Widget {
protected:
  SessionWidget(Session& session, QWidget* parent) : Widget(parent), session_(session) {
    const auto refreshIfVisible = [this] {
      if (this->isVisible()) refreshInLocale();
    };
    QObject::connect(&session, &Session::documentChanged, this, refreshIfVisible);
    QObject::connect(&session, &Session::resultsChanged, this, refreshIfVisible);
  }

  virtual void refresh() = 0;
  void refreshInLocale() {
    const ScopedLocale scope(findWidgetLocale(*this, session_));
    refresh();
  }
  void showEvent(QShowEvent* event) override {
    refreshInLocale();
    Widget::showEvent(event);
  }
  Style currentStyle() const { return makeStyle(session_.scene().view.theme); }

  Session& session_;
};

} // namespace rafter::ui
