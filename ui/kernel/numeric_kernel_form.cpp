#include "ui/kernel/numeric_kernel_form.h"

#include "core/base/localized_number.h"
#include "core/kernel/formula.h"
#include "core/machine/display_names.h"
#include "ui/theme/translate.h"
#include "ui/theme/widgets.h"

#include <cmath>

namespace rafter::ui {
namespace {

// Both keep the marker's position.
void convertToIntensity(NumericKernel& kernel) {
  if (!kernel.flops) return;
  for (const MemoryLevel level : allLevels)
    if (kernel.bytes[level] > 0) kernel.intensity[level] = *kernel.flops / *kernel.bytes[level];
  if (kernel.seconds > 0) kernel.measuredGflops = *kernel.flops / *kernel.seconds / 1e9;
  kernel.flops = kernel.seconds = kernel.linkBytes = std::nullopt;
  kernel.bytes = {};
}

void convertToTotals(NumericKernel& kernel) {
  if (kernel.hasFlopCount()) return;
  kernel.flops = 1e9;
  for (const MemoryLevel level : allLevels)
    if (kernel.intensity[level] > 0) kernel.bytes[level] = *kernel.flops / *kernel.intensity[level];
  if (kernel.measuredGflops > 0) kernel.seconds = *kernel.flops / *kernel.measuredGflops / 1e9;
  kernel.measuredGflops.reset();
  kernel.intensity = {};
}

QString formatFieldValue(std::optional<double> value) {
  return value ? QString::fromStdString(formatEditableNumber(*value, 7)) : QString();
}

} // namespace

NumericKernelForm::NumericKernelForm(Session& session, QWidget* parent)
    : KernelPanelSection(session, parent, 0), form_(new QFormLayout),
      asIntensity_(makeToolButton(translateLabel("numbers.intensity"))),
      asTotals_(makeToolButton(translateLabel("numbers.totals"))),
      more_(makeToolButton(translateLabel("numbers.more-name"), "link")),
      scalar_(new QCheckBox(translateLabel("numbers.scalar"))),
      errorLabel_(makeLabel({}, TextRole::Warning)) {
  precision_ = new DropdownLink(translateLabel("label.precision"), [this](int choice) {
    editNumbers([choice](NumericKernel& kernel) { kernel.precision = numberFormats.at(choice); });
  });
  unit_ = new DropdownLink(translateLabel("numbers.unit"), [this](int choice) {
    editNumbers(
        [choice](NumericKernel& kernel) { kernel.unit = enumValues<ComputeUnit>.at(choice); });
  });
  link_ = new DropdownLink(translateLabel("numbers.link"), [this](int choice) {
    const std::string name = session_.scene().machine.links.at(choice).name;
    editNumbers([&name](NumericKernel& kernel) { kernel.link = name; });
  });
  auto* top = new QHBoxLayout;
  top->addWidget(asIntensity_);
  top->addWidget(asTotals_);
  top->addStretch();
  top->addWidget(precision_);
  top->addWidget(unit_);
  body_->addLayout(top);
  body_->addLayout(form_);
  body_->addWidget(scalar_);
  body_->addWidget(errorLabel_);
  body_->addWidget(more_, 0, Qt::AlignLeft);
  for (QToolButton* button : {asIntensity_, asTotals_, more_}) button->setCheckable(true);
  more_->setStyleSheet("QToolButton { background: transparent; font-size: 12px; }");
  scalar_->setAccessibleName(scalar_->text());

  addField({translateLabel("numbers.flops"), EntryMode::Totals, false, false,
            [](const NumericKernel& k) { return k.flops; },
            [](NumericKernel& k, std::optional<double> value) { k.flops = value.value_or(0); },
            [](KernelFormulas& formulas) -> std::string& { return formulas.flops; }});
  for (const MemoryLevel level :
       {MemoryLevel::Dram, MemoryLevel::L3, MemoryLevel::L2, MemoryLevel::L1})
    addLevelFields(level);
  addField({translateLabel("numbers.link-bytes"), EntryMode::Totals, true, false,
            [](const NumericKernel& k) { return k.linkBytes; },
            [](NumericKernel& k, std::optional<double> value) { k.linkBytes = value; },
            [](KernelFormulas& formulas) -> std::string& { return formulas.linkBytes; }});
  form_->addRow(translateLabel("numbers.link"), link_);
  addField({translateLabel("numbers.seconds"), EntryMode::Totals, true, false,
            [](const NumericKernel& k) { return k.seconds; },
            [](NumericKernel& k, std::optional<double> value) { k.seconds = value; }});
  addField({translateLabel("numbers.gflops"), EntryMode::Intensity, true, false,
            [](const NumericKernel& k) { return k.measuredGflops; },
            [](NumericKernel& k, std::optional<double> value) { k.measuredGflops = value; }});
  addMixField(translateLabel("numbers.additions"), &OperationMix::adds);
  addMixField(translateLabel("numbers.multiplications"), &OperationMix::multiplies);
  addMixField(translateLabel("numbers.fmas"), &OperationMix::fmas);
  addMixField(translateLabel("numbers.divisions"), &OperationMix::divides);

  connect(asIntensity_, &QToolButton::clicked, this, [this] {
    const Analysis* analysis = getSelectedAnalysis(session_);
    const bool isValid = analysis != nullptr && !session_.selectedResult()->stale;
    editNumbers([&](NumericKernel& kernel) {
      if (isValid) kernel = evaluateFormulas(kernel, analysis->sizes);
      if (kernel.formulas.empty()) convertToIntensity(kernel);
    });
  });
  connect(asTotals_, &QToolButton::clicked, this, [this] { editNumbers(convertToTotals); });
  connect(more_, &QToolButton::clicked, this, &NumericKernelForm::refresh);
  connect(scalar_, &QCheckBox::clicked, this,
          [this](bool on) { editNumbers([on](NumericKernel& k) { k.isScalarCode = on; }); });
}

void NumericKernelForm::addField(NumberField field) {
  field.edit = new QLineEdit;
  field.edit->setAccessibleName(field.label);
  field.edit->setAlignment(Qt::AlignRight);
  field.edit->setPlaceholderText(field.isOptional   ? translateLabel("numbers.optional")
                                 : field.getFormula ? translateLabel("numbers.formula-example")
                                                    : translateLabel("numbers.number-example"));
  if (field.getFormula) field.edit->setToolTip(translateLabel("numbers.formula-help"));
  form_->addRow(field.label, field.edit);
  const std::size_t index = fields_.size();
  connect(field.edit, &QLineEdit::textEdited, this,
          [this, index] { applyFieldText(fields_[index]); });
  connect(field.edit, &QLineEdit::editingFinished, &session_, &Session::endMerge);
  fields_.push_back(std::move(field));
}

void NumericKernelForm::addLevelFields(MemoryLevel level) {
  const bool isOptional = level != MemoryLevel::Dram;
  addField(
      {translateLabel("numbers.intensity-at", {{"level", getLevelName(level)}}),
       EntryMode::Intensity, isOptional, false,
       [level](const NumericKernel& k) { return k.intensity[level]; },
       [level](NumericKernel& k, std::optional<double> value) { k.intensity[level] = value; }});
  addField({translateLabel("numbers.bytes-at", {{"level", getLevelName(level)}}), EntryMode::Totals,
            isOptional, false, [level](const NumericKernel& k) { return k.bytes[level]; },
            [level](NumericKernel& k, std::optional<double> value) { k.bytes[level] = value; },
            [level](KernelFormulas& formulas) -> std::string& { return formulas.bytes[level]; }});
}

void NumericKernelForm::addMixField(const QString& label, std::uint64_t OperationMix::* member) {
  const auto get = [member](const NumericKernel& kernel) -> std::optional<double> {
    if (!kernel.mix || (*kernel.mix).*member == 0) return std::nullopt;
    return static_cast<double>((*kernel.mix).*member);
  };
  const auto set = [member](NumericKernel& kernel, std::optional<double> value) {
    OperationMix mix = kernel.mix.value_or(OperationMix{});
    mix.*member = static_cast<std::uint64_t>(value.value_or(0));
    kernel.mix = mix == OperationMix{} ? std::nullopt : std::optional(mix);
  };
  addField({label, EntryMode::Both, true, true, get, set});
}

void NumericKernelForm::applyFieldText(const NumberField& field) {
  const QString text = field.edit->text().trimmed();
  std::optional<double> value = parseLocalizedNumber(text.toStdString());
  const bool valid =
      text.isEmpty() ||
      (value >= 0 && (!field.integerOnly || (*value == std::floor(*value) && *value < 1e18)));
  // A formula always has decimal points, but a lone "1.000" must not pass as one.
  const bool isNumeral =
      std::ranges::none_of(text, [](QChar character) { return character.isLetter(); });
  const Message ambiguity =
      !value && isNumeral ? describeAmbiguousNumber(text.toStdString()) : Message{};
  const bool isFormula = field.getFormula && !value && !text.isEmpty() && ambiguity.empty();
  const std::string formulaError = isFormula ? parseFormula(text.toStdString()).error : "";
  if (valid || (isFormula && formulaError.empty())) {
    editNumbers(
        [&](NumericKernel& kernel) {
          field.set(kernel, value);
          if (field.getFormula)
            field.getFormula(kernel.formulas) = isFormula ? text.toStdString() : "";
          if (!kernel.formulas.flops.empty()) kernel.flops.reset();
        },
        field.label);
    return;
  }
  if (!ambiguity.empty())
    errorLabel_->setText(translateLabel(
        "label.with-value", {{"label", field.label.toStdString()}, {"value", ambiguity}}));
  else if (isFormula)
    errorLabel_->setText(
        translateLabel("numbers.invalid-formula", {{"field", field.label.toStdString()},
                                                   {"text", text.left(40).toStdString()},
                                                   {"reason", formulaError}}));
  else
    errorLabel_->setText(translateLabel(
        field.integerOnly ? "numbers.invalid-integer" : "numbers.invalid-number",
        {{"field", field.label.toStdString()}, {"text", text.left(40).toStdString()}}));
  errorLabel_->show();
  rejectedEdit_ = field.edit;
  session_.cancelGesture(field.label); // a valid prefix of the text may have been applied
}

void NumericKernelForm::editNumbers(const std::function<void(NumericKernel&)>& edit,
                                    const QString& mergeKey) {
  errorLabel_->hide();
  if (getSelectedNumbers(session_))
    session_.editSelectedKernel(
        translateLabel("undo.change-numbers"),
        [&](Kernel& kernel) { edit(std::get<NumericKernel>(kernel.definition)); }, mergeKey);
  refresh();
}

void NumericKernelForm::refreshChoices(const NumericKernel& kernel) {
  QStringList formatNames;
  for (const Precision precision : numberFormats) formatNames << getPrecisionName(precision);
  const auto formatIndex =
      std::ranges::find(numberFormats, kernel.precision) - numberFormats.begin();
  precision_->setChoices(formatNames, static_cast<int>(formatIndex),
                         QString::fromStdString(translateComputeMode(kernel.precision)));
  unit_->setChoices(
      {translateLabel("numbers.vector-units"), translateLabel("numbers.matrix-units")},
      static_cast<int>(kernel.unit), translateBuiltIn(getEnumName(kernel.unit).displayName));

  const Machine& machine = session_.scene().machine;
  QStringList linkNames;
  for (const LinkRate& link : machine.links) linkNames << QString::fromStdString(link.name);
  const LinkRate* link = findLink(machine, kernel.link);
  const QString linkName = QString::fromStdString(link != nullptr ? link->name : kernel.link);
  link_->setChoices(linkNames, static_cast<int>(linkNames.indexOf(linkName)), linkName);
  form_->setRowVisible(link_, !linkNames.empty() &&
                                  (kernel.linkBytes || !kernel.formulas.linkBytes.empty()));
}

void NumericKernelForm::refresh() {
  const NumericKernel* kernel = getSelectedNumbers(session_);
  if (!kernel) return;
  const int selected = session_.scene().selectedKernelId;
  const bool otherKernel = std::exchange(kernelId_, selected) != selected;
  if (otherKernel) errorLabel_->hide();
  const EntryMode form = kernel->hasFlopCount() ? EntryMode::Totals : EntryMode::Intensity;
  asIntensity_->setChecked(form == EntryMode::Intensity);
  asTotals_->setChecked(form == EntryMode::Totals);
  refreshChoices(*kernel);
  more_->setText(more_->isChecked() ? translateLabel("numbers.fewer")
                                    : translateLabel("numbers.more"));
  scalar_->setChecked(kernel->isScalarCode);
  scalar_->setVisible(more_->isChecked() || kernel->isScalarCode);

  KernelFormulas formulas = kernel->formulas;
  for (const NumberField& field : fields_) {
    const QString formula =
        QString::fromStdString(field.getFormula ? field.getFormula(formulas) : "");
    const std::optional<double> value = field.get(*kernel);
    const bool typing = !otherKernel && field.edit->hasFocus();
    const bool isApplicable = (field.form == form || field.form == EntryMode::Both) &&
                              (!field.isOptional || more_->isChecked() || typing);
    form_->setRowVisible(field.edit, isApplicable || value || !formula.isEmpty());
    // Typed text, such as 3/16, is kept while it denotes the same value.
    const QString text = field.edit->text().trimmed();
    const std::optional<double> typed = parseLocalizedNumber(text.toStdString());
    const bool hasSameValue =
        (typed || text.isEmpty()) &&
        (typed == value || (typing && typed.value_or(0) == value.value_or(0)));
    const bool isUnchanged = formula.isEmpty() ? hasSameValue : text == formula;
    const bool rejected = field.edit == rejectedEdit_ && !errorLabel_->isHidden();
    if (!otherKernel && (isUnchanged || rejected)) continue;
    field.edit->setText(formula.isEmpty() ? formatFieldValue(value) : formula);
    if (!formula.isEmpty()) field.edit->setCursorPosition(0);
  }
}

} // namespace rafter::ui
