#include "ui/kernel/code_editor.h"

#include "core/kernel/language_detection.h"
#include "core/kernel/line_changes.h"
#include "core/workspace/file_kernels.h"
#include "ui/kernel/code/code_layout.h"
#include "ui/kernel/code/highlighter.h"
#include "ui/theme/translate.h"

#include <QKeyEvent>
#include <QMimeData>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <algorithm>

namespace rafter::ui {
namespace {

// Returns the lengths of the common prefix of `a` and `b`, and of the common suffix of the rest.
std::pair<int, int> countCommonPrefixAndSuffix(const QString& a, const QString& b) {
  const auto start = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  const auto end =
      std::mismatch(a.rbegin(), a.rend() - start, b.rbegin(), b.rend() - start).first - a.rbegin();
  return {static_cast<int>(start), static_cast<int>(end)};
}

} // namespace

CodeEditor::CodeEditor(Session& session, QWidget* parent)
    : SessionWidget(session, parent), gutter_(new QWidget(this)),
      layout_(new CodeLayout(document())),
      highlighter_(new CodeHighlighter(document(), currentStyle())) {
  document()->setDocumentLayout(layout_);
  setAccessibleName(translateLabel("code.editor"));
  setAcceptRichText(false);
  setUndoRedoEnabled(false);
  setTabChangesFocus(true);
  setFrameShape(NoFrame);
  setPlaceholderText(translateLabel("code.placeholder"));
  setLineWrapMode(NoWrap);
  viewport()->setAutoFillBackground(false);
  viewport()->setMouseTracking(true);
  gutter_->installEventFilter(this);
  applyFont();

  typingTimer_.setSingleShot(true);
  typingTimer_.setInterval(600);
  connect(&typingTimer_, &QTimer::timeout, this, [this] {
    session_.endMerge();
    updateInlineMessages();
  });
  loadTimer_.setInterval(1);
  connect(&loadTimer_, &QTimer::timeout, this, &CodeEditor::loadNextChunk);
  connect(this, &QTextEdit::textChanged, this, &CodeEditor::commitText);
  connect(&session, &Session::highlightRequested, this, &CodeEditor::highlightRanges);
  connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this, &QWidget::updateGeometry);
  connect(layout_, &QAbstractTextDocumentLayout::documentSizeChanged, this, [this] {
    updateGeometry();
    gutter_->update();
  });
  connect(document(), &QTextDocument::blockCountChanged, this, &CodeEditor::updateGutterGeometry);
}

QSize CodeEditor::minimumSizeHint() const {
  return {160, 4 * QFontMetrics(document()->defaultFont()).lineSpacing() + 10};
}

QSize CodeEditor::sizeHint() const {
  const int minHeight = minimumSizeHint().height();
  const int scrollBarHeight =
      horizontalScrollBar()->maximum() > 0 ? horizontalScrollBar()->sizeHint().height() : 0;
  const int lines = document()->blockCount() > 60
                        ? INT_MAX
                        : static_cast<int>(document()->size().height()) + 2 + scrollBarHeight;
  return {340, std::clamp(lines, minHeight, 6 * minHeight)};
}

// toPlainText() would turn a no-break space into a space, and so change the user's text.
QString CodeEditor::getSourceText() const {
  return document()
      ->toRawText()
      .replace(QChar::ParagraphSeparator, '\n')
      .replace(QChar::LineSeparator, '\n')
      .append(unloadedText_);
}

void CodeEditor::refresh() {
  const QScopedValueRollback changeGuard(internalChange_, true);
  highlighter_->setStyle(currentStyle());
  const KernelSource* source = getSelectedSource(session_);
  setReadOnly(source == nullptr);
  if (source) highlighter_->setLanguage(detectLanguageFamily(*source));
  const int selected = session_.scene().selectedKernelId;
  const bool sameKernel = std::exchange(kernelId_, selected) == selected;
  static const std::string emptyText;
  const std::string& text = source ? source->text : emptyText;
  if (!sameKernel || text != sessionText_) showText(text, sameKernel);
  updateInlineMessages();
}

// After an undo only the difference is replaced, so that the view stays where it was.
void CodeEditor::showText(const std::string& text, bool sameKernel) {
  sessionText_ = text;
  typingTimer_.stop();
  highlightedRanges_.clear();
  const QString newText = QString::fromStdString(text).replace("\r\n", "\n");
  if (!sameKernel) {
    messages_.clear();
    diagnostics_.clear();
  }
  if (newText != editorText_) { // another kernel may be of the same file
    const QString oldText = getSourceText();
    const auto [start, end] = countCommonPrefixAndSuffix(oldText, newText);
    const QString inserted = newText.mid(start, newText.size() - start - end);
    if (!sameKernel || isLoading() || inserted.count('\n') > maxChunkLineCount) {
      startLoading(newText);
    } else {
      QTextCursor cursor(document());
      cursor.setPosition(start);
      cursor.setPosition(static_cast<int>(oldText.size()) - end, QTextCursor::KeepAnchor);
      cursor.insertText(inserted);
      if (hasFocus()) setTextCursor(cursor);
    }
  }
  reserveMessageSpace();
  editorText_ = getSourceText();
  highlightVisibleLines();
  updateExtraSelections();
}

void CodeEditor::commitText() {
  if (internalChange_ || !getSelectedSource(session_)) return;
  const QString after = getSourceText();
  const QString before = std::exchange(editorText_, after);
  if (after == before) return; // only the formatting changed
  const auto [start, end] = countCommonPrefixAndSuffix(before, after);
  const bool replaced = start + end < before.size() / 4;
  sessionText_ = after.toStdString();
  highlightedRanges_.clear();
  typingTimer_.start();
  session_.editSelectedKernel(
      translateLabel("undo.edit-code"),
      [&](Kernel& kernel) {
        auto& source = std::get<KernelSource>(kernel.definition);
        const std::optional<LineRange> previousLines = source.lines;
        replaceSourceText(source, sessionText_);
        // Replaced code must not keep the gallery kernel's name or the selected function.
        if (replaced) {
          source.function.clear();
          source.lines.reset();
        }
        updateGeneratedName(kernel, previousLines);
        if (!replaced || !hasGalleryName(kernel)) return;
        kernel.name = makeCodeKernel().name;
        kernel.sizes.clear();
      },
      "code");
  reserveMessageSpace();
  highlightVisibleLines();
  updateExtraSelections();
}

void CodeEditor::highlightVisibleLines() {
  const QScopedValueRollback changeGuard(internalChange_, true);
  const int lineCount = viewport()->height() / QFontMetrics(document()->defaultFont()).height() + 1;
  highlighter_->setVisibleLines(layout_->findBlockAt(verticalScrollBar()->value()).blockNumber(),
                                lineCount);
}

void CodeEditor::applyFont() {
  const QScopedValueRollback changeGuard(internalChange_, true);
  const QFont codeFont = currentStyle().codeFont(QFontInfo(font()).pixelSize() - 1);
  if (codeFont == document()->defaultFont()) return; // setting it lays out every line
  document()->setDefaultFont(codeFont);
  setTabStopDistance(2 * QFontMetricsF(codeFont).horizontalAdvance(' '));
  updateGutterGeometry();
}

// A dropped file is for the window to open, not a path to put into the code.
bool CodeEditor::canInsertFromMimeData(const QMimeData* mimeData) const {
  return !mimeData->hasUrls() && QTextEdit::canInsertFromMimeData(mimeData);
}

bool CodeEditor::viewportEvent(QEvent* event) {
  if (event->type() == QEvent::ContextMenu) finishLoading();
  if (event->type() == QEvent::Leave) emit session_.sourceHovered(0, 0);
  if (event->type() == QEvent::MouseMove) {
    const QTextCursor cursor = cursorForPosition(static_cast<QMouseEvent*>(event)->pos());
    const QByteArray before = cursor.block().text().left(cursor.positionInBlock()).toUtf8();
    emit session_.sourceHovered(cursor.blockNumber() + 1, static_cast<int>(before.size()) + 1);
  }
  return QTextEdit::viewportEvent(event);
}

bool CodeEditor::event(QEvent* event) {
  if (event->type() == QEvent::KeyPress || event->type() == QEvent::InputMethod) finishLoading();
  if (event->type() == QEvent::ShortcutOverride) {
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) return false;
  }
  // Tab passes through until the user has clicked or typed here, and again after Escape.
  if (event->type() == QEvent::FocusIn)
    tabIndents_ = static_cast<QFocusEvent*>(event)->reason() == Qt::MouseFocusReason;
  if (event->type() == QEvent::KeyPress && tabIndents_ && !isReadOnly()) {
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (key == Qt::Key_Tab || key == Qt::Key_Backtab) {
      indentSelection(key == Qt::Key_Backtab);
      return true;
    }
  }
  const bool handled = QTextEdit::event(event);
  if (event->type() == QEvent::FontChange || event->type() == QEvent::StyleChange) applyFont();
  return handled;
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
  if (!event->text().isEmpty()) tabIndents_ = event->key() != Qt::Key_Escape;
  if (isReadOnly() || (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter)) {
    QTextEdit::keyPressEvent(event);
    return;
  }
  const QString line = textCursor().block().text().left(textCursor().positionInBlock());
  const auto indentWidth =
      std::ranges::find_if_not(line, [](QChar c) { return c.isSpace(); }) - line.begin();
  const bool opensBlock = line.endsWith('{') || line.endsWith(')');
  insertPlainText("\n" + line.left(indentWidth) + (opensBlock ? "  " : ""));
  ensureCursorVisible();
}

void CodeEditor::indentSelection(bool unindent) {
  QTextCursor cursor = textCursor();
  if (!unindent && !cursor.hasSelection()) {
    cursor.insertText("  ");
    return;
  }
  const int last = document()->findBlock(cursor.selectionEnd()).blockNumber();
  cursor.beginEditBlock();
  for (QTextBlock block = document()->findBlock(cursor.selectionStart());
       block.isValid() && block.blockNumber() <= last; block = block.next()) {
    QTextCursor start(block);
    if (!unindent) start.insertText("  ");
    for (int i = 0; unindent && i < 2 && block.text().startsWith(' '); ++i) start.deleteChar();
  }
  cursor.endEditBlock();
}

// A range counts bytes of UTF-8, and a cursor counts characters.
QTextCursor CodeEditor::makeRangeCursor(const SourceRange& range) const {
  const auto toDocumentPosition = [this](int line, int column) {
    const QTextBlock block =
        document()->findBlockByNumber(std::clamp(line, 1, document()->blockCount()) - 1);
    const QString before = QString::fromUtf8(block.text().toUtf8().left(std::max(0, column - 1)));
    return block.position() + std::min(static_cast<int>(before.size()), block.length() - 1);
  };
  QTextCursor cursor(document());
  cursor.setPosition(toDocumentPosition(range.line, range.column));
  if (range.endLine > 0)
    cursor.setPosition(toDocumentPosition(range.endLine, range.endColumn), QTextCursor::KeepAnchor);
  return cursor;
}

} // namespace rafter::ui
