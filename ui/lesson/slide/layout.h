#pragma once

#include "core/document/document.h"

#include <QRectF>

namespace rafter::ui {

// Where the parts of a step go, on a screen or a page. A part that is not shown is empty.
struct SlideLayout {
  QRectF chart;
  QRectF detail;
  QRectF textPanel;
  QRectF footer;
};

// Font sizes in pixels.
struct SlideFonts {
  int legibleSize = 0; // 1/40 of the slide's height; in portrait, of 3/4 of its width
  int minSize = 0;     // `legibleSize`, enlarged by the font size setting
  int bodySize = 0;    // of captions, where there is space
  int footerSize = 0;
  double figureScale = 1; // at which the smallest text of a chart or diagram has `minSize`
};

// `fontScale` is the font size setting. A value below 1 does not reduce the minimum sizes.
SlideFonts computeSlideFonts(QSizeF slideSize, double fontScale);

// Returns the width of `columnCount` columns of code with their line numbers and padding.
double computeCodeWidth(int columnCount, double fontSize);

// Whether the step's detail view, question or caption refers to a line of its code.
bool citesSourceLine(const LessonStep& step);
inline bool needsCode(const LessonStep& step) {
  return step.showsCode || citesSourceLine(step);
}

// The text panel is present in every step or in none, so that the chart does not move.
bool needsTextPanel(const std::vector<LessonStep>& steps);

// A detail view would give away a hidden answer.
DetailViewKind getVisibleDetailView(const ViewSettings& view);

SlideLayout computeSlideLayout(const QRectF& area, bool withTextPanel, const LessonStep& step,
                               const ViewSettings& view);

} // namespace rafter::ui
