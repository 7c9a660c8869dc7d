// QTextDocument takes a quarter of a second for 50,000 lines, so CodeEditor loads a long text in
// chunks, and handles events between them.
#include "ui/kernel/code_editor.h"

#include <QScopedValueRollback>

#include <utility>

namespace rafter::ui {
namespace {

// Removes the first lines of `text`, and returns them.
QString takeLeadingLines(QString& text, int lineCount) {
  qsizetype end = 0;
  for (int line = 0; line < lineCount && end >= 0; ++line) end = text.indexOf('\n', end + 1);
  return end < 0 ? std::exchange(text, {}) : std::exchange(text, text.mid(end)).left(end);
}

} // namespace

void CodeEditor::startLoading(QString text) {
  const QString firstChunk = takeLeadingLines(text, maxChunkLineCount);
  unloadedText_ = std::move(text);
  setPlainText(firstChunk);
  if (isLoading()) loadTimer_.start();
}

void CodeEditor::loadNextChunk() {
  if (!isLoading()) return loadTimer_.stop();
  const QScopedValueRollback changeGuard(internalChange_, true);
  QTextCursor end(document());
  end.movePosition(QTextCursor::End);
  end.insertText(takeLeadingLines(unloadedText_, maxChunkLineCount));
  if (isLoading()) return;
  editorText_ = getSourceText();
  updateInlineMessages();
}

void CodeEditor::finishLoading() {
  while (isLoading()) loadNextChunk();
}

} // namespace rafter::ui
