#include "ui/lesson/slide/layout.h"

#include "core/figure/diagram/diagram_builder.h"

#include <algorithm>
#include <cmath>

namespace rafter::ui {
namespace {

// Such a slide is too narrow for text beside the chart.
bool isPortrait(QSizeF slideSize) {
  return slideSize.width() < 1.2 * slideSize.height();
}

// The height that fonts and margins follow: in portrait, that of a 4:3 slide of the same width.
double getReferenceHeight(QSizeF slideSize) {
  return isPortrait(slideSize) ? 0.75 * slideSize.width() : slideSize.height();
}

} // namespace

SlideFonts computeSlideFonts(QSizeF slideSize, double fontScale) {
  const auto roundUp = [](double size) {
    return std::max(1, static_cast<int>(std::ceil(size - 1e-6)));
  };
  const double height = getReferenceHeight(slideSize);
  const double legibleSize = height / 40;
  const int minSize = roundUp(legibleSize * std::max(1.0, fontScale));
  const double bodySize = std::min(height / 29, slideSize.width() / 39) * fontScale;
  return {.legibleSize = roundUp(legibleSize),
          .minSize = minSize,
          .bodySize = std::max(minSize, roundUp(bodySize)),
          .footerSize = roundUp(height / 54),
          .figureScale = minSize / figure::baseFontSize};
}

double computeCodeWidth(int columnCount, double fontSize) {
  constexpr double columnWidthInEms = 0.603;
  constexpr double marginColumnCount = 3.5;
  return (columnCount + marginColumnCount) * columnWidthInEms * fontSize;
}

bool citesSourceLine(const LessonStep& step) {
  const DetailViewKind detail = step.scene.view.detail;
  return detail == DetailViewKind::Loops || detail == DetailViewKind::Graph ||
         detail == DetailViewKind::Timeline ||
         step.questionType == QuestionType::InitiationInterval || step.caption.contains("{ii}") ||
         step.caption.contains("{ii#");
}

bool needsTextPanel(const std::vector<LessonStep>& steps) {
  return std::ranges::any_of(steps, [](const LessonStep& step) {
    return !step.caption.empty() || step.questionType != QuestionType::None || needsCode(step) ||
           step.showsDerivation;
  });
}

DetailViewKind getVisibleDetailView(const ViewSettings& view) {
  return view.concealedKernelId == 0 ? view.detail : DetailViewKind::None;
}

SlideLayout computeSlideLayout(const QRectF& area, bool withTextPanel, const LessonStep& step,
                               const ViewSettings& view) {
  const double margin = getReferenceHeight(area.size()) / 30;
  SlideLayout layout;
  QRectF figures = area;
  if (withTextPanel && isPortrait(area.size())) {
    figures.setHeight(std::floor(0.56 * area.height()));
    layout.textPanel =
        area.adjusted(0.7 * margin, figures.height() + 0.4 * margin, -0.7 * margin, -1.6 * margin);
  } else if (withTextPanel) {
    // On a 4:3 projector, legible code needs more of the width.
    constexpr int codeColumnCount = 34;
    const double codeWidth =
        computeCodeWidth(codeColumnCount, computeSlideFonts(area.size(), 1).legibleSize);
    const double panelWidth =
        std::clamp(codeWidth + 1.2 * margin, 0.38 * area.width(), 0.5 * area.width());
    figures.setWidth(std::floor(area.width() - panelWidth));
    layout.textPanel =
        area.adjusted(figures.width() + 0.4 * margin, margin, -0.7 * margin, -1.6 * margin);
  }
  if (withTextPanel)
    layout.footer = QRectF(layout.textPanel.left(), area.bottom() - 1.5 * margin,
                           layout.textPanel.width(), 1.2 * margin);
  layout.chart = figures;
  if (getVisibleDetailView(view) == DetailViewKind::None) return layout;
  layout.detail = figures.adjusted(margin / 2, margin, -margin / 2, -margin / 2);
  // Below a chart, the plots of a sweep or of series would have to shrink their text.
  if (step.showsDetailOnly || view.detail == DetailViewKind::Sweep ||
      view.detail == DetailViewKind::Series) {
    layout.chart = {};
  } else {
    layout.chart.setHeight(0.6 * figures.height());
    layout.detail.setTop(layout.chart.bottom());
  }
  return layout;
}

} // namespace rafter::ui
