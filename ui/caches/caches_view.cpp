#include "ui/caches/caches_view.h"

#include "core/base/number_format.h"
#include "core/figure/diagram/traffic_bars.h"
#include "ui/chart/plot.h"
#include "ui/theme/translate.h"

#include <functional>

namespace rafter::ui {
namespace {

std::vector<Message> describeTransfers(const Transfers& bytes) {
  std::vector<Message> parts;
  if (bytes.read > 0) parts.push_back(makeMessage("caches.bytes-read", {{"bytes", bytes.read}}));
  if (bytes.writeAllocated > 0)
    parts.push_back(makeMessage("caches.bytes-allocated", {{"bytes", bytes.writeAllocated}}));
  if (bytes.written > 0)
    parts.push_back(makeMessage("caches.bytes-written", {{"bytes", bytes.written}}));
  return parts;
}

// All that the bars show, with the figures, for the tool tip and for screen readers.
QString describeBars(const figure::TrafficBars& bars) {
  QStringList lines{translateLabel("caches.bars-heading")};
  for (const figure::TrafficBar& bar : bars.bars) {
    lines << ""
          << translateLabel("caches.bar",
                            {{"level", bar.label}, {"bytes", bar.bytes}, {"reason", bar.reason}});
    for (std::size_t i = 0; i < bar.arrayTransfers.size(); ++i)
      if (bar.arrayTransfers[i].total() > 0)
        lines << "    " + translateLabel("caches.array-transfers",
                                         {{"array", bars.arrayNames[i]},
                                          {"transfers", describeTransfers(bar.arrayTransfers[i])}});
  }
  return lines.join('\n');
}

figure::TrafficBars buildBars(const CacheViewData& viewData) {
  return figure::buildTrafficBars(*viewData.analysis, *viewData.nest, viewData.machine,
                                  viewData.refining);
}

} // namespace

CachesView::CachesView(Session& session, QWidget* parent)
    : CacheDetailPage(session, translateLabel("caches.bars"), parent) {}

void CachesView::updateFromData(const std::optional<CacheViewData>& viewData) {
  QString text;
  if (viewData) {
    const figure::TrafficBars bars = buildBars(*viewData);
    text = describeBars(bars);
    setDrawing(makeDrawing(std::bind_front(figure::layOutTrafficBars, bars)));
  }
  canvas_->setToolTip(makePlainToolTip(text));
  canvas_->setAccessibleDescription(text);
}

Drawing makeCachesDrawing(const Scene& scene, const Results& results) {
  const std::optional<CacheViewData> viewData = makeCacheViewData(scene, results);
  if (viewData)
    return makeDrawing(std::bind_front(figure::layOutTrafficBars, buildBars(*viewData)));
  return makeEmptyStateDrawing(scene, results);
}

} // namespace rafter::ui
