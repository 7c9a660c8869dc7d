#include "ui/lesson/worksheet/question_layout.h"

#include "core/base/locale.h"
#include "ui/chart/plot.h"
#include "ui/lesson/slide/text_blocks.h"
#include "ui/theme/translate.h"

#include <QFontMetricsF>

#include <algorithm>
#include <utility>

namespace rafter::ui {
namespace {

constexpr double sheetBodySize = 13;
constexpr double sheetFactSize = 11;
constexpr double sheetRuleSize = 10;
constexpr double graphWidthFraction = 0.5;
constexpr double maxJoinedHeightFraction = 0.45; // of a page; higher columns could not be split

} // namespace

QuestionLayout::QuestionLayout(QSizeF bodySize, Style style)
    : width_(bodySize.width()), pageHeight_(bodySize.height()), style_(std::move(style)),
      gap_(6 * style_.scale) {}

FlowRows QuestionLayout::wrapText(const std::string& text, const QFont& font, double width) const {
  return wrapFlowText(insertNoBreakSpaces(QString::fromStdString(text)), font, style_.textColor,
                      width);
}

FlowRows QuestionLayout::layOutHeading(const std::string& text) const {
  FlowRows rows{{1.5 * gap_}};
  appendRows(rows, wrapText(text, style_.font(sheetBodySize + 1, true), width_));
  for (FlowRow& row : rows) row.keepsWithNext = true;
  return rows;
}

FlowRows QuestionLayout::layOutCode(const std::string& code, double width) const {
  FlowRows rows;
  if (code.empty()) return rows;
  const QStringList lines = makeCodeListing(code, nullptr).lines;
  const QFont font = style_.codeFont(sheetFactSize);
  const QFontMetricsF metrics(font);
  const double columnWidth = metrics.horizontalAdvance('m');
  const qsizetype marginColumnCount = QString::number(lines.size()).size() + 2;
  const qsizetype columnCount =
      std::max<qsizetype>(8, static_cast<qsizetype>(width / columnWidth) - marginColumnCount);
  for (qsizetype index = 0; index < lines.size(); ++index) {
    QString number = QString::number(index + 1);
    for (const QString& text : wrapCodeLine(lines[index], columnCount, lines[index].size())) {
      // SVG viewers drop leading spaces, so the indent is a position.
      const double textLeft =
          static_cast<double>(marginColumnCount + text.indexOf(text.trimmed())) * columnWidth;
      const double numberLeft =
          static_cast<double>(marginColumnCount - 1 - number.size()) * columnWidth;
      rows.push_back({metrics.height(),
                      [font, textLeft, numberLeft, baseline = metrics.ascent(),
                       label = std::exchange(number, {}), trimmedText = text.trimmed(),
                       textColor = style_.textColor,
                       mutedColor = style_.mutedColor](QPainter& painter, const QRectF& area) {
                        painter.setFont(font);
                        painter.setPen(mutedColor);
                        painter.drawText(area.topLeft() + QPointF(numberLeft, baseline), label);
                        painter.setPen(textColor);
                        painter.drawText(area.topLeft() + QPointF(textLeft, baseline), trimmedText);
                      }});
    }
  }
  return rows;
}

FlowRows QuestionLayout::layOutGroups(const std::vector<GivenGroup>& groups, double width) const {
  FlowRows rows;
  for (const GivenGroup& group : groups) {
    if (group.code.empty() && group.facts.empty()) continue;
    rows.push_back({gap_});
    appendRows(rows,
               wrapText(formatMessage(group.heading), style_.font(sheetFactSize, true), width));
    rows.back().keepsWithNext = true;
    if (!group.code.empty()) rows.push_back({.height = gap_ / 3, .keepsWithNext = true});
    appendRows(rows, layOutCode(group.code, width));
    for (const Message& fact : group.facts)
      appendRows(rows, wrapText(formatMessage(fact), style_.font(sheetFactSize), width));
  }
  return rows;
}

// The kernels are beside the machine, if their code is narrow and short.
FlowRows QuestionLayout::layOutGivens(const Givens& givens) const {
  int columnCount = 0;
  for (const GivenGroup& group : givens.kernels)
    columnCount = std::max(columnCount, makeCodeListing(group.code, nullptr).columnCount());
  const double kernelWidth =
      std::max(0.45 * width_, computeCodeWidth(columnCount + 1, sheetFactSize * style_.scale));
  if (kernelWidth <= 0.6 * width_ && !givens.machine.facts.empty()) {
    const double offset = kernelWidth + 2 * gap_;
    FlowRow joined = joinFlowColumns(layOutGroups(givens.kernels, kernelWidth),
                                     layOutGroups({givens.machine}, width_ - offset), offset);
    if (joined.height <= maxJoinedHeightFraction * pageHeight_) return {std::move(joined)};
  }
  FlowRows rows = layOutGroups(givens.kernels, width_);
  appendRows(rows, layOutGroups({givens.machine}, width_));
  return rows;
}

FlowRow QuestionLayout::makeWorkBox(double height) const {
  return {height, [label = translateLabel("sheet.work"), style = style_](QPainter& painter,
                                                                         const QRectF& area) {
            painter.setBrush(Qt::NoBrush);
            painter.setPen(QPen(blendColors(style.textColor, style.baseColor, 0.35), 0.7));
            painter.drawRoundedRect(area, 4, 4);
            painter.setFont(style.font(sheetRuleSize));
            painter.setPen(style.mutedColor);
            painter.drawText(area.topLeft() + QPointF(5, 4 + sheetRuleSize * style.scale), label);
          }};
}

FlowRow QuestionLayout::makeGraphRow(const GraphPaper& paper, bool showsSolution,
                                     double height) const {
  Style graphStyle = style_;
  graphStyle.scale = 0.72 * std::min(style_.scale, 1.4);
  return {height, [paper, showsSolution, graphStyle, localeId = getLocaleId()](QPainter& painter,
                                                                               const QRectF& area) {
            const ScopedLocale scope(localeId);
            makeDrawing([&](const figure::LayoutContext& context) {
              return layOutGraphPaper(paper, showsSolution, context);
            })(painter, area, graphStyle);
          }};
}

// The rules and a box to work in, with any axes to their right.
FlowRows QuestionLayout::layOutWorkArea(const SheetQuestion& question) const {
  constexpr double minBoxHeight = 85;
  constexpr double minGraphHeight = 205;
  const double boxWidth = question.graphPaper ? (1 - graphWidthFraction) * width_ : width_;
  const std::string ruleText = formatMessage(joinSentences(question.givens.rules));
  FlowRows rules = wrapText(ruleText, style_.font(sheetRuleSize), boxWidth);
  FlowRows rows{{gap_}};
  if (getTotalHeight(rules) > minGraphHeight) {
    appendRows(rows, wrapText(ruleText, style_.font(sheetRuleSize), width_));
    rules.clear();
  }
  if (!ruleText.empty()) rules.push_back({gap_});
  const FlowRow graph =
      question.graphPaper ? makeGraphRow(*question.graphPaper, false, 0) : FlowRow{};
  rows.push_back(
      {.height = std::max(getTotalHeight(rules) + minBoxHeight, graph.paint ? minGraphHeight : 0),
       .paint =
           [rules, boxWidth, graph, box = makeWorkBox(0)](QPainter& painter, const QRectF& area) {
             QRectF boxArea(area.topLeft(), QSizeF(boxWidth, area.height()));
             boxArea.setTop(paintFlowRows(painter, boxArea, rules));
             box.paint(painter, boxArea);
             if (graph.paint) graph.paint(painter, area.adjusted(boxWidth, -6, 6, 6));
           },
       .maxExtraHeight = 150,
       .keepsWithNext = true});
  return rows;
}

FlowRows QuestionLayout::layOutAnswerFields(const Quiz& quiz) const {
  QStringList items;
  for (const AnswerField& field : quiz.fields) {
    const std::string blank = field.choices.empty() ? "___________ " + field.unit : "";
    items << translateLabel("sheet.labeled", {{"label", field.label}, {"value", blank}});
    for (const std::string& choice : formatMessages(field.choices))
      items << "☐ " + QString::fromStdString(choice);
  }
  // A line breaks only between items.
  for (QString& item : items)
    item = item.trimmed().replace(' ', QChar::Nbsp).replace("/", "/\u2060");
  FlowRows rows = wrapFlowText(items.join("     "), style_.font(sheetBodySize - 1),
                               style_.textColor, width_, 1.5);
  rows.insert(rows.begin(), {gap_});
  for (FlowRow& row : rows) row.keepsWithNext = true;
  return rows;
}

FlowRows QuestionLayout::layOutQuestion(const SheetQuestion& question, std::size_t number) const {
  FlowRows rows = layOutHeading(translateMessage("sheet.question", {{"number", number}}));
  const Message instruction =
      question.type == QuestionType::Position ? makeMessage("sheet.draw-roofline") : Message{};
  const Message prompt = makeMessage("common.verbatim", {{"text", question.quiz.prompt}});
  appendRows(rows, wrapText(formatMessage(joinSentences({prompt, instruction})),
                            style_.font(sheetBodySize), width_));
  appendRows(rows, layOutGivens(question.givens));
  appendRows(rows, layOutWorkArea(question));
  appendRows(rows, layOutAnswerFields(question.quiz));
  return rows;
}

FlowRows QuestionLayout::layOutSolution(const SheetQuestion& question, double width) const {
  FlowRows rows{{gap_}};
  for (const AnswerField& field : question.quiz.fields) {
    const auto [low, high] =
        std::minmax({field.value / (1 + field.tolerance), field.value * (1 + field.tolerance)});
    const Message answer = describeAnswer(field);
    appendRows(rows,
               wrapText(field.choices.empty()
                            ? translateMessage("sheet.accepted",
                                               {{"answer", answer}, {"low", low}, {"high", high}})
                            : formatMessage(answer),
                        style_.font(sheetBodySize - 1, true), width));
  }
  rows.push_back({gap_});
  for (const DerivationLine& line : question.quiz.derivation)
    appendRows(rows, wrapText(line.value.empty()
                                  ? line.text
                                  : translateMessage("sheet.labeled",
                                                     {{"label", line.text}, {"value", line.value}}),
                              style_.font(sheetFactSize), width));
  if (!question.caption.empty()) rows.push_back({gap_});
  appendRows(rows, wrapText(question.caption, style_.font(sheetFactSize), width));
  rows.push_back({gap_});
  for (const std::string& mistake : formatMessages(listCommonMistakes(question.quiz)))
    appendRows(rows, wrapFlowText(QString::fromStdString(mistake), style_.font(sheetRuleSize),
                                  style_.mutedColor, width));
  return rows;
}

FlowRows QuestionLayout::layOutAnswer(const SheetQuestion& question, std::size_t number) const {
  FlowRows rows = layOutHeading(translateMessage("sheet.answer", {{"number", number}}));
  appendRows(rows, wrapText(question.quiz.prompt, style_.font(sheetFactSize), width_));
  std::vector<Message> draw{makeMessage("sheet.draw", {{"step", question.stepNumber},
                                                       {"machine", question.machineName},
                                                       {"threads", question.threads}})};
  for (const auto& [name, value] : question.sizes)
    draw.push_back(makeMessage("sizes.assignment", {{"name", name}, {"value", value}}));
  appendRows(rows, wrapFlowText(
                       insertNoBreakSpaces(translateLabel("common.properties", {{"items", draw}})),
                       style_.font(sheetRuleSize), style_.mutedColor, width_));
  if (!question.graphPaper) {
    appendRows(rows, layOutSolution(question, width_));
    return rows;
  }
  const double textWidth = 0.6 * width_;
  const FlowRow graph = makeGraphRow(*question.graphPaper, true, 180);
  FlowRow joined = joinFlowColumns(layOutSolution(question, textWidth), {graph}, textWidth);
  if (joined.height <= maxJoinedHeightFraction * pageHeight_) {
    rows.push_back(std::move(joined));
  } else {
    appendRows(rows, layOutSolution(question, width_));
    rows.push_back(joinFlowColumns({}, {graph}, textWidth));
  }
  return rows;
}

} // namespace rafter::ui
