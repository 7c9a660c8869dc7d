#include "ui/pipeline/timeline_view.h"

#include "ui/chart/plot.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QSlider>

#include <cmath>
#include <functional>

namespace rafter::ui {
namespace {

constexpr int scrubberSteps = 1000;
constexpr int playMilliseconds = 8000;

} // namespace

TimelineView::TimelineView(Session& session, QWidget* parent)
    : PipelinePanel(session, translateLabel("pipeline.timeline"), parent),
      playButton_(makeToolButton(translateLabel("label.play"), "link",
                                 translateLabel("pipeline.play-name"))),
      scrubber_(new QSlider(Qt::Horizontal)) {
  QToolButton* back =
      makeToolButton(translateLabel("label.back"), "link", translateLabel("pipeline.step-back"));
  QToolButton* forward = makeToolButton(translateLabel("pipeline.step"), "link",
                                        translateLabel("pipeline.step-forward"));
  playButton_->setMinimumWidth(measureWidestText(*playButton_, {translateLabel("label.play"),
                                                                translateLabel("label.pause")}) +
                               22);
  scrubber_->setRange(0, scrubberSteps);
  scrubber_->setSingleStep(scrubberSteps / 100);
  scrubber_->setPageStep(scrubberSteps / 10);
  scrubber_->setAccessibleName(translateLabel("pipeline.cycle"));
  connect(back, &QToolButton::clicked, this, [this] { stepTimeline(false); });
  connect(forward, &QToolButton::clicked, this, [this] { stepTimeline(true); });
  connect(playButton_, &QToolButton::clicked, this, &TimelineView::togglePlaying);
  connect(scrubber_, &QSlider::valueChanged, this, [this](int value) {
    animation_.stop();
    seekTo(static_cast<double>(value) / scrubberSteps);
  });
  connect(&animation_, &QVariantAnimation::valueChanged, this, [this](const QVariant& value) {
    if (animation_.state() == QAbstractAnimation::Running) seekTo(value.toDouble());
  });
  connect(&animation_, &QVariantAnimation::stateChanged, playButton_,
          [button = playButton_](QAbstractAnimation::State state) {
            button->setText(state == QAbstractAnimation::Running ? translateLabel("label.pause")
                                                                 : translateLabel("label.play"));
          });
  controls_ = {playButton_, back, forward, scrubber_};
  canvas()->setFocusPolicy(Qt::NoFocus);
  buildLayout(canvas(), true, controls_);
}

const Timeline* TimelineView::timeline() const {
  const LoopEntry* loop = reportResult().report
                              ? reportResult().report->findLoopWithDiagram(view().pipelineLoop)
                              : nullptr;
  return loop != nullptr && loop->timeline.end() > 0 ? &loop->timeline : nullptr;
}

std::optional<double> TimelineView::cycle() const {
  if (timeline() == nullptr || fraction_ >= 1) return std::nullopt;
  return fraction_ * timeline()->end() + 1e-6;
}

void TimelineView::updateView() {
  for (QWidget* control : controls_) control->setEnabled(timeline() != nullptr);
  const QSignalBlocker blocker(scrubber_);
  scrubber_->setValue(static_cast<int>(std::lround(fraction_ * scrubberSteps)));
  const auto layOutLoop = std::bind_front(figure::layOutTimeline, cycle());
  canvas()->setLayoutFunction(makeLoopLayout(reportResult(), view().pipelineLoop, layOutLoop),
                              makeDrawingStyle());
}

void TimelineView::seekTo(double fraction) {
  fraction_ = fraction;
  updateView();
}

void TimelineView::stepTimeline(bool forward) {
  animation_.stop();
  const Timeline* shown = timeline();
  if (shown == nullptr) return;
  const std::vector<double> steps = shown->listEventCycles();
  const double currentCycle = fraction_ * shown->end();
  double next = 0;
  if (forward && fraction_ < 1) {
    const auto after = std::ranges::upper_bound(steps, currentCycle + 1e-3);
    next = after != steps.end() ? *after : shown->end();
  } else if (const auto here = std::ranges::lower_bound(steps, currentCycle - 1e-3);
             !forward && here != steps.begin()) {
    next = here[-1];
  }
  seekTo(next / shown->end());
}

void TimelineView::togglePlaying() {
  if (animation_.state() == QAbstractAnimation::Running) return animation_.stop();
  const double from = fraction_ < 1 ? fraction_ : 0;
  animation_.setStartValue(from);
  animation_.setEndValue(1.0);
  animation_.setDuration(static_cast<int>((1 - from) * playMilliseconds) + 1);
  animation_.start();
}

void TimelineView::hideEvent(QHideEvent* /*event*/) {
  animation_.stop();
}

Drawing makeTimelineDrawing(const Scene& scene, const Results& results) {
  return makeDrawing(makeLoopLayout(computeReport(makeReportRequest(scene, results)),
                                    scene.view.pipelineLoop,
                                    std::bind_front(figure::layOutTimeline, std::nullopt)));
}

} // namespace rafter::ui
