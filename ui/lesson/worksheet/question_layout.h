#pragma once

#include "core/lesson/worksheet/worksheet.h"
#include "ui/lesson/worksheet/page_flow.h"
#include "ui/theme/style.h"

namespace rafter::ui {

// Lays out worksheet questions for a text area of `bodySize`. A `style` of scale 1 gives body text
// of about 10 points.
class QuestionLayout {
public:
  QuestionLayout(QSizeF bodySize, Style style);

  FlowRows layOutQuestion(const SheetQuestion& question, std::size_t number) const;
  FlowRows layOutAnswer(const SheetQuestion& question, std::size_t number) const;
  FlowRow makeWorkBox(double height) const;

private:
  FlowRows wrapText(const std::string& text, const QFont& font, double width) const;
  FlowRows layOutHeading(const std::string& text) const;
  FlowRows layOutCode(const std::string& code, double width) const;
  FlowRows layOutGroups(const std::vector<GivenGroup>& groups, double width) const;
  FlowRows layOutGivens(const Givens& givens) const;
  FlowRows layOutWorkArea(const SheetQuestion& question) const;
  FlowRows layOutAnswerFields(const Quiz& quiz) const;
  FlowRows layOutSolution(const SheetQuestion& question, double width) const;
  FlowRow makeGraphRow(const GraphPaper& paper, bool showsSolution, double height) const;

  double width_;
  double pageHeight_;
  Style style_;
  double gap_;
};

} // namespace rafter::ui
