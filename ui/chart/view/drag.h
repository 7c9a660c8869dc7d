#pragma once

#include "core/figure/hit_test.h"
#include "ui/chart/view/figure_animator.h"

namespace rafter::ui {

// One mouse drag, from press to release. The pressed item determines its mode, and the whole drag
// is one undo step.
class DragOperation {
public:
  DragOperation(Session& session, FigureAnimator& figureAnimator, figure::PixelPoint position,
                bool drawsArrow);

  void moveTo(figure::PixelPoint position);
  void dropAt(figure::PixelPoint position);
  void finish(); // dropped or not

  std::optional<figure::LineSegment> getPendingArrow() const;

private:
  enum class DragMode : std::uint8_t { Pan, MoveKernel, MoveRoof, MoveLabel, MoveNote, DrawArrow };

  DragMode selectMode(bool drawsArrow) const;
  void apply(Scene& scene) const;
  void handleClick();

  Session& session_;
  FigureAnimator& animator_;
  figure::Figure figure_; // these four are as they were at the press
  figure::Projection projection_;
  double fontHeight_;
  Scene scene_;
  figure::HitResult hit_;
  figure::PixelPoint start_;
  figure::PixelPoint current_;
  DragMode mode_;
  bool moved_ = false;
};

Qt::CursorShape selectCursor(const figure::HitResult& hit, const figure::Figure& figure,
                             const Scene& scene);

} // namespace rafter::ui
