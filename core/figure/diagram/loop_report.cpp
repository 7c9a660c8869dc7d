#include "core/base/message.h"
#include "core/figure/diagram/diagram_builder.h"
#include "core/figure/diagram/pipeline.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <iterator>

namespace rafter::figure {
namespace {

std::string formatWholePercent(double fraction) {
  return translateMessage("number.percent", {{"number", std::lround(100 * fraction)}});
}

constexpr TextStyle assumptionStyle{baseFontSize, colors::muted};

// Each level omits what the one before it omits. The key loop is the report's worst loop.
enum class ReportDetailLevel : std::uint8_t {
  Complete,
  NoModelAssumptions,
  KeyLoopFindings, // the other loops have only their headlines
  NoTimeFindings,  // and only the first fix
  KeyLoop,
  NoFix,
  NoFindings,
  Headline,
};

// Lays out the report from the top down.
class LoopReportLayout : public DiagramBuilder {
public:
  using enum ReportDetailLevel;

  LoopReportLayout(const LoopReport& report, ReportDetailLevel level, const LayoutContext& context,
                   double scale)
      : DiagramBuilder(context, scale), level_(level), left_(context.area.left + scaleLength(6)),
        right_(context.area.right - scaleLength(6)), y_(context.area.top + scaleLength(2)) {
    if (level < Headline) addSummary(report);
    const auto worstLoop = std::ranges::find(report.loops, report.worstLoop, &LoopEntry::id);
    for (const LoopEntry& loop : report.loops) {
      const bool isKeyLoop =
          &loop == (worstLoop != report.loops.end() ? &*worstLoop : report.loops.data());
      if (isKeyLoop || level < KeyLoop)
        addLoop(loop, level < (isKeyLoop ? NoFindings : KeyLoopFindings));
    }
    if (level != Complete) return;
    y_ += scaleLength(6);
    for (std::size_t i = report.usesDefaultProfile ? 1 : 0; i < report.assumptions.size(); ++i)
      addParagraph(left_, formatMessage(report.assumptions[i]), assumptionStyle);
  }

  double getBottom() const { return y_ + scaleLength(2); }

private:
  void addSummary(const LoopReport& report) {
    addParagraph(left_, formatMessage(report.summary), {baseFontSize, colors::text, true});
    if (!report.derivation.empty() && level_ < NoTimeFindings)
      addParagraph(left_, formatMessage(report.derivation), {baseFontSize, colors::muted});
    if (report.usesDefaultProfile)
      addParagraph(left_, formatMessage(report.assumptions.front()), assumptionStyle);
    for (const Diagnostic& warning : report.warnings) {
      const std::string text = translateMessage(
          "report.warning",
          {{"line", warning.range.line}, {"message", warning.message}, {"hint", warning.hint}});
      addHotspot(
          {addParagraph(left_, text, {baseFontSize, colors::critical}), "", {warning.range}});
    }
  }

  // Returns the paragraph's bounds.
  Rect addParagraph(double left, const std::string& text, const TextStyle& style) {
    const double width = std::max(right_ - left, 40.0);
    std::vector<TextRow> rows = wrapText(text, style, width);
    const Rect rect = makeRect(left, y_, width, measureTextHeight(rows));
    addTextRows(rect, std::move(rows));
    y_ = rect.bottom + scaleLength(2.5);
    return rect;
  }

  void addBadge(const Rect& rect, ColorSpec fill, const std::string& text, const TextStyle& style) {
    addRect({rect, fill, scaleLength(3)});
    addText(rect, text, style, Alignment::Center);
  }

  void addLoop(const LoopEntry& loop, bool withFindings) {
    y_ += scaleLength(4);
    const double left =
        left_ +
        (level_ < KeyLoop ? std::min(loop.depth * scaleLength(16), (right_ - left_) / 4) : 0);
    const TextStyle nameStyle{baseFontSize, colors::text, true};
    const ColorSpec statusColor = loop.hasStalls() ? colors::critical
                                  : loop.ii        ? colors::accent
                                                   : colors::muted;
    const std::string name = formatMessage(loop.getName());
    const std::string iiLabel = formatMessage(loop.getIiLabel());
    const double badgeWidth =
        std::max(scaleLength(42), measureText(iiLabel, nameStyle) + scaleLength(12));
    const Rect badge = makeRect(left, y_, badgeWidth, scaleLength(18));
    addBadge(badge, makeTint(statusColor, loop.hasStalls() ? 1 : 0.16), iiLabel,
             {baseFontSize, loop.hasStalls() ? colors::background : statusColor, true});
    const double nameLeft = badge.right + scaleLength(7);
    const double nameRight = nameLeft + measureText(name, nameStyle);
    y_ = badge.top + scaleLength(1.5);
    addParagraph(nameLeft, name, nameStyle);

    const bool fitsOnSameLine = right_ - nameRight > scaleLength(220);
    if (fitsOnSameLine) y_ = badge.top + scaleLength(1.5);
    const double bodyLeft = left + scaleLength(14);
    const Rect headline = addParagraph(
        fitsOnSameLine ? nameRight + scaleLength(9) : bodyLeft, formatMessage(loop.headline),
        {baseFontSize, loop.hasStalls() ? colors::critical : colors::muted});
    addHotspot({{left, badge.top, std::max(badge.right, headline.right),
                 std::max(badge.bottom, headline.bottom)},
                std::format("{}: {}, {}", name, iiLabel, formatMessage(loop.headline)),
                {loop.range},
                loop.id});
    y_ = std::max(y_, badge.bottom + scaleLength(3));

    if (!withFindings) return;

    const double top = y_;
    int fixCount = 0;
    for (const LoopFinding& finding : loop.findings) {
      const bool isFix = finding.kind == LoopFinding::Kind::LoopFix;
      if (isFix && level_ >= (++fixCount == 1 ? NoFix : NoTimeFindings)) continue;
      if (finding.kind == LoopFinding::Kind::Time && level_ >= NoTimeFindings) continue;
      addFinding(bodyLeft, finding, loop.id);
      if (finding.kind == LoopFinding::Kind::Cause) addCriticalPath(bodyLeft, loop);
    }
    if (y_ > top)
      addRect({{left + scaleLength(4), top, left + scaleLength(6), y_ - scaleLength(2)},
               makeTint(statusColor, 0.35)});
  }

  void addFinding(double left, const LoopFinding& finding, int loopId) {
    if (finding.kind == LoopFinding::Kind::LoopFix) {
      const ColorSpec fixColor{ColorRole::Series, 3};
      const Rect badge = makeRect(left, y_, scaleLength(30), scaleLength(15.5));
      addBadge(badge, makeTint(fixColor, 0.16), translateMessage("report.fix-badge"),
               {baseFontSize, fixColor, true});
      left = badge.right + scaleLength(6);
    }
    const TextStyle style{baseFontSize,
                          finding.kind == LoopFinding::Kind::Time ? colors::muted : colors::text};
    addHotspot({addParagraph(left, formatMessage(finding.text), style), formatMessage(finding.text),
                finding.ranges, loopId});
  }

  // The critical path as one bar, divided in proportion to each operation's latency.
  void addCriticalPath(double left, const LoopEntry& loop) {
    if (loop.criticalPath.empty()) return;
    const double width = right_ - left;
    const double height = scaleLength(19);
    const TextStyle style{};
    for (const PathStep& step : loop.criticalPath) {
      const Rect rect = makeRect(left, y_, std::max(step.share * width - 2, 1.0), height);
      const std::string percentage = formatWholePercent(step.share);
      const std::string fullLabel = translateMessage(
          "report.path-step",
          {{"name", step.getName()}, {"line", step.range.line}, {"share", percentage}});
      const std::string label = selectFittingText(
          {fullLabel, translateText(step.operation) + " " + percentage, percentage}, style,
          rect.width() - 4);
      addBadge(rect, makeTint(colors::critical, 0.24), label, style);
      addHotspot({rect, fullLabel, {step.range}});
      left += step.share * width;
    }
    if (loop.waitShare > 0) {
      const Rect rect = makeRect(left, y_, loop.waitShare * width, height);
      const std::string text =
          translateMessage("report.overhead", {{"share", formatWholePercent(loop.waitShare)}});
      addBadge(rect, colors::gridLine, text, style);
      addHotspot({rect, text});
    }
    y_ += height + scaleLength(4);
  }

  ReportDetailLevel level_;
  double left_;
  double right_;
  double y_;
};

} // namespace

double measureReportHeight(const LoopReport& report, const LayoutContext& context) {
  return LoopReportLayout(report, ReportDetailLevel::Complete, context, context.scale).getBottom() -
         context.area.top;
}

DisplayList layOutLoopReport(const LoopReport& report, const LayoutContext& context) {
  return layOutToFit(
      context, static_cast<std::size_t>(ReportDetailLevel::Headline) + 1,
      computeFitScale(context, {300, 150}), [&](std::size_t level, double scale) {
        LoopReportLayout layout(report, static_cast<ReportDetailLevel>(level), context, scale);
        return LayoutAttempt{layout.takeDisplayList(), layout.getBottom() <= context.area.bottom};
      });
}

DisplayList layOutSelectedLoop(const LoopReport& report, int loopId,
                               const LoopLayoutFunction& layOutLoop, const LayoutContext& context) {
  const LoopEntry* loop = report.findLoopWithDiagram(loopId);
  if (loop == nullptr) return layOutMessage(translateMessage("report.no-pipelined-loop"), context);
  if (!report.usesDefaultProfile) return layOutLoop(*loop, context);
  // The latencies are not those of the selected machine, so a footer names their source.
  DiagramBuilder footer(context, context.scale);
  Rect footerRect = context.area.inset(footer.scaleLength(6), 0);
  std::vector<TextRow> rows = footer.wrapText(formatMessage(report.assumptions.front()),
                                              assumptionStyle, footerRect.width());
  footerRect.top = footerRect.bottom - measureTextHeight(rows) - footer.scaleLength(2);
  footer.addTextRows(footerRect, std::move(rows));
  LayoutContext loopContext = context;
  loopContext.area.bottom = footerRect.top;
  DisplayList displayList = layOutLoop(*loop, loopContext);
  displayList.area = context.area;
  std::ranges::move(footer.takeDisplayList().primitives,
                    std::back_inserter(displayList.primitives));
  return displayList;
}

} // namespace rafter::figure
