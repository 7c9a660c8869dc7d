#pragma once

#include "ui/chart/export.h"

#include <QObject>

class QCheckBox;
class QComboBox;
class QFontComboBox;
class QFormLayout;
class QHBoxLayout;
class QSpinBox;

namespace rafter::ui {

QComboBox* addComboBoxRow(QFormLayout& form, const QString& name, const QStringList& items);

// The rows of the export dialog that describe a page: aspect ratio, pixels, font and colors.
class PageSettingsForm : public QObject {
  Q_OBJECT

public:
  PageSettingsForm(QFormLayout& form, const ViewSettings& view, QObject* parent);

  ExportPage buildPage() const;
  void setEnabled(bool enabled);
  void setPageSizeVisible(bool visible); // a web page has no size, and is opaque
  // Replaces the default size by the local paper size, and the dark theme by the light one. Without
  // `isPreferred`, restores the default size if it was replaced.
  void setPaperPreferred(bool isPreferred);

signals:
  void pageChanged();

private:
  void applyPageFormat();

  QFormLayout& form_;
  QHBoxLayout* pixelRow_;
  QComboBox* pageFormatBox_;
  QSpinBox* widthBox_;
  QSpinBox* heightBox_;
  QFontComboBox* fontBox_;
  QSpinBox* fontScaleBox_;
  QComboBox* themeBox_ = nullptr;
  QCheckBox* transparentBox_;
  bool isPaperPreselected_ = false;
};

} // namespace rafter::ui
