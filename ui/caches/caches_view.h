#pragma once

#include "ui/caches/cache_detail_page.h"

namespace rafter::ui {

// The bytes that an iteration moves across each boundary, by array, with the reason.
class CachesView : public CacheDetailPage {
  Q_OBJECT

public:
  explicit CachesView(Session& session, QWidget* parent = nullptr);

private:
  void updateFromData(const std::optional<CacheViewData>& viewData) override;
};

Drawing makeCachesDrawing(const Scene& scene, const Results& results);

} // namespace rafter::ui
