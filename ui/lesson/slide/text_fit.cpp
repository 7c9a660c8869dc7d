#include "ui/lesson/slide/text_fit.h"

#include "core/encoding/display_width.h"
#include "core/kernel/traversal.h"
#include "ui/theme/translate.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace rafter::ui {
namespace {

constexpr int minExcerptLineCount = 5;
constexpr int maxExcerptLineCount = 36; // more than a slide holds at the legible font size
constexpr int lastResortFontSize = 6;

int findFirstInnermostLoopLine(const LoopNest& nest) {
  int line = 1;
  bool isFound = false;
  const Block* block = &nest.body;
  do {
    isFound = false;
    forEachNode(*block, [&](const Node& node, const IterationDomain& /*domain*/) {
      const auto* loop = std::get_if<Loop>(&node);
      if (loop == nullptr || loop->isInitializer || std::exchange(isFound, true)) return;
      line = loop->range.line;
      block = &loop->body;
    });
  } while (isFound);
  return line;
}

} // namespace

TextFit fitSlideText(const SlideFonts& fonts, int derivationRowCount, int codeLineCount,
                     const std::function<bool(const TextFit&)>& fits) {
  const int maxLineCount = std::min(codeLineCount, maxExcerptLineCount);
  TextFit fit{fonts.bodySize, derivationRowCount, maxLineCount};
  // Sets `member` to its largest value from `min` to `max` that fits, or returns false with `min`.
  const auto maximize = [&](int TextFit::* member, int min, int max) {
    const auto fitsWith = [&](int value) {
      fit.*member = value;
      return fits(fit);
    };
    if (fitsWith(max)) return true;
    if (min >= max || !fitsWith(min)) return false;
    while (max - min > 1) {
      const int middle = std::midpoint(min, max);
      (fitsWith(middle) ? min : max) = middle;
    }
    fit.*member = min;
    return true;
  };
  const int minLineCount = std::min(codeLineCount, minExcerptLineCount);
  if (maximize(&TextFit::fontSize, fonts.minSize, fonts.bodySize) ||
      maximize(&TextFit::codeLineCount, minLineCount, maxLineCount) ||
      maximize(&TextFit::derivationRowCount, 0, derivationRowCount))
    return fit;
  fit.showsSizes = false;
  if (!maximize(&TextFit::fontSize, fonts.legibleSize, fonts.minSize) &&
      !maximize(&TextFit::codeLineCount, 0, minLineCount))
    maximize(&TextFit::fontSize, lastResortFontSize, fonts.legibleSize);
  return fit;
}

int computeSecondaryFontSize(int bodySize, const SlideFonts& fonts) {
  return std::min(bodySize, std::max(fonts.minSize, bodySize * 85 / 100));
}

std::vector<DerivationLine> shortenDerivation(std::vector<DerivationLine> rows, int maxRowCount) {
  while (std::ssize(rows) > std::max(0, maxRowCount)) {
    const auto remark = std::ranges::find_last(rows, std::string(), &DerivationLine::value);
    rows.erase(remark.empty() ? rows.begin() : remark.begin());
  }
  return rows;
}

int CodeListing::columnCount() const {
  int count = 0;
  for (const QString& line : lines) {
    int lineWidth = 0;
    for (const QChar character : line) lineWidth += getDisplayWidth(character.unicode());
    count = std::max(count, lineWidth);
  }
  return count;
}

int CodeListing::findExcerptStart(int excerptLineCount) const {
  return std::clamp(keyLine - 1 - excerptLineCount / 3, 0,
                    std::max(0, lineCount() - excerptLineCount));
}

QString CodeListing::describeExcerpt(int excerptLineCount) const {
  if (excerptLineCount == 0 || excerptLineCount >= lineCount()) return {};
  const int start = findExcerptStart(excerptLineCount);
  return translateLabel(
      "slide.excerpt",
      {{"first", start + 1}, {"last", start + excerptLineCount}, {"total", lineCount()}});
}

int CodeListing::computeFontSize(double width, int bodySize, const SlideFonts& fonts) const {
  const double fittingSize = width / computeCodeWidth(columnCount(), 1);
  return std::clamp(static_cast<int>(fittingSize), std::min(bodySize, fonts.minSize),
                    computeSecondaryFontSize(bodySize, fonts));
}

CodeListing makeCodeListing(const std::string& sourceText, const KernelResult* result) {
  CodeListing listing{
      QString::fromStdString(sourceText).replace('\t', "  ").remove('\r').split('\n')};
  while (listing.lines.size() > 1 && listing.lines.back().trimmed().isEmpty())
    listing.lines.removeLast();
  if (result == nullptr || !result->nest || !result->analysis) return listing;
  const auto& pipeline = result->analysis->pipeline;
  listing.keyLine = pipeline && pipeline->busiestLoop ? pipeline->busiestLoop->line
                                                      : findFirstInnermostLoopLine(*result->nest);
  return listing;
}

} // namespace rafter::ui
