#include "ui/caches/sweep_view.h"

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "ui/caches/sweep_plots.h"
#include "ui/theme/translate.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace rafter::ui {
namespace {

Drawing makeNoSweepDrawing() {
  return makeMessageDrawing(translateLabel("caches.no-size"));
}

// While a slider moves, each sweep would be cancelled halfway, and would take a core from the main
// analysis.
void waitForDebounce(const TaskContext& context) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, context.stopToken, std::chrono::milliseconds(40),
                                         [] { return false; });
  context.throwIfCancelled();
}

// These three serve code, which has a `nest`, and formulas.
std::vector<std::string> listViewSizes(const CacheViewData& viewData) {
  return viewData.nest ? listSweepableSizes(*viewData.nest)
                       : listSizeNames(std::get<NumericKernel>(viewData.kernel.definition));
}

std::string selectViewSize(const CacheViewData& viewData, const std::string& requested) {
  return viewData.nest
             ? selectSweepSize(*viewData.nest, requested)
             : selectSweepSize(std::get<NumericKernel>(viewData.kernel.definition), requested);
}

Sweep computeViewSweep(const CacheViewData& viewData, const std::string& size,
                       const TaskContext& context = {}) {
  if (viewData.nest)
    return computeSweep(*viewData.analysis, *viewData.nest, viewData.kernel.options,
                        viewData.machine, size, context);
  return computeSweep(*viewData.analysis, std::get<NumericKernel>(viewData.kernel.definition),
                      viewData.machine, size);
}

QString describeBreakpoints(const Sweep& sweep) {
  QStringList lines;
  for (const SweepBreakpoint& breakpoint : sweep.breakpoints)
    lines << translateLabel(
        "caches.beyond",
        {{"name", sweep.size}, {"size", breakpoint.size}, {"event", breakpoint.text}});
  return lines.join('\n');
}

} // namespace

SweepView::SweepView(Session& session, QWidget* parent)
    : CacheDetailPage(session, translateLabel("caches.sweep"), parent), sizeBox_(new QComboBox) {
  sizeBox_->setAccessibleName(translateLabel("caches.sweep-size"));
  sizeBox_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  QLabel* note = makeLabel(translateLabel("caches.sweep-help"), TextRole::Muted);
  note->setWordWrap(false);
  note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  controlRow_->addWidget(makeLabel(translateLabel("caches.sweep-label")));
  controlRow_->addWidget(sizeBox_);
  controlRow_->addWidget(note, 1);
  connect(sizeBox_, &QComboBox::textActivated, this, [this](const QString& name) {
    session_.editScene(translateLabel("undo.sweep-size"),
                       [&](Scene& scene) { scene.view.sweepSize = name.toStdString(); });
  });
  connect(&worker_, &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
    error_ = diagnostic;
    refreshInLocale();
  });
}

// Moving the swept size only moves the dot, as long as it stays on the curve.
bool SweepView::isResultCurrent(const CacheViewData& viewData, const std::string& size) const {
  if (!requestedData_ || requestedSize_ != size || requestedData_->nest != viewData.nest ||
      (!viewData.nest && requestedData_->kernel.definition != viewData.kernel.definition) ||
      requestedData_->machine != viewData.machine ||
      requestedData_->kernel.options != viewData.kernel.options ||
      requestedData_->analysis->threads != viewData.analysis->threads)
    return false;
  NamedSizes others = viewData.analysis->sizes;
  const std::int64_t value = std::exchange(others[size], requestedData_->analysis->sizes.at(size));
  if (others != requestedData_->analysis->sizes) return false;
  return value == others[size] || worker_.isBusy() || !sweep_ || sweep_->points.empty() ||
         (value >= sweep_->points.front().size && value <= sweep_->points.back().size);
}

void SweepView::startSweep(const CacheViewData& viewData, const std::string& size) {
  if (!requestedData_ || requestedData_->kernel.id != viewData.kernel.id || requestedSize_ != size)
    sweep_.reset();
  requestedData_ = viewData;
  requestedSize_ = size;
  error_.reset();
  worker_.start(
      [this, viewData, size, hasPreviousSweep = sweep_.has_value()](const TaskContext& context) {
        if (hasPreviousSweep) waitForDebounce(context);
        Sweep computedSweep = computeViewSweep(viewData, size, context);
        return [this, computedSweep = std::move(computedSweep)] {
          sweep_ = computedSweep;
          refreshInLocale();
        };
      });
}

void SweepView::updateFromData(const std::optional<CacheViewData>& codeData) {
  const std::optional<CacheViewData> viewData =
      codeData ? codeData : makeFormulaViewData(session_.scene(), session_.results());
  const std::string size =
      viewData ? selectViewSize(*viewData, session_.scene().view.sweepSize) : "";
  if (size.empty()) {
    worker_.cancel();
    requestedData_.reset();
    sweep_.reset();
    controls_->hide();
    if (viewData) setDrawing(makeNoSweepDrawing());
  } else {
    controls_->setVisible(!isPresenting());
    QStringList names;
    for (const std::string& name : listViewSizes(*viewData)) names << QString::fromStdString(name);
    if (names != sizeBox_->property("names").toStringList()) {
      sizeBox_->setProperty("names", names);
      sizeBox_->clear();
      sizeBox_->addItems(names);
    }
    sizeBox_->setCurrentText(QString::fromStdString(size));
    if (!isResultCurrent(*viewData, size)) startSweep(*viewData, size);
    setDrawing(error_   ? makeMessageDrawing(*error_)
               : sweep_ ? makeSweepPlots(*sweep_, *viewData)
                        : makeMessageDrawing(translateLabel("caches.sweeping")));
  }
  const QString text = sweep_ ? describeBreakpoints(*sweep_) : QString();
  canvas_->setToolTip(makePlainToolTip(text));
  canvas_->setAccessibleDescription(text);
}

Drawing makeSweepDrawing(const Scene& scene, const Results& results) {
  std::optional<CacheViewData> viewData = makeCacheViewData(scene, results);
  if (!viewData) viewData = makeFormulaViewData(scene, results);
  if (!viewData) return makeEmptyStateDrawing(scene, results);
  const std::string size = selectViewSize(*viewData, scene.view.sweepSize);
  if (size.empty()) return makeNoSweepDrawing();
  try {
    return makeSweepPlots(computeViewSweep(*viewData, size), *viewData);
  } catch (const InputError& inputError) {
    return makeMessageDrawing(inputError.diagnostic());
  }
}

} // namespace rafter::ui
