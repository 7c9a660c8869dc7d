#include "ui/theme/detail_page.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rafter::ui {

DetailPage::DetailPage(Session& session, QWidget* parent) : SessionWidget(session, parent) {
  useDocumentLocale(*this);
}

void DetailPage::setSlideFontScale(double fontScale) {
  if (std::exchange(slideFontScale_, fontScale) != fontScale && isVisible()) refreshInLocale();
}

Style DetailPage::makeDrawingStyle() const {
  const ViewSettings& view = session_.scene().view;
  if (slideFontScale_) return makeStyle(view.theme, *slideFontScale_);
  const double fitScale = std::min(width() / 700.0, height() / 260.0);
  return makeStyle(view.theme, view.scale * std::max(0.9, std::sqrt(fitScale)));
}

void DetailPage::resizeEvent(QResizeEvent* /*event*/) {
  if (isVisible()) refreshInLocale();
}

} // namespace rafter::ui
