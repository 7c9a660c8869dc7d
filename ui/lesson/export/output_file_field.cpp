#include "ui/lesson/export/output_file_field.h"

#include "ui/lesson/export/page_settings_form.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>

namespace rafter::ui {
namespace {

QDir& getLastExportDirectory() {
  static QDir directory = QDir::current();
  return directory;
}

} // namespace

OutputFileField::OutputFileField(QFormLayout& form, QWidget* dialog)
    : QObject(dialog), formatBox_(addComboBoxRow(form, translateLabel("export.format"), {})),
      pathEdit_(new QLineEdit) {
  for (const char* extension : {"svg", "pdf", "png", "csv", "html"})
    formatBox_->addItem(QString(extension).toUpper(), QString(extension));
  pathEdit_->setAccessibleName(translateLabel("export.file"));
  pathEdit_->setMinimumWidth(200);
  QToolButton* browse = makeToolButton("…", "", translateLabel("export.choose-file"));
  auto* row = new QHBoxLayout;
  row->addWidget(pathEdit_);
  row->addWidget(browse);
  form.addRow(pathEdit_->accessibleName(), row);

  connect(formatBox_, &QComboBox::currentIndexChanged, this, [this] {
    if (findFormatFromFileName() != formatBox_->currentIndex()) pathEdit_->setText(getOutputPath());
  });
  connect(pathEdit_, &QLineEdit::textChanged, this, [this] {
    if (findFormatFromFileName() >= 0) formatBox_->setCurrentIndex(findFormatFromFileName());
    emit pathChanged();
  });
  connect(browse, &QToolButton::clicked, this, [this, dialog] {
    const QString chosen = QFileDialog::getSaveFileName(
        dialog, translateLabel("export.title"), getOutputPath(),
        translateLabel("export.file-filter", {{"patterns", "*.svg *.pdf *.png *.csv *.html"}}),
        nullptr, QFileDialog::DontConfirmOverwrite);
    if (!chosen.isEmpty()) pathEdit_->setText(chosen);
  });
}

int OutputFileField::findFormatFromFileName() const {
  return formatBox_->findData(QFileInfo(pathEdit_->text().trimmed()).suffix().toLower());
}

QString OutputFileField::getOutputPath() const {
  QString name = pathEdit_->text().trimmed();
  if (name.startsWith("~/")) name.replace(0, 1, QDir::homePath());
  if (name.isEmpty() || findFormatFromFileName() == formatBox_->currentIndex()) return name;
  if (findFormatFromFileName() >= 0) name.truncate(name.lastIndexOf('.'));
  return name + "." + formatBox_->currentData().toString();
}

bool OutputFileField::isCsvSelected() const {
  return formatBox_->currentData().toString() == "csv";
}

bool OutputFileField::isHtmlSelected() const {
  return formatBox_->currentData().toString() == "html";
}

void OutputFileField::selectFormat(const QString& extension) {
  formatBox_->setCurrentIndex(formatBox_->findData(extension));
}

void OutputFileField::suggestFileName(const QString& fileName) {
  if (pathEdit_->text() != suggestedPath_) return;
  suggestedPath_ = getLastExportDirectory().filePath(fileName);
  pathEdit_->setText(suggestedPath_);
}

void OutputFileField::storeDirectory() const {
  getLastExportDirectory() = QFileInfo(getOutputPath()).absoluteDir();
}

void OutputFileField::setFocus() {
  pathEdit_->setFocus();
}

} // namespace rafter::ui
