#include "ui/chart/view/figure_animator.h"

#include "core/base/locale.h"
#include "core/figure/interpolation.h"
#include "ui/chart/animation_setting.h"
#include "ui/chart/paint/style_mapping.h"

namespace rafter::ui {
namespace {

constexpr std::size_t maxTrailLength = 24;

bool haveSameItems(const figure::Figure& lhs, const figure::Figure& other) {
  return std::ranges::equal(lhs.markers, other.markers, {}, &figure::Marker::key,
                            &figure::Marker::key) &&
         std::ranges::equal(lhs.lines, other.lines, {}, &figure::RooflineLine::key,
                            &figure::RooflineLine::key) &&
         lhs.machine == other.machine;
}

} // namespace

FigureAnimator::FigureAnimator(Session& session) : session_(session) {
  connect(&session, &Session::documentChanged, this, &FigureAnimator::invalidate);
  connect(&session, &Session::resultsChanged, this, &FigureAnimator::invalidate);
  animation_.setStartValue(0.0);
  animation_.setEndValue(1.0);
  connect(&animation_, &QVariantAnimation::valueChanged, this, [this](const QVariant& fraction) {
    if (animation_.state() != QAbstractAnimation::Running) return;
    progress_ = fraction.toDouble();
    displayList_.reset();
    emit figureChanged();
  });
}

void FigureAnimator::setLayoutArea(const QRectF& area, double sizeScale, double cornerWidth) {
  area_ = area;
  sizeScale_ = sizeScale;
  cornerWidth_ = cornerWidth;
  placementCache_.choices.clear();
  animation_.stop();
  progress_ = 1;
  displayList_.reset();
  emit figureChanged();
}

void FigureAnimator::setAnimation(int milliseconds, QEasingCurve::Type easing) {
  animation_.setDuration(milliseconds);
  animation_.setEasingCurve(easing);
}

void FigureAnimator::unfreezeAxes() {
  if (outdated_) rebuildFigure();
  frozenAxes_.reset();
  outdated_ = true;
  emit figureChanged();
}

void FigureAnimator::invalidate() {
  outdated_ = true;
  emit figureInvalidated();
}

figure::LayoutContext FigureAnimator::makeCurrentLayoutContext() const {
  figure::LayoutContext result = makeLayoutContext(area_, sizeScale_ * session_.scene().view.scale);
  result.cornerWidth = cornerWidth_;
  return result;
}

// The trail grows while sizes alone change, and ends with any other change to the kernel.
void FigureAnimator::extendTrail(figure::Figure& next) {
  const Kernel* kernel = session_.selectedKernel();
  const MarkerMode markers = session_.scene().view.markers;
  const bool sameKernel =
      kernel != nullptr && trailKernel_ && kernel->id == trailKernel_->id &&
      kernel->definition == trailKernel_->definition && kernel->options == trailKernel_->options &&
      next.machine == target_.machine && next.units == target_.units && markers == trailMarkerMode_;
  trailMarkerMode_ = markers;
  trailActive_ = sameKernel && (trailActive_ || kernel->sizes != trailKernel_->sizes);
  trailKernel_ = kernel == nullptr ? std::nullopt : std::optional(*kernel);
  const figure::Marker* previousMarker = target_.findPrimaryMarker(next.selectedKernelId);
  const figure::Marker* currentMarker = next.findPrimaryMarker(next.selectedKernelId);
  if (!trailActive_ || previousMarker == nullptr || currentMarker == nullptr ||
      !isPlottable(previousMarker->position) || !isPlottable(currentMarker->position))
    return;
  next.trail = target_.trail.empty() ? std::vector{previousMarker->position} : target_.trail;
  if (next.trail.back() != currentMarker->position) next.trail.push_back(currentMarker->position);
  if (next.trail.size() > maxTrailLength) next.trail.erase(next.trail.begin());
}

void FigureAnimator::rebuildFigure() {
  const ScopedLocale scope(session_.document().locale);
  outdated_ = false;
  figure::Figure next = figure::buildFigure(session_.scene(), session_.allResults());
  if (frozenAxes_ && !session_.scene().view.axes) next.axes = *frozenAxes_;
  extendTrail(next);
  const bool skipAnimation =
      std::exchange(skipAnimation_, false) || frozenAxes_ || !isAnimationEnabled();
  const bool isSameFigure = next == target_;
  if (isSameFigure && view_ == session_.scene().view) return;
  view_ = session_.scene().view;
  ++revision_;
  displayList_.reset();
  if (isSameFigure) return;
  if (!frozenAxes_ &&
      (!haveSameItems(next, target_) || (!skipAnimation && next.axes != target_.axes)))
    placementCache_.choices.clear();

  from_ = skipAnimation ? figure::Figure{} : figure::interpolateFigure(from_, target_, progress_);
  target_ = std::move(next);
  animation_.stop();
  progress_ = 1;
  if (skipAnimation || !figure::needsAnimation(from_, target_)) return;
  // Labels are placed for the end of the animation, and keep those placements during it.
  placementCache_.frozen = false;
  figure::buildDisplayList(target_, makeCurrentLayoutContext(), placementCache_);
  animation_.start();
  progress_ = 0;
}

const figure::Figure& FigureAnimator::figure() {
  if (outdated_) rebuildFigure();
  return target_;
}

int FigureAnimator::getRevision() {
  if (outdated_) rebuildFigure();
  return revision_;
}

const figure::DisplayList& FigureAnimator::displayList() {
  if (outdated_) rebuildFigure();
  if (displayList_) return *displayList_;
  const ScopedLocale scope(session_.document().locale);
  placementCache_.frozen = progress_ < 1;
  displayList_ =
      placementCache_.frozen
          ? figure::buildDisplayList(figure::interpolateFigure(from_, target_, progress_),
                                     makeCurrentLayoutContext(), placementCache_)
          : figure::buildDisplayList(target_, makeCurrentLayoutContext(), placementCache_);
  return *displayList_;
}

} // namespace rafter::ui
