#include "ui/caches/warp_view.h"

#include "core/base/message.h"
#include "core/figure/diagram/warp_diagram.h"
#include "ui/chart/plot.h"
#include "ui/theme/translate.h"

#include <functional>
#include <utility>

namespace rafter::ui {
namespace {

bool hasWarpAccess(const Analysis& analysis) {
  return analysis.traffic.gpu && !analysis.traffic.gpu->accesses.empty();
}

Drawing makeNoWarpDrawing(const CacheViewData& viewData) {
  return makeMessageDrawing(QString::fromStdString(
      formatMessage(makeMessage(viewData.analysis->traffic.gpu ? "warp.no-accesses"
                                : viewData.machine.gpu         ? "warp.no-device-kernel"
                                                               : "warp.no-gpu"))));
}

} // namespace

WarpView::WarpView(Session& session, QWidget* parent)
    : CacheDetailPage(session, translateLabel("caches.warp"), parent) {
  picker_->setAccessibleName(translateLabel("caches.warp-access"));
  picker_->setToolTip(translateLabel("caches.warp-help"));
  picker_->setStyleSheet("QComboBox { padding: 1px 8px; }");
  picker_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  picker_->setMinimumContentsLength(32);
  controlRow_->addWidget(picker_);
  controlRow_->addStretch();
  connect(picker_, &QComboBox::activated, this, &WarpView::selectAccess);
  connect(&session, &Session::sourceHovered, this, &WarpView::previewAccessAt);
}

void WarpView::selectAccess(int index) {
  emit session_.highlightRequested(
      {analysis_->traffic.gpu->accesses[static_cast<std::size_t>(index)].range});
  session_.editScene(
      translateLabel("undo.show-access"), [index](Scene& scene) { scene.view.warpAccess = index; },
      "warp access");
}

void WarpView::previewAccessAt(int line, int column) {
  if (!analysis_ || isPresenting()) return;
  const int index = figure::findWarpAccessAt(*analysis_->traffic.gpu, line, column);
  if (std::exchange(hoveredIndex_, index) != index) showAccess();
}

void WarpView::updateFromData(const std::optional<CacheViewData>& viewData) {
  const bool hasAccess = viewData && hasWarpAccess(*viewData->analysis);
  controls_->setVisible(hasAccess && !isPresenting());
  if (!hasAccess) {
    analysis_.reset();
    canvas_->setAccessibleDescription({});
    if (viewData) setDrawing(makeNoWarpDrawing(*viewData));
    return;
  }
  if (std::exchange(analysis_, viewData->analysis) != viewData->analysis) {
    hoveredIndex_ = -1;
    picker_->clear();
    for (const WarpAccess& access : analysis_->traffic.gpu->accesses)
      picker_->addItem(QString::fromStdString(
          formatMessage(makeMessage(access.isStore ? "warp.store-item" : "warp.load-item",
                                    {{"access", access.text}, {"line", access.range.line}}))));
  }
  showAccess();
}

void WarpView::showAccess() {
  const GpuExecution& execution = *analysis_->traffic.gpu;
  const std::size_t index = figure::selectWarpAccess(
      execution, hoveredIndex_ >= 0 ? hoveredIndex_ : session_.scene().view.warpAccess);
  const WarpAccess& access = execution.accesses[index];
  picker_->setCurrentIndex(static_cast<int>(index));
  canvas_->setAccessibleDescription(QString::fromStdString(figure::describeWarpDiagram(access)));
  setDrawing(makeDrawing(std::bind_front(figure::layOutWarpDiagram, access)));
}

Drawing makeWarpDrawing(const Scene& scene, const Results& results) {
  const std::optional<CacheViewData> viewData = makeCacheViewData(scene, results);
  if (!viewData) return makeEmptyStateDrawing(scene, results);
  if (!hasWarpAccess(*viewData->analysis)) return makeNoWarpDrawing(*viewData);
  const GpuExecution& execution = *viewData->analysis->traffic.gpu;
  return makeDrawing(std::bind_front(
      figure::layOutWarpDiagram,
      execution.accesses[figure::selectWarpAccess(execution, scene.view.warpAccess)]));
}

} // namespace rafter::ui
