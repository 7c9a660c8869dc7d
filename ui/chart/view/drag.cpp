#include "ui/chart/view/drag.h"

#include "core/figure/edits.h"
#include "ui/chart/view/commands.h"
#include "ui/theme/translate.h"

#include <array>

namespace rafter::ui {
namespace {

using TargetKind = figure::HitTarget::Kind;

const figure::Marker* getHitMarker(const figure::HitResult& hit, const figure::Figure& figure) {
  return hit.target.kind == TargetKind::Marker ? &figure.markers.at(hit.target.index) : nullptr;
}

const figure::RooflineLine* getHitRoof(const figure::HitResult& hit, const figure::Figure& figure) {
  if (hit.target.kind != TargetKind::RooflineLine) return nullptr;
  const figure::RooflineLine& line = figure.lines.at(hit.target.index);
  return line.isOwnRoof ? &line : nullptr;
}

bool isLabelHit(const figure::HitResult& hit) {
  return hit.label && !hit.label->key.empty();
}

} // namespace

DragOperation::DragOperation(Session& session, FigureAnimator& figureAnimator,
                             figure::PixelPoint position, bool drawsArrow)
    : session_(session), animator_(figureAnimator), figure_(figureAnimator.figure()),
      projection_(figureAnimator.displayList().projection),
      fontHeight_(figureAnimator.displayList().fontHeight()), scene_(session.scene()),
      hit_(figure::hitTest(figureAnimator.displayList(), figure_, position)), start_(position),
      current_(position), mode_(selectMode(drawsArrow)) {
  session_.endMerge();
  const figure::Marker* marker = getHitMarker(hit_, figure_);
  if (marker != nullptr && marker->kernel != 0 && !scene_.view.acceptsGuess &&
      mode_ != DragMode::MoveLabel)
    session_.selectKernel(marker->kernel);
}

void DragOperation::finish() {
  if (!moved_) return;
  session_.endMerge();
  animator_.unfreezeAxes();
}

DragOperation::DragMode DragOperation::selectMode(bool drawsArrow) const {
  const figure::Marker* marker = getHitMarker(hit_, figure_);
  if (drawsArrow && marker != nullptr && marker->kernel != 0) return DragMode::DrawArrow;
  if (hit_.target.kind == TargetKind::Note) return DragMode::MoveNote;
  if (isLabelHit(hit_)) return DragMode::MoveLabel;
  if (marker != nullptr && figure::isMovable(scene_, *marker)) return DragMode::MoveKernel;
  return getHitRoof(hit_, figure_) != nullptr ? DragMode::MoveRoof : DragMode::Pan;
}

// Always starts from the state at the press, so that rounding errors do not accumulate.
void DragOperation::apply(Scene& scene) const {
  const figure::Rect& plot = projection_.plot();
  const figure::DataPoint from = projection_.toData(start_);
  const figure::DataPoint to = projection_.toData({std::clamp(current_.x, plot.left, plot.right),
                                                   std::clamp(current_.y, plot.top, plot.bottom)});
  switch (mode_) {
  case DragMode::Pan:
    scene.view.axes = figure::panAxes(projection_.axes(), (start_.x - current_.x) / plot.width(),
                                      (current_.y - start_.y) / plot.height());
    break;
  case DragMode::MoveKernel: {
    const figure::Marker& marker = *getHitMarker(hit_, figure_);
    Kernel* kernel = scene.findKernel(marker.kernel);
    if (kernel == nullptr) break;
    kernel->definition = scene_.findKernel(marker.kernel)->definition;
    figure::moveKernel(scene, marker, marker.position.x * to.x / from.x);
    break;
  }
  case DragMode::MoveRoof: {
    const figure::RooflineLine& line = *getHitRoof(hit_, figure_);
    scene.machine = scene_.machine;
    scene.baseline = scene_.baseline;
    figure::moveRoof(scene, figure_, line,
                     line.value * to.y / from.y * (line.level ? from.x / to.x : 1));
    break;
  }
  case DragMode::MoveLabel: {
    const figure::PixelPoint offset =
        hit_.label->box.center + current_ - start_ - hit_.label->anchor;
    scene.view.labelOffsets[hit_.label->key] = {offset.x / fontHeight_, offset.y / fontHeight_};
    break;
  }
  case DragMode::MoveNote: {
    if (hit_.target.index >= scene.view.notes.size()) break;
    ChartNote& note = scene.view.notes[hit_.target.index];
    const figure::PixelPoint center = hit_.label->box.center + current_ - start_;
    const figure::DataPoint dataPoint = projection_.toData(
        {std::clamp(center.x, plot.left + 1, std::max(plot.left + 1, plot.right - 1)),
         std::clamp(center.y, plot.top + 1, std::max(plot.top + 1, plot.bottom - 1))});
    note.intensity = dataPoint.x;
    note.gflops = dataPoint.y;
    break;
  }
  case DragMode::DrawArrow: break;
  }
}

void DragOperation::moveTo(figure::PixelPoint position) {
  current_ = position;
  if (!moved_ && figure::length(current_ - start_) < 4) return;
  if (!std::exchange(moved_, true)) animator_.freezeAxes(projection_.axes());
  QString undoText;
  switch (mode_) {
  case DragMode::Pan: undoText = translateLabel("undo.move-axes"); break;
  case DragMode::MoveKernel: undoText = translateLabel("undo.move-kernel"); break;
  case DragMode::MoveRoof: undoText = translateLabel("undo.move-roof"); break;
  case DragMode::MoveLabel: undoText = translateLabel("undo.move-label"); break;
  case DragMode::MoveNote: undoText = translateLabel("undo.move-note"); break;
  case DragMode::DrawArrow: return;
  }
  session_.editScene(undoText, [this](Scene& scene) { apply(scene); }, "chart drag");
}

void DragOperation::handleClick() {
  const figure::Marker* marker = getHitMarker(hit_, figure_);
  if (scene_.view.acceptsGuess && projection_.plot().contains(start_))
    makeGuess(session_, projection_.toData(start_));
  else if (marker != nullptr && marker->kernel != 0)
    session_.selectKernel(marker->kernel);
}

void DragOperation::dropAt(figure::PixelPoint position) {
  if (!moved_) return handleClick();
  moveTo(position);
  if (mode_ != DragMode::DrawArrow) return;
  const figure::Marker* end = getHitMarker(
      figure::hitTest(animator_.displayList(), animator_.figure(), position), animator_.figure());
  if (end != nullptr && end->kernel != 0)
    drawArrow(session_, getHitMarker(hit_, figure_)->kernel, end->kernel);
}

std::optional<figure::LineSegment> DragOperation::getPendingArrow() const {
  if (mode_ != DragMode::DrawArrow || !moved_) return std::nullopt;
  return figure::LineSegment{start_, current_};
}

Qt::CursorShape selectCursor(const figure::HitResult& hit, const figure::Figure& figure,
                             const Scene& scene) {
  if (scene.view.acceptsGuess) return Qt::CrossCursor;
  if (isLabelHit(hit)) return Qt::SizeAllCursor;
  if (const figure::Marker* marker = getHitMarker(hit, figure))
    return figure::isMovable(scene, *marker) ? Qt::SizeHorCursor : Qt::PointingHandCursor;
  if (const figure::RooflineLine* roof = getHitRoof(hit, figure))
    return roof->level ? Qt::SizeFDiagCursor : Qt::SizeVerCursor;
  return Qt::ArrowCursor;
}

} // namespace rafter::ui
