#include "core/figure/layout/text_layouter.h"

#include "core/figure/layout/line_break.h"

namespace rafter::figure {
namespace {

// More than any row can show, so that a huge text is never measured.
constexpr std::size_t maxRowBytes = 600;

bool isCharacterBoundary(const std::string& text, std::size_t byteOffset) {
  return byteOffset >= text.size() ||
         (static_cast<unsigned char>(text[byteOffset]) & 0xc0U) != 0x80U;
}

void truncateToRowLimit(std::string& text) {
  std::size_t end = std::min(text.size(), maxRowBytes);
  while (end > 0 && !isCharacterBoundary(text, end)) --end;
  text.resize(end);
}

} // namespace

std::size_t TextLayouter::countFittingBytes(const TextRow& row, double maxWidth,
                                            const char* suffix) const {
  std::vector<std::size_t> ends;
  for (std::size_t end = 1; end <= row.text.size(); ++end)
    if (isCharacterBoundary(row.text, end)) ends.push_back(end);
  const auto tooWide = std::ranges::partition_point(ends, [&](std::size_t end) {
    return row.indent() + measure_(row.text.substr(0, end) + suffix, row.size, row.bold) <=
           maxWidth;
  });
  return tooWide == ends.begin() ? 0 : *std::prev(tooWide);
}

TextRow TextLayouter::layOutLine(TextRow row, double maxWidth) const {
  truncateToRowLimit(row.text);
  std::ranges::replace_if(row.text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  row.width = row.indent() + measure_(row.text, row.size, row.bold);
  if (row.width <= maxWidth) return row;
  row.text = row.text.substr(0, countFittingBytes(row, maxWidth, "…")) + "…";
  row.width = row.indent() + measure_(row.text, row.size, row.bold);
  return row;
}

std::vector<TextRow> TextLayouter::shrinkOrWrap(TextRow row, int minSize, double maxWidth,
                                                std::size_t maxRows) const {
  row = layOutLine(std::move(row));
  while (row.size > minSize && row.width > maxWidth) {
    --row.size;
    row = layOutLine(std::move(row));
  }
  return wrapText(row, maxWidth, maxRows);
}

std::vector<TextRow> TextLayouter::wrapText(const TextRow& row, double maxWidth,
                                            std::size_t maxRows) const {
  std::vector<TextRow> rows;
  for (std::size_t start = 0; start < row.text.size();) {
    TextRow next = row;
    next.text = row.text.substr(start, maxRowBytes + 4);
    if (rows.size() + 1 >= maxRows) {
      rows.push_back(layOutLine(std::move(next), maxWidth));
      break;
    }
    next.text.resize(std::min(next.text.size(), next.text.find('\n')));
    truncateToRowLimit(next.text);
    if (layOutLine(next).width > maxWidth) {
      const std::size_t fit = countFittingBytes(next, maxWidth, "");
      if (fit == 0) break;
      next.text.resize(findLineEnd(next.text, fit));
    }
    start += next.text.size();
    if (start < row.text.size() && (row.text[start] == ' ' || row.text[start] == '\n'))
      ++start;
    else if (next.text.empty())
      break;
    rows.push_back(layOutLine(std::move(next)));
  }
  return rows;
}

OrientedBox computeTextBox(std::span<const TextRow> rows) {
  OrientedBox box;
  for (const TextRow& row : rows) {
    box.width = std::max(box.width, row.width);
    box.height += row.height();
  }
  return box;
}

} // namespace rafter::figure
