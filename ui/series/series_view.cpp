#include "ui/series/series_view.h"

#include "core/base/message.h"
#include "core/figure/series/series_plot.h"
#include "ui/caches/cache_view_data.h"
#include "ui/chart/plot.h"
#include "ui/series/series_form.h"
#include "ui/theme/integer_spin_box.h"
#include "ui/theme/translate.h"

#include <QBoxLayout>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>
#include <QWidgetAction>

#include <algorithm>

namespace rafter::ui {
namespace {

constexpr int maxWarningLength = 300;
constexpr int minDetailedHeight = 280; // a shorter page gives all its height to the series

QStringList describeFailedPoints(const Scene& scene) {
  QStringList lines;
  for (const Kernel& kernel : scene.kernels) {
    if (!kernel.series || !kernel.visible) continue;
    for (const SeriesPoint& point : kernel.series->points)
      if (!point.error.empty())
        lines << translateLabel("series.point-error", {{"kernel", kernel.name},
                                                       {"name", kernel.series->parameter},
                                                       {"value", point.value},
                                                       {"error", point.error}});
  }
  return lines;
}

Drawing makeSeriesPlotDrawing(std::optional<figure::Plot> plot) {
  return plot ? makePlotDrawing(std::move(*plot))
              : makeMessageDrawing(translateLabel("series.empty"));
}

} // namespace

SeriesView::SeriesView(Session& session, QWidget* parent)
    : DetailPage(session, parent), controller_(session), canvas_(new DrawingWidget),
      controls_(new QWidget), form_(new SeriesForm(session)), measureButton_(new QPushButton),
      progressBar_(new QProgressBar), progressLabel_(makeLabel({}, TextRole::Muted)),
      warningLabel_(makeLabel({}, TextRole::Warning)), timeLimitBox_(new IntegerSpinBox) {
  setAccessibleName(translateLabel("label.series"));
  canvas_->setAccessibleName(translateLabel("series.plot-name"));
  canvas_->setMinimumSize(240, 60);
  measureButton_->setProperty("role", "primary");
  measureButton_->setAccessibleName(translateLabel("series.measure-name"));
  progressBar_->setAccessibleName(translateLabel("series.progress-name"));
  progressBar_->setTextVisible(false);
  progressBar_->setFixedHeight(4);
  progressLabel_->setWordWrap(false);
  progressLabel_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

  auto* row = new QHBoxLayout;
  row->addWidget(form_, 1);
  row->addWidget(progressLabel_, 1);
  row->addWidget(measureButton_);
  row->addWidget(makeMoreButton());
  auto* controlColumn = new QVBoxLayout(controls_);
  controlColumn->setContentsMargins(8, 0, 8, 2);
  controlColumn->setSpacing(3);
  controlColumn->addWidget(warningLabel_);
  controlColumn->addWidget(progressBar_);
  controlColumn->addLayout(row);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(canvas_, 1);
  column->addWidget(controls_);

  connect(measureButton_, &QPushButton::clicked, this,
          [this] { controller_.isBusy() ? controller_.cancel() : startSeries(true); });
  connect(form_, &SeriesForm::submitted, this, [this] { startSeries(true); });
  connect(form_, &SeriesForm::edited, this, [this] {
    errorText_.clear();
    refreshStatus();
  });
  connect(&controller_, &SeriesController::busyChanged, this, &SeriesView::refreshStatus);
  connect(&controller_, &SeriesController::pointStarted, this,
          [this](int pointIndex, int pointCount, const QString& description) {
            progressBar_->setRange(0, pointCount);
            progressBar_->setValue(pointIndex);
            progressLabel_->setText(description);
          });
  connect(&controller_, &SeriesController::failed, this, [this](const Diagnostic& diagnostic) {
    errorText_ = QString::fromStdString(formatDiagnostic(diagnostic)).replace('\n', ". ");
    refreshStatus();
  });
}

QToolButton* SeriesView::makeMoreButton() {
  auto* menu = new QMenu(this);
  predictAction_ =
      menu->addAction(translateLabel("series.predict"), this, [this] { startSeries(false); });
  const QString removeText = translateLabel("series.remove");
  removeAction_ = menu->addAction(removeText, this, [this, removeText] {
    session_.editScene(removeText, [](Scene& scene) {
      for (Kernel& kernel : scene.kernels) kernel.series.reset();
    });
  });
  menu->addSeparator();
  const QString limitText = translateLabel("series.time-limit");
  timeLimitBox_->setAccessibleName(limitText);
  timeLimitBox_->setRange(1, 3600);
  timeLimitBox_->setValue(static_cast<int>(defaultTimeoutSeconds));
  timeLimitBox_->setSuffix(" s");
  auto* limitRow = new QWidget;
  auto* limitLayout = new QHBoxLayout(limitRow);
  QLabel* limitLabel = makeLabel(limitText);
  limitLabel->setWordWrap(false);
  limitLayout->addWidget(limitLabel);
  limitLayout->addWidget(timeLimitBox_);
  auto* limitAction = new QWidgetAction(menu);
  limitAction->setDefaultWidget(limitRow);
  menu->addAction(limitAction);
  QToolButton* button = makeToolButton("•••", "", translateLabel("series.more-options"));
  attachMenu(*button, menu);
  return button;
}

void SeriesView::startSeries(bool isMeasured) {
  if (controller_.isBusy()) return;
  errorText_.clear();
  progressBar_->setRange(0, 0);
  progressLabel_->setText(translateLabel("series.preparing"));
  timeLimitBox_->interpretText();
  controller_.start(form_->buildRequest(isMeasured), timeLimitBox_->value());
}

void SeriesView::refresh() {
  std::optional<figure::Plot> plot = figure::buildSeriesPlot(session_.scene(), session_.results());
  QStringList names;
  if (plot) {
    if (!isPresenting()) plot->title.clear(); // the chart above has it
    if (!isPresenting() && height() < minDetailedHeight) {
      plot->caption.clear();
      std::erase_if(plot->curves, [](const figure::PlotCurve& curve) { return !curve.isPrimary; });
    }
    for (const figure::PlotCurve& curve : plot->curves) names << QString::fromStdString(curve.name);
  }
  canvas_->setAccessibleDescription(names.join(", "));
  canvas_->setDrawing(makeSeriesPlotDrawing(std::move(plot)), makeDrawingStyle());
  controls_->setVisible(!isPresenting());
  refreshStatus();
}

void SeriesView::refreshStatus() {
  const bool isBusy = controller_.isBusy();
  form_->refresh();
  form_->setVisible(!isBusy);
  progressBar_->setVisible(isBusy);
  progressLabel_->setVisible(isBusy);
  measureButton_->setText(translateLabel(isBusy ? "series.stop" : "series.measure"));
  predictAction_->setEnabled(!isBusy);
  removeAction_->setEnabled(!isBusy &&
                            std::ranges::any_of(session_.scene().kernels, [](const Kernel& kernel) {
                              return kernel.series.has_value();
                            }));
  constexpr int maxToolTipLineCount = 20;
  const QStringList failures = describeFailedPoints(session_.scene());
  const QString warning = errorText_.isEmpty() ? failures.value(0) : errorText_;
  warningLabel_->setText(warning.simplified().left(maxWarningLength));
  warningLabel_->setToolTip(makePlainToolTip(failures.mid(0, maxToolTipLineCount).join('\n')));
  warningLabel_->setVisible(!warning.isEmpty());
}

Drawing makeSeriesDrawing(const Scene& scene, const Results& results) {
  return makeSeriesPlotDrawing(figure::buildSeriesPlot(scene, results));
}

} // namespace rafter::ui
