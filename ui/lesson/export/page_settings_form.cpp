#include "ui/lesson/export/page_settings_form.h"

#include "ui/theme/integer_spin_box.h"
#include "ui/theme/translate.h"

#include <QCheckBox>
#include <QFontComboBox>
#include <QFormLayout>
#include <QLocale>

namespace rafter::ui {
namespace {

constexpr int customFormatIndex = enumValues<PageFormat>.size();

QSpinBox* makeRangeSpinBox(const QString& name, int minValue, int maxValue) {
  auto* box = new IntegerSpinBox;
  box->setAccessibleName(name);
  box->setRange(minValue, maxValue);
  return box;
}

template <typename Enum> QStringList listTranslatedNames() {
  QStringList names;
  for (const char* name : enumDisplayNames<Enum>) names << translateBuiltIn(name);
  return names;
}

} // namespace

QComboBox* addComboBoxRow(QFormLayout& form, const QString& name, const QStringList& items) {
  auto* box = new QComboBox;
  box->setAccessibleName(name);
  box->addItems(items);
  form.addRow(name, box);
  return box;
}

PageSettingsForm::PageSettingsForm(QFormLayout& form, const ViewSettings& view, QObject* parent)
    : QObject(parent), form_(form), pixelRow_(new QHBoxLayout),
      pageFormatBox_(addComboBoxRow(form, translateLabel("export.size"),
                                    listTranslatedNames<PageFormat>()
                                        << translateLabel("export.custom-size"))),
      widthBox_(makeRangeSpinBox(translateLabel("export.width"), 100, maxImageSide)),
      heightBox_(makeRangeSpinBox(translateLabel("export.height"), 100, maxImageSide)),
      fontBox_(new QFontComboBox),
      fontScaleBox_(makeRangeSpinBox(translateLabel("export.font-scale-name"), 50, 250)),
      transparentBox_(new QCheckBox(translateLabel("export.transparent"))) {
  pixelRow_->addWidget(widthBox_);
  pixelRow_->addWidget(heightBox_);
  form.addRow(translateLabel("export.pixels"), pixelRow_);
  fontBox_->setAccessibleName(translateLabel("export.font"));
  fontBox_->setEditable(false);
  fontBox_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  fontBox_->setMinimumContentsLength(12);
  fontBox_->setFontFilters(QFontComboBox::ScalableFonts);
  fontBox_->setCurrentFont(QFont(defaultFontFamily));
  form.addRow(fontBox_->accessibleName(), fontBox_);
  fontScaleBox_->setSingleStep(10);
  fontScaleBox_->setValue(qRound(100 * view.scale));
  form.addRow(translateLabel("export.font-scale"), fontScaleBox_);
  themeBox_ = addComboBoxRow(form, translateLabel("export.theme"), listTranslatedNames<Theme>());
  themeBox_->setCurrentIndex(static_cast<int>(view.theme));
  transparentBox_->setAccessibleName(transparentBox_->text());
  form.addRow("", transparentBox_);
  applyPageFormat();

  connect(pageFormatBox_, &QComboBox::currentIndexChanged, this,
          &PageSettingsForm::applyPageFormat);
  for (QSpinBox* box : {widthBox_, heightBox_})
    connect(box, &QSpinBox::valueChanged, this, [this] {
      pageFormatBox_->setCurrentIndex(customFormatIndex);
      emit pageChanged();
    });
  connect(fontBox_, &QFontComboBox::currentFontChanged, this, &PageSettingsForm::pageChanged);
  connect(fontScaleBox_, &QSpinBox::valueChanged, this, &PageSettingsForm::pageChanged);
  connect(themeBox_, &QComboBox::currentIndexChanged, this, &PageSettingsForm::pageChanged);
  connect(transparentBox_, &QCheckBox::toggled, this, &PageSettingsForm::pageChanged);
}

ExportPage PageSettingsForm::buildPage() const {
  const ViewSettings view{.theme = static_cast<Theme>(themeBox_->currentIndex()),
                          .scale = fontScaleBox_->value() / 100.0};
  ExportPage page = pageFormatBox_->currentIndex() == customFormatIndex
                        ? makePageForPixels({widthBox_->value(), heightBox_->value()}, view)
                        : makePage(static_cast<PageFormat>(pageFormatBox_->currentIndex()), view);
  page.transparent = transparentBox_->isChecked();
  page.style.fontFamily = fontBox_->currentFont().family();
  return page;
}

void PageSettingsForm::setEnabled(bool enabled) {
  for (QWidget* control :
       std::initializer_list<QWidget*>{pageFormatBox_, widthBox_, heightBox_, fontBox_,
                                       fontScaleBox_, themeBox_, transparentBox_})
    control->setEnabled(enabled);
}

void PageSettingsForm::setPageSizeVisible(bool visible) {
  form_.setRowVisible(pageFormatBox_, visible);
  form_.setRowVisible(pixelRow_, visible);
  form_.setRowVisible(transparentBox_, visible);
}

void PageSettingsForm::setPaperPreferred(bool isPreferred) {
  const bool usesLetter = QLocale::system().measurementSystem() == QLocale::ImperialUSSystem;
  const auto paperIndex = static_cast<int>(usesLetter ? PageFormat::Letter : PageFormat::A4);
  const auto defaultIndex = static_cast<int>(PageFormat::Wide);
  if (isPreferred != isPaperPreselected_ &&
      pageFormatBox_->currentIndex() == (isPreferred ? defaultIndex : paperIndex)) {
    isPaperPreselected_ = isPreferred;
    pageFormatBox_->setCurrentIndex(isPreferred ? paperIndex : defaultIndex);
  }
  if (isPreferred && themeBox_->currentIndex() == static_cast<int>(Theme::Dark))
    themeBox_->setCurrentIndex(static_cast<int>(Theme::Light));
}

void PageSettingsForm::applyPageFormat() {
  const QSignalBlocker widthBlocker(widthBox_);
  const QSignalBlocker heightBlocker(heightBox_);
  const ExportPage page = buildPage();
  const QSize pixels = (page.size * page.pixelRatio).toSize();
  widthBox_->setValue(pixels.width());
  heightBox_->setValue(pixels.height());
  emit pageChanged();
}

} // namespace rafter::ui
