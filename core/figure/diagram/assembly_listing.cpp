#include "core/figure/diagram/assembly_listing.h"

#include "core/base/message.h"
#include "core/figure/diagram/diagram_builder.h"
#include "core/wording/compiled_code.h"
#include "core/wording/measured.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace rafter::figure {
namespace {

double countIndentationColumns(std::string_view text) {
  double columns = 0;
  for (const char character : text.substr(0, text.find_first_not_of(" \t")))
    columns += character == '\t' ? 4 : 1;
  return columns;
}

bool containsLines(std::string_view text, const std::vector<NumberedLine>& lines) {
  std::vector<std::string_view> textLines;
  for (const auto line : std::views::split(text, '\n')) textLines.emplace_back(line);
  return std::ranges::all_of(lines, [&](const NumberedLine& line) {
    return line.line >= 1 && line.line <= std::ssize(textLines) &&
           textLines[line.line - 1].starts_with(line.text);
  });
}

int findLastLine(const AssemblyReport& report) {
  int lastLine = 0;
  if (!report.loop) return lastLine;
  for (const NumberedLine& line : report.loop->source) lastLine = std::max(lastLine, line.line);
  for (const ListedInstruction& instruction : report.loop->instructions)
    lastLine = std::max(lastLine, instruction.line);
  return lastLine;
}

class AssemblyColumnBuilder : DiagramBuilder {
public:
  AssemblyColumnBuilder(const AssemblyReport& report, int highlightedLine,
                        const LayoutContext& context)
      : DiagramBuilder(context, context.scale), report_(report), highlightedLine_(highlightedLine),
        area_(context.area.adjusted(scaleLength(4), scaleLength(2), -scaleLength(4), 0)),
        top_(area_.top),
        numberWidth_(measureText(std::to_string(findLastLine(report)), {}) + scaleLength(12)) {}

  void addSourceColumn() {
    addParagraph(report_.staleReason, {.color = {ColorRole::Warning}});
    addParagraph(report_.headline, {.bold = true});
    if (report_.loop && !report_.loop->source.empty()) {
      double minIndentation = INFINITY;
      for (const NumberedLine& line : report_.loop->source)
        minIndentation = std::min(minIndentation, countIndentationColumns(line.text));
      for (const NumberedLine& line : report_.loop->source) {
        const double indentation =
            std::min(scaleLength(6) * (countIndentationColumns(line.text) - minIndentation),
                     area_.width() / 4);
        addRow(line.line, line.text, {}, numberWidth_ + indentation);
      }
      top_ += scaleLength(6);
    }
    for (const std::string& reason : report_.reasons) addParagraph(reason, {});
    for (const std::string& detail : report_.details)
      addParagraph(detail, {.color = colors::muted});
  }

  // With `isClipped`, the rows that do not fit the area are replaced by their count.
  void addInstructionColumn(bool isClipped) {
    if (!report_.loop) return;
    const HotLoop& loop = *report_.loop;
    const double rowHeight = scaleLength(baseRowHeight);
    double mnemonicWidth = 0;
    for (const ListedInstruction& instruction : loop.instructions)
      mnemonicWidth =
          std::max(mnemonicWidth, measureText(getMnemonic(instruction), {.bold = true}));
    mnemonicWidth = std::min(mnemonicWidth + scaleLength(10), area_.width() / 2);
    int omittedCount = loop.instructionCount;
    for (const ListedInstruction& instruction : loop.instructions) {
      const int requiredRows = (instruction.label.empty() ? 1 : 2) + (omittedCount > 1 ? 1 : 0);
      if (isClipped && top_ + requiredRows * rowHeight > area_.bottom) break;
      if (!instruction.label.empty()) {
        addText(makeRect(area_.left, top_, area_.width(), rowHeight), instruction.label + ':',
                {.color = colors::muted});
        top_ += rowHeight;
      }
      addInstructionRow(instruction, mnemonicWidth);
      --omittedCount;
    }
    if (omittedCount > 0)
      addParagraph(translateMessage("compiled.omitted", {{"count", omittedCount}}),
                   {.color = colors::muted});
  }

  AssemblyColumn takeColumn() { return {takeDisplayList(), top_ - area_.top + scaleLength(4)}; }

private:
  static std::string_view getMnemonic(const ListedInstruction& instruction) {
    return std::string_view(instruction.text).substr(0, instruction.text.find(' '));
  }

  void addParagraph(const std::string& text, const TextStyle& style) {
    if (text.empty()) return;
    std::vector<TextRow> rows = wrapText(text, style, area_.width());
    const double height = measureTextHeight(rows);
    addTextRows(makeRect(area_.left, top_, area_.width(), height), std::move(rows));
    top_ += height + scaleLength(4);
  }

  // Null for a line that no instruction comes from.
  std::optional<ColorSpec> findLineTint(int line) const {
    const HotLoop& loop = *report_.loop;
    if (line == 0 || !std::ranges::contains(loop.instructions, line, &ListedInstruction::line))
      return std::nullopt;
    const auto index =
        std::ranges::find(loop.source, line, &NumberedLine::line) - loop.source.begin();
    const double strength = highlightedLine_ == line ? 0.4 : highlightedLine_ == 0 ? 0.16 : 0.06;
    return makeTint({ColorRole::Series, static_cast<int>(index) + 1}, strength);
  }

  // Returns the first text row's rectangle, to the right of the line number.
  Rect addRow(int line, std::string_view text, const TextStyle& style, double textOffset) {
    const double rowHeight = scaleLength(baseRowHeight);
    const double textWidth = std::max(area_.width() - textOffset, scaleLength(40));
    std::vector<TextRow> rows = wrapText(text, style, textWidth);
    const double height =
        rowHeight +
        (rows.size() > 1 ? measureTextHeight(rows) - measureTextHeight({rows.front()}) : 0);
    const Rect bounds = makeRect(area_.left, top_, area_.width(), height);
    if (const auto tint = findLineTint(line); tint && bounds.bottom <= area_.bottom + 1)
      addRect({.bounds = bounds, .fill = tint});
    if (line > 0)
      addText(makeRect(area_.left, top_, numberWidth_ - scaleLength(8), rowHeight),
              std::to_string(line),
              {.color = line == highlightedLine_ ? colors::text : colors::muted}, Alignment::Right);
    addTextRows(makeRect(area_.left + textOffset, top_, textWidth, height), std::move(rows));
    Hotspot hotspot{.area = bounds};
    if (line > 0)
      hotspot.ranges = {{.line = line, .column = 1, .endLine = line, .endColumn = 1000}};
    addHotspot(std::move(hotspot));
    top_ += height;
    return makeRect(area_.left + numberWidth_, bounds.top, textOffset - numberWidth_, rowHeight);
  }

  void addInstructionRow(const ListedInstruction& instruction, double mnemonicWidth) {
    const std::string_view mnemonic = getMnemonic(instruction);
    std::string operands = instruction.text.substr(mnemonic.size());
    if (std::abs(instruction.executions - 1) > 0.005)
      operands = translateMessage("compiled.conditional",
                                  {{"operands", operands}, {"fraction", instruction.executions}});
    const bool isOverhead = instruction.kind == InstructionClass::Integer ||
                            instruction.kind == InstructionClass::Branch;
    const bool isArithmetic = instruction.kind <= InstructionClass::Divide;
    const TextStyle style{.color = isOverhead ? colors::muted : colors::text};
    // Operands that would wrap in their column start further to the left.
    const double operandOffset = std::max(
        measureText(mnemonic, {.bold = isArithmetic}) + scaleLength(6),
        std::min(mnemonicWidth, area_.width() - numberWidth_ - measureText(operands, style) - 1));
    const Rect mnemonicRect = addRow(instruction.line, operands, style,
                                     numberWidth_ + std::min(operandOffset, mnemonicWidth));
    addText(mnemonicRect, mnemonic, {.color = style.color, .bold = isArithmetic});
  }

  const AssemblyReport& report_;
  int highlightedLine_;
  Rect area_;
  double top_;
  double numberWidth_;
};

} // namespace

AssemblyReport makeAssemblyReport(const Scene& scene, const Results& results) {
  const Kernel* kernel = scene.findKernel(scene.selectedKernelId);
  if (kernel == nullptr || !std::holds_alternative<KernelSource>(kernel->definition))
    return {.headline = translateMessage("compiled.no-kernel")};
  const auto result = results.find(kernel->id);
  if (result != results.end() && result->second.concealed)
    return {.headline = translateMessage("compiled.concealed")};
  const Analysis* analysis = result == results.end() ? nullptr : result->second.analysis.get();
  std::optional<MeasuredPoint> latest;
  const auto hasCurrentFlags = [&](const MeasuredPoint& point) {
    return kernel->measurements[point.index].settings.flags == kernel->run.flags;
  };
  for (MeasuredPoint& point : evaluateMeasurements(*kernel, analysis, scene.machine))
    if (!latest || hasCurrentFlags(point) || !hasCurrentFlags(*latest)) latest = std::move(point);
  if (!latest) return {.headline = translateMessage("compiled.no-run")};
  const Measurement& measurement = kernel->measurements[latest->index];
  if (!measurement.compiledCode)
    return {.headline =
                translateMessage(measurement.settings.device.empty() ? "compiled.not-recorded"
                                                                     : "compiled.not-on-cpu")};

  CompiledCodeSummary summary = summarizeCompiledCode(*measurement.compiledCode);
  AssemblyReport report{.loop = measurement.compiledCode->hotLoop,
                        .headline = std::exchange(summary.headline, {}),
                        .reasons = std::exchange(summary.reasons, {})};
  report.matchesEditor =
      report.loop &&
      containsLines(std::get<KernelSource>(kernel->definition).text, report.loop->source);
  report.details = summary.listSentences();
  if (!latest->build.empty())
    report.details.push_back(translateMessage("compiled.build", {{"build", latest->build}}));
  if (measurement.counterTraffic)
    report.details.append_range(describeCounterTraffic(*measurement.counterTraffic));
  if (latest->validity != MeasuredPoint::Validity::Current)
    report.staleReason = latest->explanation;
  return report;
}

AssemblyColumn layOutSourceColumn(const AssemblyReport& report, int highlightedLine,
                                  const LayoutContext& context) {
  AssemblyColumnBuilder builder(report, highlightedLine, context);
  builder.addSourceColumn();
  return builder.takeColumn();
}

AssemblyColumn layOutInstructionColumn(const AssemblyReport& report, int highlightedLine,
                                       const LayoutContext& context) {
  AssemblyColumnBuilder builder(report, highlightedLine, context);
  builder.addInstructionColumn(false);
  return builder.takeColumn();
}

DisplayList layOutAssemblyReport(const AssemblyReport& report, const LayoutContext& context) {
  if (!report.loop) return layOutSourceColumn(report, 0, context).displayList;
  LayoutContext left = context, right = context;
  left.area.right = right.area.left = context.area.center().x;
  DisplayList displayList = layOutSourceColumn(report, 0, left).displayList;
  AssemblyColumnBuilder builder(report, 0, right);
  builder.addInstructionColumn(true);
  displayList.area = context.area;
  displayList.primitives.append_range(builder.takeColumn().displayList.primitives);
  return displayList;
}

} // namespace rafter::figure
