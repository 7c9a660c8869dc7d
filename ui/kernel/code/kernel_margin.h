#pragma once

#include "ui/kernel/code_editor.h"

namespace rafter::ui {

// The margin beside the editor. It marks each kernel of the source and the lines that are analyzed.
// A click on a mark, a drag over lines, or the button that appears for a text selection chooses
// what is analyzed.
class KernelMargin : public SessionWidget<QWidget> {
public:
  KernelMargin(Session& session, CodeEditor* editor);

protected:
  void refresh() override;
  bool eventFilter(QObject* watched, QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

private:
  int getLineAt(int y) const;
  QRectF getLineRect(int line) const;
  std::optional<int> findCandidateAt(int line) const; // the smallest that contains it
  std::optional<LineRange> getAnalyzedLines() const;
  LineRange getSelectedLines() const;
  void updateSelectionButton();
  void scrollToShownLines();

  CodeEditor* editor_;
  QToolButton* selectionButton_;
  int pressedLine_ = 0; // 0 while no button is down
  int draggedLine_ = 0;
  std::pair<int, std::string> shownKernel_; // its id and its file
  std::optional<LineRange> shownLines_;
};

} // namespace rafter::ui
