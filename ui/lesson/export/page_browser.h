#pragma once

#include "ui/chart/export.h"

#include <QWidget>

#include <cstddef>
#include <vector>

class QLabel;
class QToolButton;

namespace rafter::ui {

class PagePreview;

// Previews one page of an export, with buttons for the previous and the next.
class PageBrowser : public QWidget {
  Q_OBJECT

public:
  explicit PageBrowser(QWidget* parent = nullptr);

  const std::vector<Drawing>& pages() const { return pages_; }
  std::size_t pageIndex() const { return pageIndex_; }

  // Shows the page at `index`, or the last one.
  void setPages(std::vector<Drawing> drawings, std::size_t index);
  void setPageSettings(const ExportPage& settings);

signals:
  void pageShown();

private:
  void showPage(std::size_t index);

  std::vector<Drawing> pages_;
  std::size_t pageIndex_ = 0;
  ExportPage settings_;
  PagePreview* preview_;
  QToolButton* previousButton_;
  QLabel* pageLabel_;
  QToolButton* nextButton_;
};

} // namespace rafter::ui
