#pragma once

#include "ui/lesson/slide/text_fit.h"
#include "ui/theme/drawing.h"

namespace rafter::ui {

// A block of the text panel on a page.
struct TextBlock {
  enum class Kind : std::uint8_t {
    Title,
    Strong,
    Body,
    Small,
    Code,
    Sizes,
    Derivation,
    AnswerLine
  };
  Kind kind = Kind::Body;
  QString text;
  QString value; // of an AnswerLine: the unit after the gap to write in
  CodeListing code;
  std::vector<DerivationLine> derivation;
};

// Breaks `line` into rows of `columnCount` columns, at a space where there is one. A continuation
// row is indented further than the line. After `maxRowCount` rows, the rest is one row.
QStringList wrapCodeLine(QString line, qsizetype columnCount, qsizetype maxRowCount);

// No line will break inside "16 GB/s" or "n = 32".
QString insertNoBreakSpaces(QString text);

double measureTextBlocks(const std::vector<TextBlock>& blocks, double width, const TextFit& fit,
                         const SlideFonts& fonts, const Style& style);

// Paints from the top of `area`. Without `fit`, it uses the most complete one for `area`.
void paintTextBlocks(QPainter& painter, const QRectF& area, const std::vector<TextBlock>& blocks,
                     const SlideFonts& fonts, const Style& style, std::optional<TextFit> fit = {});

void paintFooter(QPainter& painter, const QRectF& area, const QString& text,
                 const SlideFonts& fonts, const Style& style);

} // namespace rafter::ui
