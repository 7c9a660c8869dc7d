#pragma once

#include "core/document/results.h"
#include "core/figure/figure.h"
#include "core/lesson/quiz.h"
#include "ui/chart/paint/display_list_painter.h"
#include "ui/lesson/web/page_tables.h"

#include <array>
#include <functional>

namespace rafter::ui {

inline constexpr std::size_t maxAnimationFrameCount = 300;
inline constexpr std::size_t maxPageFrameCount = 10'000;

// Lays out a web page's figures, each for a desktop and for a phone, and adds them to its tables.
class FigureEncoder {
public:
  // `style` is that of a slide. `onFrame` is called before each frame is laid out, and may throw to
  // cancel.
  FigureEncoder(PageTables& tables, const Style& style, std::function<void()> onFrame);

  // Both return an index in PageTable::Figures. `rateField` is set if a click is an answer.
  std::size_t encodeChart(const Scene& scene, const Results& results, bool hasDetailBelow,
                          const AnswerField* rateField);
  std::size_t encodeDetailView(const Scene& scene, const Results& results, bool hasChartAbove);

private:
  struct Frame {
    Drawing drawing;
    std::string label;
    double milliseconds = 0; // until the next frame
  };
  struct Animation {
    std::vector<Frame> frames;
    std::size_t initialIndex = 0;
  };

  static Animation buildCacheAnimation(const Scene& scene, const Results& results);
  static Animation buildTimelineAnimation(const Scene& scene, const Results& results);

  std::size_t internReadout(std::vector<std::string> lines);
  Json encodeDrawing(const Drawing& drawing, QSizeF size, const Style& style);
  void addChartReadouts(Json& drawing, const figure::DisplayList& displayList,
                        const figure::Figure& chart, const Scene& scene, const Results& results);
  std::size_t internCursor(const figure::Projection& projection, const figure::Figure& chart);
  Json encodeGuessScales(const figure::Projection& projection, const AnswerField& rateField);

  PageTables& tables_;
  std::array<Style, 2> styles_; // for a desktop, and for a phone
  std::function<void()> onFrame_;
  DisplayListPainter chartPainter_;
  std::size_t frameCount_ = 0;
};

} // namespace rafter::ui
