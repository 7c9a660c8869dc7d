#include "ui/caches/cache_detail_page.h"

namespace rafter::ui {

CacheDetailPage::CacheDetailPage(Session& session, const QString& name, QWidget* parent)
    : DetailPage(session, parent), canvas_(new DrawingWidget), controls_(new QWidget),
      controlRow_(new QHBoxLayout(controls_)) {
  setAccessibleName(name);
  canvas_->setAccessibleName(name);
  canvas_->setMinimumSize(240, 100);
  controlRow_->setContentsMargins(8, 0, 8, 2);
  controls_->hide();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(canvas_, 1);
  column->addWidget(controls_);
}

void CacheDetailPage::refresh() {
  const std::optional<CacheViewData> viewData =
      makeCacheViewData(session_.scene(), session_.results());
  controls_->setVisible(viewData && controlRow_->count() > 0);
  if (!viewData) setDrawing(makeEmptyStateDrawing(session_.scene(), session_.results()));
  updateFromData(viewData);
}

void CacheDetailPage::setDrawing(Drawing drawing) {
  canvas_->setDrawing(std::move(drawing), makeDrawingStyle());
}

} // namespace rafter::ui
