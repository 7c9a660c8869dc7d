#pragma once

#include "core/figure/diagram/cache_frame.h"
#include "core/workspace/background_worker.h"
#include "ui/caches/cache_detail_page.h"

#include <QComboBox>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>
#include <QTimer>

namespace rafter::ui {

// Animates the kernel on a small grid, whose cells are colored by the cache that holds them.
class CacheWalkView : public CacheDetailPage {
  Q_OBJECT

public:
  explicit CacheWalkView(Session& session, QWidget* parent = nullptr);
  void togglePlaying() override { setPlaying(walk_ && !timer_.isActive()); }

protected:
  void hideEvent(QHideEvent* event) override;

private:
  void updateFromData(const std::optional<CacheViewData>& viewData) override;
  void addControls();
  void startComputation();
  void setWalk(std::shared_ptr<const CacheWalk> walk);
  void showFrame();
  void advance(int steps);
  void setPlaying(bool playing);

  QPushButton* playButton_;
  QSlider* positionSlider_;
  QComboBox* speedBox_;
  QLabel* widthName_;
  QSpinBox* widthSpinBox_;
  QTimer timer_;
  std::optional<CacheViewData> requestedData_;
  std::optional<int> chosenWidth_;
  std::shared_ptr<const CacheWalk> walk_;
  std::optional<Diagnostic> error_;
  BackgroundWorker worker_;
};

// A frame from the middle of the walk. Null if the selected kernel has no analyzed code. Throws
// InputError if it cannot be animated.
std::optional<figure::CacheFrame> makeRepresentativeCacheFrame(const Scene& scene,
                                                               const Results& results);
Drawing makeCacheWalkDrawing(const Scene& scene, const Results& results);

} // namespace rafter::ui
