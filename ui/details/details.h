#pragma once

#include "ui/theme/detail_page.h"
#include "ui/theme/drawing.h"

namespace rafter::ui {

// One of the views below the chart.
struct DetailViewDescriptor {
  DetailViewKind detail = DetailViewKind::None;
  const char* topic = ""; // its tab
  Drawing (*makeDrawing)(const Scene&, const Results&) = nullptr;
  DetailPage* (*makeWidget)(Session&) = nullptr;
};

const std::vector<DetailViewDescriptor>& getDetailViews();
const DetailViewDescriptor* findDetailView(DetailViewKind detail); // null for None

} // namespace rafter::ui
