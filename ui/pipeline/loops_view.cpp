#include "ui/pipeline/loops_view.h"

#include "core/base/locale.h"
#include "ui/chart/paint/style_mapping.h"
#include "ui/chart/plot.h"
#include "ui/pipeline/fix_bar.h"
#include "ui/theme/translate.h"

#include <QEvent>
#include <QScrollArea>
#include <QScrollBar>

#include <cmath>

namespace rafter::ui {

LoopsView::LoopsView(Session& session, QWidget* parent)
    : PipelinePanel(session, translateLabel("pipeline.report"), parent),
      scrollArea_(new QScrollArea), fixBar_(new FixBar(session)) {
  scrollArea_->setWidget(canvas());
  scrollArea_->setWidgetResizable(true);
  scrollArea_->setFocusPolicy(Qt::NoFocus);
  scrollArea_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scrollArea_->installEventFilter(this);
  connect(canvas(), &DrawingCanvas::hotspotFocused, this, [this](QRectF area) {
    scrollArea_->ensureVisible(0, static_cast<int>(area.center().y()), 0,
                               static_cast<int>(area.height()));
  });
  buildLayout(scrollArea_, false, {fixBar_});
}

void LoopsView::updateView() {
  const ScopedLocale scope(session_.document().locale);
  const KernelResult* result = session_.selectedResult();
  const bool offersFixes = !isPresenting() && !isBusy() && result != nullptr && !result->refining;
  fixBar_->setReport(offersFixes ? reportResult().report : nullptr);
  const Style style = makeDrawingStyle();
  if (isPresenting()) return canvas()->setLayoutFunction(makeReportLayout(reportResult()), style);
  const double width = scrollArea_->width() - scrollArea_->verticalScrollBar()->sizeHint().width();
  const figure::LayoutContext context = makeLayoutContext({0, 0, width, 0}, style.scale);
  const double height =
      reportResult().report ? figure::measureReportHeight(*reportResult().report, context) : 0;
  canvas()->setMinimumHeight(static_cast<int>(std::ceil(height)));
  canvas()->setLayoutFunction(makeReportLayout(reportResult()), style);
}

bool LoopsView::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::Resize) updateView();
  return PipelinePanel::eventFilter(watched, event);
}

Drawing makeLoopsDrawing(const Scene& scene, const Results& results) {
  return makeDrawing(makeReportLayout(computeReport(makeReportRequest(scene, results))));
}

} // namespace rafter::ui
