#include "ui/caches/cache_walk_view.h"

#include "core/analysis/sweep_variants.h"
#include "core/figure/diagram/cache_frame.h"
#include "ui/chart/plot.h"
#include "ui/theme/integer_spin_box.h"
#include "ui/theme/translate.h"

#include <algorithm>
#include <functional>

namespace rafter::ui {
namespace {

std::shared_ptr<const CacheWalk> computeWalk(const CacheViewData& viewData,
                                             std::optional<int> width, const TaskContext& context) {
  const VariantAnalyzer variantAnalyzer(*viewData.analysis, *viewData.nest, viewData.kernel.options,
                                        viewData.machine, context);
  return std::make_shared<const CacheWalk>(
      buildCacheWalk(variantAnalyzer.makeQuery(variantAnalyzer.getBaseline()),
                     viewData.analysis->sizeValues, width));
}

// The step near the middle that fetches most.
std::size_t findRepresentativeStep(const CacheWalk& walk) {
  const auto countFetches = [](const std::vector<WalkAccess>& step) {
    return std::ranges::count_if(step,
                                 [](const WalkAccess& access) { return access.servedBy > 0; });
  };
  const auto from = walk.steps.begin() + std::ssize(walk.steps) * 9 / 16;
  const auto to = from + std::min<std::ptrdiff_t>(CacheWalk::lineCells, walk.steps.end() - from);
  return std::ranges::max_element(from, to, {}, countFetches) - walk.steps.begin();
}

} // namespace

CacheWalkView::CacheWalkView(Session& session, QWidget* parent)
    : CacheDetailPage(session, translateLabel("caches.animation"), parent),
      playButton_(new QPushButton(translateLabel("label.play"))),
      positionSlider_(new QSlider(Qt::Horizontal)), speedBox_(new QComboBox),
      widthName_(makeLabel({})), widthSpinBox_(new IntegerSpinBox) {
  addControls();
  connect(playButton_, &QPushButton::clicked, this, &CacheWalkView::togglePlaying);
  connect(positionSlider_, &QSlider::valueChanged, this, &CacheWalkView::showFrame);
  connect(speedBox_, &QComboBox::currentIndexChanged, this,
          [this] { setPlaying(timer_.isActive()); });
  connect(&timer_, &QTimer::timeout, this,
          [this] { advance(std::max(1, speedBox_->currentData().toInt() / 50)); });
  connect(widthSpinBox_, &QSpinBox::valueChanged, this, [this](int width) {
    chosenWidth_ = width;
    startComputation();
  });
  connect(&worker_, &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
    error_ = diagnostic;
    walk_.reset();
    setPlaying(false);
    refreshInLocale();
  });
}

void CacheWalkView::addControls() {
  auto* step = new QPushButton(translateLabel("caches.step"));
  connect(step, &QPushButton::clicked, this, [this] {
    setPlaying(false);
    advance(1);
  });
  for (const int rate : {1, 3, 10, 30, 150})
    speedBox_->addItem(translateLabel("caches.speed", {{"rate", rate}}), rate);
  speedBox_->setCurrentIndex(2);
  widthSpinBox_->setRange(4, 64);
  widthSpinBox_->setSingleStep(CacheWalk::lineCells);
  widthSpinBox_->setToolTip(makePlainToolTip(translateLabel("caches.width-help")));
  widthName_->setWordWrap(false);
  widthName_->setMaximumWidth(90);
  for (const auto& [control, name] : std::initializer_list<std::pair<QWidget*, QString>>{
           {playButton_, translateLabel("label.play")},
           {step, translateLabel("caches.step")},
           {positionSlider_, translateLabel("caches.position")},
           {speedBox_, translateLabel("caches.speed-name")},
           {widthName_, ""},
           {widthSpinBox_, translateLabel("caches.width")}}) {
    control->setAccessibleName(name);
    controlRow_->addWidget(control, control == positionSlider_ ? 1 : 0);
  }
}

void CacheWalkView::updateFromData(const std::optional<CacheViewData>& viewData) {
  if (!viewData) {
    worker_.cancel();
    setPlaying(false);
    requestedData_.reset();
    walk_.reset();
    return;
  }
  if (!requestedData_ || requestedData_->kernel.id != viewData->kernel.id) walk_.reset();
  if (!requestedData_ || requestedData_->nest != viewData->nest) chosenWidth_.reset();
  if (!requestedData_ || requestedData_->nest != viewData->nest ||
      requestedData_->machine.caches != viewData->machine.caches ||
      requestedData_->analysis->sizes != viewData->analysis->sizes ||
      requestedData_->analysis->threads != viewData->analysis->threads ||
      requestedData_->kernel.options.indirect != viewData->kernel.options.indirect) {
    requestedData_ = viewData;
    startComputation();
  }
  controls_->setVisible(!error_ || chosenWidth_);
  if (isPresenting())
    for (QWidget* control : std::initializer_list<QWidget*>{speedBox_, widthName_, widthSpinBox_})
      control->hide();
  showFrame();
}

void CacheWalkView::startComputation() {
  if (!requestedData_) return;
  error_.reset();
  worker_.start(
      [this, viewData = *requestedData_, width = chosenWidth_](const TaskContext& context) {
        return [this, walk = computeWalk(viewData, width, context)] { setWalk(walk); };
      });
}

void CacheWalkView::setWalk(std::shared_ptr<const CacheWalk> walk) {
  const bool sameSteps = walk_ && walk_->steps.size() == walk->steps.size();
  walk_ = std::move(walk);
  const QSignalBlocker widthBlocker(widthSpinBox_);
  const QSignalBlocker positionBlocker(positionSlider_);
  widthSpinBox_->setValue(walk_->width);
  widthName_->setText(QString::fromStdString(walk_->widthName));
  for (QWidget* control : std::initializer_list<QWidget*>{widthName_, widthSpinBox_})
    control->setVisible(!walk_->widthName.empty() && !isPresenting());
  positionSlider_->setRange(0, static_cast<int>(walk_->steps.size()) - 1);
  if (!sameSteps) positionSlider_->setValue(static_cast<int>(findRepresentativeStep(*walk_)));
  showFrame();
}

void CacheWalkView::showFrame() {
  if (!requestedData_) return;
  if (!walk_) return setDrawing(error_ ? makeMessageDrawing(*error_) : Drawing());
  const figure::CacheFrame frame{walk_, static_cast<std::size_t>(positionSlider_->value()),
                                 requestedData_->machine.caches.empty()};
  setDrawing(makeDrawing(std::bind_front(figure::layOutCacheFrame, frame)));
  canvas_->setAccessibleDescription(QString::fromStdString(figure::formatCacheFrameCaption(frame)));
}

void CacheWalkView::advance(int steps) {
  positionSlider_->setValue((positionSlider_->value() + steps) % (positionSlider_->maximum() + 1));
}

void CacheWalkView::setPlaying(bool playing) {
  playButton_->setMinimumWidth(measureWidestText(*playButton_, {translateLabel("label.play"),
                                                                translateLabel("label.pause")}) +
                               28);
  playButton_->setText(playing ? translateLabel("label.pause") : translateLabel("label.play"));
  playButton_->setAccessibleName(playButton_->text());
  playing ? timer_.start(1000 / std::min(50, speedBox_->currentData().toInt())) : timer_.stop();
}

void CacheWalkView::hideEvent(QHideEvent* /*event*/) {
  setPlaying(false);
}

std::optional<figure::CacheFrame> makeRepresentativeCacheFrame(const Scene& scene,
                                                               const Results& results) {
  const std::optional<CacheViewData> viewData = makeCacheViewData(scene, results);
  if (!viewData) return std::nullopt;
  const std::shared_ptr<const CacheWalk> walk = computeWalk(*viewData, std::nullopt, {});
  return figure::CacheFrame{walk, findRepresentativeStep(*walk), scene.machine.caches.empty()};
}

Drawing makeCacheWalkDrawing(const Scene& scene, const Results& results) {
  try {
    const std::optional<figure::CacheFrame> frame = makeRepresentativeCacheFrame(scene, results);
    return frame ? makeDrawing(std::bind_front(figure::layOutCacheFrame, *frame))
                 : makeEmptyStateDrawing(scene, results);
  } catch (const InputError& inputError) {
    return makeMessageDrawing(inputError.diagnostic());
  }
}

} // namespace rafter::ui
