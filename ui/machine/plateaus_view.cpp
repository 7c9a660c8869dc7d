#include "ui/machine/plateaus_view.h"

#include "core/base/number_format.h"
#include "core/figure/diagram/diagram_builder.h"
#include "core/machine/levels.h"
#include "core/wording/rates.h"
#include "ui/chart/plot.h"
#include "ui/machine/probe_controller.h"
#include "ui/theme/translate.h"

#include <QBoxLayout>
#include <QPushButton>

#include <cmath>
#include <functional>

namespace rafter::ui {

Drawing makePlateausDrawing(const Scene& scene, const Results& /*results*/) {
  const Machine& machine = scene.machine;
  const std::vector<Plateau> plateaus = computePlateaus(machine);
  if (plateaus.size() < 2 && machine.sizeCurve.empty())
    return makeDrawing(
        std::bind_front(figure::layOutMessage, translateMessage("plateaus.no-bandwidths")));

  const bool measured = !machine.sizeCurve.empty();
  figure::Plot plot{
      .x = {.title = translateMessage("plateaus.size-axis"), .tickLabel = formatCapacity},
      .y = {.title = measured ? translateMessage("plateaus.measured-axis")
                              : translateMessage("plateaus.rate-axis")}};
  figure::PlotCurve curve{.dashed = !measured, .markers = measured};
  for (const SizeSample& sample : machine.sizeCurve)
    curve.dataPoints.push_back({static_cast<double>(sample.bytes), sample.gbs});
  for (const Plateau& plateau : plateaus) {
    if (!measured)
      curve.dataPoints.insert(curve.dataPoints.end(),
                              {{plateau.minBytes, plateau.gbs}, {plateau.maxBytes, plateau.gbs}});
    plot.callouts.push_back(
        {.position = {std::sqrt(plateau.minBytes * plateau.maxBytes), plateau.gbs},
         .text = translateMessage("label.with-value", {{"label", getLevelName(plateau.level)},
                                                       {"value", formatByteRate(plateau.gbs)}}),
         .marker = false});
  }
  plot.curves = {curve};
  for (const Cache& cache : machine.caches)
    plot.breakpoints.push_back({static_cast<double>(cache.bytes), formatCapacity(cache.bytes)});
  return makePlotDrawing(std::move(plot));
}

PlateausView::PlateausView(Session& session, QWidget* parent)
    : DetailPage(session, parent), drawingWidget_(new DrawingWidget),
      measure_(new QPushButton(translateLabel("plateaus.measure"))) {
  drawingWidget_->setAccessibleName(translateLabel("plateaus.name"));
  measure_->setAccessibleName(measure_->text());
  measure_->setProperty("role", "link");
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(drawingWidget_, 1);
  column->addWidget(measure_, 0, Qt::AlignHCenter);

  ProbeController& probeController = ProbeController::forSession(session);
  connect(measure_, &QPushButton::clicked, this,
          [&probeController] { probeController.start({.thorough = true}, true); });
  connect(&probeController, &ProbeController::busyChanged, this, &PlateausView::refresh);
}

void PlateausView::refresh() {
  const Scene& scene = session_.scene();
  drawingWidget_->setDrawing(makePlateausDrawing(scene, session_.results()), makeDrawingStyle());
  measure_->setVisible(scene.machine.sizeCurve.empty() && !isPresenting());
  measure_->setEnabled(!ProbeController::forSession(session_).isBusy());
}

} // namespace rafter::ui
