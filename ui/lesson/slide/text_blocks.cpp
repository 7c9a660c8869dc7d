#include "ui/lesson/slide/text_blocks.h"
#include "core/encoding/display_width.h"

#include <QFontMetricsF>
#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <utility>

namespace rafter::ui {
namespace {

constexpr int wrapFlags = Qt::TextWordWrap;
constexpr qsizetype maxWrappedRowCount = 40; // more than a slide holds

// Lays out text blocks one below the other. With a null painter it only measures them.
class TextBlockLayout {
public:
  TextBlockLayout(QPainter* painter, const QRectF& area, const TextFit& fit,
                  const SlideFonts& fonts, const Style& style)
      : painter_(painter), area_(area), fit_(fit), fonts_(fonts), size_(fit.fontSize),
        secondarySize_(computeSecondaryFontSize(fit.fontSize, fonts)), style_(style),
        y_(area.top()) {
    style_.scale = 1;
  }

  double layOutBlocks(const std::vector<TextBlock>& blocks) {
    using enum TextBlock::Kind;
    TextBlock::Kind previous = Title;
    for (const TextBlock& block : blocks) {
      if (!isVisible(block)) continue;
      const bool continues = (block.kind == Small && previous == Small) || block.kind == Sizes;
      if (y_ > area_.top()) y_ += (continues ? 0.2 : 0.6) * size_;
      previous = block.kind;
      switch (block.kind) {
      case Title: layOutText(block.text, style_.font(1.3 * size_, true), style_.textColor); break;
      case Strong: layOutText(block.text, style_.font(size_, true), style_.accentColor); break;
      case Body: layOutText(block.text, style_.font(size_), style_.textColor); break;
      case Small:
      case Sizes: layOutText(block.text, style_.font(secondarySize_), style_.mutedColor); break;
      case Code: layOutCode(block.code); break;
      case Derivation:
        for (const DerivationLine& row :
             shortenDerivation(block.derivation, fit_.derivationRowCount))
          layOutRow(QString::fromStdString(row.text), QString::fromStdString(row.value));
        break;
      case AnswerLine: layOutAnswerField(block); break;
      }
    }
    return y_ - area_.top();
  }

private:
  bool isVisible(const TextBlock& block) const {
    if (block.kind == TextBlock::Kind::Code) return fit_.codeLineCount > 0;
    if (block.kind == TextBlock::Kind::Derivation)
      return fit_.derivationRowCount > 0 && !block.derivation.empty();
    return !block.text.isEmpty() && (block.kind != TextBlock::Kind::Sizes || fit_.showsSizes);
  }

  double drawWrappedText(const QString& text, const QRectF& box, const QFont& font,
                         const QColor& color, int flags = wrapFlags) const {
    const QFontMetricsF metrics(font);
    if (metrics.boundingRect(box, flags, text).width() > box.width()) flags |= Qt::TextWrapAnywhere;
    const double height = metrics.boundingRect(box, flags, text).height();
    if (painter_ != nullptr && box.top() < area_.bottom()) {
      painter_->setFont(font);
      painter_->setPen(color);
      painter_->drawText(box, flags, text);
    }
    return height;
  }

  QRectF remainingArea() const {
    return {area_.left(), y_, area_.width(), std::max(0.0, area_.bottom() + 2 - y_)};
  }

  void layOutText(const QString& text, const QFont& font, const QColor& color) {
    y_ += drawWrappedText(insertNoBreakSpaces(text), remainingArea(), font, color);
  }

  void drawRule(double left, double right, const QColor& color) const {
    if (painter_ == nullptr || y_ > area_.bottom()) return;
    painter_->setPen(QPen(color, 1));
    painter_->drawLine(QPointF(left, y_), QPointF(right, y_));
  }

  void layOutRow(const QString& text, const QString& value) {
    const QFont bold = style_.font(secondarySize_, true);
    const double valueWidth =
        value.isEmpty() ? 0 : QFontMetricsF(bold).horizontalAdvance(value + "  ");
    const QFont plain = style_.font(secondarySize_);
    const bool fitsOnSameLine = valueWidth < 0.65 * area_.width();
    if (!fitsOnSameLine) y_ += drawWrappedText(text, remainingArea(), plain, style_.textColor);
    const double height =
        drawWrappedText(value, remainingArea(), bold, style_.textColor, Qt::AlignRight | wrapFlags);
    y_ += fitsOnSameLine ? drawWrappedText(text, remainingArea().adjusted(0, 0, -valueWidth, 0),
                                           plain, style_.textColor)
                         : height;
    y_ += 0.15 * size_;
    drawRule(area_.left(), area_.right(), style_.borderColor);
    y_ += 0.15 * size_;
  }

  void layOutAnswerField(const TextBlock& field) {
    const QFont font = style_.font(size_);
    const QFontMetricsF metrics(font);
    y_ += 0.5 * size_;
    const bool hasSpaceForAnswer =
        metrics.horizontalAdvance(field.text + field.value) + 3 * size_ <= area_.width();
    if (!hasSpaceForAnswer) layOutText(field.text, font, style_.textColor);
    const QString label = hasSpaceForAnswer ? field.text + "  " : " ";
    drawWrappedText(field.value, remainingArea(), font, style_.mutedColor, Qt::AlignRight);
    y_ += drawWrappedText(label, remainingArea(), font, style_.textColor);
    drawRule(area_.left() + metrics.horizontalAdvance(label),
             area_.right() - metrics.horizontalAdvance(field.value + "  "), style_.mutedColor);
  }

  void layOutCode(const CodeListing& code) {
    const int lineCount = std::min(fit_.codeLineCount, code.lineCount());
    const int start = code.findExcerptStart(lineCount);
    const QFont font = style_.codeFont(code.computeFontSize(area_.width(), fit_.fontSize, fonts_));
    const QFontMetricsF metrics(font);
    const double columnWidth = metrics.horizontalAdvance('m');
    const auto digitCount = static_cast<double>(QString::number(start + lineCount).size());
    const double numberRight = area_.left() + (0.4 + digitCount) * columnWidth;
    const double codeLeft = numberRight + 0.7 * columnWidth;
    const auto columnCount =
        std::max<qsizetype>(8, static_cast<qsizetype>((area_.right() - codeLeft) / columnWidth));
    std::vector<std::pair<QString, QString>> rows; // the line number, if any, and the text
    for (int index = start; index < start + lineCount; ++index) {
      QString number = QString::number(index + 1);
      for (const QString& row : wrapCodeLine(code.lines[index], columnCount, maxWrappedRowCount))
        rows.emplace_back(std::exchange(number, {}), row);
    }
    const double padding = 0.3 * font.pixelSize();
    const double height = metrics.height() * static_cast<double>(rows.size()) + 2 * padding;
    if (painter_ != nullptr) {
      painter_->setPen(Qt::NoPen);
      painter_->setBrush(style_.windowColor);
      painter_->drawRoundedRect(QRectF(area_.left(), y_, area_.width(), height), 5, 5);
      painter_->setFont(font);
      double baseline = y_ + padding + metrics.ascent();
      for (const auto& [number, row] : rows) {
        painter_->setPen(style_.mutedColor);
        painter_->drawText(QPointF(numberRight - metrics.horizontalAdvance(number), baseline),
                           number);
        // SVG viewers drop leading spaces, so the indent is a position.
        const double indent = static_cast<double>(row.indexOf(row.trimmed())) * columnWidth;
        painter_->setPen(style_.textColor);
        painter_->drawText(QPointF(codeLeft + indent, baseline), row.trimmed());
        baseline += metrics.height();
      }
    }
    y_ += height;
    if (const QString range = code.describeExcerpt(lineCount); !range.isEmpty())
      layOutText(range, style_.font(secondarySize_), style_.mutedColor);
  }

  QPainter* painter_;
  QRectF area_;
  TextFit fit_;
  SlideFonts fonts_;
  double size_;
  double secondarySize_;
  Style style_;
  double y_;
};

// In UTF-16 code units. A surrogate pair takes two columns, and is not divided.
qsizetype countFittingCharacters(const QString& line, qsizetype columnCount) {
  for (qsizetype index = 0; index < line.size(); ++index) {
    columnCount -= getDisplayWidth(line[index].unicode());
    if (columnCount < 0) return line[index].isLowSurrogate() ? index - 1 : index;
  }
  return line.size();
}

} // namespace

QStringList wrapCodeLine(QString line, qsizetype columnCount, qsizetype maxRowCount) {
  const qsizetype indent = std::min(line.indexOf(line.trimmed()), columnCount / 3);
  line = QString(indent, ' ') + line.trimmed();
  QStringList rows;
  while (rows.size() < maxRowCount) {
    const qsizetype fittingCount = countFittingCharacters(line, columnCount);
    if (fittingCount == line.size()) break;
    const qsizetype space = line.lastIndexOf(' ', fittingCount);
    const qsizetype end = space > indent + 2 ? space : fittingCount;
    rows << line.left(end);
    line = QString(indent + 2, ' ') + line.mid(end).trimmed();
  }
  return rows << line;
}

QString insertNoBreakSpaces(QString text) {
  static const QRegularExpression gap(
      R"((?<=\d) (?=(B|[KMGT]i?B|[mµn]?s|[GTP]?FLOP|[Ff]lop|Byte)\b)|(?<=\w) (?=[=×] )|(?<= [=×]) )");
  static const QRegularExpression slash(R"((?<=GB|TB|FLOP|[Ff]lop)/(?=\w))");
  return text.replace(gap, "\u00a0").replace(slash, "/\u2060");
}

double measureTextBlocks(const std::vector<TextBlock>& blocks, double width, const TextFit& fit,
                         const SlideFonts& fonts, const Style& style) {
  return TextBlockLayout(nullptr, {0, 0, width, 1e6}, fit, fonts, style).layOutBlocks(blocks);
}

void paintTextBlocks(QPainter& painter, const QRectF& area, const std::vector<TextBlock>& blocks,
                     const SlideFonts& fonts, const Style& style, std::optional<TextFit> fit) {
  if (!fit) {
    int derivationRowCount = 0;
    int codeLineCount = 0;
    for (const TextBlock& block : blocks) {
      derivationRowCount = std::max(derivationRowCount, static_cast<int>(block.derivation.size()));
      codeLineCount = std::max(codeLineCount, block.code.lineCount());
    }
    fit = fitSlideText(fonts, derivationRowCount, codeLineCount, [&](const TextFit& trial) {
      return measureTextBlocks(blocks, area.width(), trial, fonts, style) <= area.height();
    });
  }
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  TextBlockLayout(&painter, area, *fit, fonts, style).layOutBlocks(blocks);
  painter.restore();
}

void paintFooter(QPainter& painter, const QRectF& area, const QString& text,
                 const SlideFonts& fonts, const Style& style) {
  const int size = fonts.footerSize;
  paintTextBlocks(painter, area, {{TextBlock::Kind::Small, text}}, {size, size, size, size}, style);
}

} // namespace rafter::ui
