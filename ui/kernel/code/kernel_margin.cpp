#include "ui/kernel/code/kernel_margin.h"

#include "core/workspace/file_kernels.h"
#include "ui/theme/translate.h"

#include <QAbstractTextDocumentLayout>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>

#include <algorithm>
#include <utility>

namespace rafter::ui {

KernelMargin::KernelMargin(Session& session, CodeEditor* editor)
    : SessionWidget(session, nullptr), editor_(editor),
      selectionButton_(makeToolButton({}, "primary", translateLabel("code.analyze-selection"))) {
  setAccessibleName(translateLabel("code.margin"));
  setFixedWidth(12);
  setCursor(Qt::PointingHandCursor);
  setToolTip(translateLabel("code.margin-help"));
  selectionButton_->setParent(editor);
  selectionButton_->setToolTip(translateLabel("code.analyze-selection-help"));
  selectionButton_->setFocusPolicy(Qt::NoFocus);
  selectionButton_->hide();
  connect(selectionButton_, &QToolButton::clicked, this, [this] {
    selectionButton_->hide();
    analyzeLines(session_, getSelectedLines());
  });
  connect(editor, &QTextEdit::selectionChanged, this, &KernelMargin::updateSelectionButton);
  connect(editor->verticalScrollBar(), &QScrollBar::valueChanged, this,
          qOverload<>(&QWidget::update));
  connect(editor->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged,
          this, qOverload<>(&QWidget::update));
  editor->installEventFilter(this);
}

void KernelMargin::refresh() {
  update();
  const KernelSource* source = getSelectedSource(session_);
  const std::optional<LineRange> lines = getAnalyzedLines();
  if (source == nullptr || !lines) return;
  const std::pair kernel(session_.scene().selectedKernelId, source->file);
  const bool isOtherKernel = std::exchange(shownKernel_, kernel) != kernel;
  const bool areOtherLines = std::exchange(shownLines_, lines) != lines;
  // Deferred, since the editor may not have the text yet. Typing must not move the view.
  if (isOtherKernel || (areOtherLines && !editor_->hasFocus() && !underMouse()))
    QMetaObject::invokeMethod(this, &KernelMargin::scrollToShownLines, Qt::QueuedConnection);
}

// Null where the source has one kernel and all of it is analyzed.
std::optional<LineRange> KernelMargin::getAnalyzedLines() const {
  const KernelSource* source = getSelectedSource(session_);
  const KernelResult* result = session_.selectedResult();
  if (source == nullptr || result == nullptr) return std::nullopt;
  if (result->selectedCandidate && (source->lines || result->candidates.size() > 1))
    return result->candidates.at(*result->selectedCandidate).lines;
  return source->lines;
}

void KernelMargin::scrollToShownLines() {
  if (editor_->isLoading()) return QTimer::singleShot(10, this, &KernelMargin::scrollToShownLines);
  if (!shownLines_ || shownLines_ != getAnalyzedLines()) return;
  const int line = shownLines_->first;
  const QRectF rect = getLineRect(line);
  if (rect.top() >= 0 && rect.bottom() <= height() / 2.0) return;
  const QTextDocument& document = *editor_->document();
  editor_->setTextCursor(
      QTextCursor(document.findBlockByNumber(std::clamp(line, 1, document.blockCount()) - 1)));
  QScrollBar& scrollBar = *editor_->verticalScrollBar();
  scrollBar.setValue(scrollBar.value() + qRound(getLineRect(line - 1).top()));
}

int KernelMargin::getLineAt(int y) const {
  return editor_->cursorForPosition({0, y}).blockNumber() + 1;
}

QRectF KernelMargin::getLineRect(int line) const {
  const QTextDocument& document = *editor_->document();
  const QTextBlock block =
      document.findBlockByNumber(std::clamp(line, 1, document.blockCount()) - 1);
  return document.documentLayout()->blockBoundingRect(block).translated(
      0, -editor_->verticalScrollBar()->value());
}

std::optional<int> KernelMargin::findCandidateAt(int line) const {
  const KernelResult* result = session_.selectedResult();
  std::optional<int> smallest;
  for (int i = 0; result != nullptr && i < std::ssize(result->candidates); ++i) {
    const LineRange lines = result->candidates[i].lines;
    if (lines.contains(line) && (!smallest || result->candidates[*smallest].lines.contains(lines)))
      smallest = i;
  }
  return smallest;
}

void KernelMargin::paintEvent(QPaintEvent* /*event*/) {
  const KernelResult* result = session_.selectedResult();
  if (result == nullptr) return;
  const Style style = currentStyle();
  const LineRange visibleLines{getLineAt(0), getLineAt(height())};
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setClipRect(0, 0, width(), editor_->viewport()->height());
  painter.setPen(Qt::NoPen);
  const auto paintMark = [&](LineRange lines, const QColor& color, double barWidth, bool hasBar) {
    if (!lines.overlaps(visibleLines)) return;
    const QRectF first = getLineRect(std::max(lines.first, visibleLines.first - 1));
    const double bottom = getLineRect(std::min(lines.last, visibleLines.last + 1)).bottom();
    painter.setBrush(color);
    if (hasBar) painter.drawRect(QRectF(2, first.top() + 2, barWidth, bottom - first.top() - 3));
    const double y = first.center().y();
    painter.drawPolygon(QPolygonF(QList<QPointF>{{2, y - 5}, {11, y}, {2, y + 5}}));
  };
  if (result->candidates.size() > 1)
    for (const KernelCandidate& candidate : result->candidates)
      paintMark(candidate.lines, blendColors(style.mutedColor, style.baseColor, 0.6), 1.5,
                !candidate.hasListedParts);
  std::optional<LineRange> marked = getAnalyzedLines();
  if (pressedLine_ != draggedLine_)
    marked = {std::min(pressedLine_, draggedLine_), std::max(pressedLine_, draggedLine_)};
  if (marked) paintMark(*marked, style.seriesColor(session_.scene().selectedKernelId), 4, true);
}

void KernelMargin::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton) pressedLine_ = draggedLine_ = getLineAt(event->pos().y());
}

void KernelMargin::mouseMoveEvent(QMouseEvent* event) {
  if (pressedLine_ == 0) return;
  draggedLine_ = getLineAt(event->pos().y());
  update();
}

void KernelMargin::mouseReleaseEvent(QMouseEvent* event) {
  if (pressedLine_ == 0 || event->button() != Qt::LeftButton) return;
  const int pressedLine = std::exchange(pressedLine_, 0);
  const int releasedLine = getLineAt(event->pos().y());
  draggedLine_ = 0;
  update();
  if (pressedLine != releasedLine)
    analyzeLines(session_, LineRange{std::min(pressedLine, releasedLine),
                                     std::max(pressedLine, releasedLine)});
  else if (const std::optional<int> candidate = findCandidateAt(pressedLine))
    analyzeCandidate(session_, *candidate);
}

// A selection that ends at the start of a line does not include that line.
LineRange KernelMargin::getSelectedLines() const {
  const QTextCursor cursor = editor_->textCursor();
  const int start = cursor.selectionStart();
  const QTextDocument& document = *editor_->document();
  return {document.findBlock(start).blockNumber() + 1,
          document.findBlock(std::max(start, cursor.selectionEnd() - 1)).blockNumber() + 1};
}

void KernelMargin::updateSelectionButton() {
  const LineRange lines = getSelectedLines();
  selectionButton_->setVisible(lines.last > lines.first);
  if (lines.last == lines.first) return;
  selectionButton_->setText(
      translateLabel("code.analyze-lines", {{"first", lines.first}, {"last", lines.last}}));
  selectionButton_->adjustSize();
  selectionButton_->move(editor_->viewport()->geometry().right() - selectionButton_->width() - 2,
                         2);
}

bool KernelMargin::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::KeyPress) return false;
  const auto* press = static_cast<QKeyEvent*>(event);
  if (!press->modifiers().testFlag(Qt::ControlModifier) ||
      (press->key() != Qt::Key_Return && press->key() != Qt::Key_Enter))
    return false;
  selectionButton_->hide();
  analyzeLines(session_, getSelectedLines());
  return true;
}

} // namespace rafter::ui
