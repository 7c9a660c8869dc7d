#pragma once

#include "ui/kernel/section.h"

#include <QTextBlock>
#include <QTextEdit>
#include <QTimer>

namespace rafter::ui {

class CodeHighlighter;
class CodeLayout;

// Editor for the selected kernel's code. Every keystroke is an edit of the session, which also
// handles undo. The code font follows the size of the widget's font.
class CodeEditor : public SessionWidget<QTextEdit> {
public:
  explicit CodeEditor(Session& session, QWidget* parent = nullptr);

  QSize sizeHint() const override; // tall enough for the code, up to a screenful
  QSize minimumSizeHint() const override;
  QStringList shownMessages() const;
  bool isLoading() const { return !unloadedText_.isEmpty(); }

protected:
  void refresh() override;
  bool canInsertFromMimeData(const QMimeData* data) const override;
  bool event(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;
  bool viewportEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;

private:
  struct InlineMessage {
    QTextCursor range; // moves with the text
    QString text;
    bool isError = true;
  };

  static constexpr int maxChunkLineCount = 6000;

  QString getSourceText() const;
  void showText(const std::string& text, bool sameKernel);
  void startLoading(QString text);
  void loadNextChunk();
  void finishLoading();
  void commitText();
  void highlightVisibleLines();
  void applyFont();
  void indentSelection(bool unindent);
  QTextCursor makeRangeCursor(const SourceRange& range) const;
  QRectF getBlockRect(const QTextBlock& block) const;

  void updateInlineMessages();
  void reserveMessageSpace();
  int computeMessageHeight(const InlineMessage& message) const;
  QFont messageFont() const;
  void highlightRanges(const std::vector<SourceRange>& ranges);
  void scrollTo(const QTextCursor& range);
  void updateExtraSelections();
  void updateGutterGeometry();
  void paintGutter();

  QWidget* gutter_;
  CodeLayout* layout_;
  CodeHighlighter* highlighter_;
  QTimer typingTimer_; // runs while the user is typing
  QTimer loadTimer_;
  QString unloadedText_; // follows the text of the document
  int kernelId_ = 0;
  std::string sessionText_; // as the session has it
  QString editorText_;      // as the editor has it, whatever its line ends and encoding were
  std::vector<Diagnostic> diagnostics_;
  std::vector<InlineMessage> messages_;
  QList<QTextCursor> highlightedRanges_;
  bool internalChange_ = false;
  bool tabIndents_ = false;
};

} // namespace rafter::ui
