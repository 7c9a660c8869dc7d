#include "ui/series/series_form.h"

#include "core/base/message.h"
#include "core/document/series_values.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QWidgetAction>

#include <algorithm>

namespace rafter::ui {
namespace {

std::vector<std::string> listKernelParameters(const Kernel& kernel, const Results& results) {
  const auto result = results.find(kernel.id);
  return listSeriesParameters(kernel,
                              result == results.end() ? nullptr : result->second.nest.get());
}

// That of the selected kernel, or else of the first kernel that has one. Null if there is none.
const KernelSeries* findCurrentSeries(const Scene& scene) {
  const KernelSeries* series = nullptr;
  for (const Kernel& kernel : scene.kernels)
    if (kernel.series && (series == nullptr || kernel.id == scene.selectedKernelId))
      series = &*kernel.series;
  return series;
}

} // namespace

SeriesForm::SeriesForm(Session& session, QWidget* parent)
    : QWidget(parent), session_(session),
      kernelsButton_(makeToolButton({}, "", translateLabel("series.form-kernels"))),
      kernelMenu_(new QMenu(this)), parameterBox_(new QComboBox), valuesField_(new QLineEdit) {
  attachMenu(*kernelsButton_, kernelMenu_);
  parameterBox_->setAccessibleName(translateLabel("series.form-parameter"));
  parameterBox_->setToolTip(parameterBox_->accessibleName());
  parameterBox_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  parameterBox_->setMinimumContentsLength(5);
  valuesField_->setAccessibleName(translateLabel("series.form-values"));
  valuesField_->setToolTip(translateLabel("series.form-values-help"));
  valuesField_->setMinimumWidth(90);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->addWidget(kernelsButton_);
  row->addWidget(parameterBox_);
  row->addWidget(makeLabel("="));
  row->addWidget(valuesField_, 1);

  connect(kernelMenu_, &QMenu::aboutToShow, this, &SeriesForm::populateKernelMenu);
  connect(parameterBox_, &QComboBox::textActivated, this, [this](const QString& name) {
    requestedParameter_ = name.toStdString();
    emit edited();
  });
  connect(valuesField_, &QLineEdit::textEdited, this, [this](const QString& text) {
    valuesByParameter_[getParameter()] = text;
    emit edited();
  });
  connect(valuesField_, &QLineEdit::returnPressed, this, &SeriesForm::submitted);
}

std::string SeriesForm::getParameter() const {
  return parameterBox_->currentText().toStdString();
}

bool SeriesForm::hasParameter(const Kernel& kernel) const {
  return std::ranges::contains(listKernelParameters(kernel, session_.results()), getParameter());
}

bool SeriesForm::isChosen(const Kernel& kernel) const {
  const auto choice = choiceByKernelId_.find(kernel.id);
  const auto* numbers = std::get_if<NumericKernel>(&kernel.definition);
  return kernel.visible && hasParameter(kernel) &&
         (choice != choiceByKernelId_.end() ? choice->second
                                            : numbers == nullptr || !numbers->formulas.empty());
}

void SeriesForm::refresh() {
  refreshParameters();
  refreshValues();
  const auto chosenCount = std::ranges::count_if(
      session_.scene().kernels, [this](const Kernel& kernel) { return isChosen(kernel); });
  kernelsButton_->setText(translateLabel("series.form-kernel-count", {{"count", chosenCount}}));
}

// The sizes that most kernels have come first, and threads last.
void SeriesForm::refreshParameters() {
  QStringList names;
  std::map<QString, int> kernelCountByName;
  for (const Kernel& kernel : session_.scene().kernels) {
    if (!kernel.visible) continue;
    for (const std::string& parameter : listKernelParameters(kernel, session_.results())) {
      const QString name = QString::fromStdString(parameter);
      if (name != threadsParameter && kernelCountByName[name]++ == 0) names << name;
    }
  }
  std::ranges::stable_sort(names, std::greater{},
                           [&](const QString& name) { return kernelCountByName[name]; });
  names << threadsParameter;
  if (names != parameterBox_->property("names").toStringList()) {
    parameterBox_->setProperty("names", names);
    parameterBox_->clear();
    parameterBox_->addItems(names);
  }
  const KernelSeries* series = findCurrentSeries(session_.scene());
  const std::string parameter =
      requestedParameter_.empty() && series != nullptr ? series->parameter : requestedParameter_;
  parameterBox_->setCurrentIndex(
      std::max(0, parameterBox_->findText(QString::fromStdString(parameter))));
}

void SeriesForm::refreshValues() {
  const Scene& scene = session_.scene();
  const std::string parameter = getParameter();
  std::int64_t currentValue = parameter == threadsParameter ? scene.machine.cores : 0;
  for (const auto& [id, result] : session_.results())
    if (result.analysis && result.analysis->sizes.contains(parameter))
      currentValue = std::max(currentValue, result.analysis->sizes.at(parameter));
  const KernelSeries* series = findCurrentSeries(scene);
  const auto typed = valuesByParameter_.find(parameter);
  const QString text =
      typed != valuesByParameter_.end()
          ? typed->second
          : QString::fromStdString(series != nullptr && series->parameter == parameter
                                       ? series->valuesText
                                       : suggestSeriesValues(parameter, currentValue));
  if (valuesField_->text() != text) valuesField_->setText(text);
}

// A check box keeps the menu open, which a checkable action would not.
void SeriesForm::populateKernelMenu() {
  kernelMenu_->clear();
  for (const Kernel& kernel : session_.scene().kernels) {
    if (!kernel.visible) continue;
    auto* checkBox = new QCheckBox(formatMenuText(kernel.name));
    checkBox->setAccessibleName(QString::fromStdString(kernel.name));
    checkBox->setStyleSheet("padding: 4px 10px");
    checkBox->setChecked(isChosen(kernel));
    connect(checkBox, &QCheckBox::toggled, this, [this, id = kernel.id](bool isChecked) {
      choiceByKernelId_[id] = isChecked;
      emit edited();
    });
    auto* action = new QWidgetAction(kernelMenu_);
    action->setDefaultWidget(checkBox);
    action->setEnabled(hasParameter(kernel));
    kernelMenu_->addAction(action);
  }
}

SeriesRequest SeriesForm::buildRequest(bool isMeasured) const {
  SeriesRequest request{.parameter = getParameter(),
                        .valuesText = valuesField_->text().trimmed().toStdString(),
                        .isMeasured = isMeasured};
  for (const Kernel& kernel : session_.scene().kernels)
    if (isChosen(kernel)) request.kernels.push_back(kernel);
  return request;
}

} // namespace rafter::ui
