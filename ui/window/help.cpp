#include "ui/window/help.h"

#include "core/base/files.h"
#include "ui/theme/translate.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDialog>
#include <QListWidget>
#include <QMessageBox>
#include <QTextBrowser>
#include <QTextTable>

#include <array>

namespace rafter::ui {
namespace {

// Qt renders Markdown with no margin around headings, and tables with double borders.
void adjustManualSpacing(QTextDocument& page, const QColor& borderColor) {
  for (QTextBlock block = page.begin(); block.isValid(); block = block.next()) {
    QTextBlockFormat format = block.blockFormat();
    if (format.headingLevel() == 0) continue;
    format.setTopMargin(20);
    format.setBottomMargin(8);
    QTextCursor(block).setBlockFormat(format);
  }
  for (QTextFrame* frame : page.rootFrame()->childFrames()) {
    auto* table = qobject_cast<QTextTable*>(frame);
    if (table == nullptr) continue;
    QTextTableFormat format = table->format();
    format.setBorderCollapse(true);
    format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    format.setBorderBrush(borderColor);
    format.setCellPadding(5);
    format.setTopMargin(8);
    format.setBottomMargin(10);
    table->setFormat(format);
  }
}

} // namespace

void showManual(QWidget* window) {
  const std::array<std::pair<QString, const char*>, 22> pages{
      {{translateLabel("help.students"), "students"},
       {translateLabel("help.lecturers"), "lecturers"},
       {translateLabel("help.web"), "web"},
       {translateLabel("help.worksheets"), "worksheets"},
       {translateLabel("help.translations"), "translations"},
       {translateLabel("help.chart"), "chart"},
       {translateLabel("label.kernels"), "kernels"},
       {translateLabel("help.languages"), "languages"},
       {"Python", "python"},
       {"Fortran", "fortran"},
       {translateLabel("help.counting"), "counting"},
       {translateLabel("label.caches"), "caches"},
       {translateLabel("help.gpus"), "gpus"},
       {translateLabel("help.accelerators"), "accelerators"},
       {translateLabel("help.pipelines"), "pipelines"},
       {translateLabel("help.machines"), "machines"},
       {translateLabel("help.running"), "running"},
       {translateLabel("label.series"), "series"},
       {translateLabel("help.assembly"), "assembly"},
       {translateLabel("help.estimate"), "estimate"},
       {translateLabel("help.files"), "files"},
       {translateLabel("help.commands"), "commands"}}};
  auto* dialog = new QDialog(window);
  dialog->setWindowTitle(translateLabel("help.title"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* contents = new QListWidget;
  contents->setAccessibleName(translateLabel("help.contents"));
  contents->setFixedWidth(160);
  contents->setSpacing(3);
  for (const auto& [title, name] : pages) contents->addItem(title);
  auto* text = new QTextBrowser;
  text->setAccessibleName(translateLabel("help.page"));
  text->setOpenExternalLinks(true);
  text->document()->setDocumentMargin(16);
  QObject::connect(text, &QTextBrowser::sourceChanged, text, [text] {
    adjustManualSpacing(*text->document(), QApplication::palette().color(QPalette::Mid));
  });
  QObject::connect(contents, &QListWidget::currentRowChanged, text, [text, pages](int row) {
    if (row < 0) return;
    const auto page = getResourcePath("../doc/rafter").lexically_normal() / pages.at(row).second;
    text->setSource(QUrl::fromLocalFile(QString::fromStdString(page.string() + ".md")));
  });
  contents->setCurrentRow(0);

  auto* row = new QHBoxLayout(dialog);
  row->addWidget(contents);
  row->addWidget(text, 1);
  dialog->resize(QSize(960, 720).boundedTo(window->size()));
  dialog->show();
}

void showAbout(QWidget* window) {
  QMessageBox::about(window, translateLabel("help.about-title"),
                     "<h3>Rafter " + QCoreApplication::applicationVersion() + "</h3><p>" +
                         translateLabel("help.about-purpose") + "</p><p>" +
                         translateLabel("help.about-model") + "</p><p>" +
                         translateLabel("help.about-license") + "</p>");
}

} // namespace rafter::ui
