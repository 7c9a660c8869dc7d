#include "ui/lesson/export/page_browser.h"

#include "ui/lesson/export/page_preview.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

#include <algorithm>
#include <utility>

namespace rafter::ui {

PageBrowser::PageBrowser(QWidget* parent)
    : QWidget(parent), preview_(new PagePreview),
      previousButton_(makeToolButton(translateLabel("export.previous"), "link",
                                     translateLabel("export.previous-page"))),
      pageLabel_(makeLabel({})), nextButton_(makeToolButton(translateLabel("export.next"), "link",
                                                            translateLabel("export.next-page"))) {
  preview_->setMinimumSize(440, 300);
  preview_->setAccessibleName(translateLabel("export.preview"));
  pageLabel_->setWordWrap(false);
  connect(previousButton_, &QToolButton::clicked, this, [this] { showPage(pageIndex_ - 1); });
  connect(nextButton_, &QToolButton::clicked, this, [this] { showPage(pageIndex_ + 1); });
  auto* buttonRow = new QHBoxLayout;
  buttonRow->addStretch();
  for (QWidget* part : std::initializer_list<QWidget*>{previousButton_, pageLabel_, nextButton_})
    buttonRow->addWidget(part);
  buttonRow->addStretch();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(preview_, 1);
  column->addLayout(buttonRow);
}

void PageBrowser::setPages(std::vector<Drawing> drawings, std::size_t index) {
  pages_ = std::move(drawings);
  showPage(index);
}

void PageBrowser::setPageSettings(const ExportPage& settings) {
  settings_ = settings;
  preview_->setPage(pages_.empty() ? Drawing() : pages_[pageIndex_], settings_);
}

void PageBrowser::showPage(std::size_t index) {
  pageIndex_ = pages_.empty() ? 0 : std::min(index, pages_.size() - 1);
  pageLabel_->setText(
      translateLabel("export.page-number", {{"page", pageIndex_ + 1}, {"total", pages_.size()}}));
  for (QWidget* part : std::initializer_list<QWidget*>{previousButton_, pageLabel_, nextButton_})
    part->setVisible(pages_.size() > 1);
  previousButton_->setEnabled(pageIndex_ > 0);
  nextButton_->setEnabled(pageIndex_ + 1 < pages_.size());
  preview_->setPage(pages_.empty() ? Drawing() : pages_[pageIndex_], settings_);
  emit pageShown();
}

} // namespace rafter::ui
