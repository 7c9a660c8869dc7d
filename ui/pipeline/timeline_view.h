#pragma once

#include "ui/pipeline/pipeline_panel.h"

#include <QVariantAnimation>

class QSlider;

namespace rafter::ui {

// One loop's iterations against cycles, beside the ideal. It steps and plays.
class TimelineView : public PipelinePanel {
  Q_OBJECT

public:
  explicit TimelineView(Session& session, QWidget* parent = nullptr);

  std::optional<double> cycle() const; // null while the whole timeline shows
  void togglePlaying() override;

protected:
  void updateView() override;
  void hideEvent(QHideEvent* event) override;

private:
  const Timeline* timeline() const;
  void seekTo(double fraction);
  void stepTimeline(bool forward);

  double fraction_ = 1; // of the timeline, so that the position is kept while a size changes
  QVariantAnimation animation_;
  QToolButton* playButton_;
  QSlider* scrubber_;
  std::vector<QWidget*> controls_;
};

Drawing makeTimelineDrawing(const Scene& scene, const Results& results);

} // namespace rafter::ui
