#include "ui/run/run_options.h"

#include "core/document/run_settings.h"
#include "core/run/timed_run.h"
#include "core/workspace/machines.h"
#include "ui/theme/integer_spin_box.h"
#include "ui/theme/translate.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>

namespace rafter::ui {

RunOptions::RunOptions(QWidget* parent)
    : QWidget(parent), form_(new QFormLayout(this)), compiler_(new QLineEdit),
      device_(new QComboBox), flags_(new QLineEdit), timeLimitBox_(new IntegerSpinBox) {
  form_->setContentsMargins(0, 0, 0, 0);
  form_->setVerticalSpacing(4);
  compiler_->setPlaceholderText(translateLabel("timing.default-compiler"));
  device_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  timeLimitBox_->setRange(1, 3600);
  timeLimitBox_->setValue(static_cast<int>(defaultTimeoutSeconds));
  timeLimitBox_->setSuffix(" s");
  const auto addRow = [this](const QString& name, QWidget* field) {
    field->setAccessibleName(name);
    form_->addRow(name, field);
  };
  addRow(translateLabel("timing.compiler"), compiler_);
  addRow(translateLabel("timing.device"), device_);
  addRow(translateLabel("timing.flags"), flags_);
  addRow(translateLabel("timing.time-limit"), timeLimitBox_);

  for (QLineEdit* field : {compiler_, flags_}) {
    connect(field, &QLineEdit::textEdited, this, &RunOptions::applyTypedSettings);
    connect(field, &QLineEdit::editingFinished, this, &RunOptions::editingFinished);
    connect(field, &QLineEdit::returnPressed, this, &RunOptions::submitted);
  }
  connect(device_, &QComboBox::activated, this, [this] {
    settings_.device = device_->currentData().toString().toStdString();
    emit edited(RunSettings(settings_));
  });
  flags_->setText(QString::fromStdString(joinFlags(settings_.flags)));
}

void RunOptions::showSettings(const RunSettings& settings, Language language) {
  // Text that already means these settings stays as it is typed.
  if (settings != settings_) {
    compiler_->setText(QString::fromStdString(settings.compiler));
    flags_->setText(QString::fromStdString(joinFlags(settings.flags)));
  }
  settings_ = settings;
  if (language != language_) devices_.reset();
  language_ = language;
  form_->setRowVisible(compiler_, !isDeviceLanguage(language));
  form_->setRowVisible(flags_, language != Language::Python);
  const QString programName = language == Language::Python ? translateLabel("timing.interpreter")
                                                           : translateLabel("timing.compiler");
  compiler_->setAccessibleName(programName);
  qobject_cast<QLabel*>(form_->labelForField(compiler_))->setText(programName);
  form_->setRowVisible(device_, isDeviceLanguage(language));
  populateDeviceList();
  if (isVisible()) queryDevices();
}

double RunOptions::timeLimit() const {
  timeLimitBox_->interpretText(); // Ctrl+R leaves the focus in the field
  return timeLimitBox_->value();
}

QString RunOptions::validateFlags() const {
  try {
    splitFlags(flags_->text().toStdString());
    return {};
  } catch (const InputError& inputError) {
    return QString::fromStdString(inputError.diagnostic().message);
  }
}

void RunOptions::showEvent(QShowEvent* /*event*/) {
  queryDevices();
}

void RunOptions::applyTypedSettings() {
  if (!validateFlags().isEmpty()) return;
  settings_.compiler = compiler_->text().trimmed().toStdString();
  settings_.flags = splitFlags(flags_->text().toStdString());
  emit edited(RunSettings(settings_));
}

void RunOptions::queryDevices() {
  if (!isDeviceLanguage(language_) || devices_) return;
  devices_.emplace();
  deviceQueryWorker_.start([this, language = language_](const TaskContext& context) {
    return [this, language, names = listDevices(language, context)] {
      if (language != language_) return;
      devices_.emplace();
      for (const std::string& name : names) *devices_ << QString::fromStdString(name);
      populateDeviceList();
    };
  });
}

void RunOptions::populateDeviceList() {
  const QString chosen = QString::fromStdString(settings_.device);
  QStringList names = devices_.value_or(QStringList());
  if (!chosen.isEmpty() && !names.contains(chosen)) names << chosen;
  device_->clear();
  device_->addItem(language_ == Language::Cuda ? translateLabel("timing.first-nvidia-gpu")
                                               : translateLabel("timing.first-gpu"),
                   QString());
  for (const QString& name : names) device_->addItem(name, name);
  device_->setCurrentIndex(static_cast<int>(names.indexOf(chosen)) + 1);
}

} // namespace rafter::ui
