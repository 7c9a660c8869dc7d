#pragma once

#include "ui/theme/session_widget.h"

#include <optional>

namespace rafter::ui {

// A view below the chart, or beside it on a slide. Its font size grows with the available area.
// It is in the document's language, and is made anew when that changes.
class DetailPage : public SessionWidget<QWidget> {
public:
  // Shows the view on a slide: at `fontScale`, and without its editing controls.
  void setSlideFontScale(double fontScale);
  virtual void togglePlaying() {} // for animated views

protected:
  DetailPage(Session& session, QWidget* parent);
  bool isPresenting() const { return slideFontScale_.has_value(); }
  Style makeDrawingStyle() const;
  void resizeEvent(QResizeEvent* event) override;

private:
  std::optional<double> slideFontScale_;
};

} // namespace rafter::ui
