#pragma once

#include "ui/caches/cache_view_data.h"
#include "ui/theme/detail_page.h"
#include "ui/theme/widgets.h"

#include <QHBoxLayout>

namespace rafter::ui {

// A picture of the selected kernel over a row of controls.
class CacheDetailPage : public DetailPage {
protected:
  CacheDetailPage(Session& session, const QString& name, QWidget* parent);

  // Called whenever `viewData` or the scene may have changed.
  virtual void updateFromData(const std::optional<CacheViewData>& viewData) = 0;

  void refresh() override;
  void setDrawing(Drawing drawing);

  DrawingWidget* canvas_;
  QWidget* controls_;
  QHBoxLayout* controlRow_;
};

} // namespace rafter::ui
