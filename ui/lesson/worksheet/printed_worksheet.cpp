#include "ui/lesson/worksheet/printed_worksheet.h"

#include "core/base/output_file.h"
#include "core/workspace/evaluate.h"
#include "ui/lesson/worksheet/question_layout.h"
#include "ui/theme/translate.h"

#include <QFontMetricsF>

#include <algorithm>
#include <map>

namespace rafter::ui {
namespace {

// The text around the body of a page.
struct PageHeader {
  QString title;
  QString subtitle; // on a sheet, the label of the name field
  QString variant;
  QString pageNumber;
  bool hasNameField = false;
};

QRectF getBodyArea(const QRectF& area, const Style& style) {
  return area.adjusted(0, 50 * style.scale, 0, -18 * style.scale);
}

void paintPageHeader(QPainter& painter, const QRectF& area, const PageHeader& header,
                     const Style& style) {
  const double unit = style.scale;
  const QFont titleFont = style.font(15, true);
  const QFontMetricsF titleMetrics(titleFont);
  const double variantWidth = titleMetrics.horizontalAdvance(header.variant);
  painter.setPen(style.textColor);
  painter.setFont(titleFont);
  painter.drawText(area.topRight() + QPointF(-variantWidth, 14 * unit), header.variant);
  painter.drawText(
      area.topLeft() + QPointF(0, 14 * unit),
      titleMetrics.elidedText(header.title, Qt::ElideRight, area.width() - variantWidth - 20));
  const QFont font = style.font(12);
  const double baseline = area.top() + (header.hasNameField ? 44 : 36) * unit;
  painter.setFont(font);
  painter.drawText(QPointF(area.left(), baseline), header.subtitle);
  const double lineLeft =
      header.hasNameField ? QFontMetricsF(font).horizontalAdvance(header.subtitle) + 6 : 0;
  const double lineTop = area.top() + 46 * unit;
  painter.setPen(QPen(style.textColor, 0.8));
  painter.drawLine(QPointF(area.left() + lineLeft, lineTop), QPointF(area.right(), lineTop));
  const QFont footerFont = style.font(10);
  painter.setFont(footerFont);
  painter.setPen(style.mutedColor);
  painter.drawText(area.bottomRight() -
                       QPointF(QFontMetricsF(footerFont).horizontalAdvance(header.pageNumber), 2),
                   header.pageNumber);
}

void checkPageCount(std::size_t pageCount) {
  if (pageCount > maxWorksheetPageCount)
    throw InputError(translateMessage("sheet.too-many-pages", {{"limit", maxWorksheetPageCount}}),
                     translateMessage("sheet.too-many-pages-hint"));
}

// Returns the pages of each variant.
std::vector<std::vector<FlowPage>> paginateVariants(const Worksheet& worksheet, WorksheetPart part,
                                                    QSizeF bodySize, const Style& style,
                                                    const TaskContext& context) {
  const QuestionLayout layout(bodySize, style);
  std::map<const SheetQuestion*, std::shared_ptr<const FlowRows>> blockCache;
  std::vector<std::vector<FlowPage>> variantPages;
  std::size_t maxPageCount = 0;
  for (const SheetVariant& variant : worksheet.variants) {
    context.throwIfCancelled();
    std::vector<std::shared_ptr<const FlowRows>> blocks;
    for (const auto& question : variant) {
      std::shared_ptr<const FlowRows>& block = blockCache[question.get()];
      if (!block)
        block = std::make_shared<const FlowRows>(
            part == WorksheetPart::Sheets ? layout.layOutQuestion(*question, blocks.size() + 1)
                                          : layout.layOutAnswer(*question, blocks.size() + 1));
      blocks.push_back(block);
    }
    variantPages.push_back(paginateBlocks(blocks, bodySize.height()));
    maxPageCount = std::max(maxPageCount, variantPages.back().size());
    checkPageCount(maxPageCount * worksheet.variants.size());
  }
  if (part == WorksheetPart::Keys || variantPages.size() == 1 || maxPageCount == 1)
    return variantPages;
  const double topGap = 10;
  const FlowPage workPage{
      std::make_shared<const FlowRow>(FlowRow{topGap}),
      std::make_shared<const FlowRow>(layout.makeWorkBox(bodySize.height() - topGap))};
  for (std::vector<FlowPage>& pages : variantPages)
    pages.resize(maxPageCount + maxPageCount % 2, workPage);
  return variantPages;
}

std::vector<Drawing> buildWorksheetPages(const Worksheet& worksheet, WorksheetPart part,
                                         const ExportPage& page, const TaskContext& context) {
  Style style = page.style;
  style.scale /= slideFontScale;
  const auto variantPages = paginateVariants(
      worksheet, part, getBodyArea(page.getDrawingArea(), style).size(), style, context);
  const bool isSheet = part == WorksheetPart::Sheets;
  PageHeader header{.title = QString::fromStdString(worksheet.title.empty()
                                                        ? translateMessage("sheet.title")
                                                        : worksheet.title)
                                 .simplified(),
                    .subtitle = translateLabel(isSheet          ? "sheet.name"
                                               : worksheet.seed ? "sheet.key-seed"
                                                                : "sheet.key",
                                               {{"seed", worksheet.seed.value_or(0)}}),
                    .hasNameField = isSheet};
  std::vector<Drawing> drawings;
  for (std::size_t variant = 0; variant < variantPages.size(); ++variant) {
    const std::vector<FlowPage>& pages = variantPages[variant];
    if (worksheet.seed) header.variant = translateLabel("sheet.variant", {{"number", variant + 1}});
    for (std::size_t index = 0; index < pages.size(); ++index) {
      header.pageNumber =
          translateLabel("sheet.page", {{"page", index + 1}, {"total", pages.size()}});
      drawings.emplace_back([header, style, rows = pages[index]](
                                QPainter& painter, const QRectF& area, const Style& /*pageStyle*/) {
        paintPageHeader(painter, area, header, style);
        paintFlowPage(painter, getBodyArea(area, style), rows);
      });
    }
  }
  return drawings;
}

} // namespace

PrintedWorksheet layOutWorksheet(const PreparedSteps& prepared, const WorksheetOptions& options,
                                 const ExportPage& page, const TaskContext& context) {
  Parser parser;
  NestCache nests(parser);
  const SceneEvaluator evaluate = [&](const Scene& scene) {
    context.throwIfCancelled();
    return evaluateScene(scene, nests, {.stopToken = context.stopToken});
  };
  Worksheet worksheet =
      buildWorksheet(prepared.steps, prepared.results, options, evaluate, context);
  worksheet.title = prepared.title;
  return {.page = page,
          .hasVariants = worksheet.seed.has_value(),
          .sheetPages = buildWorksheetPages(worksheet, WorksheetPart::Sheets, page, context),
          .keyPages = buildWorksheetPages(worksheet, WorksheetPart::Keys, page, context),
          .keyCsv = exportAnswerKeyCsv(worksheet),
          .notes = worksheet.notes};
}

std::vector<std::filesystem::path> listKeyFiles(const PrintedWorksheet& worksheet,
                                                WorksheetPart part,
                                                const std::filesystem::path& path) {
  if (!worksheet.hasVariants || part == WorksheetPart::Keys) return {};
  const std::string stem = (path.parent_path() / path.stem()).string();
  return {stem + "-key.pdf", stem + "-key.csv"};
}

std::vector<std::filesystem::path> writeWorksheet(const PrintedWorksheet& worksheet,
                                                  WorksheetPart part,
                                                  const std::filesystem::path& path,
                                                  const TaskContext& context) {
  if (part == WorksheetPart::Keys && hasExtension(path, ".csv")) {
    writeOutputFile(path, OutputKind::AnswerKeyCsv, worksheet.keyCsv);
    return {path};
  }
  const std::vector<std::filesystem::path> keyFiles = listKeyFiles(worksheet, part, path);
  if (keyFiles.empty())
    return writeFigures(path, worksheet.getPages(part), worksheet.page, context);

  // A rejected or cancelled export must not leave new sheets beside old keys.
  checkOutputFile(keyFiles[0], OutputKind::Pdf);
  checkOutputFile(keyFiles[1], OutputKind::AnswerKeyCsv);
  const auto makeStageContext = [&context](double start, double length) {
    return TaskContext{context.stopToken, [&context, start, length](double fraction) {
                         context.reportProgress(start + length * fraction);
                       }};
  };
  const QByteArray keyPdf = renderPdf(worksheet.keyPages, worksheet.page, makeStageContext(0, 0.4));
  std::vector<std::filesystem::path> files =
      writeFigures(path, worksheet.sheetPages, worksheet.page, makeStageContext(0.4, 0.6));
  writeOutputFile(keyFiles[0], OutputKind::Pdf,
                  {keyPdf.constData(), static_cast<std::size_t>(keyPdf.size())});
  writeOutputFile(keyFiles[1], OutputKind::AnswerKeyCsv, worksheet.keyCsv);
  files.insert(files.end(), keyFiles.begin(), keyFiles.end());
  return files;
}

} // namespace rafter::ui
