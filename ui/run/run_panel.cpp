#include "ui/run/run_panel.h"

#include "core/document/run_settings.h"
#include "core/wording/measured.h"
#include "ui/run/run_options.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>

#include <algorithm>

namespace rafter::ui {
namespace {

constexpr int maxCommandLength =
    400; // characters that can still be shown whole, and checked by eye
constexpr int progressSteps = 100;
// In a shorter window the explanation would push the derivation out of sight.
constexpr int minExplainedWindowHeight = 900;

// Every character is visible, and a long word can wrap.
QString formatCommandForReview(const RunSettings& settings) {
  std::vector<std::string> words = settings.flags;
  if (!settings.compiler.empty()) words.insert(words.begin(), settings.compiler);
  QString shown;
  int wordLength = 0;
  for (const QChar c : QString::fromStdString(joinFlags(words))) {
    wordLength = c == ' ' ? 0 : wordLength + 1;
    if (wordLength > 0 && wordLength % 24 == 0) shown += QChar(0x200b);
    shown += c.isPrint() ? c : QChar(QChar::ReplacementCharacter);
  }
  return shown;
}

bool hasMeasuredSeries(const Kernel& kernel) {
  return kernel.series && kernel.series->isMeasured;
}

void showText(QLabel* label, const QString& text) {
  label->setText(text);
  label->setVisible(!text.isEmpty());
}

QString formatRunError(const Diagnostic& diagnostic) {
  const QString text =
      translateLabel(diagnostic.range.line > 0 ? "timing.not-run-at-line" : "timing.not-run",
                     {{"line", diagnostic.range.line},
                      {"message", diagnostic.message},
                      {"hint", diagnostic.hint}});
  return text.simplified().left(maxCommandLength);
}

} // namespace

RunPanel::RunPanel(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), controller_(session),
      explainButton_(
          makeToolButton(translateLabel("timing.why"), "link", translateLabel("timing.why-name"))),
      result_(makeLabel({})), explanation_(makeLabel({}, TextRole::Muted)),
      warning_(makeLabel({}, TextRole::Warning)),
      confirmButton_(new QPushButton(translateLabel("timing.trust"))), options_(new RunOptions),
      progress_(new QProgressBar), buildBox_(new QComboBox), runButton_(new QPushButton),
      moreButton_(new QToolButton) {
  buildMenu();
  layOut();
  connect(runButton_, &QPushButton::clicked, this,
          [this] { controller_.isBusy() ? controller_.cancel() : requestRun(RunMode::Once); });
  connect(confirmButton_, &QPushButton::clicked, this, &RunPanel::confirmRun);
  connect(options_, &RunOptions::edited, this, &RunPanel::changeSettings);
  const auto approveTrustedSettings = [this] {
    const Kernel* kernel = session_.selectedKernel();
    if (kernel != nullptr && isTrusted(kernel->run)) session_.approveRunSettings(kernel->run);
  };
  // Not on each keystroke: the prefix of a program's name can be another program.
  connect(options_, &RunOptions::editingFinished, this, approveTrustedSettings);
  connect(options_, &RunOptions::submitted, this, [this] { requestRun(RunMode::Once); });
  connect(buildBox_, &QComboBox::activated, this, [this, approveTrustedSettings](int index) {
    const std::vector<FlagPreset>& presets = getFlagPresets(getLanguage());
    if (index >= std::ssize(presets)) {
      showOptions_->setChecked(true);
      return refresh();
    }
    RunSettings settings = session_.selectedKernel()->run;
    settings.flags = presets[index].flags;
    changeSettings(settings);
    approveTrustedSettings();
  });
  connect(&controller_, &RunController::busyChanged, this, &RunPanel::refresh);
  connect(&controller_, &RunController::progressChanged, this, [this](double fraction) {
    progress_->setValue(static_cast<int>(fraction * progressSteps));
  });
  connect(&controller_, &RunController::failed, this, [this](const Diagnostic& diagnostic) {
    errorText_ = formatRunError(diagnostic);
    refresh();
  });
  connect(&session, &Session::documentChanged, this, &RunPanel::refresh);
  connect(&session, &Session::resultsChanged, this, &RunPanel::refresh);
  refresh();
}

void RunPanel::buildMenu() {
  auto* menu = new QMenu(this);
  everyBuild_ = menu->addAction(translateLabel("timing.every-build"), this,
                                [this] { requestRun(RunMode::EveryBuild); });
  sweep_ =
      menu->addAction(translateLabel("timing.sweep"), this, [this] { requestRun(RunMode::Sweep); });
  clear_ = menu->addAction(translateLabel("timing.remove"), this, [this] {
    session_.editSelectedKernel(translateLabel("undo.remove-measurements"), [](Kernel& kernel) {
      kernel.measurements.clear();
      if (hasMeasuredSeries(kernel)) kernel.series.reset();
    });
  });
  menu->addSeparator();
  showOptions_ =
      menu->addAction(translateLabel("timing.compiler-and-flags"), this, &RunPanel::refresh);
  showOptions_->setCheckable(true);
  attachMenu(*moreButton_, menu);
}

void RunPanel::layOut() {
  runButton_->setProperty("role", "primary");
  runButton_->setMinimumWidth(70);
  buildBox_->setAccessibleName(translateLabel("timing.build"));
  buildBox_->setToolTip(translateLabel("timing.build-help"));
  buildBox_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  buildBox_->setMinimumContentsLength(7);
  moreButton_->setText("•••");
  moreButton_->setAccessibleName(translateLabel("timing.more"));
  moreButton_->setToolTip(moreButton_->accessibleName());
  moreButton_->setFocusPolicy(Qt::StrongFocus);
  progress_->setRange(0, progressSteps);
  progress_->setTextVisible(false);
  progress_->setFixedHeight(4);
  progress_->setAccessibleName(translateLabel("timing.progress"));
  explainButton_->setCheckable(true);
  connect(explainButton_, &QToolButton::clicked, this, [this](bool checked) {
    isExplanationRequested_ = checked;
    refresh();
  });
  result_->setMinimumWidth(1);
  result_->setObjectName("runResult");
  explanation_->setObjectName("runExplanation");
  warning_->setObjectName("runWarning");
  runButton_->setObjectName("run");
  confirmButton_->setObjectName("confirmRun");

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(4);
  auto* resultRow = new QHBoxLayout;
  column->addLayout(resultRow);
  resultRow->addWidget(result_, 1);
  resultRow->addWidget(explainButton_);
  for (QWidget* part :
       std::initializer_list<QWidget*>{explanation_, warning_, confirmButton_, options_, progress_})
    column->addWidget(part);
  auto* row = new QHBoxLayout;
  column->addLayout(row);
  row->addWidget(runButton_, 3);
  row->addWidget(buildBox_, 2);
  row->addWidget(moreButton_);
}

void RunPanel::setCompact() {
  compact_ = true;
  buildBox_->hide();
  moreButton_->hide();
  refresh();
}

Language RunPanel::getLanguage() const {
  const KernelResult* result = session_.selectedResult();
  return result != nullptr && result->nest ? result->nest->language : Language::C;
}

void RunPanel::refresh() {
  const Kernel* kernel = session_.selectedKernel();
  const bool isCode = kernel != nullptr && std::holds_alternative<KernelSource>(kernel->definition);
  const bool busy = controller_.isBusy();
  refreshButton();
  runButton_->setEnabled(busy || isCode);
  runButton_->setToolTip(isCode ? translateLabel("timing.run-help")
                                : translateLabel("timing.needs-code"));
  progress_->setVisible(busy);
  const bool isPython = getLanguage() == Language::Python;
  buildBox_->setEnabled(isCode && !isPython);
  showOptions_->setText(isPython ? translateLabel("timing.interpreter")
                                 : translateLabel("timing.compiler-and-flags"));
  moreButton_->setEnabled(isCode);
  options_->setVisible(isCode && showOptions_->isChecked());
  everyBuild_->setEnabled(!busy && !isPython);
  sweep_->setEnabled(!busy);

  const Kernel emptyKernel;
  const Kernel& shown = isCode ? *kernel : emptyKernel;
  if (pendingConfirmation_ &&
      (pendingConfirmation_->kernelId != shown.id || pendingConfirmation_->settings != shown.run))
    pendingConfirmation_.reset();
  clear_->setEnabled(!shown.measurements.empty() || hasMeasuredSeries(shown));
  options_->showSettings(shown.run, getLanguage());
  refreshBuilds(shown.run);
  refreshOutcome(shown);
}

void RunPanel::resizeEvent(QResizeEvent* /*event*/) {
  refreshButton();
}

void RunPanel::refreshButton() {
  const QString fullLabel = isDeviceLanguage(getLanguage()) ? translateLabel("timing.run-on-device")
                                                            : translateLabel("timing.run-on-host");
  const bool fitsFullLabel =
      width() >= (compact_ ? 1.3 : 2.4) *
                     fontMetrics().horizontalAdvance(translateLabel("timing.run-on-host"));
  runButton_->setText(controller_.isBusy() ? translateLabel("timing.stop")
                      : fitsFullLabel      ? fullLabel
                                           : translateLabel("timing.run"));
  runButton_->setShortcut(QKeySequence(Qt::CTRL | Qt::Key_R)); // a new text clears it
}

void RunPanel::refreshBuilds(const RunSettings& settings) {
  const std::vector<FlagPreset>& presets = getFlagPresets(getLanguage());
  if (buildBox_->count() != std::ssize(presets) + 1) {
    buildBox_->clear();
    for (const FlagPreset& preset : presets) buildBox_->addItem(translateBuiltIn(preset.name));
    buildBox_->addItem(translateLabel("timing.other-flags"));
  }
  if (presets.size() == 1) return buildBox_->setCurrentIndex(0);
  buildBox_->setCurrentIndex(static_cast<int>(
      std::ranges::find(presets, settings.flags, &FlagPreset::flags) - presets.begin()));
}

void RunPanel::refreshOutcome(const Kernel& kernel) {
  QString warning;
  const QString command =
      pendingConfirmation_ ? formatCommandForReview(pendingConfirmation_->settings) : QString();
  if (command.size() > maxCommandLength)
    warning = translateLabel("timing.command-too-long");
  else if (pendingConfirmation_)
    warning = translateLabel("timing.untrusted") + '\n' + command;
  else if (failedKernel_ && failedKernel_->id == kernel.id &&
           failedKernel_->definition == kernel.definition && failedKernel_->sizes == kernel.sizes &&
           failedKernel_->run == kernel.run)
    warning = errorText_;
  showText(warning_, warning);
  confirmButton_->setVisible(pendingConfirmation_ && command.size() <= maxCommandLength);

  const KernelResult* result = session_.selectedResult();
  std::vector<MeasuredPoint> measuredPoints;
  if (!compact_ && warning.isEmpty() && result != nullptr && result->analysis)
    measuredPoints = evaluateMeasurements(kernel, result->analysis.get(), session_.scene().machine);
  if (measuredPoints.empty()) {
    explainButton_->hide();
    showText(result_, {});
    return showText(explanation_, {});
  }
  // The latest of the chosen build, or else the latest.
  const auto latestOfBuild = std::find_if(
      measuredPoints.rbegin(), measuredPoints.rend(), [&](const MeasuredPoint& measuredPoint) {
        return kernel.measurements[measuredPoint.index].settings.flags == kernel.run.flags;
      });
  const MeasuredPoint& measuredPoint =
      latestOfBuild == measuredPoints.rend() ? measuredPoints.back() : *latestOfBuild;
  Measurement measurement = kernel.measurements[measuredPoint.index];
  if (!measuredPoint.gflops) measurement.flops = 0; // a stored upper bound gives no rate
  std::string explanation = measuredPoint.explanation;
  for (const std::string& note : formatMessages(measurement.notes)) explanation += " " + note;
  showText(result_,
           translateLabel("timing.measured", {{"measurement", formatMeasurement(measurement)}}));
  result_->setEnabled(measuredPoint.validity == MeasuredPoint::Validity::Current);
  explanation_->setText(QString::fromStdString(explanation).simplified().left(maxCommandLength));
  const bool hasExplanation = !explanation_->text().isEmpty();
  explainButton_->setVisible(hasExplanation);
  explainButton_->setChecked(
      isExplanationRequested_.value_or(window()->height() >= minExplainedWindowHeight));
  explainButton_->setText(explainButton_->isChecked() ? translateLabel("timing.why-expanded")
                                                      : translateLabel("timing.why-collapsed"));
  explanation_->setVisible(hasExplanation && explainButton_->isChecked());
}

bool RunPanel::isTrusted(RunSettings settings) const {
  settings.device.clear();
  return usesPresetFlags(settings) || std::ranges::find(trusted_, settings) != trusted_.end();
}

void RunPanel::markTrusted(RunSettings settings) {
  settings.device.clear();
  if (!isTrusted(settings)) trusted_.push_back(std::move(settings));
}

void RunPanel::changeSettings(const RunSettings& settings) {
  // A small edit does not make the rest of a document's settings trusted.
  if (isTrusted(session_.selectedKernel()->run)) markTrusted(settings);
  session_.editSelectedKernel(
      translateLabel("undo.change-build"), [&](Kernel& kernel) { kernel.run = settings; },
      "run settings");
}

void RunPanel::requestRun(RunMode mode) {
  const Kernel* kernel = session_.selectedKernel();
  if (kernel == nullptr || controller_.isBusy()) return;
  failedKernel_ = *kernel;
  errorText_.clear();
  if (const QString flagsError = options_->validateFlags(); !flagsError.isEmpty()) {
    errorText_ = formatRunError({.message = flagsError.toStdString()});
  } else if (!isTrusted(kernel->run)) {
    pendingConfirmation_ = PendingConfirmation{mode, kernel->id, kernel->run};
  } else {
    progress_->setValue(0);
    session_.approveRunSettings(kernel->run);
    controller_.start(mode, options_->timeLimit());
  }
  refresh();
}

void RunPanel::confirmRun() {
  if (!pendingConfirmation_) return;
  const PendingConfirmation pending = *std::exchange(pendingConfirmation_, std::nullopt);
  markTrusted(pending.settings);
  requestRun(pending.mode);
}

} // namespace rafter::ui
