#include "ui/kernel/size_sliders.h"

#include "core/base/localized_number.h"
#include "core/document/sequences.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <QTimer>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>

namespace rafter::ui {
namespace {

constexpr std::size_t maxSizeRows = 32;
constexpr int ticksPerDecade = 24;
constexpr auto typedSizeGesture = "typed size";

// Evenly spaced on a logarithmic scale, and rounded to two digits. Small values repeat.
std::int64_t tickToValue(int tick) {
  const double unit = std::pow(10.0, std::max(0, tick / ticksPerDecade - 1));
  return std::llround(std::pow(10.0, static_cast<double>(tick) / ticksPerDecade) / unit) *
         std::llround(unit);
}

int valueToTick(std::int64_t value) {
  return static_cast<int>(
      std::lround(ticksPerDecade * std::log10(std::max(1.0, static_cast<double>(value)))));
}

class SizeSlider : public QSlider {
public:
  SizeSlider() : QSlider(Qt::Horizontal) {
    setPageStep(ticksPerDecade / 3);
    // An arrow key goes on until the value differs.
    connect(this, &QSlider::actionTriggered, this, [this](int action) {
      const int step = action == SliderSingleStepAdd ? 1 : -1;
      if (action != SliderSingleStepAdd && action != SliderSingleStepSub) return;
      int tick = sliderPosition();
      while (tick > minimum() && tick < maximum() && tickToValue(tick) == tickToValue(value()))
        tick += step;
      setSliderPosition(tick);
    });
  }

protected:
  // Scrolling the panel past a slider must not change the kernel.
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

} // namespace

SizeSliders::SizeSliders(Session& session, QWidget* parent)
    : KernelPanelSection(session, parent, 10), grid_(new QGridLayout),
      errorLabel_(makeLabel({}, TextRole::Warning)) {
  grid_->setColumnStretch(1, 1);
  grid_->setHorizontalSpacing(10);
  grid_->setVerticalSpacing(3);
  body_->addLayout(grid_);
  body_->addWidget(errorLabel_);
  errorLabel_->hide();
}

void SizeSliders::addRow() {
  const std::size_t index = rows_.size();
  const SizeRow& row = rows_.emplace_back(
      SizeRow{.label = makeLabel({}), .slider = new SizeSlider, .field = new QLineEdit});
  row.label->setWordWrap(false);
  row.field->setAlignment(Qt::AlignRight);
  row.field->setToolTip(translateLabel("slider.field-help"));
  grid_->addWidget(row.label, static_cast<int>(index), 0);
  grid_->addWidget(row.slider, static_cast<int>(index), 1);
  grid_->addWidget(row.field, static_cast<int>(index), 2);

  connect(row.slider, &QSlider::valueChanged, this, [this, index](int tick) {
    const SizeRow& moved = rows_[index];
    setSize(moved.name, std::min(tickToValue(tick), moved.maximum),
            "size " + QString::fromStdString(moved.name));
  });
  connect(row.slider, &QSlider::sliderReleased, &session_, &Session::endMerge);
  connect(row.field, &QLineEdit::editingFinished, this, [this, index] {
    applyFieldText(index);
    session_.endMerge();
  });
  // A typed size applies after a short delay without Enter, so that it is not shown beside another
  // size's results.
  auto* debounceTimer = new QTimer(row.field);
  debounceTimer->setSingleShot(true);
  debounceTimer->setInterval(350);
  connect(row.field, &QLineEdit::textEdited, debounceTimer, qOverload<>(&QTimer::start));
  connect(debounceTimer, &QTimer::timeout, this, [this, index] {
    if (!rows_[index].field->text().isEmpty()) applyFieldText(index);
  });
}

void SizeSliders::refresh() {
  const Kernel* kernel = session_.selectedKernel();
  const NumericKernel* numbers = getSelectedNumbers(session_);
  const KernelResult* result = getUnredactedResult(session_);
  std::vector<Size> sizes;
  if (numbers) {
    for (const std::string& name : listSizeNames(*numbers)) sizes.push_back({.name = name});
  } else if (kernel && result && result->nest) {
    sizes = result->nest->sizes;
  } else if (kernel) {
    // A size may be the very reason that there is no result.
    for (const auto& given : kernel->sizes) sizes.push_back({.name = given.first});
  }
  sizes.resize(std::min(sizes.size(), maxSizeRows));
  const int selected = session_.scene().selectedKernelId;
  const bool otherKernel = std::exchange(kernelId_, selected) != selected;
  if (otherKernel) errorLabel_->hide();

  while (rows_.size() < sizes.size()) addRow();
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    SizeRow& row = rows_[i];
    for (QWidget* widget : std::initializer_list<QWidget*>{row.label, row.slider, row.field})
      widget->setVisible(i < sizes.size());
    if (i >= sizes.size()) continue;
    std::optional<std::int64_t> value;
    if (numbers) value = defaultFormulaSize;
    if (result && result->analysis && i < result->analysis->sizeValues.size())
      value = result->analysis->sizeValues[i];
    if (const auto given = kernel->sizes.find(sizes[i].name); given != kernel->sizes.end())
      value = given->second;
    showValue(row, sizes[i], value, otherKernel || row.name != sizes[i].name);
  }
  setContentVisible(!sizes.empty());
}

void SizeSliders::showValue(SizeRow& row, const Size& size, std::optional<std::int64_t> value,
                            bool forceUpdate) {
  const QString name = QString::fromStdString(size.name);
  row.name = size.name;
  row.maximum = size.maxValue;
  row.label->setText(fontMetrics().elidedText(name, Qt::ElideMiddle, 8 * fontMetrics().height()));
  row.slider->setAccessibleName(translateLabel("slider.name", {{"name", size.name}}));
  row.field->setAccessibleName(name);
  row.field->setFixedWidth(fontMetrics().horizontalAdvance("100,000,000") + 18);
  const bool asTyped = row.field->hasFocus() && value &&
                       parseLocalizedInteger(row.field->text().toStdString()) == *value;
  if (forceUpdate || (!row.field->isModified() && !asTyped))
    row.field->setText(value ? QString::number(*value) : QString());
  if (row.slider->isSliderDown()) return;

  // The range extends three decades past the first value, and then stays fixed.
  const QSignalBlocker blocker(row.slider);
  const int tick = valueToTick(value.value_or(1));
  const int maxTick =
      std::min((tick / ticksPerDecade + 4) * ticksPerDecade,
               valueToTick(std::min(size.maxValue, tickToValue(12 * ticksPerDecade))));
  if (forceUpdate || tick > row.slider->maximum()) row.slider->setMaximum(maxTick);
  if (value != tickToValue(row.slider->value())) row.slider->setValue(tick);
}

void SizeSliders::applyFieldText(std::size_t row) {
  QLineEdit* field = rows_[row].field;
  if (!field->isModified()) return;
  const QString text = field->text().trimmed();
  const auto value = parseLocalizedInteger(text.toStdString());
  if (!value && !text.isEmpty()) {
    errorLabel_->setText(translateLabel("slider.invalid", {{"name", rows_[row].name},
                                                           {"text", text.left(40).toStdString()},
                                                           {"reason", value.error()}}));
    errorLabel_->show();
    session_.cancelGesture(typedSizeGesture); // a valid prefix may have been applied in a pause
    return;
  }
  field->setModified(false);
  setSize(rows_[row].name, value ? std::optional(*value) : std::nullopt, typedSizeGesture);
  refresh();
}

void SizeSliders::setSize(const std::string& name, std::optional<std::int64_t> value,
                          const QString& mergeKey) {
  errorLabel_->hide();
  for (const SizeRow& row : rows_) row.field->setModified(false);
  const KernelResult* result = getUnredactedResult(session_);
  if (session_.selectedKernel() == nullptr) return;
  session_.editScene(
      translateLabel("undo.change-size", {{"name", name}}),
      [&](Scene& scene) {
        Kernel& kernel = *scene.findKernel(scene.selectedKernelId);
        kernel.sizes.erase(name);
        if (value) kernel.sizes[name] = *value;
        shareSizeInSequence(scene, session_.allResults(), kernel, name);
        if (!value || !result || !result->nest) return;
        // Defaults depend on each other, so the other sizes would move along.
        for (std::size_t i = 0; result->analysis && i < result->nest->sizes.size(); ++i)
          if (const Size& other = result->nest->sizes[i]; !other.value)
            kernel.sizes.try_emplace(other.name, result->analysis->sizeValues[i]);
      },
      mergeKey);
}

} // namespace rafter::ui
