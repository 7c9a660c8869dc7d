// What CodeEditor draws over and beside the text: messages, highlighted ranges and line numbers.
#include "ui/kernel/code_editor.h"

#include "ui/kernel/code/code_layout.h"

#include <QPainter>
#include <QScrollBar>

#include <algorithm>
#include <map>
#include <utility>

namespace rafter::ui {
namespace {

constexpr std::size_t maxInlineMessages = 3;
constexpr int messagePadding = 5;
constexpr int messageWrap = Qt::TextWordWrap | Qt::AlignTop;

QTextBlock getStartBlock(const QTextCursor& range) {
  return range.document()->findBlock(range.selectionStart());
}

QColor getEditorBackground(const Style& style) {
  return blendColors(style.windowColor, style.baseColor, 0.55);
}

} // namespace

QStringList CodeEditor::shownMessages() const {
  QStringList texts;
  for (const InlineMessage& message : messages_) texts << message.text;
  return texts;
}

// A message is removed at once, but added only when typing pauses, since a partial statement is not
// an error.
void CodeEditor::updateInlineMessages() {
  if (isLoading()) return;
  const KernelResult* result = session_.selectedResult();
  const KernelSource* source = getSelectedSource(session_);
  std::vector<Diagnostic> newDiagnostics;
  if (result && source) newDiagnostics = result->diagnostics;
  if (newDiagnostics == diagnostics_ || (typingTimer_.isActive() && !newDiagnostics.empty()))
    return;
  diagnostics_ = newDiagnostics;

  messages_.clear();
  for (const Diagnostic& diagnostic : newDiagnostics) {
    if (!isInMainSource(diagnostic, *source, *result) || messages_.size() == maxInlineMessages)
      continue;
    QString text = QString::fromStdString(diagnostic.message);
    if (!diagnostic.hint.empty()) text += "\n" + QString::fromStdString(diagnostic.hint);
    messages_.push_back({makeRangeCursor(diagnostic.range), text.left(500),
                         diagnostic.severity == Severity::Error});
  }
  setAccessibleDescription(shownMessages().join('\n'));
  reserveMessageSpace();
  updateExtraSelections();
  if (!messages_.empty() && messages_[0].isError && !hasFocus()) scrollTo(messages_[0].range);
}

int CodeEditor::computeMessageHeight(const InlineMessage& message) const {
  const QRect availableRect(0, 0, viewport()->width() - 4 * messagePadding, 0);
  return QFontMetrics(messageFont())
             .boundingRect(availableRect, messageWrap, message.text)
             .height() +
         3 * messagePadding;
}

QFont CodeEditor::messageFont() const {
  return currentStyle().font(document()->defaultFont().pixelSize());
}

void CodeEditor::reserveMessageSpace() {
  std::map<int, int> heights; // by block number
  for (const InlineMessage& message : messages_)
    heights[getStartBlock(message.range).blockNumber()] += computeMessageHeight(message);
  layout_->setGapHeights(std::move(heights));
}

void CodeEditor::highlightRanges(const std::vector<SourceRange>& ranges) {
  highlightedRanges_.clear();
  for (const SourceRange& range : ranges)
    if (range.line > 0 && !isLoading()) highlightedRanges_ << makeRangeCursor(range);
  updateExtraSelections();
  if (!highlightedRanges_.empty()) scrollTo(highlightedRanges_.front());
}

void CodeEditor::scrollTo(const QTextCursor& range) {
  const QRectF line = getBlockRect(getStartBlock(range));
  if (line.top() < 0 || line.bottom() > viewport()->height())
    verticalScrollBar()->setValue(verticalScrollBar()->value() + static_cast<int>(line.top()) -
                                  viewport()->height() / 4);
  QTextCursor start = range;
  start.setPosition(range.selectionStart());
  const int x = cursorRect(start).left();
  if (x < 0 || x >= viewport()->width())
    horizontalScrollBar()->setValue(horizontalScrollBar()->value() + x - viewport()->width() / 2);
}

void CodeEditor::updateExtraSelections() {
  const Style style = currentStyle();
  QList<ExtraSelection> selections;
  for (QTextCursor range : highlightedRanges_) {
    if (!range.hasSelection()) range.select(QTextCursor::LineUnderCursor);
    ExtraSelection& selection = selections.emplace_back(ExtraSelection{range, {}});
    selection.format.setBackground(blendColors(style.seriesColor(kernelId_), style.baseColor, 0.3));
  }
  for (const InlineMessage& message : messages_) {
    ExtraSelection& selection = selections.emplace_back(ExtraSelection{message.range, {}});
    if (!selection.cursor.hasSelection()) selection.cursor.select(QTextCursor::WordUnderCursor);
    selection.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    selection.format.setUnderlineColor(message.isError ? style.warningColor : style.mutedColor);
  }
  setExtraSelections(selections);
  viewport()->update();
  gutter_->update();
}

QRectF CodeEditor::getBlockRect(const QTextBlock& block) const {
  return layout_->blockBoundingRect(block).translated(0, -verticalScrollBar()->value());
}

void CodeEditor::paintEvent(QPaintEvent* event) {
  const Style style = currentStyle();
  QPainter(viewport()).fillRect(viewport()->rect(), getEditorBackground(style));
  QTextEdit::paintEvent(event);
  QPainter painter(viewport());
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(messageFont());
  std::map<int, int> usedHeight;
  for (const InlineMessage& message : messages_) {
    const QTextBlock line = getStartBlock(message.range);
    const int height = computeMessageHeight(message);
    const QRectF box(messagePadding,
                     getBlockRect(line).bottom() + usedHeight[line.blockNumber()] + 2,
                     viewport()->width() - 2 * messagePadding, height - messagePadding);
    usedHeight[line.blockNumber()] += height;
    const QColor color = message.isError ? style.warningColor : style.mutedColor;
    painter.setPen(blendColors(color, style.baseColor, 0.5));
    painter.setBrush(blendColors(color, style.baseColor, 0.1));
    painter.drawRoundedRect(box, 4, 4);
    painter.setPen(style.textColor);
    painter.drawText(box.adjusted(messagePadding, messagePadding, -messagePadding, 0), messageWrap,
                     message.text);
  }
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
  QTextEdit::resizeEvent(event);
  updateGutterGeometry();
  reserveMessageSpace();
  highlightVisibleLines();
}

// Messages stay in view while the text scrolls sideways.
void CodeEditor::scrollContentsBy(int dx, int dy) {
  QTextEdit::scrollContentsBy(dx, dy);
  if (dx != 0) viewport()->update();
  if (dy == 0) return;
  gutter_->update();
  QTimer::singleShot(0, this, &CodeEditor::highlightVisibleLines); // not during a layout
}

void CodeEditor::updateGutterGeometry() {
  const QString widestNumber = QString::number(std::max(10, document()->blockCount()));
  const int width = QFontMetrics(document()->defaultFont()).horizontalAdvance(widestNumber) + 7;
  if (viewportMargins().left() != width) setViewportMargins(width, 0, 0, 0);
  gutter_->setGeometry(viewport()->x() - width, viewport()->y(), width, viewport()->height());
}

bool CodeEditor::eventFilter(QObject* watched, QEvent* event) {
  if (watched != gutter_ || event->type() != QEvent::Paint)
    return QTextEdit::eventFilter(watched, event);
  paintGutter();
  return true;
}

void CodeEditor::paintGutter() {
  const Style style = currentStyle();
  QPainter painter(gutter_);
  painter.fillRect(gutter_->rect(), getEditorBackground(style));
  painter.setFont(document()->defaultFont());
  for (QTextBlock block = cursorForPosition({0, 0}).block(); block.isValid();
       block = block.next()) {
    const QRectF line = getBlockRect(block);
    if (line.top() > gutter_->height()) break;
    const bool marked = std::ranges::any_of(
        messages_, [&](const InlineMessage& m) { return getStartBlock(m.range) == block; });
    painter.setPen(marked ? style.warningColor
                          : blendColors(style.mutedColor, style.baseColor, 0.65));
    painter.drawText(QRectF(0, line.top(), gutter_->width() - 3, line.height()),
                     Qt::AlignRight | Qt::AlignTop, QString::number(block.blockNumber() + 1));
  }
}

} // namespace rafter::ui
