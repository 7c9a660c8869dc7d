#pragma once

#include <QObject>

class QComboBox;
class QFormLayout;
class QLineEdit;

namespace rafter::ui {

// The rows of the export dialog that give the format and the file name, each following the other.
class OutputFileField : public QObject {
  Q_OBJECT

public:
  OutputFileField(QFormLayout& form, QWidget* dialog);

  QString getOutputPath() const; // with the format's extension; empty if no name is typed
  bool isCsvSelected() const;
  bool isHtmlSelected() const;
  void selectFormat(const QString& extension);
  void suggestFileName(const QString& fileName); // ignored once the user has changed the name
  void storeDirectory() const;                   // for the next dialog
  void setFocus();

signals:
  void pathChanged();

private:
  int findFormatFromFileName() const;

  QComboBox* formatBox_;
  QLineEdit* pathEdit_;
  QString suggestedPath_;
};

} // namespace rafter::ui
